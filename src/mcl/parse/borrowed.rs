//! What formulas borrow from the notation of models, whose own parser reads it.

use std::ops::Range;

use super::{Builder, Recognised, Result, Rule, bytes, host};
use crate::automaton::{Fragment, STACK_BYTES};
use crate::data::notation::Item;
use crate::data::syntax::Name;
use crate::mcl::macros::{Expansion, is_identifier};
use crate::mcl::syntax::{Mention, State, StateForm};

impl Recognised<'_> {
    /// The types and functions that come before the formula, each with the words in it.
    pub fn items(&self) -> impl Iterator<Item = Result<(Item, Vec<Mention>)>> {
        self.items.iter().map(|item| {
            let declaration = stacker::grow(STACK_BYTES, || fragment(self.expansion, bytes(item)).item())?;
            Ok((declaration, mentions(self.expansion, bytes(item))))
        })
    }
}

impl Builder<'_> {
    /// The operand that is these bytes of the text.
    pub(super) fn borrowed(&mut self, bytes: Range<usize>) -> Result<State> {
        let phrase = stacker::grow(STACK_BYTES, || fragment(self.expansion, bytes.clone()).expression())?;
        self.node(host(StateForm::Borrowed(phrase, mentions(self.expansion, bytes.clone()))), bytes, 1)
    }
}

/// Whether a rule that follows an operand makes all of it a borrowed one.
pub(super) fn is_borrowed_suffix(rule: Rule) -> bool {
    matches!(rule, Rule::selection | Rule::matching)
}

fn fragment(expansion: &Expansion, bytes: Range<usize>) -> Fragment<'_> {
    let start = bytes.start;
    let place = move |part: Range<usize>| expansion.span(start + part.start..start + part.end);
    Fragment { text: &expansion.text[bytes], place: Box::new(place) }
}

/// The words among `bytes`, except the names of fields.
fn mentions(expansion: &Expansion, bytes: Range<usize>) -> Vec<Mention> {
    let tokens: Vec<(usize, &str)> = expansion.tokens_in(bytes).collect();
    let is_declared = |at: usize| {
        let is_binder = at > 0 && matches!(tokens[at - 1].1, "count" | "sum" | "forall" | "exists" | "for");
        let later_names = tokens[at + 1..].chunks(2).take(8).take_while(|next| next[0].1 == ",").count();
        is_binder || tokens.get(at + 1 + 2 * later_names).is_some_and(|next| next.1 == ":")
    };
    let declared: hashbrown::HashSet<&str> =
        (0..tokens.len()).filter(|&at| is_declared(at)).map(|at| tokens[at].1).collect();
    let mut after_is = false;
    let mention = |&(offset, text): &(usize, &str)| {
        after_is |= text == "is";
        let before = &expansion.text[..offset];
        let is_field = before.ends_with('.') && !before.ends_with("...");
        let name = Name { text: text.to_owned(), span: expansion.span(offset..offset), offset };
        (is_identifier(text) && !is_field).then_some(Mention {
            name,
            is_declared: declared.contains(text),
            may_bind: after_is,
        })
    };
    tokens.iter().filter_map(mention).collect()
}
