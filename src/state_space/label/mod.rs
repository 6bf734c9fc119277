//! The label of a transition, which is typed when a formula first looks into it.

mod canonical;
mod fields;
mod internal;
mod literal;
mod structure;
mod suffix;
mod table;
mod terms;

use std::sync::OnceLock;

use crate::data::Value;
use fields::{reformat, split_call};
use internal::I;
use literal::{reprint, reprint_exactly};
use structure::Typed;

pub(crate) use canonical::canonical;
pub(crate) use fields::{MultiAction, is_name};
pub use internal::Internal;
pub(crate) use internal::ambiguous_internal;
pub(super) use internal::doubt_internal;
pub(crate) use literal::write_quoted;
pub(crate) use structure::{LabelField, canonical_term};
pub(crate) use suffix::Weight;
pub(crate) use suffix::split_weight;
pub(crate) use suffix::{join_suffix, join_weight, keep_possible};
pub use table::{LabelId, Labels};
pub(crate) use terms::{ActionText, ValueText, ValueTextError};

/// The length of the longest label, in bytes.
pub const MAX_LABEL_BYTES: usize = 1 << 20;

/// Another text for an action, if it differs. It is boxed twice to keep a label small, since few labels need one.
type Respelling = OnceLock<Option<Box<Box<str>>>>;

/// The label of a transition.
#[derive(Clone, Debug)]
pub struct Label {
    text: Box<str>,
    /// How long its action is, or `None` for a bare probability, whose action is `i`.
    action_length: Option<u32>,
    internal: bool,
    answers_to_i: bool,
    /// Whether it is internal for mCRL2, where an `i` in a file is an ordinary action.
    is_tau: bool,
    typed: OnceLock<Box<Typed>>,
    /// The action as CADP prints it.
    reprinted: Respelling,
    /// Its [canonical] text.
    canonical: Respelling,
}

impl Label {
    pub(crate) fn new(text: &str, internal: &Internal) -> Self {
        let action = split_weight(text).0;
        let is_internal = internal.is(action);
        Self {
            text: text.into(),
            action_length: u32::try_from(action.len()).ok().filter(|_| text.starts_with(action)),
            internal: is_internal,
            answers_to_i: is_internal && internal.answers_to_i,
            is_tau: is_internal && !internal.is_ordinary_for_mcrl2(),
            typed: OnceLock::new(),
            reprinted: OnceLock::new(),
            canonical: OnceLock::new(),
        }
    }

    /// The text as the model has it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text without its `; prob p` suffix, which formulas do not see.
    pub fn action(&self) -> &str {
        self.action_length.map_or_else(|| split_weight(&self.text).0, |length| &self.text[..length as usize])
    }

    /// The number in the `; prob p` suffix, or NaN if that is no probability.
    pub fn probability(&self) -> Option<f64> {
        Some(self.weight()?.probability)
    }

    /// All that the suffix says.
    pub(crate) fn weight(&self) -> Option<Weight> {
        (self.action_length != Some(self.text.len() as u32)).then(|| split_weight(&self.text).1)?
    }

    /// The action up to its first `!`, `?`, `(` or blank.
    pub fn gate(&self) -> &str {
        split_gate(self.action()).0
    }

    /// The gate of each of its actions: one, unless it is a multi-action.
    pub(crate) fn gates(&self) -> impl Iterator<Item = &str> {
        let parts = self.multi_action().map_or_else(|| vec![self.action()], |actions| actions.parts);
        parts.into_iter().map(|part| split_gate(part).0)
    }

    /// Its actions, if it has several.
    pub(crate) fn multi_action(&self) -> Option<MultiAction<'_>> {
        memchr::memchr(b'|', self.text.as_bytes()).and_then(|_| MultiAction::new(self.action()))
    }

    /// Each action of a multi-action, as a label of its own. Any other label has none.
    pub(crate) fn parts(&self) -> impl Iterator<Item = Self> {
        let parts = self.multi_action().into_iter().flat_map(|actions| actions.parts);
        parts.map(|part| Self {
            internal: false,
            answers_to_i: false,
            ..Self::new(part, &Internal::default())
        })
    }

    /// A text that two labels share exactly when they are equal. The probability does not count.
    pub(crate) fn canonical(&self) -> &str {
        let action = self.action();
        respelt(&self.canonical, action, canonical).unwrap_or(action)
    }

    /// Whether its canonical text is `other`. Most labels are told apart by their gates alone.
    pub(crate) fn is_equal_to(&self, other: &str) -> bool {
        let gate = self.gate();
        (other.starts_with(gate) || !is_name(gate) || other.contains('|')) && self.canonical() == other
    }

    /// The action as CADP would print it if it rounded nothing.
    pub(super) fn reprinted_exactly(&self) -> String {
        reformat(self.action(), reprint_exactly)
    }

    /// The texts against which a string or regexp is tried: the action as written and, if that differs, as
    /// CADP would print it. Only the very `pattern` `i` also finds an internal action with another name.
    pub fn spellings(&self, pattern: &str) -> impl Iterator<Item = &str> {
        let action = self.action();
        let other = if self.answers_to_i && pattern == I {
            (action != I).then_some(I)
        } else {
            respelt(&self.reprinted, action, |action| reformat(action, reprint))
        };
        std::iter::once(action).chain(other)
    }

    /// Every text against which a string or a regexp may be tried.
    pub(crate) fn all_spellings(&self) -> impl Iterator<Item = &str> {
        self.spellings("").chain(self.spellings(I).skip(1)).chain([self.text(), self.canonical()])
    }

    /// The gate, as a string, and then the offers.
    pub fn fields(&self) -> &[Value] {
        self.typed().fields()
    }

    /// One of the [fields](Self::fields), in a form that can be taken apart. It is read `as_cadp` does only
    /// in CADP's notation, since mCRL2 does not mark an integer by a sign.
    pub(crate) fn field(&self, position: usize, as_cadp: bool) -> LabelField<'_> {
        LabelField::new(self, position, as_cadp && split_call(self.action().trim_ascii()).is_none())
    }

    /// Whether `tau` matches the label.
    pub fn is_internal(&self) -> bool {
        self.internal
    }

    #[inline]
    fn typed(&self) -> &Typed {
        self.typed.get_or_init(|| Box::new(Typed::new(self.typed_action())))
    }

    fn typed_action(&self) -> &str {
        if self.answers_to_i { I } else { self.action() }
    }
}

/// What `respell` makes of `action`, if that is another text. It is computed once.
fn respelt<'a>(cell: &'a Respelling, action: &str, respell: fn(&str) -> String) -> Option<&'a str> {
    let other = cell.get_or_init(|| {
        Some(respell(action)).filter(|text| text != action).map(|text| Box::new(text.into()))
    });
    other.as_deref().map(|text| &**text)
}

/// The gate of `action`, and what follows it.
pub(crate) fn split_gate(action: &str) -> (&str, &str) {
    let action = action.trim_ascii_start();
    action.split_at(action.find(['!', '?', '(', ' ', '\t']).unwrap_or(action.len()))
}

/// Refuses a label that is longer than the limit.
pub(crate) fn check_length(label: &str) -> Result<(), String> {
    if label.len() > MAX_LABEL_BYTES {
        return Err(format!("a label is longer than the limit of {MAX_LABEL_BYTES} bytes"));
    }
    Ok(())
}
