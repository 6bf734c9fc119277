//! Labels, interned and typed once.

use std::hash::BuildHasher;
use std::sync::{OnceLock, PoisonError, RwLock};

use bit_set::BitSet;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::fields::{Typed, split_probability};
use super::structure::Field;
use crate::data::Value;
use crate::index::index_type;
use crate::message::Message;

/// CADP's name for the internal action.
pub(super) const I: &str = "i";
/// The name that mCRL2 and LTSmin give to the internal action.
const TAU: &str = "tau";

index_type! {
    /// A label in a model's [`Labels`].
    pub struct LabelId;
}

/// Which of a model's actions is the internal one.
#[derive(Clone, Debug)]
pub struct Internal {
    name: String,
    /// Whether `i` denotes it too, because no visible action has that name.
    answers_to_i: bool,
    ambiguous: bool,
}

impl Internal {
    /// The internal action of a model with the labels `texts`: the `chosen` one, or else `i`, or `tau` if
    /// only that occurs.
    pub fn settle<'a>(chosen: Option<&str>, texts: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut has_i, mut has_tau) = (false, false);
        for text in texts {
            let action = split_probability(text).0.trim_ascii();
            has_i |= action == I;
            has_tau |= action == TAU;
        }
        let name = chosen.unwrap_or(if has_tau && !has_i { TAU } else { I });
        Self {
            name: name.to_owned(),
            answers_to_i: name == I || !has_i,
            ambiguous: chosen.is_none() && has_i && has_tau,
        }
    }

    /// The action's text in the model, which is also what hiding produces.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the model has both `i` and `tau`, and nobody said which is internal.
    pub(super) fn is_ambiguous(&self) -> bool {
        self.ambiguous
    }

    /// Whether `action` is a name for the internal action.
    pub(super) fn is(&self, action: &str) -> bool {
        let action = action.trim_ascii();
        action == self.name || (self.answers_to_i && action == I)
    }
}

impl Default for Internal {
    fn default() -> Self {
        Self::settle(None, [])
    }
}

/// The error for a use of the internal action that is [ambiguous](Labels::internal_is_ambiguous).
pub(crate) fn ambiguous_internal() -> Message {
    Message::error("the model has both `i` and `tau`, so it is not clear which is the internal action")
        .help("for a model from mCRL2 or LTSmin, say `--internal tau`")
        .help("for a model from CADP, say `--internal i`")
}

/// A warning if the `chosen` internal action looks like a slip, given the model's label `texts`.
pub(super) fn doubt_internal<'a>(chosen: &str, mut texts: impl Iterator<Item = &'a str>) -> Option<Message> {
    let is_usual = [I, TAU].contains(&chosen);
    (!is_usual && !texts.any(|text| split_probability(text).0.trim_ascii() == chosen)).then(|| {
        Message::warning(
            "unknown-internal",
            format!("the model has no label `{chosen}` to be its internal action"),
        )
        .help("the internal action is usually `i` or `tau`")
    })
}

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
    pub fn reprinted(&self) -> &str {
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

/// A model's labels. Threads can add to the table while others read it.
#[derive(Debug, Default)]
pub struct Labels {
    labels: boxcar::Vec<Label>,
    /// Finds a label by its text. Labels are added under this lock, so their indices have no gaps.
    index: RwLock<HashTable<LabelId>>,
    hasher: RandomState,
    internal: Internal,
}

impl Labels {
    /// An empty table. The default one takes `i` as the internal action.
    pub fn new(internal: Internal) -> Self {
        Self { internal, ..Self::default() }
    }

    /// An empty table with room for `count` labels.
    pub(super) fn with_capacity(internal: Internal, count: usize) -> Self {
        Self { index: RwLock::new(HashTable::with_capacity(count)), ..Self::new(internal) }
    }

    /// Makes room for `count` labels, since growing reads every text again.
    pub(super) fn reserve(&self, count: usize) {
        let mut index = self.index.write().unwrap_or_else(PoisonError::into_inner);
        index.reserve(count, |&label| self.hasher.hash_one(self.get(label).text()));
    }

    /// The label written `text`, which is added if it is new.
    pub fn intern(&self, text: &str) -> LabelId {
        let hash = self.hasher.hash_one(text);
        let is_text = |&label: &LabelId| self.get(label).text() == text;
        if let Some(&label) = self.index.read().unwrap_or_else(PoisonError::into_inner).find(hash, is_text) {
            return label;
        }
        let mut index = self.index.write().unwrap_or_else(PoisonError::into_inner);
        match index.entry(hash, is_text, |&label| self.hasher.hash_one(self.get(label).text())) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                *place.insert(LabelId::new(self.labels.push(Label::new(text, &self.internal)))).get()
            }
        }
    }

    /// The label behind an index from this table.
    #[inline]
    pub fn get(&self, label: LabelId) -> &Label {
        &self.labels[label.index()]
    }

    /// The number of labels met so far. Their indices are below it.
    pub fn count(&self) -> usize {
        self.labels.count()
    }

    /// The labels met so far, in the order of their indices.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (LabelId, &Label)> + Clone {
        (0..self.count()).map(LabelId::new).map(|label| (label, self.get(label)))
    }

    /// The internal action.
    pub fn internal(&self) -> &Internal {
        &self.internal
    }

    /// Whether a file has `i` or `tau` changes what a reader makes of the other, and of the internal action.
    /// This is the label that an unreachable loop must add to a file with the `used` ones, to keep their meanings.
    pub(crate) fn missing_internal(&self, used: &BitSet) -> Option<&str> {
        let has =
            |name: &str| used.iter().any(|label| self.get(LabelId::new(label)).action().trim_ascii() == name);
        match self.internal.name() {
            I => (has(TAU) && !has(I)).then_some(I),
            _ if self.internal.answers_to_i => None,
            TAU if has(I) => (!has(TAU)).then_some(TAU),
            name => (has(name) && !has(I)).then_some(I),
        }
    }

    /// Whether the model has both `i` and `tau`, and nobody said which is internal.
    pub fn internal_is_ambiguous(&self) -> bool {
        self.internal.ambiguous
    }
}
