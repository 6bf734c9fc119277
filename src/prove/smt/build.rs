//! Building terms. What is constant is folded, and every rewrite is an equivalence.

use super::{Bound, Node, Operator, Term};

impl Term {
    pub fn all(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::apply(Operator::And, operands.into_iter().collect())
    }

    pub fn any(operands: impl IntoIterator<Item = Self>) -> Self {
        Self::apply(Operator::Or, operands.into_iter().collect())
    }

    /// Whether the two lists are equal, place by place.
    pub fn same(left: &[Self], right: &[Self]) -> Self {
        Self::all(left.iter().zip(right).map(|(a, b)| a.equals(b)))
    }

    pub fn binary(&self, operator: Operator, other: &Self) -> Self {
        Self::apply(operator, vec![self.clone(), other.clone()])
    }

    pub fn not(&self) -> Self {
        Self::apply(Operator::Not, vec![self.clone()])
    }

    pub fn and(&self, other: &Self) -> Self {
        self.binary(Operator::And, other)
    }

    pub fn or(&self, other: &Self) -> Self {
        self.binary(Operator::Or, other)
    }

    pub fn implies(&self, other: &Self) -> Self {
        self.not().or(other)
    }

    pub fn choose(&self, then: &Self, otherwise: &Self) -> Self {
        Self::apply(Operator::If, vec![self.clone(), then.clone(), otherwise.clone()])
    }

    /// `number` if the term holds, and else 0.
    pub fn then(&self, number: &Self) -> Self {
        self.choose(number, &Self::int(0))
    }

    pub fn equals(&self, other: &Self) -> Self {
        self.binary(Operator::Equal, other)
    }

    pub fn at_most(&self, other: &Self) -> Self {
        self.binary(Operator::AtMost, other)
    }

    pub fn below(&self, other: &Self) -> Self {
        self.at_most(&other.offset(-1))
    }

    pub fn between(&self, low: &Self, high: &Self) -> Self {
        low.at_most(self).and(&self.at_most(high))
    }

    pub fn is_positive(&self) -> Self {
        Self::int(1).at_most(self)
    }

    pub fn is_natural(&self) -> Self {
        Self::int(0).at_most(self)
    }

    pub fn plus(&self, other: &Self) -> Self {
        self.binary(Operator::Add, other)
    }

    pub fn offset(&self, constant: i128) -> Self {
        self.plus(&Self::int(constant))
    }

    pub fn times(&self, other: &Self) -> Self {
        self.binary(Operator::Multiply, other)
    }

    pub fn negated(&self) -> Self {
        Self::int(-1).times(self)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    pub fn clamped(&self) -> Self {
        Self::apply(Operator::Clamp, vec![self.clone()])
    }

    pub fn for_all(&self, variables: &[Bound]) -> Self {
        let used = variables.iter().copied().filter(|variable| self.free().contains(variable));
        Self::apply(Operator::Forall(used.collect()), vec![self.clone()])
    }

    pub fn for_some(&self, variables: &[Bound]) -> Self {
        self.not().for_all(variables).not()
    }

    /// The claim that the term holds for all values of its free variables.
    pub fn closed(&self) -> Self {
        self.for_all(self.free())
    }

    pub fn apply(operator: Operator, operands: Vec<Self>) -> Self {
        let folded = match (&operator, &operands[..]) {
            (Operator::And | Operator::Or, _) => return Self::junction(operator, operands),
            (Operator::Add, _) => return Self::sum(operands),
            (Operator::Not, [operand]) => match operand.node() {
                Node::Bool(truth) => Some(Self::bool(!truth)),
                _ => operand.operands(&Operator::Not).map(|inner| inner[0].clone()),
            },
            (Operator::If, [condition, then, otherwise]) => Self::fold_if(condition, then, otherwise),
            (Operator::Equal | Operator::AtMost, [a, b]) if a == b => Some(Self::bool(true)),
            (Operator::Forall(variables), [body]) if !body.mentions(variables) => Some(body.clone()),
            (Operator::Clamp, [operand]) => operand.number().map(|number| Self::int(number.max(0))),
            (_, [a, b]) => Self::fold_binary(&operator, a, b),
            _ => None,
        };
        folded.unwrap_or_else(|| Node::Apply(operator, operands).into())
    }

    fn fold_if(condition: &Self, then: &Self, otherwise: &Self) -> Option<Self> {
        Some(match (condition.node(), then.node(), otherwise.node()) {
            _ if condition.is(true) || then == otherwise => then.clone(),
            (Node::Bool(_), ..) => otherwise.clone(),
            (_, Node::Bool(true), _) => condition.or(otherwise),
            (_, Node::Bool(false), _) => condition.not().and(otherwise),
            (.., Node::Bool(true)) => condition.implies(then),
            (.., Node::Bool(false)) => condition.and(then),
            _ => return None,
        })
    }

    fn fold_binary(operator: &Operator, a: &Self, b: &Self) -> Option<Self> {
        match (operator, a.node(), b.node()) {
            (Operator::Equal, Node::Int(a), Node::Int(b)) => Some(Self::bool(a == b)),
            (Operator::Equal, _, &Node::Bool(truth)) => Some(if truth { a.clone() } else { a.not() }),
            (Operator::Equal, Node::Bool(_), _) => Some(b.equals(a)),
            (Operator::AtMost, Node::Int(a), Node::Int(b)) => Some(Self::bool(a <= b)),
            (Operator::Multiply, Node::Int(a), Node::Int(b)) => a.checked_mul(*b).map(Self::int),
            (Operator::Multiply, Node::Int(1), _) | (Operator::Multiply, _, Node::Int(0)) => Some(b.clone()),
            (Operator::Multiply, _, Node::Int(1)) | (Operator::Multiply, Node::Int(0), _) => Some(a.clone()),
            (Operator::Divide, Node::Int(a), Node::Int(b)) => a.checked_div_euclid(*b).map(Self::int),
            (Operator::Remainder, Node::Int(a), Node::Int(b)) => a.checked_rem_euclid(*b).map(Self::int),
            _ => None,
        }
    }

    fn junction(operator: Operator, operands: Vec<Self>) -> Self {
        let decisive = operator == Operator::Or;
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

    fn joined(operator: Operator, mut operands: Vec<Self>, neutral: Self) -> Self {
        if operands.len() > 1 {
            Node::Apply(operator, operands).into()
        } else {
            operands.pop().unwrap_or(neutral)
        }
    }

    /// The total, with its constant last.
    pub fn sum(operands: Vec<Self>) -> Self {
        let (mut constant, mut kept) = (0_i128, Vec::new());
        for operand in operands.iter().flat_map(|operand| operand.parts(&Operator::Add)) {
            match operand.number().and_then(|number| number.checked_add(constant)) {
                Some(total) => constant = total,
                None => kept.push(operand.clone()),
            }
        }
        kept.extend((constant != 0).then(|| Self::int(constant)));
        Self::joined(Operator::Add, kept, Self::int(0))
    }
}
