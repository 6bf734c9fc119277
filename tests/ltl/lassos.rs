//! Random formulas against their direct evaluation on ultimately periodic runs.
//!
//! A TRUE must survive all short lassos, and a FALSE is proved by its counterexample. On a model with one run, the
//! lassos are exhaustive.

use evaluator::diagnostic::{Ending, Trace};
use evaluator::{Logic, Lts};
use fastrand::Rng;

use crate::formula::{Formula, IDLE, LABELS, Run};
use crate::{Model, check, check_automaton, parse};

/// Whether `formula` holds on each lasso that extends `path` from `state` by `room` steps at most.
fn holds_on_lassos(
    formula: &Formula,
    model: &Model,
    path: &[(usize, &str)],
    state: usize,
    room: usize,
) -> bool {
    let holds = |steps: Vec<(usize, &str)>, restart| formula.holds_on(&Run { model, steps, restart });
    let mut restarts = (0..path.len()).filter(|&at| path[at].0 == state);
    restarts.all(|restart| holds(path.to_vec(), restart))
        && (model.steps(state).next().is_some() || holds([path, &[(state, IDLE)]].concat(), path.len()))
        && (room == 0
            || model.steps(state).all(|(label, target)| {
                holds_on_lassos(formula, model, &[path, &[(state, label)]].concat(), target, room - 1)
            }))
}

/// `steps`, and then a run from `state` that takes the transitions of each state in turn. It is fair to every action.
fn go_on_fairly<'a>(model: &'a Model, mut steps: Vec<(usize, &'a str)>, mut state: usize) -> Run<'a> {
    let (stem, mut turns, mut seen) = (steps.len(), [0; 16], Vec::new());
    while !seen.contains(&(state, turns)) {
        seen.push((state, turns));
        let (label, target) = model.steps(state).nth(turns[state]).unwrap_or((IDLE, state));
        turns[state] = (turns[state] + 1) % model.steps(state).count().max(1);
        steps.push((state, label));
        state = target;
    }
    Run { model, steps, restart: stem + seen.iter().position(|&earlier| earlier == (state, turns)).unwrap() }
}

/// Whether `trace` is a path of the model, and `formula` fails on the run that it shows.
pub fn refutes(trace: &Trace, formula: &Formula, model: &Model, lts: &dyn Lts) -> bool {
    let points = std::iter::once(&trace.start).chain(trace.steps.iter().map(|(_, point)| point));
    let number = |shown: String| shown.trim_start_matches("s = ").parse::<usize>().unwrap();
    let states: Vec<usize> = points.map(|point| number(lts.show_state(point.state))).collect();
    let labels = trace.steps.iter().map(|&(label, _)| lts.labels().get(label).text());
    let (steps, last): (Vec<(usize, &str)>, _) =
        (states.iter().copied().zip(labels).collect(), states[states.len() - 1]);
    let is_path = steps
        .iter()
        .zip(&states[1..])
        .all(|(&(from, label), &to)| model.steps(from).any(|it| it == (label, to)));
    let fails = |run| !formula.holds_on(&run);
    let fails_after =
        |label| fails(Run { model, steps: [&steps[..], &[(last, label)]].concat(), restart: steps.len() });
    is_path
        && match trace.ending {
            Ending::Loop { from } => {
                states[from] == last && fails(Run { model, steps: steps.clone(), restart: from })
            }
            Ending::Deadlock => model.steps(last).next().is_none() && fails_after(IDLE),
            Ending::Settled if formula.sees_states() => fails(go_on_fairly(model, steps.clone(), last)),
            Ending::Settled => LABELS.into_iter().chain([IDLE]).all(fails_after),
            Ending::Tree { .. } => false,
        }
}

fn compare_on_labels(seed: u64, states: usize, degree: usize) {
    let (mut rng, mut verdicts) = (Rng::with_seed(seed), [0; 2]);
    for round in 0..1_000 {
        let formula = Formula::random(&mut rng, 1 + round % 10, None);
        let property = parse(Logic::Ltl, &formula.text());
        for _ in 0..5 {
            let model = Model::random(&mut rng, states, degree, &LABELS);
            let (explicit, case) = (model.explicit(), format!("{}\n{}", formula.text(), model.text()));
            let (holds, outcome) = check(&explicit, &property);
            if holds {
                assert!(holds_on_lassos(&formula, &model, &[], 0, states.max(6)), "{case}");
            } else {
                let trace = outcome.diagnostic.unwrap().trace;
                assert!(refutes(&trace, &formula, &model, &explicit), "{case}{trace:?}");
            }
            verdicts[usize::from(holds)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1_000), "{verdicts:?}");
}

#[test]
fn single_runs_agree_with_direct_evaluation() {
    compare_on_labels(1, 12, 1);
}

#[test]
fn branching_models_agree_with_their_lassos() {
    compare_on_labels(2, 4, 2);
}

/// Compares formulas with the whole language on automata, and returns how many were solved under assumptions.
fn compare_on_automata(seed: u64, formula: impl Fn(&mut Rng, usize) -> Formula) -> usize {
    let cases = std::env::var("LTL_CASES").map_or(1_000, |cases| cases.parse().unwrap());
    let (mut rng, mut verdicts, mut fair) = (Rng::with_seed(seed), [0; 2], 0);
    for round in 0..cases {
        let (formula, model) = (formula(&mut rng, round), Model::random(&mut rng, 3, 2 + round % 2, &LABELS));
        let case = format!("{}\n{}", formula.text(), model.automaton());
        check_automaton(&model.automaton(), Logic::Ltl, &formula.text(), |lts, outcome| {
            let outcome = outcome.unwrap_or_else(|error| panic!("{case}\n{error}"));
            let (holds, trace) =
                (crate::truth(&outcome).unwrap(), &outcome.diagnostic.as_ref().unwrap().trace);
            if holds {
                assert!(holds_on_lassos(&formula, &model, &[], 0, 6 - round % 2), "{case}");
                assert!(formula.holds_on(&go_on_fairly(&model, Vec::new(), 0)), "{case}");
            } else {
                assert!(refutes(trace, &formula, &model, lts), "{case}\n{trace:?}");
            }
            verdicts[usize::from(holds)] += 1;
            fair += usize::from(outcome.statistics.iter().any(|block| block.algorithm == "Streett"));
        });
    }
    assert!(verdicts.iter().all(|&count| count > cases / 5), "{verdicts:?}");
    fair
}

#[test]
fn conditions_quantifiers_and_fairness_may_stand_anywhere() {
    compare_on_automata(3, |rng, round| Formula::random(rng, 1 + round % 5, Some(0)));
}

#[test]
fn premises_of_fairness_agree_with_their_definitions() {
    let fair = compare_on_automata(4, |rng, round| Formula::under_fairness(rng, 1 + round % 3, 0));
    assert!(fair > 250, "{fair}");
}
