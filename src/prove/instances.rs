//! Small instances, explored by the interpreter: the source of counterexamples, and of states to test guesses on.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use fastrand::Rng;
use hashbrown::HashSet;

use super::build::{self, apply, constant, expr, variable};
use super::obligation::Theory;
use crate::automaton::{Instance, Model, Run};
use crate::data::{Definitions, Evaluator, Expr, ExprKind, FaultKind, Function, Shape, Type, Value};
use crate::{Error, Limits, Location, Message, Result};

/// How many choices of parameters are tested against the constraint.
const MAX_CHOICES: usize = 400;

/// How long one instance may take to list its initial states.
const PATIENCE: Duration = Duration::from_secs(1);

/// What the interpreter has found wrong with an instance.
pub enum Flaw {
    /// The invariant of that name, whose condition is at `place`, is false at the end of the run.
    Broken { run: Run, invariant: String, place: Location },
    /// A run-time error, after the run unless it is before any initial state.
    Failed { run: Option<Run>, error: Box<Message> },
}

/// The first reachable states of an instance, nearest first.
pub struct Sample {
    pub instance: Instance,
    pub states: Vec<Vec<Value>>,
}

/// Up to `count` instances of `theory`, smallest first. A parameter with a value in `fixed` has just that one.
pub fn small_instances(theory: &Theory, fixed: &[Option<Expr>], count: usize) -> Vec<Instance> {
    let mut model = theory.model.clone();
    let mut options = Vec::new();
    for (parameter, fixed) in theory.model.parameters.iter().zip(fixed) {
        let ty = model.definitions.variable(parameter.variable).ty;
        let small = small_values(&mut model.definitions, ty).into_iter().chain(parameter.default.clone());
        options.push(fixed.clone().map_or_else(|| small.collect(), |value| vec![value]));
    }
    let mut random = Rng::with_seed(0);
    let ranks: Vec<Vec<usize>> =
        options.iter().map(|values: &Vec<Expr>| (0..values.len()).collect()).collect();
    let mut choices = build::product(&ranks, MAX_CHOICES);
    if choices.len() == MAX_CHOICES {
        choices
            .iter_mut()
            .flatten()
            .zip(ranks.iter().cycle())
            .for_each(|(rank, all)| *rank = random.usize(..all.len()));
        choices.push(ranks.iter().map(|all| all.len() - 1).collect());
    }
    // The least choices find the plainest counterexamples, and a random rest keeps guesses general.
    let size = |choice: &Vec<usize>| (choice.iter().sum::<usize>(), choice.clone());
    choices.sort_by_key(size);
    choices.dedup();
    let instance = |choice: &Vec<usize>| {
        let mut model: Model = model.clone();
        for ((parameter, values), &rank) in model.parameters.iter_mut().zip(&options).zip(choice) {
            parameter.default = Some(values[rank].clone());
        }
        Some((size(choice), Instance::new(model).ok().filter(|instance| theory.allows(instance))?))
    };
    let mut rest = choices.iter();
    let mut found: Vec<_> = rest.by_ref().filter_map(instance).take(count / 3).collect();
    let mut rest: Vec<_> = rest.collect();
    random.shuffle(&mut rest);
    found.extend(rest.into_iter().filter_map(instance).take(count - count / 3));
    found.sort_by(|a, b| a.0.cmp(&b.0));
    let mut seen = HashSet::new();
    found
        .into_iter()
        .map(|(_, instance)| instance)
        .filter(|instance| seen.insert(instance.constants().to_vec()))
        .collect()
}

impl Theory {
    /// Whether `instance` meets the assumptions.
    pub fn allows(&self, instance: &Instance) -> bool {
        let mut evaluator = Evaluator::new(&instance.model().definitions, instance.constants());
        self.assumptions.iter().all(|assumption| evaluator.truth(assumption) == Ok(true))
    }
}

/// Expressions for some small values of `ty`. In an instance where one fails, it is skipped.
fn small_values(definitions: &mut Definitions, ty: Type) -> Vec<Expr> {
    let cast = |value: Expr| expr(ExprKind::Cast(Box::new(value), ty));
    let collection =
        |elements: &[&Expr]| expr(ExprKind::Collection(ty, elements.iter().copied().cloned().collect()));
    match definitions.shape(ty).cloned() {
        None if ty == Type::Bool => [false, true].map(|truth| constant(Value::Bool(truth))).into(),
        None if ty == Type::Int => [0, 1, -1, 2, -2, 3].map(|n| constant(Value::Int(n))).into(),
        None | Some(Shape::Opaque { .. }) => (0..5).map(|n| constant(Value::Nat(n))).collect(),
        Some(Shape::Range { low, high, .. }) => {
            let above = |n: i64| apply(Function::Add, [low.clone(), constant(Value::Int(n))]);
            (0..3).map(above).chain([high]).map(cast).collect()
        }
        Some(Shape::Variant(forms)) => {
            let mut values = Vec::new();
            for (tag, form) in (0..).zip(&forms) {
                let fields: Vec<_> =
                    form.fields.iter().map(|field| small_values(definitions, field.ty)).collect();
                values.extend(
                    build::product(&fields, 4)
                        .into_iter()
                        .map(|fields| expr(ExprKind::Construct(ty, tag, fields))),
                );
            }
            values
        }
        Some(Shape::Array { index, element }) => {
            let (own, mut cells) = (definitions.add_variable("i", index), small_values(definitions, element));
            cells.truncate(2);
            if definitions.compatible(index, element) {
                cells.push(variable(own));
            }
            if let (Some(Shape::Range { high, .. }), Type::Nat | Type::Int) =
                (definitions.shape(index), definitions.base(element))
            {
                let own = expr(ExprKind::Cast(Box::new(variable(own)), Type::Int));
                cells.push(expr(ExprKind::Cast(
                    Box::new(apply(Function::Subtract, [high.clone(), own])),
                    element,
                )));
            }
            cells.into_iter().map(|cell| build::tabulated(ty, own, cell)).collect()
        }
        Some(Shape::Bag(element) | Shape::Seq { element, .. }) => {
            let mut values = vec![collection(&[])];
            if let [a, b, ..] = &small_values(definitions, element)[..] {
                values.extend([collection(&[a]), collection(&[b, a]), collection(&[a, a])]);
            }
            if definitions.is_finite(element) {
                let own = definitions.add_variable("i", element);
                values.push(build::tabulated(ty, own, variable(own)));
            }
            values
        }
    }
}

impl Sample {
    /// Looks at up to `budget` states, or until one has a flaw.
    pub fn explore(instance: Instance, budget: usize, limits: &Limits) -> Result<Result<Self, Box<Flaw>>> {
        let mut tree = Tree::default();
        let deadline = limits.deadline.into_iter().chain([Instant::now() + PATIENCE]).min();
        let own = Limits { deadline, interrupt: Arc::default(), ..limits.clone() };
        let started = instance.initial_states(&own, &mut |state| match tree.states.len() < budget / 2 {
            true => tree.add(state, || None),
            false => own.interrupt.store(true, Relaxed),
        });
        if let Some(error) = started.err().and_then(of_the_model) {
            return Ok(Err(Box::new(Flaw::Failed { run: None, error })));
        }
        for position in 0..budget {
            limits.poll(1)?;
            let Some(state) = tree.states.get(position).cloned() else { break };
            let outcome = match instance.broken_invariant(&state) {
                Ok(Some(broken)) => {
                    let (run, place) = (
                        tree.run(&instance, position),
                        instance.model().sources.locate(broken.condition.span),
                    );
                    return Ok(Err(Box::new(Flaw::Broken { run, invariant: broken.name.clone(), place })));
                }
                Ok(None) => instance.successors(&state, &mut |event, target| {
                    if tree.states.len() < budget {
                        tree.add(target, || Some((position, instance.label(event))));
                    }
                }),
                Err(error) => Err(error),
            };
            if let Some(error) = outcome.err().and_then(of_the_model) {
                return Ok(Err(Box::new(Flaw::Failed { run: Some(tree.run(&instance, position)), error })));
            }
        }
        Ok(Ok(Self { instance, states: tree.states }))
    }
}

/// States, each with the step by which it was first reached.
#[derive(Default)]
struct Tree {
    states: Vec<Vec<Value>>,
    arrivals: Vec<Option<(usize, String)>>,
    seen: HashSet<Vec<Value>>,
}

impl Tree {
    fn add(&mut self, state: &[Value], arrival: impl FnOnce() -> Option<(usize, String)>) {
        if !self.seen.contains(state) {
            self.seen.insert(state.to_vec());
            self.states.push(state.to_vec());
            self.arrivals.push(arrival());
        }
    }

    fn run(&self, instance: &Instance, mut end: usize) -> Run {
        let mut steps = Vec::new();
        while let Some((source, label)) = &self.arrivals[end] {
            steps.push((label, std::mem::replace(&mut end, *source)));
        }
        let mut run = Run::new(instance.clone(), self.states[end].clone());
        steps.into_iter().rev().for_each(|(label, target)| run.push(label, self.states[target].clone()));
        run
    }
}

/// A limit of the interpreter is no flaw of the model, and neither is an instance with nothing to check.
fn of_the_model(error: Error) -> Option<Box<Message>> {
    use FaultKind::{Overflow, TooDeep, TooMany, Unbounded};
    let Error::Input(message) = error else { return None };
    let is_limit =
        [Overflow, TooMany, Unbounded, TooDeep].iter().any(|limit| limit.to_string() == message.title);
    (!is_limit && !message.title.ends_with("no initial state")).then_some(message)
}
