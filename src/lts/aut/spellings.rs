//! The distinct ways in which a file writes its labels, blanks and quotes included.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::lts::LabelId;

/// How many bytes of a spelling are stored in the hash table itself.
pub(super) const HEAD_BYTES: usize = 16;

/// A spelling to look up.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    /// The first bytes, padded with zeros.
    head: u128,
    bytes: &'a [u8],
}

impl<'a> Key<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut window = [0; HEAD_BYTES];
        let length = bytes.len().min(HEAD_BYTES);
        window[..length].copy_from_slice(&bytes[..length]);
        Self::with_window(bytes, window)
    }

    /// The key for `bytes`, given a `window` of text that starts where they do.
    #[inline(always)]
    pub fn with_window(bytes: &'a [u8], window: [u8; HEAD_BYTES]) -> Self {
        const MASKS: [u128; HEAD_BYTES + 1] = {
            let (mut masks, mut length) = ([0; HEAD_BYTES + 1], 0);
            while length < HEAD_BYTES {
                masks[length + 1] = masks[length] << 8 | 0xFF;
                length += 1;
            }
            masks
        };
        Self { head: u128::from_le_bytes(window) & MASKS[bytes.len().min(HEAD_BYTES)], bytes }
    }

    #[inline(always)]
    fn hash(self, state: &RandomState) -> u64 {
        let mut hasher = state.build_hasher();
        if self.bytes.len() <= HEAD_BYTES {
            hasher.write_u128(self.head);
        } else {
            hasher.write(self.bytes);
        }
        hasher.finish()
    }
}

struct Slot {
    head: u128,
    start: usize,
    length: u32,
    label: LabelId,
}

/// Spellings, numbered in the order of their arrival.
#[derive(Default)]
pub(super) struct Spellings {
    slots: HashTable<Slot>,
    hasher: RandomState,
    /// The spellings, each followed by a line feed.
    text: String,
}

impl Spellings {
    #[inline(always)]
    pub fn find(&self, key: Key<'_>) -> Option<LabelId> {
        let length = key.bytes.len();
        let found = self.slots.find(key.hash(&self.hasher), |slot| {
            slot.head == key.head
                && slot.length as usize == length
                && (length <= HEAD_BYTES || self.text.as_bytes()[slot.start..][..length] == *key.bytes)
        });
        found.map(|slot| slot.label)
    }

    /// The number of `spelling`, which is added if it is new.
    pub fn intern(&mut self, spelling: &str) -> LabelId {
        let key = Key::new(spelling.as_bytes());
        self.find(key).unwrap_or_else(|| {
            let label = LabelId::new(self.count());
            let slot = Slot { head: key.head, start: self.text.len(), length: spelling.len() as u32, label };
            self.slots.insert_unique(key.hash(&self.hasher), slot, |slot| {
                let bytes = &self.text.as_bytes()[slot.start..][..slot.length as usize];
                Key { head: slot.head, bytes }.hash(&self.hasher)
            });
            self.text.push_str(spelling);
            self.text.push('\n');
            label
        })
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.text.split_terminator('\n')
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.text.clear();
    }
}
