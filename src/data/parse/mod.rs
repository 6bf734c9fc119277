//! From text to the [notation](super::notation) of types, functions and expressions.
//!
//! The grammar is all of `.plts`, so that the parser of automata can hand any of its pairs to a [`Reader`].

mod complaint;
mod declarations;
mod mentions;
mod operands;
mod quantifiers;
mod screen;

use std::ops::Range;

use pest::Parser as _;

use super::notation::{Item, Phrase, TypePhrase};
use super::syntax::{Level, Mistake, Name, Neighbours, Nesting, Precedence, TreeBuilder};
use crate::source::{Sources, Span};
use crate::support::pairs::{bytes, children};
use crate::support::stack::with_room_for;
pub(crate) use mentions::{Mention, Role};

/// How deep expressions, types and statements may nest.
pub const MAX_NESTING: usize = 256;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/expression.pest"]
#[grammar = "../grammar/plts.pest"]
struct Grammar;

pub(crate) type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Result<T> = std::result::Result<T, Mistake>;

/// The expression that is the text at `span`.
pub(crate) fn expression(sources: &Sources, span: Span) -> Result<Phrase> {
    Reader::at(sources, span).read(Rule::lone_expression, Reader::phrase)
}

/// The type that is the text at `span`.
pub(crate) fn ty(sources: &Sources, span: Span) -> Result<TypePhrase> {
    Reader::at(sources, span).read(Rule::lone_type, Reader::ty)
}

/// Builds syntax trees from a text, which may be a part of a formula.
pub(crate) struct Reader<'a> {
    text: &'a str,
    /// The offset of `text` in a larger one.
    start: usize,
    /// Where the user wrote some bytes of that larger text.
    place: Box<dyn Fn(Range<usize>) -> Span + 'a>,
    nesting: Nesting,
}

impl<'a> Reader<'a> {
    /// A reader of some `bytes` of `text`. `place` tells where the user wrote any bytes of `text`.
    pub fn new(text: &'a str, bytes: Range<usize>, place: impl Fn(Range<usize>) -> Span + 'a) -> Self {
        Self { start: bytes.start, text: &text[bytes], place: Box::new(place), nesting: Nesting::default() }
    }

    /// A reader of the text at `span`.
    pub fn at(sources: &'a Sources, span: Span) -> Self {
        let place =
            move |bytes: Range<usize>| Span { start: bytes.start as u32, end: bytes.end as u32, ..span };
        Self::new(sources.text(span.source), span.start as usize..span.end as usize, place)
    }

    /// What `build` makes of the first pair of `rule`, which must match the whole text.
    pub fn read<T>(mut self, rule: Rule, build: impl FnOnce(&mut Self, &Pair<'a>) -> Result<T>) -> Result<T> {
        let pairs = with_room_for(self.screen(self.text)?, || Grammar::parse(rule, self.text));
        let root = pairs.map_err(|error| self.explain(&error))?.next().expect("the text has a root");
        build(&mut self, &root)
    }

    /// The expression that is the whole text, and the names in it.
    pub fn lone_expression(self) -> Result<(Phrase, Vec<Mention>)> {
        self.read(Rule::lone_expression, |this, root| Ok((this.phrase(root)?, this.mentions(root))))
    }

    /// The declaration of a type or a function that is the whole text, and the names in it.
    pub fn lone_item(self) -> Result<(Item, Vec<Mention>)> {
        self.read(Rule::lone_item, |this, root| Ok((this.item(root)?, this.mentions(root))))
    }

    pub fn name(&self, pair: &Pair<'_>) -> Name {
        Name { text: pair.as_str().to_owned(), span: self.span(pair), offset: self.start + bytes(pair).start }
    }

    fn names(&self, pair: &Pair<'_>) -> Vec<Name> {
        children(pair, [Rule::name]).map(|name| self.name(&name)).collect()
    }
}

impl TreeBuilder for Reader<'_> {
    type Rule = Rule;

    const PRECEDENCE: Precedence = Precedence::Textbook;
    const MAX_HEIGHT: usize = MAX_NESTING;

    fn place(&self, bytes: Range<usize>) -> Span {
        (self.place)(self.start + bytes.start..self.start + bytes.end)
    }

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }

    fn too_deep(span: Span) -> Mistake {
        Mistake::new(span, format!("this is nested more than {MAX_NESTING} levels deep")).help(
            "each operator but `and` and `or` is a level, and so is each branch: move parts into functions",
        )
    }

    fn review(&mut self, Neighbours { first, second, operator, .. }: Neighbours) -> Result<()> {
        if [first, second].map(|operator| Self::PRECEDENCE.level(operator)) != [Level::Comparison; 2] {
            return Ok(());
        }
        Err(Mistake::new(self.place(operator), "comparisons cannot be chained")
            .help("join them with `and`, as in `a < b and b < c`, or add parentheses"))
    }
}
