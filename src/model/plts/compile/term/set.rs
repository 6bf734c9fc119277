//! Sets. One over few values is a truth value for each, which a constant finds by binary search. Any other is a
//! sorted list.

use std::rc::Rc;

use super::{BagEntry, BagTerm, ListTerm, Wires};
use crate::model::plts::compile::circuit::{Circuit, ONE, Wire, ZERO};

/// A set, as the union of three parts that may overlap. Every count is a truth value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SetTerm {
    /// The elements that are the same in every state, in increasing order and each once.
    constants: Rc<[ConstantEntry]>,
    /// In increasing order, and each once.
    pub sorted: ListTerm,
    loose: Rc<[BagEntry]>,
}

/// An entry with the [key](Wires::write_key) of its element.
type ConstantEntry = (Rc<[i64]>, BagEntry);

impl SetTerm {
    /// The set of the entries that are present.
    pub fn of(entries: impl IntoIterator<Item = BagEntry>, circuit: &mut Circuit) -> Self {
        let (mut constants, mut loose) = (Vec::new(), Vec::new());
        for entry in entries.into_iter().filter(|entry| entry.count != ZERO) {
            let (entry, mut key) = (BagEntry { count: entry.is_present(circuit), ..entry }, Vec::new());
            match entry.element.write_key(&mut key, circuit) {
                Some(()) => constants.push((key.into(), entry)),
                None => loose.push(entry),
            }
        }
        Self { constants: merged(constants, circuit), sorted: ListTerm::empty(), loose: loose.into() }
    }

    /// The set of a list that is in increasing order, and has no element twice.
    pub fn of_sorted(sorted: ListTerm) -> Self {
        Self { constants: Rc::new([]), sorted, loose: Rc::new([]) }
    }

    /// Whether its candidates are the same in every state.
    pub fn has_only_constants(&self) -> bool {
        self.sorted.slots.is_empty() && self.loose.is_empty()
    }

    /// The entries that are not in the sorted list.
    pub fn unlisted(&self) -> impl Iterator<Item = &BagEntry> {
        self.constants.iter().map(|(_, entry)| entry).chain(self.loose.iter())
    }

    /// The elements, of which some may come more than once.
    pub fn repeated_entries(&self, circuit: &mut Circuit) -> Vec<BagEntry> {
        self.sorted.entries(circuit).into_iter().chain(self.unlisted().cloned()).collect()
    }

    /// The bag that has each element once.
    pub fn bag(&self, circuit: &mut Circuit) -> BagTerm {
        circuit.affords(self.constants.len());
        let (listed, mut loose) = (self.sorted.entries(circuit), Vec::new());
        for (_, BagEntry { count, element }) in self.constants.iter() {
            let is_listed = any_is(&listed, element, circuit);
            let count = if is_listed == ZERO { *count } else { circuit.unless(*count, is_listed) };
            loose.push(BagEntry { count, element: element.clone() });
        }
        for (position, BagEntry { count, element }) in self.loose.iter().enumerate() {
            if !circuit.affords(position) {
                break;
            }
            let earlier = Self { loose: self.loose[..position].into(), ..self.clone() };
            let is_repeated = earlier.contains(element, circuit);
            loose.push(BagEntry { count: circuit.unless(*count, is_repeated), element: element.clone() });
        }
        BagTerm { sorted: self.sorted.clone(), loose: loose.into() }
    }

    /// Each element once, in increasing order.
    pub fn in_order(&self, circuit: &mut Circuit) -> Vec<BagEntry> {
        if self.has_only_constants() {
            self.repeated_entries(circuit)
        } else {
            self.bag(circuit).in_order(circuit)
        }
    }

    pub fn contains(&self, element: &Wires, circuit: &mut Circuit) -> Wire {
        // Only the constants whose keys start like that of `element` can be equal to it.
        let mut start = Vec::new();
        let is_constant = element.write_key(&mut start, circuit).is_some();
        let from_start = &self.constants[self.constants.partition_point(|(key, _)| **key < *start)..];
        let mut alike =
            from_start.iter().take_while(|(key, _)| key.starts_with(&start)).map(|(_, entry)| entry);
        let mut found = match is_constant {
            true => alike.next().map_or(ZERO, |entry| entry.count),
            false => any_is(alike, element, circuit),
        };
        if !self.has_only_constants() {
            let listed = self.sorted.entries(circuit);
            let elsewhere = any_is(listed.iter().chain(self.loose.iter()), element, circuit);
            found = circuit.or(found, elsewhere);
        }
        found
    }

    pub fn union(&self, other: &Self, circuit: &mut Circuit) -> Self {
        let (large, small) =
            if self.sorted.slots.len() < other.sorted.slots.len() { (other, self) } else { (self, other) };
        let loose = [&large.loose[..], &small.sorted.entries(circuit), &small.loose].concat();
        if !circuit.affords(loose.len()) {
            return self.clone();
        }
        let constants = merged([&self.constants[..], &other.constants].concat(), circuit);
        Self { constants, sorted: large.sorted.clone(), loose: loose.into() }
    }

    pub fn difference(&self, other: &Self, circuit: &mut Circuit) -> Self {
        let mut outside = |element: &Wires, circuit: &mut Circuit| {
            let inside = other.contains(element, circuit);
            circuit.not(inside)
        };
        let removed = other.repeated_entries(circuit);
        if removed.len() > self.sorted.slots.len() {
            return self.filtered(circuit, outside);
        }
        // Taking a few elements out of the list keeps it sorted.
        let sorted = removed.iter().fold(self.sorted.clone(), |list, entry| {
            if circuit.affords(1) { list.remove(entry.count, &entry.element, circuit) } else { list }
        });
        Self { sorted, ..Self { sorted: ListTerm::empty(), ..self.clone() }.filtered(circuit, &mut outside) }
    }

    pub fn intersection(&self, other: &Self, circuit: &mut Circuit) -> Self {
        let (kept, tested) = if other.has_only_constants() && !self.has_only_constants() {
            (other, self)
        } else {
            (self, other)
        };
        kept.filtered(circuit, |element, circuit| tested.contains(element, circuit))
    }

    /// The elements that pass `test`.
    fn filtered(&self, circuit: &mut Circuit, mut test: impl FnMut(&Wires, &mut Circuit) -> Wire) -> Self {
        let listed = self.sorted.entries(circuit);
        let mut tested = |BagEntry { count, element }: &BagEntry| {
            let passes = if circuit.affords(1) { test(element, circuit) } else { ZERO };
            let count = if passes == ONE { *count } else { circuit.and(*count, passes) };
            (count != ZERO).then(|| BagEntry { count, element: element.clone() })
        };
        let constants =
            self.constants.iter().filter_map(|(key, entry)| Some((key.clone(), tested(entry)?))).collect();
        Self {
            constants,
            sorted: ListTerm::empty(),
            loose: listed.iter().chain(self.loose.iter()).filter_map(tested).collect(),
        }
    }

    pub fn select(&self, condition: Wire, otherwise: &Self, circuit: &mut Circuit) -> Self {
        let (mut constants, mut others) = (Vec::new(), otherwise.constants.iter().peekable());
        let mut add = |(key, entry): &ConstantEntry, then, other| {
            constants.push((
                key.clone(),
                BagEntry { count: circuit.select(condition, then, other), ..entry.clone() },
            ));
        };
        for own in self.constants.iter() {
            while let Some(other) = others.next_if(|other| other.0 < own.0) {
                add(other, ZERO, other.1.count);
            }
            add(
                own,
                own.1.count,
                others.next_if(|other| other.0 == own.0).map_or(ZERO, |other| other.1.count),
            );
        }
        others.for_each(|other| add(other, ZERO, other.1.count));
        let rest = |set: &Self| BagTerm { sorted: set.sorted.clone(), loose: set.loose.clone() };
        let BagTerm { sorted, loose } = rest(self).select(condition, &rest(otherwise), circuit);
        Self { constants: constants.into(), sorted, loose }
    }

    /// The one of `sets` at `position`. They have only constants.
    pub fn gather(sets: &[Self], position: Wire, circuit: &mut Circuit) -> Self {
        let all = sets.iter().flat_map(Self::unlisted).map(|entry| BagEntry::once(entry.element.clone()));
        Self::of(all, circuit).filtered(circuit, |element, circuit| {
            let counts: Vec<Wire> = sets.iter().map(|set| set.contains(element, circuit)).collect();
            circuit.gather(position, &counts)
        })
    }

    pub fn is_within(&self, other: &Self, circuit: &mut Circuit) -> Wire {
        self.repeated_entries(circuit).iter().fold(ONE, |holds, entry| {
            let found = other.contains(&entry.element, circuit);
            let missing = circuit.unless(entry.count, found);
            circuit.unless(holds, missing)
        })
    }

    pub fn equal(&self, other: &Self, circuit: &mut Circuit) -> Wire {
        if self.unlisted().chain(other.unlisted()).next().is_none() {
            return self.sorted.equal(&other.sorted, circuit);
        }
        let (within, around) = (self.is_within(other, circuit), other.is_within(self, circuit));
        circuit.and(within, around)
    }
}

impl Wires {
    /// Adds to `key` some numbers that stand for the term, and that are in the order of a dictionary just as the
    /// values are in theirs. Stops with `None` at the first part that is not the same in every state.
    fn write_key(&self, key: &mut Vec<i64>, circuit: &Circuit) -> Option<()> {
        let elements: Vec<&Self> = match self {
            Self::Number(wire) => return circuit.known(*wire).map(|number| key.push(number)),
            Self::Variant(variant) => {
                let tag = circuit.known(variant.tag)?;
                key.push(tag);
                return variant.fields(tag as u32).iter().try_for_each(|field| field.write_key(key, circuit));
            }
            Self::List(list) => list.slots.iter().take(circuit.known(list.length)? as usize).collect(),
            Self::Set(set) if set.has_only_constants() => set
                .unlisted()
                .map(|entry| (entry.count == ONE).then_some(&entry.element))
                .collect::<Option<_>>()?,
            Self::Set(_) | Self::Bag(_) => return None,
        };
        for element in elements {
            key.push(1);
            element.write_key(key, circuit)?;
        }
        key.push(0);
        Some(())
    }
}

/// Whether `element` is one of those of `entries` that are present.
fn any_is<'e>(
    entries: impl IntoIterator<Item = &'e BagEntry>,
    element: &Wires,
    circuit: &mut Circuit,
) -> Wire {
    let mut found = ZERO;
    for entry in entries {
        if !circuit.affords(1) {
            break;
        }
        let same = entry.element.equal(element, circuit);
        if same != ZERO {
            let here = circuit.and(same, entry.count);
            found = circuit.or(found, here);
        }
    }
    found
}

/// Sorts `constants`, and joins those that are equal.
fn merged(mut constants: Vec<ConstantEntry>, circuit: &mut Circuit) -> Rc<[ConstantEntry]> {
    circuit.affords(constants.len());
    constants.sort_by(|a, b| a.0.cmp(&b.0));
    constants.dedup_by(|later, first| {
        let is_same = later.0 == first.0;
        if is_same {
            first.1.count = circuit.or(first.1.count, later.1.count);
        }
        is_same
    });
    constants.into()
}
