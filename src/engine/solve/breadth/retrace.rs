//! Rebuilds a shortest path from the queue of breadth-first search, which has no parent pointers.
//!
//! The rounds are expanded again from the last to the first, each time to find a predecessor of the path so
//! far. That costs at most as much as the search did.

use std::ops::Range;

use rayon::prelude::*;

use super::{BreadthSearch, EdgeKind};
use crate::base::message::Result;
use crate::base::parallel::JOB;
use crate::engine::solve::{BesEdge, BesSolver, BooleanGraph, Settled, Vertex, Visitor};

impl BreadthSearch {
    /// Settles a path to `target`, to which an edge leads from one of `rounds`, and returns its root.
    pub(super) fn retrace<G: BooleanGraph>(
        &self,
        solver: &mut BesSolver<G>,
        mut target: Vertex,
        mut rounds: Range<usize>,
        mut kind: EdgeKind,
    ) -> Result<Vertex> {
        loop {
            let found = rounds.find_map(|round| Some((round, self.source_in(solver, round, target, kind)?)));
            let (round, (source, position)) = found.expect("an earlier round queued the vertex");
            if solver.known(source).is_none() {
                solver.statuses.settle(source, Settled::by(self.junction.decisive(), position));
            }
            let Some(previous) = round.checked_sub(1) else { return Ok(source) };
            let Range { start, end } = self.part(round);
            if !(1..JOB).contains(&(end - start)) || round % JOB == 0 {
                solver.meter.limits.poll(0)?;
            }
            target = source;
            (kind, rounds) = if self.rounds[round].level as usize == round {
                (EdgeKind::Step, self.rounds[previous].level as usize..round)
            } else {
                (EdgeKind::Unguarded, previous..round)
            };
        }
    }

    /// The smallest vertex of a round that has an edge to `target`, and the position of that edge.
    fn source_in<G: BooleanGraph>(
        &self,
        solver: &BesSolver<G>,
        round: usize,
        target: Vertex,
        kind: EdgeKind,
    ) -> Option<(Vertex, u32)> {
        let vertices = &self.queue[self.part(round)];
        let search = |vertices: &[Vertex]| {
            let mut best = None;
            solver.try_expand(
                vertices,
                &mut Finder { target, unguarded_only: kind == EdgeKind::Unguarded, seen: 0, found: None },
                |finder, source, _| {
                    finder.seen = 0;
                    if let Some(position) = finder.found.take() {
                        best = best.into_iter().chain([(source, position)]).min();
                    }
                },
            );
            best
        };
        if vertices.is_empty() {
            self.packed[&round].par_iter().filter_map(|part| search(&part.unpack())).min()
        } else if vertices.len() < 2 * JOB {
            search(vertices)
        } else {
            vertices.par_chunks(JOB).filter_map(search).min()
        }
    }

    fn part(&self, round: usize) -> Range<usize> {
        round.checked_sub(1).map_or(0, |previous| self.rounds[previous].end as usize)
            ..self.rounds[round].end as usize
    }
}

/// Looks for the first edge to `target`.
struct Finder {
    target: Vertex,
    /// Whether the edge must be unguarded. Otherwise any edge will do, since a level that is cut short hands
    /// its unguarded edges on to the next.
    unguarded_only: bool,
    seen: u32,
    found: Option<u32>,
}

impl Visitor for Finder {
    #[inline]
    fn edge(&mut self, edge: BesEdge) {
        if edge.to == self.target && !(self.unguarded_only && edge.step.is_some()) && self.found.is_none() {
            self.found = Some(self.seen);
        }
        self.seen += 1;
    }
}
