//! The commands of deductive model checking, after DM-Check (Bae, Escobar, López-Rueda, Meseguer and Sapiña,
//! WRLA 2026).
//!
//! They help a user to build an invariant as a disjunction of patterns. Nothing here is trusted: the final
//! check proves that invariant again, and uses the goals only as cases into which to split its work.

mod algebra;
mod commands;
mod conjectures;
mod functions;
mod goals;
mod matching;
mod pattern;
mod scope;
mod successors;
mod syntax;
mod tactics;
mod unify;

use super::check::{StateClaim, Theory};
use super::search::{Conclusion, OPEN, Open, ProofAttempt};
use super::smt::SmtSolver;
use super::{Options, expr};
use crate::base::message::{Error, Message, Result, Severity};
use crate::data::{Expr, VariableId};
use crate::model::plts::Model;
use commands::CommandError;
use goals::{PatternInvariant, ProofGoal};
use pattern::Substitution;

/// The name by which a command refers to the invariant that was last checked or generated.
const CURRENT: &str = "inductive";

/// A proof in progress, of the invariants of a model.
pub struct Proof {
    theory: Theory,
    solver: SmtSolver,
    options: Options,
    /// For each parameter, the value that the options give it.
    fixed: Vec<Option<Expr>>,
    /// The variables that `var` and `va` declared.
    declared: Vec<VariableId>,
    /// Variables that stand for a named pattern or claim.
    names: Substitution,
    lemmas: Vec<StateClaim>,
    /// The user's lemmas on recursive functions, which are part of the theory.
    admitted: Vec<Expr>,
    /// Whether the recursive functions have been studied under the present assumptions.
    is_studied: bool,
    invariants: Vec<PatternInvariant>,
    /// Goal `n` is at position `n - 1`.
    goals: Vec<ProofGoal>,
    /// The command at which the proof section stopped.
    stuck: Option<Message>,
    /// What the present command has to say.
    remarks: Vec<String>,
}

impl Proof {
    /// Starts a proof, without the commands of the model's own [section](Self::follow_section).
    pub fn new(model: Model, options: &Options) -> Result<Self> {
        if let Some(name) = &options.invariant
            && model.invariants.iter().all(|own| own.name != *name)
        {
            return Err(Message::error(format!("the model has no invariant `{name}`")).into());
        }
        let parameters = model.parameters.iter().map(|declared| (declared.variable, declared.span));
        let mut globals =
            parameters.chain(model.state.iter().map(|declared| (declared.variable, declared.span)));
        if let Some((_, span)) = globals.find(|&(variable, _)| model.holds_recursion(variable)) {
            let message = Message::error("the prover cannot reason about a variable of a recursive type");
            return Err(message
                .at(model.sources.locate(span))
                .help("it can reason about a `seq`, a `set` and a `bag`")
                .into());
        }
        let mut solver = SmtSolver::new(options);
        solver.version()?;
        let model = model.with_defaults(&options.constants)?;
        let (mut fixed, mut assumptions) = (Vec::new(), Vec::new());
        for (parameter, name) in model.parameters.iter().zip(model.parameter_names()) {
            let value = parameter
                .default
                .clone()
                .filter(|_| options.constants.iter().any(|(given, _)| given == name));
            assumptions
                .extend(value.clone().map(|value| expr::equal(expr::variable(parameter.variable), value)));
            fixed.push(value);
        }
        let mut proof = Self {
            fixed,
            theory: Theory::new(model, assumptions),
            solver,
            options: options.clone(),
            declared: Vec::new(),
            names: Vec::new(),
            lemmas: Vec::new(),
            admitted: Vec::new(),
            is_studied: false,
            invariants: Vec::new(),
            goals: Vec::new(),
            stuck: None,
            remarks: Vec::new(),
        };
        for invariant in proof.model().invariants.clone() {
            if !proof.is_taken(&invariant.name) {
                proof.name(&invariant.name, invariant.condition);
            }
        }
        Ok(proof)
    }

    /// Carries out the model's `proof` section, and shows `listen` each command with its reply.
    /// A command that does not apply ends it, and leaves the proof open.
    pub fn follow_section(&mut self, listen: &mut dyn FnMut(&str, &str)) -> Result<()> {
        let Some(section) = self.model().proof else { return Ok(()) };
        for (span, command) in syntax::parse(&self.model().sources, section)? {
            match self.perform(span, &command) {
                Ok(reply) => listen(self.model().sources.excerpt(span), &reply),
                Err(CommandError::Error(error)) => return Err(error),
                Err(CommandError::Inapplicable(message)) => {
                    self.stuck = Some(Message { severity: Severity::Warning(OPEN), ..*message });
                    break;
                }
            }
        }
        Ok(())
    }

    /// Carries out the commands in `text`, and returns their replies. One that fails changes nothing.
    pub fn command(&mut self, text: &str) -> Result<String> {
        let (script, mut replies) = (self.theory.model.add_source("the command", text)?, Vec::new());
        for (span, command) in syntax::parse(&self.model().sources, script)? {
            replies.push(self.perform(span, &command).map_err(|error| match error {
                CommandError::Error(error) => error,
                CommandError::Inapplicable(message) => Error::Input(message),
            })?);
        }
        replies.retain(|reply| !reply.is_empty());
        Ok(replies.join("\n"))
    }

    /// Looks for a counterexample, and for whatever lemmas are still missing.
    pub fn conclude(mut self) -> Result<Conclusion> {
        let is_other = |name: &String| self.options.invariant.as_ref().is_some_and(|chosen| chosen != name);
        let others = self.theory.model.invariants.extract_if(.., |own| is_other(&own.name));
        let hints = others.map(|other| other.condition).collect();
        let mut open: Vec<Open> = self.open_goals();
        open.extend(self.stuck.take().map(Open::from));
        let generated = self.invariants.iter().enumerate().map(|(position, invariant)| StateClaim {
            cases: self.cases(Some(position)),
            ..StateClaim::new(CURRENT, invariant.condition(), invariant.span)
        });
        let cases = self.cases(None);
        let advised = |claim: StateClaim| StateClaim { cases: cases.clone(), ..claim };
        let own = self
            .model()
            .invariants
            .iter()
            .map(|own| StateClaim::new(&own.name, own.condition.clone(), own.span));
        let claims: Vec<StateClaim> =
            self.lemmas.iter().cloned().map(advised).chain(generated).chain(own.map(advised)).collect();
        if self.needs_recursion(&claims) {
            self.study_functions()?;
        }
        let Self { theory, mut solver, options, fixed, admitted, .. } = self;
        let admitted: Vec<String> =
            admitted.iter().map(|lemma| theory.model.definitions.show(lemma)).collect();
        let attempt =
            ProofAttempt { theory, claims, hints, fixed: &fixed, solver: &mut solver, options: &options };
        let mut conclusion = attempt.conclude(open)?;
        if let Conclusion::Proved(theorem) = &mut conclusion {
            theorem.lemmas.splice(0..0, admitted);
        }
        Ok(conclusion)
    }

    fn model(&self) -> &Model {
        &self.theory.model
    }
}
