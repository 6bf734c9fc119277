//! The variables of a model during a symbolic run, and the values that a binder gives them.

use super::branch::{Branch, combine};
use super::layout::Layout;
use super::symbolic::Symbolic;
use super::{Flow, Halt};
use crate::cover::linear::Linear;
use crate::data::{
    Among, Binder, Definitions, Evaluator, Expr, ExprKind, FaultKind, Shape, Slot, Type, Value, VariableId,
};
use crate::source::Span;

/// Runs expressions and statements on a state of which only what [`Branch`] assumes is known.
pub struct Machine<'a> {
    pub definitions: &'a Definitions,
    pub layout: &'a Layout,
    pub branch: Branch<'a>,
    /// By variable. A fault is kept like a value, and counts only where it is read.
    variables: Vec<Option<Flow<Symbolic>>>,
    /// Each variable that was bound on this branch, with what it held before.
    trail: Vec<(VariableId, Option<Flow<Symbolic>>)>,
    /// The known ones among the variables, as the ordinary evaluator last needed them.
    slots: Vec<Slot>,
    /// Whether the bounds of some type are not constants, which the ordinary evaluator cannot bind a variable of.
    has_open_types: bool,
    /// How many calls are under way.
    pub depth: usize,
}

/// A value of a binder, and how often it is taken.
pub struct Item {
    pub value: Flow<Symbolic>,
    pub times: Linear,
}

impl Item {
    fn once(value: Symbolic) -> Self {
        Self { value: Ok(value), times: Linear::constant(1) }
    }

    /// Fails unless the item has a known position among the others, as those of an unbounded collection do not.
    pub fn require_order(&self, span: Span) -> Flow<()> {
        let is_single = self.times == Linear::constant(1);
        is_single
            .then_some(())
            .ok_or_else(|| Halt::outside(span, "a pass in order over unboundedly many values"))
    }
}

impl<'a> Machine<'a> {
    /// `fixed` has the values of the parameters that are not in `layout`.
    pub fn new(definitions: &'a Definitions, layout: &'a Layout, fixed: &[(VariableId, Value)]) -> Self {
        let mut variables = vec![None; definitions.variables.len()];
        let stored = layout.variables.iter().map(|(variable, storage)| (variable, Symbolic::of(storage)));
        for (variable, value) in
            stored.chain(fixed.iter().map(|(variable, value)| (variable, Symbolic::Known(value.clone()))))
        {
            variables[variable.index()] = Some(Ok(value));
        }
        Self {
            definitions,
            layout,
            branch: Branch::new(layout),
            slots: vec![Err(FaultKind::Undetermined.at(Span::default())); variables.len()],
            variables,
            trail: Vec::new(),
            has_open_types: definitions.variables.iter().any(|variable| is_open(definitions, variable.ty)),
            depth: 0,
        }
    }

    /// Turns to the next branch, if there is one.
    pub fn advance(&mut self) -> bool {
        self.rewind(0);
        self.branch.advance()
    }

    pub fn get(&self, variable: VariableId, span: Span) -> Flow<Symbolic> {
        self.variables[variable.index()]
            .clone()
            .unwrap_or_else(|| Err(FaultKind::Undetermined.at(span).into()))
    }

    pub fn bind(&mut self, variable: VariableId, value: Flow<Symbolic>) {
        self.trail.push((variable, self.variables[variable.index()].replace(value)));
    }

    /// The variables that have been bound on this branch.
    pub fn bound(&self) -> impl Iterator<Item = VariableId> {
        self.trail.iter().map(|&(variable, _)| variable)
    }

    /// Runs `work`, which assigns no state variable, and then undoes its bindings.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let checkpoint = self.trail.len();
        let result = work(self);
        self.rewind(checkpoint);
        result
    }

    fn rewind(&mut self, checkpoint: usize) {
        for (variable, before) in self.trail.drain(checkpoint..).rev() {
            self.variables[variable.index()] = before;
        }
    }

    /// The value of `expr`, if the ordinary evaluator can tell it from the variables that are known.
    pub fn known(&mut self, expr: &Expr) -> Option<Value> {
        if !self.lend(expr) {
            return None;
        }
        let mut evaluator = Evaluator::new(self.definitions, &self.slots);
        let (value, matched) = (evaluator.value(expr).ok()?, evaluator.locals);
        for (variable, slot) in matched {
            self.bind(variable, slot.map(Symbolic::Known).map_err(Halt::from));
        }
        Some(value)
    }

    /// Fills the slots that `expr` reads. False if the ordinary evaluator must not see it.
    fn lend(&mut self, expr: &Expr) -> bool {
        if self.has_open_types && may_have_binder(expr) {
            return false;
        }
        self.definitions.for_each_read(expr, &mut |variable| {
            let value =
                self.variables[variable.index()].iter().flatten().find_map(|value| self.settled(value));
            self.slots[variable.index()] = value.ok_or(FaultKind::Undetermined.at(expr.span));
        });
        true
    }

    /// The values of `binder`, less some for which the condition surely does not have the wanted truth value.
    pub fn items(&mut self, binder: &Binder, condition: Option<(&Expr, bool)>) -> Flow<Vec<Item>> {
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
            _ if is_open => return Err(Halt::outside(span, "a variable whose type has no fixed size")),
            (Among::All, _) => Among::All,
            (Among::Between(low, high), shape) => {
                let mut constant = |bound: &Expr| {
                    let value = self.operand(bound)?;
                    Flow::Ok(self.settled(&value).map(|value| Expr { kind: ExprKind::Constant(value), span }))
                };
                match (constant(low)?, constant(high)?) {
                    (Some(low), Some(high)) => Among::Between(low, high),
                    (Some(Expr { kind: ExprKind::Constant(Value::Int(0..)), .. }), None)
                        if shape.is_none() =>
                    {
                        return self.between(ty, low, high, span);
                    }
                    _ => return Err(Halt::outside(span, "a range that depends on a counter")),
                }
            }
        };
        let condition = condition.filter(|(condition, _)| self.lend(condition));
        let values = Evaluator::new(definitions, &self.slots).values(&Binder { among, ..*binder }, condition);
        let values =
            values.map_err(|_| Halt::outside(span, "a variable with unboundedly many values to try"))?;
        Ok(values.into_iter().map(Symbolic::Known).map(Item::once).collect())
    }

    fn elements(&mut self, collection: &Expr) -> Flow<Vec<Item>> {
        Ok(match self.operand(collection)? {
            listed @ (Symbolic::Known(_) | Symbolic::Parts(..)) => {
                self.parts(listed, collection.span)?.1.into_iter().map(Item::once).collect()
            }
            unbounded => (self.counts(unbounded, collection.span)?.into_iter())
                .map(|(value, times)| Item { value: Ok(Symbolic::Known(value)), times })
                .collect(),
        })
    }

    /// The values of `base` from `low` to `high`.
    fn between(&mut self, base: Type, low: &Expr, high: &Expr, span: Span) -> Flow<Vec<Item>> {
        let (mut low, high) = (self.sum(low)?, self.sum(high)?);
        if base == Type::Nat && !self.branch.is_natural(&low, span)? {
            low = Linear::constant(0);
        }
        self.anonymous(combine([(1, &high), (-1, &low)], span)?.plus(1), span)
    }

    /// So many values as one item, which can be counted and not read.
    fn anonymous(&mut self, times: Linear, span: Span) -> Flow<Vec<Item>> {
        let value = Err(Halt::outside(span, "a variable with unboundedly many values that are told apart"));
        Ok(if self.branch.is_natural(&times, span)? { vec![Item { value, times }] } else { Vec::new() })
    }

    /// Gives `binder` any one of its values.
    pub fn pick(&mut self, binder: &Binder, condition: &Expr) -> Flow<()> {
        let mut items = self.items(binder, Some((condition, true)))?;
        let item = items.swap_remove(self.branch.choose(items.len())?);
        self.bind(binder.variable, item.value);
        self.branch.require(&item.times.plus(-1), binder.span)
    }
}

/// Whether some bound in `ty` is not a constant.
fn is_open(definitions: &Definitions, ty: Type) -> bool {
    let is_open = |part| is_open(definitions, part);
    match definitions.shape(ty) {
        None => false,
        Some(Shape::Range { .. } | Shape::Opaque { .. }) => definitions.bounds(ty).is_none(),
        Some(Shape::Variant(forms)) => {
            forms.iter().flat_map(|form| &form.fields).any(|field| is_open(field.ty))
        }
        Some(&Shape::Array { index, element }) => is_open(index) || is_open(element),
        Some(&(Shape::Bag(element) | Shape::Seq { element, .. })) => is_open(element),
    }
}

fn may_have_binder(expr: &Expr) -> bool {
    let mut found =
        matches!(expr.kind, ExprKind::Quantify(..) | ExprKind::Comprehension(..) | ExprKind::Call(..));
    expr.for_each_operand(&mut |operand| found = found || may_have_binder(operand));
    found
}
