//! From text to a typed [`Model`]. Each declaration is checked as soon as it is read.

mod complaint;
mod declarations;
mod operators;
mod phrases;
mod statements;

use std::ops::Range;

use pest::Parser as _;

use super::{MAX_NESTING, Model};
use crate::data::check::Checker;
use crate::data::notation::{Item, Phrase, TypePhrase};
use crate::data::syntax::{Mistake, Name};
use crate::source::{Sources, Span};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/expression.pest"]
#[grammar = "../grammar/plts.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Result<T> = std::result::Result<T, Mistake>;

/// The automaton that is the text at `span`. It lacks only its sources.
pub(super) fn model(sources: &Sources, span: Span) -> Result<Model> {
    let (mut reader, root) = Fragment::of(sources, span).recognise(Rule::file)?;
    let (mut model, mut definitions) = (Model::default(), Default::default());
    reader.automaton(&root, &mut Checker::new(&mut definitions, &[], &[]), &mut model)?;
    Ok(Model { definitions, ..model })
}

/// The expression that is the text at `span`.
pub(super) fn expression(sources: &Sources, span: Span) -> Result<Phrase> {
    Fragment::of(sources, span).expression()
}

/// The type that is the text at `span`.
pub(super) fn ty(sources: &Sources, span: Span) -> Result<TypePhrase> {
    let (mut reader, root) = Fragment::of(sources, span).recognise(Rule::lone_type)?;
    reader.ty(&root)
}

/// A text in the notation of models, which may be a part of a formula.
pub(crate) struct Fragment<'a> {
    pub text: &'a str,
    /// Where the user wrote some bytes of the text.
    pub place: Box<dyn Fn(Range<usize>) -> Span + 'a>,
}

impl<'a> Fragment<'a> {
    fn of(sources: &'a Sources, span: Span) -> Self {
        let at = move |offset: usize| span.start + offset as u32;
        let place = move |bytes: Range<usize>| Span { start: at(bytes.start), end: at(bytes.end), ..span };
        Self { text: sources.excerpt(span), place: Box::new(place) }
    }

    /// The expression that is the whole text.
    pub fn expression(self) -> Result<Phrase> {
        let (mut reader, root) = self.recognise(Rule::lone_expression)?;
        reader.phrase(&root)
    }

    /// The declaration of a type or a function that is the whole text.
    pub fn item(self) -> Result<Item> {
        let (mut reader, root) = self.recognise(Rule::lone_item)?;
        reader.item(&root)
    }

    fn recognise(self, rule: Rule) -> Result<(Reader<'a>, Pair<'a>)> {
        let (reader, text) = (Reader { place: self.place, depth: 0, height: 0 }, self.text);
        reader.screen(text)?;
        let mut pairs = Grammar::parse(rule, text).map_err(|error| reader.explain(&error, text))?;
        Ok((reader, pairs.next().expect("the text has a root")))
    }
}

/// Builds syntax trees from pest's pairs.
struct Reader<'a> {
    place: Box<dyn Fn(Range<usize>) -> Span + 'a>,
    /// How many levels of a tree are being built, one inside another.
    depth: usize,
    /// The height of the tallest tree built so far at the current level.
    height: usize,
}

impl Reader<'_> {
    /// Refuses what must not reach pest, which recurses on brackets, blocks, types and binders.
    fn screen(&self, text: &str) -> Result<()> {
        // For each open bracket, how many types and binders have begun in it and may still be open.
        let (mut open, mut depth, mut previous) = (vec![0_usize], 0, "");
        for (offset, token) in tokens(text) {
            let span = self.span_of(offset..offset + token.len());
            let innermost = open.len() - 1;
            match token {
                "(*" => return Err(Mistake::new(span, "this comment has no end").help("close it with `*)`")),
                "proof" => break,
                _ if previous == "end" => {}
                "(" | "[" | "{" | "if" | "case" | "choice" | "do" => open.push(0),
                ")" | "]" | "}" if innermost > 0 => depth -= open.pop().unwrap_or(0),
                "array" | "bag" | "seq" | "in" | "let" => {
                    (open[innermost], depth) = (open[innermost] + 1, depth + 1)
                }
                ";" | "action" | "function" | "type" | "invariant" | "initially" | "var" => {
                    depth -= std::mem::take(&mut open[innermost]);
                }
                _ => {}
            }
            if previous == "end" && matches!(token, "if" | "case" | "choice" | "for") && innermost > 0 {
                depth -= open.pop().unwrap_or(0);
            }
            // The exact depth is checked later. This only has to keep pest within its stack.
            if open.len() > MAX_NESTING || depth > 4 * MAX_NESTING {
                return Err(too_deep(span));
            }
            previous = token;
        }
        Ok(())
    }

    fn span_of(&self, bytes: Range<usize>) -> Span {
        (self.place)(bytes)
    }

    /// The place of `pair`. That of a rule whose last part is optional and absent takes in the blanks
    /// after it, so the end is that of its last token.
    fn span(&self, pair: &Pair<'_>) -> Span {
        let leaves = std::iter::successors(Some(pair.clone()), |pair| pair.clone().into_inner().next_back());
        self.span_of(pair.as_span().start()..leaves.last().map_or(0, |leaf| leaf.as_span().end()))
    }

    fn name(&self, pair: &Pair<'_>) -> Name {
        Name { text: pair.as_str().to_owned(), span: self.span(pair), offset: pair.as_span().start() }
    }

    fn names(&self, pair: &Pair<'_>) -> Vec<Name> {
        children(pair, Rule::name).map(|name| self.name(&name)).collect()
    }

    /// Builds a subtree, whose height counts beside that of its siblings and not on top of it.
    fn subtree<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // Parentheses and levels of precedence add to the depth, but not to the height.
        if self.depth > 3 * MAX_NESTING {
            return Err(too_deep(span));
        }
        let siblings = std::mem::take(&mut self.height);
        self.depth += 1;
        let subtree = build(self)?;
        (self.depth, self.height) = (self.depth - 1, self.height.max(siblings));
        Ok(subtree)
    }

    /// Counts nodes that stand `levels` above all that has been built in the current subtree.
    fn grow(&mut self, levels: usize, span: Span) -> Result<()> {
        self.height += levels;
        if self.height > MAX_NESTING { Err(too_deep(span)) } else { Ok(()) }
    }
}

fn too_deep(span: Span) -> Mistake {
    Mistake::new(span, format!("this is nested more than {MAX_NESTING} levels deep"))
        .help("each operator but `and` and `or` is a level, and so is each branch: move parts into functions")
}

/// The words and the other characters of `text`, without blanks and comments. A comment that has no end is
/// the token `(*`.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        while let Some((_, after)) = rest.strip_prefix("(*").and_then(|comment| comment.split_once("*)")) {
            rest = after.trim_ascii_start();
        }
        let length = match rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len()) {
            0 if rest.starts_with("(*") => 2,
            0 => rest.chars().next()?.len_utf8(),
            word => word,
        };
        let (offset, token) = (text.len() - rest.len(), &rest[..length]);
        rest = &rest[length..];
        Some((offset, token))
    })
}

fn children<'a>(pair: &Pair<'a>, rule: Rule) -> impl Iterator<Item = Pair<'a>> + use<'a> {
    pair.clone().into_inner().filter(move |child| child.as_rule() == rule)
}

fn optional<'a>(pair: &Pair<'a>, rule: Rule) -> Option<Pair<'a>> {
    children(pair, rule).next()
}

fn child<'a>(pair: &Pair<'a>, rule: Rule) -> Pair<'a> {
    optional(pair, rule).expect("the grammar requires this child")
}

fn first<'a>(pair: &Pair<'a>) -> Pair<'a> {
    pair.clone().into_inner().next().expect("the grammar requires a child")
}
