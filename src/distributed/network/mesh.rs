//! The start of a run. Each worker calls every other, so each two have two connections.
//!
//! The call from the higher rank carries the packets, and the other one the heartbeats. Those start at once, so a
//! worker that gives up can tell the ones that it has reached why.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use socket2::Socket;

use super::fault::{Cause, Fault};
use super::handshake::{self, Challenge, Terms};
use super::watch::Watch;
use super::{JoinOptions, address, spawn};
use crate::base::message::{Message, Result};

/// The most callers that may owe their response. The oldest makes way for a new one. If that was a worker, it calls again.
const MAX_CHALLENGES: usize = 128;

/// After a fault, the calls that are under way get this long. A call that is cut off would look like a lost worker.
const LINGER: Duration = Duration::from_millis(500);

/// What came of an attempt to call a rank.
type Attempt = (usize, io::Result<(Socket, Terms)>);

/// What is known of another worker.
#[derive(Default)]
struct Peer {
    /// It is there once the peer has answered our call.
    terms: Option<Terms>,
    /// Why it has not.
    failure: Option<io::Error>,
    has_called: bool,
    packets: Option<Arc<Socket>>,
}

struct Mesh<'a> {
    options: &'a JoinOptions,
    watch: &'a Arc<Watch>,
    peers: Vec<Peer>,
    challenges: VecDeque<Challenge>,
}

/// Connects to all other workers, and returns the socket for the packets of each, by rank.
pub(super) fn connect(options: &JoinOptions, watch: &Arc<Watch>) -> Result<Vec<Option<Arc<Socket>>>> {
    let (rank, address) = (options.rank, &options.addresses[options.rank]);
    let listener = address.listen().map_err(|error| {
        Message::error(format!("worker {rank} cannot listen on {address}: {error}"))
            .help("a worker runs on the host that is listed for its rank, and needs a port that is free")
    })?;
    let mut peers: Vec<Peer> = options.addresses.iter().map(|_| Peer::default()).collect();
    peers[rank] = Peer { terms: Some(Terms::of(options)), has_called: true, ..Peer::default() };
    let (sender, attempts) = mpsc::channel();
    for peer in (0..peers.len()).filter(|&peer| peer != rank) {
        let (options, sender) = (options.clone(), sender.clone());
        spawn(move || keep_calling(peer, &options, &sender))?;
    }

    let mut mesh = Mesh { options, watch, peers, challenges: VecDeque::new() };
    let (start, mut timeout) = (Instant::now(), options.start_timeout);
    while mesh.absent().is_some() && start.elapsed() < timeout {
        if let Ok(first) = attempts.recv_timeout(pause(start) / 8) {
            [first].into_iter().chain(attempts.try_iter()).try_for_each(|attempt| mesh.note(attempt))?;
        }
        mesh.answer(&listener.socket)?;
        if let Err(stop) = options.limits.poll(0) {
            watch.raise(Fault { rank, cause: Cause::Stopped(stop) });
            break;
        }
        if watch.check(0).is_err() {
            timeout = timeout.min(start.elapsed() + LINGER);
        }
    }
    if let Some(fault) = mesh.difference().or_else(|| mesh.absent()) {
        watch.raise(fault);
    }
    watch.fault().map_or(Ok(()), |fault| Err(watch.error(&fault)))?;
    Ok(mesh.peers.into_iter().map(|peer| peer.packets).collect())
}

/// The time between two calls. It grows, so that a quick start is quick and a long wait is cheap.
fn pause(start: Instant) -> Duration {
    (start.elapsed() / 4).clamp(Duration::from_millis(1), Duration::from_millis(100))
}

/// Calls `peer` until it answers, or nobody waits for the `attempts` any more.
fn keep_calling(peer: usize, options: &JoinOptions, attempts: &Sender<Attempt>) {
    let start = Instant::now();
    loop {
        let attempt = options.addresses[peer].connect().and_then(|socket| {
            socket.set_read_timeout(Some(options.start_timeout))?;
            handshake::call(&socket, peer, options).map(|terms| (socket, terms))
        });
        let is_answered = attempt.is_ok();
        if attempts.send((peer, attempt)).is_err() || is_answered {
            return;
        }
        std::thread::sleep(pause(start));
    }
}

impl Mesh<'_> {
    fn note(&mut self, (rank, attempt): Attempt) -> Result<()> {
        let peer = &mut self.peers[rank];
        let is_refusal = |error: &io::Error| error.kind() == io::ErrorKind::PermissionDenied;
        match attempt {
            Ok((socket, terms)) => {
                (peer.terms, peer.failure) = (Some(terms), None);
                return self.adopt(socket, rank, self.options.rank > rank);
            }
            // A wrong secret says more than that its worker has given up since.
            Err(_) if peer.failure.as_ref().is_some_and(is_refusal) => {}
            Err(error) => peer.failure = Some(error),
        }
        Ok(())
    }

    /// Challenges new callers, and admits those that have responded rightly. The others are dropped without a word.
    fn answer(&mut self, listener: &Socket) -> Result<()> {
        for (socket, _) in std::iter::from_fn(|| listener.accept().ok()).take(MAX_CHALLENGES / 2) {
            self.challenges.extend(Challenge::send(socket));
        }
        for challenge in std::mem::take(&mut self.challenges) {
            if !challenge.is_over() {
                self.challenges.push_back(challenge);
            } else if let Ok((rank, socket)) = challenge.finish(self.options)
                && let Some(peer) = self.peers.get_mut(rank).filter(|peer| !peer.has_called)
            {
                peer.has_called = true;
                self.adopt(socket, rank, rank > self.options.rank)?;
            }
        }
        self.challenges.drain(..self.challenges.len().saturating_sub(MAX_CHALLENGES));
        Ok(())
    }

    /// Puts an authenticated connection with `rank` to its use.
    fn adopt(&mut self, socket: Socket, rank: usize, is_for_packets: bool) -> Result<()> {
        // The heartbeats are the first to notice a silence, since they can say why.
        if address::configure(&socket, self.options.silence_timeout.saturating_mul(2)).is_err() {
            self.watch.raise(Fault { rank, cause: Cause::Lost });
        } else if is_for_packets {
            self.peers[rank].packets = Some(Arc::new(socket));
        } else {
            self.watch.add(rank, socket)?;
        }
        Ok(())
    }

    /// The first worker with which a connection is missing.
    fn absent(&self) -> Option<Fault> {
        let rank = self.peers.iter().position(|peer| peer.terms.is_none() || !peer.has_called)?;
        let reason = match &self.peers[rank] {
            Peer { terms: Some(_), .. } => {
                format!("it answers, but has not called worker {}", self.options.rank)
            }
            Peer { failure: Some(error), .. } => error.to_string(),
            _ => "it does not answer".to_owned(),
        };
        Some(Fault { rank, cause: Cause::Absent { timeout: self.options.start_timeout, reason } })
    }

    /// The first worker whose terms are not those of the lowest rank. So all workers find the same one.
    fn difference(&self) -> Option<Fault> {
        let mut known =
            self.peers.iter().enumerate().filter_map(|(rank, peer)| Some((rank, peer.terms.as_ref()?)));
        let (other, expected) = known.next()?;
        let (rank, difference) = known.find_map(|(rank, terms)| Some((rank, terms.difference(expected)?)))?;
        Some(Fault { rank, cause: Cause::Differs { other, difference } })
    }
}
