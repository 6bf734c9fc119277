//! The visited set of breadth-first search: a bitmap that threads can share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::base::table::Table;
use crate::engine::solve::BesEdge;

/// A vertex has one bit for unguarded edges and one for steps. One that a step has queued for the next level
/// may still be reached by an unguarded edge in this level.
pub(in crate::engine::solve) struct VisitedSet(Table<AtomicU64>);

impl VisitedSet {
    pub fn new(state_count: Option<usize>) -> Self {
        Self(Table::new(state_count.map(|count| count.div_ceil(64))))
    }

    #[inline]
    fn address(edge: BesEdge) -> (usize, u32, u64) {
        let state = edge.to.state.0;
        (2 * edge.to.node.index() + usize::from(edge.step.is_none()), state / 64, 1 << (state % 64))
    }

    /// Marks the target and says whether it was new, unless there is no room for its bit yet.
    #[inline]
    pub fn try_insert(&self, edge: BesEdge) -> Option<bool> {
        let (row, column, bit) = Self::address(edge);
        let word = self.0.get(row, column)?;
        Some(word.load(Relaxed) & bit == 0 && word.fetch_or(bit, Relaxed) & bit == 0)
    }

    /// Marks the target and says whether it was new.
    pub fn insert(&mut self, edge: BesEdge) -> bool {
        let (row, column, bit) = Self::address(edge);
        let word = self.0.entry_among(row, column, |word| word.load(Relaxed) != 0).get_mut();
        std::mem::replace(word, *word | bit) & bit == 0
    }
}
