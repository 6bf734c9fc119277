//! The actions that hiding has merged into the internal one, kept for the evidence.

use std::ops::Range;

use super::rows::JOB;
use crate::base::parallel;
use crate::state_space::Transition;

/// For each transition of a model, the action behind it if it was hidden. With at most 255 hidden labels, that
/// takes a byte.
#[derive(Debug)]
pub(super) struct HiddenActions {
    names: Vec<String>,
    /// For each transition, a number of `width` bytes: 0, or one more than a position in `names`.
    codes: Vec<u8>,
    width: usize,
}

impl HiddenActions {
    /// `hidden` has the position and the action of each hidden one among the `labels` of the `transitions`.
    pub fn new(hidden: Vec<(usize, String)>, labels: usize, transitions: &[Transition]) -> Option<Self> {
        let width = hidden.len().checked_ilog(256)? as usize + 1;
        let mut by_label = vec![0_u32; labels];
        hidden.iter().zip(1..).for_each(|(&(label, _), code)| by_label[label] = code);
        let mut codes = vec![0; transitions.len() * width];
        parallel::for_each(codes.chunks_mut(JOB * width).zip(transitions.chunks(JOB)), |(codes, steps)| {
            for byte in 0..width {
                for (code, step) in codes[byte..].iter_mut().step_by(width).zip(steps) {
                    *code = (by_label[step.label.index()] >> (8 * byte)) as u8;
                }
            }
        });
        Some(Self { names: hidden.into_iter().map(|(_, name)| name).collect(), codes, width })
    }

    /// The action behind each of the transitions at `positions`.
    pub fn at(&self, positions: Range<usize>) -> impl Iterator<Item = Option<&String>> {
        self.codes[positions.start * self.width..positions.end * self.width].chunks(self.width).map(|bytes| {
            let code = bytes.iter().rfold(0, |code, &byte| code << 8 | usize::from(byte));
            self.names.get(code.checked_sub(1)?)
        })
    }
}
