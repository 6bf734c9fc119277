//! Fairness assumptions as an acceptance condition on the cycles of a boolean graph.
//!
//! An assumption is *enabled* in a state that has a transition with its action, and is *taken* by such a transition.
//! A cycle is fair if it takes each weak assumption that is enabled in all its states, and each strong one that is
//! enabled in any.

use crate::base::index::index_type;
use crate::base::logic::Strength;
use crate::base::message::Result;
use crate::base::table::Table;
use crate::engine::solve::NodeId;
use crate::state_space::{LabelId, StateId};

index_type! {
    /// A position among the assumptions of an [`Acceptance`].
    pub(crate) struct AssumptionId;
}

/// One assumption, with values for all its variables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FairAction {
    pub strength: Strength,
    /// Two nodes for `< A > true`. They differ only in what a failing operation counts as.
    pub enabled: NodeId,
    pub taken: NodeId,
}

/// The assumptions that a transition with some label enables, and those that it takes.
#[derive(Clone, Debug, Default)]
pub(crate) struct LabelMarks {
    pub enables: Vec<AssumptionId>,
    pub takes: Vec<AssumptionId>,
}

/// The assumptions of one strongly connected component.
pub(crate) struct Acceptance<'a> {
    pub actions: &'a [FairAction],
    /// False if no cycle counts as fair.
    pub is_satisfiable: bool,
    /// Its `row` has, for each label, a position in `marks`, or 0 until that is found.
    pub by_label: &'a Table<u32>,
    pub row: usize,
    pub marks: &'a [LabelMarks],
}

impl Acceptance<'_> {
    #[inline]
    pub fn assumption(&self, id: AssumptionId) -> FairAction {
        self.actions[id.index()]
    }

    /// Whether the marks of `label` have been found.
    #[inline]
    pub fn has_marked(&self, label: LabelId) -> bool {
        self.by_label.value(self.row, label.0) != 0
    }

    #[inline]
    pub fn marks(&self, label: LabelId) -> &LabelMarks {
        &self.marks[self.by_label.value(self.row, label.0) as usize]
    }

    /// The assumptions that are enabled in a state with these labels, in order.
    pub fn enabled_by(&self, labels: impl Iterator<Item = LabelId>) -> Vec<AssumptionId> {
        let mut enabled: Vec<AssumptionId> =
            labels.flat_map(|label| &self.marks(label).enables).copied().collect();
        enabled.sort_unstable();
        enabled.dedup();
        enabled
    }
}

/// What a graph offers for its fair blocks.
pub(crate) trait Fairness {
    /// The assumptions for the cycles through `node`, with the marks of `labels`. All the nodes of a cycle have
    /// the same.
    fn acceptance(&mut self, node: NodeId, labels: impl Iterator<Item = LabelId>) -> Result<Acceptance<'_>>;

    /// The same, as far as it has been found before, so that threads can share it.
    fn known_acceptance(&self, node: NodeId) -> Option<Acceptance<'_>>;

    /// The label of each transition of `state`.
    fn labels(&self, state: StateId) -> Result<Vec<LabelId>>;
}
