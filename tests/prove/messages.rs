//! What `prove` says when it is stuck.

use evaluator::prove::{Conclusion, Options, prove};

use crate::{assert_outcome, model, needs_z3, outcome};

/// `safe` rests on `closed`, which fails only after many steps.
const DOOR: &str = "automaton Door is
      var open, robbed: bool := false, days: nat := 0, keys: nat := 1
      action wait eff days += 1
      action forget pre days = 70000 eff open := true
      action rob pre open eff robbed := true
      invariant safe is not robbed
    end automaton
    proof
      lemma closed is not open
      lemma one_key is keys = 1
    end proof";

#[test]
fn a_claim_that_rests_on_an_open_one_names_it() {
    needs_z3!();
    let found = outcome(DOOR, &Options::default());
    let (lemma, invariant) = found.split_once("`safe` is not proved after `rob`").expect(&found);
    assert!(
        lemma.contains("all claims hold in the state open = false, robbed = false, days = 70000"),
        "{found}"
    );
    assert!(invariant.contains("it needs `closed`, which is not proved"), "{found}");
    assert!(!invariant.contains("all claims hold") && !invariant.contains("`lemma`"), "{found}");
}

#[test]
fn the_claims_that_hold_are_listed() {
    needs_z3!();
    let Ok(Conclusion::Unknown(partial)) = prove(model(DOOR), &Options::default()) else {
        panic!("not UNKNOWN")
    };
    assert_eq!(partial.claims, ["one_key"]);
}

#[test]
fn a_relation_is_shown_as_its_tuples() {
    needs_z3!();
    let text = "automaton A is
        type Side is left | right
        var link: array Side of array 1 ... 2 of bool := [[false, true], [true, false]], x: nat := 0
        action up eff x += 1
        invariant small is x < 70000 and link = [[false, true], [true, false]]
    end automaton";
    assert_outcome(text, &Options::default(), &["UNKNOWN", "link = {(left, 2), (right, 1)}, x = 69999"]);
}

#[test]
fn an_error_before_any_state_names_its_instance() {
    needs_z3!();
    let text = "automaton A (n: nat := 3) is var x: nat := 6 / n invariant fine is true end automaton";
    assert_outcome(text, &Options::default(), &["FAILS", "division by zero", "here n = 0"]);
}
