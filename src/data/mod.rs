//! Types, values and expressions. Knows nothing of formulas or models.

mod evaluate;
mod expr;
mod function;
pub(crate) mod literal;
pub(crate) mod syntax;
pub(crate) mod typing;
mod value;

pub use expr::{Binding, Expr, ExprKind, Fault, FaultKind, MAX_STRING_BYTES, Slot, Variable, VariableId};
pub use function::Function;
pub use value::{Real, Type, Value};
