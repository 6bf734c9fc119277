//! A model in memory: how it is explored and how it is written.

use std::hash::Hash;
use std::io::{self, BufWriter, Write};

use foldhash::{HashMap, HashMapExt};

/// A transition. Its label is a position in [`Graph::labels`].
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub source: u32,
    pub label: u32,
    pub target: u32,
}

/// A model whose initial state is 0.
#[derive(Debug)]
pub struct Graph {
    pub states: u32,
    pub labels: Vec<String>,
    pub edges: Vec<Edge>,
}

/// A model that is given by its rules.
pub trait System {
    /// The default value is the initial state.
    type State: Copy + Default + Eq + Hash;

    /// Every label that a step may have.
    fn labels(&self) -> Vec<String>;

    /// Calls `step` with the label's position and the target of each transition out of `state`.
    fn successors(&self, state: Self::State, step: impl FnMut(usize, Self::State));
}

/// The labels `gate !0` to `gate !count-1` of each gate in turn.
pub fn indexed_labels(gates: &[&str], count: usize) -> Vec<String> {
    gates.iter().flat_map(|gate| (0..count).map(move |index| format!("{gate} !{index}"))).collect()
}

impl Graph {
    /// The reachable part of `system`, with the states numbered breadth first.
    pub fn explore<S: System>(system: &S) -> Self {
        let mut states = vec![S::State::default()];
        let mut numbers = HashMap::new();
        numbers.insert(states[0], 0);
        let mut edges = Vec::new();
        let mut source = 0;
        while let Some(&state) = states.get(source as usize) {
            system.successors(state, |label, next| {
                let target = *numbers.entry(next).or_insert_with(|| {
                    states.push(next);
                    u32::try_from(states.len() - 1).expect("fewer than 2^32 states")
                });
                edges.push(Edge { source, label: label as u32, target });
            });
            source += 1;
        }
        Self { states: source, labels: system.labels(), edges }
    }

    /// Writes the model in the `.aut` format.
    pub fn write(&self, output: impl Write) -> io::Result<()> {
        let mut output = BufWriter::with_capacity(1 << 20, output);
        writeln!(output, "des (0, {}, {})", self.edges.len(), self.states)?;
        for &Edge { source, label, target } in &self.edges {
            writeln!(output, "({source}, \"{}\", {target})", self.labels[label as usize])?;
        }
        output.flush()
    }
}
