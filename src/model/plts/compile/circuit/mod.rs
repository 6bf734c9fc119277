//! Computations on 64-bit integers, simplified as they are built: hash-consing, constant
//! folding, and interval analysis (Cousot and Cousot, POPL 1977).
//!
//! Invariants: equal gates are built once, a gate reads only earlier wires, and the interval of a wire holds
//! for any input. The intervals decide most comparisons, and so remove most range checks. Adding a gate takes
//! expected constant time.

mod compound;
mod simplify;

use hashbrown::hash_map::Entry;
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashMap};
use indexmap::IndexSet;

use crate::base::index::index_type;
use compound::{OperandsId, Scopes};

pub use compound::{Compound, Depth, Fold};

index_type! {
    /// The result of a gate. A gate reads only earlier wires.
    pub struct Wire;
}

pub const ZERO: Wire = Wire(0);
pub const ONE: Wire = Wire(1);

/// The most gates in a circuit, which bounds the size of the code.
const MAX_GATES: usize = 1 << 21;

/// What a gate computes. None can fail, and a truth value is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    /// Towards zero.
    Divide,
    /// With the sign of the divisor.
    Modulo,
    And,
    Or,
    Xor,
    Equal,
    Less,
    Min,
    Max,
    /// The second operand if the first is not zero, and else the third.
    Select,
    /// `a >> b & c`
    Extract,
    /// `a << b | c`
    Deposit,
}

impl Operation {
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64, c: i64) -> i64 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.checked_div(b).unwrap_or(0),
            Self::Modulo => a.checked_rem_euclid(b).map_or(0, |r| if b < 0 && r != 0 { r + b } else { r }),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Equal => (a == b).into(),
            Self::Less => (a < b).into(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Select if a != 0 => b,
            Self::Select => c,
            Self::Extract => (a as u64).wrapping_shr(b as u32) as i64 & c,
            Self::Deposit => a.wrapping_shl(b as u32) | c,
        }
    }

    /// Bounds on the result in unbounded integers, given the intervals of the operands.
    pub fn extremes(self, [a, b, c]: [Interval; 3]) -> (i128, i128) {
        const ANY: (i128, i128) = (i64::MIN as i128, i64::MAX as i128);
        let [(a0, a1), (b0, b1), (c0, c1)] = [a, b, c].map(|x| (i128::from(x.low), i128::from(x.high)));
        match self {
            Self::Add => (a0 + b0, a1 + b1),
            Self::Subtract => (a0 - b1, a1 - b0),
            Self::Multiply => {
                let products = [a0 * b0, a0 * b1, a1 * b0, a1 * b1];
                products.into_iter().fold((i128::MAX, i128::MIN), |(low, high), n| (low.min(n), high.max(n)))
            }
            Self::Divide if a0 >= 0 && b0 >= 0 => (0, a1 / b0.max(1)),
            Self::Divide => (-i128::from(a.magnitude()), a.magnitude().into()),
            Self::Modulo if a0 >= 0 && b0 >= 0 => (0, a1.min(b1 - 1).max(0)),
            Self::Modulo => ((b0 + 1).min(0), (b1 - 1).max(0)),
            Self::And if a0 >= 0 && b0 >= 0 => (0, a1.min(b1)),
            Self::Or | Self::Xor if a0 >= 0 && b0 >= 0 => (0, (1 << (128 - (a1 | b1).leading_zeros())) - 1),
            Self::Equal if a1 < b0 || b1 < a0 => (0, 0),
            Self::Less if a1 < b0 => (1, 1),
            Self::Less if a0 >= b1 => (0, 0),
            Self::Equal | Self::Less => (0, 1),
            Self::Min => (a0.min(b0), a1.min(b1)),
            Self::Max => (a0.max(b0), a1.max(b1)),
            Self::Select => (b0.min(c0), b1.max(c1)),
            Self::Extract if a0 >= 0 && c0 >= 0 && (0..64).contains(&b0) && b1 < 64 => (0, c1.min(a1 >> b0)),
            Self::Extract if c0 >= 0 => (0, c1),
            Self::And | Self::Or | Self::Xor | Self::Extract | Self::Deposit => ANY,
        }
    }

    fn commutes(self) -> bool {
        use Operation::{Add, And, Equal, Max, Min, Multiply, Or, Xor};
        matches!(self, Add | Multiply | And | Or | Xor | Equal | Min | Max)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    Constant(i64),
    /// A word of the state.
    Input(usize),
    /// Operands that the operation does not take are [`ZERO`].
    Apply(Operation, [Wire; 3]),
    /// The counter of the loop at this depth, or one of the parameters of the routine there.
    Local(Depth, u32),
    Compound(Compound, OperandsId),
}

/// The numbers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    const ANY: Self = Self { low: i64::MIN, high: i64::MAX };

    /// The greatest absolute value.
    pub fn magnitude(self) -> u64 {
        self.low.unsigned_abs().max(self.high.unsigned_abs())
    }
}

pub struct Circuit {
    gates: Vec<(Gate, Interval, Scopes)>,
    operands: IndexSet<Box<[Wire]>, DefaultHashBuilder>,
    wires: HashMap<Gate, Wire>,
    steps: usize,
    fuel: usize,
}

impl Circuit {
    /// Building it may take `fuel` steps, which bounds the time.
    pub fn new(fuel: usize) -> Self {
        let mut circuit =
            Self { gates: Vec::new(), operands: IndexSet::default(), wires: HashMap::new(), steps: 0, fuel };
        assert_eq!([circuit.constant(0), circuit.constant(1)], [ZERO, ONE]);
        circuit
    }

    pub fn wire_count(&self) -> usize {
        self.gates.len()
    }

    pub fn gate(&self, wire: Wire) -> Gate {
        self.gates[wire.index()].0
    }

    pub fn interval(&self, wire: Wire) -> Interval {
        self.gates[wire.index()].1
    }

    /// The positions among `count` that `wire` may stand for.
    pub fn positions(&self, wire: Wire, count: usize) -> Range<usize> {
        let Interval { low, high } = self.interval(wire);
        let [start, end] = [low, high.saturating_add(1)].map(|end| end.clamp(0, count as i64) as usize);
        start..end
    }

    /// The value of a wire that has only one.
    pub fn known(&self, wire: Wire) -> Option<i64> {
        if let Gate::Constant(value) = self.gate(wire) { Some(value) } else { None }
    }

    /// How much fuel has been used.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// How much fuel is left.
    pub fn fuel(&self) -> usize {
        self.fuel.saturating_sub(self.steps)
    }

    /// Allows `fuel` more steps from now on, whatever was left.
    pub fn refuel(&mut self, fuel: usize) {
        (self.steps, self.fuel) = (0, fuel);
    }

    /// Forgets all but the first `count` wires.
    pub fn truncate(&mut self, count: usize) {
        self.gates.drain(count..).for_each(|(gate, ..)| _ = self.wires.remove(&gate));
    }

    /// Takes fuel for some work, and says if there was enough. If not, the new wires mean nothing.
    pub fn affords(&mut self, steps: usize) -> bool {
        self.steps = self.steps.saturating_add(steps);
        self.steps <= self.fuel && self.gates.len() <= MAX_GATES
    }

    pub fn constant(&mut self, value: i64) -> Wire {
        // The most usual ones need no look-up.
        if let (0 | 1, 2..) = (value, self.gates.len()) {
            return Wire(value as u32);
        }
        self.add_gate(Gate::Constant(value), Interval { low: value, high: value })
    }

    pub fn input(&mut self, word: usize) -> Wire {
        self.add_gate(Gate::Input(word), Interval::ANY)
    }

    pub fn binary(&mut self, operation: Operation, a: Wire, b: Wire) -> Wire {
        self.apply(operation, [a, b, ZERO])
    }

    /// The same as [`Circuit::binary`], with a number on the right.
    pub fn with_number(&mut self, operation: Operation, a: Wire, b: i64) -> Wire {
        let b = self.constant(b);
        self.binary(operation, a, b)
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        self.binary(Operation::And, a, b)
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        self.binary(Operation::Or, a, b)
    }

    pub fn less(&mut self, a: Wire, b: Wire) -> Wire {
        self.binary(Operation::Less, a, b)
    }

    pub fn not(&mut self, truth: Wire) -> Wire {
        self.binary(Operation::Xor, truth, ONE)
    }

    /// `truth and not exception`
    pub fn unless(&mut self, truth: Wire, exception: Wire) -> Wire {
        let allowed = self.not(exception);
        self.and(truth, allowed)
    }

    pub fn select(&mut self, condition: Wire, then: Wire, otherwise: Wire) -> Wire {
        self.apply(Operation::Select, [condition, then, otherwise])
    }

    /// `wire` where `condition` holds, and zero elsewhere.
    pub fn masked(&mut self, condition: Wire, wire: Wire) -> Wire {
        self.select(condition, wire, ZERO)
    }

    pub fn equals(&mut self, wire: Wire, number: i64) -> Wire {
        self.with_number(Operation::Equal, wire, number)
    }

    pub fn exceeds(&mut self, wire: Wire, number: i64) -> Wire {
        let number = self.constant(number);
        self.less(number, wire)
    }

    /// The number in `low..=high` that is nearest to `wire`.
    pub fn clamp(&mut self, wire: Wire, low: i64, high: i64) -> Wire {
        let at_most = self.with_number(Operation::Min, wire, high);
        self.with_number(Operation::Max, at_most, low)
    }

    /// Whether `wire` is outside `low..=high`.
    pub fn outside(&mut self, wire: Wire, low: i64, high: i64) -> Wire {
        let (below, above) = (self.with_number(Operation::Less, wire, low), self.exceeds(wire, high));
        self.or(below, above)
    }

    pub fn apply(&mut self, operation: Operation, mut operands: [Wire; 3]) -> Wire {
        debug_assert!(
            operands.iter().all(|wire| wire.index() < self.gates.len()),
            "gates read earlier wires"
        );
        self.steps = self.steps.saturating_add(1);
        if let [Some(a), Some(b), Some(c)] = operands.map(|wire| self.known(wire)) {
            return self.constant(operation.apply(a, b, c));
        }
        if operation.commutes() {
            operands[..2].sort_by_key(|&wire| (self.known(wire).is_some(), wire));
        }
        let (low, high) = operation.extremes(operands.map(|wire| self.interval(wire)));
        let interval = match (low.try_into(), high.try_into()) {
            (Ok(low), Ok(high)) if low == high => return self.constant(low),
            (Ok(low), Ok(high)) => Interval { low, high },
            _ => Interval::ANY,
        };
        let simpler = self.simplify(operation, operands);
        simpler.unwrap_or_else(|| self.add_gate(Gate::Apply(operation, operands), interval))
    }

    /// Narrows the interval of `wire` to what the caller knows to hold for any input.
    pub fn promise(&mut self, wire: Wire, low: i64, high: i64) -> Wire {
        let interval = &mut self.gates[wire.index()].1;
        *interval = Interval { low: interval.low.max(low), high: interval.high.min(high) };
        debug_assert!(interval.low <= interval.high, "a promise agrees with what is known");
        wire
    }

    fn add_gate(&mut self, gate: Gate, interval: Interval) -> Wire {
        let wire = Wire::new(self.gates.len());
        match self.wires.entry(gate) {
            Entry::Occupied(known) => return *known.get(),
            Entry::Vacant(place) => place.insert(wire),
        };
        self.gates.push((gate, interval, self.scopes_of(gate)));
        wire
    }
}
