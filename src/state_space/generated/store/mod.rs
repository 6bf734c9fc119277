//! The state store: a concurrent hash set that gives each distinct state a number. The locking scheme is our own.
//!
//! Invariant: the numbers are 0, 1, 2 and so on without gaps, and two states have the same number exactly if they have
//! the same words. States are stored whole, so a hash collision cannot merge two.
//!
//! Threads look up and add their batches in parallel, under a shared lock that only growth takes for itself. A thread
//! reserves the slots for the states that it did not find, takes as many numbers, and then fills the slots. Only the
//! counters of the numbers are under a mutex. A lookup takes expected time linear in the words of the state, and so does
//! an addition, amortised.

mod batch;
mod tables;

use std::sync::PoisonError;

use super::steps::Width;
use crate::base::message::{Message, Result};
use crate::base::sync::{Mutex, RwLock, RwLockReadGuard, yield_now};
use tables::{StoreSize, Tables};

pub(super) use batch::LookupBatch;

/// The index has at most 2³² slots, and keeps some of them empty.
pub(super) const MAX_GENERATED_STATES: usize = 1 << 31;

pub(super) struct Store {
    /// Locked for writing only to grow.
    tables: RwLock<Tables>,
    counters: Mutex<Counters>,
    max_states: usize,
}

#[derive(Default)]
struct Counters {
    /// The states that have a number.
    used: StoreSize,
    /// Those, and all that threads may be about to add. The tables have room for them.
    promised: StoreSize,
    has_refused: bool,
}

impl Store {
    pub fn new(max_states: usize) -> Self {
        Self { tables: RwLock::new(Tables::new()), counters: Mutex::default(), max_states }
    }

    /// Access to the states. The store cannot grow while this is held.
    pub fn read(&self) -> RwLockReadGuard<'_, Tables> {
        self.tables.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The number of states. It waits until those that are being added can be read.
    pub fn count(&self) -> usize {
        let _tables = self.tables.write().unwrap_or_else(PoisonError::into_inner);
        self.counters(|counters| counters.used.states)
    }

    /// Whether it has refused a state because of its limit.
    pub fn is_full(&self) -> bool {
        self.counters(|counters| counters.has_refused)
    }

    fn counters<T>(&self, work: impl FnOnce(&mut Counters) -> T) -> T {
        work(&mut self.counters.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Gives each hashed transition of `batch` its target's number, and stores the targets that are new.
    #[inline(always)]
    pub fn number<'a>(
        &'a self,
        mut tables: RwLockReadGuard<'a, Tables>,
        batch: &mut LookupBatch,
        width: Width,
    ) -> Result<()> {
        loop {
            let wanted = batch.look_up(&tables, width);
            if wanted.states == 0 {
                return Ok(());
            }
            let room = self.counters(|counters| {
                let needed = counters.promised + wanted;
                tables.can_hold(needed, width).then(|| counters.promised = needed).ok_or(needed)
            });
            let Err(needed) = room else { return self.add_missing(&tables, batch, wanted, width) };
            drop(tables);
            self.grow(needed, width);
            tables = self.read();
        }
    }

    /// Adds the targets that `batch` has missed, for which there is the `promised` room.
    #[inline(always)]
    fn add_missing(
        &self,
        tables: &Tables,
        batch: &mut LookupBatch,
        mut promised: StoreSize,
        width: Width,
    ) -> Result<()> {
        let mut outcome = Ok(());
        // A state that finds a reserved slot in its way tries again. A thread never waits while it has a reservation.
        while batch.has_missing() && outcome.is_ok() {
            match batch.reserve_slots(tables, width) {
                StoreSize { states: 0, .. } if batch.has_missing() => yield_now(),
                StoreSize { states: 0, .. } => {}
                new => {
                    let first = self.counters(|counters| counters.take(new, self.max_states));
                    batch.fill_slots(tables, first, width);
                    outcome = first
                        .map(|_| promised = promised - new)
                        .ok_or_else(|| too_many_states(self.max_states).into());
                }
            }
        }
        self.counters(|counters| counters.promised = counters.promised - promised);
        outcome
    }

    #[cold]
    fn grow(&self, needed: StoreSize, width: Width) {
        let mut tables = self.tables.write().unwrap_or_else(PoisonError::into_inner);
        tables.grow(needed, self.counters(|counters| counters.used.states), width);
    }
}

impl Counters {
    /// Where `new` states go, unless there would be more than `max_states`.
    fn take(&mut self, new: StoreSize, max_states: usize) -> Option<StoreSize> {
        let after = self.used + new;
        self.has_refused |= after.states > max_states;
        (after.states <= max_states).then(|| std::mem::replace(&mut self.used, after))
    }
}

#[cold]
fn too_many_states(limit: usize) -> Message {
    Message::error(format!("the model has more states than the limit of {limit}"))
        .help("check a smaller instance")
}
