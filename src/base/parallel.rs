//! Parallel loops that leave rayon's threads unstarted when there is only one job.

use std::convert::Infallible;
use std::mem::MaybeUninit;
use std::ops::Range;

use rayon::prelude::*;

use super::memory::{HUGE_PAGE, prefer_huge_pages};

/// The fewest states or vertices that are worth a job of their own. Tests make it small, to get many jobs.
pub(crate) const JOB: usize = if cfg!(test) { 2 } else { 1024 };

/// Divides `items` into consecutive jobs. There is at least one, and enough for each thread that none waits long for the last.
pub(crate) fn jobs(items: Range<usize>) -> impl ExactSizeIterator<Item = Range<usize>> {
    let count = match items.len() / JOB {
        0 | 1 => 1,
        worthwhile => worthwhile.min(16 * rayon::current_num_threads()).min(MAX_JOBS),
    };
    let bound = move |job: usize| items.start + items.len() * job / count;
    (0..count).map(move |job| bound(job)..bound(job + 1))
}

pub(crate) const MAX_JOBS: usize = 1023;

/// Runs `work` on a thread of the pool. From outside it, each parallel loop would wait for threads to wake up, twice.
pub(crate) fn in_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| work())
}

/// Runs `work` on each of `jobs`, in any order, until one fails.
pub(crate) fn try_for_each<T: Send, E: Send>(
    jobs: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> Result<(), E> + Sync + Send,
) -> Result<(), E> {
    let mut jobs = jobs.into_iter();
    match (jobs.next(), jobs.next()) {
        (Some(first), Some(second)) => {
            let jobs: Vec<T> = [first, second].into_iter().chain(jobs).collect();
            jobs.into_par_iter().with_max_len(1).try_for_each(work)
        }
        (only, _) => only.map_or(Ok(()), work),
    }
}

/// Runs `work` on each of `jobs`, in any order.
pub(crate) fn for_each<T: Send>(jobs: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync + Send) {
    let Ok(()) = try_for_each(jobs, |job| {
        work(job);
        Ok::<(), Infallible>(())
    });
}

/// The results of `work` on each of `jobs`, in their order.
pub(crate) fn map<T: Send, R: Send>(
    jobs: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync + Send,
) -> Vec<R> {
    let jobs: Vec<T> = jobs.into_iter().collect();
    if jobs.len() <= 1 || rayon::current_num_threads() == 1 {
        jobs.into_iter().map(work).collect()
    } else {
        jobs.into_par_iter().with_max_len(1).map(work).collect()
    }
}

/// Appends `parts` to `vector`. Each is a job, which also takes the page faults of its own elements.
pub(crate) fn extend<T: Send, P: ExactSizeIterator<Item = T> + Send>(
    vector: &mut Vec<T>,
    parts: impl Iterator<Item = P>,
) {
    let parts: smallvec::SmallVec<[P; 1]> = parts.collect();
    let added = parts.iter().map(P::len).sum();
    if vector.capacity() - vector.len() < added {
        vector.reserve(added);
        prefer_huge_pages(vector);
    }
    touch_ahead(vector, added);
    let mut spare = &mut vector.spare_capacity_mut()[..added];
    let jobs =
        parts.into_iter().map(|part| (spare.split_off_mut(..part.len()).expect("there is room"), part));
    for_each(jobs, |(cells, mut part)| {
        cells.iter_mut().for_each(|cell| _ = cell.write(part.next().expect("a part is as long as it says")));
    });
    assert!(spare.is_empty(), "a part keeps its length");
    // SAFETY: the jobs divided these spare elements among themselves, and each wrote all of its own.
    unsafe { vector.set_len(vector.len() + added) };
}

/// Makes `vector` longer by `count` default values.
pub(crate) fn lengthen<T: Default + Send>(vector: &mut Vec<T>, count: usize) {
    extend(vector, jobs(0..count).map(|job| job.map(|_| T::default())));
}

/// So many default values.
pub(crate) fn defaults<T: Default + Send>(count: usize) -> Vec<T> {
    let mut vector = Vec::new();
    lengthen(&mut vector, count);
    vector
}

/// Takes the page faults of a large `vector` that is about to grow, many at once. Clearing one huge page can take as long
/// as a whole round of jobs, for which all other threads would wait.
fn touch_ahead<T: Send>(vector: &mut Vec<T>, added: usize) {
    let (length, page) = (vector.len(), HUGE_PAGE / size_of::<T>());
    if length < 8 * page {
        return;
    }
    let step = page * (length / page / 4).min(2 * rayon::current_num_threads());
    if let Some(untouched) = (length + added).checked_sub(length.next_multiple_of(step)) {
        let spare = vector.spare_capacity_mut().iter_mut().skip(length.next_multiple_of(step) - length);
        for_each(spare.take(untouched + step).step_by(page), |cell| {
            *std::hint::black_box(cell) = MaybeUninit::zeroed()
        });
    }
}

/// Those of `items` that pass `test`, in their order.
pub(crate) fn filter<T: Copy + Send + Sync>(items: &[T], test: impl Fn(T) -> bool + Sync + Send) -> Vec<T> {
    let keep = |job: Range<usize>| Vec::from_iter(items[job].iter().copied().filter(|&item| test(item)));
    if items.len() < 2 * JOB {
        return keep(0..items.len());
    }
    let mut kept = Vec::new();
    extend(&mut kept, map(jobs(0..items.len()), keep).into_iter().map(Vec::into_iter));
    kept
}
