//! The signals that end the process, which are caught so that it can remove its temporary files first.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use signal_hook::consts::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};

/// Returns where the number of a signal that asks the process to end will appear.
pub fn catch() -> Arc<AtomicUsize> {
    let caught = Arc::new(AtomicUsize::new(0));
    // A run under `nohup` must go on ignoring SIGHUP.
    let others = [SIGHUP, SIGQUIT, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU]
        .into_iter()
        .filter(|&signal| !is_ignored(signal));
    for signal in [SIGINT, SIGTERM].into_iter().chain(others) {
        let _ = signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize);
    }
    // Once caught, a file that outgrows `ulimit -f` is an ordinary write error.
    let _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
    caught
}

pub fn ignore_interrupt() {
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(SIGINT, libc::SIG_IGN) };
}

fn is_ignored(signal: c_int) -> bool {
    let mut action = MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: without a new action the call only fills in the present one, and zeros are a valid action too.
    unsafe {
        libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr());
        action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}
