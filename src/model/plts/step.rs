//! The interpreter: the transitions of an instance, computed on values straight from its actions.
//!
//! It defines what the language means. Compiled code must agree with it, and leaves to it every state that has an error.

use std::fmt::Write;

use super::{Action, Instance, Model, Statement};
use crate::base::message::{Message, Result};
use crate::base::stack::with_room;
use crate::data::{
    Binder, Definitions, EvalError, Evaluator, Expr, ExprKind, Shape, Slot, Type, Value, VariableId,
};

/// What a transition does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The action at this position of [`Model::actions`](super::Model::actions), with its arguments.
    Action(usize, &'a [Value]),
    /// A lossy sequence loses an element.
    Loss,
}

/// The state that a step leads to, or its run-time error.
pub(super) type Target<'a> = Result<&'a [Value], EvalError>;

type AttemptVisitor<'a> = &'a mut dyn FnMut(Event<'_>, Target<'_>) -> Result<()>;

impl Instance {
    /// Calls `visit` with each transition out of `state`: those of the actions in order, each by increasing
    /// arguments, and then the losses.
    pub fn successors(&self, state: &[Value], visit: &mut dyn FnMut(Event<'_>, &[Value])) -> Result<()> {
        let slots = self.slots(state);
        (0..=self.model().actions.len()).try_for_each(|position| self.steps_of(position, &slots, visit))
    }

    /// The transitions of the action at `position`, in the state that `slots` hold. The losses count as an action
    /// after the last.
    pub(super) fn steps_of(
        &self,
        position: usize,
        slots: &[Slot],
        visit: &mut dyn FnMut(Event<'_>, &[Value]),
    ) -> Result<()> {
        self.attempts_of(position, slots, &mut |event, target| {
            visit(event, target.map_err(|error| self.explain_in(event, error))?);
            Ok(())
        })
    }

    /// Like [`Self::successors`], but an error in the precondition or the effect for one list of arguments goes to `visit`.
    pub(super) fn attempts(&self, state: &[Value], visit: AttemptVisitor<'_>) -> Result<()> {
        let slots = self.slots(state);
        (0..=self.model().actions.len()).try_for_each(|position| self.attempts_of(position, &slots, visit))
    }

    fn attempts_of(&self, position: usize, slots: &[Slot], visit: AttemptVisitor<'_>) -> Result<()> {
        let (model, mut fired, mut target) = (self.model(), Vec::new(), Vec::new());
        let definitions = &model.definitions;
        let Some(action) = model.actions.get(position) else { return self.lose(slots, visit) };
        let mut arguments = vec![None; action.parameters.len()];
        let mut evaluator = Evaluator::new(definitions, slots);
        let outcome = each_enabled(&mut evaluator, action, &mut arguments, &mut |locals, arguments| {
            let ends = locals.and_then(|locals| {
                let mut ends = Vec::new();
                let start = EffectPath { definitions, slots: slots.to_vec(), locals: locals.to_vec() };
                start.block(&action.effect, &mut ends).map(|()| ends)
            });
            fired.push((arguments, ends));
        });
        outcome.map_err(|error| {
            let offers =
                arguments.iter().map(|value| value.as_ref().map_or("any".to_owned(), Value::to_string));
            let offers: String = offers.map(|offer| format!(" !{offer}")).collect();
            model.explain(error).help(format!("the action is `{}{offers}`", action.name))
        })?;
        fired.sort_by(|a, b| a.0.cmp(&b.0));
        for (arguments, ends) in fired {
            let event = Event::Action(position, &arguments);
            for end in ends.or_else(|error| visit(event, Err(error)).map(|()| Vec::new()))? {
                target.clear();
                target.extend(self.state(&end.slots).cloned());
                visit(event, Ok(&target))?;
            }
        }
        Ok(())
    }

    fn lose(&self, slots: &[Slot], visit: AttemptVisitor<'_>) -> Result<()> {
        let Model { definitions, state, .. } = self.model();
        for (position, (declared, value)) in state.iter().zip(self.state(slots)).enumerate() {
            for rest in losses(definitions, definitions.variable(declared.variable).ty, value) {
                let mut target: Vec<Value> = self.state(slots).cloned().collect();
                target[position] = rest;
                visit(Event::Loss, Ok(&target))?;
            }
        }
        Ok(())
    }

    /// The message for an `error` that `event` has met.
    pub(super) fn explain_in(&self, event: Event<'_>, error: EvalError) -> Message {
        let message = self.model().explain(error);
        let Event::Action(position, arguments) = event else { return message };
        message.help(format!("the action is `{}`", self.model().actions[position].visible_label(arguments)))
    }

    /// The label of a transition: `i`, or `name !value !value`.
    pub fn label(&self, event: Event<'_>) -> String {
        match event {
            Event::Action(position, arguments) => self.model().actions[position].label(arguments),
            Event::Loss => "i".to_owned(),
        }
    }
}

impl Action {
    /// The label of the transitions with these `arguments`.
    pub(crate) fn label(&self, arguments: &[Value]) -> String {
        if self.hidden { "i".to_owned() } else { self.visible_label(arguments) }
    }

    /// The same, as if it were not hidden.
    pub(crate) fn visible_label(&self, arguments: &[Value]) -> String {
        let mut text = self.name.clone();
        // Writing to a string cannot fail.
        arguments.iter().for_each(|argument| _ = write!(text, " !{argument}"));
        text
    }
}

type Locals = [(VariableId, Slot)];

/// Fills in the missing `arguments` in all ways, and calls `fire` where the precondition holds or has an error.
/// If an argument has no values to try, `arguments` still has those that caused that.
fn each_enabled(
    evaluator: &mut Evaluator<'_>,
    action: &Action,
    arguments: &mut [Option<Value>],
    fire: &mut impl FnMut(Result<&Locals, EvalError>, Vec<Value>),
) -> Result<(), EvalError> {
    // The bounds of a parameter may depend on a later one. So the next to fill in is the first that is bounded.
    let (mut next, condition) = (None, Some((&action.precondition, true)));
    for position in (0..arguments.len()).filter(|&position| arguments[position].is_none()) {
        match evaluator.values(&action.parameters[position], condition) {
            Ok(values) => {
                next = Some(Ok((position, values)));
                break;
            }
            Err(error) => _ = next.get_or_insert(Err(error)),
        }
    }
    let Some((position, values)) = next.transpose()? else {
        let enabled = evaluator.truth(&action.precondition);
        if enabled != Ok(false) {
            fire(enabled.map(|_| &evaluator.locals[..]), arguments.iter().flatten().cloned().collect());
        }
        return Ok(());
    };
    for value in values {
        arguments[position] = Some(value.clone());
        evaluator.with([(action.parameters[position].variable, Ok(value))], |evaluator| {
            with_room(|| each_enabled(evaluator, action, arguments, fire))
        })?;
    }
    arguments[position] = None;
    Ok(())
}

/// One path through the choices of an effect, with the values that it has given to the variables so far.
#[derive(Clone)]
struct EffectPath<'a> {
    definitions: &'a Definitions,
    slots: Vec<Slot>,
    locals: Vec<(VariableId, Slot)>,
}

impl EffectPath<'_> {
    fn evaluate<T>(&mut self, work: impl FnOnce(&mut Evaluator<'_>) -> T) -> T {
        let mut evaluator = Evaluator::new(self.definitions, &self.slots);
        evaluator.locals = std::mem::take(&mut self.locals);
        let result = work(&mut evaluator);
        self.locals = evaluator.locals;
        result
    }

    /// Adds to `ends` all the continuations of this path through `block`.
    fn block(self, block: &[Statement], ends: &mut Vec<Self>) -> Result<(), EvalError> {
        self.in_turn(block, ends, |statement, path, next| with_room(|| path.statement(statement, next)))
    }

    /// Continues this path through each of `stages` in order, where `step` gives all the continuations through one.
    /// The complete paths go to `ends`, without the local variables that the stages declared.
    fn in_turn<Stage>(
        self,
        stages: &[Stage],
        ends: &mut Vec<Self>,
        step: impl Fn(&Stage, Self, &mut Vec<Self>) -> Result<(), EvalError>,
    ) -> Result<(), EvalError> {
        let (outer, mut paths, mut next) = (self.locals.len(), vec![self], Vec::new());
        for stage in stages {
            paths.drain(..).try_for_each(|path| step(stage, path, &mut next))?;
            std::mem::swap(&mut paths, &mut next);
        }
        paths.iter_mut().for_each(|path| path.locals.truncate(outer));
        ends.append(&mut paths);
        Ok(())
    }

    fn statement(mut self, statement: &Statement, ends: &mut Vec<Self>) -> Result<(), EvalError> {
        match statement {
            Statement::Assign { target, value } => self.assign(target, value).map(|()| ends.push(self)),
            Statement::Let(binding) => {
                let value = self.evaluate(|evaluator| evaluator.value(&binding.value))?;
                self.locals.push((binding.variable, Ok(value)));
                ends.push(self);
                Ok(())
            }
            Statement::If { condition, then, otherwise } => {
                let holds = self.evaluate(|evaluator| evaluator.truth(condition))?;
                self.block(if holds { then } else { otherwise }, ends)
            }
            Statement::For { binder, body } => {
                let values = self.evaluate(|evaluator| evaluator.values(binder, None))?;
                let outer = self.locals.len();
                self.in_turn(&values, ends, |value, mut path, next| {
                    path.locals.truncate(outer);
                    path.locals.push((binder.variable, Ok(value.clone())));
                    path.block(body, next)
                })
            }
            Statement::Choose { binder, condition } => self.choose(binder, condition, ends),
            Statement::Either(blocks) => blocks.iter().try_for_each(|block| self.clone().block(block, ends)),
        }
    }

    fn choose(mut self, binder: &Binder, condition: &Expr, ends: &mut Vec<Self>) -> Result<(), EvalError> {
        let mut values = self.evaluate(|evaluator| evaluator.values(binder, Some((condition, true))))?;
        values.sort();
        values.dedup();
        for value in values {
            let mut chosen = self.clone();
            chosen.locals.push((binder.variable, Ok(value)));
            if chosen.evaluate(|evaluator| evaluator.truth(condition))? {
                ends.push(chosen);
            }
        }
        Ok(())
    }

    fn assign(&mut self, target: &Expr, value: &Expr) -> Result<(), EvalError> {
        let (ty, mut whole, mut selections) = (self.definitions.type_of(target), target, Vec::new());
        let variable = loop {
            let inner = match &whole.kind {
                ExprKind::Index(_, parts) => &parts[0],
                ExprKind::Field(_, record, _) => record,
                ExprKind::Variable(variable) => break variable.index(),
                _ => unreachable!("only a part of a variable is assigned"),
            };
            selections.push(std::mem::replace(&mut whole, inner));
        };
        let (positions, value) = self.evaluate(|evaluator| {
            let (root, mut positions) = (evaluator.value(whole)?, Vec::new());
            selections.iter().rev().try_fold(&root, |part, selection| {
                positions.push(evaluator.position(selection, part)?);
                Ok(&part.elements()[positions[positions.len() - 1]])
            })?;
            Ok((positions, evaluator.value_in(value, ty)?))
        })?;
        let root = self.slots[variable].as_mut().map_err(|error| *error)?;
        root.replace(&positions, value);
        Ok(())
    }
}

/// The values that can result when a lossy sequence in `value` loses an element.
fn losses(definitions: &Definitions, ty: Type, value: &Value) -> Vec<Value> {
    let (elements, mut results) = (value.elements(), Vec::new());
    if !definitions.is_lossy(ty) {
        return results;
    }
    let is_sequence = matches!(definitions.shape(ty), Some(Shape::Seq { lossy: true, .. }));
    for (position, element) in elements.iter().enumerate() {
        // Losing either of two equal neighbours gives the same sequence, which is listed once.
        if is_sequence && elements.get(position + 1) != Some(element) {
            results.push(Value::Seq([&elements[..position], &elements[position + 1..]].concat().into()));
        }
        for rest in losses(definitions, definitions.part(ty, value, position), element) {
            let mut whole = value.clone();
            whole.replace(&[position], rest);
            results.push(whole);
        }
    }
    results
}
