//! Dijkstra's self-stabilising ring of counters, any of which a fault can disturb.

use super::graph::{System, indexed_labels};

const MAX_COUNTERS: usize = 16;

#[derive(Clone, Debug, clap::Args)]
pub struct Ring {
    /// The number of counters
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(2..=MAX_COUNTERS as i64))]
    n: u8,
    /// The counters' modulus
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(2..))]
    k: u8,
}

impl System for Ring {
    type State = [u8; MAX_COUNTERS];

    fn labels(&self) -> Vec<String> {
        indexed_labels(&["update", "fault"], self.n.into())
    }

    fn successors(&self, counters: Self::State, mut step: impl FnMut(usize, Self::State)) {
        let n = usize::from(self.n);
        for i in 0..n {
            let mut set = |label: usize, value: u8| {
                let mut next = counters;
                next[i] = value;
                step(label, next);
            };
            let (left, incremented) = (counters[(i + n - 1) % n], (counters[i] + 1) % self.k);
            match (i, counters[i] == left) {
                (0, true) => set(i, incremented),
                (1.., false) => set(i, left),
                _ => {}
            }
            set(n + i, incremented);
        }
    }
}
