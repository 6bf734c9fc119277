//! Models that are written in Rust.

use evaluator::lts::{Model, OnTheFly, summarise};
use evaluator::{CheckOptions, Limits, Lts, Message, ParseOptions, Property, Result, Verdict, check};

/// A stack of bits, which starts empty or with a zero. Its states differ in trailing zero bytes.
struct Stack {
    capacity: usize,
    overflows: bool,
}

impl Model for Stack {
    type State = Vec<u8>;
    type Action = String;

    fn initial_states(&self) -> Vec<Vec<u8>> {
        vec![vec![], vec![0]]
    }

    fn successors(&self, stack: &Vec<u8>, mut step: impl FnMut(String, Vec<u8>)) -> Result<()> {
        if stack.len() < self.capacity {
            (0..2).for_each(|bit| step(format!("push !{bit}"), [stack, &[bit][..]].concat()));
        } else if self.overflows {
            return Err(Message::error("the stack overflows").into());
        }
        if let Some((top, rest)) = stack.split_last() {
            step(format!("pop !{top}"), rest.to_vec());
        }
        Ok(())
    }
}

fn verdict(model: &dyn Lts, formula: &str) -> Result<Verdict> {
    let property = Property::parse("test", formula, &ParseOptions::default())?;
    Ok(check(model, &property, &CheckOptions::default())?.verdict)
}

#[test]
fn states_of_any_length_are_kept_apart() {
    let model = OnTheFly::new(Stack { capacity: 12, overflows: false });
    let summary = summarise(&model, &Default::default()).unwrap();
    assert_eq!((summary.states, summary.transitions), ((1 << 13) - 1, 2 * ((1 << 13) - 2)));
    assert_eq!(model.state(model.initial_states().unwrap()[1]).unwrap(), [0]);
    let last_in_first_out = "[ true* . { push ?x:nat } . { pop ?y:nat } ] (x = y)";
    assert!(matches!(verdict(&model, last_in_first_out), Ok(Verdict::True)));
    assert!(matches!(verdict(&model, "[ { pop ?any } ] false"), Ok(Verdict::False)));
}

#[test]
fn a_shallow_bug_is_found_in_an_endless_model() {
    let model = OnTheFly::new(Stack { capacity: usize::MAX, overflows: false });
    assert!(matches!(verdict(&model, "[ true* . \"pop !1\" . \"pop !1\" ] false"), Ok(Verdict::False)));
}

#[test]
fn a_failure_comes_with_its_trace() {
    let model = OnTheFly::new(Stack { capacity: 3, overflows: true });
    let error = verdict(&model, "[ true* ] < true > true").unwrap_err().to_string();
    for part in ["the stack overflows", "after 2 steps", "start  [0]", "2  \"push !0\"  [0, 0, 0]"] {
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn the_search_for_a_trace_heeds_the_limits() {
    let limits = Limits::default();
    let model = OnTheFly::with_limits(Stack { capacity: 3, overflows: true }, &limits);
    limits.interrupt.store(true, std::sync::atomic::Ordering::Relaxed);
    let error = verdict(&model, "[ true* ] < true > true").unwrap_err().to_string();
    assert!(error.contains("the stack overflows") && error.contains("was stopped: interrupted"), "{error}");
}
