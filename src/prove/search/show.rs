//! States and parameters in messages. An array of truth values is a relation, and is shown as the set of its tuples.

use crate::data::{Definitions, Shape, Type, Value, VariableId};
use crate::model::plts::Instance;
use crate::state_space::equations;

/// The variables of `instance` with their values in `state`, and then its parameters.
pub fn state(instance: &Instance, state: &[Value]) -> String {
    let values = instance.model().state.iter().map(|own| own.variable).zip(state);
    let shown = if state.is_empty() { instance.show(state) } else { listed(instance, values) };
    match parameters(instance) {
        none if none.is_empty() => shown,
        parameters => format!("{shown} (with {parameters})"),
    }
}

pub fn parameters(instance: &Instance) -> String {
    let variables = instance.model().parameters.iter().map(|parameter| parameter.variable);
    listed(
        instance,
        variables.filter_map(|own| Some((own, instance.constants()[own.index()].as_ref().ok()?))),
    )
}

fn listed<'a>(instance: &Instance, values: impl Iterator<Item = (VariableId, &'a Value)>) -> String {
    let definitions = &instance.model().definitions;
    let named = values.map(|(variable, value)| {
        let declared = definitions.variable(variable);
        let shown = match tuples(definitions, declared.ty, value).filter(|_| declared.ty != Type::Bool) {
            Some(tuples) => {
                format!("{{{}}}", tuples.iter().map(|own| tuple(own)).collect::<Vec<_>>().join(", "))
            }
            None => value.to_string(),
        };
        (declared.name.clone(), shown)
    });
    equations(&named.collect::<Vec<_>>())
}

/// The indices at which `value` is true, if it is a relation.
fn tuples(definitions: &Definitions, ty: Type, value: &Value) -> Option<Vec<Vec<String>>> {
    let Some(&Shape::Array { index, element }) = definitions.shape(ty) else {
        return (ty == Type::Bool).then(|| vec![Vec::new(); usize::from(*value == Value::Bool(true))]);
    };
    let mut found = Vec::new();
    for (position, cell) in (0..).zip(value.elements()) {
        let first = [definitions.nth(index, position).to_string()];
        found.extend(tuples(definitions, element, cell)?.iter().map(|rest| [&first[..], rest].concat()));
    }
    (!value.elements().is_empty()).then_some(found)
}

fn tuple(indices: &[String]) -> String {
    if let [alone] = indices { alone.clone() } else { format!("({})", indices.join(", ")) }
}
