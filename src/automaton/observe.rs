//! Looking at the states of an instance from outside.

use std::sync::Arc;

use super::instance::fix_bounds;
use super::{Instance, Model};
use crate::data::{Definitions, Evaluator, Expr, Scope, Shape, Slot, Type, Value, VariableId};
use crate::message::Result;

/// An expression in the scope of an [`Instance`], which may read more variables than the model's.
#[derive(Clone, Debug)]
pub struct Observation {
    /// The instance's model, with what the expression adds to its sources and definitions.
    pub model: Arc<Model>,
    pub parameters: Vec<VariableId>,
    pub expr: Expr,
}

impl Observation {
    /// The value in a state of `instance`, as [`Lts::values`](crate::Lts::values) gives it.
    /// [`Model::explain`] turns a fault into a message.
    pub fn evaluate(&self, instance: &Instance, state: &[Value], arguments: &[Value]) -> Slot {
        let bindings = self.parameters.iter().copied().zip(arguments.iter().cloned().map(Ok));
        Evaluator::new(&self.model.definitions, &instance.slots(state))
            .with(bindings, |inner| inner.value(&self.expr))
    }
}

impl Instance {
    /// What the model declares, for [`ParseOptions::scope`](crate::ParseOptions::scope).
    pub fn scope(&self) -> Scope {
        let model = self.model();
        Scope {
            sources: model.sources.clone(),
            definitions: model.definitions.clone(),
            parameters: model.parameters.iter().map(|parameter| parameter.variable).collect(),
            constants: self.constants().to_vec(),
            state: model.state.iter().map(|declared| declared.variable).collect(),
        }
    }

    /// Whether `scope` is [that](Self::scope) of this instance, with or without more declarations.
    pub(crate) fn has_scope(&self, scope: &Scope) -> bool {
        self.model().sources.is_prefix_of(&scope.sources) && self.constants() == scope.constants
    }

    /// Parses and checks `text`, which messages call `name`, as [`Model::parse_expression`] does.
    pub fn observe(
        &self,
        name: &str,
        text: &str,
        parameters: &[(&str, Type)],
        expected: Option<Type>,
    ) -> Result<Observation> {
        let mut model = self.model().clone();
        let parameters: Vec<_> =
            parameters.iter().map(|&(name, ty)| model.definitions.add_variable(name, ty)).collect();
        let span = model.add_source(name, text)?;
        let expr = model.parse_expression(span, &parameters, expected)?;
        fix_bounds(&mut model.definitions, self.constants()).map_err(|fault| model.explain(fault))?;
        Ok(Observation { model: Arc::new(model), parameters, expr })
    }

    /// Each variable with its value in `state`.
    pub fn show(&self, state: &[Value]) -> String {
        let variables = self.changes(None, state);
        if variables.is_empty() {
            return "(no variables)".to_owned();
        }
        variables.iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
    }

    /// The names and the values of what differs in the state `after` from `before`: variables, or their
    /// cells and fields, such as `x[2]`. Without `before`, those of all variables.
    pub fn changes(&self, before: Option<&[Value]>, after: &[Value]) -> Vec<(String, String)> {
        let (definitions, mut changes) = (&self.model().definitions, Vec::new());
        for (position, (declared, new)) in self.model().state.iter().zip(after).enumerate() {
            let declared = definitions.variable(declared.variable);
            match before {
                Some(before) => {
                    compare(definitions, &declared.name, declared.ty, [&before[position], new], &mut changes)
                }
                None => changes.push((declared.name.clone(), new.to_string())),
            }
        }
        changes
    }
}

fn compare(
    definitions: &Definitions,
    name: &str,
    ty: Type,
    [old, new]: [&Value; 2],
    changes: &mut Vec<(String, String)>,
) {
    let differing = (0..old.elements().len()).filter(|&at| old.elements().get(at) != new.elements().get(at));
    let names: Option<Vec<(usize, String)>> = match definitions.shape(ty) {
        _ if old == new => return,
        Some(&Shape::Array { index, .. }) => {
            Some(differing.map(|at| (at, format!("{name}[{}]", definitions.nth(index, at as u64)))).collect())
        }
        Some(Shape::Variant(forms)) if forms.len() == 1 => {
            differing.map(|at| Some((at, format!("{name}.{}", forms[0].fields[at].name.as_ref()?)))).collect()
        }
        _ => None,
    };
    let Some(names) = names else { return changes.push((name.to_owned(), new.to_string())) };
    for (at, name) in names {
        let parts = [old, new].map(|value| &value.elements()[at]);
        compare(definitions, &name, definitions.part(ty, new, at), parts, changes);
    }
}
