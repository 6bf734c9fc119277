//! Expressions, with the interpreter's rules on which run-time errors count.

use super::symbolic::is_position;
use super::{Encoded, Encoder, Partial, Symbolic};
use crate::data::{Binder, Expr, ExprKind, Function, FunctionId, Pattern, Quantifier, Shape, Type, Value};
use crate::prove::smt::Term;
use crate::stack::with_room;

/// How deep calls are unfolded. A recursion ends sooner only where its conditions are constant.
const MAX_UNFOLDING: usize = 24;

/// The result of a condition. With a run-time error it neither holds nor fails.
#[derive(Clone)]
pub struct Truth {
    pub holds: Term,
    /// Absent if there can be no error.
    fails: Option<Term>,
}

impl Truth {
    fn new(holds: Term) -> Self {
        Self { holds, fails: None }
    }

    pub fn fails(&self) -> Term {
        self.fails.clone().unwrap_or_else(|| self.holds.not())
    }

    pub fn defined(&self) -> Term {
        self.fails.as_ref().map_or(Term::bool(true), |fails| self.holds.or(fails))
    }

    fn not(&self) -> Self {
        Self { holds: self.fails(), fails: self.fails.as_ref().map(|_| self.holds.clone()) }
    }

    /// The same, but an error unless `defined` holds.
    fn provided(self, defined: &Term) -> Self {
        if defined.is(true) {
            self
        } else {
            Self { holds: defined.and(&self.holds), fails: Some(defined.and(&self.fails())) }
        }
    }

    /// One operand that fails hides the errors of the others.
    fn all(operands: &[Self]) -> Self {
        let partial = operands.iter().any(|operand| operand.fails.is_some());
        let holds = Term::all(operands.iter().map(|operand| operand.holds.clone()));
        Self { holds, fails: partial.then(|| Term::any(operands.iter().map(Self::fails))) }
    }
}

impl Encoder<'_> {
    /// That `condition` is true, without an error.
    pub fn holds(&mut self, condition: &Expr) -> Encoded<Term> {
        self.scoped(|this| Ok(this.truth(condition)?.holds))
    }

    /// The value of a numeric expression, whatever its errors.
    pub fn number(&mut self, expr: &Expr) -> Encoded<Term> {
        Ok(self.value(expr)?.value.term().clone())
    }

    /// What `condition` binds with `is` stays in scope.
    pub fn truth(&mut self, condition: &Expr) -> Encoded<Truth> {
        let truth = with_room(|| match &condition.kind {
            ExprKind::Apply(Function::Not, operands) => Ok(self.truth(&operands[0])?.not()),
            ExprKind::Apply(function @ (Function::And | Function::Or | Function::Implies), operands) => {
                // `a or b` is `not (not a and not b)`, and `a implies b` is `not (a and not b)`.
                let mut conjuncts = Vec::new();
                for (position, operand) in operands.iter().enumerate() {
                    let kept =
                        *function == Function::And || (*function == Function::Implies && position == 0);
                    conjuncts.push(self.truth(operand).map(|truth| if kept { truth } else { truth.not() })?);
                    if conjuncts[position].fails().is(true) {
                        break;
                    }
                }
                let all = Truth::all(&conjuncts);
                Ok(if *function == Function::And { all } else { all.not() })
            }
            ExprKind::Quantify(quantifier, binder, body) => self.scoped(|this| {
                let dual = |truth: Truth| if *quantifier == Quantifier::Exists { truth.not() } else { truth };
                let (domain, body) = (this.open(binder)?, dual(this.truth(body)?));
                let all = Truth {
                    holds: domain.all(&body.holds),
                    fails: body.fails.map(|fails| domain.some(&fails)),
                };
                Ok(dual(all.provided(&domain.defined)))
            }),
            ExprKind::Let(binding, body) => self.scoped(|this| {
                let value = this.value(&binding.value)?;
                this.bind(binding.variable, value);
                this.truth(body)
            }),
            ExprKind::Call(function, arguments) => {
                let (truth, defined) = self.call(*function, arguments, condition, Self::truth)?;
                Ok(truth.provided(&defined))
            }
            _ => {
                let Partial { value, defined } = self.value(condition)?;
                Ok(Truth::new(value.term().clone()).provided(&defined))
            }
        })?;
        self.span = condition.span;
        self.spend(truth.holds.size().max(truth.fails.as_ref().map_or(0, Term::size)))?;
        Ok(truth)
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
    fn values<'e>(
        &mut self,
        operands: impl Iterator<Item = (&'e Expr, Option<Type>)>,
    ) -> Encoded<(Vec<Symbolic>, Term)> {
        let (span, mut values, mut defined) = (self.span, Vec::new(), Vec::new());
        for (operand, ty) in operands {
            let result = if let Some(ty) = ty { self.value_in(operand, ty) } else { self.value(operand) }?;
            values.push(result.value);
            defined.push(result.defined);
        }
        self.span = span;
        Ok((values, Term::all(defined)))
    }

    fn compute(&mut self, expr: &Expr) -> Encoded<Partial> {
        use Function::{And, Implies, Not, Or};
        let definitions = self.definitions;
        let provided =
            |result: Partial, defined: &Term| Partial { defined: defined.and(&result.defined), ..result };
        Ok(match &expr.kind {
            ExprKind::Constant(Value::Bool(truth)) => Symbolic::from(Term::bool(*truth)).into(),
            ExprKind::Constant(value) => Symbolic::from(Term::int(
                value.number().ok_or_else(|| self.unsupported("values of this type"))?,
            ))
            .into(),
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
                let (result, defined) =
                    self.call(*function, arguments, expr, |this, body| this.value_in(body, ty))?;
                provided(result, &defined)
            }
            ExprKind::Construct(ty, tag, arguments) => {
                let fields =
                    definitions.constructors(*ty)[*tag as usize].fields.iter().map(|field| Some(field.ty));
                let (fields, defined) = self.values(arguments.iter().zip(fields))?;
                let Symbolic::Variant { mut forms, .. } = self.blank(*ty)? else {
                    unreachable!("it has constructors")
                };
                forms[*tag as usize] = fields;
                Partial { value: Symbolic::Variant { tag: Term::int(*tag), forms }, defined }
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
            ExprKind::Is(subject, pattern) => {
                let (subject, outer) = (self.value(subject)?, self.scope.len());
                let truth = self.matches(&subject.value, pattern)?.provided(&subject.defined);
                let defined = truth.defined();
                self.scope[outer..].iter_mut().for_each(|(_, bound)| bound.defined = defined.clone());
                Partial { value: truth.holds.into(), defined }
            }
            ExprKind::Quantify(_, binder, body) => self.scoped(|this| this.add_up(binder, body))?,
            ExprKind::Unmatched(ty) => Partial { value: self.blank(*ty)?, defined: Term::bool(false) },
        })
    }

    fn conditional(&mut self, [condition, then, otherwise]: &[Expr; 3]) -> Encoded<Partial> {
        let condition = self.truth(condition)?;
        let holds = &condition.holds;
        let Partial { value, defined } = if holds.is(true) || holds.is(false) {
            self.value(if holds.is(true) { then } else { otherwise })?
        } else {
            let (then, otherwise) = (self.value(then)?, self.value(otherwise)?);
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
            value = Symbolic::Bag(self.as_bag(&value, element)?);
        } else if (definitions.base(definitions.type_of(operand)), definitions.base(ty))
            == (Type::Int, Type::Nat)
        {
            defined = defined.and(&value.term().is_natural());
        }
        Ok(Partial { defined: defined.and(&self.fits(&value, ty)?), value })
    }

    /// What `encode` makes of the body, and that the arguments are sound.
    fn call<T>(
        &mut self,
        function: FunctionId,
        arguments: &[Expr],
        call: &Expr,
        encode: impl FnOnce(&mut Self, &Expr) -> Encoded<T>,
    ) -> Encoded<(T, Term)> {
        let (definitions, function) = (self.definitions, self.definitions.function(function));
        self.span = call.span;
        if self.call_depth == MAX_UNFOLDING {
            return Err(self.unsupported("a recursion whose depth is not a small constant"));
        }
        let types = function.parameters.iter().map(|&parameter| Some(definitions.variable(parameter).ty));
        let (values, defined) = self.values(arguments.iter().zip(types))?;
        self.call_depth += 1;
        let result = self.scoped(|this| {
            function
                .parameters
                .iter()
                .zip(values)
                .for_each(|(&parameter, value)| this.bind(parameter, value));
            encode(this, &function.body)
        });
        self.call_depth -= 1;
        Ok((result?, defined))
    }

    /// `whole[index]`, where `ty` is the type of `whole`.
    pub(super) fn cell(&mut self, ty: Type, whole: &Symbolic, index: &Symbolic) -> Encoded<Partial> {
        let (cells, defined) = match (whole, self.definitions.shape(ty)) {
            (Symbolic::Array { index: own, cells }, Some(&Shape::Array { index: indices, .. })) => {
                self.require_same_indices(*own, indices)?;
                (cells, self.fits(index, indices)?)
            }
            (Symbolic::Seq { length, cells, .. }, _) => (cells, is_position(index.term(), length)),
            _ => unreachable!("only arrays and sequences have cells"),
        };
        Ok(Partial { value: cells.at(&index.key()), defined })
    }

    /// `whole.name`, where `ty` is the type of `whole`.
    pub(super) fn field(&mut self, ty: Type, whole: &Symbolic, name: &str) -> Encoded<Partial> {
        let Symbolic::Variant { tag, forms } = whole else { unreachable!("only variants have fields") };
        let (mut value, mut having) = (None, Vec::new());
        for (position, (fields, form)) in (0..).zip(forms.iter().zip(self.definitions.constructors(ty))) {
            let Some(field) = form.position(name).map(|at| &fields[at]) else { continue };
            let chosen = tag.equals(&Term::int(position));
            value = Some(self.merge(&chosen, field, value.as_ref().unwrap_or(field))?);
            having.push(chosen);
        }
        let defined = if having.len() == forms.len() { Term::bool(true) } else { Term::any(having) };
        Ok(Partial { value: value.expect("some constructor has the field"), defined })
    }

    /// The parts of a pattern are tried from left to right, up to the first that does not match.
    fn matches(&mut self, value: &Symbolic, pattern: &Pattern) -> Encoded<Truth> {
        let (shape, parts): (Term, Vec<(Symbolic, &Pattern)>) = match (pattern, value) {
            (Pattern::Any, _) => (Term::bool(true), Vec::new()),
            (Pattern::Bind(variable), _) => {
                self.bind(*variable, value.clone());
                (Term::bool(true), Vec::new())
            }
            (Pattern::Equal(expr), _) => {
                let wanted = self.scoped(|this| this.value(expr))?;
                return Ok(Truth::new(self.equal(value, &wanted.value)?).provided(&wanted.defined));
            }
            (Pattern::Construct(_, wanted, fields), Symbolic::Variant { tag, forms }) => (
                tag.equals(&Term::int(*wanted)),
                forms[*wanted as usize].iter().cloned().zip(fields).collect(),
            ),
            (Pattern::Seq(first, rest), Symbolic::Seq { length, cells, .. }) => {
                let mut parts: Vec<_> =
                    (0..).map(|at| cells.at_position(&Term::int(at))).zip(first).collect();
                if let Some(rest) = rest.as_deref().filter(|rest| !matches!(rest, Pattern::Any)) {
                    let shorter = |whole: Symbolic, _| Ok(self.without(&whole, &Term::int(0))?.value);
                    parts.push((first.iter().try_fold(value.clone(), shorter)?, rest));
                }
                let listed = Term::int(first.len() as i128);
                (if rest.is_some() { listed.at_most(length) } else { listed.equals(length) }, parts)
            }
            _ => unreachable!("a pattern has the type of its subject"),
        };
        parts.iter().try_fold(Truth::new(shape), |so_far, (value, pattern)| {
            let next = self.matches(value, pattern)?;
            Ok(Truth::all(&[so_far.clone(), next]).provided(&so_far.defined()))
        })
    }

    /// `count` or `sum`.
    fn add_up(&mut self, binder: &Binder, body: &Expr) -> Encoded<Partial> {
        let (domain, term) = (self.open(binder)?, self.value(body)?);
        self.span = binder.span;
        let number = term.value.term();
        let total = match self.definitions.base(self.definitions.type_of(body)) {
            Type::Bool => self.total(&domain, &number.then(&Term::int(1)))?,
            Type::Nat => self.total(&domain, &number.clamped())?,
            _ => self
                .total(&domain, &number.clamped())?
                .minus(&self.total(&domain, &number.negated().clamped())?),
        };
        Ok(Partial { value: total.into(), defined: domain.defined.and(&domain.all(&term.defined)) })
    }
}
