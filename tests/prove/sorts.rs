//! Protocols whose proofs need uninterpreted sorts, and what those must not assume.

use evaluator::prove::Options;

use crate::mutants::only_the_original_is_proved;
use crate::{assert_outcome, by_abstraction, by_deduction, needs_z3};

/// A member votes once in each term, and never in an earlier one than its latest.
const ELECTION: &str = "automaton Election (sort Member := 2, terms: nat := 1, sort Group := 1,
    within: array Group of array Member of bool := [[true for m: Member] for g: Group])
  where forall g, h: Group . (exists m: Member . (within[g][m] and within[h][m])) is
  type Term is 0 ... terms
  type Ballot is record voter: Member, term: Term, candidate: Member end record
  var latest: array Member of Term := [0 for m: Member], cast: set of Ballot := {},
      leads: array Term of set of Member := [{} for t: Term]
  action vote (m: Member, t: Term, c: Member) pre latest[m] < t eff latest[m] := t; cast += {Ballot (m, t, c)}
  action win (t: Term, c: Member, g: Group)
    pre forall m: Member . (within[g][m] implies Ballot (m, t, c) isin cast)
    eff leads[t] += {c}
  invariant one_leader is forall t: Term, c, d: Member . (c isin leads[t] and d isin leads[t] implies c = d)
end automaton
proof
  lemma past is forall b in cast . (b.term <= latest[b.voter])
  lemma once is forall a in cast, b in cast . (a.voter = b.voter and a.term = b.term implies a = b)
  lemma backed is forall t: Term, c: Member . (c isin leads[t] implies
    (exists g: Group . (forall m: Member . (within[g][m] implies Ballot (m, t, c) isin cast))))
end proof";

#[test]
fn quorums_and_ordered_terms_are_proved_and_their_mutants_are_not() {
    needs_z3!();
    only_the_original_is_proved(ELECTION, "Member", &by_abstraction());
    assert_outcome(ELECTION, &by_deduction(), &["TRUE"]);
}

#[test]
fn a_range_may_be_empty_and_a_sort_may_have_any_size() {
    needs_z3!();
    for (claim, verdict) in [
        ("exists i: 1 ... n . (i <= n)", "UNKNOWN"),
        ("exists p, q: P . (p <> q)", "UNKNOWN"),
        ("forall p, q: P . (p = q)", "UNKNOWN"),
        ("forall i: 0 ... n . (exists j: 0 ... n . (i < j))", "UNKNOWN"),
        ("forall i, j: 0 ... n . (i < j implies (exists k: 0 ... n . (i < k and k < j)))", "UNKNOWN"),
        ("exists i: 0 ... n . (forall j: 0 ... n . (j <= i))", "TRUE"),
        ("forall i: 0 ... n . (i = 0 or 1 <= i and i <= n)", "TRUE"),
    ] {
        let text = format!("automaton A (sort P, n: nat) is invariant claim is {claim} end automaton");
        assert_outcome(&text, &by_abstraction(), &[verdict]);
    }
}

#[test]
fn integers_still_decide_what_depends_on_a_size() {
    needs_z3!();
    let text = "automaton A (sort P) is invariant few is forall p, q, r: P . (p = q or q = r or p = r) end automaton";
    let options = Options { constants: vec![("P".to_owned(), "2".to_owned())], ..by_deduction() };
    assert_outcome(text, &options, &["TRUE"]);
}
