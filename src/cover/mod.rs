//! Safety for unbounded counters, channels and numbers of processes, by backward search.
//!
//! ```text
//! .spec, .scm -> import -+                       +-> certificate -> proof
//!                        +-> translate -> search +
//!                 .plts -+                       +-> replay -> counterexample
//! ```

mod alphabet;
mod certificate;
mod import;
mod linear;
mod product;
mod proof;
mod replay;
mod search;
mod system;
#[cfg(test)]
mod tests;
mod translate;

use crate::automaton::{Invariant, Model, Run};
use crate::check::{CheckOptions, check};
use crate::data::Evaluator;
use crate::diagnostic::Diagnostic;
use crate::hmlr;
use crate::limits::Limits;
use crate::mcl::Property;
use crate::message::{Error, Message, Result};
use crate::pbes::{Monitor, Pbes};
use certificate::{Certificate, Objection};
use replay::{Replay, Replayed};
use search::Path;
use system::{Rule, System};
use translate::Family;

pub use crate::pbes::MAX_MONITOR_STATES;
pub use import::{Format, Imported, MAX_IMPORT_BYTES};
pub use proof::Proof;
pub use translate::{MAX_BRANCHES, MAX_PLACES};

/// What is to hold in every instance.
#[derive(Clone, Copy, Debug)]
pub enum Claim<'a> {
    /// Some of the model's own.
    Invariants(&'a [Invariant]),
    /// A property that only forbids finite sequences of actions, such as `[ R ] false`.
    Property(&'a Property),
}

/// Whether a claim holds.
pub enum Verdict {
    True(Proof),
    False(Box<Counterexample>),
    /// An operation fails at the end of the run.
    Undefined(Box<Message>, Box<Counterexample>),
    /// The model is outside of what can be decided, as the message says.
    Unknown(Box<Message>),
}

/// A run of one instance, which the reference interpreter has followed.
pub struct Counterexample {
    pub run: Run,
    /// Its states and labels are those of `run`.
    pub diagnostic: Diagnostic,
}

/// Decides `claim` for all instances of `model` whose parameters have the values that `constants` give as text.
pub fn cover(
    model: &Model,
    claim: Claim<'_>,
    constants: &[(String, String)],
    limits: &Limits,
) -> Result<Verdict> {
    let invariants = if let Claim::Invariants(invariants) = claim { invariants } else { &[] };
    let family = translate::translate(model, constants, invariants, limits)?;
    let (decision, translation) = (Decision { family: &family, claim, limits }, &family.translation);
    let Claim::Property(property) = claim else {
        return decision.decide(&translation.system, &translation.violations, Vec::new());
    };
    let losses: Vec<_> = translation.losses().collect();
    let pbes = Pbes::new(hmlr::System::new(&property.formula, &property.scope));
    let monitor = Monitor::new(&pbes, &translation.labels, limits)?;
    let (system, violated) = product::product(&translation.system, &losses, &monitor, limits)?;
    let warnings = alphabet::mistyped_actions(property, &pbes.system.actions, &translation.labels, limits)?;
    decision.decide(&system, &[violated], warnings)
}

struct Decision<'a> {
    family: &'a Family,
    claim: Claim<'a>,
    limits: &'a Limits,
}

impl Decision<'_> {
    /// Whether `system` stays clear of `bad` and of all faults. A proof comes with `warnings`.
    fn decide(&self, system: &System, bad: &[Rule], warnings: Vec<Message>) -> Result<Verdict> {
        let faults = &self.family.translation.faults;
        let mut outcome = self.explore(system, bad)?;
        // Faults come second, so that one which is not real cannot hide a counterexample.
        if outcome.is_ok() && !faults.is_empty() {
            outcome = self.explore(system, &[bad, faults].concat())?;
        }
        Ok(match (outcome, self.family.doubt()) {
            (Err(verdict), _) => verdict,
            (Ok(_), Some(doubt)) => Verdict::Unknown(doubt),
            (Ok(certificate), None) => Verdict::True(Proof::new(self.family, system, &certificate, warnings)),
        })
    }

    /// A certificate that has been checked, or else what comes of the replay of a path.
    fn explore(&self, system: &System, bad: &[Rule]) -> Result<Result<Certificate, Verdict>> {
        let certificate = match search::explore(system, bad, self.limits)? {
            Ok(certificate) => certificate,
            Err(path) => return self.replay(&path).map(Err),
        };
        match certificate.check(system, bad, self.limits) {
            Ok(()) => Ok(Ok(certificate)),
            Err(Objection::Stopped(stop)) => Err(stop.into()),
            Err(objection) => Err(Message::error(format!("internal error: {objection}"))
                .help("this is a fault in evaluator: please report it, with the files that cause it")
                .into()),
        }
    }

    fn replay(&self, path: &Path<'_>) -> Result<Verdict> {
        let replay = Replay { family: self.family, limits: self.limits };
        let (goal, _) = path.steps[path.steps.len() - 1];
        Ok(match replay.follow(path, &|run| Ok(self.refutation(run)?.is_some()))? {
            Replayed::Bad(run) => {
                let diagnostic = self.refutation(&run)?.expect("the run is bad");
                Verdict::False(Box::new(Counterexample { run, diagnostic }))
            }
            Replayed::Failed(run, error) => {
                let Some(place) = error.location.clone() else { return Err(Error::Input(error)) };
                Verdict::Undefined(error, Box::new(Counterexample { diagnostic: run.diagnostic(place), run }))
            }
            Replayed::Spurious(_) if self.family.translation.faults.contains(goal) => {
                let doubt =
                    Message::warning("spurious", "no bad state is reachable, unless this operation can fail")
                        .at(self.family.model.sources.locate(goal.origin.span))
                        .help("`cover` cannot rule that out; guard it in the precondition, as with `x >= 1`");
                Verdict::Unknown(Box::new(doubt))
            }
            Replayed::Spurious(reason) => Verdict::Unknown(Box::new(reason)),
        })
    }

    /// The evidence that `run` refutes the claim, if it does.
    fn refutation(&self, run: &Run) -> Result<Option<Diagnostic>> {
        let invariants = match self.claim {
            Claim::Invariants(invariants) => invariants,
            Claim::Property(property) => {
                let outcome = check(
                    run,
                    property,
                    &CheckOptions { limits: self.limits.clone(), ..Default::default() },
                )?;
                return match outcome.verdict {
                    crate::Verdict::True => Ok(None),
                    crate::Verdict::False => {
                        self.limits.poll(0).map(|()| outcome.diagnostic).map_err(Error::from)
                    }
                    crate::Verdict::Unknown { stop, .. } => Err(stop.into()),
                    crate::Verdict::Undefined { error, .. } => Err(Error::Input(error)),
                };
            }
        };
        let (instance, state) = run.last();
        let (model, slots) = (instance.model(), instance.slots(state));
        let truth = |condition| Evaluator::new(&model.definitions, &slots).truth(condition);
        let mut conditions = invariants.iter().map(|invariant| &invariant.condition);
        if let Some(broken) = conditions.clone().find(|condition| truth(condition) == Ok(false)) {
            return Ok(Some(run.diagnostic(model.sources.locate(broken.span))));
        }
        conditions
            .find_map(|condition| truth(condition).err())
            .map_or(Ok(None), |fault| Err(model.explain(fault).into()))
    }
}
