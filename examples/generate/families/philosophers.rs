//! Dining philosophers. Philosopher 0 starts with the other fork, so that they cannot deadlock.

use super::graph::{System, indexed_labels};

const MAX_PHILOSOPHERS: usize = 20;

/// A philosopher's steps in order. Its phase is the position of the next one.
const STEPS: [&str; 4] = ["first", "second", "eat", "drop"];

#[derive(Clone, Debug, clap::Args)]
pub struct Philosophers {
    /// The number of philosophers
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(2..=MAX_PHILOSOPHERS as i64))]
    pub n: u8,
}

impl Philosophers {
    /// The forks that `philosopher` holds in `phase`, one bit each.
    fn forks(&self, philosopher: usize, phase: u8) -> u32 {
        let (left, right) = (1 << philosopher, 1 << ((philosopher + 1) % usize::from(self.n)));
        match phase {
            0 => 0,
            1 if philosopher == 0 => right,
            1 => left,
            _ => left | right,
        }
    }
}

impl System for Philosophers {
    type State = [u8; MAX_PHILOSOPHERS];

    fn labels(&self) -> Vec<String> {
        indexed_labels(&STEPS, self.n.into())
    }

    fn successors(&self, phases: Self::State, mut step: impl FnMut(usize, Self::State)) {
        let n = usize::from(self.n);
        let taken = (0..n).fold(0, |taken, philosopher| taken | self.forks(philosopher, phases[philosopher]));
        for (philosopher, &phase) in phases[..n].iter().enumerate() {
            let mut next = phases;
            next[philosopher] = (phase + 1) % STEPS.len() as u8;
            let wanted = self.forks(philosopher, next[philosopher]) & !self.forks(philosopher, phase);
            if wanted & taken == 0 {
                step(usize::from(phase) * n + philosopher, next);
            }
        }
    }
}
