//! Symmetry reduction against known counts of orbits, and against the unreduced model.

use std::collections::BTreeSet;

use evaluator::data::Value;
use evaluator::lts::{open, summarise};
use evaluator::{
    CheckOptions, Explain, Limits, Lts, Outcome, ParseOptions, Property, ReadOptions, Result, Verdict, check,
};

use crate::{assert_refused, demo, initial_states, instance, successors, values};

fn reduced(text: &str, constants: &[(&str, &str)]) -> Result<Box<dyn Lts>> {
    let file = tempfile::Builder::new().suffix(".plts").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    let constants = constants.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    open(file.path(), &ReadOptions { symmetry: true, constants, ..ReadOptions::default() })
}

fn outcome(model: &dyn Lts, formula: &str, explain: Explain) -> Result<Outcome> {
    let scope = model.variables().unwrap().declarations().scope.clone();
    let property = Property::parse("-e", formula, &ParseOptions { scope, ..ParseOptions::default() })?;
    check(model, &property, &CheckOptions { explain, ..CheckOptions::default() })
}

fn states(model: &dyn Lts) -> u64 {
    summarise(model, &Limits::default()).unwrap().states
}

fn over(sorts: &str, body: &str) -> String {
    format!("automaton A ({sorts}) is {body} end automaton")
}

/// The structures up to isomorphism are counted in the OEIS.
#[test]
fn one_state_is_kept_for_each_isomorphism_class() {
    let cases = [
        // Graphs (A000088), as sets of sets.
        (6, 156, "var g: set of set of P := {} action add (a, b: P) pre a <> b eff g += {{a, b}}"),
        // Relations (A000595), as a matrix and as an array over pairs.
        (
            3,
            104,
            "var r: array P of array P of bool := [[false for b: P] for a: P] action add (a, b: P) eff r[a][b] := true",
        ),
        (
            3,
            104,
            "type T is pair (P, P) var r: array T of bool := [false for t: T] action add (t: T) eff r[t] := true",
        ),
        // Functions (A001372), and permutations, which have a class for each partition.
        (5, 47, "var f: array P of P := [a for a: P] action map (a, b: P) eff f[a] := b"),
        (
            8,
            22,
            "var f: array P of P := [a for a: P] action swap (a, b: P) eff let c := f[a]; f[a] := f[b]; f[b] := c",
        ),
        // Sequences of up to four, which have the classes of set partitions.
        (4, 1 + 1 + 2 + 5 + 15, "var q: seq of P := [] action push (a: P) pre size (q) < 4 eff q += [a]"),
    ];
    for (size, classes, body) in cases {
        assert_eq!(
            states(&*reduced(&over(&format!("sort P := {size}"), body), &[]).unwrap()),
            classes,
            "{body}"
        );
    }
    // Matrices of bits up to their rows and columns (A028657).
    let matrix = "var m: array P of set of Q := [{} for a: P] action add (a: P, b: Q) eff m[a] += {b}";
    assert_eq!(states(&*reduced(&over("sort P := 3, sort Q := 4", matrix), &[]).unwrap()), 87);
    assert_eq!(states(&*reduced(&demo("qlock"), &[("Pid", "12")]).unwrap()), 25);
}

/// Each point is on a cycle, so all look alike to colour refinement.
#[test]
fn cycles_of_different_lengths_have_one_form() {
    let rings = "type Link is link (to: P, cost: nat)
        var next: array P of Link := [link (i, cost) for i: P]
        action join (i, j: P) pre i <> j and next[i].to = i and next[j].to = j eff next[i].to := j; next[j].to := i
        action grow (i, j: P) pre grows and next[i].to = i and next[j].to <> j and next[next[j].to].to = j
            eff next[i] := next[j]; next[j].to := i";
    let model = |size: u32, cost: u32, grows: bool| {
        let parameters = format!("sort P := {size}, cost: nat := {cost}, grows: bool := {grows}");
        reduced(&over(&parameters, rings), &[]).unwrap()
    };
    // The cost changes the hashes, and so the order of the search.
    for cost in 0..8 {
        assert_eq!(states(&*model(6, cost, false)), 4);
        let found = outcome(&*model(6, cost, false), CLAIMS[0], Explain::Failures).unwrap();
        assert_eq!(found.diagnostic.unwrap().trace.steps.len(), 3);
    }
    assert_eq!(states(&*model(14, 0, false)), 8);
    // The partitions of 10 into parts of at most 3.
    assert_eq!(states(&*model(10, 0, true)), 14);
}

const PRELUDE: &str = "
    type Note is none | to (P) | both (P, P)
    var at: P, mail: bag of Note := {}, held: array P of Note := [none for i: P], mark: set of P := {}, n: 0 ... 2 := 0";

/// Each is symmetric.
const ACTIONS: &[&str] = &[
    "action hop (i: P) pre i <> at eff at := i",
    "action send (i: P) pre empty (mail) eff mail += {to (i)}",
    "action pair (i: P) pre empty (mail) and i isin mark eff mail += {both (i, at)}",
    "action take (m: Note) pre m isin mail and count (none, held) = P eff mail -= {m}; held[at] := m",
    "hidden action drop eff choose i: P where held[i] <> none; held[i] := none",
    "action tag pre n < 2 eff mark += {at}; n += 1",
    "action clear eff for i: P where held[i] is to (at) do held[i] := none; mark -= {i}; n := 0 end for",
    "action flip pre n = 1 eff mark := {i for i: P where not i isin mark}",
];

const CLAIMS: &[&str] = &[
    "[ true* ] < true > true",
    "[ true* ] (size (mark) < 2 or empty (mail))",
    "[ true* ] forall i: P . (held[i] <> to (i) or i = at)",
    "[ true* ] ([ true ] false implies n = 2)",
];

#[test]
fn verdicts_are_those_of_the_whole_model_and_counterexamples_are_its_runs() {
    let mut failures = 0;
    for seed in 0..24 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let actions: Vec<&str> =
            (0..4).map(|_| *rng.choice(ACTIONS).unwrap()).collect::<BTreeSet<_>>().into_iter().collect();
        let text = over("sort P := 3", &format!("{PRELUDE}\n{}", actions.join("\n")));
        let (instance, small) = (instance(&text, "").unwrap(), reduced(&text, &[]).unwrap());
        let whole = instance.clone().explore(&Limits::default());
        for claim in CLAIMS {
            let [expected, found] =
                [&whole, &small].map(|model| outcome(&**model, claim, Explain::Failures).unwrap());
            assert_eq!(
                format!("{:?}", found.verdict),
                format!("{:?}", expected.verdict),
                "{claim} on {text}"
            );
            let Some(trace) = found.diagnostic.map(|diagnostic| diagnostic.trace) else {
                continue;
            };
            assert_eq!(trace.steps.len(), expected.diagnostic.unwrap().trace.steps.len());
            let mut state: Vec<Value> = values(&*small, trace.start.state);
            assert!(initial_states(&instance).unwrap().contains(&state));
            for (label, point) in trace.steps {
                let step = (small.labels().get(label).text().to_owned(), values(&*small, point.state));
                assert!(successors(&instance, &state).unwrap().contains(&step), "{claim} on {text}");
                state = step.1;
            }
            failures += 1;
        }
    }
    assert!(failures > 10, "{failures}");
}

#[test]
fn an_invariant_that_holds_has_no_witness() {
    let found = outcome(&*reduced(&demo("qlock"), &[]).unwrap(), CLAIMS[0], Explain::Always).unwrap();
    assert!(matches!(found.verdict, Verdict::True) && found.diagnostic.is_none());
    assert!(found.warnings[0].to_string().contains("no witness"));
}

#[test]
fn the_trace_to_an_error_is_a_run() {
    let body = "var seen: seq of P := [], n: 0 ... 2 := 0 action visit (i: P) pre not i isin seen eff seen := [i] ++ seen; n += 1";
    let error = summarise(&*reduced(&over("sort P := 3", body), &[]).unwrap(), &Limits::default())
        .unwrap_err()
        .to_string();
    let visited: BTreeSet<&str> = error.split("visit !").skip(1).map(|rest| &rest[..1]).collect();
    assert_eq!(visited.len(), 3, "{error}");
}

#[test]
fn a_model_that_tells_the_values_apart_is_refused_at_its_place() {
    let prelude =
        "var q: seq of P := [], a: array P of nat := [0 for i: P], s: set of P := {}, last: P, n: nat := 0
        function total: nat is sum i: P . (a[i])";
    let cases = [
        ("action go eff q := [i for i: P]", "[i for i: P]", "in an order"),
        ("action go eff q := [i for i in s]", "[i for i in s]", "in an order"),
        ("action go pre [x for x in a] = [1] ++ [2]", "[x for x in a]", "in an order"),
        ("action go eff a := [1, 2]", "[1, 2]", "in an order"),
        ("action go eff for i in s do last := i end for", "last", "the order in which"),
        ("action go eff for i: P do q += [i] end for", "q", "the order in which"),
        ("action go eff for i: P do n += 1; a[i] := n end for", "n", "the order in which"),
        ("action go eff for i: P do a[i] := a[last] + 1 end for", "a[i]", "the order in which"),
        ("action go eff for i: P do a[i] := total end for", "a[i]", "the order in which"),
        ("action go eff for x in a do n := x end for", "n", "the order in which"),
        ("action go eff for i: P where n = 0 do s += {i}; n := 1 end for", "n", "the order in which"),
    ];
    for (action, place, words) in cases {
        assert_refused(reduced(&over("sort P := 2", &format!("{prelude} {action}")), &[]), place, words);
    }
    let commuting = "action go eff for i in s do a[i] += 1; n += 2 end for; for i in q do last := i end for; a := [a[i] + 1 for i: P]";
    assert!(reduced(&over("sort P := 2", &format!("{prelude} {commuting}")), &[]).is_ok());
    assert_refused(reduced(&demo("qlock"), &[("all", "{0, 2}")]), "all", "singles out");
    assert_refused(reduced(&demo("ring"), &[]), "", "needs sorts");
}

#[test]
fn a_loop_whose_errors_depend_on_its_order_is_refused() {
    let model = |round: &str| {
        let prelude = "type Few is 2 ... 5 type Nothing is 1 ... k
            var a: array P of 0 ... 1, d: array P of -1 ... 1, x: nat := 0, y: 0 ... 9 := 0, s: set of bool := {}";
        let body = format!("{prelude} action go eff for i: P do {round} end for");
        reduced(&over("sort P := 2, k: nat := 0", &body), &[])
    };
    let cases = [
        ("choose v: 0 ... 1 where v > a[i]; a[i] -= 1", "v", "may have no value"),
        ("if a[i] = 0 then choose v in s else a[i] += 1 end if", "v", "may have no value"),
        ("choice null | choose v: nat among { 1 ... a[i] } end choice", "v", "may have no value"),
        ("for j: bool do choose v: Nothing end for", "v", "may have no value"),
        ("x := (x + d[i]) of nat", "x", "the order in which"),
        ("x := (x - d[i]) of nat", "x", "the order in which"),
        ("x := (x + a[i]) of Few", "x", "the order in which"),
        ("x := (x of Few) + a[i]", "x", "the order in which"),
    ];
    for (round, place, words) in cases {
        assert_refused(model(round), place, words);
    }
    for round in ["a[i] := any", "choose v: bool; s += {v}", "x += a[i]; y -= 1"] {
        assert!(model(round).is_ok(), "{round}");
    }
}

#[test]
fn a_property_that_tells_them_apart_or_is_no_invariant_is_refused() {
    let model = reduced(&demo("qlock"), &[]).unwrap();
    let formulas = [
        "[ true* ] not (0 isin critical)",
        "[ true* ] (critical <> {1})",
        "[ true* ] (queue <> [0, 1])",
        "[ true* ] not (queue is [2, ...])",
        "[ true* ] forall i: Pid among { 0 ... 1 } . (not (i isin critical))",
        "[ true* ] (count i: Pid among { 0 ... 1 } . (i isin critical)) = 0",
        "[ true* ] forall k: nat among { 0 ... 1 } . (not (k isin critical))",
        "[ true* ] forall i, j: Pid . (i < j implies not (i isin critical))",
        "[ true* ] forall i: Pid . (i = 0 implies not (i isin critical))",
        "[ true* ] forall i: Pid . (i + 1 = 1 implies not (i isin critical))",
        "[ true* ] let i: Pid := 1 in not (i isin critical) end let",
        "[ true* ] forall i: Pid . case i in 0 -> not (i isin critical) | any -> true end case",
        "[ true* . { enter !0 } ] false",
        "[ true* ] < true* . { enter ... } > true",
        "< true* > (size (critical) = 1)",
    ];
    for formula in formulas {
        let scope = model.variables().unwrap().declarations().scope.clone();
        // The language itself refuses some of them.
        if Property::parse("-e", formula, &ParseOptions { scope, ..ParseOptions::default() }).is_ok() {
            let error = outcome(&*model, formula, Explain::Never)
                .err()
                .unwrap_or_else(|| panic!("{formula} is accepted"));
            assert!(error.to_string().contains("symmetry does not apply"), "{error}");
        }
    }
}
