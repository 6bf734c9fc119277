//! The options that bound what a run may spend.

use std::time::Duration;

use clap::{Args, value_parser};

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Resources")]
pub struct Resources {
    /// Give up, with UNKNOWN, once the whole run has taken this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    /// Give up at this much memory, such as 500M or 8G [default: 70% of what is at hand]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub max_memory: Option<u64>,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Name each phase on standard error as it starts
    #[arg(long)]
    pub verbose: bool,
}

/// Where this process stands among the workers of its run.
#[derive(Clone, Copy)]
pub struct Placement {
    pub role: Role,
    pub workers: usize,
    /// How many of them share the cores and the memory of this machine.
    pub processes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Rank 0, or the only process. It reports.
    Leader,
    /// Another rank of `--hosts`. It says only why the run has broken off, since rank 0 may not be able to.
    Follower,
    /// Another rank of `--workers`. It says nothing.
    Child,
}

impl Placement {
    pub const ALONE: Self = Self { role: Role::Leader, workers: 1, processes: 1 };
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    seconds(text.parse().unwrap_or(f64::NAN))
}

/// A time limit. Zero is refused, since elsewhere it means "at once" as often as "never".
pub fn seconds(number: f64) -> Result<Duration, &'static str> {
    let duration = Duration::try_from_secs_f64(number).ok().filter(|duration| !duration.is_zero());
    duration.ok_or("expected a number of seconds above 0, such as 90 or 0.5")
}

fn parse_size(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok().filter(|&bytes| bytes > 0);
    bytes.ok_or("expected a size, such as 500M or 8G")
}
