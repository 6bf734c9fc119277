//! The values of literals. An error says what is wrong, and how to mend it.

use super::{Real, Value};

/// A natural, an integer if it has a sign, or a real if it has a point or an exponent.
fn number(text: &str) -> Result<Value, String> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let real = text.parse().map_err(|_| "it is not a number")?;
        return Real::new(real).map(Value::Real).ok_or_else(|| "a real must be less than 1.8e308".to_owned());
    }
    let whole = if digits == text { text.parse().map(Value::Nat) } else { text.parse().map(Value::Int) };
    whole.map_err(|_| "it does not fit in 64 bits; add `.0` to make it a real".to_owned())
}

/// A string in double quotes or a character in single ones, with C's escapes.
fn quoted(text: &str) -> Result<Value, String> {
    match text.as_bytes() {
        [b'"', inside @ .., b'"'] => unescape(inside).map(Value::string),
        [b'\'', inside @ .., b'\''] => match unescape(inside)?[..] {
            [character] => Ok(Value::Char(character)),
            _ => Err("a character is one byte; a string goes in double quotes".to_owned()),
        },
        _ => Err("the closing quote is missing".to_owned()),
    }
}

/// The length of the quoted text with which `text` starts, unless its closing quote is missing.
pub(crate) fn quoted_length(text: &str) -> Option<usize> {
    let (&quote, rest) = text.as_bytes().split_first()?;
    let mut escaped = false;
    let closes = |&byte: &u8| {
        let is_plain = !escaped;
        escaped = is_plain && byte == b'\\';
        is_plain && byte == quote
    };
    rest.iter().position(closes).map(|inside| inside + 2)
}

/// Any literal. A word that is not a boolean is a string, as it may be on a command line.
pub(crate) fn any(text: &str) -> Result<Value, String> {
    let text = text.trim();
    match text.bytes().next() {
        Some(b'"' | b'\'') => quoted(text),
        Some(b'0'..=b'9' | b'-' | b'+' | b'.') => number(text),
        Some(_) => Ok(boolean(text).unwrap_or_else(|| Value::string(text))),
        None => Err("the value is empty".to_owned()),
    }
}

/// `true` or `false`, in any case.
pub(crate) fn boolean(text: &str) -> Option<Value> {
    text.to_ascii_lowercase().parse().ok().map(Value::Bool)
}

/// What a word means in MCL without any declaration: a boolean, or the `empty` set.
pub(crate) fn predefined(text: &str) -> Option<Value> {
    if text.eq_ignore_ascii_case("empty") { Some(Value::NatSet([].into())) } else { boolean(text) }
}

fn unescape(mut rest: &[u8]) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::with_capacity(rest.len());
    while !rest.is_empty() {
        let decoded = match *rest {
            [b'\\', b'0'..=b'7', ..] => code(&rest[1..], 8, 3),
            [b'\\', b'x', ..] => code(&rest[2..], 16, 2),
            [b'\\', letter, ..] => {
                let position = br#"abfnrtv\'"?"#.iter().position(|&known| known == letter);
                position.map(|at| (b"\x07\x08\x0c\n\r\t\x0b\\'\"?"[at], &rest[2..]))
            }
            _ => Some((rest[0], &rest[1..])),
        };
        let (byte, after) = decoded.ok_or("it has an escape that C lacks; a backslash is written `\\\\`")?;
        bytes.push(byte);
        rest = after;
    }
    Ok(bytes)
}

/// The byte whose code starts `text`, and what follows it.
fn code(text: &[u8], radix: u32, most_digits: usize) -> Option<(u8, &[u8])> {
    let length = text.iter().take(most_digits).take_while(|&&byte| char::from(byte).is_digit(radix)).count();
    let (digits, after) = text.split_at(length);
    Some((u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?, after))
}
