//! The canonical encoding of values and renamings, which has the entries of this process's tables in place of their numbers.

use super::{Heap, Interpreter};
use crate::base::bytes::{put, take};
use crate::base::stack::with_room;
use crate::data::ValueId;
use crate::model::lnt::types::{DataKind, DataTypeId, DataTypes};

/// For each type, whether its words refer to no table.
pub(super) fn plain_types(types: &DataTypes) -> Vec<bool> {
    fn is_plain(types: &DataTypes, ty: DataTypeId, known: &mut [Option<bool>]) -> bool {
        let plain = known[ty.index()].unwrap_or_else(|| match &types[types.carrier(ty)].kind {
            DataKind::String => false,
            DataKind::Variant(variant) => {
                let mut fields = variant.cases.iter().flat_map(|case| &case.fields);
                !variant.is_boxed && fields.all(|field| with_room(|| is_plain(types, field.ty, known)))
            }
            _ => true,
        });
        *known[ty.index()].insert(plain)
    }
    let mut known = vec![None; types.0.len()];
    types.ids().map(|ty| is_plain(types, ty, &mut known)).collect()
}

impl Heap {
    pub fn encode_renaming(&self, renaming: u32, bytes: &mut Vec<u8>) {
        put(bytes, self.renamings.get(renaming));
    }

    pub fn decode_renaming(&self, bytes: &mut &[u8]) -> u32 {
        self.renamings.intern(&take::<Vec<u64>>(bytes))
    }
}

impl Interpreter<'_> {
    pub fn encode(&self, ty: DataTypeId, word: u64, bytes: &mut Vec<u8>) {
        let ty = self.program.types.carrier(ty);
        match &self.program.types[ty].kind {
            _ if self.heap.plain[ty.index()] => put(bytes, &word),
            // A variable that has no value yet holds 0, which must not be taken apart.
            DataKind::Variant(variant) if variant.is_boxed && word < variant.cases.len() as u64 => {
                put(bytes, &word)
            }
            DataKind::Variant(variant) => {
                let (tag, words) = self.term(ty, &word);
                put(bytes, &(variant.cases.len() + tag as usize));
                for field in &variant.cases[tag as usize].fields {
                    with_room(|| self.encode(field.ty, field.get(words), bytes));
                }
            }
            _ => put(bytes, self.program.strings.get(ValueId(word as u32))),
        }
    }

    pub fn decode(&mut self, ty: DataTypeId, bytes: &mut &[u8]) -> u64 {
        let (types, ty) = (&self.program.types, self.program.types.carrier(ty));
        match &types[ty].kind {
            _ if self.heap.plain[ty.index()] => take(bytes),
            DataKind::Variant(variant) => {
                let (word, first): (usize, _) = (take(bytes), self.memory.stack.len());
                let Some(tag) = word.checked_sub(variant.cases.len()) else { return word as u64 };
                for field in &variant.cases[tag].fields {
                    let value = with_room(|| self.decode(field.ty, bytes));
                    self.memory.stack.push(value);
                }
                let word = self.construct_from_stack(ty, tag as u32, first);
                self.memory.stack.truncate(first);
                word
            }
            _ => self.program.strings.intern(&take(bytes)).0.into(),
        }
    }
}
