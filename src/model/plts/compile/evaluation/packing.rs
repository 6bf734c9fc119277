//! From the words of a state to terms, and back: what the layout does with values, as gates.

use super::{Compiler, Fallible};
use crate::data::{Shape, Type};
use crate::model::plts::bits::{Bits, STAGES};
use crate::model::plts::compile::circuit::{Interval, ONE, Operation, Wire, ZERO};
use crate::model::plts::compile::term::{BagEntry, BagTerm, FormTerm, ListTerm, SetTerm, VariantTerm, Wires};
use crate::model::plts::layout::{Counts, StateLayout, ValueLayout, element_of};

/// The widest number in a state that compiled code handles. A few sums of such fit in an `i64`.
const WIDEST: u32 = STAGES[STAGES.len() - 1];

/// The changes to one word.
#[derive(Clone, Copy)]
struct Change {
    cleared: u64,
    set: Wire,
}

impl Compiler<'_> {
    /// The variables of the input. Fails in a state that only a later form of `layout` can hold.
    pub fn unpack(&mut self, layout: &StateLayout) -> Option<Vec<Wires>> {
        if let spare @ 1.. = 64 * layout.words() - layout.bits {
            let last = self.circuit.input(layout.words() - 1);
            let beyond = self.extract(last, 64 - spare as u32, u64::MAX);
            let fits = self.circuit.equals(beyond, 0);
            self.require(fits);
        }
        let mut state = Vec::new();
        for ((ty, place), &variable) in layout.variables.iter().zip(self.variables) {
            let Fallible { result, error } = self.attempt(|this| this.read(place, *ty, ONE));
            if result.is_some() {
                self.fail(error)
            } else {
                self.unreadable.push(variable)
            }
            state.push(result.unwrap_or(Wires::Number(ZERO)));
        }
        self.spend(0).map(|()| state)
    }

    /// The words of `state`, given that the input is `source`. Fails where `state` does not fit.
    pub fn pack(&mut self, layout: &StateLayout, source: &[Wires], state: &[Wires]) -> Option<Vec<Wire>> {
        let mut changes = vec![Change { cleared: 0, set: ZERO }; layout.words()];
        for (((ty, place), old), new) in layout.variables.iter().zip(source).zip(state) {
            self.overwrite(place, *ty, old, new, &mut changes)?;
        }
        let word = |(word, Change { cleared, set })| {
            let input = self.circuit.input(word);
            let kept = if cleared == 0 {
                input
            } else {
                self.circuit.with_number(Operation::And, input, !cleared as i64)
            };
            self.circuit.or(kept, set)
        };
        Some(changes.into_iter().enumerate().map(word).collect())
    }

    /// The term means something only where `live` holds.
    fn read(&mut self, place: &ValueLayout, ty: Type, live: Wire) -> Option<Wires> {
        let definitions = self.definitions;
        self.spend(1)?;
        Some(match place {
            ValueLayout::Number(bits) => {
                let code = self.read_bits(bits)?;
                Wires::Number(match definitions.bounds(ty) {
                    Some((low, high)) => {
                        let code = self.circuit.with_number(Operation::Min, code, high.max(low) - low);
                        self.circuit.with_number(Operation::Add, code, low)
                    }
                    None if ty == Type::Int => {
                        let (half, sign) = (self.extract(code, 1, i64::MAX as u64), self.extract(code, 0, 1));
                        let minus_one = self.circuit.constant(-1);
                        let negative = self.circuit.binary(Operation::Subtract, minus_one, half);
                        self.circuit.select(sign, negative, half)
                    }
                    None => code,
                })
            }
            ValueLayout::Variant { tag, forms } => {
                let code = self.read_bits(tag)?;
                let tag = self.circuit.with_number(Operation::Min, code, forms.len() as i64 - 1);
                let mut terms = Vec::new();
                for ((places, constructor), own) in forms.iter().zip(definitions.constructors(ty)).zip(0..) {
                    let applies = self.circuit.equals(tag, i64::from(own));
                    let live = self.circuit.and(live, applies);
                    let fields = places.iter().zip(&constructor.fields);
                    let fields = fields.map(|(place, field)| self.read(place, field.ty, live));
                    terms.push(FormTerm { tag: own, fields: fields.collect::<Option<_>>()? });
                }
                terms.retain(|form| !form.fields.is_empty());
                Wires::Variant(VariantTerm { tag, forms: terms.into() })
            }
            ValueLayout::List { length, slots } => {
                let capacity = self.circuit.constant(slots.len() as i64);
                let length = length.as_ref().map_or(Some(capacity), |length| self.read_bits(length))?;
                let too_long = self.circuit.less(capacity, length);
                self.fail_where(live, too_long);
                let length = self.circuit.binary(Operation::Min, length, capacity);
                let slots = slots.iter().enumerate().map(|(position, slot)| {
                    let present = self.circuit.exceeds(length, position as i64);
                    let live = self.circuit.and(live, present);
                    self.read(slot, element_of(definitions, ty), live)
                });
                let list = ListTerm { length, slots: slots.collect::<Option<_>>()? };
                match definitions.shape(ty) {
                    Some(Shape::Bag(_)) => Wires::Bag(BagTerm { sorted: list, loose: [].into() }),
                    Some(Shape::Set(_)) => Wires::Set(SetTerm::of_sorted(list)),
                    _ => Wires::List(list),
                }
            }
            ValueLayout::Counts(counts) => {
                let entries = counts.iter().map(|(&ordinal, count)| {
                    let value = definitions.nth(element_of(definitions, ty), ordinal);
                    Some(BagEntry {
                        count: self.read_bits(count)?,
                        element: Wires::constant(&value, &mut self.circuit)?,
                    })
                });
                let entries: Vec<_> = entries.collect::<Option<_>>()?;
                match definitions.is_set(ty) {
                    true => Wires::Set(SetTerm::of(entries, &mut self.circuit)),
                    false => Wires::Bag(BagTerm::of(entries, &mut self.circuit)),
                }
            }
            // Code cannot look into the table.
            ValueLayout::Interned(_) => return None,
        })
    }

    fn read_bits(&mut self, bits: &Bits) -> Option<Wire> {
        (bits.width() <= WIDEST).then_some(())?;
        let number = bits.0.iter().rev().fold(ZERO, |high, piece| {
            let word = self.circuit.input(piece.word);
            let low = self.extract(word, piece.shift, piece.mask());
            self.deposit(high, piece.width, low)
        });
        Some(self.circuit.promise(number, 0, (1 << bits.width()) - 1))
    }

    /// Leaves alone the parts that are still the input's.
    fn overwrite(
        &mut self,
        place: &ValueLayout,
        ty: Type,
        old: &Wires,
        new: &Wires,
        changes: &mut [Change],
    ) -> Option<()> {
        let definitions = self.definitions;
        match place {
            _ if old == new => {}
            ValueLayout::List { length: None, slots } => {
                for ((slot, old), new) in
                    slots.iter().zip(old.list().slots.iter()).zip(new.list().slots.iter())
                {
                    self.overwrite(slot, element_of(definitions, ty), old, new, changes)?;
                }
            }
            ValueLayout::Variant { forms, .. } if let [places] = &forms[..] => {
                let fields = places.iter().zip(&definitions.constructors(ty)[0].fields);
                let pairs = old.variant().fields(0).iter().zip(new.variant().fields(0));
                for ((place, field), (old, new)) in fields.zip(pairs) {
                    self.overwrite(place, field.ty, old, new, changes)?;
                }
            }
            ValueLayout::Counts(places) => {
                let (old, new) = (self.counts(places, ty, old, ZERO)?, self.counts(places, ty, new, ONE)?);
                for ((bits, _), new) in places.values().zip(old).zip(new).filter(|((_, old), new)| old != new)
                {
                    clear_bits(bits, changes);
                    self.write_bits(bits, new, ONE, changes);
                }
            }
            _ => {
                clear(place, changes);
                self.write(place, ty, new, ONE, changes)?;
            }
        }
        Some(())
    }

    /// Sets the bits of `term` where `live` holds. The term must be in the type `ty` there.
    fn write(
        &mut self,
        place: &ValueLayout,
        ty: Type,
        term: &Wires,
        live: Wire,
        changes: &mut [Change],
    ) -> Option<()> {
        let definitions = self.definitions;
        self.spend(1)?;
        match place {
            ValueLayout::Number(bits) if let Some((low, _)) = definitions.bounds(ty) => {
                let code = self.circuit.with_number(Operation::Subtract, term.number(), low);
                self.write_fitting(bits, code, live, changes);
            }
            ValueLayout::Number(bits) if ty == Type::Int => {
                let number = self.within(term.number(), 1 << WIDEST, live);
                let double = self.circuit.binary(Operation::Add, number, number);
                let inverted = self.circuit.with_number(Operation::Xor, double, -1);
                let negative = self.circuit.less(number, ZERO);
                let code = self.circuit.select(negative, inverted, double);
                self.write_bits(bits, code, live, changes);
            }
            ValueLayout::Number(bits) => self.write_bits(bits, term.number(), live, changes),
            ValueLayout::Variant { tag, forms } => {
                let variant = term.variant();
                self.write_fitting(tag, variant.tag, live, changes);
                for FormTerm { tag, fields } in variant.forms.iter() {
                    let applies = self.circuit.equals(variant.tag, i64::from(*tag));
                    let live = self.circuit.and(live, applies);
                    let places =
                        forms[*tag as usize].iter().zip(&definitions.constructors(ty)[*tag as usize].fields);
                    for ((place, field), part) in places.zip(fields) {
                        self.write(place, field.ty, part, live, changes)?;
                    }
                }
            }
            ValueLayout::List { length, slots } => {
                let list = term.to_list(&mut self.circuit);
                let too_long = list.has(slots.len(), &mut self.circuit);
                self.fail_where(live, too_long);
                length.iter().for_each(|length| self.write_bits(length, list.length, live, changes));
                for (slot, entry) in slots.iter().zip(list.entries(&mut self.circuit)) {
                    let live = self.circuit.and(live, entry.count);
                    self.write(slot, element_of(definitions, ty), &entry.element, live, changes)?;
                }
            }
            ValueLayout::Counts(places) => {
                for (bits, count) in places.values().zip(self.counts(places, ty, term, live)?) {
                    self.write_bits(bits, count, live, changes);
                }
            }
            ValueLayout::Interned(_) => return None,
        }
        Some(())
    }

    /// How often each value that has a place occurs in a bag or a set. Fails where `live` holds and another occurs.
    fn counts(&mut self, places: &Counts, ty: Type, collection: &Wires, live: Wire) -> Option<Vec<Wire>> {
        let (element_type, placed) =
            (element_of(self.definitions, ty), Vec::from_iter(places.keys().map(|&at| at as i64)));
        let is_whole = self.definitions.cardinality(element_type) == Some(placed.len() as u64);
        let mut counts = vec![ZERO; placed.len()];
        let operation = if self.definitions.is_set(ty) { Operation::Or } else { Operation::Add };
        for BagEntry { count, element } in collection.repeated_entries(&mut self.circuit) {
            let ordinal = self.ordinal(element_type, &element)?;
            let (Interval { low, high }, mut has_place) = (self.circuit.interval(ordinal), ZERO);
            for at in placed.partition_point(|&it| it < low)..placed.partition_point(|&it| it <= high) {
                let same = self.circuit.equals(ordinal, placed[at]);
                let share = self.circuit.masked(same, count);
                counts[at] = if counts[at] == ZERO {
                    share
                } else {
                    self.circuit.binary(operation, counts[at], share)
                };
                has_place = if same == ONE { ONE } else { self.circuit.or(has_place, same) };
            }
            if !is_whole && has_place != ONE {
                let present = self.circuit.exceeds(count, 0);
                let misfit = self.circuit.unless(present, has_place);
                self.fail_where(live, misfit);
            }
        }
        Some(counts)
    }

    /// Fails where the natural `number` needs more bits.
    fn write_bits(&mut self, bits: &Bits, number: Wire, live: Wire, changes: &mut [Change]) {
        let too_large = self.circuit.exceeds(number, (1 << bits.width()) - 1);
        self.fail_where(live, too_large);
        self.write_fitting(bits, number, live, changes);
    }

    fn write_fitting(&mut self, bits: &Bits, number: Wire, live: Wire, changes: &mut [Change]) {
        let (number, mut written) = (self.circuit.masked(live, number), 0);
        for piece in &bits.0 {
            let part = if bits.0.len() == 1 { number } else { self.extract(number, written, piece.mask()) };
            changes[piece.word].set = self.deposit(part, piece.shift, changes[piece.word].set);
            written += piece.width;
        }
    }

    pub fn extract(&mut self, number: Wire, shift: u32, mask: u64) -> Wire {
        let operands = [number, self.circuit.constant(shift.into()), self.circuit.constant(mask as i64)];
        self.circuit.apply(Operation::Extract, operands)
    }

    pub fn deposit(&mut self, number: Wire, shift: u32, rest: Wire) -> Wire {
        let shift = self.circuit.constant(shift.into());
        self.circuit.apply(Operation::Deposit, [number, shift, rest])
    }
}

fn clear(place: &ValueLayout, changes: &mut [Change]) {
    match place {
        ValueLayout::Number(bits) | ValueLayout::Interned(bits) => clear_bits(bits, changes),
        ValueLayout::Variant { tag, forms } => {
            clear_bits(tag, changes);
            forms.iter().flatten().for_each(|field| clear(field, changes));
        }
        ValueLayout::List { length, slots } => {
            length.iter().for_each(|length| clear_bits(length, changes));
            slots.iter().for_each(|slot| clear(slot, changes));
        }
        ValueLayout::Counts(counts) => counts.values().for_each(|count| clear_bits(count, changes)),
    }
}

fn clear_bits(bits: &Bits, changes: &mut [Change]) {
    bits.0.iter().for_each(|piece| changes[piece.word].cleared |= piece.mask() << piece.shift);
}
