//! The comparisons between a vocabulary's terms, of which clauses are made.

use super::vocabulary::{GuessTerm, Role, Vocabulary};
use crate::data::{Definitions, Expr, ExprKind, Function, Shape, Type, Value};
use crate::prove::expr::{self, apply, constant, is_few, unplaced};

const MAX_ATOMS: usize = super::clauses::CAPACITY / 2;

/// Two terms, by position, that are equal or in increasing order.
pub struct GuessAtom {
    pub left: usize,
    pub right: usize,
    pub ordered: bool,
}

impl Vocabulary {
    /// First each term against its constants, and then against the other terms of its kind.
    pub(super) fn add_atoms(&mut self, definitions: &Definitions) {
        let count = self.terms.len();
        for left in 0..count {
            let GuessTerm { ty, role, .. } = self.terms[left];
            let number = |n: u64| constant(Value::Nat(n));
            let constants = match (role, definitions.shape(ty)) {
                (Role::CellCount, _) => Vec::new(),
                (Role::Size | Role::Occurrences, _) if ty == Type::Nat => {
                    vec![(number(0), false), (number(2), true)]
                }
                _ if ty == Type::Bool => vec![(constant(Value::Bool(true)), false)],
                (_, shape) if matches!(shape, Some(Shape::Variant(_))) || is_few(definitions, ty) => {
                    self.representatives(definitions, ty).into_iter().map(|c| (c, false)).collect()
                }
                (_, Some(Shape::Opaque { .. })) => Vec::new(),
                _ if definitions.base(ty) == Type::Nat => vec![(number(0), false)],
                _ if definitions.base(ty) == Type::Int => {
                    [false, true].map(|ordered| (constant(Value::Int(0)), ordered)).into()
                }
                _ => Vec::new(),
            };
            for (value, ordered) in constants {
                let right = self.term(definitions, value, Role::Constant);
                self.atoms.push(GuessAtom { left, right, ordered });
            }
        }
        for ordered in [false, true] {
            for (left, right) in (0..count).flat_map(|left| (0..count).map(move |right| (left, right))) {
                let wanted = if ordered { left != right } else { left > right };
                if wanted && comparable(definitions, &self.terms[left], &self.terms[right], ordered) {
                    self.atoms.push(GuessAtom { left, right, ordered });
                }
            }
        }
        self.atoms.truncate(MAX_ATOMS);
    }

    pub fn has_totals(&self, atom: &GuessAtom) -> bool {
        self.terms[atom.left].has_totals || self.terms[atom.right].has_totals
    }

    /// Whether `atom` only relates two variables.
    pub fn is_side_condition(&self, atom: &GuessAtom) -> bool {
        [atom.left, atom.right].iter().all(|&term| self.terms[term].role == Role::Variable)
    }

    /// `atom`, or its opposite, as a user would write it.
    pub fn literal(&self, atom: &GuessAtom, positive: bool) -> Expr {
        let (left, right) = (self.terms[atom.left].expr.clone(), self.terms[atom.right].expr.clone());
        let condition = match (&left.kind, &right.kind, atom.ordered) {
            (_, ExprKind::Constant(Value::Bool(_)), _) => left,
            (ExprKind::Apply(Function::Count, operands), ExprKind::Constant(Value::Nat(0)), false) => {
                expr::not(unplaced(ExprKind::Apply(Function::IsIn, operands.clone())))
            }
            (_, ExprKind::Constant(Value::Nat(2)), true) => {
                apply(Function::LessOrEqual, [left, constant(Value::Nat(1))])
            }
            (.., true) if positive => return apply(Function::Less, [left, right]),
            (.., true) => return apply(Function::LessOrEqual, [right, left]),
            _ => expr::equal(left, right),
        };
        if positive { condition } else { expr::not(condition) }
    }
}

fn comparable(definitions: &Definitions, a: &GuessTerm, b: &GuessTerm, ordered: bool) -> bool {
    let is_number = |ty: Type| matches!(definitions.base(ty), Type::Nat | Type::Int);
    let either = |role: Role| a.role == role || b.role == role;
    let is_total = either(Role::Size) || either(Role::CellCount);
    if either(Role::Occurrences) || (is_total && !either(Role::Stored)) {
        return false;
    }
    let mixed = definitions.base(a.ty) == definitions.base(b.ty)
        && is_number(a.ty)
        && a.variables.is_empty()
        && b.variables.is_empty();
    (a.ty == b.ty || mixed) && a.ty != Type::Bool && (!ordered || is_number(a.ty))
}
