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

use hashbrown::DefaultHashBuilder;
use indexmap::IndexSet;

use super::region::{ExploredRegion, FairEdge};
use super::{Acceptance, AssumptionId};
use crate::base::colouring::for_each_cyclic_component;
use crate::base::csr::Csr;
use crate::base::logic::Strength;
use crate::base::message::{Error, Result};
use crate::base::parallel::{self, JOB};
use crate::base::tarjan::Members;
use crate::engine::solve::parity::FIRST_VERTEX;
use crate::engine::solve::{BesSolver, BooleanGraph};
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
    let mut search = Decomposition {
        solver,
        region,
        goal,
        fair: Vec::new(),
        pending: Vec::new(),
        tally: Tally::default(),
    };
    search.decompose(region.stored.vertices.len(), |row| region.row(row), |row| row)?;
    while let Some(FairComponent { rows, edges }) = search.pending.pop() {
        search.solver.meter.limits.poll(0)?;
        search.decompose(rows.len(), |member| edges.row(member as usize), |member| rows[member as usize])?;
    }
    Ok(search.fair)
}

struct Decomposition<'a, G: BooleanGraph> {
    solver: &'a mut BesSolver<G>,
    region: &'a ExploredRegion,
    goal: bool,
    fair: Vec<FairComponent>,
    pending: Vec<FairComponent>,
    tally: Tally,
}

impl<G: BooleanGraph> Decomposition<'_, G> {
    /// Sorts the components of a graph with `count` vertices, for which `row_of` gives the rows in the region.
    fn decompose<'e>(
        &mut self,
        count: usize,
        edges: impl Fn(u32) -> &'e [FairEdge] + Sync,
        row_of: impl Fn(u32) -> u32,
    ) -> Result<()> {
        let limits = self.solver.meter.limits.clone();
        for_each_cyclic_component::<_, Error>(
            FIRST_VERTEX as usize,
            count,
            |at| edges(at as u32),
            &limits,
            |members| {
                if matches!(*members.rows, [only] if edges(only).iter().all(|edge| edge.row() != Some(only)))
                {
                    return Ok(());
                }
                let (graph, node) =
                    (&mut self.solver.graph, |at| self.region.stored.vertices[row_of(at) as usize].node);
                if members.rows.iter().all(|&at| graph.priority(node(at)).value() != self.goal) {
                    return Ok(());
                }
                let labels = |rows: &[u32]| {
                    IndexSet::<LabelId, DefaultHashBuilder>::from_iter(
                        rows.iter().flat_map(|&at| edges(at)).filter_map(FairEdge::label),
                    )
                };
                let labels =
                    parallel::map(parallel::jobs(0..members.rows.len()), |job| labels(&members.rows[job]));
                let acceptance = graph.acceptance(node(members.rows[0]), labels.into_iter().flatten())?;
                self.tally.count(&acceptance, members, &edges);
                let neglected =
                    || self.tally.touched.iter().filter(|&&id| self.tally.neglects(&acceptance, id));
                if !acceptance.is_satisfiable || neglected().any(|&id| self.tally.is_always_enabled(id)) {
                    return Ok(());
                }
                let is_fair = neglected().next().is_none();
                let mut component = FairComponent::default();
                for &at in members.rows {
                    let marks =
                        edges(at).iter().filter_map(FairEdge::label).map(|label| acceptance.marks(label));
                    let stays = is_fair
                        || !marks
                            .flat_map(|marks| &marks.enables)
                            .any(|&id| self.tally.neglects(&acceptance, id));
                    let kept = if stays { edges(at) } else { &[] };
                    component.rows.push(row_of(at));
                    component.edges.push_row(kept.iter().map(|edge| edge.leading_to(member(members, edge))));
                }
                if is_fair { &mut self.fair } else { &mut self.pending }.push(component);
                Ok(())
            },
        )
    }
}

/// The member that `edge` leads to.
#[inline]
fn member(members: &Members<'_>, edge: &FairEdge) -> Option<u32> {
    members.position(edge.row()? + FIRST_VERTEX)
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
        members: &Members<'_>,
        edges: impl Fn(u32) -> &'e [FairEdge] + Sync,
    ) {
        if members.rows.len() < 2 * JOB {
            return self.count_part(acceptance, members, members.rows, &edges);
        }
        let parts = parallel::map(parallel::jobs(0..members.rows.len()), |job| {
            let mut part = Self::default();
            part.count_part(acceptance, members, &members.rows[job], &edges);
            part
        });
        self.count_part(acceptance, members, &[], &edges);
        for (id, own) in
            parts.iter().flat_map(|part| part.touched.iter().map(|&id| (id, part.by_assumption[id.index()])))
        {
            let count = self.entry(id);
            (count.enabling, count.is_taken) =
                (count.enabling + own.enabling, count.is_taken || own.is_taken);
        }
    }

    /// Starts again, and counts those of `members` that are in `rows`.
    fn count_part<'e>(
        &mut self,
        acceptance: &Acceptance<'_>,
        members: &Members<'_>,
        rows: &[u32],
        edges: impl Fn(u32) -> &'e [FairEdge],
    ) {
        self.touched.drain(..).for_each(|id| self.by_assumption[id.index()] = AssumptionCount::default());
        self.by_assumption.resize(acceptance.actions.len(), AssumptionCount::default());
        self.members = members.rows.len() as u32;
        for (&at, number) in rows.iter().zip(1..) {
            for edge in edges(at) {
                let Some(marks) = edge.label().map(|label| acceptance.marks(label)) else { continue };
                for &id in &marks.enables {
                    let count = self.entry(id);
                    count.enabling += u32::from(std::mem::replace(&mut count.last, number) != number);
                }
                if !marks.takes.is_empty() && member(members, edge).is_some() {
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
