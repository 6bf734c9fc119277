//! A model whose parameters have values, and the wording of its run-time errors.

use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use super::layout::StateLayout;
use super::{Invariant, Model, Parameter, parse};
use crate::base::message::{Error, Message, Result};
use crate::base::source::Span;
use crate::data::check::Checker;
use crate::data::{
    EvalError, EvalErrorKind, Evaluator, Expr, ExprKind, Function, MAX_ELEMENTS, Shape, Slot, Type, Value,
    VariableId,
};

/// A model whose parameters have values, and so one transition system of its family.
///
/// A state is the values of [`Model::state`], in that order.
#[derive(Clone, Debug)]
pub struct Instance {
    model: Model,
    /// The parameters have their values, and the state variables are undetermined.
    constants: Vec<Slot>,
    /// Where each value lies in a packed state. It grows when a state does not fit.
    layout: Arc<RwLock<StateLayout>>,
    /// Set once the interpreter has taken much of the time of a search.
    pub(super) slowness: OnceLock<Message>,
}

impl Model {
    /// The instance in which each parameter has the value that `constants` gives as text, or else its
    /// default. If two constants have the same name, the later counts. One that names no parameter is ignored.
    pub fn instantiate(&self, constants: &[(String, String)]) -> Result<Instance> {
        Instance::new(self.with_defaults(constants)?)
    }

    /// The same model, in which the parameters that `constants` name have those values as their defaults.
    pub(crate) fn with_defaults(&self, constants: &[(String, String)]) -> Result<Self> {
        let mut model = self.clone();
        for (position, name) in self.parameter_names().enumerate() {
            if let Some((_, text)) = constants.iter().rfind(|(given, _)| given == name) {
                model.parameters[position].default = Some(model.argument(position, text)?);
            }
        }
        Ok(model)
    }

    /// The error to report for `error`.
    pub fn explain(&self, error: EvalError) -> Message {
        let definitions = &self.definitions;
        let (title, advice) = match error.kind {
            EvalErrorKind::OutOfRange { value, range } => {
                let ty = Type::Defined(range);
                let (low, high) = definitions.bounds(ty).unwrap_or_default();
                let (bounds, name) = (format!("{low} ... {high}"), definitions.show_type(ty));
                let meaning = if name == bounds { String::new() } else { format!(", which is {bounds}") };
                let title = format!("the value {value} is outside `{name}`{meaning}");
                (title, "nothing wraps: add a condition, or widen the range")
            }
            kind => (kind.to_string(), advice(kind)),
        };
        let message = Message::error(title).at(self.sources.locate(error.span));
        if advice.is_empty() { message } else { message.help(advice) }
    }

    /// `text` as the value of the parameter at `position`. It may read the earlier ones.
    fn argument(&mut self, position: usize, text: &str) -> Result<Expr> {
        let declared = self.definitions.variable(self.parameters[position].variable).clone();
        let span = self.add_source(&format!("-D {}", declared.name), text)?;
        self.reading(|model| {
            let earlier = &model.parameter_variables()[..position];
            let phrase = parse::expression(&model.sources, span)?;
            Checker::new(&mut model.definitions, earlier, &[]).argument(&phrase, declared.ty)
        })
    }
}

impl Instance {
    /// The instance in which each parameter has its default.
    pub(crate) fn new(model: Model) -> Result<Self> {
        let globals = model.parameter_variables().into_iter().chain(model.state_variables());
        let count = globals.max().map_or(0, |last| last.index() + 1);
        let constants = vec![Err(EvalErrorKind::Undetermined.at(Span::default())); count];
        let mut instance = Self { model, constants, layout: Arc::default(), slowness: OnceLock::new() };
        for parameter in instance.model.parameters.clone() {
            // An error in a type's bound is ignored here. A violated constraint explains it better, and comes first.
            let _ = instance.model.definitions.fix_bounds(&instance.constants);
            instance.constants[parameter.variable.index()] = Ok(instance.value_of(&parameter)?);
        }
        let bounds = instance.model.definitions.fix_bounds(&instance.constants);
        instance.require_constraint()?;
        bounds.map_err(|error| instance.model.explain(error))?;
        let layout = StateLayout::new(&instance.model).map_err(|span| {
            let title = format!("the arrays of this instance have more than {MAX_ELEMENTS} elements");
            instance.error_at(span, Message::error(title))
        })?;
        Ok(Self { layout: Arc::new(layout.into()), ..instance })
    }

    fn value_of(&self, Parameter { variable, default, span }: &Parameter) -> Result<Value> {
        let definitions = &self.model.definitions;
        let declared = definitions.variable(*variable);
        let Some(default) = default else {
            let message = Message::error(format!("the parameter `{}` has no value", declared.name))
                .help(format!("pass `-D {}=VALUE`, or give it a default with `:=`", declared.name));
            return Err(message.at(self.model.sources.locate(*span)).into());
        };
        let value = Evaluator::new(definitions, &self.constants).value_in(default, declared.ty);
        let value = value.map_err(|error| {
            self.with_parameters(Message { help: Vec::new(), ..self.model.explain(error) })
        })?;
        let is_size = |shape: &Shape| match shape {
            Shape::Opaque { size } => matches!(size.kind, ExprKind::Variable(size) if size == *variable),
            _ => false,
        };
        if definitions.types.iter().any(is_size) && !matches!(value, Value::Nat(1..=0xffff_ffff)) {
            let title = format!("the sort `{}` must have from 1 to {} values", declared.name, u32::MAX);
            return Err(self.error_at(default.span, Message::error(title)));
        }
        Ok(value)
    }

    fn require_constraint(&self) -> Result<()> {
        let Some(constraint) = &self.model.constraint else { return Ok(()) };
        let mut evaluator = Evaluator::new(&self.model.definitions, &self.constants);
        if evaluator.truth(constraint).map_err(|error| self.with_parameters(self.model.explain(error)))? {
            return Ok(());
        }
        let conjuncts = match &constraint.kind {
            ExprKind::Apply(Function::And, conjuncts) => &conjuncts[..],
            _ => &[],
        };
        let culprit =
            conjuncts.iter().find(|conjunct| evaluator.truth(conjunct) == Ok(false)).unwrap_or(constraint);
        Err(self.error_at(culprit.span, Message::error("the parameters do not meet this constraint")))
    }

    pub(super) fn error_at(&self, span: Span, message: Message) -> Error {
        self.with_parameters(message.at(self.model.sources.locate(span))).into()
    }

    fn with_parameters(&self, message: Message) -> Message {
        let known = self.model.parameter_variables().into_iter().zip(self.model.parameter_names());
        let show = |(variable, name): (VariableId, &str)| {
            Some(format!("{name} = {}", self.constants[variable.index()].as_ref().ok()?))
        };
        match known.filter_map(show).collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => message,
            values => message.help(format!("here {values}; `-D NAME=VALUE` sets a parameter")),
        }
    }

    /// The model, in whose types the bounds are now constants.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The values of the parameters, indexed by [`VariableId`]. Any other variable has the error `Undetermined`.
    pub(crate) fn constants(&self) -> &[Slot] {
        &self.constants
    }

    /// What an [`Evaluator`] needs in order to evaluate the model's expressions in `state`.
    pub(crate) fn slots(&self, state: &[Value]) -> Vec<Slot> {
        let mut slots = self.constants.clone();
        for (declared, value) in self.model.state.iter().zip(state) {
            slots[declared.variable.index()] = Ok(value.clone());
        }
        slots
    }

    pub(super) fn layout(&self) -> RwLockReadGuard<'_, StateLayout> {
        self.layout.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Replaces the contents of `words` by `state`, whose values are within their types.
    pub(super) fn pack(&self, state: &[Value], words: &mut Vec<u64>) {
        let definitions = &self.model.definitions;
        while !self.layout().pack(definitions, state, words) {
            self.layout.write().unwrap_or_else(PoisonError::into_inner).make_room(definitions, state);
        }
    }

    /// Replaces the contents of `words` by the state that `bytes` encode.
    pub(super) fn decode(&self, bytes: &[u8], words: &mut Vec<u64>) {
        let definitions = &self.model.definitions;
        while !self.layout().decode(bytes, words) {
            self.layout.write().unwrap_or_else(PoisonError::into_inner).make_room_for(definitions, bytes);
        }
    }

    pub(crate) fn unpack(&self, words: &[u64]) -> Vec<Value> {
        self.layout().unpack(&self.model.definitions, words)
    }

    /// The state that `slots` hold.
    pub(super) fn state<'a>(&'a self, slots: &'a [Slot]) -> impl Iterator<Item = &'a Value> {
        self.model.state.iter().flat_map(|declared| &slots[declared.variable.index()])
    }

    /// The first invariant that does not hold in `state`.
    pub fn broken_invariant(&self, state: &[Value]) -> Result<Option<&Invariant>> {
        let slots = self.slots(state);
        let mut evaluator = Evaluator::new(&self.model.definitions, &slots);
        for invariant in &self.model.invariants {
            if !evaluator.truth(&invariant.condition).map_err(|error| self.model.explain(error))? {
                return Ok(Some(invariant));
            }
        }
        Ok(None)
    }
}

fn advice(kind: EvalErrorKind) -> &'static str {
    match kind {
        EvalErrorKind::Underflow => {
            "test it first, add before you subtract as in `(i + n - 1) % n`, or use an `int`"
        }
        EvalErrorKind::NoElement => {
            "a sequence starts at index 0; test it first, as with `q is [first, ...]`"
        }
        EvalErrorKind::NoField => "test the constructor first, with `is` or `case`",
        EvalErrorKind::Unmatched => "add a last branch `any -> ...`",
        EvalErrorKind::Unbounded => {
            "give it a smaller type, or a condition that bounds it: `x isin c`, `x = E` or `x <= E`"
        }
        EvalErrorKind::TooDeep => "check that the recursion ends",
        EvalErrorKind::Undetermined => {
            "a parameter may depend only on earlier ones, and a type only on parameters"
        }
        _ => "",
    }
}
