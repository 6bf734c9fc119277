//! Thousands of values in the labels and in the formula, where moves are kept per class of labels.

use std::collections::BTreeSet;

use evaluator::{Strategy, Verdict};

use crate::by_hand::{model, run};
use crate::judge::STRATEGIES;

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

/// A gate and two numbers.
type Triple = (&'static str, u32, u32);

/// An action formula over `v`, and whether it matches a label for a value of `v`.
type Action = (&'static str, fn(Triple, u32) -> bool);

const ACTIONS: [Action; 8] = [
    ("{ put !v ?any }", |(gate, x, _), v| gate == "put" && x == v),
    ("{ ... !v % 7 }", |(.., y), v| y == v % 7),
    ("{ get !v !v % 3 }", |label, v| label == ("get", v, v % 3)),
    ("{ ?any !v ?y:int where y > 2 }", |(_, x, y), v| x == v && y > 2),
    ("{ put !v ... } or { get !v + 1 ... }", |(gate, x, _), v| {
        (gate, x) == ("put", v) || (gate, x) == ("get", v + 1)
    }),
    ("{ rare ... } and not { ... !v % 2 }", |(gate, _, y), v| gate == "rare" && y != v % 2),
    ("{ rare ?x:int ?any where x > v } or { get !v ... }", |(gate, x, _), v| {
        (gate == "rare" && x > v) || (gate, x) == ("get", v)
    }),
    ("{ put ?x:int !x - v }", |(gate, x, y), v| gate == "put" && x == y + v),
];

#[test]
fn a_state_with_many_transitions_gives_each_value_its_own() {
    const VALUES: u32 = 120;
    for (seed, (action, matches)) in (0..).zip(ACTIONS.iter().cycle().take(2 * ACTIONS.len())) {
        // Each transition leads to a state that has `ok`, or to one that has not.
        let mut rng = fastrand::Rng::with_seed(seed);
        let transition = |_| {
            let gate = if rng.u8(..100) == 0 { "rare" } else { ["put", "get"][rng.usize(..2)] };
            ((gate, rng.u32(..VALUES), rng.u32(..40) / 5), rng.bool())
        };
        let fan: Vec<(Triple, bool)> = (0..300 + 60 * seed).map(transition).collect();
        let lines = fan.iter().map(|&((gate, x, y), is_ok)| {
            (0, format!("{gate} !{}{x} !{y}", if rng.bool() { "+" } else { "" }), 1 + usize::from(is_ok))
        });
        let model = model(lines.chain([(2, "ok".to_owned(), 2)]));
        let leads_to = |v, ok| fan.iter().any(|&(label, is_ok)| is_ok == ok && matches(label, v));
        let forms: [(&str, &dyn Fn(u32) -> bool); 4] = [
            ("< A > true", &|v| leads_to(v, true) || leads_to(v, false)),
            ("< A > < ok > true", &|v| leads_to(v, true)),
            ("[ A ] < ok* . ok > true", &|v| !leads_to(v, false)),
            ("exists v:int among { v ... v + 2 } . < A > < ok > true", &|v| {
                (v..=v + 2).any(|v| leads_to(v, true))
            }),
        ];
        for (form, holds) in forms {
            let expected: String = (0..VALUES).map(|v| if holds(v) { 'T' } else { 'F' }).collect();
            let formula = format!(
                "forall v:int among {{ 0 ... {VALUES} - 1 }} . (({}) equ (nth (\"{expected}\", abs (v) + 1) = 'T'))",
                form.replace('A', action)
            );
            // All but the last, which allows no cycle.
            let strategy = STRATEGIES[seed as usize % (STRATEGIES.len() - 1)];
            assert!(
                matches!(run(&model, &formula, strategy).verdict, Verdict::True),
                "seed {seed}: {formula}"
            );
        }
    }
}
