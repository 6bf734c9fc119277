//! Other people's models: two properties that fit any of them, on each `.aut` file under a folder.

use std::path::{Path, PathBuf};

use crate::process::{count_lines, evaluator, measure, median_of};
use crate::{Result, table};

/// Neither verdict is known beforehand, so each formula is true whatever its search finds.
const FORMULAS: [&str; 2] = [
    "if [ true* ] < true > true then true else < true* > [ true ] false end if",
    "[ true* ] (< true > @ or [ true ] -|)",
];

/// The files that are shown, the slowest first.
const SHOWN: usize = 10;

pub fn report(folder: &Path, runs: u32) -> Result<()> {
    let mut rows = Vec::new();
    for file in files_under(folder)? {
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let is_model = [".aut", ".aut.gz", ".aut.zst"].iter().any(|extension| name.ends_with(extension));
        let Some(Ok(model)) = is_model.then(|| evaluator::Explicit::read(&file, &Default::default())) else {
            continue;
        };
        let mut check = evaluator();
        check.arg(&file).args(FORMULAS.iter().flat_map(|formula| ["-e", formula]));
        let [ours, counting] =
            median_of(runs, || Ok([measure(&mut check, &[true; 2])?, count_lines(&file)?]))?;
        rows.push((name, model.transition_count(), ours, counting));
    }
    rows.sort_by_key(|&(_, _, ours, _)| std::cmp::Reverse(ours.time));
    table::start(
        &format!("The slowest of {} models", rows.len()),
        &["File", "Transitions", "Time", "`wc -l`"],
    );
    for (name, transitions, ours, counting) in rows.iter().take(SHOWN) {
        table::row(
            name,
            &transitions.to_string(),
            &[ours, counting].map(|cost| table::milliseconds(cost.time)),
        );
    }
    Ok(())
}

pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir().map_err(|error| format!("cannot read {}: {error}", folder.display()))? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_under(&path)? } else { vec![path] });
    }
    Ok(files)
}
