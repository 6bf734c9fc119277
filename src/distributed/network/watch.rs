//! Heartbeats, and the first fault of the run.
//!
//! A thread for each other worker sends and expects heartbeats, on a connection that carries no packets. A worker
//! that learns of a fault passes it on before it closes those connections. So its neighbours read of the first
//! culprit before they see it go, and do not blame it.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::Shutdown;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use socket2::Socket;

use super::fault::{self, Cause, Fault};
use super::{Address, JoinOptions, spawn};
use crate::base::limits::Stop;
use crate::base::message::{Error, Result};

/// The heartbeats in one silence timeout. Silence is counted in missed beats, and not by the clock. So workers that
/// are suspended and resumed together, as by Ctrl-Z, do not find each other silent.
const BEATS: u32 = 10;

/// One line of JSON.
#[derive(Serialize, Deserialize)]
enum Notice {
    Beat,
    Fault(Fault),
    /// The sender leaves in good order, after this many rounds.
    Goodbye(u64),
}

impl Notice {
    /// If this fails, then so does reading, which reports it.
    fn send(&self, mut socket: &Socket) {
        let _ = socket.write_all((serde_json::to_string(self).expect("plain data") + "\n").as_bytes());
    }
}

pub(super) struct Watch {
    pub rank: usize,
    pub addresses: Vec<Address>,
    silence_timeout: Duration,
    /// The thread that goes through the rounds. It parks while it waits.
    worker: Thread,
    /// By rank, whether the connection for packets has broken.
    is_broken: Vec<AtomicBool>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    sockets: Vec<Arc<Socket>>,
    fault: Option<Fault>,
    /// Of the worker that has said goodbye after the fewest rounds: those rounds, its rank, and when.
    departure: Option<(u64, usize, Instant)>,
    has_left: bool,
}

impl Watch {
    pub fn new(options: &JoinOptions) -> Self {
        Self {
            rank: options.rank,
            addresses: options.addresses.clone(),
            silence_timeout: options.silence_timeout,
            worker: thread::current(),
            is_broken: options.addresses.iter().map(|_| AtomicBool::new(false)).collect(),
            state: Mutex::default(),
        }
    }

    /// Starts the heartbeats with `peer`.
    pub fn add(self: &Arc<Self>, peer: usize, socket: Socket) -> Result<()> {
        let (watch, socket, mut state) = (Arc::clone(self), Arc::new(socket), self.state());
        state.fault.iter().for_each(|fault| Notice::Fault(fault.clone()).send(&socket));
        state.sockets.push(Arc::clone(&socket));
        spawn(move || match watch.listen(peer, &socket) {
            Ok(rounds) => {
                let mut state = watch.state();
                state.departure = state.departure.into_iter().chain([(rounds, peer, Instant::now())]).min();
                watch.worker.unpark();
            }
            Err(fault) => watch.raise(fault),
        })
    }

    /// Exchanges heartbeats with `peer` until it says goodbye, and returns its rounds.
    fn listen(&self, peer: usize, socket: &Socket) -> Result<u64, Fault> {
        let blame = |cause: Cause| Fault { rank: peer, cause };
        let interval = (self.silence_timeout / BEATS).max(Duration::from_millis(1));
        let timeouts = socket.set_read_timeout(Some(interval)).and(socket.set_write_timeout(Some(interval)));
        timeouts.map_err(|_| blame(Cause::Lost))?;
        let (mut reader, mut line) = (BufReader::new(socket), Vec::new());
        let (mut last_sent, mut missed) = (Instant::now(), 0);
        while missed < BEATS {
            if last_sent.elapsed() >= interval / 2 {
                // The lock keeps the notices of two threads apart.
                let _state = self.state();
                Notice::Beat.send(socket);
                last_sent = Instant::now();
            }
            match reader.read_until(b'\n', &mut line) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => missed += 1,
                Err(_) => return Err(blame(Cause::Lost)),
                Ok(_) => match serde_json::from_slice(&std::mem::take(&mut line)) {
                    Ok(Notice::Beat) if self.is_broken[peer].load(Relaxed) => missed += 1,
                    Ok(Notice::Beat) => missed = 0,
                    Ok(Notice::Fault(fault)) => return Err(fault),
                    Ok(Notice::Goodbye(rounds)) => return Ok(rounds),
                    Err(_) => return Err(blame(Cause::Lost)),
                },
            }
        }
        Err(blame(Cause::Silent(self.silence_timeout)))
    }

    /// Notes that packets no longer reach `peer`. That is no fault yet: it may have left because of another worker,
    /// and say so in a moment. But its heartbeats stop counting.
    pub fn note_broken(&self, peer: usize) {
        self.is_broken[peer].store(true, Relaxed);
    }

    /// Ends the run, unless an earlier fault has.
    pub fn raise(&self, fault: Fault) {
        let mut state = self.state();
        if state.fault.is_none() && !state.has_left {
            state.sockets.iter().for_each(|socket| Notice::Fault(fault.clone()).send(socket));
            state.fault = Some(fault);
            self.worker.unpark();
        }
    }

    pub fn fault(&self) -> Option<Fault> {
        self.state().fault.clone()
    }

    pub fn error(&self, fault: &Fault) -> Error {
        fault.error(&self.addresses)
    }

    /// Fails if `round` will never end.
    pub fn check(&self, round: u64) -> Result<()> {
        let departure = self.state().departure;
        match departure {
            Some((rounds, rank, _)) if rounds <= round => self.raise(Fault { rank, cause: Cause::Left }),
            // Its goodbye has arrived, but the end of its last round has not.
            Some((_, rank, when)) if when.elapsed() > self.silence_timeout => {
                self.raise(Fault { rank, cause: Cause::Lost })
            }
            _ => {}
        }
        self.fault().map_or(Ok(()), |fault| Err(self.error(&fault)))
    }

    /// Says goodbye after that many `rounds`, and ends the threads.
    pub fn leave(&self, rounds: u64) {
        let mut state = self.state();
        state.has_left = true;
        for socket in state.sockets.drain(..) {
            Notice::Goodbye(rounds).send(&socket);
            let _ = socket.shutdown(Shutdown::Both);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A view of a cluster's faults for other threads, which works while the cluster's own thread is busy.
#[derive(Clone)]
pub struct Monitor(pub(super) Arc<Watch>);

impl Monitor {
    /// If the run has ended for good: the rank of the worker at fault, and the error that every round now gives.
    pub fn fault(&self) -> Option<(usize, Error)> {
        self.0.fault().map(|fault| (fault.rank, self.0.error(&fault)))
    }

    /// Ends the run on all workers at once, because this one has reached a limit and cannot wait for the next round.
    pub fn abandon(&self, stop: Stop) {
        self.0.raise(Fault { rank: self.0.rank, cause: Cause::Stopped(stop) });
    }

    /// What messages call the worker `rank`, such as `worker 2 (node2:7400)`.
    pub fn name(&self, rank: usize) -> String {
        fault::name(rank, &self.0.addresses)
    }
}
