//! One property to check on one model, and the answer.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use evaluator::automaton::Instance;
use evaluator::{BlockStatistics, Error, Explain, Location, Message, ParseOptions, Property, Result};
use evaluator::{Claim, Logic, Severity, Stop, Syntax};
use hashbrown::HashMap;

use super::arguments::{Proving, Warnings};
use super::engine::Engine;
use super::files;
use super::model::{self, ModelSource};
use super::process::Status;
use super::report::Evidence;

/// A check as the command line or a suite asks for it.
pub struct Job {
    pub name: String,
    pub engine: Engine,
    /// What only the engine `prove` reads.
    pub proving: Proving,
    pub model: ModelSource,
    pub property: PropertyRequest,
    /// The verdict that counts as a success.
    pub expected: bool,
    pub explain: Explain,
    pub timeout: Option<Duration>,
    /// Its place in a suite, for the errors that have none of their own.
    pub origin: Option<Location>,
}

/// A property, and how to read it.
pub struct PropertyRequest {
    pub source: PropertySource,
    pub syntax: Syntax,
    /// Of two with the same name, the later one counts.
    pub constants: Vec<Constant>,
    pub warnings: Warnings,
}

#[derive(Clone)]
pub enum PropertySource {
    File(PathBuf),
    /// A formula, with the name that messages give it.
    Text {
        logic: Logic,
        name: String,
        text: String,
    },
    /// All that the model itself claims.
    Invariants,
    /// One of those things, with its name.
    Claim(Claim, String),
}

#[derive(Clone)]
pub struct Constant {
    pub name: String,
    pub value: String,
    /// Its place in a suite.
    pub origin: Option<Location>,
}

impl FromStr for Constant {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('=').filter(|(name, _)| !name.trim().is_empty());
        let (name, value) = parts.ok_or("expected NAME=VALUE, such as n=4")?;
        Ok(Self { name: name.trim().to_owned(), value: value.to_owned(), origin: None })
    }
}

impl PropertySource {
    /// The file at `path`, whose `.mcl` or `.ltl` may be left out.
    pub fn file(path: &Path) -> Self {
        Self::File(files::completed(path, &["mcl", "ltl"]))
    }

    pub fn is_formula(&self) -> bool {
        !matches!(self, Self::Invariants | Self::Claim(..))
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// The path, or the formula on one line.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Text { text, .. } => text.split_whitespace().collect::<Vec<_>>().join(" "),
            Self::Invariants => "invariants".to_owned(),
            Self::Claim(_, name) => name.clone(),
        }
    }

    /// Fails if the file is missing, or by its name is something else.
    pub fn require(&self) -> Result<()> {
        let Self::File(path) = self else { return Ok(()) };
        let name = path.display().to_string();
        if files::extension(path) == "mcf" {
            let message = Message::error(format!("`{name}` is an mCRL2 formula, and evaluator reads MCL"))
                .help(r#"rewrite it in an .mcl file: `[true*.a(1)]<b+c>true` becomes `[ true* . "a(1)" ] < "b" | "c" > true`"#)
                .help("docs/mcrl2.md has a table for converting each construct");
            return Err(message.into());
        }
        if model::is_named_like_one(path) {
            let message = Message::error(format!("`{name}` is a model, where a property is expected"));
            return Err(message.help("a run has one model; `evaluator test` runs a suite of several").into());
        }
        files::require(path, "property file").map_err(|message| match name.contains(['[', '<', ' ']) {
            true => message.help("a formula on the command line goes after `-e`").into(),
            false => Error::Input(message),
        })
    }
}

/// A property or its error, with the warnings about it that are not allowed.
pub struct Parsed {
    pub property: Result<Property>,
    pub warnings: Vec<Message>,
}

impl PropertyRequest {
    /// Parses each of `requests`, in the scope of the model beside it if there is one. A constant that none of
    /// them uses is a warning of the first to have it, unless `is_parameter` of the model at some position.
    pub fn parse_all(
        requests: &[(&Self, Option<&ModelSource>)],
        is_parameter: impl Fn(usize, &Constant) -> bool,
    ) -> Vec<Parsed> {
        let mut instances = HashMap::new();
        let properties = requests.iter().map(|&(request, model)| {
            let instance =
                instances.entry(model).or_insert_with(|| model.map_or(Ok(None), ModelSource::instance));
            request.parse(instance.as_ref().map_err(Error::clone)?.as_ref())
        });
        let properties: Vec<_> = properties.collect();
        let mut accounted_for = HashMap::new();
        for (position, ((request, _), property)) in requests.iter().zip(&properties).enumerate() {
            for constant in &request.constants {
                let used = |property: &Property| property.used_constants().contains(&constant.name);
                *accounted_for.entry(constant.identity()).or_insert(false) |=
                    property.as_ref().map_or(request.source.is_formula(), used)
                        || is_parameter(position, constant);
            }
        }
        let mut parsed = Vec::new();
        for ((request, model), property) in requests.iter().zip(properties) {
            let own = property.iter().flat_map(|property| property.warnings().to_vec());
            let constants = request.constants.iter();
            let unused =
                constants.filter(|constant| accounted_for.insert(constant.identity(), true) == Some(false));
            let warnings = request.warnings.filter(own.chain(unused.map(|constant| constant.unused(*model))));
            let property =
                property.and_then(|property| request.warnings.tolerate(&warnings).map(|()| property));
            parsed.push(Parsed { property, warnings });
        }
        parsed
    }

    fn parse(&self, instance: Option<&Instance>) -> Result<Property> {
        self.source.require()?;
        let mut constants: Vec<(String, String)> = Vec::new();
        for Constant { name, value, .. } in &self.constants {
            constants.retain(|(earlier, _)| earlier != name);
            constants.push((name.clone(), value.clone()));
        }
        let scope = instance.map(Instance::scope).unwrap_or_default();
        let options = ParseOptions { syntax: self.syntax, constants, scope };
        let automaton = || instance.ok_or_else(|| Error::from(Message::error("no property is given")));
        match &self.source {
            PropertySource::File(path) => Property::read(path, &options),
            PropertySource::Text { logic, name, text } => Property::parse_in(*logic, name, text, &options),
            PropertySource::Invariants => {
                Ok(Property::of_claims(automaton()?, &Vec::from_iter(Claim::all(automaton()?.model()))))
            }
            PropertySource::Claim(claim, _) => Ok(Property::of_claims(automaton()?, &[*claim])),
        }
    }
}

impl Constant {
    /// What is the same in all the checks that got the constant from one definition.
    fn identity(&self) -> (&str, Option<usize>) {
        (&self.name, self.origin.as_ref().map(|origin| origin.line))
    }

    pub fn unused(&self, model: Option<&ModelSource>) -> Message {
        let name = &self.name;
        let (title, help) = if model.is_some_and(|model| model.has_variable(name)) {
            (
                format!("`{name}` is a variable of the model, and only parameters can be set"),
                "to choose its first value, declare a parameter and start the variable with that",
            )
        } else {
            (format!("nothing uses the constant `{name}`"), "check its spelling, or remove it")
        };
        Message { location: self.origin.clone(), ..Message::warning("unused-constant", title).help(help) }
    }
}

impl Warnings {
    /// The `warnings` that are not allowed.
    pub fn filter(&self, warnings: impl IntoIterator<Item = Message>) -> Vec<Message> {
        let allowed = |warning: &Message| match warning.severity {
            Severity::Warning(name) => self.allow.iter().any(|allowed| allowed == name || allowed == "all"),
            Severity::Error => false,
        };
        warnings.into_iter().filter(|warning| !allowed(warning)).collect()
    }

    /// Fails if there are `warnings` and they are denied.
    pub fn tolerate(&self, warnings: &[Message]) -> Result<()> {
        if self.deny && !warnings.is_empty() {
            let message = Message::error("--deny-warnings makes a warning an error");
            return Err(message
                .help("mend it, or allow it by name with --allow or a suite's `allow`")
                .into());
        }
        Ok(())
    }
}

/// What came of a [`Job`]. It borrows nothing from the model, which may be gone when it is reported.
pub struct Answer {
    pub finding: Finding,
    pub warnings: Vec<Message>,
    /// Lines for people, between the verdict and its evidence.
    pub remarks: Vec<String>,
    /// More keys for the JSON report.
    pub facts: serde_json::Map<String, serde_json::Value>,
    pub evidence: Option<Evidence>,
    /// The diagnostic files that were written.
    pub files: Vec<PathBuf>,
    /// Whether the evidence in them has no transition.
    pub files_are_empty: bool,
    pub statistics: Vec<BlockStatistics>,
    /// What `prob ... ?` asks for, each after the name of its state.
    pub probabilities: Vec<(String, evaluator::Probability)>,
    pub time: Duration,
}

#[derive(Clone)]
pub enum Finding {
    Verdict(bool),
    Unknown {
        stop: Stop,
        growing: Option<Box<Message>>,
    },
    /// No verdict, for a reason that is not a limit.
    Inconclusive(Box<Message>),
    Error(Box<Message>),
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
        Self {
            finding,
            warnings,
            remarks: Vec::new(),
            facts: serde_json::Map::new(),
            evidence: None,
            files: Vec::new(),
            files_are_empty: false,
            statistics: Vec::new(),
            probabilities: Vec::new(),
            time: Duration::ZERO,
        }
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

    pub fn status(&self, job: &Job) -> Status {
        match *self {
            Self::Verdict(verdict) if verdict == job.expected => Status::Success,
            Self::Verdict(_) => Status::Failure,
            Self::Unknown { .. } | Self::Inconclusive(_) => Status::Unknown,
            Self::Error(_) => Status::Error,
        }
    }
}

/// What follows the message of a panic.
pub fn internal_error() -> Message {
    Message::error("internal error")
        .help("this is a fault in evaluator: please report it, with the files that cause it")
}
