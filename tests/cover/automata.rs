//! Random automata, against what the interpreter finds in their small instances.

use evaluator::Limits;
use evaluator::automaton::{Instance, Model};
use evaluator::cover::{Counterexample, Verdict};
use evaluator::data::Value;
use fastrand::Rng;

use crate::random::Generator;
use crate::{cases, decide, reachable};

fn parse(actions: &str, bad: &str) -> Model {
    let text = format!("{actions}  invariant safe is not ({bad})\nend automaton");
    Model::parse("random.plts", &text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn instance(model: &Model, size: &str) -> Instance {
    model.instantiate(&[("n".to_owned(), size.to_owned())]).unwrap()
}

/// `None` if the model fails in `state`.
pub fn successors(instance: &Instance, state: &[Value]) -> Option<Vec<Vec<Value>>> {
    let mut targets = Vec::new();
    instance.successors(state, &mut |_, target| targets.push(target.to_vec())).ok().map(|()| targets)
}

pub fn starts(instance: &Instance) -> Vec<Vec<Value>> {
    let mut starts = Vec::new();
    instance.initial_states(&Limits::default(), &mut |state| starts.push(state.to_vec())).unwrap();
    starts
}

/// Counters in arrays and records count too: one that doubles soon passes what `cover` takes as a constant.
fn is_small(value: &Value) -> bool {
    value.elements().len() < 8 && value.number() < Some(40) && value.elements().iter().all(is_small)
}

/// Some reachable states, and whether the model fails in one.
pub fn explore(instance: &Instance) -> (Vec<Vec<Value>>, bool) {
    let mut fails = false;
    let states = reachable(starts(instance), 60, |state| {
        let targets = successors(instance, state);
        fails |= targets.is_none();
        targets.into_iter().flatten().filter(|state| state.iter().all(is_small)).collect()
    });
    (states, fails)
}

/// A condition that holds in the states above `state`.
fn above(state: &[Value]) -> String {
    let [x, y, t, p, f, m, r, g, h, q] = state else { panic!("the declarations have changed") };
    let ([low, high], [mode, total]) = (t.elements(), p.elements()) else { panic!("the types have changed") };
    let heads: String = q.elements().iter().take(3).map(|letter| format!("{letter}, ")).collect();
    format!(
        "x >= {x} and y >= {y} and t[false] >= {low} and t[true] >= {high} and p.mode = {mode} and p.total >= {total} \
         and f = {f} and m = {m} and r = {r} and g >= {g} and h >= {h} and q is [{heads}...]"
    )
}

/// Checks that `counterexample` is a path of its instance, and returns that and the last state.
pub fn follow(model: &Model, counterexample: &Counterexample) -> (Instance, Vec<Value>) {
    let (run, (name, size)) = (&counterexample.run, counterexample.run.choices().remove(0));
    let instance = model.instantiate(&[(name, size.to_string())]).unwrap();
    assert!(starts(&instance).contains(&run.states()[0]));
    for pair in run.states().windows(2) {
        assert!(successors(&instance, &pair[0]).unwrap().contains(&pair[1]));
    }
    (instance, run.states().last().unwrap().clone())
}

/// How many verdicts were true, false, and neither.
fn compare(is_monotone: bool, count: u64) -> [u64; 3] {
    let mut tally = [0; 3];
    for seed in 0..count {
        let mut generator = Generator { rng: Rng::with_seed(seed), is_monotone };
        let (actions, size) = (generator.actions(), generator.rng.u32(..3).to_string());
        let (states, fails) = explore(&instance(&parse(&actions, "false"), &size));
        // To forbid a state that is known to be reachable shows up any step that the translation loses.
        let bad = if seed % 2 == 0 {
            above(&states[generator.rng.usize(..states.len())])
        } else {
            generator.condition()
        };
        let (model, context) =
            (parse(&actions, &bad), format!("seed {seed}, n = {size}\n{actions}bad: {bad}"));
        match decide(&model, &[]).unwrap_or_else(|error| panic!("{error}\n{context}")) {
            Verdict::True(_) => {
                let instance = instance(&model, &size);
                let is_sound = |state: &Vec<Value>| matches!(instance.broken_invariant(state), Ok(None));
                assert!(!fails && states.iter().all(is_sound), "{context}");
                tally[0] += 1;
            }
            Verdict::False(counterexample) => {
                let (instance, last) = follow(&model, &counterexample);
                assert!(instance.broken_invariant(&last).unwrap().is_some(), "{context}");
                tally[1] += 1;
            }
            Verdict::Undefined(_, path) => {
                let (instance, last) = follow(&model, &path);
                assert!(
                    successors(&instance, &last).is_none() || instance.broken_invariant(&last).is_err(),
                    "{context}"
                );
                tally[2] += 1;
            }
            Verdict::Unknown(reason) => {
                assert!(!is_monotone, "{reason}\n{context}");
                tally[2] += 1;
            }
        }
    }
    tally
}

#[test]
fn monotone_automata_are_decided() {
    let count = cases(200);
    let [holds, fails, neither] = compare(true, count);
    assert!(holds > count / 8 && fails > count / 2 && neither == 0, "{holds} {fails} {neither}");
}

#[test]
fn other_automata_never_get_a_wrong_verdict() {
    let count = cases(300);
    let [holds, fails, neither] = compare(false, count);
    assert!(holds > count / 20 && fails > count / 4 && neither > count / 20, "{holds} {fails} {neither}");
}
