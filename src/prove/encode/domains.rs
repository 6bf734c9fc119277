//! The values that a binder runs through.

use super::symbolic::SmtBag;
use super::{Encoded, SmtEncoder, SmtValue};
use crate::data::{Among, Binder, Type};
use crate::prove::smt::{BoundVar, Smt};

/// One value for each assignment to some variables that meets a guard.
pub struct SmtDomain {
    pub variables: Vec<BoundVar>,
    pub guard: Smt,
    pub value: SmtValue,
    /// How often the value comes, if not once. It can be zero.
    pub repeats: Option<Smt>,
    /// That the bounds or the collection have no run-time error.
    pub defined: Smt,
    /// Whether finitely many values come.
    pub finite: bool,
}

impl SmtDomain {
    /// That the value comes at least once.
    pub fn member(&self) -> Smt {
        self.repeats.iter().fold(self.guard.clone(), |guard, repeats| guard.and(&repeats.is_positive()))
    }

    pub fn all(&self, condition: &Smt) -> Smt {
        self.member().implies(condition).for_all(&self.variables)
    }

    pub fn some(&self, condition: &Smt) -> Smt {
        self.member().and(condition).for_some(&self.variables)
    }
}

impl SmtEncoder<'_> {
    pub(super) fn whole_type(&mut self, ty: Type) -> Encoded<SmtDomain> {
        let (variables, value) = self.generic(ty)?;
        let guard = self.inhabits(&value, ty)?;
        self.know(&guard);
        let finite = self.definitions.is_finite(ty);
        Ok(SmtDomain { variables, guard, value, repeats: None, defined: Smt::bool(true), finite })
    }

    pub(super) fn members(&mut self, bag: &SmtBag) -> Encoded<SmtDomain> {
        let (variables, value) = self.generic(bag.element)?;
        let (guard, repeats) = (self.is_formed(&value, bag.element)?, Some(bag.count(&value.key())));
        Ok(SmtDomain { variables, guard, value, repeats, defined: Smt::bool(true), finite: true })
    }

    /// The elements of any collection, in no order.
    pub(super) fn elements(&mut self, collection: &SmtValue) -> Encoded<SmtDomain> {
        match collection {
            SmtValue::Bag(bag) | SmtValue::Seq { bag, .. } => self.members(bag),
            SmtValue::Array { index, cells } => {
                let indices = self.whole_type(*index)?;
                Ok(SmtDomain { value: cells.at(&indices.value.key()), ..indices })
            }
            _ => Err(self.unsupported("values of this type")),
        }
    }

    /// The domain of `binder`, whose variable it binds.
    pub fn open(&mut self, binder: &Binder) -> Encoded<SmtDomain> {
        self.span = binder.span;
        let ty = self.definitions.variable(binder.variable).ty;
        let domain = match &binder.among {
            Among::All => self.whole_type(ty)?,
            Among::Between(low, high) => {
                let (low, high, whole) = (self.value(low)?, self.value(high)?, self.whole_type(ty)?);
                let guard = whole.guard.and(&whole.value.term().between(low.value.term(), high.value.term()));
                SmtDomain { guard, defined: low.defined.and(&high.defined), finite: true, ..whole }
            }
            Among::Elements(collection) => {
                let collection = self.value(collection)?;
                SmtDomain { defined: collection.defined, ..self.elements(&collection.value)? }
            }
        };
        self.span = binder.span;
        self.bind(binder.variable, domain.value.clone());
        self.calls.path.push((domain.member(), domain.variables.clone()));
        Ok(domain)
    }
}
