//! Solves a large block in bulk: it stores a [region](super::region) and solves that as a [game](super::parity), both in
//! parallel. For a looping block that is elimination in the style of OWCTY (Černá and Pelánek, SPIN 2003).
//!
//! A depth-first search often ends long before it has seen the whole block, and ends on some infinite ones. So the two
//! take turns. The *local* search goes first, and keeps a fixed share of the work. The region grows by a constant factor
//! in each turn, and the local search starts again.
//!
//! Invariant: between turns, no vertex of the region is open. Turns are counted in vertices, so they do not depend on the
//! threads.
//!
//! Cost: at most a constant factor more than that of the local search alone.

use std::ops::Range;

use super::parity::{Arena, Game};
use super::region::Region;
use super::{BesSolver, BooleanGraph, Vertex, VertexStatus};
use crate::base::logic::{BlockId, Priority};
use crate::base::message::Result;
use crate::base::parallel::{self, JOB};

/// The vertices of the first turn of the local search.
const FIRST_TURN: usize = 16 * JOB;

/// The region may have so many vertices for each of the local search's last turn, and each turn is so much longer.
const SHARE: usize = if cfg!(test) { 1 } else { 128 };
const GROWTH: usize = 4;

/// The subgames of a region may have so many times its vertices. A region that needs more has many small components.
const GAME_BUDGET: u64 = if cfg!(test) { 3 } else { 64 };

/// A region is given up once the process has used this share of its memory. The local search needs less.
const MEMORY_SHARE: f64 = 0.6;

/// A sequential algorithm that solves only what a root needs.
pub(super) trait LocalSearch: Send {
    /// The value of `root`, unless the block has expanded `limit` vertices first. It must then be abandoned.
    fn solve<G: BooleanGraph>(
        &mut self,
        solver: &mut BesSolver<G>,
        root: Vertex,
        limit: u64,
    ) -> Result<Option<bool>>;

    /// Makes new all the vertices that it has left open.
    fn abandon<G: BooleanGraph>(&mut self, solver: &mut BesSolver<G>);
}

/// When a block is solved in bulk.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bulk {
    Never,
    IfLarge,
    AtOnce,
}

pub(super) struct BulkSearch<L> {
    block: BlockId,
    local: L,
    region: Region<u32>,
    /// The length of the local search's turn, and the count of the block's vertices at which it ends.
    turn: usize,
    limit: u64,
    /// Whether the last region was complete. Many roots then go into the next one together.
    pays: bool,
}

impl<L: LocalSearch> BulkSearch<L> {
    pub fn new(block: BlockId, local: L, bulk: Bulk) -> Self {
        let limit = match bulk {
            Bulk::Never => u64::MAX,
            Bulk::IfLarge => FIRST_TURN as u64,
            Bulk::AtOnce => 0,
        };
        Self { block, local, region: Region::new(block), turn: FIRST_TURN, limit, pays: false }
    }

    #[inline]
    pub fn solve<G: BooleanGraph>(&mut self, solver: &mut BesSolver<G>, root: Vertex) -> Result<bool> {
        loop {
            if solver.meter.variables(self.block) < self.limit
                && let Some(value) = self.local.solve(solver, root, self.limit)?
            {
                return Ok(value);
            }
            self.take_turn(solver, &[root])?;
            if let Some(value) = solver.known(root) {
                return Ok(value);
            }
        }
    }

    pub fn pays(&self) -> bool {
        self.pays
    }

    /// Grows the region from `roots`, and settles what that decides.
    #[cold]
    pub fn take_turn<G: BooleanGraph>(&mut self, solver: &mut BesSolver<G>, roots: &[Vertex]) -> Result<()> {
        self.local.abandon(solver);
        self.region.write(solver, |row| VertexStatus::Open(row as u32));
        self.region.add(solver, roots)?;
        let size = roots.len() + SHARE * self.turn;
        // A small region does not start the threads.
        let mut goes_on = self.grow(solver, size.min(JOB))?;
        goes_on &= match self.region.is_complete() {
            true => self.decide(solver)?,
            false => {
                parallel::in_pool(|| Result::<bool>::Ok(self.grow(solver, size)? & self.decide(solver)?))?
            }
        };
        self.pays = goes_on && self.region.is_complete();
        if self.region.is_complete() || !goes_on {
            self.region.clear();
        } else {
            self.turn *= GROWTH;
        }
        self.limit = match (goes_on, self.limit) {
            (false, _) => u64::MAX,
            (true, 0) if self.pays => 0,
            (true, _) => solver.meter.variables(self.block) + self.turn as u64,
        };
        Ok(())
    }

    /// Expands up to `size` rows. Says whether the region is still of use: it has room, and threads can share it.
    fn grow<G: BooleanGraph>(&mut self, solver: &mut BesSolver<G>, size: usize) -> Result<bool> {
        let region = &mut self.region;
        while region.next < size.min(region.vertices.len()) {
            let layers = region.layers.len();
            region.advance(solver, size - region.next)?;
            let is_short_of_memory = region.layers.len() > layers
                && layers % 8 == 7
                && solver.meter.limits.memory_use() > MEMORY_SHARE;
            if is_short_of_memory || region.alone > FIRST_TURN.max(region.expanded / 4) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Solves the game and closes the region. Says whether the game was within its budget.
    fn decide<G: BooleanGraph>(&mut self, solver: &mut BesSolver<G>) -> Result<bool> {
        let arena = RegionArena { region: &self.region, graph: &solver.graph };
        let mut game = Game::new(&arena, &solver.meter.limits, GAME_BUDGET * (arena.size() as u64 + 1));
        let is_solved = game.solve(self.region.next)?;
        self.region.close(solver, |row| game.result(row));
        solver.meter.statistics[self.block.index()].algorithm = "bulk";
        Ok(is_solved || !self.region.is_complete())
    }
}

struct RegionArena<'a, G> {
    region: &'a Region<u32>,
    graph: &'a G,
}

impl<G: BooleanGraph> Arena for RegionArena<'_, G> {
    fn size(&self) -> usize {
        self.region.vertices.len()
    }

    #[inline]
    fn moves(&self, row: usize) -> (bool, &[u32]) {
        self.region.row(row)
    }

    #[inline]
    fn priority(&self, row: usize) -> Priority {
        self.graph.priority(self.region.vertices[row].node)
    }

    fn layers(&self) -> &[Range<u32>] {
        &self.region.layers
    }
}
