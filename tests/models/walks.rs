//! Summaries and written models.

use std::collections::BTreeSet;

use evaluator::lts::{Labels, StateId, Summary, Transition, explore_within, summarise, write_aut};
use evaluator::{Explicit, Limits, Lts, ReadOptions, Result};

use crate::{parse, steps};

fn written(model: &dyn Lts) -> String {
    let mut text = Vec::new();
    write_aut(model, &mut text, &Limits::default()).unwrap();
    String::from_utf8(text).unwrap()
}

/// Counts down from each of its initial states, and makes up its labels as it goes.
struct Countdown(Vec<StateId>, Labels);

impl Lts for Countdown {
    fn initial_states(&self) -> Result<Vec<StateId>> {
        Ok(self.0.clone())
    }

    fn successors<'a>(&'a self, state: StateId, buffer: &'a mut Vec<Transition>) -> Result<&'a [Transition]> {
        let label = self.1.intern(if state.0 == 1 { "last" } else { "i" });
        buffer.clear();
        buffer.extend(state.0.checked_sub(1).map(|target| Transition { label, target: StateId(target) }));
        Ok(buffer)
    }

    fn labels(&self) -> &Labels {
        &self.1
    }
}

const SAMPLE: &str =
    "des (3, 6, 6)\n(0, x, 3)\n(3, \"G !1\", 5)\n(3, \"G !\"a\"\", 1)\n(5, i, 4)\n(4, i, 4)\n(4, f(1), 3)\n";

#[test]
fn a_summary_covers_the_reachable_part() {
    let gates = [("G", 2), ("f", 1), ("i", 2)].map(|(gate, count)| (gate.to_owned(), count)).to_vec();
    assert_eq!(
        summarise(&parse(SAMPLE).unwrap(), &Limits::default()).unwrap(),
        Summary { states: 4, transitions: 5, labels: 4, gates, deadlocks: 1, livelocks: 2 }
    );
}

#[test]
fn depth_is_no_obstacle() {
    let summary =
        summarise(&Countdown(vec![StateId(300_000)], Labels::default()), &Limits::default()).unwrap();
    assert_eq!((summary.states, summary.deadlocks, summary.livelocks), (300_001, 1, 0));
}

#[test]
fn a_bounded_walk_shows_all_labels_or_says_that_it_has_not() {
    for (start, is_whole) in [(999, true), (1000, false), (u32::from(u16::MAX), false)] {
        let model = Countdown(vec![StateId(start)], Labels::default());
        assert_eq!(explore_within(&model, 1000, &Limits::default()).unwrap(), is_whole);
        assert_eq!(model.labels().count() == 2, start <= 1000);
    }
}

#[test]
fn livelocks_are_the_greatest_set_closed_under_some_internal_step() {
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..1000 {
        let (states, count) = (random.u32(1..10), random.u32(..20));
        let mut line = || {
            format!(
                "({}, {}, {})\n",
                random.u32(..states),
                if random.bool() { 'i' } else { 'a' },
                random.u32(..states)
            )
        };
        let text = format!("des (0, {count}, {states})\n{}", (0..count).map(|_| line()).collect::<String>());
        let model = parse(&text).unwrap();
        let reachable = steps(&parse(&written(&model)).unwrap());
        let mut diverging: BTreeSet<u64> = (0..10).collect();
        for _ in 0..10 {
            let onward =
                reachable.iter().filter(|(_, label, target)| label == "i" && diverging.contains(target));
            diverging = onward.map(|step| step.0).collect();
        }
        assert_eq!(
            summarise(&model, &Limits::default()).unwrap().livelocks,
            diverging.len() as u64,
            "{text}"
        );
    }
}

#[test]
fn a_written_model_is_numbered_breadth_first() {
    let expected = "des (0, 5, 4)\n(0, \"G !1\", 1)\n(0, \"G !\"a\"\", 2)\n(1, \"i\", 3)\n(3, \"i\", 3)\n(3, \"f(1)\", 0)\n";
    assert_eq!(written(&parse(SAMPLE).unwrap()), expected);
    assert_eq!(written(&parse(expected).unwrap()), expected);
}

#[test]
fn several_initial_states_get_a_root() {
    let model = Countdown(vec![StateId(1), StateId(2)], Labels::default());
    assert_eq!(
        written(&model),
        "des (0, 4, 4)\n(0, \"i\", 1)\n(0, \"i\", 2)\n(1, \"last\", 3)\n(2, \"i\", 1)\n"
    );
}

#[test]
fn a_visible_tau_stays_visible_when_no_internal_step_is_written() {
    for (text, internal) in
        [("des (0, 2, 3)\n(0, tau, 1)\n(2, i, 0)\n", None), ("des (0, 1, 2)\n(0, tau, 1)\n", Some("i"))]
    {
        let options = ReadOptions { internal: internal.map(str::to_owned), ..ReadOptions::default() };
        let copy = written(&Explicit::parse("test.aut", text, &options).unwrap());
        assert_eq!(copy, "des (0, 2, 3)\n(0, \"tau\", 1)\n(2, \"i\", 2)\n");
        assert!(
            parse(&copy)
                .unwrap()
                .labels()
                .iter()
                .all(|(_, label)| label.is_internal() == (label.text() == "i"))
        );
    }
    let from_mcrl2 = "des (0, 1, 2)\n(0, \"tau\", 1)\n";
    assert_eq!(written(&parse(from_mcrl2).unwrap()), from_mcrl2);
}
