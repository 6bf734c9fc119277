//! Signature refinement (Blom and Orzan, PDMC 2003) that revisits only the states whose successors moved (Jacobs and
//! Wißmann, POPL 2023).
//!
//! It starts from a partition by [`colours`], which is often nearly the last one.
//!
//! A state is *dirty* if one of its successors has moved to a new block since its own block was last split. Each round
//! splits the blocks that have dirty states, in parallel. The largest part of a block keeps its number, and the others
//! *move*. For branching bisimilarity, an internal step within a block is *inert*.
//!
//! Invariant: bisimilar states are in the same block. In each block, the states that reach no dirty state by inert
//! steps have the same signature, and no other state has it.
//!
//! Cost: a state moves at most log n times, so with bounded fan-out strong bisimilarity takes O(m log n) time. A split
//! may also read long rows or long inert paths and move little, which is O(m n) at worst. Such a block then waits for a
//! number of rounds in proportion to that work, so that one split sees many changes.

mod classes;
mod colours;
mod split;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::graph::INTERNAL;
use super::lump::OutcomeTable;
use crate::base::csr::Csr;
use crate::base::limits::{Limits, Stop};
use crate::base::memory::prefetch;
use crate::base::parallel;
use crate::state_space::{StateId, Transition};
use colours::colours;
use split::{Splits, Splitter};

pub(super) use colours::{group, mix};

/// How many dirty states make a job for one thread.
const DIRTY_PER_JOB: usize = 1 << 10;

/// In place of a state or a class.
const NONE: u32 = u32::MAX;

/// When two states have the same steps.
#[derive(Clone, Copy)]
pub(super) enum StepMatching<'a> {
    Strong,
    /// Each internal step must lead to a lower number, or be a loop. A loop is not inert: it stands for divergence.
    Branching,
    /// The labels are these outcomes. Those with the same action and the same target block are added up.
    Weighted(&'a OutcomeTable),
}

/// The block of each state, as a number below that of the states.
pub(super) fn refine(
    rows: &Csr<Transition, u32>,
    matching: StepMatching<'_>,
    limits: &Limits,
) -> Result<Vec<StateId>, Stop> {
    let colours = match matching {
        StepMatching::Strong => colours(rows, false, limits)?,
        StepMatching::Branching => colours(rows, true, limits)?,
        StepMatching::Weighted(_) => vec![0; rows.len()],
    };
    refine_from(colours, rows, matching, limits)
}

/// The same, if states with different `colours` are known to differ. The row of a state whose colour is its own is not
/// read.
pub(super) fn refine_from(
    colours: Vec<u32>,
    rows: &Csr<Transition, u32>,
    matching: StepMatching<'_>,
    limits: &Limits,
) -> Result<Vec<StateId>, Stop> {
    let (mut refinement, mut splitter) = (Refinement::new(colours, rows, matching), Splitter::default());
    while let Some((round, due)) = refinement.agenda.pop_first() {
        let mut load = 0;
        let jobs: Vec<&[u32]> = (due.split_inclusive(|&block| {
            load =
                load % DIRTY_PER_JOB + (refinement.blocks[block as usize].dirty as usize).min(DIRTY_PER_JOB);
            load >= DIRTY_PER_JOB
        }))
        .collect();
        let mut splits = if let [job] = jobs[..] {
            vec![splitter.split_all(&refinement, job, limits)?]
        } else {
            let split = |splitter: &mut Splitter, job| splitter.split_all(&refinement, job, limits);
            jobs.into_par_iter().map_init(Splitter::default, split).collect::<Result<_, _>>()?
        };
        // The first round splits whole blocks, which needs no sources. It often just confirms the colours.
        if round == 0 && splits.iter().any(|splits| splits.moved.len() > 0) {
            refinement.list_sources();
        }
        parallel::try_for_each(&mut splits, |splits| refinement.mark_predecessors(splits, limits))?;
        splits.iter().for_each(|splits| refinement.apply(splits, round));
        splits.iter().flat_map(|splits| &splits.dirty).for_each(|&state| refinement.enlist(state, round));
    }
    Ok(refinement.block_of.into_iter().map(StateId).collect())
}

/// Two or more states that are not yet told apart, or what is left of them.
struct RefinedBlock {
    /// Its states are in this part of [`Refinement::members`], among some that have moved away.
    members: Range<usize>,
    size: u32,
    /// The number of its dirty states, and the head of their list. All states of a first block are dirty, in no list.
    dirty: u32,
    first_dirty: u32,
    /// The earliest round for its next split.
    due: u32,
}

impl RefinedBlock {
    fn new(members: Range<usize>) -> Self {
        Self { size: members.len() as u32, members, dirty: 0, first_dirty: NONE, due: 0 }
    }
}

/// The partition between two rounds. Within a round, threads write only its atomic parts.
struct Refinement<'a> {
    rows: &'a Csr<Transition, u32>,
    matching: StepMatching<'a>,
    /// The sources of the steps into each state: those that may be inert, and the others. A state that starts alone in
    /// its block never moves and is never split, so its steps are left out.
    internal_sources: Csr<u32, u32>,
    other_sources: Csr<u32, u32>,
    block_of: Vec<u32>,
    /// A state that starts or moves alone needs no entry here. Its block's number is counted down from that of the states.
    blocks: Vec<RefinedBlock>,
    last_single: u32,
    members: Vec<u32>,
    /// A state that is alone in its block stays dirty, and is in no list.
    is_dirty: Vec<AtomicBool>,
    next_dirty: Vec<u32>,
    /// While a block is split modulo branching bisimilarity, the classes of its states. Otherwise [`NONE`].
    class_of: Vec<AtomicU32>,
    /// The blocks that have dirty states, by the round in which they are split.
    agenda: BTreeMap<u32, Vec<u32>>,
}

impl<'a> Refinement<'a> {
    /// A block for each colour, in which all states are dirty.
    fn new(colours: Vec<u32>, rows: &'a Csr<Transition, u32>, matching: StepMatching<'a>) -> Self {
        let (count, branching) = (rows.len(), matches!(matching, StepMatching::Branching));
        let (block_of, groups) = group(colours);
        let shared = groups.len() as u32;
        let (starts, members) = groups.into_parts();
        let all_dirty = |bounds: &[u32]| {
            let block = RefinedBlock::new(bounds[0] as usize..bounds[1] as usize);
            RefinedBlock { dirty: block.size, ..block }
        };
        Self {
            rows,
            matching,
            internal_sources: Csr::default(),
            other_sources: Csr::default(),
            block_of,
            blocks: starts.windows(2).map(all_dirty).collect(),
            last_single: members.len() as u32,
            members,
            is_dirty: (0..count).map(|_| AtomicBool::new(true)).collect(),
            next_dirty: vec![0; count],
            class_of: (0..if branching { count } else { 0 }).map(|_| AtomicU32::new(NONE)).collect(),
            agenda: [(0, (0..shared).collect())].into(),
        }
    }

    /// Lists the sources of the steps into each state, before the first states move.
    fn list_sources(&mut self) {
        let (rows, branching) = (self.rows, self.is_branching());
        let is_shared = |state: u32| (self.block_of[state as usize] as usize) < self.blocks.len();
        let sources = |internal: bool| {
            let shared = (0..rows.len() as u32).filter(move |&state| is_shared(state));
            let pairs = shared.flat_map(move |state| {
                let steps = rows.row(state as usize).iter().filter(move |step| {
                    debug_assert!(!branching || step.label != INTERNAL || step.target.0 <= state);
                    (branching && step.label == INTERNAL) == internal && is_shared(step.target.0)
                });
                steps.map(move |step| (step.target.0, state))
            });
            Csr::from_pairs(rows.len(), pairs)
        };
        (self.internal_sources, self.other_sources) = match branching {
            false => (Csr::default(), sources(false)),
            true if rows.len() < DIRTY_PER_JOB => (sources(true), sources(false)),
            true => rayon::join(|| sources(true), || sources(false)),
        };
    }

    #[inline]
    fn is_branching(&self) -> bool {
        matches!(self.matching, StepMatching::Branching)
    }

    #[inline]
    fn dirty_states(&self, block: u32) -> impl Iterator<Item = u32> {
        let block = &self.blocks[block as usize];
        let head = Some(block.first_dirty).filter(|&state| state != NONE);
        let unlisted = if head.is_none() { &self.members[block.members.clone()] } else { &[] };
        let next = |&state: &u32| Some(self.next_dirty[state as usize]).filter(|&next| next != NONE);
        unlisted.iter().copied().chain(std::iter::successors(head, next))
    }

    /// Makes dirty the sources of the steps into the states that are about to move. Inert steps are left out, since
    /// the split has told their targets apart already.
    fn mark_predecessors(&self, splits: &mut Splits, limits: &Limits) -> Result<(), Stop> {
        let Splits { moved, dirty, .. } = splits;
        for states in moved.rows(0..moved.len()).chunks(DIRTY_PER_JOB) {
            states.iter().for_each(|&state| prefetch(self.other_sources.row(state as usize), 0));
            for &state in states {
                dirty.extend(
                    self.other_sources.row(state as usize).iter().filter(|&&source| self.mark(source)),
                );
                if self.is_branching() {
                    let block = self.block_of[state as usize];
                    let is_new =
                        |&&source: &&u32| self.block_of[source as usize] != block && self.mark(source);
                    dirty.extend(self.internal_sources.row(state as usize).iter().filter(is_new));
                }
            }
            limits.poll(0)?;
        }
        Ok(())
    }

    /// Makes `state` dirty, and says whether it was not.
    #[inline]
    fn mark(&self, state: u32) -> bool {
        let is_dirty = &self.is_dirty[state as usize];
        !is_dirty.load(Relaxed) && !is_dirty.swap(true, Relaxed)
    }

    /// Gives each part that moves a block of its own.
    fn apply(&mut self, splits: &Splits, round: u32) {
        for (position, split) in splits.blocks.iter().enumerate() {
            let block = &mut self.blocks[split.block as usize];
            block.size -= splits.moved.rows(split.parts.clone()).len() as u32;
            (block.dirty, block.first_dirty, block.due) = (0, NONE, round.saturating_add(split.delay));
            if let staying @ [_, ..] = splits.staying.row(position) {
                debug_assert_eq!(staying.len(), block.size as usize);
                block.members.end = block.members.start + staying.len();
                self.members[block.members.clone()].copy_from_slice(staying);
            }
            for part in split.parts.clone().map(|part| splits.moved.row(part)) {
                if let &[single] = part {
                    self.last_single -= 1;
                    self.block_of[single as usize] = self.last_single;
                    continue;
                }
                part.iter().for_each(|&state| self.block_of[state as usize] = self.blocks.len() as u32);
                self.blocks.push(RefinedBlock::new(self.members.len()..self.members.len() + part.len()));
                self.members.extend_from_slice(part);
            }
        }
    }

    /// Adds a state that became dirty in `round` to the list of its block.
    #[inline]
    fn enlist(&mut self, state: u32, round: u32) {
        let number = self.block_of[state as usize];
        let Some(block) = self.blocks.get_mut(number as usize).filter(|block| block.size > 1) else { return };
        if block.dirty == 0 {
            self.agenda.entry(block.due.max(round.saturating_add(1))).or_default().push(number);
        }
        block.dirty += 1;
        self.next_dirty[state as usize] = std::mem::replace(&mut block.first_dirty, state);
    }
}
