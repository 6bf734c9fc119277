//! Small models, each for one rule about verdicts.

use evaluator::prove::Options;

use crate::{assert_outcome, by_deduction, needs_z3};

fn automaton(parameters: &str, body: &str, proof: &str) -> String {
    format!("automaton A {parameters} is\n{body}\nend automaton\nproof\n{proof}\nend proof")
}

/// Fails only for sizes that no small instance has.
const LARGE: &str = "var x: nat := 0 action up pre x < n eff x += 1 invariant small is x < 50";

#[test]
fn a_default_says_nothing_of_the_family() {
    needs_z3!();
    let text = automaton("(n: nat := 3)", LARGE, "");
    assert_outcome(&text, &Options::default(), &["FALSE small: up, up"]);
    let step =
        ["UNKNOWN", "`small` is not proved after `up`", "hold in the state x = 4999", "up leads to x = 5000"];
    assert_outcome(&text.replace("50", "5000"), &Options::default(), &step);
}

#[test]
fn assumptions_and_constants_narrow_the_family() {
    needs_z3!();
    assert_outcome(&automaton("(n: nat)", LARGE, "assume n < 50"), &Options::default(), &["TRUE"]);
    for (n, verdict) in [("49", "TRUE"), ("50", "FALSE")] {
        let options = Options { constants: vec![("n".to_owned(), n.to_owned())], ..Options::default() };
        assert_outcome(&automaton("(n: nat)", LARGE, ""), &options, &[verdict]);
    }
}

#[test]
fn a_constant_is_read_as_for_one_instance() {
    needs_z3!();
    for (name, value, error) in [
        ("n", "n", "`n` is not declared here"),
        ("n", "1 + 1 / 0", "division by zero"),
        ("r", "9", "the value 9 is outside `0 ... 4`"),
    ] {
        let options = Options { constants: vec![(name.to_owned(), value.to_owned())], ..Options::default() };
        assert_outcome(&automaton("(n: nat := 1, r: 0 ... 4 := 0)", LARGE, ""), &options, &["ERROR", error]);
    }
}

#[test]
fn totals_may_depend_on_variables_of_different_types() {
    needs_z3!();
    let body = "type I is 1 ... n var on: array I of bool := [false for i: I] action set (i: I) eff on[i] := true
        invariant few is (forall b: bool . ((count j: I . (on[j] = b)) <= n)) and (forall i: I . ((count j: I . (on[j] and j < i)) <= n))";
    assert_outcome(&automaton("(n: nat)", body, ""), &by_deduction(), &["TRUE"]);
}

/// The solver sees that these products are even only once it has their factors as `2 * K` and `2 * K + 1`.
#[test]
fn the_final_check_follows_the_splits_of_a_proof() {
    needs_z3!();
    let split = |goal: &str| format!("case {goal} with 2 * K; 2 * K + 1");
    for (body, proof) in [
        (
            "var y: nat := 0 action set (k: nat) pre k < y + 3 eff y := k * k + k invariant even is y % 2 = 0",
            format!("check ind-invariant y % 2 = 0\n{}", split("3 on k1")),
        ),
        (
            "var x, y: nat := 0 action set eff y := x * x + x; x += 1 invariant even is y % 2 = 0",
            format!("check ind-invariant x = X and y % 2 = 0\n{}", split("3 on X")),
        ),
        (
            "var x: nat := 0 action up eff x += 1 invariant even is (x * x + x) % 2 = 0",
            format!("check x = X subsumed by even\n{}", split("1 on X")),
        ),
    ] {
        assert_outcome(&automaton("", body, &format!("var K, X: nat\n{proof}")), &by_deduction(), &["TRUE"]);
    }
}

#[test]
fn closed_goals_that_miss_a_state_prove_nothing() {
    needs_z3!();
    let body = "var x: nat := 0 action up eff x += 1 invariant not_seven is x <> 7";
    let proof = "var X: nat\ncheck x = X and x < 2 subsumed by not_seven\ncheck x > 7 subsumed by not_seven";
    assert_outcome(&automaton("", body, proof), &by_deduction(), &["UNKNOWN", "`not_seven` is not proved"]);
}

#[test]
fn nothing_is_proved_from_a_contradiction_or_from_an_assumption_on_the_state() {
    needs_z3!();
    for (proof, error) in [("assume n < n", "nothing to prove"), ("assume x < 50", "only parameters")] {
        assert_outcome(&automaton("(n: nat)", LARGE, proof), &Options::default(), &["ERROR", error]);
    }
}

#[test]
fn a_constraint_or_a_bound_that_can_fail_gives_no_proof() {
    needs_z3!();
    for (constraint, high, verdict) in [
        ("where 6 / n >= 1", "1", "UNKNOWN"),
        ("where n > 0 and 6 / n >= 1", "6 / n", "TRUE"),
        ("", "6 / n", "UNKNOWN"),
    ] {
        let body = format!("type T is 0 ... {high} var x: nat := 0 action nop invariant zero is x = 0");
        let text = automaton(&format!("(n: nat := 3) {constraint}"), &body, "");
        assert_outcome(&text, &Options::default(), &[verdict]);
    }
}

#[test]
fn a_lemma_has_to_be_proved_too() {
    needs_z3!();
    let body = "var x: nat := 0 action up eff x += 1 invariant fine is 0 <= x";
    assert_outcome(
        &automaton("", body, "lemma wrong is x < 3"),
        &Options::default(),
        &["UNKNOWN", "false in the reachable state x = 3"],
    );
    let circle = "lemma one is x = 1\nlemma other is x = 1";
    assert_outcome(
        &automaton("", body, circle),
        &by_deduction(),
        &["UNKNOWN", "`one` is not proved in the initial states"],
    );
}

#[test]
fn run_time_errors_are_found_or_left_open() {
    needs_z3!();
    let body = "var x: 0 ... 4000 := 0 action up pre x < n eff x += 1 invariant fine is true";
    assert_outcome(
        &automaton("(n: nat)", body, ""),
        &Options::default(),
        &["UNKNOWN", "run-time error here", "the value 4001 is outside"],
    );
    assert_outcome(
        &automaton("(n: nat)", &body.replace("4000", "40"), ""),
        &Options::default(),
        &["FAILS", "the value 41 is outside"],
    );
    assert_outcome(
        &automaton("(n: nat)", "var x: 0 ... 9 / n := 0 invariant fine is true", ""),
        &by_deduction(),
        &["UNKNOWN", "run-time error"],
    );
    assert_outcome(&automaton("(n: nat)", "invariant risky is n / n = 1", ""), &by_deduction(), &["UNKNOWN"]);
}

#[test]
fn an_empty_type_does_not_make_the_axioms_contradict() {
    needs_z3!();
    let body = "type I is 1 ... n var a: array I of I := [i for i: I], b: bag of I := {}, q: seq of I := [], x: nat := 0
        action up eff x += 1 invariant wrong is n = 0 implies x = 0";
    assert_outcome(&automaton("(n: nat)", body, ""), &by_deduction(), &["UNKNOWN"]);
}

#[test]
fn what_has_no_encoding_is_unknown_at_its_place() {
    needs_z3!();
    let cases = [
        (
            "function f (v: nat): nat is if v < 2 then 0 elsif v % 2 = 0 then f (v / 2) else f (3 * v + 1) end if invariant claim is f (n) = 0",
            "a recursion",
        ),
        (
            "var x: nat := 0 action a eff for i: 1 ... n do x := i end for invariant claim is true",
            "depend on each other",
        ),
        ("var b: bag of seq of nat := {} invariant claim is b = {}", "a collection as an element"),
        (
            "var a: array 0 ... 1 of nat := [0, 1], b: array 1 ... 2 of nat := [0, 1] invariant claim is a = b",
            "different types of indices",
        ),
        ("invariant claim is 2 ^ n > 0", "this operation"),
        (
            &*format!(
                "var x: nat := 0 action a eff {} invariant claim is true",
                "x := x / 2 + x;".repeat(5000)
            ),
            "this large",
        ),
        (
            &*format!("var x: nat := 0 action a eff {} invariant claim is true", "x := x / 2;".repeat(5000)),
            "this large",
        ),
    ];
    for (body, reason) in cases {
        assert_outcome(
            &automaton("(n: nat)", body, ""),
            &Options::default(),
            &["UNKNOWN", reason, "model:2:"],
        );
    }
}

#[test]
fn losses_are_steps() {
    needs_z3!();
    let body = |kind: &str, claim: &str| {
        format!(
            "var c: array bool of {kind} seq of nat := [[], []], sent: nat := 0
            action send eff c[true] := c[true] ++ [sent]; sent += 1 invariant claim is {claim}"
        )
    };
    let sorted = "forall i, j: nat . (j < size (c[true]) and i < j implies c[true][i] < c[true][j] and c[true][j] < sent) and forall v in c[true] . (v < sent)";
    for (kind, claim, verdict) in [
        ("", "size (c[true]) = sent", "TRUE"),
        ("lossy", "size (c[true]) = sent", "UNKNOWN"),
        ("lossy", sorted, "TRUE"),
    ] {
        assert_outcome(&automaton("", &body(kind, claim), ""), &by_deduction(), &[verdict]);
    }
}

#[test]
fn two_majorities_meet_but_two_halves_need_not() {
    needs_z3!();
    let body = |relation: &str| {
        format!("type Vote is none | yes | no var vote: array Node of Vote := [none for v: Node], accepted, rejected: bool := false
            action cast (v: Node, w: Vote) pre vote[v] = none eff vote[v] := w
            action accept pre 2 * count (yes, vote) {relation} Node eff accepted := true
            action reject pre 2 * count (no, vote) {relation} Node eff rejected := true
            invariant agreement is not (accepted and rejected)")
    };
    assert_outcome(&automaton("(sort Node)", &body(">"), ""), &Options::default(), &["TRUE"]);
    assert_outcome(&automaton("(sort Node)", &body(">="), ""), &Options::default(), &["FALSE"]);
}

#[test]
fn induction_proves_what_is_true_of_every_index_and_nothing_else() {
    needs_z3!();
    let parameters = "(n: nat, a: array 0 ... n of nat) where forall i: 1 ... n . (a[i - 1] <= a[i])";
    let body = "invariant ends is a[0] <= a[n]";
    let lemma =
        |relation: &str| format!("lemma up is forall i: 0 ... n . (a[0] {relation} a[i]) by induction");
    assert_outcome(&automaton(parameters, body, &lemma("<=")), &by_deduction(), &["TRUE"]);
    assert_outcome(
        &automaton(parameters, body, &lemma("<")),
        &by_deduction(),
        &["UNKNOWN", "`up` is not proved"],
    );
    let endless = "lemma down is forall i: int . (i < 0) by induction";
    assert_outcome(&automaton("", "invariant claim is true", endless), &by_deduction(), &["UNKNOWN"]);
}

#[test]
fn a_witness_helps_only_a_true_claim() {
    needs_z3!();
    let body = |effect: &str| {
        format!(
            "var x: nat := 0 action grow (d: nat) pre d < 3 eff x := {effect} invariant square is exists r: nat . (r * r <= x and x <= r * r)"
        )
    };
    let square = body("(x + d) * (x + d)");
    assert_outcome(
        &automaton("", &square, "witness 0\nwitness x + d after grow"),
        &by_deduction(),
        &["TRUE"],
    );
    assert_outcome(&automaton("", &body("2"), "witness x + d after grow"), &by_deduction(), &["UNKNOWN"]);
}

#[test]
fn sets_of_a_sort_are_proved_for_every_size() {
    needs_z3!();
    let body = "var idle: set of Pid := {p for p: Pid}, busy: set of Pid := {}
        action start (some: set of Pid) pre some <= idle eff idle -= some; busy += some
        action stop (p: Pid) pre p isin busy eff busy -= {p}; idle += {p}
        invariant apart is empty (idle inter busy)
        invariant all is forall p: Pid . (p isin idle + busy)";
    assert_outcome(&automaton("(sort Pid)", body, ""), &by_deduction(), &["TRUE"]);
    let broken = body.replace("busy -= {p}; ", "");
    assert_outcome(&automaton("(sort Pid)", &broken, ""), &Options::default(), &["FALSE apart: start"]);
}

#[test]
fn recursive_types_and_quantifiers_over_sets_are_refused_at_their_place() {
    needs_z3!();
    let list = "type L is nil | cons (nat, L)";
    for (body, expected) in [
        ("var l: seq of L := [] invariant ok is true", ["ERROR", "recursive type"]),
        (
            "var x: nat := 0 action a eff x := 1 invariant ok is cons (x, nil) <> nil",
            ["UNKNOWN", "recursive type"],
        ),
        ("var x: nat := 0 action a (l: L) pre l = nil invariant ok is x = 0", ["UNKNOWN", "recursive type"]),
        (
            "var s: set of bool := {} invariant ok is exists u in subsets (s) . (u = s)",
            ["UNKNOWN", "subsets (s)"],
        ),
        (
            "var s: set of bool := {} invariant ok is {x or y for x, y in s} = s",
            ["UNKNOWN", "several variables"],
        ),
        (
            "var s: set of bool := {} invariant ok is exists u: set of bool . (u = s)",
            ["UNKNOWN", "under a quantifier"],
        ),
    ] {
        assert_outcome(&automaton("", &format!("{list} {body}"), ""), &Options::default(), &expected);
    }
}
