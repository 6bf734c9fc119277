//! Runs a program and measures it.

use std::io::{self, BufRead, BufReader};
use std::mem::MaybeUninit;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::Result;

/// The unit of `ru_maxrss`, in bytes.
const RESIDENT_UNIT: u64 = if cfg!(target_os = "macos") { 1 } else { 1024 };

/// What a whole process took.
#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    /// The peak of resident memory in bytes, mapped pages included.
    pub memory: u64,
}

impl Cost {
    /// The best time and the worst memory of two runs.
    fn merge(self, other: Self) -> Self {
        Self { time: self.time.min(other.time), memory: self.memory.max(other.memory) }
    }

    pub fn times(self, other: Self) -> f64 {
        self.time.div_duration_f64(other.time)
    }
}

/// The costs of some rivals, each merged over `runs` rounds. They take turns in a round, so that noise falls on all.
pub fn best_of<const N: usize>(runs: u32, mut round: impl FnMut() -> Result<[Cost; N]>) -> Result<[Cost; N]> {
    (1..runs).try_fold(round()?, |best, _| {
        let next = round()?;
        Ok(std::array::from_fn(|rival| best[rival].merge(next[rival])))
    })
}

/// The program that is measured.
pub fn evaluator() -> Command {
    Command::new(env!("CARGO_BIN_EXE_evaluator"))
}

/// The cost of merely reading `file`.
pub fn count_lines(file: &Path) -> Result<Cost> {
    measure(Command::new("wc").arg("-l").arg(file), &[])
}

/// Runs `command`, whose output must have the verdicts `expected`, in order.
pub fn measure(command: &mut Command, expected: &[bool]) -> Result<Cost> {
    let mut verdicts = Vec::new();
    let (cost, status) = observe(command, |line| {
        if line.starts_with(b"TRUE") || line.starts_with(b"FALSE") {
            verdicts.push(line[0] == b'T');
        }
    })?;
    if verdicts != expected || !matches!(status.code(), Some(0 | 1)) {
        return Err(format!("{command:?} gave {verdicts:?} and {status}, where {expected:?} is right").into());
    }
    Ok(cost)
}

/// Runs `command`, and shows `visit` each line of its output.
pub fn observe(command: &mut Command, mut visit: impl FnMut(&[u8])) -> Result<(Cost, ExitStatus)> {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let (mut output, mut line) = (BufReader::new(child.stdout.take().expect("a pipe")), Vec::new());
    while output.read_until(b'\n', &mut line)? > 0 {
        visit(&line);
        line.clear();
    }
    let (status, memory) = wait(child.id())?;
    Ok((Cost { time: start.elapsed(), memory }, status))
}

/// Waits for a child, and gives its peak memory, which the standard library does not.
fn wait(child: u32) -> io::Result<(ExitStatus, u64)> {
    let (mut status, mut usage) = (0, MaybeUninit::<libc::rusage>::uninit());
    // SAFETY: both pointers are valid for writes, and `wait4` fills `usage` unless it fails.
    let usage = unsafe {
        if libc::wait4(child as libc::pid_t, &mut status, 0, usage.as_mut_ptr()) < 0 {
            return Err(io::Error::last_os_error());
        }
        usage.assume_init()
    };
    Ok((ExitStatus::from_raw(status), usage.ru_maxrss as u64 * RESIDENT_UNIT))
}

/// The standard output of `command`, which must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("{command:?} ended with {}", output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
