//! The states met so far, whole and densely numbered.
//!
//! States lie side by side in the order of their numbers. An index with linear probing finds a
//! number: each 32-bit slot holds one, and in its spare bits some more of the hash, so that a probe
//! seldom looks at the wrong state.
//!
//! Threads search side by side. Each then adds what its batch missed, under a mutex. That is brief,
//! since the slots are in its cache by then, and costs far less than an atomic operation per state.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard};
use std::thread;

use super::packed::Packed;
use super::steps::{Steps, Width};
use crate::lts::{StateId, Transition};
use crate::memory::{prefer_huge_pages, prefetch};
use crate::message::{Message, Result};

/// The index is at most half full, and has at most 2³² slots.
pub(super) const MAX_GENERATED_STATES: usize = 1 << 31;

/// Searches start at multiples of this, so that most stay within one cache line.
const BUCKET: usize = 4;

const FIRST_SLOTS: usize = 1 << 8;

/// The most words by which an array grows beyond what is needed.
const SPARE_WORDS: usize = 1 << 19;

/// How many states ahead a rebuild of the index prefetches.
const LOOKAHEAD: usize = 32;

/// The fewest states for which a rebuild of the index starts another thread.
const STATES_PER_THREAD: usize = 1 << 16;

pub(super) struct Store {
    /// Locked for writing only to grow.
    tables: RwLock<Tables>,
    /// Whoever holds this lock may add states.
    used: Mutex<Size>,
    max_states: usize,
}

#[derive(Clone, Copy, Default)]
struct Size {
    states: usize,
    words: usize,
}

pub(super) struct Tables {
    /// 0, or a tag above `bits` bits that hold one more than a state's number.
    slots: Vec<AtomicU32>,
    /// The logarithm of the number of slots.
    bits: u32,
    words: Vec<AtomicU64>,
    /// Where each state starts in `words`, and the last one ends, if their width varies.
    starts: Vec<AtomicU64>,
}

/// Transitions on their way from a successor function to the store.
#[derive(Default)]
pub(super) struct Batch {
    pub steps: Steps,
    /// One for each record that [`Tables::announce`] has seen. [`Store::number`] fills in the targets.
    pub transitions: Vec<Transition>,
    keys: Vec<Key>,
    announced_words: usize,
    /// The searches that have come to a full slot, and those that have come to an empty one.
    likely: Vec<Search>,
    missing: Vec<Search>,
}

/// The search for the target of the transition at `index`, which has come to the slot at `position`.
#[derive(Clone, Copy, Default)]
struct Search {
    index: usize,
    position: usize,
}

#[derive(Clone, Copy, Default)]
struct Key {
    offset: usize,
    hash: u32,
}

impl Batch {
    pub fn clear(&mut self) {
        self.steps.clear();
        self.transitions.clear();
        self.keys.clear();
        self.announced_words = 0;
    }
}

impl Store {
    pub fn new(max_states: usize) -> Self {
        let mut tables = Tables { slots: Vec::new(), bits: 0, words: Vec::new(), starts: Vec::new() };
        tables.clear_index(FIRST_SLOTS);
        Self { tables: RwLock::new(tables), used: Mutex::default(), max_states }
    }

    /// Access to the states. The store cannot grow while this is held.
    pub fn read(&self) -> RwLockReadGuard<'_, Tables> {
        self.tables.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count(&self) -> usize {
        self.used.lock().unwrap_or_else(PoisonError::into_inner).states
    }

    /// Gives each announced transition its target's number, and stores the targets that are new.
    #[inline(always)]
    pub fn number<'a>(
        &'a self,
        mut tables: RwLockReadGuard<'a, Tables>,
        batch: &mut Batch,
        width: Width,
    ) -> Result<()> {
        loop {
            let more_words = tables.look_up(batch, width);
            if batch.missing.is_empty() {
                return Ok(());
            }
            let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
            let states = (used.states + batch.missing.len()).min(self.max_states);
            let needed = Size { states, words: used.words + more_words };
            if tables.can_hold(needed, width) {
                return tables.add_missing(batch, &mut used, self.max_states, width);
            }
            drop((used, tables));
            self.grow(needed, width);
            tables = self.read();
        }
    }

    #[cold]
    fn grow(&self, needed: Size, width: Width) {
        let mut tables = self.tables.write().unwrap_or_else(PoisonError::into_inner);
        lengthen(&mut tables.words, needed.words);
        if width == Width::Variable {
            lengthen(&mut tables.starts, needed.states + 1);
        }
        if 2 * needed.states > tables.slots.len() {
            tables.clear_index((2 * needed.states).next_power_of_two());
            tables.fill_index(self.count(), width);
        }
    }
}

/// Makes `array` at least `length` long. Only its capacity doubles, which costs no memory until it is used.
fn lengthen(array: &mut Vec<AtomicU64>, length: usize) {
    if length > array.len() {
        let length = length + length.min(SPARE_WORDS);
        array.reserve(length - array.len());
        prefer_huge_pages(array);
        array.resize_with(length, AtomicU64::default);
    }
}

#[inline(always)]
fn hash(words: impl ExactSizeIterator<Item = u64>) -> u32 {
    const ODD: [u64; 2] = [0x9E37_79B9_7F4A_7C15, 0xD6E8_FEB8_6659_FD93];
    let seed = (words.len() as u64).wrapping_mul(ODD[1]);
    let mixed = words.fold(seed, |mixed, word| {
        let product = u128::from(mixed ^ word) * u128::from(ODD[0]);
        product as u64 ^ (product >> 64) as u64
    });
    (mixed.wrapping_mul(ODD[1]) >> 32) as u32
}

impl Tables {
    /// The words of a stored state.
    #[inline(always)]
    pub fn state(&self, state: StateId, width: Width) -> impl ExactSizeIterator<Item = u64> {
        self.words[self.extent(state.index(), width)].iter().map(|word| word.load(Relaxed))
    }

    /// Replaces the contents of `packed` by `states`.
    #[inline(always)]
    pub fn gather(&self, states: &[StateId], packed: &mut Packed, width: Width) {
        packed.clear();
        states.iter().for_each(|&state| packed.push(self.state(state, width)));
    }

    /// Starts to fetch a state, which need not exist.
    #[inline(always)]
    pub fn prefetch_state(&self, state: StateId, width: Width) {
        match width {
            Width::Fixed(length) => prefetch(&self.words, state.index() * length),
            Width::Variable => prefetch(&self.starts, state.index()),
        }
    }

    /// Hashes the batch's latest records, and starts to fetch their slots.
    #[inline(never)]
    pub fn announce(&self, batch: &mut Batch, width: Width) {
        let Batch { steps, transitions, keys, announced_words, .. } = batch;
        let (first, mut offset) = (keys.len(), *announced_words);
        keys.resize(steps.count(), Key::default());
        transitions.resize(steps.count(), Transition::default());
        specialised!(width, {
            for (key, transition) in keys[first..].iter_mut().zip(&mut transitions[first..]) {
                let (label, target) = steps.record(offset, width);
                (*key, transition.label) = (Key { offset, hash: hash(target.iter().copied()) }, label);
                prefetch(&self.slots, self.home(key.hash));
                offset += 1 + target.len();
            }
        });
        *announced_words = offset;
    }

    #[inline(always)]
    fn extent(&self, state: usize, width: Width) -> Range<usize> {
        match width {
            Width::Fixed(length) => state * length..state * length + length,
            Width::Variable => {
                self.starts[state].load(Relaxed) as usize..self.starts[state + 1].load(Relaxed) as usize
            }
        }
    }

    /// The slot at which a search starts: the upper bits of the hash.
    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        (hash >> (32 - self.bits)) as usize / BUCKET * BUCKET
    }

    /// The other bits of the hash, in the place that they have in a slot.
    #[inline(always)]
    fn tag(&self, hash: u32) -> u32 {
        (u64::from(hash) << self.bits) as u32
    }

    /// The state in `slot`, or any if that is empty.
    #[inline(always)]
    fn occupant(&self, slot: u32) -> StateId {
        StateId((slot & self.number_mask()).saturating_sub(1))
    }

    #[inline(always)]
    fn number_mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    /// The state in a full slot, if it may have this hash.
    #[inline(always)]
    fn candidate(&self, slot: u32, hash: u32) -> Option<StateId> {
        let rest = slot ^ self.tag(hash);
        (rest <= self.number_mask()).then_some(StateId(rest.wrapping_sub(1)))
    }

    /// Searches from `position` on, and finds the state or else an empty slot.
    #[inline(always)]
    fn find(&self, target: &[u64], hash: u32, mut position: usize, width: Width) -> Result<StateId, usize> {
        loop {
            let slot = self.slots[position].load(Acquire);
            if slot == 0 {
                return Err(position);
            }
            if let Some(state) = self.candidate(slot, hash)
                && self.state(state, width).eq(target.iter().copied())
            {
                return Ok(state);
            }
            position = (position + 1) & (self.slots.len() - 1);
        }
    }

    /// Numbers the targets that are stored, lists the others, and returns how many words those have.
    ///
    /// Whether a state is new cannot be predicted, so a first pass sorts the keys without a branch.
    #[inline(never)]
    fn look_up(&self, batch: &mut Batch, width: Width) -> usize {
        specialised!(width, self.look_up_inline(batch, width))
    }

    #[inline(always)]
    fn look_up_inline(&self, batch: &mut Batch, width: Width) -> usize {
        let Batch { steps, transitions, keys, likely, missing, .. } = batch;
        likely.resize(keys.len(), Search::default());
        missing.resize(keys.len(), Search::default());
        let (mut new, maybe_found, not_found) = (0, &mut likely[..], &mut missing[..]);
        for (index, key) in keys.iter().enumerate() {
            let position = self.skip_others(key.hash);
            let slot = self.slots[position].load(Relaxed);
            self.prefetch_state(self.occupant(slot), width);
            maybe_found[index - new] = Search { index, position };
            not_found[new] = Search { index, position };
            new += usize::from(slot == 0);
        }
        if width == Width::Variable {
            for search in &likely[..keys.len() - new] {
                let state = self.occupant(self.slots[search.position].load(Relaxed));
                prefetch(&self.words, self.starts[state.index()].load(Relaxed) as usize);
            }
        }
        missing.truncate(new);
        for &Search { index, position } in &likely[..keys.len() - new] {
            let Key { offset, hash } = keys[index];
            match self.find(steps.record(offset, width).1, hash, position, width) {
                Ok(state) => transitions[index].target = state,
                Err(position) => missing.push(Search { index, position }),
            }
        }
        match width {
            Width::Fixed(length) => missing.len() * length,
            Width::Variable => {
                missing.iter().map(|search| steps.record(keys[search.index].offset, width).1.len()).sum()
            }
        }
    }

    /// The first slot of the home bucket that is empty or may have this hash, or else its last.
    #[inline(always)]
    fn skip_others(&self, hash: u32) -> usize {
        let (home, mut skipped, mut skipping) = (self.home(hash), 0, true);
        for slot in &self.slots[home..home + BUCKET - 1] {
            let slot = slot.load(Relaxed);
            skipping &= (slot != 0) & (slot ^ self.tag(hash) > self.number_mask());
            skipped += usize::from(skipping);
        }
        home + skipped
    }

    fn can_hold(&self, size: Size, width: Width) -> bool {
        2 * size.states <= self.slots.len()
            && size.words <= self.words.len()
            && (width != Width::Variable || size.states < self.starts.len())
    }

    #[inline(always)]
    fn add_missing(&self, batch: &mut Batch, used: &mut Size, max_states: usize, width: Width) -> Result<()> {
        for &Search { index, position } in &batch.missing {
            let Key { offset, hash } = batch.keys[index];
            let (_, target) = batch.steps.record(offset, width);
            // This batch or another thread may have added the state since the first search.
            batch.transitions[index].target = match self.find(target, hash, position, width) {
                Ok(state) => state,
                Err(_) if used.states == max_states => return Err(too_many_states(max_states).into()),
                Err(position) => {
                    let (state, cells) = (used.states, &self.words[used.words..][..target.len()]);
                    cells.iter().zip(target).for_each(|(cell, &word)| cell.store(word, Relaxed));
                    *used = Size { states: state + 1, words: used.words + target.len() };
                    if width == Width::Variable {
                        self.starts[used.states].store(used.words as u64, Relaxed);
                    }
                    self.slots[position].store(self.entry(hash, state), Release);
                    StateId(state as u32)
                }
            };
        }
        Ok(())
    }

    /// What the slot of `state` holds.
    #[inline(always)]
    fn entry(&self, hash: u32, state: usize) -> u32 {
        self.tag(hash) | (state as u32 + 1)
    }

    /// Replaces the index by an empty one. The two never exist together.
    fn clear_index(&mut self, slots: usize) {
        self.slots = Vec::new();
        self.slots.reserve_exact(slots);
        prefer_huge_pages(&self.slots);
        self.slots.resize_with(slots, AtomicU32::default);
        self.bits = slots.ilog2();
    }

    /// Enters the first `count` states in an empty index.
    ///
    /// The searching threads are blocked meanwhile, so a task for their pool would wait for ever.
    fn fill_index(&self, count: usize, width: Width) {
        // Asking for the number of threads starts the pool.
        let parts = match count / STATES_PER_THREAD {
            0 | 1 => 1,
            worthwhile => worthwhile.min(rayon::current_num_threads()),
        };
        let fill = |part: usize| {
            specialised!(width, self.enter(count * part / parts..count * (part + 1) / parts, width));
        };
        thread::scope(|scope| {
            let is_started = |part| thread::Builder::new().spawn_scoped(scope, move || fill(part)).is_ok();
            let left: Vec<usize> = (0..parts).filter(|&part| part == 0 || !is_started(part)).collect();
            left.into_iter().for_each(fill);
        });
    }

    #[inline(always)]
    fn enter(&self, states: Range<usize>, width: Width) {
        let mut hashes = [0; LOOKAHEAD];
        for ahead in states.start..states.end + LOOKAHEAD {
            let waiting = &mut hashes[ahead % LOOKAHEAD];
            if ahead >= states.start + LOOKAHEAD {
                let (mut position, entry) =
                    (self.skip_others(*waiting), self.entry(*waiting, ahead - LOOKAHEAD));
                while self.slots[position].compare_exchange(0, entry, Relaxed, Relaxed).is_err() {
                    position = (position + 1) & (self.slots.len() - 1);
                }
            }
            if ahead < states.end {
                *waiting = hash(self.state(StateId(ahead as u32), width));
                prefetch(&self.slots, self.home(*waiting));
            }
        }
    }
}

#[cold]
fn too_many_states(limit: usize) -> Message {
    Message::error(format!("the model has more states than the limit of {limit}"))
        .help("check a smaller instance")
}
