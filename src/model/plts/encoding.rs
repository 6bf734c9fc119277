//! The canonical encoding of a state whose [layout](super::layout) grows, which it does differently in each process.
//!
//! The encoding lists the numbers in the state's parts, from the top down. It goes straight from bits to bytes, and
//! builds no values but those of recursive types.

use super::bits::Bits;
use super::layout::{StateLayout, ValueLayout, element_of};
use crate::base::bytes::{put, take};
use crate::data::{Definitions, Type, Value, ValueId, ValueTable};

impl StateLayout {
    pub fn encode(&self, words: &[u64], bytes: &mut Vec<u8>) {
        self.variables.iter().for_each(|(_, place)| place.encode(&self.terms, words, bytes));
    }

    /// Replaces the contents of `words` by the state that `bytes` encode, and says whether it fits.
    pub fn decode(&self, mut bytes: &[u8], words: &mut Vec<u64>) -> bool {
        self.pack_with(words, |words| {
            self.variables.iter().all(|(_, place)| place.decode(&self.terms, &mut bytes, words))
        })
    }

    /// Grows until the state that `bytes` encode fits.
    pub fn make_room_for(&mut self, definitions: &Definitions, mut bytes: &[u8]) {
        self.generation += 1;
        for (ty, place) in &mut self.variables {
            place.make_room_for(definitions, *ty, &mut bytes, &mut self.bits);
        }
    }
}

impl ValueLayout {
    fn encode(&self, terms: &ValueTable, words: &[u64], bytes: &mut Vec<u8>) {
        let mut copy = |bits: &Bits| {
            let number = bits.read(words);
            put(bytes, &number);
            number as usize
        };
        let parts = match self {
            Self::Number(bits) => return put(bytes, &bits.read(words)),
            Self::Variant { tag, forms } => &forms[copy(tag)][..],
            Self::List { length, slots } => &slots[..length.as_ref().map_or(slots.len(), copy)],
            Self::Counts(counts) => {
                let counts = counts.iter().map(|(ordinal, count)| (ordinal, count.read(words)));
                for (ordinal, count) in counts.filter(|&(_, count)| count > 0) {
                    put(bytes, &(count, ordinal));
                }
                return put(bytes, &0_u64);
            }
            Self::Interned(bits) => return put(bytes, terms.get(ValueId(bits.read(words) as u32))),
        };
        parts.iter().for_each(|part| part.encode(terms, words, bytes));
    }

    fn decode(&self, terms: &ValueTable, bytes: &mut &[u8], words: &mut [u64]) -> bool {
        let mut copy = |bits: &Bits| {
            let number: u64 = take(bytes);
            bits.write(number, words).then_some(number as usize)
        };
        let parts = match self {
            Self::Number(bits) => return copy(bits).is_some(),
            Self::Variant { tag, forms } => copy(tag).map(|tag| &forms[tag][..]),
            Self::List { length: None, slots } => Some(&slots[..]),
            Self::List { length: Some(length), slots } => copy(length).and_then(|length| slots.get(..length)),
            Self::Counts(counts) => {
                return runs(bytes).all(|(at, n)| counts.get(&at).is_some_and(|count| count.write(n, words)));
            }
            Self::Interned(bits) => return bits.write(terms.intern(&take(bytes)).0.into(), words),
        };
        parts.is_some_and(|parts| parts.iter().all(|part| part.decode(terms, bytes, words)))
    }

    fn make_room_for(&mut self, definitions: &Definitions, ty: Type, bytes: &mut &[u8], end: &mut usize) {
        match self {
            Self::Number(bits) => bits.make_room(take(bytes), end),
            Self::Variant { forms, .. } => {
                let tag: usize = take(bytes);
                for (place, field) in forms[tag].iter_mut().zip(&definitions.constructors(ty)[tag].fields) {
                    place.make_room_for(definitions, field.ty, bytes, end);
                }
            }
            Self::List { length, slots } => {
                let (element, count) =
                    (element_of(definitions, ty), if length.is_some() { take(bytes) } else { slots.len() });
                for slot in self.lengthen(definitions, element, count, end) {
                    slot.make_room_for(definitions, element, bytes, end);
                }
            }
            Self::Counts(_) => self.make_room_for_counts(runs(bytes), end),
            Self::Interned(_) => _ = take::<Value>(bytes),
        }
    }
}

/// The ordinal of each value in an encoded bag or set, and how often it occurs.
fn runs(bytes: &mut &[u8]) -> impl Iterator<Item = (u64, u64)> {
    std::iter::from_fn(move || Some(take::<u64>(bytes)).filter(|&n| n > 0).map(|n| (take(bytes), n)))
}
