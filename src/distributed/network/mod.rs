//! The connections between the workers. Timely dataflow moves the packets, over sockets that are opened here.
//!
//! | File | Its job |
//! |---|---|
//! | `address` | listens and connects, by TCP or by Unix sockets |
//! | `handshake` | proves on a new connection that both ends know the secret |
//! | `mesh` | the start: connects each two workers twice, for packets and for heartbeats |
//! | `fault`, `watch` | notice a worker that has gone, and tell the others |
//! | `link` | hides a broken connection from timely, which would panic |
//! | `dataflow` | the rounds, as epochs of a dataflow |

mod address;
mod dataflow;
mod fault;
mod handshake;
mod link;
mod mesh;
#[cfg(test)]
mod tests;
mod watch;

use std::cell::{Cell, RefCell};
use std::net::Shutdown;
use std::sync::Arc;
use std::time::Duration;

use socket2::Socket;

pub use address::Address;
pub use watch::Monitor;

use crate::base::limits::Limits;
use crate::base::message::{Message, Result};
use dataflow::Dataflow;
use link::Link;
use watch::Watch;

/// How a worker finds the others. All workers need the same options, apart from `rank` and `limits`.
#[derive(Clone)]
#[non_exhaustive]
pub struct JoinOptions {
    /// Where each worker listens, by rank.
    pub addresses: Vec<Address>,
    /// The position of this worker in `addresses`.
    pub rank: usize,
    /// At least [`Self::MIN_SECRET_BYTES`] that only the workers know. They are never sent.
    pub secret: Vec<u8>,
    /// How long to wait for the others to start.
    pub start_timeout: Duration,
    /// How long a worker may be silent. A thread of its own sends heartbeats, so a busy worker is not silent.
    pub silence_timeout: Duration,
    /// They end the wait for the others early.
    pub limits: Limits,
}

impl JoinOptions {
    pub const MIN_SECRET_BYTES: usize = 16;
    pub const DEFAULT_START_TIMEOUT: Duration = Duration::from_secs(60);
    pub const DEFAULT_SILENCE_TIMEOUT: Duration = Duration::from_secs(20);

    /// The options with the default timeouts.
    pub fn new(addresses: Vec<Address>, rank: usize, secret: impl Into<Vec<u8>>) -> Self {
        Self {
            addresses,
            rank,
            secret: secret.into(),
            start_timeout: Self::DEFAULT_START_TIMEOUT,
            silence_timeout: Self::DEFAULT_SILENCE_TIMEOUT,
            limits: Limits::default(),
        }
    }

    fn validate(&self) -> Result<()> {
        let (rank, size, least) = (self.rank, self.addresses.len(), Self::MIN_SECRET_BYTES);
        if rank >= size {
            return Err(Message::error(format!("there is no rank {rank} among {size} workers")).into());
        }
        if self.secret.len() < least {
            let message = Message::error(format!("the secret is shorter than {least} bytes"));
            return Err(message.help("`head -c 32 /dev/urandom | base64` makes a good one").into());
        }
        Ok(())
    }
}

pub(super) struct Network {
    /// Always there, except while the network is dropped.
    dataflow: Option<RefCell<Dataflow>>,
    /// Those that carry packets.
    sockets: Vec<Arc<Socket>>,
    watch: Arc<Watch>,
    bytes_sent: Cell<u64>,
}

impl Network {
    pub fn join(options: &JoinOptions) -> Result<Self> {
        options.validate()?;
        let watch = Arc::new(Watch::new(options));
        // If the start fails, dropping this closes the connections that were made.
        let mut network = Self { dataflow: None, sockets: Vec::new(), watch, bytes_sent: Cell::new(0) };
        let sockets = mesh::connect(options, &network.watch)?;
        network.sockets = sockets.iter().flatten().cloned().collect();
        let link = |(peer, socket): (usize, Option<_>)| Some(Link::new(socket?, peer, &network.watch));
        let dataflow = Dataflow::new(sockets.into_iter().enumerate().map(link).collect(), options.rank);
        network.dataflow = Some(RefCell::new(dataflow.map_err(no_thread)?));
        Ok(network)
    }

    pub fn rank(&self) -> usize {
        self.watch.rank
    }

    pub fn size(&self) -> usize {
        self.watch.addresses.len()
    }

    pub fn monitor(&self) -> Monitor {
        Monitor(Arc::clone(&self.watch))
    }

    /// Sends one packet to each rank, this one included, and returns the one that each has sent here.
    /// It runs `meanwhile` once its own are on their way. After a fault, every call fails.
    pub fn exchange(&self, packets: Vec<Vec<u64>>, meanwhile: impl FnOnce()) -> Result<Vec<Vec<u64>>> {
        debug_assert_eq!(packets.len(), self.size());
        let words = packets.iter().map(Vec::len).sum::<usize>() - packets[self.rank()].len();
        self.bytes_sent.update(|bytes| bytes + (words * size_of::<u64>()) as u64);
        let mut dataflow = self.dataflow.as_ref().expect("the network is joined").borrow_mut();
        dataflow.exchange(packets, meanwhile, |round| self.watch.check(round))
    }

    /// The size of all packets to other workers, without the headers of timely and TCP.
    pub fn bytes_sent(&self) -> u64 {
        self.bytes_sent.get()
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        let dataflow = self.dataflow.take().map(RefCell::into_inner);
        self.watch.leave(dataflow.as_ref().map_or(0, Dataflow::rounds));
        // Timely waits for its threads. They must still send the end of the last round, unless the run has failed.
        let has_failed = self.monitor().fault().is_some() || std::thread::panicking();
        for socket in &self.sockets {
            let _ = socket.shutdown(if has_failed { Shutdown::Both } else { Shutdown::Read });
        }
        if std::thread::panicking() {
            // Timely would pass the panic on to its threads and back, which aborts the process.
            std::mem::forget(dataflow);
        }
    }
}

fn no_thread(error: std::io::Error) -> Message {
    Message::error(format!("cannot start a thread for the network: {error}"))
}

/// A small thread that is not waited for.
fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    std::thread::Builder::new().stack_size(512 << 10).spawn(work).map_err(no_thread)?;
    Ok(())
}
