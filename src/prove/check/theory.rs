//! What a proof says, and what it has to show.

use super::Recursion;
use crate::base::source::Span;
use crate::data::{Expr, VariableId};
use crate::model::plts::Model;

/// A condition that is to be proved of every reachable state: an invariant of the model, a lemma or a guess.
#[derive(Clone, Debug)]
pub struct StateClaim {
    pub name: String,
    pub condition: Expr,
    pub span: Span,
    /// Whether its outermost `forall` is to be proved by induction on that number.
    pub by_induction: bool,
    /// Cases to try one by one. They need not be exhaustive: what they leave out is proved separately.
    pub cases: Vec<SplitCase>,
}

impl StateClaim {
    pub fn new(name: &str, condition: Expr, span: Span) -> Self {
        Self { name: name.to_owned(), condition, span, by_induction: false, cases: Vec::new() }
    }
}

/// One case of a case split on an obligation.
#[derive(Clone, Debug)]
pub struct SplitCase {
    /// The step of the obligation that this case belongs to.
    pub step: Option<StepKind>,
    pub moment: Moment,
    pub condition: Expr,
    /// Whether the user split it off, which suggests that the whole is too hard.
    pub is_split: bool,
}

/// Where a condition is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// In the state from which an action is taken, with the parameters of that action.
    Before,
    /// In the state in which a claim is to hold.
    After,
}

/// A term at which to instantiate quantifiers. If it has an `action`, it may read the parameters of that
/// action.
#[derive(Clone, Debug)]
pub struct Witness {
    pub value: Expr,
    pub action: Option<usize>,
}

/// How a state is reached: as an initial state, by an action, or by a loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StepKind {
    Start,
    /// By its position in the model.
    Action(usize),
    /// The loss of one element from a lossy sequence in this variable.
    Loss(VariableId),
}

impl StepKind {
    pub fn show(self, model: &Model) -> String {
        match self {
            Self::Start => "in the initial states".to_owned(),
            Self::Action(action) => format!("after `{}`", model.actions[action].name),
            Self::Loss(variable) => {
                format!("after a loss in `{}`", model.definitions.variable(variable).name)
            }
        }
    }
}

/// A proof obligation. It refers to a claim by its position in the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obligation {
    /// Where all claims hold, the step has no run-time error.
    Sound(StepKind),
    /// Where all claims hold, the step leads to a state in which this one does.
    Preserved(usize, StepKind),
    /// In any state, this claim follows from the earlier ones.
    Implied(usize),
}

impl Obligation {
    pub fn claim(self) -> Option<usize> {
        if let Self::Preserved(claim, _) | Self::Implied(claim) = self { Some(claim) } else { None }
    }

    pub fn step(self) -> Option<StepKind> {
        if let Self::Preserved(_, step) | Self::Sound(step) = self { Some(step) } else { None }
    }
}

/// A model, and what a proof says besides its claims.
#[derive(Clone, Debug)]
pub struct Theory {
    pub model: Model,
    /// Conditions on the parameters alone.
    pub assumptions: Vec<Expr>,
    pub witnesses: Vec<Witness>,
    pub recursion: Recursion,
}

impl Theory {
    pub fn new(model: Model, assumptions: Vec<Expr>) -> Self {
        Self { model, assumptions, witnesses: Vec::new(), recursion: Recursion::default() }
    }

    pub fn steps(&self) -> Vec<StepKind> {
        let (definitions, state) =
            (&self.model.definitions, self.model.state.iter().map(|declared| declared.variable));
        let lossy = state.filter(|&variable| definitions.is_lossy(definitions.variable(variable).ty));
        let actions = (0..self.model.actions.len()).map(StepKind::Action);
        std::iter::once(StepKind::Start).chain(actions).chain(lossy.map(StepKind::Loss)).collect()
    }
}
