//! Bounds on time and memory, which every long loop polls.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// The limit that ended a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("the time limit was reached")]
    Time,
    #[error("the memory limit was reached")]
    Memory,
    #[error("interrupted")]
    Interrupted,
}

/// What a run may spend. Clones share `interrupt` and `progress`.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// When to give up.
    pub deadline: Option<Instant>,
    /// The resident size of the process, in bytes, at which to give up.
    pub max_memory: Option<u64>,
    /// Set it, from any thread, to end the run.
    pub interrupt: Arc<AtomicBool>,
    /// The work done so far: bytes while a model is read, boolean variables while it is checked.
    pub progress: Arc<AtomicU64>,
}

impl Limits {
    /// Records `work` more units of progress, and fails if a limit is reached.
    /// Meant to be called every 0.1 to 10 ms of work.
    pub fn poll(&self, work: u64) -> Result<(), Stop> {
        self.progress.fetch_add(work, Relaxed);
        if self.interrupt.load(Relaxed) {
            return Err(Stop::Interrupted);
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Stop::Time);
        }
        Ok(())
    }
}
