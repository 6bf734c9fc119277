//! Placeholder: one process.

use crate::base::message::Result;

pub(super) struct Network;

impl Network {
    pub fn rank(&self) -> usize {
        0
    }

    pub fn size(&self) -> usize {
        1
    }

    /// Sends one packet to each rank, this one included, and returns the one that each has sent here.
    pub fn exchange(&self, packets: Vec<Vec<u64>>) -> Result<Vec<Vec<u64>>> {
        Ok(packets)
    }

    pub fn bytes_sent(&self) -> u64 {
        0
    }
}
