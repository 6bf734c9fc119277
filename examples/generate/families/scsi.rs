//! SCSI-2 bus arbitration: a controller sends commands to disks, which reconnect to answer.

use super::graph::{System, indexed_labels};

const MAX_DEVICES: usize = 8;

#[derive(Clone, Debug, clap::Args)]
pub struct Scsi {
    /// The number of devices, the controller included
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(2..=MAX_DEVICES as i64))]
    n: u8,
    /// The controller's number, which is its priority
    #[arg(long, default_value_t = 2)]
    nc: u8,
    /// The commands that a disk can hold
    #[arg(long, default_value_t = 8)]
    slots: u8,
    /// Rotate the priorities, and let every disk with work get ready before an arbitration
    #[arg(long)]
    fair: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct State {
    queued: [u8; MAX_DEVICES],
    /// One bit for each disk that is ready or owns the bus.
    busy: u8,
    /// The disk for which the controller has a command.
    pending: Option<u8>,
    owner: Option<u8>,
    /// The device with the lowest priority. The next one up has the second lowest, and so on round.
    lowest: u8,
}

#[derive(Clone, Copy)]
enum Gate {
    Lambda,
    Mu,
    Arb,
    Cmd,
    Rec,
    Idle,
}

impl State {
    fn is_busy(&self, disk: u8) -> bool {
        self.busy >> disk & 1 == 1
    }

    fn can_get_ready(&self, disk: u8) -> bool {
        !self.is_busy(disk) && self.queued[usize::from(disk)] > 0
    }
}

impl Scsi {
    fn disks(&self) -> impl Iterator<Item = u8> {
        (0..self.n).filter(|&device| device != self.nc)
    }

    /// The device with the highest priority among those that ask for the bus.
    fn winner(&self, state: &State) -> Option<u8> {
        let asks =
            |&device: &u8| if device == self.nc { state.pending.is_some() } else { state.is_busy(device) };
        (0..self.n).rev().map(|rank| (state.lowest + rank) % self.n).find(asks)
    }
}

impl System for Scsi {
    type State = State;

    fn labels(&self) -> Vec<String> {
        let mut labels = indexed_labels(&["lambda", "mu", "arb", "cmd", "rec"], self.n.into());
        labels.push("idle".to_owned());
        labels
    }

    fn successors(&self, state: State, mut step: impl FnMut(usize, State)) {
        assert!(self.nc < self.n, "the controller must be one of the devices: choose --nc below --n");
        let mut step = |gate: Gate, device: u8, next: State| {
            step(gate as usize * usize::from(self.n) + usize::from(device), next);
        };
        for disk in self.disks() {
            if state.can_get_ready(disk) {
                let mut next = State { busy: state.busy | 1 << disk, ..state };
                next.queued[usize::from(disk)] -= 1;
                step(Gate::Mu, disk, next);
            }
            if state.owner == Some(disk) {
                step(Gate::Rec, disk, State { busy: state.busy & !(1 << disk), owner: None, ..state });
            }
            if state.owner == Some(self.nc) && state.pending == Some(disk) {
                let mut next = State { pending: None, owner: None, ..state };
                next.queued[usize::from(disk)] += 1;
                step(Gate::Cmd, disk, next);
            }
            let held = state.queued[usize::from(disk)] + u8::from(state.is_busy(disk));
            if state.pending.is_none() && held < self.slots {
                step(Gate::Lambda, disk, State { pending: Some(disk), ..state });
            }
        }
        if state.owner.is_some() {
            return;
        }
        match self.winner(&state) {
            None => step(Gate::Idle, 0, state),
            Some(_) if self.fair && self.disks().any(|disk| state.can_get_ready(disk)) => {}
            Some(winner) => {
                let lowest = if self.fair { winner } else { 0 };
                step(Gate::Arb, winner, State { owner: Some(winner), lowest, ..state });
            }
        }
    }
}
