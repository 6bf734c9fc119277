//! A deliberately naive evaluator: state formulas are sets of states, regular formulas are
//! relations, and fixed points are found by iteration, whatever their alternation.
//!
//! A failing operation is a third truth value. Each formula has a lower bound, the states where it
//! holds for sure, and an upper bound, the states where it may hold. Negation swaps the two.

mod data;
mod paths;
mod regular;

use std::collections::HashMap;
use std::rc::Rc;

use crate::model::{Model, States};
use crate::syntax::{Connective, Control, Formula, Modality, Name, Range, Value};
use data::{Environment, bind, connect, extend, fits, passes, truth, value};
use paths::{End, Outcomes};

pub use data::Truth;

/// The truth of `formula` in the initial state of `model`.
pub fn verdict(model: &Model, formula: &Formula) -> Truth {
    let Split { yes, no, .. } = Evaluator::new(model).split(formula, &Environment::new());
    [(yes, true), (no, false)]
        .into_iter()
        .find(|(states, _)| states >> model.initial & 1 == 1)
        .map(|(_, truth)| truth)
}

/// Whether `formula` has different truth values in two states, of which one may have no transition.
pub fn tells_states_apart(model: &Model, formula: &Formula) -> bool {
    let Split { yes, no, failed } = Evaluator::new(model).split(formula, &Environment::new());
    ![yes, no, failed].contains(&ALL)
}

/// The fewest steps from the initial state that surely match the regular formula of `modality`.
pub fn shortest_match(model: &Model, modality: &Modality) -> Option<usize> {
    let outcomes = Evaluator::new(model).modality(modality, &Environment::new(), false);
    outcomes.completed().filter_map(|(_, paths)| paths.shortest_from(model.initial)).min()
}

const ALL: States = States::MAX;

fn everywhere(truth: bool) -> States {
    if truth { ALL } else { 0 }
}

/// The states in which a formula holds, does not hold, and fails.
#[derive(Clone, Copy)]
struct Split {
    yes: States,
    no: States,
    failed: States,
}

impl Split {
    fn uniform(truth: Truth) -> Self {
        let [yes, no, failed] = [Some(true), Some(false), None].map(|case| everywhere(truth == case));
        Self { yes, no, failed }
    }
}

/// Where a `let`, `if` or `case` leads from each state.
struct Selection<'a, T> {
    taken: Vec<(States, &'a T, Environment)>,
    /// The states in which no branch fits.
    unmatched: States,
    failed: States,
}

/// The current guess at a fixed point, for the arguments that it has been asked about.
struct Approximation {
    name: Name,
    start: States,
    table: Vec<(Vec<Option<Value>>, States)>,
}

struct Evaluator<'a> {
    model: &'a Model,
    approximations: Vec<Approximation>,
    /// A regular formula has no free fixed-point variable, so iterations can share its relation.
    relations: HashMap<(*const Modality, Environment, bool), Rc<Outcomes>>,
}

impl<'a> Evaluator<'a> {
    fn new(model: &'a Model) -> Self {
        Self { model, approximations: Vec::new(), relations: HashMap::new() }
    }

    /// The upper or the lower bound of `formula`.
    fn states(&mut self, formula: &Formula, environment: &Environment, upper: bool) -> States {
        match formula {
            Formula::Data(expr) => everywhere(truth(expr, environment).unwrap_or(upper)),
            Formula::Not(inner) => !self.states(inner, environment, !upper),
            // What a guard protects may have no end, so it is left alone.
            Formula::Binary(Connective::And, left, right) => match self.states(left, environment, upper) {
                0 => 0,
                left => left & self.states(right, environment, upper),
            },
            Formula::Binary(Connective::Or, left, right) => {
                self.states(left, environment, upper) | self.states(right, environment, upper)
            }
            Formula::Binary(Connective::Implies, left, right) => match self.states(left, environment, !upper)
            {
                0 => ALL,
                left => !left | self.states(right, environment, upper),
            },
            Formula::Binary(connective @ (Connective::Equ | Connective::Xor), left, right) => {
                let (left, right) = (self.split(left, environment), self.split(right, environment));
                let holds = match connective {
                    Connective::Equ => left.yes & right.yes | left.no & right.no,
                    _ => left.yes & right.no | left.no & right.yes,
                };
                holds | (left.failed | right.failed) & everywhere(upper)
            }
            Formula::Modal(modality, body) => {
                // `[ R ] F` is `not < R > not F`.
                let (negation, hopeful) = (everywhere(modality.universal), upper != modality.universal);
                let outcomes = self.modality(modality, environment, hopeful);
                let goal = |exports: &Environment| {
                    negation ^ self.states(body, &extend(environment, exports), upper)
                };
                negation ^ diamond(&outcomes, hopeful, goal)
            }
            Formula::Looping(modality) => {
                let hopeful = upper != modality.universal;
                let outcomes = self.modality(modality, environment, hopeful);
                let looping =
                    (0..self.model.states).fold(ALL, |goal, _| diamond(&outcomes, hopeful, |_| goal));
                everywhere(modality.universal) ^ looping
            }
            Formula::Fixpoint { greatest, name, parameters, body } => {
                let first = parameters.iter().map(|parameter| value(&parameter.value, environment)).collect();
                let start = everywhere(*greatest);
                self.iterate(
                    Approximation { name: *name, start, table: vec![(first, start)] },
                    |this, arguments| {
                        let bound =
                            parameters.iter().map(|parameter| parameter.name).zip(arguments).collect();
                        this.states(body, &extend(environment, &bound), upper)
                    },
                )
            }
            Formula::Call(name, arguments) => {
                let arguments: Vec<_> = arguments.iter().map(|expr| value(expr, environment)).collect();
                let Approximation { start, table, .. } = self
                    .approximations
                    .iter_mut()
                    .rfind(|guess| guess.name == *name)
                    .expect("a bound variable");
                let known = table.iter().find(|(key, _)| *key == arguments).map(|&(_, states)| states);
                known.unwrap_or_else(|| {
                    table.push((arguments, *start));
                    *start
                })
            }
            Formula::Quantifier { universal, ranges, body } => {
                let Some(choices) = choices(ranges, environment) else { return everywhere(upper) };
                let negation = everywhere(*universal);
                let each = choices.iter().map(|choice| self.states(body, choice, upper));
                negation ^ each.fold(0, |some, states| some | (negation ^ states))
            }
            Formula::Control(control) => {
                let Selection { taken, unmatched, failed } = self.select(control, environment);
                let each = taken.iter().map(|(states, body, inner)| states & self.states(body, inner, upper));
                each.fold(unmatched | failed & everywhere(upper), |some, states| some | states)
            }
        }
    }

    /// Improves `guess` by `body` until it is stable, and gives its value for the first arguments.
    fn iterate(
        &mut self,
        guess: Approximation,
        body: impl Fn(&mut Self, Vec<Option<Value>>) -> States,
    ) -> States {
        let level = self.approximations.len();
        self.approximations.push(guess);
        loop {
            let before = self.approximations[level].table.clone();
            for (row, (arguments, _)) in before.iter().enumerate() {
                self.approximations[level].table[row].1 = body(self, arguments.clone());
            }
            if self.approximations[level].table == before {
                self.approximations.pop();
                return before[0].1;
            }
        }
    }

    /// `formula` has no free fixed-point variable.
    fn split(&mut self, formula: &Formula, environment: &Environment) -> Split {
        let (lower, upper) =
            (self.states(formula, environment, false), self.states(formula, environment, true));
        Split { yes: lower, no: !upper, failed: upper & !lower }
    }

    fn select<'f, T>(&mut self, control: &'f Control<T>, environment: &Environment) -> Selection<'f, T> {
        let mut selection = Selection { taken: Vec::new(), unmatched: ALL, failed: 0 };
        let mut offer = |test: Split, body: &'f T, inner: Environment| {
            if selection.unmatched & test.yes != 0 {
                selection.taken.push((selection.unmatched & test.yes, body, inner));
            }
            selection.failed |= selection.unmatched & test.failed;
            selection.unmatched &= test.no;
        };
        let always = Split::uniform(Some(true));
        match control {
            Control::Let(bindings, body) => {
                offer(always, body, extend(environment, &bind(bindings, environment)))
            }
            Control::If(branches, otherwise) => {
                for (condition, body) in branches {
                    offer(self.split(condition, environment), body, environment.clone());
                }
                if let Some(body) = otherwise {
                    offer(always, body, environment.clone());
                }
            }
            Control::Case(subject, branches) => {
                let subject = value(subject, environment);
                for branch in branches {
                    let mut inner = environment.clone();
                    let fit = fits(&branch.pattern, subject.as_ref(), &mut inner);
                    let test = connect(Connective::And, fit, passes(&branch.guard, &inner));
                    offer(Split::uniform(test), &branch.body, inner);
                }
            }
        }
        selection
    }
}

/// The states from which a path completes in `goal` or, if `hopeful`, meets a failure.
fn diamond(outcomes: &Outcomes, hopeful: bool, mut goal: impl FnMut(&Environment) -> States) -> States {
    let each = outcomes.iter().map(|(end, paths)| match end {
        End::Completed(exports) => paths.sources(goal(exports)),
        End::Failed => paths.sources(everywhere(hopeful)),
        End::Continue(_) | End::Exit(_) => panic!("a jump outside a loop"),
    });
    each.fold(0, |some, states| some | states)
}

/// `environment` with each combination of values from `ranges`, unless a bound fails.
fn choices(ranges: &[Range], environment: &Environment) -> Option<Vec<Environment>> {
    let mut choices = vec![environment.clone()];
    for range in ranges {
        // As in nested quantifiers, the bounds that follow an empty range are never read.
        if choices.is_empty() {
            break;
        }
        let values: Vec<Value> = match &range.value {
            None => vec![Value::Bool(false), Value::Bool(true)],
            Some((low, high)) => match (value(low, environment)?, value(high, environment)?) {
                (Value::Nat(low), Value::Nat(high)) => (low..=high).map(Value::Nat).collect(),
                (Value::Int(low), Value::Int(high)) => (low..=high).map(Value::Int).collect(),
                bounds => panic!("{bounds:?} is not a range"),
            },
        };
        let with =
            |choice: &Environment, value: &Value| extend(choice, &[(range.name, Some(value.clone()))].into());
        choices = choices.iter().flat_map(|choice| values.iter().map(|value| with(choice, value))).collect();
    }
    Some(choices)
}
