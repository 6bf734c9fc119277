//! Reading, relabelling, summarising and writing models.

mod aut;
mod built;
mod labels;
mod many_properties;
mod random;
mod regexps;
mod relabel;
mod seq;
mod sources;
mod stamps;
mod walks;

use evaluator::{Error, Explicit, Lts, Message, ReadOptions, Result};

/// A transition, with the file's own state numbers.
type Step = (u64, String, u64);

fn parse(text: &str) -> Result<Explicit> {
    Explicit::parse("model.aut", text, &ReadOptions::default())
}

/// Reads `contents` from a file called `name`.
fn read(name: &str, contents: impl AsRef<[u8]>) -> Result<Explicit> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    Explicit::read(&path, &ReadOptions::default())
}

/// All transitions, by source and then in the model's order.
fn steps(model: &Explicit) -> Vec<Step> {
    let number = |state| model.show_state(state).parse().unwrap();
    let mut steps = Vec::new();
    for state in (0..model.state_count().unwrap()).map(evaluator::lts::StateId::new) {
        for step in model.successors(state, &mut Vec::new()).unwrap() {
            steps.push((
                number(state),
                model.labels().get(step.label).text().to_owned(),
                number(step.target),
            ));
        }
    }
    steps.sort_by_key(|step| step.0);
    steps
}

#[track_caller]
fn assert_steps(model: Result<Explicit>, expected: &[(u64, &str, u64)]) {
    let steps = steps(&model.unwrap());
    let found: Vec<_> =
        steps.iter().map(|(source, label, target)| (*source, label.as_str(), *target)).collect();
    assert_eq!(found, expected);
}

#[track_caller]
fn refusal<T>(outcome: Result<T>) -> Message {
    match outcome {
        Err(Error::Input(message)) => *message,
        Err(other) => panic!("{other}"),
        Ok(_) => panic!("the input was accepted"),
    }
}

/// Checks that `outcome` is an error at `line` whose printed form holds `words`.
#[track_caller]
fn assert_refused<T>(outcome: Result<T>, line: usize, words: &str) {
    let message = refusal(outcome);
    assert!(message.to_string().contains(words), "`{words}` is not in:\n{message}");
    assert_eq!(message.location.as_ref().map(|place| place.line), Some(line), "{message}");
}

/// A model with one loop for each of `labels`.
fn loops(labels: &[&str]) -> String {
    let lines: String = labels.iter().map(|label| format!("(0, \"{label}\", 0)\n")).collect();
    format!("des (0, {}, 1)\n{lines}", labels.len())
}
