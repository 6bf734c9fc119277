//! Several workers against one process, and their evidence against the naive evaluator.

use crate::case::Case;
use crate::cluster::{compare_check, generated, is_refused, on_seeds};
use crate::judge::{Trial, parse};
use crate::naive;

#[test]
fn several_workers_agree_with_one_process_and_with_the_naive_evaluator() {
    let checked = on_seeds(40, |cluster, seed| {
        let case = Case::new(seed);
        let open = || (generated(&case.model.to_string()), parse(&case).unwrap());
        let (outcome, lts) = compare_check(cluster, &format!("seed {seed}: {case}"), open);
        if is_refused(&outcome) {
            assert!(seed % 2 == 1, "seed {seed} is alternation-free: {case}");
            return false;
        }
        let trial = Trial { case: &case, lts: &*lts, expected: naive::verdict(&case.model, &case.formula) };
        if cluster.rank() == 0
            && let Err(fault) = trial.judge_outcome(outcome.unwrap(), true)
        {
            panic!("seed {seed}: {}: {}\n{case}", fault.kind, fault.detail);
        }
        true
    });
    assert!(checked > 0.7, "{checked}");
}
