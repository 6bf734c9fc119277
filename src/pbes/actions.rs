//! Action formulas against labels.
//!
//! Each label is examined once, and put in a class with those that fit the same atoms. Most
//! formulas have a handful of classes, however many labels the model has.

use std::hash::BuildHasher;
use std::ops::Range;

use bit_set::BitSet;
use foldhash::HashMap;
use foldhash::quality::FixedState;
use rayon::prelude::*;

use super::environment::Environment;
use super::offers::{accept, align, fits, is_open, kleene, reads_data};
use crate::data::{Definitions, Fault, Scope, Type, Value, VariableId};
use crate::hmlr::{ActionId, System};
use crate::index::index_type;
use crate::limits::Limits;
use crate::logic::Junction;
use crate::lts::{Label, LabelId, Labels};
use crate::mcl::formula::{Action, ActionKind, Offer, Pattern};
use crate::message::{Message, Result};
use crate::stack::with_room;

/// Once this many labels have been examined on demand, the others are examined in parallel.
const MANY_LABELS: usize = 4096;

index_type! {
    /// A class of labels.
    pub struct ClassId;
}

impl ClassId {
    /// The class of a label that has not been examined.
    pub const UNKNOWN: Self = Self(u32::MAX);
}

/// An action formula whose atoms are numbered.
enum Test<'a> {
    Constant(bool),
    /// The label alone says whether it matches.
    Closed(usize),
    /// The label says whether it can match, and the variables whether it does.
    Open(usize, &'a Pattern),
    Not(Box<Test<'a>>),
    Junction(Junction, Vec<Test<'a>>),
    Equ(Box<Test<'a>>, Box<Test<'a>>),
}

/// A field and a value that it must have.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Key {
    field: usize,
    ty: Type,
    value: Value,
    digest: Digest,
}

/// A Bloom filter of fields with their values, to rule out a [`Key`] without reading the label.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Digest(u32);

impl Digest {
    fn of(field: usize, value: &Value) -> Self {
        // Numbers of different types can be equal.
        let hash = FixedState::default().hash_one((field, value.widen(Type::Real).as_ref().unwrap_or(value)));
        Self((0..4).fold(0, |bits, part| bits | 1 << (hash >> (16 * part) & 31)))
    }
}

/// What the labels of a class have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Class {
    /// The atoms that they fit.
    fits: BitSet,
    /// Their number of fields, if they fit a pattern.
    fields: usize,
}

pub(super) struct Actions<'a> {
    labels: &'a Labels,
    scope: &'a Scope,
    /// By action, with the numbers of its atoms.
    tests: Vec<(Test<'a>, Range<usize>)>,
    atoms: Vec<&'a Action>,
    classes: Vec<Class>,
    numbers: HashMap<Class, ClassId>,
    /// By label.
    class_of: Vec<(ClassId, Digest)>,
    examined: usize,
}

impl<'a> Actions<'a> {
    pub fn new(system: &'a System, labels: &'a Labels) -> Self {
        let mut atoms = Vec::new();
        let test = |action| {
            let first = atoms.len();
            (compile(action, &mut atoms), first..atoms.len())
        };
        let tests = system.actions.iter().map(test).collect();
        let (classes, numbers, class_of) = Default::default();
        Self { labels, scope: &system.scope, tests, atoms, classes, numbers, class_of, examined: 0 }
    }

    /// The class of a label, which may be [`ClassId::UNKNOWN`].
    #[inline]
    pub fn known_class(&self, label: LabelId) -> ClassId {
        self.class_of.get(label.index()).map_or(ClassId::UNKNOWN, |&(class, _)| class)
    }

    /// Whether an examined label has a key that was made for its class.
    #[inline]
    pub fn has_key(&self, label: LabelId, key: &Key) -> bool {
        self.class_of[label.index()].1.0 & key.digest.0 == key.digest.0
            && self.labels.get(label).fields()[key.field].widen(key.ty).as_ref() == Some(&key.value)
    }

    /// The class of a label, which is examined if need be.
    pub fn class(&mut self, label: LabelId, limits: &Limits) -> Result<ClassId> {
        if self.known_class(label) == ClassId::UNKNOWN {
            let class = self.examine(label)?;
            self.enter(label, class);
            if self.examined == MANY_LABELS {
                self.examine_all(limits)?;
            }
        }
        Ok(self.known_class(label))
    }

    fn examine(&self, label: LabelId) -> Result<Class> {
        let label = self.labels.get(label);
        let mut class = Class { fits: BitSet::new(), fields: 0 };
        for (number, atom) in self.atoms.iter().enumerate() {
            let located = |why| Message::error(why).at(self.scope.sources.locate(atom.span));
            if may_match(atom, label, &self.scope.definitions).map_err(located)? {
                class.fits.insert(number);
                class.fields = atom.as_pattern().map_or(class.fields, |_| label.fields().len());
            }
        }
        Ok(class)
    }

    /// Examines the labels ahead of need. One that fails stays unknown, as it may never be met.
    fn examine_all(&mut self, limits: &Limits) -> Result<()> {
        for start in (0..self.labels.count()).step_by(MANY_LABELS) {
            limits.poll(0)?;
            let labels =
                (start..self.labels.count().min(start + MANY_LABELS)).into_par_iter().map(LabelId::new);
            let new = labels.filter(|&label| self.known_class(label) == ClassId::UNKNOWN);
            let classes: Vec<(LabelId, Class)> =
                new.filter_map(|label| Some((label, self.examine(label).ok()?))).collect();
            classes.into_iter().for_each(|(label, class)| self.enter(label, class));
        }
        Ok(())
    }

    fn enter(&mut self, label: LabelId, class: Class) {
        self.examined += 1;
        let fields = if class.fields == 0 { &[] } else { self.labels.get(label).fields() };
        let digest =
            Digest(fields.iter().enumerate().fold(0, |bits, (at, field)| bits | Digest::of(at, field).0));
        let class = *self.numbers.entry(class).or_insert_with_key(|class| {
            self.classes.push(class.clone());
            ClassId::new(self.classes.len() - 1)
        });
        self.class_of
            .resize(self.class_of.len().max(label.index() + 1), (ClassId::UNKNOWN, Digest::default()));
        self.class_of[label.index()] = (class, digest);
    }

    /// For each pattern of an action that can tell the labels of a class apart, the keys without
    /// which it does not match. Only the `known` variables have their values yet.
    pub fn keys(
        &self,
        action: ActionId,
        class: ClassId,
        known: &[VariableId],
        environment: &Environment<'_>,
    ) -> impl Iterator<Item = Vec<Key>> {
        let class = &self.classes[class.index()];
        let fitting = self.tests[action.index()].1.clone().filter(|&atom| class.fits.contains(atom));
        fitting.filter_map(|atom| self.atoms[atom].as_pattern().filter(|pattern| reads_data(pattern))).map(
            move |pattern| {
                let trailing = pattern.trailing.iter().flatten().rev().zip((0..class.fields).rev());
                let key = |(offer, field): (&Offer, usize)| {
                    let Offer::Equal(ty, expr) = offer else { return None };
                    let mut is_known = is_open(offer) && !matches!(ty, Type::Defined(_));
                    expr.for_each_variable(&mut |variable| is_known &= known.contains(&variable));
                    let value = is_known.then(|| environment.evaluate(expr))?.ok()?;
                    Some(Key { field, ty: *ty, digest: Digest::of(field, &value), value })
                };
                pattern.leading.iter().zip(0..).chain(trailing).filter_map(key).collect()
            },
        )
    }

    /// Whether an examined label matches an action formula. A pattern binds its variables.
    pub fn matches(
        &self,
        action: ActionId,
        label: LabelId,
        environment: &mut Environment<'_>,
    ) -> Result<bool, Fault> {
        self.run(&self.tests[action.index()].0, label, environment)
    }

    fn run(&self, test: &Test<'_>, label: LabelId, environment: &mut Environment<'_>) -> Result<bool, Fault> {
        let class = &self.classes[self.known_class(label).index()];
        let mut inner = |test: &Test<'_>| with_room(|| self.run(test, label, environment));
        match test {
            Test::Constant(value) => Ok(*value),
            Test::Closed(atom) => Ok(class.fits.contains(*atom)),
            Test::Open(atom, _) if !class.fits.contains(*atom) => Ok(false),
            Test::Open(_, pattern) => {
                let offers = align(pattern, self.labels.get(label)).into_iter().flatten();
                let offers =
                    kleene(Junction::And, offers.map(|(offer, field)| accept(offer, field, environment)));
                let guard = pattern.guard.iter().map(|guard| environment.holds(guard));
                kleene(Junction::And, std::iter::once(offers).chain(guard))
            }
            Test::Not(operand) => inner(operand).map(|value| !value),
            Test::Junction(junction, operands) => kleene(*junction, operands.iter().map(inner)),
            Test::Equ(left, right) => Ok(inner(left)? == inner(right)?),
        }
    }
}

fn compile<'a>(action: &'a Action, atoms: &mut Vec<&'a Action>) -> Test<'a> {
    let mut inner = |action: &'a Action| with_room(|| compile(action, atoms));
    match &action.kind {
        ActionKind::Constant(value) => Test::Constant(*value),
        ActionKind::Not(operand) => Test::Not(Box::new(inner(operand))),
        ActionKind::Junction(junction, operands) => {
            Test::Junction(*junction, operands.iter().map(inner).collect())
        }
        ActionKind::Equ(left, right) => Test::Equ(Box::new(inner(left)), Box::new(inner(right))),
        ActionKind::Internal | ActionKind::Text(_) | ActionKind::Regexp(_) | ActionKind::Pattern(_) => {
            atoms.push(action);
            let number = atoms.len() - 1;
            action
                .as_pattern()
                .filter(|pattern| reads_data(pattern))
                .map_or(Test::Closed(number), |pattern| Test::Open(number, pattern))
        }
    }
}

/// Whether an atomic action formula matches `label`, for some values of the variables at least.
pub fn may_match(atom: &Action, label: &Label, definitions: &Definitions) -> Result<bool, String> {
    Ok(match &atom.kind {
        ActionKind::Internal => label.is_internal(),
        ActionKind::Text(text) => label.spellings(text).any(|spelling| spelling == text),
        ActionKind::Regexp(regexp) => {
            return label
                .spellings(regexp.pattern())
                .try_fold(false, |found, spelling| Ok(found || regexp.matches(spelling)?));
        }
        ActionKind::Pattern(pattern) => align(pattern, label)
            .is_some_and(|mut offers| offers.all(|(offer, field)| fits(offer, field, definitions))),
        _ => unreachable!("the action formula is atomic"),
    })
}
