//! Components that write one label in different ways, as `G !true` and `G !TRUE`, still meet on it.

use foldhash::{HashMap, HashSet};

use crate::lts::{Internal, Label, Lts};

/// Which labels are replaced by their reprinted text. The others stay as their files have them.
pub(super) enum Spelling {
    /// Those whose reprinted text is one of these.
    Disputed(HashSet<String>),
    /// All, since a generated component's labels are not known beforehand.
    Reprinted,
}

impl Spelling {
    pub fn settle<'a>(components: impl Iterator<Item = &'a dyn Lts> + Clone) -> Self {
        if components.clone().any(|component| component.state_count().is_none()) {
            return Self::Reprinted;
        }
        let mut first: HashMap<&str, &str> = HashMap::default();
        let labels = components.flat_map(|component| component.labels().iter().map(|(_, label)| label));
        let disputed = labels
            .filter(|label| *first.entry(label.reprinted()).or_insert(label.action()) != label.action());
        Self::Disputed(disputed.map(|label| label.reprinted().to_owned()).collect())
    }

    /// The network's label for a component's.
    pub fn label(&self, text: &str, internal: &Internal) -> Label {
        let label = Label::new(text, internal);
        match self {
            Self::Disputed(texts) if !texts.contains(label.reprinted()) => label,
            _ => Label::new(&text.replacen(label.action(), label.reprinted(), 1), internal),
        }
    }
}
