//! The process around a command: its threads, its hard limits, its terminal, its output files, its children and its exit.

mod allocator;
pub mod children;
mod exhaustion;
pub mod model_output;
pub mod output;
mod progress;
mod resources;
mod session;
mod signals;
mod supervisor;
pub mod terminal;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use evaluator::Message;
use serde::{Deserialize, Serialize};

pub use allocator::reclaim_memory;
pub use progress::{Progress, Unit};
pub use resources::{Placement, Resources, Role, parse_seconds, seconds};
pub use session::{Session, explain_stop, report_stop};
pub use supervisor::supervise;

/// How a run ends. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RunStatus {
    Success,
    Unknown,
    Failure,
    Error,
}

static CADP_STATUSES: AtomicBool = AtomicBool::new(false);

/// From now on, exit with 0 for either verdict and with 1 for none.
pub fn use_cadp_statuses() {
    CADP_STATUSES.store(true, Relaxed);
}

impl RunStatus {
    /// The greatest of `statuses`, except that with CADP's codes a failure is ignored.
    /// It exits with 0 there, and must not hide another check's missing verdict.
    pub fn overall(statuses: impl IntoIterator<Item = Self>) -> Self {
        let counts = |status: &Self| *status != Self::Failure || !CADP_STATUSES.load(Relaxed);
        statuses.into_iter().filter(counts).max().unwrap_or(Self::Success)
    }

    fn code(self) -> i32 {
        match (self, CADP_STATUSES.load(Relaxed)) {
            (Self::Success, _) | (Self::Failure, true) => 0,
            (Self::Failure, false) | (_, true) => 1,
            (Self::Error, false) => 2,
            (Self::Unknown, false) => 3,
        }
    }
}

/// Locks `mutex` even if a thread panicked while it held it, since the run must still be reported.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The error that is reported after a panic.
pub fn internal_error() -> Message {
    Message::error("internal error")
        .help("this is a bug in evaluator: please report it, with the files that cause it")
}

/// Ends the process without freeing anything, and leaves no half-written file.
pub fn exit(status: RunStatus) -> ! {
    clean_up();
    let status = if terminal::has_failed() { RunStatus::Error } else { status };
    signal_hook::low_level::exit(status.code())
}

fn clean_up() {
    terminal::remove_progress_bar();
    // Another thread would report the children as lost.
    terminal::mute();
    output::discard_unfinished();
    children::end();
}
