//! Running out of memory ends in UNKNOWN, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::Status;

/// Time for the supervisor to report, which takes memory too and so may never happen.
const TIME_TO_REPORT: Duration = Duration::from_secs(3);

static EXHAUSTED: AtomicBool = AtomicBool::new(false);

/// Whether the system has refused an allocation.
pub fn is_exhausted() -> bool {
    EXHAUSTED.load(Relaxed)
}

/// Hands the freed memory back, so that the resident size says what is still in use.
pub fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call has no precondition, and takes the allocator's own locks.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Keeps glibc from reserving 64 MB of addresses for each thread, where addresses are rationed.
pub fn share_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: any count of arenas is valid, at any time.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: every call goes to the system allocator unchanged, and its result comes back unchanged.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's guarantees are the ones that `System` needs.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        wait_for_the_end();
    }
    block
}

/// Allocates nothing.
#[cold]
fn wait_for_the_end() -> ! {
    EXHAUSTED.store(true, Relaxed);
    std::thread::sleep(TIME_TO_REPORT);
    let _ = std::io::stderr().write_all(b"no verdict: the system has no more memory to give\n");
    signal_hook::low_level::exit(Status::Unknown.code())
}
