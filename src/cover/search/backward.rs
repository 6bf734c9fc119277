//! Backward reachability over any well-quasi-order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::antichain::{Antichain, ElementId, Ordered};
use crate::limits::{Limits, Stop};

/// So many elements are taken breadth first, which finds a shortest path. After them the smallest goes first,
/// which finds sooner what makes the others redundant.
const BREADTH_FIRST: usize = 500;

/// A monotone transition system, seen from the end.
pub trait Backwards {
    type Element: Ordered + Clone;
    type Step: Copy;

    /// Elements above which some step leads above `element`: all minimal ones, but for those above `element`.
    fn predecessors(&self, element: &Self::Element) -> Result<Vec<(Self::Step, Self::Element)>, Stop>;

    /// Whether some initial state is above `element`.
    fn is_initial(&self, element: &Self::Element) -> Result<bool, Stop>;

    /// Whether it can be shown that no reachable state is above `element`.
    fn prunes(&mut self, element: &Self::Element) -> Result<bool, Stop>;
}

pub enum Found<S: Backwards> {
    /// The minimal elements from which the targets can be reached, but for those that were pruned.
    Basis(Vec<S::Element>),
    /// Elements from an initial one to a target, each with the step that leaves it. That of a target is its own.
    Path(Vec<(S::Step, S::Element)>),
}

/// Where an element leads.
struct Link<Step> {
    step: Step,
    next: Option<ElementId>,
    depth: u32,
}

/// Finds out whether a state above one of `targets` is reachable.
pub fn search<S: Backwards>(
    system: &mut S,
    targets: Vec<(S::Step, S::Element)>,
    limits: &Limits,
) -> Result<Found<S>, Stop> {
    let size = |element: &S::Element| element.profile().iter().map(|&(_, count)| count).sum::<i64>();
    let (mut reached, mut links) = (Antichain::new(), Vec::<Link<S::Step>>::new());
    // Among equals the oldest goes first, so that a priority of 0 for all means breadth first.
    let mut pending: BinaryHeap<Reverse<(i64, ElementId)>> = BinaryHeap::new();
    let (mut candidates, mut next) = (targets, None::<ElementId>);
    let mut is_breadth_first = true;
    loop {
        let depth = next.map_or(0, |next| links[next.index()].depth + 1);
        candidates.sort_by_key(|(_, element)| size(element));
        for (step, element) in candidates {
            if reached.contains(&element) || system.prunes(&element)? {
                continue;
            }
            limits.poll(1)?;
            let priority = if is_breadth_first { 0 } else { size(&element) };
            let id = reached.insert(element);
            links.push(Link { step, next, depth });
            if system.is_initial(reached.get(id))? {
                let path = std::iter::successors(Some(id), |id| links[id.index()].next);
                let path = path.map(|id| (links[id.index()].step, reached.get(id).clone()));
                return Ok(Found::Path(path.collect()));
            }
            pending.push(Reverse((priority, id)));
        }
        if is_breadth_first && links.len() > BREADTH_FIRST {
            is_breadth_first = false;
            pending =
                pending.into_iter().map(|Reverse((_, id))| Reverse((size(reached.get(id)), id))).collect();
        }
        let is_redundant = |id: ElementId| {
            let is_no_further = |other: ElementId| links[other.index()].depth <= links[id.index()].depth;
            reached.any_below(reached.get(id), |other| {
                other != id && (!is_breadth_first || is_no_further(other))
            })
        };
        next = std::iter::from_fn(|| pending.pop()).map(|Reverse((_, id))| id).find(|&id| !is_redundant(id));
        let Some(id) = next else {
            let minimal = reached.ids().filter(|&id| reached.is_minimal(id));
            return Ok(Found::Basis(minimal.map(|id| reached.get(id).clone()).collect()));
        };
        limits.poll(0)?;
        candidates = system.predecessors(reached.get(id))?;
    }
}
