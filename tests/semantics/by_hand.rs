//! Builds and checks the cases that are not random.

use evaluator::{CheckOptions, Explain, Explicit, Outcome, Property, Strategy, check};

pub fn model(transitions: impl IntoIterator<Item = (usize, String, usize)>) -> Explicit {
    let transitions: Vec<_> = transitions.into_iter().collect();
    let states = transitions.iter().map(|&(from, _, to)| from.max(to) + 1).max().unwrap_or(1);
    let lines: String =
        transitions.iter().map(|(from, label, to)| format!("({from}, \"{label}\", {to})\n")).collect();
    let text = format!("des (0, {}, {states})\n{lines}", transitions.len());
    Explicit::parse("case.aut", &text, &Default::default()).unwrap()
}

/// `steps` times `a`, and then `b` back to the state `back`.
pub fn lasso(steps: usize, back: usize) -> Explicit {
    model((0..steps).map(|state| (state, "a".to_owned(), state + 1)).chain([(steps, "b".to_owned(), back)]))
}

pub fn run(model: &Explicit, formula: &str, strategy: Strategy) -> Outcome {
    let property =
        Property::parse("case.mcl", formula, &Default::default()).unwrap_or_else(|error| panic!("{error}"));
    check(model, &property, &CheckOptions { strategy, explain: Explain::Always, ..Default::default() })
        .unwrap()
}
