//! Conditions that are tested in many states.

use std::cell::RefCell;
use std::time::Instant;

use thread_local::ThreadLocal;

use super::Observation;
use super::compile::{Condition, LANES, Latest, Tester};
use crate::data::{Fault, Value};
use crate::lts::{Lts, Packed, StateId};

/// An [`Observation`] of the type `bool`, which is compiled once it has been used for a while.
pub struct Predicate {
    observation: Observation,
    code: Latest<Condition>,
    workspaces: ThreadLocal<RefCell<(Option<Tester>, Packed)>>,
}

impl Predicate {
    pub(crate) fn new(observation: Observation) -> Self {
        Self { observation, code: Latest::default(), workspaces: ThreadLocal::new() }
    }

    /// Shows `visit` the outcome in each of `states`, which is fastest for a few hundred at a time.
    ///
    /// `model` must be the exploration of the instance that was observed, and `visit` must not use `self`.
    pub(crate) fn test(
        &self,
        model: &dyn Lts,
        states: &[StateId],
        arguments: &[Value],
        mut visit: impl FnMut(Result<bool, Fault>),
    ) {
        let instance = model.instance().expect("only an automaton is observed");
        let (tester, group) = &mut *self.workspaces.get_or_default().borrow_mut();
        for states in states.chunks(LANES) {
            model.read_packed(states, group);
            let (compiled, holds) = tester.as_mut().map_or((0, 0), |tester| tester.run(group, arguments));
            let mut interpreting = None;
            for lane in 0..states.len() {
                visit(if compiled >> lane & 1 == 1 {
                    Ok(holds >> lane & 1 == 1)
                } else {
                    interpreting.get_or_insert_with(Instant::now);
                    let value =
                        self.observation.evaluate(instance, &instance.unpack(group.get(lane)), arguments);
                    value.map(|value| value == Value::Bool(true))
                });
            }
            let compile = |layout: &_| Condition::compile(instance, layout, &self.observation);
            if let Some(code) =
                self.code.newer(tester.as_ref().map(Tester::code), interpreting, instance, compile)
            {
                *tester = Some(Tester::new(code));
            }
        }
    }
}
