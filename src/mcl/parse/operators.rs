//! Pratt parsing of a chain of operators, and the places where its grouping is in doubt.
//!
//! pest's own Pratt parser fixes each operator's precedence in advance, whereas a binder's depends
//! on its variable; nor can it bound its recursion.

use std::ops::Range;

use super::{Builder, Pair, Result, Rule, bytes};
use crate::data::Function;
use crate::data::syntax::{Mistake, Term, TermKind};
use crate::mcl::Syntax;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Whole,
    Equ,
    Implies,
    Or,
    And,
    /// `not`, modalities and binders
    Prefix,
    Comparison,
    Arithmetic,
}

fn level(function: Function) -> Level {
    match function {
        Function::Equ => Level::Equ,
        Function::Implies => Level::Implies,
        Function::Or | Function::Xor => Level::Or,
        Function::And => Level::And,
        _ if school_rank(function).is_some() => Level::Arithmetic,
        _ => Level::Comparison,
    }
}

/// The precedence that textbooks give to the operators that CADP puts on one level.
fn school_rank(function: Function) -> Option<u8> {
    match function {
        Function::Add | Function::Subtract | Function::Union | Function::Diff | Function::Append => Some(0),
        Function::Multiply | Function::Divide | Function::Modulo | Function::Inter | Function::Negate => {
            Some(1)
        }
        Function::Power => Some(2),
        _ => None,
    }
}

/// Whether textbooks read `a first b second c` as `a first (b second c)`, unlike CADP.
fn textbooks_differ(first: Function, second: Function) -> bool {
    match (school_rank(first), school_rank(second)) {
        (Some(left), Some(right)) => left < right || second == Function::Power,
        _ => first == Function::Implies && second == Function::Implies,
    }
}

/// The operators and operands of one `expression` or `action` that are still to be read.
pub(super) struct Chain<'a> {
    /// Last first.
    rest: Vec<Pair<'a>>,
    /// Where the last item read ends.
    pub position: usize,
    pub end: usize,
}

impl<'a> Chain<'a> {
    pub fn peek(&self) -> Option<&Pair<'a>> {
        self.rest.last()
    }

    pub fn take(&mut self) -> Pair<'a> {
        let item = self.rest.pop().expect("the grammar requires another item");
        self.position = bytes(&item).end;
        item
    }

    pub fn take_if(&mut self, accepts: impl FnOnce(&Pair<'a>) -> bool) -> Option<Pair<'a>> {
        self.peek().is_some_and(accepts).then(|| self.take())
    }

    /// Takes the items that are suffixes, with any arguments before them, and says whether there were some.
    pub fn take_suffixes(&mut self, is_suffix: fn(Rule) -> bool) -> bool {
        let mut rules = self.rest.iter().rev().map(Pair::as_rule);
        let found = rules.find(|&rule| rule != Rule::arguments).is_some_and(is_suffix);
        while found
            && self.take_if(|next| next.as_rule() == Rule::arguments || is_suffix(next.as_rule())).is_some()
        {
        }
        found
    }

    /// Where the next item starts.
    pub fn start(&self) -> usize {
        self.peek().map_or(self.end, |item| bytes(item).start)
    }

    fn infix(&self) -> Option<Function> {
        self.peek().and_then(|item| Function::infix(item.as_str()))
    }
}

/// One of the two operator languages.
pub(super) trait Language: Sized {
    /// Reads the operand that starts with `first`, which is neither `not` nor `-`.
    fn operand(builder: &mut Builder<'_>, first: Pair<'_>, chain: &mut Chain<'_>) -> Result<Term<Self>>;
}

impl Builder<'_> {
    pub(super) fn chain<Host: Language>(&mut self, pair: Pair<'_>) -> Result<Term<Host>> {
        let Range { start, end } = bytes(&pair);
        let mut chain = Chain { rest: pair.into_inner().rev().collect(), position: start, end };
        self.climb(&mut chain, Level::Whole)
    }

    /// Reads an operand, and the operators after it that bind more tightly than `floor`.
    pub(super) fn climb<Host: Language>(
        &mut self,
        chain: &mut Chain<'_>,
        floor: Level,
    ) -> Result<Term<Host>> {
        let start = chain.start();
        self.operand(start, |this| {
            let first = chain.take();
            // The operator on top of `left`, unless parentheses hide it, and where its last operand starts.
            let mut top = (first.as_rule() == Rule::minus).then(|| (Function::Negate, chain.start()));
            let mut left = this.prefixed(first, chain)?;
            while let Some(function) = chain.infix().filter(|&function| level(function) > floor) {
                let middle = chain.position;
                chain.take();
                let right_start = chain.start();
                let associative = matches!(function, Function::And | Function::Or);
                let extends = associative && top.is_some_and(|(previous, _)| previous == function);
                // One more operand of a flat chain stands beside the others, not above them.
                this.height -= usize::from(extends);
                let right = this.climb(chain, level(function))?;
                if let Some((_, inner)) = top.filter(|&(previous, _)| textbooks_differ(previous, function)) {
                    this.doubt(start..chain.position, start..middle, inner..chain.position);
                }
                let mut operands = match left.kind {
                    TermKind::Operator(_, operands) if extends => operands,
                    _ => vec![left],
                };
                operands.push(right);
                left = this.node(TermKind::Operator(function, operands), start..chain.position, 1)?;
                top = Some((function, right_start));
            }
            Ok(left)
        })
    }

    fn prefixed<Host: Language>(&mut self, first: Pair<'_>, chain: &mut Chain<'_>) -> Result<Term<Host>> {
        let (function, floor) = match first.as_rule() {
            Rule::kw_not => (Function::Not, Level::Prefix),
            Rule::minus => (Function::Negate, Level::Arithmetic),
            _ => return Host::operand(self, first, chain),
        };
        let operand = self.climb(chain, floor)?;
        self.node(TermKind::Operator(function, vec![operand]), bytes(&first).start..chain.position, 1)
    }

    /// Notes that in `whole`, CADP would put parentheses around one part and textbooks around another.
    pub(super) fn doubt(&mut self, whole: Range<usize>, cadp: Range<usize>, textbooks: Range<usize>) {
        if self.syntax == Syntax::Cadp || self.ambiguity.is_some() {
            return;
        }
        let reading = |part| parenthesised(&self.expansion.text, whole.clone(), part);
        let mistake =
            Mistake::new(self.expansion.span(whole.clone()), "this is ambiguous without parentheses")
                .help(format!("CADP reads it as `{}`", reading(cadp)))
                .help(format!("textbooks read it as `{}`", reading(textbooks)))
                .help("write the one that you mean, or pass `--syntax cadp` for CADP's reading");
        self.ambiguity = Some(mistake);
    }
}

/// The bytes `whole` of `text`, shortened, with parentheses around `part`.
pub(super) fn parenthesised(text: &str, whole: Range<usize>, part: Range<usize>) -> String {
    let [before, inside, after] =
        [whole.start..part.start, part.clone(), part.end..whole.end].map(|bytes| shortened(&text[bytes]));
    format!("{before} ({inside}) {after}").trim().to_owned()
}

/// `text` on one line, without the middle if it is long.
fn shortened(text: &str) -> String {
    const KEPT: usize = 10;
    let words: Vec<&str> = text.split_whitespace().collect();
    match words.len().checked_sub(KEPT) {
        Some(tail) if tail > KEPT => format!("{} … {}", words[..KEPT].join(" "), words[tail..].join(" ")),
        _ => words.join(" "),
    }
}
