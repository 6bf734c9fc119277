//! A query about one small instance, without quantifiers. The solver decides it at once, where it may search in vain
//! for a model of the quantifiers.
//!
//! The result is *not* equivalent to the query. It serves only to find states, which the interpreter then tests.

use std::ops::RangeInclusive;

use hashbrown::HashSet;

use super::{Query, Smt, SmtNode, SmtOp, Sort};
use crate::base::stack::with_room;

/// The most instances of all quantifiers together.
const MAX_INSTANCES: usize = 100_000;

/// An assertion with more variables than this is left out. Such ones say what a bag cannot hold.
const MAX_AXIOM_VARIABLES: usize = 3;

struct Grounder {
    numbers: RangeInclusive<i128>,
    /// The applications in the observed terms, and their functions.
    cells: HashSet<Smt>,
    functions: HashSet<SmtOp>,
    instances: usize,
}

impl Query {
    /// The query in which each variable runs through `numbers`, and each observed function is zero wherever it is not
    /// observed. `None` if that is too large.
    pub fn grounded(&self, numbers: RangeInclusive<i128>) -> Option<Self> {
        let mut grounder =
            Grounder { numbers, cells: HashSet::new(), functions: HashSet::new(), instances: 0 };
        for term in &self.observed {
            term.for_each(&mut |part| {
                if let SmtNode::Apply(function @ SmtOp::Symbol(_), _) = part.node() {
                    grounder.cells.insert(part.clone());
                    grounder.functions.insert(function.clone());
                }
            });
        }
        let is_wide = |formula: &Smt| matches!(formula.node(), SmtNode::Apply(SmtOp::Forall(all), _) if all.len() > MAX_AXIOM_VARIABLES);
        let kept = self.assertions.iter().filter(|assertion| !is_wide(assertion));
        let formulas = kept.chain(self.hypotheses.iter().map(|(_, formula)| formula));
        let assertions = formulas.map(|formula| grounder.ground(formula)).collect::<Option<_>>()?;
        Some(Self { assertions, observed: self.observed.clone(), ..Self::default() })
    }
}

impl Grounder {
    fn ground(&mut self, term: &Smt) -> Option<Smt> {
        let SmtNode::Apply(operator, operands) = term.node() else { return Some(term.clone()) };
        if let SmtOp::Forall(variables) = operator {
            let (first, rest) = variables.split_at(1);
            let values: Vec<Smt> = match first[0].sort {
                Sort::Bool => vec![Smt::bool(false), Smt::bool(true)],
                _ => self.numbers.clone().map(Smt::int).collect(),
            };
            self.instances += values.len();
            if self.instances > MAX_INSTANCES {
                return None;
            }
            // One variable at a time, since a value outside its type makes the rest true at once.
            let instance = |value: Smt| self.ground(&operands[0].substitute(first, &[value]).for_all(rest));
            return Some(Smt::all(values.into_iter().map(instance).collect::<Option<Vec<_>>>()?));
        }
        let operands: Vec<Smt> =
            with_room(|| operands.iter().map(|own| self.ground(own)).collect::<Option<_>>())?;
        let is_cell = self.functions.contains(operator)
            && operands.iter().all(|own| matches!(own.node(), SmtNode::Int(_) | SmtNode::Bool(_)));
        let whole = Smt::apply(operator.clone(), operands);
        Some(if is_cell && !self.cells.contains(&whole) { Smt::zero(whole.sort()) } else { whole })
    }
}
