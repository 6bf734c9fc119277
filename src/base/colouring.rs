//! Strongly connected components in parallel, by colouring (Orzan, 2004) and then Tarjan's algorithm, as in Multistep (Slota,
//! Rajamanickam and Madduri, IPDPS 2014).
//!
//! The *colour* of a row is the first row that it reaches. A row that has its own colour is a *root*, and its component is
//! what it reaches among the rows of that colour. In a graph that is numbered breadth first, most components have a root.
//! Threads find the colours, and then those components, by sweeps over the rows. One thread finds the other components.
//!
//! Invariant: a row reaches its colour. The result does not depend on the threads.
//!
//! Cost: linear, since the sweeps are given up after a fixed number.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::limits::{Limits, Stop};
use super::parallel::JOB;
use super::sync::zeroed_cells;
use super::tarjan::{DONE, Edge, Members, for_each_component, for_each_other_component};

/// A smaller graph is left to Tarjan's algorithm, and so is one that needs more sweeps.
const LARGE: usize = 16 * JOB;
const SWEEPS: usize = 32;

/// The marks of a row that its root reaches: before and after its own edges have been followed.
const REACHED: u32 = 1;
const FOLLOWED: u32 = DONE;

/// Shows `visit` the components of a graph, in no order, and perhaps not those that have no cycle.
///
/// The graph has `count` rows of `edges`, for the states from `first` on. Earlier states are no part of it.
pub(crate) fn for_each_cyclic_component<'a, T: Edge + 'a, E: From<Stop>>(
    first: usize,
    count: usize,
    edges: impl Fn(usize) -> &'a [T] + Sync,
    limits: &Limits,
    mut visit: impl FnMut(&Members<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let targets =
        |row: usize| edges(row).iter().filter_map(|edge| (edge.target() as usize).checked_sub(first));
    let Some((colours, marks)) =
        (count >= LARGE).then(|| rooted_components(count, targets, limits)).transpose()?.flatten()
    else {
        return for_each_component(first, count, edges, limits, visit);
    };
    // The members of the cyclic components that have a root, each after its colour.
    let member = |row: usize| {
        let colour = colours[row].load(Relaxed);
        let is_on_cycle =
            marks[row] == FOLLOWED && targets(row).any(|target| colours[target].load(Relaxed) == colour);
        is_on_cycle.then_some(u64::from(colour) << 32 | row as u64)
    };
    let mut members: Vec<u64> = (0..count).into_par_iter().filter_map(member).collect();
    members.par_sort();
    let mut positions: Vec<u32> = colours.into_par_iter().map(|_| DONE).collect();
    for component in members.chunk_by(|a, b| a >> 32 == b >> 32) {
        let rows: Vec<u32> = component.iter().map(|&member| member as u32).collect();
        rows.iter().zip(0..).for_each(|(&row, position)| positions[row as usize] = position);
        visit(&Members { rows: &rows, first, positions: &positions })?;
        rows.iter().for_each(|&row| positions[row as usize] = DONE);
    }
    // Most edges lead to later rows, so from the last row on the searches stay short.
    for_each_other_component(first, marks, (0..count).rev(), edges, limits, visit)
}

/// The colour of each row, and whether it is in the component of its root, unless that takes too many sweeps.
fn rooted_components<I: Iterator<Item = usize>>(
    count: usize,
    targets: impl Fn(usize) -> I + Sync,
    limits: &Limits,
) -> Result<Option<(Vec<AtomicU32>, Vec<u32>)>, Stop> {
    let colours: Vec<AtomicU32> = (0..count as u32).into_par_iter().map(AtomicU32::new).collect();
    let colour = |row: usize| colours[row].load(Relaxed);
    let lower = |row: usize| {
        let (own, least) = (colour(row), targets(row).map(colour).fold(colour(row), u32::min));
        // A row also reaches all that its colour reaches.
        let least = colour(least as usize);
        (least < own).then(|| colours[row].store(least, Relaxed)).is_some()
    };
    let marks = zeroed_cells(count);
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
    Ok(has_converged.then(|| (colours, marks.into_iter().map(AtomicU32::into_inner).collect())))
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
fn finds_the_cyclic_components_that_tarjans_algorithm_finds() {
    let limits = Limits::default();
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (count, reach) = (rng.usize(LARGE..8 * LARGE), 1 << rng.u32(1..6));
        let mut row = |at: usize| {
            Vec::from_iter(
                (0..rng.usize(..4))
                    .map(|_| (rng.usize(at.saturating_sub(reach)..=count.min(at + 9)) as u32, 0.0)),
            )
        };
        let rows: Vec<Vec<(u32, f64)>> = (0..count).map(&mut row).collect();
        let mut found = [Vec::new(), Vec::new()];
        let mut note = |side: usize, members: &Members<'_>| {
            let inner =
                members.rows.iter().flat_map(|&row| &rows[row as usize]).map(|edge| members.position(edge.0));
            found[side].extend(
                inner.clone().any(|at| at.is_some()).then(|| (members.rows.to_vec(), Vec::from_iter(inner))),
            );
            Ok::<_, Stop>(())
        };
        for_each_component(1, count, |row| &rows[row], &limits, |members| note(0, members)).unwrap();
        for_each_cyclic_component(1, count, |row| &rows[row], &limits, |members| note(1, members)).unwrap();
        found.iter_mut().for_each(|components| components.sort());
        assert_eq!(found[0], found[1], "seed {seed}");
    }
}
