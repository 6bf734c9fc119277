//! Automata on several workers, each of which numbers values and lays out states in its own order.

use evaluator::{Limits, Lts, ParseOptions, Property};
use fastrand::Rng;

use crate::cluster::{compare_check, compare_summary, on_seeds};
use crate::{instance, random};

const FORMULAS: [&str; 5] = [
    "[ true* ] < true > true",
    "[ true* ] (size (b) < 2 or x = 0)",
    "[ true* . { a ?k:nat } ] mu X . (< true > true and [ not { b !k } ] X)",
    "< true* > < tau* . { b ... } > @",
    "[ true* ] < true* > (list = nil and size (q) = 0)",
];

#[test]
fn several_workers_find_the_same_states_and_verdicts() {
    let rich = on_seeds(10, |cluster, seed| {
        let text = random::automaton(&mut Rng::with_seed(seed));
        let instance = instance(&text, "").unwrap();
        let open = || -> Box<dyn Lts> { instance.clone().explore(&Limits::default()) };
        let formula = FORMULAS[seed as usize % FORMULAS.len()];
        let options = ParseOptions { scope: instance.scope(), ..ParseOptions::default() };
        let case = format!("seed {seed}: {formula}\n{text}");
        compare_check(cluster, &case, || (open(), Property::parse("-e", formula, &options).unwrap()))
            .0
            .unwrap();
        compare_summary(cluster, &case, open)
    });
    assert!(rich > 0.2, "{rich}");
}
