//! The commands of a proof, one at a time.

use evaluator::prove::{Conclusion, Proof};

use crate::{by_deduction, demo, model, needs_z3, unguided};

/// A proof about QLOCK with one goal, which is open: the processes that wait may not be at the head.
fn waiting() -> Proof {
    let mut proof = Proof::new(model(unguided(&demo("qlock"))), &by_deduction()).unwrap();
    proof.command("var U, W, V: bag of Pid, Q, R: seq of Pid, j: Pid").unwrap();
    let goal = "check idle = U and waiting = W and critical = {} and queue = Q and U + W <> {} and elements (Q) = W subsumed by idle <> {}";
    assert_eq!(proof.command(goal).unwrap().lines().next(), Some("Goal 1 (not subsumed):"));
    proof
}

/// The reply, on one line.
fn reply(proof: &mut Proof, command: &str) -> String {
    let text = proof.command(command).unwrap_or_else(|error| error.to_string());
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_reply(proof: &mut Proof, command: &str, expected: &str) {
    let found = reply(proof, command);
    assert!(found.contains(expected), "{command}\n{found}");
}

#[test]
fn a_goal_is_split_until_it_shows_what_is_wrong() {
    needs_z3!();
    let proof = &mut waiting();
    // The case in which U has the element is subsumed at once.
    assert_eq!(
        reply(proof, "unify 1 with U + W <> {}"),
        "Goal 3 (unified from 1): idle = U and waiting = W1 + {e1} and critical = {} and queue = Q and elements (Q) = W1 + {e1}"
    );
    assert_reply(
        proof,
        "narrow 3 on elements (Q)",
        "Goal 5 (narrowed from 3): idle = U and waiting = W1 + {e1} and critical = {} and queue = [e2] ++ others",
    );
    assert_reply(proof, "va 5 on W1 + {e1} with X", "waiting = X and");
    assert_reply(
        proof,
        "substitution 6 on X with W1 + {e1}",
        "Goal 7 (substituted from 6): idle = U and waiting = W1 + {e1} and",
    );
    assert_reply(proof, "case 7 on idle with {}; V + {j}", "Goal 8 (a case of 7): idle = {} and");
    assert_reply(proof, "empty 8", "Obligation 8");
    assert_reply(proof, "empty 9", "Goal 9 is already closed.");
}

#[test]
fn a_step_that_would_lose_states_is_refused_and_changes_nothing() {
    needs_z3!();
    let proof = &mut waiting();
    let before = reply(proof, "show");
    assert_reply(proof, "case 1 on Q with [j] ++ R", "not proved to cover");
    assert_reply(proof, "case 1 on U with {}; {j}", "not proved to cover");
    assert_reply(proof, "unify 1 with U = {j}", "not proved to follow");
    assert_reply(proof, "substitution 1 on U with W", "not proved to equal");
    assert_reply(proof, "va 1 on size (U) with S", "does not have this term");
    assert_reply(proof, "lemma 7", "no such goal");
    assert_reply(proof, "generate next level", "no invariant yet");
    assert_reply(proof, "check true subsumed by idle = U + V", "does not tell the value of `U`");
    assert_eq!(reply(proof, "show"), before);
    assert_reply(proof, "generalize 1 to queue = []", "Goal 2 (not inside what generalizes 1)");
}

#[test]
fn a_command_that_cannot_be_read_says_how_it_is_written() {
    needs_z3!();
    let proof = &mut waiting();
    assert_reply(proof, "case 1 Q", "write `case GOAL on VARIABLE with TERM; TERM`");
    assert_reply(proof, "prove it", "this is not a command");
    assert_reply(proof, "var idle: nat", "`idle` already has a meaning");
    assert_reply(proof, "lemma l is size (critical)", "`bool` is needed");
    assert_reply(proof, "witness j after jump", "no such action");
}

#[test]
fn an_obligation_stays_open_even_if_the_invariants_hold() {
    needs_z3!();
    for command in ["show", "empty 1", "lemma 1"] {
        let mut proof = Proof::new(
            model("automaton A is var x: nat := 0 invariant zero is x = 0 end automaton"),
            &by_deduction(),
        )
        .unwrap();
        proof.command(&format!("intersect x > 0 with x < 5\n{command}")).unwrap();
        let Conclusion::Unknown(partial) = proof.conclude().unwrap() else {
            panic!("`{command}` closes the goal")
        };
        assert!(partial.open[0].smtlib.as_ref().unwrap().ends_with("(check-sat)\n"));
    }
}

#[test]
fn a_generated_invariant_folds_and_is_checked() {
    needs_z3!();
    let text = "automaton A is var x: nat := 0, c: lossy seq of nat := []
        function half (v: nat): nat is if v < 2 then 0 else v / 2 end if
        action up eff x += 2; c := c ++ [x] invariant even is x <> 7 end automaton";
    let mut proof = Proof::new(model(text), &by_deduction()).unwrap();
    assert_reply(
        &mut proof,
        "var N: nat\ngenerate ind-invariant",
        "Goal 2 (from 1 after `up`): x = 0 + 2 and c = [0 + 2]",
    );
    assert_reply(&mut proof, "contained 2 in 3", "no such");
    assert_reply(&mut proof, "generalize 2 to x = N and 2 * half (N) = N", "Goal 4 (generalizes 2)");
    assert_reply(&mut proof, "narrow 4 on half (N)", "x = N and 2 * (N / 2) = N and not (N < 2)");
    assert_reply(&mut proof, "generate next level", "No goal is open.");
    assert!(matches!(proof.conclude().unwrap(), Conclusion::Proved(_)));
}

#[test]
fn contained_asks_for_one_parent() {
    needs_z3!();
    let text = "automaton A is var x: nat := 0 action up eff x += 1 invariant fine is true end automaton";
    let mut proof = Proof::new(model(text), &by_deduction()).unwrap();
    assert_reply(&mut proof, "check ind-invariant x = 0 or x = 1", "Goal 5 (from 2 after `up`)");
    assert_reply(&mut proof, "contained 5 in 1", "Obligation 5");
}
