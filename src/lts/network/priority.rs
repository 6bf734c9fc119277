//! The `prio` operator: which labels give way to which.

use bit_set::BitSet;

use crate::lts::{Label, Relabelling};
use crate::message::{Location, Message, Result};

pub(super) struct Priorities {
    /// The sets of labels on either side of a `>`.
    classes: Vec<Relabelling>,
    /// For each class, those that give way to it.
    below: Vec<BitSet>,
    chains: usize,
    location: Location,
}

/// Where a label stands, as sets of classes.
pub(super) struct Rank {
    pub classes: BitSet,
    pub beats: BitSet,
}

impl Priorities {
    /// Each chain is `X > Y > ...`.
    pub fn new(chains: Vec<Vec<Relabelling>>, location: Location) -> Self {
        let mut below = Vec::new();
        for chain in &chains {
            let (start, end) = (below.len(), below.len() + chain.len());
            below.extend((start..end).map(|class| (class + 1..end).collect::<BitSet>()));
        }
        Self { chains: chains.len(), classes: chains.into_iter().flatten().collect(), below, location }
    }

    /// Whether [`Self::close`] must see every label. One chain is transitive as it stands.
    pub fn needs_all_labels(&self) -> bool {
        self.chains > 1
    }

    /// Makes the relation transitive: a label in several classes links their chains.
    pub fn close(&mut self, labels: &[Label]) -> Result<()> {
        let mut linked = vec![BitSet::new(); self.classes.len()];
        for label in labels {
            let Rank { classes, beats } = self.rank(label)?;
            classes.iter().for_each(|class| linked[class].union_with(&beats));
        }
        // Warshall's algorithm, on "some label of this class beats that class".
        for middle in 0..linked.len() {
            let onward = linked[middle].clone();
            for set in linked.iter_mut().chain(&mut self.below).filter(|set| set.contains(middle)) {
                set.union_with(&onward);
            }
        }
        labels.iter().try_for_each(|label| self.rank(label).map(drop))
    }

    pub fn rank(&self, label: &Label) -> Result<Rank> {
        let mut rank = Rank { classes: BitSet::new(), beats: BitSet::new() };
        for (class, patterns) in self.classes.iter().enumerate() {
            if patterns.selects(label)? {
                rank.classes.insert(class);
                rank.beats.union_with(&self.below[class]);
            }
        }
        if rank.classes.is_disjoint(&rank.beats) {
            return Ok(rank);
        }
        let error = Message::error(format!("these priorities put \"{}\" above itself", label.text()));
        Err(error.at(self.location.clone()).help("remove a `>` from the cycle, or narrow a pattern").into())
    }
}
