//! Building terms. What is constant is folded, and every rewrite is an equivalence.

use super::{BoundVar, Smt, SmtNode, SmtOp};

impl Smt {
    pub fn all(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::apply(SmtOp::And, operands.into_iter().collect())
    }

    pub fn any(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::apply(SmtOp::Or, operands.into_iter().collect())
    }

    /// Whether the two lists are equal, place by place.
    pub fn same(left: &[Self], right: &[Self]) -> Self {
        Self::all(left.iter().zip(right).map(|(a, b)| a.equals(b)))
    }

    pub fn binary(&self, operator: SmtOp, other: &Self) -> Self {
        Self::apply(operator, vec![self.clone(), other.clone()])
    }

    pub fn not(&self) -> Self {
        Self::apply(SmtOp::Not, vec![self.clone()])
    }

    pub fn and(&self, other: &Self) -> Self {
        self.binary(SmtOp::And, other)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.binary(SmtOp::Or, other)
    }

    pub fn implies(&self, other: &Self) -> Self {
        self.not().or(other)
    }

    pub fn choose(&self, then: &Self, otherwise: &Self) -> Self {
        Self::apply(SmtOp::If, vec![self.clone(), then.clone(), otherwise.clone()])
    }

    /// `number` if the term holds, and else 0.
    pub fn then(&self, number: &Self) -> Self {
        self.choose(number, &Self::int(0))
    }

    /// 1 if the term holds, and else 0.
    pub fn indicator(&self) -> Self {
        self.then(&Self::int(1))
    }

    pub fn equals(&self, other: &Self) -> Self {
        self.binary(SmtOp::Equal, other)
    }

    pub fn at_most(&self, other: &Self) -> Self {
        self.binary(SmtOp::AtMost, other)
    }

    pub fn below(&self, other: &Self) -> Self {
        self.at_most(&other.offset(-1))
    }

    pub fn between(&self, low: &Self, high: &Self) -> Self {
        low.at_most(self).and(&self.at_most(high))
    }

    pub fn is_positive(&self) -> Self {
        match self.operands(&SmtOp::If) {
            Some([condition, one, zero]) if (one.number(), zero.number()) == (Some(1), Some(0)) => {
                condition.clone()
            }
            _ => Self::int(1).at_most(self),
        }
    }

    pub fn is_natural(&self) -> Self {
        Self::int(0).at_most(self)
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.binary(SmtOp::Add, other)
    }

    pub fn offset(&self, constant: i128) -> Self {
        self.plus(&Self::int(constant))
    }

    pub fn times(&self, other: &Self) -> Self {
        self.binary(SmtOp::Multiply, other)
    }

    pub fn negated(&self) -> Self {
        Self::int(-1).times(self)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    pub fn clamped(&self) -> Self {
        Self::apply(SmtOp::Clamp, vec![self.clone()])
    }

    pub fn for_all(&self, variables: &[BoundVar]) -> Self {
        let used = variables.iter().copied().filter(|variable| self.free().contains(variable));
        Self::apply(SmtOp::Forall(used.collect()), vec![self.clone()])
    }

    pub fn for_some(&self, variables: &[BoundVar]) -> Self {
        self.not().for_all(variables).not()
    }

    /// The claim that the term holds for all values of its free variables.
    pub fn closed(&self) -> Self {
        self.for_all(self.free())
    }

    pub fn apply(operator: SmtOp, operands: Vec<Self>) -> Self {
        let folded = match (&operator, &operands[..]) {
            (SmtOp::And | SmtOp::Or, _) => return Self::junction(operator, operands),
            (SmtOp::Add, _) => return Self::sum(operands),
            (SmtOp::Not, [operand]) => match operand.node() {
                SmtNode::Bool(truth) => Some(Self::bool(!truth)),
                _ => operand.operands(&SmtOp::Not).map(|inner| inner[0].clone()),
            },
            (SmtOp::If, [condition, then, otherwise]) => Self::fold_if(condition, then, otherwise),
            (SmtOp::Equal | SmtOp::AtMost, [a, b]) if a == b => Some(Self::bool(true)),
            (SmtOp::Forall(variables), [body]) if !body.mentions(variables) => Some(body.clone()),
            (SmtOp::Clamp, [operand]) => match operand.operands(&SmtOp::If) {
                Some([condition, a, b]) if [a.number(), b.number()].contains(&Some(0)) => {
                    Some(condition.choose(&a.clamped(), &b.clamped()))
                }
                _ => operand.number().map(|number| Self::int(number.max(0))),
            },
            (_, [a, b]) => Self::fold_binary(&operator, a, b),
            _ => None,
        };
        folded.unwrap_or_else(|| SmtNode::Apply(operator, operands).into())
    }

    fn fold_if(condition: &Self, then: &Self, otherwise: &Self) -> Option<Self> {
        Some(match (condition.node(), then.node(), otherwise.node()) {
            _ if condition.is(true) || then == otherwise => then.clone(),
            (SmtNode::Bool(_), ..) => otherwise.clone(),
            (_, SmtNode::Bool(true), _) => condition.or(otherwise),
            (_, SmtNode::Bool(false), _) => condition.not().and(otherwise),
            (.., SmtNode::Bool(true)) => condition.implies(then),
            (.., SmtNode::Bool(false)) => condition.and(then),
            _ => return None,
        })
    }

    fn fold_binary(operator: &SmtOp, a: &Self, b: &Self) -> Option<Self> {
        match (operator, a.node(), b.node()) {
            (SmtOp::Equal, SmtNode::Int(a), SmtNode::Int(b)) => Some(Self::bool(a == b)),
            (SmtOp::Equal, _, &SmtNode::Bool(truth)) => Some(if truth { a.clone() } else { a.not() }),
            (SmtOp::Equal, SmtNode::Bool(_), _) => Some(b.equals(a)),
            (SmtOp::AtMost, SmtNode::Int(a), SmtNode::Int(b)) => Some(Self::bool(a <= b)),
            (SmtOp::Multiply, SmtNode::Int(a), SmtNode::Int(b)) => a.checked_mul(*b).map(Self::int),
            (SmtOp::Multiply, SmtNode::Int(1), _) | (SmtOp::Multiply, _, SmtNode::Int(0)) => Some(b.clone()),
            (SmtOp::Multiply, _, SmtNode::Int(1)) | (SmtOp::Multiply, SmtNode::Int(0), _) => Some(a.clone()),
            (SmtOp::Divide, SmtNode::Int(a), SmtNode::Int(b)) => a.checked_div_euclid(*b).map(Self::int),
            (SmtOp::Remainder, SmtNode::Int(a), SmtNode::Int(b)) => a.checked_rem_euclid(*b).map(Self::int),
            _ => None,
        }
    }

    fn junction(operator: SmtOp, operands: Vec<Self>) -> Self {
        let decisive = operator == SmtOp::Or;
        let mut kept: Vec<Self> = Vec::new();
        for operand in operands.iter().flat_map(|operand| operand.parts(&operator)) {
            if operand.is(decisive) {
                return operand.clone();
            } else if !operand.is(!decisive) && !kept.contains(operand) {
                kept.push(operand.clone());
            }
        }
        Self::joined(operator, kept, Self::bool(!decisive))
    }

    fn joined(operator: SmtOp, mut operands: Vec<Self>, neutral: Self) -> Self {
        if operands.len() > 1 {
            SmtNode::Apply(operator, operands).into()
        } else {
            operands.pop().unwrap_or(neutral)
        }
    }

    /// The total, with its constant last.
    pub fn sum(operands: Vec<Self>) -> Self {
        let (mut constant, mut kept) = (0_i128, Vec::new());
        for operand in operands.iter().flat_map(|operand| operand.parts(&SmtOp::Add)) {
            match operand.number().and_then(|number| number.checked_add(constant)) {
                Some(total) => constant = total,
                None => kept.push(operand.clone()),
            }
        }
        kept.extend((constant != 0).then(|| Self::int(constant)));
        Self::joined(SmtOp::Add, kept, Self::int(0))
    }
}
