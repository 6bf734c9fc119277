//! The flat buffer into which a successor function writes.

use crate::lts::LabelId;

/// Transitions whose targets have no number yet.
///
/// Each is a record of words: a [`Steps::header`], and then the target. Machine code can write
/// records straight into [`Steps::room`].
#[derive(Debug, Default)]
pub(crate) struct Steps {
    /// Longer than `filled`, so that most records need no allocation and no initialisation.
    words: Vec<u64>,
    filled: usize,
}

impl Steps {
    /// The first word of a record whose target has `length` words.
    #[inline]
    pub fn header(label: LabelId, length: usize) -> u64 {
        u64::from(label.0) | (length as u64) << 32
    }

    /// Space for `count` more words, with arbitrary contents. Call [`Steps::advance`] after writing.
    #[inline]
    pub fn room(&mut self, count: usize) -> &mut [u64] {
        let end = self.filled + count;
        if end > self.words.len() {
            self.words.resize(end, 0);
        }
        &mut self.words[self.filled..end]
    }

    /// Takes in the whole records that fill the first `count` words of the room.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.filled += count;
    }

    /// Adds a transition, and lends its target for changes.
    #[inline]
    pub fn push(&mut self, label: LabelId, target: &[u64]) -> &mut [u64] {
        let record = self.room(1 + target.len());
        record[0] = Self::header(label, target.len());
        match target {
            // Copying a slice is a call to the C library.
            [word] => record[1] = *word,
            _ => record[1..].copy_from_slice(target),
        }
        self.advance(1 + target.len());
        &mut self.words[self.filled - target.len()..self.filled]
    }

    /// The number of words that the records take.
    #[inline]
    pub(super) fn filled(&self) -> usize {
        self.filled
    }

    pub(super) fn clear(&mut self) {
        self.filled = 0;
    }

    /// The label and the target of the record that starts at `offset`.
    #[inline(always)]
    pub(super) fn record(&self, offset: usize, width: Width) -> (LabelId, &[u64]) {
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
