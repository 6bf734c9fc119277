//! The structure inside a label's text: `GATE !offer !offer; prob p` or `name(argument, argument)`.

use std::fmt::Write;
use std::sync::OnceLock;

use super::label::I;
use super::structure::Tree;
use crate::data::{Real, Value};

/// An action as a tuple of values.
#[derive(Debug)]
pub(super) struct Typed {
    pub fields: Box<[Value]>,
    /// The action as CADP reprints it, if that is another text.
    pub normalised: Option<Box<str>>,
    /// One for each field, once any is taken apart.
    pub trees: OnceLock<Box<[Tree]>>,
}

impl Typed {
    pub fn new(action: &str) -> Self {
        let trimmed = action.trim_ascii();
        let (fields, normalised) = match split_call(trimmed) {
            Some((name, arguments)) => {
                let offers = arguments.into_iter().map(offer);
                (std::iter::once(Value::string(name)).chain(offers).collect(), trimmed.to_owned())
            }
            None => typed_offers(trimmed),
        };
        Self { fields, normalised: (normalised != action).then(|| normalised.into()), trees: OnceLock::new() }
    }
}

/// The action in `text`, and the number in its `; prob p` suffix. A bare `prob p` is an internal step.
pub(super) fn split_probability(text: &str) -> (&str, Option<f64>) {
    let parse = |suffix: &str| {
        let number = suffix.trim_ascii().strip_prefix("prob")?.strip_prefix([' ', '\t'])?;
        real(number.trim_ascii_start()).map(Real::get).filter(|&p| p >= 0.0)
    };
    let found = match memchr::memrchr(b';', text.as_bytes()) {
        Some(at) => parse(&text[at + 1..]).map(|p| (text[..at].trim_ascii_end(), p)),
        None => parse(text).filter(|&p| p <= 1.0).map(|p| (I, p)),
    };
    found.map_or((text, None), |(action, p)| (action, Some(p)))
}

/// The fields of `V0 !V1 ... !Vn`, and its normalised text.
fn typed_offers(action: &str) -> (Box<[Value]>, String) {
    let cuts = unquoted(action).filter(|&(_, byte)| byte == b'!').map(|(at, _)| at);
    let mut normalised = String::with_capacity(action.len());
    let fields = pieces(action, cuts).enumerate().map(|(position, text)| {
        if position > 0 {
            normalised.push_str(if normalised.is_empty() { "!" } else { " !" });
        }
        let value = if position == 0 && is_name(text) { Value::string(text) } else { offer(text) };
        reprint(text, &value, &mut normalised);
        value
    });
    (fields.collect(), normalised)
}

/// The name and the arguments of an action of the form `name(arguments)`.
fn split_call(action: &str) -> Option<(&str, Vec<&str>)> {
    let (name, inside) = action.strip_suffix(')')?.split_once('(')?;
    if is_name(name) { Some((name, split_list(inside)?)) } else { None }
}

/// What the commas outside all brackets separate, if the brackets are balanced.
pub(super) fn split_list(inside: &str) -> Option<Vec<&str>> {
    let (mut depth, mut cuts) = (0_usize, Vec::new());
    for (at, byte) in unquoted(inside) {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            // The first parenthesis closes early, as in the multi-action `a(1)|b(2)`.
            b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
            b',' if depth == 0 => cuts.push(at),
            _ => {}
        }
    }
    let arguments = if inside.trim_ascii().is_empty() { Vec::new() } else { pieces(inside, cuts).collect() };
    (depth == 0).then_some(arguments)
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '\'')
}

/// The trimmed parts of `text` around the one-byte separators at `cuts`.
fn pieces(text: &str, cuts: impl IntoIterator<Item = usize>) -> impl Iterator<Item = &str> {
    let mut start = 0;
    cuts.into_iter().chain([text.len()]).map(move |end| {
        let piece = text[start..end].trim_ascii();
        start = end + 1;
        piece
    })
}

/// The bytes of `text`, with their positions, that are neither escaped nor in a character or a string.
fn unquoted(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = bytes.get(at..)?;
            let skipped = match *rest.first()? {
                b'\\' => Some(2),
                b'"' => string(rest).map(|(_, after)| rest.len() - after.len()),
                b'\'' => character(rest).map(|(_, after)| rest.len() - after.len()),
                _ => None,
            };
            at += skipped.unwrap_or(1);
            if skipped.is_none() {
                return Some((at - 1, rest[0]));
            }
        }
    })
}

/// The value of the first type that fits `text`. What fits none is a string.
pub(super) fn offer(text: &str) -> Value {
    let signed = text.starts_with(['+', '-']);
    if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
        Value::Bool(text.len() == "true".len())
    } else if let (false, Ok(natural)) = (signed, text.parse()) {
        Value::Nat(natural)
    } else if let Ok(integer) = text.parse() {
        Value::Int(integer)
    } else if let Some(number) = real(text) {
        Value::Real(number)
    } else if let Some((byte, [])) = character(text.as_bytes()) {
        Value::Char(byte)
    } else if let Some((bytes, [])) = string(text.as_bytes()) {
        Value::string(bytes)
    } else {
        Value::string(text)
    }
}

/// A finite number in the syntax of C's `strtod`, so that `INF` and `NAN` are none.
fn real(text: &str) -> Option<Real> {
    Real::new(text.parse().ok().or_else(|| hexadecimal(text))?)
}

/// The value of a number such as `0x1F` or `-0x1.8p3`.
fn hexadecimal(text: &str) -> Option<f64> {
    let unsigned =
        text.strip_prefix(['+', '-']).unwrap_or(text).strip_prefix('0')?.strip_prefix(['x', 'X'])?;
    let (mantissa, exponent) = unsigned.split_once(['p', 'P']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.chars().chain(fraction.chars()).map(|digit| digit.to_digit(16).map(f64::from));
    let first = digits.next()??;
    let digits = digits.try_fold(first, |number, digit| Some(16.0 * number + digit?))?;
    let size = digits * (f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64).exp2();
    Some(if text.starts_with('-') { -size } else { size })
}

/// The character literal with which `text` starts, and what follows it.
fn character(text: &[u8]) -> Option<(u8, &[u8])> {
    let (byte, rest) = unescape(text.strip_prefix(b"'")?)?;
    Some((byte, rest.strip_prefix(b"'")?))
}

/// The contents of the string literal with which `text` starts, and what follows it.
fn string(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let (mut contents, mut rest) = (Vec::new(), text.strip_prefix(b"\"")?);
    loop {
        if let Some(after) = rest.strip_prefix(b"\"") {
            return Some((contents, after));
        }
        let (byte, after) = unescape(rest)?;
        contents.push(byte);
        rest = after;
    }
}

/// The byte that the start of `text` stands for under C's escapes, and what follows it.
fn unescape(text: &[u8]) -> Option<(u8, &[u8])> {
    fn code(text: &[u8], radix: u32, most: usize) -> Option<(u8, &[u8])> {
        let count = text.iter().take(most).take_while(|&&byte| char::from(byte).is_digit(radix)).count();
        let (digits, rest) = text.split_at(count);
        Some((u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?, rest))
    }
    let (&first, rest) = text.split_first()?;
    let escaped = match (first, rest) {
        (b'\\', [b'0'..=b'7', ..]) => code(rest, 8, 3),
        (b'\\', [b'x', digits @ ..]) => code(digits, 16, 2),
        (b'\\', [letter, after @ ..]) => {
            let known = b"abfnrtv\\'\"?!".iter().position(|other| other == letter);
            known.map(|at| (b"\x07\x08\x0c\n\r\t\x0b\\'\"?!"[at], after))
        }
        _ => None,
    };
    escaped.or(Some((first, rest)))
}

/// Appends the field written `text`, whose value is `value`, as CADP prints it.
fn reprint(text: &str, value: &Value, output: &mut String) {
    let mut quoted = |quote: char, bytes: &[u8]| {
        output.push(quote);
        bytes.iter().try_for_each(|&byte| match byte {
            b' '..=b'~' => output.write_char(byte.into()),
            _ => write!(output, "\\{byte:03o}"),
        })?;
        output.write_char(quote)
    };
    let written = match value {
        Value::Char(byte) => quoted('\'', &[*byte]),
        Value::String(bytes) if **bytes != *text.as_bytes() => quoted('"', bytes),
        Value::Bool(truth) => output.write_str(if *truth { "TRUE" } else { "FALSE" }),
        Value::Nat(natural) => write!(output, "{natural}"),
        Value::Int(integer) => write!(output, "{integer:+}"),
        Value::Real(number) => write!(output, "{:.6}", number.get()),
        _ => output.write_str(text),
    };
    written.expect("a string accepts all text");
}
