//! How the states of an instance are packed into words. Equal states have equal words.
//!
//! First come the words of the bit fields, which hold the finite parts of the state. The parts of unbounded
//! size follow, as a stream of bits that starts with a new word.

use super::Model;
use crate::data::{Definitions, MAX_ELEMENTS, Shape, Type, Value};
use crate::lts::generated::Width;
use crate::source::Span;

/// Where each variable of the state is kept.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// One for each of [`Model::state`].
    pub variables: Vec<Place>,
    /// How many words the fields take. Bits that belong to no field are zero.
    pub field_words: usize,
    pub has_stream: bool,
}

/// Where a value of the type `ty` is kept.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub ty: Type,
    pub storage: Storage,
}

#[derive(Clone, Debug)]
pub(crate) enum Storage {
    /// The value's [ordinal](Definitions::ordinal). A field never straddles two words, and may have no bits.
    Field { word: usize, shift: u32, bits: u32 },
    /// The elements of an array, or the fields of a record.
    Parts(Vec<Place>),
    /// Next in the stream.
    Stream,
}

impl Layout {
    /// The bounds in `model` are constants. Fails at the variable that makes the arrays too large.
    pub fn new(model: &Model) -> Result<Self, Span> {
        let definitions = &model.definitions;
        let mut planner = Planner { definitions, word: 0, shift: 0, has_stream: false };
        let (mut variables, mut cells) = (Vec::new(), 0_u64);
        for declared in &model.state {
            let ty = definitions.variable(declared.variable).ty;
            cells = cells.saturating_add(size(definitions, ty));
            if cells > MAX_ELEMENTS as u64 {
                return Err(declared.span);
            }
            variables.push(planner.place(ty));
        }
        Ok(Self { variables, field_words: planner.word + 1, has_stream: planner.has_stream })
    }

    pub fn width(&self) -> Width {
        if self.has_stream { Width::Variable } else { Width::Fixed(self.field_words) }
    }

    /// Replaces the contents of `words` by `state`, whose values are within their types.
    pub fn pack(&self, definitions: &Definitions, state: &[Value], words: &mut Vec<u64>) {
        words.clear();
        words.resize(self.field_words, 0);
        let mut packer = Packer { definitions, words, end: 64 * self.field_words };
        self.variables.iter().zip(state).for_each(|(place, value)| packer.store(place, value));
    }

    pub fn unpack(&self, definitions: &Definitions, words: &[u64]) -> Vec<Value> {
        let mut unpacker = Unpacker { definitions, words, next: 64 * self.field_words };
        self.variables.iter().map(|place| unpacker.load(place)).collect()
    }
}

/// How many scalars a value of `ty` may have, if each bag and sequence in it has one element.
fn size(definitions: &Definitions, ty: Type) -> u64 {
    let fields = definitions.constructors(ty).iter().flat_map(|form| &form.fields).map(|field| field.ty);
    let parts = fields.chain(definitions.element(ty)).map(|part| size(definitions, part));
    let length = match definitions.shape(ty) {
        Some(&Shape::Array { index, .. }) => definitions.cardinality(index).unwrap_or(u64::MAX),
        _ => 1,
    };
    parts.fold(0, u64::saturating_add).saturating_mul(length).max(1)
}

/// The bits that tell `count` values apart.
fn bits_for(count: u64) -> u32 {
    u64::BITS - count.saturating_sub(1).leading_zeros()
}

fn low_bits(word: u64, bits: u32) -> u64 {
    word & !u64::MAX.unbounded_shl(bits)
}

/// The types of the parts that every value of `ty` has, if it is an array or a record.
fn fixed_parts(definitions: &Definitions, ty: Type) -> Option<Vec<Type>> {
    match definitions.shape(ty)? {
        &Shape::Array { index, element } => Some(vec![element; definitions.cardinality(index)? as usize]),
        Shape::Variant(forms) if forms.len() == 1 => {
            Some(forms[0].fields.iter().map(|field| field.ty).collect())
        }
        _ => None,
    }
}

struct Planner<'a> {
    definitions: &'a Definitions,
    word: usize,
    shift: u32,
    has_stream: bool,
}

impl Planner<'_> {
    fn place(&mut self, ty: Type) -> Place {
        let storage = match (fixed_parts(self.definitions, ty), self.definitions.cardinality(ty)) {
            (Some(parts), _) => Storage::Parts(parts.into_iter().map(|part| self.place(part)).collect()),
            (_, Some(0 | 1)) => Storage::Field { word: 0, shift: 0, bits: 0 },
            (_, Some(count)) => {
                let bits = bits_for(count);
                if self.shift + bits > u64::BITS {
                    (self.word, self.shift) = (self.word + 1, 0);
                }
                self.shift += bits;
                Storage::Field { word: self.word, shift: self.shift - bits, bits }
            }
            (_, None) => {
                self.has_stream = true;
                Storage::Stream
            }
        };
        Place { ty, storage }
    }
}

/// A number in the stream is groups of so many bits, lowest first, each after a bit that says that it is there.
const GROUP_BITS: u32 = 4;

struct Packer<'a> {
    definitions: &'a Definitions,
    words: &'a mut Vec<u64>,
    /// The position of the bit after the stream.
    end: usize,
}

impl Packer<'_> {
    fn ordinal(&self, ty: Type, value: &Value) -> u64 {
        self.definitions.ordinal(ty, value).expect("a stored value is within its type")
    }

    fn store(&mut self, place: &Place, value: &Value) {
        match &place.storage {
            &Storage::Field { word, shift, .. } => self.words[word] |= self.ordinal(place.ty, value) << shift,
            Storage::Parts(parts) => {
                parts.iter().zip(value.elements()).for_each(|(part, value)| self.store(part, value))
            }
            Storage::Stream => self.append(place.ty, value),
        }
    }

    fn append(&mut self, ty: Type, value: &Value) {
        match (value, self.definitions.cardinality(ty)) {
            (_, Some(count)) => return self.append_bits(self.ordinal(ty, value), bits_for(count)),
            (&Value::Nat(n), _) => self.append_number(n),
            (&Value::Int(n), _) => self.append_number(((n << 1) ^ (n >> 63)) as u64),
            (Value::Constructed(value), _) => {
                self.append_bits(value.tag.into(), bits_for(self.definitions.constructors(ty).len() as u64));
            }
            (Value::Bag(elements) | Value::Seq(elements), _) => self.append_number(elements.len() as u64),
            _ => {}
        }
        for (position, element) in value.elements().iter().enumerate() {
            self.append(self.definitions.part(ty, value, position), element);
        }
    }

    fn append_number(&mut self, mut number: u64) {
        while number > 0 {
            self.append_bits(low_bits(number, GROUP_BITS) << 1 | 1, GROUP_BITS + 1);
            number >>= GROUP_BITS;
        }
        self.append_bits(0, 1);
    }

    fn append_bits(&mut self, number: u64, bits: u32) {
        let (word, spread) = (self.end / 64, u128::from(number) << (self.end % 64));
        self.end += bits as usize;
        self.words.resize(self.end.div_ceil(64), 0);
        self.words[word..]
            .iter_mut()
            .zip([spread as u64, (spread >> 64) as u64])
            .for_each(|(word, part)| *word |= part);
    }
}

struct Unpacker<'a> {
    definitions: &'a Definitions,
    words: &'a [u64],
    /// The position of the first bit of the stream that has not been read.
    next: usize,
}

impl Unpacker<'_> {
    fn load(&mut self, Place { ty, storage }: &Place) -> Value {
        match storage {
            &Storage::Field { word, shift, bits } => {
                self.definitions.nth(*ty, low_bits(self.words[word] >> shift, bits))
            }
            Storage::Parts(parts) => {
                let parts = parts.iter().map(|part| self.load(part)).collect();
                self.assemble(*ty, 0, parts)
            }
            Storage::Stream => self.take(*ty),
        }
    }

    fn assemble(&self, ty: Type, tag: u32, parts: Vec<Value>) -> Value {
        match self.definitions.shape(ty) {
            Some(Shape::Variant(_)) => self.definitions.construct(ty, tag, parts),
            _ => self.definitions.collect(ty, parts),
        }
    }

    fn take(&mut self, ty: Type) -> Value {
        let definitions = self.definitions;
        if let Some(count) = definitions.cardinality(ty) {
            return definitions.nth(ty, self.take_bits(bits_for(count)));
        }
        let (tag, types) = match definitions.shape(ty) {
            Some(Shape::Variant(forms)) => {
                let tag = self.take_bits(bits_for(forms.len() as u64));
                (tag as u32, forms[tag as usize].fields.iter().map(|field| field.ty).collect())
            }
            Some(Shape::Array { .. }) => (0, fixed_parts(definitions, ty).expect("an array has a length")),
            Some(&(Shape::Bag(element) | Shape::Seq { element, .. })) => {
                (0, vec![element; self.take_number() as usize])
            }
            _ if definitions.base(ty) == Type::Nat => return Value::Nat(self.take_number()),
            _ => {
                let folded = self.take_number();
                return Value::Int((folded >> 1) as i64 ^ -((folded & 1) as i64));
            }
        };
        let parts = types.into_iter().map(|part| self.take(part)).collect();
        self.assemble(ty, tag, parts)
    }

    fn take_number(&mut self) -> u64 {
        let (mut number, mut shift) = (0, 0);
        while self.take_bits(1) == 1 {
            number |= self.take_bits(GROUP_BITS) << shift;
            shift += GROUP_BITS;
        }
        number
    }

    fn take_bits(&mut self, bits: u32) -> u64 {
        let word = |position: usize| u128::from(self.words.get(position).copied().unwrap_or(0));
        let spread = (word(self.next / 64) | word(self.next / 64 + 1) << 64) >> (self.next % 64);
        self.next += bits as usize;
        low_bits(spread as u64, bits)
    }
}
