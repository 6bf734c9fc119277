//! Discharging one proof obligation with the solver: as a whole, or case by case.

use super::builder::{QueryBuilder, Region};
use super::{Obligation, SplitCase, StateClaim, Theory};
use crate::base::message::Result;
use crate::prove::encode::Encoded;
use crate::prove::smt::{Effort, Query, Reply, SmtSolver};

/// An obligation, and the positions of the claims that it may rely on.
#[derive(Clone, Copy)]
pub struct ProofTask<'a> {
    pub theory: &'a Theory,
    pub claims: &'a [StateClaim],
    pub obligation: Obligation,
    pub premises: &'a [usize],
}

/// Queries that the solver has refuted, and the premises that it needed.
#[derive(Default)]
pub struct Discharged {
    pub premises: Vec<usize>,
    queries: Vec<Query>,
}

impl Discharged {
    /// The queries that took a solver, in SMT-LIB.
    pub fn scripts(&self, solver: &SmtSolver) -> impl Iterator<Item = String> {
        self.queries.iter().filter(|query| !query.is_trivial()).map(|query| solver.script(query))
    }

    /// Adds `builder` if the solver refutes it, and says whether it does.
    fn add(
        &mut self,
        builder: Encoded<QueryBuilder<'_>>,
        effort: Effort,
        solver: &mut SmtSolver,
    ) -> Result<bool> {
        let Ok(query) = builder.map(QueryBuilder::finish) else { return Ok(false) };
        let Reply::Refuted(mut used) = solver.check(&query, effort)? else { return Ok(false) };
        used.retain(|premise| !self.premises.contains(premise));
        self.premises.extend(used);
        self.queries.push(query);
        Ok(true)
    }
}

impl<'a> ProofTask<'a> {
    /// The negation of the obligation, which the solver has to refute.
    pub fn negation(&self) -> Encoded<QueryBuilder<'a>> {
        self.negation_in(Region::Outside(&[]))
    }

    /// The evidence that the obligation is met, if the solver finds it.
    pub fn discharge(&self, effort: Effort, solver: &mut SmtSolver) -> Result<Option<Discharged>> {
        let cases = self.obligation.claim().into_iter().flat_map(|claim| &self.claims[claim].cases);
        let cases: Vec<&SplitCase> = cases.filter(|case| case.step == self.obligation.step()).collect();
        let is_split = cases.iter().any(|case| case.is_split);
        if is_split && let Some(evidence) = self.by_cases(&cases, effort, solver)? {
            return Ok(Some(evidence));
        }
        let mut evidence = Discharged::default();
        if evidence.add(self.negation(), effort, solver)? {
            return Ok(Some(evidence));
        }
        if is_split || effort == Effort::Low { Ok(None) } else { self.by_cases(&cases, effort, solver) }
    }

    /// Rules out a failure in as many of `cases` as it can, and then everywhere else.
    fn by_cases(
        &self,
        cases: &[&SplitCase],
        effort: Effort,
        solver: &mut SmtSolver,
    ) -> Result<Option<Discharged>> {
        let (mut evidence, mut settled) = (Discharged::default(), Vec::new());
        for &case in cases {
            if evidence.add(self.negation_in(Region::Inside(case)), effort, solver)? {
                settled.push(case);
            }
        }
        if settled.is_empty() {
            return Ok(None);
        }
        // Usually the cases cover everything. That is easier to prove without the negated goal, which is the
        // last assertion, so try that first.
        let rest = || self.negation_in(Region::Outside(&settled));
        let gap = rest().map(|mut builder| {
            builder.query.assertions.pop();
            builder
        });
        Ok((evidence.add(gap, effort, solver)? || evidence.add(rest(), effort, solver)?).then_some(evidence))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::data::Type;
    use crate::model::plts::Model;
    use crate::prove::check::{Moment, StepKind};
    use crate::prove::{Options, solver_version};

    const CONDITIONS: [&str; 8] = [
        "x = 0",
        "x < 3",
        "x = x + 1",
        "k = 1 and x = k",
        "k <> 2 or x = 1",
        "exists h: nat . (x = 2 * h and k = h)",
        "exists h: nat . (k = h + 1 and h = 0)",
        "[k + 1] is [h] and x = h",
    ];

    #[test]
    fn no_cases_hide_the_one_step_that_fails() {
        let options = Options::default();
        if solver_version(&options.solver).is_err() {
            // The harness hides what `eprintln!` prints in a test that passes.
            return std::io::stderr().write_all(b"left out, since z3 is not installed: cases\n").unwrap();
        }
        let (mut random, mut solver) = (fastrand::Rng::with_seed(0), SmtSolver::new(&options));
        for _ in 0..20 {
            let (x, k) = (random.u8(..4), random.u8(..3));
            let text = format!(
                "automaton A is var x: nat := 0 action go (k: 0 ... 2) eff x := if x = {x} and k = {k} then 9 else 0 end if
                 invariant small is x < 9 end automaton"
            );
            let mut model = Model::parse("model", &text).unwrap();
            let (argument, own) = (model.actions[0].parameters[0].variable, model.invariants[0].clone());
            let mut case = |text: &str| {
                let span = model.add_source("case", text).unwrap();
                let condition = model.parse_expression(span, &[argument], Some(Type::Bool)).unwrap();
                let moment = if random.bool() { Moment::Before } else { Moment::After };
                SplitCase { step: Some(StepKind::Action(0)), moment, condition, is_split: true }
            };
            let claims = [StateClaim {
                cases: CONDITIONS.map(&mut case).into(),
                ..StateClaim::new("small", own.condition, own.span)
            }];
            let theory = Theory::new(model, Vec::new());
            let obligation = Obligation::Preserved(0, StepKind::Action(0));
            let task = ProofTask { theory: &theory, claims: &claims, obligation, premises: &[] };
            assert!(task.discharge(Effort::Low, &mut solver).unwrap().is_none(), "{text}");
        }
    }
}
