//! What the text of a formula says about it, whatever the model.

use std::collections::BTreeSet;

use crate::syntax::{Action, Control, Count, Expr, Formula, Name, Offer, Pattern, Regular, Value};

impl<T> Control<T> {
    fn bodies(&self) -> Vec<&T> {
        match self {
            Self::Let(_, body) => vec![body],
            Self::If(branches, otherwise) => branches.iter().map(|(_, body)| body).chain(otherwise).collect(),
            Self::Case(_, branches) => branches.iter().map(|branch| &branch.body).collect(),
        }
    }

    /// The bodies of which one is sure to be taken, if there are such.
    fn exhaustive_bodies(&self) -> Option<Vec<&T>> {
        let mut bodies = self.bodies();
        match self {
            Self::If(_, None) => return None,
            Self::Case(_, branches) => {
                let catch_all =
                    branches.iter().position(|b| matches!(b.pattern, Pattern::Any) && b.guard.is_none());
                bodies.truncate(catch_all? + 1);
            }
            _ => {}
        }
        Some(bodies)
    }

    fn conditions(&self) -> Vec<&Formula> {
        match self {
            Self::If(branches, _) => branches.iter().map(|(condition, _)| condition).collect(),
            _ => Vec::new(),
        }
    }
}

impl Pattern {
    pub fn bound_name(&self) -> Option<Name> {
        match self {
            Self::Bind(name, _) => Some(*name),
            Self::Either(left, _) => left.bound_name(),
            _ => None,
        }
    }
}

impl Regular {
    fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Step(_) | Self::Nil | Self::Continue(_) | Self::Exit(_) | Self::Export(_) => Vec::new(),
            Self::Sequence(left, right) | Self::Either(left, right) => vec![left, right],
            Self::Control(control) => control.bodies(),
            Self::Optional(body)
            | Self::Star(body)
            | Self::Plus(body)
            | Self::Count(body, _)
            | Self::Choice(_, body)
            | Self::While(_, body)
            | Self::Repeat(body, _)
            | Self::For { body, .. }
            | Self::Loop { body, .. } => vec![body],
        }
    }

    fn conditions(&self) -> Vec<&Formula> {
        match self {
            Self::While(condition, _) | Self::Repeat(_, condition) => vec![condition],
            Self::Control(control) => control.conditions(),
            _ => Vec::new(),
        }
    }

    /// Whether `test` holds of this formula or of a part of it, conditions aside.
    fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.contains(test))
    }

    /// The variables that are visible to the right of this formula.
    pub fn exports(&self) -> BTreeSet<Name> {
        let common = |bodies: Vec<&Self>| bodies.into_iter().map(Self::exports).reduce(|a, b| &a & &b);
        match self {
            Self::Step(Action::Pattern { leading, trailing, .. }) => (leading
                .iter()
                .chain(trailing.iter().flatten()))
            .filter_map(|offer| if let Offer::Receive(pattern) = offer { pattern.bound_name() } else { None })
            .collect(),
            Self::Sequence(left, right) => &left.exports() | &right.exports(),
            Self::Either(left, right) => &left.exports() & &right.exports(),
            Self::Plus(body) | Self::Choice(_, body) | Self::Repeat(body, _) => body.exports(),
            Self::Control(control) => control.exhaustive_bodies().and_then(common).unwrap_or_default(),
            Self::Loop { results, .. } => results.iter().map(|result| result.name).collect(),
            Self::Export(bindings) => bindings.iter().map(|binding| binding.name).collect(),
            _ => BTreeSet::new(),
        }
    }

    fn is_iteration(&self) -> bool {
        matches!(
            self,
            Self::Star(_)
                | Self::Plus(_)
                | Self::Count(_, Count::AtLeast(_))
                | Self::While(..)
                | Self::Repeat(..)
                | Self::Loop { .. }
        )
    }

    /// Whether a modality over this formula hides a fixed point.
    pub fn iterates(&self) -> bool {
        self.contains(&Self::is_iteration)
    }

    /// Whether every path through this formula takes a step before it ends or jumps.
    fn must_step(&self) -> bool {
        let jumps = |part: &Self| matches!(part, Self::Continue(_) | Self::Exit(_));
        match self {
            Self::Step(_) => true,
            Self::Sequence(left, right) => left.must_step() || (!left.contains(&jumps) && right.must_step()),
            Self::Either(..) | Self::Plus(_) | Self::Choice(..) | Self::Repeat(..) | Self::Loop { .. } => {
                self.parts().into_iter().all(Self::must_step)
            }
            Self::Control(control) => {
                control.exhaustive_bodies().is_some_and(|bodies| bodies.into_iter().all(Self::must_step))
            }
            _ => false,
        }
    }

    fn is_guarded(&self) -> bool {
        !self.contains(&|part| {
            (part.is_iteration() && !part.parts()[0].must_step())
                || !part.conditions().into_iter().all(Formula::is_guarded)
        })
    }
}

impl Formula {
    /// Whether every recursion takes a step. In doubt, it does not.
    pub fn is_guarded(&self) -> bool {
        self.guards(&[])
    }

    /// `exposed` has the variables that were bound since the last step.
    fn guards(&self, exposed: &[Name]) -> bool {
        match self {
            Self::Data(_) => true,
            Self::Call(name, _) => !exposed.contains(name),
            Self::Not(body) | Self::Quantifier { body, .. } => body.guards(exposed),
            Self::Binary(_, left, right) => left.guards(exposed) && right.guards(exposed),
            Self::Modal(modality, body) => {
                modality.path.is_guarded()
                    && body.guards(if modality.path.must_step() { &[] } else { exposed })
            }
            Self::Looping(modality) => modality.path.is_guarded() && modality.path.must_step(),
            Self::Fixpoint { name, body, .. } => body.guards(&[exposed, &[*name]].concat()),
            Self::Control(control) => {
                control.conditions().into_iter().chain(control.bodies()).all(|part| part.guards(exposed))
            }
        }
    }

    /// Whether this is `< R > true` or `[ R ] false` and one path is all the evidence that it needs.
    pub fn is_reachability(&self) -> bool {
        let Self::Modal(modality, body) = self else { return false };
        let looks_ahead =
            |part: &Regular| part.conditions().iter().any(|test| !matches!(test, Self::Data(_)));
        matches!(**body, Self::Data(Expr::Literal(Value::Bool(truth))) if truth != modality.universal)
            && !modality.path.contains(&looks_ahead)
    }
}
