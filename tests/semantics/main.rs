//! Compares the product with a naive evaluator, on random models and formulas.
//!
//! | Variable | Meaning | Default |
//! |---|---|---|
//! | `SEMANTICS_CASES` | how many cases to try | 1500 |
//! | `SEMANTICS_SEED` | the seed of the first; the others follow | 0 |
//!
//! ```text
//! SEMANTICS_CASES=1000000 cargo test --release --test semantics agrees
//! ```

mod analysis;
mod by_hand;
mod case;
#[path = "../distributed/cluster.rs"]
mod cluster;
mod corners;
mod coverage;
mod dice;
mod export;
mod indexes;
mod judge;
mod large;
mod model;
mod naive;
mod print;
mod random;
mod syntax;
mod values;
mod walks;
mod work;
mod workers;

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Mutex;
use std::{env, thread};

use case::Case;
use judge::judge;

/// A run stops once it has met this many faults.
const ENOUGH_FAULTS: usize = 20;

fn setting<T: FromStr>(name: &str, default: T) -> T {
    env::var(name)
        .map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} cannot be `{text}`")))
}

#[test]
fn every_strategy_agrees_with_the_naive_evaluator() {
    let (first, cases) = (setting("SEMANTICS_SEED", 0), setting("SEMANTICS_CASES", 1500));
    let seeds = Mutex::new(first..first + cases);
    let faults = Mutex::new(Vec::new());
    let next_seed = || seeds.lock().unwrap().next().filter(|_| faults.lock().unwrap().len() < ENOUGH_FAULTS);
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(seed) = next_seed() {
                    if let Err(fault) = judge(&Case::new(seed)) {
                        faults.lock().unwrap().push((fault.kind, seed));
                    }
                }
            });
        }
    });

    let mut seeds_by_kind = BTreeMap::<_, Vec<_>>::new();
    for (kind, seed) in faults.into_inner().unwrap() {
        seeds_by_kind.entry(kind).or_default().push(seed);
    }
    let reports: Vec<_> = seeds_by_kind.iter().map(|(kind, seeds)| report(kind, seeds)).collect();
    assert!(reports.is_empty(), "\n{}", reports.join("\n"));
}

/// Shows the first of the cases that have a fault of one kind, shrunk.
fn report(kind: &str, seeds: &[u64]) -> String {
    let fault = |case: &Case| judge(case).err().filter(|fault| fault.kind == kind);
    let case = Case::new(seeds[0]).shrink(|case| fault(case).is_some());
    let detail = fault(&case).map_or("it does not fail every time".to_owned(), |fault| fault.detail);
    format!("== {kind}, with the seeds {seeds:?}. The first, shrunk:\n{case}{detail}\n")
}
