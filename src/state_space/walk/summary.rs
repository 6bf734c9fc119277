//! The size and the shape of a model's reachable part.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use thread_local::ThreadLocal;

use super::Reachable;
use super::livelocks::{InternalSteps, count_livelocks};
use crate::base::limits::Limits;
use crate::base::message::Result;
use crate::state_space::{LabelId, Labels, Lts, Transition, ambiguous_internal};

/// Figures about the reachable part of a model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The initial states, and those that transitions lead to from there.
    pub states: u64,
    /// The transitions out of those states, repeated ones included.
    pub transitions: u64,
    /// The distinct labels on those transitions.
    pub labels: u64,
    /// Each gate with the number of its transitions, in alphabetical order. A multi-action counts for each of its gates.
    pub gates: Vec<(String, u64)>,
    /// The states without a transition.
    pub deadlocks: u64,
    /// The states from which internal steps can go on for ever.
    pub livelocks: u64,
}

impl Summary {
    /// The figures that follow from the number of transitions that each label `uses`.
    pub(crate) fn of_transitions(labels: &Labels, uses: &[u64]) -> Self {
        let mut gates = BTreeMap::<&str, u64>::new();
        for ((_, label), &count) in labels.iter().zip(uses).filter(|&(_, &count)| count > 0) {
            let own: BTreeSet<&str> = label.gates().collect();
            own.into_iter().for_each(|gate| *gates.entry(gate).or_default() += count);
        }
        Self {
            transitions: uses.iter().sum(),
            labels: uses.iter().filter(|&&count| count > 0).count() as u64,
            gates: gates.into_iter().map(|(gate, count)| (gate.to_owned(), count)).collect(),
            ..Self::default()
        }
    }
}

/// Explores the whole of `model`. Fails if it is not clear which steps are internal.
pub fn summarise(model: &dyn Lts, limits: &Limits) -> Result<Summary> {
    if model.labels().internal_is_ambiguous() {
        return Err(ambiguous_internal().into());
    }
    // By label, the number of its transitions, and whether it is internal.
    let by_thread = ThreadLocal::<RefCell<Vec<(u64, bool)>>>::new();
    let visit = |tally: &mut Tally, position: usize, transitions: &[Transition]| {
        tally.deadlocks += u64::from(transitions.is_empty());
        let labels = &mut *by_thread.get_or_default().borrow_mut();
        for &Transition { label, target } in transitions {
            let known = labels.len();
            if label.index() >= known {
                let new = (known..=label.index()).map(|label| model.labels().get(LabelId::new(label)));
                labels.extend(new.map(|label| (0, label.is_internal())));
            }
            let (uses, is_internal) = &mut labels[label.index()];
            *uses += 1;
            if *is_internal {
                tally.internal.push((position as u32, target.0));
            }
        }
    };
    let mut internal = InternalSteps::default();
    let (reachable, tallies) =
        Reachable::explore(model, usize::MAX, limits, visit, |tally| internal.take(&mut tally.internal))?;
    let mut uses = vec![0; model.labels().count()];
    for labels in by_thread {
        uses.iter_mut().zip(labels.into_inner()).for_each(|(total, (count, _))| *total += count);
    }
    Ok(Summary {
        states: reachable.states.len() as u64,
        deadlocks: tallies.iter().map(|tally| tally.deadlocks).sum(),
        livelocks: count_livelocks(internal, &reachable, limits)?,
        ..Summary::of_transitions(model.labels(), &uses)
    })
}

#[derive(Default)]
struct Tally {
    deadlocks: u64,
    internal: Vec<(u32, u32)>,
}
