//! Numbers the new keys of several lists in parallel, just as one thread would: in the order of their first occurrence.
//! This is breadth-first search by deterministic reservations (Blelloch, Fineman, Gibbons and Shun, PPoPP 2012).
//!
//! Each key has a cell. Each list claims the cells that have no number, and an earlier list overrides a later one. When
//! all have done so, each counts the claims that it still has, and then numbers those.
//!
//! Invariant: between calls, a cell is 0 or has a number. Cost: linear, with an atomic update for each new key.

use std::sync::atomic::Ordering::Relaxed;

use super::limits::Stop;
use super::parallel::{self, MAX_JOBS};
use super::sync::AtomicU32;

/// The least number. The values below it are claims, of which an earlier list has a greater one.
pub(crate) const FIRST_NUMBER: u32 = MAX_JOBS as u32 + 1;

/// Appends to `numbered` the keys of `lists` whose cell is 0. The key at position `i` there gets the number `first + i`,
/// which must be below `end`. A key without a cell is skipped.
pub(crate) fn number_new_keys<'a, K: Copy + Send + Sync + 'a>(
    mut lists: impl ExactSizeIterator<Item = &'a [K]>,
    cell: impl Fn(K) -> Option<&'a AtomicU32> + Sync,
    numbered: &mut Vec<K>,
    (first, end): (u32, u32),
) -> Result<(), Stop> {
    debug_assert!(first >= FIRST_NUMBER && lists.len() <= MAX_JOBS);
    let room = (end - first) as usize;
    if lists.len() <= 1 || rayon::current_num_threads() == 1 {
        return lists.try_for_each(|list| {
            (list.len() <= room - numbered.len()).then_some(()).ok_or(Stop::Memory)?;
            for &key in list {
                if let Some(cell) = cell(key).filter(|cell| cell.load(Relaxed) == 0) {
                    cell.store(first + numbered.len() as u32, Relaxed);
                    numbered.push(key);
                }
            }
            Ok(())
        });
    }
    let claimed = parallel::map(lists.zip((1..FIRST_NUMBER).rev()), |(list, claim)| {
        let mut own = Vec::with_capacity(list.len());
        own.extend(
            list.iter().filter_map(|&key| Some((key, cell(key).filter(|cell| try_claim(cell, claim))?))),
        );
        (own, claim)
    });
    let kept = parallel::map(claimed, |(mut own, claim)| {
        own.retain(|(_, cell)| cell.load(Relaxed) == claim);
        own
    });
    (kept.iter().map(Vec::len).sum::<usize>() <= room - numbered.len()).then_some(()).ok_or(Stop::Memory)?;
    let mut next = first + numbered.len() as u32;
    let parts = kept.into_iter().map(|own| {
        let numbers = next..next + own.len() as u32;
        next = numbers.end;
        own.into_iter().zip(numbers).map(|((key, cell), number)| {
            cell.store(number, Relaxed);
            key
        })
    });
    parallel::extend(numbered, parts);
    Ok(())
}

/// Says whether `cell` had no number, and neither this claim nor a greater one.
#[inline]
fn try_claim(cell: &AtomicU32, claim: u32) -> bool {
    cell.load(Relaxed) < claim && cell.fetch_max(claim, Relaxed) < claim
}
