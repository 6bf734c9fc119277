//! The evidence as a model of its own.

use std::io::{self, Write};

use bit_set::BitSet;

use crate::diagnostic::Diagnostic;
use crate::lts::{Labels, Lts, StateId};

/// New numbers for some of a model's states, in the order in which they are met.
#[derive(Default)]
struct Numbering {
    /// For each state its number plus one, or 0.
    numbers: Vec<u32>,
    count: u32,
}

impl Numbering {
    fn number(&mut self, state: StateId) -> u32 {
        if self.numbers.len() <= state.index() {
            self.numbers.resize(state.index() + 1, 0);
        }
        if self.numbers[state.index()] == 0 {
            self.count += 1;
            self.numbers[state.index()] = self.count;
        }
        self.numbers[state.index()] - 1
    }
}

pub(super) fn write(diagnostic: &Diagnostic, model: &dyn Lts, out: &mut impl Write) -> io::Result<()> {
    let mut numbering = Numbering::default();
    let mut used = BitSet::new();
    numbering.number(diagnostic.trace.start.state);
    for &(source, label, target) in &diagnostic.transitions {
        numbering.number(source);
        numbering.number(target);
        used.insert(label.index());
    }
    let reminder = missing_internal(model.labels(), &used);
    let extra = usize::from(reminder.is_some());
    writeln!(out, "des (0, {}, {})", diagnostic.transitions.len() + extra, numbering.count as usize + extra)?;

    let mut line = |source: u32, label: &str, target: u32| {
        let (mut from, mut to) = (itoa::Buffer::new(), itoa::Buffer::new());
        let pieces = ["(", from.format(source), ", \"", label, "\", ", to.format(target), ")\n"];
        pieces.iter().try_for_each(|piece| out.write_all(piece.as_bytes()))
    };
    for &(source, label, target) in &diagnostic.transitions {
        line(numbering.number(source), model.labels().get(label).text(), numbering.number(target))?;
    }
    reminder.map_or(Ok(()), |label| line(numbering.count, label, numbering.count))
}

/// A reader takes a lone `i` or `tau` for the internal action. If the `used` labels have one that
/// is visible, and lack the internal one, this is the label that an unreachable loop must keep.
fn missing_internal<'a>(labels: &'a Labels, used: &BitSet) -> Option<&'a str> {
    let named = || labels.iter().filter(|(_, label)| matches!(label.action().trim_ascii(), "i" | "tau"));
    named().find(|(id, label)| !label.is_internal() && used.contains(id.index()))?;
    let (id, internal) = named().find(|(_, label)| label.is_internal())?;
    (!used.contains(id.index())).then(|| internal.text())
}
