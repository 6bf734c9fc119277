//! Formulas over integers and uninterpreted functions, and the solver that refutes them.

mod build;
mod query;
mod solver;
mod term;

pub(super) use query::Query;
pub use solver::solver_version;
pub(super) use solver::{Effort, Reply, Solver};
pub(super) use term::{Bound, Node, Operator, Sort, Symbol, Term};
