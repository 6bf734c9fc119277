//! Random models. Their labels are few, so that random action formulas often match.

use crate::dice::Dice;
use crate::model::{Label, MAX_STATES, Model};
use crate::syntax::Value;

pub const GATES: [&str; 5] = ["a", "a", "b", "b", "i"];

/// A model of which a third are acyclic by construction.
pub fn model(tape: &[u8]) -> Model {
    let dice = &mut Dice::new(tape);
    let acyclic = dice.one_in(3);
    let states = 1 + dice.below(MAX_STATES);
    let initial = if dice.one_in(4) { dice.below(states) } else { 0 };
    let mut edges = Vec::new();
    // A tree first, so that most of the model can be reached.
    for target in 1..states {
        let source = if dice.one_in(2) { dice.below(target) } else { target - 1 };
        edges.push((source, label(dice), target));
    }
    for _ in 0..dice.below(2 * states + 2) {
        let (source, target) = (dice.below(states), dice.below(states));
        if !acyclic || source < target {
            edges.push((source, label(dice), target));
        }
    }
    let renumber = |state| (state + initial) % states;
    let mut transitions: Vec<_> =
        edges.into_iter().map(|(from, label, to)| (renumber(from), label, renumber(to))).collect();
    if !dice.one_in(3) {
        transitions.sort_by_key(|&(source, ..)| source);
    }
    Model { states, initial, transitions }
}

pub fn label(dice: &mut Dice) -> Label {
    let gate = dice.pick(&GATES);
    let mut label = Label { text: gate.to_owned(), fields: vec![Value::string(gate)] };
    for _ in 0..if gate == "i" { 0 } else { dice.pick(&[0, 0, 1, 1, 1, 1, 2]) } {
        let (text, value) = field(dice);
        label.text = format!("{} !{text}", label.text);
        label.fields.push(value);
    }
    label
}

fn field(dice: &mut Dice) -> (&'static str, Value) {
    if !dice.one_in(3) {
        return dice.pick(&[("0", Value::Nat(0)), ("1", Value::Nat(1)), ("2", Value::Nat(2))]);
    }
    dice.pick(&[
        ("TRUE", Value::Bool(true)),
        ("false", Value::Bool(false)),
        ("+1", Value::Int(1)),
        ("-1", Value::Int(-1)),
        ("0.5", Value::real(0.5)),
        ("1.0", Value::real(1.0)),
        ("'a'", Value::Char('a')),
        ("ab", Value::string("ab")),
        ("\"a\"", Value::string("a")),
    ])
}
