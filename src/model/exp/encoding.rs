//! The canonical encoding of a network's state: the number of each stored component's state, and the encoding of each
//! generated one's.

use super::Network;
use crate::base::bytes::{put, take};
use crate::base::message::Result;
use crate::state_space::StateId;
use crate::state_space::generated::RecentParts;

impl Network {
    /// `recent` is by component.
    pub(super) fn encode_state(&self, state: &[u64], recent: &mut Vec<RecentParts>, bytes: &mut Vec<u8>) {
        recent.resize_with(self.components.len(), RecentParts::default);
        for (component, recent) in self.components.iter().zip(recent) {
            let local = component.field.get(state);
            match component.model.encoding() {
                None => put(bytes, &local.0),
                Some(_) if recent.put(local.0, bytes) => {}
                Some(encoding) => {
                    let mut own = Vec::new();
                    put(&mut own, &encoding.0.encode(local));
                    recent.insert(local.0, &own);
                    recent.put(local.0, bytes);
                }
            }
        }
    }

    pub(super) fn decode_state(
        &self,
        mut bytes: &[u8],
        recent: &mut Vec<RecentParts>,
        state: &mut Vec<u64>,
    ) -> Result<()> {
        recent.resize_with(self.components.len(), RecentParts::default);
        state.clear();
        state.resize(self.words(), 0);
        for (component, recent) in self.components.iter().zip(recent) {
            let local = match component.model.encoding().map(|encoding| (encoding, recent.take(&mut bytes))) {
                None => StateId(take(&mut bytes)),
                Some((_, Ok(known))) => StateId(known),
                Some((encoding, Err(own))) => {
                    let local = encoding.0.decode(&take::<Vec<u64>>(&mut { own }))?;
                    recent.insert(local.0, own);
                    local
                }
            };
            state[component.field.word] |= component.field.bits(local);
        }
        Ok(())
    }
}
