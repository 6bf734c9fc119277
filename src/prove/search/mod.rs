//! From claims to a verdict: a look at small instances, the search for an invariant, and the final check.

mod explain;
mod guess;
mod houdini;
mod instances;
mod sample;

use bit_set::BitSet;

use super::check::{Obligation, ProofCertificate, ProofTask, StateClaim, StepKind, Theory};
use super::smt::{Effort, SmtSolver};
use super::{Options, expr};
use crate::base::message::{Error, Message, Result};
use crate::data::{Expr, Value};
use crate::model::plts::Instance;
use explain::Failure;
use guess::{Guesses, Vocabulary};
use houdini::Houdini;
use instances::small_instances;
use sample::InstanceSample;

pub use explain::{OPEN, Open};
pub use sample::Violation;

/// How many instances are explored, and how many states of each.
struct SampleSize {
    instances: usize,
    states: usize,
}

/// Before a proof is tried, and after it fails.
const FIRST_SAMPLE: SampleSize = SampleSize { instances: 12, states: 200 };
const SECOND_SAMPLE: SampleSize = SampleSize { instances: 36, states: 1500 };

/// How often other guesses take the place of those that were dropped.
const ROUNDS: usize = 3;

/// What came of an attempt at a proof.
pub enum Conclusion {
    /// Nothing is left open.
    Proved(Theorem),
    /// The interpreter has found a counterexample or a run-time error.
    Refuted(Box<Violation>),
    /// What is neither proved nor refuted, and last, if the solver [failed](super::SOLVER_FAILED), how.
    Unknown(Vec<Open>),
}

/// In every reachable state of every instance that meets the assumptions, the claims hold and no step has a
/// run-time error.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Theorem {
    /// The conditions on the parameters, from `assume` and from the options.
    pub assumptions: Vec<String>,
    /// The names of the model's invariants.
    pub invariants: Vec<String>,
    /// The conditions of the other claims, which were guessed or given.
    pub lemmas: Vec<String>,
    /// Scripts for any SMT solver, all of which it must answer with `unsat`.
    pub smtlib: Vec<String>,
    /// Whether it covers a recursion of any depth, which may exceed the interpreter's limit.
    pub has_recursion: bool,
}

pub struct ProofAttempt<'a> {
    pub theory: Theory,
    /// The lemmas, and then the invariants of the model.
    pub claims: Vec<StateClaim>,
    /// Guesses to try in any case: the invariants that are not to be proved.
    pub hints: Vec<Expr>,
    /// For each parameter, the value that the user gave it.
    pub fixed: &'a [Option<Expr>],
    pub solver: &'a mut SmtSolver,
    pub options: &'a Options,
}

/// What one run of Houdini could not prove, and the claims that it had.
struct Unproved {
    claims: Vec<StateClaim>,
    failures: Vec<(Obligation, Vec<usize>)>,
    /// The positions of the guesses that were not inductive.
    dropped: Vec<usize>,
}

/// A result that ends the attempt early.
enum EarlyExit {
    Proved(Theorem),
    Refuted(Box<Violation>),
    Error(Error),
}

impl From<Error> for EarlyExit {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

type StageResult<T> = Result<T, EarlyExit>;

impl ProofAttempt<'_> {
    /// `open` is what the commands of the proof have left.
    pub fn conclude(mut self, open: Vec<Open>) -> Result<Conclusion> {
        match self.run(open) {
            Ok(mut open) => {
                open.extend(self.solver.failure().map(Open::from));
                Ok(Conclusion::Unknown(open))
            }
            Err(EarlyExit::Proved(theorem)) => Ok(Conclusion::Proved(theorem)),
            Err(EarlyExit::Refuted(violation)) => Ok(Conclusion::Refuted(violation)),
            Err(EarlyExit::Error(error)) => Err(error),
        }
    }

    /// Tries the stages in order of cost, and returns the obligations that are still open after the last.
    fn run(&mut self, open: Vec<Open>) -> StageResult<Vec<Open>> {
        let conditions: Vec<&Expr> =
            self.claims.iter().map(|claim| &claim.condition).chain(&self.hints).collect();
        let vocabulary = Vocabulary::new(&mut self.theory.model, &conditions);
        let samples = self.sample(FIRST_SAMPLE)?;
        self.require_a_state()?;
        if !open.is_empty() {
            return self.sample(SECOND_SAMPLE).map(|_| open);
        }
        let hints: Vec<StateClaim> = self.hints.iter().cloned().map(guessed).collect();
        let mut unproved = self.try_with(hints.clone(), Effort::Medium)?;
        if !self.options.explore {
            return self.explain(&unproved, &[]);
        }
        let guesses =
            Guesses::new(&vocabulary, &self.theory.model.definitions, &samples, &self.options.limits)?;
        let mut rejected = BitSet::new();
        for _ in 0..ROUNDS {
            let (numbers, conditions): (Vec<usize>, Vec<Expr>) =
                guesses.select(&rejected).into_iter().unzip();
            unproved = self.try_with(
                conditions.into_iter().map(guessed).chain(hints.clone()).collect(),
                Effort::Medium,
            )?;
            unproved.dropped.retain(|&guess| guess < numbers.len());
            if unproved.dropped.is_empty() {
                break;
            }
            rejected.extend(unproved.dropped.iter().map(|&guess| numbers[guess]));
        }
        let samples = self.sample(SECOND_SAMPLE)?;
        unproved.claims.truncate(unproved.claims.len() - self.claims.len());
        let unproved = self.try_with(unproved.claims, Effort::High)?;
        self.explain(&unproved, &samples)
    }

    fn sample(&self, SampleSize { instances, states }: SampleSize) -> StageResult<Vec<InstanceSample>> {
        let instances =
            small_instances(&self.theory, self.fixed, if self.options.explore { instances } else { 0 });
        instances.into_iter().map(|instance| self.explore(instance, states)).collect()
    }

    fn explore(&self, instance: Instance, states: usize) -> StageResult<InstanceSample> {
        InstanceSample::explore(instance, states, &self.options.limits)?.map_err(EarlyExit::Refuted)
    }

    fn explain(
        &mut self,
        Unproved { claims, failures, .. }: &Unproved,
        samples: &[InstanceSample],
    ) -> StageResult<Vec<Open>> {
        let (mut all, guesses) = (Vec::<Open>::new(), claims.len() - self.claims.len());
        for (obligation, premises) in failures {
            let failure = Failure {
                task: ProofTask { theory: &self.theory, claims, obligation: *obligation, premises },
                guesses,
            };
            let mut open = failure.describe(self.solver)?;
            if self.options.explore
                && let Some((lines, instance)) = failure.example(samples, self.solver)?
            {
                open.message.help = lines;
                // The solver may have found a size that no small instance has.
                if self.theory.allows(&instance) {
                    self.explore(instance, SECOND_SAMPLE.states)?;
                }
            }
            // If the solver broke down, that may be the only reason for the failure. So do not advise a
            // lemma.
            if self.solver.failure().is_some() {
                open.message.help.retain(|line| !line.contains("`lemma`"));
            }
            if all.iter().all(|earlier| earlier.message != open.message) {
                all.push(open);
            }
        }
        Ok(all)
    }

    /// Without an initial state, anything could be proved.
    fn require_a_state(&mut self) -> Result<()> {
        let (theory, claims) = (&self.theory, &[guessed(expr::constant(Value::Bool(false)))]);
        for obligation in [Obligation::Preserved(0, StepKind::Start), Obligation::Sound(StepKind::Start)] {
            if (ProofTask { theory, claims, obligation, premises: &[] })
                .discharge(Effort::Medium, self.solver)?
                .is_none()
            {
                return Ok(());
            }
        }
        // The interpreter gives the clearest message for a value from `-D` that does not fit its type.
        let mut given = self.fixed.iter().flatten().map(|value| theory.model.sources.locate(value.span).file);
        Err(match Instance::new(theory.model.clone()) {
            Err(Error::Input(error))
                if error.location.as_ref().is_some_and(|place| given.any(|file| file == place.file)) =>
            {
                Error::Input(error)
            }
            _ => Message::error("no instance has an initial state, so there is nothing to prove")
                .help("check that `where`, `initially`, `assume` and -D can all be met")
                .into(),
        })
    }

    /// Searches for a proof of our claims from `claims`, which are guesses.
    fn try_with(&mut self, mut claims: Vec<StateClaim>, effort: Effort) -> StageResult<Unproved> {
        let guesses = claims.len();
        claims.extend(self.claims.iter().cloned());
        let search = Houdini::run(&self.theory, &claims, guesses, effort, self.solver)?;
        let (failures, dropped): (Vec<_>, _) = (search.open().cloned().collect(), search.dropped().collect());
        if !failures.is_empty() {
            return Ok(Unproved { claims, failures, dropped });
        }
        // Whatever the search did, the final check is of our own claims.
        let mut certificate = search.certificate();
        certificate.claims.truncate(certificate.claims.len() - self.claims.len());
        certificate.claims.extend(self.claims.iter().cloned());
        match certificate.check(&self.theory, self.solver)? {
            Ok(smtlib) => Err(EarlyExit::Proved(self.theorem(&certificate, smtlib))),
            Err(unmet) => {
                let failures = vec![(unmet, (0..certificate.claims.len()).collect())];
                Ok(Unproved { claims: certificate.claims, failures, dropped })
            }
        }
    }

    fn theorem(&self, ProofCertificate { claims, .. }: &ProofCertificate, smtlib: Vec<String>) -> Theorem {
        let show = |condition: &Expr| self.theory.model.definitions.show(condition);
        let (lemmas, own) = claims.split_at(claims.len() - self.theory.model.invariants.len());
        Theorem {
            assumptions: self.theory.assumptions.iter().map(show).collect(),
            invariants: own.iter().map(|claim| claim.name.clone()).collect(),
            lemmas: lemmas.iter().map(|claim| show(&claim.condition)).collect(),
            smtlib,
            has_recursion: !self.theory.recursion.functions().is_empty(),
        }
    }
}

fn guessed(condition: Expr) -> StateClaim {
    let span = condition.span;
    StateClaim::new("guessed", condition, span)
}
