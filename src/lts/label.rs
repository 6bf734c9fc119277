//! Labels, interned and typed once.

use crate::data::Value;
use crate::index::index_type;

index_type! {
    /// A label in a model's [`Labels`].
    pub struct LabelId;
}

/// The label of a transition.
#[derive(Debug)]
pub struct Label {}

impl Label {
    /// The text as the model has it.
    pub fn text(&self) -> &str {
        todo!()
    }

    /// The texts against which a formula's strings and regexps are tried.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.text())
    }

    /// The gate, as a string, and then the offers.
    pub fn fields(&self) -> &[Value] {
        todo!()
    }

    /// Whether `tau` matches the label.
    pub fn is_internal(&self) -> bool {
        todo!()
    }
}

/// A model's labels. Threads can add to the table while others read it.
#[derive(Debug, Default)]
pub struct Labels {}

impl Labels {
    /// The label written `text`, which is added if it is new.
    pub fn intern(&self, _text: &str) -> LabelId {
        todo!()
    }

    /// The label behind an index from this table.
    pub fn get(&self, _label: LabelId) -> &Label {
        todo!()
    }

    /// The labels met so far.
    pub fn iter(&self) -> impl Iterator<Item = (LabelId, &Label)> {
        std::iter::empty()
    }

    /// Whether the model has both `i` and `tau`, and nobody said which is internal.
    pub fn internal_is_ambiguous(&self) -> bool {
        todo!()
    }
}
