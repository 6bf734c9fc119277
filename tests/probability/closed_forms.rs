//! Chains whose probabilities are known.

use evaluator::Explicit;
use evaluator::lts::{Model, OnTheFly};

use crate::{assert_probability, holds, model, read, try_check};

/// A walk from `start` that goes up from each place with the chance `up`, and wins at `top`.
fn walk(start: usize, top: usize, up: impl Fn(usize) -> f64) -> Explicit {
    let state = |place: usize| place + 1;
    let mut transitions = vec![(0, "start".to_owned(), state(start))];
    for place in 1..top {
        transitions.push((state(place), format!("up; prob {}", up(place)), state(place + 1)));
        transitions.push((state(place), format!("down; prob {}", 1.0 - up(place)), state(place - 1)));
    }
    transitions
        .extend([(0, "lose"), (top, "win")].map(|(end, label)| (state(end), label.to_owned(), state(end))));
    model(&transitions)
}

#[test]
fn a_fair_gambler_wins_in_proportion_to_the_stake() {
    assert_probability(&walk(7_000, 20_000, |_| 0.5), "true* . win", 0.35);
}

#[test]
fn a_tiny_chance_keeps_its_digits() {
    for (start, top) in [(5, 10), (3, 500)] {
        let expected = (1.5_f64.powi(start) - 1.0) / (1.5_f64.powi(top) - 1.0);
        assert_probability(&walk(start as usize, top as usize, |_| 0.4), "true* . win", expected);
    }
}

#[test]
fn a_chance_below_the_smallest_float_is_still_a_chance() {
    let model = walk(1, 5_000, |_| 0.1);
    assert!(holds(&model, "prob true* . win is > 0 end prob and prob true* . lose is < 1 end prob"));
    assert!(holds(&model, "prob true* . (win | lose) is = 1 end prob"));
    assert!(holds(&model, "prob true* . win is < 1e-200 end prob"));
    let error = try_check(&model, "prob true* . win is < 1e-300 end prob").unwrap_err();
    assert!(error.to_string().contains("too small to compare"), "{error}");
}

#[test]
fn two_ways_out_that_are_both_too_unlikely_for_a_float_are_weighed() {
    // The top is one step further against the drift, which makes it three times less likely.
    let drift = |place: usize| match place.cmp(&2_000) {
        std::cmp::Ordering::Less => 0.75,
        std::cmp::Ordering::Equal => 0.5,
        std::cmp::Ordering::Greater => 0.25,
    };
    assert_probability(&walk(2_000, 4_001, drift), "true* . win", 0.25);
}

#[test]
fn a_tiny_chance_behind_the_only_way_out_keeps_its_digits() {
    // A cycle or a well-mixed crowd of states, left for state 1, which may lead back.
    for (crowd, leads_back) in [(0, false), (3, false), (500, false), (500, true)] {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut transitions = vec![(0, "leave; prob 1e-200", 1), (1, "win; prob 1e-200", 2), (1, "lose", 2)];
        transitions.extend(leads_back.then_some((1, "back", 0)));
        let members: Vec<usize> = [0].into_iter().chain(3..3 + crowd).collect();
        for (at, &state) in members.iter().enumerate() {
            let targets = [(at + 1) % members.len(), rng.usize(..members.len()), rng.usize(..members.len())];
            transitions.extend(targets.map(|target| (state, "step", members[target])));
        }
        assert_probability(&model(&transitions), "true* . win", if leads_back { 2e-200 } else { 1e-200 });
    }
}

#[test]
fn a_walk_from_the_middle_of_a_square_reaches_each_side_as_often() {
    const SIDE: usize = 61;
    let mut transitions = vec![(0, "start", 1 + SIDE * SIDE / 2)];
    for (x, y) in (0..SIDE * SIDE).map(|place| (place % SIDE, place / SIDE)) {
        let state = 1 + y * SIDE + x;
        if x % (SIDE - 1) == 0 || y % (SIDE - 1) == 0 {
            transitions.push((state, if x == 0 { "west" } else { "other" }, state));
        } else {
            transitions
                .extend([state - 1, state + 1, state - SIDE, state + SIDE].map(|next| (state, "step", next)));
        }
    }
    assert_probability(&model(&transitions), "true* . west", 0.25);
}

#[test]
fn a_well_mixed_chain_that_is_seldom_left_is_solved() {
    const STATES: usize = 3_000;
    let mut rng = fastrand::Rng::with_seed(0);
    let mut transitions = vec![(STATES, "end", STATES)];
    for state in 0..STATES {
        transitions.extend([(state, "win; prob 1e-12", STATES), (state, "lose; prob 3e-12", STATES)]);
        transitions.extend([(); 4].map(|()| (state, "step", rng.usize(0..STATES))));
    }
    assert_probability(&model(&transitions), "true* . win", 0.25);
}

#[test]
fn coins_make_a_fair_die() {
    let die = read(include_str!("../../models/die.aut"));
    for face in 1..=6 {
        assert_probability(&die, &format!("true* . {{ DIE !{face} }}"), 1.0 / 6.0);
    }
    assert_probability(&die, "{ TOSS ... } { 0 ... 5 } . { DIE ... }", 15.0 / 16.0);
    assert_probability(&die, "true* . { DIE ?n:nat where n > 4 } . { DIE !n }", 1.0 / 3.0);
}

#[test]
fn two_retries_deliver_all_but_one_message_in_a_thousand() {
    let channel = model(&[
        (0, "SND", 1),
        (1, "TRANS; prob 0.9", 3),
        (1, "ERR; prob 0.1", 2),
        (2, "RETRY", 1),
        (3, "RCV", 0),
    ]);
    let quiet = "(not (RETRY or RCV))*";
    assert_probability(&channel, &format!("SND . ({quiet} . RETRY) {{ 0 ... 2 }} . {quiet} . RCV"), 0.999);
}

#[test]
fn a_path_that_matches_in_several_ways_counts_once() {
    let coin = model(&[(0, "A !1", 0), (0, "B !2", 0)]);
    for (paths, expected) in [
        ("{ A ... } | { A ?n:nat }", 0.5),
        ("{ A ... } | { A ... } . true", 0.5),
        ("{ A ... } . true | true . { A ... }", 0.75),
        ("choice n:nat among { 0 ... 999 } in { any ?m:nat where m < n } . { B !2 } end choice", 0.5),
        ("true { 0 ... 2 } . { A ... }", 0.875),
        ("nil* . (nil | { A ... })+ . { B ... }", 1.0),
    ] {
        assert_probability(&coin, &paths.replace("any", "?any"), expected);
    }
}

#[test]
fn an_endless_generated_model_is_explored_only_as_far_as_the_paths_go() {
    struct Walk;

    impl Model for Walk {
        type State = i64;
        type Action = String;

        fn initial_states(&self) -> Vec<i64> {
            vec![0]
        }

        fn successors(&self, &place: &i64, mut step: impl FnMut(String, i64)) -> evaluator::Result<()> {
            step(format!("GO !{}; prob 0.5", place + 1), place + 1);
            step(format!("GO !{}", place - 1), place - 1);
            Ok(())
        }
    }

    assert_probability(&OnTheFly::new(Walk), "{ GO ?x:int where x > -10 }* . { GO !30 }", 0.25);
}
