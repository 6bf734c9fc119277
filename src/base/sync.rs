//! What the concurrent structures are made of. `tests/concurrency.rs` compiles those with a model checker's versions.

pub(crate) use std::sync::atomic::{AtomicU32, AtomicU64};
pub(crate) use std::sync::{Mutex, RwLock, RwLockReadGuard};
pub(crate) use std::thread::yield_now;

/// Cells that are zero. A large array of them takes memory only as it is used, and each thread takes its own page faults.
pub(crate) fn zeroed_cells(count: usize) -> Vec<AtomicU32> {
    // SAFETY: an atomic integer has the layout of an integer, for which zero is a value.
    let cells = unsafe { Box::<[AtomicU32]>::new_zeroed_slice(count).assume_init() }.into_vec();
    super::memory::prefer_huge_pages(&cells);
    cells
}
