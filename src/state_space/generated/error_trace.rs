//! The trace to a state whose successor function has an error, by breadth-first search from the initial states.
//!
//! The store keeps no predecessors, so a run without an error pays nothing for this. The search visits states in an
//! order that depends only on the model. So it reports the same error on any number of threads. Its cost is linear in
//! the states that the run had stored, plus [`UNRESTRICTED_STATES`].

use bit_set::BitSet;

use super::{Generated, Generator};
use crate::base::limits::Limits;
use crate::base::message::{Error, Message, Result};
use crate::state_space::walk::BATCH;
use crate::state_space::{
    LabelId, Lts, StateId, changes_text, label_text, real_run, shows_changes, state_text,
};

/// Once the search has met this many states, it visits only those that were stored before it began. Otherwise an
/// error that a depth-first run found at great depth would take a far larger breadth-first search.
const UNRESTRICTED_STATES: usize = 1 << 20;

/// How many steps are shown at each end of a long trace.
const SHOWN_STEPS: usize = 100;

/// A state in the queue, and how it was first reached.
#[derive(Clone, Copy)]
struct QueueEntry {
    state: StateId,
    /// The position of the previous state. An initial state has its own.
    parent: u32,
    label: LabelId,
}

impl<G: Generator> Generated<G> {
    /// What to report when a search has `met` an error.
    pub(super) fn with_trace(&self, met: Message, limits: &Limits) -> Message {
        match Self::once(&self.error_trace, limits, || Ok(self.nearest_error(limits)?.unwrap_or(met.clone())))
        {
            Ok(nearest) => nearest,
            Err(stop) => met.help(format!("the search for a trace that leads here was stopped: {stop}")),
        }
    }

    /// The first error that a breadth-first search meets, with its trace. Which error a parallel
    /// search meets first is a matter of timing; this one is not.
    fn nearest_error(&self, limits: &Limits) -> Result<Option<Message>> {
        let (stored, mut seen, mut queue) = (self.store.count(), BitSet::new(), Vec::new());
        for (state, parent) in self.initial_states_within(limits)?.into_iter().zip(0..) {
            seen.insert(state.index());
            queue.push(QueueEntry { state, parent, label: LabelId::default() });
        }
        let mut next = 0;
        while next < queue.len() {
            limits.poll(0)?;
            let states: Vec<StateId> = queue[next..].iter().take(BATCH).map(|visit| visit.state).collect();
            let outcome = self.expand(&states, &mut |transitions| {
                for step in transitions {
                    let is_allowed = queue.len() < UNRESTRICTED_STATES || step.target.index() < stored;
                    if is_allowed && seen.insert(step.target.index()) {
                        queue.push(QueueEntry { state: step.target, parent: next as u32, label: step.label });
                    }
                }
                next += 1;
            });
            match outcome {
                Ok(()) => {}
                Err(Error::Input(error)) if !self.store.is_full() => {
                    return Ok(Some(error.help(self.describe_path(&queue, next)?)));
                }
                Err(_) => break,
            }
        }
        Ok(None)
    }

    fn describe_path(&self, queue: &[QueueEntry], last: usize) -> Result<String> {
        let parent = |&at: &usize| Some(queue[at].parent as usize).filter(|&parent| parent != at);
        let mut path: Vec<QueueEntry> =
            std::iter::successors(Some(last), parent).map(|at| queue[at]).collect();
        path.reverse();
        if let Some(variables) = self.variables().filter(|variables| variables.is_reduced()) {
            let (start, steps) =
                real_run(self, variables, &Vec::from_iter(path.iter().map(|entry| entry.state)))?;
            path[0].state = start;
            path[1..]
                .iter_mut()
                .zip(steps)
                .for_each(|(entry, step)| (entry.label, entry.state) = (step.label, step.target));
        }
        let steps = path.len() - 1;
        let mut text = match steps {
            0 => "this happens in an initial state:".to_owned(),
            1 => "this happens after 1 step:".to_owned(),
            _ => format!("this happens after {steps} steps:"),
        };
        for (number, &entry @ QueueEntry { state, .. }) in path.iter().enumerate() {
            if number == 0 {
                text += &format!("\n   start  {}", state_text(self, state));
            } else if number <= SHOWN_STEPS || steps - number < SHOWN_STEPS {
                let source = path[number - 1].state;
                text += format!("\n{number:>8}  {}", self.describe_step(source, entry)).trim_end();
            } else if number == SHOWN_STEPS + 1 {
                text += "\n     ...";
            }
        }
        let end = path[steps].state;
        if steps > 0 && shows_changes(self, end) {
            text += &format!("\n     end  {}", state_text(self, end));
        }
        Ok(text)
    }

    /// The label, and what the step changes or else its target.
    fn describe_step(&self, source: StateId, QueueEntry { state, label, .. }: QueueEntry) -> String {
        let quoted = format!("\"{}\"", self.labels().get(label).text());
        let effect = match shows_changes(self, state) {
            true => changes_text(&self.changes(source, state)),
            false => self.show_state(state),
        };
        format!("{}  {effect}", label_text(&quoted, &(self as &dyn Lts).origin(source, label, state)))
    }
}
