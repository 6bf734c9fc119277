//! Strongly connected components in parallel, by colouring (Orzan, 2004) and then Tarjan's algorithm, as in Multistep (Slota,
//! Rajamanickam and Madduri, IPDPS 2014).
//!
//! The *colour* of a row is the first row that it reaches. A row that has its own colour is a *root*, and its component is
//! what it reaches among the rows of that colour. In a graph that is numbered breadth first, most components have a root.
//! Threads find the colours, and then those components, by sweeps over the rows. A component has one colour, so
//! Tarjan's algorithm then takes the other rows of each colour as a job of its own.
//!
//! Invariant: a row reaches its colour. The result does not depend on the threads.
//!
//! Cost: linear, since the sweeps are given up after a fixed number.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::csr::Csr;
use super::limits::{Limits, Stop};
use super::parallel::{self, JOB};
use super::tarjan::for_each_component;

/// A smaller graph is left to Tarjan's algorithm, and so is one that needs more sweeps. On one thread that is always quicker.
const LARGE: usize = 16 * JOB;
const SWEEPS: usize = 32;

/// The marks of a row that its root reaches: before and after its own edges have been followed.
const REACHED: u32 = 1;
const FOLLOWED: u32 = 2;

/// The strongly connected components of a graph that have a cycle.
pub(crate) struct CyclicComponents {
    /// The rows of each, ascending.
    pub members: Vec<Vec<u32>>,
    /// By row of such a component, its position there.
    positions: Vec<AtomicU32>,
}

impl CyclicComponents {
    /// Those of the graph with `count` rows, whose edges lead to `targets`.
    pub fn of<I: Iterator<Item = usize>>(
        count: usize,
        targets: impl Fn(usize) -> I + Sync,
        limits: &Limits,
    ) -> Result<Self, Stop> {
        let mut found = Self { members: Vec::new(), positions: parallel::defaults(count) };
        let Some([colours, marks]) = (count >= LARGE && rayon::current_num_threads() > 1)
            .then(|| rooted_components(count, &targets, limits))
            .transpose()?
            .flatten()
        else {
            found.members = found.decompose(&Vec::from_iter(0..count as u32), &targets, limits)?;
            return Ok(found);
        };
        let class = |row: usize| {
            u64::from(colours[row].load(Relaxed)) << 1 | u64::from(marks[row].load(Relaxed) == FOLLOWED)
        };
        let on_cycle = |row: usize| {
            targets(row).any(|target| class(target) == class(row)).then(|| class(row) << 31 | row as u64)
        };
        let mut keys: Vec<u64> = (0..count).into_par_iter().filter_map(on_cycle).collect();
        keys.par_sort();
        let components = |keys: &[u64]| {
            let rows: Vec<u32> = keys.iter().map(|&key| key as u32 & !(1 << 31)).collect();
            if keys[0] >> 31 & 1 == 0 {
                return found.decompose(&rows, &targets, limits);
            }
            found.place(&rows);
            Ok(vec![rows])
        };
        let classes: Vec<_> =
            keys.par_chunk_by(|a, b| a >> 31 == b >> 31).map(components).collect::<Result<_, _>>()?;
        found.members = classes.into_iter().flatten().collect();
        Ok(found)
    }

    /// The position of `row` in `rows`, which are those of a component, if it is there.
    #[inline]
    pub fn position(&self, rows: &[u32], row: u32) -> Option<u32> {
        let position = self.positions[row as usize].load(Relaxed);
        (rows.get(position as usize) == Some(&row)).then_some(position)
    }

    fn place(&self, rows: &[u32]) {
        rows.iter()
            .zip(0..)
            .for_each(|(&row, position)| self.positions[row as usize].store(position, Relaxed));
    }

    /// The cyclic components among `rows`, which no cycle leaves.
    fn decompose<I: Iterator<Item = usize>>(
        &self,
        rows: &[u32],
        targets: impl Fn(usize) -> I,
        limits: &Limits,
    ) -> Result<Vec<Vec<u32>>, Stop> {
        self.place(rows);
        // Most edges lead to later rows. With the last row first, the searches stay short.
        let (mut edges, mut found, last) =
            (Csr::<u32>::default(), Vec::new(), rows.len().saturating_sub(1) as u32);
        for &row in rows.iter().rev() {
            edges.push_row(
                targets(row as usize).filter_map(|target| Some(last - self.position(rows, target as u32)?)),
            );
        }
        for_each_component(
            0,
            rows.len(),
            |at| edges.row(at),
            limits,
            |members| {
                if !matches!(*members.rows, [only] if !edges.row(only as usize).contains(&only)) {
                    found.push(Vec::from_iter(
                        members.rows.iter().rev().map(|&at| rows[(last - at) as usize]),
                    ));
                }
                Ok(())
            },
        )?;
        found.iter().for_each(|rows| self.place(rows));
        Ok(found)
    }
}

/// The colour of each row, and whether it is in the component of its root, unless that takes too many sweeps.
fn rooted_components<I: Iterator<Item = usize>>(
    count: usize,
    targets: impl Fn(usize) -> I + Sync,
    limits: &Limits,
) -> Result<Option<[Vec<AtomicU32>; 2]>, Stop> {
    let colours: Vec<AtomicU32> = (0..count as u32).into_par_iter().map(AtomicU32::new).collect();
    let colour = |row: usize| colours[row].load(Relaxed);
    let lower = |row: usize| {
        let (own, least) = (colour(row), targets(row).map(colour).fold(colour(row), u32::min));
        // A row also reaches all that its colour reaches.
        let least = colour(least as usize);
        (least < own).then(|| colours[row].store(least, Relaxed)).is_some()
    };
    let marks: Vec<AtomicU32> = parallel::defaults(count);
    let follow = |row: usize| {
        let is_due =
            matches!((marks[row].load(Relaxed), colour(row) as usize == row), (REACHED, _) | (0, true));
        if is_due {
            marks[row].store(FOLLOWED, Relaxed);
            let own = targets(row)
                .filter(|&target| colour(target) == colour(row) && marks[target].load(Relaxed) == 0);
            // If this overwrites a mark that another thread has just moved on, that row is merely followed again.
            own.for_each(|target| marks[target].store(REACHED, Relaxed));
        }
        is_due
    };
    let has_converged =
        sweep(count, |step| lower(count - 1 - step), limits)? && sweep(count, follow, limits)?;
    Ok(has_converged.then_some([colours, marks]))
}

/// Takes the steps below `count`, nearly in order, again and again until none says that it has changed something.
fn sweep(count: usize, step: impl Fn(usize) -> bool + Sync, limits: &Limits) -> Result<bool, Stop> {
    let part = |steps: Range<usize>| steps.fold(false, |has_changed, at| step(at) | has_changed);
    for _ in 0..SWEEPS {
        limits.poll(0)?;
        // Each thread takes the next part when it is free, so that a change travels far in one sweep.
        let parts = (0..count).step_by(JOB).map(|start| start..count.min(start + JOB));
        if !parts.par_bridge().map(part).reduce(|| false, |a, b| a | b) {
            return Ok(true);
        }
    }
    Ok(false)
}

#[test]
fn finds_the_sets_of_rows_that_reach_each_other() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (count, reach) = (rng.usize(LARGE / 2..128), 1 << rng.u32(1..6));
        let row = |at: usize| {
            Vec::from_iter(
                (0..rng.usize(..4)).map(|_| rng.usize(at.saturating_sub(reach)..count.min(at + 9))),
            )
        };
        let rows: Vec<Vec<usize>> = (0..count).map(row).collect();
        let mut reached: Vec<u128> =
            rows.iter().map(|row| row.iter().fold(0, |all, target| all | 1 << target)).collect();
        for via in 0..count {
            let beyond = reached[via];
            reached.iter_mut().filter(|own| **own >> via & 1 == 1).for_each(|own| *own |= beyond);
        }
        let is_mutual = |a: usize, b: u32| (reached[a] >> b) & (reached[b as usize] >> a) & 1 == 1;
        let classes = (0..count).map(|a| Vec::from_iter((0..count as u32).filter(|&b| is_mutual(a, b))));
        let expected = std::collections::BTreeSet::from_iter(classes.filter(|class| !class.is_empty()));
        let mut found =
            CyclicComponents::of(count, |row| rows[row].iter().copied(), &Limits::default()).unwrap();
        found.members.sort();
        assert!(found.members.iter().eq(&expected), "seed {seed}");
        for (own, row) in found.members.iter().flat_map(|own| (0..count as u32).map(move |row| (own, row))) {
            assert_eq!(found.position(own, row), own.binary_search(&row).ok().map(|at| at as u32));
        }
    }
}
