//! LTL and the fairness library, against direct searches of small models.

#[path = "../distributed/cluster.rs"]
mod cluster;
mod fairness;
mod formula;
mod language;
mod lassos;
mod variables;
mod workers;

use evaluator::{
    CheckOptions, Explain, Explicit, Limits, Logic, Lts, Outcome, ParseOptions, Property, ReadOptions,
    Result, Verdict, automaton,
};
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

    /// The same as an automaton, whose variable `s` is the state. There may be three states.
    fn automaton(&self) -> String {
        let action = |&(from, label, to): &(usize, &str, usize)| match label.split_once(" !") {
            Some((gate, offer)) => {
                format!("action {gate} (k: {offer} ... {offer}) pre s = {from} eff s := {to}\n")
            }
            None if label == "i" => format!("hidden action quiet pre s = {from} eff s := {to}\n"),
            None => format!("action {label} pre s = {from} eff s := {to}\n"),
        };
        let actions: String = self.0.iter().map(action).collect();
        format!("automaton A is var s: 0 ... 2 := 0 function is_last: bool is s = 2\n{actions}end automaton")
    }

    fn explicit(&self) -> Explicit {
        Explicit::parse("test.aut", &self.text(), &ReadOptions::default()).unwrap()
    }
}

fn options() -> ParseOptions {
    ParseOptions { constants: vec![("n".into(), "2".into())], ..ParseOptions::default() }
}

fn parse(logic: Logic, text: &str) -> Property {
    Property::parse_in(logic, "test", text, &options()).unwrap_or_else(|error| panic!("{error}"))
}

/// The evidence is always extracted, and so validated.
fn explaining() -> CheckOptions {
    CheckOptions { explain: Explain::Always, ..CheckOptions::default() }
}

/// `None` if the verdict hangs on an operation that fails.
fn truth(outcome: &Outcome) -> Option<bool> {
    assert!(!matches!(outcome.verdict, Verdict::Unknown { .. }), "there is no limit");
    matches!(outcome.verdict, Verdict::True | Verdict::False)
        .then_some(matches!(outcome.verdict, Verdict::True))
}

/// The verdict, and all else that the check found.
fn check(model: &Explicit, property: &Property) -> (bool, Outcome) {
    let outcome = evaluator::check(model, property, &explaining()).unwrap();
    (truth(&outcome).unwrap(), outcome)
}

/// Checks `formula` on the automaton `text`, and shows `read` the model and the outcome.
fn check_automaton<T>(
    text: &str,
    logic: Logic,
    formula: &str,
    read: impl FnOnce(&dyn Lts, Result<Outcome>) -> T,
) -> T {
    let (lts, property) = open_automaton(text, logic, formula);
    read(&*lts, property.and_then(|property| evaluator::check(&*lts, &property, &explaining())))
}

fn open_automaton(text: &str, logic: Logic, formula: &str) -> (Box<dyn Lts>, Result<Property>) {
    let instance = automaton::Model::parse("test.plts", text).and_then(|model| model.instantiate(&[]));
    let instance = instance.unwrap_or_else(|error| panic!("{error}"));
    let property =
        Property::parse_in(logic, "test", formula, &ParseOptions { scope: instance.scope(), ..options() });
    (instance.explore(&Limits::default()), property)
}
