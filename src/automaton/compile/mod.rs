//! Compiles actions and conditions into code over the words of a state.
//!
//! The compiler evaluates the model as the interpreter does, but on [terms](term) made of the wires of a
//! [circuit]. That unrolls parameters, quantifiers and loops, inlines functions, folds constants and shares
//! equal parts. The circuit becomes a [program], which a [machine] runs on many states at once.
//!
//! The code may decline any state: one that fails, one that does not fit the layout, or one that needs more
//! than was unrolled. The interpreter takes those, so messages and limits are its alone.

mod bag;
mod binder;
mod circuit;
mod compiler;
mod condition;
mod effect;
mod expression;
mod latest;
mod list;
mod machine;
mod operations;
mod packing;
mod parts;
mod program;
mod simplify;
mod successors;
mod term;
#[cfg(test)]
mod tests;
mod transitions;

pub(super) use condition::{Condition, Tester};
pub(super) use latest::Latest;
pub(super) use machine::LANES;
pub(super) use successors::{Naming, Runner, Successors};
