//! Small models, whose labels are typed by construction.

use std::fmt;

use crate::syntax::Value;

pub const MAX_STATES: usize = 8;

/// A set of states, one bit each.
pub type States = u8;

#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    /// The gate, and then the offers.
    pub fields: Vec<Value>,
}

impl Label {
    pub fn is_internal(&self) -> bool {
        self.text == "i"
    }

    /// The text as written and as CADP reprints it. A string or a regexp may fit either.
    pub fn spellings(&self) -> [String; 2] {
        let reprinted = [("!false", "!FALSE"), ("!0.5", "!0.500000"), ("!1.0", "!1.000000")];
        [
            self.text.clone(),
            reprinted.iter().fold(self.text.clone(), |text, (from, to)| text.replace(from, to)),
        ]
    }
}

#[derive(Clone, Debug)]
pub struct Model {
    pub states: usize,
    pub initial: usize,
    pub transitions: Vec<(usize, Label, usize)>,
}

impl Model {
    pub fn is_acyclic(&self) -> bool {
        let predecessors = |targets: States| {
            let edges = self.transitions.iter().filter(|&&(_, _, target)| targets >> target & 1 == 1);
            edges.fold(0, |sources, (source, ..)| sources | 1 << source)
        };
        (0..self.states).fold(States::MAX, |targets, _| predecessors(targets)) == 0
    }
}

/// The model as an `.aut` file.
impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "des ({}, {}, {})", self.initial, self.transitions.len(), self.states)?;
        self.transitions
            .iter()
            .try_for_each(|(from, label, to)| writeln!(f, "({from}, \"{}\", {to})", label.text))
    }
}
