//! Slips in a property that would make it hold for no good reason.

use crate::limits::Limits;
use crate::lts::{Labels, Lts, StateId, Transition};
use crate::mcl::Property;
use crate::mcl::formula::Action;
use crate::message::{Message, Result};
use crate::slips;

/// A warning for each of the `actions` of `property` that nearly matches one of `labels`, and matches none.
pub fn mistyped_actions(
    property: &Property,
    actions: &[Action],
    labels: &Labels,
    limits: &Limits,
) -> Result<Vec<Message>> {
    slips::mistyped_actions(actions, &property.scope, &Alphabet(labels), 0, limits)
}

/// A model that has labels, and nothing else.
struct Alphabet<'a>(&'a Labels);

impl Lts for Alphabet<'_> {
    fn initial_states(&self) -> Result<Vec<StateId>> {
        Ok(Vec::new())
    }

    fn successors<'a>(&'a self, _: StateId, _: &'a mut Vec<Transition>) -> Result<&'a [Transition]> {
        Ok(&[])
    }

    fn labels(&self) -> &Labels {
        self.0
    }

    fn state_count(&self) -> Option<usize> {
        Some(0)
    }
}
