//! What an automaton claims of itself, as a property.

use crate::automaton::{Instance, Model};
use crate::data::Value;
use crate::mcl::formula::{Formula, FormulaKind, Junction};
use crate::mcl::{ParseOptions, Property};

/// Something that should hold in every reachable state of an automaton.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    /// The one at this position in the model.
    Invariant(usize),
    /// Some transition leaves the state.
    NoDeadlock,
}

impl Claim {
    /// The invariants of `model`, and then the absence of deadlock.
    pub fn all(model: &Model) -> impl Iterator<Item = Self> + use<> {
        (0..model.invariants.len()).map(Self::Invariant).chain([Self::NoDeadlock])
    }

    /// Its name in reports.
    pub fn name(self, model: &Model) -> &str {
        if let Self::Invariant(position) = self { &model.invariants[position].name } else { NO_DEADLOCK }
    }
}

const NO_DEADLOCK: &str = "no deadlock";

impl Property {
    /// Says that all of `claims` hold. It is one search, which stops at a nearest state that breaks any.
    pub fn of_claims(instance: &Instance, claims: &[Claim]) -> Self {
        let options = ParseOptions { scope: instance.scope(), ..ParseOptions::default() };
        let mut property = Self::parse(NO_DEADLOCK, "[ true* ] < true > true", &options).expect("it is MCL");
        let FormulaKind::Modality(_, _, body) = &mut property.formula.kind else {
            unreachable!("it is a box")
        };
        let formula = |&claim: &Claim| match claim {
            Claim::Invariant(position) => {
                Formula::data(instance.model().invariants[position].condition.clone())
            }
            Claim::NoDeadlock => (**body).clone(),
        };
        let operands: Vec<_> = claims.iter().map(formula).collect();
        // A box whose body is false in any state is shown as a whole, so it takes the place of that invariant.
        let never_holds = |operand: &&Formula| {
            matches!(&operand.kind, FormulaKind::Data(condition)
                if property.scope.state_read_by(condition).is_none()
                    && matches!(property.scope.evaluate(condition), Ok(Value::Bool(false))))
        };
        if let Some(invariant) = operands.iter().find(never_holds) {
            property.formula.span = invariant.span;
        }
        body.kind = FormulaKind::Junction(Junction::And, operands);
        property
    }
}
