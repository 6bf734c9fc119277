//! A formula can be decided for any number of processes only if it does not look at which process acts: the
//! labels of the rules have 0 for each process.

use super::translate::Abstraction;
use crate::base::message::{Message, Result};
use crate::data::{Definitions, Type};
use crate::engine::pbes::{align, fits};
use crate::model::plts::Model;
use crate::property::Property;
use crate::property::formula::{ActionFormula, ActionKind, Offer};
use crate::state_space::Label;

/// Fails if one of the `actions` of `property` may tell apart two labels that differ only in processes.
pub fn require_anonymous(
    property: &Property,
    actions: &[ActionFormula],
    model: &Model,
    abstraction: &Abstraction,
) -> Result<()> {
    for action in model.actions.iter().filter(|action| !action.hidden) {
        let types =
            action.parameters.iter().map(|parameter| model.definitions.variable(parameter.variable).ty);
        // By field, of which the gate is the first.
        let is_process: Vec<bool> = [false]
            .into_iter()
            .chain(types.map(|ty| abstraction.layout.population_of(ty).is_some()))
            .collect();
        if !is_process.contains(&true) {
            continue;
        }
        let labels = abstraction.labels.iter().map(|(_, label)| label);
        for label in
            labels.filter(|label| label.gate() == action.name && label.fields().len() == is_process.len())
        {
            let mut atoms = actions.iter().flat_map(ActionFormula::atoms);
            if let Some(atom) =
                atoms.find(|atom| !is_blind(atom, label, &is_process, &property.scope.definitions))
            {
                let title =
                    format!("`cover` cannot follow a formula that asks which process does `{}`", action.name);
                return Err(Message::error(title)
                    .at(property.scope.sources.locate(atom.span))
                    .help(format!(
                        "write `?any` for the process, or `{{ {} ... }}`, or use an invariant",
                        action.name
                    ))
                    .into());
            }
        }
    }
    Ok(())
}

/// Whether `atom` surely treats `label` alike, whichever processes it has.
fn is_blind(atom: &ActionFormula, label: &Label, is_process: &[bool], definitions: &Definitions) -> bool {
    match &atom.kind {
        ActionKind::Internal => true,
        ActionKind::Text(text, _) => {
            !text.to_lowercase().contains(&label.gate().to_lowercase())
                || !text.contains(|letter: char| letter.is_numeric())
        }
        // Only `.*` can match a digit then.
        ActionKind::Regexp(regexp) => regexp
            .pattern()
            .split(".*")
            .flat_map(str::chars)
            .all(|letter| letter.is_alphabetic() || "_ !".contains(letter)),
        ActionKind::Pattern(pattern) => {
            let Some(pairs) = align(pattern, label) else { return true };
            let trailing = is_process.len() - pattern.trailing.as_ref().map_or(0, Vec::len);
            let kinds = is_process[..pattern.leading.len()].iter().chain(&is_process[trailing..]);
            let (processes, others): (Vec<_>, Vec<_>) =
                pairs.zip(kinds).partition(|&(_, &is_process)| is_process);
            others.into_iter().any(|((offer, field), _)| !fits(offer, field, definitions))
                || processes.iter().all(|((offer, _), _)| {
                    matches!(offer, Offer::Any | Offer::Typed(Type::Nat | Type::Int, None))
                })
        }
        _ => false,
    }
}
