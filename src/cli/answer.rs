//! What came of a job.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use evaluator::automaton::Run;
use evaluator::distributed::Load;
use evaluator::lts::ActionStatistics;
use evaluator::{BlockStatistics, Error, Message, Result, Stop};
use serde_json::value::RawValue;

use super::job::Job;
use super::process::{Progress, RunStatus, internal_error};

/// What came of a [`Job`]. It borrows nothing from the model, which may be gone when it is reported.
#[derive(Default)]
pub struct Answer {
    pub finding: Finding,
    pub warnings: Vec<Message>,
    /// Lines for people, between the verdict and its evidence.
    pub remarks: Vec<String>,
    /// The keys that an engine adds to the JSON report.
    pub json_fields: serde_json::Map<String, serde_json::Value>,
    pub evidence: Option<RenderedTrace>,
    /// The diagnostic files that were written.
    pub files: Vec<PathBuf>,
    /// Whether the evidence in those files has no transition, which CADP's output mentions.
    pub files_are_empty: bool,
    /// If `--stats` asks for them.
    pub statistics: Option<Vec<BlockStatistics>>,
    /// With `--stats`, what the actions of an automaton have cost up to this answer.
    pub actions: Vec<ActionStatistics>,
    pub loads: Loads,
    /// What `prob ... ?` asks for, each after the name of its state.
    pub probabilities: Vec<(String, evaluator::Probability)>,
    /// How far the work had got when a limit ended it.
    pub progress: Option<Progress>,
    pub time: Duration,
}

/// What each worker has done so far, by rank, with its name. It is empty for a single process.
pub type Loads = Vec<(String, Load)>;

/// A trace, rendered in the forms that the report needs.
pub struct RenderedTrace {
    pub text: String,
    pub json: Option<Box<RawValue>>,
}

/// The verdict of a job, or why it has none.
#[derive(Clone)]
pub enum Finding {
    Verdict(bool),
    /// A limit was reached. `growing` names the variable or the fixed-point parameter that kept growing, if one did.
    Unknown {
        stop: Stop,
        growing: Option<Box<Message>>,
    },
    /// No verdict, for a reason that is not a limit.
    Inconclusive(Box<Message>),
    Error(Box<Message>),
}

/// Work that ends without a finding has panicked.
impl Default for Finding {
    fn default() -> Self {
        Self::Error(internal_error().into())
    }
}

impl From<Error> for Finding {
    fn from(error: Error) -> Self {
        match error {
            Error::Input(message) => Self::Error(message),
            Error::Stopped(stop) => Self::Unknown { stop, growing: None },
        }
    }
}

impl Answer {
    /// An answer without evidence.
    pub fn new(finding: Finding, warnings: Vec<Message>) -> Self {
        Self { finding, warnings, ..Self::default() }
    }

    /// Times `work`, which fills in the details, and turns its errors and panics into findings.
    pub fn of(warnings: Vec<Message>, work: impl FnOnce(&mut Self) -> Result<Finding>) -> Self {
        let (start, mut answer) = (Instant::now(), Self { warnings, ..Self::default() });
        let attempt = || work(&mut answer).unwrap_or_else(Finding::from);
        let finding = catch_unwind(AssertUnwindSafe(attempt)).unwrap_or_default();
        Self { finding, time: start.elapsed(), ..answer }
    }

    /// Says which of a model's claims is the one that fails, and with which `settings`.
    pub fn note_failure(&mut self, claim: String, settings: Option<String>) {
        let settings = settings.map(|settings| format!(" with {settings}")).unwrap_or_default();
        self.remarks.push(format!("`{claim}` fails{settings}"));
        self.json_fields.insert("invariant".to_owned(), claim.into());
    }

    /// Records the values that identify the instance of `run`, and lists them if there are any.
    pub fn note_instance(&mut self, run: &Run) -> Option<String> {
        let choices = run.choices().into_iter().map(|(name, value)| (name, value.to_string()));
        let settings: Vec<String> =
            choices.clone().map(|(name, value)| format!("{name} = {value}")).collect();
        self.json_fields.insert("parameters".to_owned(), choices.collect());
        (!settings.is_empty()).then(|| settings.join(", "))
    }
}

impl Finding {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Verdict(true) => "TRUE",
            Self::Verdict(false) => "FALSE",
            Self::Unknown { .. } | Self::Inconclusive(_) => "UNKNOWN",
            Self::Error(_) => "ERROR",
        }
    }

    pub fn status(&self, job: &Job) -> RunStatus {
        match *self {
            Self::Verdict(verdict) if verdict == job.expected => RunStatus::Success,
            Self::Verdict(_) => RunStatus::Failure,
            Self::Unknown { .. } | Self::Inconclusive(_) => RunStatus::Unknown,
            Self::Error(_) => RunStatus::Error,
        }
    }
}
