//! `fairness.mcl` against a search through every set of states that a path could stay in.

use evaluator::Logic;
use evaluator::diagnostic::Ending;
use fastrand::Rng;

use crate::{Model, check, parse};

const STATES: usize = 5;

/// The goal is `{ ?any !0 }`, which is one of the fair actions too.
const LABELS: [&str; 8] = ["goal !0", "f !0", "f !1", "f !1", "f !2", "f !2", "f !3", "i"];
const FAIR: [&str; 4] = ["f !0", "f !1", "f !2", "f !3"];

/// The steps without the goal from `state` into the set `within`.
fn steps(model: &Model, state: usize, within: u8) -> impl Iterator<Item = (&'static str, usize)> {
    model.steps(state).filter(move |&(label, target)| !label.ends_with("!0") && within >> target & 1 == 1)
}

fn members(set: u8) -> impl Iterator<Item = usize> + Clone {
    (0..STATES).filter(move |state| set >> state & 1 == 1)
}

/// The states that one or more of those steps lead to.
fn reach(model: &Model, start: usize, within: u8) -> u8 {
    (0..STATES).fold(0, |set, _| {
        let sources = members(set).chain([start]);
        sources.flat_map(|state| steps(model, state, within)).fold(set, |set, (_, target)| set | 1 << target)
    })
}

fn is_inevitable(model: &Model, fair: &[&str], strong: bool) -> bool {
    let reachable = 1 | reach(model, 0, u8::MAX);
    let is_fair = |set: u8, action: &&str| {
        let enables = |state| model.steps(state).any(|(label, _)| label == *action);
        let is_owed = if strong { members(set).any(enables) } else { members(set).all(enables) };
        !is_owed || members(set).any(|state| steps(model, state, set).any(|(label, _)| label == *action))
    };
    let mut cycles = (1..1 << STATES)
        .filter(|&set| set & reachable == set && members(set).all(|state| reach(model, state, set) == set));
    members(reachable).all(|state| model.steps(state).next().is_some())
        && !cycles.any(|set| fair.iter().all(|action| is_fair(set, action)))
}

#[test]
fn each_macro_agrees_with_a_search_for_fair_cycles() {
    let calls = [
        ("", "{ f !0 }", &FAIR[..1]),
        ("", "{ f !1 }", &FAIR[1..2]),
        ("", "{ f !0 }, { f ?x:nat where x = 1 }", &FAIR[..2]),
        ("", "{ f !2 }, { f !0 }, { f !1 }", &FAIR[..3]),
        ("_EACH", "k, 0, n + 1, { f !k }", &FAIR[..]),
        ("_EACH", "k, 1, 0, { f !k }", &[]),
    ];
    let mut cases = Vec::new();
    for (suffix, arguments, fair) in calls {
        let properties = ["WEAK", "STRONG"].map(|kind| {
            let call = format!("INEVITABLE_{kind}{suffix} ({{ ?any !0 }}, {arguments})");
            let property = parse(Logic::Mcl, &format!("library fairness.mcl end_library {call}"));
            assert_eq!(property.warnings(), []);
            (call, property)
        });
        cases.push((properties, fair, suffix.is_empty()));
    }
    let (mut rng, mut saved_by_weak, mut saved_by_strong) = (Rng::with_seed(3), 0, 0);
    for _ in 0..600 {
        let model = Model::random(&mut rng, STATES, 3, &LABELS);
        let explicit = model.explicit();
        for (properties, fair, gives_lassos) in &cases {
            let [weak, strong] = [false, true].map(|strong| {
                let (call, property) = &properties[usize::from(strong)];
                let (holds, outcome) = check(&explicit, property);
                assert_eq!(holds, is_inevitable(&model, fair, strong), "{call}\n{}", model.text());
                assert_eq!(
                    outcome.warnings.iter().find(|warning| warning.title.contains("never occurs")),
                    None,
                    "{call}"
                );
                if let Some(diagnostic) = outcome.diagnostic.filter(|_| *gives_lassos || !strong) {
                    let ending = diagnostic.trace.ending;
                    assert!(
                        matches!(ending, Ending::Loop { .. } | Ending::Deadlock),
                        "{call}\n{}",
                        model.text()
                    );
                }
                holds
            });
            saved_by_weak += usize::from(weak && !is_inevitable(&model, &[], false));
            saved_by_strong += usize::from(strong && !weak);
        }
    }
    assert!(saved_by_weak > 50 && saved_by_strong > 20, "{saved_by_weak} {saved_by_strong}");
}
