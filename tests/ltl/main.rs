//! LTL and the fairness library, against direct searches of small models.

mod fairness;
mod language;
mod lassos;

use evaluator::{CheckOptions, Explicit, Logic, Outcome, ParseOptions, Property, ReadOptions, Verdict};
use fastrand::Rng;

/// Transitions, from the initial state 0.
struct Model(Vec<(usize, &'static str, usize)>);

impl Model {
    /// Up to `states` states, of which a few are deadlocks and the others have up to `degree` transitions.
    fn random(rng: &mut Rng, states: usize, degree: usize, labels: &[&'static str]) -> Self {
        let (states, mut transitions) = (rng.usize(1..=states), Vec::new());
        for source in 0..states {
            for _ in 0..if rng.u8(..12) == 0 { 0 } else { rng.usize(1..=degree) } {
                transitions.push((source, labels[rng.usize(..labels.len())], rng.usize(..states)));
            }
        }
        Self(transitions)
    }

    fn steps(&self, state: usize) -> impl Iterator<Item = (&'static str, usize)> {
        self.0.iter().filter(move |step| step.0 == state).map(|&(_, label, target)| (label, target))
    }

    fn text(&self) -> String {
        let states = self.0.iter().map(|&(from, _, to)| from.max(to)).max().unwrap_or(0) + 1;
        let lines = self.0.iter().map(|(from, label, to)| format!("({from}, \"{label}\", {to})\n"));
        format!("des (0, {}, {states})\n{}", self.0.len(), lines.collect::<String>())
    }

    fn explicit(&self) -> Explicit {
        Explicit::parse("test.aut", &self.text(), &ReadOptions::default()).unwrap()
    }
}

fn parse(logic: Logic, text: &str) -> Property {
    let options = ParseOptions { constants: vec![("n".into(), "2".into())], ..ParseOptions::default() };
    Property::parse_in(logic, "test", text, &options).unwrap_or_else(|error| panic!("{error}"))
}

/// The verdict, and all else that the check found.
fn check(model: &Explicit, property: &Property) -> (bool, Outcome) {
    let outcome = evaluator::check(model, property, &CheckOptions::default()).unwrap();
    assert!(matches!(outcome.verdict, Verdict::True | Verdict::False), "{:?}", outcome.verdict);
    (matches!(outcome.verdict, Verdict::True), outcome)
}
