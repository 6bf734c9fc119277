//! A worker that cannot go on ends the run everywhere, with its name and without a verdict.

use std::os::unix::process::ExitStatusExt;

use rustix::process::{Signal, kill_process, kill_process_group};

use crate::{Process, Site, wait_for};

const SEARCH: &str = "endless.plts --verbose";

/// Three hosts in the middle of a search.
fn searching(site: &Site, options: &str) -> [Process; 3] {
    let ranks = site.start_ranks([&*format!("{SEARCH} {options}"); 3]);
    ranks[0].reach("checking");
    ranks
}

/// The same on one machine.
fn searching_here(site: &Site, options: &str) -> Process {
    let parent = site.start(&format!("{SEARCH} --workers 3 {options}"));
    parent.reach("checking");
    assert_eq!(parent.children().len(), 2);
    parent
}

#[test]
fn all_name_a_worker_that_is_killed() {
    for victim in [0, 2] {
        let site = Site::with_hosts(3);
        let mut ranks = Vec::from(searching(&site, ""));
        drop(ranks.remove(victim));
        for rank in ranks {
            rank.end().refuses(&format!("{} is lost", site.name(victim)));
        }
    }
}

#[test]
fn a_loss_completes_the_reports_with_errors() {
    let site = Site::with_hosts(3);
    let [first, second, _third] = searching(&site, "--json -e '[ true* ] true' -e '[ true* ] < a > true'");
    drop(second);
    let report = first.end().exits(2).json();
    assert_eq!(report["results"][1]["verdict"], "ERROR");
    assert_eq!(report["results"][1]["error"]["message"], format!("{} is lost", site.name(1)));
}

#[test]
fn a_loss_ends_a_worker_that_is_busy() {
    let site = Site::with_hosts(2);
    // Rank 0 waits for ever to write its evidence to a pipe that nobody reads.
    site.script("mkfifo stalled.aut").end().exits(0);
    let [first, second] = site.start_ranks(["grid.plts -e false --diag stalled.aut --verbose"; 2]);
    first.reach("checking");
    std::thread::sleep(std::time::Duration::from_secs(1));
    drop(second);
    first.end().refuses(&format!("{} is lost", site.name(1)));
}

#[test]
fn all_name_a_worker_that_falls_silent() {
    let site = Site::with_hosts(3);
    let [first, second, third] = searching(&site, "--silence-timeout 6");
    kill_process(second.pid(), Signal::STOP).unwrap();
    for rank in [first, third] {
        rank.end().refuses(&format!("{} has been silent for 6 s", site.name(1)));
    }
    kill_process(second.pid(), Signal::CONT).unwrap();
    second.end().exits(2).prints_only("");
}

#[test]
fn all_name_a_worker_that_runs_out_of_memory() {
    let site = Site::with_hosts(3);
    for command in ["endless.plts", "info endless.plts"] {
        let ranks = site.start_ranks([command, command, &format!("{command} --max-memory 60M")]);
        let name = format!("{} has run out of memory", site.name(2));
        assert_eq!(ranks.map(|rank| rank.end().exits(3).says(&name).out), ["UNKNOWN\n", "", ""]);
    }
}

#[test]
fn all_name_a_worker_to_which_the_system_refuses_memory() {
    let site = Site::with_hosts(2);
    let [first, second] = site.start_ranks([SEARCH; 2]);
    first.reach("checking");
    let nothing_more = rustix::process::Rlimit { current: Some(1), maximum: Some(1) };
    rustix::process::prlimit(Some(second.pid()), rustix::process::Resource::As, nothing_more).unwrap();
    // If it has no memory left to say why it ends, it is lost.
    let run = first.end().says(&site.name(1));
    assert!(matches!((run.status.code(), &*run.out), (Some(3), "UNKNOWN\n") | (Some(2), "")), "{}", run.err);
}

#[test]
fn the_time_limit_of_one_worker_stops_all() {
    let site = Site::with_hosts(2);
    let [first, second] = site.start_ranks(["endless.plts", "endless.plts --timeout 6"]);
    first.end().exits(3).prints_only("UNKNOWN\n").says("the time limit was reached");
    second.end().exits(3).prints_only("");
}

#[test]
fn all_name_a_host_that_is_interrupted() {
    let site = Site::with_hosts(3);
    let [first, second, third] = searching(&site, "");
    kill_process(second.pid(), Signal::TERM).unwrap();
    assert_eq!(second.end().status.signal(), Some(Signal::TERM.as_raw()));
    for rank in [first, third] {
        rank.end().exits(3).says(&format!("{} was interrupted", site.name(1)));
    }
}

#[test]
fn a_child_that_is_killed_or_stopped_takes_the_others_with_it() {
    for (signal, error) in [(Signal::KILL, " is lost"), (Signal::STOP, " has been silent")] {
        let site = Site::new();
        let mut parent = searching_here(&site, "--silence-timeout 6");
        kill_process(parent.children()[0], signal).unwrap();
        assert_eq!(parent.wait().refuses(error).err.matches("error").count(), 1);
        assert!(parent.children().is_empty() && site.is_tidy());
    }
}

#[test]
fn ctrl_c_leaves_nothing_behind_and_blames_nobody() {
    let site = Site::new();
    let mut parent = searching_here(&site, "");
    kill_process_group(parent.pid(), Signal::INT).unwrap();
    let run = parent.wait().prints_only("");
    assert!(run.status.signal() == Some(Signal::INT.as_raw()) && !run.err.contains("worker "), "{}", run.err);
    assert!(parent.children().is_empty() && site.is_tidy());
}

#[test]
fn sigkill_of_rank_0_leaves_nothing_behind_even_at_the_start() {
    for is_early in [false, true] {
        let site = Site::new();
        let mut parent =
            if is_early { site.start(&format!("{SEARCH} --workers 8")) } else { searching_here(&site, "") };
        wait_for("a child", || parent.children().pop());
        kill_process(parent.pid(), Signal::KILL).unwrap();
        parent.wait();
        wait_for("the children to end", || parent.children().is_empty().then_some(()));
        assert!(site.is_tidy());
    }
}
