//! The ways to answer a job, and what they have in common.

use evaluator::automaton::Run;
use evaluator::diagnostic::Diagnostic;
use evaluator::{Limits, Lts, Message, Property, Result};
use serde::Deserialize;

use super::job::{Answer, Finding, Job};
use super::process::Session;
use super::report::{DiagnosticFiles, Report};

/// What answers a [`Job`]: a subcommand, or the key `engine` of a suite.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// Explores one instance of a model.
    #[default]
    Check,
    Cover,
    Prove,
}

/// A job whose turn has come.
pub struct Assignment<'a> {
    pub index: usize,
    pub job: &'a Job,
    /// Those of the run, and the job's own timeout.
    pub limits: Limits,
    pub session: &'a Session,
    pub report: &'a Report,
    pub diagnostics: &'a DiagnosticFiles,
}

impl Assignment<'_> {
    /// Runs an engine that reads its own model. Fills in all of `answer` but its finding and its time.
    pub fn run(&self, property: Result<Property>, answer: &mut Answer) -> Result<Finding> {
        self.limits.poll(0)?;
        let formula = self.job.property.source.is_formula().then_some(property).transpose()?;
        self.warn(Vec::new(), answer)?;
        match self.job.engine {
            Engine::Check => unreachable!("checks share their model, which the runner loads"),
            Engine::Cover => self.cover(formula.as_ref(), answer),
            Engine::Prove => self.prove(answer),
        }
    }

    /// Gives `answer` the `warnings` that the job does not allow, and fails if it has any that are denied.
    pub fn warn(&self, warnings: Vec<Message>, answer: &mut Answer) -> Result<()> {
        answer.warnings.extend(self.job.property.warnings.filter(warnings));
        self.job.property.warnings.tolerate(&answer.warnings)
    }

    /// Writes the files of `--diag`, and gives `answer` the trace to show.
    pub fn explain(
        &self,
        verdict: bool,
        diagnostic: &Diagnostic,
        model: &dyn Lts,
        answer: &mut Answer,
    ) -> Result<()> {
        answer.files_are_empty = diagnostic.transitions.is_empty();
        answer.files = self.diagnostics.write(self.index, self.job, verdict, diagnostic, model)?;
        answer.evidence = self.report.evidence(&diagnostic.trace, model, Some(verdict));
        Ok(())
    }
}

impl Answer {
    /// Records the values that single out the instance of `run`, and lists them if there are any.
    pub fn note_instance(&mut self, run: &Run) -> Option<String> {
        let choices = run.choices().into_iter().map(|(name, value)| (name, value.to_string()));
        let settings: Vec<String> =
            choices.clone().map(|(name, value)| format!("{name} = {value}")).collect();
        self.facts.insert("parameters".to_owned(), choices.collect());
        (!settings.is_empty()).then(|| settings.join(", "))
    }
}
