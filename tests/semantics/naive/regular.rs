//! Regular formulas as relations between states.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::data::{Environment, bind, extend, matches, value};
use super::paths::{End, Outcomes, Paths};
use super::{ALL, Evaluator, Selection, choices};
use crate::syntax::{Action, Count, Expr, Formula, Modality, Regular, Value};

impl Evaluator<'_> {
    /// The paths that `modality` speaks of. An action formula that fails matches if `hopeful`.
    pub(super) fn modality(
        &mut self,
        modality: &Modality,
        environment: &Environment,
        hopeful: bool,
    ) -> Rc<Outcomes> {
        let key = (std::ptr::from_ref(modality), environment.clone(), hopeful);
        if !self.relations.contains_key(&key) {
            let mut walker = Walker { evaluator: self, hopeful, padding: Outcomes::nil() };
            if modality.weak {
                walker.padding = walker.step(&Action::Tau, environment).star();
            }
            let outcomes = walker.padding.clone().then(|_| walker.walk(&modality.path, environment));
            self.relations.insert(key.clone(), Rc::new(outcomes));
        }
        Rc::clone(&self.relations[&key])
    }
}

struct Walker<'a, 'm> {
    evaluator: &'a mut Evaluator<'m>,
    hopeful: bool,
    /// What may follow each step: internal steps, in a weak modality.
    padding: Outcomes,
}

impl Walker<'_, '_> {
    fn walk(&mut self, regular: &Regular, environment: &Environment) -> Outcomes {
        let outcomes = self.walk_unless_failing(regular, environment);
        outcomes.unwrap_or_else(|| Outcomes::at(ALL, End::Failed)).exporting(&regular.exports())
    }

    /// May export more than it should. `None` if a bound fails.
    fn walk_unless_failing(&mut self, regular: &Regular, environment: &Environment) -> Option<Outcomes> {
        let values = |exprs: &[Expr]| exprs.iter().map(|expr| value(expr, environment)).collect();
        let natural = |expr: &Expr| match value(expr, environment)? {
            Value::Nat(n) => Some(n),
            other => panic!("{other:?} is not a natural"),
        };
        Some(match regular {
            Regular::Step(action) => self.step(action, environment).then(|_| self.padding.clone()),
            Regular::Nil => Outcomes::nil(),
            Regular::Sequence(left, right) => {
                self.walk(left, environment).then(|exports| self.walk(right, &extend(environment, exports)))
            }
            Regular::Either(left, right) => self.walk(left, environment).or(self.walk(right, environment)),
            Regular::Optional(body) => self.walk(body, environment).or(Outcomes::nil()),
            Regular::Star(body) => self.walk(body, environment).star(),
            Regular::Plus(body) => {
                let round = self.walk(body, environment);
                round.clone().star().then(|_| round.clone())
            }
            Regular::Count(body, count) => {
                let round = self.walk(body, environment).exporting(&BTreeSet::new());
                let exactly = |n: u64| (0..n).fold(Outcomes::nil(), |done, _| done.then(|_| round.clone()));
                let between =
                    |low, high| (low..=high).map(exactly).reduce(Outcomes::or).unwrap_or_else(Outcomes::nil);
                match count {
                    Count::Exactly(n) => exactly(natural(n)?),
                    Count::AtLeast(n) => exactly(natural(n)?).then(|_| round.clone().star()),
                    Count::AtMost(n) => between(0, natural(n)?),
                    Count::Between(low, high) => between(natural(low)?, natural(high)?),
                }
            }
            Regular::Control(control) => {
                let Selection { taken, unmatched, failed } = self.evaluator.select(control, environment);
                let rest = Outcomes::at(unmatched, End::PLAIN).or(Outcomes::at(failed, End::Failed));
                taken.iter().fold(rest, |all, (states, body, inner)| {
                    all.or(Outcomes::at(*states, End::PLAIN).then(|_| self.walk(body, inner)))
                })
            }
            Regular::Choice(ranges, body) => {
                let choices = choices(ranges, environment)?;
                choices.iter().fold(Outcomes::default(), |all, choice| all.or(self.walk(body, choice)))
            }
            Regular::While(condition, body) => {
                let round = self.test(condition, true, environment).then(|_| self.walk(body, environment));
                round.star().then(|_| self.test(condition, false, environment))
            }
            Regular::Repeat(body, condition) => {
                let round = self.walk(body, environment);
                let mut ending =
                    |truth| round.then(|exports| self.test(condition, truth, &extend(environment, exports)));
                ending(false).star().then(|_| ending(true))
            }
            Regular::For { name, from, to, step, body } => {
                let counters = (natural(from)?..=natural(to)?).step_by(step.unwrap_or(1) as usize);
                counters.fold(Outcomes::nil(), |done, counter| {
                    let inner = extend(environment, &[(*name, Some(Value::Nat(counter)))].into());
                    done.then(|_| self.walk(body, &inner)).exporting(&BTreeSet::new())
                })
            }
            Regular::Loop { parameters, results, body } => {
                let first = parameters.iter().map(|parameter| value(&parameter.value, environment)).collect();
                let mut rounds = BTreeMap::new();
                let reached = Outcomes::at(ALL, End::Continue(first)).saturate(|known| {
                    known.follow(|end| {
                        let End::Continue(arguments) = end else { return Outcomes::default() };
                        let bound = parameters
                            .iter()
                            .map(|parameter| parameter.name)
                            .zip(arguments.clone())
                            .collect();
                        let round = || self.walk(body, &extend(environment, &bound));
                        rounds.entry(arguments.clone()).or_insert_with(round).clone()
                    })
                });
                reached.follow(|end| match end {
                    End::Continue(_) => Outcomes::default(),
                    End::Exit(values) => {
                        let bound = results.iter().map(|result| result.name).zip(values.clone()).collect();
                        Outcomes::at(ALL, End::Completed(bound))
                    }
                    End::Completed(_) | End::Failed => Outcomes::at(ALL, end.clone()),
                })
            }
            Regular::Continue(arguments) => Outcomes::at(ALL, End::Continue(values(arguments))),
            Regular::Exit(arguments) => Outcomes::at(ALL, End::Exit(values(arguments))),
            Regular::Export(bindings) => Outcomes::at(ALL, End::Completed(bind(bindings, environment))),
        })
    }

    fn step(&self, action: &Action, environment: &Environment) -> Outcomes {
        let steps = self.evaluator.model.transitions.iter().filter_map(|(source, label, target)| {
            let (truth, bound) = matches(action, label, environment);
            truth.unwrap_or(self.hopeful).then(|| (End::Completed(bound), Paths::step(*source, *target)))
        });
        steps.collect()
    }

    /// Completes where `condition` is `wanted`, and fails where it fails.
    fn test(&mut self, condition: &Formula, wanted: bool, environment: &Environment) -> Outcomes {
        let split = self.evaluator.split(condition, environment);
        Outcomes::at(if wanted { split.yes } else { split.no }, End::PLAIN)
            .or(Outcomes::at(split.failed, End::Failed))
    }
}
