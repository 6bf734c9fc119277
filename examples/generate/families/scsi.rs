//! SCSI-2 bus arbitration, as `models/scsi.plts` defines it.

use std::collections::HashMap;

use evaluator::automaton::Model;
use evaluator::lts::StateId;
use evaluator::{Limits, Lts};

use super::graph::{Graph, System};

#[derive(Clone, Debug, clap::Args)]
pub struct Scsi {
    /// The number of devices, the controller included
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(2..))]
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

impl Scsi {
    pub fn build(&self) -> Graph {
        let Self { n, nc, slots, fair } = self;
        let constants = [
            ("n", n.to_string()),
            ("nc", nc.to_string()),
            ("slots", slots.to_string()),
            ("fair", fair.to_string()),
        ];
        let constants = constants.map(|(name, value)| (name.to_owned(), value));
        let model = Model::parse("scsi.plts", include_str!("../../../models/scsi.plts"));
        let instance =
            model.and_then(|model| model.instantiate(&constants)).unwrap_or_else(|error| panic!("{error}"));
        let model = instance.explore(&Limits::default());
        assert_eq!(model.initial_states().ok(), Some(vec![StateId::default()]));

        let own =
            (0..*n).flat_map(|device| ["mu", "rec", "cmd", "lambda"].map(|gate| format!("{gate} !{device}")));
        let labels: Vec<String> =
            own.chain((0..*n).map(|device| format!("arb !{device}"))).chain(["idle".to_owned()]).collect();
        let positions = labels.iter().cloned().zip(0..).collect();
        Graph::explore(&Bus { model, labels, positions })
    }
}

/// The automaton, with each state's transitions in the order of `labels`: device by device, and then the bus.
struct Bus {
    model: Box<dyn Lts>,
    labels: Vec<String>,
    positions: HashMap<String, usize>,
}

impl System for Bus {
    type State = StateId;

    fn labels(&self) -> Vec<String> {
        self.labels.clone()
    }

    fn successors(&self, state: StateId, mut step: impl FnMut(usize, StateId)) {
        let mut buffer = Vec::new();
        let transitions = self.model.successors(state, &mut buffer).unwrap_or_else(|error| panic!("{error}"));
        let position = |label| self.positions[self.model.labels().get(label).text()];
        let mut steps: Vec<_> = transitions.iter().map(|next| (position(next.label), next.target)).collect();
        steps.sort_unstable();
        steps.into_iter().for_each(|(label, target)| step(label, target));
    }
}
