//! Syntax errors in the user's terms.

use pest::Parser as _;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::{Grammar, Rule, temporal};
use crate::data::Function;
use crate::data::syntax::{Mistake, alternatives};
use crate::mcl::Logic;
use crate::mcl::macros::{Expansion, is_identifier};

const FORMULA: &str = "a formula or a value";
const ACTION: &str = "an action";
const OPERATOR: &str = "an operator";
const OFFER: &str = "an offer (`!value` or `?x:type`)";

pub(super) fn explain(error: &Error<Rule>, expansion: &Expansion, logic: Logic) -> Mistake {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let span = expansion.span(offset..offset);
    if expansion.text.is_empty() {
        let example = if logic == Logic::Ltl { "G (REQ implies F ACK)" } else { "[ true* ] < true > true" };
        return Mistake::new(span, "there is no formula here")
            .help(format!("after any macros and libraries, write a formula, such as `{example}`"));
    }
    if let Some(mistake) = open_declaration(expansion, offset).or_else(|| unknown_macro(expansion, offset)) {
        return mistake;
    }
    let expected = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => expectations(positives),
        _ => Vec::new(),
    };
    let before =
        expansion.tokens().take_while(|&(start, _)| start < offset).last().map_or("", |(_, token)| token);
    let found = expansion.tokens().find(|&(start, _)| start >= offset).map_or("", |(_, token)| token);
    let title = match found {
        "" => "the formula ends too early".to_owned(),
        _ => format!(
            "`{}` is not expected here",
            found.chars().take(40).collect::<String>().replace('\0', "\\0")
        ),
    };
    let expects = |what: &str| expected.iter().any(|one| one == what);
    let advice = (logic == Logic::Ltl)
        .then(|| temporal::advice(before, found))
        .flatten()
        .or_else(|| advice(before, found, &expansion.text[offset..], expects));
    Mistake::new(span, title)
        .help_if((!expected.is_empty()).then(|| format!("expected {}", alternatives(&expected))))
        .help_if(advice)
}

/// A declaration without an end takes in the formula after it.
fn open_declaration(expansion: &Expansion, offset: usize) -> Option<Mistake> {
    let text = &expansion.text;
    let (start, word) = expansion.tokens().filter(|(_, word)| matches!(*word, "type" | "function")).last()?;
    (offset == text.len() && Grammar::parse(Rule::item, &text[start..]).is_ok()).then(|| {
        Mistake::new(expansion.span(start..start), "nothing tells where this declaration ends")
            .help(format!("put `end {word}` between it and the formula"))
    })
}

/// A call of a macro that is not defined mostly fails inside its arguments, which are not expressions.
fn unknown_macro(expansion: &Expansion, offset: usize) -> Option<Mistake> {
    let (mut callers, mut previous) = (Vec::new(), (0, ""));
    for token in expansion.tokens().take_while(|&(start, _)| start <= offset) {
        match token {
            (_, "(") => callers.push(previous),
            (start, ")") if start < offset => drop(callers.pop()),
            _ => {}
        }
        previous = token;
    }
    let names =
        callers.into_iter().filter(|&(_, name)| is_identifier(name) && Function::called(name).is_none());
    names.rev().take(10).find_map(|(start, name)| {
        let title = format!("there is no macro `{name}` for this call");
        Some(Mistake::new(expansion.span(start..start), title).help(expansion.macro_advice(name)?))
    })
}

fn expectations(rules: &[Rule]) -> Vec<String> {
    let mut expected: Vec<String> = rules.iter().filter_map(|&rule| describe(rule)).collect();
    // The many ways in which an operand starts, or goes on, are not worth listing.
    if let Some(operand) =
        [FORMULA, ACTION].into_iter().find(|&operand| expected.iter().any(|one| one == operand))
    {
        expected.retain(|one| one == operand || one == "`}`");
    } else if expected.iter().any(|one| one == OPERATOR) {
        expected.retain(|one| !["`(`", "`.`", "`|`", "`of`"].contains(&one.as_str()));
    }
    expected.sort();
    expected.dedup();
    expected
}

fn describe(rule: Rule) -> Option<String> {
    let description = match rule {
        Rule::expression | Rule::group | Rule::fixpoint | Rule::looping => FORMULA,
        Rule::regular | Rule::sequence | Rule::action | Rule::action_pattern => ACTION,
        Rule::connective | Rule::operator | Rule::repeater | Rule::counter => OPERATOR,
        Rule::quantified | Rule::temporal | Rule::connected => ACTION,
        Rule::emission | Rule::reception => OFFER,
        Rule::pattern | Rule::alternative | Rule::state_arm | Rule::regular_arm => {
            "a pattern (`any`, a constant or `x:type`)"
        }
        Rule::declaration | Rule::definition | Rule::domain | Rule::name => "a name",
        Rule::double_quoted | Rule::single_quoted => "a quoted text",
        Rule::gate => "a gate",
        Rule::number => "a number",
        Rule::type_name => "a type",
        Rule::EOI => "the end of the formula",
        Rule::guard => "`where`",
        Rule::relation => "a comparison such as `>=`",
        Rule::query => "`?`",
        Rule::arrow => "`->`",
        Rule::assign => "`:=`",
        Rule::bar => "`|`",
        Rule::open => "`(`",
        Rule::close => "`)`",
        Rule::close_angle => "`>`",
        Rule::close_angles => "`>>`",
        Rule::open_brace => "`{`",
        Rule::close_brace => "`}`",
        Rule::close_square => "`]`",
        Rule::close_squares => "`]]`",
        Rule::colon => "`:`",
        Rule::comma => "`,`",
        Rule::dot => "`.`",
        Rule::ellipsis => "`...`",
        _ => return format!("{rule:?}").strip_prefix("kw_").map(|keyword| format!("`{keyword}`")),
    };
    Some(description.to_owned())
}

/// Recognises the common slips from the tokens around the error and the text from it onwards.
fn advice(before: &str, found: &str, rest: &str, expects: impl Fn(&str) -> bool) -> Option<String> {
    let advice = match (before, found) {
        (_, "&") | ("|", "|") | ("=", ">" | "=") => MCRL2,
        (_, "!") if expects(FORMULA) || expects(ACTION) => MCRL2,
        (_, "|") if rest.starts_with("||") => MCRL2,
        ("!", "=") => "`<>` means \"differs from\"",
        (_, "!") if rest.starts_with("!=") => "`<>` means \"differs from\"",
        (_, "%") | ("-", "-") | ("/", "/" | "*") | (_, "/" | "#") if expects(FORMULA) => {
            "a comment is written `(* ... *)`"
        }
        (_, "\0") => "the file is binary or in the UTF-16 encoding: save it as UTF-8",
        (_, "(") if is_identifier(before) && (expects(OFFER) || expects("`>`") || expects("`]`")) => {
            LABEL_WITH_ARGUMENTS
        }
        (_, "!" | "?") if !expects(OFFER) => "a gate with offers goes in braces, as in `{ G !1 ?x:nat }`",
        ("*" | "+" | "?" | "}", "and" | "or" | "xor" | "implies" | "equ") => {
            "connectives join single actions: put `(A or B)` in parentheses, or use `|` between sequences"
        }
        (_, "AND" | "OR" | "XOR" | "IMPLIES" | "EQU") | ("NOT" | "MU" | "NU" | "FORALL" | "EXISTS", _) => {
            "keywords are written in lower case"
        }
        (_, "=") if expects("`:=`") => "a variable gets its value with `:=`",
        _ if is_identifier(found) && (expects(ACTION) || expects("a gate")) => {
            return Some(format!(
                "`{found}` is a keyword: for a gate of that name write `\"{found}\"` or `{{ !\"{found}\" ... }}`"
            ));
        }
        _ => return None,
    };
    Some(advice.to_owned())
}

pub(super) const LABEL_WITH_ARGUMENTS: &str =
    "match a label such as `put(1)` by its text, `\"put(1)\"`, or by its fields, `{ put !1 }`";

const MCRL2: &str =
    "this looks like mCRL2's syntax. MCL writes `and`, `or`, `implies`, `not` and `=`: see docs/mcrl2.md";
