//! LTL and fairness on several workers, against one process and against the definitions.

use evaluator::Logic;
use fastrand::Rng;

use crate::cluster::{compare_check, generated, holds, on_seeds};
use crate::formula::{Formula, LABELS};
use crate::lassos::refutes;
use crate::{Model, open_automaton, parse};

/// Returns the share of the formulas that hold.
fn compare(formula: impl Fn(&mut Rng, usize) -> Formula + Sync) -> f64 {
    on_seeds(15, |cluster, seed| {
        let (rng, round) = (&mut Rng::with_seed(seed), seed as usize);
        let (formula, model) = (formula(rng, round), Model::random(rng, 3, 2 + round % 2, &LABELS));
        let case = format!("seed {seed}: {}\n{}", formula.text(), model.automaton());
        let open = || {
            let (lts, property) = open_automaton(&model.automaton(), Logic::Ltl, &formula.text());
            (lts, property.unwrap())
        };
        let (outcome, lts) = compare_check(cluster, &case, open);
        let is_true = holds(&outcome);
        if let Some(diagnostic) = outcome.unwrap().diagnostic.filter(|_| !is_true) {
            assert!(refutes(&diagnostic.trace, &formula, &model, &*lts), "{case}\n{:?}", diagnostic.trace);
        }
        is_true
    })
}

#[test]
fn several_workers_refute_the_same_formulas() {
    let share = compare(|rng, round| Formula::random(rng, 1 + round % 5, Some(0)));
    assert!((0.1..0.9).contains(&share), "{share}");
}

#[test]
fn several_workers_honour_premises_of_fairness() {
    let share = compare(|rng, round| Formula::under_fairness(rng, 1 + round % 3, 0));
    assert!((0.1..0.9).contains(&share), "{share}");
}

#[test]
fn several_workers_find_fair_cycles_among_many_components() {
    const LABELS: [&str; 8] = ["goal", "f !0", "f !1", "f !1", "f !2", "f !2", "f !3", "i"];
    let library = |formula| (Logic::Mcl, format!("library fairness.mcl end_library {formula}"));
    let formulas = [
        (
            Logic::Ltl,
            "(SF ({ f !0 }) and SF ({ f !1 }) and WF ({ f !2 })) implies G F (goal or { f !3 })".to_owned(),
        ),
        (Logic::Ltl, "(forall k:nat among { 0 ... 70 } . SF ({ f !(70 - k) })) implies F goal".to_owned()),
        library("INEVITABLE_STRONG_EACH (goal, k, 0, 3, { f !k })"),
        library("[ (not goal)* ] not INEVITABLE_WEAK_EACH (goal, k, 0, 3, { f !k })"),
    ];
    let share = on_seeds(8, |cluster, seed| {
        let (rng, (logic, formula)) = (&mut Rng::with_seed(seed), &formulas[seed as usize % formulas.len()]);
        // Short steps make many small components. No state is a deadlock, which would settle the verdict.
        let (states, mut transitions) = (rng.usize(2..40), Vec::new());
        for source in 0..states {
            for _ in 0..rng.usize(1..4) {
                let target = (source + rng.usize(..6)).saturating_sub(2).min(states - 1);
                transitions.push((source, LABELS[rng.usize(..LABELS.len())], target));
            }
            transitions.extend(rng.bool().then_some((source, "goal", source)));
        }
        let model = Model(transitions).text();
        let case = format!("seed {seed}: {formula}\n{model}");
        holds(&compare_check(cluster, &case, || (generated(&model), parse(*logic, formula))).0)
    });
    assert!((0.1..0.9).contains(&share), "{share}");
}
