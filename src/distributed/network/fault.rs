//! What ends a run for good, and how that is put to the user.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Address;
use crate::base::limits::Stop;
use crate::base::message::{Error, Message};

/// The worker with which the run cannot go on.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Fault {
    pub rank: usize,
    pub cause: Cause,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Cause {
    /// It did not join in time.
    Absent { timeout: Duration, reason: String },
    /// A term has another value than at the rank `other`: its name, and the two values.
    Differs { other: usize, difference: [String; 3] },
    /// Its connection has ended without a word.
    Lost,
    /// Its heartbeats have stopped for this long.
    Silent(Duration),
    /// It has dropped its cluster, while the others have more rounds to go.
    Left,
    /// It has reached a limit, and could not wait for the next round to say so.
    Stopped(Stop),
}

/// Such as `worker 2 (node2:7400)`. The path of a Unix socket would tell the user nothing.
pub(super) fn name(rank: usize, addresses: &[Address]) -> String {
    match addresses.get(rank) {
        Some(address @ Address::Tcp { .. }) => format!("worker {rank} ({address})"),
        _ => format!("worker {rank}"),
    }
}

impl Fault {
    pub fn error(&self, addresses: &[Address]) -> Error {
        let (what, help) = match &self.cause {
            Cause::Stopped(stop) => return Error::Stopped(*stop),
            Cause::Absent { timeout, reason } => {
                (format!("has not joined within {} s", timeout.as_secs_f64()), reason.clone())
            }
            Cause::Differs { other, difference: [term, own, expected] } => (
                format!("differs from {} in its {term}", name(*other, addresses)),
                format!("it has `{own}` instead of `{expected}`"),
            ),
            Cause::Lost => (
                "is lost".to_owned(),
                "its process was killed, perhaps for want of memory, or its connection broke".to_owned(),
            ),
            Cause::Silent(time) => (
                format!("has been silent for {} s", time.as_secs_f64()),
                "its process is stopped, or its host or the network is down".to_owned(),
            ),
            Cause::Left => {
                ("has left the run".to_owned(), "every worker must run the same checks".to_owned())
            }
        };
        Message::error(format!("{} {what}", name(self.rank, addresses))).help(help).into()
    }
}
