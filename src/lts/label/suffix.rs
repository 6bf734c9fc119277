//! The `; prob p` at the end of a label.

use super::internal::I;
use super::literal::real;

const KEYWORD: &str = "prob";

/// The action in `text`, and the number in its suffix. A bare `prob p` is an internal step.
///
/// A suffix such as `; prob 0,9` or `; prob 90%` is still no part of the action. Its number is NaN.
pub(in crate::lts) fn split_probability(text: &str) -> (&str, Option<f64>) {
    let found = match memchr::memrchr(b';', text.as_bytes()) {
        Some(at) => {
            let suffix = &text[at + 1..];
            let number = probability(suffix).or_else(|| is_attempt(suffix).then_some(f64::NAN));
            number.map(|p| (text[..at].trim_ascii_end(), p))
        }
        None => probability(text).filter(|&p| p <= 1.0).map(|p| (I, p)),
    };
    found.map_or((text, None), |(action, p)| (action, Some(p)))
}

/// The text that [`split_probability`] takes apart again.
pub(in crate::lts) fn join_probability(action: &str, probability: Option<f64>) -> String {
    probability.map_or_else(|| action.to_owned(), |probability| format!("{action}; {KEYWORD} {probability}"))
}

/// The number in `prob 0.25` or `prob 1/4`.
fn probability(suffix: &str) -> Option<f64> {
    let text = suffix.trim_ascii().strip_prefix(KEYWORD)?.strip_prefix([' ', '\t'])?;
    let number = |text: &str| Some(real(text.trim_ascii())?.get()).filter(|&number| number >= 0.0);
    match text.split_once('/') {
        Some((numerator, denominator)) => {
            Some(number(numerator)? / number(denominator)?).filter(|p| p.is_finite())
        }
        None => number(text),
    }
}

/// Whether `suffix` is the keyword and what could be meant for a number.
fn is_attempt(suffix: &str) -> bool {
    suffix.trim_ascii().split_at_checked(KEYWORD.len()).is_some_and(|(word, rest)| {
        word.eq_ignore_ascii_case(KEYWORD)
            && !rest.starts_with(|next: char| next.is_alphabetic() || next == '_')
            && !rest.contains(['!', '"', '\'', '(', ')', '[', ']', '{', '}'])
    })
}
