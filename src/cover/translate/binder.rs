//! The values that a binder runs through, and the totals and collections that are made of them.

use super::branch::combine;
use super::executor::{Executor, is_open};
use super::operation::product;
use super::symbolic::{Counts, SymValue, add};
use super::{Exec, ExecError};
use crate::base::source::Span;
use crate::base::stack::with_room;
use crate::cover::linear::Linear;
use crate::data::{Among, Binder, Comprehension, EvalErrorKind, Expr, ExprKind, Shape, Type, Value};

/// A value of a binder, and how often it is taken.
pub struct BinderItem {
    pub value: Exec<SymValue>,
    pub times: Linear,
}

impl BinderItem {
    pub fn once(value: SymValue) -> Self {
        Self { value: Ok(value), times: Linear::constant(1) }
    }

    /// Fails unless the item occurs exactly once. The elements of an unbounded collection have no known
    /// order.
    pub fn require_order(&self, span: Span) -> Exec<()> {
        let is_single = self.times == Linear::constant(1);
        is_single
            .then_some(())
            .ok_or_else(|| ExecError::unsupported(span, "a pass in order over unboundedly many values"))
    }
}

impl Executor<'_> {
    /// The values of `binder`, less some for which the condition surely does not have the wanted truth value.
    pub fn items(&mut self, binder: &Binder, condition: Option<(&Expr, bool)>) -> Exec<Vec<BinderItem>> {
        let (definitions, span) = (self.definitions, binder.span);
        let ty = definitions.variable(binder.variable).ty;
        let is_open = is_open(definitions, ty);
        let among = match (&binder.among, definitions.shape(ty)) {
            (Among::Elements(collection), _) => return self.elements(collection),
            (Among::All, Some(Shape::Range { base, low, high })) if is_open => {
                return self.between(*base, low, high, span);
            }
            (Among::All, Some(Shape::Opaque { size })) if is_open => {
                return self.sum(size).and_then(|size| self.anonymous(size, span));
            }
            _ if is_open => {
                return Err(ExecError::unsupported(span, "a variable whose type has no fixed size"));
            }
            (Among::All, _) => Among::All,
            (Among::Between(low, high), shape) => {
                let mut settled = |bound: &Expr| {
                    let value = self.operand(bound)?;
                    Exec::Ok(self.settled(&value).map(|value| Expr::constant(value, span)))
                };
                match (settled(low)?, settled(high)?) {
                    (Some(low), Some(high)) => Among::Between(low, high),
                    (Some(Expr { kind: ExprKind::Constant(Value::Int(0..)), .. }), None)
                        if shape.is_none() =>
                    {
                        return self.between(ty, low, high, span);
                    }
                    _ => return Err(ExecError::unsupported(span, "a range that depends on a counter")),
                }
            }
        };
        let condition = condition.filter(|(condition, _)| self.load_slots(condition));
        let values = self.evaluator().values(&Binder { among, ..*binder }, condition);
        let values = values
            .map_err(|_| ExecError::unsupported(span, "a variable with unboundedly many values to try"))?;
        Ok(values.into_iter().map(SymValue::Known).map(BinderItem::once).collect())
    }

    fn elements(&mut self, collection: &Expr) -> Exec<Vec<BinderItem>> {
        Ok(match self.operand(collection)? {
            listed @ (SymValue::Known(_) | SymValue::Parts(..)) => {
                self.parts(listed, collection.span)?.1.into_iter().map(BinderItem::once).collect()
            }
            unbounded => (self.counts(unbounded, collection.span)?.into_iter())
                .map(|(value, times)| BinderItem { value: Ok(SymValue::Known(value)), times })
                .collect(),
        })
    }

    /// The values of `base` from `low` to `high`.
    fn between(&mut self, base: Type, low: &Expr, high: &Expr, span: Span) -> Exec<Vec<BinderItem>> {
        let (mut low, high) = (self.sum(low)?, self.sum(high)?);
        if base == Type::Nat && !self.branch.is_natural(&low, span)? {
            low = Linear::constant(0);
        }
        self.anonymous(combine([(1, &high), (-1, &low)], span)?.plus(1), span)
    }

    /// One item that stands for `times` values. They can be counted, but reading one is unsupported.
    fn anonymous(&mut self, times: Linear, span: Span) -> Exec<Vec<BinderItem>> {
        let value =
            Err(ExecError::unsupported(span, "a variable with unboundedly many values that are told apart"));
        Ok(if self.branch.is_natural(&times, span)? { vec![BinderItem { value, times }] } else { Vec::new() })
    }

    /// Gives `binder` any one of its values.
    pub fn pick(&mut self, binder: &Binder, condition: &Expr) -> Exec<()> {
        if let Some(domain) = self.domain(binder)? {
            return self.pick_process(binder, &domain);
        }
        let mut items = self.items(binder, Some((condition, true)))?;
        let item = items.swap_remove(self.branch.choose(items.len())?);
        self.bind(binder.variable, item.value);
        self.branch.require(&item.times.plus(-1), binder.span)
    }

    /// What `work` makes of each value of `binder`, and how often that is taken.
    fn map<T>(
        &mut self,
        binder: &Binder,
        filter: Option<&Expr>,
        mut work: impl FnMut(&mut Self) -> Exec<T>,
    ) -> Exec<Vec<(T, Linear)>> {
        if let Some(domain) = self.domain(binder)? {
            return self.map_processes((binder, &domain), filter, work);
        }
        let mut results = Vec::new();
        for BinderItem { value, times } in self.items(binder, filter.map(|filter| (filter, true)))? {
            self.bind(binder.variable, value);
            let is_kept = filter.map_or(Ok(true), |filter| self.truth(filter));
            match is_kept.and_then(|is_kept| is_kept.then(|| work(self)).transpose()) {
                Ok(result) => results.extend(result.map(|result| (result, times))),
                Err(error) => self.unless_absent(&times, error, binder.span)?,
            }
        }
        Ok(results)
    }

    /// How often a `bool` body is true, or the total of a numeric one.
    pub fn total(&mut self, binder: &Binder, body: &Expr) -> Exec<Linear> {
        let terms = match self.definitions.type_of(body) {
            Type::Bool => self.map(binder, Some(body), |_| Ok(Linear::constant(1)))?,
            _ => self.map(binder, None, |this| this.sum(body))?,
        };
        let products =
            terms.iter().map(|(term, times)| product(term, times, body.span)).collect::<Exec<Vec<_>>>()?;
        combine(products.iter().map(|product| (1, product)), body.span)
    }

    /// The elements for all values of the binders from `depth` on.
    pub fn comprehension(&mut self, rule: &Comprehension, depth: usize) -> Exec<Vec<BinderItem>> {
        let (binder, filter) = rule.level(depth);
        let groups = self.map(binder, filter, |this| match rule.is_last(depth) {
            true => Ok(vec![BinderItem::once(this.value(&rule.element)?)]),
            false => with_room(|| this.comprehension(rule, depth + 1)),
        })?;
        let mut items = Vec::new();
        for (group, outer) in groups {
            for BinderItem { value, times } in group {
                items.push(BinderItem { value, times: product(&times, &outer, binder.span)? });
            }
        }
        Ok(items)
    }

    pub fn collect(&mut self, ty: Type, items: Vec<BinderItem>, span: Span) -> Exec<SymValue> {
        if let Some(Shape::Bag(_)) = self.definitions.shape(ty) {
            let mut counts = Counts::new();
            for BinderItem { value, times } in items {
                add(&mut counts, self.force(value?, span)?, &times, span)?;
            }
            return Ok(SymValue::Bag(counts));
        }
        let parts = items.into_iter().map(|item| item.require_order(span).and(item.value));
        let parts: Vec<_> = parts.collect::<Exec<_>>()?;
        match self.definitions.shape(ty) {
            Some(&Shape::Array { index, .. })
                if self.definitions.cardinality(index) != Some(parts.len() as u64) =>
            {
                Err(EvalErrorKind::WrongLength.at(span).into())
            }
            Some(Shape::Array { .. }) => Ok(SymValue::Parts(ty, 0, parts)),
            _ => self.force(SymValue::Parts(ty, 0, parts), span).map(SymValue::Known),
        }
    }
}
