//! Parameterised boolean equation systems, PBES (Groote and Willemse, TCS 2005), and their instantiation on a
//! model. This module knows nothing of files or of the solvers' algorithms.
//!
//! Data and states are instantiated separately. A *node* is a term together with values for its live variables.
//! A node's operands, and its successor nodes under each label, do not depend on the state. So the
//! [`instantiator`] computes them once, on demand, and they are cached.
//!
//! A vertex of the boolean graph is a node and a state. The [`product`] expands it by looking up the node's
//! successors for each transition of the state. It evaluates no data unless the cache misses.

mod actions;
mod atoms;
mod bags;
mod environment;
mod equalities;
mod instantiator;
mod keys;
mod liveness;
mod monitor;
mod moves;
mod nodes;
mod observations;
mod offers;
mod product;
mod triggers;

use crate::data::VariableId;
use crate::engine::hmlr::{self, Blocks, Hmlr, Notation, TermId};

pub(crate) use actions::may_match;
pub(crate) use atoms::{AtomIndex, fitting_labels};
pub(crate) use monitor::Monitor;
pub(crate) use nodes::Completion;
pub(crate) use offers::{align, fits, offers};
pub(crate) use product::{ProductGraph, RowWeights};

/// HMLR equations read as a PBES: the parameters of a term are the state and the term's live variables.
pub(crate) struct Pbes {
    pub system: Hmlr,
    pub blocks: Blocks,
    /// By term: the variables that it may read before it assigns them, in order.
    live: Vec<Vec<VariableId>>,
    /// By term: whether an operation may fail in it or in what it depends on.
    fallible: Vec<bool>,
}

impl Pbes {
    /// Finds the parameters of each term, and drops the assignments that nothing reads.
    pub fn new(mut system: Hmlr) -> Self {
        let blocks = Blocks::new(&system);
        let live = liveness::live_variables(&system);
        liveness::drop_dead_bindings(&mut system, &live);
        Self { fallible: liveness::fallible_terms(&system), system, blocks, live }
    }

    /// The equations as text.
    pub fn print(&self) -> String {
        hmlr::print(&self.system, &self.blocks, Notation::Boolean { live: &self.live })
    }

    pub(crate) fn live(&self, term: TermId) -> &[VariableId] {
        &self.live[term.index()]
    }
}
