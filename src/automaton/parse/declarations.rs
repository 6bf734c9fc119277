//! The header and the items of an automaton.

use super::statements::Effect;
use super::{Pair, Reader, Result, Rule, child, children, first, optional};
use crate::automaton::{Action, Invariant, Model, Parameter, StateVariable};
use crate::data::check::Checker;
use crate::data::notation::{FunctionPhrase, Item, TypeDefinition};
use crate::data::syntax::Mistake;
use crate::data::{Among, Binder, Expr, ExprKind, Type, Value};

impl Reader<'_> {
    /// Fills `model`, except for the definitions, which go to `checker`.
    pub(super) fn automaton(
        &mut self,
        pair: &Pair<'_>,
        checker: &mut Checker<'_>,
        model: &mut Model,
    ) -> Result<()> {
        for item in pair.clone().into_inner() {
            self.height = 0;
            let name = optional(&item, Rule::name).map(|name| self.name(&name));
            match (item.as_rule(), name) {
                (Rule::name, _) => item.as_str().clone_into(&mut model.name),
                (Rule::sort, Some(name)) => {
                    let default = self.default(&item, Type::Nat, checker)?;
                    model.parameters.push(Parameter {
                        variable: checker.declare_sort(&name)?,
                        default,
                        span: name.span,
                    });
                }
                (Rule::definition, _) => self.parameters(&item, checker, model)?,
                (Rule::guard, _) => {
                    model.constraint = Some(checker.argument(&self.inner(&item)?, Type::Bool)?)
                }
                (Rule::type_item | Rule::function, _) => checker.declare_item(&self.item(&item)?)?,
                (Rule::variables, _) => {
                    children(&item, Rule::definition)
                        .try_for_each(|pair| self.variables(&pair, checker, model))?;
                }
                (Rule::initially, _) => model.initially.push(checker.check(&self.inner(&item)?, Type::Bool)?),
                (Rule::action, _) => {
                    let action = checker.scoped(|checker| self.action(&item, checker, model))?;
                    model.actions.push(action);
                }
                (Rule::invariant, Some(name)) => {
                    if model.invariants.iter().any(|earlier| earlier.name == name.text) {
                        return Err(Mistake::new(
                            name.span,
                            format!("`{}` is already an invariant", name.text),
                        )
                        .help("choose another name"));
                    }
                    let condition = checker.check(&self.inner(&item)?, Type::Bool)?;
                    model.invariants.push(Invariant { name: name.text, condition, span: name.span });
                }
                (Rule::proof, _) => model.proof = Some(self.span(&child(&item, Rule::proof_text))),
                _ => {}
            }
        }
        Ok(())
    }

    /// A `type_item` or a `function`.
    pub(super) fn item(&mut self, pair: &Pair<'_>) -> Result<Item> {
        let name = self.name(&child(pair, Rule::name));
        if pair.as_rule() == Rule::type_item {
            return Ok(Item::Type(name, self.type_definition(pair)?));
        }
        let (parameters, result) = (self.declarations(pair)?, self.ty(&child(pair, Rule::ty))?);
        Ok(Item::Function(FunctionPhrase { name, parameters, result, body: self.inner(pair)? }))
    }

    fn default(&mut self, pair: &Pair<'_>, ty: Type, checker: &mut Checker<'_>) -> Result<Option<Expr>> {
        optional(pair, Rule::expression).map(|value| checker.argument(&self.phrase(&value)?, ty)).transpose()
    }

    fn parameters(&mut self, pair: &Pair<'_>, checker: &mut Checker<'_>, model: &mut Model) -> Result<()> {
        let declaration = self.declarations(pair)?.remove(0);
        let ty = checker.ty(&declaration.ty)?;
        let default = self.default(pair, ty, checker)?;
        for name in &declaration.names {
            let variable = checker.declare_parameter(name, ty)?;
            model.parameters.push(Parameter { variable, default: default.clone(), span: name.span });
        }
        Ok(())
    }

    fn variables(&mut self, pair: &Pair<'_>, checker: &mut Checker<'_>, model: &mut Model) -> Result<()> {
        let declaration = self.declarations(pair)?.remove(0);
        let ty = checker.ty(&declaration.ty)?;
        let initial = self.phrases(pair)?.first().map(|value| checker.check(value, ty)).transpose()?;
        for name in &declaration.names {
            let variable = checker.declare(name, ty)?;
            model.state.push(StateVariable { variable, initial: initial.clone(), span: name.span });
        }
        Ok(())
    }

    fn type_definition(&mut self, item: &Pair<'_>) -> Result<TypeDefinition> {
        let forms = match (optional(item, Rule::record), optional(item, Rule::variant)) {
            (Some(record), _) => vec![(self.name(&child(item, Rule::name)), self.declarations(&record)?)],
            (_, Some(variant)) => children(&variant, Rule::constructor)
                .map(|form| Ok((self.name(&first(&form)), self.declarations(&form)?)))
                .collect::<Result<_>>()?,
            _ => return self.ty(&child(item, Rule::ty)).map(TypeDefinition::Alias),
        };
        Ok(TypeDefinition::Variant(forms))
    }

    fn action(&mut self, item: &Pair<'_>, checker: &mut Checker<'_>, model: &Model) -> Result<Action> {
        let (name, hidden) = (self.name(&child(item, Rule::name)), first(item).as_rule() == Rule::kw_hidden);
        if !hidden && matches!(name.text.as_str(), "i" | "tau") {
            return Err(Mistake::new(name.span, format!("`{}` stands for the internal action", name.text))
                .help("write `hidden action` for an internal step, or choose another name"));
        }
        let parameters = checker.declare_all(&self.declarations(item)?)?.into_iter();
        let parameters =
            parameters.map(|(variable, span)| Binder { variable, among: Among::All, span }).collect();
        let precondition = match self.phrases(item)?.first() {
            Some(condition) => checker.condition(condition)?,
            None => Expr { kind: ExprKind::Constant(Value::Bool(true)), span: name.span },
        };
        let effect = match optional(item, Rule::block) {
            Some(block) => Effect { reader: self, state: &model.state }.block(&block, checker)?,
            None => Vec::new(),
        };
        Ok(Action { name: name.text, hidden, parameters, precondition, effect, span: name.span })
    }
}
