//! A first partition, from signatures that are only hashed.
//!
//! A sweep gives each state a new *colour*: a hash of its old one and of its signature. The signature is kept as a Bloom
//! filter of one word, so a state inherits that of an inert successor by one `or`. A sweep reads the rows in order and
//! looks nothing up, which makes it many times cheaper for each state than a round of splits.
//!
//! Invariant: bisimilar states have the same colour. The converse is never assumed. A collision only leaves more work
//! for the refinement that follows, which compares whole signatures.
//!
//! Cost: linear for each sweep. The sweeps end when the colours grow slowly, so there are O(log n).

use hashbrown::HashMap;

use super::NONE;
use crate::base::csr::Csr;
use crate::base::limits::{Limits, Stop};
use crate::base::memory::prefer_huge_pages;
use crate::base::parallel;
use crate::reduce::graph::INTERNAL;
use crate::state_space::{LabelId, Transition};

/// How many states make a job for one thread.
const STATES_PER_JOB: usize = 1 << 13;

/// A sweep is worth another if it adds more than one colour for this many colours, or for this many states.
const COLOURS_PER_GAIN: usize = 16;
const STATES_PER_GAIN: usize = 64;

/// The colour of each state, for strong or `branching` bisimilarity. For the latter, no internal step may lead to a
/// higher number.
pub(super) fn colours(
    rows: &Csr<Transition, u32>,
    branching: bool,
    limits: &Limits,
) -> Result<Vec<u32>, Stop> {
    let (mut colours, mut filters) = (vec![0; rows.len()], vec![0; rows.len()]);
    prefer_huge_pages(&colours);
    prefer_huge_pages(&filters);
    let mut inert_steps = vec![Vec::new(); rows.len().div_ceil(STATES_PER_JOB)];
    let mut count = 1;
    for sweep in 1.. {
        let jobs = filters.chunks_mut(STATES_PER_JOB).zip(&mut inert_steps).enumerate();
        parallel::try_for_each(jobs, |(job, (filters, inert))| {
            let sweep = Sweep { rows, colours: &colours, salt: mix(sweep) };
            if branching {
                sweep.fill::<true>(job * STATES_PER_JOB, filters, inert);
            } else {
                sweep.fill::<false>(job * STATES_PER_JOB, filters, inert);
            }
            limits.poll(0)
        })?;
        for &(source, target) in inert_steps.iter().flatten() {
            filters[source as usize] |= filters[target as usize];
        }
        let jobs = colours.chunks_mut(STATES_PER_JOB).zip(filters.chunks(STATES_PER_JOB));
        parallel::for_each(jobs, |(colours, filters)| {
            for (colour, &filter) in colours.iter_mut().zip(filters) {
                *colour = mix(mix(filter) ^ u64::from(*colour)) as u32;
            }
        });
        let before = std::mem::replace(&mut count, distinct(&colours));
        if count <= before + (before / COLOURS_PER_GAIN).min(rows.len() / STATES_PER_GAIN) {
            break;
        }
    }
    Ok(colours)
}

struct Sweep<'a> {
    rows: &'a Csr<Transition, u32>,
    colours: &'a [u32],
    /// It differs in each sweep, so that two filters do not collide for ever.
    salt: u64,
}

impl Sweep<'_> {
    /// Computes the `filters` of the states from `first` on, without their inert steps, which it lists.
    fn fill<const BRANCHING: bool>(&self, first: usize, filters: &mut [u64], inert: &mut Vec<(u32, u32)>) {
        inert.clear();
        if BRANCHING {
            inert.resize(self.rows.rows(first..first + filters.len()).len(), (0, 0));
        }
        let mut listed = 0;
        for (state, filter) in (first..).zip(filters) {
            let own = self.colours[state];
            *filter = self.rows.row(state).iter().fold(0, |filter, step| {
                // No branch depends on a colour, since it could not be predicted.
                let colour = self.colours[step.target.index()];
                let is_inert =
                    BRANCHING & (step.label == INTERNAL) & (colour == own) & (step.target.index() != state);
                if BRANCHING {
                    inert[listed] = (state as u32, step.target.0);
                    listed += usize::from(is_inert);
                }
                filter | (self.bits(step.label, colour) & u64::from(is_inert).wrapping_sub(1))
            });
        }
        inert.truncate(listed);
    }

    /// The filter of one step.
    #[inline]
    fn bits(&self, action: LabelId, colour: u32) -> u64 {
        let hash = mix((u64::from(action.0) << 32 | u64::from(colour)) ^ self.salt);
        [0, 6, 12].iter().fold(0, |bits, shift| bits | 1 << (hash >> shift & 63))
    }
}

/// Both halves of the product with a large odd number.
#[inline]
pub(in crate::reduce) fn mix(word: u64) -> u64 {
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// A little less than the number of different `colours`.
fn distinct(colours: &[u32]) -> usize {
    let mut seen = vec![0_u64; (colours.len() / 32 + 16).next_power_of_two()];
    let mask = seen.len() - 1;
    colours.iter().for_each(|&colour| seen[(colour as usize >> 6) & mask] |= 1 << (colour & 63));
    seen.iter().map(|word| word.count_ones() as usize).sum()
}

/// A block for each of the `colours`: that of each state, and the states of each block that has several. Those blocks
/// are numbered in the order of their first states, which keeps the rows of a job close together. The others have the
/// highest numbers.
pub(in crate::reduce) fn group(colours: Vec<u32>) -> (Vec<u32>, Csr<u32, u32>) {
    // At first, each state has the first state of its block, unless it is alone.
    let (mut firsts, mut block_of) = (HashMap::with_capacity(distinct(&colours) * 9 / 8), colours);
    for state in 0..block_of.len() {
        let first = *firsts.entry(block_of[state]).or_insert(state as u32);
        block_of[first as usize] = first;
        block_of[state] = if first as usize == state { NONE } else { first };
    }
    drop(firsts);
    let (mut shared, mut last_single) = (0, block_of.len() as u32);
    for state in 0..block_of.len() {
        block_of[state] = match block_of[state] {
            NONE => {
                last_single -= 1;
                last_single
            }
            first if first as usize == state => {
                shared += 1;
                shared - 1
            }
            first => block_of[first as usize],
        };
    }
    let members = block_of.iter().zip(0..block_of.len() as u32).rev().map(|(&block, state)| (block, state));
    let groups = Csr::from_pairs(shared as usize, members.filter(|&(block, _)| block < shared));
    (block_of, groups)
}
