//! Warnings about mistyped actions, which can make a property hold vacuously.

use crate::base::limits::Limits;
use crate::base::message::{Message, Result};
use crate::engine::slips;
use crate::model::plts::Model;
use crate::property::Property;
use crate::property::formula::ActionFormula;
use crate::state_space::{Alphabet, Labels, Lts, StateId, Transition};

/// A warning for each of the `actions` of `property` that nearly matches one of `labels`, and matches none.
pub fn mistyped_actions(
    property: &Property,
    actions: &[ActionFormula],
    model: &Model,
    labels: &Labels,
    limits: &Limits,
) -> Result<Vec<Message>> {
    slips::mistyped_actions(
        actions,
        &property.scope,
        &Stateless(labels, model.alphabet()),
        Some(&|| Ok(true)),
        limits,
    )
}

/// A transition system without states. The analysis of mistyped actions reads only its labels.
struct Stateless<'a>(&'a Labels, Alphabet);

impl Lts for Stateless<'_> {
    fn initial_states(&self) -> Result<Vec<StateId>> {
        Ok(Vec::new())
    }

    fn successors<'a>(&'a self, _: StateId, _: &'a mut Vec<Transition>) -> Result<&'a [Transition]> {
        Ok(&[])
    }

    fn labels(&self) -> &Labels {
        self.0
    }

    fn alphabet(&self) -> Option<&Alphabet> {
        Some(&self.1)
    }

    fn state_count(&self) -> Option<usize> {
        Some(0)
    }
}
