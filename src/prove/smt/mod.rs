//! Formulas over integers and uninterpreted functions, and the solver that refutes them.

mod abstraction;
mod build;
mod ground;
mod process;
mod quantifiers;
mod query;
mod solver;
mod sorts;
mod term;

pub(super) use query::Query;
pub(super) use solver::{Effort, Reply, SmtSolver};
pub use solver::{SOLVER_FAILED, solver_version};
pub(super) use term::{BoundVar, Smt, SmtNode, SmtOp, Sort, Symbol};
