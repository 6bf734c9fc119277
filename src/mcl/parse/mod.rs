//! From expanded text to syntax trees.

mod ambiguity;
mod complaint;
mod declarations;
mod path;
mod pattern;
mod state;
mod temporal;

use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use pest::Parser as _;

use super::bounds::{MAX_NESTING, Warnings};
use super::macros::{BLOCKS, Expansion, is_private};
use super::reach::Reach;
use super::syntax::State;
use super::{Logic, Syntax};
use crate::data::Type;
use crate::data::notation::Item;
use crate::data::parse::{Mention, Reader};
use crate::data::syntax::{self, Mistake, Name, Neighbours, Nesting, Precedence, TreeBuilder};
use crate::source::Span;
use crate::support::pairs::bytes;
use crate::support::stack::with_room_for;
use crate::text::{alternatives, did_you_mean};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/expression.pest"]
#[grammar = "../grammar/mcl.pest"]
#[grammar = "../grammar/ltl.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Chain<'a> = syntax::Chain<'a, Rule>;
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
    pub warnings: Warnings,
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

    /// The types and functions that come before the formula, each with the names in it.
    pub fn items(&self) -> Result<Vec<(Item, Vec<Mention>)>> {
        self.items.iter().map(|item| reader(self.expansion, bytes(item)).lone_item()).collect()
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
            nesting: Nesting::default(),
            copied_bytes: 0,
            reaches: Vec::new(),
            ambiguity: None,
            warnings: Warnings::default(),
        };
        let formula = match self.root.as_rule() {
            Rule::quantified => builder.quantified(&self.root)?,
            _ => builder.state(&self.root)?,
        };
        Ok(Reading {
            formula,
            height: builder.nesting.height,
            reaches: builder.reaches,
            ambiguity: builder.ambiguity,
            warnings: builder.warnings,
        })
    }
}

/// A reader of some bytes that are in the notation of models.
fn reader(expansion: &Expansion, bytes: Range<usize>) -> Reader<'_> {
    Reader::new(&expansion.text, bytes, |part| expansion.span(part))
}

/// Refuses what must not reach pest, which recurses on brackets and blocks. Gives their depth.
fn screen(expansion: &Expansion) -> Result<usize> {
    // The depth outside each open bracket. The `for` of `[E for x in c]` has no `end`, but ends with its bracket.
    let mut outside: Vec<usize> = Vec::new();
    let (mut depth, mut deepest, mut previous) = (0, 0, "");
    for (offset, token) in expansion.tokens() {
        match token {
            "(" | "[" | "{" => {
                outside.push(depth);
                depth += 1;
            }
            ")" | "]" | "}" => depth = outside.pop().unwrap_or(0),
            _ if !BLOCKS.contains(&token) => {}
            _ if previous != "end" => depth += 1,
            _ => depth = depth.saturating_sub(1).max(outside.last().map_or(0, |outer| outer + 1)),
        }
        if depth > MAX_NESTING {
            return Err(Builder::too_deep(expansion.span(offset..offset)));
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
    nesting: Nesting,
    /// How much text declarations such as `x, y:T := E` repeat.
    copied_bytes: usize,
    reaches: Vec<Reach>,
    ambiguity: Option<Mistake>,
    warnings: Warnings,
}

impl TreeBuilder for Builder<'_> {
    type Rule = Rule;

    const PRECEDENCE: Precedence = Precedence::Cadp;
    const MAX_HEIGHT: usize = MAX_NESTING;

    fn place(&self, bytes: Range<usize>) -> Span {
        self.expansion.span(bytes)
    }

    fn nesting(&mut self) -> &mut Nesting {
        &mut self.nesting
    }

    fn too_deep(span: Span) -> Mistake {
        Mistake::new(span, format!("the formula is nested more than {MAX_NESTING} levels deep")).help(
            "chains of `and`, `or`, `.` and `|` may have any length: write them without nested parentheses",
        )
    }

    fn review(&mut self, Neighbours { first, second, left, right, .. }: Neighbours) -> Result<()> {
        if Precedence::Textbook.groups_to_the_right(first, second) {
            self.doubt(left.start..right.end, left, right);
        }
        Ok(())
    }
}

impl Builder<'_> {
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
                .help_if(did_you_mean(name, self.types.keys().copied()))
                .help(format!(
                    "use {}; an enumerated or constructed value is a string",
                    alternatives(Type::ALL)
                ))
                .help(format!("or declare it before the formula: `type {name} is ... end type`"))
        })
    }
}

/// Ends the names that built-in libraries bind. No user can write it, so nothing is captured.
pub(super) const PRIVATE_MARK: char = '\'';
