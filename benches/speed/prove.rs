//! `evaluator prove` on the protocols in `models/`, z3's time included.

use std::time::Duration;

use crate::generated::Model;
use crate::{Result, process, table};

const TARGET: Duration = Duration::from_secs(5);

const PROTOCOLS: [(&str, bool); 8] = [
    ("qlock", true),
    ("bakery", true),
    ("ring", true),
    ("lock_server", true),
    ("two_phase_commit", true),
    ("leader_election", true),
    ("qlock_broken", false),
    ("bakery_broken", false),
];

pub fn report(selects: impl Fn(&str, bool) -> bool, runs: u32) -> Result<()> {
    table::start(&format!("Proofs, median of {runs}"), &["Case", "Verdict", "Time"]);
    for (protocol, holds) in PROTOCOLS {
        let name = format!("prove/{protocol}");
        if selects(&name, false) {
            let mut command = Model::automaton(&format!("{protocol}.plts")).command(Some("prove"));
            let [cost] = process::median_of(runs, || Ok([process::measure(&mut command, &[holds])?]))?;
            let time = table::judged(table::milliseconds(cost.time), cost.time <= TARGET);
            table::row(&name, if holds { "TRUE" } else { "FALSE" }, &[time]);
        }
    }
    Ok(())
}
