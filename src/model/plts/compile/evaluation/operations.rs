//! The predefined functions on terms.

use super::Compiler;
use crate::data::Function::{self, *};
use crate::data::{MAX_ELEMENTS, foreign, textual};
use crate::model::plts::compile::circuit::{ONE, Operation, Wire, ZERO};
use crate::model::plts::compile::term::{BagTerm, SetTerm, Wires, for_all_counts, occurrences};

/// Past this exponent, only 0, 1 and -1 have powers that fit.
const GREATEST_EXPONENT: i64 = 64;

impl Compiler<'_> {
    pub fn unary(&mut self, function: Function, operand: &Wires) -> Option<Wires> {
        let circuit = &mut self.circuit;
        Some(Wires::Number(match function {
            Not => circuit.not(operand.number()),
            Succ => self.add(operand.number(), ONE),
            Negate => self.arithmetic(Operation::Subtract, ZERO, operand.number()),
            Abs => {
                let negated = self.arithmetic(Operation::Subtract, ZERO, operand.number());
                let greater = self.circuit.binary(Operation::Max, operand.number(), negated);
                self.circuit.promise(greater, 0, i64::MAX)
            }
            Sign => {
                let at_most_one = circuit.binary(Operation::Min, operand.number(), ONE);
                circuit.with_number(Operation::Max, at_most_one, -1)
            }
            Size => self.size(operand),
            IsEmpty if let Wires::Set(set) = operand => set.is_within(&SetTerm::of([], circuit), circuit),
            IsEmpty => {
                let size = self.size(operand);
                self.circuit.equals(size, 0)
            }
            Distinct => for_all_counts(&operand.entries(circuit), circuit, |_, _| ONE),
            Subsets => {
                let set = operand.set(circuit);
                let subsets = self.subsets(&set);
                return Some(Wires::Set(SetTerm::of(subsets, &mut self.circuit)));
            }
            Head => return self.element_at(operand.list(), ZERO),
            Tail => {
                self.element_at(operand.list(), ZERO)?;
                return Some(Wires::List(operand.list().skip(1, &mut self.circuit)));
            }
            And | Or | Xor | Implies | Equ | Equal | NotEqual | Less | LessOrEqual | Greater
            | GreaterOrEqual | Add | Subtract | Multiply | Divide | Modulo | Power | Min | Max | IsIn
            | Union | Inter | Diff | Append | Count => unreachable!("`{}` has two operands", function.name()),
            CountDown | textual!() | foreign!() => return self.or_give_up(None),
        }))
    }

    /// `is_natural` says whether `left` is a `nat`.
    pub fn binary(
        &mut self,
        function: Function,
        left: &Wires,
        right: &Wires,
        is_natural: bool,
    ) -> Option<Wires> {
        let circuit = &mut self.circuit;
        Some(Wires::Number(match (function, left, right) {
            (Equal | Equ, ..) => left.equal(right, circuit),
            (NotEqual | Xor, ..) => {
                let equal = left.equal(right, circuit);
                circuit.not(equal)
            }
            (Greater, ..) => return self.binary(Less, right, left, false),
            (GreaterOrEqual, ..) => return self.binary(LessOrEqual, right, left, false),
            (LessOrEqual, Wires::Bag(a), Wires::Bag(b)) => a.is_within(b, circuit),
            (Less, Wires::Bag(a), Wires::Bag(b)) => {
                let (within, around) = (a.is_within(b, circuit), b.is_within(a, circuit));
                circuit.unless(within, around)
            }
            (LessOrEqual, Wires::Set(a), Wires::Set(b)) => a.is_within(b, circuit),
            (Less, Wires::Set(a), Wires::Set(b)) => {
                let (within, around) = (a.is_within(b, circuit), b.is_within(a, circuit));
                circuit.unless(within, around)
            }
            (IsIn | Count, _, Wires::Set(set)) => set.contains(left, circuit),
            (Union, Wires::Set(a), Wires::Set(b)) => return Some(Wires::Set(a.union(b, circuit))),
            (Inter, Wires::Set(a), Wires::Set(b)) => return Some(Wires::Set(a.intersection(b, circuit))),
            (Diff, Wires::Set(a), Wires::Set(b)) => return Some(Wires::Set(a.difference(b, circuit))),
            (Less, ..) => left.precedes(right, circuit),
            (LessOrEqual, ..) => {
                let greater = right.precedes(left, circuit);
                circuit.not(greater)
            }
            (Count, ..) => occurrences(&right.entries(circuit), left, circuit),
            (IsIn, ..) => {
                let count = occurrences(&right.entries(circuit), left, circuit);
                circuit.exceeds(count, 0)
            }
            (Add | Subtract | Multiply | Divide | Modulo | Power | Min | Max, ..) => {
                let (&Wires::Number(a), &Wires::Number(b)) = (left, right) else {
                    return self.or_give_up(None);
                };
                self.on_numbers(function, a, b, is_natural)
            }
            (Append, ..) => return Some(Wires::List(left.list().append(right.list(), circuit))),
            (Union | Inter | Diff, Wires::Bag(a), Wires::Bag(b)) => {
                return self.on_bags(function, a, b).map(Wires::Bag);
            }
            (Union | Inter | Diff | CountDown | textual!() | foreign!(), ..) => return self.or_give_up(None),
            (And | Or | Implies, ..) => unreachable!("a connective evaluates its own operands"),
            (Not | Succ | Negate | Abs | Sign | Size | IsEmpty | Distinct | Subsets | Head | Tail, ..) => {
                unreachable!("`{}` has one operand", function.name())
            }
        }))
    }

    fn size(&mut self, collection: &Wires) -> Wire {
        if let Wires::List(list) = collection {
            list.length
        } else {
            collection.bag(&mut self.circuit).size(&mut self.circuit)
        }
    }

    fn on_bags(&mut self, function: Function, a: &BagTerm, b: &BagTerm) -> Option<BagTerm> {
        let circuit = &mut self.circuit;
        match function {
            Diff => Some(a.difference(b, circuit)),
            Inter => Some(a.difference(&a.difference(b, circuit), circuit)),
            Union => {
                let union = a.union(b, circuit);
                let size = union.size(circuit);
                let too_many = circuit.exceeds(size, MAX_ELEMENTS as i64);
                self.fail(too_many);
                // Repeated doubling must not overflow the counts.
                let is_small = self.circuit.interval(size).high < 1 << 48;
                self.or_give_up(is_small.then_some(union))
            }
            _ => unreachable!("`{}` is no operation on bags", function.name()),
        }
    }

    fn on_numbers(&mut self, function: Function, a: Wire, b: Wire, is_natural: bool) -> Wire {
        match function {
            Add => self.add(a, b),
            Subtract => {
                let difference = self.arithmetic(Operation::Subtract, a, b);
                if is_natural { self.natural(difference) } else { difference }
            }
            Multiply => self.multiply(a, b),
            Divide | Modulo => {
                let by_zero = self.circuit.equals(b, 0);
                self.fail(by_zero);
                let operation = if function == Divide { Operation::Divide } else { Operation::Modulo };
                self.arithmetic(operation, a, b)
            }
            Power => {
                let exponent = self.within(b, GREATEST_EXPONENT as u64, ONE);
                (0..self.circuit.interval(exponent).high).fold(ONE, |power, done| {
                    let goes_on = self.circuit.exceeds(exponent, done);
                    let factor = self.circuit.select(goes_on, a, ONE);
                    self.multiply(power, factor)
                })
            }
            Min => self.circuit.binary(Operation::Min, a, b),
            Max => self.circuit.binary(Operation::Max, a, b),
            _ => unreachable!("`{}` is no operation on numbers", function.name()),
        }
    }

    /// Fails where `number` is negative.
    pub fn natural(&mut self, number: Wire) -> Wire {
        let negative = self.circuit.less(number, ZERO);
        self.fail(negative);
        self.circuit.binary(Operation::Max, number, ZERO)
    }

    pub fn add(&mut self, a: Wire, b: Wire) -> Wire {
        self.arithmetic(Operation::Add, a, b)
    }

    pub fn multiply(&mut self, a: Wire, b: Wire) -> Wire {
        self.arithmetic(Operation::Multiply, a, b)
    }

    /// Gives up in the states where the operands are so large that the result might not fit.
    fn arithmetic(&mut self, operation: Operation, mut a: Wire, mut b: Wire) -> Wire {
        const GREATEST: u64 = i64::MAX as u64;
        let (low, high) = operation.extremes([a, b, ZERO].map(|wire| self.circuit.interval(wire)));
        if low < i64::MIN.into() || high > i64::MAX.into() {
            let room_beside = |this: &Self, other: Wire| match operation {
                Operation::Multiply => GREATEST / this.circuit.interval(other).magnitude().max(1),
                _ => GREATEST / 2,
            };
            a = self.within(a, room_beside(self, b).max(GREATEST.isqrt()), ONE);
            b = self.within(b, room_beside(self, a), ONE);
        }
        self.circuit.binary(operation, a, b)
    }

    /// `number`, clamped to `-magnitude..=magnitude`. Gives up in the states where `live` holds and it is
    /// outside.
    pub fn within(&mut self, number: Wire, magnitude: u64, live: Wire) -> Wire {
        let limit = magnitude as i64;
        let outside = self.circuit.outside(number, -limit, limit);
        let outside = self.circuit.and(live, outside);
        self.give_up_where(outside);
        self.circuit.clamp(number, -limit, limit)
    }
}
