//! The pipeline from a property and a model to a verdict.

use std::time::Duration;

use crate::diagnostic::{Diagnostic, Trace};
use crate::limits::{Limits, Stop};
use crate::lts::Lts;
use crate::mcl::Property;
use crate::message::{Message, Result};

/// Which algorithms solve the blocks of equations. The verdict is the same with each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// The best algorithm for each block.
    #[default]
    Auto,
    /// Depth first everywhere: A3, A4, A4cyc and A1.
    DepthFirst,
    /// Breadth first wherever a block allows it, for shallow diagnostics.
    BreadthFirst,
    /// A1 for every block but the looping ones.
    A1,
    /// A2 for every block but the looping ones.
    A2,
    /// A3 for every block. A cycle among the boolean variables is an error.
    Acyclic,
}

/// Which verdicts come with a [`Diagnostic`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Explain {
    Never,
    #[default]
    Failures,
    Always,
}

/// How to check.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    pub strategy: Strategy,
    pub explain: Explain,
    pub limits: Limits,
}

/// Whether a property holds.
#[derive(Clone, Debug)]
pub enum Verdict {
    True,
    False,
    /// A limit came first.
    Unknown {
        stop: Stop,
        /// The parameter that took ever new values, if one did, as a message at its place.
        growing: Option<Box<Message>>,
    },
    /// The verdict hangs on an operation that fails, such as `c - 1` when `c` is 0.
    Undefined {
        error: Box<Message>,
        /// A path to where it fails.
        trace: Option<Box<Trace>>,
    },
}

/// What solving one block of equations cost.
#[derive(Clone, Debug)]
pub struct BlockStatistics {
    /// The block's number, as [`emit`] prints it.
    pub block: usize,
    /// Its sign and shape, such as `nu, conjunctive`.
    pub kind: String,
    pub algorithm: &'static str,
    /// The boolean variables that were expanded.
    pub variables: u64,
    /// Without the time of the blocks that it called.
    pub time: Duration,
}

/// The answer to [`check`].
#[derive(Clone, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    pub diagnostic: Option<Diagnostic>,
    pub statistics: Vec<BlockStatistics>,
}

/// Checks `property` in the initial states of `model`, on the current rayon pool.
pub fn check(_model: &dyn Lts, _property: &Property, _options: &CheckOptions) -> Result<Outcome> {
    todo!()
}

/// A form that a property takes on its way to the solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Hmlr,
    Pbes,
}

/// The text of `property` at `stage`. Fails as [`check`] would on any model.
pub fn emit(_property: &Property, _stage: Stage) -> Result<String> {
    todo!()
}
