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
    LabelId, Lts, StateId, Transition, changes_text, label_text, real_run, shows_changes, state_text,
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
            Err(stop) => without_path(met, &stop),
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
                    let parent = |&at: &usize| Some(queue[at].parent as usize).filter(|&parent| parent != at);
                    let step = |at: usize| Transition { label: queue[at].label, target: queue[at].state };
                    let mut path: Vec<_> = std::iter::successors(Some(next), parent).map(step).collect();
                    path.reverse();
                    return with_path(*error, self, path[0].target, path.split_off(1)).map(Some);
                }
                Err(_) => break,
            }
        }
        Ok(None)
    }
}

/// `error`, with the reason why it has no trace.
pub(crate) fn without_path(error: Message, stop: &Error) -> Message {
    error.help(format!("the search for a trace that leads here was stopped: {stop}"))
}

/// `error`, with the `steps` that lead from `start` to the state that has it.
pub(crate) fn with_path(
    error: Message,
    model: &dyn Lts,
    mut start: StateId,
    mut steps: Vec<Transition>,
) -> Result<Message> {
    let states = |start, steps: &[Transition]| {
        Vec::from_iter(std::iter::once(start).chain(steps.iter().map(|step| step.target)))
    };
    if let Some(variables) = model.variables().filter(|variables| variables.is_reduced()) {
        (start, steps) = real_run(model, variables, &states(start, &steps))?;
    }
    let mut text = match steps.len() {
        0 => "this happens in an initial state:".to_owned(),
        1 => "this happens after 1 step:".to_owned(),
        count => format!("this happens after {count} steps:"),
    };
    text += &format!("\n   start  {}", state_text(model, start));
    for ((source, &step), number) in states(start, &steps).into_iter().zip(&steps).zip(1..) {
        if number <= SHOWN_STEPS || steps.len() - number < SHOWN_STEPS {
            text += format!("\n{number:>8}  {}", describe_step(model, source, step)).trim_end();
        } else if number == SHOWN_STEPS + 1 {
            text += "\n     ...";
        }
    }
    if let Some(last) = steps.last().filter(|last| shows_changes(model, last.target)) {
        text += &format!("\n     end  {}", state_text(model, last.target));
    }
    Ok(error.help(text))
}

/// The label, and what the step changes or else its target.
fn describe_step(model: &dyn Lts, source: StateId, Transition { label, target }: Transition) -> String {
    let quoted = format!("\"{}\"", model.labels().get(label).text());
    let effect = match shows_changes(model, target) {
        true => changes_text(&model.changes(source, target)),
        false => model.show_state(target),
    };
    format!("{}  {effect}", label_text(&quoted, &model.origin(source, label, target)))
}
