//! The flat buffer into which a successor function writes.

use super::Packed;
use crate::base::message::Result;
use crate::state_space::LabelId;

/// Transitions whose targets have no number yet.
///
/// Each is a record of words: its label and the length of its target, and then the target.
#[derive(Debug, Default)]
pub(crate) struct StepBuffer {
    /// Longer than `filled`, so that most records need no allocation and no initialisation.
    words: Vec<u64>,
    filled: usize,
    /// The number of records.
    pub(super) count: usize,
    /// For each state that has been expanded, how many records there were then.
    pub ends: Vec<usize>,
}

impl StepBuffer {
    /// Space for `count` more words, with arbitrary contents.
    #[inline]
    fn room(&mut self, count: usize) -> &mut [u64] {
        let end = self.filled + count;
        if end > self.words.len() {
            self.words.resize(end, 0);
        }
        &mut self.words[self.filled..end]
    }

    /// Adds a transition. `write` gets room for `words` words, and says how many its target has.
    #[inline(always)]
    pub fn push_with(&mut self, label: LabelId, words: usize, write: impl FnOnce(&mut [u64]) -> usize) {
        let record = self.room(1 + words);
        let length = write(&mut record[1..]);
        debug_assert!(length <= words);
        record[0] = u64::from(label.0) | (length as u64) << 32;
        self.filled += 1 + length;
        self.count += 1;
    }

    /// Adds a transition, and returns its copy of `target`, which the caller may still change.
    #[inline(always)]
    pub fn push(&mut self, label: LabelId, target: &[u64]) -> &mut [u64] {
        self.push_with(label, target.len(), |room| {
            match target {
                // Copying a slice is a call to the C library.
                [word] => room[0] = *word,
                _ => room.copy_from_slice(target),
            }
            target.len()
        });
        &mut self.words[self.filled - target.len()..self.filled]
    }

    /// The words of all the records.
    #[inline]
    pub fn records(&self) -> &[u64] {
        &self.words[..self.filled]
    }

    /// Adds all the transitions of `other`.
    #[inline]
    pub fn append(&mut self, other: &Self) {
        self.room(other.filled).copy_from_slice(other.records());
        self.filled += other.filled;
        self.count += other.count;
    }

    /// Drops the records from `offset` on, whose targets all have `words` words.
    pub fn truncate(&mut self, offset: usize, words: usize) {
        self.count -= (self.filled - offset) / (1 + words);
        self.filled = offset;
    }

    /// Has `expand` add the transitions of each state of `group`, until that fails.
    #[inline(always)]
    pub fn expand_each(
        &mut self,
        group: &Packed,
        mut expand: impl FnMut(&[u64], &mut Self) -> Result<()>,
    ) -> Result<()> {
        (0..group.len()).try_for_each(|position| expand(group.get(position), self).map(|()| self.end_state()))
    }

    /// Marks the end of one state's transitions.
    #[inline]
    pub fn end_state(&mut self) {
        self.ends.push(self.count);
    }

    #[inline]
    pub fn clear(&mut self) {
        (self.filled, self.count) = (0, 0);
        self.ends.clear();
    }

    /// The label and the target of each record.
    pub fn iter(&self, width: Width) -> impl Iterator<Item = (LabelId, &[u64])> {
        let mut offset = 0;
        (0..self.count).map(move |_| {
            let record = self.record(offset, width);
            offset += 1 + record.1.len();
            record
        })
    }

    /// Gives each record its new label, until that fails. The states from that one on then count as not expanded.
    pub fn relabel(&mut self, mut image: impl FnMut(LabelId) -> Result<LabelId>) -> Result<()> {
        let mut offset = 0;
        for position in 0..self.count {
            let (label, target) = self.record(offset, Width::Variable);
            let (length, image) = (target.len(), image(label));
            let image = image.inspect_err(|_| self.ends.retain(|&end| end <= position))?;
            self.words[offset] ^= u64::from(label.0 ^ image.0);
            offset += 1 + length;
        }
        Ok(())
    }

    /// The targets of the records from `offset` on, if they all have `words` words.
    pub fn targets_from(&self, offset: usize, words: usize) -> impl Iterator<Item = &[u64]> {
        self.records()[offset..].chunks(1 + words).map(|record| &record[1..])
    }

    /// The label and the target of the record that starts at `offset`.
    #[inline(always)]
    pub fn record(&self, offset: usize, width: Width) -> (LabelId, &[u64]) {
        let header = self.words[offset];
        let length = match width {
            Width::Fixed(length) => length,
            Width::Variable => (header >> 32) as usize,
        };
        debug_assert_eq!(length as u64, header >> 32, "a state is not as wide as its generator says");
        (LabelId(header as u32), &self.words[offset + 1..][..length])
    }
}

/// How many 64-bit words a model's states have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    Fixed(usize),
    /// Any number below 2³². States of different lengths are different.
    Variable,
}

impl Width {
    /// How many of `words` to store. With a variable width, trailing zero words are left out.
    #[inline]
    pub fn needed(self, words: &[u64]) -> usize {
        match self {
            Self::Fixed(length) => length,
            Self::Variable => 1 + words.iter().rposition(|&word| word != 0).unwrap_or(0),
        }
    }
}
