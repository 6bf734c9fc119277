//! Observing the states of a model that has variables, whatever its language.

use std::time::Duration;

use super::{Lts, StateId, Transition};
use crate::base::message::{Message, Result};
use crate::data::{Definitions, Expr, Scope, Slot, Value, VariableId};

/// The variables of a model, which [`Lts::variables`](super::Lts::variables) gives.
pub trait Variables: Send + Sync {
    /// Their names and types, and what the model claims of them.
    fn declarations(&self) -> &Declarations;

    /// The value of each variable in `state`, in the order of the declarations. A variable that stands for an
    /// expression, such as an invariant of a network's component, may have an error in place of a value.
    fn values(&self, state: StateId) -> Vec<Slot>;

    /// A way to test `condition` that is faster than interpreting it on [`Variables::values`], if there is one.
    fn predicate<'a>(&'a self, _condition: Condition<'a>) -> Option<Box<dyn Predicate + 'a>> {
        None
    }

    /// Names a variable that has kept growing in the states found so far, to explain a search that a limit ended.
    fn growing_variable(&self) -> Option<Message> {
        None
    }

    /// A warning, if the searches so far have spent much of their time in an interpreter. It depends on the clock.
    fn slowness(&self) -> Option<Message> {
        None
    }

    /// Whether each state stands for all its permutations, as [`ReadOptions::symmetry`](super::ReadOptions::symmetry) asks.
    fn is_reduced(&self) -> bool {
        false
    }

    /// The states of a run of the unreduced model that `path` stands for. The last has the same values.
    fn real_path(&self, path: &[StateId]) -> Result<Vec<StateId>> {
        Ok(path.to_vec())
    }

    /// What each action has cost in all the searches so far.
    fn action_statistics(&self) -> Vec<ActionStatistics> {
        Vec::new()
    }
}

/// The time that all threads together have spent on the transitions of one action.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ActionStatistics {
    /// Several actions may share a name.
    pub name: String,
    /// In compiled code. It is estimated from a sample of the runs.
    pub compiled: Duration,
    /// In the interpreter.
    pub interpreted: Duration,
}

/// The start and the steps of the [run](Variables::real_path) that `path` stands for, in the `model` with these `variables`.
pub(crate) fn real_run(
    model: &dyn Lts,
    variables: &dyn Variables,
    path: &[StateId],
) -> Result<(StateId, Vec<Transition>)> {
    let (states, mut buffer) = (variables.real_path(path)?, Vec::new());
    let step = |pair: &[StateId]| {
        let mut steps = model.successors(pair[0], &mut buffer)?.iter();
        Ok(*steps.find(|step| step.target == pair[1]).expect("a run has its steps"))
    };
    Ok((states[0], states.windows(2).map(step).collect::<Result<_>>()?))
}

impl dyn Variables + '_ {
    /// What an [`Evaluator`](crate::data::Evaluator) needs in order to evaluate expressions in `state`.
    pub(crate) fn slots(&self, state: StateId) -> Vec<Slot> {
        let scope = &self.declarations().scope;
        let mut slots = scope.constants.clone();
        for (variable, value) in scope.state.iter().zip(self.values(state)) {
            slots[variable.index()] = value;
        }
        slots
    }
}

/// What is known of a model with variables before any of its states.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Declarations {
    /// Its types, functions, parameters and variables.
    pub scope: Scope,
    /// The names of the actions that share that scope.
    pub actions: Vec<String>,
    /// In the order of the text.
    pub invariants: Vec<NamedInvariant>,
}

/// A condition that a model claims of every reachable state.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NamedInvariant {
    /// The name that its author gave it.
    pub name: String,
    /// In a network, the file of the components that make the claim.
    pub component: Option<String>,
    /// A `bool` in the model's scope.
    pub condition: Expr,
}

/// A `bool` expression over a model's variables and some parameters of its own.
#[derive(Clone, Copy)]
pub struct Condition<'a> {
    /// The types, variables and functions of the model, and those that the expression declares.
    pub definitions: &'a Definitions,
    pub parameters: &'a [VariableId],
    pub expr: &'a Expr,
}

/// A [`Condition`] that is ready to be tested in many states.
pub trait Predicate: Send + Sync {
    /// Sets each of `truths` to the value in the state at that position, or to `None` if an operation fails there.
    /// It is fastest for a few hundred states at a time.
    fn test(&self, states: &[StateId], arguments: &[Value], truths: &mut [Option<bool>]);
}
