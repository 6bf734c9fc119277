//! `evaluator prove`, and the engine behind it.

use std::io::{self, IsTerminal, Write};

use evaluator::automaton::{self, Model};
use evaluator::diagnostic::export::{counted, printable};
use evaluator::prove::{Conclusion, Flaw, Open, Options, Proof, Theorem};
use evaluator::{Error, Explain, Message, Result, Syntax};
use serde_json::json;

use crate::cli::arguments::Prove;
use crate::cli::engine::{Assignment, Engine};
use crate::cli::job::{Answer, Finding, Job, PropertyRequest, PropertySource};
use crate::cli::model::ModelSource;
use crate::cli::output::{Inputs, Output};
use crate::cli::process::{Session, Status, Unit, terminal};
use crate::cli::report::{self, Style};
use crate::cli::{files, runner};

const PROMPT: &str = "prove> ";

pub fn prove(options: Prove, session: &Session) -> Result<Status> {
    let Prove { model, constants, proving, reporting, warnings, .. } = options;
    let source = PropertySource::Invariants;
    let job = Job {
        name: source.name(),
        engine: Engine::Prove,
        proving,
        model: ModelSource::new(&model, None, Vec::new(), &constants),
        property: PropertyRequest { source, syntax: Syntax::default(), constants, warnings },
        expected: true,
        explain: if reporting.witness { Explain::Always } else { Explain::Failures },
        timeout: None,
        origin: None,
    };
    runner::run(vec![job], None, Style::Verdicts, &reporting, session)
}

impl Assignment<'_> {
    /// Proves the invariants of the job's model.
    pub fn prove(&self, answer: &mut Answer) -> Result<Finding> {
        let job = self.job;
        let model = read(job)?;
        let inputs = Inputs::new(job.model.files());
        let export = job.proving.smtlib.as_ref().map(|path| Output::prepare(path, &inputs)).transpose()?;
        let options =
            Options { constants: job.model.parameters(), limits: self.limits.clone(), ..Options::default() };
        let mut proof = Proof::new(model, &options)?;
        let proving = || self.session.begin(&format!("proving {}", job.model.name()), Unit::Nothing);
        if job.proving.interactive {
            self.session.begin("", Unit::Nothing);
            converse(&mut proof)?;
            proving();
        } else {
            proving();
            proof.follow_section(&mut |_, _| {})?;
        }
        let (finding, queries) = match proof.conclude()? {
            Conclusion::Refuted(flaw) => return self.refute(*flaw, answer),
            Conclusion::Proved(theorem) => {
                describe_theorem(&theorem, job, answer);
                (Finding::Verdict(true), theorem.smtlib)
            }
            Conclusion::Unknown(open) => {
                let queries = open.iter().filter_map(|open| open.smtlib.clone()).collect();
                (leave_open(&open, answer), queries)
            }
        };
        if let Some(export) = export {
            export.write(|file| Ok(file.write_all(queries.join("(reset)\n").as_bytes())?))?;
            answer.files.push(export.path);
        }
        Ok(finding)
    }

    fn refute(&self, flaw: Flaw, answer: &mut Answer) -> Result<Finding> {
        match flaw {
            Flaw::Broken { run, invariant, place } => {
                let settings = answer.note_instance(&run).map(|settings| format!(" with {settings}"));
                if self.job.explain != Explain::Never {
                    answer.remarks.push(format!("`{invariant}` fails{}", settings.unwrap_or_default()));
                    self.explain(false, &run.diagnostic(place), &run, answer)?;
                }
                answer.facts.insert("invariant".to_owned(), invariant.into());
                Ok(Finding::Verdict(false))
            }
            Flaw::Failed { run, mut error } => {
                if let (Some(run), Some(place)) = (run, error.location.clone()) {
                    error.help.extend(answer.note_instance(&run).map(|settings| format!("here {settings}")));
                    answer.evidence = self.report.evidence(&run.diagnostic(place).trace, &run, None);
                }
                Err(Error::Input(error))
            }
        }
    }
}

/// Each obligation is told like a warning, and the reason for the verdict counts them.
fn leave_open(open: &[Open], answer: &mut Answer) -> Finding {
    let messages: Vec<Message> = open.iter().map(|open| open.message.clone()).collect();
    answer
        .facts
        .insert("open".to_owned(), json!(messages.iter().map(report::json::message).collect::<Vec<_>>()));
    answer.warnings.extend(messages);
    let title = format!(
        "{} left open, and small instances have no counterexample",
        counted(open.len() as u64, "obligation")
    );
    let advice = "add a `lemma` to the model's `proof` section, or try one with --interactive";
    Finding::Inconclusive(Box::new(Message::warning("unproved", title).help(advice)))
}

fn read(job: &Job) -> Result<Model> {
    let (path, name) = (&job.model.path, job.model.name());
    files::require(path, "model").map_err(Error::Input)?;
    let refusal = if files::extension(path) != automaton::EXTENSION {
        Message::error(format!("`prove` reads .plts automata, and `{name}` is not one"))
            .help("a finite model needs no proof: `evaluator MODEL PROPERTY`")
    } else if job.model.is_relabelled() || !matches!(job.property.source, PropertySource::Invariants) {
        Message::error("`prove` takes no formula, and does not hide or rename actions")
            .help("write the claim as `invariant NAME is CONDITION` in the model")
    } else {
        let model = Model::read(path)?;
        if !model.invariants.is_empty() {
            return Ok(model);
        }
        Message::error(format!("`{name}` has no invariant to prove"))
            .help("add `invariant NAME is CONDITION`; with `true` as the condition, only run-time errors are ruled out")
    };
    Err(refusal.into())
}

/// Shows the proof section at work, and then takes commands from standard input. A final `\` continues a line.
fn converse(proof: &mut Proof) -> Result<()> {
    let say = |text: &str| text.lines().for_each(|line| terminal::print(&printable(line)));
    proof.follow_section(&mut |command, reply| say(&format!("{PROMPT}{command}\n{reply}")))?;
    let (is_typed, mut command) = (io::stdin().is_terminal(), String::new());
    let mut lines = io::stdin().lines();
    loop {
        if is_typed {
            terminal::print_exactly(if command.is_empty() { PROMPT } else { "     > " }.as_bytes());
        }
        let line = lines
            .next()
            .transpose()
            .map_err(|error| Message::error(format!("cannot read a command: {error}")))?;
        command += line.as_deref().unwrap_or_default().trim_start_matches('\u{feff}').trim_end();
        if command.ends_with('\\') {
            command.replace_range(command.len() - 1.., " ");
            continue;
        } else if command.trim() == "qed" || (line.is_none() && command.is_empty()) {
            return Ok(());
        } else if !is_typed && !command.is_empty() {
            say(&format!("{PROMPT}{command}"));
        }
        match proof.command(&std::mem::take(&mut command)) {
            Ok(reply) => say(&reply),
            Err(Error::Input(message)) => terminal::tell(&message),
            Err(stop) => return Err(stop),
        }
    }
}

fn describe_theorem(theorem: &Theorem, job: &Job, answer: &mut Answer) {
    let Theorem { assumptions, invariants, lemmas, .. } = theorem;
    answer.facts.insert(
        "certificate".to_owned(),
        json!({"assumptions": assumptions, "invariants": invariants, "lemmas": lemmas}),
    );
    let is_wanted = job.explain == Explain::Always;
    if job.origin.is_some() && !is_wanted {
        return;
    }
    let scope =
        if assumptions.is_empty() { String::new() } else { format!(" where {}", assumptions.join(", ")) };
    let means = counted(lemmas.len() as u64, "lemma");
    answer.remarks.push(format!("Proved {} for all instances{scope}, with {means}", invariants.join(", ")));
    if is_wanted {
        answer.remarks.extend(lemmas.iter().map(|lemma| format!("  always  {lemma}")));
    }
}
