//! Random changes to guards and effects: what is proved holds on small instances.
//!
//! The prover is not allowed to explore, since its own search would hide a wrong deduction.

use evaluator::automaton::Model;
use evaluator::prove::{Conclusion, Options, prove};
use fastrand::Rng;

use crate::{assert_outcome, by_deduction, demo, model, needs_z3, reachable, unguided};

const SWAPS: [&[&str]; 8] = [
    &["+", "-"],
    &["+=", "-=", ":="],
    &["and", "or", "and not"],
    &["=", "<>", "<", "<=", ">"],
    &["true", "false"],
    &["0", "1", "2"],
    &["pre", "pre true or", "pre not"],
    &["eff", "eff choice null | null end choice;"],
];

/// `text` with one word changed between its first action and its invariants.
fn mutant(text: &str, random: &mut Rng) -> String {
    let (start, end) = (text.find("  action").unwrap(), text.find("  invariant").unwrap());
    let is_boundary = |c: char| !c.is_alphanumeric() && !"_+-=<>:".contains(c);
    let words: Vec<&str> = text[start..end].split(is_boundary).filter(|word| !word.is_empty()).collect();
    let word = *random.choice(&words).unwrap();
    let others = SWAPS.iter().find(|swap| swap.contains(&word)).map_or(&words[..], |swap| swap);
    let at = word.as_ptr() as usize - text.as_ptr() as usize;
    format!("{}{}{}", &text[..at], random.choice(others).unwrap(), &text[at + word.len()..])
}

fn is_flawed(model: &Model, parameter: &str) -> bool {
    (1..=3).flat_map(|size| model.instantiate(&[(parameter.to_owned(), size.to_string())])).any(|instance| {
        let is_broken = |state: &Vec<_>| !matches!(instance.broken_invariant(state), Ok(None));
        reachable(&instance, 150).map_or(true, |states| states.iter().any(is_broken))
    })
}

/// The mutants come with the lemmas that prove the original.
fn try_mutants(name: &str, parameter: &str) {
    let original = demo(name);
    let Ok(Conclusion::Proved(theorem)) = prove(model(&original), &Options::default()) else {
        panic!("{name} is not proved")
    };
    let marks = |lemma: &String| {
        if original.contains("by induction") && lemma.starts_with("forall") { " by induction" } else { "" }
    };
    let lemmas = theorem
        .lemmas
        .iter()
        .enumerate()
        .map(|(number, lemma)| format!("lemma lemma{number} is {lemma}{}\n", marks(lemma)));
    let original = format!("{}\nproof\n{}end proof", unguided(&original), lemmas.collect::<String>());
    only_the_original_is_proved(&original, parameter, &by_deduction());
}

/// The mutants are those that fail for some small value of `parameter`.
pub fn only_the_original_is_proved(original: &str, parameter: &str, options: &Options) {
    assert_outcome(original, options, &["TRUE"]);
    let mut random = crate::random();
    let mutants = std::iter::repeat_with(|| mutant(original, &mut random));
    for text in mutants
        .filter(|text| Model::parse("mutant", text).is_ok_and(|model| is_flawed(&model, parameter)))
        .take(4)
    {
        assert_outcome(&text, options, &["UNKNOWN"]);
    }
}

macro_rules! mutants_of {
    ($($name:ident: $parameter:literal),*) => {$(
        #[test]
        fn $name() {
            needs_z3!();
            try_mutants(stringify!($name), $parameter);
        }
    )*};
}

mutants_of!(qlock: "Pid", bakery: "n", ring: "n", lock_server: "Client", two_phase_commit: "n", leader_election: "n");
