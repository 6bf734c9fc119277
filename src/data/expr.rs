//! Typed expressions.

use super::{Function, Type, Value};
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

/// The longest string that `concat` builds. Doubling would otherwise fill the memory in a few steps.
pub const MAX_STRING_BYTES: usize = 1 << 24;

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
    #[error("this string would be longer than {MAX_STRING_BYTES} bytes")]
    TooLong,
}

/// What a variable holds. A fault is kept like a value, and counts only where it is read.
pub type Slot = Result<Value, Fault>;

impl Expr {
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
        use Function::{Add, Concat, Divide, Modulo, Multiply, Negate, Power, Subtract, Succ};
        let ExprKind::Apply(function, operands) = &self.kind else { return false };
        let partial = match (function, &operands[..]) {
            (Divide | Modulo, [_, Self { kind: ExprKind::Constant(Value::Nat(1..)), .. }]) => false,
            _ => matches!(
                function,
                Negate | Add | Subtract | Multiply | Divide | Modulo | Power | Succ | Concat
            ),
        };
        partial || operands.iter().any(Self::can_fail)
    }

    /// The expression in MCL's syntax, with nested operators in parentheses.
    pub fn to_mcl(&self, variables: &[Variable]) -> String {
        let (function, operands) = match &self.kind {
            ExprKind::Constant(value) => return value.to_string(),
            ExprKind::Variable(variable) => return variables[variable.index()].name.clone(),
            ExprKind::Apply(function, operands) => (function, operands),
        };
        let name = function.name();
        if !function.is_operator() {
            let arguments: Vec<String> = operands.iter().map(|e| e.to_mcl(variables)).collect();
            return format!("{name} ({})", arguments.join(", "));
        }
        let nested = |operand: &Self| match (&operand.kind, operand.to_mcl(variables)) {
            (ExprKind::Apply(inner, _), text) if inner.is_operator() => format!("({text})"),
            (_, text) if text.starts_with('-') => format!("({text})"),
            (_, text) => text,
        };
        match function {
            Function::Not => format!("not {}", nested(&operands[0])),
            Function::Negate => format!("-{}", nested(&operands[0])),
            _ => operands.iter().map(nested).collect::<Vec<_>>().join(&format!(" {name} ")),
        }
    }
}
