//! Expressions as they are written, and what the parsers of all languages share.

mod builder;
mod mistake;
mod precedence;
pub(crate) mod stuck;

use super::{Function, Type, Value};
use crate::source::Span;
pub(crate) use builder::{Chain, Neighbours, Nesting, Operands, TreeBuilder};
pub(crate) use mistake::Mistake;
pub(crate) use precedence::{Level, Precedence};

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
