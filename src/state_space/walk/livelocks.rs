//! Counts the states that *diverge*: those from which an infinite path of internal steps starts.
//!
//! A state whose internal steps all lead to states that do not diverge is eliminated, and those that stay diverge. Threads
//! sweep the steps from the deepest states up, while that eliminates many. One thread finishes with counters.
//!
//! Cost: linear, since each sweep but the last shortens the list by a constant factor.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Reachable;
use crate::base::csr::Csr;
use crate::base::limits::{Limits, Stop};
use crate::base::parallel::{self, JOB};
use crate::state_space::StateId;

/// The position of a source, and a target. That is a state at first, and then its position.
type Step = (u32, u32);

/// In the order of their sources. Those of one source are in one part.
#[derive(Default)]
pub(super) struct InternalSteps(Vec<Vec<Step>>);

impl InternalSteps {
    /// Adds `steps`, and empties it.
    pub fn take(&mut self, steps: &mut Vec<Step>) {
        match self.0.last_mut() {
            _ if steps.is_empty() => {}
            Some(last) if last.len() < JOB => last.append(steps),
            _ => self.0.push(std::mem::take(steps)),
        }
    }

    fn len(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }
}

pub(super) fn count_livelocks(
    mut steps: InternalSteps,
    reachable: &Reachable,
    limits: &Limits,
) -> Result<u64, Stop> {
    if steps.0.is_empty() {
        return Ok(0);
    }
    let stays: Vec<AtomicBool> = parallel::defaults(reachable.states.len());
    parallel::for_each(&mut steps.0, |part| {
        for (source, target) in part {
            *target = reachable.position(StateId(*target)) as u32;
            stays[*source as usize].store(true, Relaxed);
        }
    });
    let mut before = usize::MAX;
    while steps.len() < before - before / 16 {
        before = steps.len();
        let threads = if steps.0.len() > 1 { rayon::current_num_threads() } else { 1 };
        for parts in steps.0.rchunks_mut(2 * threads) {
            limits.poll(0)?;
            parallel::for_each(parts.iter_mut().rev(), |part| sweep(part, &stays));
        }
    }
    let all = steps.0.iter().flatten();
    if steps.len() == before {
        return Ok(stays.iter().filter(|stays| stays.load(Relaxed)).count() as u64);
    }
    // By position, how many of its steps may still lead on.
    let mut left = vec![0_u32; stays.len()];
    all.clone().for_each(|step| left[step.0 as usize] += 1);
    let sources: Csr<u32> = Csr::from_pairs(stays.len(), all.map(|&(source, target)| (target, source)));
    let mut eliminated: Vec<u32> =
        (0..left.len() as u32).filter(|&state| left[state as usize] == 0).collect();
    while let Some(state) = eliminated.pop() {
        for &source in sources.row(state as usize) {
            left[source as usize] -= 1;
            eliminated.extend((left[source as usize] == 0).then_some(source));
        }
    }
    Ok(left.iter().filter(|&&count| count > 0).count() as u64)
}

fn sweep(part: &mut Vec<Step>, stays: &[AtomicBool]) {
    let leads_on = |step: &Step| stays[step.1 as usize].load(Relaxed);
    for own in part.chunk_by(|a, b| a.0 == b.0).rev().filter(|own| !own.iter().any(leads_on)) {
        stays[own[0].0 as usize].store(false, Relaxed);
    }
    part.retain(|step| stays[step.0 as usize].load(Relaxed));
}
