//! The evidence as a model of its own.

use std::io::{self, Write};

use bit_set::BitSet;

use super::write_all;
use crate::diagnostic::Diagnostic;
use crate::lts::{Lts, StateId};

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
    let reminder = model.labels().missing_internal(&used);
    let extra = usize::from(reminder.is_some());
    writeln!(out, "des (0, {}, {})", diagnostic.transitions.len() + extra, numbering.count as usize + extra)?;

    let mut line = |source: u32, label: &str, target: u32| {
        let (mut from, mut to) = (itoa::Buffer::new(), itoa::Buffer::new());
        write_all(out, ["(", from.format(source), ", \"", label, "\", ", to.format(target), ")\n"])
    };
    for &(source, label, target) in &diagnostic.transitions {
        line(numbering.number(source), model.labels().get(label).text(), numbering.number(target))?;
    }
    reminder.map_or(Ok(()), |label| line(numbering.count, label, numbering.count))
}
