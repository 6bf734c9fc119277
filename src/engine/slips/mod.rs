//! Warnings about properties that probably do not say what their author meant.
//!
//! A false alarm teaches users to ignore the true ones, so each warning needs positive evidence.

mod actions;
mod gates;
mod patterns;
mod triggers;

pub(crate) use actions::mistyped_actions;
pub(crate) use triggers::absent_triggers;

use crate::base::message::{Error, Message};

/// The warning that `error` ended the search for slips, so that silence is not taken for approval.
pub(crate) fn cut_short(error: Error) -> Message {
    let warning = |reason: &dyn std::fmt::Display| {
        let title =
            format!("the verdict stands, but the search for slips in the property was cut short: {reason}");
        Message::warning("unchecked-slips", title)
    };
    match error {
        Error::Stopped(stop) => warning(&stop),
        Error::Input(error) => Message { location: error.location, ..warning(&error.title) },
    }
}
