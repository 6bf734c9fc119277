//! The output that scripts written for CADP look for.

use evaluator::Lts;
use evaluator::diagnostic::{Ending, Trace};
use evaluator::text::printable;

use crate::cli::answer::Answer;

/// Some scripts want a line end on both sides of the verdict.
pub fn verdict(answer: &Answer) -> String {
    let mut text = format!("\n{}{}\n", super::text::probabilities(answer), answer.finding.word());
    text.extend(answer.evidence.iter().map(|evidence| evidence.text.as_str()));
    let verb = if answer.files_are_empty { "empty" } else { "consult" };
    for path in &answer.files {
        text += &format!("({verb} diagnostic in file ``{}'')\n", printable(&path.to_string_lossy()));
    }
    text
}

/// A trace in SEQ format, where the bytes 1 and 2 enclose a comment. Nothing for a lasso or a tree.
pub fn sequence(trace: &Trace, model: &dyn Lts) -> String {
    let end = match trace.ending {
        Ending::Deadlock => "<deadlock>",
        Ending::Settled if !trace.steps.is_empty() => "\x01<goal state>\x02",
        _ => return String::new(),
    };
    let label = |&(label, _): &_| format!("\"{}\"\n", printable(model.labels().get(label).text()));
    let (depth, labels) = (trace.steps.len(), trace.steps.iter().map(label).collect::<String>());
    format!("*** diagnostic sequence found at depth {depth}\n\n\x01<initial state>\x02\n{labels}{end}\n")
}
