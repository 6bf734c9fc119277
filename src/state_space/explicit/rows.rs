//! Transitions in compressed sparse row form, and how they get there from the order of a file.
//!
//! A state's *row* is its transitions, in the order of the file. One array holds all rows, and another where each
//! starts. That takes 8 bytes a transition and 4 bytes a state.
//!
//! Most tools write transitions in ascending order of their sources. While that holds, each batch is copied straight
//! to its final place. Otherwise the sources are kept, and all is sorted at the end. Both take linear time.

use std::mem::MaybeUninit;

use super::sort::sort_by_source;
use crate::base::limits::{Limits, Stop};
use crate::base::memory::prefer_huge_pages;
use crate::base::message::{Message, Result};
use crate::base::parallel;
use crate::state_space::{LabelId, StateId, Transition};

/// A file's states are numbered below this.
pub(crate) const MAX_STATES: u64 = u32::MAX as u64;
const MAX_TRANSITIONS: u64 = u32::MAX as u64;

/// How many transitions make a job for one thread.
pub(super) const JOB: usize = 1 << 17;

/// All transitions, with those of each state side by side.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    pub initial: Vec<StateId>,
    /// If the model starts with a distribution, the probability of each of `initial`.
    pub initial_weights: Option<Vec<f64>>,
    /// Whether the file has distributions, which makes each of its lines a choice.
    pub has_choices: bool,
    /// Where each state's transitions start, and finally where the last state's end.
    pub starts: Vec<u32>,
    pub transitions: Vec<Transition>,
    /// Each state's number in the file, if those were too sparse to index arrays.
    pub numbers: Option<Vec<StateId>>,
}

impl Rows {
    /// The label of the last state's loop, if that state has no other transition in or out, and is not initial.
    pub(super) fn isolated_last_loop(&self) -> Option<LabelId> {
        let last = StateId::new(self.starts.len() - 2);
        let (others, &[only]) = self.transitions.split_at(self.starts[last.index()] as usize) else {
            return None;
        };
        let is_reached = self.initial.contains(&last) || others.iter().any(|step| step.target == last);
        (only.target == last && !is_reached && self.numbers.is_none()).then_some(only.label)
    }

    /// The highest number that a state has in the file.
    pub fn highest_number(&self) -> StateId {
        let sparse = self.numbers.iter().flatten().copied().max();
        sparse.unwrap_or_else(|| StateId::new(self.starts.len() - 2))
    }
}

/// Some consecutive transitions of a file.
#[derive(Default)]
pub(crate) struct TransitionBatch {
    sources: Vec<StateId>,
    transitions: Vec<Transition>,
    sorted: bool,
    highest_state: StateId,
}

impl TransitionBatch {
    fn len(&self) -> usize {
        self.transitions.len()
    }

    pub fn clear(&mut self) {
        self.sources.clear();
        self.transitions.clear();
    }

    #[inline]
    pub fn push(&mut self, source: StateId, transition: Transition) {
        self.sources.push(source);
        self.transitions.push(transition);
    }

    /// Adds as many `sources` as `transitions`.
    pub fn extend(
        &mut self,
        sources: impl Iterator<Item = StateId>,
        transitions: impl Iterator<Item = Transition>,
    ) {
        self.sources.extend(sources);
        self.transitions.extend(transitions);
        debug_assert_eq!(self.sources.len(), self.transitions.len());
    }

    /// Notes what [`RowsBuilder::append`] needs to know, once the batch is complete.
    pub fn note_order(&mut self) {
        let pairs = self.sources.iter().zip(self.sources.iter().skip(1));
        // Without early exits, these loops use vector instructions.
        self.sorted = pairs.fold(true, |sorted, (one, next)| sorted & (one.0 <= next.0));
        let source = self.sources.iter().fold(0, |highest, source| source.0.max(highest));
        let target = self.transitions.iter().fold(0, |highest, step| step.target.0.max(highest));
        self.highest_state = StateId(source.max(target));
    }

    pub fn relabel(&mut self, map: impl Fn(LabelId) -> LabelId) {
        self.transitions.iter_mut().for_each(|transition| transition.label = map(transition.label));
    }

    /// Writes where the rows of some consecutive states start. The last of these is this sorted batch's last source.
    /// `base` transitions precede the batch.
    fn write_starts(&self, base: usize, starts: &mut [MaybeUninit<u32>]) {
        const UNSET: u32 = u32::MAX;
        debug_assert!(self.sources.is_sorted());
        let Some(last) = self.sources.last() else { return };
        let first = last.index() + 1 - starts.len();
        let mut found = vec![UNSET; starts.len()];
        // Going backwards, the last write is the state's first transition. No branch depends on the data.
        for (at, source) in self.sources.iter().enumerate().rev() {
            if let Some(start) = found.get_mut(source.index().wrapping_sub(first)) {
                *start = (base + at) as u32;
            }
        }
        let mut next = UNSET;
        for (start, found) in starts.iter_mut().zip(found).rev() {
            next = next.min(found);
            start.write(next);
        }
    }
}

/// Collects batches into [`Rows`]. While their sources ascend, they go straight to their final place.
#[derive(Default)]
pub(crate) struct RowsBuilder {
    transitions: Vec<Transition>,
    /// While the sources ascend, where each state's transitions start, up to the last source.
    starts: Vec<u32>,
    /// Once they do not, the source of every transition.
    sources: Option<Vec<StateId>>,
    highest_state: StateId,
}

impl RowsBuilder {
    /// A builder that has reserved address space for a model of the given size, if that much is available.
    pub fn expecting(states: usize, transitions: usize) -> Self {
        let mut builder = Self::default();
        reserve(&mut builder.transitions, transitions).and(reserve(&mut builder.starts, states + 1)).ok();
        builder
    }

    fn len(&self) -> usize {
        self.transitions.len()
    }

    /// Adds `batches` in order. Each must have [noted its order](TransitionBatch::note_order).
    pub fn append(&mut self, batches: &[&TransitionBatch]) -> Result<()> {
        self.highest_state =
            batches.iter().map(|batch| batch.highest_state).fold(self.highest_state, Ord::max);
        if self.sources.is_none() && !self.continue_in_order(batches) {
            self.sources = Some(self.expand_sources()?);
        }
        let (mut base, mut states) = (self.len(), self.starts.len());
        let added: usize = batches.iter().map(|batch| batch.len()).sum();
        check_count((base + added) as u64).map_err(Message::error)?;
        let last_source = batches.iter().rev().find_map(|batch| batch.sources.last());
        let new_states =
            last_source.filter(|_| self.sources.is_none()).map_or(0, |last| last.index() + 1 - states);
        let mut transitions = spare(&mut self.transitions, added)?;
        let mut starts = spare(&mut self.starts, new_states)?;
        let mut sources = self.sources.as_mut().map(|sources| spare(sources, added)).transpose()?;

        let jobs = batches.iter().filter_map(|&batch| {
            let last = batch.sources.last()?;
            let sources = sources.as_mut().map(|sources| take(sources, batch.len()));
            let starts = take(&mut starts, if sources.is_some() { 0 } else { last.index() + 1 - states });
            let job_base = base;
            (base, states) = (base + batch.len(), states + starts.len());
            Some((batch, job_base, take(&mut transitions, batch.len()), starts, sources))
        });
        parallel::for_each(jobs, |(batch, base, transitions, starts, sources)| {
            transitions.write_copy_of_slice(&batch.transitions);
            match sources {
                Some(sources) => _ = sources.write_copy_of_slice(&batch.sources),
                None => batch.write_starts(base, starts),
            }
        });
        // SAFETY: the jobs divided these spare elements among themselves, and each wrote all of its own.
        // Zeroing them first would take every page fault on one thread.
        unsafe {
            self.transitions.set_len(base);
            self.starts.set_len(states);
            if let Some(sources) = &mut self.sources {
                sources.set_len(base);
            }
        }
        Ok(())
    }

    /// Whether the sources still ascend with `batches`, and leave no gaps that would waste memory.
    fn continue_in_order(&self, batches: &[&TransitionBatch]) -> bool {
        let (mut last, mut transitions) = (self.starts.len().saturating_sub(1), self.len());
        batches.iter().filter(|batch| batch.len() > 0).all(|batch| {
            let follows = batch.sorted && batch.sources[0].index() >= last;
            (last, transitions) = (batch.sources[batch.len() - 1].index(), transitions + batch.len());
            follows && is_dense(last as u64 + 1, transitions)
        })
    }

    /// Converts `starts`, which it empties, to the source of each transition so far.
    fn expand_sources(&mut self) -> Result<Vec<StateId>> {
        let starts = std::mem::take(&mut self.starts);
        let mut sources = Vec::new();
        reserve(&mut sources, self.transitions.capacity())?;
        let ends = starts.iter().skip(1).map(|&start| start as usize).chain([self.len()]);
        ends.enumerate().for_each(|(state, end)| sources.resize(end, StateId::new(state)));
        Ok(sources)
    }

    /// The rows of a model that claims to have `declared` states. It has at least those that were met.
    pub fn finish(mut self, mut initial: Vec<StateId>, declared: u64, limits: &Limits) -> Result<Rows> {
        let used = u64::from(initial.iter().copied().fold(self.highest_state, Ord::max).0) + 1;
        let dense =
            [declared.min(MAX_STATES).max(used), used].into_iter().find(|&count| is_dense(count, self.len()));
        if let (Some(states), None) = (dense, &self.sources) {
            let (missing, end) = (states as usize + 1 - self.starts.len(), self.len() as u32);
            reserve(&mut self.starts, missing)?;
            self.starts.resize(states as usize + 1, end);
            let Self { starts, transitions, .. } = self;
            return Ok(Rows { initial, starts, transitions, ..Rows::default() });
        }
        let mut sources = self.sources.take().map_or_else(|| self.expand_sources(), Ok)?;
        let mut transitions = self.transitions;
        let (states, numbers) = match dense {
            Some(states) => (states as usize, None),
            None => {
                let numbers = renumber(&mut initial, &mut sources, &mut transitions, limits)?;
                (numbers.len(), Some(numbers))
            }
        };
        let starts = sort_by_source(sources, &mut transitions, states, limits)?;
        Ok(Rows { initial, starts, transitions, numbers, ..Rows::default() })
    }
}

/// Refuses a model with more transitions than the limit.
pub(crate) fn check_count(transitions: u64) -> Result<(), String> {
    if transitions > MAX_TRANSITIONS {
        return Err(format!("the model has more than {MAX_TRANSITIONS} transitions, which is the limit"));
    }
    Ok(())
}

/// Whether arrays of `states` entries are in proportion to a model with so many `transitions`.
fn is_dense(states: u64, transitions: usize) -> bool {
    states <= 4 * transitions as u64 + 1024
}

/// Numbers the states that occur from 0, and returns their former numbers.
fn renumber(
    initial: &mut [StateId],
    sources: &mut [StateId],
    transitions: &mut [Transition],
    limits: &Limits,
) -> Result<Vec<StateId>> {
    let mut numbers = Vec::new();
    let mut known = hashbrown::HashMap::new();
    let mut renumber = |state: &mut StateId| {
        *state = *known.entry(*state).or_insert_with(|| {
            numbers.push(*state);
            StateId::new(numbers.len() - 1)
        });
    };
    initial.iter_mut().for_each(&mut renumber);
    for (sources, transitions) in sources.chunks_mut(JOB).zip(transitions.chunks_mut(JOB)) {
        limits.poll(0)?;
        sources.iter_mut().for_each(&mut renumber);
        transitions.iter_mut().for_each(|transition| renumber(&mut transition.target));
    }
    Ok(numbers)
}

/// Makes room for `more` elements.
fn reserve<T>(vector: &mut Vec<T>, more: usize) -> Result<(), Stop> {
    if vector.capacity() - vector.len() < more {
        vector.try_reserve(more).map_err(|_| Stop::Memory)?;
        prefer_huge_pages(vector);
    }
    Ok(())
}

/// The next `count` places of `vector`.
fn spare<T>(vector: &mut Vec<T>, count: usize) -> Result<&mut [MaybeUninit<T>], Stop> {
    reserve(vector, count)?;
    Ok(&mut vector.spare_capacity_mut()[..count])
}

/// Cuts the first `count` elements off `slice`.
pub(super) fn take<'a, T>(slice: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    slice.split_off_mut(..count).expect("the parts add up to the whole")
}
