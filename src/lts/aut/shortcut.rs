//! A fast parser for the lines that tools write: `(1, label, 2)`, with or without the blanks.
//!
//! It judges nothing. It declines any other line, and leaves the label unread: the caller accepts only
//! spellings that the general parser has accepted before.

use wide::u8x16;

use super::spellings::Key;
use crate::lts::StateId;

/// Longer lines are left to the general parser, which enforces the limits on length.
const LONGEST_LINE: usize = 4096;
const ONES: u64 = u64::from_le_bytes([1; 8]);

pub(super) struct PlainLine<'a> {
    pub source: StateId,
    pub spelling: Key<'a>,
    pub target: StateId,
    /// Where the next line starts.
    pub end: usize,
}

/// Parses the line at `start` in `text`, if it is plain, names states below `states`, and is not among the
/// last few.
#[inline(always)]
pub(super) fn parse(text: &[u8], start: usize, states: u64) -> Option<PlainLine<'_>> {
    let line = text.get(start..)?;
    let window: &[u8; 64] = line.first_chunk()?;
    let length = line_feed(line)?;

    let (source, digits) = leading_number(window[1..].first_chunk()?);
    let first_comma = 1 + digits;
    if window[0] != b'(' || digits == 0 || window[first_comma] != b',' {
        return None;
    }

    // The end of the line is read backwards, from a window that may reach into the line before.
    let tail: &[u8; 16] = text[..start + length].last_chunk()?;
    let close = 15 - usize::from(tail[15] == b'\r');
    let (target, digits) = trailing_number(tail[..close].last_chunk()?);
    let before_target = close - digits - 1;
    let last_comma = before_target - usize::from(tail[before_target] == b' ');
    if tail[close] != b')' || digits == 0 || tail[last_comma] != b',' || source.max(target) >= states {
        return None;
    }

    let spelling = line.get(first_comma + 1..(length + last_comma).checked_sub(16)?)?;
    Some(PlainLine {
        source: StateId(source as u32),
        spelling: Key::with_window(spelling, *window[first_comma + 1..].first_chunk()?),
        target: StateId(target as u32),
        end: start + length + 1,
    })
}

/// The position of the first line feed, unless that is far away or close to the end.
#[inline(always)]
fn line_feed(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    while at < LONGEST_LINE {
        let window: &[u8; 64] = text.get(at..)?.first_chunk()?;
        let found = window.as_chunks::<16>().0.iter().rev().fold(0, |found, &part| {
            found << 16 | u64::from(u8x16::from_array(part).simd_eq(u8x16::splat(b'\n')).to_bitmask())
        });
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize);
        }
        at += 64;
    }
    None
}

/// The value and the count of the digits with which `bytes` starts.
#[inline(always)]
fn leading_number(bytes: &[u8; 10]) -> (u64, usize) {
    let [word @ .., ninth, tenth] = *bytes;
    let (digits, others) = classify(word);
    let count = others.trailing_zeros() / 8;
    let mut number = (value(digits.wrapping_shl(64 - 8 * count)), count as usize);
    if bytes[number.1].is_ascii_digit() {
        for digit in [ninth, tenth].into_iter().take_while(u8::is_ascii_digit) {
            number = (number.0 * 10 + u64::from(digit - b'0'), number.1 + 1);
        }
    }
    number
}

/// The value and the count of the digits with which `bytes` ends.
#[inline(always)]
fn trailing_number(bytes: &[u8; 10]) -> (u64, usize) {
    let [tenth, ninth, word @ ..] = *bytes;
    let (digits, others) = classify(word);
    let count = others.leading_zeros() / 8;
    let mut number = (value(digits & u64::MAX.wrapping_shl(64 - 8 * count)), count as usize);
    if bytes[9 - number.1].is_ascii_digit() {
        for digit in [ninth, tenth].into_iter().take_while(u8::is_ascii_digit) {
            number = (number.0 + u64::from(digit - b'0') * 10_u64.pow(number.1 as u32), number.1 + 1);
        }
    }
    number
}

/// A word with each digit's value in place of the digit, and one with the top bit set in every other byte.
#[inline(always)]
fn classify(bytes: [u8; 8]) -> (u64, u64) {
    let digits = u64::from_le_bytes(bytes) ^ (ONES * u64::from(b'0'));
    (digits, (((digits & (ONES * 0x7F)) + ONES * (0x80 - 10)) | digits) & (ONES * 0x80))
}

/// The number whose eight decimal digits are the bytes of `digits`, the most significant in the lowest.
#[inline(always)]
fn value(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}
