//! What a proof has to show, and the query that shows it. With the encoding, this is all that `TRUE` rests on.

use hashbrown::HashMap;

use super::encode::{Encoded, Encoder, Run, Symbolic, Unsupported};
use super::smt::{Effort, Query, Reply, Solver, Sort, Term};
use crate::Result;
use crate::automaton::Model;
use crate::data::{Among, Binder, Expr, ExprKind, Quantifier, Shape, Type, VariableId};
use crate::source::Span;

/// A condition that is said to hold in every reachable state.
#[derive(Clone, Debug)]
pub struct Claim {
    pub name: String,
    pub condition: Expr,
    pub span: Span,
    /// Whether its outermost `forall` is to be proved by induction on that number.
    pub by_induction: bool,
}

/// A value at which to try quantifiers, after a step of the action that may give it its variables.
#[derive(Clone, Debug)]
pub struct Witness {
    pub value: Expr,
    pub action: Option<usize>,
}

/// A way in which a state comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Start,
    /// By its position in the model.
    Action(usize),
    /// Of an element, somewhere in this variable.
    Loss(VariableId),
}

impl Step {
    pub fn show(self, model: &Model) -> String {
        match self {
            Self::Start => "in the initial states".to_owned(),
            Self::Action(action) => format!("after `{}`", model.actions[action].name),
            Self::Loss(variable) => {
                format!("after a loss in `{}`", model.definitions.variable(variable).name)
            }
        }
    }
}

/// Claims are known by their position in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obligation {
    /// Where all claims hold, the step has no run-time error.
    Sound(Step),
    /// Where all claims hold, the step leads to a state in which this one does.
    Preserved(usize, Step),
    /// In any state, this claim follows from the earlier ones.
    Implied(usize),
}

impl Obligation {
    pub fn claim(self) -> Option<usize> {
        if let Self::Preserved(claim, _) | Self::Implied(claim) = self { Some(claim) } else { None }
    }

    pub fn step(self) -> Option<Step> {
        if let Self::Preserved(_, step) | Self::Sound(step) = self { Some(step) } else { None }
    }
}

/// A model, and what a proof says besides its claims.
#[derive(Clone, Debug)]
pub struct Theory {
    pub model: Model,
    /// Conditions on the parameters alone.
    pub assumptions: Vec<Expr>,
    pub witnesses: Vec<Witness>,
}

/// A query in the making.
pub struct Scene<'a> {
    pub encoder: Encoder<'a>,
    pub query: Query,
    /// The parameters, the state before the step, and the parameters of its action.
    pub unknowns: Vec<(VariableId, Symbolic)>,
    /// The places of the run-time errors that the query asks for.
    pub errors: Vec<(Span, Term)>,
    witnesses: Vec<Term>,
}

impl Scene<'_> {
    pub fn declare(&mut self, variable: VariableId, span: Span) -> Encoded<()> {
        self.unknowns.push((variable, self.encoder.declare(variable, span)?));
        Ok(())
    }

    pub fn assume(&mut self, condition: &Expr) -> Encoded<()> {
        self.query.assertions.push(self.encoder.holds(condition)?);
        Ok(())
    }

    pub fn finish(mut self) -> Query {
        let hypotheses = self.query.hypotheses.iter_mut().map(|(_, formula)| formula);
        for formula in
            self.query.assertions.iter_mut().chain(hypotheses).filter(|_| !self.witnesses.is_empty())
        {
            *formula = formula.with_instances(&self.witnesses);
        }
        self.encoder.complete(self.query)
    }

    /// A premise that has no encoding is left out, which can only make the proof harder.
    fn suppose(&mut self, claims: &[Claim], premises: impl Iterator<Item = usize>) {
        for premise in premises {
            let formula = self.encoder.holds(&claims[premise].condition);
            self.query.hypotheses.extend(formula.map(|formula| (premise, formula)));
        }
    }
}

impl Theory {
    pub fn steps(&self) -> Vec<Step> {
        let (definitions, state) =
            (&self.model.definitions, self.model.state.iter().map(|declared| declared.variable));
        let lossy = state.filter(|&variable| definitions.is_lossy(definitions.variable(variable).ty));
        let actions = (0..self.model.actions.len()).map(Step::Action);
        std::iter::once(Step::Start).chain(actions).chain(lossy.map(Step::Loss)).collect()
    }

    /// Any parameters that the model and the proof allow, and no state yet.
    pub fn scene(&self) -> Encoded<Scene<'_>> {
        self.scene_where(self.model.constraint.iter())
    }

    /// The same, with `constraints` in the place of the model's.
    fn scene_where<'e>(&'e self, constraints: impl Iterator<Item = &'e Expr>) -> Encoded<Scene<'e>> {
        let definitions = &self.model.definitions;
        let (unknowns, errors, witnesses) = Default::default();
        let mut scene = Scene {
            encoder: Encoder::new(definitions),
            query: Query::default(),
            unknowns,
            errors,
            witnesses,
        };
        self.model
            .parameters
            .iter()
            .try_for_each(|parameter| scene.declare(parameter.variable, parameter.span))?;
        constraints.chain(&self.assumptions).try_for_each(|condition| scene.assume(condition))?;
        for shape in &definitions.types {
            if let Shape::Opaque { size } = shape {
                scene.query.assertions.push(scene.encoder.number(size)?.is_positive());
            }
        }
        Ok(scene)
    }

    /// The failure of `obligation`, given those of the claims at `premises` that it may rely on.
    pub fn refutation(
        &self,
        claims: &[Claim],
        obligation: Obligation,
        premises: &[usize],
    ) -> Encoded<Scene<'_>> {
        let (mut scene, mut run) = (self.scene()?, Run::default());
        if obligation == Obligation::Sound(Step::Start) {
            // Parameters on which `where` fails are an error, and to assume it would hide them.
            scene = self.scene_where(std::iter::empty())?;
            self.model
                .constraint
                .iter()
                .try_for_each(|condition| scene.encoder.guard(&mut run, condition))?;
        }
        let (claim, step) = (obligation.claim(), obligation.step());
        if step != Some(Step::Start) {
            self.model.state.iter().try_for_each(|state| scene.declare(state.variable, state.span))?;
        }
        let before = scene.unknowns.clone();
        if matches!(step, Some(Step::Action(_) | Step::Loss(_))) {
            scene.suppose(
                claims,
                premises.iter().copied().filter(|&premise| Some(premise) != claim).chain(claim),
            );
        }
        step.map_or(Ok(()), |step| self.take(&mut scene, &mut run, step))?;
        let Some(position) = claim else {
            scene.query.assertions.push(Term::any(run.errors.iter().map(|(_, error)| error.clone())));
            return Ok(Scene { errors: run.errors, ..scene });
        };
        let claim = &claims[position];
        if step.is_some_and(|step| step != Step::Start)
            && !self.is_affected(claim, &before, &scene.encoder)?
        {
            scene.query.assertions.push(Term::bool(false));
        }
        // All earlier claims hold by now. After a step, only those that took induction add anything.
        let earlier =
            |&premise: &usize| premise < position && (step.is_none() || claims[premise].by_induction);
        scene.suppose(claims, premises.iter().copied().filter(earlier));
        self.add_witnesses(&mut scene, None)?;
        scene.query.assertions.push(run.reached);
        scene.query.assertions.extend(run.errors.iter().map(|(_, error)| error.not()));
        let failure = match step {
            None if claim.by_induction => least_counterexample(&mut scene.encoder, &claim.condition)?,
            _ => scene.encoder.holds(&claim.condition)?.not(),
        };
        scene.query.assertions.push(failure);
        Ok(scene)
    }

    /// Whether `claim` reads a variable whose value is no longer as `before`.
    fn is_affected(
        &self,
        claim: &Claim,
        before: &[(VariableId, Symbolic)],
        encoder: &Encoder<'_>,
    ) -> Encoded<bool> {
        let mut read = Vec::new();
        self.model.definitions.for_each_read(&claim.condition, &mut |variable| read.push(variable));
        let mut old = before.iter().filter(|(variable, _)| read.contains(variable));
        old.try_fold(false, |affected, (variable, value)| {
            Ok(affected || encoder.lookup(*variable)?.value != *value)
        })
    }

    pub fn add_witnesses(&self, scene: &mut Scene<'_>, action: Option<usize>) -> Encoded<()> {
        for witness in self.witnesses.iter().filter(|witness| witness.action == action) {
            scene.witnesses.push(scene.encoder.number(&witness.value)?);
        }
        Ok(())
    }

    /// Leaves the state after `step` in the scope of the encoder.
    fn take(&self, scene: &mut Scene<'_>, run: &mut Run, step: Step) -> Encoded<()> {
        match step {
            Step::Start => self.start(scene, run)?,
            Step::Loss(variable) => scene.encoder.lose(run, variable)?,
            Step::Action(position) => {
                let action = &self.model.actions[position];
                for parameter in &action.parameters {
                    scene.unknowns.push((parameter.variable, scene.encoder.pick(run, parameter)?));
                }
                self.add_witnesses(scene, Some(position))?;
                scene.encoder.guard(run, &action.precondition)?;
                scene.encoder.execute(run, &action.effect)?;
            }
        }
        Ok(())
    }

    fn start(&self, scene: &mut Scene<'_>, run: &mut Run) -> Encoded<()> {
        let definitions = &self.model.definitions;
        for shape in &definitions.types {
            if let Shape::Range { base, low, high } = shape {
                let (least, greatest) = (scene.encoder.value(low)?, scene.encoder.value(high)?);
                let signed = Term::bool(*base == Type::Int);
                run.demand(low.span, &least.defined.and(&signed.or(&least.value.term().is_natural())));
                run.demand(high.span, &greatest.defined);
            }
        }
        for state in &self.model.state {
            let (ty, encoder) = (definitions.variable(state.variable).ty, &mut scene.encoder);
            let value = if let Some(initial) = &state.initial {
                let result = encoder.value_in(initial, ty)?;
                run.demand(initial.span, &result.defined);
                encoder.bind(state.variable, result.value.clone());
                result.value
            } else {
                encoder
                    .pick(run, &Binder { variable: state.variable, among: Among::All, span: state.span })?
            };
            scene.unknowns.push((state.variable, value));
        }
        self.model.initially.iter().try_for_each(|condition| scene.encoder.guard(run, condition))
    }
}

/// That `forall x . (P)` fails at some `x` below which it holds. The numbers have a lower bound.
fn least_counterexample(encoder: &mut Encoder<'_>, condition: &Expr) -> Encoded<Term> {
    let refusal =
        Unsupported { span: condition.span, what: "induction, unless on a `forall` over `nat` or a range" };
    let ExprKind::Quantify(Quantifier::Forall, binder, body) = &condition.kind else { return Err(refusal) };
    let ty = encoder.definitions.variable(binder.variable).ty;
    if !matches!(binder.among, Among::All) || (ty != Type::Nat && encoder.bounds(ty)?.is_none()) {
        return Err(refusal);
    }
    let domain = encoder.open(binder)?;
    let holds = domain.guard.implies(&encoder.holds(body)?);
    let least = encoder.symbol(&encoder.definitions.variable(binder.variable).name, &[], Sort::Int);
    let at = |number: Term| holds.substitute(&domain.variables, &[number]);
    let below = domain.value.term().below(&least).implies(&holds).for_all(&domain.variables);
    Ok(Term::all([at(least.offset(-1)), below, at(least).not()]))
}

/// Claims that hold in every reachable state if all its obligations are met: by induction on the length of a
/// path, and for one state by induction on the position of the claim.
#[derive(Clone, Debug, Default)]
pub struct Certificate {
    pub claims: Vec<Claim>,
    /// The claims that are enough for an obligation. It is only advice, except that a claim whose
    /// [`Obligation::Implied`] is listed is proved that way.
    pub premises: HashMap<Obligation, Vec<usize>>,
}

impl Certificate {
    pub fn obligations(&self, theory: &Theory) -> Vec<Obligation> {
        let steps = theory.steps();
        let of_claim = |claim: usize| match self.premises.contains_key(&Obligation::Implied(claim)) {
            true => vec![Obligation::Implied(claim)],
            false => steps.iter().map(|&step| Obligation::Preserved(claim, step)).collect(),
        };
        steps
            .iter()
            .copied()
            .map(Obligation::Sound)
            .chain((0..self.claims.len()).flat_map(of_claim))
            .collect()
    }

    /// The final check: the queries that the solver has refuted, or an obligation that it does not confirm.
    pub fn check(&self, theory: &Theory, solver: &mut Solver) -> Result<Result<Vec<String>, Obligation>> {
        let (all, mut refuted): (Vec<usize>, _) = ((0..self.claims.len()).collect(), Vec::new());
        'obligations: for obligation in self.obligations(theory) {
            let advised = self.premises.get(&obligation).unwrap_or(&all);
            for (premises, effort) in
                [(advised, Effort::Glance), (&all, Effort::Full), (advised, Effort::Full)]
            {
                let Ok(query) = theory.refutation(&self.claims, obligation, premises).map(Scene::finish)
                else {
                    continue;
                };
                if let Reply::Refuted(_) = solver.check(&query, effort)? {
                    refuted.extend((!query.is_trivial()).then(|| query.to_string()));
                    continue 'obligations;
                }
            }
            return Ok(Err(obligation));
        }
        Ok(Ok(refuted))
    }
}
