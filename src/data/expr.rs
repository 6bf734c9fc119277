//! Typed expressions.

use super::{Binder, Comprehension, Function, FunctionId, Pattern, Quantifier, Type, TypeId, Value};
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

/// The forms of an [`Expr`]. All but the first three go with some [`Definitions`](super::Definitions).
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A value of a predefined type.
    Constant(Value),
    Variable(VariableId),
    /// Numeric operands have the same base type, but for the exponent of a power.
    Apply(Function, Vec<Expr>),
    /// The same value in another type: a `nat` as an `int` or the reverse, a number in a range or a sort, or
    /// the elements of any collection as a bag. Fails if the value does not fit.
    Cast(Box<Expr>, Type),
    /// Fails if an argument or the result is outside its declared type.
    Call(FunctionId, Vec<Expr>),
    /// A variant, the position of one of its constructors, and the fields, which must be in their types.
    Construct(Type, u32, Vec<Expr>),
    /// An array, a bag or a sequence of that type, element by element.
    Collection(Type, Vec<Expr>),
    /// An array, a bag or a sequence of that type, by a rule.
    Comprehension(Type, Box<Comprehension>),
    /// `collection[index]`, with the type of the array or the sequence. A sequence starts at 0.
    Index(Type, Box<[Expr; 2]>),
    /// `value.name`, with the type of the variant. Fails if the value's constructor has no such field.
    Field(Type, Box<Expr>, Box<str>),
    /// The condition and the two branches, of which only one is evaluated.
    If(Box<[Expr; 3]>),
    /// A fault in the value counts only where the variable is read.
    Let(Box<Binding>, Box<Expr>),
    /// Whether a value matches a pattern. The variables that the pattern binds are visible wherever the
    /// match is known to have succeeded through `and`: in later conjuncts, after `implies` or `then`, and
    /// in the effect of an action.
    Is(Box<Expr>, Box<Pattern>),
    Quantify(Quantifier, Box<Binder>, Box<Expr>),
    /// Always fails. A `case` is a chain of `If` and `Is` that ends with this.
    Unmatched(Type),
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

/// The most elements in an array, a bag or a sequence, and the most values that one variable runs through.
pub const MAX_ELEMENTS: usize = 1 << 20;

/// How deep the calls of users' functions may nest.
pub const MAX_CALL_DEPTH: usize = 10_000;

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
    #[error("the value {value} is out of range here")]
    OutOfRange { value: i64, range: TypeId },
    #[error("this does not have one element for each index of the array")]
    WrongLength,
    #[error("the sequence has no such element")]
    NoElement,
    #[error("the constructor of this value has no such field")]
    NoField,
    #[error("no branch of this `case` matches")]
    Unmatched,
    #[error("this would have more than {MAX_ELEMENTS} elements")]
    TooMany,
    #[error("this variable has more than {MAX_ELEMENTS} values to try")]
    Unbounded,
    #[error("calls are nested more than {MAX_CALL_DEPTH} deep here")]
    TooDeep,
    #[error("this has no value yet")]
    Undetermined,
}

/// What a variable holds. A fault is kept like a value, and counts only where it is read.
pub type Slot = Result<Value, Fault>;

impl Expr {
    /// Calls `visit` on each expression directly inside this one.
    pub fn for_each_operand<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        match &self.kind {
            ExprKind::Constant(_) | ExprKind::Variable(_) | ExprKind::Unmatched(_) => {}
            ExprKind::Apply(_, operands)
            | ExprKind::Call(_, operands)
            | ExprKind::Construct(_, _, operands)
            | ExprKind::Collection(_, operands) => operands.iter().for_each(visit),
            ExprKind::Cast(operand, _) | ExprKind::Field(_, operand, _) => visit(operand),
            ExprKind::Index(_, parts) => parts.iter().for_each(visit),
            ExprKind::If(parts) => parts.iter().for_each(visit),
            ExprKind::Let(binding, body) => [&binding.value, body].into_iter().for_each(visit),
            ExprKind::Comprehension(_, rule) => {
                rule.binder.for_each_operand(visit);
                rule.filter.iter().chain([&rule.element]).for_each(visit);
            }
            ExprKind::Is(subject, pattern) => {
                visit(subject);
                pattern.for_each_leaf(&mut |leaf| {
                    if let Pattern::Equal(value) = leaf {
                        visit(value);
                    }
                });
            }
            ExprKind::Quantify(_, binder, body) => {
                binder.for_each_operand(visit);
                visit(body);
            }
        }
    }

    /// Calls `visit` on each occurrence of a variable.
    pub fn for_each_variable(&self, visit: &mut impl FnMut(VariableId)) {
        match self.kind {
            ExprKind::Variable(variable) => visit(variable),
            _ => self.for_each_operand(&mut |operand| operand.for_each_variable(visit)),
        }
    }

    /// Whether some operation in the expression can fail on sound operands.
    pub fn can_fail(&self) -> bool {
        use Function::{
            Add, Append, Concat, Divide, Head, Modulo, Multiply, Negate, Power, Subtract, Succ, Tail,
        };
        let ExprKind::Apply(function, operands) = &self.kind else {
            return !matches!(self.kind, ExprKind::Constant(_) | ExprKind::Variable(_));
        };
        let partial = match (function, &operands[..]) {
            (Divide | Modulo, [_, Self { kind: ExprKind::Constant(Value::Nat(1..)), .. }]) => false,
            _ => matches!(
                function,
                Negate
                    | Add
                    | Subtract
                    | Multiply
                    | Divide
                    | Modulo
                    | Power
                    | Succ
                    | Concat
                    | Append
                    | Head
                    | Tail
            ),
        };
        partial || operands.iter().any(Self::can_fail)
    }
}
