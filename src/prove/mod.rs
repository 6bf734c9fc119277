//! Invariants of a `.plts` model for all values of its parameters, by deduction.
//!
//! A proof is a list of claims that hold at first and that every step keeps. The work goes from top to bottom:
//!
//! | Folder | Job | Trusted |
//! |---|---|---|
//! | `guided` | the commands by which a user arrives at claims | no |
//! | `search` | explores small instances, infers and guesses more claims, and keeps those that support each other | no |
//! | `check` | puts each obligation of the result to the solver | yes |
//! | `encode` | the meaning of the model, as terms | yes |
//! | `smt` | terms, and z3 | yes |
//!
//! `expr` builds and takes apart the model's expressions for all of them.

mod check;
mod encode;
mod expr;
mod guided;
mod search;
mod smt;

pub use guided::Proof;
pub use search::{Conclusion, Open, PartialProof, Theorem, Violation};
pub use smt::{SOLVER_FAILED, solver_version};

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::base::limits::Limits;
use crate::base::message::Result;
use crate::model::plts::Model;

/// How to go about a proof.
#[derive(Clone, Debug)]
pub struct Options {
    /// The program z3.
    pub solver: PathBuf,
    /// Parameters that are to have just one value, given as text. Other names are ignored.
    pub constants: Vec<(String, String)>,
    /// The one invariant to prove, by its name. The others then serve as lemmas, as far as they can be proved.
    pub invariant: Option<String>,
    /// Whether small instances are explored. Without that there is just one quick attempt at deduction:
    /// nothing is refuted, and no lemma is guessed.
    pub explore: bool,
    /// Whether a query that can have uninterpreted sorts is never tried with integers. This is for testing.
    pub only_abstract: bool,
    /// They hold for the solver too.
    pub limits: Limits,
    /// An output, which clones share: the total time for which the solver has been silent. That counts each
    /// wait that ended without an answer, or that took over a second.
    pub silence: Arc<Mutex<Duration>>,
}

impl Default for Options {
    /// The solver is the one that `EVALUATOR_Z3` names, or else `z3` on the `PATH`.
    fn default() -> Self {
        let solver =
            std::env::var_os("EVALUATOR_Z3").filter(|name| !name.is_empty()).unwrap_or_else(|| "z3".into());
        Self {
            solver: solver.into(),
            constants: Vec::new(),
            invariant: None,
            explore: true,
            only_abstract: false,
            limits: Limits::default(),
            silence: Arc::default(),
        }
    }
}

/// Tries to prove the invariants of `model`, with the help of its `proof` section if it has one.
pub fn prove(model: Model, options: &Options) -> Result<Conclusion> {
    let mut proof = Proof::new(model, options)?;
    proof.follow_section(&mut |_, _| {})?;
    proof.conclude()
}
