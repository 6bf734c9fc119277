//! The main command and `test`: two ways to list jobs.

use std::path::Path;

use clap::{ArgMatches, CommandFactory};
use evaluator::{Claim, Explain, Message, Result};

use crate::cli::arguments::{Arguments, Check, Dialect, Test};
use crate::cli::engine::Engine;
use crate::cli::job::{Job, PropertySource};
use crate::cli::model::ModelSource;
use crate::cli::process::{Session, Status};
use crate::cli::report::Style;
use crate::cli::{files, model, runner, suite};

const USAGE: &str = "the model comes first: `evaluator MODEL.aut PROPERTY.mcl`";

pub fn check(mut options: Check, matches: &ArgMatches, session: &Session) -> Result<Status> {
    if options.cadp {
        options.properties.syntax = Dialect::Cadp;
    }
    let path = options.model.as_deref().ok_or_else(|| Message::error("no model is given").help(USAGE))?;
    let model = options.labels.model(path, &options.properties.constants, matches);
    let sources = options.properties.sources(matches);
    diagnose_slips(&model.path, &sources)?;
    let sources = if sources.is_empty() { own_properties(&model)? } else { sources };
    let reporting = &options.reporting;
    let job = |source: PropertySource| Job {
        name: source.name(),
        engine: Engine::Check,
        proving: Default::default(),
        model: model.clone(),
        property: options.properties.request(source, &options.warnings),
        expected: true,
        explain: match (reporting.witness || !reporting.diag.is_empty(), options.cadp) {
            (true, _) => Explain::Always,
            (false, true) => Explain::Never,
            (false, false) => Explain::Failures,
        },
        timeout: None,
        origin: None,
    };
    let style = if options.cadp { Style::Cadp } else { Style::Verdicts };
    runner::run(sources.into_iter().map(job).collect(), None, style, reporting, session)
}

/// What is checked if no property is given: that an automaton keeps each invariant, and has no deadlock.
fn own_properties(source: &ModelSource) -> Result<Vec<PropertySource>> {
    let instance = source.instance()?.ok_or_else(|| {
        Message::error("no property is given")
            .help("name an .mcl file, or give a formula: -e '[ true* ] < true > true' means \"no deadlock\"")
            .help(format!("`evaluator info {}` describes the model", source.path.display()))
    })?;
    let model = instance.model();
    Ok(Claim::all(model).map(|claim| PropertySource::Claim(claim, claim.name(model).to_owned())).collect())
}

pub fn test(options: Test, session: &Session) -> Result<Status> {
    let path =
        if options.suite.is_dir() { options.suite.join("evaluator.toml") } else { options.suite.clone() };
    runner::run(suite::read(&path, &options)?, Some(&path), Style::Suite, &options.reporting, session)
}

/// Fails if what stands in the place of the model is a property, a suite or a command.
fn diagnose_slips(first: &Path, rest: &[PropertySource]) -> Result<()> {
    let name = first.display().to_string();
    let extension = files::extension(files::completed(first, &["mcl", "ltl"]));
    if matches!(extension.as_str(), "mcl" | "ltl" | "mcf") {
        let model = rest.iter().filter_map(PropertySource::path).find(|path| model::is_named_like_one(path));
        let advice = match model {
            Some(model) => format!("the model comes first: `evaluator {} {name}`", model.display()),
            None => format!("{USAGE}; `evaluator lint {name}` needs none"),
        };
        return Err(Message::error(format!("`{name}` is a property, where the model is expected"))
            .help(advice)
            .into());
    }
    if evaluator::cover::Format::of(first).is_some() {
        let message = Message::error(format!("`{name}` has unboundedly many states, and its own bad ones"));
        return Err(message.help(format!("decide it with `evaluator cover {name}`")).into());
    }
    if extension == "toml" {
        let message = Message::error(format!("`{name}` is a suite, where the model is expected"));
        return Err(message.help(format!("run it with `evaluator test {name}`")).into());
    }
    if extension.is_empty() && name != "-" && (first.is_dir() || !first.exists()) {
        let arguments = Arguments::command();
        let commands = || arguments.get_subcommands().map(|command| command.get_name().to_owned());
        if let Some(command) =
            commands().find(|command| *command == name).or_else(|| files::nearest(&name, commands()))
        {
            let message = Message::error(format!("cannot find the model `{name}`"));
            return Err(message
                .help(format!("did you mean `evaluator {command} ...`? A command comes before all options"))
                .into());
        }
    }
    Ok(())
}
