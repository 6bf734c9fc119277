//! The structure inside a label's text: `GATE !offer !offer; prob p` or `name(argument, argument)`.

use std::sync::OnceLock;

use super::internal::I;
use super::literal::{character, offer, real, reprint, string};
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
pub(in crate::lts) fn split_probability(text: &str) -> (&str, Option<f64>) {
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
