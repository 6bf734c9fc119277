//! Checks two properties of a model that is written in Rust: a queue that loses its oldest message
//! when it overflows.
//!
//! ```text
//! cargo run --example rust_model
//! ```

use std::collections::VecDeque;

use evaluator::lts::{Model, OnTheFly};
use evaluator::{CheckOptions, Lts, ParseOptions, Property, Result, Verdict, check};

struct LossyQueue {
    capacity: usize,
    messages: u8,
}

impl Model for LossyQueue {
    type State = VecDeque<u8>;
    type Action = String;

    fn initial_states(&self) -> Vec<Self::State> {
        vec![VecDeque::new()]
    }

    fn successors(&self, queue: &Self::State, mut step: impl FnMut(String, Self::State)) -> Result<()> {
        for message in 0..self.messages {
            let mut next = queue.clone();
            next.push_back(message);
            if next.len() > self.capacity {
                next.pop_front();
            }
            step(format!("put !{message}"), next);
        }
        let mut next = queue.clone();
        if let Some(message) = next.pop_front() {
            step(format!("get !{message}"), next);
        }
        Ok(())
    }
}

const PROPERTIES: [(&str, &str); 2] = [
    ("a new message can be delivered", "[ true* . { put ?m:nat } ] < { get ?any }* . { get !m } > true"),
    ("the first message comes out first", "[ { put ?m:nat } . { put ?any }* . { get ?n:nat } ] (m = n)"),
];

fn main() -> Result<()> {
    let model = OnTheFly::new(LossyQueue { capacity: 2, messages: 3 });
    for (name, formula) in PROPERTIES {
        let property = Property::parse(name, formula, &ParseOptions::default())?;
        let outcome = check(&model, &property, &CheckOptions::default())?;
        match outcome.verdict {
            Verdict::True => println!("TRUE   {name}"),
            Verdict::False => println!("FALSE  {name}"),
            other => println!("{other:?}"),
        }
        for &(label, point) in outcome.diagnostic.iter().flat_map(|diagnostic| &diagnostic.trace.steps) {
            println!("  {}  {}", model.labels().get(label).text(), model.show_state(point.state));
        }
    }
    Ok(())
}
