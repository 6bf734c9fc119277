//! `evaluator cover`, and the engine behind it.

use clap::ArgMatches;
use evaluator::automaton::{self, Model};
use evaluator::cover::{self, Claim, Counterexample, Format, Imported, Proof, Verdict};
use evaluator::diagnostic::export::counted;
use evaluator::{Error, Explain, Message, Property, Result};
use serde_json::{Map, json};

use crate::cli::arguments::Cover;
use crate::cli::engine::{Assignment, Engine};
use crate::cli::job::{Answer, Finding, Job, PropertySource};
use crate::cli::model::ModelSource;
use crate::cli::process::{Session, Status, Unit};
use crate::cli::report::Style;
use crate::cli::{files, runner};

pub fn cover(options: &Cover, matches: &ArgMatches, session: &Session) -> Result<Status> {
    let model = ModelSource::new(&options.model, None, Vec::new(), &options.properties.constants);
    let mut sources = options.properties.sources(matches);
    if sources.is_empty() {
        sources.push(PropertySource::Invariants);
    }
    let job = |source: PropertySource| Job {
        name: source.name(),
        engine: Engine::Cover,
        proving: Default::default(),
        model: model.clone(),
        property: options.properties.request(source, &options.warnings),
        expected: true,
        explain: if options.reporting.witness { Explain::Always } else { Explain::Failures },
        timeout: None,
        origin: None,
    };
    runner::run(sources.into_iter().map(job).collect(), None, Style::Verdicts, &options.reporting, session)
}

impl Assignment<'_> {
    /// Decides the job's property, or else its model's invariants, for all sizes.
    pub fn cover(&self, property: Option<&Property>, answer: &mut Answer) -> Result<Finding> {
        let job = self.job;
        self.session.begin(&format!("reading {}", job.model.name()), Unit::Nothing);
        let Imported { model, warnings } = read(&job.model)?;
        self.warn(warnings, answer)?;
        if property.is_none() && model.invariants.is_empty() {
            return Err(Message::error(format!(
                "`{}` has no invariant, and no property is given",
                job.model.name()
            ))
            .help("add `invariant NAME is CONDITION` to the model, or give a formula `[ R ] false` with -e")
            .into());
        }
        let claim = property.map_or(Claim::Invariants(&model.invariants), Claim::Property);
        self.session.begin(&format!("covering {}", job.name), Unit::Elements);
        match cover::cover(&model, claim, &job.model.parameters(), &self.limits)? {
            Verdict::True(proof) => {
                self.warn(proof.warnings.clone(), answer)?;
                describe_proof(&proof, job, answer);
                Ok(Finding::Verdict(true))
            }
            Verdict::False(counterexample) => {
                if job.explain != Explain::Never {
                    describe_size(&counterexample, answer);
                    self.explain(false, &counterexample.diagnostic, &counterexample.run, answer)?;
                }
                Ok(Finding::Verdict(false))
            }
            Verdict::Undefined(error, path) => {
                answer.evidence = self.report.evidence(&path.diagnostic.trace, &path.run, None);
                Err(Error::Input(error))
            }
            Verdict::Unknown(reason) => Ok(Finding::Inconclusive(reason)),
        }
    }
}

fn read(source: &ModelSource) -> Result<Imported> {
    let path = &source.path;
    files::require(path, "model").map_err(Error::Input)?;
    if source.is_relabelled() {
        return Err(Message::error("`cover` does not hide or rename actions")
            .help("remove `hide`, `rename` and `internal`, and write `hidden action` in the model")
            .into());
    }
    match Format::of(path) {
        Some(format) => format.read(path),
        None if files::extension(path) == automaton::EXTENSION => {
            Ok(Imported { model: Model::read(path)?, warnings: Vec::new() })
        }
        None => Err(Message::error(format!("`cover` does not read `{}`", source.name()))
            .help("it reads .plts automata, .spec nets and .scm channel systems, and the model comes first")
            .help("a finite model needs no `cover`: `evaluator MODEL PROPERTY`")
            .into()),
    }
}

fn describe_proof(proof: &Proof, job: &Job, answer: &mut Answer) {
    let Proof { parameters, constraints, basis, bounds, .. } = proof;
    let value = |value: &Option<_>| value.as_ref().map(ToString::to_string);
    let values: Map<_, _> =
        parameters.iter().map(|(name, fixed)| (name.clone(), json!(value(fixed)))).collect();
    answer.facts.insert("parameters".to_owned(), values.into());
    answer.facts.insert("certificate".to_owned(), json!({"basis": basis, "bounds": bounds}));
    let is_wanted = job.explain == Explain::Always;
    if job.origin.is_some() && !is_wanted {
        return;
    }
    let scope = parameters.iter().map(|(name, fixed)| match fixed {
        Some(value) => format!("{name} = {value}"),
        None => format!("any {name}"),
    });
    let scope = if parameters.is_empty() {
        String::new()
    } else {
        format!(" for {}", scope.collect::<Vec<_>>().join(", "))
    };
    let scope = constraints.iter().fold(scope, |scope, constraint| format!("{scope} where {constraint}"));
    let (elements, sums) = (counted(basis.len() as u64, "element"), counted(bounds.len() as u64, "bound"));
    answer.remarks.push(format!("Proved{scope}: a basis of {elements} and {sums}, checked"));
    if is_wanted {
        answer.remarks.extend(basis.iter().map(|element| format!("  never   {element}")));
        answer.remarks.extend(bounds.iter().map(|bound| format!("  always  {bound}")));
    }
}

/// Says which instance the counterexample is a run of.
fn describe_size(counterexample: &Counterexample, answer: &mut Answer) {
    let settings = answer.note_instance(&counterexample.run);
    answer.remarks.extend(settings.map(|settings| format!("Fails with {settings}")));
}
