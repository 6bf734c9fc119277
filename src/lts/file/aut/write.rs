//! Writing a model as an `.aut` file.

use std::io::Write;

use bit_set::BitSet;

use crate::limits::Limits;
use crate::lts::Lts;
use crate::lts::walk::{BATCH, Pace, Reachable};
use crate::message::{Error, Message, Result};

const BUFFER_BYTES: usize = 1 << 17;

/// Writes the reachable part of `model`, with its states numbered from 0 in breadth-first order.
///
/// The format has one initial state. If the model has several, state 0 is a new one, from which an
/// internal step leads to each. An unreachable internal loop is added if a visible `tau` would
/// otherwise read back as internal.
pub fn write_aut(model: &dyn Lts, output: &mut dyn Write, limits: &Limits) -> Result<()> {
    let mut used = BitSet::new();
    let reachable =
        Reachable::explore(model, limits, |steps| used.extend(steps.iter().map(|step| step.label.index())))?;
    let roots = usize::from(reachable.initial != 1);
    let root_steps = roots * reachable.initial;
    let reminders = usize::from(root_steps == 0 && model.labels().missing_internal(&used).is_some());
    let transitions = reachable.transitions + (root_steps + reminders) as u64;
    let states = reachable.states.len() + roots + reminders;
    let mut text = format!("des (0, {transitions}, {states})\n").into_bytes();

    let middle = |label: &str| format!(", \"{label}\", ");
    let internal = middle(model.labels().internal().name());
    (1..=root_steps).for_each(|target| push_line(&mut text, "0", &internal, target));

    let middles: Vec<String> = model.labels().iter().map(|(_, label)| middle(label.text())).collect();
    let failed = |error| Error::from(Message::error(format!("cannot write the model: {error}")));
    let (mut position, mut digits, mut pace) = (roots, itoa::Buffer::new(), Pace::new(limits));
    for batch in reachable.states.chunks(BATCH) {
        pace.for_each_successors(model, batch, |transitions| {
            let source = digits.format(position);
            position += 1;
            for step in transitions {
                push_line(
                    &mut text,
                    source,
                    &middles[step.label.index()],
                    reachable.position(step.target) + roots,
                );
                if text.len() >= BUFFER_BYTES {
                    output.write_all(&text).map_err(failed)?;
                    text.clear();
                }
            }
            Ok(())
        })?;
    }
    if reminders > 0 {
        push_line(&mut text, digits.format(position), &internal, position);
    }
    output.write_all(&text).and_then(|()| output.flush()).map_err(failed)
}

#[inline]
fn push_line(text: &mut Vec<u8>, source: &str, middle: &str, target: usize) {
    text.push(b'(');
    text.extend_from_slice(source.as_bytes());
    text.extend_from_slice(middle.as_bytes());
    text.extend_from_slice(itoa::Buffer::new().format(target).as_bytes());
    text.extend_from_slice(b")\n");
}
