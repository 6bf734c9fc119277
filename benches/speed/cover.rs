//! `evaluator cover` on published benchmarks, which are other people's files and so not in this repository.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::folder::files_under;
use crate::process::{Cost, evaluator, measure, median_of};
use crate::{Result, table};

/// The published verdicts, by file name: 30 nets of mist, 7 of qcover, and 3 channel systems of McScM.
const SAFE: &str = "basicME csm fms mesh2x2 mesh3x2 multipool MultiME pingpong lamport newdekker newrtp peterson
    read-write efm CSMbroad MOESI german Javasanserreur consprod consprod2 transthesis delegatebuffer examplelea
    queuedbusyflag parikh__should_already_be_initialized__depth_0 pipe__single_message_in_mailbox__depth_0
    rand_cas_vs_satabs.2 ABP_safe";
const UNSAFE: &str = "pncsacover kanban leabasicapproach pncsasemiliv Java simplejavaexample
    stutter__we_abhorr_as__depth_0 unsafe_send__sending_to_non-pid__depth_0 constants_vf_satabs.1
    peterson_vs_satabs.1 ABP_unsafe_cexample_len1 ABP_unsafe_cexample_len2";

/// Four large nets of qcover, which a backward search alone does not decide in time.
const HARD_SAFE: &str = "bingham_h250_attic";
const HARD_UNSAFE: &str =
    "Boop_simple_vf_satabs.2 double_lock_p1_vs_satabs.2 howait__all_workers_finished_if_wait_over__depth_1";

/// A set of files, and the targets for one of them and for all.
struct Suite {
    title: &'static str,
    safe: &'static str,
    not_safe: &'static str,
    each: Duration,
    all: Duration,
}

const SUITES: [Suite; 2] = [
    Suite {
        title: "Coverability",
        safe: SAFE,
        not_safe: UNSAFE,
        each: Duration::from_secs(1),
        all: Duration::from_secs(5),
    },
    Suite {
        title: "Hard nets",
        safe: HARD_SAFE,
        not_safe: HARD_UNSAFE,
        each: Duration::from_secs(3),
        all: Duration::from_secs(12),
    },
];

/// Times each suite that has a file anywhere under `folder`. Fails if another of its files is missing, or if
/// one gets the wrong verdict.
pub fn report(folder: &Path, runs: u32) -> Result<()> {
    let mut files = files_under(folder)?;
    files.retain(|file| evaluator::cover::Format::of(file).is_some());
    let find = |name: &str| files.iter().find(|file| file.file_stem().is_some_and(|stem| stem == name));
    let is_present = |suite: &&Suite| {
        [suite.safe, suite.not_safe]
            .iter()
            .flat_map(|names| names.split_whitespace())
            .any(|name| find(name).is_some())
    };
    let present: Vec<&Suite> = SUITES.iter().filter(is_present).collect();
    if present.is_empty() {
        return Err(format!("none of the published problems is under {}", folder.display()).into());
    }
    present.into_iter().try_for_each(|suite| time(suite, &find, folder, runs))
}

fn time<'a>(
    suite: &Suite,
    find: &dyn Fn(&str) -> Option<&'a PathBuf>,
    folder: &Path,
    runs: u32,
) -> Result<()> {
    let mut total = Duration::ZERO;
    table::start(suite.title, &["File", "Verdict", "Time", "Memory"]);
    for (names, is_safe) in [(suite.safe, true), (suite.not_safe, false)] {
        for name in names.split_whitespace() {
            let file = find(name)
                .ok_or_else(|| format!("there is no {name}.spec or {name}.scm under {}", folder.display()))?;
            let mut command = evaluator();
            command.args(["cover", "--allow", "repeated-update", "--timeout", "60"]).arg(file);
            let [Cost { time, memory, .. }] = median_of(runs, || Ok([measure(&mut command, &[is_safe])?]))?;
            let figures =
                [table::judged(table::milliseconds(time), time <= suite.each), table::megabytes(memory)];
            table::row(name, if is_safe { "TRUE" } else { "FALSE" }, &figures);
            total += time;
        }
    }
    println!("\nAll files: {}", table::judged(table::milliseconds(total), total <= suite.all));
    Ok(())
}
