//! Sequences and arrays, as a length and a fixed number of slots.

use std::rc::Rc;

use super::bag::BagEntry;
use super::{Wires, select_each};
use crate::model::plts::compile::circuit::{Circuit, ONE, Operation, Wire, ZERO};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ListTerm {
    /// From zero to the number of slots, for any input.
    pub length: Wire,
    /// Those past the length mean nothing.
    pub slots: Rc<[Wires]>,
}

impl ListTerm {
    pub fn empty() -> Self {
        Self { length: ZERO, slots: Rc::new([]) }
    }

    pub fn of(elements: Vec<Wires>, circuit: &mut Circuit) -> Self {
        Self { length: circuit.constant(elements.len() as i64), slots: elements.into() }
    }

    /// The elements of `entries`, each of which occurs at most once.
    pub fn compacted(entries: Vec<BagEntry>, circuit: &mut Circuit) -> Self {
        if entries.iter().all(|entry| circuit.known(entry.count).is_some()) {
            let present = entries.into_iter().filter(|entry| entry.count != ZERO);
            return Self::of(present.map(|entry| entry.element).collect(), circuit);
        }
        entries.into_iter().fold(Self::empty(), |list, BagEntry { count, element }| {
            list.append(&Self { length: count, slots: Rc::new([element]) }, circuit)
        })
    }

    /// Whether there is an element at `position`.
    pub fn has(&self, position: usize, circuit: &mut Circuit) -> Wire {
        circuit.exceeds(self.length, position as i64)
    }

    pub fn entries(&self, circuit: &mut Circuit) -> Vec<BagEntry> {
        let entry =
            |(at, slot): (usize, &Wires)| BagEntry { count: self.has(at, circuit), element: slot.clone() };
        self.slots.iter().enumerate().map(entry).collect()
    }

    pub fn select(&self, condition: Wire, otherwise: &Self, circuit: &mut Circuit) -> Self {
        let slots = select_each(condition, &self.slots, &otherwise.slots, circuit).into();
        Self { length: circuit.select(condition, self.length, otherwise.length), slots }
    }

    /// The slot at `position`, unless that is surely past them all.
    pub fn get(&self, position: Wire, circuit: &mut Circuit) -> Option<Wires> {
        let reachable = circuit.positions(position, self.slots.len());
        let slots: Vec<&Wires> = self.slots.get(reachable.clone())?.iter().collect();
        if slots.len() <= 1 {
            return slots.first().copied().cloned();
        }
        let offset = circuit.with_number(Operation::Subtract, position, reachable.start as i64);
        Some(Wires::gather(&slots, offset, circuit))
    }

    pub fn set(&self, position: Wire, element: &Wires, circuit: &mut Circuit) -> Self {
        circuit.affords(self.slots.len());
        let mut slots = self.slots.to_vec();
        for at in circuit.positions(position, self.slots.len()) {
            slots[at] = element.select(circuit.equals(position, at as i64), &slots[at], circuit);
        }
        Self { length: self.length, slots: slots.into() }
    }

    /// All but the first `count` elements.
    pub fn skip(&self, count: usize, circuit: &mut Circuit) -> Self {
        let shorter = circuit.with_number(Operation::Subtract, self.length, count as i64);
        let slots = self.slots.iter().skip(count).cloned().collect();
        Self { length: circuit.binary(Operation::Max, shorter, ZERO), slots }
    }

    /// All but the element at `position`, where there is one.
    pub fn without(&self, position: usize, circuit: &mut Circuit) -> Self {
        let slots = [&self.slots[..position], &self.slots[position + 1..]].concat().into();
        Self { slots, ..self.skip(1, circuit) }
    }

    pub fn append(&self, back: &Self, circuit: &mut Circuit) -> Self {
        let lengths = circuit.interval(self.length);
        let (shortest, longest) = (lengths.low as usize, lengths.high as usize);
        if !circuit.affords((longest - shortest + 1) * back.slots.len() + longest) {
            return self.clone();
        }
        let mut slots = [&self.slots[..longest], &back.slots].concat();
        for length in shortest..longest {
            let applies = circuit.equals(self.length, length as i64);
            for (slot, element) in slots[length..].iter_mut().zip(back.slots.iter()) {
                *slot = element.select(applies, slot, circuit);
            }
        }
        Self { length: circuit.binary(Operation::Add, self.length, back.length), slots: slots.into() }
    }

    /// Adds `element` to a sorted list, where `wanted` holds.
    pub fn insert(&self, wanted: Wire, element: &Wires, circuit: &mut Circuit) -> Self {
        // What moves up to the next slot: `element`, until it has found its place.
        let (mut carried, mut slots) = (element.clone(), Vec::new());
        for (position, slot) in self.slots.iter().enumerate() {
            let (present, precedes) = (self.has(position, circuit), element.precedes(slot, circuit));
            let stays = circuit.unless(present, precedes);
            let moves = circuit.unless(wanted, stays);
            slots.push(carried.select(moves, slot, circuit));
            carried = slot.select(moves, element, circuit);
        }
        slots.push(carried);
        Self { length: circuit.binary(Operation::Add, self.length, wanted), slots: slots.into() }
    }

    /// Takes out the first occurrence of `element`, where `wanted` holds.
    pub fn remove(&self, wanted: Wire, element: &Wires, circuit: &mut Circuit) -> Self {
        let (mut found, mut slots) = (ZERO, self.slots.to_vec());
        for (position, slot) in slots.iter_mut().enumerate() {
            let (present, same) = (self.has(position, circuit), slot.equal(element, circuit));
            let here = [present, same].into_iter().fold(wanted, |all, one| circuit.and(all, one));
            found = circuit.or(found, here);
            if let Some(next) = self.slots.get(position + 1) {
                *slot = next.select(found, slot, circuit);
            }
        }
        let length = circuit.binary(Operation::Subtract, self.length, found);
        Self { length: circuit.promise(length, 0, i64::MAX), slots: slots.into() }
    }

    pub fn equal(&self, other: &Self, circuit: &mut Circuit) -> Wire {
        let mut equal = circuit.binary(Operation::Equal, self.length, other.length);
        let length = if circuit.known(self.length).is_some() { self } else { other };
        for (position, (a, b)) in self.slots.iter().zip(other.slots.iter()).enumerate() {
            let (present, same) = (length.has(position, circuit), a.equal(b, circuit));
            let differs = circuit.unless(present, same);
            equal = circuit.unless(equal, differs);
        }
        equal
    }

    /// The order of a dictionary.
    pub fn precedes(&self, other: &Self, circuit: &mut Circuit) -> Wire {
        let shorter = circuit.less(self.length, other.length);
        self.slots.iter().zip(other.slots.iter()).enumerate().rev().fold(
            shorter,
            |tie, (position, (a, b))| {
                let both = [self, other].into_iter().fold(ONE, |both, list| {
                    let present = list.has(position, circuit);
                    circuit.and(both, present)
                });
                let by_elements = a.precedes_or(b, tie, circuit);
                circuit.select(both, by_elements, shorter)
            },
        )
    }
}
