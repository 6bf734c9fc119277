//! Who may join a run, and what is refused before the search starts.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::{GRID, Process, Site, wait_for};

const HOLDS: &str = "grid.plts --invariant inside";

#[test]
fn what_cannot_work_is_refused() {
    let site = Site::with_hosts(2);
    for (arguments, error) in [
        ("- -e true --workers 2", "cannot all read standard input"),
        ("info - --workers 2", "cannot all read standard input"),
        ("grid.plts <(echo true) --workers 2", "cannot all read `/dev/fd/"),
        ("grid.plts --algorithm dfs --workers 2", "leave out --algorithm"),
        ("models/link.aut -e true --workers 2", "a model that lists its transitions"),
        ("grid.plts --workers 0", "--workers"),
        ("grid.plts --workers 2 --hosts hosts", "cannot be used with"),
        ("grid.plts --workers 2 --rank 1", "cannot be used with"),
        ("grid.plts --rank 1", "--hosts"),
        ("grid.plts --hosts hosts", "give --rank"),
        ("grid.plts --hosts hosts --rank 2", "there is no rank 2, since `hosts` lists 2 workers"),
        ("grid.plts --hosts missing --rank 0", "cannot find the hosts file"),
    ] {
        site.run(arguments).refuses(error);
    }
    assert!(site.is_tidy());
}

#[test]
fn a_secret_must_be_given_be_long_and_be_private() {
    let site = Site::with_hosts(2);
    let refuses = |setting: &str, option: &str, error: &str| {
        site.script(&format!("{setting}; evaluator {HOLDS} --hosts hosts --rank 0 {option}"))
            .end()
            .refuses(error)
    };
    refuses("unset EVALUATOR_SECRET", "", "needs a secret");
    refuses("EVALUATOR_SECRET=short", "", "shorter than 16 bytes");
    refuses("echo $EVALUATOR_SECRET > open; chmod 644 open", "--secret-file open", "chmod 600 open");
}

#[test]
fn the_rank_comes_from_slurm_or_open_mpi_and_the_secret_from_a_file() {
    let site = Site::with_hosts(3);
    let ranks = [
        format!("SLURM_PROCID=2 evaluator {HOLDS} --hosts hosts --rank 0"),
        format!("SLURM_PROCID=0 OMPI_COMM_WORLD_RANK=1 evaluator {HOLDS} --hosts hosts"),
        format!(
            "umask 077; echo $EVALUATOR_SECRET > secret; unset EVALUATOR_SECRET
            SLURM_PROCID=2 evaluator {HOLDS} --hosts hosts --secret-file secret"
        ),
    ];
    let outputs = ranks.map(|script| site.script(&script)).map(|rank| rank.end().exits(0).out);
    assert_eq!(outputs, ["TRUE\n", "", ""]);
}

#[test]
fn a_hosts_file_may_be_saved_by_any_editor() {
    let site = Site::new();
    let [first, second] = [0, 1].map(|rank| site.address(rank));
    site.write("hosts", &format!("\u{feff}# two hosts\r\n\r\n  {first}\t# the first\r\n{second}"));
    for rank in site.start_ranks([HOLDS; 2]) {
        rank.end().exits(0);
    }
}

#[test]
fn an_error_in_a_hosts_file_has_its_place() {
    let site = Site::new();
    for (text, place, error) in [
        ("127.0.0.1\n 127.0.0.1 slots=4", "hosts:2:2", "repeat its line"),
        ("me@localhost", "hosts:1:1", "the name or the address of a host"),
        ("# none\nlocalhost:70000", "hosts:2:1", "a port from 1 to 65535"),
        ("localhost:0", "hosts:1:1", "a port from 1 to 65535"),
        ("0.0.0.0:7400", "hosts:1:1", "every address"),
        // These also show which ports the lines without one get.
        (
            "localhost\nLocalHost\nlocalhost:7401",
            "hosts:3:1",
            "worker 1 already has the address localhost:7401",
        ),
        ("::1\n[::1]\n[::1]:7401", "hosts:3:1", "worker 1 already has the address [::1]:7401"),
        ("# none\n", "`hosts`", "lists no host"),
        ("l\0o\0", "`hosts`", "UTF-8"),
    ] {
        site.write("hosts", text).start_rank(0, HOLDS).end().refuses(error).says(place);
    }
}

#[test]
fn workers_with_different_inputs_refuse_to_start() {
    let site = Site::with_hosts(2);
    for (folder, number, gate) in [("a", 1, "up"), ("b", 2, "right")] {
        let write = |name: &str, text: &str| _ = site.write(&format!("{folder}/{name}"), text);
        write("m.plts", "import \"types.plts\" automaton M is var x: Small := 0 end automaton");
        write("types.plts", &format!("type Small is 0 ... {number}"));
        write("net.exp", "\"part.aut\"");
        write("part.aut", &format!("des (0, 1, 1)\n(0, {gate}, 0)\n"));
        write("h.hide", &format!("hide\n{gate}\n"));
        write("p.mcl", "library own.mcl end_library < A () > true");
        write("own.mcl", &format!("macro A () = {gate} end_macro"));
        write("d.mcrl2", &format!("map k: Nat; eqn k = {number};"));
    }
    for (common, own, input) in [
        ("", ["a/m.plts", "b/m.plts"], "model"),
        ("info", ["a/net.exp", "b/net.exp"], "model"),
        ("grid.plts --hide", ["a/h.hide", "b/h.hide"], "model"),
        ("grid.plts --hide", ["a/h.hide", "gate:a/h.hide"], "options"),
        ("grid.plts", ["", "--witness"], "options"),
        ("grid.plts -D", ["n=3", "n=4"], "constants"),
        ("grid.plts -e 'x < k' -D", ["k=0", "k=1"], "constants"),
        ("grid.plts -e", ["true", "false"], "properties"),
        ("grid.plts", ["a/p.mcl", "b/p.mcl"], "properties"),
        ("grid.plts --invariant", ["inside", "'no deadlock'"], "properties"),
        ("grid.plts --mcf 'val(k > 1)' --declarations", ["a/d.mcrl2", "b/d.mcrl2"], "properties"),
        ("grid.plts --silence-timeout", ["30", "40"], "silence timeout"),
    ] {
        for rank in [0, 1].map(|rank| site.start_rank(rank, &format!("{common} {}", own[rank]))) {
            rank.end().refuses(&format!("{} differs from {} in its {input}", site.name(1), site.name(0)));
        }
    }
}

#[test]
fn a_check_and_info_do_not_join() {
    let site = Site::with_hosts(2);
    for rank in site.start_ranks([HOLDS, "info grid.plts"]) {
        rank.end().refuses("out of step");
    }
}

#[test]
fn paths_and_resources_may_differ() {
    let site = Site::with_hosts(2);
    site.write("copy/other.plts", GRID);
    for rank in site.start_ranks([HOLDS, "copy/other.plts --invariant inside --threads 3 --max-memory 2G"]) {
        rank.end().exits(0);
    }
}

#[test]
fn the_threads_of_the_network_fit_under_a_ulimit() {
    let site = Site::new();
    site.script(&format!("ulimit -v 1000000; evaluator {HOLDS} --workers 9")).end().exits(0);
}

#[test]
fn an_error_of_one_worker_comes_with_its_name() {
    let site = Site::with_hosts(2);
    for rank in site.start_ranks(["grid.plts", "missing.plts"]) {
        rank.end().refuses("cannot find the model").says(&format!("this error is from {}", site.name(1)));
    }
}

#[test]
fn all_name_a_worker_that_never_starts() {
    let site = Site::with_hosts(3);
    for rank in site.start_ranks([&*format!("{HOLDS} --start-timeout 8"); 2]) {
        rank.end().refuses(&format!("{} has not joined within 8 s", site.name(2)));
    }
}

#[test]
fn a_worker_with_the_wrong_secret_is_turned_away_and_the_right_one_still_joins() {
    let site = Site::with_hosts(2);
    let first = start_listening(&site);
    let script =
        format!("EVALUATOR_SECRET='not what the others know' evaluator {HOLDS} --hosts hosts --rank 1");
    site.script(&format!("{script} --start-timeout 5")).end().refuses("another secret");
    site.start_rank(1, HOLDS).end().exits(0);
    first.end().exits(0).prints_only("TRUE\n");
}

#[test]
fn stray_connections_are_harmless() {
    let site = Site::with_hosts(2);
    let first = start_listening(&site);
    let connect = |bytes: &[u8]| {
        let mut stream = TcpStream::connect(site.address(0)).unwrap();
        stream.write_all(bytes).unwrap();
        stream
    };
    let _idle: Vec<_> = (0..150).map(|_| connect(b"")).chain([connect(b"GET / HTTP/1.1\r\n\r\n")]).collect();
    let mut reply = Vec::new();
    connect(&[0; 72]).read_to_end(&mut reply).unwrap();
    assert_eq!(reply.len(), 48, "a wrong proof gets nothing but the challenge");
    site.start_rank(1, HOLDS).end().exits(0);
    first.end().exits(0).prints_only("TRUE\n");
}

/// Starts rank 0, and waits until it listens.
fn start_listening(site: &Site) -> Process {
    let first = site.start_rank(0, HOLDS);
    wait_for("rank 0 to listen", || TcpStream::connect(site.address(0)).ok());
    first
}
