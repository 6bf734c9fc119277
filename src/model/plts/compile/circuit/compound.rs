//! The gates that are more than one operation: a look-up in a table of wires, a loop, and a call.
//!
//! A loop or a routine binds the [locals](Gate::Local) of its depth, which is the number of loops and routines around
//! it (de Bruijn's levels, 1972). Its body is just the wires that depend on those locals. So whatever does not depend on
//! them is outside it, and no code needs to be moved.

use hashbrown::HashSet;

use super::{Circuit, Gate, Interval, Wire, ZERO};
use crate::base::index::index_type;

index_type! {
    /// The operands of a [`Compound`] gate.
    pub struct OperandsId;
}

/// The depths on whose locals a wire depends, a bit for each.
pub(super) type Scopes = u32;

/// How many loops and routines are around one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Depth(u8);

impl Depth {
    pub fn deeper(self) -> Option<Self> {
        (u32::from(self.0) + 1 < Scopes::BITS).then_some(Self(self.0 + 1))
    }

    fn scope(self) -> Scopes {
        1 << self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compound {
    /// `[position, cells...]`: the cell at that position, or else the last.
    Gather,
    /// `[rounds, present, value]`: combines the values for the counters below `rounds`. The value must be zero where
    /// `present` is, and from `rounds` on. A round is skipped if it is present in no state.
    Loop(Fold, Depth),
    /// `[body, live, arguments...]`: the body, with `live` and the arguments as its locals. Where `live` is zero, the
    /// result means nothing.
    Routine(Depth),
    /// `[live, arguments...]`: the same, for the routine that is being defined at this depth.
    Recursion(Depth),
}

/// How a loop combines its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    /// A disjunction of truth values, which ends early.
    Any,
    /// The bitwise `or` of naturals.
    Or,
    Sum,
}

impl Circuit {
    pub fn local(&mut self, depth: Depth, position: usize) -> Wire {
        self.add_gate(Gate::Local(depth, position as u32), Interval::ANY)
    }

    /// The cell at `position`, or else any.
    pub fn gather(&mut self, position: Wire, cells: &[Wire]) -> Wire {
        let first = self.known(cells[0]);
        if cells.iter().all(|&cell| cell == cells[0]) {
            return cells[0];
        }
        if cells
            .iter()
            .zip(0..)
            .all(|(&cell, at)| first.is_some() && self.known(cell) == first.and_then(|n| n.checked_add(at)))
        {
            let position = self.clamp(position, 0, cells.len() as i64 - 1);
            return self.binary(super::Operation::Add, position, cells[0]);
        }
        let hull = |a: Interval, b: Interval| Interval { low: a.low.min(b.low), high: a.high.max(b.high) };
        let interval = cells.iter().map(|&cell| self.interval(cell)).fold(self.interval(cells[0]), hull);
        self.compound(Compound::Gather, [&[position], cells].concat(), interval)
    }

    /// See [`Compound::Loop`]. A sum must not overflow.
    pub fn repeat(
        &mut self,
        fold: Fold,
        depth: Depth,
        operands @ [rounds, present, value]: [Wire; 3],
    ) -> Wire {
        if [rounds, present, value].contains(&ZERO) {
            return ZERO;
        }
        let (Interval { low, high }, most) = (self.interval(value), self.interval(rounds).high);
        let interval = match fold {
            Fold::Any | Fold::Or => {
                Interval { low: 0, high: (high as u64 + 1).next_power_of_two() as i64 - 1 }
            }
            Fold::Sum => Interval { low: low.min(0) * most, high: high.max(0) * most },
        };
        self.compound(Compound::Loop(fold, depth), operands.into(), interval)
    }

    /// A [`Compound::Routine`] or a [`Compound::Recursion`].
    pub fn call(&mut self, kind: Compound, operands: Vec<Wire>) -> Wire {
        self.compound(kind, operands, Interval::ANY)
    }

    fn compound(&mut self, kind: Compound, operands: Vec<Wire>, interval: Interval) -> Wire {
        self.affords(operands.len());
        let operands = OperandsId::new(self.operands.insert_full(operands.into()).0);
        self.add_gate(Gate::Compound(kind, operands), interval)
    }

    pub fn operands(&self, id: OperandsId) -> &[Wire] {
        &self.operands[id.index()]
    }

    /// Calls `visit` with the wires that must be computed before `wire`. Those of a loop or a routine are what its
    /// body reads from outside.
    pub fn for_each_need(&self, wire: Wire, visit: &mut dyn FnMut(Wire)) {
        match self.gate(wire) {
            Gate::Constant(_) | Gate::Input(_) | Gate::Local(..) => {}
            Gate::Apply(_, operands) => operands.into_iter().for_each(visit),
            Gate::Compound(Compound::Gather | Compound::Recursion(_), id) => {
                self.operands(id).iter().copied().for_each(visit)
            }
            Gate::Compound(Compound::Loop(_, depth) | Compound::Routine(depth), id) => {
                let (mut pending, mut seen) = (self.operands(id).to_vec(), HashSet::new());
                while let Some(next) = pending.pop() {
                    match seen.insert(next) {
                        true if self.scopes(next) & depth.scope() == 0 => visit(next),
                        true => self.for_each_need(next, &mut |need| pending.push(need)),
                        false => {}
                    }
                }
            }
        }
    }

    fn scopes(&self, wire: Wire) -> Scopes {
        self.gates[wire.index()].2
    }

    pub(super) fn scopes_of(&self, gate: Gate) -> Scopes {
        let of = |wires: &[Wire]| wires.iter().fold(0, |all, &wire| all | self.scopes(wire));
        match gate {
            Gate::Constant(_) | Gate::Input(_) => 0,
            Gate::Apply(_, operands) => of(&operands),
            Gate::Local(depth, _) => depth.scope(),
            Gate::Compound(Compound::Gather, id) => of(self.operands(id)),
            Gate::Compound(Compound::Recursion(depth), id) => of(self.operands(id)) | depth.scope(),
            Gate::Compound(Compound::Loop(_, depth) | Compound::Routine(depth), id) => {
                of(self.operands(id)) & !depth.scope()
            }
        }
    }
}
