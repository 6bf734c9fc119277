//! Values that depend on the state, taken apart into wires.

mod bag;
mod decoder;
mod list;
mod set;

use std::collections::BTreeSet;
use std::rc::Rc;

use super::circuit::{Circuit, ONE, Operation, Wire, ZERO};
use crate::data::Value;
use crate::data::parse::MAX_NESTING;

pub use bag::{BagEntry, BagTerm, for_all_counts, occurrences, one_by_one};
pub use decoder::TermDecoder;
pub use list::ListTerm;
pub use set::SetTerm;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Wires {
    /// A number, a truth value or a value of a sort.
    Number(Wire),
    Variant(VariantTerm),
    /// A sequence or an array.
    List(ListTerm),
    Bag(BagTerm),
    Set(SetTerm),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VariantTerm {
    pub tag: Wire,
    /// The constructors with fields that the value may have. Only the fields of its own mean anything.
    pub forms: Rc<[FormTerm]>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FormTerm {
    pub tag: u32,
    pub fields: Vec<Wires>,
}

impl VariantTerm {
    /// The fields under the constructor `tag`: none if it has none, or cannot occur.
    pub fn fields(&self, tag: u32) -> &[Wires] {
        self.forms.iter().find(|form| form.tag == tag).map_or(&[], |form| &form.fields)
    }
}

const WELL_TYPED: &str = "the model is well typed";

impl Wires {
    pub fn number(&self) -> Wire {
        if let Self::Number(wire) = self { *wire } else { unreachable!("{WELL_TYPED}") }
    }

    pub fn variant(&self) -> &VariantTerm {
        if let Self::Variant(variant) = self { variant } else { unreachable!("{WELL_TYPED}") }
    }

    pub fn list(&self) -> &ListTerm {
        if let Self::List(list) = self { list } else { unreachable!("{WELL_TYPED}") }
    }

    /// The elements of any collection.
    pub fn bag(&self, circuit: &mut Circuit) -> BagTerm {
        match self {
            Self::Bag(bag) => bag.clone(),
            Self::Set(set) => set.bag(circuit),
            _ => BagTerm::of(self.list().entries(circuit), circuit),
        }
    }

    /// The elements of any collection. Those of a list are in order.
    pub fn entries(&self, circuit: &mut Circuit) -> Vec<BagEntry> {
        match self {
            Self::List(list) => list.entries(circuit),
            _ => self.bag(circuit).entries(circuit),
        }
    }

    /// The same, where it does not matter how often an element comes.
    pub fn repeated_entries(&self, circuit: &mut Circuit) -> Vec<BagEntry> {
        if let Self::Set(set) = self { set.repeated_entries(circuit) } else { self.entries(circuit) }
    }

    /// The elements of any collection. Those of a bag or a set are in increasing order.
    pub fn to_list(&self, circuit: &mut Circuit) -> ListTerm {
        match self {
            Self::List(list) => list.clone(),
            Self::Set(set) if set.has_only_constants() => ListTerm::compacted(set.in_order(circuit), circuit),
            _ => self.bag(circuit).to_list(circuit),
        }
    }

    /// The distinct elements of any collection.
    pub fn set(&self, circuit: &mut Circuit) -> SetTerm {
        if let Self::Set(set) = self { set.clone() } else { SetTerm::of(self.entries(circuit), circuit) }
    }

    /// The term for `value`, unless that has a part which is no 64-bit integer, or is nested too deep.
    pub fn constant(value: &Value, circuit: &mut Circuit) -> Option<Self> {
        Self::constant_within(value, MAX_NESTING, circuit)
    }

    fn constant_within(value: &Value, levels: usize, circuit: &mut Circuit) -> Option<Self> {
        circuit.affords(1).then_some(())?;
        let parts =
            value.elements().iter().map(|part| Self::constant_within(part, levels.checked_sub(1)?, circuit));
        let parts = parts.collect::<Option<Vec<_>>>()?;
        Some(match value {
            Value::Bool(truth) => Self::Number(if *truth { ONE } else { ZERO }),
            Value::Constructed(value) => Self::construct(value.tag, parts, circuit),
            Value::Array(_) | Value::Seq(_) => Self::List(ListTerm::of(parts, circuit)),
            Value::Bag(_) => Self::Bag(BagTerm::of(parts.into_iter().map(BagEntry::once).collect(), circuit)),
            Value::Set(_) => Self::Set(SetTerm::of(parts.into_iter().map(BagEntry::once), circuit)),
            _ => Self::Number(circuit.constant(value.number()?.try_into().ok()?)),
        })
    }

    pub fn construct(tag: u32, fields: Vec<Self>, circuit: &mut Circuit) -> Self {
        let forms = (!fields.is_empty()).then_some(FormTerm { tag, fields }).into_iter().collect();
        Self::Variant(VariantTerm { tag: circuit.constant(tag.into()), forms })
    }

    /// `self` where `condition` holds, and `otherwise` elsewhere.
    pub fn select(&self, condition: Wire, otherwise: &Self, circuit: &mut Circuit) -> Self {
        match (self, otherwise) {
            _ if condition == ZERO => otherwise.clone(),
            _ if condition == ONE || self == otherwise => self.clone(),
            (Self::Number(then), _) => Self::Number(circuit.select(condition, *then, otherwise.number())),
            (Self::Variant(then), Self::Variant(otherwise)) => {
                let only_otherwise = otherwise.forms.iter().filter(|form| then.fields(form.tag).is_empty());
                let mut forms: Vec<FormTerm> = only_otherwise.cloned().collect();
                forms.extend(then.forms.iter().map(|&FormTerm { tag, ref fields }| FormTerm {
                    tag,
                    fields: select_each(condition, fields, otherwise.fields(tag), circuit),
                }));
                let tag = circuit.select(condition, then.tag, otherwise.tag);
                Self::Variant(VariantTerm { tag, forms: forms.into() })
            }
            (Self::Bag(then), Self::Bag(other)) => Self::Bag(then.select(condition, other, circuit)),
            (Self::Set(then), Self::Set(other)) => Self::Set(then.select(condition, other, circuit)),
            _ => Self::List(self.list().select(condition, otherwise.list(), circuit)),
        }
    }

    /// The one of `terms` at `position`, or else any.
    pub fn gather(terms: &[&Self], position: Wire, circuit: &mut Circuit) -> Self {
        /// So few selections cost less than a look-up in each lane.
        const FEW: usize = 8;
        let numbers = |part: &dyn Fn(&Self) -> Wire, circuit: &mut Circuit| {
            circuit.gather(position, &terms.iter().map(|term| part(term)).collect::<Vec<_>>())
        };
        // Where a term lacks a part, any other's will do.
        let parts = |of: &dyn Fn(&Self) -> &[Self], circuit: &mut Circuit| -> Vec<Self> {
            let longest =
                terms.iter().map(|term| of(term)).max_by_key(|parts| parts.len()).unwrap_or_default();
            let column = |(at, filler)| terms.iter().map(|term| of(term).get(at).unwrap_or(filler)).collect();
            let columns = longest.iter().enumerate().map(column);
            columns.map(|column: Vec<_>| Self::gather(&column, position, circuit)).collect()
        };
        let is_plain = |term: &&Self| matches!(term, Self::Set(set) if set.has_only_constants());
        match terms[0] {
            _ if !circuit.affords(terms.len()) => terms[0].clone(),
            Self::Number(_) if terms.len() > FEW => Self::Number(numbers(&Self::number, circuit)),
            Self::Variant(_) if terms.len() > FEW => {
                let forms = terms.iter().flat_map(|term| term.variant().forms.iter());
                let tags: BTreeSet<u32> = forms.map(|form| form.tag).collect();
                let form = |tag| FormTerm { tag, fields: parts(&|term| term.variant().fields(tag), circuit) };
                let forms = tags.into_iter().map(form).collect();
                Self::Variant(VariantTerm { tag: numbers(&|term| term.variant().tag, circuit), forms })
            }
            Self::List(_) if terms.len() > FEW => {
                let slots = parts(&|term| &term.list().slots, circuit).into();
                Self::List(ListTerm { length: numbers(&|term| term.list().length, circuit), slots })
            }
            Self::Set(_) if terms.len() > FEW && terms.iter().all(is_plain) => {
                let sets: Vec<SetTerm> = terms.iter().map(|term| term.set(circuit)).collect();
                Self::Set(SetTerm::gather(&sets, position, circuit))
            }
            first => terms.iter().zip(0..).skip(1).fold(first.clone(), |found, (term, at)| {
                term.select(circuit.equals(position, at), &found, circuit)
            }),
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
            (Self::Set(a), Self::Set(b)) => a.equal(b, circuit),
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
            _ => self.to_list(circuit).precedes(&other.to_list(circuit), circuit),
        }
    }

    /// The same as [`Wires::precedes`], but `tie` where the two are equal.
    pub fn precedes_or(&self, other: &Self, tie: Wire, circuit: &mut Circuit) -> Wire {
        let precedes = self.precedes(other, circuit);
        let equal = self.equal(other, circuit);
        let by_tie = circuit.and(equal, tie);
        circuit.or(precedes, by_tie)
    }
}

/// Selects part by part. A part that only one side has is taken from there.
pub fn select_each(
    condition: Wire,
    then: &[Wires],
    otherwise: &[Wires],
    circuit: &mut Circuit,
) -> Vec<Wires> {
    let longer = if then.len() > otherwise.len() { then } else { otherwise };
    let shared = then.iter().zip(otherwise).map(|(then, other)| then.select(condition, other, circuit));
    shared.chain(longer[then.len().min(otherwise.len())..].iter().cloned()).collect()
}
