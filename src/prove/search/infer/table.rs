//! The truth of every ground atom in some states of one instance, with one bit for each state.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::cube::Literal;
use super::language::Language;
use super::terms::Term;
use crate::data::{Definitions, Evaluator, Slot, Type, Value};
use crate::model::plts::Instance;

/// A set of the states of a table.
pub type States = u128;

/// The most states in a table.
pub const CAPACITY: usize = States::BITS as usize;

/// The most values that a variable takes in one state.
pub const MAX_ELEMENTS: usize = 8;

/// An *element* of a sort is a position among the values that its variables take in a state. Those are all its
/// values, or for a large type the numbers that the state has.
pub struct Table {
    /// How many elements each sort has.
    pub sizes: Vec<usize>,
    pub states: States,
    /// For each atom and each tuple of elements, the states in which it is not true, and those in which it is not
    /// false. A run-time error counts for both, since a lemma must hold in spite of it.
    columns: Vec<Vec<[States; 2]>>,
}

/// A number stands for itself, another value has a hash, and an error is `None`.
type Cell = Option<i64>;

impl Table {
    pub fn new(language: &Language, instance: &Instance, states: &[Vec<Value>]) -> Self {
        debug_assert!((1..=CAPACITY).contains(&states.len()));
        let domains: Vec<_> = states.iter().map(|state| domains(language, instance, state)).collect();
        let size = |sort: usize| domains.iter().map(|own| own[sort].len()).max().unwrap_or(0);
        let sizes: Vec<usize> = (0..language.terms.sorts.len()).map(size).collect();
        let tuples = |sorts: &[usize]| sorts.iter().map(|&sort| sizes[sort]).product();
        let mut columns: Vec<_> =
            language.atoms.iter().map(|atom| vec![[0; 2]; tuples(&atom.sorts)]).collect();
        let mut cells: Vec<Vec<Cell>> = vec![Vec::new(); language.terms.all.len()];
        for (at, state) in states.iter().enumerate() {
            // Most terms, and so most atoms, are as in the state before. So only their changes are recorded here.
            let before = at.checked_sub(1).filter(|&before| domains[before] == domains[at]);
            let kept: Vec<bool> =
                (0..state.len()).map(|own| before.is_some_and(|at| states[at][own] == state[own])).collect();
            let (slots, mut changed) = (instance.slots(state), vec![false; cells.len()]);
            for (position, term) in language.terms.all.iter().enumerate() {
                if before.is_none() || term.reads.iter().any(|&read| !kept[read]) {
                    let new = values(language, term, instance, &slots, &domains[at], &sizes);
                    changed[position] = at == 0 || new != cells[position];
                    cells[position] = new;
                }
            }
            let (from_here, atoms) = (States::MAX << at, language.atoms.iter().zip(&mut columns));
            for (atom, column) in atoms.filter(|(atom, _)| changed[atom.left] || changed[atom.right]) {
                let mut entries = column.iter_mut();
                for left in &cells[atom.left] {
                    for (right, entry) in cells[atom.right].iter().zip(&mut entries) {
                        *entry = [entry[0] & !from_here, entry[1] & !from_here];
                        match (left, right) {
                            (Some(a), Some(b)) => {
                                entry[usize::from(if atom.ordered { a < b } else { a == b })] |= from_here;
                            }
                            _ => *entry = [entry[0] | from_here, entry[1] | from_here],
                        }
                    }
                }
            }
        }
        Self { sizes, states: States::MAX >> (CAPACITY - states.len()), columns }
    }

    /// How many ground atoms it has.
    pub fn width(&self) -> usize {
        self.columns.iter().map(Vec::len).sum()
    }

    /// The states in which `literal` is not false, if each variable stands for the element that `elements` has for it.
    pub fn column(&self, language: &Language, literal: &Literal, elements: &[u8]) -> States {
        let mut place = 0;
        for (&sort, &variable) in language.atoms[literal.atom].sorts.iter().zip(&literal.variables) {
            place = place * self.sizes[sort] + usize::from(elements[usize::from(variable)]);
        }
        self.columns[literal.atom][place][usize::from(literal.positive)]
    }
}

/// The value of `term` for each tuple of elements. A domain that is short of its size repeats its values.
fn values(
    language: &Language,
    term: &Term,
    instance: &Instance,
    slots: &[Slot],
    domains: &[Vec<Value>],
    sizes: &[usize],
) -> Vec<Cell> {
    let mut evaluator = Evaluator::new(&instance.model().definitions, slots);
    let variables: Vec<_> = language.terms.variables(term).zip(&term.sorts).collect();
    let value = |mut place: usize| -> Cell {
        evaluator.locals.clear();
        for &(variable, &sort) in variables.iter().rev() {
            let domain = &domains[sort];
            evaluator
                .locals
                .push((variable, Ok(domain[(place % sizes[sort]).checked_rem(domain.len())?].clone())));
            place /= sizes[sort];
        }
        match evaluator.value(&term.expr).ok()? {
            Value::Bool(truth) => Some(truth.into()),
            Value::Nat(number) => number.try_into().ok(),
            Value::Int(number) => Some(number),
            other => Some(FixedState::default().hash_one(&other) as i64),
        }
    };
    (0..term.sorts.iter().map(|&sort| sizes[sort]).product()).map(value).collect()
}

/// The values that the variables of each sort take in `state`.
fn domains(language: &Language, instance: &Instance, state: &[Value]) -> Vec<Vec<Value>> {
    let definitions = &instance.model().definitions;
    let domain = |ty: Type| match definitions.values(ty) {
        Some(all) if definitions.cardinality(ty) <= Some(MAX_ELEMENTS as u64) => all.collect(),
        _ => active_domain(definitions, ty, state.iter().chain(instance.constants().iter().flatten())),
    };
    language.terms.sorts.iter().map(|sort| domain(sort.ty)).collect()
}

/// The greatest numbers of the type `ty` in `values`, and the one above them.
fn active_domain<'a>(
    definitions: &Definitions,
    ty: Type,
    values: impl Iterator<Item = &'a Value>,
) -> Vec<Value> {
    let (mut numbers, mut pending) = (BTreeSet::from([0]), Vec::from_iter(values));
    while let Some(value) = pending.pop() {
        numbers.extend(value.number());
        pending.extend(value.elements());
    }
    numbers.extend(numbers.last().map(|greatest| greatest + 1));
    let typed = numbers.into_iter().rev().filter_map(|number| match definitions.base(ty) {
        Type::Int => number.try_into().ok().map(Value::Int),
        _ => number.try_into().ok().map(Value::Nat),
    });
    typed.filter(|value| definitions.check(ty, value).is_ok()).take(MAX_ELEMENTS).collect()
}
