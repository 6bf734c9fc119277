//! A well-typed automaton, as plain data. Its parameters are still symbolic.

use std::path::PathBuf;

use crate::base::source::{Sources, Span};
use crate::data::{Binder, Binding, Definitions, Expr, VariableId};

/// A family of transition systems: one for each choice of parameters that meets the constraint.
///
/// Besides its actions, it has an internal step for the loss of each element of each `lossy seq` in the
/// state. An expression that fails, or a value stored outside its type, is an error of the model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// The name after `automaton`.
    pub name: String,
    /// The texts into which all spans point.
    pub sources: Sources,
    /// The files that it imports, directly or not. Their texts follow its own in `sources`.
    pub imports: Vec<PathBuf>,
    /// Its types, variables and functions.
    pub definitions: Definitions,
    /// The type and the default of each may read the earlier ones.
    pub parameters: Vec<Parameter>,
    /// What `where` demands of the parameters.
    pub constraint: Option<Expr>,
    /// The variables whose values make up a state, in order.
    pub state: Vec<StateVariable>,
    /// Conditions that every initial state meets.
    pub initially: Vec<Expr>,
    /// In the order of the text, which is that of their transitions.
    pub actions: Vec<Action>,
    /// In the order of the text.
    pub invariants: Vec<Invariant>,
    /// The text between `proof` and `end proof`, which is not parsed.
    pub proof: Option<Span>,
}

/// A constant that each instance fixes.
///
/// `sort Pid` declares a `nat` parameter `Pid`, and the [opaque](crate::data::Shape::Opaque) type of that
/// name and size.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name and its type are in [`Model::definitions`].
    pub variable: VariableId,
    /// Its value in an instance that gives no other. It does not restrict the family.
    pub default: Option<Expr>,
    /// The place of the name.
    pub span: Span,
}

/// A component of the state.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StateVariable {
    /// Its name and its type are in [`Model::definitions`].
    pub variable: VariableId,
    /// May read parameters and earlier variables. Without it, any value that `initially` allows.
    pub initial: Option<Expr>,
    /// The place of the name.
    pub span: Span,
}

/// A transition for each value of the parameters that meets the precondition, and each run of the effect.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Action {
    /// Several actions may share a name.
    pub name: String,
    /// The label is `i` if so, and else `name !value !value` with the values of the parameters.
    pub hidden: bool,
    /// Each ranges over its whole type: [`Among::All`](crate::data::Among::All).
    pub parameters: Vec<Binder>,
    /// What it binds with `is` is visible in the effect. A missing `pre` is the constant `true`.
    pub precondition: Expr,
    /// Its statements make one atomic step.
    pub effect: Vec<Statement>,
    /// The place of the name.
    pub span: Span,
}

/// A step of an effect. Each sees what the ones before it did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Statement {
    /// The target is a state variable under any number of `Index` and `Field`. Fails if the value is
    /// outside the target's type. `x += e` is written out as `x := x + e`.
    Assign { target: Expr, value: Expr },
    /// Names a value for the rest of the block. Fails at once if the value does.
    Let(Binding),
    /// What the condition binds with `is` is visible in `then`. A `case` is a chain of these.
    If { condition: Expr, then: Vec<Statement>, otherwise: Vec<Statement> },
    /// The values of the binder are fixed before the first round.
    For { binder: Binder, body: Vec<Statement> },
    /// Runs the rest of the block once for each distinct value that meets the condition. If no value does,
    /// there is no transition. `x := any` is a choice followed by an assignment.
    Choose { binder: Binder, condition: Expr },
    /// Runs any one of the blocks.
    Either(Vec<Vec<Statement>>),
}

impl Statement {
    /// The statements of `block`, and all those inside them.
    pub(crate) fn all_in(block: &[Self]) -> impl Iterator<Item = &Self> {
        let mut pending: Vec<&Self> = block.iter().rev().collect();
        std::iter::from_fn(move || {
            let statement = pending.pop()?;
            match statement {
                Self::If { then, otherwise, .. } => pending.extend(then.iter().chain(otherwise).rev()),
                Self::For { body, .. } => pending.extend(body.iter().rev()),
                Self::Either(blocks) => pending.extend(blocks.iter().flatten().rev()),
                Self::Assign { .. } | Self::Let(_) | Self::Choose { .. } => {}
            }
            Some(statement)
        })
    }

    /// Calls `visit` on its own expressions, and not on those of the statements inside it.
    pub(crate) fn for_each_expression<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match self {
            Self::Assign { target, value } => [target, value].into_iter().for_each(visit),
            Self::Let(binding) => visit(&binding.value),
            Self::If { condition, .. } => visit(condition),
            Self::For { binder, .. } => binder.for_each_operand(visit),
            Self::Choose { binder, condition } => {
                binder.for_each_operand(visit);
                visit(condition);
            }
            Self::Either(_) => {}
        }
    }
}

/// A condition that the author claims of every reachable state.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Invariant {
    /// What reports call it.
    pub name: String,
    /// A `bool` over the parameters and the state.
    pub condition: Expr,
    /// The place of the name.
    pub span: Span,
}
