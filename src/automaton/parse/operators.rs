//! Groups a chain of operators by the precedence of textbooks.

use super::{Pair, Reader, Result, Rule, child, children, first};
use crate::data::notation::{Form, Phrase, TypeForm, TypePhrase};
use crate::data::syntax::{Mistake, TermKind};
use crate::data::{Function, Quantifier};
use crate::source::Span;

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Whole,
    Equ,
    Implies,
    Or,
    And,
    /// `not` and the quantifiers
    Prefix,
    Comparison,
    Sum,
    Product,
    Sign,
    Power,
}

/// The level of an infix operator, and the one above which its right operand binds.
fn levels(function: Function) -> (Level, Level) {
    use Function::*;
    let level = match function {
        Implies => return (Level::Implies, Level::Equ),
        Power => return (Level::Power, Level::Sign),
        Equ => Level::Equ,
        Or | Xor => Level::Or,
        And => Level::And,
        Add | Subtract | Union | Diff | Append => Level::Sum,
        Multiply | Divide | Modulo | Inter => Level::Product,
        _ => Level::Comparison,
    };
    (level, level)
}

/// The operators and operands that are still to be read.
struct Chain<'a> {
    /// Last first.
    rest: Vec<Pair<'a>>,
    /// The place of the last one that was read.
    last: Span,
}

impl<'a> Chain<'a> {
    fn next_rule(&self) -> Option<Rule> {
        self.rest.last().map(Pair::as_rule)
    }

    fn infix(&self) -> Option<Function> {
        let is_infix =
            matches!(self.next_rule()?, Rule::connective | Rule::operator | Rule::arithmetic | Rule::append);
        Function::infix(self.rest.last().filter(|_| is_infix)?.as_str())
    }

    fn since(&self, start: Span) -> Span {
        // In a formula, the two ends may come from different macros.
        let is_in_order = start.source == self.last.source && start.start <= self.last.start;
        if is_in_order { Span { end: self.last.end, ..start } } else { start }
    }
}

impl Reader<'_> {
    /// An `expression`, or any other rule that is a chain of operators and operands.
    pub(super) fn phrase(&mut self, pair: &Pair<'_>) -> Result<Phrase> {
        let mut chain =
            Chain { rest: pair.clone().into_inner().rev().collect(), last: self.span(&first(pair)) };
        self.climb(&mut chain, Level::Whole)
    }

    fn take<'a>(&self, chain: &mut Chain<'a>) -> Pair<'a> {
        let item = chain.rest.pop().expect("the grammar requires another item");
        chain.last = self.span(&item);
        item
    }

    /// Reads an operand, and the operators after it that bind more tightly than `floor`.
    fn climb(&mut self, chain: &mut Chain<'_>, floor: Level) -> Result<Phrase> {
        self.subtree(chain.last, |this| {
            let item = this.take(chain);
            let start = chain.last;
            let left = this.operand(&item, chain)?;
            this.extend(left, start, chain, floor)
        })
    }

    /// Applies to `left`, which begins at `start`, the operators that bind more tightly than `floor`.
    fn extend(
        &mut self,
        mut left: Phrase,
        start: Span,
        chain: &mut Chain<'_>,
        floor: Level,
    ) -> Result<Phrase> {
        let mut previous = None;
        loop {
            if chain.next_rule() == Some(Rule::matching) && floor < Level::Comparison {
                let pattern = self.pattern(&child(&self.take(chain), Rule::pattern))?;
                left = self.form(Form::Is(left, pattern), chain.since(start), 1)?;
                continue;
            }
            let Some(function) = chain.infix().filter(|&function| levels(function).0 > floor) else {
                return self.require_operator(chain).map(|()| left);
            };
            self.take(chain);
            let (level, right_floor) = levels(function);
            if level == Level::Comparison && previous.is_some_and(|previous| levels(previous).0 == level) {
                return Err(Mistake::new(chain.last, "comparisons cannot be chained")
                    .help("join them with `and`, as in `a < b and b < c`, or add parentheses"));
            }
            let is_flat = previous == Some(function) && matches!(function, Function::And | Function::Or);
            self.height -= usize::from(is_flat);
            let right = self.climb(chain, right_floor)?;
            let mut operands = match left.kind {
                TermKind::Operator(_, operands) if is_flat => operands,
                _ => vec![left],
            };
            operands.push(right);
            left = self.node(TermKind::Operator(function, operands), chain.since(start), 1)?;
            previous = Some(function);
        }
    }

    /// The grammar lets any suffix follow a pattern, and any operator. Only the loose ones make sense.
    fn require_operator(&self, chain: &Chain<'_>) -> Result<()> {
        match chain
            .rest
            .last()
            .filter(|item| matches!(item.as_rule(), Rule::index | Rule::field | Rule::kw_of))
        {
            Some(suffix) => Err(Mistake::new(self.span(suffix), "a pattern cannot compute a value")
                .help("compare with `=`, as in `x = a[i]`")),
            None => Ok(()),
        }
    }

    fn operand(&mut self, item: &Pair<'_>, chain: &mut Chain<'_>) -> Result<Phrase> {
        let start = chain.last;
        let mut operand = match item.as_rule() {
            Rule::kw_not => return self.prefixed(Function::Not, Level::Prefix, chain),
            Rule::minus => return self.prefixed(Function::Negate, Level::Sign, chain),
            Rule::quantifier => return self.quantifier(item, chain),
            Rule::name => {
                let arguments = (chain.next_rule() == Some(Rule::arguments)).then(|| self.take(chain));
                let arguments = arguments.map_or(Ok(Vec::new()), |arguments| self.phrases(&arguments))?;
                self.node(TermKind::Name(self.name(item), arguments), chain.since(start), 1)?
            }
            _ => self.primary(item)?,
        };
        while let Some(rule @ (Rule::index | Rule::field | Rule::kw_of)) = chain.next_rule() {
            let suffix = self.take(chain);
            let form = match rule {
                Rule::index => Form::Index(operand, self.phrase(&child(&suffix, Rule::expression))?),
                Rule::field => Form::Field(operand, self.name(&first(&suffix))),
                _ => {
                    let name = self.name(&self.take(chain));
                    Form::Cast(operand, TypePhrase { span: name.span, kind: TypeForm::Named(name) })
                }
            };
            operand = self.form(form, chain.since(start), 1)?;
        }
        Ok(operand)
    }

    fn prefixed(&mut self, function: Function, floor: Level, chain: &mut Chain<'_>) -> Result<Phrase> {
        let start = chain.last;
        let operand = self.climb(chain, floor)?;
        self.node(TermKind::Operator(function, vec![operand]), chain.since(start), 1)
    }

    fn quantifier(&mut self, pair: &Pair<'_>, chain: &mut Chain<'_>) -> Result<Phrase> {
        let start = chain.last;
        let quantifier = match first(pair).as_rule() {
            Rule::kw_forall => Quantifier::Forall,
            Rule::kw_exists => Quantifier::Exists,
            Rule::kw_count => Quantifier::Count,
            _ => Quantifier::Sum,
        };
        let binders =
            children(pair, Rule::binders).map(|pair| self.binder(&pair)).collect::<Result<Vec<_>>>()?;
        let names: Vec<&str> =
            binders.iter().flat_map(|binder| &binder.names).map(|name| &*name.text).collect();
        let body = self.subtree(start, |this| this.body(quantifier, &names, start, chain))?;
        let levels = names.len();
        self.form(Form::Quantify(quantifier, binders, body), chain.since(start), levels)
    }

    /// A body in parentheses ends with them. Any other goes as far right as it can, where MCL agrees.
    fn body(
        &mut self,
        quantifier: Quantifier,
        names: &[&str],
        head: Span,
        chain: &mut Chain<'_>,
    ) -> Result<Phrase> {
        let is_number = matches!(quantifier, Quantifier::Count | Quantifier::Sum);
        let opening = chain.rest.iter().rev().find(|item| item.as_rule() != Rule::quantifier);
        let group = opening.filter(|item| item.as_rule() == Rule::group).map(|group| self.span(group));
        if is_number && group.is_none() {
            return Err(Mistake::new(head, "the body of this quantifier needs parentheses")
                .help("write `count i: T . (C)` or `sum i: T . (E)`"));
        }
        let start = chain.rest.last().map_or(head, |item| self.span(item));
        let body = self.climb(chain, if is_number { Level::Power } else { Level::Prefix })?;
        if is_number || group == Some(chain.last) || chain.infix().is_none() {
            return Ok(body);
        }
        let mut later = chain
            .rest
            .iter()
            .rev()
            .flat_map(|item| std::iter::once(item.clone()).chain(item.clone().into_inner().flatten()));
        if !later.any(|item| item.as_rule() == Rule::name && names.contains(&item.as_str())) {
            return Err(Mistake::new(
                chain.since(head),
                "it is ambiguous where the body of this quantifier ends",
            )
            .help("put the body in parentheses: `forall x: T . (A) and B`, or `forall x: T . (A and B)`"));
        }
        self.extend(body, start, chain, Level::Whole)
    }

    pub(super) fn form(&mut self, form: Form, span: Span, levels: usize) -> Result<Phrase> {
        self.node(TermKind::Host(Box::new(form)), span, levels)
    }

    fn node(&mut self, kind: TermKind<Form>, span: Span, levels: usize) -> Result<Phrase> {
        self.grow(levels, span).map(|()| Phrase { kind, span })
    }
}
