//! Expressions. Those over MCL's own types and functions follow its rule that no variable is converted.

use super::names::Entity;
use super::{Checker, Result};
use crate::data::overloads::Overloaded;
use crate::data::syntax::{Mistake, Name, TermKind};
use crate::data::{Expr, Function, Type, Value, VariableId, literal};
use crate::mcl::syntax::State;
use crate::source::Span;
use crate::text::did_you_mean;

impl<'a> Checker<'a> {
    /// The expression with its possible types, or `None` once a mistake is reported.
    pub(super) fn infer(&mut self, term: &'a State) -> Option<Overloaded> {
        term.for_each_name(&mut |name| self.note(name));
        if self.findings.mistake.is_some() {
            return None;
        }
        self.overloaded(term).map_err(|mistake| self.report(mistake)).ok()
    }

    /// The expression in the type `ty`, or a placeholder once a mistake is reported.
    pub(super) fn resolve(&mut self, overloaded: Option<Overloaded>, ty: Type) -> Expr {
        let expr =
            overloaded.and_then(|found| found.resolve(ty).map_err(|mistake| self.report(mistake)).ok());
        expr.unwrap_or_else(placeholder)
    }

    /// An expression whose value is kept, or is used in later states.
    pub(super) fn expression(&mut self, term: &'a State, ty: Type) -> Expr {
        let expr = self.immediate(term, ty);
        self.observed(expr, ty)
    }

    /// An expression that may read the state in which it is evaluated.
    pub(super) fn immediate(&mut self, term: &'a State, ty: Type) -> Expr {
        if matches!(ty, Type::Defined(_)) || self.uses_declarations(term) {
            return self.declared(term, Some(ty)).map_or_else(placeholder, |(expr, _)| expr);
        }
        let overloaded = self.infer(term);
        self.resolve(overloaded, ty)
    }

    /// The new values of `variables`, which `callee` is given at `span`.
    pub(super) fn arguments(
        &mut self,
        callee: &str,
        variables: &[VariableId],
        terms: &'a [State],
        span: Span,
    ) -> Vec<Expr> {
        if variables.len() != terms.len() && self.findings.mistake.is_none() {
            let declared = variables
                .iter()
                .map(|&id| self.variable(id))
                .map(|v| format!("{}:{}", v.name, self.show(v.ty)));
            let help = match declared.collect::<Vec<_>>().join(", ") {
                list if list.is_empty() => format!("write `{callee}` without arguments"),
                list => format!("give a value for each of ({list})"),
            };
            let title = format!(
                "`{callee}` has the wrong number of arguments: {} instead of {}",
                terms.len(),
                variables.len()
            );
            self.report(Mistake::new(span, title).help(help));
        }
        terms.iter().zip(variables).map(|(term, &id)| self.expression(term, self.variable(id).ty)).collect()
    }

    fn overloaded(&mut self, term: &State) -> Result<Overloaded> {
        let (function, operands) = match &term.kind {
            TermKind::Literal(value) => return Ok(Overloaded::literal(value.clone(), term.span)),
            TermKind::Host(_) => return Err(not_a_value(term.span)),
            TermKind::Of(operand, ty) => {
                return Ok(Overloaded::settled(self.overloaded(operand)?.resolve(*ty)?, *ty));
            }
            TermKind::Name(name, arguments) if arguments.is_empty() => return self.named(name),
            TermKind::Name(name, arguments) => {
                (Function::called(&name.text).ok_or_else(|| self.unknown(name, true))?, arguments)
            }
            TermKind::Operator(function, operands) => (*function, operands),
        };
        let operands = operands.iter().map(|operand| self.overloaded(operand)).collect::<Result<_>>()?;
        Overloaded::apply(function, operands, term.span)
    }

    fn named(&mut self, name: &Name) -> Result<Overloaded> {
        if let Some(id) = self.names.find(&name.text, Entity::data) {
            return Ok(Overloaded::settled(Expr::variable(id, name.span), self.variable(id).ty));
        }
        let value = self.constant_named(name)?.or_else(|| literal::predefined(&name.text));
        Ok(Overloaded::literal(value.ok_or_else(|| self.unknown(name, false))?, name.span))
    }

    /// The error for a name that means nothing here.
    fn unknown(&self, name: &Name, is_called: bool) -> Mistake {
        let text = name.text.as_str();
        let mistake = |title: String| Mistake::new(name.span, title);
        match self.names.find(text, Some) {
            Some(Entity::Fixpoint(_)) => return not_a_value(name.span),
            Some(Entity::Data(_)) => {
                return mistake(format!("the variable `{text}` takes no arguments"))
                    .help("remove them, or put an operator before them");
            }
            None if self.names.has_gone(text) => {
                return mistake(format!("`{text}` is out of scope here"))
                    .help("a variable from a modality reaches only the formula right after it: write `[ R ] (F and G)`")
                    .help("nor does it leave `*`, `?`, `not`, `and`, `or`, or a `|` that binds it on one side only");
            }
            None => {}
        }
        let globals = self.findings.globals.keys().map(String::as_str);
        if is_called {
            let known = Function::called_names().chain(self.names.visible()).chain(globals);
            let advice = self.expansion.macro_advice(text).or_else(|| did_you_mean(text, known));
            return mistake(format!("there is no macro, function or fixed point `{text}`"))
                .help(advice.unwrap_or_else(|| {
                    format!("define it before this place: `macro {text} (...) = ... end_macro`")
                }))
                .help_if(self.context.in_offer.then(|| {
                    format!("a label's value `{text} (...)` is matched by the pattern `?{text} (...)`")
                }));
        }
        let known = self.names.visible().chain(self.constants.keys().copied()).chain(globals);
        mistake(format!("`{text}` is not defined"))
            .help_if(did_you_mean(text, known).or_else(|| self.expansion.macro_advice(text)))
            .help(format!("declare it, or give it a value with `-D {text}=VALUE`"))
            .help(format!("an enumerated value in a label is the string `\"{text}\"`, and an action is tested by `< {text} > true`"))
    }
}

pub(super) fn not_a_value(span: Span) -> Mistake {
    Mistake::new(span, "this is a state formula, but a value is needed here")
        .help("a formula has no value to keep: test it with `if`, or compare formulas with `equ`")
}

/// What stands for an expression once a mistake is reported.
pub(super) fn placeholder() -> Expr {
    Expr::constant(Value::Bool(false), Span::default())
}
