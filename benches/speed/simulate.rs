//! Random walks in a model that is too large to search, beside the search of a smaller instance.

use crate::cases::NO_DEADLOCK;
use crate::generated::Model;
use crate::table::{self, factor, judged, megabytes, milliseconds};
use crate::{Result, process};

const NAME: &str = "simulate/walks";
const VAST: &str = "scsi.plts n=8 nc=2";
const SEARCHED: &str = "scsi.plts n=5 nc=2";

/// The model has no deadlock, so each walk takes all its steps.
const WALKS: u64 = 5000;
const STEPS: u64 = 1000;

/// How much more a step may cost than a state of the search.
const ALLOWED_FACTOR: f64 = 10.0;

pub fn report(selects: impl Fn(&str, bool) -> bool, runs: u32) -> Result<()> {
    if !selects(NAME, false) {
        return Ok(());
    }
    let (mut command, searched) =
        (Model::automaton(VAST).command(Some("simulate")), Model::automaton(SEARCHED));
    command.args([
        "-e",
        NO_DEADLOCK.0,
        "--seed",
        "1",
        "--runs",
        &WALKS.to_string(),
        "--steps",
        &STEPS.to_string(),
    ]);
    command.stderr(std::process::Stdio::null());
    let mut walk = || -> Result<_> {
        let (cost, status) = process::observe(&mut command, |_| {})?;
        if status.code() == Some(3) { Ok(cost) } else { Err(format!("the walks ended with {status}").into()) }
    };
    let [search, cost] = process::median_of(runs, || Ok([searched.check(NO_DEADLOCK)?, walk()?]))?;
    let each = cost.time.as_nanos() as f64 / (WALKS * STEPS) as f64;
    let ratio = each * searched.size()?.states as f64 / search.time.as_nanos() as f64;
    let columns = ["Case", "Model", "Time", "Memory", "Per step", "Beside a state of a search"];
    table::start(&format!("{WALKS} walks of {STEPS} steps, median of {runs}"), &columns);
    let beside = judged(factor(ratio), ratio <= ALLOWED_FACTOR);
    table::row(
        NAME,
        VAST,
        &[milliseconds(cost.time), megabytes(cost.memory), format!("{each:.0} ns"), beside],
    );
    Ok(())
}
