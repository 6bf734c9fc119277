//! A player's *attractor* of some targets: the vertices from which that player can force a play into them.
//!
//! Rows are in the order of a search, so most edges lead to later rows. A *sweep* from the last row to the first therefore
//! attracts most of what it can, as in the Gauss-Seidel method, and needs no reverse edges and no atomic updates. If a few
//! sweeps do not reach the fixed point, one thread finishes with reverse edges and counters.
//!
//! Threads share the sweep of a layer. A vertex of a layer sees only what was attracted before that layer's turn. So the
//! result, with its moves, does not depend on the threads.
//!
//! Invariant: a vertex is attracted after the targets of the moves that it relies on. Cost: linear.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::{Arena, FIRST_VERTEX, Game, GameVertex};
use crate::base::limits::Stop;
use crate::base::parallel;

/// The sweeps of one attractor may look at so many times the vertices of its subgame.
const SWEEPS: usize = if cfg!(test) { 2 } else { 24 };

/// An attractor that is being computed.
#[derive(Clone, Copy)]
struct Attraction {
    player: bool,
    /// The vertices that were removed in this time are in it. Those of an earlier time are no part of the subgame.
    first: u32,
    last: u32,
}

impl<A: Arena> Game<'_, A> {
    /// Removes `player`'s attractor of `targets`, and gives what is left of `subgame`. It records `player` as the winner
    /// of the vertices that it attracts, and the moves that lead there.
    pub(super) fn without_attractor(
        &mut self,
        player: bool,
        targets: &[GameVertex],
        subgame: &[GameVertex],
    ) -> Result<Vec<GameVertex>, Stop> {
        let first = self.tick()?;
        self.set_time(targets, first);
        // The vertices to look at, and how many of them have been attracted.
        let (mut open, mut gone) = (None::<Vec<GameVertex>>, targets.len());
        let mut allowance = SWEEPS * subgame.len();
        loop {
            self.limits.poll(0)?;
            let mut vertices = open.as_deref().unwrap_or(subgame);
            if 4 * gone > vertices.len() {
                let left = parallel::filter(vertices, |vertex| self.is_present(vertex));
                (vertices, gone) = (open.insert(left), 0);
            }
            let attracted = match allowance.checked_sub(vertices.len()) {
                Some(left) => {
                    (allowance, self.budget) = (left, self.budget.saturating_sub(vertices.len() as u64));
                    self.sweep(player, first, vertices)?
                }
                None => self.finish(Attraction { player, first, last: self.clock }, vertices),
            };
            if attracted == 0 {
                return Ok(parallel::filter(vertices, |vertex| self.is_present(vertex)));
            }
            gone += attracted;
        }
    }

    fn tick(&mut self) -> Result<u32, Stop> {
        self.clock = self.clock.checked_add(1).ok_or(Stop::Memory)?;
        Ok(self.clock)
    }

    /// Gives the number of `vertices` that it attracts.
    fn sweep(&mut self, player: bool, first: u32, mut vertices: &[GameVertex]) -> Result<usize, Stop> {
        let (arena, mut attracted) = (self.arena, 0);
        let mut layers = arena.layers();
        while let Some(&last) = vertices.last() {
            layers = &layers[..layers.partition_point(|layer| FIRST_VERTEX + layer.start <= last)];
            let Range { start, end } = layers.last().cloned().unwrap_or_default();
            let place = |row: u32| vertices.partition_point(|&vertex| vertex < FIRST_VERTEX + row);
            let (earlier, layer, later) =
                (&vertices[..place(start)], &vertices[place(start)..place(end)], &vertices[place(end)..]);
            attracted += self.sweep_part(Attraction { player, first, last: self.clock }, later, self.clock);
            let (seen, time) = (Attraction { player, first, last: self.clock }, self.tick()?);
            let part = |job: Range<usize>| self.sweep_part(seen, &layer[job], time);
            attracted += parallel::map(parallel::jobs(0..layer.len()), part).into_iter().sum::<usize>();
            vertices = earlier;
        }
        Ok(attracted)
    }

    /// Attracts what it can of `vertices`, at `time`.
    fn sweep_part(&self, attraction: Attraction, vertices: &[GameVertex], time: u32) -> usize {
        vertices
            .iter()
            .rev()
            .filter(|&&vertex| self.is_present(vertex) && self.try_attract(attraction, vertex, time))
            .count()
    }

    #[inline(always)]
    fn try_attract(
        &self,
        Attraction { player, first, last }: Attraction,
        vertex: GameVertex,
        time: u32,
    ) -> bool {
        let (owner, targets) = self.moves(vertex);
        let mut times = targets.iter().map(|&target| self.removed[target as usize].load(Relaxed));
        let choice = match owner == player {
            true => times.position(|time| time.wrapping_sub(first) <= last - first),
            false => times.all(|time| time.wrapping_sub(1) < last).then_some(0),
        };
        let Some(choice) = choice else { return false };
        self.removed[vertex as usize].store(time, Relaxed);
        self.record(vertex, player, choice);
        true
    }

    /// Attracts all that it can of `vertices`, backwards along the edges. Gives 0, since nothing is left to attract.
    #[cold]
    fn finish(&mut self, attraction: Attraction, vertices: &[GameVertex]) -> usize {
        // By vertex, how many more of its targets must be attracted before it is. It is 0 for the vertices of no concern.
        let mut counters = std::mem::take(&mut self.counters);
        counters.resize(self.removed.len(), 0);
        let open = parallel::filter(vertices, |vertex| self.is_present(vertex));
        for &vertex in &open {
            let (owner, targets) = self.moves(vertex);
            let present = targets.iter().filter(|&&target| self.is_present(target));
            counters[vertex as usize] = if owner == attraction.player { 1 } else { present.count() as u32 };
        }
        let attract = |vertex: GameVertex| {
            self.is_present(vertex) && self.try_attract(attraction, vertex, attraction.last)
        };
        let mut queue: Vec<GameVertex> = open.iter().copied().filter(|&vertex| attract(vertex)).collect();
        let mut next = 0;
        while let Some(&target) = queue.get(next) {
            next += 1;
            for &source in self.incoming().row(target as usize) {
                let counter = &mut counters[source as usize];
                if std::mem::replace(counter, counter.saturating_sub(1)) == 1 && attract(source) {
                    queue.push(source);
                }
            }
        }
        open.iter().for_each(|&vertex| counters[vertex as usize] = 0);
        self.counters = counters;
        0
    }
}
