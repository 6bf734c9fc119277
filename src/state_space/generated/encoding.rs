//! The *canonical encoding* of states, by which processes exchange them.
//!
//! The packed words of a state may hold numbers from tables that each process fills in its own order. Its canonical
//! encoding has the entries themselves.
//!
//! Invariant: in all processes that have opened the same model, two states are equal exactly if their encodings are.

use hashbrown::HashMap;

use super::{Generated, Generator, Scratch, StepBuffer, Width};
use crate::base::bytes::{append_words, put, read_words, take};
use crate::base::message::Result;
use crate::state_space::{LabelId, StateId, Transition};

/// What [`Lts::encoding`](crate::Lts::encoding) gives.
#[doc(hidden)]
pub struct StateEncoding<'a>(pub(crate) &'a dyn Encoding);

/// A model whose states can go from one process to another.
pub(crate) trait Encoding: Sync {
    /// Adds the transitions of each of `states` to the empty `steps`, and ends that state, until one fails. The targets are
    /// encoded, and are not stored.
    fn encoded_successors(&self, states: &[StateId], steps: &mut StepBuffer) -> Result<()>;

    /// Stores the encoded targets of `steps`, which should be a few hundred, and moves those steps to `transitions`.
    fn store(&self, steps: &mut StepBuffer, transitions: &mut Vec<Transition>) -> Result<()>;

    fn encode(&self, state: StateId) -> Vec<u64>;

    /// Stores one state.
    fn decode(&self, encoded: &[u64]) -> Result<StateId> {
        let (mut steps, mut transitions) = (StepBuffer::default(), Vec::new());
        steps.push(LabelId::default(), encoded);
        self.store(&mut steps, &mut transitions)?;
        Ok(transitions[0].target)
    }
}

/// Buffers for a model whose packed words are not canonical.
#[derive(Default)]
pub(super) struct Transcoder {
    bytes: Vec<u8>,
    words: Vec<u64>,
}

impl<G: Generator> Generated<G> {
    /// Leaves the encoding of `state` in the words of `buffers`.
    fn transcode(&self, state: &[u64], workspace: &mut G::Workspace, buffers: &mut Transcoder) {
        buffers.bytes.clear();
        buffers.words.clear();
        self.generator.encode(state, workspace, &mut buffers.bytes);
        append_words(&mut buffers.words, &buffers.bytes);
    }
}

impl<G: Generator> Encoding for Generated<G> {
    fn encoded_successors(&self, states: &[StateId], steps: &mut StepBuffer) -> Result<()> {
        self.with_scratch(|Scratch { workspace, group, batch, transcoder }| {
            for states in states.chunks(G::GROUP) {
                self.read_states(states, group);
                if self.generator.is_canonical() {
                    self.generator.successors(group, workspace, steps)?;
                    continue;
                }
                batch.clear();
                let outcome = self.generator.successors(group, workspace, &mut batch.steps);
                let (mut records, mut start) = (batch.steps.iter(Width::Variable), 0);
                for &end in &batch.steps.ends {
                    for (label, target) in records.by_ref().take(end - std::mem::replace(&mut start, end)) {
                        self.transcode(target, workspace, transcoder);
                        steps.push(label, &transcoder.words);
                    }
                    steps.end_state();
                }
                outcome?;
            }
            Ok(())
        })
    }

    fn store(&self, steps: &mut StepBuffer, transitions: &mut Vec<Transition>) -> Result<()> {
        self.with_scratch(|Scratch { workspace, batch, transcoder: Transcoder { bytes, words }, .. }| {
            batch.clear();
            if self.generator.is_canonical() {
                std::mem::swap(steps, &mut batch.steps);
            }
            for (label, encoded) in steps.iter(Width::Variable) {
                read_words(bytes, encoded);
                self.generator.decode(bytes, workspace, words)?;
                batch.steps.push(label, words);
            }
            steps.clear();
            self.number_targets(batch)?;
            transitions.extend_from_slice(&batch.transitions);
            Ok(())
        })
    }

    fn encode(&self, state: StateId) -> Vec<u64> {
        let words = self.words(state);
        if self.generator.is_canonical() {
            return words;
        }
        self.with_scratch(|Scratch { workspace, transcoder, .. }| {
            self.transcode(&words, workspace, transcoder);
            transcoder.words.clone()
        })
    }
}

/// The encodings of some parts of states, such as those of a network's component, and their numbers in this process.
#[derive(Default)]
pub(crate) struct RecentParts {
    encodings: HashMap<u32, Box<[u8]>>,
    numbers: HashMap<Box<[u8]>, u32>,
}

impl RecentParts {
    /// It starts again when it has so many.
    const MOST: usize = 1 << 16;

    /// Appends the part with this number to `bytes`, and says whether it is known.
    #[inline]
    pub fn put(&self, number: u32, bytes: &mut Vec<u8>) -> bool {
        let Some(encoding) = self.encodings.get(&number) else { return false };
        put(bytes, &encoding.len());
        bytes.extend_from_slice(encoding);
        true
    }

    /// Takes a part off the front of `bytes`. Gives its number if it is known, and otherwise its encoding.
    #[inline]
    pub fn take<'b>(&self, bytes: &mut &'b [u8]) -> std::result::Result<u32, &'b [u8]> {
        let encoding: &[u8] = take(bytes);
        self.numbers.get(encoding).copied().ok_or(encoding)
    }

    pub fn insert(&mut self, number: u32, encoding: &[u8]) {
        if self.encodings.len() >= Self::MOST {
            *self = Self::default();
        }
        self.encodings.insert(number, encoding.into());
        self.numbers.insert(encoding.into(), number);
    }
}
