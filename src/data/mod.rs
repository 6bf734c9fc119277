//! Types, values and expressions. Knows nothing of formulas or models.

mod binder;
mod candidates;
pub(crate) mod check;
mod definitions;
mod domain;
mod evaluate;
mod expr;
mod function;
pub(crate) mod literal;
pub(crate) mod notation;
mod operations;
mod print;
mod scope;
pub(crate) mod syntax;
pub(crate) mod typing;
mod value;

pub use binder::{Among, Binder, Comprehension, Pattern, Quantifier};
pub use definitions::{Constructor, Definitions, Field, FunctionId, Shape, TypeId, UserFunction};
pub use evaluate::Evaluator;
pub(crate) use evaluate::PartialArray;
pub use expr::{
    Binding, Expr, ExprKind, Fault, FaultKind, MAX_CALL_DEPTH, MAX_ELEMENTS, MAX_STRING_BYTES, Slot,
    Variable, VariableId,
};
pub use function::Function;
pub use scope::Scope;
pub use value::{Constructed, Real, Type, Value};
