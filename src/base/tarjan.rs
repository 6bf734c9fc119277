//! Strongly connected components (Tarjan, SIAM J. Comput. 1972), without recursion.
//!
//! Invariant: a state is on the stack `open` from its first visit until its component is complete.
//!
//! Cost: linear time. One number per state serves as its index, its lowlink and its position in its component.

use crate::base::limits::{Limits, Stop};

/// The states between two polls of the limits.
const PERIOD: u32 = 1 << 14;

/// In place of the rank of a state whose component is complete.
const DONE: u32 = u32::MAX;

/// An entry in a row of a graph.
pub(crate) trait Edge {
    fn target(&self) -> u32;
}

impl Edge for u32 {
    fn target(&self) -> u32 {
        *self
    }
}

impl Edge for (u32, f64) {
    fn target(&self) -> u32 {
        self.0
    }
}

/// The states of one strongly connected component.
pub(crate) struct Members<'a> {
    /// Ascending, since the order in which the states were found keeps neighbours close.
    pub rows: &'a [u32],
    first: usize,
    positions: &'a [u32],
}

impl Members<'_> {
    /// The position in `rows` of the target of a member's edge, unless the edge leaves the component.
    #[inline]
    pub fn position(&self, target: u32) -> Option<u32> {
        (target as usize).checked_sub(self.first).map(|row| self.positions[row]).filter(|&at| at != DONE)
    }
}

/// A state on the path of the search.
struct TarjanFrame {
    row: u32,
    rank: u32,
    edges_done: u32,
    /// The height of the stack `open` before this state was pushed.
    open: u32,
}

/// Shows `visit` each component of a graph, after all those that it leads to.
///
/// The graph has `count` rows of `edges`, for the states from `first` on. Earlier states are no part of it.
pub(crate) fn for_each_component<'a, T: Edge + 'a, E: From<Stop>>(
    first: usize,
    count: usize,
    edges: impl Fn(usize) -> &'a [T],
    limits: &Limits,
    mut visit: impl FnMut(&Members<'_>) -> Result<(), E>,
) -> Result<(), E> {
    // By row: 0, or else the lowest rank of an open state that it is known to reach.
    let mut ranks = vec![0; count];
    let (mut path, mut open, mut rank) = (Vec::<TarjanFrame>::new(), Vec::new(), 0);
    for root in 0..count {
        let mut unseen = (ranks[root] == 0).then_some(root);
        loop {
            if let Some(row) = unseen.take() {
                rank += 1;
                ranks[row] = rank;
                path.push(TarjanFrame { row: row as u32, rank, edges_done: 0, open: open.len() as u32 });
                open.push(row as u32);
            }
            let Some(frame) = path.last_mut() else { break };
            let row = frame.row as usize;
            if let Some(edge) = edges(row).get(frame.edges_done as usize) {
                match (edge.target() as usize).checked_sub(first) {
                    Some(next) if ranks[next] == 0 => unseen = Some(next),
                    next => {
                        ranks[row] = ranks[row].min(next.map_or(DONE, |next| ranks[next]));
                        frame.edges_done += 1;
                    }
                }
                continue;
            }
            if ranks[row] == frame.rank {
                let rows = &mut open[frame.open as usize..];
                rows.sort_unstable();
                rows.iter().zip(0..).for_each(|(&row, position)| ranks[row as usize] = position);
                visit(&Members { rows, first, positions: &ranks })?;
                open.drain(frame.open as usize..).for_each(|row| ranks[row as usize] = DONE);
            }
            if frame.rank % PERIOD == 0 {
                limits.poll(0)?;
            }
            path.pop();
        }
    }
    Ok(())
}
