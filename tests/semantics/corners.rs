//! Verdicts and traces in corners that random cases seldom reach.

use evaluator::diagnostic::Ending;
use evaluator::{Strategy, Verdict};

use crate::by_hand::{lasso, run};

#[test]
fn a_shortest_trace_counts_transitions_and_not_operators() {
    let model = lasso(6, 0);
    for (regular, length) in
        [("a . a . a | a | a . a", 1), ("a . a . a | a . a | nil", 0), ("a { 4 } | (a?) { 40 } . a . a", 2)]
    {
        let outcome = run(&model, &format!("[ {regular} ] mu X . [ true ] X"), Strategy::Auto);
        assert_eq!(outcome.diagnostic.unwrap().trace.ending, Ending::Loop { from: length }, "{regular}");
    }
}

#[test]
fn a_loop_that_folds_away_leaves_no_sign_behind() {
    let model = lasso(1, 0);
    let dead = "if false then while false do a end while end if";
    assert!(matches!(run(&model, &format!("nu X . < {dead} > X"), Strategy::Auto).verdict, Verdict::True));
    assert!(matches!(run(&model, &format!("mu X . [ {dead} ] X"), Strategy::Auto).verdict, Verdict::False));
}

#[test]
fn a_branch_that_takes_no_step_goes_before_one_that_does() {
    for formula in ["< (if true then a else b end if) | b* > true", "< a | nil > [ b* . c ] false"] {
        assert_eq!(
            run(&lasso(1, 0), formula, Strategy::Auto).diagnostic.unwrap().trace.steps,
            [],
            "{formula}"
        );
    }
}

#[test]
fn a_counter_reads_its_bound_even_if_a_round_leaves() {
    let formula = "< loop (n:nat := 0) in (exit) { n - 1 ... } end loop > true";
    assert!(matches!(run(&lasso(1, 0), formula, Strategy::Auto).verdict, Verdict::Undefined { .. }));
}
