//! Conditions and patterns, with the interpreter's rules on which run-time errors count.

use super::{Encoded, Partial, SmtEncoder, SmtValue};
use crate::base::stack::with_room;
use crate::data::Quantifier::{Exists, Forall};
use crate::data::{Expr, ExprKind, Function, Pattern};
use crate::prove::smt::Smt;

/// The result of a condition. With a run-time error it neither holds nor fails.
#[derive(Clone)]
pub struct Truth {
    pub holds: Smt,
    /// That the condition is false, without an error. `None` if no error is possible.
    fails: Option<Smt>,
}

impl Truth {
    fn new(holds: Smt) -> Self {
        Self { holds, fails: None }
    }

    fn of(Partial { value, defined }: Partial) -> Self {
        Self::new(value.term().clone()).provided(&defined)
    }

    pub fn fails(&self) -> Smt {
        self.fails.clone().unwrap_or_else(|| self.holds.not())
    }

    pub fn defined(&self) -> Smt {
        self.fails.as_ref().map_or(Smt::bool(true), |fails| self.holds.or(fails))
    }

    fn not(&self) -> Self {
        Self { holds: self.fails(), fails: self.fails.as_ref().map(|_| self.holds.clone()) }
    }

    /// The same, but an error unless `defined` holds.
    fn provided(self, defined: &Smt) -> Self {
        if defined.is(true) {
            self
        } else {
            Self { holds: defined.and(&self.holds), fails: Some(defined.and(&self.fails())) }
        }
    }

    /// The conjunction. An operand that is false hides the run-time errors of the others.
    fn all(operands: &[Self]) -> Self {
        let partial = operands.iter().any(|operand| operand.fails.is_some());
        let holds = Smt::all(operands.iter().map(|operand| operand.holds.clone()));
        Self { holds, fails: partial.then(|| Smt::any(operands.iter().map(Self::fails))) }
    }
}

impl SmtEncoder<'_> {
    /// That `condition` is true, without an error.
    pub fn holds(&mut self, condition: &Expr) -> Encoded<Smt> {
        self.scoped(|this| Ok(this.truth(condition)?.holds))
    }

    /// What `condition` binds with `is` stays in scope.
    pub fn truth(&mut self, condition: &Expr) -> Encoded<Truth> {
        let truth = with_room(|| match &condition.kind {
            ExprKind::Apply(Function::Not, operands) => Ok(self.truth(&operands[0])?.not()),
            ExprKind::Apply(function @ (Function::And | Function::Or | Function::Implies), operands) => {
                // `a or b` is `not (not a and not b)`, and `a implies b` is `not (a and not b)`.
                let (mut conjuncts, outer) = (Vec::new(), self.calls.path.len());
                for (position, operand) in operands.iter().enumerate() {
                    let kept =
                        *function == Function::And || (*function == Function::Implies && position == 0);
                    conjuncts.push(self.truth(operand).map(|truth| if kept { truth } else { truth.not() })?);
                    let fails = conjuncts[position].fails();
                    if fails.is(true) {
                        break;
                    }
                    // The interpreter goes on after an error too.
                    self.calls.path.push((fails.not(), Vec::new()));
                }
                self.calls.path.truncate(outer);
                let all = Truth::all(&conjuncts);
                Ok(if *function == Function::And { all } else { all.not() })
            }
            ExprKind::Quantify(quantifier @ (Forall | Exists), binder, body) => self.scoped(|this| {
                let dual = |truth: Truth| if *quantifier == Exists { truth.not() } else { truth };
                let (domain, body) = (this.open(binder)?, dual(this.truth(body)?));
                let all = Truth {
                    holds: domain.all(&body.holds),
                    fails: body.fails.map(|fails| domain.some(&fails)),
                };
                Ok(dual(all.provided(&domain.defined)))
            }),
            ExprKind::Let(binding, body) => self.scoped(|this| {
                let value = this.value(&binding.value)?;
                this.bind(binding.variable, value);
                this.truth(body)
            }),
            ExprKind::Call(function, arguments) => {
                let (truth, defined) = self.call(*function, arguments, condition, Self::truth, Truth::of)?;
                Ok(truth.provided(&defined))
            }
            // `value` lists every other kind of expression.
            _ => self.value(condition).map(Truth::of),
        })?;
        self.span = condition.span;
        self.spend(truth.holds.size().max(truth.fails.as_ref().map_or(0, Smt::size)))?;
        Ok(truth)
    }

    /// `subject is pattern`. The variables of the pattern have the errors of the match.
    pub(super) fn is(&mut self, subject: &Expr, pattern: &Pattern) -> Encoded<Partial> {
        let (subject, outer) = (self.value(subject)?, self.scope.len());
        let truth = self.matches(&subject.value, pattern)?.provided(&subject.defined);
        let defined = truth.defined();
        self.scope[outer..].iter_mut().for_each(|(_, bound)| bound.defined = defined.clone());
        Ok(Partial { value: truth.holds.into(), defined })
    }

    /// The parts of a pattern are tried from left to right, up to the first that does not match.
    fn matches(&mut self, value: &SmtValue, pattern: &Pattern) -> Encoded<Truth> {
        let (shape, parts): (Smt, Vec<(SmtValue, &Pattern)>) = match (pattern, value) {
            (Pattern::Any, _) => (Smt::bool(true), Vec::new()),
            (Pattern::Bind(variable), _) => {
                self.bind(*variable, value.clone());
                (Smt::bool(true), Vec::new())
            }
            (Pattern::Equal(expr), _) => {
                let wanted = self.scoped(|this| this.value(expr))?;
                return Ok(Truth::new(self.equal(value, &wanted.value)?).provided(&wanted.defined));
            }
            (Pattern::Construct(_, wanted, fields), SmtValue::Variant { tag, forms }) => (
                tag.equals(&Smt::int(*wanted)),
                forms[*wanted as usize].iter().cloned().zip(fields).collect(),
            ),
            (Pattern::Seq(first, rest), SmtValue::Seq { length, cells, .. }) => {
                let mut parts: Vec<_> = (0..).map(|at| cells.at_position(&Smt::int(at))).zip(first).collect();
                if let Some(rest) = rest.as_deref().filter(|rest| !matches!(rest, Pattern::Any)) {
                    let shorter = |whole: SmtValue, _| Ok(self.without(&whole, &Smt::int(0))?.value);
                    parts.push((first.iter().try_fold(value.clone(), shorter)?, rest));
                }
                let listed = Smt::int(first.len() as i128);
                (if rest.is_some() { listed.at_most(length) } else { listed.equals(length) }, parts)
            }
            _ => unreachable!("a pattern has the type of its subject"),
        };
        parts.iter().try_fold(Truth::new(shape), |so_far, (value, pattern)| {
            let next = self.matches(value, pattern)?;
            Ok(Truth::all(&[so_far.clone(), next]).provided(&so_far.defined()))
        })
    }
}
