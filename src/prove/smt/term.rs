//! Shared terms, which know their size and their free variables.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use foldhash::fast::FixedState;

use crate::base::stack::with_room;

/// Comparing and dropping terms takes stack in proportion to their height.
const MAX_HEIGHT: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sort {
    Bool,
    Int,
    /// Only in the abstraction of a query.
    Uninterpreted(usize),
}

/// A variable that a quantifier or a table binds. Each binder takes new ones, so nothing is captured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BoundVar {
    pub id: u32,
    pub sort: Sort,
}

/// An uninterpreted constant or function.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol {
    pub name: String,
    pub arguments: Vec<Sort>,
    pub result: Sort,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SmtOp {
    Not,
    And,
    Or,
    If,
    Equal,
    AtMost,
    Add,
    Multiply,
    /// Euclidean, as in SMT-LIB: the remainder is never negative.
    Divide,
    Remainder,
    /// The greater of the operand and zero.
    Clamp,
    Forall(Vec<BoundVar>),
    Symbol(Rc<Symbol>),
}

impl SmtOp {
    pub fn is_arithmetic(&self) -> bool {
        matches!(self, Self::Add | Self::Multiply | Self::Divide | Self::Remainder | Self::Clamp)
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum SmtNode {
    Bool(bool),
    Int(i128),
    Bound(BoundVar),
    Apply(SmtOp, Vec<Smt>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Smt(Rc<Measured>);

#[derive(Debug, PartialEq, Eq)]
struct Measured {
    hash: u64,
    size: usize,
    height: usize,
    free: Vec<BoundVar>,
    node: SmtNode,
}

impl Hash for Smt {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl From<SmtNode> for Smt {
    fn from(node: SmtNode) -> Self {
        let (mut size, mut height, mut free) = (1_usize, 0, Vec::new());
        match &node {
            SmtNode::Bound(variable) => free.push(*variable),
            SmtNode::Apply(operator, operands) => {
                for operand in operands {
                    size = size.saturating_add(operand.size());
                    height = height.max(operand.0.height + 1);
                    free.extend(operand.free());
                }
                if let SmtOp::Forall(variables) = operator {
                    free.retain(|variable| !variables.contains(variable));
                }
                free.sort();
                free.dedup();
            }
            SmtNode::Bool(_) | SmtNode::Int(_) => {}
        }
        Self(Rc::new(Measured { hash: FixedState::default().hash_one(&node), size, height, free, node }))
    }
}

impl BoundVar {
    pub fn term(self) -> Smt {
        SmtNode::Bound(self).into()
    }

    pub fn terms(variables: &[Self]) -> Vec<Smt> {
        variables.iter().map(|variable| variable.term()).collect()
    }
}

impl Smt {
    pub fn bool(truth: bool) -> Self {
        SmtNode::Bool(truth).into()
    }

    pub fn int(number: impl Into<i128>) -> Self {
        SmtNode::Int(number.into()).into()
    }

    /// 0 or `false`.
    pub fn zero(sort: Sort) -> Self {
        if sort == Sort::Bool { Self::bool(false) } else { Self::int(0) }
    }

    pub fn node(&self) -> &SmtNode {
        &self.0.node
    }

    /// The number of nodes when it is written out. One that is nested too deeply counts as endless.
    pub fn size(&self) -> usize {
        if self.0.height > MAX_HEIGHT { usize::MAX } else { self.0.size }
    }

    /// The variables that it does not bind itself, in order.
    pub fn free(&self) -> &[BoundVar] {
        &self.0.free
    }

    pub fn mentions(&self, variables: &[BoundVar]) -> bool {
        self.free().iter().any(|variable| variables.contains(variable))
    }

    pub fn is(&self, truth: bool) -> bool {
        *self.node() == SmtNode::Bool(truth)
    }

    pub fn number(&self) -> Option<i128> {
        if let SmtNode::Int(number) = *self.node() { Some(number) } else { None }
    }

    /// The operands, if the term applies `operator`.
    pub fn operands(&self, operator: &SmtOp) -> Option<&[Self]> {
        if let SmtNode::Apply(own, operands) = self.node() {
            (own == operator).then_some(operands)
        } else {
            None
        }
    }

    /// The operands of an associative `operator`, or the term alone.
    pub fn parts(&self, operator: &SmtOp) -> &[Self] {
        self.operands(operator).unwrap_or(std::slice::from_ref(self))
    }

    pub fn sort(&self) -> Sort {
        use SmtOp::*;
        match self.node() {
            SmtNode::Int(_) | SmtNode::Apply(Add | Multiply | Divide | Remainder | Clamp, _) => Sort::Int,
            SmtNode::Bound(variable) => variable.sort,
            SmtNode::Apply(SmtOp::Symbol(symbol), _) => symbol.result,
            SmtNode::Apply(If, operands) => operands[1].sort(),
            SmtNode::Bool(_) | SmtNode::Apply(Not | And | Or | Equal | AtMost | Forall(_), _) => Sort::Bool,
        }
    }

    /// Calls `visit` on the term and all that is in it.
    pub fn for_each(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        if let SmtNode::Apply(_, operands) = self.node() {
            with_room(|| operands.iter().for_each(|operand| operand.for_each(visit)));
        }
    }

    /// Calls `visit` on each occurrence of a symbol.
    pub fn for_each_symbol(&self, visit: &mut impl FnMut(&Rc<Symbol>)) {
        self.for_each(&mut |term| {
            if let SmtNode::Apply(SmtOp::Symbol(symbol), _) = term.node() {
                visit(symbol);
            }
        });
    }

    /// Replaces all `variables` at once.
    pub fn substitute(&self, variables: &[BoundVar], values: &[Self]) -> Self {
        match self.node() {
            _ if !self.mentions(variables) => self.clone(),
            SmtNode::Apply(operator, operands) => with_room(|| {
                if let SmtOp::Forall(own) = operator {
                    let apart = |(variable, value): (&BoundVar, &Self)| {
                        !own.contains(variable) && !value.mentions(own)
                    };
                    assert!(variables.iter().zip(values).all(apart), "binders take new variables");
                }
                let operands = operands.iter().map(|operand| operand.substitute(variables, values));
                Self::apply(operator.clone(), operands.collect())
            }),
            _ => {
                values[variables.iter().position(|&v| v == self.free()[0]).expect("it is mentioned")].clone()
            }
        }
    }

    /// An equivalent term, in which each quantifier over one number also has its instances at `witnesses`.
    pub fn with_instances(&self, witnesses: &[Self]) -> Self {
        let SmtNode::Apply(operator, operands) = self.node() else { return self.clone() };
        let instances: Vec<Self> = match operator {
            SmtOp::Forall(variables) if variables.len() == 1 && variables[0].sort == Sort::Int => witnesses
                .iter()
                .map(|at| operands[0].substitute(variables, std::slice::from_ref(at)))
                .collect(),
            _ => Vec::new(),
        };
        let operands =
            with_room(|| operands.iter().map(|operand| operand.with_instances(witnesses)).collect());
        let whole = Self::apply(operator.clone(), operands);
        if instances.is_empty() { whole } else { whole.and(&Self::all(instances)) }
    }
}
