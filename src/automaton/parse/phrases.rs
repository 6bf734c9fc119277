//! The operands of expressions, patterns, binders and types.

use super::{Pair, Reader, Result, Rule, child, children, first, optional};
use crate::data::notation::{
    BinderPhrase, Bracket, Declaration, Domain, Form, Guarded, Named, PatternPhrase, Phrase, TypeForm,
    TypePhrase,
};
use crate::data::syntax::{Mistake, TermKind};
use crate::data::{Value, literal};

impl Reader<'_> {
    /// The expressions among the children of `pair`.
    pub(super) fn phrases(&mut self, pair: &Pair<'_>) -> Result<Vec<Phrase>> {
        children(pair, Rule::expression).map(|expression| self.phrase(&expression)).collect()
    }

    /// The first expression among the children of `pair`.
    pub(super) fn inner(&mut self, pair: &Pair<'_>) -> Result<Phrase> {
        self.phrase(&child(pair, Rule::expression))
    }

    pub(super) fn guard(&mut self, pair: &Pair<'_>) -> Result<Option<Phrase>> {
        optional(pair, Rule::guard).map(|guard| self.inner(&guard)).transpose()
    }

    pub(super) fn primary(&mut self, pair: &Pair<'_>) -> Result<Phrase> {
        let span = self.span(pair);
        let (form, levels) = match pair.as_rule() {
            Rule::group => return self.inner(pair),
            Rule::square => (self.collection(pair, Bracket::Square)?, 1),
            Rule::curly => (self.collection(pair, Bracket::Curly)?, 1),
            Rule::if_value => {
                let mut parts = self.phrases(pair)?.into_iter();
                let last = parts.next_back().expect("the grammar requires `else`");
                let branches: Vec<_> = std::iter::from_fn(|| parts.next().zip(parts.next())).collect();
                let levels = branches.len();
                (Form::If(branches, last), levels)
            }
            Rule::let_value => {
                let definitions = self.definitions(pair)?;
                let levels = definitions.len() + 1;
                (Form::Let(definitions, self.inner(pair)?), levels)
            }
            Rule::case_value => {
                let arms =
                    children(pair, Rule::value_arm).map(|arm| Ok((self.guarded(&arm)?, self.inner(&arm)?)));
                let arms = arms.collect::<Result<Vec<_>>>()?;
                let levels = arms.len() + 2;
                (Form::Case(self.inner(pair)?, arms), levels)
            }
            rule => {
                let value = match rule {
                    Rule::number => literal::number(pair.as_str()),
                    Rule::kw_true | Rule::kw_false => Ok(Value::Bool(rule == Rule::kw_true)),
                    _ => literal::quoted(pair.as_str()),
                };
                return Ok(Phrase {
                    kind: TermKind::Literal(value.map_err(|why| Mistake::new(span, why))?),
                    span,
                });
            }
        };
        self.form(form, span, levels)
    }

    fn collection(&mut self, pair: &Pair<'_>, bracket: Bracket) -> Result<Form> {
        let Some(binder) = optional(pair, Rule::binder) else {
            return Ok(Form::Collection(bracket, self.phrases(pair)?));
        };
        let (element, binder, filter) = (self.inner(pair)?, self.binder(&binder)?, self.guard(pair)?);
        Ok(Form::Comprehension { bracket, element, binder, filter })
    }

    /// The definitions of a `let`.
    pub(super) fn definitions(&mut self, pair: &Pair<'_>) -> Result<Vec<Named>> {
        let named = |named: Pair<'_>| {
            let ty = optional(&named, Rule::ty).map(|ty| self.ty(&ty)).transpose()?;
            Ok(Named { name: self.name(&first(&named)), ty, value: self.inner(&named)? })
        };
        children(pair, Rule::named).map(named).collect()
    }

    pub(super) fn binder(&mut self, pair: &Pair<'_>) -> Result<BinderPhrase> {
        let mut operands = self.phrases(pair)?;
        let domain = match optional(pair, Rule::ty) {
            Some(ty) => Domain::Type(Box::new(self.ty(&ty)?), operands.try_into().ok()),
            None => Domain::Elements(operands.remove(0)),
        };
        Ok(BinderPhrase { names: self.names(pair), domain })
    }

    /// The pattern and the guard of a branch of a `case`.
    pub(super) fn guarded(&mut self, arm: &Pair<'_>) -> Result<Guarded> {
        Ok(Guarded { pattern: self.pattern(&first(arm))?, guard: self.guard(arm)? })
    }

    pub(super) fn pattern(&mut self, pair: &Pair<'_>) -> Result<PatternPhrase> {
        let head = first(pair);
        Ok(match head.as_rule() {
            Rule::kw_any => PatternPhrase::Any,
            Rule::name => PatternPhrase::Name(self.name(&head), self.patterns(pair)?),
            Rule::seq_pattern => {
                let rest = optional(&head, Rule::rest).map(|rest| self.patterns(&rest)).transpose()?;
                let rest = rest.map(|mut rest| Box::new(rest.pop().unwrap_or(PatternPhrase::Any)));
                PatternPhrase::Seq(self.patterns(&head)?, rest, self.span(&head))
            }
            _ => PatternPhrase::Literal(self.phrase(pair)?),
        })
    }

    fn patterns(&mut self, pair: &Pair<'_>) -> Result<Vec<PatternPhrase>> {
        children(pair, Rule::pattern)
            .map(|part| self.subtree(self.span(&part), |this| this.pattern(&part)))
            .collect()
    }

    pub(super) fn ty(&mut self, pair: &Pair<'_>) -> Result<TypePhrase> {
        let (form, span) = (first(pair), self.span(pair));
        let part = |this: &mut Self, position| {
            this.ty(&children(&form, Rule::ty).nth(position).expect("the grammar requires this type"))
        };
        let kind = self.subtree(span, |this| {
            let kind = match form.as_rule() {
                Rule::array => TypeForm::Array(Box::new([part(this, 0)?, part(this, 1)?])),
                Rule::bag => TypeForm::Bag(Box::new(part(this, 0)?)),
                Rule::seq => {
                    let lossy = first(&form).as_rule() == Rule::kw_lossy;
                    TypeForm::Seq { element: Box::new(part(this, 0)?), lossy }
                }
                Rule::range => {
                    let high = children(&form, Rule::bound).last().expect("a range has bounds");
                    TypeForm::Range(this.phrase(&first(&form))?, this.phrase(&high)?)
                }
                _ => TypeForm::Named(this.name(&form)),
            };
            this.grow(1, span).map(|()| kind)
        })?;
        Ok(TypePhrase { kind, span })
    }

    /// The declarations among the children of `pair`. A bare type counts as one without names.
    pub(super) fn declarations(&mut self, pair: &Pair<'_>) -> Result<Vec<Declaration>> {
        let is_component = |part: &Pair<'_>| {
            part.as_rule() == Rule::declaration
                || (part.as_rule(), pair.as_rule()) == (Rule::ty, Rule::constructor)
        };
        let declaration = |part: Pair<'_>| match part.as_rule() {
            Rule::ty => Ok(Declaration { names: Vec::new(), ty: self.ty(&part)? }),
            _ => Ok(Declaration { names: self.names(&part), ty: self.ty(&child(&part, Rule::ty))? }),
        };
        pair.clone().into_inner().filter(is_component).map(declaration).collect()
    }
}
