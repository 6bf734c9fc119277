//! The symbolic value of an expression.

use super::branch::combine;
use super::machine::{Item, Machine};
use super::symbolic::{Counts, Queue, Symbolic, add};
use super::{Flow, Halt};
use crate::cover::linear::Linear;
use crate::data::{
    Binder, Comprehension, Evaluator, Expr, ExprKind, FaultKind, Function, Quantifier, Shape, Type, Value,
};
use crate::source::Span;
use crate::stack::with_room;

/// A recursion that goes deeper than this on unknown values is taken to have no end.
const MAX_DEPTH: usize = 200;

pub fn constant(value: Value, span: Span) -> Expr {
    Expr { kind: ExprKind::Constant(value), span }
}

impl Machine<'_> {
    pub fn value(&mut self, expr: &Expr) -> Flow<Symbolic> {
        match expr.kind {
            ExprKind::Variable(variable) => self.get(variable, expr.span),
            _ => self
                .known(expr)
                .map_or_else(|| with_room(|| self.unknown(expr)), |value| Ok(Symbolic::Known(value))),
        }
    }

    /// The [resolved](Self::resolved) value of `expr`.
    pub fn operand(&mut self, expr: &Expr) -> Flow<Symbolic> {
        self.value(expr).and_then(|value| self.resolved(value))
    }

    /// The value of a numeric expression.
    pub fn sum(&mut self, expr: &Expr) -> Flow<Linear> {
        self.value(expr).and_then(|value| self.number(value, expr.span))
    }

    /// The value of an expression that must not depend on anything unbounded.
    pub fn finite(&mut self, expr: &Expr) -> Flow<Value> {
        self.value(expr).and_then(|value| self.force(value, expr.span))
    }

    fn unknown(&mut self, expr: &Expr) -> Flow<Symbolic> {
        let (definitions, span) = (self.definitions, expr.span);
        match &expr.kind {
            ExprKind::Constant(_) | ExprKind::Variable(_) => self.value(expr),
            ExprKind::If(_) | ExprKind::Let(..) | ExprKind::Call(..) => self.inside(expr, |this, body| {
                let value = this.value(body)?;
                let ExprKind::Call(function, _) = expr.kind else { return Ok(value) };
                this.conform(value, definitions.function(function).result, body.span)
            }),
            ExprKind::Apply(function, operands) if !super::condition::is_test(*function) => {
                let operands = operands.iter().map(|operand| self.operand(operand)).collect::<Flow<_>>()?;
                self.apply(*function, operands, definitions.base(definitions.type_of(expr)), span)
            }
            ExprKind::Quantify(Quantifier::Count | Quantifier::Sum, binder, body) => {
                Ok(Symbolic::Number(definitions.type_of(expr), self.total(binder, body)?))
            }
            ExprKind::Apply(..) | ExprKind::Is(..) | ExprKind::Quantify(..) => {
                Ok(Symbolic::Known(Value::Bool(self.truth(expr)?)))
            }
            ExprKind::Cast(operand, ty) => {
                self.operand(operand).and_then(|value| self.cast(value, *ty, span))
            }
            ExprKind::Construct(ty, tag, fields) => {
                let fields = fields.iter().map(|field| self.value(field)).collect::<Flow<_>>()?;
                self.conform(Symbolic::Parts(*ty, *tag, fields), *ty, span)
            }
            ExprKind::Collection(ty, elements) => {
                let once = |element| Ok(Item { value: Ok(self.value(element)?), times: Linear::constant(1) });
                let items = elements.iter().map(once).collect::<Flow<_>>()?;
                self.collect(*ty, items, span)
            }
            ExprKind::Comprehension(ty, rule) => {
                self.comprehension(rule).and_then(|items| self.collect(*ty, items, span))
            }
            ExprKind::Index(ty, operands) if matches!(definitions.shape(*ty), Some(Shape::Seq { .. })) => {
                let mut queue = self.value(&operands[0]).and_then(|value| self.queue(value, span))?;
                let position = self.finite(&operands[1])?.number().filter(|&position| position >= 0);
                for _ in 0..position.ok_or(FaultKind::NoElement.at(span))? {
                    self.head(&mut queue, span)?;
                }
                self.head(&mut queue, span).map(Symbolic::Known)
            }
            ExprKind::Index(..) | ExprKind::Field(..) => {
                let (_, mut parts, position) = self.select(expr)?;
                Ok(parts.swap_remove(position))
            }
            ExprKind::Unmatched(_) => Err(FaultKind::Unmatched.at(span).into()),
        }
    }

    /// Hands `work` what an `if`, a `let` or a call comes down to.
    pub fn inside<T>(&mut self, expr: &Expr, work: impl FnOnce(&mut Self, &Expr) -> Flow<T>) -> Flow<T> {
        match &expr.kind {
            ExprKind::If(parts) => {
                let branch = if self.truth(&parts[0])? { 1 } else { 2 };
                work(self, &parts[branch])
            }
            ExprKind::Let(binding, body) => {
                let value = self.value(&binding.value);
                if let Err(halt @ (Halt::Impossible | Halt::Outside(..))) = value {
                    return Err(halt);
                }
                self.bind(binding.variable, value);
                work(self, body)
            }
            ExprKind::Call(..) if self.depth == MAX_DEPTH => {
                Err(Halt::outside(expr.span, "a recursion on an unbounded value"))
            }
            ExprKind::Call(function, arguments) => {
                let (definitions, function) = (self.definitions, self.definitions.function(*function));
                let mut values = Vec::new();
                for (&parameter, argument) in function.parameters.iter().zip(arguments) {
                    let value = self.value(argument)?;
                    values.push((
                        parameter,
                        self.conform(value, definitions.variable(parameter).ty, argument.span)?,
                    ));
                }
                self.depth += 1;
                let result = self.scoped(|this| {
                    values.into_iter().for_each(|(parameter, value)| this.bind(parameter, Ok(value)));
                    work(this, &function.body)
                });
                self.depth -= 1;
                result
            }
            _ => unreachable!("nothing else has an inside"),
        }
    }

    /// The [parts](Self::parts) of the array or the record of a selection, and which one is selected.
    pub fn select(&mut self, selection: &Expr) -> Flow<(u32, Vec<Symbolic>, usize)> {
        let (definitions, span) = (self.definitions, selection.span);
        let (tag, parts) = self.value(whole(selection).1).and_then(|whole| self.parts(whole, span))?;
        let position = match (&selection.kind, definitions.shape(whole(selection).0)) {
            (ExprKind::Field(ty, _, name), _) => definitions.constructors(*ty)[tag as usize]
                .position(name)
                .ok_or(FaultKind::NoField.at(span))?,
            (ExprKind::Index(_, operands), Some(&Shape::Array { index, .. })) => {
                let position = definitions.ordinal(index, &self.finite(&operands[1])?);
                position.map_err(|kind| kind.at(operands[1].span))? as usize
            }
            _ => return Err(Halt::outside(span, "an assignment to an element of a sequence")),
        };
        if position < parts.len() {
            Ok((tag, parts, position))
        } else {
            Err(FaultKind::WrongLength.at(span).into())
        }
    }

    /// Evaluates an operation on constants.
    pub fn concrete(&self, kind: ExprKind, span: Span) -> Flow<Value> {
        Ok(Evaluator::new(self.definitions, &[]).value(&Expr { kind, span })?)
    }

    /// `function` on operands that must not depend on anything unbounded.
    pub fn apply_to_finite(
        &mut self,
        function: Function,
        operands: Vec<Symbolic>,
        span: Span,
    ) -> Flow<Value> {
        let operands = operands.into_iter().map(|operand| Ok(constant(self.force(operand, span)?, span)));
        let operands = operands.collect::<Flow<_>>()?;
        self.concrete(ExprKind::Apply(function, operands), span)
    }

    fn apply(
        &mut self,
        function: Function,
        mut operands: Vec<Symbolic>,
        ty: Type,
        span: Span,
    ) -> Flow<Symbolic> {
        use Function::{
            Add, Append, Count, Diff, Head, Inter, Max, Min, Multiply, Negate, Size, Subtract, Succ, Tail,
            Union,
        };
        let is_known = operands.iter().all(|operand| matches!(operand, Symbolic::Known(_)));
        let mut next = || operands.remove(0);
        Ok(match function {
            Add | Subtract | Multiply | Negate | Succ | Min | Max if !is_known => {
                let sums = operands
                    .into_iter()
                    .map(|operand| self.number(operand, span))
                    .collect::<Flow<Vec<_>>>()?;
                let sum = self.arithmetic(function, &sums, span)?;
                if function == Subtract { self.typed(sum, ty, span)? } else { Symbolic::Number(ty, sum) }
            }
            Size if !is_known => Symbolic::Number(ty, self.size(next(), span)?),
            Count if !is_known => {
                let value = self.force(next(), span)?;
                Symbolic::Number(ty, self.counts(next(), span)?.remove(&value).unwrap_or_default())
            }
            Union | Inter | Diff if !is_known => {
                let (left, right) = (self.counts(next(), span)?, self.counts(next(), span)?);
                Symbolic::Bag(self.on_bags(function, left, right, span)?)
            }
            Append => Symbolic::Queue(self.queue(next(), span)?.append(self.queue(next(), span)?, span)?),
            Head | Tail => {
                let mut queue = self.queue(next(), span)?;
                let head = self.head(&mut queue, span)?;
                if function == Head { Symbolic::Known(head) } else { Symbolic::Queue(queue) }
            }
            _ => Symbolic::Known(self.apply_to_finite(function, operands, span)?),
        })
    }

    fn head(&mut self, queue: &mut Queue, span: Span) -> Flow<Value> {
        if queue.middle.is_some_and(|(_, gone)| gone > MAX_DEPTH) {
            return Err(Halt::outside(span, "a look so far into a channel"));
        }
        Ok(self.pop(queue)?.ok_or(FaultKind::NoElement.at(span))?)
    }

    pub fn size(&mut self, collection: Symbolic, span: Span) -> Flow<Linear> {
        match collection {
            Symbolic::Parts(_, _, parts) => Ok(Linear::constant(parts.len() as i64)),
            other => combine(self.counts(other, span)?.values().map(|count| (1, count)), span),
        }
    }

    fn arithmetic(&mut self, function: Function, operands: &[Linear], span: Span) -> Flow<Linear> {
        match (function, operands) {
            (Function::Negate, [a]) => combine([(-1, a)], span),
            (_, [a]) => combine([(1, a), (1, &Linear::constant(1))], span),
            (Function::Add, [a, b]) => combine([(1, a), (1, b)], span),
            (Function::Subtract, [a, b]) => combine([(1, a), (-1, b)], span),
            (Function::Multiply, [a, b]) => product(a, b, span),
            (_, [a, b]) => {
                let is_first_greater = self.branch.is_natural(&combine([(1, a), (-1, b)], span)?, span)?;
                Ok(if is_first_greater == (function == Function::Max) { a } else { b }.clone())
            }
            _ => unreachable!("arithmetic has one operand or two"),
        }
    }

    /// `sum` as an `int`, or as a `nat` on the branch where it is one.
    fn typed(&mut self, sum: Linear, ty: Type, span: Span) -> Flow<Symbolic> {
        if ty == Type::Nat && !self.branch.is_natural(&sum, span)? {
            return Err(FaultKind::Underflow.at(span).into());
        }
        Ok(Symbolic::Number(ty, sum))
    }

    fn on_bags(&mut self, function: Function, mut left: Counts, right: Counts, span: Span) -> Flow<Counts> {
        if function == Function::Inter {
            left.retain(|value, _| right.contains_key(value));
        }
        for (value, other) in right {
            if function == Function::Union {
                add(&mut left, value, &other, span)?;
            } else if let Some(count) = left.get_mut(&value) {
                let common = self.arithmetic(Function::Min, &[count.clone(), other], span)?;
                *count = if function == Function::Inter {
                    common
                } else {
                    combine([(1, &*count), (-1, &common)], span)?
                };
            }
        }
        Ok(left)
    }

    fn cast(&mut self, value: Symbolic, ty: Type, span: Span) -> Flow<Symbolic> {
        match (value, self.definitions.shape(ty)) {
            (Symbolic::Number(_, sum), None) if ty != Type::Real => self.typed(sum, ty, span),
            (collection, Some(Shape::Bag(_))) => {
                let counts = self.counts(collection, span)?;
                self.conform(Symbolic::Bag(counts), ty, span)
            }
            (other, _) => {
                let operand = constant(self.force(other, span)?, span);
                self.concrete(ExprKind::Cast(Box::new(operand), ty), span).map(Symbolic::Known)
            }
        }
    }

    /// What `work` makes of each value of `binder`, and how often that is taken.
    fn map<T>(
        &mut self,
        binder: &Binder,
        filter: Option<&Expr>,
        mut work: impl FnMut(&mut Self) -> Flow<T>,
    ) -> Flow<Vec<(T, Linear)>> {
        let mut results = Vec::new();
        for Item { value, times } in self.items(binder, filter.map(|filter| (filter, true)))? {
            self.bind(binder.variable, value);
            let is_kept = filter.map_or(Ok(true), |filter| self.truth(filter));
            match is_kept.and_then(|is_kept| is_kept.then(|| work(self)).transpose()) {
                Ok(result) => results.extend(result.map(|result| (result, times))),
                Err(halt) => self.unless_absent(&times, halt, binder.span)?,
            }
        }
        Ok(results)
    }

    /// How often a `bool` body is true, or the total of a numeric one.
    fn total(&mut self, binder: &Binder, body: &Expr) -> Flow<Linear> {
        let terms = match self.definitions.type_of(body) {
            Type::Bool => self.map(binder, Some(body), |_| Ok(Linear::constant(1)))?,
            _ => self.map(binder, None, |this| this.sum(body))?,
        };
        let products =
            terms.iter().map(|(term, times)| product(term, times, body.span)).collect::<Flow<Vec<_>>>()?;
        combine(products.iter().map(|product| (1, product)), body.span)
    }

    fn comprehension(&mut self, rule: &Comprehension) -> Flow<Vec<Item>> {
        let elements = self.map(&rule.binder, rule.filter.as_ref(), |this| this.value(&rule.element))?;
        Ok(elements.into_iter().map(|(value, times)| Item { value: Ok(value), times }).collect())
    }

    fn collect(&mut self, ty: Type, items: Vec<Item>, span: Span) -> Flow<Symbolic> {
        if let Some(Shape::Bag(_)) = self.definitions.shape(ty) {
            let mut counts = Counts::new();
            for Item { value, times } in items {
                add(&mut counts, self.force(value?, span)?, &times, span)?;
            }
            return Ok(Symbolic::Bag(counts));
        }
        let parts = items.into_iter().map(|item| item.require_order(span).and(item.value));
        let parts: Vec<_> = parts.collect::<Flow<_>>()?;
        match self.definitions.shape(ty) {
            Some(&Shape::Array { index, .. })
                if self.definitions.cardinality(index) != Some(parts.len() as u64) =>
            {
                Err(FaultKind::WrongLength.at(span).into())
            }
            Some(Shape::Array { .. }) => Ok(Symbolic::Parts(ty, 0, parts)),
            _ => self.force(Symbolic::Parts(ty, 0, parts), span).map(Symbolic::Known),
        }
    }
}

/// What an `Index` or a `Field` selects from, and its type.
pub fn whole(selection: &Expr) -> (Type, &Expr) {
    match &selection.kind {
        ExprKind::Index(ty, operands) => (*ty, &operands[0]),
        ExprKind::Field(ty, whole, _) => (*ty, whole),
        _ => unreachable!("only an index or a field selects"),
    }
}

fn product(a: &Linear, b: &Linear, span: Span) -> Flow<Linear> {
    let scaled = a.as_constant().map(|factor| (factor, b)).or(b.as_constant().map(|factor| (factor, a)));
    combine([scaled.ok_or_else(|| Halt::outside(span, "a product of two counters"))?], span)
}
