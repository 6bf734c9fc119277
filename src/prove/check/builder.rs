//! The verification condition of an obligation: a query that is unsatisfiable only if the obligation holds.

use super::{Moment, Obligation, ProofTask, SplitCase, StateClaim, StepKind, Theory};
use crate::base::source::Span;
use crate::data::{Among, Binder, Expr, ExprKind, Function, Quantifier, Shape, Type, VariableId};
use crate::prove::encode::{EncodeError, Encoded, PathCondition, SmtEncoder, SmtValue};
use crate::prove::expr;
use crate::prove::smt::{Query, Smt, Sort};

/// Where a query looks for a failure.
#[derive(Clone, Copy)]
pub enum Region<'a> {
    Inside(&'a SplitCase),
    Outside(&'a [&'a SplitCase]),
}

/// A query under construction, with the encoder that builds its terms.
pub struct QueryBuilder<'a> {
    pub encoder: SmtEncoder<'a>,
    pub query: Query,
    /// The parameters, the state before the step, and the parameters of its action.
    pub unknowns: Vec<(VariableId, SmtValue)>,
    /// The places of the run-time errors that the query asks for.
    pub errors: Vec<(Span, Smt)>,
    witnesses: Vec<Smt>,
}

impl QueryBuilder<'_> {
    pub fn declare(&mut self, variable: VariableId, span: Span) -> Encoded<()> {
        self.unknowns.push((variable, self.encoder.declare(variable, span)?));
        Ok(())
    }

    pub fn assume(&mut self, condition: &Expr) -> Encoded<()> {
        self.query.assertions.push(self.encoder.holds(condition)?);
        Ok(())
    }

    pub fn finish(mut self) -> Query {
        for formula in self.query.formulas_mut().filter(|_| !self.witnesses.is_empty()) {
            *formula = formula.with_instances(&self.witnesses);
        }
        self.encoder.complete(self.query)
    }

    /// Assumes what `region` says of this `moment`.
    fn confine(&mut self, region: Region<'_>, moment: Moment) -> Encoded<()> {
        match region {
            Region::Inside(case) if case.moment == moment => self.enter(&case.condition),
            Region::Inside(_) => Ok(()),
            Region::Outside(cases) => {
                cases.iter().filter(|case| case.moment == moment).try_for_each(|case| {
                    self.query.assertions.push(self.encoder.holds(&case.condition)?.not());
                    Ok(())
                })
            }
        }
    }

    /// Assumes `condition`, and writes each variable that it equates with a term as that term from now on.
    fn enter(&mut self, mut condition: &Expr) -> Encoded<()> {
        while let ExprKind::Quantify(Quantifier::Exists, binder, body) = &condition.kind
            && matches!(binder.among, Among::All)
            && self.encoder.lookup(binder.variable).is_err()
        {
            self.declare(binder.variable, binder.span)?;
            condition = body;
        }
        // What it binds with `is` has to stay in scope for the terms.
        self.query.assertions.push(self.encoder.truth(condition)?.holds);
        for conjunct in expr::parts(Function::And, condition).iter().rev() {
            if let ExprKind::Apply(Function::Equal, sides) = &conjunct.kind
                && let Some(variable) =
                    expr::as_variable(&sides[0]).filter(|&own| self.encoder.lookup(own).is_ok())
                && let Ok(term) = self.encoder.value(&sides[1])
            {
                self.encoder.set(variable, term.value)?;
            }
        }
        Ok(())
    }

    /// A premise that has no encoding is left out, which can only make the proof harder.
    fn suppose(&mut self, claims: &[StateClaim], premises: impl Iterator<Item = usize>) {
        for premise in premises {
            let formula = self.encoder.holds(&claims[premise].condition);
            self.query.hypotheses.extend(formula.map(|formula| (premise, formula)));
        }
    }
}

impl Theory {
    /// A query that declares the parameters, and assumes `where` and the assumptions of the proof. It has no
    /// state yet.
    pub fn builder(&self) -> Encoded<QueryBuilder<'_>> {
        self.builder_with(None)
    }

    /// The same, but with a `run`, `where` is its first guard and is not assumed.
    fn builder_with(&self, mut run: Option<&mut PathCondition>) -> Encoded<QueryBuilder<'_>> {
        let definitions = &self.model.definitions;
        let (query, unknowns, errors, witnesses) = Default::default();
        let mut builder =
            QueryBuilder { encoder: SmtEncoder::new(definitions), query, unknowns, errors, witnesses };
        self.model
            .parameters
            .iter()
            .try_for_each(|parameter| builder.declare(parameter.variable, parameter.span))?;
        self.model.constraint.iter().try_for_each(|condition| match &mut run {
            Some(run) => builder.encoder.guard(run, condition),
            None => builder.assume(condition),
        })?;
        // A function may terminate only because of `where`, so `where` itself must not rely on that.
        let premise = run.map(|run| run.reached.clone());
        builder.encoder.use_recursion(self.recursion.functions(), self.recursion.lemmas(), premise);
        self.assumptions.iter().try_for_each(|condition| builder.assume(condition))?;
        for shape in &definitions.types {
            if let Shape::Opaque { size } = shape {
                builder.query.assertions.push(builder.encoder.number(size)?.is_positive());
            }
        }
        Ok(builder)
    }

    pub fn add_witnesses(&self, builder: &mut QueryBuilder<'_>, action: Option<usize>) -> Encoded<()> {
        for witness in self.witnesses.iter().filter(|witness| witness.action == action) {
            builder.witnesses.push(builder.encoder.number(&witness.value)?);
        }
        Ok(())
    }
}

impl<'a> ProofTask<'a> {
    /// The negation of the obligation within `region`. The last assertion is the negated goal.
    pub(super) fn negation_in(&self, region: Region<'_>) -> Encoded<QueryBuilder<'a>> {
        let Self { theory, claims, obligation, premises } = *self;
        let mut run = PathCondition::default();
        // A run-time error in `where` has to be found too. Assuming `where` would exclude the parameters
        // that cause one.
        let mut builder =
            theory.builder_with((obligation == Obligation::Sound(StepKind::Start)).then_some(&mut run))?;
        let (claim, step) = (obligation.claim(), obligation.step());
        if step != Some(StepKind::Start) {
            theory.model.state.iter().try_for_each(|state| builder.declare(state.variable, state.span))?;
        }
        let before = builder.unknowns.clone();
        if matches!(step, Some(StepKind::Action(_) | StepKind::Loss(_))) {
            builder.suppose(
                claims,
                premises.iter().copied().filter(|&premise| Some(premise) != claim).chain(claim),
            );
        }
        step.map_or(Ok(()), |step| self.take(&mut builder, &mut run, step, region))?;
        let Some(position) = claim else {
            builder.query.assertions.push(Smt::any(run.errors.iter().map(|(_, error)| error.clone())));
            return Ok(QueryBuilder { errors: run.errors, ..builder });
        };
        let claim = &claims[position];
        if step.is_some_and(|step| step != StepKind::Start)
            && !self.is_affected(claim, &before, &builder.encoder)?
        {
            builder.query.assertions.push(Smt::bool(false));
        }
        // The earlier claims may be assumed in this state. After a step, the solver can derive them from
        // the state before, except those that were proved by induction.
        let earlier =
            |&premise: &usize| premise < position && (step.is_none() || claims[premise].by_induction);
        builder.suppose(claims, premises.iter().copied().filter(earlier));
        builder.confine(region, Moment::After)?;
        theory.add_witnesses(&mut builder, None)?;
        builder.query.assertions.push(run.reached);
        builder.query.assertions.extend(run.errors.iter().map(|(_, error)| error.not()));
        let failure = match step {
            None if claim.by_induction => least_counterexample(&mut builder.encoder, &claim.condition)?,
            _ => builder.encoder.holds(&claim.condition)?.not(),
        };
        builder.query.assertions.push(failure);
        Ok(builder)
    }

    /// Whether `claim` reads a variable whose value is no longer as `before`.
    fn is_affected(
        &self,
        claim: &StateClaim,
        before: &[(VariableId, SmtValue)],
        encoder: &SmtEncoder<'_>,
    ) -> Encoded<bool> {
        let mut read = Vec::new();
        self.theory.model.definitions.for_each_read(&claim.condition, &mut |variable| read.push(variable));
        let mut old = before.iter().filter(|(variable, _)| read.contains(variable));
        old.try_fold(false, |affected, (variable, value)| {
            Ok(affected || encoder.lookup(*variable)?.value != *value)
        })
    }

    /// Leaves the state after `step` in the scope of the encoder.
    fn take(
        &self,
        builder: &mut QueryBuilder<'_>,
        run: &mut PathCondition,
        step: StepKind,
        region: Region<'_>,
    ) -> Encoded<()> {
        match step {
            StepKind::Start => self.start(builder, run)?,
            StepKind::Loss(variable) => builder.encoder.lose(run, variable)?,
            StepKind::Action(position) => {
                let action = &self.theory.model.actions[position];
                for parameter in &action.parameters {
                    builder.unknowns.push((parameter.variable, builder.encoder.pick(run, parameter)?));
                }
                builder.confine(region, Moment::Before)?;
                self.theory.add_witnesses(builder, Some(position))?;
                builder.encoder.guard(run, &action.precondition)?;
                builder.encoder.execute(run, &action.effect)?;
            }
        }
        Ok(())
    }

    fn start(&self, builder: &mut QueryBuilder<'_>, run: &mut PathCondition) -> Encoded<()> {
        let definitions = &self.theory.model.definitions;
        for shape in &definitions.types {
            if let Shape::Range { base, low, high } = shape {
                let (least, greatest) = (builder.encoder.value(low)?, builder.encoder.value(high)?);
                let signed = Smt::bool(*base == Type::Int);
                run.demand(low.span, &least.defined.and(&signed.or(&least.value.term().is_natural())));
                run.demand(high.span, &greatest.defined);
            }
        }
        for state in &self.theory.model.state {
            let (ty, encoder) = (definitions.variable(state.variable).ty, &mut builder.encoder);
            let value = if let Some(initial) = &state.initial {
                let result = encoder.value_in(initial, ty)?;
                run.demand(initial.span, &result.defined);
                encoder.bind(state.variable, result.value.clone());
                result.value
            } else {
                encoder
                    .pick(run, &Binder { variable: state.variable, among: Among::All, span: state.span })?
            };
            builder.unknowns.push((state.variable, value));
        }
        self.theory.model.initially.iter().try_for_each(|condition| builder.encoder.guard(run, condition))
    }
}

/// The negation of the induction step for `forall x . (P)`: `P` is false at some `x`, and true at all smaller
/// numbers. This is sound because the type of `x` has a least value.
fn least_counterexample(encoder: &mut SmtEncoder<'_>, condition: &Expr) -> Encoded<Smt> {
    let error =
        EncodeError { span: condition.span, what: "induction, unless on a `forall` over `nat` or a range" };
    let ExprKind::Quantify(Quantifier::Forall, binder, body) = &condition.kind else { return Err(error) };
    let ty = encoder.definitions.variable(binder.variable).ty;
    if !matches!(binder.among, Among::All) || (ty != Type::Nat && encoder.bounds(ty)?.is_none()) {
        return Err(error);
    }
    let domain = encoder.open(binder)?;
    let holds = domain.guard.implies(&encoder.holds(body)?);
    let least = encoder.symbol(&encoder.definitions.variable(binder.variable).name, &[], Sort::Int);
    let at = |number: Smt| holds.substitute(&domain.variables, &[number]);
    let below = domain.value.term().below(&least).implies(&holds).for_all(&domain.variables);
    Ok(Smt::all([at(least.offset(-1)), below, at(least).not()]))
}
