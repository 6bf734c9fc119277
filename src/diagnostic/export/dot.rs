//! The evidence as a graph for Graphviz.

use std::io::{self, Write};

use hashbrown::HashMap;

use super::text::fitted;
use crate::diagnostic::{Diagnostic, Ending};
use crate::lts::{Lts, StateId};

/// Graphviz refuses strings of more than 16,384 bytes, and a column may take five once escaped.
const TEXT_WIDTH: usize = 2000;

pub(super) fn write(
    diagnostic: &Diagnostic,
    model: &dyn Lts,
    title: &str,
    out: &mut impl Write,
) -> io::Result<()> {
    let trace = &diagnostic.trace;
    writeln!(out, "digraph diagnostic {{")?;
    writeln!(out, "  graph [label={}, labelloc=t, rankdir=LR, fontname=Helvetica];", quoted(title))?;
    writeln!(out, "  node [shape=box, style=rounded, fontname=Helvetica];")?;
    writeln!(out, "  edge [fontname=Helvetica];")?;
    writeln!(out, "  start [shape=point];")?;
    writeln!(out, "  start -> {};", trace.start.state.0)?;

    let mut declared = bit_set::BitSet::new();
    let mut declare = |state: StateId, out: &mut dyn Write| match declared.insert(state.index()) {
        true => writeln!(out, "  {} [label={}];", state.0, quoted(&model.show_state(state))),
        false => Ok(()),
    };
    declare(trace.start.state, out)?;
    let mut styles = HashMap::new();
    for position in 0..trace.steps.len() {
        let (source, label, target) = trace.step(position);
        let looping = trace.loop_start().is_some_and(|from| position >= from);
        let style = if looping { ", penwidth=2, color=\"#c2255c\"" } else { ", penwidth=2" };
        styles.insert((source.state, label, target.state), style);
    }
    let mut labels = HashMap::new();
    for transition @ &(source, label, target) in &diagnostic.transitions {
        declare(source, out)?;
        declare(target, out)?;
        let text = labels.entry(label).or_insert_with(|| quoted(model.labels().get(label).text()));
        let style = styles.get(transition).unwrap_or(&"");
        writeln!(out, "  {} -> {} [label={text}{style}];", source.0, target.0)?;
    }
    if trace.ending == Ending::Deadlock {
        writeln!(out, "  {} [color=\"#c2255c\", xlabel=deadlock];", trace.point(trace.steps.len()).state.0)?;
    }
    writeln!(out, "}}")
}

/// A string that Graphviz shows as it is. Backslashes and HTML entities have a meaning in labels.
fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        fitted(text, TEXT_WIDTH).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
    )
}
