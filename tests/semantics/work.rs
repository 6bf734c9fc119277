//! How much the solver does: which algorithm, and how many variables. No test here reads a clock.

use evaluator::diagnostic::Ending;
use evaluator::{Outcome, Strategy, Verdict};

use crate::by_hand::{lasso, model, run};
use crate::judge::STRATEGIES;

fn variables(outcome: &Outcome) -> usize {
    outcome.statistics.iter().map(|block| block.variables as usize).sum()
}

#[test]
fn each_block_gets_its_algorithm() {
    let model = lasso(4, 0);
    for (formula, algorithms) in [
        ("[ true* . a . true* ] < true > true", &["BFS"][..]),
        ("[ true* ] < true . true . true > true", &["BFS", "A3"]),
        ("[ true* ] < true* . b > true", &["BFS", "A4"]),
        ("[ true* ] mu X . (< true > true and [ not b ] X)", &["BFS", "A4cyc"]),
        ("[ true* ] < a* . b > @", &["BFS", "A4cyc"]),
        ("nu X . (< true > X and [ a ] X)", &["A2"]),
        ("[ true* ] nu X . (< true > X and [ a ] X)", &["BFS", "A1"]),
        ("nu X . mu Y . ((< b > X or < a > Y) and [ a ] Y)", &["A1"]),
    ] {
        let outcome = run(&model, formula, Strategy::Auto);
        assert!(matches!(outcome.verdict, Verdict::True), "{formula}");
        assert_eq!(
            outcome.statistics.iter().map(|block| block.algorithm).collect::<Vec<_>>(),
            algorithms,
            "{formula}"
        );
    }
}

#[test]
fn nothing_is_expanded_that_the_verdict_does_not_need() {
    let model = lasso(10_000, 0);
    let diverging = "(nu Y (n:nat := 0) . ((n >= 0) and [ true ] Y (n + 1)))";
    for formula in [
        "< true* . a . a > true".to_owned(),
        "not [ true* . a ] < b > true".to_owned(),
        format!("< a > < a > true or {diverging}"),
        format!("[ b ] {diverging}"),
        format!("if < a . a > true then true else {diverging} end if"),
        "exists n:nat among { 0 ... 1000000000000 } . (n = 3)".to_owned(),
    ] {
        let outcome = run(&model, &formula, Strategy::Auto);
        assert!(matches!(outcome.verdict, Verdict::True), "{formula}");
        assert!(variables(&outcome) <= 8, "{formula}: {:?}", outcome.statistics);
    }
}

#[test]
fn repeated_calls_cost_no_more_than_one() {
    const STEPS: usize = 3000;
    let model = lasso(STEPS, STEPS / 2);
    for inner in
        ["< true* . b > true", "< a* . b > @", "[ a ] -|", "mu X . (< b > true or (< a > X and [ a ] X))"]
    {
        for strategy in STRATEGIES.into_iter().filter(|&strategy| strategy != Strategy::Acyclic) {
            let outcome = run(&model, &format!("[ true* ] {inner}"), strategy);
            assert!(matches!(outcome.verdict, Verdict::True), "{inner}");
            assert!(variables(&outcome) <= 5 * STEPS, "{inner}, {strategy:?}: {:?}", outcome.statistics);
        }
    }
}

#[test]
fn a_long_path_needs_no_stack() {
    const STEPS: usize = 100_000;
    let model = lasso(STEPS, 0);
    for strategy in STRATEGIES {
        let outcome = run(&model, "[ a* . b ] false", strategy);
        assert_eq!(outcome.diagnostic.unwrap().trace.steps.len(), STEPS + 1, "{strategy:?}");
    }
}

#[test]
fn a_game_that_is_lost_from_its_end_state_by_state_is_solved() {
    // The `c` edges keep what is left in one component. A round for each state would take minutes.
    const LAST: usize = 30_000;
    let edges =
        (0..=LAST).flat_map(|state| [(state, "a", state + 1), (state, "b", state), (state, "c", state / 2)]);
    let model =
        model(edges.filter(|edge| edge.2 <= LAST).map(|(from, label, to)| (from, label.to_owned(), to)));
    let outcome = run(&model, "nu X . mu Y . ((< a > X or < b > Y) and [ c ] X)", Strategy::Auto);
    assert!(matches!(outcome.verdict, Verdict::False));
}

#[test]
fn a_lasso_is_short_where_depth_first_search_goes_astray() {
    // The first edge of each state leads round a long cycle, and the second round a short one.
    let long = (0..5000).map(|state| (state, "a".to_owned(), (state + 1) % 5000));
    let short = [(1, 5000), (5000, 5001), (5001, 1)].map(|(from, to)| (from, "a".to_owned(), to));
    let trace = run(&model(long.chain(short)), "[ a ] -|", Strategy::Auto).diagnostic.unwrap().trace;
    assert_eq!((trace.steps.len(), trace.ending), (4, Ending::Loop { from: 1 }));
}

#[test]
fn conditions_inside_conditions_do_not_multiply_the_work() {
    let of_data =
        (0..40).fold("x = 0".to_owned(), |inner, _| format!("if {inner} then x = 1 else x = 0 end if"));
    let of_labels: Vec<_> = (0..40).map(|n| format!("< {{ a !x + {n} }} > true")).collect();
    let model = model([(0, "a !1".to_owned(), 0)]);
    for formula in [format!("({of_data}) equ (x = 0)"), format!("({}) equ (x < 2)", of_labels.join(" xor "))]
    {
        let outcome = run(&model, &format!("forall x:nat among {{ 0 ... 2 }} . ({formula})"), Strategy::Auto);
        assert!(matches!(outcome.verdict, Verdict::True), "{formula}");
    }
}
