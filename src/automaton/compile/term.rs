//! Values that depend on the state, taken apart into wires.

use std::rc::Rc;

use super::bag::{Bag, Entry};
use super::circuit::{Circuit, ONE, Operation, Wire, ZERO};
use super::list::List;
use crate::automaton::layout::scalar;
use crate::data::{Definitions, Type, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// A number, a truth value or a value of a sort.
    Number(Wire),
    Variant(Variant),
    /// A sequence or an array.
    List(List),
    Bag(Bag),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub tag: Wire,
    /// The constructors with fields that the value may have. Only the fields of its own mean anything.
    pub forms: Rc<[Form]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    pub tag: u32,
    pub fields: Vec<Term>,
}

impl Variant {
    /// The fields under the constructor `tag`: none if it has none, or cannot occur.
    pub fn fields(&self, tag: u32) -> &[Term] {
        self.forms.iter().find(|form| form.tag == tag).map_or(&[], |form| &form.fields)
    }
}

const WELL_TYPED: &str = "the model is well typed";

impl Term {
    pub fn number(&self) -> Wire {
        if let Self::Number(wire) = self { *wire } else { unreachable!("{WELL_TYPED}") }
    }

    pub fn variant(&self) -> &Variant {
        if let Self::Variant(variant) = self { variant } else { unreachable!("{WELL_TYPED}") }
    }

    pub fn list(&self) -> &List {
        if let Self::List(list) = self { list } else { unreachable!("{WELL_TYPED}") }
    }

    /// The elements of any collection.
    pub fn bag(&self, circuit: &mut Circuit) -> Bag {
        match self {
            Self::Bag(bag) => bag.clone(),
            _ => Bag::of(self.list().entries(circuit), circuit),
        }
    }

    /// The elements of any collection. Those of a list are in order.
    pub fn entries(&self, circuit: &mut Circuit) -> Vec<Entry> {
        if let Self::Bag(bag) = self { bag.entries(circuit) } else { self.list().entries(circuit) }
    }

    /// The term for `value`, unless that has a part which is no 64-bit integer.
    pub fn constant(value: &Value, circuit: &mut Circuit) -> Option<Self> {
        circuit.affords(1).then_some(())?;
        let parts = value.elements().iter().map(|part| Self::constant(part, circuit));
        let parts = parts.collect::<Option<Vec<_>>>()?;
        Some(match value {
            Value::Bool(truth) => Self::Number(if *truth { ONE } else { ZERO }),
            Value::Constructed(value) => Self::construct(value.tag, parts, circuit),
            Value::Array(_) | Value::Seq(_) => Self::List(List::of(parts, circuit)),
            Value::Bag(_) => Self::Bag(Bag::of(parts.into_iter().map(Entry::once).collect(), circuit)),
            _ => Self::Number(circuit.constant(value.number()?.try_into().ok()?)),
        })
    }

    pub fn construct(tag: u32, fields: Vec<Self>, circuit: &mut Circuit) -> Self {
        let forms = (!fields.is_empty()).then_some(Form { tag, fields }).into_iter().collect();
        Self::Variant(Variant { tag: circuit.constant(tag.into()), forms })
    }

    /// `self` where `condition` holds, and `otherwise` elsewhere.
    pub fn select(&self, condition: Wire, otherwise: &Self, circuit: &mut Circuit) -> Self {
        match (self, otherwise) {
            _ if condition == ZERO => otherwise.clone(),
            _ if condition == ONE || self == otherwise => self.clone(),
            (Self::Number(then), _) => Self::Number(circuit.select(condition, *then, otherwise.number())),
            (Self::Variant(then), Self::Variant(otherwise)) => {
                let only_otherwise = otherwise.forms.iter().filter(|form| then.fields(form.tag).is_empty());
                let mut forms: Vec<Form> = only_otherwise.cloned().collect();
                forms.extend(then.forms.iter().map(|&Form { tag, ref fields }| Form {
                    tag,
                    fields: select_each(condition, fields, otherwise.fields(tag), circuit),
                }));
                let tag = circuit.select(condition, then.tag, otherwise.tag);
                Self::Variant(Variant { tag, forms: forms.into() })
            }
            (Self::Bag(then), Self::Bag(other)) => Self::Bag(then.select(condition, other, circuit)),
            _ => Self::List(self.list().select(condition, otherwise.list(), circuit)),
        }
    }

    pub fn equal(&self, other: &Self, circuit: &mut Circuit) -> Wire {
        match (self, other) {
            (Self::Number(a), _) => circuit.binary(Operation::Equal, *a, other.number()),
            (Self::Variant(a), Self::Variant(b)) => {
                let mut equal = circuit.binary(Operation::Equal, a.tag, b.tag);
                // Where the tags are equal either will do, and a constant folds.
                let tag = if circuit.known(a.tag).is_some() { a.tag } else { b.tag };
                for form in a.forms.iter() {
                    let applies = circuit.equals(tag, form.tag.into());
                    for (a, b) in form.fields.iter().zip(b.fields(form.tag)) {
                        let same = a.equal(b, circuit);
                        let differs = circuit.unless(applies, same);
                        equal = circuit.unless(equal, differs);
                    }
                }
                equal
            }
            (Self::Bag(a), Self::Bag(b)) => a.equal(b, circuit),
            _ => self.list().equal(other.list(), circuit),
        }
    }

    /// Whether `self` comes before `other` in the order of [`Value`].
    pub fn precedes(&self, other: &Self, circuit: &mut Circuit) -> Wire {
        match (self, other) {
            (Self::Number(a), _) => circuit.less(*a, other.number()),
            (Self::Variant(a), Self::Variant(b)) => {
                let mut precedes = circuit.less(a.tag, b.tag);
                for form in a.forms.iter() {
                    let [in_a, in_b] = [a.tag, b.tag].map(|tag| circuit.equals(tag, form.tag.into()));
                    let applies = circuit.and(in_a, in_b);
                    let pairs = form.fields.iter().zip(b.fields(form.tag));
                    let by_fields = pairs.rev().fold(ZERO, |tie, (a, b)| a.precedes_or(b, tie, circuit));
                    precedes = circuit.select(applies, by_fields, precedes);
                }
                precedes
            }
            (Self::Bag(a), Self::Bag(b)) => a.to_list(circuit).precedes(&b.to_list(circuit), circuit),
            _ => self.list().precedes(other.list(), circuit),
        }
    }

    /// The same as [`Term::precedes`], but `tie` where the two are equal.
    pub fn precedes_or(&self, other: &Self, tie: Wire, circuit: &mut Circuit) -> Wire {
        let precedes = self.precedes(other, circuit);
        let equal = self.equal(other, circuit);
        let by_tie = circuit.and(equal, tie);
        circuit.or(precedes, by_tie)
    }

    /// Whether the term is the same in every state.
    pub fn is_constant(&self, circuit: &Circuit) -> bool {
        let mut constant = true;
        self.outline(&mut |wire| constant &= circuit.known(wire).is_some());
        constant
    }

    /// Shows `visit` every wire, and gives the means to make a value of their numbers.
    pub fn outline(&self, visit: &mut dyn FnMut(Wire)) -> Outline {
        let entry = |Entry { count, element }: &Entry, visit: &mut dyn FnMut(Wire)| {
            visit(*count);
            element.outline(visit)
        };
        let list = |list: &List, visit: &mut dyn FnMut(Wire)| {
            visit(list.length);
            list.slots.iter().map(|slot| slot.outline(visit)).collect()
        };
        match self {
            Self::Number(wire) => {
                visit(*wire);
                Outline::Number
            }
            Self::Variant(variant) => {
                visit(variant.tag);
                let fields = |form: &Form| (form.tag, form.fields.iter().map(|x| x.outline(visit)).collect());
                Outline::Variant(variant.forms.iter().map(fields).collect())
            }
            Self::List(elements) => Outline::Collection(list(elements, visit), Vec::new()),
            Self::Bag(bag) => {
                let sorted = list(&bag.sorted, visit);
                Outline::Collection(sorted, bag.loose.iter().map(|loose| entry(loose, visit)).collect())
            }
        }
    }
}

/// Selects part by part. A part that only one side has is taken from there.
pub fn select_each(condition: Wire, then: &[Term], otherwise: &[Term], circuit: &mut Circuit) -> Vec<Term> {
    let longer = if then.len() > otherwise.len() { then } else { otherwise };
    let shared = then.iter().zip(otherwise).map(|(then, other)| then.select(condition, other, circuit));
    shared.chain(longer[then.len().min(otherwise.len())..].iter().cloned()).collect()
}

/// A [`Term`] without its wires.
#[derive(Debug)]
pub enum Outline {
    Number,
    Variant(Vec<(u32, Vec<Outline>)>),
    /// The slots of a list, and elements that each have a count.
    Collection(Vec<Outline>, Vec<Outline>),
}

impl Outline {
    /// The value of the type `ty` that the wires hold, when `next` gives their numbers in turn.
    pub fn value(&self, ty: Type, definitions: &Definitions, next: &mut dyn FnMut() -> i64) -> Value {
        let first = next();
        match self {
            Self::Number => scalar(definitions, ty, first as u64),
            Self::Variant(forms) => {
                let constructors = definitions.constructors(ty);
                let mut own = Vec::new();
                for (tag, fields) in forms {
                    let fields = fields.iter().zip(&constructors[*tag as usize].fields);
                    let values = fields.map(|(field, declared)| field.value(declared.ty, definitions, next));
                    own.extend(values.filter(|_| i64::from(*tag) == first));
                }
                // A part that means nothing may have any tag.
                definitions.construct(ty, (first as u32).min(constructors.len() as u32 - 1), own)
            }
            Self::Collection(slots, counted) => {
                let element = definitions.element(ty).expect(WELL_TYPED);
                let mut elements: Vec<_> =
                    slots.iter().map(|x| x.value(element, definitions, next)).collect();
                elements.truncate(first as usize);
                for outline in counted {
                    let count = next().max(0) as usize;
                    elements.extend(std::iter::repeat_n(outline.value(element, definitions, next), count));
                }
                definitions.collect(ty, elements)
            }
        }
    }
}
