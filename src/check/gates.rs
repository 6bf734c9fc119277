//! Names of an automaton that a property uses as if they were its actions.

use crate::automaton::Model;
use crate::mcl::Property;
use crate::message::{Message, Result};

/// Fails if a bare gate of `property` is a variable or a function of `model`, and none of its actions.
/// `G not error` would otherwise hold on a model that sets `error`.
pub(crate) fn require_actions(property: &Property, model: &Model) -> Result<()> {
    let variables =
        model.state.iter().map(|state| (&model.definitions.variable(state.variable).name, "variable"));
    let functions = model.definitions.functions.iter().map(|function| (&function.name, "function"));
    let misread = variables.chain(functions).filter_map(|(name, kind)| {
        let span = property.bare_gates.get(name)?;
        model.actions.iter().all(|action| action.name != *name).then_some((*span, name, kind))
    });
    let Some((span, name, kind)) = misread.min() else { return Ok(()) };
    let message = Message::error(format!("`{name}` is a {kind} of the model, but an action is needed here"))
        .at(property.scope.sources.locate(span))
        .help("LTL and regular formulas speak of steps; for states, write an `invariant`, or `[ true* ] CONDITION` in MCL")
        .help(format!("if renaming makes it a gate, write `{{ {name} }}`"));
    Err(message.into())
}
