//! The graph of a random program is strongly bisimilar to the one that LNT's rules give, applied naively.
//! Set `EVALUATOR_FUZZ_CASES` for a longer run.

mod generate;
mod naive;
mod syntax;
mod types;

use std::collections::HashMap;

use evaluator::reduce::Equivalence;
use evaluator::reduce::compare::{ComparisonVerdict, ModelRelation, compare};
use evaluator::{Explicit, Limits, Lts, ReadOptions};

use crate::cluster::{compare_summary, on_seeds};
use crate::open_text;

/// From the state 0.
type Transitions = Vec<(u32, String, u32)>;

/// The label of a loop, which stands for a run-time error. Its state has no other transition.
const ERROR: &str = "error";

/// A program with more naive states is left out.
const MAX_STATES: usize = 200;

pub fn cases(default: u64) -> u64 {
    std::env::var("EVALUATOR_FUZZ_CASES").map_or(default, |cases| cases.parse().unwrap())
}

/// The transitions of the first `limit` states.
pub fn graph(model: &dyn Lts, limit: usize) -> evaluator::Result<Transitions> {
    let mut states = model.initial_states()?.to_vec();
    let (mut numbers, mut transitions, mut buffer) =
        (HashMap::from([(states[0], 0)]), Vec::new(), Vec::new());
    for source in 0..limit as u32 {
        let Some(&state) = states.get(source as usize) else { break };
        let Ok(steps) = model.successors(state, &mut buffer) else {
            transitions.push((source, ERROR.to_owned(), source));
            continue;
        };
        for step in steps {
            let target = *numbers.entry(step.target).or_insert_with(|| {
                states.push(step.target);
                states.len() as u32 - 1
            });
            transitions.push((source, model.labels().get(step.label).text().to_owned(), target));
        }
    }
    Ok(transitions)
}

#[test]
fn graphs_are_bisimilar_to_the_naive_ones() {
    let (mut sizes, cases) = (Vec::new(), cases(250));
    for seed in 0..cases {
        let program = generate::program(seed);
        let options =
            ReadOptions { root: Some(format!("P{}", program.0.len() - 1)), ..ReadOptions::default() };
        let model = open_text(&program.to_string(), &options)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}\n{program}"));
        let Some(expected) = naive::graph(&program, MAX_STATES) else { continue };
        sizes.push(expected.len());
        let [ours, naive] = [graph(&*model, 10 * MAX_STATES).unwrap(), expected].map(|transitions| {
            Explicit::from_transitions(&[0], transitions, &ReadOptions::default()).unwrap()
        });
        match compare(&ours, &naive, ModelRelation::Modulo(Equivalence::Strong), &Limits::default()).unwrap()
        {
            ComparisonVerdict::True => {}
            ComparisonVerdict::False(found) => {
                panic!("seed {seed}: {} holds on the {:?}\n{program}", found.formula, found.holds_on)
            }
            ComparisonVerdict::Unknown(reason) => panic!("seed {seed}: {reason}"),
        }
    }
    let large = sizes.iter().filter(|&&transitions| transitions >= 20).count() as u64;
    assert!(large >= cases / 4, "only {large} of the graphs that were compared have 20 transitions");
}

/// Each worker numbers the values and the control points in the order in which it meets them.
#[test]
fn several_workers_find_the_same_states() {
    let rich = on_seeds(8, |cluster, seed| {
        let program = generate::program(seed);
        let options =
            ReadOptions { root: Some(format!("P{}", program.0.len() - 1)), ..ReadOptions::default() };
        let open = || open_text(&program.to_string(), &options).unwrap();
        naive::graph(&program, MAX_STATES).is_some()
            && compare_summary(cluster, &format!("seed {seed}\n{program}"), open)
    });
    assert!(rich > 0.2, "{rich}");
}
