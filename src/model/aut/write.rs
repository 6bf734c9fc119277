//! Writing a model as an `.aut` file.

use std::io::Write;
use std::ops::Range;

use bit_set::BitSet;

use super::ChoiceLines;
use crate::base::limits::Limits;
use crate::base::message::{Error, Message, Result};
use crate::state_space::walk::{BATCH, Poller, Reachable};
use crate::state_space::{Labels, Lts, StateId, Transition, initial_distribution};

/// About how many bytes of text make a job for one thread.
const JOB_BYTES: usize = 1 << 18;

/// How many jobs each thread formats while the text of those before them is written.
const JOBS_AT_ONCE: usize = 8;

/// About how many bytes a line has besides its label.
const BYTES_PER_LINE: usize = 24;

/// Writes the reachable part of `model`, with its states numbered from 0 in breadth-first order.
///
/// The format allows one initial state, or an initial distribution. If the model has several initial states and no
/// distribution, state 0 is a new state with an internal step to each of them.
///
/// In a file without `i`, readers take `tau` as internal. So if a visible `tau` would read back as internal, an
/// unreachable state with an internal loop is added. The same is done for the visible `i` of an `.lts` file. The result
/// of a reduction keeps its size instead, if the user named its internal action.
pub fn write_aut(model: &dyn Lts, output: &mut dyn Write, limits: &Limits) -> Result<()> {
    let labels = model.labels();
    let mut lines = labels.has_choices().then(|| ChoiceLines::new(labels));
    let (reachable, tallies) = Reachable::explore::<Tally<'_>>(
        model,
        usize::MAX,
        limits,
        |tally, position, steps| tally.add(labels, position, steps),
        |_| {},
    )?;
    let (visited, line_count) =
        (reachable.states.len(), tallies.iter().map(|tally| tally.lines).sum::<usize>());
    let shows_choices = tallies.iter().any(|tally| tally.shows_choices);
    // The first state of each job, and the end of the last.
    let mut bounds: Vec<usize> =
        tallies.iter().flat_map(|tally| &tally.bounds).copied().chain([0, visited]).collect();
    bounds.sort_unstable();
    let used: BitSet = tallies.iter().flat_map(|tally| &tally.used).collect();
    let distribution = initial_distribution(model);
    let roots = usize::from(reachable.initial != 1 && distribution.is_none());
    let root_steps = roots * reachable.initial;
    let keeps_size =
        labels.internal().is_named_by_user() && model.as_explicit().is_some_and(|model| model.is_minimal);
    let extra_loops = usize::from(root_steps == 0 && !keeps_size && labels.missing_internal(&used).is_some());
    let (transitions, states) = (line_count + root_steps + extra_loops, visited + roots + extra_loops);
    let middle = |label: &str| format!(", \"{label}\", ");
    let middles = labels.iter().map(|(_, label)| middle(label.text())).collect();
    let body = AutBody { model, reachable, roots, middles, limits };
    let initial = match distribution {
        Some(distribution) => ChoiceLines::initial(&distribution, shows_choices, |state| body.number(state)),
        None => ChoiceLines::initial(&[(StateId(0), 1.0)], shows_choices || lines.is_none(), StateId::index),
    };
    let mut text = format!("des ({initial}, {transitions}, {states})\n").into_bytes();
    let internal = middle(labels.internal().name());
    (1..=root_steps).for_each(|target| push_line(&mut text, "0", &internal, target));

    let failed = |error| Error::from(Message::error(format!("cannot write the model: {error}")));
    let mut write = |text: &[u8]| output.write_all(text).map_err(failed);
    let jobs: Vec<Range<usize>> = bounds.windows(2).map(|bounds| bounds[0]..bounds[1]).collect();
    if jobs.len() > 1 && lines.is_none() {
        write(&std::mem::take(&mut text))?;
        body.write_in_parallel(&jobs, &mut write)?;
    } else {
        for states in jobs {
            body.format(states, lines.as_mut(), &mut text)?;
            write(&text)?;
            text.clear();
        }
    }
    if extra_loops > 0 {
        push_line(&mut text, &(states - 1).to_string(), &internal, states - 1);
    }
    write(&text)?;
    output.flush().map_err(failed)
}

/// What must be known of the lines before the first is written.
#[derive(Default)]
struct Tally<'a> {
    /// The labels that occur.
    used: BitSet,
    lines: usize,
    choices: Option<ChoiceLines<'a>>,
    shows_choices: bool,
    /// The positions of the states that start a job, and the bytes since the last of them.
    bounds: Vec<usize>,
    bytes: usize,
}

impl<'a> Tally<'a> {
    fn add(&mut self, labels: &'a Labels, position: usize, steps: &[Transition]) {
        for step in steps {
            self.used.insert(step.label.index());
            self.bytes += BYTES_PER_LINE + labels.get(step.label).text().len();
        }
        if self.bytes >= JOB_BYTES {
            self.bytes = 0;
            self.bounds.push(position + 1);
        }
        let count = match labels.has_choices() {
            true => self.choices.get_or_insert_with(|| ChoiceLines::new(labels)).of(steps).len(),
            false => steps.len(),
        };
        (self.lines, self.shows_choices) = (self.lines + count, self.shows_choices || count < steps.len());
    }
}

/// The lines for the transitions of a model.
struct AutBody<'a> {
    model: &'a dyn Lts,
    reachable: Reachable,
    /// How many states of the file come before the model's.
    roots: usize,
    /// By label, the text between the source and the target.
    middles: Vec<String>,
    limits: &'a Limits,
}

impl<'a> AutBody<'a> {
    #[inline]
    fn number(&self, state: StateId) -> usize {
        self.reachable.position(state) + self.roots
    }

    /// Only the calling thread writes, while the others format the next `jobs`.
    fn write_in_parallel(
        &self,
        jobs: &[Range<usize>],
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let at_once = JOBS_AT_ONCE * rayon::current_num_threads();
        let [mut ready, mut next] = [(); 2].map(|()| vec![(Vec::new(), Ok(())); at_once]);
        for jobs in jobs.chunks(at_once).chain([&[][..]]) {
            rayon::in_place_scope(|scope| {
                for (states, (text, outcome)) in jobs.iter().zip(&mut next) {
                    scope.spawn(move |_| *outcome = self.format(states.clone(), None, text));
                }
                ready.iter_mut().try_for_each(|(text, outcome)| {
                    std::mem::replace(outcome, Ok(()))?;
                    write(text).map(|()| text.clear())
                })
            })?;
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(())
    }

    /// Appends the lines of the reachable states at these `positions`. A model with choices needs `lines`.
    fn format(
        &self,
        positions: Range<usize>,
        mut lines: Option<&mut ChoiceLines<'a>>,
        output: &mut Vec<u8>,
    ) -> Result<()> {
        // The outputs of several threads lie side by side, so each keeps its own out of the others' cache lines.
        let mut text = std::mem::take(output);
        let (mut source, mut digits) = (positions.start + self.roots, itoa::Buffer::new());
        let mut poller = Poller::new(self.limits);
        for batch in self.reachable.states[positions].chunks(BATCH) {
            poller.for_each_successors(self.model, batch, |transitions| {
                let from = digits.format(source);
                source += 1;
                if let Some(lines) = &mut lines {
                    for (label, distribution) in lines.of(transitions) {
                        let target = ChoiceLines::target(&distribution, |state| self.number(state));
                        text.extend(format!("({from}, \"{label}\", {target})\n").bytes());
                    }
                } else {
                    for step in transitions {
                        push_line(
                            &mut text,
                            from,
                            &self.middles[step.label.index()],
                            self.number(step.target),
                        );
                    }
                }
                Ok(())
            })?;
        }
        *output = text;
        Ok(self.limits.poll(0)?)
    }
}

#[inline]
fn push_line(text: &mut Vec<u8>, source: &str, middle: &str, target: usize) {
    text.push(b'(');
    text.extend_from_slice(source.as_bytes());
    text.extend_from_slice(middle.as_bytes());
    text.extend_from_slice(itoa::Buffer::new().format(target).as_bytes());
    text.extend_from_slice(b")\n");
}
