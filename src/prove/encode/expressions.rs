//! The value of an expression, and when it has one.

use super::symbolic::is_position;
use super::{Encoded, Partial, SmtEncoder, SmtValue};
use crate::base::stack::with_room;
use crate::data::{Binder, Expr, ExprKind, Function, Quantifier, Shape, Type, Value};
use crate::prove::smt::Smt;

impl SmtEncoder<'_> {
    /// The value of a numeric expression, whatever its errors.
    pub fn number(&mut self, expr: &Expr) -> Encoded<Smt> {
        Ok(self.value(expr)?.value.term().clone())
    }

    pub fn value(&mut self, expr: &Expr) -> Encoded<Partial> {
        self.span = expr.span;
        let result = with_room(|| self.compute(expr))?;
        self.span = expr.span;
        self.spend(result.value.size().max(result.defined.size()))?;
        Ok(result)
    }

    /// The value of `expr`, which is an error unless it fits `ty`.
    pub fn value_in(&mut self, expr: &Expr, ty: Type) -> Encoded<Partial> {
        let Partial { value, defined } = self.value(expr)?;
        Ok(Partial { defined: defined.and(&self.fits(&value, ty)?), value })
    }

    /// The values of `operands` in their types, and that all are defined.
    pub(super) fn values<'e>(
        &mut self,
        operands: impl Iterator<Item = (&'e Expr, Option<Type>)>,
    ) -> Encoded<(Vec<SmtValue>, Smt)> {
        let (span, mut values, mut defined) = (self.span, Vec::new(), Vec::new());
        for (operand, ty) in operands {
            let result = self.only_if(Smt::all(defined.clone()), |this| match ty {
                Some(ty) => this.value_in(operand, ty),
                None => this.value(operand),
            })?;
            values.push(result.value);
            defined.push(result.defined);
        }
        self.span = span;
        Ok((values, Smt::all(defined)))
    }

    fn compute(&mut self, expr: &Expr) -> Encoded<Partial> {
        use Function::{And, Implies, Not, Or};
        let definitions = self.definitions;
        let provided =
            |result: Partial, defined: &Smt| Partial { defined: defined.and(&result.defined), ..result };
        Ok(match &expr.kind {
            ExprKind::Constant(Value::Bool(truth)) => SmtValue::from(Smt::bool(*truth)).into(),
            ExprKind::Constant(value) => {
                let number = value.number().ok_or_else(|| self.unsupported("values of this type"))?;
                SmtValue::from(Smt::int(number)).into()
            }
            ExprKind::Variable(variable) => self.lookup(*variable)?.clone(),
            ExprKind::Apply(Not | And | Or | Implies, _)
            | ExprKind::Quantify(Quantifier::Forall | Quantifier::Exists, ..) => {
                let truth = self.truth(expr)?;
                Partial { defined: truth.defined(), value: truth.holds.into() }
            }
            ExprKind::Apply(function, operands) => {
                let (values, defined) = self.values(operands.iter().map(|operand| (operand, None)))?;
                provided(self.operate(*function, &values, definitions.type_of(expr))?, &defined)
            }
            ExprKind::Cast(operand, ty) => self.cast(operand, *ty)?,
            ExprKind::Call(function, arguments) => {
                let ty = definitions.function(*function).result;
                let (result, defined) = self.call(
                    *function,
                    arguments,
                    expr,
                    |this, body| this.value_in(body, ty),
                    |result| result,
                )?;
                provided(result, &defined)
            }
            ExprKind::Construct(ty, tag, arguments) => {
                let fields =
                    definitions.constructors(*ty)[*tag as usize].fields.iter().map(|field| Some(field.ty));
                let (fields, defined) = self.values(arguments.iter().zip(fields))?;
                let SmtValue::Variant { mut forms, .. } = self.blank(*ty)? else {
                    unreachable!("it has constructors")
                };
                forms[*tag as usize] = fields;
                Partial { value: SmtValue::Variant { tag: Smt::int(*tag), forms }, defined }
            }
            ExprKind::Collection(ty, elements) => {
                let (elements, defined) = self.values(elements.iter().map(|element| (element, None)))?;
                provided(self.listed(*ty, &elements)?, &defined)
            }
            ExprKind::Comprehension(ty, rule) => self.scoped(|this| this.comprehension(*ty, rule))?,
            ExprKind::Index(ty, parts) => {
                let (values, defined) = self.values(parts.iter().map(|part| (part, None)))?;
                provided(self.cell(*ty, &values[0], &values[1])?, &defined)
            }
            ExprKind::Field(ty, whole, name) => {
                let whole = self.value(whole)?;
                provided(self.field(*ty, &whole.value, name)?, &whole.defined)
            }
            ExprKind::If(parts) => self.conditional(parts)?,
            ExprKind::Let(binding, body) => self.scoped(|this| {
                let value = this.value(&binding.value)?;
                this.bind(binding.variable, value);
                this.value(body)
            })?,
            ExprKind::Is(subject, pattern) => self.is(subject, pattern)?,
            ExprKind::Quantify(Quantifier::Count | Quantifier::Sum, binder, body) => {
                self.scoped(|this| this.add_up(binder, body))?
            }
            ExprKind::Unmatched(ty) => Partial { value: self.blank(*ty)?, defined: Smt::bool(false) },
        })
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3]) -> Encoded<Partial> {
        let condition = self.truth(condition)?;
        let holds = &condition.holds;
        let Partial { value, defined } = if holds.is(true) || holds.is(false) {
            self.value(if holds.is(true) { then } else { otherwise })?
        } else {
            let then = self.only_if(holds.clone(), |this| this.value(then))?;
            let otherwise = self.only_if(condition.fails(), |this| this.value(otherwise))?;
            let defined = holds.choose(&then.defined, &otherwise.defined);
            Partial { value: self.merge(holds, &then.value, &otherwise.value)?, defined }
        };
        Ok(Partial { value, defined: condition.defined().and(&defined) })
    }

    fn cast(&mut self, operand: &Expr, ty: Type) -> Encoded<Partial> {
        let definitions = self.definitions;
        let Partial { mut value, mut defined } = self.value(operand)?;
        self.blank(ty)?;
        if let Some(&Shape::Bag(element)) = definitions.shape(ty) {
            value = SmtValue::Bag(self.as_bag(&value, element)?);
        } else if let Some(&Shape::Set(element)) = definitions.shape(ty) {
            let bag = self.as_bag(&value, element)?;
            value = SmtValue::Bag(self.recounted(&bag, |key| bag.count(key).is_positive().indicator())?);
        } else if (definitions.base(definitions.type_of(operand)), definitions.base(ty))
            == (Type::Int, Type::Nat)
        {
            defined = defined.and(&value.term().is_natural());
        }
        Ok(Partial { defined: defined.and(&self.fits(&value, ty)?), value })
    }

    /// `whole[index]`, where `ty` is the type of `whole`.
    fn cell(&mut self, ty: Type, whole: &SmtValue, index: &SmtValue) -> Encoded<Partial> {
        let (cells, defined) = match (whole, self.definitions.shape(ty)) {
            (SmtValue::Array { index: own, cells }, Some(&Shape::Array { index: indices, .. })) => {
                self.require_same_indices(*own, indices)?;
                (cells, self.fits(index, indices)?)
            }
            (SmtValue::Seq { length, cells, .. }, _) => (cells, is_position(index.term(), length)),
            _ => unreachable!("only arrays and sequences have cells"),
        };
        Ok(Partial { value: cells.at(&index.key()), defined })
    }

    /// `whole.name`, where `ty` is the type of `whole`.
    fn field(&mut self, ty: Type, whole: &SmtValue, name: &str) -> Encoded<Partial> {
        let SmtValue::Variant { tag, forms } = whole else { unreachable!("only variants have fields") };
        let (mut value, mut having) = (None, Vec::new());
        for (position, (fields, form)) in (0..).zip(forms.iter().zip(self.definitions.constructors(ty))) {
            let Some(field) = form.position(name).map(|at| &fields[at]) else { continue };
            let chosen = tag.equals(&Smt::int(position));
            value = Some(self.merge(&chosen, field, value.as_ref().unwrap_or(field))?);
            having.push(chosen);
        }
        let defined = if having.len() == forms.len() { Smt::bool(true) } else { Smt::any(having) };
        Ok(Partial { value: value.expect("some constructor has the field"), defined })
    }

    /// `count` or `sum`.
    fn add_up(&mut self, binder: &Binder, body: &Expr) -> Encoded<Partial> {
        let (domain, term) = (self.open(binder)?, self.value(body)?);
        self.span = binder.span;
        let number = term.value.term();
        let total = match self.definitions.base(self.definitions.type_of(body)) {
            Type::Bool => self.total(&domain, &number.then(&Smt::int(1)))?,
            Type::Nat => self.total(&domain, &number.clamped())?,
            _ => self
                .total(&domain, &number.clamped())?
                .minus(&self.total(&domain, &number.negated().clamped())?),
        };
        Ok(Partial { value: total.into(), defined: domain.defined.and(&domain.all(&term.defined)) })
    }
}
