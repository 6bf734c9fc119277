//! Queries to z3: their budgets, and their answers.

use std::cell::LazyCell;
use std::path::Path;
use std::process::Command;
use std::sync::PoisonError;
use std::time::{Duration, Instant};

use hashbrown::HashMap;

use super::process::{SolverError, SolverProcess};
use super::{Query, Smt};
use crate::base::message::{Error, Message, Result};
use crate::prove::Options;

/// The name of the message that the solver crashed or stalled.
pub const SOLVER_FAILED: &str = "solver-failed";

/// How long to wait for a query that takes no work, even on a very busy machine.
const TRIVIAL_TIMEOUT: Duration = Duration::from_secs(10);

/// How much a query may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// For an attempt that has a fallback.
    Low,
    /// For a guess, of which there are many.
    Medium,
    /// For what the user claims.
    High,
}

impl Effort {
    /// The settings to try in turn. They count the solver's steps, so a busy machine gives the same answers.
    fn attempts(self) -> &'static [SolverSettings] {
        const fn attempt(form: Form, steps: u32, matching: bool) -> SolverSettings {
            SolverSettings { form, steps, matching }
        }
        const LADDER: [SolverSettings; 8] = [
            attempt(Form::Exact, 60_000, true),
            attempt(Form::Relational, 400_000, true),
            attempt(Form::Exact, 400_000, true),
            attempt(Form::Exact, 200_000, false),
            attempt(Form::Abstract, 2_000_000, true),
            attempt(Form::Exact, 2_000_000, true),
            attempt(Form::Exact, 2_000_000, false),
            attempt(Form::Relational, 2_000_000, false),
        ];
        match self {
            Self::Low => &LADDER[..2],
            Self::Medium => &LADDER[..4],
            Self::High => &LADDER,
        }
    }
}

/// What the solver gets to see.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Exact,
    /// The abstraction, if the query has one.
    Abstract,
    /// The abstraction, if it is likely to be decidable.
    Relational,
}

struct SolverSettings {
    form: Form,
    steps: u32,
    /// Whether quantifiers are instantiated by matching as well as from models. Matching can run away.
    matching: bool,
}

impl SolverSettings {
    /// How many instances may lead to another one: at once, and when nothing else is left to do.
    fn matching_depths(&self) -> (u32, u32) {
        if self.steps < 100_000 { (3, 5) } else { (5, 7) }
    }

    /// How long to wait for an answer. Some of the solver's loops count no steps, so the steps alone are no
    /// bound.
    fn timeout(&self) -> Duration {
        Duration::from_secs(3) + Duration::from_micros(5) * self.steps
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The assertions contradict the hypotheses with these numbers.
    Refuted(Vec<usize>),
    /// They have a model, with these values of the observed terms. A truth value is 0 or 1.
    Satisfied(Vec<i128>),
    Undecided,
}

pub struct SmtSolver {
    options: Options,
    process: Option<SolverProcess>,
    /// By the text of the query, with the number of attempts that were made.
    replies: HashMap<String, (usize, Reply)>,
    /// By the text of the query, the abstraction that was refuted in its place.
    abstractions: HashMap<String, String>,
    /// The first time that the solver gave no answer.
    fault: Option<SolverError>,
}

/// The version of the z3 that `program` starts, or how to install one.
pub fn solver_version(program: &Path) -> Result<String> {
    SmtSolver::new(&Options { solver: program.to_owned(), ..Options::default() }).version()
}

impl SmtSolver {
    /// The process starts with the first query.
    pub fn new(options: &Options) -> Self {
        let (replies, abstractions) = Default::default();
        Self { options: options.clone(), process: None, replies, abstractions, fault: None }
    }

    pub fn version(&mut self) -> Result<String> {
        let answer = self.exchange("(get-info :version)", TRIVIAL_TIMEOUT)?;
        let answer = answer.map_err(|fault| self.unusable(format!("it {fault}")))?;
        match answer.split('"').collect::<Vec<_>>()[..] {
            ["(:version ", version, _] => Ok(version.to_owned()),
            _ => Err(self.unusable("it does not answer in SMT-LIB")),
        }
    }

    /// Says so if some query is undecided because the solver broke down, and not because it used up its steps.
    pub fn failure(&self) -> Option<Message> {
        let fault = self.fault?;
        let advice = match fault {
            SolverError::OutOfMemory => "--max-memory sets its limit too",
            _ => "try another version of z3, with EVALUATOR_Z3; --smtlib FILE saves the open queries",
        };
        let title = format!("the solver z3 {fault}, which may be why the proof is open");
        Some(Message::warning(SOLVER_FAILED, title).help(advice))
    }

    pub fn check(&mut self, query: &Query, effort: Effort) -> Result<Reply> {
        if query.is_trivial() {
            return Ok(Reply::Refuted(Vec::new()));
        }
        debug_assert!(query.formulas().all(|formula| formula.free().is_empty()), "each formula is closed");
        let text = query.to_string();
        let known = self.replies.get(&text).filter(|_| query.observed.is_empty());
        let mut tried = match known {
            Some(&(tried, Reply::Undecided)) => tried,
            Some((_, reply)) => return Ok(reply.clone()),
            None => 0,
        };
        let (abstraction, mut reply) = (LazyCell::new(|| query.abstraction()), Reply::Undecided);
        while reply == Reply::Undecided
            && let Some(attempt) = effort.attempts().get(tried)
        {
            tried += 1;
            let only_abstract = self.options.only_abstract && abstraction.is_some();
            if attempt.form == Form::Exact && !only_abstract {
                reply = self.attempt(&text, &query.observed, query.unfolds, attempt)?;
            } else if let Some(weaker) = &*abstraction
                && (weaker.is_relational || attempt.form != Form::Relational)
            {
                match self.attempt(&weaker.text, &[], query.unfolds, attempt)? {
                    refuted @ Reply::Refuted(_) => {
                        self.abstractions.insert(text.clone(), weaker.text.clone());
                        reply = refuted;
                    }
                    // Then the query most likely has a model too, and only the highest effort goes on.
                    Reply::Satisfied(_) if query.observed.is_empty() => {
                        tried = tried.max(Effort::Medium.attempts().len());
                    }
                    _ => {}
                }
            }
        }
        self.replies.insert(text, (tried, reply.clone()));
        Ok(reply)
    }

    /// A refuted `query` in SMT-LIB, as the solver saw it.
    pub fn script(&self, query: &Query) -> String {
        let text = query.to_string();
        self.abstractions.get(&text).cloned().unwrap_or(text)
    }

    fn attempt(
        &mut self,
        text: &str,
        observed: &[Smt],
        unfolds: bool,
        attempt: &SolverSettings,
    ) -> Result<Reply> {
        let SolverSettings { steps, matching, .. } = attempt;
        // Options outlive a `reset`, so each is set every time. 10 and 20 are the defaults.
        let (eager, lazy) = if unfolds { attempt.matching_depths() } else { (10, 20) };
        let script = format!(
            "(reset)(set-option :produce-unsat-cores true)(set-option :smt.ematching {matching})\
             (set-option :smt.qi.eager_threshold {eager})(set-option :smt.qi.lazy_threshold {lazy})\
             (set-option :rlimit {steps})\n{text}(set-option :rlimit 0)"
        );
        let timeout = attempt.timeout();
        let reply = match self.ask(&script, timeout)?.as_deref() {
            Some("unsat") => self.ask("(get-unsat-core)", timeout)?.map(|core| {
                let numbers = core.split([' ', ')']).filter_map(|name| name.split_once('-')?.1.parse().ok());
                Reply::Refuted(numbers.collect())
            }),
            Some("sat") => self.values(observed, timeout)?.map(Reply::Satisfied),
            Some(answer) if !answer.ends_with("unknown") && !answer.contains("resource limit") => {
                return Err(self.unusable(format!("it answers `{answer}`")));
            }
            _ => None,
        };
        Ok(reply.unwrap_or(Reply::Undecided))
    }

    fn values(&mut self, terms: &[Smt], timeout: Duration) -> Result<Option<Vec<i128>>> {
        let script: String = terms.iter().map(|term| format!("(eval {term} :completion true)\n")).collect();
        let Some(answer) = self.ask(&script, timeout)? else { return Ok(None) };
        let answer = answer.replace("(- ", "-").replace(')', "").replace("true", "1").replace("false", "0");
        let values: Option<Vec<i128>> = answer.split_whitespace().map(|word| word.parse().ok()).collect();
        Ok(values.filter(|values| values.len() == terms.len()))
    }

    /// All that the solver prints for `script`, on one line. If it dies or outlasts `timeout`, nothing.
    /// A solver that then fails on a trivial query too is broken, which is an error.
    fn ask(&mut self, script: &str, timeout: Duration) -> Result<Option<String>> {
        let fault = match self.exchange(script, timeout)? {
            Ok(answer) => return Ok(Some(answer)),
            Err(fault) => fault,
        };
        self.fault.get_or_insert(fault);
        match self.exchange("(assert false)\n(check-sat)", TRIVIAL_TIMEOUT)? {
            Ok(_) => Ok(None),
            Err(again) => Err(self.unusable(format!("it {again}, even on a trivial query"))),
        }
    }

    fn exchange(&mut self, script: &str, timeout: Duration) -> Result<Result<String, SolverError>> {
        let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
        let (start, answer) = (Instant::now(), process.ask(script, timeout, &self.options.limits));
        if !matches!(answer, Ok(Ok(_))) || start.elapsed() > Duration::from_secs(1) {
            *self.options.silence.lock().unwrap_or_else(PoisonError::into_inner) += start.elapsed();
        }
        let answer = answer?;
        self.process = answer.is_ok().then_some(process);
        Ok(answer)
    }

    fn unusable(&self, cause: impl std::fmt::Display) -> Error {
        let program = self.options.solver.display();
        Message::error(format!("`prove` needs the solver z3, and cannot run `{program}`: {cause}"))
            .help("install it with `apt install z3` or `brew install z3`")
            .help("if it is not on the PATH, give its path in the variable EVALUATOR_Z3")
            .into()
    }

    fn start(&self) -> Result<SolverProcess> {
        let megabytes = (self.options.limits.memory_limit() >> 20).clamp(64, 1 << 20);
        let mut command = Command::new(&self.options.solver);
        command.args(["-smt2", "-in", &format!("-memory:{megabytes}")]);
        SolverProcess::start(&mut command).map_err(|error| self.unusable(error))
    }
}
