//! A *cube* is a conjunction of literals. It stands for the states in which it holds for some values of its
//! variables, and so for all that are symmetric to them. A lemma is the negation of a cube.

use smallvec::SmallVec;

use super::language::Language;
use super::table::{MAX_ELEMENTS, States, Table};
use super::terms::{MAX_ARITY, MAX_SORTS};
use crate::data::{Expr, Function, Quantifier};
use crate::prove::expr::{self, apply};

/// The element that each variable stands for, or [`FREE`].
pub type Assignment = [u8; MAX_SORTS * MAX_ELEMENTS];

pub const FREE: u8 = u8::MAX;
pub const EMPTY: Assignment = [FREE; MAX_SORTS * MAX_ELEMENTS];

/// An atom of some variables, or its opposite.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal {
    pub atom: usize,
    pub positive: bool,
    pub variables: SmallVec<[u8; MAX_ARITY]>,
}

/// Its literals are in order, and its variables are numbered as they first occur.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cube {
    pub literals: Vec<Literal>,
    /// The sort of each variable.
    pub sorts: Vec<usize>,
}

impl Cube {
    pub fn new(language: &Language, mut literals: Vec<Literal>) -> Self {
        // The cheapest atoms only relate variables. They come last, when those have values.
        literals.sort_by(|a, b| b.cmp(a));
        let (mut numbers, mut sorts) = (EMPTY, Vec::new());
        for literal in &mut literals {
            for (variable, &sort) in literal.variables.iter_mut().zip(&language.atoms[literal.atom].sorts) {
                let number = &mut numbers[usize::from(*variable)];
                if *number == FREE {
                    *number = sorts.len() as u8;
                    sorts.push(sort);
                }
                *variable = *number;
            }
        }
        Self { literals, sorts }
    }

    /// Whether some state of `table` is in the cube.
    pub fn meets(&self, language: &Language, table: &Table) -> bool {
        let literals: Vec<&Literal> = self.literals.iter().collect();
        satisfy(language, table, &literals, table.states, &mut { EMPTY }).is_some()
    }

    /// That no state is in the cube, as an implication.
    pub fn lemma(&self, language: &Language) -> Expr {
        let variables: Vec<_> = self
            .sorts
            .iter()
            .enumerate()
            .map(|(at, &sort)| language.terms.sorts[sort].variables[at])
            .collect();
        let literal = |own: &Literal, holds: bool| {
            let arguments: Vec<Expr> =
                own.variables.iter().map(|&at| expr::variable(variables[usize::from(at)])).collect();
            language.literal(&language.atoms[own.atom], &arguments, own.positive == holds)
        };
        let (mut conclusions, mut premises): (Vec<&Literal>, Vec<&Literal>) =
            self.literals.iter().partition(|own| expr::is_negative(&literal(own, true)));
        if conclusions.is_empty() {
            conclusions.extend(premises.pop());
        }
        let mut body = expr::junction(Function::Or, conclusions.iter().map(|own| literal(own, false)));
        if !premises.is_empty() {
            let premise = expr::junction(Function::And, premises.iter().map(|own| literal(own, true)));
            body = apply(Function::Implies, [premise, body]);
        }
        expr::quantified(Quantifier::Forall, &variables, body)
    }
}

/// Extends `assignment` so that the `literals` hold in some of the `states`, and returns those. If there is no way,
/// the assignment stays as it was. This backtracks over the variables, on all the states at once.
pub fn satisfy(
    language: &Language,
    table: &Table,
    literals: &[&Literal],
    states: States,
    assignment: &mut Assignment,
) -> Option<States> {
    let [first, rest @ ..] = literals else { return Some(states) };
    let Some(at) = first.variables.iter().position(|&own| assignment[usize::from(own)] == FREE) else {
        let states = states & table.column(language, first, assignment);
        return if states == 0 { None } else { satisfy(language, table, rest, states, assignment) };
    };
    let variable = usize::from(first.variables[at]);
    for element in 0..table.sizes[language.atoms[first.atom].sorts[at]] {
        assignment[variable] = element as u8;
        if let Some(states) = satisfy(language, table, literals, states, assignment) {
            return Some(states);
        }
    }
    assignment[variable] = FREE;
    None
}
