//! What the product adds for `prob`: questions, unions of nodes, and the chances of transitions.

use foldhash::HashMap;

use super::Product;
use crate::logic::Junction;
use crate::lts::{LabelId, Labels, StateId, Transition};
use crate::message::{Location, Message, Result};
use crate::pbes::nodes::{Shape, Slice};
use crate::solve::probability::{Epsilon, Question, Stochastic};
use crate::solve::{BooleanGraph, NodeId, Vertex};
use crate::source::Sources;

/// Less than this, left of 1 by a state's probabilities, is only their rounding.
const NOTHING: f64 = 1e-15;

/// The part of a [`Product`] that only `prob` uses.
pub(super) struct Chances<'a> {
    sources: &'a Sources,
    epsilon: Epsilon,
    unions: HashMap<Box<[NodeId]>, NodeId>,
    /// By label, as far as they have been needed: the number in its suffix.
    suffixes: Vec<Option<f64>>,
    transitions: Vec<Transition>,
    /// The first vertex at which a path has ended for want of transitions.
    deadlock: Option<Vertex>,
}

impl<'a> Chances<'a> {
    pub fn new(sources: &'a Sources, epsilon: Epsilon) -> Self {
        let (unions, suffixes, transitions) = Default::default();
        Self { sources, epsilon, unions, suffixes, transitions, deadlock: None }
    }
}

fn suffix(suffixes: &mut Vec<Option<f64>>, labels: &Labels, label: LabelId) -> Option<f64> {
    let unseen = suffixes.len()..label.index() + 1;
    suffixes.extend(unseen.map(|label| labels.get(LabelId::new(label)).probability()));
    suffixes[label.index()]
}

impl Product<'_> {
    /// A warning, if a path that `prob` measures has ended in a deadlock.
    pub fn deadlock_warning(&self) -> Option<Message> {
        let vertex = self.chances.deadlock?;
        let title = format!(
            "state {} has no transition, so the paths that reach it end without a match",
            self.model().show_state(vertex.state)
        );
        let warning = Message::warning("deadlock-in-prob", title).at(self.place_of_block(vertex));
        Some(warning.help("if the model is meant to stop there, give that state a loop"))
    }

    fn place_of_block(&self, vertex: Vertex) -> Location {
        self.chances.sources.locate(self.pbes().blocks[self.block(vertex.node)].span)
    }
}

impl Stochastic for Product<'_> {
    fn question(&mut self, node: NodeId) -> Option<Question> {
        self.automaton.question(node, self.chances.epsilon)
    }

    fn union(&mut self, members: &[NodeId]) -> NodeId {
        match *members {
            [] => NodeId::plain(false),
            [only] => only,
            _ if let Some(&union) = self.chances.unions.get(members) => union,
            [first, ..] => {
                let jumps = Slice::append(&mut self.automaton.nodes.targets, members.iter().copied());
                let shape = Shape::Junction { junction: Junction::Or, jumps, modalities: Slice::default() };
                let union = self.automaton.nodes.part_of(self.automaton.pbes, first, shape);
                self.chances.unions.insert(members.into(), union);
                union
            }
        }
    }

    /// The transitions without a probability share what the others leave of 1. Where all have one,
    /// they are divided by their sum.
    fn distribution(&mut self, vertex: Vertex, distribution: &mut Vec<(StateId, f64)>) -> Result<()> {
        let model = self.model();
        let (labels, Chances { suffixes, transitions, deadlock, .. }) = (model.labels(), &mut self.chances);
        let transitions = model.successors(vertex.state, transitions)?;
        distribution.clear();
        if transitions.is_empty() {
            deadlock.get_or_insert(vertex);
            return Ok(());
        }
        let (mut sum, mut plain) = (0.0, 0_u32);
        for transition in transitions {
            match suffix(suffixes, labels, transition.label) {
                Some(probability) => sum += probability,
                None => plain += 1,
            }
        }
        let (title, advice) = match plain {
            _ if sum.is_nan() => (
                "include one whose `; prob` is not followed by a probability",
                "write a decimal with a point, such as `; prob 0.9`, or a fraction, such as `; prob 9/10`",
            ),
            0 if sum == 0.0 => ("all have probability 0", "give one of them a higher one"),
            0 if sum.is_infinite() => ("have probabilities too large to add", "write numbers from 0 to 1"),
            1.. if 1.0 - sum < NOTHING => (
                "leave no probability for those without one",
                "end each of its labels with `; prob p`, or keep the sum of those that have one below 1",
            ),
            _ => {
                let (total, share) =
                    if plain == 0 { (sum, 0.0) } else { (1.0, (1.0 - sum) / f64::from(plain)) };
                // What can happen must not be rounded to zero.
                let scaled = |own: f64| if own > 0.0 { (own / total).max(f64::MIN_POSITIVE) } else { 0.0 };
                let probability = |label: LabelId| suffixes[label.index()].map_or(share, scaled);
                distribution.extend(transitions.iter().map(|step| (step.target, probability(step.label))));
                return Ok(());
            }
        };
        let title = format!("the transitions of state {} {title}", model.show_state(vertex.state));
        Err(Message::error(title).at(self.place_of_block(vertex)).help(advice).into())
    }

    fn has_met_failure(&self) -> bool {
        self.any_fault().is_some()
    }
}
