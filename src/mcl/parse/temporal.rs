//! LTL formulas.

use std::ops::Range;

use super::complaint::LABEL_WITH_ARGUMENTS;
use super::operators::{Chain, Language, Level, parenthesised};
use super::{Builder, Pair, Result, Rule, bytes, child, children, host, optional};
use crate::data::Function;
use crate::data::syntax::Mistake;
use crate::mcl::formula::Junction;
use crate::mcl::macros::is_identifier;
use crate::mcl::syntax::{PathForm, State, StateForm, Temporal, TemporalForm};

impl Language for TemporalForm {
    fn operand(builder: &mut Builder<'_>, first: Pair<'_>, chain: &mut Chain<'_>) -> Result<Temporal> {
        let form = match (first.as_rule(), first.as_str()) {
            (Rule::temporal_group, _) => return builder.temporal(&child(&first, Rule::temporal)),
            (Rule::temporal_prefix, "X") => Self::Next(builder.climb(chain, Level::Prefix)?),
            (Rule::temporal_prefix, "F") => Self::Finally(builder.climb(chain, Level::Prefix)?),
            (Rule::temporal_prefix, _) => Self::Globally(builder.climb(chain, Level::Prefix)?),
            (_, text) => {
                Self::Action(text.trim_end().to_owned(), PathForm::operand(builder, first.clone(), chain)?)
            }
        };
        builder.node(host(form), bytes(&first).start..chain.position, 1)
    }
}

impl Builder<'_> {
    /// A whole LTL property, as a state formula.
    pub(super) fn quantified(&mut self, pair: &Pair<'_>) -> Result<State> {
        let body = child(pair, Rule::temporal);
        let (domains, variables) = self.domains(pair)?;
        let temporal = self.temporal(&body)?;
        let formula = self.node(host(StateForm::Temporal(temporal)), bytes(&body), 1)?;
        if domains.is_empty() {
            return Ok(formula);
        }
        if let Some(first) = infixes(&body).first() {
            let (whole, body) = (bytes(pair), bytes(&body));
            return Err(self.ambiguous(whole.clone(), [whole.start..bytes(first).start, body]));
        }
        self.node(host(StateForm::Quantifier(Junction::And, domains, formula)), bytes(pair), variables)
    }

    fn temporal(&mut self, pair: &Pair<'_>) -> Result<Temporal> {
        let Some(operator) = optional(pair, Rule::temporal_infix) else {
            return self.chain(child(pair, Rule::connected));
        };
        // Tools differ on whether `U` binds more tightly than `and`, and on how a chain of them groups.
        if let [first, second, ..] = &infixes(pair)[..] {
            let whole = bytes(pair);
            let readings = [whole.start..bytes(second).start, bytes(first).end..whole.end];
            return Err(self.ambiguous(whole, readings));
        }
        self.operand(bytes(pair).start, |this| {
            let mut sides = children(pair, [Rule::connected]);
            let mut side = || this.chain(sides.next().expect("an infix operator has two operands"));
            let form = match operator.as_str() {
                "U" => TemporalForm::Until(side()?, side()?),
                "R" => TemporalForm::Release(side()?, side()?),
                _ => TemporalForm::WeakUntil(side()?, side()?),
            };
            this.node(host(form), bytes(pair), 1)
        })
    }

    /// Says that parentheses could go around either of two parts of `whole`.
    fn ambiguous(&self, whole: Range<usize>, parts: [Range<usize>; 2]) -> Mistake {
        let [one, other] = parts.map(|part| parenthesised(&self.expansion.text, whole.clone(), part));
        Mistake::new(self.expansion.span(whole), "this is ambiguous without parentheses")
            .help(format!("it could mean `{one}`"))
            .help(format!("or `{other}`"))
    }
}

/// The infix operators of a `temporal` that are outside parentheses.
fn infixes<'a>(pair: &Pair<'a>) -> Vec<Pair<'a>> {
    let within = |part: Pair<'a>| match part.as_rule() {
        Rule::connected => children(&part, [Rule::connective]).collect(),
        _ => vec![part],
    };
    pair.clone().into_inner().flat_map(within).collect()
}

/// Recognises the common slips from the tokens before and at a syntax error.
pub(super) fn advice(before: &str, found: &str) -> Option<String> {
    let is_operator = |word: &&str| matches!(*word, "X" | "F" | "G" | "U" | "R" | "W");
    let is_joined = |word: &str| word.len() > 1 && word.chars().all(|letter| "XFG".contains(letter));
    let advice = match (before, found) {
        _ if is_joined(before) => "put a blank between two operators, as in `G F`",
        (_, "forall" | "exists") => "the only quantifier is `forall`, at the very start of the formula",
        (_, "[" | "<" | "&" | "|" | "-" | "=" | "until") | ("always" | "eventually" | "next", _) => OPERATORS,
        ("" | "(", "!") => OPERATORS,
        (_, "!" | "?") if is_operator(&before) => OPERATORS,
        (_, "." | "*" | "+") => "LTL has no regular formulas: write `a and X b` for `a . b`",
        (_, "(") if is_identifier(before) => LABEL_WITH_ARGUMENTS,
        ("U" | "R" | "W", "" | ")") => return None,
        _ if is_identifier(found) && !is_operator(&found) && Function::infix(found).is_none() => return None,
        _ => {
            let word = [found, before].into_iter().find(is_operator)?;
            return Some(format!("`{word}` is an operator: for a gate of that name, write `{{ {word} }}`"));
        }
    };
    Some(advice.to_owned())
}

const OPERATORS: &str = "the operators of LTL are `X`, `F`, `G`, `U`, `R`, `W`, `not`, `and`, `or`, `xor`, \
    `implies` and `equ`; an action with offers goes in braces, as in `{ PUT !1 }`";
