//! Compiles actions and conditions into code over the words of a state, by online partial evaluation (Jones,
//! Gomard and Sestoft, 1993).
//!
//! The [evaluation] of the model follows the interpreter, but on [terms](term) made of the wires of a
//! [circuit]. That unrolls parameters, quantifiers and loops, inlines functions, folds constants and shares
//! equal parts. The circuit becomes a program, which a [machine] runs on many states at once. That gives the
//! [successors] of a state, or the truth of a [condition].
//!
//! Invariant: on each state, the code gives the interpreter's result or declines the state. It declines one
//! that has a run-time error, does not fit the layout, or needs more than was unrolled. The interpreter takes
//! those, so all messages and limits come from the interpreter. Where it can, the code declines one action of
//! the state and not all.

mod cache;
mod circuit;
mod condition;
mod evaluation;

mod machine;
mod successors;
mod term;
#[cfg(test)]
mod tests;

pub(super) use cache::CodeCache;
pub use cache::Execution;
pub(super) use condition::{ConditionCode, Tester};
pub(super) use machine::LANES;
pub(super) use successors::{Fallback, Labelling, Runner, Successors};
