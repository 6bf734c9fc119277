//! `evaluator cover` on published benchmarks, which are other people's files and so not in this repository.

use std::path::Path;
use std::time::Duration;

use crate::folder::files_under;
use crate::process::{Cost, evaluator, measure, median_of};
use crate::{Result, table};

const TARGET_EACH: Duration = Duration::from_secs(1);
const TARGET_ALL: Duration = Duration::from_secs(5);

/// The published verdicts, by file name: 30 nets of mist, 7 of qcover, and 3 channel systems of McScM.
const SAFE: &str = "basicME csm fms mesh2x2 mesh3x2 multipool MultiME pingpong lamport newdekker newrtp peterson
    read-write efm CSMbroad MOESI german Javasanserreur consprod consprod2 transthesis delegatebuffer examplelea
    queuedbusyflag parikh__should_already_be_initialized__depth_0 pipe__single_message_in_mailbox__depth_0
    rand_cas_vs_satabs.2 ABP_safe";
const UNSAFE: &str = "pncsacover kanban leabasicapproach pncsasemiliv Java simplejavaexample
    stutter__we_abhorr_as__depth_0 unsafe_send__sending_to_non-pid__depth_0 constants_vf_satabs.1
    peterson_vs_satabs.1 ABP_unsafe_cexample_len1 ABP_unsafe_cexample_len2";

/// Times each file, wherever it is under `folder`. Fails if one is missing or gets another verdict.
pub fn report(folder: &Path, runs: u32) -> Result<()> {
    let (mut files, mut total) = (files_under(folder)?, Duration::ZERO);
    files.retain(|file| evaluator::cover::Format::of(file).is_some());
    table::start("Coverability", &["File", "Verdict", "Time", "Memory"]);
    for (names, is_safe) in [(SAFE, true), (UNSAFE, false)] {
        for name in names.split_whitespace() {
            let file = files.iter().find(|file| file.file_stem().is_some_and(|stem| stem == name));
            let file = file
                .ok_or_else(|| format!("there is no {name}.spec or {name}.scm under {}", folder.display()))?;
            let mut command = evaluator();
            command.args(["cover", "--allow", "repeated-update", "--timeout", "60"]).arg(file);
            let [Cost { time, memory, .. }] = median_of(runs, || Ok([measure(&mut command, &[is_safe])?]))?;
            let figures =
                [table::judged(table::milliseconds(time), time <= TARGET_EACH), table::megabytes(memory)];
            table::row(name, if is_safe { "TRUE" } else { "FALSE" }, &figures);
            total += time;
        }
    }
    println!("\nAll files: {}", table::judged(table::milliseconds(total), total <= TARGET_ALL));
    Ok(())
}
