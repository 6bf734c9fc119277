//! The actions that a model has, and never takes.

use std::collections::BTreeSet;

use super::Summary;
use crate::base::limits::Limits;
use crate::base::message::Result;
use crate::state_space::{Label, Lts, StateId, split_gate};

/// Telling hidden actions apart is slow, so that is done only in a model of at most so many states.
const DESCRIBED_STATES: usize = 10_000;

/// The gates that the text of a generated `model` allows and no transition has, in alphabetical order.
///
/// A search must have expanded every reachable state. Without its `summary`, each label that the model has
/// prepared counts as taken, so that some gates of a network may be missed.
pub fn unfired_actions(model: &dyn Lts, summary: Option<&Summary>, limits: &Limits) -> Result<Vec<String>> {
    let (Some(alphabet), Some(states)) = (model.alphabet(), model.stored_states()) else {
        return Ok(Vec::new());
    };
    let fired: BTreeSet<&str> = match summary {
        Some(summary) => summary.gates.iter().map(|(gate, _)| gate.as_str()).collect(),
        None => model.labels().iter().flat_map(|(_, label)| label.gates()).collect(),
    };
    let visible = alphabet.examples().filter(|label| !label.is_internal()).flat_map(Label::gates);
    let hidden: BTreeSet<&str> =
        alphabet.hidden.iter().flat_map(Label::gates).filter(|gate| !fired.contains(gate)).collect();
    let mut unfired: BTreeSet<&str> =
        visible.filter(|gate| !fired.contains(gate) && !hidden.contains(gate)).collect();
    // A network does not know the actions behind all the internal steps of its components.
    if states <= DESCRIBED_STATES && model.structure().is_none() {
        unfired.extend(behind_no_step(hidden, model, limits)?);
    }
    // Any process of LNT may end with `exit`, and most are not meant to.
    unfired.retain(|&gate| {
        gate != "exit" || alphabet.declared.as_ref().is_some_and(|names| names.contains(gate))
    });
    Ok(unfired.into_iter().map(str::to_owned).collect())
}

/// Those of the `hidden` gates that are known to be behind no internal step of the model.
fn behind_no_step<'a>(
    mut hidden: BTreeSet<&'a str>,
    model: &dyn Lts,
    limits: &Limits,
) -> Result<BTreeSet<&'a str>> {
    let mut buffer = Vec::new();
    // One of several workers has only a share of the states at first, and meets the others here.
    for state in (0..).take_while(|&state| Some(state) < model.stored_states()).map(StateId::new) {
        if hidden.is_empty() || state.index() >= DESCRIBED_STATES {
            hidden.clear();
            break;
        }
        limits.poll(0)?;
        let row = model.successors(state, &mut buffer)?;
        if !row.iter().any(|step| model.labels().get(step.label).is_internal()) {
            continue;
        }
        let origins = model.origins(state);
        if origins.is_empty() {
            hidden.clear();
        }
        for action in origins.into_iter().filter_map(|origin| origin.hidden) {
            hidden.remove(split_gate(&action).0);
        }
    }
    Ok(hidden)
}
