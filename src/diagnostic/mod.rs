//! Examples and counterexamples: the part of a model that explains a verdict.

mod chain;
mod evidence;
pub mod export;
mod trace;
mod validate;

use crate::data::Value;
use crate::lts::{LabelId, StateId};
use crate::mcl::formula::Relation;
use crate::message::Location;

pub(crate) use evidence::Evidence;
pub(crate) use trace::Projection;
pub(crate) use validate::validate;

/// The evidence for a verdict.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The main line of the evidence, for people to read.
    pub trace: Trace,
    /// All of the evidence, no transition more often than in the model: a subgraph of the model, from the trace's first
    /// state, on which the formula has the same verdict.
    pub transitions: Vec<(StateId, LabelId, StateId)>,
}

/// A path from an initial state, and why it ends where it does.
#[derive(Clone, Debug)]
pub struct Trace {
    pub start: Point,
    pub steps: Vec<(LabelId, Point)>,
    pub ending: Ending,
    /// The part of the formula that settles the verdict at the end of the path, or that loops.
    pub place: Location,
    /// The distinct values that the formula's variables take along the path.
    pub valuations: Vec<Valuation>,
    /// If a `prob` settles the verdict at the end of the path, what it found there.
    pub measurement: Option<Measurement>,
}

/// A probability, and what a `prob` compared it with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Measurement {
    pub probability: f64,
    pub relation: Relation,
    pub bound: f64,
}

/// The formula's own variables by name, in the order of their declarations.
pub type Valuation = Vec<(String, Value)>;

/// A state on a [`Trace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub state: StateId,
    /// The position in [`Trace::valuations`] of the variables' values here.
    pub valuation: u32,
}

/// What comes after the last step of a [`Trace`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Nothing: the steps, and the last state's own transitions, settle the verdict.
    Settled,
    /// The verdict rests on the last state having no transition.
    Deadlock,
    /// The steps from this position on repeat for ever.
    Loop { from: usize },
    /// The evidence branches: it covers every path of some kind from the last state.
    Tree { states: usize, transitions: usize },
}
