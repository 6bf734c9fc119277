//! Thousands of values in the labels and in the formula, where moves are kept per class of labels.

use std::collections::BTreeSet;

use evaluator::{Strategy, Verdict};

use crate::work::{model, run};

/// A gate, a number, and whether the number is written with a sign.
type Label = (&'static str, u32, bool);

/// The fewest steps to a second `put` of a value with no `get` of it in between.
fn shortest_double_put(edges: &[Vec<(Label, usize)>]) -> Option<usize> {
    let mut level = BTreeSet::from([(0, None)]);
    let mut seen = level.clone();
    for steps in 1.. {
        let mut next = BTreeSet::new();
        for &(state, held) in &level {
            for &((gate, value, _), target) in &edges[state] {
                match (gate, held) {
                    ("put", None) => next.extend([(target, None), (target, Some(value))]),
                    ("put", Some(held)) if held == value => return Some(steps),
                    ("get", Some(held)) if held == value => {}
                    _ => next.extend([(target, held)]),
                }
            }
        }
        level = next.into_iter().filter(|&pair| seen.insert(pair)).collect();
        if level.is_empty() {
            break;
        }
    }
    None
}

#[test]
fn many_values_agree_with_a_plain_search() {
    const STATES: usize = 9000;
    let formulas = [
        "[ true* . { put ?v:int } . (not { get !v })* . { put !v } ] false",
        "[ true* . { put ?v:int } . (not { get ?w:int where w = v })* . { ?any ... !v } and { put ... } ] false",
    ];
    let mut verdicts = BTreeSet::new();
    for seed in 0..4 {
        // A chain on which values are put and soon got, with a few shortcuts that may skip a `get`.
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut edges: Vec<Vec<(Label, usize)>> = vec![Vec::new(); STATES + 1];
        for (state, outgoing) in edges.iter_mut().enumerate().take(STATES) {
            let value = (state / 4 * 2 + state % 2) as u32 % 4000;
            outgoing.push(((if state % 4 < 2 { "put" } else { "get" }, value, rng.bool()), state + 1));
        }
        for _ in 0..seed {
            let state = rng.usize(..1000);
            edges[state].push((("get", rng.u32(..4000), rng.bool()), state + 1));
        }
        let text = |(gate, value, signed): Label| format!("{gate} !{}{value}", if signed { "+" } else { "" });
        let lines = edges
            .iter()
            .enumerate()
            .flat_map(|(from, out)| out.iter().map(move |&(label, to)| (from, text(label), to)));
        let (model, expected) = (model(lines), shortest_double_put(&edges));
        for formula in formulas {
            let outcome = run(&model, formula, Strategy::Auto);
            let length = outcome.diagnostic.unwrap().trace.steps.len();
            assert_eq!(
                matches!(outcome.verdict, Verdict::False).then_some(length),
                expected,
                "seed {seed}: {formula}"
            );
        }
        verdicts.insert(expected.is_some());
    }
    assert_eq!(verdicts.len(), 2, "both verdicts occur");
}
