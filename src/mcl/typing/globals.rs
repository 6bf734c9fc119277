//! The names that a formula does not bind: constants, and what the model or a declaration provides.

use hashbrown::HashMap;

use super::names::Entity;
use super::{Checker, Result};
use crate::data::syntax::{Mistake, Name};
use crate::data::{Scope, Type, Value, VariableId, literal};

/// What a name means where no variable of the formula has it.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::mcl) enum Global {
    Parameter(VariableId),
    State,
    Function,
    Constructor,
}

/// The names in `scope`, apart from those of types.
pub(super) fn globals(scope: &Scope) -> HashMap<String, Global> {
    let (definitions, name) = (&scope.definitions, |&id: &VariableId| scope.variable(id).name.clone());
    let constructors = definitions.type_names.iter().flat_map(|&(_, ty)| definitions.constructors(ty));
    (constructors.map(|constructor| (constructor.name.to_string(), Global::Constructor)))
        .chain(definitions.functions.iter().map(|function| (function.name.clone(), Global::Function)))
        .chain(scope.parameters.iter().map(|id| (name(id), Global::Parameter(*id))))
        .chain(scope.state.iter().map(|id| (name(id), Global::State)))
        .collect()
}

impl<'a> Checker<'a> {
    /// Whether `name` means something where the formula does not bind it.
    pub(super) fn is_global(&self, name: &Name) -> bool {
        self.constants.contains_key(name.text.as_str()) || self.findings.globals.contains_key(&name.text)
    }

    /// The value that `-D` or a parameter of the model gives to `name`, if a literal can stand for it.
    pub(super) fn constant_named(&mut self, name: &Name) -> Result<Option<Value>> {
        let (scope, given) = (&self.findings.scope, self.constants.get(name.text.as_str()));
        let value = match (self.findings.globals.get(&name.text), given) {
            (Some(&Global::Parameter(id)), _) => {
                let is_literal = !matches!(scope.definitions.base(scope.variable(id).ty), Type::Defined(_));
                scope.constants[id.index()].clone().ok().filter(|_| is_literal)
            }
            (_, None) => None,
            (Some(_), Some(_)) => {
                let title =
                    format!("`{}` is ambiguous: it is both declared and given as a constant", name.text);
                return Err(Mistake::new(name.span, title)
                    .help("`-D` sets only the parameters of a model: remove the constant, or rename it"));
            }
            (None, Some(text)) => Some(literal::any(text).map_err(|why| {
                let title = format!("the constant `{}` cannot have the value `{text}`: {why}", name.text);
                Mistake::new(name.span, title)
                    .help("give it a number, `true`, `false`, a word, or a text in double quotes")
            })?),
        };
        self.findings.used_constants.extend(given.map(|_| name.text.clone()));
        Ok(value)
    }

    /// Takes note of a name that is read: nothing in the formula may bind it, or it may have two meanings.
    pub(super) fn note(&mut self, name: &'a Name) {
        let text = name.text.as_str();
        if self.names.find(text, Some).is_none() {
            return self.findings.free.push(name);
        }
        // A fixed point hides no value.
        let Some(variable) = self.names.find(text, Entity::data) else { return };
        self.receptions.read.insert(variable);
        let what = match self.findings.globals.get(text) {
            Some(Global::Parameter(_)) => "the model's parameter",
            Some(Global::State) => "the model's variable",
            Some(Global::Function) => "the function",
            Some(Global::Constructor) => "the constructor",
            None => return,
        };
        if self.hidden.insert(text) {
            let title = format!("`{text}` is the formula's own variable here, and not {what} of that name");
            let warning = Mistake::warning("hidden-name", name.span, title);
            self.findings.warnings.add(warning.help("rename the formula's variable"));
        }
    }
}
