//! Random formulas against their direct evaluation on ultimately periodic words.

use evaluator::diagnostic::{Ending, Trace};
use evaluator::{Explicit, Logic, Lts};
use fastrand::Rng;

use crate::{Model, check, parse};

const LABELS: [&str; 4] = ["a", "b !0", "b !1", "i"];

/// The step that follows a deadlock.
const IDLE: &str = "";

/// Atomic actions, some of which overlap, with the labels that they match.
const ATOMS: [(&str, &[&str]); 8] = [
    ("a", &["a"]),
    ("\"b !0\"", &["b !0"]),
    ("{ b ?any }", &["b !0", "b !1"]),
    ("{ b ?x:nat where x + 1 = n }", &["b !1"]),
    ("tau", &["i"]),
    ("'.*'", &LABELS),
    ("true", &["a", "b !0", "b !1", "i", IDLE]),
    ("false", &[]),
];

enum Formula {
    Atom(usize),
    Unary(&'static str, Box<Formula>),
    Binary(&'static str, Box<Formula>, Box<Formula>),
}

/// The letters from `restart` on repeat for ever.
#[derive(Debug)]
struct Word<'a> {
    letters: Vec<&'a str>,
    restart: usize,
}

impl<'a> Word<'a> {
    /// `stem`, and then `letter` for ever.
    fn ending_in(stem: &[&'a str], letter: &'a str) -> Self {
        Self { letters: [stem, &[letter]].concat(), restart: stem.len() }
    }

    /// Enough of the positions from `start` on to have seen each that is still to come.
    fn ahead(&self, start: usize) -> impl Iterator<Item = usize> {
        let next = |&at: &usize| Some(if at + 1 < self.letters.len() { at + 1 } else { self.restart });
        std::iter::successors(Some(start), next).take(self.letters.len() + 1)
    }
}

impl Formula {
    fn random(rng: &mut Rng, size: usize) -> Self {
        const UNARY: [&str; 6] = ["not", "X", "F", "G", "F", "G"];
        const BINARY: [&str; 10] = ["and", "or", "and", "implies", "equ", "xor", "U", "U", "R", "W"];
        if size == 0 {
            return Self::Atom(rng.usize(..ATOMS.len()).min(rng.usize(..ATOMS.len())));
        }
        if rng.bool() {
            return Self::Unary(rng.choice(UNARY).unwrap(), Box::new(Self::random(rng, size - 1)));
        }
        let left = rng.usize(..size);
        let [left, right] = [left, size - 1 - left].map(|size| Box::new(Self::random(rng, size)));
        Self::Binary(rng.choice(BINARY).unwrap(), left, right)
    }

    fn text(&self) -> String {
        match self {
            Self::Atom(atom) => ATOMS[*atom].0.to_owned(),
            Self::Unary(operator, operand) => format!("{operator} {}", operand.text()),
            Self::Binary(operator, left, right) => format!("({} {operator} {})", left.text(), right.text()),
        }
    }

    /// The value at each position.
    fn values(&self, word: &Word<'_>) -> Vec<bool> {
        let (operator, left, right) = match self {
            Self::Atom(atom) => {
                return word.letters.iter().map(|step| ATOMS[*atom].1.contains(step)).collect();
            }
            Self::Unary(operator, operand) => (*operator, Vec::new(), operand.values(word)),
            Self::Binary(operator, left, right) => (*operator, left.values(word), right.values(word)),
        };
        let value = |at: usize| match operator {
            "not" => !right[at],
            "and" => left[at] && right[at],
            "or" => left[at] || right[at],
            "implies" => !left[at] || right[at],
            "equ" => left[at] == right[at],
            "xor" => left[at] != right[at],
            "X" => right[word.ahead(at).nth(1).unwrap()],
            "F" => word.ahead(at).any(|at| right[at]),
            "G" => word.ahead(at).all(|at| right[at]),
            "U" => word.ahead(at).find(|&at| right[at] || !left[at]).is_some_and(|at| right[at]),
            "W" => word.ahead(at).find(|&at| right[at] || !left[at]).is_none_or(|at| right[at]),
            _ => word.ahead(at).find(|&at| left[at] || !right[at]).is_none_or(|at| right[at]),
        };
        (0..word.letters.len()).map(value).collect()
    }

    fn holds_on(&self, word: &Word<'_>) -> bool {
        self.values(word)[0]
    }

    /// Whether it holds on each lasso that extends a path by `room` steps at most.
    fn holds_on_lassos(&self, model: &Model, states: &[usize], letters: &[&str], room: usize) -> bool {
        let (&state, earlier) = states.split_last().unwrap();
        let mut restarts = (0..earlier.len()).filter(|&at| earlier[at] == state);
        let is_deadlock = model.steps(state).next().is_none();
        restarts.all(|restart| self.holds_on(&Word { letters: letters.to_vec(), restart }))
            && (!is_deadlock || self.holds_on(&Word::ending_in(letters, IDLE)))
            && (room == 0
                || model.steps(state).all(|(label, target)| {
                    self.holds_on_lassos(
                        model,
                        &[states, &[target]].concat(),
                        &[letters, &[label]].concat(),
                        room - 1,
                    )
                }))
    }

    /// Whether it fails on the run that `trace` shows or, if that is a prefix, on several that go on from it.
    fn is_refuted_by(&self, trace: &Trace, model: &Explicit) -> bool {
        let letters: Vec<&str> =
            trace.steps.iter().map(|&(label, _)| model.labels().get(label).text()).collect();
        match trace.ending {
            Ending::Loop { from } => !self.holds_on(&Word { letters, restart: from }),
            Ending::Deadlock => !self.holds_on(&Word::ending_in(&letters, IDLE)),
            Ending::Settled => {
                LABELS.iter().chain([&IDLE]).all(|letter| !self.holds_on(&Word::ending_in(&letters, letter)))
            }
            Ending::Tree { .. } => false,
        }
    }
}

/// On a model with one run, the lassos are exhaustive. On the others, a TRUE must survive the short
/// lassos, and a FALSE is proved by its counterexample.
fn compare(seed: u64, states: usize, degree: usize) {
    let (mut rng, mut verdicts) = (Rng::with_seed(seed), [0; 2]);
    for round in 0..1_000 {
        let formula = Formula::random(&mut rng, 1 + round % 10);
        let property = parse(Logic::Ltl, &formula.text());
        for _ in 0..5 {
            let model = Model::random(&mut rng, states, degree, &LABELS);
            let (explicit, case) = (model.explicit(), format!("{}\n{}", formula.text(), model.text()));
            let (holds, outcome) = check(&explicit, &property);
            if holds {
                assert!(formula.holds_on_lassos(&model, &[0], &[], states.max(6)), "{case}");
            } else {
                let trace = outcome.diagnostic.unwrap().trace;
                assert!(formula.is_refuted_by(&trace, &explicit), "{case}{trace:?}");
            }
            verdicts[usize::from(holds)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 1_000), "{verdicts:?}");
}

#[test]
fn single_runs_agree_with_direct_evaluation() {
    compare(1, 12, 1);
}

#[test]
fn branching_models_agree_with_their_lassos() {
    compare(2, 4, 2);
}
