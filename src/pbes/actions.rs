//! Action formulas against labels.
//!
//! Each label is examined once, and put in a class with those that the formula cannot tell from
//! it. Everything after that is per class, of which most formulas have a handful.

use bit_set::BitSet;
use foldhash::HashMap;

use super::environment::Environment;
use crate::data::{ExprKind, Fault, Value};
use crate::hmlr::ActionId;
use crate::index::index_type;
use crate::logic::Junction;
use crate::lts::{Label, LabelId, Labels};
use crate::mcl::formula::{Action, ActionKind, Offer, Pattern};
use crate::message::{Message, Result};
use crate::source::Sources;
use crate::stack::with_room;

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

struct Class {
    /// The atoms that its labels fit.
    fits: BitSet,
    example: LabelId,
}

pub(super) struct Actions<'a> {
    labels: &'a Labels,
    sources: &'a Sources,
    tests: Vec<Test<'a>>,
    atoms: Vec<&'a Action>,
    classes: Vec<Class>,
    /// A class is told by the atoms that it fits, and by the fields that open patterns read.
    by_signature: HashMap<(BitSet, Vec<Value>), ClassId>,
    class_of: Vec<ClassId>,
}

impl<'a> Actions<'a> {
    pub fn new(actions: &'a [Action], labels: &'a Labels, sources: &'a Sources) -> Self {
        let mut atoms = Vec::new();
        let tests = actions.iter().map(|action| compile(action, &mut atoms)).collect();
        Self {
            labels,
            sources,
            tests,
            atoms,
            classes: Vec::new(),
            by_signature: HashMap::default(),
            class_of: Vec::new(),
        }
    }

    /// The class of a label, which may be [`ClassId::UNKNOWN`].
    #[inline]
    pub fn known_class(&self, label: LabelId) -> ClassId {
        self.class_of.get(label.index()).copied().unwrap_or(ClassId::UNKNOWN)
    }

    /// The class of a label, which is examined if need be.
    pub fn class(&mut self, id: LabelId) -> Result<ClassId> {
        if self.known_class(id) != ClassId::UNKNOWN {
            return Ok(self.known_class(id));
        }
        let label = self.labels.get(id);
        let (mut fits, mut read) = (BitSet::new(), Vec::new());
        for (number, atom) in self.atoms.iter().enumerate() {
            if may_match(atom, label).map_err(|why| Message::error(why).at(self.sources.locate(atom.span)))? {
                fits.insert(number);
                let offers = atom
                    .as_pattern()
                    .and_then(|pattern| align(pattern, label.fields()))
                    .into_iter()
                    .flatten();
                read.extend(offers.filter(|(offer, _)| is_open(offer)).map(|(_, field)| field.clone()));
            }
        }
        let class = *self.by_signature.entry((fits, read)).or_insert_with_key(|(fits, _)| {
            self.classes.push(Class { fits: fits.clone(), example: id });
            ClassId::new(self.classes.len() - 1)
        });
        self.class_of.resize(self.class_of.len().max(id.index() + 1), ClassId::UNKNOWN);
        self.class_of[id.index()] = class;
        Ok(class)
    }

    /// Whether the labels of a class match an action formula. A pattern binds its variables.
    pub fn matches(
        &self,
        action: ActionId,
        class: ClassId,
        environment: &mut Environment,
    ) -> Result<bool, Fault> {
        self.run(&self.tests[action.index()], &self.classes[class.index()], environment)
    }

    fn run(&self, test: &Test<'_>, class: &Class, environment: &mut Environment) -> Result<bool, Fault> {
        let mut inner = |test: &Test<'_>| with_room(|| self.run(test, class, environment));
        match test {
            Test::Constant(value) => Ok(*value),
            Test::Closed(atom) => Ok(class.fits.contains(*atom)),
            Test::Open(atom, _) if !class.fits.contains(*atom) => Ok(false),
            Test::Open(_, pattern) => {
                let offers = align(pattern, self.labels.get(class.example).fields()).into_iter().flatten();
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
            let reads_data = |pattern: &&Pattern| {
                pattern.guard.is_some()
                    || pattern.leading.iter().chain(pattern.trailing.iter().flatten()).any(is_open)
            };
            let number = atoms.len() - 1;
            action
                .as_pattern()
                .filter(reads_data)
                .map_or(Test::Closed(number), |pattern| Test::Open(number, pattern))
        }
    }
}

/// Whether an atomic action formula matches `label`, for some values of the variables at least.
pub fn may_match(atom: &Action, label: &Label) -> Result<bool, String> {
    Ok(match &atom.kind {
        ActionKind::Internal => label.is_internal(),
        ActionKind::Text(text) => label.spellings().any(|spelling| spelling == text),
        ActionKind::Regexp(regexp) => {
            return label
                .spellings()
                .try_fold(false, |found, spelling| Ok(found || regexp.matches(spelling)?));
        }
        ActionKind::Pattern(pattern) => align(pattern, label.fields())
            .is_some_and(|mut offers| offers.all(|(offer, field)| fits(offer, field))),
        _ => unreachable!("the action formula is atomic"),
    })
}

/// Each offer with its field, if there are as many fields as the pattern wants.
pub fn align<'p, 'f>(
    pattern: &'p Pattern,
    fields: &'f [Value],
) -> Option<impl Iterator<Item = (&'p Offer, &'f Value)>> {
    let trailing = pattern.trailing.as_deref().unwrap_or_default();
    let skipped = fields.len().checked_sub(pattern.leading.len() + trailing.len())?;
    let pairs = pattern
        .leading
        .iter()
        .zip(fields)
        .chain(trailing.iter().zip(&fields[fields.len() - trailing.len()..]));
    (skipped == 0 || pattern.trailing.is_some()).then_some(pairs)
}

/// Whether an offer reads or binds variables.
fn is_open(offer: &Offer) -> bool {
    match offer {
        Offer::Any | Offer::Number(_) => false,
        Offer::Typed(_, variable) => variable.is_some(),
        Offer::Equal(_, expr) => !matches!(expr.kind, ExprKind::Constant(_)),
        Offer::Either(alternatives) => alternatives.iter().any(is_open),
    }
}

/// Whether an offer accepts a field, for some values of the variables at least.
pub fn fits(offer: &Offer, field: &Value) -> bool {
    match offer {
        Offer::Any => true,
        Offer::Typed(ty, _) => field.widen(*ty).is_some(),
        Offer::Equal(ty, expr) => field.widen(*ty).is_some_and(|field| match &expr.kind {
            ExprKind::Constant(value) => field == *value,
            _ => true,
        }),
        Offer::Number(number) => {
            let widens_to = |a: &Value, b: &Value| b.ty().and_then(|ty| a.widen(ty)).as_ref() == Some(b);
            widens_to(field, number) || widens_to(number, field)
        }
        Offer::Either(alternatives) => alternatives.iter().any(|offer| fits(offer, field)),
    }
}

/// Whether an offer accepts a field that it [`fits`].
fn accept(offer: &Offer, field: &Value, environment: &mut Environment) -> Result<bool, Fault> {
    match offer {
        Offer::Typed(ty, Some(variable)) => {
            environment.set(*variable, Ok(field.widen(*ty).expect("the field fits")));
            Ok(true)
        }
        Offer::Equal(ty, expr) if is_open(offer) => Ok(field.widen(*ty) == Some(environment.evaluate(expr)?)),
        Offer::Either(alternatives) => {
            let fitting = alternatives.iter().filter(|offer| fits(offer, field));
            kleene(Junction::Or, fitting.map(|offer| accept(offer, field, environment)))
        }
        _ => Ok(true),
    }
}

/// A junction of operands that may fail: one that decides it makes the failures harmless.
fn kleene(junction: Junction, operands: impl Iterator<Item = Result<bool, Fault>>) -> Result<bool, Fault> {
    let mut result = Ok(!junction.decisive());
    for operand in operands {
        if operand == Ok(junction.decisive()) {
            return operand;
        }
        result = result.and(operand);
    }
    result
}
