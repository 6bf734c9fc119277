//! What every reader of a model is told.

use super::Relabelling;
use crate::base::limits::Limits;
use crate::base::syntax::Syntax;

/// How to read a model.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The internal action. By default `i`, or `tau` in a model without `i`.
    pub internal: Option<String>,
    /// Hiding and renaming, applied in this order.
    pub relabelling: Vec<Relabelling>,
    /// Values for the parameters of automata, as `-D` gives them.
    pub constants: Vec<(String, String)>,
    /// The process of an LNT module to start from, such as `P [A, B] (1)`. By default `MAIN`.
    pub root: Option<String>,
    /// Keeps one state of an automaton for all those that permutations of its sorts make of it. [`check`](crate::check) then
    /// takes only invariants and the absence of deadlock. All else that reads the model sees just the states that are kept.
    pub symmetry: bool,
    /// Whether ambiguous input is an error: a line of a `.seq` file that may be a label without its quotes, or
    /// an expression that the dialects of LNT group differently.
    pub syntax: Syntax,
    /// They bound the reading only. Each later search brings its own.
    pub limits: Limits,
}
