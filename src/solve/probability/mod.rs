//! The blocks of `prob`: how likely a path is to match a regular formula.
//!
//! Such a block has two kinds of node. A *question* compares a probability with a bound, and is
//! all that other blocks see. The others make up the regular formula, and have odds for values.

mod components;
mod linear;
mod odds;
mod subsets;

use std::cmp::Ordering;

use foldhash::HashMap;

use super::{Algorithm, BooleanGraph, Edge, NodeId, Settled, Solver, Vertex};
use crate::limits::Stop;
use crate::logic::Relation;
use crate::lts::StateId;
use crate::message::{Message, Result};
use crate::support::table::Table;
use linear::Rows;

pub use odds::Epsilon;
pub(crate) use odds::Odds;
pub(crate) use subsets::{Move, Oracle, Row};

/// What a graph offers for its probabilistic blocks.
pub(crate) trait Stochastic {
    /// What a node of such a block asks, unless it is a part of the regular formula.
    fn question(&mut self, node: NodeId) -> Option<Question>;

    /// The disjunction of ascending nodes of one regular formula: the same node on every call.
    fn union(&mut self, nodes: &[NodeId]) -> NodeId;

    /// Puts in `distribution` the target and the probability of each transition of the vertex's state.
    fn distribution(&mut self, vertex: Vertex, distribution: &mut Vec<(StateId, f64)>) -> Result<()>;

    /// Whether some operation has failed so far.
    fn has_met_failure(&self) -> bool;
}

/// `prob R is relation bound end prob`, with values for its variables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Question {
    /// The regular formula, where a failing operation rejects, and where it accepts.
    pub paths: [NodeId; 2],
    pub relation: Relation,
    pub bound: f64,
    pub epsilon: Epsilon,
    pub negated: bool,
    /// Whether the user asks for the probability, with `?`.
    pub printed: bool,
    /// The answer if it hangs on a failing operation.
    pub on_failure: bool,
}

impl Question {
    /// The answer, given the odds of both `paths`, unless it hangs on a failing operation.
    pub fn answer(&self, [low, high]: [Odds; 2]) -> Option<bool> {
        let [from, to] = [low, high].map(|odds| odds.compare(self.bound, self.epsilon));
        let holds = self.relation.holds(from);
        let between = if from == to { from } else { Ordering::Equal };
        let is_known = !self.printed || low.is_close_to(high);
        let is_settled = is_known && [between, to].iter().all(|&other| self.relation.holds(other) == holds);
        is_settled.then_some(holds != self.negated)
    }
}

/// The part of a block's Markov chain that is solved, which grows with each call.
pub(super) struct Chain {
    questions: HashMap<NodeId, Question>,
    /// By vertex, its position in `odds`, or 0. The constants have the first two.
    numbers: Table<u32>,
    odds: Vec<Odds>,
    row: Row,
}

impl Chain {
    pub fn new(state_count: Option<usize>) -> Self {
        Self {
            questions: HashMap::default(),
            numbers: Table::new(state_count),
            odds: vec![Odds::certain(false), Odds::certain(true)],
            row: Row::default(),
        }
    }

    /// Answers a question.
    pub fn solve<G: BooleanGraph>(&mut self, solver: &mut Solver<G>, vertex: Vertex) -> Result<bool> {
        let question = *self.questions.entry(vertex.node).or_insert_with(|| {
            solver.graph.question(vertex.node).expect("other blocks lead only to questions")
        });
        let [surely, possibly] = question.paths.map(|node| Vertex { node, ..vertex });
        let low = self.measure(solver, surely)?;
        let high = if solver.graph.has_met_failure() { self.measure(solver, possibly)? } else { low };
        if low.is_incomparable_with(question.bound) {
            let error =
                Message::error("a probability and its bound are both below 1e-250, too small to compare");
            return Err(error.help("to ask whether it can happen at all, write `> 0`").into());
        }
        let answer = question.answer([low, high]);
        // The other reading of a question is only ever asked after this one.
        if question.printed && answer.is_some() && !question.on_failure {
            solver.printed.push((vertex, low.probability()));
        }
        let value = answer.unwrap_or(question.on_failure);
        solver.cells.settle(vertex, Settled::plain(value));
        Ok(value)
    }

    fn number(&self, graph: &impl BooleanGraph, vertex: Vertex) -> Option<u32> {
        let known =
            || Some(self.numbers.value(vertex.node.index(), vertex.state.0)).filter(|&number| number > 0);
        graph.constant(vertex.node).map(u32::from).or_else(known)
    }

    /// Explores breadth first what is new behind `start`, and solves it. Only the odds are kept.
    fn measure<G: BooleanGraph>(&mut self, solver: &mut Solver<G>, start: Vertex) -> Result<Odds> {
        if let Some(number) = self.number(&solver.graph, start) {
            return Ok(self.odds[number as usize]);
        }
        let (mut found, mut rows) = (Vec::new(), Rows::default());
        let first = self.add(start, &mut found)?;
        while let Some(&vertex) = found.get(rows.len()) {
            solver.meter.count(1)?;
            self.row.fill(solver, vertex)?;
            for position in 0..self.row.moves.len() {
                let Move { edge: Edge { to, .. }, probability } = self.row.moves[position];
                if probability > 0.0 {
                    let number =
                        self.number(&solver.graph, to).map_or_else(|| self.add(to, &mut found), Ok)?;
                    rows.push(number, probability);
                }
            }
            rows.end_row();
        }
        drop(found);
        components::solve(&rows, &mut self.odds, solver.meter.limits())?;
        Ok(self.odds[first as usize])
    }

    fn add(&mut self, vertex: Vertex, found: &mut Vec<Vertex>) -> Result<u32, Stop> {
        let number = i32::try_from(self.odds.len() + found.len()).map_err(|_| Stop::Memory)? as u32;
        *self.numbers.entry(vertex.node.index(), vertex.state.0) = number;
        found.push(vertex);
        Ok(number)
    }
}

impl<G: BooleanGraph> Oracle for Solver<G> {
    type Graph = G;

    fn graph_mut(&mut self) -> &mut G {
        &mut self.graph
    }

    fn holds(&mut self, condition: Vertex) -> Result<bool> {
        self.solve(condition)
    }
}

impl<G: BooleanGraph> Solver<G> {
    /// The odds of a vertex of a regular formula, if they have been worked out.
    pub fn odds(&self, vertex: Vertex) -> Option<Odds> {
        match self.algorithms.get(self.graph.block(vertex.node).index()).and_then(Option::as_deref) {
            Some(Algorithm::Markov(chain)) => Some(chain.odds[chain.number(&self.graph, vertex)? as usize]),
            _ => self.graph.constant(vertex.node).map(Odds::certain),
        }
    }

    /// The questions with `?` that have been answered, in that order, and their probabilities.
    pub fn printed(&self) -> &[(Vertex, f64)] {
        &self.printed
    }
}
