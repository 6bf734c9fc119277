//! Finds the fair components of a region: the emptiness check for Streett acceptance by repeated decomposition into
//! strongly connected components (Emerson and Lei, Sci. Comput. Program. 1987).
//!
//! The cycle through all the edges of a component takes the most. If it neglects a weak assumption, so does every
//! cycle of the component. If it neglects a strong one, a fair cycle must avoid the vertices that enable it. Those are
//! removed, and the rest is decomposed again.
//!
//! Invariant: each fair cycle through an accepting vertex lies in a component that is found or still pending.
//!
//! Cost: a pass is linear in the edges and their marks, however many assumptions there are. A vertex takes part in
//! one pass, plus at most one for each strong assumption.

use std::ops::Range;

use super::region::{ExploredRegion, FairEdge};
use super::{Acceptance, AssumptionId};
use crate::base::colouring::CyclicComponents;
use crate::base::csr::Csr;
use crate::base::logic::Strength;
use crate::base::message::Result;
use crate::base::parallel::{self, JOB};
use crate::engine::solve::{BesSolver, BooleanGraph, NodeId};
use crate::state_space::LabelId;

/// A strongly connected part of a region, or what is left of one.
#[derive(Default)]
pub(super) struct FairComponent {
    /// By member, its row in the region. Ascending.
    pub rows: Vec<u32>,
    /// By member, that row's edges. They lead to members, or nowhere.
    pub edges: Csr<FairEdge>,
}

/// The components of `region` in which the cycle through all edges is fair and passes an accepting vertex.
pub(super) fn fair_components<G: BooleanGraph>(
    solver: &mut BesSolver<G>,
    region: &ExploredRegion,
    goal: bool,
) -> Result<Vec<FairComponent>> {
    let mut parts =
        decompose(solver, region, goal, region.stored.vertices.len(), |row| region.row(row), |row| row)?;
    let mut fair = Vec::new();
    while let Some((component, is_fair)) = parts.pop() {
        let FairComponent { rows, edges } = &component;
        if is_fair {
            fair.push(component);
        } else {
            solver.meter.limits.poll(0)?;
            parts.extend(decompose(
                solver,
                region,
                goal,
                rows.len(),
                |at| edges.row(at as usize),
                |at| rows[at as usize],
            )?);
        }
    }
    Ok(fair)
}

/// What is left of each component of a graph with `count` vertices, and whether that is fair. `row_of` gives the rows of
/// the vertices in the region.
fn decompose<'e, G: BooleanGraph>(
    solver: &mut BesSolver<G>,
    region: &ExploredRegion,
    goal: bool,
    count: usize,
    edges: impl Fn(u32) -> &'e [FairEdge] + Sync,
    row_of: impl Fn(u32) -> u32 + Sync,
) -> Result<Vec<(FairComponent, bool)>> {
    let targets = |at: usize| edges(at as u32).iter().filter_map(|edge| Some(edge.row()? as usize));
    let all = CyclicComponents::of(count, targets, &solver.meter.limits)?;
    let node = |at: u32| -> NodeId { region.stored.vertices[row_of(at) as usize].node };
    // Threads take the components whose labels have all been marked before. They leave the others to one thread.
    let judge = |members: &[Vec<u32>]| {
        let (mut tally, mut parts, mut unmarked) = (Tally::default(), Vec::new(), Vec::new());
        let accepting = members
            .iter()
            .filter(|rows| rows.iter().any(|&at| solver.graph.priority(node(at)).value() == goal));
        for rows in accepting {
            let component = Component { rows, all: &all, edges: &edges };
            let is_marked = |acceptance: &Acceptance<'_>| {
                let is_marked =
                    |job: Range<usize>| component.labels(job).all(|label| acceptance.has_marked(label));
                parallel::map(parallel::jobs(0..rows.len()), is_marked).into_iter().all(|is_marked| is_marked)
            };
            match solver.graph.known_acceptance(node(rows[0])).filter(is_marked) {
                Some(acceptance) => parts.extend(component.remainder(&acceptance, &mut tally, &row_of)),
                None => unmarked.push(rows.clone()),
            }
        }
        (parts, unmarked)
    };
    let size = if count < 2 * JOB {
        usize::MAX
    } else {
        all.members.len().div_ceil(parallel::jobs(0..count).len()).max(1)
    };
    let (mut parts, mut tally) = (Vec::new(), Tally::default());
    for (judged, unmarked) in parallel::map(all.members.chunks(size), judge) {
        parts.extend(judged);
        for rows in &unmarked {
            let component = Component { rows, all: &all, edges: &edges };
            let acceptance = solver.graph.acceptance(node(rows[0]), component.labels(0..rows.len()))?;
            parts.extend(component.remainder(&acceptance, &mut tally, &row_of));
        }
    }
    Ok(parts)
}

/// One of `all` the components of a graph with these `edges`.
struct Component<'a, 'e, E: Fn(u32) -> &'e [FairEdge]> {
    rows: &'a [u32],
    all: &'a CyclicComponents,
    edges: &'a E,
}

impl<'e, E: Fn(u32) -> &'e [FairEdge] + Sync> Component<'_, 'e, E> {
    /// The member that `edge` leads to.
    #[inline]
    fn member(&self, edge: &FairEdge) -> Option<u32> {
        self.all.position(self.rows, edge.row()?)
    }

    fn labels(&self, members: Range<usize>) -> impl Iterator<Item = LabelId> {
        self.rows[members].iter().flat_map(|&at| (self.edges)(at)).filter_map(FairEdge::label)
    }

    /// The part in which a fair cycle may lie, and whether the cycle through all its edges is one.
    fn remainder(
        &self,
        acceptance: &Acceptance<'_>,
        tally: &mut Tally,
        row_of: impl Fn(u32) -> u32,
    ) -> Option<(FairComponent, bool)> {
        tally.count(acceptance, self);
        let neglected = || tally.touched.iter().filter(|&&id| tally.neglects(acceptance, id));
        if !acceptance.is_satisfiable || neglected().any(|&id| tally.is_always_enabled(id)) {
            return None;
        }
        let (is_fair, mut part) = (neglected().next().is_none(), FairComponent::default());
        for (member, &at) in self.rows.iter().enumerate() {
            let mut enabled =
                self.labels(member..member + 1).flat_map(|label| &acceptance.marks(label).enables);
            let stays = is_fair || !enabled.any(|&id| tally.neglects(acceptance, id));
            let kept = if stays { (self.edges)(at) } else { &[] };
            part.rows.push(row_of(at));
            part.edges.push_row(kept.iter().map(|edge| edge.leading_to(self.member(edge))));
        }
        Some((part, is_fair))
    }
}

/// What one component does with each assumption.
#[derive(Default)]
struct Tally {
    members: u32,
    by_assumption: Vec<AssumptionCount>,
    /// The assumptions that some member enables or takes.
    touched: Vec<AssumptionId>,
}

#[derive(Clone, Copy, Default)]
struct AssumptionCount {
    /// How many members enable it, and the number of the last of them, from 1.
    enabling: u32,
    last: u32,
    is_taken: bool,
}

impl Tally {
    fn count<'e>(
        &mut self,
        acceptance: &Acceptance<'_>,
        component: &Component<'_, 'e, impl Fn(u32) -> &'e [FairEdge] + Sync>,
    ) {
        if component.rows.len() < 2 * JOB {
            return self.count_part(acceptance, component, component.rows);
        }
        let parts = parallel::map(parallel::jobs(0..component.rows.len()), |job| {
            let mut part = Self::default();
            part.count_part(acceptance, component, &component.rows[job]);
            part
        });
        self.count_part(acceptance, component, &[]);
        for part in &parts {
            for &id in &part.touched {
                let (count, own) = (self.entry(id), part.by_assumption[id.index()]);
                (count.enabling, count.is_taken) =
                    (count.enabling + own.enabling, count.is_taken || own.is_taken);
            }
        }
    }

    /// Starts again, and counts those members that are in `rows`.
    fn count_part<'e>(
        &mut self,
        acceptance: &Acceptance<'_>,
        component: &Component<'_, 'e, impl Fn(u32) -> &'e [FairEdge] + Sync>,
        rows: &[u32],
    ) {
        self.touched.drain(..).for_each(|id| self.by_assumption[id.index()] = AssumptionCount::default());
        self.by_assumption.resize(acceptance.actions.len(), AssumptionCount::default());
        self.members = component.rows.len() as u32;
        for (&at, number) in rows.iter().zip(1..) {
            for edge in (component.edges)(at) {
                let Some(marks) = edge.label().map(|label| acceptance.marks(label)) else { continue };
                for &id in &marks.enables {
                    let count = self.entry(id);
                    count.enabling += u32::from(std::mem::replace(&mut count.last, number) != number);
                }
                if !marks.takes.is_empty() && component.member(edge).is_some() {
                    marks.takes.iter().for_each(|&id| self.entry(id).is_taken = true);
                }
            }
        }
    }

    #[inline]
    fn entry(&mut self, id: AssumptionId) -> &mut AssumptionCount {
        let count = &mut self.by_assumption[id.index()];
        if count.enabling == 0 && !count.is_taken {
            self.touched.push(id);
        }
        count
    }

    fn is_always_enabled(&self, id: AssumptionId) -> bool {
        self.by_assumption[id.index()].enabling == self.members
    }

    /// Whether the cycle through all edges is unfair to `id`, which some member enables or takes.
    fn neglects(&self, acceptance: &Acceptance<'_>, id: AssumptionId) -> bool {
        !self.by_assumption[id.index()].is_taken
            && (acceptance.assumption(id).strength == Strength::Strong || self.is_always_enabled(id))
    }
}
