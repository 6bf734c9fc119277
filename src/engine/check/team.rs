//! Who carries out a check: this process alone, or several that all go through the same pipeline.

use std::borrow::Cow;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::limits::Limits;
use crate::base::message::Result;
use crate::engine::pbes::{Pbes, ProductGraph};
use crate::engine::solve::{BesSolver, NodeId, Vertex};
use crate::property::Property;
use crate::state_space::{Lts, StateId, explore_within};

pub(crate) type ProductSolver<'a> = BesSolver<ProductGraph<'a>>;

/// A method fails for all the members or for none, unless it says otherwise.
pub(crate) trait Team {
    /// What a member keeps of one pass, beside its solver.
    type Share: Default;

    /// Ends some work that may have failed for some members only.
    fn agree<T>(&self, own: Result<T>) -> Result<T>;

    /// The value of the first member that has one.
    fn first<T: Serialize + DeserializeOwned>(&self, own: Option<T>) -> Result<Option<T>>;

    /// The property with its typed formula for `model`.
    fn translate<'p>(
        &self,
        property: &'p Property,
        model: &dyn Lts,
        limits: &Limits,
    ) -> Result<Cow<'p, Property>>;

    /// Fails unless the team can solve `pbes`.
    fn accept(&self, pbes: &Pbes) -> Result<()>;

    /// See [`BesSolver::first_failure`].
    fn first_failure(
        &self,
        share: &mut Self::Share,
        solver: &mut ProductSolver<'_>,
        node: NodeId,
        states: &[StateId],
    ) -> Result<Option<StateId>>;

    /// Brings the reasons why `root` has `value` to the solver of one member. Says whether that is this one.
    fn gather(
        &self,
        share: &mut Self::Share,
        solver: &mut ProductSolver<'_>,
        root: Vertex,
        value: bool,
    ) -> Result<bool>;

    /// Gives `model` the labels that any member has met.
    fn pool_labels(&self, model: &dyn Lts) -> Result<()>;

    /// Explores about `most_states` of `model`, and says whether it now has all its labels. This may fail for some
    /// members only, and so belongs to work that ends in [`Self::agree`].
    fn find_labels(&self, model: &dyn Lts, most_states: usize, limits: &Limits) -> Result<bool>;
}

pub(crate) struct Alone;

impl Team for Alone {
    type Share = ();

    fn agree<T>(&self, own: Result<T>) -> Result<T> {
        own
    }

    fn first<T>(&self, own: Option<T>) -> Result<Option<T>> {
        Ok(own)
    }

    fn translate<'p>(
        &self,
        property: &'p Property,
        model: &dyn Lts,
        limits: &Limits,
    ) -> Result<Cow<'p, Property>> {
        property.translated(Some(model), limits)
    }

    fn accept(&self, _: &Pbes) -> Result<()> {
        Ok(())
    }

    fn first_failure(
        &self,
        (): &mut (),
        solver: &mut ProductSolver<'_>,
        node: NodeId,
        states: &[StateId],
    ) -> Result<Option<StateId>> {
        solver.first_failure(node, states)
    }

    fn gather(&self, (): &mut (), _: &mut ProductSolver<'_>, _: Vertex, _: bool) -> Result<bool> {
        Ok(true)
    }

    fn pool_labels(&self, _: &dyn Lts) -> Result<()> {
        Ok(())
    }

    fn find_labels(&self, model: &dyn Lts, most_states: usize, limits: &Limits) -> Result<bool> {
        explore_within(model, most_states, limits)
    }
}
