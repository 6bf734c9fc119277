//! Several workers, through the library. The tests of each language add their random cases, in the same way.

mod cluster;

use std::path::Path;

use cluster::{SIZES, compare_check, compare_summary, generated, holds, on_cluster, on_seeds};
use evaluator::diagnostic::Ending;
use evaluator::distributed::{Cluster, check};
use evaluator::lts::{Model, OnTheFly, open};
use evaluator::{
    CheckOptions, Explain, Limits, Lts, Outcome, ParseOptions, Property, ReadOptions, Result, Stop, Verdict,
    automaton,
};
use fastrand::Rng;

fn property(model: &dyn Lts, formula: &str) -> Property {
    let scope = model.variables().map(|variables| variables.declarations().scope.clone()).unwrap_or_default();
    Property::parse("-e", formula, &ParseOptions { scope, ..ParseOptions::default() }).unwrap()
}

fn automaton(body: &str) -> Box<dyn Lts> {
    let model = automaton::Model::parse("model.plts", &format!("automaton A is {body} end automaton"));
    model.unwrap().instantiate(&[]).unwrap().explore(&Limits::default())
}

fn compare(cluster: &Cluster, open: impl Fn() -> Box<dyn Lts>, formula: &str) -> Result<Outcome> {
    let both = || {
        let model = open();
        let property = property(&*model, formula);
        (model, property)
    };
    compare_check(cluster, formula, both).0
}

/// Models of hundreds of states take several stages, and their searches many levels.
#[test]
fn larger_random_models_have_the_same_verdicts() {
    const LABELS: [&str; 8] = ["a !0", "a !1", "a !2", "b !0", "b !1", "b !2", "i", "c"];
    const FORMULAS: [&str; 10] = [
        "[ true* . c . c . c . c ] false",
        "[ true* . { a ?x:nat } . (not { b !x })* . c . { a !x } . c ] false",
        "[ true* ] < true* . c . c > true",
        "[ true* . c . c ] mu X . (< true > true and [ not { a ... } ] X)",
        "< true* > nu X . (< c > true and [ { b ... } ] X and < true > X)",
        "< true* . c . tau . { b ?x:nat } . { a !x } > @",
        "[ true* ] [ c . tau* . { b ... } ] -|",
        "[ true* ] if < c . c* . tau > true then < true* . c . c > true else [ c . tau ] false end if",
        "nu X (n:nat := 0) . (n < 6 and [ c ] X (n + 1) and [ { a ... } ] X (0) and [ { b ... } or tau ] X (n))",
        "mu X . ([ c ] false and [ tau ] false and [ { b ... } ] false or < c > X and [ tau ] X or < { a ... } > X)",
    ];
    let share = on_seeds(5, |cluster, seed| {
        let rng = &mut Rng::with_seed(seed);
        let (states, reach, mut lines) = (rng.usize(20..300), rng.usize(6..100), Vec::new());
        for source in 0..states {
            for _ in 0..rng.usize(1..4) {
                let target = (source + states + rng.usize(..reach) - 2) % states;
                lines.push(format!("({source}, \"{}\", {target})\n", LABELS[rng.usize(..LABELS.len())]));
            }
        }
        let text = format!("des (0, {}, {states})\n{}", lines.len(), lines.concat());
        compare_summary(cluster, &text, || generated(&text));
        holds(&compare(cluster, || generated(&text), FORMULAS[seed as usize % FORMULAS.len()]))
    });
    assert!((0.2..0.8).contains(&share), "{share}");
}

#[test]
fn the_demos_of_each_kind_have_the_same_states() {
    let demos = [
        ("philosophers.exp", false),
        ("snapshot.exp", false),
        ("window.exp", false),
        ("scsi.lnt", false),
        ("two_phase_commit.plts", false),
        ("qlock.plts", true),
        ("qlock_broken.plts", true),
    ];
    on_cluster(3, |cluster| {
        for (name, symmetry) in demos {
            let options = ReadOptions { symmetry, ..ReadOptions::default() };
            let open = || open(&Path::new("models").join(name), &options).unwrap();
            assert!(compare_summary(cluster, name, open), "{name}");
            compare(cluster, open, "[ true* ] < true > true").unwrap();
        }
    });
}

#[test]
fn each_worker_stores_its_share_alone() {
    let grid =
        "var x, y: 0 ... 199 := 0 action right eff x := (x + 1) % 200 action up eff y := (y + 1) % 200";
    let loads = on_cluster(5, |cluster| {
        let model = automaton(grid);
        let property = property(&*model, "[ true* ] < true > true");
        assert!(holds(&check(cluster, &*model, &property, &CheckOptions::default())));
        cluster.loads(&*model).unwrap()
    });
    assert!(loads.iter().all(|load| (7_600..8_400).contains(&load.states)), "{loads:?}");
}

#[test]
fn a_shallow_bug_ends_the_search_of_an_infinite_model() {
    let counters = "var x, y: nat := 0 action right eff x += 1 action up eff y += 1 action spin pre x = 9";
    let formulas = [
        "[ true* ] (x + y < 30)",
        "[ true* . spin ] mu X . [ not up and not right ] X",
        "[ true* ] [ spin ] -|",
        "nu X . ([ true ] X and (< spin > true implies < up > (y < 5)))",
    ];
    for size in SIZES {
        on_cluster(size, |cluster| {
            for formula in formulas {
                let outcome = compare(cluster, || automaton(counters), formula).unwrap();
                assert!(matches!(outcome.verdict, Verdict::False), "{formula}");
            }
        });
    }
}

#[test]
fn an_error_of_the_model_comes_with_a_shortest_trace_and_the_workers_go_on() {
    let faulty = "var x, y: 0 ... 9 := 0 action right eff x += 1 action up pre y < 9 eff y += 1";
    for size in SIZES {
        on_cluster(size, |cluster| {
            let model = automaton(faulty);
            let property = property(&*model, "[ true* ] < true > true");
            let error = check(cluster, &*model, &property, &CheckOptions::default()).unwrap_err();
            let alone = evaluator::check(&*model, &property, &CheckOptions::default()).unwrap_err();
            assert_eq!(error.to_string(), alone.to_string());
            compare_summary(cluster, faulty, || automaton(faulty));
            assert!(holds(&compare(cluster, || automaton(faulty), "< up . right > true")));
        });
    }
}

#[test]
fn a_limit_of_one_worker_stops_them_all() {
    on_cluster(3, |cluster| {
        let model = automaton("var x, y: nat := 0 action right eff x += 1 action up eff y += 1");
        let deadline = (cluster.rank() == 2).then(std::time::Instant::now);
        let options =
            CheckOptions { limits: Limits { deadline, ..Limits::default() }, ..CheckOptions::default() };
        for formula in ["[ true* ] < true > true", "< true* . up . up > @"] {
            let outcome = check(cluster, &*model, &property(&*model, formula), &options).unwrap();
            assert!(matches!(outcome.verdict, Verdict::Unknown { stop: Stop::Time, .. }), "{outcome:?}");
            assert_eq!(cluster.culprit(), Some(2));
        }
    });
}

/// Any search of it fails the test.
struct Untouchable;

impl Model for Untouchable {
    type State = ();
    type Action = String;

    fn initial_states(&self) -> Vec<()> {
        vec![()]
    }

    fn successors(&self, (): &(), _: impl FnMut(String, ())) -> Result<()> {
        panic!("the search has started")
    }
}

#[test]
fn what_workers_cannot_check_is_refused_before_the_search() {
    on_cluster(2, |cluster| {
        let refusal = |model: &dyn Lts, formula: &str| {
            check(cluster, model, &property(model, formula), &CheckOptions::default())
                .unwrap_err()
                .to_string()
        };
        let (model, listed) =
            (OnTheFly::new(Untouchable), open("models/lock.aut".as_ref(), &Default::default()));
        let cases = [
            (
                refusal(&model, "nu X . mu Y . ([ a ] X and [ b ] Y and < c > Y)"),
                "fixed points that alternate",
            ),
            (refusal(&model, "[ true* ] prob true* . a is >= 0.5 end prob"), "a probability"),
            (refusal(&*listed.unwrap(), "true"), "a model that lists its transitions"),
            (refusal(&model, ["< a > true", "< b > true"][cluster.rank()]), "rank 1 has another property"),
        ];
        cases.iter().for_each(|(error, reason)| assert!(error.contains(reason), "{error}"));
    });
}

#[test]
fn evidence_that_covers_the_model_is_cut_but_a_trace_is_not() {
    let wide = "var x: 0 ... 999 := 0 action jump (k: 1 ... 300) eff x := (x + k) % 1000";
    let options = CheckOptions { explain: Explain::Always, ..CheckOptions::default() };
    let [example, lasso] = on_cluster(2, |cluster| {
        let cases = [
            (wide, "[ true* ] < true > true"),
            ("var x: 0 ... 999 := 0 action up eff x := (x + 1) % 1000", "< up > @"),
        ];
        cases.map(|(model, formula)| {
            let model = automaton(model);
            check(cluster, &*model, &property(&*model, formula), &options).unwrap()
        })
    });
    assert!(
        matches!(example.verdict, Verdict::True) && example.warnings[0].title.contains("too large to gather")
    );
    let trace = lasso.diagnostic.unwrap().trace;
    assert!(
        lasso.warnings.is_empty()
            && matches!(trace.ending, Ending::Loop { from: 0 })
            && trace.steps.len() == 1000
    );
}

#[test]
fn an_error_beyond_what_decides_the_verdict_is_not_reported() {
    // The error is within the first stage.
    let faulty = "var x: 0 ... 2 := 0 action stay pre x = 0 action up eff x += 1";
    for size in SIZES {
        on_cluster(size, |cluster| {
            assert!(holds(&compare(cluster, || automaton(faulty), "nu X . < true > X")));
            assert!(holds(&compare(cluster, || automaton(faulty), "not mu X . [ true ] X")));
            assert!(compare(cluster, || automaton(faulty), "< up > @").is_err());
        });
    }
}

#[test]
fn the_path_of_one_initial_state_may_pass_another() {
    let chain = "var x: 0 ... 5 initially x < 2 action step pre x < 5 eff x += 1 action goal pre x = 5";
    for size in SIZES {
        on_cluster(size, |cluster| {
            assert!(holds(&compare(cluster, || automaton(chain), "< true* . goal > true")))
        });
    }
}

#[test]
fn the_workers_search_together_for_a_label_that_may_be_misspelt() {
    // No worker may explore so many states alone, and the alphabet does not list so many labels.
    let grid = "type Colour is green | red var x, y: 0 ... 149 := 0
        action right pre x < 149 eff x += 1 action up pre y < 149 eff y += 1
        action light (k: 0 ... 299, c: Colour) pre k = 0 and x + y = 298";
    let formula = r#"mu X . ([ not { light ... } ] X and [ "light !0 !gren" ] false)"#;
    let warnings = on_cluster(2, |cluster| {
        let model = automaton(grid);
        check(cluster, &*model, &property(&*model, formula), &CheckOptions::default()).unwrap().warnings
    });
    assert!(matches!(&warnings[..], [warning] if warning.title.contains("matches none")), "{warnings:?}");
}
