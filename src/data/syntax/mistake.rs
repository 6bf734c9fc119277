//! What is wrong with a text, and help in wording it.

use crate::message::Message;
use crate::printable::printable;
use crate::source::{Sources, Span};

/// What is wrong with a text, before its place is looked up.
#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    span: Span,
    message: Box<Message>,
}

impl Mistake {
    pub fn new(span: Span, title: impl AsRef<str>) -> Self {
        Self { span, message: Box::new(Message::error(printable(title.as_ref()))) }
    }

    /// A warning of the kind `name`.
    pub fn warning(name: &'static str, span: Span, title: impl AsRef<str>) -> Self {
        Self { span, message: Box::new(Message::warning(name, printable(title.as_ref()))) }
    }

    /// Adds a piece of advice.
    #[must_use]
    pub fn help(mut self, advice: impl AsRef<str>) -> Self {
        self.message.help.push(printable(advice.as_ref()).into());
        self
    }

    /// Adds a piece of advice, if there is one.
    #[must_use]
    pub fn help_if(self, advice: Option<impl AsRef<str>>) -> Self {
        advice.into_iter().fold(self, Self::help)
    }

    pub fn locate(self, sources: &Sources) -> Message {
        self.message.at(sources.locate(self.span))
    }
}

/// The candidate that `name` is most likely a slip for.
pub(crate) fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (name, tolerance) = (name.to_ascii_lowercase(), (name.len() / 4).min(2));
    candidates
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance && candidate.len() <= 100)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// The advice to write the [nearest] of `candidates`.
pub(crate) fn did_you_mean<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    nearest(name, candidates).map(|known| format!("did you mean `{known}`?"))
}

/// "a, b or c"
pub(crate) fn alternatives(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match &items[..] {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        _ => items.concat(),
    }
}
