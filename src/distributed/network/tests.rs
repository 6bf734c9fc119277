//! Workers that are threads. `tests/workers/` has the faults of real processes.

use std::io::{Read, Write};
use std::thread;

use super::*;
use crate::base::limits::Stop;
use crate::base::message::Error;

const SECRET: &str = "known to the workers alone";

/// Runs `work` on each of `size` threads, with the options of its rank.
fn on_threads<T: Send>(size: usize, work: impl Fn(JoinOptions) -> T + Sync) -> Vec<T> {
    let folder = tempfile::tempdir().unwrap();
    let addresses: Vec<_> =
        (0..size).map(|rank| Address::Unix(folder.path().join(rank.to_string()))).collect();
    thread::scope(|scope| {
        let start = |rank| {
            let (options, work) = (JoinOptions::new(addresses.clone(), rank, SECRET), &work);
            scope.spawn(move || work(options))
        };
        let threads: Vec<_> = (0..size).map(start).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn empty_round(network: &Network) -> Result<Vec<Vec<u64>>> {
    network.exchange(vec![Vec::new(); network.size()], || ())
}

fn title<T>(result: Result<T>) -> String {
    match result {
        Ok(_) => "no error".to_owned(),
        Err(Error::Input(message)) => message.title,
        Err(Error::Stopped(stop)) => stop.to_string(),
    }
}

#[test]
fn packets_of_any_size_arrive_whole_in_their_round() {
    let packet = |round: usize, from: usize, to: usize| -> Vec<u64> {
        let length = if round == 7 { 300_000 } else { (round + from * to) % 4 * 500 };
        (0..length).map(|index| (index << 32 | round << 16 | from << 8 | to) as u64).collect()
    };
    for size in [1, 2, 3, 5] {
        on_threads(size, |options| {
            let (network, rank, mut words) = (Network::join(&options).unwrap(), options.rank, 0);
            for round in 0..100 {
                let sent: Vec<_> = (0..size).map(|to| packet(round, rank, to)).collect();
                let own = sent[rank].as_ptr();
                words += sent.iter().map(Vec::len).sum::<usize>() - sent[rank].len();
                let received = network.exchange(sent, || ()).unwrap();
                assert!((0..size).all(|from| received[from] == packet(round, from, rank)));
                assert_eq!(received[rank].as_ptr(), own, "the packet to oneself is not copied");
            }
            assert_eq!(network.bytes_sent(), 8 * words as u64);
        });
    }
}

#[test]
fn a_worker_that_leaves_after_the_last_round_disturbs_nobody() {
    for _ in 0..30 {
        let titles =
            on_threads(3, |options| title(Network::join(&options).and_then(|own| empty_round(&own))));
        assert_eq!(titles, ["no error"; 3]);
    }
}

#[test]
fn all_name_the_worker_that_leaves_early_and_not_each_other() {
    for _ in 0..20 {
        on_threads(4, |options| {
            let network = Network::join(&options).unwrap();
            // A quicker worker may already have found the fault in its second round.
            let _ = empty_round(&network);
            for _ in (0..2).filter(|_| options.rank != 2) {
                assert_eq!(title(empty_round(&network)), "worker 2 has left the run");
            }
        });
    }
}

#[test]
fn a_panic_stays_in_its_thread() {
    let titles = on_threads(2, |options| {
        let rounds = || {
            let network = Network::join(&options).unwrap();
            empty_round(&network).unwrap();
            if options.rank == 1 {
                std::panic::resume_unwind(Box::new(()));
            }
            title(empty_round(&network))
        };
        std::panic::catch_unwind(rounds).ok()
    });
    assert_eq!(titles, [Some("worker 1 has left the run".to_owned()), None]);
}

#[test]
fn a_busy_worker_is_not_silent() {
    let titles = on_threads(2, |mut options| {
        options.silence_timeout = Duration::from_secs(2);
        let network = Network::join(&options).unwrap();
        thread::sleep(options.silence_timeout * 2 * options.rank as u32);
        title(empty_round(&network))
    });
    assert_eq!(titles, ["no error"; 2]);
}

#[test]
fn a_fault_is_seen_outside_a_round() {
    on_threads(3, |options| {
        let network = Network::join(&options).unwrap();
        if empty_round(&network).is_ok() && options.rank == 1 {
            network.monitor().abandon(Stop::Memory);
        }
        while network.monitor().fault().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        assert!(matches!(network.monitor().fault(), Some((1, Error::Stopped(Stop::Memory)))));
    });
}

#[test]
fn packets_that_break_off_are_a_fault_although_the_heartbeats_go_on() {
    let titles = on_threads(2, |mut options| {
        options.silence_timeout = Duration::from_secs(1);
        let network = Network::join(&options).unwrap();
        if options.rank == 1 {
            (&*network.sockets[0]).write_all(&[1; 20]).unwrap();
            network.sockets[0].shutdown(Shutdown::Write).unwrap();
        }
        title(network.exchange(vec![vec![1]; 2], || ()))
    });
    assert!(titles.iter().all(|title| title.contains("has been silent")), "{titles:?}");
}

#[test]
fn workers_with_different_terms_refuse_to_start() {
    let titles = on_threads(3, |mut options| {
        options.silence_timeout *= 1 + u32::from(options.rank == 2);
        title(Network::join(&options))
    });
    assert_eq!(titles, ["worker 2 differs from worker 0 in its silence timeout"; 3]);
}

#[test]
fn a_listener_that_reflects_the_proof_is_not_taken_for_a_worker() {
    let errors = on_threads(2, |mut options| {
        options.start_timeout = Duration::from_secs(1);
        if options.rank == 0 {
            return Network::join(&options).err();
        }
        let listener = options.addresses[1].listen().unwrap();
        listener.socket.set_nonblocking(false).unwrap();
        let (mut socket, mut response) = (listener.socket.accept().unwrap().0, [0; 72]);
        socket.write_all(&[&b"evaluator worker"[..], &[0; 32]].concat()).unwrap();
        socket.read_exact(&mut response).unwrap();
        socket.write_all(&response[40..]).unwrap();
        None
    });
    assert!(
        errors[0].as_ref().is_some_and(|error| error.to_string().contains("another secret")),
        "{errors:?}"
    );
}
