//! Values as bytes, in postcard's format, for the processes of one run to exchange.
//!
//! The bytes of a value say where they end, and equal values have equal bytes. Both sides run the same program, so
//! bytes that cannot be read are a bug.

use serde::{Deserialize, Serialize};

/// Appends `value` to `bytes`.
#[inline]
pub(crate) fn put<T: Serialize + ?Sized>(bytes: &mut Vec<u8>, value: &T) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).expect("a vector has room");
}

/// Takes a value off the front of `bytes`.
#[inline]
pub(crate) fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> T {
    let (value, rest) = postcard::take_from_bytes(bytes).expect("the same program wrote the bytes");
    *bytes = rest;
    value
}

/// Appends `bytes` to `words`, padded with zeros.
#[inline]
pub(crate) fn append_words(words: &mut Vec<u64>, bytes: &[u8]) {
    let (whole, rest) = bytes.as_chunks();
    words.extend(whole.iter().map(|&word| u64::from_le_bytes(word)));
    words.extend((!rest.is_empty()).then(|| rest.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte))));
}

/// Replaces the contents of `bytes` by `words`.
#[inline]
pub(crate) fn read_words(bytes: &mut Vec<u8>, words: &[u64]) {
    bytes.clear();
    bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
}

pub(crate) fn to_words<T: Serialize + ?Sized>(value: &T) -> Vec<u64> {
    let (mut bytes, mut words) = (Vec::new(), Vec::new());
    put(&mut bytes, value);
    append_words(&mut words, &bytes);
    words
}

pub(crate) fn from_words<T: for<'a> Deserialize<'a>>(words: &[u64]) -> T {
    let mut bytes = Vec::new();
    read_words(&mut bytes, words);
    take(&mut &bytes[..])
}
