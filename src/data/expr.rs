//! Typed expressions.

use super::{Type, Value};
use crate::index::index_type;
use crate::source::Span;

index_type! {
    /// A data variable. Every declaration has its own, so there is no shadowing.
    pub struct VariableId;
}

/// What was declared of a data variable.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    /// Made up by a translation or a built-in library, and so not shown in traces.
    pub hidden: bool,
}

/// A well-typed expression.
#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// The forms of an [`Expr`].
#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Value),
    Variable(VariableId),
    Apply(Function, Vec<Expr>),
}

/// The predefined operators and functions. The operands' values select among overloads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Not,
    And,
    Or,
    Xor,
    Implies,
    Equ,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Negate,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Power,
    Succ,
    /// The predecessor of a natural, or zero for zero. Counters use it; users cannot.
    CountDown,
    Abs,
    Sign,
    ToString,
    ToLower,
    ToUpper,
    IsLower,
    IsUpper,
    IsAlpha,
    IsDigit,
    IsAlnum,
    IsXdigit,
    Length,
    IsEmpty,
    Concat,
    Index,
    Rindex,
    Prefix,
    Suffix,
    Nth,
    Substr,
    Insert,
    Remove,
    IsIn,
    Union,
    Inter,
    Diff,
}

/// `variable := value`. The bindings of one list take effect together.
#[derive(Clone, Debug)]
pub struct Binding {
    pub variable: VariableId,
    pub value: Expr,
}

/// An operation that has no result, and its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    pub kind: FaultKind,
    pub span: Span,
}

/// Why an operation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum FaultKind {
    #[error("this natural number would be negative")]
    Underflow,
    #[error("this number does not fit in 64 bits")]
    Overflow,
    #[error("division by zero")]
    ZeroDivisor,
    #[error("this power is not a real number")]
    NotReal,
    #[error("the step of a `for` is zero")]
    ZeroStep,
}

/// What a variable holds. A fault is kept like a value, and counts only where it is read.
pub type Slot = Result<Value, Fault>;

impl Expr {
    /// The value, where `slots` is indexed by [`VariableId`].
    ///
    /// `and`, `or` and `implies` ignore a fault in one operand when the other decides.
    pub fn evaluate(&self, _slots: &[Slot]) -> Slot {
        todo!()
    }

    /// Calls `visit` on each occurrence of a variable.
    pub fn for_each_variable(&self, visit: &mut impl FnMut(VariableId)) {
        match &self.kind {
            ExprKind::Constant(_) => {}
            ExprKind::Variable(variable) => visit(*variable),
            ExprKind::Apply(_, operands) => operands.iter().for_each(|e| e.for_each_variable(visit)),
        }
    }

    /// Whether some operation in the expression can fail on sound operands.
    pub fn can_fail(&self) -> bool {
        todo!()
    }

    /// The expression in MCL's syntax, with nested operators in parentheses.
    pub fn to_mcl(&self, _variables: &[Variable]) -> String {
        todo!()
    }
}
