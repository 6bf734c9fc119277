//! Syntax errors in the user's terms.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::{Grammar, Reader, Rule, tokens};
use crate::data::syntax::{Mistake, alternatives};

const VALUE: &str = "a value";
const OPERATOR: &str = "an operator";
const ITEM: &str = "a declaration (`type`, `var`, `initially`, `function`, `action` or `invariant`)";
const NAME: &str = "a name";
const STATEMENT: &str = "a statement";
const TYPE: &str = "a type";
const PATTERN: &str = "a pattern";

impl Reader<'_> {
    pub(super) fn explain(&self, error: &Error<Rule>, text: &str) -> Mistake {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let expected = match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => expectations(positives),
            _ => Vec::new(),
        };
        let before = tokens(text).take_while(|&(start, _)| start < offset).last();
        let (span, title, found) = match (tokens(text).find(|&(start, _)| start >= offset), before) {
            (Some((start, found)), _) => {
                let shown: String = found.chars().take(40).flat_map(char::escape_debug).collect();
                (start..start + found.len(), format!("`{shown}` is not expected here"), found)
            }
            (None, Some((start, last))) => {
                (start..start + last.len(), "the text ends too early".to_owned(), "")
            }
            (None, None) => (0..0, "there is nothing here".to_owned(), ""),
        };
        let expects = |what: &str| expected.iter().any(|one| one == what);
        let advice = advice(before.map_or("", |(_, token)| token), found, expects);
        Mistake::new(self.span_of(span), title)
            .help_if((!expected.is_empty()).then(|| format!("expected {}", alternatives(&expected))))
            .help_if(advice)
    }
}

fn expectations(rules: &[Rule]) -> Vec<String> {
    let mut expected: Vec<String> = rules.iter().filter_map(|&rule| describe(rule)).collect();
    // The many ways in which an operand starts, or goes on, are not worth listing.
    if let Some(operand) =
        [STATEMENT, TYPE, VALUE].into_iter().find(|&operand| expected.iter().any(|one| one == operand))
    {
        let closes = |one: &str| operand != TYPE && ["`}`", "`]`", "`end`", "`any`"].contains(&one);
        expected.retain(|one| one == operand || closes(one));
    } else if expected.iter().any(|one| one == OPERATOR) {
        expected.retain(|one| !["`(`", "`[`", "`of`"].contains(&one.as_str()));
    }
    expected.sort();
    expected.dedup();
    expected
}

fn describe(rule: Rule) -> Option<String> {
    let description = match rule {
        Rule::expression | Rule::group | Rule::quantifier | Rule::bound => VALUE,
        Rule::connective | Rule::operator | Rule::append | Rule::matching => OPERATOR,
        Rule::type_item
        | Rule::variables
        | Rule::initially
        | Rule::function
        | Rule::action
        | Rule::invariant => ITEM,
        Rule::kw_type | Rule::kw_var | Rule::kw_initially | Rule::kw_function | Rule::kw_invariant => ITEM,
        Rule::kw_hidden | Rule::kw_action => ITEM,
        Rule::block | Rule::kw_null => STATEMENT,
        Rule::ty | Rule::type_name | Rule::kw_record => TYPE,
        Rule::pattern | Rule::value_arm | Rule::block_arm => PATTERN,
        Rule::name | Rule::declaration | Rule::definition | Rule::binder | Rule::binders | Rule::named => {
            NAME
        }
        Rule::constructor => "a constructor",
        Rule::automaton => "`automaton`",
        Rule::proof_end => "`end proof`",
        Rule::EOI => "the end of the text",
        Rule::guard => "`where`",
        Rule::arrow => "`->`",
        Rule::assign => "`:=`",
        Rule::increase => "`+=`",
        Rule::decrease => "`-=`",
        Rule::bar => "`|`",
        Rule::open => "`(`",
        Rule::close => "`)`",
        Rule::open_brace => "`{`",
        Rule::close_brace => "`}`",
        Rule::open_square => "`[`",
        Rule::close_square => "`]`",
        Rule::colon => "`:`",
        Rule::comma => "`,`",
        Rule::semicolon => "`;`",
        Rule::dot => "`.`",
        Rule::ellipsis | Rule::rest => "`...`",
        Rule::kw_proof => return None,
        _ => return Some(format!("`{}`", format!("{rule:?}").strip_prefix("kw_")?)),
    };
    Some(description.to_owned())
}

/// Recognises the common slips from the tokens around the error.
fn advice(before: &str, found: &str, expects: impl Fn(&str) -> bool) -> Option<String> {
    let is_word = found.starts_with(|c: char| c.is_ascii_alphabetic());
    let is_keyword = is_word && <Grammar as pest::Parser<Rule>>::parse(Rule::name, found).is_err();
    let advice = match (before, found) {
        (_, "\0" | "\u{fffd}") => "the file is binary, or not in the UTF-8 encoding: save it as UTF-8",
        (_, "\u{a0}") => "this is a no-break space: replace it with an ordinary one",
        _ if !found.is_ascii() => "outside comments, only ASCII letters, digits and signs may be used",
        (_, "&" | "!") | ("|", "|") | ("=", "=" | ">") => {
            "the operators are `and`, `or`, `not`, `implies`, `=` and `<>`"
        }
        (_, "#" | "%" | "/" | "-") | ("/", "*")
            if expects(ITEM) || expects("`automaton`") || before == "/" =>
        {
            "a comment is written `(* ... *)`"
        }
        (_, "=") if expects("`:=`") => "a variable gets its value with `:=`",
        (_, "=" | ":") if expects("`is`") => "the definition follows `is`",
        ("set", "of") => "a set is a `bag of T`, or an `array T of bool`",
        ("array", "[") => "an array type is written `array 0 ... n - 1 of T`",
        ("end", "automaton") => {
            "a block is still open: `if` ends with `end if`, `for` with `end for`, and so on"
        }
        (_, ".") if expects("`...`") => "a range is written `low ... high`",
        (_, "-") if expects("`in`") => "write `case E in P -> ...`",
        (_, ";") if expects(ITEM) => "only statements are separated by `;`",
        (_, "end") if expects("`else`") && !expects("`end`") => "an `if` that gives a value needs an `else`",
        _ if is_keyword && expects(NAME) => {
            return Some(format!("`{found}` is a keyword: choose another name"));
        }
        _ if expects("`:`") && !expects(OPERATOR) => "a variable or a function has a type, as in `x: nat`",
        _ if is_word && !is_keyword && expects("`;`") => "statements are separated by `;`",
        _ if expects("`automaton`") && before.is_empty() => {
            "a model is `automaton Name is ... end automaton`"
        }
        _ => return None,
    };
    Some(advice.to_owned())
}
