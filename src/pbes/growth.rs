//! Finds the parameter to blame when a formula keeps taking new values.

use foldhash::{HashMap, HashSet};

use super::Product;
use crate::data::{Slot, VariableId};
use crate::message::Message;
use crate::solve::{BooleanGraph, NodeId};
use crate::source::Sources;

/// The number of recent nodes that are looked at.
const SAMPLE: usize = 1024;

impl Product<'_> {
    /// Names the variable with the most values among the latest nodes, if it has many.
    pub fn growing_parameter(&self, sources: &Sources) -> Option<Message> {
        let count = self.automaton.nodes.len();
        let mut seen: HashMap<VariableId, (HashSet<&Slot>, NodeId)> = HashMap::default();
        for node in
            (count.checked_sub(SAMPLE)?..count).map(NodeId::new).filter(|&node| self.constant(node).is_none())
        {
            for (variable, value) in self.values(node) {
                let (values, latest) = seen.entry(variable).or_default();
                values.insert(value);
                *latest = node;
            }
        }
        let (&variable, (values, latest)) =
            seen.iter().max_by_key(|&(variable, (values, _))| (values.len(), variable))?;
        if values.len() < SAMPLE / 32 {
            return None;
        }
        let declared = &self.pbes().system.variables[variable.index()];
        let what = if declared.hidden { "a counter".to_owned() } else { format!("`{}`", declared.name) };
        let value = self.values(*latest).find(|&(other, _)| other == variable)?.1.as_ref().ok()?.to_string();
        let shown: String = value.chars().take(60).collect();
        let cut = if shown.len() < value.len() { "..." } else { "" };
        let system = &self.pbes().system;
        let owner = system.equations.iter().find(|equation| equation.parameters.contains(&variable));
        let span = owner.map(|equation| equation.span).or(self.span(*latest))?;
        let message = Message::warning(
            "growing-parameter",
            format!("{what} keeps taking new values, lately {shown}{cut}"),
        );
        Some(
            message
                .at(sources.locate(span))
                .help("each value is checked apart, so keep it within a small range"),
        )
    }
}
