//! From expanded text to syntax trees.

mod borrowed;
mod complaint;
mod operators;
mod path;
mod pattern;
mod state;
mod temporal;

use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use pest::Parser as _;

use super::bounds::{MAX_NESTING, MAX_WARNINGS, too_deep};
use super::macros::{BLOCKS, Expansion, is_private};
use super::reach::Reach;
use super::syntax::State;
use super::{Logic, Syntax};
use crate::data::Type;
use crate::data::syntax::{Mistake, Name, Term, TermKind, alternatives, nearest};
use crate::source::Span;
use crate::stack::{with_room, with_room_for};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/expression.pest"]
#[grammar = "../grammar/mcl.pest"]
#[grammar = "../grammar/ltl.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Result<T> = std::result::Result<T, Mistake>;

/// A text that fits the grammar. Its operators are not grouped yet.
pub(super) struct Recognised<'a> {
    expansion: &'a Expansion,
    items: Vec<Pair<'a>>,
    root: Pair<'a>,
}

/// One way of grouping the operators of a text.
pub(super) struct Reading {
    pub formula: State,
    /// How many levels the formula has.
    pub height: usize,
    /// The binders whose bodies stop at a connective.
    pub reaches: Vec<Reach>,
    /// The first place where CADP and the textbooks would group differently.
    pub ambiguity: Option<Mistake>,
    pub warnings: Vec<Mistake>,
}

impl<'a> Recognised<'a> {
    pub fn new(expansion: &'a Expansion, logic: Logic) -> Result<Self> {
        let depth = screen(expansion)?;
        let parse = |rule| with_room_for(depth, || Grammar::parse(rule, &expansion.text));
        let (rule, other_rule, mix_up) = match logic {
            Logic::Mcl => (
                Rule::property,
                Rule::temporal_property,
                "this reads as LTL, which goes in an .ltl file or after `--ltl`",
            ),
            Logic::Ltl => (
                Rule::temporal_property,
                Rule::property,
                "this reads as MCL, which goes in an .mcl file or after `-e`",
            ),
        };
        let pairs = parse(rule).map_err(|error| {
            // `GF (a)` and `put(1)` have the form of MCL's calls, so a modality must show that it is MCL.
            let is_telling =
                logic == Logic::Mcl || expansion.tokens().any(|(_, token)| matches!(token, "<" | "["));
            complaint::explain(&error, expansion, logic)
                .help_if((is_telling && parse(other_rule).is_ok()).then_some(mix_up))
        })?;
        let mut items: Vec<_> = pairs.filter(|pair| pair.as_rule() != Rule::EOI).collect();
        Ok(Self { expansion, root: items.pop().expect("a property ends with a formula"), items })
    }

    /// Groups as CADP does, except that the binders at the offsets `extended` take all that follows them.
    pub fn read(
        &self,
        syntax: Syntax,
        types: &[(String, Type)],
        extended: &HashSet<usize>,
    ) -> Result<Reading> {
        let mut builder = Builder {
            expansion: self.expansion,
            syntax,
            types: types.iter().map(|(name, ty)| (name.as_str(), *ty)).collect(),
            extended,
            depth: 0,
            height: 0,
            copied_bytes: 0,
            reaches: Vec::new(),
            ambiguity: None,
            warnings: Vec::new(),
        };
        let formula = match self.root.as_rule() {
            Rule::quantified => builder.quantified(&self.root)?,
            _ => builder.state(self.root.clone())?,
        };
        Ok(Reading {
            formula,
            height: builder.height,
            reaches: builder.reaches,
            ambiguity: builder.ambiguity,
            warnings: builder.warnings,
        })
    }
}

/// Refuses what must not reach pest, which recurses on brackets and blocks. Gives their depth.
fn screen(expansion: &Expansion) -> Result<usize> {
    let (mut depth, mut deepest, mut previous) = (0_usize, 0, "");
    for (offset, token) in expansion.tokens() {
        let span = || expansion.span(offset..offset);
        match token {
            ")" | "]" | "}" | "end" => depth = depth.saturating_sub(1),
            "(" | "[" | "{" => depth += 1,
            _ => depth += usize::from(previous != "end" && BLOCKS.contains(&token)),
        }
        if depth > MAX_NESTING {
            return Err(too_deep(span()));
        }
        (deepest, previous) = (deepest.max(depth), token);
    }
    Ok(deepest)
}

/// Builds a syntax tree from pest's pairs.
struct Builder<'a> {
    expansion: &'a Expansion,
    syntax: Syntax,
    /// Those that the model and the formula declare.
    types: HashMap<&'a str, Type>,
    extended: &'a HashSet<usize>,
    /// How many operands are being built, one inside another.
    depth: usize,
    /// The height of the tallest tree built so far inside the current operand.
    height: usize,
    /// How much text declarations such as `x, y:T := E` repeat.
    copied_bytes: usize,
    reaches: Vec<Reach>,
    ambiguity: Option<Mistake>,
    warnings: Vec<Mistake>,
}

impl Builder<'_> {
    fn span(&self, pair: &Pair<'_>) -> Span {
        self.expansion.span(bytes(pair))
    }

    /// Builds an operand, so that the nodes in it count only each other's heights.
    fn operand<T>(&mut self, start: usize, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // Heights are known only on the way up, so the way down needs a bound too. A bracket nests
        // up to four operands without adding to the height.
        if self.depth > 6 * MAX_NESTING {
            return Err(too_deep(self.expansion.span(start..start)));
        }
        let siblings = std::mem::take(&mut self.height);
        self.depth += 1;
        let operand = with_room(|| build(self))?;
        self.depth -= 1;
        self.height = self.height.max(siblings);
        Ok(operand)
    }

    /// A node that stands `levels` above everything built so far inside the current operand.
    fn node<Host>(&mut self, kind: TermKind<Host>, bytes: Range<usize>, levels: usize) -> Result<Term<Host>> {
        let span = self.expansion.span(bytes);
        self.height += levels;
        if self.height > MAX_NESTING { Err(too_deep(span)) } else { Ok(Term { kind, span }) }
    }

    fn name(&self, pair: &Pair<'_>) -> Name {
        let offset = bytes(pair).start;
        let mut text = pair.as_str().to_owned();
        if is_private(&text) && self.expansion.is_built_in(offset) {
            text.push(PRIVATE_MARK);
        }
        Name { text, span: self.span(pair), offset }
    }

    fn ty(&self, pair: &Pair<'_>) -> Result<Type> {
        let name = pair.as_str();
        Type::named(name).or_else(|| self.types.get(name).copied()).ok_or_else(|| {
            Mistake::new(self.span(pair), format!("there is no type `{name}`"))
                .help_if(
                    nearest(name, self.types.keys().copied()).map(|known| format!("did you mean `{known}`?")),
                )
                .help(format!(
                    "use {}; an enumerated or constructed value is a string",
                    alternatives(Type::ALL)
                ))
                .help(format!("or declare it before the formula: `type {name} is ... end type`"))
        })
    }

    fn warn(&mut self, warning: Mistake) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(warning);
        }
    }
}

/// Ends the names that built-in libraries bind. No user can write it, so nothing is captured.
pub(super) const PRIVATE_MARK: char = '\'';

fn bytes(pair: &Pair<'_>) -> Range<usize> {
    let span = pair.as_span();
    span.start()..span.end()
}

/// The children of `pair` that match one of `rules`.
fn children<'a, const N: usize>(
    pair: &Pair<'a>,
    rules: [Rule; N],
) -> impl Iterator<Item = Pair<'a>> + use<'a, N> {
    pair.clone().into_inner().filter(move |child| rules.contains(&child.as_rule()))
}

fn optional<'a>(pair: &Pair<'a>, rule: Rule) -> Option<Pair<'a>> {
    children(pair, [rule]).next()
}

fn child<'a>(pair: &Pair<'a>, rule: Rule) -> Pair<'a> {
    optional(pair, rule).expect("the grammar requires this child")
}

fn host<Host>(form: Host) -> TermKind<Host> {
    TermKind::Host(Box::new(form))
}
