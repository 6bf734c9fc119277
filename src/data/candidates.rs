//! The values worth trying for a variable, given the condition that it must meet.
//!
//! This is what lets a variable of an infinite type be listed, as `t` in `wait (t) isin processes`. A value
//! is left out only if the condition surely rejects it, so the result of a quantifier never depends on it.

use super::evaluate::Result;
use super::{
    Among, Binder, Evaluator, Expr, ExprKind, FaultKind, Function, MAX_ELEMENTS, Pattern, Quantifier, Type,
    Value, VariableId,
};
use crate::source::Span;
use crate::support::stack::with_room;

/// A type with at most so many values is listed without a look at the condition.
const FEW: u64 = 64;

/// A condition, and the truth value that makes a value matter.
pub type Wanted<'e> = (&'e Expr, bool);

impl Evaluator<'_> {
    /// The values of `binder`, less some for which the condition does not have the wanted truth value.
    pub fn values(&mut self, binder: &Binder, condition: Option<Wanted<'_>>) -> Result<Vec<Value>> {
        let definitions = self.definitions;
        let ty = definitions.variable(binder.variable).ty;
        let mut values = match &binder.among {
            Among::Elements(collection) => return Ok(self.value(collection)?.elements().to_vec()),
            Among::Between(low, high) => {
                let bounds = (self.value(low)?.number(), self.value(high)?.number());
                self.numbers(ty, bounds.0, bounds.1).ok_or(FaultKind::Unbounded.at(binder.span))?
            }
            Among::All => {
                let few = definitions.cardinality(ty).is_some_and(|count| count <= FEW);
                let mut search = Search { variable: binder.variable, span: binder.span, fault: None };
                let found = condition.filter(|_| !few).and_then(|(condition, wanted)| {
                    self.with([search.unknown(binder.variable)], |this| {
                        search.narrow(this, condition, wanted)
                    })
                });
                let all = || Some(definitions.values(ty)?.collect());
                found.or_else(all).ok_or(search.fault.unwrap_or(FaultKind::Unbounded.at(binder.span)))?
            }
        };
        values.retain(|value| definitions.check(ty, value).is_ok());
        values.sort();
        values.dedup();
        Ok(values)
    }

    /// The numbers of the type `ty` between the bounds, unless they are too many.
    fn numbers(&self, ty: Type, low: Option<i128>, high: Option<i128>) -> Option<Vec<Value>> {
        let signed = self.definitions.base(ty) == Type::Int;
        let (least, greatest) = match self.definitions.bounds(ty) {
            Some((least, greatest)) => (least.into(), greatest.into()),
            None if signed => (i64::MIN.into(), i64::MAX.into()),
            None => (0, u64::MAX.into()),
        };
        let (low, high) = (low.map_or(least, |n| n.max(least)), high.map_or(greatest, |n| n.min(greatest)));
        let value = |n: i128| if signed { Value::Int(n as i64) } else { Value::Nat(n as u64) };
        (high - low < MAX_ELEMENTS as i128).then(|| (low..=high).map(value).collect())
    }
}

/// A look through a condition for a bound on one variable.
struct Search {
    variable: VariableId,
    span: Span,
    /// The first fault that hid a possible bound.
    fault: Option<super::Fault>,
}

/// What is known of a variable's values.
enum Bound {
    Values(Vec<Value>),
    /// The least and the greatest number, where they are known.
    Interval(Option<i128>, Option<i128>),
}

const FREE: Bound = Bound::Interval(None, None);

impl Search {
    fn unknown(&self, variable: VariableId) -> (VariableId, super::Slot) {
        (variable, Err(FaultKind::Undetermined.at(self.span)))
    }

    fn narrow(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        condition: &Expr,
        wanted: bool,
    ) -> Option<Vec<Value>> {
        match with_room(|| self.bound(evaluator, condition, wanted)) {
            Bound::Values(values) => Some(values),
            Bound::Interval(None, None) => None,
            Bound::Interval(low, high) => {
                evaluator.numbers(evaluator.definitions.variable(self.variable).ty, low, high)
            }
        }
    }

    fn bound(&mut self, evaluator: &mut Evaluator<'_>, condition: &Expr, wanted: bool) -> Bound {
        match &condition.kind {
            ExprKind::Apply(Function::Not, operands) => self.bound(evaluator, &operands[0], !wanted),
            ExprKind::Apply(function @ (Function::And | Function::Or | Function::Implies), operands) => {
                let operands = operands.iter().enumerate().map(|(position, operand)| {
                    (operand, wanted != (*function == Function::Implies && position == 0))
                });
                if (*function == Function::And) == wanted {
                    self.all(evaluator, operands)
                } else {
                    self.any(evaluator, operands)
                }
            }
            ExprKind::Quantify(quantifier, binder, body)
                if *quantifier == if wanted { Quantifier::Exists } else { Quantifier::Forall } =>
            {
                evaluator.with([self.unknown(binder.variable)], |inner| self.bound(inner, body, wanted))
            }
            _ => match evaluator.truth(condition) {
                Ok(truth) if truth == wanted => FREE,
                Ok(_) => Bound::Values(Vec::new()),
                Err(fault) if fault.kind == FaultKind::Undetermined => {
                    self.atom(evaluator, condition, wanted).unwrap_or(FREE)
                }
                Err(fault) => {
                    self.fault.get_or_insert(fault);
                    FREE
                }
            },
        }
    }

    /// Each operand must have its wanted value, so any one of them gives a bound.
    fn all<'e>(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        operands: impl Iterator<Item = Wanted<'e>>,
    ) -> Bound {
        let (mut low, mut high) = (None, None);
        for (operand, wanted) in operands {
            match self.bound(evaluator, operand, wanted) {
                Bound::Interval(least, greatest) => {
                    (low, high) = (low.max(least), high.into_iter().chain(greatest).min());
                }
                values => return values,
            }
        }
        Bound::Interval(low, high)
    }

    /// One operand with its wanted value is enough, so each must give a bound.
    fn any<'e>(
        &mut self,
        evaluator: &mut Evaluator<'_>,
        operands: impl Iterator<Item = Wanted<'e>>,
    ) -> Bound {
        let mut values = Vec::new();
        for (operand, wanted) in operands {
            let Some(more) = self.narrow(evaluator, operand, wanted) else { return FREE };
            values.extend(more);
            // An operand may read what an earlier one binds, which a search that stopped early has not bound.
            self.forget_matches(evaluator, operand);
        }
        Bound::Values(values)
    }

    /// Makes unknown whatever the conjuncts of `condition` bind.
    fn forget_matches(&self, evaluator: &mut Evaluator<'_>, condition: &Expr) {
        match &condition.kind {
            ExprKind::Is(_, pattern) => evaluator.spoil(pattern, FaultKind::Undetermined.at(self.span)),
            ExprKind::Apply(Function::And, operands) => {
                operands.iter().for_each(|operand| self.forget_matches(evaluator, operand));
            }
            _ => {}
        }
    }

    fn atom(&mut self, evaluator: &mut Evaluator<'_>, atom: &Expr, wanted: bool) -> Option<Bound> {
        let (function, left, right) = match &atom.kind {
            ExprKind::Is(subject, pattern) if wanted => {
                let subject = self.known(evaluator, subject)?;
                return self.in_pattern(pattern, &subject).map(|found| Bound::Values(Vec::from_iter(found)));
            }
            ExprKind::Apply(function, operands) if operands.len() == 2 => {
                (*function, &operands[0], &operands[1])
            }
            _ => return None,
        };
        if (function, wanted) == (Function::IsIn, true) {
            let collection = self.known(evaluator, right).filter(|value| value.ty().is_none())?;
            let found = collection.elements().iter().map(|element| self.in_term(left, element));
            return Some(Bound::Values(found.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect()));
        }
        let (term, value, on_left) = match self.known(evaluator, right) {
            Some(value) => (left, value, true),
            None => (right, self.known(evaluator, left)?, false),
        };
        let (less, strict) = match (function, wanted) {
            (Function::Equal, true) | (Function::NotEqual, false) => {
                return self.in_term(term, &value).map(|found| Bound::Values(Vec::from_iter(found)));
            }
            (Function::Less, _) => (wanted, wanted),
            (Function::LessOrEqual, _) => (wanted, !wanted),
            (Function::Greater, _) => (!wanted, wanted),
            (Function::GreaterOrEqual, _) => (!wanted, !wanted),
            _ => return None,
        };
        let (limit, gap) = (value.number().filter(|_| self.is_variable(term))?, i128::from(strict));
        Some(if less == on_left {
            Bound::Interval(None, Some(limit - gap))
        } else {
            Bound::Interval(Some(limit + gap), None)
        })
    }

    fn known(&mut self, evaluator: &mut Evaluator<'_>, expr: &Expr) -> Option<Value> {
        let hidden = |&fault: &super::Fault| {
            self.fault = self.fault.or((fault.kind != FaultKind::Undetermined).then_some(fault));
        };
        evaluator.value(expr).inspect_err(hidden).ok()
    }

    fn is_variable(&self, term: &Expr) -> bool {
        matches!(term.kind, ExprKind::Variable(variable) if variable == self.variable)
    }

    /// If `term = value` fixes the variable: its value, or none if the two cannot be equal.
    fn in_term(&self, term: &Expr, value: &Value) -> Option<Option<Value>> {
        match (&term.kind, value) {
            (ExprKind::Construct(_, tag, _), Value::Constructed(value)) if value.tag != *tag => Some(None),
            (ExprKind::Construct(_, _, fields), _) => {
                fields.iter().zip(value.elements()).find_map(|(field, part)| self.in_term(field, part))
            }
            _ => self.is_variable(term).then(|| Some(value.clone())),
        }
    }

    /// The same for `value is pattern`.
    fn in_pattern(&self, pattern: &Pattern, value: &Value) -> Option<Option<Value>> {
        let elements = value.elements();
        let (parts, rest) = match pattern {
            Pattern::Any | Pattern::Bind(_) => return None,
            Pattern::Equal(term) => return self.in_term(term, value),
            Pattern::Construct(_, tag, _) if !matches!(value, Value::Constructed(v) if v.tag == *tag) => {
                return Some(None);
            }
            Pattern::Construct(_, _, fields) => (fields, None),
            Pattern::Seq(first, _) if first.len() > elements.len() => return Some(None),
            Pattern::Seq(first, rest) => (first, rest.as_deref()),
        };
        let in_parts = parts.iter().zip(elements).find_map(|(part, element)| self.in_pattern(part, element));
        in_parts.or_else(|| self.in_pattern(rest?, &Value::Seq(elements[parts.len()..].into())))
    }
}
