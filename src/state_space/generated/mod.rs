//! Models that compute their transitions on the fly. [`Generated`] turns any [`Generator`] into an [`Lts`].
//!
//! The generator works on states that are packed into words. The store gives each distinct state a number.

/// Evaluates `$work` with `$width` as a constant if it is small, so that loops over words unroll.
macro_rules! specialised {
    ($width:ident, $work:expr) => {
        specialised!($width, $work, 1 2)
    };
    ($width:ident, $work:expr, $($words:literal)*) => {
        match $width {
            $(Width::Fixed($words) => {
                let $width = Width::Fixed($words);
                $work
            })*
            _ => $work,
        }
    };
}

mod encoding;
mod error_trace;
mod packed;
mod rust;
mod steps;
mod store;

use std::any::Any;
use std::cell::Cell;
use std::sync::{Mutex, OnceLock, TryLockError};
use std::time::Duration;

use bit_set::BitSet;
use thread_local::ThreadLocal;

use super::{
    Alphabet, Attempt, Change, DataSpecification, Labels, Lts, ModelStructure, NamedValue, Participant,
    RowVisitor, StateId, StepOrigin, Transition, Variables,
};
use crate::base::limits::Limits;
use crate::base::message::{Error, Message, Result};
use encoding::Transcoder;
use store::{LookupBatch, MAX_GENERATED_STATES, Store};

pub use encoding::StateEncoding;
pub(crate) use encoding::{Encoding, RecentParts};
pub(crate) use error_trace::{with_path, without_path};
pub(crate) use packed::Packed;
pub use rust::{Model, OnTheFly};
pub(crate) use steps::{StepBuffer, Width};

/// A batch ends once it has this many transitions, so that what it prefetched is still in the cache.
const BATCH_TRANSITIONS: usize = 512;

/// A successor function over states that are packed into words. Equal states must have equal words.
pub(crate) trait Generator: Send + Sync + Sized {
    /// Buffers and caches, of which each thread has its own. Results must not depend on them.
    type Workspace: Default + Send;

    /// The most states that [`Generator::successors`] takes.
    const GROUP: usize = 16;

    /// Whether it runs a user's code, which may use rayon. While such code waits for its tasks, rayon may run
    /// another search of this model on the same thread. That search would deadlock if it had to wait for a lock.
    const RUNS_USER_CODE: bool = false;

    /// The same on every call.
    fn width(&self) -> Width;

    /// The table to which the labels of the steps belong.
    fn labels(&self) -> &Labels;

    /// See [`Lts::alphabet`].
    fn alphabet(&self) -> Option<&Alphabet> {
        None
    }

    /// See [`Lts::initial_weights`]. The states are those of [`Generator::initial_states`], which must then differ.
    fn initial_weights(&self) -> Option<Vec<f64>> {
        None
    }

    /// Adds a step, with any label, to each initial state.
    fn initial_states(&self, limits: &Limits, steps: &mut StepBuffer) -> Result<()>;

    /// Adds the steps out of each state in turn, in the same order on every call, and ends that state, until one fails.
    /// An error gets its trace later. See [`StepBuffer::expand_each`].
    fn successors(
        &self,
        group: &Packed,
        workspace: &mut Self::Workspace,
        steps: &mut StepBuffer,
    ) -> Result<()>;

    /// Whether a state has the same words in every process. If not, it needs the next two methods.
    fn is_canonical(&self) -> bool;

    /// Appends the [canonical encoding](encoding) of `state` to `bytes`. Trailing zeros must not change its meaning.
    fn encode(&self, _state: &[u64], _workspace: &mut Self::Workspace, _bytes: &mut Vec<u8>) {
        unreachable!("the words are canonical")
    }

    /// Replaces the contents of `state` by the words of the state that `bytes` encode.
    fn decode(&self, _bytes: &[u8], _workspace: &mut Self::Workspace, _state: &mut Vec<u64>) -> Result<()> {
        unreachable!("the words are canonical")
    }

    /// See [`Lts::attempts`]. Adds each step, one that fails as a loop, and returns the error of each.
    fn attempts(&self, _state: &[u64], _steps: &mut StepBuffer) -> Option<Vec<Option<Box<Message>>>> {
        None
    }

    /// See [`Variables::real_path`]. `None` if each state stands for itself.
    fn real_path(&self, _path: &[Vec<u64>]) -> Option<Result<Vec<Vec<u64>>>> {
        None
    }

    /// The state as traces show it.
    fn show_state(&self, state: &[u64]) -> String;

    /// See [`Lts::data_specifications`].
    fn data_specifications(&self) -> Vec<&dyn DataSpecification> {
        Vec::new()
    }

    /// See [`Lts::show_values`].
    fn show_values(&self, _state: &[u64]) -> Vec<NamedValue> {
        Vec::new()
    }

    /// See [`Lts::changes`].
    fn changes(&self, source: &[u64], target: &[u64]) -> Vec<Change> {
        Change::between(&self.show_values(source), self.show_values(target))
    }

    /// See [`Lts::origins`].
    fn origins(&self, _state: &[u64], _local: &mut Self::Workspace) -> Vec<StepOrigin> {
        Vec::new()
    }

    /// See [`Lts::waiting`].
    fn waiting(&self, _state: &[u64]) -> Vec<Participant> {
        Vec::new()
    }

    /// The variables of `model`, if its states have any.
    fn variables(_model: &Generated<Self>) -> Option<&dyn Variables> {
        None
    }

    /// `model` itself, if its language can take it apart.
    fn structure(_model: &Generated<Self>) -> Option<&dyn Any> {
        None
    }

    /// See [`Lts::warnings`].
    fn warnings(&self) -> &[Message] {
        &[]
    }
}

/// The states that a [`Generator`] has produced so far, as an [`Lts`].
///
/// Their numbers depend on the timing of threads, and so must never reach the user.
pub(crate) struct Generated<G: Generator> {
    generator: G,
    store: Store,
    initial: Memo<Vec<StateId>>,
    /// What every error of the successor function is reported as.
    error_trace: Memo<Message>,
    scratch: ThreadLocal<ScratchCell<G::Workspace>>,
}

/// A result that all searches share, and the lock that is held while one of them computes it.
type Memo<T> = (OnceLock<T>, Mutex<()>);

/// Where a thread keeps its buffers between calls. A nested call finds it empty, and makes its own.
type ScratchCell<W> = Cell<Option<Box<Scratch<W>>>>;

#[derive(Default)]
struct Scratch<W> {
    workspace: W,
    group: Packed,
    batch: LookupBatch,
    transcoder: Transcoder,
}

impl<G: Generator> Generated<G> {
    pub fn new(generator: G) -> Self {
        let (initial, error_trace, scratch) = Default::default();
        Self { generator, store: Store::new(MAX_GENERATED_STATES), initial, error_trace, scratch }
    }

    /// The packed form of `state`.
    pub fn words(&self, state: StateId) -> Vec<u64> {
        self.store.read().state(state, self.generator.width()).collect()
    }

    /// Replaces the contents of `packed` by `states`.
    pub fn read_states(&self, states: &[StateId], packed: &mut Packed) {
        let width = self.generator.width();
        specialised!(width, self.store.read().gather(states, packed, width));
    }

    /// How many states have been found. They are numbered in that order.
    pub fn stored(&self) -> usize {
        self.store.count()
    }

    /// See [`Variables::real_path`].
    pub fn real_path(&self, path: &[StateId]) -> Result<Vec<StateId>> {
        let words: Vec<Vec<u64>> = path.iter().map(|&state| self.words(state)).collect();
        let (Some(real), mut batch) = (self.generator.real_path(&words), LookupBatch::default()) else {
            return Ok(path.to_vec());
        };
        real?.iter().for_each(|state| _ = batch.steps.push(Default::default(), state));
        self.number_targets(&mut batch)?;
        Ok(batch.transitions.iter().map(|step| step.target).collect())
    }

    pub fn generator(&self) -> &G {
        &self.generator
    }

    /// The value in `memo`, for which `compute` runs the generator. Only a success is kept, since the next
    /// search may have wider limits. A search that waits for another still obeys its own `limits`.
    fn once<T: Clone>(memo: &Memo<T>, limits: &Limits, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        let (value, lock) = memo;
        loop {
            match (lock.try_lock(), value.get()) {
                (_, Some(known)) => return Ok(known.clone()),
                (Err(TryLockError::WouldBlock), _) if !G::RUNS_USER_CODE => limits.poll(0)?,
                (_guard, _) => return compute().map(|computed| value.get_or_init(|| computed).clone()),
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    fn number_initial_states(&self, limits: &Limits) -> Result<Vec<StateId>> {
        let mut batch = LookupBatch::default();
        self.generator.initial_states(limits, &mut batch.steps)?;
        if batch.steps.count == 0 {
            return Err(super::no_initial_state().into());
        }
        self.number_targets(&mut batch)?;
        let (targets, mut seen) = (batch.transitions.iter().map(|step| step.target), BitSet::new());
        Ok(targets.filter(|state| seen.insert(state.index())).collect())
    }

    fn number_targets(&self, batch: &mut LookupBatch) -> Result<()> {
        let (tables, width) = (self.store.read(), self.generator.width());
        batch.hash_new_steps(&tables, width);
        self.store.number(tables, batch, width)
    }

    /// Calls `visit` with the transitions of each of `states`, up to the first that fails. No lock is held
    /// meanwhile, so it may use the model.
    fn expand(&self, mut states: &[StateId], visit: RowVisitor<'_>) -> Result<()> {
        let (width, mut outcome) = (self.generator.width(), Ok(()));
        self.with_scratch(|scratch| {
            while !states.is_empty() && outcome.is_ok() {
                outcome = specialised!(width, self.fill_batch(states, scratch, width));
                debug_assert!(outcome.is_err() || !scratch.batch.steps.ends.is_empty());
                let mut start = 0;
                for &end in &scratch.batch.steps.ends {
                    visit(&scratch.batch.transitions[start..end]);
                    start = end;
                }
                states = &states[scratch.batch.steps.ends.len()..];
            }
            outcome
        })
    }

    #[inline(always)]
    fn with_scratch<T>(&self, work: impl FnOnce(&mut Scratch<G::Workspace>) -> T) -> T {
        let cell = self.scratch.get_or_default();
        let mut scratch = cell.take().unwrap_or_default();
        let result = work(&mut scratch);
        cell.set(Some(scratch));
        result
    }

    /// Expands the first few of `states`, group by group. While one group is expanded, the processor prefetches
    /// the index slots for the targets of the previous one.
    #[inline(always)]
    fn fill_batch(
        &self,
        states: &[StateId],
        scratch: &mut Scratch<G::Workspace>,
        width: Width,
    ) -> Result<()> {
        let Scratch { workspace, group, batch, .. } = scratch;
        batch.clear();
        let (mut tables, mut outcome, mut rest) = (self.store.read(), Ok(()), states);
        while !rest.is_empty() && outcome.is_ok() && batch.transitions.len() < BATCH_TRANSITIONS {
            let (present, later) = rest.split_at(rest.len().min(G::GROUP));
            tables.gather(present, group, width);
            later.iter().take(G::GROUP).for_each(|&state| tables.prefetch_state(state, width));
            let held = (!G::RUNS_USER_CODE).then_some(tables);
            outcome = self.generator.successors(group, workspace, &mut batch.steps);
            tables = held.unwrap_or_else(|| self.store.read());
            batch.hash_new_steps(&tables, width);
            rest = later;
        }
        self.store.number(tables, batch, width).inspect_err(|_| batch.clear()).and(outcome)
    }
}

impl<G: Generator> Lts for Generated<G> {
    fn initial_states(&self) -> Result<Vec<StateId>> {
        self.initial_states_within(&Limits::default())
    }

    fn initial_states_within(&self, limits: &Limits) -> Result<Vec<StateId>> {
        Self::once(&self.initial, limits, || self.number_initial_states(limits))
    }

    fn successors<'a>(&'a self, state: StateId, buffer: &'a mut Vec<Transition>) -> Result<&'a [Transition]> {
        buffer.clear();
        self.expand(&[state], &mut |transitions| buffer.extend_from_slice(transitions))?;
        Ok(buffer)
    }

    fn for_each_successors(&self, states: &[StateId], limits: &Limits, visit: RowVisitor<'_>) -> Result<()> {
        self.expand(states, visit).map_err(|error| match error {
            Error::Input(met) if !self.store.is_full() => self.with_trace(*met, limits).into(),
            other => other,
        })
    }

    fn attempts(&self, state: StateId) -> Option<Vec<Attempt>> {
        let mut batch = LookupBatch::default();
        let errors = self.generator.attempts(&self.words(state), &mut batch.steps)?;
        self.number_targets(&mut batch).ok()?;
        let steps = batch.transitions.iter().zip(errors);
        Some(steps.map(|(step, error)| (step.label, error.map_or(Ok(step.target), Err))).collect())
    }

    fn labels(&self) -> &Labels {
        self.generator.labels()
    }

    fn alphabet(&self) -> Option<&Alphabet> {
        self.generator.alphabet()
    }

    fn initial_weights(&self) -> Option<Vec<f64>> {
        self.generator.initial_weights()
    }

    fn stored_states(&self) -> Option<usize> {
        Some(self.store.count())
    }

    fn show_state(&self, state: StateId) -> String {
        self.generator.show_state(&self.words(state))
    }

    fn data_specifications(&self) -> Vec<&dyn DataSpecification> {
        self.generator.data_specifications()
    }

    fn show_values(&self, state: StateId) -> Vec<NamedValue> {
        self.generator.show_values(&self.words(state))
    }

    fn changes(&self, source: StateId, target: StateId) -> Vec<Change> {
        self.generator.changes(&self.words(source), &self.words(target))
    }

    fn origins(&self, state: StateId) -> Vec<StepOrigin> {
        self.with_scratch(|scratch| self.generator.origins(&self.words(state), &mut scratch.workspace))
    }

    fn encoding(&self) -> Option<StateEncoding<'_>> {
        Some(StateEncoding(self))
    }

    fn waiting(&self, state: StateId) -> Vec<Participant> {
        self.generator.waiting(&self.words(state))
    }

    fn structure(&self) -> Option<ModelStructure<'_>> {
        G::structure(self).map(|model| ModelStructure { model, rules: &[] })
    }

    fn variables(&self) -> Option<&dyn Variables> {
        G::variables(self)
    }

    fn warnings(&self) -> &[Message] {
        self.generator.warnings()
    }
}
