//! The one dataflow of a run: an input, an exchange by destination, and a sink.
//!
//! A round is an epoch. It is over when the frontier at the sink has passed it, which is when every worker has taken
//! in all its packets. So no worker gets more than a round ahead, and the buffers never hold more than two rounds.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;
use std::time::{Duration, Instant};

use timely::bytes::arc::Bytes;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::{
    CommsGuard, initialize_networking_from_sockets,
};
use timely::communication::{Allocator, Hooks, Push};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::InputHandle;
use timely::dataflow::channels::pact::DistributorPact;
use timely::dataflow::channels::pushers::exchange::Distributor;
use timely::dataflow::channels::{ContainerBytes, Message, Stamp};
use timely::dataflow::operators::Operator;
use timely::worker::Worker;
use timely::{Accountable, WorkerConfig};

use super::link::Link;
use crate::base::message::Result;

/// How often a worker that waits looks for a fault of which nobody tells it.
const CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// The words from one worker to another in one round. They are copied as they lie in memory.
#[derive(Clone, Default)]
struct Packet {
    from: usize,
    /// It is not sent.
    to: usize,
    words: Vec<u64>,
}

impl Accountable for Packet {
    /// Timely takes a container without records for an empty one, which the default must be.
    fn record_count(&self) -> i64 {
        (!self.words.is_empty()).into()
    }
}

impl ContainerBytes for Packet {
    fn from_bytes(bytes: Bytes) -> Self {
        let (from, words) = bytes.split_first_chunk().expect("a packet starts with its sender");
        Self { from: usize::from_ne_bytes(*from), to: 0, words: bytemuck::pod_collect_to_vec(words) }
    }

    fn length_in_bytes(&self) -> usize {
        size_of::<usize>() + size_of_val(&self.words[..])
    }

    fn into_bytes<W: Write>(&self, writer: &mut W) {
        for bytes in [&self.from.to_ne_bytes()[..], bytemuck::cast_slice(&self.words)] {
            writer.write_all(bytes).expect("timely has made room");
        }
    }
}

/// Hands each packet whole to its destination.
struct ByDestination;

impl Distributor<Packet> for ByDestination {
    fn partition<T: Clone, P: Push<Message<T, Packet>>>(
        &mut self,
        packet: &mut Packet,
        stamp: &Stamp<T>,
        to: &mut [P],
    ) {
        let destination = &mut to[packet.to];
        Message::push_at(packet, stamp.clone(), destination);
    }

    fn flush<T: Clone, P: Push<Message<T, Packet>>>(&mut self, _: &Stamp<T>, _: &mut [P]) {}
}

/// What has reached the sink.
#[derive(Default)]
struct Inbox {
    /// Each with its round.
    packets: Vec<(u64, Packet)>,
    /// How many rounds are over.
    rounds: u64,
}

/// The fields are dropped in this order: the threads end only once the worker has gone.
pub(super) struct Dataflow {
    input: InputHandle<u64, CapacityContainerBuilder<Packet>>,
    inbox: Rc<RefCell<Inbox>>,
    worker: Worker,
    _threads: CommsGuard,
}

impl Dataflow {
    /// `links` has one for each rank but this one.
    pub fn new(links: Vec<Option<Link>>, rank: usize) -> io::Result<Self> {
        let hooks = Hooks::default();
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, threads) = initialize_networking_from_sockets(local, links, rank, 1, hooks)?;
        let allocator = Allocator::Tcp(builders.remove(0).build());
        // Without a timer it would never sleep while it waits.
        let mut worker = Worker::new(WorkerConfig::default(), allocator, Some(Instant::now()));

        let (mut input, inbox) = (InputHandle::new(), Rc::new(RefCell::new(Inbox::default())));
        let sink = Rc::clone(&inbox);
        worker.dataflow(|scope| {
            input.to_stream(scope).sink(
                DistributorPact(|_| ByDestination),
                "inbox",
                move |(packets, frontier)| {
                    let mut inbox = sink.borrow_mut();
                    packets.for_each(|round, packet| {
                        inbox
                            .packets
                            .push((*round.least().expect("the input has stamped it"), std::mem::take(packet)))
                    });
                    inbox.rounds = frontier.frontier().first().copied().unwrap_or(inbox.rounds);
                },
            );
        });
        Ok(Self { input, inbox, worker, _threads: threads })
    }

    /// How many rounds are over.
    pub fn rounds(&self) -> u64 {
        self.inbox.borrow().rounds
    }

    /// One round. It gives up if `check` fails on the number of the round.
    pub fn exchange(
        &mut self,
        mut packets: Vec<Vec<u64>>,
        meanwhile: impl FnOnce(),
        check: impl Fn(u64) -> Result<()>,
    ) -> Result<Vec<Vec<u64>>> {
        let (round, from) = (*self.input.time(), self.worker.index());
        check(round)?;
        for (to, words) in packets.iter_mut().map(std::mem::take).enumerate() {
            self.input.send_batch(&mut Packet { from, to, words });
        }
        self.input.advance_to(round + 1);
        self.worker.step();
        meanwhile();
        while self.rounds() <= round {
            check(round)?;
            self.worker.step_or_park(Some(CHECK_INTERVAL));
        }
        for (_, packet) in self.inbox.borrow_mut().packets.extract_if(.., |(own, _)| *own == round) {
            packets[packet.from] = packet.words;
        }
        Ok(packets)
    }
}
