//! Equivalent forms of quantifiers, which the solver instantiates better.

use super::{BoundVar, Smt, SmtNode, SmtOp};
use crate::base::stack::with_room;

impl Smt {
    /// `forall variables . self`, merged with a `forall` that is one of its alternatives. The solver does far
    /// better with one quantifier over several variables than with nested ones.
    pub(super) fn prenex(&self, variables: &[BoundVar]) -> Self {
        let mut parts = self.parts(&SmtOp::Or).to_vec();
        for (at, part) in self.parts(&SmtOp::Or).iter().enumerate().rev() {
            if let SmtNode::Apply(SmtOp::Forall(inner), operands) = part.node()
                && inner.iter().all(|own| !variables.contains(own) && !self.free().contains(own))
            {
                parts[at] = operands[0].clone();
                return Self::any(parts).for_all(&[variables, inner].concat());
            }
        }
        self.for_all(variables)
    }

    /// The same formula, with quantifiers merged, and with `forall i . P (s (i + 1))` as `forall i . P (s (i))`.
    /// The solver matches `s (i)` with any cell, but it does not solve `i + 1 = j`.
    pub fn for_matching(&self) -> Self {
        let SmtNode::Apply(operator, operands) = self.node() else { return self.clone() };
        let operands: Vec<Self> = with_room(|| operands.iter().map(Self::for_matching).collect());
        let SmtOp::Forall(variables) = operator else { return Self::apply(operator.clone(), operands) };
        let shifted =
            variables.iter().fold(operands[0].clone(), |body, &variable| match body.shift(variable) {
                Some(shift) => body.substitute(&[variable], &[variable.term().offset(-shift)]),
                None => body,
            });
        shifted.prenex(variables)
    }

    /// The least `c` such that `variable + c` is an argument of a symbol, unless `variable` itself is one.
    fn shift(&self, variable: BoundVar) -> Option<i128> {
        let mut shifts = Vec::new();
        self.for_each(&mut |term| {
            if let SmtNode::Apply(SmtOp::Symbol(_), arguments) = term.node() {
                shifts.extend(arguments.iter().filter_map(|argument| match argument.parts(&SmtOp::Add) {
                    [own] if *own == variable.term() => Some(0),
                    [own, constant] if *own == variable.term() => constant.number(),
                    _ => None,
                }));
            }
        });
        shifts.iter().copied().min().filter(|_| !shifts.contains(&0))
    }
}
