//! A random model with a random formula, and how to make a failing one smaller.

use std::{fmt, iter};

use crate::model::Model;
use crate::naive;
use crate::print::print;
use crate::random::{self, Generator};
use crate::syntax::Formula;

/// The random choices behind a case: for the model, the formula and its spelling.
#[derive(Clone)]
struct Tapes([Vec<u8>; 3]);

pub struct Case {
    pub model: Model,
    pub formula: Formula,
    pub text: String,
    tapes: Tapes,
    alternation: bool,
}

impl Case {
    /// Half of the acyclic models get a guarded formula on purpose. Many random formulas have the
    /// same truth in every state, so such a one is drawn again, twice at most.
    pub fn new(seed: u64) -> Self {
        // Half of the formulas stay alternation-free, as most real ones are.
        let alternation = seed % 2 == 1;
        let mut random = fastrand::Rng::with_seed(seed);
        let wants_guarded = random.bool();
        let mut tape = |length| {
            let mut tape = vec![0; length];
            random.fill(&mut tape);
            tape
        };
        let model = tape(256);
        iter::repeat_with(|| Self::from_tapes(Tapes([model.clone(), tape(768), tape(256)]), alternation))
            .filter(|case| !wants_guarded || !case.model.is_acyclic() || case.formula.is_guarded())
            .enumerate()
            .find(|(attempt, case)| *attempt == 2 || naive::tells_states_apart(&case.model, &case.formula))
            .map(|(_, case)| case)
            .expect("an endless supply of cases")
    }

    fn from_tapes(tapes: Tapes, alternation: bool) -> Self {
        let [model, formula, spelling] = &tapes.0;
        let formula = Generator::new(formula, alternation).property();
        Self { model: random::model(model), text: print(&formula, spelling), formula, tapes, alternation }
    }

    fn size(&self) -> usize {
        self.text.len() + self.model.to_string().len()
    }

    /// A case that still `fails`, and that no cut or zero in its tapes makes smaller.
    pub fn shrink(mut self, fails: impl Fn(&Self) -> bool) -> Self {
        loop {
            let before = self.size();
            for tape in (0..self.tapes.0.len()).rev() {
                for width in [256, 64, 16, 8, 6, 5, 4, 3, 2, 1] {
                    for start in (0..self.tapes.0[tape].len()).step_by(width.max(16) / 16) {
                        for zeros in [0, width] {
                            let mut tapes = self.tapes.clone();
                            let length = tapes.0[tape].len();
                            tapes.0[tape]
                                .splice(start.min(length)..length.min(start + width), vec![0; zeros]);
                            let smaller = Self::from_tapes(tapes, self.alternation);
                            if smaller.size() < self.size() && fails(&smaller) {
                                self = smaller;
                            }
                        }
                    }
                }
            }
            if self.size() == before {
                return self.prune(fails);
            }
        }
    }

    /// Drops the transitions that the case still `fails` without.
    fn prune(mut self, fails: impl Fn(&Self) -> bool) -> Self {
        for position in (0..self.model.transitions.len()).rev() {
            let transition = self.model.transitions.remove(position);
            if !fails(&self) {
                self.model.transitions.insert(position, transition);
            }
        }
        self
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.text, self.model)
    }
}
