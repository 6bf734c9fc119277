//! Runs that a limit or a signal ends.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::{DIVERGES, Folder, Run};

#[test]
fn a_diverging_formula_stops_and_names_its_parameter() {
    let folder = Folder::new();
    folder.check("machine.aut --timeout 1", DIVERGES).exits(3).prints_only("UNKNOWN\n").says("time limit");
    let run = folder.check("machine.aut --max-memory 60M", DIVERGES);
    run.exits(3).prints_only("UNKNOWN\n").says("memory limit").says("`count`");
}

#[test]
fn a_greedy_property_does_not_cost_the_others_their_verdicts() {
    let folder = Folder::new();
    folder.write("greedy.mcl", DIVERGES);
    let run = folder.run("machine.aut greedy.mcl holds.mcl --max-memory 60M").exits(3);
    run.prints_only("UNKNOWN  greedy.mcl\nTRUE     holds.mcl\n");
    folder.run("machine.aut greedy.mcl fails.mcl --max-memory 60M --threads 1").exits(1);
}

#[test]
fn the_timeout_holds_while_standard_input_is_stalled() {
    let folder = Folder::new();
    for words in ["- holds.mcl", "machine.aut /dev/stdin", "info -", "generate - -o m.aut"] {
        let (reader, _writer) = std::io::pipe().unwrap();
        let output = folder.command(&format!("{words} --timeout 0.1")).stdin(reader).output().unwrap();
        Run::from(output).exits(3).prints_only("UNKNOWN\n");
    }
}

#[test]
fn the_timeout_holds_while_an_output_is_stalled_and_the_reports_are_complete() {
    let folder = Folder::new();
    let run = folder.script(
        r#"mkfifo d.aut; "$0" machine.aut fails.mcl --diag d.aut --timeout 0.1 --json --junit r.xml"#,
    );
    assert_eq!(run.exits(3).json()["results"][0]["limit"], "time");
    assert!(folder.read("r.xml").contains(r#"type="UNKNOWN""#));

    let (_reader, writer) = std::io::pipe().unwrap();
    let mut command = folder.with_chain(50_000).command("generate chain.aut -o - --timeout 0.5");
    assert_eq!(command.stdout(writer).status().unwrap().code(), Some(3));
}

#[test]
fn the_memory_limit_holds_while_a_model_is_read() {
    Folder::new()
        .run("machine.aut holds.mcl --max-memory 1M")
        .exits(3)
        .prints_only("UNKNOWN\n")
        .says("1.00 MiB");
}

#[cfg(target_os = "linux")]
#[test]
fn an_address_space_limit_is_no_signal() {
    let folder = Folder::new();
    folder.write("greedy.mcl", DIVERGES);
    folder.script(r#"ulimit -v 120000; "$0" machine.aut holds.mcl fails.mcl --threads 2"#).exits(1);
    folder
        .script(r#"ulimit -v 220000; "$0" machine.aut greedy.mcl --threads 2"#)
        .exits(3)
        .prints_only("UNKNOWN\n");
    let run = folder.script(r#"ulimit -v 220000; "$0" machine.aut greedy.mcl --threads 2 --max-memory 1T"#);
    run.exits(3).prints_only("UNKNOWN\n").says("no more memory");
}

#[test]
fn an_interrupt_gives_no_verdict_and_leaves_no_file() {
    let folder = Folder::new();
    let before = folder.names();
    let mut command = folder.command("machine.aut --verbose --diag d.aut --junit r.xml --timeout 60");
    let mut child =
        command.args(["-e", DIVERGES]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut phases = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(phases.any(|phase| phase.unwrap().starts_with("checking")));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.signal(), output.stdout), (Some(Signal::INT.as_raw()), Vec::new()));
    assert_eq!(folder.names(), before);
}
