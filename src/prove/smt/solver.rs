//! z3 as a child process.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use hashbrown::HashMap;

use super::{Query, Term};
use crate::{Limits, Message, Result};

/// What the solver echoes after each answer.
const END: &str = "end-of-answer";

/// How much a query may cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// For a shortcut, when there is another way.
    Peek,
    /// For a guess, of which there are many.
    Glance,
    /// For what the user claims.
    Full,
}

impl Effort {
    /// The settings to try in turn. They count the solver's steps, so a busy machine gives the same answers.
    fn attempts(self) -> &'static [Attempt] {
        const fn attempt(steps: u32, matching: bool) -> Attempt {
            Attempt { steps, matching }
        }
        const LADDER: [Attempt; 5] = [
            attempt(60_000, true),
            attempt(400_000, true),
            attempt(200_000, false),
            attempt(2_000_000, true),
            attempt(2_000_000, false),
        ];
        match self {
            Self::Peek => &LADDER[..1],
            Self::Glance => &LADDER[..3],
            Self::Full => &LADDER,
        }
    }
}

struct Attempt {
    steps: u32,
    /// Whether quantifiers are instantiated by matching as well as from models. Matching can run away.
    matching: bool,
}

impl Attempt {
    /// Some of the solver's loops count no steps.
    fn patience(&self) -> Duration {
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

pub struct Solver {
    program: PathBuf,
    limits: Limits,
    process: Option<Process>,
    /// By the text of the query, with the number of attempts that were made.
    replies: HashMap<String, (usize, Reply)>,
}

struct Process {
    child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The version of the z3 that `program` starts, or how to install one.
pub fn solver_version(program: &Path) -> Result<String> {
    let mut solver = Solver::new(program, &Limits::default());
    let answer = solver.ask("(get-info :version)", Duration::from_secs(30))?.unwrap_or_default();
    match answer.split('"').collect::<Vec<_>>()[..] {
        ["(:version ", version, _] => Ok(version.to_owned()),
        _ => Err(unusable(program, "it does not answer in SMT-LIB").into()),
    }
}

fn unusable(program: &Path, cause: impl std::fmt::Display) -> Message {
    Message::error(format!("`prove` needs the solver z3, and cannot run `{}`: {cause}", program.display()))
        .help("install it with `apt install z3` or `brew install z3`")
        .help("if it is not on the PATH, give its path in the variable EVALUATOR_Z3")
}

impl Solver {
    /// The process starts with the first query.
    pub fn new(program: &Path, limits: &Limits) -> Self {
        Self { program: program.to_owned(), limits: limits.clone(), process: None, replies: HashMap::new() }
    }

    pub fn check(&mut self, query: &Query, effort: Effort) -> Result<Reply> {
        if query.is_trivial() {
            return Ok(Reply::Refuted(Vec::new()));
        }
        let text = query.to_string();
        let known = self.replies.get(&text).filter(|_| query.observed.is_empty());
        let tried = match known {
            Some(&(tried, Reply::Undecided)) => tried,
            Some((_, reply)) => return Ok(reply.clone()),
            None => 0,
        };
        let mut reply = Reply::Undecided;
        for attempt in effort.attempts().iter().skip(tried) {
            reply = self.attempt(query, &text, attempt)?;
            if reply != Reply::Undecided {
                break;
            }
        }
        self.replies.insert(text, (tried.max(effort.attempts().len()), reply.clone()));
        Ok(reply)
    }

    fn attempt(&mut self, query: &Query, text: &str, attempt: &Attempt) -> Result<Reply> {
        let Attempt { steps, matching } = attempt;
        let script = format!(
            "(reset)(set-option :produce-unsat-cores true)(set-option :smt.ematching {matching})\
             (set-option :rlimit {steps})\n{text}(set-option :rlimit 0)"
        );
        let patience = attempt.patience();
        let reply = match self.ask(&script, patience)?.as_deref() {
            Some("unsat") => self.ask("(get-unsat-core)", patience)?.map(|core| {
                let numbers = core.split([' ', ')']).filter_map(|name| name.split_once('-')?.1.parse().ok());
                Reply::Refuted(numbers.collect())
            }),
            Some("sat") => self.values(&query.observed, patience)?.map(Reply::Satisfied),
            Some(answer) if !answer.ends_with("unknown") && !answer.contains("resource limit") => {
                return Err(unusable(&self.program, format!("it answers `{answer}`")).into());
            }
            _ => None,
        };
        Ok(reply.unwrap_or(Reply::Undecided))
    }

    fn values(&mut self, terms: &[Term], patience: Duration) -> Result<Option<Vec<i128>>> {
        let script: String = terms.iter().map(|term| format!("(eval {term} :completion true)\n")).collect();
        let Some(answer) = self.ask(&script, patience)? else { return Ok(None) };
        let answer = answer.replace("(- ", "-").replace(')', "").replace("true", "1").replace("false", "0");
        let values: Option<Vec<i128>> = answer.split_whitespace().map(|word| word.parse().ok()).collect();
        Ok(values.filter(|values| values.len() == terms.len()))
    }

    /// All that the solver prints for `script`, on one line. If it dies or outlasts `patience`, nothing.
    fn ask(&mut self, script: &str, patience: Duration) -> Result<Option<String>> {
        let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
        if process.input.write_all(format!("{script}\n(echo \"{END}\")\n").as_bytes()).is_err() {
            return Ok(None);
        }
        let (start, mut answer) = (Instant::now(), Vec::new());
        while start.elapsed() < patience {
            self.limits.poll(0)?;
            match process.lines.recv_timeout(Duration::from_millis(20)) {
                Ok(line) if line.trim_matches('"') == END => {
                    self.process = Some(process);
                    return Ok(Some(answer.join(" ")));
                }
                Ok(line) => answer.push(line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        Ok(None)
    }

    fn start(&self) -> Result<Process> {
        let megabytes = (self.limits.memory_limit() >> 20).clamp(64, 1 << 20);
        let mut child = Command::new(&self.program)
            .args(["-smt2", "-in", &format!("-memory:{megabytes}")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| unusable(&self.program, error))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        // A thread reads, so that waiting for an answer can end at a limit.
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(|line| line.ok()).try_for_each(|line| sender.send(line))
        });
        Ok(Process { child, input, lines })
    }
}
