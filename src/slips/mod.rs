//! Warnings about properties that probably do not say what their author meant.
//!
//! A false alarm teaches users to ignore the true ones, so each warning needs positive evidence.

mod actions;
mod spelling;
mod triggers;

pub(crate) use actions::mistyped_actions;
pub(crate) use triggers::absent_triggers;
