//! An instance as a transition system whose states are packed into words.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use hashbrown::HashMap;

use super::compile::{CodeCache, Execution, Fallback, LANES, Labelling, Runner, Successors};
use super::predicate::CompiledPredicate;
use super::profile::{Mode, Profile, Stopwatch};
use super::step::Target;
use super::symmetry::Symmetry;
use super::{Event, Instance, Model};
use crate::base::limits::Limits;
use crate::base::message::{Message, Result};
use crate::data::symmetry::Canonicaliser;
use crate::data::{Slot, Value};
use crate::model::parsed::Description;
use crate::state_space::generated::{Generated, Generator, Packed, StepBuffer, Width};
use crate::state_space::{
    ActionStatistics, Alphabet, Change, Condition, Declarations, LabelId, Labels, Lts, NamedValue, Predicate,
    ReadOptions, StateId, StepOrigin, Variables,
};

impl Description for Model {
    fn parts(&self) -> Vec<PathBuf> {
        self.imports.clone()
    }

    fn parameters(&self) -> Result<Vec<String>> {
        Ok(self.parameter_names().map(str::to_owned).collect())
    }

    fn declarations(&self, constants: &[(String, String)]) -> Result<Option<Declarations>> {
        Ok(Some(self.instantiate(constants)?.declarations()))
    }

    fn open(&self, options: &ReadOptions) -> Result<Box<dyn Lts>> {
        let instance = self.instantiate(&options.constants)?;
        let symmetry = options.symmetry.then(|| Symmetry::new(&instance)).transpose()?;
        Ok(instance.into_lts(Execution::default(), symmetry))
    }

    fn has_sorts(&self) -> bool {
        true
    }
}

impl Instance {
    /// The transition system, with its initial states listed as far as `limits` allow. The other states are
    /// computed when a search reaches them, within the limits of that search.
    pub fn explore(self, limits: &Limits) -> Box<dyn Lts> {
        self.explore_with(Execution::default(), limits)
    }

    /// The same as [`Instance::explore`], with a choice between compiled code and the interpreter.
    pub fn explore_with(self, execution: Execution, limits: &Limits) -> Box<dyn Lts> {
        let model = self.into_lts(execution, None);
        // The first search tries again, and reports the error.
        model.initial_states_within(limits).ok();
        model
    }

    fn into_lts(self, execution: Execution, symmetry: Option<Symmetry>) -> Box<dyn Lts> {
        let (width, declarations) = (self.layout().width(), self.declarations());
        let generator = InstanceGenerator {
            warnings: self.model().warnings(),
            profile: Profile::new(self.model()),
            instance: self,
            declarations,
            width,
            symmetry,
            labels: Labels::default(),
            alphabet: OnceLock::new(),
            code: CodeCache::new(execution),
        };
        Box::new(Generated::new(generator))
    }
}

/// The successor function: compiled code, and the interpreter for what this code cannot handle.
pub(super) struct InstanceGenerator {
    pub instance: Instance,
    declarations: Declarations,
    warnings: Vec<Message>,
    /// That of the layout. Under symmetry, the stored states differ in width.
    width: Width,
    symmetry: Option<Symmetry>,
    labels: Labels,
    alphabet: OnceLock<Alphabet>,
    pub code: CodeCache<Successors>,
    profile: Profile,
}

#[derive(Default)]
pub(super) struct Workspace {
    runner: Option<Runner>,
    /// The time that the interpreter took on the previous group of states, if it ran.
    interpreted: Option<Duration>,
    buffers: InterpreterBuffers,
    /// The transitions of a state that is interpreted.
    row: StepBuffer,
    canonicaliser: Canonicaliser,
}

#[derive(Default)]
struct InterpreterBuffers {
    stopwatch: Stopwatch,
    /// For each lane, the values in its state. They are empty until the interpreter needs them.
    slots: Vec<Vec<Slot>>,
    target: Vec<u64>,
    /// For each action, the labels that the interpreter has met on this thread.
    labels: Vec<HashMap<Box<[Value]>, LabelId>>,
}

/// The interpreter at work on a group of states.
struct GroupInterpreter<'a> {
    generator: &'a InstanceGenerator,
    group: &'a Packed,
    buffers: &'a mut InterpreterBuffers,
}

impl GroupInterpreter<'_> {
    /// Adds to `steps` the transitions of `actions` out of the state in `lane`.
    fn run(&mut self, actions: RangeInclusive<usize>, lane: usize, steps: &mut StepBuffer) -> Result<()> {
        let (InstanceGenerator { instance, labels, .. }, buffers) = (self.generator, &mut *self.buffers);
        buffers.stopwatch.start_interpreter();
        buffers.labels.resize_with(instance.model().actions.len(), HashMap::new);
        buffers.slots.resize_with(self.group.len(), Vec::new);
        let slots = &mut buffers.slots[lane];
        if slots.is_empty() {
            *slots = instance.slots(&instance.unpack(self.group.get(lane)));
        }
        for action in actions {
            instance.steps_of(action, slots, &mut |event, target| {
                let intern = || labels.intern(&instance.label(event));
                let label = match event {
                    Event::Action(_, arguments) => {
                        let known = &mut buffers.labels[action];
                        let label = known.get(arguments).copied();
                        label.unwrap_or_else(|| *known.entry(arguments.into()).or_insert(intern()))
                    }
                    Event::Loss => intern(),
                };
                instance.pack(target, &mut buffers.target);
                steps.push(label, &buffers.target);
            })?;
            buffers.stopwatch.charge(action, Mode::Interpreted);
        }
        Ok(())
    }
}

impl Fallback for GroupInterpreter<'_> {
    fn interpret(&mut self, action: usize, lane: usize, row: &mut StepBuffer) -> bool {
        self.run(action..=action, lane, row).is_ok()
    }

    #[inline]
    fn ran(&mut self, action: usize) {
        self.buffers.stopwatch.charge(action, Mode::Compiled);
    }
}

impl InstanceGenerator {
    /// Adds the transitions in `row`, which are those of `source`, with their targets as they are stored.
    #[inline]
    fn append(&self, source: &[u64], row: &StepBuffer, scratch: &mut Canonicaliser, steps: &mut StepBuffer) {
        let Some(symmetry) = &self.symmetry else { return steps.append(row) };
        let mut words = Vec::new();
        for (label, target) in row.iter(self.width) {
            symmetry.store(&self.instance, source, target, scratch, &mut words);
            steps.push(label, &words);
        }
    }
}

impl Generator for InstanceGenerator {
    type Workspace = Workspace;

    const GROUP: usize = LANES;

    fn width(&self) -> Width {
        if self.symmetry.is_some() { Width::Variable } else { self.width }
    }

    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn alphabet(&self) -> Option<&Alphabet> {
        Some(self.alphabet.get_or_init(|| self.instance.model().alphabet()))
    }

    fn initial_states(&self, limits: &Limits, steps: &mut StepBuffer) -> Result<()> {
        let (mut words, mut row, mut scratch) = (Vec::new(), StepBuffer::default(), Canonicaliser::default());
        self.instance.initial_states(limits, &mut |state| {
            self.instance.pack(state, &mut words);
            row.clear();
            row.push(LabelId::default(), &words);
            self.append(&[], &row, &mut scratch, steps);
        })
    }

    fn successors(&self, group: &Packed, workspace: &mut Workspace, steps: &mut StepBuffer) -> Result<()> {
        let (instance, Workspace { runner, interpreted, buffers, row, canonicaliser }) =
            (&self.instance, workspace);
        let compile = |layout: &_, fuel, old: Option<&_>| Successors::compile(instance, layout, fuel, old);
        let slowness = |code: Option<&Successors>| {
            self.profile.slowness(instance.model(), |action| code.is_none_or(|code| code.leaves_out(action)))
        };
        let current = runner.as_ref().map(Runner::code);
        if let Some(code) = self.code.newer(current, interpreted.take(), instance, compile, slowness) {
            *runner = Some(Runner::new(code));
        }
        buffers.slots.clear();
        buffers.stopwatch.start_code();
        let mut interpreter = GroupInterpreter { generator: self, group, buffers };
        let labelling = Labelling { instance, labels: &self.labels };
        let compiled = runner.as_mut().map_or(0, |runner| runner.run(group, labelling, &mut interpreter));
        for lane in 0..group.len() {
            let row = match runner {
                Some(runner) if compiled >> lane & 1 == 1 => runner.row(lane),
                _ => {
                    row.clear();
                    interpreter.run(0..=instance.model().actions.len(), lane, row)?;
                    &*row
                }
            };
            self.append(group.get(lane), row, canonicaliser, steps);
            steps.end_state();
        }
        *interpreted = buffers.stopwatch.stop(&self.profile);
        Ok(())
    }

    fn attempts(&self, state: &[u64], steps: &mut StepBuffer) -> Option<Vec<Option<Box<Message>>>> {
        let (instance, mut errors, mut words) = (&self.instance, Vec::new(), Vec::new());
        let source = instance.unpack(state);
        let outcome = instance.attempts(&source, &mut |event, target| {
            instance.pack(target.unwrap_or(&source), &mut words);
            steps.push(self.labels.intern(&instance.label(event)), &words);
            errors.push(target.err().map(|error| Box::new(instance.explain_in(event, error))));
            Ok(())
        });
        outcome.ok().map(|()| errors)
    }

    fn is_canonical(&self) -> bool {
        self.width != Width::Variable
    }

    fn encode(&self, state: &[u64], _: &mut Workspace, bytes: &mut Vec<u8>) {
        self.instance.layout().encode(state, bytes);
    }

    fn decode(&self, bytes: &[u8], _: &mut Workspace, state: &mut Vec<u64>) -> Result<()> {
        self.instance.decode(bytes, state);
        Ok(())
    }

    fn real_path(&self, path: &[Vec<u64>]) -> Option<Result<Vec<Vec<u64>>>> {
        Some(self.symmetry.as_ref()?.real_path(&self.instance, path))
    }

    fn show_state(&self, state: &[u64]) -> String {
        self.instance.show(&self.instance.unpack(state))
    }

    fn show_values(&self, state: &[u64]) -> Vec<NamedValue> {
        self.instance.show_values(&self.instance.unpack(state))
    }

    fn changes(&self, source: &[u64], target: &[u64]) -> Vec<Change> {
        self.instance.changes(&self.instance.unpack(source), &self.instance.unpack(target))
    }

    fn origins(&self, state: &[u64], _: &mut Workspace) -> Vec<StepOrigin> {
        let (instance, mut origins) = (&self.instance, Vec::new());
        let mut visit = |event: Event<'_>, _: Target<'_>| {
            origins.push(instance.origin(event));
            Ok(())
        };
        // An error that belongs to no step leaves no transitions to explain.
        instance.attempts(&instance.unpack(state), &mut visit).ok();
        origins
    }

    fn variables(model: &Generated<Self>) -> Option<&dyn Variables> {
        Some(model)
    }

    fn warnings(&self) -> &[Message] {
        &self.warnings
    }
}

impl Generated<InstanceGenerator> {
    fn unpack(&self, state: StateId) -> Vec<Value> {
        self.generator().instance.unpack(&self.words(state))
    }
}

impl Variables for Generated<InstanceGenerator> {
    fn declarations(&self) -> &Declarations {
        &self.generator().declarations
    }

    fn values(&self, state: StateId) -> Vec<Slot> {
        self.unpack(state).into_iter().map(Ok).collect()
    }

    fn predicate<'a>(&'a self, condition: Condition<'a>) -> Option<Box<dyn Predicate + 'a>> {
        Some(Box::new(CompiledPredicate::new(self, condition)))
    }

    fn growing_variable(&self) -> Option<Message> {
        self.generator().instance.growing_variable(self.stored(), |number| self.unpack(StateId::new(number)))
    }

    fn action_statistics(&self) -> Vec<ActionStatistics> {
        self.generator().profile.statistics(self.generator().instance.model())
    }

    fn is_reduced(&self) -> bool {
        self.generator().symmetry.is_some()
    }

    fn real_path(&self, path: &[StateId]) -> Result<Vec<StateId>> {
        Generated::real_path(self, path)
    }

    fn slowness(&self) -> Option<Message> {
        self.generator().instance.slowness.get().cloned()
    }
}
