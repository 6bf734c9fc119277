//! The options that spread a run over several processes.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, value_parser};

use crate::cli::process::parse_seconds;

#[derive(Args, Clone)]
#[command(next_help_heading = "Several workers", group = ArgGroup::new("several"))]
pub struct WorkerOptions {
    /// Share the states among N processes on this machine
    #[arg(long, value_name = "N", group = "several", value_parser = value_parser!(u16).range(1..=64))]
    pub workers: Option<u16>,
    /// Share the states among the workers in FILE, one HOST[:PORT] to a line; run the same command on each
    #[arg(long, value_name = "FILE", group = "several")]
    pub hosts: Option<PathBuf>,
    /// Which of the hosts this is, from 0 [default: $OMPI_COMM_WORLD_RANK or $SLURM_PROCID]
    #[arg(long, value_name = "I", requires = "hosts", conflicts_with = "workers")]
    pub rank: Option<usize>,
    /// A file with the secret that the hosts share [default: the text of $EVALUATOR_SECRET]
    #[arg(long, value_name = "FILE", requires = "hosts", conflicts_with = "workers")]
    pub secret_file: Option<PathBuf>,
    /// Give up on a worker that has not joined after this long [default: 60]
    #[arg(long, value_name = "SECONDS", requires = "several", value_parser = parse_seconds)]
    pub start_timeout: Option<Duration>,
    /// Give up on a worker that has sent no heartbeat for this long [default: 20]
    #[arg(long, value_name = "SECONDS", requires = "several", value_parser = parse_seconds)]
    pub silence_timeout: Option<Duration>,
}
