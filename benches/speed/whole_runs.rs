//! The main table: whole runs of the binary beside `wc -l`.

use std::path::Path;
use std::process::{Command, Stdio};

use evaluator::Logic;

use crate::Result;
use crate::cases::{Case, Input, Target};
use crate::inputs::{self, Cache};
use crate::process::{self, Cost};
use crate::table::{self, factor, judged, megabytes, milliseconds};

/// How much more a transition may cost in a model that is ten times as large.
pub const ALLOWED_GROWTH: f64 = 2.0;

pub fn report(cases: &[&Case], cache: &Cache, runs: u32) -> Result<()> {
    let columns = [
        "Case",
        "Model",
        "Transitions",
        "Time",
        "`wc -l`",
        "Ratio",
        "Target",
        "Memory",
        "Per transition",
        "Growth",
    ];
    table::start(&format!("Whole runs, median of {runs}"), &columns);
    for case in cases {
        let mut smaller: Option<[f64; 2]> = None;
        for recipe in case.models {
            let transitions = inputs::size(&cache.model(recipe, "aut")?)?.transitions;
            let (ours, counting) = measure(case, recipe, cache, runs)?;
            let each =
                [ours.time.as_nanos() as f64, ours.memory as f64].map(|total| total / transitions as f64);
            let growth = smaller.replace(each).map(|before| {
                let [time, memory] = [each[0] / before[0], each[1] / before[1]];
                judged(format!("{}, {}", factor(time), factor(memory)), time.max(memory) <= ALLOWED_GROWTH)
            });
            let targets: Vec<_> = case.targets.iter().map(|target| judge(target, ours, counting)).collect();
            let figures = [
                transitions.to_string(),
                milliseconds(ours.time),
                milliseconds(counting.time),
                factor(ours.times(counting)),
                targets.join(", "),
                megabytes(ours.memory),
                format!("{:.0} ns, {:.0} B", each[0], each[1]),
                growth.unwrap_or_default(),
            ];
            table::row(case.name, recipe, &figures);
        }
    }
    println!(
        "\n`wc -l` reads the uncompressed file. Growth compares the time and the memory per transition with the row above."
    );
    Ok(())
}

fn judge(target: &Target, ours: Cost, counting: Cost) -> String {
    match *target {
        Target::Ratio(most) => judged(format!("{most}x"), ours.times(counting) <= most),
        Target::Time(most) => judged(milliseconds(most), ours.time <= most),
        Target::Memory(most) => judged(megabytes(most), ours.memory <= most),
    }
}

/// The costs of `evaluator` and of `wc -l`.
pub fn measure(case: &Case, recipe: &str, cache: &Cache, runs: u32) -> Result<(Cost, Cost)> {
    let plain = cache.model(recipe, "aut")?;
    let file = if let Input::Compressed(extension) = case.input {
        cache.model(recipe, extension)?
    } else {
        plain.clone()
    };
    let [counting, ours] =
        process::median_of(runs, || Ok([process::count_lines(&plain)?, check(case, &file, cache)?]))?;
    Ok((ours, counting))
}

fn check(case: &Case, file: &Path, cache: &Cache) -> Result<Cost> {
    let mut command = process::evaluator();
    // A formula whose actions miss the labels would hold, and fast.
    command.arg("--deny-warnings");
    let mut feeder = None;
    if matches!(case.input, Input::Pipe) {
        let cat = feeder.insert(Command::new("cat").arg(file).stdout(Stdio::piped()).spawn()?);
        command.arg("-").stdin(cat.stdout.take().expect("a pipe"));
    } else {
        command.arg(file);
    }
    for (formula, _) in case.properties {
        command.args([if case.logic == Logic::Ltl { "--ltl" } else { "-e" }, formula]);
    }
    for (name, value) in case.constants {
        command.args(["-D", &format!("{name}={value}")]);
    }
    if case.writes_diagnostic {
        command.arg("--diag").arg(cache.path("diagnostic.aut"));
    }
    let cost = process::measure(&mut command, &case.verdicts())?;
    feeder.map(|mut cat| cat.wait()).transpose()?;
    Ok(cost)
}
