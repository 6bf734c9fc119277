//! Finds the cycles that are goals by elimination, as OWCTY does (Černá and Pelánek, SPIN 2003), with the rule for strong
//! fairness of Kesten, Pnueli and Raviv (ICALP 1998).
//!
//! A vertex goes if it has no successor left, or if it brings an [obligation](super::duties) and can reach no edge that
//! meets it. The *core* is what stays.
//!
//! Invariant: no vertex of a goal cycle ever goes. In the end, each bottom component of the core has such a cycle.
//!
//! Cost: each pass is linear, and takes 64 obligations at once. In the worst case each component needs a pass of its
//! own, but a few passes are usual.

use std::cell::Cell;

use bit_set::BitSet;

use super::duties::Duties;
use super::incoming::Incoming;
use super::region::count_down;
use crate::base::message::Result;
use crate::distributed::worker::Worker;

/// The own rows of the core among the rows that are `candidates`. Without `duties`, every cycle is a goal.
pub(super) fn fair_core(
    worker: &mut Worker<'_, '_>,
    incoming: &Incoming,
    duties: Option<&Duties>,
    candidates: Vec<bool>,
) -> Result<Vec<u32>> {
    let rows = |wanted: &dyn Fn(usize) -> bool| {
        Vec::from_iter((0..candidates.len()).filter(|&row| wanted(row)).map(|row| row as u32))
    };
    // By row, its successors that are left. It is 0 for a row that has gone.
    let mut successors = vec![0; candidates.len()];
    incoming.spread(worker, (rows(&|row| candidates[row]), Vec::new()), None, |_, source, _| {
        successors[source.row as usize] += u32::from(candidates[source.row as usize]);
        false
    })?;
    let mut going = rows(&|row| candidates[row] && successors[row] == 0);
    let own = duties.iter().flat_map(|duties| &duties.all).filter_map(|duty| duty.brings.iter().last()).max();
    let passes = worker.cluster.gather(&own)?.into_iter().flatten().max().map_or(0, |last| last / 64 + 1);
    let (mut pass, mut idle_passes) = (0, 0);
    loop {
        incoming
            .spread(worker, (going, Vec::new()), None, |_, source, _| count_down(&mut successors, source))?;
        let core = rows(&|row| successors[row] > 0);
        let Some(duties) = duties.filter(|_| idle_passes < passes) else { return Ok(core) };
        going = neglectful(worker, incoming, duties, 64 * (pass % passes), &successors, core)?;
        going.iter().for_each(|&row| successors[row as usize] = 0);
        (pass, idle_passes) =
            (pass + 1, if worker.cluster.sum([going.len()])? == [0] { idle_passes + 1 } else { 0 });
    }
}

/// The rows of `core` that bring one of the 64 obligations from `first` on, and reach no edge in it that meets that.
fn neglectful(
    worker: &mut Worker<'_, '_>,
    incoming: &Incoming,
    duties: &Duties,
    first: usize,
    successors: &[u32],
    mut core: Vec<u32>,
) -> Result<Vec<u32>> {
    let mask =
        |set: &BitSet| (0..64).filter(|bit| set.contains(first + bit)).map(|bit| 1 << bit).sum::<u64>();
    let masks: Vec<[u64; 2]> = duties.all.iter().map(|duty| [&duty.brings, &duty.meets].map(mask)).collect();
    // By row, the obligations that it can meet, and the duty of one of its edges.
    let (within_reach, mut some_duty) = (vec![Cell::new(0); successors.len()], vec![0; successors.len()]);
    incoming.spread(worker, (core.clone(), Vec::new()), Some(&within_reach), |_, source, further| {
        let (row, own) = (source.row as usize, &within_reach[source.row as usize]);
        some_duty[row] = source.duty;
        successors[row] > 0 && own.replace(own.get() | further | masks[source.duty as usize][1]) != own.get()
    })?;
    core.retain(|&row| masks[some_duty[row as usize] as usize][0] & !within_reach[row as usize].get() != 0);
    Ok(core)
}
