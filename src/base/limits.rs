//! Bounds on time and memory, which every search polls.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use rustix::process::{Resource, getrlimit};
use serde::{Deserialize, Serialize};
use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use super::memory::page_size;

/// Asking for the resident size takes some microseconds, so each thread waits this long between two probes.
const PROBE_INTERVAL: Duration = Duration::from_millis(4);

/// The default limit never stops a process below this size. A short run thus avoids the cost of measuring the machine.
const ALWAYS_AFFORDABLE: u64 = 16 << 20;

/// The default limit, in percent of the available memory. The rest is a margin for a table that doubles
/// between two polls.
const SAFE_SHARE: u64 = 70;

/// The limit that ended a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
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
    /// The resident size of the process, in bytes, at which to give up. By default, a safe share
    /// of what the machine or the container has.
    pub max_memory: Option<u64>,
    /// Set it, from any thread, to end the run.
    pub interrupt: Arc<AtomicBool>,
    /// The work done so far: bytes while a model is read, boolean variables while it is checked, and the states
    /// expanded while it is summarised or written.
    pub progress: Arc<AtomicU64>,
}

impl Limits {
    /// Records `work` more units of progress, and fails if a limit is reached.
    /// Meant to be called every 0.1 to 10 ms of work.
    pub fn poll(&self, work: u64) -> Result<(), Stop> {
        thread_local! {
            static NEXT_PROBE: Cell<Option<Instant>> = const { Cell::new(None) };
        }
        self.progress.fetch_add(work, Relaxed);
        if self.interrupt.load(Relaxed) {
            return Err(Stop::Interrupted);
        }
        let now = Instant::now();
        if self.deadline.is_some_and(|deadline| now >= deadline) {
            return Err(Stop::Time);
        }
        if NEXT_PROBE.get().is_none_or(|next| now >= next) {
            if self.memory_use() > 1.0 {
                return Err(Stop::Memory);
            }
            NEXT_PROBE.set(Some(now + PROBE_INTERVAL));
        }
        Ok(())
    }

    /// The memory limit in force, in bytes.
    pub fn memory_limit(&self) -> u64 {
        static DEFAULT: LazyLock<u64> = LazyLock::new(|| Limits::default_memory(1));
        self.max_memory.unwrap_or_else(|| *DEFAULT)
    }

    /// The memory that is safe for each of so many `processes` on this machine.
    pub fn default_memory(processes: usize) -> u64 {
        available_memory(processes.max(1) as u64) / 100 * SAFE_SHARE
    }

    /// The resident size of the process as a fraction of [`Limits::memory_limit`], or 0 while the
    /// process is too small for the default limit to matter.
    pub fn memory_use(&self) -> f64 {
        match resident_size() {
            ..ALWAYS_AFFORDABLE if self.max_memory.is_none() => 0.0,
            resident => resident as f64 / self.memory_limit() as f64,
        }
    }
}

/// Every search asks for this. Where Linux's `statm` exists, reading it is several times quicker than `sysinfo`,
/// which reads more files for the same number.
fn resident_size() -> u64 {
    let pages = || std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').nth(1)?.parse::<u64>().ok();
    pages().map(|pages| pages * page_size() as u64).or_else(|| own_process(Process::memory)).unwrap_or(0)
}

/// What `read` takes from a fresh description of this process.
fn own_process<T>(read: impl FnOnce(&Process) -> T) -> Option<T> {
    // Only the first refresh of a `System` is slow, so each thread keeps its own.
    thread_local!(static SYSTEM: RefCell<Option<System>> = RefCell::new(System::new().ok()));
    SYSTEM.with_borrow_mut(|system| {
        let (system, pid) = (system.as_mut()?, sysinfo::get_current_pid().ok()?);
        let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, memory);
        system.process(pid).map(read)
    })
}

/// How large each of several `processes` can grow: the least that the machine, the control group and `ulimit` allow.
/// Only the first two are shared.
fn available_memory(processes: u64) -> u64 {
    let machine = || {
        let mut system = System::new().ok()?;
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        (system.total_memory() > 0).then(|| system.available_memory() + resident_size())
    };
    // The group's `free_memory` would be too low, since it counts the reclaimable page cache as used.
    let group = own_process(Process::cgroup_limits).flatten();
    let container = group.map(|group| group.total_memory.saturating_sub(group.rss) + resident_size());
    // `ulimit` also counts stacks and spare capacity, which are not resident. A third is set aside for those.
    let ulimit = |resource| getrlimit(resource).current.map(|bytes| bytes / 3 * 2);
    let share = |bytes: u64| bytes / processes;
    let bounds = [machine().map(share), container.map(share), ulimit(Resource::As), ulimit(Resource::Data)];
    bounds.into_iter().flatten().min().unwrap_or(u64::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_to_measure_the_resident_size_see_touched_memory() {
        let touched = std::hint::black_box(vec![1_u8; 32 << 20]);
        for size in [resident_size(), own_process(Process::memory).unwrap()] {
            assert!((touched.len() as u64..1 << 36).contains(&size), "{size}");
        }
    }
}
