//! How much of a generated model its checks have seen: the states behind a `TRUE`, and the actions that never fire.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use evaluator::lts::unfired_actions;
use evaluator::text::{counted, printable};
use evaluator::{Limits, Lts, Message, Outcome, Verdict};

use super::ParsedJob;
use crate::cli::answer::Loads;
use crate::cli::inputs::ModelSource;
use crate::cli::process::terminal;

pub struct Coverage<'a> {
    source: &'a ModelSource,
    model: &'a dyn Lts,
    tasks: &'a [ParsedJob],
    some_holds: AtomicBool,
    /// What several workers store together. A few states are with more than one of them.
    shared_states: AtomicU64,
    /// The warnings, once a check has seen every state.
    unfired: OnceLock<Vec<Message>>,
}

impl<'a> Coverage<'a> {
    pub fn new(source: &'a ModelSource, model: &'a dyn Lts, tasks: &'a [ParsedJob]) -> Self {
        let (some_holds, shared_states, unfired) = Default::default();
        Self { source, model, tasks, some_holds, shared_states, unfired }
    }

    /// Notes the `outcome` of a check, and returns its warnings about actions that never fire.
    pub fn record(&self, outcome: &Outcome, loads: &Loads, limits: &Limits) -> Vec<Message> {
        self.shared_states.store(loads.iter().map(|(_, load)| load.states).sum(), Relaxed);
        self.some_holds.fetch_or(matches!(outcome.verdict, Verdict::True), Relaxed);
        let warnings = || self.unfired.get_or_init(|| self.warnings(limits)).clone();
        if outcome.is_exhaustive { warnings() } else { Vec::new() }
    }

    /// An action may be switched off by a parameter, and a property may be there to forbid it.
    fn warnings(&self, limits: &Limits) -> Vec<Message> {
        let instance = self.model.variables().map(|variables| variables.declarations());
        let automaton = self.source.automaton().ok().flatten().zip(instance);
        let settings = self.source.parameters().into_iter().map(|(name, value)| format!("{name}={value}"));
        let settings = settings.collect::<Vec<_>>().join(", ");
        let with = if settings.is_empty() { settings } else { format!(" with {settings}") };
        let warning = |name: String| {
            let title = format!("the action `{name}` of {} never fires{with}", self.source.name());
            let warning = Message::warning("unfired-action", title)
                .help("no reachable state enables it, so the verdict says nothing of it")
                .help("if that is meant, `--allow unfired-action` drops this warning");
            match automaton {
                Some((automaton, instance)) => Some(warning.at(automaton.action_in_use(&name, instance)?)),
                None => Some(warning),
            }
        };
        let mut names = unfired_actions(self.model, None, limits).unwrap_or_default();
        names.retain(|name| !self.tasks.iter().any(|task| task.property.mentions(name, instance)));
        names.into_iter().filter_map(warning).collect()
    }

    /// At a terminal, says how many states the properties that hold rest on.
    pub fn tell(&self) {
        if let Some(states) = self.model.stored_states()
            && self.some_holds.load(Relaxed)
            && io::stderr().is_terminal()
        {
            let states = match self.shared_states.load(Relaxed) {
                0 => counted(states as u64, "state"),
                shared => format!("about {}", counted(shared, "state")),
            };
            let name = self.source.name();
            terminal::eprint(&printable(&match self.unfired.get() {
                Some(_) => format!("note: TRUE rests on {states}, which is all that {name} can reach"),
                None => format!("note: TRUE rests on a search that met {states} of {name}"),
            }));
        }
    }
}
