//! Checks a model that is too large for one process, on several that each store a share of its states.

mod cluster;
mod network;

pub use cluster::{Cluster, Load};
pub use network::{Address, JoinOptions, Monitor};

use crate::base::limits::Limits;
use crate::base::message::Result;
use crate::engine::check::{CheckOptions, Outcome};
use crate::property::Property;
use crate::state_space::{Lts, Summary};

/// Placeholder.
pub fn check(
    cluster: &Cluster,
    model: &dyn Lts,
    property: &Property,
    options: &CheckOptions,
) -> Result<Outcome> {
    cluster.agree(crate::engine::check::check(model, property, options))
}

/// Placeholder.
pub fn summarise(cluster: &Cluster, model: &dyn Lts, limits: &Limits) -> Result<Summary> {
    cluster.agree(crate::state_space::summarise(model, limits))
}
