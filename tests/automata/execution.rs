//! Compiled code against the interpreter: the same graphs, verdicts and errors.

use std::collections::{HashMap, HashSet};

use evaluator::automaton::{Execution, Instance, Model};
use evaluator::data::{Type, Value};
use evaluator::{CheckOptions, Limits, Lts, ParseOptions, Property, Verdict, check};
use fastrand::Rng;

use crate::phrases::Writer;
use crate::{instance, random, values};

/// What `observe` finds, which must be the same with compiled code as with the interpreter.
#[track_caller]
fn both_ways(instance: &dyn Fn() -> Instance, observe: impl Fn(&dyn Lts) -> Vec<String>) -> Vec<String> {
    // Clones of an instance share their layout, and each way has to grow its own.
    let [compiled, interpreted] = [Execution::Compiled, Execution::Interpreted]
        .map(|execution| observe(&*instance().explore_with(execution, &Limits::default())));
    for (compiled, interpreted) in compiled.iter().zip(&interpreted) {
        assert_eq!(compiled, interpreted, "{:?}", instance().model().sources);
    }
    assert_eq!(compiled.len(), interpreted.len());
    compiled
}

/// A line for each of the first `limit` states, breadth first: its values, and its transitions or its error.
fn graph(model: &dyn Lts, limit: usize) -> Vec<String> {
    let (mut states, mut lines) = (model.initial_states().unwrap(), Vec::new());
    let mut numbers: HashMap<_, _> = states.iter().copied().zip(0..).collect();
    while let Some(&state) = states.get(lines.len()).filter(|_| lines.len() < limit) {
        let mut line = format!("{:?}", values(model, state));
        match model.successors(state, &mut Vec::new()) {
            Ok(steps) => {
                for step in steps {
                    let number = numbers.entry(step.target).or_insert_with(|| {
                        states.push(step.target);
                        states.len() - 1
                    });
                    line += &format!(", {} to {number}", model.labels().get(step.label).text());
                }
            }
            // The trace in the help depends on which states have been expanded ahead of the search.
            Err(error) => line += &format!(" fails: {}", error.to_string().split("= help").next().unwrap()),
        }
        lines.push(line);
    }
    lines
}

/// The verdict of each of `formulas`, or its error.
fn verdicts(instance: &dyn Fn() -> Instance, formulas: &[String]) -> Vec<String> {
    let options = ParseOptions { scope: instance().scope(), ..ParseOptions::default() };
    let parse = |formula: &String| Property::parse("formula", formula, &options).unwrap();
    let properties: Vec<_> = formulas.iter().map(parse).collect();
    both_ways(instance, |model| {
        let verdict = |property| match check(model, property, &CheckOptions::default()).unwrap().verdict {
            Verdict::Undefined { error, .. } => format!("Undefined: {}", error.title),
            verdict => format!("{verdict:?}"),
        };
        properties.iter().map(verdict).collect()
    })
}

#[test]
fn the_models_have_the_same_graphs_and_verdicts() {
    let paths = std::fs::read_dir("models").unwrap().map(|entry| entry.unwrap().path());
    let mut seen = HashSet::new();
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "plts")) {
        let text = std::fs::read_to_string(&path).unwrap();
        // A file of types is no model, and the bank has a bound only in its network.
        if !text.contains("end automaton") || path.ends_with("snapshot_bank.plts") {
            continue;
        }
        let instance = || Model::read(&path).unwrap().instantiate(&[]).unwrap();
        // On a large or infinite model, the formulas look only a few steps ahead.
        let is_whole = both_ways(&instance, |model| graph(model, 1000)).len() < 1000;
        let paths = if is_whole { "true*" } else { "true{0 ... 6}" };
        let model = instance().model().clone();
        let invariants = model.invariants.iter().map(|own| model.sources.excerpt(own.condition.span));
        let formulas = invariants.chain(["< true > true"]).map(|body| format!("[ {paths} ] ({body})"));
        seen.extend(verdicts(&instance, &formulas.collect::<Vec<_>>()));
    }
    assert_eq!(seen, ["True", "False"].map(String::from).into());
}

#[test]
fn random_automata_have_the_same_graphs_and_verdicts() {
    let formulas = [
        "[ true* ] < true > true",
        "[ true* . { a ?p:nat } ] < true* . { b !p } > true",
        "[ true* ] (size (q) + size (b) < 2 or a[x])",
        "[ true* . { a ?p:nat } ] (p <> x or w <= v)",
        "[ true* ] (x = 0 or head (q) < 3)",
    ];
    let mut seen = HashSet::new();
    for seed in 0..25 {
        let text = random::automaton(&mut Rng::with_seed(seed));
        let instance = || instance(&text, "").unwrap();
        both_ways(&instance, |model| graph(model, usize::MAX));
        seen.extend(verdicts(&instance, &formulas.map(String::from)));
    }
    assert_eq!(seen.len(), 3, "true, false and undefined all occur: {seen:?}");
}

const INITIALLY: &str = "initially few = {1} and points = {Point (1, true)} and sparse <= {2} and seen = {idle} and family = {few}
  initially weight = [1 isin e for e: Smalls] and letters = {}
  initially b and n = 2 and z = -1 and g = 1 and wide = 7 and m = wait (3)
    and p = Point (1, true) and a = [0, 1, -2] and (forall i: Point . (grid[i] = i.y)) and q = [1, 0]
    and channel = [2] and counted = {0, 2} and modes = {idle, wait (1)} and numbers = {1, 4}
    and nested = [[], [{2}]] and flags = {} and chosen = unset
    and post_box = {Parcel (3, p)} and far = {} and (forall i: 0 ... 11 . (row[i] = i % 3))
  function twice";

#[test]
fn automata_that_fail_have_the_same_errors() {
    let (mut failing, mut states) = (0, 0);
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let text = Writer::new(&mut rng).model().replacen("function twice", INITIALLY, 1);
        let instance = || instance(&text, "").unwrap();
        let lines = both_ways(&instance, |model| graph(model, 30));
        failing += lines.iter().filter(|line| line.contains(" fails: ")).count();
        states += lines.len();
        let condition = Writer::new(&mut rng).condition();
        let observation = instance().observe("condition", &condition, &[("v0", Type::Nat)], Some(Type::Bool));
        let observation = observation.unwrap();
        both_ways(&instance, |model| {
            let states = model.initial_states().unwrap();
            let predicate = model.variables().unwrap().predicate(observation.condition()).unwrap();
            let mut truths = vec![None; states.len()];
            predicate.test(&states, &[Value::Nat(1)], &mut truths);
            vec![format!("{condition}: {truths:?}")]
        });
    }
    assert!(failing > 20 && states > 2 * failing, "{failing} of {states} states fail");
}

#[test]
fn a_predicate_follows_a_growing_layout() {
    const STEPS: u64 = 1000;
    let instance = instance(
        "automaton Count is var n: nat := 0, marks: seq of nat := []
         action up eff n += 1; if n % 500 = 0 then marks := marks ++ [n] end if
         end automaton",
        "",
    )
    .unwrap();
    let observation =
        instance.observe("condition", "n % k = size (marks)", &[("k", Type::Nat)], Some(Type::Bool));
    let (observation, model) =
        (observation.unwrap(), instance.explore_with(Execution::Compiled, &Limits::default()));
    let predicate = model.variables().unwrap().predicate(observation.condition()).unwrap();
    let mut states = model.initial_states().unwrap();
    for first in (0..STEPS).step_by(100) {
        while states.len() < first as usize + 100 {
            states.push(model.successors(states[states.len() - 1], &mut Vec::new()).unwrap()[0].target);
        }
        let mut truths = [None; 100];
        predicate.test(&states[first as usize..], &[Value::Nat(7)], &mut truths);
        assert_eq!(truths[..], (first..first + 100).map(|n| Some(n % 7 == n / 500)).collect::<Vec<_>>());
    }
}
