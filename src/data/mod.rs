//! Types, values and expressions, which formulas and automata share.
//!
//! A text is parsed into the syntax trees of `ast` and `syntax`. The type checker turns those into an [`Expr`] over
//! some [`Definitions`], and the evaluator computes its [`Value`].

mod adopt;
pub(crate) mod algebra;
pub(crate) mod ast;
mod binder;
mod candidates;
pub(crate) mod check;
pub(crate) mod constraint;
mod constructed;
mod definitions;
mod domain;
mod error;
mod evaluate;
mod expr;
mod free;
mod function;
pub(crate) mod literal;
mod natset;
pub(crate) mod operations;
pub(crate) mod overloads;
pub(crate) mod parse;
mod print;
mod recursion;
mod scope;
pub(crate) mod symmetry;
pub(crate) mod syntax;
mod table;
mod value;

pub(crate) use adopt::TypeAdoption;
pub use binder::{Among, Binder};
pub use constructed::Constructed;
pub use definitions::{Constructor, Definitions, Field, Shape, TypeId};
pub use error::{EvalError, EvalErrorKind, MAX_CALL_DEPTH, MAX_ELEMENTS, MAX_STRING_BYTES, Slot};
pub use expr::{Binding, Expr, Variable, VariableId};
pub use natset::NatSet;
pub use scope::Scope;
pub use table::{ValueId, ValueTable};
pub use value::{Real, Type, Value};

pub(crate) use binder::{Comprehension, Pattern, Quantifier};
pub(crate) use definitions::{FunctionId, UserFunction};
pub(crate) use evaluate::{Evaluator, PartialArray};
pub(crate) use expr::ExprKind;
pub(crate) use function::{Function, foreign, textual};
