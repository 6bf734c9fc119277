//! The arrays that hold the states, and the hash index that finds their numbers.
//!
//! States lie side by side in the order of their numbers. The index uses open addressing with linear probing (Knuth,
//! The Art of Computer Programming 3, section 6.4). Each 32-bit slot holds a state's number. Its spare bits hold a
//! *tag*, which is more bits of the hash, so that a probe seldom has to compare the words of another state.
//!
//! Invariants: the index is at most three quarters full. A slot goes from empty to reserved to full, and then never changes until
//! the index is rebuilt. A state's words are written before its slot, so a thread that sees the slot also sees the words.

use std::ops::{Add, Range, Sub};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread;

use crate::base::memory::{prefer_huge_pages, prefetch};
use crate::base::sync::{AtomicU32, AtomicU64, zeroed_cells};
use crate::state_space::StateId;
use crate::state_space::generated::{Packed, Width};

/// Searches start at multiples of this, so that most stay within one cache line.
const BUCKET: usize = 4;

const FIRST_SLOTS: usize = 1 << 8;

/// An index with fewer slots is at most half full, and doubles. From here on memory matters more: it may be three quarters
/// full, and grows by half. That costs the store up to half as much time again.
const LARGE_INDEX: usize = 1 << 26;

/// The most words by which an array grows beyond what is needed.
const SPARE_WORDS: usize = 1 << 19;

/// How many states ahead a rebuild of the index prefetches.
const LOOKAHEAD: usize = 32;

/// The fewest states for which a rebuild of the index starts another thread.
const STATES_PER_THREAD: usize = 1 << 16;

#[derive(Clone, Copy, Default)]
pub(super) struct StoreSize {
    pub states: usize,
    pub words: usize,
}

impl Add for StoreSize {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { states: self.states + other.states, words: self.words + other.words }
    }
}

impl Sub for StoreSize {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { states: self.states - other.states, words: self.words - other.words }
    }
}

/// Where a search for a state ends.
pub(super) enum Probe {
    Found(StateId),
    /// At the slot with this position.
    Empty(usize),
    /// At a slot that some thread is about to fill, perhaps with that state.
    Reserved(usize),
}

pub(in crate::state_space::generated) struct Tables {
    /// A slot is 0 if it is empty. Otherwise its low `bits` bits are a state's number plus 1, and the rest is its tag.
    /// Those bits are all ones in a slot that is reserved, and one less in a slot that has been given up.
    slots: Vec<AtomicU32>,
    /// The logarithm of the number of slots, rounded up.
    bits: u32,
    words: Vec<AtomicU64>,
    /// Where each state starts in `words`, and the last one ends, if their width varies.
    starts: Vec<AtomicU64>,
}

impl Tables {
    pub(super) fn new() -> Self {
        let mut tables = Self { slots: Vec::new(), bits: 0, words: Vec::new(), starts: Vec::new() };
        tables.clear_index(FIRST_SLOTS);
        tables
    }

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

    /// Starts to fetch the slot at which a search for `hash` starts.
    #[inline(always)]
    pub(super) fn prefetch_slot(&self, hash: u32) {
        prefetch(&self.slots, self.home(hash));
    }

    /// Starts to fetch the state in the slot at `position`, and says whether there is none.
    #[inline(always)]
    pub(super) fn prefetch_occupant(&self, position: usize, width: Width) -> bool {
        let slot = self.slots[position].load(Relaxed);
        self.prefetch_state(self.occupant(slot), width);
        slot == 0
    }

    /// With a variable width, [`Self::prefetch_occupant`] fetches only where the state starts. This fetches its words.
    #[inline(always)]
    pub(super) fn prefetch_occupant_words(&self, position: usize) {
        let state = self.occupant(self.slots[position].load(Relaxed));
        self.starts.get(state.index()).inspect(|start| prefetch(&self.words, start.load(Relaxed) as usize));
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
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize / BUCKET * BUCKET
    }

    /// The other bits of the hash, in the place that they have in a slot.
    #[inline(always)]
    fn tag(&self, hash: u32) -> u32 {
        (u64::from(hash) << self.bits) as u32
    }

    /// The state in `slot`, or state 0 if the slot is empty.
    #[inline(always)]
    fn occupant(&self, slot: u32) -> StateId {
        StateId((slot & self.number_mask()).saturating_sub(1))
    }

    #[inline(always)]
    fn number_mask(&self) -> u32 {
        ((1_u64 << self.bits) - 1) as u32
    }

    #[inline(always)]
    fn after(&self, position: usize) -> usize {
        if position + 1 == self.slots.len() { 0 } else { position + 1 }
    }

    /// Searches from `position` on.
    #[inline(always)]
    pub(super) fn find(&self, target: &[u64], hash: u32, mut position: usize, width: Width) -> Probe {
        loop {
            let slot = self.slots[position].load(Acquire);
            let rest = slot ^ self.tag(hash);
            if slot == 0 {
                return Probe::Empty(position);
            } else if rest < self.number_mask() - 1 {
                if self.state(StateId(rest - 1), width).eq(target.iter().copied()) {
                    return Probe::Found(StateId(rest - 1));
                }
            } else if rest == self.number_mask() {
                return Probe::Reserved(position);
            }
            position = self.after(position);
        }
    }

    /// Says whether the slot at `position` was still empty.
    #[inline(always)]
    pub(super) fn try_reserve(&self, position: usize, hash: u32) -> bool {
        self.slots[position]
            .compare_exchange(0, self.tag(hash) | self.number_mask(), Relaxed, Relaxed)
            .is_ok()
    }

    /// Gives up a reserved slot. It cannot be empty again, since other searches may have passed it.
    pub(super) fn abandon(&self, position: usize, hash: u32) {
        self.slots[position].store(self.tag(hash) | (self.number_mask() - 1), Relaxed);
    }

    /// Where a lookup must start to compare: the first slot of the home bucket that is empty or has the right tag.
    /// If there is none, the last slot of the bucket. This takes no branch.
    #[inline(always)]
    pub(super) fn first_candidate(&self, hash: u32) -> usize {
        let (home, mut skipped, mut skipping) = (self.home(hash), 0, true);
        for slot in &self.slots[home..home + BUCKET - 1] {
            let slot = slot.load(Relaxed);
            skipping &= (slot != 0) & (slot ^ self.tag(hash) > self.number_mask());
            skipped += usize::from(skipping);
        }
        home + skipped
    }

    pub(super) fn can_hold(&self, size: StoreSize, width: Width) -> bool {
        Self::has_slots(self.slots.len(), size.states)
            && size.words <= self.words.len()
            && (width != Width::Variable || size.states < self.starts.len())
    }

    fn has_slots(slots: usize, states: usize) -> bool {
        4 * states <= slots * if slots < LARGE_INDEX { 2 } else { 3 }
    }

    /// Stores a new state at `used`, which it moves on, and fills the reserved slot at `position`.
    #[inline(always)]
    pub(super) fn add(
        &self,
        words: &[u64],
        hash: u32,
        position: usize,
        used: &mut StoreSize,
        width: Width,
    ) -> StateId {
        let (state, cells) = (used.states, &self.words[used.words..][..words.len()]);
        cells.iter().zip(words).for_each(|(cell, &word)| cell.store(word, Relaxed));
        if width == Width::Variable {
            // The states beside it may be another thread's, which writes the same numbers.
            self.starts[state].store(used.words as u64, Relaxed);
            self.starts[state + 1].store((used.words + words.len()) as u64, Relaxed);
        }
        *used = *used + StoreSize { states: 1, words: words.len() };
        self.slots[position].store(self.entry(hash, state), Release);
        StateId(state as u32)
    }

    /// Makes room for `needed`, while there are `count` states.
    pub(super) fn grow(&mut self, needed: StoreSize, count: usize, width: Width) {
        lengthen(&mut self.words, needed.words);
        if width == Width::Variable {
            lengthen(&mut self.starts, needed.states + 1);
        }
        let mut slots = self.slots.len();
        while !Self::has_slots(slots, needed.states) {
            slots += if slots < LARGE_INDEX { slots } else { slots / (2 * BUCKET) * BUCKET };
        }
        if slots > self.slots.len() {
            self.clear_index(slots.min(1 << 32));
            self.fill_index(count, width);
        }
    }

    /// What the slot of `state` holds.
    #[inline(always)]
    fn entry(&self, hash: u32, state: usize) -> u32 {
        self.tag(hash) | (state as u32 + 1)
    }

    /// Replaces the index by an empty one. The two never exist together.
    fn clear_index(&mut self, slots: usize) {
        self.slots = Vec::new();
        self.slots = zeroed_cells(slots);
        self.bits = slots.next_power_of_two().ilog2();
    }

    /// Enters the first `count` states in an empty index.
    ///
    /// It starts threads of its own. Those of rayon's pool may all be waiting for the store, and could not run a task.
    fn fill_index(&self, count: usize, width: Width) {
        // Asking for the number of threads starts the pool.
        let parts = match count / STATES_PER_THREAD {
            0 | 1 => 1,
            worthwhile => worthwhile.min(rayon::current_num_threads()),
        };
        let fill = |part: usize| {
            let states = count * part / parts..count * (part + 1) / parts;
            specialised!(width, self.insert_into_index(states, width));
        };
        thread::scope(|scope| {
            let is_started = |part| thread::Builder::new().spawn_scoped(scope, move || fill(part)).is_ok();
            let left: Vec<usize> = (0..parts).filter(|&part| part == 0 || !is_started(part)).collect();
            left.into_iter().for_each(fill);
        });
    }

    #[inline(always)]
    fn insert_into_index(&self, states: Range<usize>, width: Width) {
        let mut hashes = [0; LOOKAHEAD];
        for ahead in states.start..states.end + LOOKAHEAD {
            let waiting = &mut hashes[ahead % LOOKAHEAD];
            if ahead >= states.start + LOOKAHEAD {
                let (mut position, entry) =
                    (self.first_candidate(*waiting), self.entry(*waiting, ahead - LOOKAHEAD));
                while self.slots[position].compare_exchange(0, entry, Relaxed, Relaxed).is_err() {
                    position = self.after(position);
                }
            }
            if ahead < states.end {
                *waiting = hash(self.state(StateId(ahead as u32), width));
                self.prefetch_slot(*waiting);
            }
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
pub(super) fn hash(words: impl ExactSizeIterator<Item = u64>) -> u32 {
    const ODD: [u64; 2] = [0x9E37_79B9_7F4A_7C15, 0xD6E8_FEB8_6659_FD93];
    let seed = (words.len() as u64).wrapping_mul(ODD[1]);
    let mixed = words.fold(seed, |mixed, word| {
        let product = u128::from(mixed ^ word) * u128::from(ODD[0]);
        product as u64 ^ (product >> 64) as u64
    });
    (mixed.wrapping_mul(ODD[1]) >> 32) as u32
}
