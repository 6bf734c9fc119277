//! Finds short fair cycles in a fair component. The method is greedy: it goes by a shortest path to the nearest step
//! that meets an obligation, and goes back to its start when none is left.
//!
//! The obligations are an accepting vertex, the weak assumptions that every vertex so far enables, and the strong ones
//! that some vertex so far enables. The way back can add strong ones, and then the cycle goes on.
//!
//! Invariant: an obligation that has been met never returns, and the component can meet each.
//!
//! Cost: at most two breadth-first searches for each obligation, each of which stops as early as it can.

use std::collections::VecDeque;

use bit_set::BitSet;
use hashbrown::HashMap;

use super::components::FairComponent;
use super::region::{ExploredRegion, FairEdge};
use super::{Acceptance, AssumptionId};
use crate::base::logic::Strength;
use crate::base::message::Result;
use crate::engine::solve::{BesSolver, BooleanGraph};

/// The most members of a component, the nearest to the root first, from which a cycle is sought.
const STARTS: usize = 256;

/// A row, and the position of one of its edges.
pub(super) type RowStep = (u32, u32);

/// Fair cycles from the first members of `component`, in the rows of `region`: one, and more while `budget` lasts.
pub(super) fn short_cycles<G: BooleanGraph>(
    solver: &mut BesSolver<G>,
    region: &ExploredRegion,
    component: &FairComponent,
    goal: bool,
    budget: &mut usize,
) -> Result<Vec<Vec<RowStep>>> {
    let nodes = || component.rows.iter().map(|&row| region.stored.vertices[row as usize].node);
    let accepting: Vec<bool> = nodes().map(|node| solver.graph.priority(node).value() == goal).collect();
    // The search for the component has examined its labels.
    let acceptance = solver.graph.acceptance(nodes().next().expect("it has a member"), std::iter::empty())?;
    let mut cycles = Vec::new();
    for start in 0..component.rows.len().min(STARTS) as u32 {
        let mut tour = Tour::new(component, &acceptance, &accepting, start);
        while tour.steps.is_empty() || tour.has_obligations() || tour.end != start {
            solver.meter.limits.poll(0)?;
            tour.next_leg().into_iter().for_each(|step| tour.take(step));
        }
        cycles
            .push(tour.steps.iter().map(|&(at, position)| (component.rows[at as usize], position)).collect());
        *budget = budget.saturating_sub(tour.scanned);
        if *budget == 0 {
            break;
        }
    }
    Ok(cycles)
}

/// A path among the members of a component, which is being extended to a fair cycle.
struct Tour<'a> {
    component: &'a FairComponent,
    acceptance: &'a Acceptance<'a>,
    accepting: &'a [bool],
    start: u32,
    end: u32,
    steps: Vec<RowStep>,
    visited: BitSet,
    has_accepted: bool,
    /// The assumptions that it has yet to take, and those that it has taken.
    weak: BitSet,
    strong: BitSet,
    taken: BitSet,
    /// The number of edges that it has looked at.
    scanned: usize,
}

impl<'a> Tour<'a> {
    fn new(
        component: &'a FairComponent,
        acceptance: &'a Acceptance<'a>,
        accepting: &'a [bool],
        start: u32,
    ) -> Self {
        let (steps, visited, weak, strong, taken) = Default::default();
        let (end, has_accepted, scanned) = (start, false, 0);
        let mut tour = Self {
            component,
            acceptance,
            accepting,
            start,
            end,
            steps,
            visited,
            has_accepted,
            weak,
            strong,
            taken,
            scanned,
        };
        tour.weak = tour.enabled(start, Strength::Weak).collect();
        tour.visit(start);
        tour
    }

    fn has_obligations(&self) -> bool {
        !self.has_accepted || !self.weak.is_empty() || !self.strong.is_empty()
    }

    fn edges(&self, member: u32) -> &'a [FairEdge] {
        self.component.edges.row(member as usize)
    }

    /// The assumptions of one strength that `member` enables.
    fn enabled(&self, member: u32, strength: Strength) -> impl Iterator<Item = usize> + use<'a> {
        let acceptance = self.acceptance;
        let all = acceptance.enabled_by(self.edges(member).iter().filter_map(FairEdge::label));
        all.into_iter()
            .filter(move |&id| acceptance.assumption(id).strength == strength)
            .map(AssumptionId::index)
    }

    fn taken_by(&self, edge: &FairEdge) -> impl Iterator<Item = usize> + use<'a> {
        let acceptance = self.acceptance;
        edge.label().into_iter().flat_map(move |label| &acceptance.marks(label).takes).map(|id| id.index())
    }

    fn visit(&mut self, member: u32) {
        self.end = member;
        if self.visited.insert(member as usize) {
            self.has_accepted |= self.accepting[member as usize];
            self.weak = self.enabled(member, Strength::Weak).filter(|&id| self.weak.contains(id)).collect();
            self.strong.extend(self.enabled(member, Strength::Strong).filter(|&id| !self.taken.contains(id)));
        }
    }

    fn take(&mut self, step @ (member, position): RowStep) {
        let edge = &self.edges(member)[position as usize];
        for id in self.taken_by(edge) {
            self.weak.remove(id);
            self.strong.remove(id);
            self.taken.insert(id);
        }
        self.steps.push(step);
        self.visit(edge.row().expect("the step stays in the component"));
    }

    /// A shortest path from the end whose last step meets an obligation or, if there is none, leads to the start.
    fn next_leg(&mut self) -> Vec<RowStep> {
        let (is_closing, weak) = (!self.has_obligations(), self.weak.count());
        let mut parents: HashMap<u32, Option<RowStep>> = HashMap::from([(self.end, None)]);
        let mut queue = VecDeque::from([self.end]);
        loop {
            let member = queue.pop_front().expect("a fair component meets every obligation");
            self.scanned += self.edges(member).len();
            let edges = self.edges(member).iter().zip(0..);
            let inner = edges.filter_map(|(edge, position)| Some((edge, edge.row()?, (member, position))));
            let meets_on_arrival = |target: u32| {
                let still_enabled =
                    || self.enabled(target, Strength::Weak).filter(|&id| self.weak.contains(id));
                !self.visited.contains(target as usize)
                    && !parents.contains_key(&target)
                    && ((!self.has_accepted && self.accepting[target as usize])
                        || (weak > 0 && still_enabled().count() < weak))
            };
            let last = inner.clone().find(|&(edge, target, _)| match is_closing {
                true => target == self.start,
                false => {
                    self.taken_by(edge).any(|id| self.weak.contains(id) || self.strong.contains(id))
                        || meets_on_arrival(target)
                }
            });
            if let Some((.., step)) = last {
                let mut leg: Vec<RowStep> =
                    std::iter::successors(Some(step), |step| parents[&step.0]).collect();
                leg.reverse();
                return leg;
            }
            for (_, target, step) in inner {
                parents.entry(target).or_insert_with(|| {
                    queue.push_back(target);
                    Some(step)
                });
            }
        }
    }
}
