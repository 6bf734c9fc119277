//! The `.plts` language: parameterised automata. Knows nothing of formulas.

mod model;

pub use model::{Action, Invariant, Model, Parameter, StateVariable, Statement};
