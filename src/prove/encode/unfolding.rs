//! The axioms on opaque calls: a bounded unfolding of the definitions (Suter, Köksal and Kuncak, SAS 2011),
//! instances of lemmas, and that equal inputs give equal results.
//!
//! Invariant: each axiom speaks only of inputs within their types, and of a function that terminates on all of
//! those. Without that, `f (x) = f (x) + 1` would prove anything.

use super::calls::{Family, OpaqueCall};
use super::{Encoded, Partial, SmtEncoder, SmtValue};
use crate::data::{Expr, FunctionId, VariableId};
use crate::prove::smt::{BoundVar, Smt};

/// The most calls that get axioms in one query.
const MAX_CALLS: usize = 64;

/// With at most so many families, a function has all of them compared. Otherwise one of each pair is the query's own.
const FEW_FAMILIES: usize = 8;

impl SmtEncoder<'_> {
    pub(super) fn add_axioms_of_calls(&mut self) {
        for position in 0..MAX_CALLS {
            let Some(call) = self.calls.opaque.get(position).cloned() else { break };
            (self.calls.generation, self.calls.parent) = (call.generation + 1, Some(call.family));
            // Each unfolding on a collection adds a family, and those are compared in pairs.
            let fuel = if call.inputs.iter().all(SmtValue::has_key) { 2 } else { 1 };
            if call.generation < fuel && self.needs_definition(call.function.id) {
                self.add_axiom(|this| this.unfolding(&call));
            }
            for lemma in self.calls.lemmas {
                self.instantiate(lemma, &call);
            }
        }
        let families = self.calls.families.clone();
        for (position, later) in families.iter().enumerate() {
            let is_kin = |family: &Family| family.function == later.function;
            let are_few = families.iter().filter(|family| is_kin(family)).count() <= FEW_FAMILIES;
            for (number, earlier) in families[..position].iter().enumerate() {
                // A collection is hardly ever equal to the part of it that its unfolding has.
                let may_be_equal = is_kin(earlier) && later.parent != Some(number);
                if may_be_equal
                    && (are_few || earlier.generation == 0)
                    && self.needs_definition(later.function)
                {
                    self.add_axiom(|this| this.congruence(earlier, later));
                }
            }
        }
    }

    /// Adds what `formula` makes, for all values of its variables. If that has no encoding, it is left out.
    pub(super) fn add_axiom(&mut self, formula: impl FnOnce(&mut Self) -> Encoded<Smt>) {
        // An axiom holds outside the scope of the guards that are known here.
        self.known.clear();
        if let Ok(formula) = self.scoped(formula) {
            let premise = self.calls.premise.clone().unwrap_or(Smt::bool(true));
            self.axioms.push(premise.implies(&formula.closed()));
        }
    }

    /// That each of `values` inhabits the type of its variable.
    pub(super) fn are_typed(&mut self, variables: &[VariableId], values: &[SmtValue]) -> Encoded<Smt> {
        let definitions = self.definitions;
        let typed = variables
            .iter()
            .zip(values)
            .map(|(&own, value)| self.is_typed(value, definitions.variable(own).ty));
        Ok(Smt::all(typed.collect::<Encoded<Vec<_>>>()?))
    }

    /// That `measures` are lexicographically smaller with `variables` at `new` than at `old`. The order is well
    /// founded, since the measure that decides is not negative before. One that has an error counts as 0.
    pub fn decreases(
        &mut self,
        measures: &[Expr],
        variables: &[VariableId],
        [new, old]: [&[SmtValue]; 2],
    ) -> Encoded<Smt> {
        measures.iter().try_rfold(Smt::bool(false), |later, measure| {
            let mut at = |values: &[SmtValue]| -> Encoded<Smt> {
                let Partial { value, defined } = self.with(variables, values, |this| this.value(measure))?;
                Ok(defined.then(value.term()))
            };
            let (new, old) = (at(new)?, at(old)?);
            Ok(new.below(&old).and(&old.is_natural()).or(&new.at_most(&old).and(&later)))
        })
    }

    /// Whether `function` terminates, and no lemma has put it in a closed form.
    fn needs_definition(&self, function: FunctionId) -> bool {
        self.calls.function(function).is_some_and(|function| function.measures.is_some())
            && self.calls.lemmas.iter().all(|lemma| lemma.closed_form_of != Some(function))
    }

    fn unfolding(&mut self, call: &OpaqueCall<'_>) -> Encoded<Smt> {
        let body = self.body(call.function, &call.inputs)?;
        Ok(self.are_typed(&call.function.inputs, &call.inputs)?.implies(&self.agree(&call.result, &body)?))
    }

    /// That two families of one function have the same results if they have equal collections.
    fn congruence(&mut self, a: &Family, b: &Family) -> Encoded<Smt> {
        let function = self.calls.function(a.function).expect("only a recursive function has families");
        // Two families over the cells of an array, before and after a step, are compared cell by cell.
        let are_alike = a.context.iter().map(|own| own.sort).eq(b.context.iter().map(|own| own.sort));
        let context = BoundVar::terms(&if are_alike { a.context.clone() } else { self.renamed(&b.context) });
        let (mut pairs, mut same) = (a.collections.iter().zip(&b.collections), Vec::new());
        for &input in &function.inputs {
            let ty = self.definitions.variable(input).ty;
            if !self.blank(ty)?.has_key() {
                let (left, right) = pairs.next().expect("a family has each input that is a collection");
                let right = right.substitute(&b.context, &context);
                same.extend([self.is_typed(left, ty)?, self.is_typed(&right, ty)?]);
                // The axiom that equal sequences have equal bags is of no use in a premise.
                let axioms = self.axioms.len();
                same.push(self.equal(left, &right)?);
                self.axioms.truncate(axioms);
            }
        }
        let other = b.result.substitute(&b.context, &context).substitute(&b.key, &BoundVar::terms(&a.key));
        Ok(Smt::all(same).implies(&self.agree(&a.result, &other)?.for_all(&a.key)))
    }

    /// That both have an error, or else the same value.
    fn agree(&mut self, a: &Partial, b: &Partial) -> Encoded<Smt> {
        Ok(a.defined.equals(&b.defined).and(&a.defined.implies(&self.equal(&a.value, &b.value)?)))
    }
}
