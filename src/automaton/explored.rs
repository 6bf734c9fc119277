//! An instance as a transition system whose states are packed into words.

use foldhash::HashMap;

use super::{Event, Instance};
use crate::data::Value;
use crate::limits::Limits;
use crate::lts::generated::{Generated, Generator, Steps, Width};
use crate::lts::{LabelId, Labels, Lts};
use crate::message::Result;

impl Instance {
    /// The transition system, whose states are computed when a search reaches them. The limits apply to
    /// the listing of the initial states.
    pub fn explore(self, limits: &Limits) -> Box<dyn Lts> {
        Box::new(Generated::new(Interpreted::new(self, limits)))
    }

    pub(crate) fn unpack(&self, words: &[u64]) -> Vec<Value> {
        self.layout.unpack(&self.model().definitions, words)
    }
}

/// The successor function that interprets the actions.
pub(crate) struct Interpreted {
    instance: Instance,
    labels: Labels,
    limits: Limits,
}

#[derive(Default)]
pub(crate) struct Workspace {
    target: Vec<u64>,
    /// For each action, the labels that this thread has met.
    labels: Vec<HashMap<Box<[Value]>, LabelId>>,
}

impl Interpreted {
    pub fn new(instance: Instance, limits: &Limits) -> Self {
        Self { instance, labels: Labels::default(), limits: limits.clone() }
    }

    fn label(&self, event: Event<'_>, workspace: &mut Workspace) -> LabelId {
        let intern = || self.labels.intern(&self.instance.label(event));
        let Event::Action(action, arguments) = event else { return intern() };
        workspace.labels.resize_with(self.instance.model().actions.len(), HashMap::default);
        let known = &mut workspace.labels[action];
        known.get(arguments).copied().unwrap_or_else(|| *known.entry(arguments.into()).or_insert(intern()))
    }

    fn push(&self, label: LabelId, state: &[Value], words: &mut Vec<u64>, steps: &mut Steps) {
        self.instance.layout.pack(&self.instance.model().definitions, state, words);
        steps.push(label, words);
    }
}

impl Generator for Interpreted {
    type Workspace = Workspace;

    fn width(&self) -> Width {
        self.instance.layout.width()
    }

    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn initial_states(&self, steps: &mut Steps) -> Result<()> {
        let mut words = Vec::new();
        self.instance.initial_states(&self.limits, &mut |state| {
            self.push(LabelId::default(), state, &mut words, steps)
        })
    }

    fn successors(&self, state: &[u64], workspace: &mut Workspace, steps: &mut Steps) -> Result<()> {
        self.instance.successors(&self.instance.unpack(state), &mut |event, target| {
            self.push(self.label(event, workspace), target, &mut workspace.target, steps);
        })
    }

    fn show_state(&self, state: &[u64]) -> String {
        let variables = self.instance.changes(None, &self.instance.unpack(state));
        variables.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
    }

    fn instance(&self) -> Option<&Instance> {
        Some(&self.instance)
    }
}
