//! Arguments, reports and progress: all that prints or exits.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Args, Parser, Subcommand};
use evaluator::{CheckOptions, Error, Explain, Explicit, Limits, Lts, Message, ParseOptions};
use evaluator::{Property, ReadOptions, Result, Stage, Strategy, Syntax, Verdict};

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    model: Option<PathBuf>,
    #[command(flatten)]
    properties: Properties,
    #[arg(long)]
    internal: Option<String>,
    #[arg(long)]
    timeout: Option<f64>,
    #[arg(long, value_parser = ["auto", "dfs", "bfs", "a1", "a2", "acyclic"], default_value = "auto")]
    algorithm: String,
    #[arg(long)]
    stats: bool,
    #[arg(long)]
    diag: Option<PathBuf>,
}

#[derive(Args)]
struct Properties {
    files: Vec<PathBuf>,
    #[arg(short = 'e')]
    formulas: Vec<String>,
    #[arg(short = 'D')]
    constants: Vec<String>,
    #[arg(long, value_parser = ["strict", "cadp"], default_value = "strict")]
    syntax: String,
    #[arg(long)]
    cadp: bool,
}

#[derive(Subcommand)]
enum Command {
    Lint {
        #[command(flatten)]
        properties: Properties,
        #[arg(long, value_parser = ["hmlr", "pbes"])]
        emit: Option<String>,
    },
}

impl Properties {
    fn parse(&self) -> Result<Vec<Property>> {
        let constants = self.constants.iter().filter_map(|constant| constant.split_once('='));
        let options = ParseOptions {
            syntax: if self.cadp || self.syntax == "cadp" { Syntax::Cadp } else { Syntax::Strict },
            constants: constants.map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
        };
        let files = self.files.iter().map(|path| Property::read(path, &options));
        files.chain(self.formulas.iter().map(|text| Property::parse("-e", text, &options))).collect()
    }
}

/// Runs the command that the process was given.
pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    let cadp = arguments.properties.cadp;
    let worker = std::thread::Builder::new().stack_size(256 << 20).spawn(move || dispatch(arguments));
    let status = match worker.expect("a thread").join().expect("no panic") {
        Ok(status) => status,
        Err(Error::Stopped(_)) => {
            println!("UNKNOWN");
            3
        }
        Err(error) => {
            eprintln!("{error}");
            2
        }
    };
    ExitCode::from(if cadp { u8::from(status > 1) } else { status })
}

fn dispatch(arguments: Arguments) -> Result<u8> {
    if let Some(Command::Lint { properties, emit }) = &arguments.command {
        for property in properties.parse()? {
            property.warnings().iter().for_each(|warning| eprintln!("{warning}"));
            if let Some(stage) = emit {
                let stage = if stage == "hmlr" { Stage::Hmlr } else { Stage::Pbes };
                println!("{}", evaluator::emit(&property, stage)?);
            }
        }
        return Ok(0);
    }
    let deadline = arguments.timeout.map(|seconds| Instant::now() + Duration::from_secs_f64(seconds));
    let limits = Limits { deadline, ..Limits::default() };
    let properties = arguments.properties.parse()?;
    let mut reading = ReadOptions::default();
    (reading.internal, reading.limits) = (arguments.internal, limits.clone());
    let model = Explicit::read(&arguments.model.ok_or(Message::error("no model"))?, &reading)?;
    let strategy = match arguments.algorithm.as_str() {
        "dfs" => Strategy::DepthFirst,
        "bfs" => Strategy::BreadthFirst,
        "a1" => Strategy::A1,
        "a2" => Strategy::A2,
        "acyclic" => Strategy::Acyclic,
        _ => Strategy::Auto,
    };
    let explain = if arguments.diag.is_some() { Explain::Always } else { Explain::Failures };
    let mut status = 0;
    for property in properties {
        let options = CheckOptions { strategy, explain, limits: limits.clone() };
        let outcome = evaluator::check(&model, &property, &options)?;
        match outcome.verdict {
            Verdict::True => println!("TRUE"),
            Verdict::False => {
                println!("FALSE");
                status = 1;
            }
            Verdict::Unknown { stop, .. } => return Err(stop.into()),
            Verdict::Undefined { error, .. } => return Err(Error::Input(error)),
        }
        for (label, point) in outcome.diagnostic.iter().flat_map(|diagnostic| &diagnostic.trace.steps) {
            println!("  {:?} -> {}", model.labels().get(*label).text(), model.show_state(point.state));
        }
        if arguments.stats {
            eprintln!("{:#?}", outcome.statistics);
        }
    }
    Ok(status)
}
