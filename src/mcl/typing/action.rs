//! Action formulas and their patterns.

use super::declarations::distinct;
use super::names::Entity;
use super::{Checker, Result};
use crate::data::syntax::{Mistake, TermKind};
use crate::data::typing::Overloaded;
use crate::data::{Function, Type, Value, VariableId};
use crate::mcl::formula::{Action, ActionKind, Junction, Offer, Pattern};
use crate::mcl::syntax::{self, ActionPattern, Alternative, Path, PathForm, State};
use crate::regexp::Regexp;
use crate::source::Span;

/// The variables of a pattern that come into scope only after its offers.
type Deferred<'a> = Vec<(&'a str, Entity)>;

impl<'a> Checker<'a> {
    /// Checks an action formula. If it is a pattern, its variables stay in scope.
    pub(super) fn action(&mut self, path: &'a Path) -> Result<Action> {
        let span = path.span;
        let kind = match &path.kind {
            TermKind::Literal(value) => ActionKind::Constant(*value == Value::Bool(true)),
            TermKind::Operator(function, operands) => {
                let operands = operands.iter().map(|operand| self.scoped(|this| this.action(operand)));
                connect(*function, operands.collect::<Result<_>>()?, span)
            }
            TermKind::Host(form) => match &**form {
                PathForm::Tau => self.internal(span)?,
                PathForm::Text(text) => ActionKind::Text(text.clone()),
                PathForm::Regexp(pattern) => ActionKind::Regexp(self.regexp(pattern, span)?),
                PathForm::Pattern(pattern) => ActionKind::Pattern(self.action_pattern(pattern)?),
                _ => return Err(not_an_action(span)),
            },
            TermKind::Name(..) | TermKind::Of(..) => return Err(not_an_action(span)),
        };
        Ok(Action { kind, span })
    }

    fn internal(&mut self, span: Span) -> Result<ActionKind> {
        if self.context.weak {
            return Err(Mistake::new(span, "`tau` cannot be used in a weak modality").help(
                "a weak modality skips internal steps by itself: remove `tau`, or use `< >` or `[ ]`",
            ));
        }
        self.findings.internal.get_or_insert(span);
        Ok(ActionKind::Internal)
    }

    fn regexp(&mut self, pattern: &'a str, span: Span) -> Result<Regexp> {
        if !self.regexps.contains_key(pattern) {
            let regexp = Regexp::new(pattern).map_err(|why| {
                Mistake::new(span, format!("this regexp is not valid: {why}")).help(
                    "single quotes hold a POSIX basic regexp; a label's exact text goes in double quotes",
                )
            })?;
            self.regexps.insert(pattern, regexp);
        }
        Ok(self.regexps[pattern].clone())
    }

    fn action_pattern(&mut self, pattern: &'a ActionPattern) -> Result<Pattern> {
        let all = pattern.leading.iter().chain(pattern.trailing.iter().flatten());
        distinct(all.filter_map(|offer| match offer {
            syntax::Offer::Reception(alternatives) => alternatives[0].binding().map(|(name, _)| name),
            syntax::Offer::Emission(_) => None,
        }))?;
        let mut deferred = Deferred::new();
        let mut offers = |offers: &'a Vec<syntax::Offer>| {
            offers.iter().map(|offer| self.offer(offer, &mut deferred)).collect()
        };
        let (leading, trailing) = (offers(&pattern.leading), pattern.trailing.as_ref().map(offers));
        self.names.reopen(deferred);
        Ok(Pattern {
            leading,
            trailing,
            guard: pattern.guard.as_ref().map(|guard| self.expression(guard, Type::Bool)),
        })
    }

    fn offer(&mut self, offer: &'a syntax::Offer, deferred: &mut Deferred<'a>) -> Offer {
        let alternatives = match offer {
            syntax::Offer::Emission(term) => return self.equal_to(term),
            syntax::Offer::Reception(alternatives) => alternatives,
        };
        let variable = alternatives[0].binding().map(|(name, ty)| self.receive(&name.text, ty, deferred));
        let offer = |alternative: &'a Alternative| match alternative {
            Alternative::Any(None, _) => Offer::Any,
            Alternative::Any(Some(ty), _) | Alternative::Bind(_, ty) => Offer::Typed(*ty, variable),
            Alternative::Constant(term) => {
                self.require_constant(term);
                self.equal_to(term)
            }
        };
        let mut offers: Vec<Offer> = alternatives.iter().map(offer).collect();
        if offers.len() == 1 { offers.remove(0) } else { Offer::Either(offers) }
    }

    /// In `{ G ?x:nat !x }`, `!x` is the outer `x` if there is one, and the new one otherwise.
    fn receive(&mut self, name: &'a str, ty: Type, deferred: &mut Deferred<'a>) -> VariableId {
        if self.names.find(name, Entity::data).is_none() {
            return self.declare(name, ty);
        }
        let id = self.new_variable(name, ty);
        deferred.push((name, Entity::Data(id)));
        id
    }

    fn equal_to(&mut self, term: &'a State) -> Offer {
        let overloaded = self.infer(term);
        let untyped = overloaded.as_ref().is_some_and(Overloaded::is_untyped_number);
        let ty = overloaded.as_ref().map_or(Type::Bool, Overloaded::preferred);
        let expr = self.resolve(overloaded, ty);
        // A computation that fails is left for the run, where it may never be needed.
        match untyped.then(|| expr.evaluate(&[])) {
            Some(Ok(number)) => Offer::Number(number),
            _ => Offer::Equal(ty, expr),
        }
    }
}

fn connect(function: Function, operands: Vec<Action>, span: Span) -> ActionKind {
    let mut operands = operands.into_iter();
    let mut next = || Box::new(operands.next().expect("a connective has its operands"));
    match function {
        Function::Not => ActionKind::Not(next()),
        Function::Equ => ActionKind::Equ(next(), next()),
        Function::Xor => ActionKind::Not(Box::new(Action { kind: ActionKind::Equ(next(), next()), span })),
        Function::Implies => {
            ActionKind::Junction(Junction::Or, vec![Action { kind: ActionKind::Not(next()), span }, *next()])
        }
        Function::And => ActionKind::Junction(Junction::And, operands.collect()),
        _ => ActionKind::Junction(Junction::Or, operands.collect()),
    }
}

fn not_an_action(span: Span) -> Mistake {
    Mistake::new(span, "this is a regular formula, but a single action is needed here")
        .help("`not`, `and` and `or` apply to actions: write `A or B` for `A | B`, and `not A*` for a sequence without A")
}
