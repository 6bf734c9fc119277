//! The values that a binder runs through.

use super::symbolic::Bag;
use super::{Encoded, Encoder, Symbolic};
use crate::data::{Among, Binder, Type};
use crate::prove::smt::{Bound, Term};

/// One value for each assignment to some variables that meets a guard.
pub struct Domain {
    pub variables: Vec<Bound>,
    pub guard: Term,
    pub value: Symbolic,
    /// How often the value comes, if not once. It can be zero.
    pub repeats: Option<Term>,
    /// That the bounds or the collection have no run-time error.
    pub defined: Term,
    /// Whether finitely many values come.
    pub finite: bool,
}

impl Domain {
    /// That the value comes at least once.
    pub fn member(&self) -> Term {
        self.repeats.iter().fold(self.guard.clone(), |guard, repeats| guard.and(&repeats.is_positive()))
    }

    pub fn all(&self, condition: &Term) -> Term {
        self.member().implies(condition).for_all(&self.variables)
    }

    pub fn some(&self, condition: &Term) -> Term {
        self.member().and(condition).for_some(&self.variables)
    }
}

impl Encoder<'_> {
    pub(super) fn whole_type(&mut self, ty: Type) -> Encoded<Domain> {
        let (variables, value) = self.generic(ty)?;
        let guard = self.inhabits(&value, ty)?;
        self.know(&guard);
        let finite = self.definitions.is_finite(ty);
        Ok(Domain { variables, guard, value, repeats: None, defined: Term::bool(true), finite })
    }

    pub(super) fn members(&mut self, bag: &Bag) -> Encoded<Domain> {
        let (variables, value) = self.generic(bag.element)?;
        let (guard, repeats) = (self.is_formed(&value, bag.element)?, Some(bag.count(&value.key())));
        Ok(Domain { variables, guard, value, repeats, defined: Term::bool(true), finite: true })
    }

    /// The elements of any collection, in no order.
    pub(super) fn elements(&mut self, collection: &Symbolic) -> Encoded<Domain> {
        match collection {
            Symbolic::Bag(bag) | Symbolic::Seq { bag, .. } => self.members(bag),
            Symbolic::Array { index, cells } => {
                let indices = self.whole_type(*index)?;
                Ok(Domain { value: cells.at(&indices.value.key()), ..indices })
            }
            _ => Err(self.unsupported("values of this type")),
        }
    }

    /// The domain of `binder`, whose variable it binds.
    pub fn open(&mut self, binder: &Binder) -> Encoded<Domain> {
        self.span = binder.span;
        let ty = self.definitions.variable(binder.variable).ty;
        let domain = match &binder.among {
            Among::All => self.whole_type(ty)?,
            Among::Between(low, high) => {
                let (low, high, whole) = (self.value(low)?, self.value(high)?, self.whole_type(ty)?);
                let guard = whole.guard.and(&whole.value.term().between(low.value.term(), high.value.term()));
                Domain { guard, defined: low.defined.and(&high.defined), finite: true, ..whole }
            }
            Among::Elements(collection) => {
                let collection = self.value(collection)?;
                Domain { defined: collection.defined, ..self.elements(&collection.value)? }
            }
        };
        self.span = binder.span;
        self.bind(binder.variable, domain.value.clone());
        Ok(domain)
    }
}
