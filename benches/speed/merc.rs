//! MERC beside `evaluator`, on the same files and with the same expected verdicts.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cases::Case;
use crate::inputs::Cache;
use crate::table::{self, factor, megabytes, milliseconds};
use crate::{Result, process, whole_runs};

pub fn report(cases: &[&Case], cache: &Cache, driver: &Path, runs: u32) -> Result<()> {
    let columns =
        ["Case", "Model", "Verdict of both", "Time", "MERC's time", "Ratio", "Memory", "MERC's memory"];
    table::start(&format!("Beside MERC: median of {runs}, against one run"), &columns);
    for case in cases {
        let Some(formula) = case.in_mcrl2 else { continue };
        for recipe in case.models {
            // MERC reads only mCRL2's style of labels.
            let recipe = format!("{recipe} --mcrl2");
            let (ours, _) = whole_runs::measure(case, &recipe, cache, runs)?;
            let verdicts = case.verdicts();
            let theirs = process::measure(
                Command::new(driver).arg(cache.model(&recipe, "aut")?).arg(formula),
                &verdicts,
            )?;
            let figures = [
                verdicts[0].to_string().to_uppercase(),
                milliseconds(ours.time),
                milliseconds(theirs.time),
                factor(theirs.times(ours)),
                megabytes(ours.memory),
                megabytes(theirs.memory),
            ];
            table::row(case.name, &recipe, &figures);
        }
    }
    Ok(())
}

pub fn build_driver(cache: &Cache) -> Result<PathBuf> {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/merc/Cargo.toml");
    let target = cache.path("merc");
    let mut cargo = Command::new(env!("CARGO"));
    process::output(
        cargo.args(["build", "--release", "--manifest-path"]).arg(manifest).arg("--target-dir").arg(&target),
    )?;
    Ok(target.join("release/merc-driver"))
}
