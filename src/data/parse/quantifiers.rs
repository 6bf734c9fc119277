//! Quantifiers, and how far their bodies go.

use std::ops::Range;

use super::{Pair, Reader, Result, Rule};
use crate::data::Quantifier;
use crate::data::notation::{BinderPhrase, Domain, Form, Phrase};
use crate::data::syntax::{Chain, Level, Mistake, TreeBuilder};
use crate::support::pairs::{bytes, children, first, optional};

impl Reader<'_> {
    pub fn binder(&mut self, pair: &Pair<'_>) -> Result<BinderPhrase> {
        let mut operands = self.phrases(pair)?;
        let domain = match optional(pair, Rule::ty) {
            Some(ty) => Domain::Type(Box::new(self.ty(&ty)?), operands.try_into().ok()),
            None => Domain::Elements(operands.remove(0)),
        };
        Ok(BinderPhrase { names: self.names(pair), domain })
    }

    pub(super) fn quantifier(&mut self, pair: &Pair<'_>, chain: &mut Chain<'_, Rule>) -> Result<Phrase> {
        let head = bytes(pair);
        let quantifier = match first(pair).as_rule() {
            Rule::kw_forall => Quantifier::Forall,
            Rule::kw_exists => Quantifier::Exists,
            Rule::kw_count => Quantifier::Count,
            _ => Quantifier::Sum,
        };
        let binders =
            children(pair, [Rule::binders]).map(|pair| self.binder(&pair)).collect::<Result<Vec<_>>>()?;
        let names: Vec<&str> =
            binders.iter().flat_map(|binder| &binder.names).map(|name| &*name.text).collect();
        let body = self.subtree(head.start, |this| this.body(quantifier, &names, head.clone(), chain))?;
        let levels = names.len();
        self.form(Form::Quantify(quantifier, binders, body), head.start..chain.position, levels)
    }

    /// A body in parentheses ends with them. Any other goes as far right as it can, where MCL agrees.
    fn body(
        &mut self,
        quantifier: Quantifier,
        names: &[&str],
        head: Range<usize>,
        chain: &mut Chain<'_, Rule>,
    ) -> Result<Phrase> {
        let is_number = matches!(quantifier, Quantifier::Count | Quantifier::Sum);
        let opening = chain.ahead().find(|item| item.as_rule() != Rule::quantifier);
        let group_end = opening.filter(|item| item.as_rule() == Rule::group).map(|group| bytes(group).end);
        if is_number && group_end.is_none() {
            return Err(Mistake::new(self.place(head), "the body of this quantifier needs parentheses")
                .help("write `count i: T . (C)` or `sum i: T . (E)`"));
        }
        let start = chain.start();
        let body = self.climb(chain, if is_number { Level::Power } else { Level::Prefix })?;
        if is_number || group_end == Some(chain.position) || chain.infix().is_none() {
            return Ok(body);
        }
        let is_own = |item: &Pair<'_>| item.as_rule() == Rule::name && names.contains(&item.as_str());
        if !chain
            .ahead()
            .any(|item| is_own(item) || item.clone().into_inner().flatten().any(|it| is_own(&it)))
        {
            let span = self.place(head.start..chain.position);
            return Err(Mistake::new(span, "it is ambiguous where the body of this quantifier ends").help(
                "put the body in parentheses: `forall x: T . (A) and B`, or `forall x: T . (A and B)`",
            ));
        }
        self.extend(body, start, None, chain, Level::Whole)
    }
}
