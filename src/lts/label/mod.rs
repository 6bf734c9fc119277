//! The label of a transition, which is typed when a formula first looks into it.

mod fields;
mod internal;
mod literal;
mod structure;
mod table;

use std::sync::OnceLock;

use crate::data::Value;
use fields::Typed;
use internal::I;

pub(super) use fields::split_probability;
pub use internal::Internal;
pub(crate) use internal::ambiguous_internal;
pub(super) use internal::doubt_internal;
pub(crate) use structure::Field;
pub use table::{LabelId, Labels};

/// The label of a transition.
#[derive(Debug)]
pub struct Label {
    text: Box<str>,
    internal: bool,
    answers_to_i: bool,
    typed: OnceLock<Box<Typed>>,
}

impl Label {
    pub(super) fn new(text: &str, internal: &Internal) -> Self {
        let is_internal = internal.is(split_probability(text).0);
        Self {
            text: text.into(),
            internal: is_internal,
            answers_to_i: is_internal && internal.answers_to_i,
            typed: OnceLock::new(),
        }
    }

    /// The text as the model has it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text without its `; prob p` suffix, which formulas do not see.
    pub fn action(&self) -> &str {
        split_probability(&self.text).0
    }

    /// The number in the `; prob p` suffix.
    pub fn probability(&self) -> Option<f64> {
        split_probability(&self.text).1
    }

    /// The action up to its first `!`, `?`, `(` or blank.
    pub fn gate(&self) -> &str {
        split_gate(self.action()).0
    }

    /// The action as CADP would print it.
    pub(super) fn reprinted(&self) -> &str {
        self.typed().normalised.as_deref().unwrap_or_else(|| self.action())
    }

    /// The texts against which a string or regexp is tried: the action as written and, if that differs, as
    /// CADP would print it. Only the very `pattern` `i` also finds an internal action with another name.
    pub fn spellings(&self, pattern: &str) -> impl Iterator<Item = &str> {
        let action = self.action();
        let other = if self.answers_to_i && pattern == I { I } else { self.reprinted() };
        std::iter::once(action).chain((other != action).then_some(other))
    }

    /// The gate, as a string, and then the offers.
    pub fn fields(&self) -> &[Value] {
        &self.typed().fields
    }

    /// One of the [fields](Self::fields), in a form that can be taken apart.
    pub(crate) fn field(&self, position: usize) -> Field<'_> {
        Field::new(self.typed(), position)
    }

    /// Whether `tau` matches the label.
    pub fn is_internal(&self) -> bool {
        self.internal
    }

    fn typed(&self) -> &Typed {
        self.typed.get_or_init(|| {
            Box::new(if self.answers_to_i {
                Typed { normalised: Typed::new(self.action()).normalised, ..Typed::new(I) }
            } else {
                Typed::new(self.action())
            })
        })
    }
}

/// The gate of `action`, and what follows it.
pub(super) fn split_gate(action: &str) -> (&str, &str) {
    let action = action.trim_ascii_start();
    action.split_at(action.find(['!', '?', '(', ' ', '\t']).unwrap_or(action.len()))
}
