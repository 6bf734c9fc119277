//! The predefined functions whose operands are all evaluated.

use super::symbolic::is_position;
use super::{Encoded, Partial, SmtEncoder, SmtValue};
use crate::data::{Function, Type, foreign, textual};
use crate::prove::smt::{Smt, SmtOp, Sort};

/// The greatest exponent that is written out as a product.
const MAX_EXPONENT: i128 = 8;

impl SmtEncoder<'_> {
    /// `function` of `operands`, with a result of the type `ty`.
    pub(super) fn operate(
        &mut self,
        function: Function,
        operands: &[SmtValue],
        ty: Type,
    ) -> Encoded<Partial> {
        use Function as F;
        let total = |term: Smt| Ok(SmtValue::from(term).into());
        match (function, operands) {
            (F::Equal | F::Equ, [a, b]) => total(self.equal(a, b)?),
            (F::NotEqual | F::Xor, [a, b]) => total(self.equal(a, b)?.not()),
            (F::LessOrEqual, [a, b]) | (F::GreaterOrEqual, [b, a]) => total(self.precedes(a, b, false)?),
            (F::Less, [a, b]) | (F::Greater, [b, a]) => total(self.precedes(a, b, true)?),
            (F::IsIn, [element, collection]) => total(self.contains(collection, element)?),
            (F::Count, [element, collection]) => total(self.occurrences(element, collection)?),
            (F::Size, [collection]) => total(self.size(collection)?),
            (F::IsEmpty, [collection]) => total(self.is_empty(collection)?),
            (F::Distinct, [collection]) => total(self.is_distinct(collection)?),
            (F::Append, [front, back]) => Ok(self.append(front, back)?.into()),
            (F::Tail, [sequence]) => self.without(sequence, &Smt::int(0)),
            (F::Head, [SmtValue::Seq { length, cells, .. }]) => Ok(Partial {
                value: cells.at_position(&Smt::int(0)),
                defined: is_position(&Smt::int(0), length),
            }),
            (F::Union | F::Inter | F::Diff, [SmtValue::Bag(a), SmtValue::Bag(b)])
                if self.definitions.is_set(ty) =>
            {
                let set = self.recounted(a, |key| {
                    match (a.count(key).is_positive(), b.count(key).is_positive()) {
                        (a, b) if function == F::Union => a.or(&b).indicator(),
                        (a, b) if function == F::Diff => a.and(&b.not()).indicator(),
                        (a, b) => a.and(&b).indicator(),
                    }
                })?;
                Ok(SmtValue::Bag(set).into())
            }
            (F::Union | F::Inter | F::Diff, [SmtValue::Bag(a), SmtValue::Bag(b)]) => {
                let bag = self.recounted(a, |key| match (a.count(key), b.count(key)) {
                    (a, b) if function == F::Union => a.plus(&b),
                    (a, b) if function == F::Diff => a.minus(&b).clamped(),
                    (a, b) => a.at_most(&b).choose(&a, &b).clamped(),
                })?;
                Ok(SmtValue::Bag(bag).into())
            }
            _ => {
                let numbers: Option<Vec<&Smt>> = operands
                    .iter()
                    .map(|operand| matches!(operand, SmtValue::Scalar(_)).then(|| operand.term()))
                    .collect();
                let result =
                    numbers.and_then(|numbers| arithmetic(function, &numbers, self.definitions.base(ty)));
                let (value, defined) = result.ok_or_else(|| self.unsupported("this operation"))?;
                Ok(Partial { value: value.into(), defined })
            }
        }
    }

    /// Bags and sets are ordered by inclusion, and values with a key as their keys are in a dictionary.
    fn precedes(&mut self, a: &SmtValue, b: &SmtValue, strictly: bool) -> Encoded<Smt> {
        if let (SmtValue::Bag(small), SmtValue::Bag(large)) = (a, b) {
            let included = self.compare_bags(small, large, Smt::at_most)?;
            return Ok(if strictly { included.and(&self.equal(a, b)?.not()) } else { included });
        } else if !a.has_key() {
            return Err(self.unsupported("the order of arrays or sequences"));
        }
        let places = a.key().into_iter().zip(b.key());
        Ok(places.rfold(Smt::bool(!strictly), |later, (a, b)| match a.sort() {
            Sort::Bool => later.choose(&a.implies(&b), &a.not().and(&b)),
            _ => later.choose(&a.at_most(&b), &a.below(&b)),
        }))
    }
}

/// The result in the type `base`, and when there is one.
fn arithmetic(function: Function, operands: &[&Smt], base: Type) -> Option<(Smt, Smt)> {
    use Function::*;
    let nonzero = |divisor: &Smt| divisor.equals(&Smt::int(0)).not();
    let value = match (function, operands) {
        (Subtract, [a, b]) if base == Type::Nat => return Some((a.minus(b), b.at_most(a))),
        (Divide, [a, b]) => return Some((quotient(a, b, base), nonzero(b))),
        (Modulo, [a, b]) => return Some((remainder(a, b, base), nonzero(b))),
        (Add, [a, b]) => a.plus(b),
        (Subtract, [a, b]) => a.minus(b),
        (Multiply, [a, b]) => a.times(b),
        (Min, [a, b]) if base != Type::Bool => a.at_most(b).choose(a, b),
        (Max, [a, b]) if base != Type::Bool => a.at_most(b).choose(b, a),
        (Power, [a, b]) => {
            let exponent = b.number().filter(|&exponent| exponent <= MAX_EXPONENT)?;
            (0..exponent).fold(Smt::int(1), |product, _| product.times(a))
        }
        (Negate, [a]) => a.negated(),
        (Succ, [a]) if base != Type::Bool => a.offset(1),
        (Abs, [a]) => a.is_natural().choose(a, &a.negated()),
        (Sign, [a]) => a.is_natural().choose(&a.is_positive().then(&Smt::int(1)), &Smt::int(-1)),
        (Add | Subtract | Multiply | Divide | Modulo | Power | Min | Max | Negate | Succ | Abs | Sign, _)
        | (Not | And | Or | Xor | Implies | Equ | Equal | NotEqual, _)
        | (Less | LessOrEqual | Greater | GreaterOrEqual | IsIn | IsEmpty | Distinct | Size | Count, _)
        | (Union | Inter | Diff | Append | Subsets | Head | Tail | CountDown | textual!() | foreign!(), _) => {
            return None;
        }
    };
    Some((value, Smt::bool(true)))
}

/// Rounds towards zero.
fn quotient(a: &Smt, b: &Smt, base: Type) -> Smt {
    let down = a.binary(SmtOp::Divide, b);
    if base == Type::Nat {
        down
    } else {
        a.is_natural().choose(&down, &a.negated().binary(SmtOp::Divide, b).negated())
    }
}

/// Has the sign of the divisor.
fn remainder(a: &Smt, b: &Smt, base: Type) -> Smt {
    let mut rest = a.binary(SmtOp::Remainder, b);
    if base == Type::Int {
        rest = rest.plus(&b.is_natural().not().and(&rest.is_positive()).then(b));
    }
    if b.number().is_some() {
        return rest;
    }
    // A step round a ring passes the divisor at most once, and these two cases are linear.
    [a.minus(b), a.clone()].iter().fold(rest, |rest, near| is_position(near, b).choose(near, &rest))
}
