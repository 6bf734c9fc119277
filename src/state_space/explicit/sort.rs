//! A stable, parallel sort of transitions by source state: a most-significant-digit radix sort with two digits, each
//! sorted by counting (Knuth, The Art of Computer Programming 3, sections 5.2 and 5.2.5).
//!
//! One counting sort over all states would miss the cache at every step. So the states are cut into *ranges*, and the
//! file into *stretches*. First each stretch is sorted by range. Then each range collects its transitions from all the
//! stretches in order, and sorts them by state. Both passes are stable, so each state keeps the order of the file.
//!
//! It takes time linear in the states and transitions, and 12 more bytes for each transition.

use super::rows::{JOB, take};
use crate::base::limits::{Limits, Stop};
use crate::base::memory::prefer_huge_pages;
use crate::base::parallel;
use crate::state_space::{LabelId, StateId, Transition};

/// The base-2 logarithms of the fewest states in a range, and of the most ranges.
const RANGE_BITS: u32 = 13;
const RANGE_COUNT_BITS: u32 = 10;

/// A source, a label and a target. The allocator hands out zeroed arrays of these without touching them.
type Record = [u32; 3];

/// Sorts `transitions` by their `sources`, which are below `states`. Returns where each state's
/// transitions start, and finally where the last state's end.
pub(super) fn sort_by_source(
    sources: Vec<StateId>,
    transitions: &mut [Transition],
    states: usize,
    limits: &Limits,
) -> Result<Vec<u32>, Stop> {
    debug_assert!(sources.len() == transitions.len() && sources.iter().all(|source| source.index() < states));
    let shift = states.next_power_of_two().ilog2().saturating_sub(RANGE_COUNT_BITS).max(RANGE_BITS);
    let ranges = states.div_ceil(1 << shift);

    let mut records: Vec<Record> = vec![[0; 3]; transitions.len()];
    prefer_huge_pages(&records);
    // For each stretch, where each range starts in it.
    let mut bounds = vec![vec![0; ranges + 1]; transitions.len().div_ceil(JOB)];
    let stretches = sources.chunks(JOB).zip(transitions.chunks(JOB));
    let jobs = stretches.zip(records.chunks_mut(JOB).zip(&mut bounds));
    parallel::try_for_each(jobs, |((sources, transitions), (records, bounds))| {
        let items = sources.iter().zip(transitions).map(|(source, transition)| {
            (source.index() >> shift, [source.0, transition.label.0, transition.target.0])
        });
        counting_sort(items, records, bounds);
        limits.poll(0)
    })?;
    drop(sources);

    let mut starts = vec![0; states + 1];
    prefer_huge_pages(&starts);
    starts[states] = transitions.len() as u32;
    let parts = |range: usize| {
        let stretches = records.chunks(JOB).zip(&bounds);
        stretches.map(move |(records, bounds)| &records[bounds[range] as usize..bounds[range + 1] as usize])
    };
    let (mut rest, mut end) = (transitions, 0);
    let jobs = starts[..states].chunks_mut(1 << shift).enumerate().map(|(range, starts)| {
        let (base, transitions) = (end, take(&mut rest, parts(range).map(<[Record]>::len).sum()));
        end += transitions.len() as u32;
        (range, base, starts, transitions)
    });
    parallel::try_for_each(jobs, |(range, base, starts, transitions)| {
        let items = parts(range).flatten().map(|&[source, label, target]| {
            let transition = Transition { label: LabelId(label), target: StateId(target) };
            (source as usize - (range << shift), transition)
        });
        counting_sort(items, transitions, starts);
        starts.iter_mut().for_each(|start| *start += base);
        limits.poll(0)
    })?;
    Ok(starts)
}

/// Puts the items into `sorted` in the order of their keys, and where each key starts into `starts`,
/// which holds zeros.
fn counting_sort<T>(
    items: impl DoubleEndedIterator<Item = (usize, T)> + Clone,
    sorted: &mut [T],
    starts: &mut [u32],
) {
    items.clone().for_each(|(key, _)| starts[key] += 1);
    let mut end = 0;
    for count in starts.iter_mut() {
        end += *count;
        *count = end;
    }
    items.rev().for_each(|(key, item)| {
        starts[key] -= 1;
        sorted[starts[key] as usize] = item;
    });
}
