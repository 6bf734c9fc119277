//! One thread's share of a file: a run of whole lines.

use super::line::{is_blank, parse_entry};
use super::shortcut;
use super::spellings::{Key, Spellings};
use crate::lts::rows::Batch;
use crate::lts::text::{Fault, line_end};
use crate::lts::{LabelId, MAX_STATES, Transition};

/// What a run of lines holds, up to its first fault. Its buffers serve for one run after another.
#[derive(Default)]
#[repr(align(128))] // Neighbours belong to different threads, and must not share a cache line.
pub(super) struct Chunk {
    pub batch: Batch,
    /// The spellings that the rest of the file had not shown yet. In `batch`, their numbers follow those of
    /// the known ones.
    pub fresh: Spellings,
    pub lines: usize,
    /// The lines that are not blank.
    pub entries: u64,
    /// What is wrong with the line after `lines`.
    pub fault: Option<Fault>,
}

impl Chunk {
    /// Parses `text`, from a file that declares `states` states and whose earlier lines use `known`.
    pub fn parse(&mut self, text: &[u8], states: u64, known: &Spellings) {
        self.batch.clear();
        self.fresh.clear();
        (self.lines, self.entries, self.fault) = (0, 0, None);
        let mut start = 0;
        while start < text.len() && self.fault.is_none() {
            start = self.parse_plain_lines(text, start, states.min(MAX_STATES), known);
            let end = line_end(text, start);
            if start < end {
                self.fault = self.parse_line(&text[start..end], states, known).err();
            }
            start = end;
        }
        self.batch.survey();
    }

    /// Takes the shortcut from `start` for as long as it applies, and tells where it ends.
    fn parse_plain_lines(&mut self, text: &[u8], mut start: usize, states: u64, known: &Spellings) -> usize {
        let before = self.batch.len();
        while let Some(line) = shortcut::parse(text, start, states)
            && let Some(label) = self.find(line.spelling, known)
        {
            self.batch.push(line.source, Transition { label, target: line.target });
            start = line.end;
        }
        self.lines += self.batch.len() - before;
        self.entries += (self.batch.len() - before) as u64;
        start
    }

    #[inline(always)]
    fn find(&self, spelling: Key<'_>, known: &Spellings) -> Option<LabelId> {
        known
            .find(spelling)
            .or_else(|| Some(LabelId::new(known.count() + self.fresh.find(spelling)?.index())))
    }

    fn parse_line(&mut self, line: &[u8], states: u64, known: &Spellings) -> Result<(), Fault> {
        if !is_blank(line) {
            let entry = parse_entry(line, states)?;
            let label = known
                .find(Key::new(entry.spelling.as_bytes()))
                .unwrap_or_else(|| LabelId::new(known.count() + self.fresh.intern(entry.spelling).index()));
            for target in std::iter::once(entry.target).chain(entry.other_targets) {
                self.batch.push(entry.source, Transition { label, target });
            }
            self.entries += 1;
        }
        self.lines += 1;
        Ok(())
    }
}
