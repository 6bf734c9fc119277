//! Expressions as they are written, before names and types are resolved.

use super::{Function, Type, Value};
use crate::message::Message;
use crate::source::{Sources, Span};

/// An expression, in a host language that adds operands of the kind `Host`.
#[derive(Clone, Debug)]
pub(crate) struct Term<Host> {
    pub kind: TermKind<Host>,
    pub span: Span,
}

/// The forms of a [`Term`].
#[derive(Clone, Debug)]
pub(crate) enum TermKind<Host> {
    /// A number also stands for the same number in the wider types.
    Literal(Value),
    /// A name with its arguments, if it has any.
    Name(Name, Vec<Term<Host>>),
    Operator(Function, Vec<Term<Host>>),
    /// `term of type`
    Of(Box<Term<Host>>, Type),
    Host(Box<Host>),
}

/// One occurrence of an identifier.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
    /// Its offset in the parsed text. A macro can put one span at several offsets.
    pub offset: usize,
}

impl<Host> Term<Host> {
    /// Calls `visit` on each name that is not inside an operand of the host.
    pub fn for_each_name<'a>(&'a self, visit: &mut impl FnMut(&'a Name)) {
        let operands = match &self.kind {
            TermKind::Literal(_) | TermKind::Host(_) => &[],
            TermKind::Name(name, arguments) => {
                visit(name);
                &arguments[..]
            }
            TermKind::Operator(_, operands) => operands,
            TermKind::Of(operand, _) => std::slice::from_ref(&**operand),
        };
        operands.iter().for_each(|operand| operand.for_each_name(visit));
    }
}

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
        self.message.help.push(printable(advice.as_ref()));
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

/// Messages quote the user's text, which must not drive the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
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

/// "a, b or c"
pub(crate) fn alternatives(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match &items[..] {
        [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
        _ => items.concat(),
    }
}
