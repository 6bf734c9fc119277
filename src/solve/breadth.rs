//! Breadth-first search for a finite path, in parallel. It stores a bit and a place in the queue
//! per vertex, and finds a path with the fewest transitions.
//!
//! A level holds the vertices at one distance. Jumps cost nothing, so a level takes several rounds.
//! In a round, threads only read the graph and set bits. What needs more is put aside and done
//! afterwards in sorted order, so that nothing depends on the number of threads.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use super::order::arrange;
use super::{BooleanGraph, Edge, Expansion, Settled, Solver, Vertex, Visitor};
use crate::logic::{BlockId, Junction};
use crate::memory::prefer_huge_pages;
use crate::message::Result;
use crate::table::Table;

/// The fewest vertices that are worth a task of their own.
const TASK: usize = 1024;

/// The most vertices between two looks at the limits.
const BATCH: usize = 1 << 18;

/// Jumps can go on for ever, or nearly, as under a vast quantifier. After this many rounds the
/// level ends, so that they do not hide a short path.
const MAX_ROUNDS: usize = 4096;

/// The vertices that have been queued. Jumps and steps are marked apart, since a vertex queued for
/// the next level may still turn out to belong to this one.
pub(super) struct Marks(Table<AtomicU64>);

impl Marks {
    pub fn new(state_count: Option<usize>) -> Self {
        Self(Table::new(state_count.map(|count| count.div_ceil(64))))
    }

    #[inline]
    fn address(edge: Edge) -> (usize, u32, u64) {
        let state = edge.to.state.0;
        (2 * edge.to.node.index() + usize::from(edge.step.is_none()), state / 64, 1 << (state % 64))
    }

    /// Marks the target and says whether it was new, unless there is no room for its bit yet.
    #[inline]
    fn try_insert(&self, edge: Edge) -> Option<bool> {
        let (row, column, bit) = Self::address(edge);
        let word = self.0.get(row, column)?;
        Some(word.load(Relaxed) & bit == 0 && word.fetch_or(bit, Relaxed) & bit == 0)
    }

    fn insert(&mut self, edge: Edge) -> bool {
        let (row, column, bit) = Self::address(edge);
        let word = self.0.entry(row, column).get_mut();
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

/// Vertices, by the kind of edge that led to them.
#[derive(Default)]
struct Targets {
    of_jumps: Vec<Vertex>,
    of_steps: Vec<Vertex>,
}

impl Targets {
    #[inline]
    fn push(&mut self, edge: Edge) {
        if edge.step.is_some() { self.of_steps.push(edge.to) } else { self.of_jumps.push(edge.to) }
    }
}

/// What one task found. The alignment keeps tasks off each other's cache lines.
#[derive(Default)]
#[repr(align(128))]
struct Harvest {
    new: Targets,
    /// In other blocks, and not known to be useless.
    exits: Targets,
    /// The edges whose mark has no room yet.
    unmarked: Vec<Edge>,
    /// The vertices that could not be expanded without writing.
    deferred: Vec<Vertex>,
}

/// Sorts the edges of a round into a [`Harvest`].
struct Gather<'a, G: BooleanGraph> {
    solver: &'a Solver<G>,
    block: BlockId,
    goal: bool,
    new: &'a mut Targets,
    exits: &'a mut Targets,
    unmarked: &'a mut Vec<Edge>,
}

impl<G: BooleanGraph> Visitor for Gather<'_, G> {
    #[inline(always)]
    fn edge(&mut self, edge: Edge) {
        if self.solver.graph.block(edge.to.node) == self.block {
            match self.solver.marks.try_insert(edge) {
                Some(true) => self.new.push(edge),
                Some(false) => {}
                None => self.unmarked.push(edge),
            }
        } else if self.solver.known(edge.to) != Some(!self.goal) {
            self.exits.push(edge);
        }
    }
}

/// A part of the queue.
#[derive(Clone, Copy)]
struct Round {
    end: u32,
    /// The first round of its level.
    level: u32,
}

pub(super) struct Breadth {
    block: BlockId,
    junction: Junction,
    /// Every round so far, from which a path is rebuilt without a pointer per vertex.
    queue: Vec<Vertex>,
    rounds: Vec<Round>,
    /// Never empty.
    harvests: Vec<Harvest>,
    /// The number of harvests that the present level has used.
    busy: usize,
    expansion: Expansion,
    bitmap: Vec<u64>,
}

impl Breadth {
    pub fn new(block: BlockId, junction: Junction) -> Self {
        let (harvests, expansion) = (vec![Harvest::default()], Expansion::default());
        Self {
            block,
            junction,
            queue: Vec::new(),
            rounds: Vec::new(),
            harvests,
            busy: 1,
            expansion,
            bitmap: Vec::new(),
        }
    }

    pub fn junction(&self) -> Junction {
        self.junction
    }

    /// Looks for a path from any of `roots`, and returns the root of a shortest one. Must not be
    /// called again once it has found one.
    pub fn search<G: BooleanGraph>(
        &mut self,
        solver: &mut Solver<G>,
        roots: &[Vertex],
    ) -> Result<Option<Vertex>> {
        self.queue.clear();
        self.rounds.clear();
        self.queue.extend(roots.iter().filter(|&&to| solver.marks.insert(Edge { to, step: Some(0) })));
        let found = self.resume(solver, 0, 0)?;
        if found.is_none() {
            roots
                .iter()
                .for_each(|&root| solver.cells.settle(root, Settled::plain(!self.junction.decisive())));
        }
        Ok(found)
    }

    /// Goes on from a position in the queue, which is in the level that starts with the round `level`.
    fn resume<G: BooleanGraph>(
        &mut self,
        solver: &mut Solver<G>,
        mut start: usize,
        mut level: usize,
    ) -> Result<Option<Vertex>> {
        while start < self.queue.len() {
            let (round, end) = (self.rounds.len(), self.queue.len());
            if end - start >= 2 * TASK && rayon::current_thread_index().is_none() {
                // From outside the pool, every round would wait for threads to wake up, twice.
                return rayon::scope(|_| self.resume(solver, start, level));
            }
            let queue_end = u32::try_from(end).map_err(|_| crate::limits::Stop::Memory)?;
            self.rounds.push(Round { end: queue_end, level: level as u32 });
            let mut queue = std::mem::take(&mut self.queue);
            arrange(&mut queue[start..end], &mut self.bitmap);
            queue[start..end].chunks(BATCH).try_for_each(|batch| self.explore(solver, batch))?;
            self.queue = queue;
            start = end;
            if let Some(exit) = self.first_exit(solver, |exits| &mut exits.of_jumps)? {
                return self.retrace(solver, exit, round..round + 1, true).map(Some);
            }
            self.enqueue(|new| &mut new.of_jumps);
            if start == self.queue.len() || round - level >= MAX_ROUNDS {
                if let Some(exit) = self.first_exit(solver, |exits| &mut exits.of_steps)? {
                    return self.retrace(solver, exit, level..round + 1, false).map(Some);
                }
                self.enqueue(|new| &mut new.of_steps);
                (level, self.busy) = (round + 1, 1);
            }
        }
        Ok(None)
    }

    /// Expands `vertices` into the harvests.
    ///
    /// One new label can put a whole batch aside. Once a few vertices have supplied what was lacking,
    /// the rest can go in parallel after all.
    #[inline]
    fn explore<G: BooleanGraph>(&mut self, solver: &mut Solver<G>, vertices: &[Vertex]) -> Result<()> {
        let mut alone = TASK / 8;
        let mut rest = self.attempt(solver, vertices, alone)?;
        while !rest.is_empty() {
            alone *= 4;
            rest = self.attempt(solver, &rest, alone)?;
        }
        Ok(())
    }

    /// Expands what it can in parallel, and then `alone` of the others. Returns the rest.
    #[inline]
    fn attempt<G: BooleanGraph>(
        &mut self,
        solver: &mut Solver<G>,
        vertices: &[Vertex],
        alone: usize,
    ) -> Result<Vec<Vertex>> {
        let (block, goal) = (self.block, self.junction.decisive());
        let gather = |solver: &Solver<G>, harvest: &mut Harvest, vertices: &[Vertex]| {
            let Harvest { new, exits, unmarked, deferred } = harvest;
            let mut gather = Gather { solver, block, goal, new, exits, unmarked };
            solver.try_expand(vertices, &mut gather, |_, vertex, is_complete| {
                if !is_complete {
                    deferred.push(vertex);
                }
            });
        };
        if vertices.len() < 2 * TASK || rayon::current_num_threads() == 1 {
            gather(solver, &mut self.harvests[0], vertices);
        } else {
            let tasks = (vertices.len() / TASK).min(4 * rayon::current_num_threads());
            self.busy = self.busy.max(tasks);
            self.harvests.resize_with(self.harvests.len().max(tasks), Harvest::default);
            let tasks = self.harvests.par_iter_mut().zip(vertices.par_chunks(vertices.len().div_ceil(tasks)));
            tasks.for_each(|(harvest, vertices)| gather(solver, harvest, vertices));
        }
        let expanded = vertices.len();
        let deferred = self.expand_deferred(solver, alone)?;
        solver.meter.count((expanded - deferred) as u64)?;
        Ok(self.harvests[0].deferred.drain(..).collect())
    }

    /// Does what the tasks put aside, for at `most` some of its vertices, and returns how many it has in all.
    #[inline]
    fn expand_deferred<G: BooleanGraph>(&mut self, solver: &mut Solver<G>, most: usize) -> Result<usize> {
        let (block, goal) = (self.block, self.junction.decisive());
        let (first, others) = self.harvests[..self.busy].split_first_mut().expect("there is a harvest");
        for other in others {
            first.deferred.append(&mut other.deferred);
            other
                .unmarked
                .drain(..)
                .filter(|&edge| solver.marks.insert(edge))
                .for_each(|edge| other.new.push(edge));
        }
        let Harvest { new, exits, unmarked, deferred, .. } = first;
        let count = deferred.len();
        deferred.sort_unstable();
        for vertex in deferred.drain(..most.min(count)) {
            solver.meter.count(1)?;
            solver.expand(vertex, &mut self.expansion)?;
            let mut gather = Gather { solver, block, goal, new, exits, unmarked };
            self.expansion.edges.iter().for_each(|&edge| gather.edge(edge));
        }
        unmarked.drain(..).filter(|&edge| solver.marks.insert(edge)).for_each(|edge| new.push(edge));
        Ok(count)
    }

    #[inline]
    fn enqueue(&mut self, list: impl Fn(&mut Targets) -> &mut Vec<Vertex>) {
        for harvest in &mut self.harvests[..self.busy] {
            let vertices = list(&mut harvest.new);
            if self.queue.capacity() - self.queue.len() < vertices.len() {
                self.queue.reserve(vertices.len());
                prefer_huge_pages(&self.queue);
            }
            self.queue.append(vertices);
        }
    }

    /// Solves the exits in a list until one has the goal's value.
    #[inline]
    fn first_exit<G: BooleanGraph>(
        &mut self,
        solver: &mut Solver<G>,
        list: impl Fn(&mut Targets) -> &mut Vec<Vertex>,
    ) -> Result<Option<Vertex>> {
        let (first, others) = self.harvests[..self.busy].split_first_mut().expect("there is a harvest");
        let exits = list(&mut first.exits);
        others.iter_mut().for_each(|other| exits.append(list(&mut other.exits)));
        if exits.is_empty() {
            return Ok(None);
        }
        if let Some(&free) =
            exits.iter().filter(|&&exit| solver.known(exit) == Some(self.junction.decisive())).min()
        {
            return Ok(Some(free));
        }
        exits.sort_unstable();
        for exit in exits.drain(..) {
            if solver.solve(exit)? == self.junction.decisive() {
                return Ok(Some(exit));
            }
        }
        Ok(None)
    }

    /// Settles a path to `target`, to which an edge leads from one of `rounds`, and returns its root.
    fn retrace<G: BooleanGraph>(
        &mut self,
        solver: &mut Solver<G>,
        mut target: Vertex,
        mut rounds: Range<usize>,
        mut by_jump: bool,
    ) -> Result<Vertex> {
        loop {
            let found =
                rounds.find_map(|round| Some((round, self.source_in(solver, round, target, by_jump)?)));
            let (round, (source, position)) = found.expect("an earlier round queued the vertex");
            if solver.known(source).is_none() {
                solver.cells.settle(source, Settled::by(self.junction.decisive(), position));
            }
            let Some(previous) = round.checked_sub(1) else { return Ok(source) };
            let Range { start, end } = self.part(round);
            if end - start >= TASK || round % TASK == 0 {
                solver.meter.limits().poll(0)?;
            }
            (target, by_jump) = (source, self.rounds[round].level as usize != round);
            rounds = if by_jump { previous } else { self.rounds[previous].level as usize }..round;
        }
    }

    /// The smallest vertex of a round that has an edge to `target`, and the position of that edge.
    fn source_in<G: BooleanGraph>(
        &self,
        solver: &Solver<G>,
        round: usize,
        target: Vertex,
        by_jump: bool,
    ) -> Option<(Vertex, u32)> {
        let vertices = &self.queue[self.part(round)];
        let search = |vertices: &[Vertex]| {
            let mut best = None;
            solver.try_expand(
                vertices,
                &mut Finder { target, by_jump, seen: 0, found: None },
                |finder, source, _| {
                    finder.seen = 0;
                    if let Some(position) = finder.found.take() {
                        best = best.into_iter().chain([(source, position)]).min();
                    }
                },
            );
            best
        };
        if vertices.len() < 2 * TASK {
            search(vertices)
        } else {
            vertices.par_chunks(TASK).filter_map(search).min()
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
    by_jump: bool,
    seen: u32,
    found: Option<u32>,
}

impl Visitor for Finder {
    #[inline]
    fn edge(&mut self, edge: Edge) {
        if edge.to == self.target && !(self.by_jump && edge.step.is_some()) && self.found.is_none() {
            self.found = Some(self.seen);
        }
        self.seen += 1;
    }
}
