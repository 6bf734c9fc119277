//! The predefined functions and the casts, on symbolic values.

use super::branch::combine;
use super::executor::Executor;
use super::processes::Table;
use super::symbolic::{Counts, Queue, SymValue, add};
use super::{Exec, ExecError};
use crate::base::source::Span;
use crate::cover::linear::Linear;
use crate::data::{EvalErrorKind, Evaluator, Expr, ExprKind, Function, Shape, Type, Value, foreign, textual};

/// How many letters of a channel `head`, `tail` and an index may look past.
const MAX_LOOKAHEAD: usize = 200;

impl Executor<'_> {
    /// Evaluates an operation on constants.
    fn concrete(&self, kind: ExprKind, span: Span) -> Exec<Value> {
        Ok(Evaluator::new(self.definitions, &[]).value(&Expr { kind, span })?)
    }

    /// `function` on operands that must not depend on anything unbounded.
    pub fn apply_to_finite(
        &mut self,
        function: Function,
        operands: Vec<SymValue>,
        span: Span,
    ) -> Exec<Value> {
        let operands =
            operands.into_iter().map(|operand| Ok(Expr::constant(self.force(operand, span)?, span)));
        let operands = operands.collect::<Exec<_>>()?;
        self.concrete(ExprKind::Apply(function, operands), span)
    }

    pub fn apply(
        &mut self,
        function: Function,
        mut operands: Vec<SymValue>,
        ty: Type,
        span: Span,
    ) -> Exec<SymValue> {
        use Function::*;
        let is_known = operands.iter().all(|operand| matches!(operand, SymValue::Known(_)));
        let has_table = operands.iter().any(SymValue::is_table);
        let mut next = || operands.remove(0);
        Ok(match function {
            Add | Subtract | Multiply | Negate | Succ | Min | Max if !is_known => {
                let sums = operands.into_iter().map(|operand| self.number(operand, span));
                let sums = sums.collect::<Exec<Vec<_>>>()?;
                let sum = self.arithmetic(function, &sums, span)?;
                if function == Subtract { self.typed(sum, ty, span)? } else { SymValue::Number(ty, sum) }
            }
            Size if !is_known => SymValue::Number(ty, self.size(next(), span)?),
            Count if !is_known => {
                let value = self.force(next(), span)?;
                SymValue::Number(ty, self.counts(next(), span)?.remove(&value).unwrap_or_default())
            }
            Union | Inter | Diff if has_table => {
                SymValue::Table(self.on_sets(function, [next(), next()], span)?)
            }
            Union | Inter | Diff if !is_known => {
                let (left, right) = (self.counts(next(), span)?, self.counts(next(), span)?);
                SymValue::Bag(self.on_bags(function, left, right, span)?)
            }
            Append => SymValue::Queue(self.queue(next(), span)?.append(self.queue(next(), span)?, span)?),
            Head | Tail => {
                let mut queue = self.queue(next(), span)?;
                let head = self.head(&mut queue, span)?;
                if function == Head { SymValue::Known(head) } else { SymValue::Queue(queue) }
            }
            Add | Subtract | Multiply | Divide | Modulo | Power | Negate | Succ | Min | Max | Abs | Sign
            | Not | And | Or | Xor | Implies | Equ | Equal | NotEqual | Less | LessOrEqual | Greater
            | GreaterOrEqual | IsIn | IsEmpty | Distinct | Size | Count | Subsets | Union | Inter | Diff
            | CountDown => SymValue::Known(self.apply_to_finite(function, operands, span)?),
            textual!() | foreign!() => SymValue::Known(self.apply_to_finite(function, operands, span)?),
        })
    }

    pub fn head(&mut self, queue: &mut Queue, span: Span) -> Exec<Value> {
        if queue.middle.is_some_and(|(_, gone)| gone > MAX_LOOKAHEAD) {
            return Err(ExecError::unsupported(span, "a look so far into a channel"));
        }
        Ok(self.pop(queue)?.ok_or(EvalErrorKind::NoElement.at(span))?)
    }

    pub fn size(&mut self, collection: SymValue, span: Span) -> Exec<Linear> {
        match collection {
            SymValue::Parts(_, _, parts) => Ok(Linear::constant(parts.len() as i64)),
            SymValue::Table(set) if set.is_set => self.members(&set, span),
            other => combine(self.counts(other, span)?.values().map(|count| (1, count)), span),
        }
    }

    fn arithmetic(&mut self, function: Function, operands: &[Linear], span: Span) -> Exec<Linear> {
        match (function, operands) {
            (Function::Negate, [a]) => combine([(-1, a)], span),
            (Function::Succ, [a]) => combine([(1, a), (1, &Linear::constant(1))], span),
            (Function::Add, [a, b]) => combine([(1, a), (1, b)], span),
            (Function::Subtract, [a, b]) => combine([(1, a), (-1, b)], span),
            (Function::Multiply, [a, b]) => product(a, b, span),
            (Function::Min | Function::Max, [a, b]) => {
                let is_first_greater = self.branch.is_natural(&combine([(1, a), (-1, b)], span)?, span)?;
                Ok(if is_first_greater == (function == Function::Max) { a } else { b }.clone())
            }
            _ => unreachable!("`{}` is not linear arithmetic", function.name()),
        }
    }

    /// `sum` as an `int`, or as a `nat` on the branch where it is one.
    fn typed(&mut self, sum: Linear, ty: Type, span: Span) -> Exec<SymValue> {
        if ty == Type::Nat && !self.branch.is_natural(&sum, span)? {
            return Err(EvalErrorKind::Underflow.at(span).into());
        }
        Ok(SymValue::Number(ty, sum))
    }

    fn on_bags(&mut self, function: Function, mut left: Counts, right: Counts, span: Span) -> Exec<Counts> {
        if function == Function::Inter {
            left.retain(|value, _| right.contains_key(value));
        }
        for (value, other) in right {
            if function == Function::Union {
                add(&mut left, value, &other, span)?;
            } else if let Some(count) = left.get_mut(&value) {
                let common = self.arithmetic(Function::Min, &[count.clone(), other], span)?;
                *count = if function == Function::Inter {
                    common
                } else {
                    combine([(1, &*count), (-1, &common)], span)?
                };
            }
        }
        Ok(left)
    }

    pub fn cast(&mut self, value: SymValue, ty: Type, span: Span) -> Exec<SymValue> {
        match (value, self.definitions.shape(ty)) {
            (SymValue::Number(_, sum), None) if ty != Type::Real => self.typed(sum, ty, span),
            (process, Some(Shape::Opaque { .. })) if self.sorts.affect(ty) => Ok(process),
            (
                set @ (SymValue::Known(Value::Set(_)) | SymValue::Table(Table { is_set: true, .. })),
                Some(Shape::Set(_)),
            ) if self.sorts.affect(ty) => Ok(set),
            (collection, Some(Shape::Bag(_))) => {
                let counts = self.counts(collection, span)?;
                self.conform(SymValue::Bag(counts), ty, span)
            }
            (other, _) => {
                let operand = Expr::constant(self.force(other, span)?, span);
                self.concrete(ExprKind::Cast(Box::new(operand), ty), span).map(SymValue::Known)
            }
        }
    }
}

pub fn product(a: &Linear, b: &Linear, span: Span) -> Exec<Linear> {
    let scaled = a.as_constant().map(|factor| (factor, b)).or(b.as_constant().map(|factor| (factor, a)));
    combine([scaled.ok_or_else(|| ExecError::unsupported(span, "a product of two counters"))?], span)
}
