//! Types, values and expressions. Knows nothing of formulas or models.

mod expr;
mod value;

pub use expr::{Binding, Expr, ExprKind, Fault, FaultKind, Function, Slot, Variable, VariableId};
pub use value::{Real, Type, Value};
