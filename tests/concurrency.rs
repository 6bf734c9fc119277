//! The state store and the parallel numbering, under the many schedules that `shuttle` tries.
//!
//! Their files are compiled here once more, inside modules that give them `shuttle`'s locks, atomics and threads.
//! `shuttle` interleaves threads, and does not weaken the order of memory.

#![allow(dead_code, unused_imports, reason = "the tests use only a part of those files")]

#[path = "../src/base"]
mod base {
    pub mod memory;
    pub mod numbering;

    pub mod limits {
        pub use evaluator::Stop;
    }

    pub mod message {
        pub use evaluator::{Message, Result};
    }

    pub mod sync {
        pub use shuttle::sync::atomic::{AtomicU32, AtomicU64};
        pub use shuttle::sync::{Mutex, RwLock, RwLockReadGuard};
        pub use shuttle::thread::yield_now;

        pub fn zeroed_cells(count: usize) -> Vec<AtomicU32> {
            (0..count).map(|_| AtomicU32::new(0)).collect()
        }
    }

    /// A thread for each job.
    pub mod parallel {
        pub const MAX_JOBS: usize = 7;

        pub fn map<T: Send, R: Send>(
            jobs: impl IntoIterator<Item = T>,
            work: impl Fn(T) -> R + Sync,
        ) -> Vec<R> {
            shuttle::thread::scope(|scope| {
                let threads: Vec<_> = jobs.into_iter().map(|job| scope.spawn(|| work(job))).collect();
                threads.into_iter().map(|thread| thread.join().unwrap()).collect()
            })
        }

        pub fn extend<T: Send>(
            vector: &mut Vec<T>,
            parts: impl Iterator<Item = impl Iterator<Item = T> + Send>,
        ) {
            vector.extend(map(parts, Vec::from_iter).into_iter().flatten());
        }
    }
}

#[path = "../src/state_space"]
mod state_space {
    pub use evaluator::lts::{LabelId, StateId, Transition};

    pub mod generated {
        macro_rules! specialised {
            ($width:ident, $work:expr) => {
                $work
            };
        }

        mod packed;
        mod steps;
        mod store;

        use crate::base::parallel;
        use packed::Packed;
        use steps::{StepBuffer, Width};
        use store::{LookupBatch, Store};

        /// The number of each of `states`, whose words must then be readable.
        fn number(store: &Store, states: &[Vec<u64>], width: Width) -> evaluator::Result<Vec<u32>> {
            let mut batch = LookupBatch::default();
            states.iter().for_each(|state| _ = batch.steps.push(Default::default(), state));
            let tables = store.read();
            batch.hash_new_steps(&tables, width);
            store.number(tables, &mut batch, width)?;
            for (step, state) in batch.transitions.iter().zip(states) {
                assert_eq!(Vec::from_iter(store.read().state(step.target, width)), *state);
            }
            Ok(batch.transitions.iter().map(|step| step.target.0).collect())
        }

        /// Batches that share most of their states. The largest make the index grow.
        fn batches(width: Width) -> Vec<Vec<Vec<u64>>> {
            let mut rng =
                fastrand::Rng::with_seed(shuttle::rand::RngCore::next_u64(&mut shuttle::rand::thread_rng()));
            let size = [3, 12, 60][rng.usize(..3)];
            let state =
                |word: u64| vec![word; if width == Width::Variable { 1 + word as usize % 3 } else { 1 }];
            (0..3).map(|_| (0..size).map(|_| state(rng.u64(..size))).collect()).collect()
        }

        #[test]
        fn equal_states_get_one_number_and_the_numbers_have_no_gaps() {
            for width in [Width::Fixed(1), Width::Variable] {
                let test = move || {
                    let (store, batches) = (Store::new(1000), batches(width));
                    let numbers = parallel::map(&batches, |batch| number(&store, batch, width).unwrap());
                    let pairs = std::collections::BTreeSet::from_iter(
                        numbers.concat().into_iter().zip(batches.concat()),
                    );
                    let states = std::collections::BTreeSet::from_iter(batches.concat());
                    assert!(pairs.iter().map(|pair| pair.0).eq(0..states.len() as u32));
                    assert_eq!(store.count(), states.len());
                };
                shuttle::check_random(test, 300);
                shuttle::check_pct(test, 100, 3);
            }
        }

        #[test]
        fn a_batch_is_refused_exactly_if_the_states_pass_the_limit() {
            let test = || {
                let (batches, width) = (batches(Width::Fixed(1)), Width::Fixed(1));
                let count = std::collections::BTreeSet::from_iter(batches.concat()).len();
                for limit in [count, count - 1] {
                    let store = Store::new(limit);
                    let errors = parallel::map(&batches, |batch| number(&store, batch, width).err());
                    let error = errors.into_iter().flatten().next().map(|error| error.to_string());
                    assert_eq!([error.is_some(), store.is_full()], [limit < count; 2]);
                    assert!(error.is_none_or(|text| {
                        text.contains(&format!("more states than the limit of {limit}"))
                    }));
                }
            };
            shuttle::check_random(test, 200);
        }
    }
}

#[test]
fn keys_are_numbered_in_the_order_of_their_first_occurrence() {
    use base::numbering::{FIRST_NUMBER, number_new_keys};
    const LISTS: [[&[usize]; 3]; 2] =
        [[&[3, 1, 3], &[1, 0, 2], &[2, 4, 3, 4]], [&[4, 7], &[6, 7, 0], &[5, 6]]];
    let test = || {
        let (cells, mut numbered) = (base::sync::zeroed_cells(8), Vec::new());
        for lists in LISTS {
            number_new_keys(lists.into_iter(), |key| cells.get(key), &mut numbered, (FIRST_NUMBER, u32::MAX))
                .unwrap();
        }
        assert_eq!(numbered, [3, 1, 0, 2, 4, 7, 6, 5]);
        let numbers = numbered.iter().map(|&key| cells[key].load(std::sync::atomic::Ordering::Relaxed));
        assert!(numbers.eq(FIRST_NUMBER..FIRST_NUMBER + 8));
    };
    shuttle::check_random(test, 2000);
}
