//! A query over uninterpreted sorts in the place of integers that are only compared. For most protocols that
//! lies in a decidable fragment, extended EPR (Padon, Losa, Sagiv and Shoham, OOPSLA 2017).
//!
//! Invariant: a model of the query gives one of its abstraction. Read each new sort as all the integers,
//! `at_most` as `<=`, and `element` and `number` as the identity. Each formula then means what it did, and each
//! new axiom is true. So to refute the abstraction is to refute the query. The bounds of a type stay as guards,
//! so it may be empty or of any size. The converse fails where it matters how many values lie between two bounds.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::sorts::{Place, Sorts, comparison, is_constant, place};
use super::{BoundVar, Query, Smt, SmtNode, SmtOp, Sort, Symbol};
use crate::base::stack::with_room;

struct Abstraction {
    sorts: Sorts,
    /// For each new sort, the integer constants that are used as its elements.
    constants: BTreeMap<usize, Vec<Smt>>,
}

/// A weaker query, in SMT-LIB.
pub struct AbstractQuery {
    pub text: String,
    /// Whether no quantified integer takes part in arithmetic.
    pub is_relational: bool,
}

impl Query {
    /// The query with uninterpreted sorts, if some quantifier can have one.
    pub(super) fn abstraction(&self) -> Option<AbstractQuery> {
        let sorts = Some(Sorts::infer(self)).filter(Sorts::has_abstract_class)?;
        let mut abstraction = Abstraction { sorts, constants: BTreeMap::new() };
        let mut translate = |formula: &Smt| abstraction.translate(formula, Sort::Bool);
        let mut assertions: Vec<Smt> = self.assertions.iter().map(&mut translate).collect();
        let hypotheses = self.hypotheses.iter().map(|(number, own)| (*number, translate(own))).collect();
        assertions.extend(abstraction.constants.keys().flat_map(|&class| abstraction.axioms(class)));
        let text = Self { assertions, hypotheses, ..Self::default() }.to_string();
        Some(AbstractQuery { text, is_relational: abstraction.sorts.is_relational() })
    }
}

/// A function that each new `sort` has. No name of the encoding has a space.
fn function(name: &str, sort: Sort, operands: &[&Smt], result: Sort) -> Smt {
    let arguments = operands.iter().map(|operand| operand.sort()).collect();
    let symbol = Symbol { name: format!("{sort} {name}"), arguments, result };
    Smt::apply(SmtOp::Symbol(Rc::new(symbol)), operands.iter().copied().cloned().collect())
}

fn element(number: &Smt, sort: Sort) -> Smt {
    function("element", sort, &[number], sort)
}

fn at_most(a: &Smt, b: &Smt) -> Smt {
    match a.sort() {
        Sort::Int => a.at_most(b),
        sort => function("at_most", sort, &[a, b], Sort::Bool),
    }
}

impl Abstraction {
    /// `term` as one of `sort`.
    fn translate(&mut self, term: &Smt, sort: Sort) -> Smt {
        match (term.node(), sort) {
            (_, Sort::Uninterpreted(class)) if is_constant(term) => {
                let constants = self.constants.entry(class).or_default();
                constants.extend((!constants.contains(term)).then(|| term.clone()));
                element(term, sort)
            }
            (SmtNode::Bound(variable), _) => self.variable(*variable).term(),
            (SmtNode::Apply(operator, operands), _) => with_room(|| self.apply(operator, operands, sort)),
            (SmtNode::Bool(_) | SmtNode::Int(_), _) => term.clone(),
        }
    }

    fn apply(&mut self, operator: &SmtOp, operands: &[Smt], sort: Sort) -> Smt {
        let (operator, sorts) = match operator {
            SmtOp::AtMost => {
                let (sides, is_positive) = comparison(operands);
                let sort = self.common_sort(&sides);
                let [a, b] = sides.map(|side| self.translate(&side, sort));
                return if is_positive { at_most(&a, &b) } else { at_most(&a, &b).not() };
            }
            SmtOp::Equal => (SmtOp::Equal, vec![self.common_sort(operands); 2]),
            SmtOp::If => (SmtOp::If, vec![Sort::Bool, sort, sort]),
            SmtOp::Forall(variables) => {
                let variables: Vec<_> = variables.iter().map(|&own| self.variable(own)).collect();
                return self.translate(&operands[0], Sort::Bool).prenex(&variables);
            }
            SmtOp::Symbol(old) => {
                let argument = |(at, &sort)| self.sorts.sort(&Place::Argument(old.clone(), at), sort);
                let arguments: Vec<Sort> = old.arguments.iter().enumerate().map(argument).collect();
                let result = self.sorts.sort(&Place::Result(old.clone()), old.result);
                let new = Symbol { name: old.name.clone(), arguments: arguments.clone(), result };
                (SmtOp::Symbol(Rc::new(new)), arguments)
            }
            _ => (operator.clone(), vec![sort; operands.len()]),
        };
        Smt::apply(
            operator,
            operands.iter().zip(sorts).map(|(own, sort)| self.translate(own, sort)).collect(),
        )
    }

    fn variable(&mut self, variable: BoundVar) -> BoundVar {
        let sort = self.sorts.sort(&Place::Variable(variable), variable.sort);
        if let Sort::Uninterpreted(class) = sort {
            self.constants.entry(class).or_default();
        }
        BoundVar { sort, ..variable }
    }

    fn common_sort(&self, sides: &[Smt]) -> Sort {
        sides.iter().find_map(place).map_or(sides[0].sort(), |place| self.sorts.sort(&place, Sort::Int))
    }

    /// What the integers say of the constants of `class`, and of its order if that is used.
    fn axioms(&self, class: usize) -> Vec<Smt> {
        let (sort, constants) = (Sort::Uninterpreted(class), &self.constants[&class]);
        let class = &self.sorts.classes[class];
        let [x, y, z] = [0, 1, 2].map(|id| BoundVar { id, sort }.term());
        let mut axioms = Vec::new();
        if class.is_ordered() {
            axioms.extend([
                at_most(&x, &y).or(&at_most(&y, &x)),
                at_most(&x, &y).and(&at_most(&y, &x)).implies(&x.equals(&y)),
                at_most(&x, &y).and(&at_most(&y, &z)).implies(&at_most(&x, &z)),
            ]);
        }
        for a in constants {
            let own = element(a, sort);
            axioms.push(function("number", sort, &[&own], Sort::Int).equals(a));
            for b in constants {
                let other = element(b, sort);
                if class.is_ordered() || class.bounds.iter().any(|(side, bound)| bound == [a, b][*side]) {
                    axioms.push(at_most(&own, &other).equals(&a.at_most(b)));
                }
                if class.is_ordered() && a.offset(1) == *b {
                    axioms.push(at_most(&x, &own).or(&at_most(&other, &x)));
                }
            }
        }
        axioms.iter().map(Smt::closed).collect()
    }
}
