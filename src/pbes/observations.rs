//! Nodes that read the variables of a model. Each value that they see leads to a node of its own.

use std::sync::Arc;

use foldhash::HashMap;

use crate::automaton::{Model, Observation, Predicate};
use crate::data::{Binding, Evaluator, Scope, Slot, Type, Value, VariableId};
use crate::hmlr::{System, TermId, TermKind};
use crate::lts::{Lts, StateId};
use crate::solve::{NodeId, Vertex};
use crate::support::index::index_type;

/// The vertices whose successors are asked for, and whose conditions are tested, together.
pub(super) const BATCH: usize = 256;

index_type! {
    /// An entry of the automaton's observers.
    pub(crate) struct ObserverId;
}

/// The compiled form of each `bool` that `system` observes, whose parameters are among the `live` variables.
pub(super) fn predicates(system: &System, live: &[Vec<VariableId>]) -> HashMap<TermId, Predicate> {
    let (mut predicates, mut model) = (HashMap::default(), None);
    for (position, term) in system.terms.iter().enumerate() {
        if let TermKind::Observe(Binding { variable, value }, _) = &term.kind
            && system.scope.variable(*variable).ty == Type::Bool
        {
            let model = model.get_or_insert_with(|| {
                Arc::new(Model { definitions: system.scope.definitions.clone(), ..Model::default() })
            });
            let (model, parameters, expr) = (Arc::clone(model), live[position].clone(), value.clone());
            predicates.insert(TermId::new(position), Predicate::new(Observation { model, parameters, expr }));
        }
    }
    predicates
}

/// What a node reads in a state, and where the values that have been seen so far take it.
pub(super) struct Observer<'a> {
    pub scope: &'a Scope,
    pub binding: &'a Binding,
    /// The values of the node's variables.
    pub locals: Vec<(VariableId, Slot)>,
    /// Unless the value is no `bool`, or one of the locals has failed.
    pub condition: Option<Condition<'a>>,
    pub targets: HashMap<Slot, NodeId>,
}

/// The quick way to observe a `bool`.
pub(super) struct Condition<'a> {
    pub predicate: &'a Predicate,
    pub arguments: Vec<Value>,
    /// For `false` and `true`.
    pub targets: [NodeId; 2],
}

impl Observer<'_> {
    /// The value in `state`, from the interpreter.
    pub fn value(&self, model: &dyn Lts, state: StateId) -> Slot {
        let instance = model.instance().expect("the property was read in the scope of this model");
        Evaluator::new(&self.scope.definitions, &instance.slots(&model.values(state)))
            .with(self.locals.iter().cloned(), |evaluator| evaluator.value(&self.binding.value))
    }
}

/// Observes in one of some vertices after the other.
///
/// Compiled code tests many states at the price of a few. So a condition that one vertex needs is tested
/// at once for the later ones of the same node, which will mostly need it too.
pub(super) struct Lookout<'a> {
    model: &'a dyn Lts,
    /// At most [`BATCH`].
    vertices: &'a [Vertex],
    /// That of the present vertex.
    pub position: usize,
    known: Vec<(ObserverId, [Outcome; BATCH])>,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Untested,
    Failed,
    Truth(bool),
}

impl<'a> Lookout<'a> {
    #[inline]
    pub fn new(model: &'a dyn Lts, vertices: &'a [Vertex]) -> Self {
        Self { model, vertices, position: 0, known: Vec::new() }
    }

    /// The state of the present vertex.
    #[inline]
    pub fn state(&self) -> StateId {
        self.vertices[self.position].state
    }

    /// Where the present state takes an observer, unless its value there is a new one.
    #[inline(never)]
    pub fn target(&mut self, id: ObserverId, observer: &Observer<'_>) -> Option<NodeId> {
        if let Some(condition) = &observer.condition
            && let Outcome::Truth(truth) = self.outcome(id, condition)
        {
            return Some(condition.targets[usize::from(truth)]);
        }
        observer.targets.get(&observer.value(self.model, self.state())).copied()
    }

    fn outcome(&mut self, id: ObserverId, Condition { predicate, arguments, .. }: &Condition<'_>) -> Outcome {
        let of = |result: Result<bool, _>| result.map_or(Outcome::Failed, Outcome::Truth);
        if let [only] = self.vertices {
            let mut outcome = Outcome::Untested;
            predicate.test(self.model, &[only.state], arguments, |result| outcome = of(result));
            return outcome;
        }
        let entry = self.known.binary_search_by_key(&id, |&(known, _)| known).unwrap_or_else(|entry| {
            self.known.insert(entry, (id, [Outcome::Untested; BATCH]));
            entry
        });
        let (outcomes, vertices) = (&mut self.known[entry].1, self.vertices);
        if outcomes[self.position] == Outcome::Untested {
            let node = vertices[self.position].node;
            let mut alike = (self.position..vertices.len()).filter(|&at| vertices[at].node == node);
            let mut states = [StateId::default(); BATCH];
            let count = alike.clone().zip(&mut states).map(|(at, state)| *state = vertices[at].state).count();
            predicate.test(self.model, &states[..count], arguments, |result| {
                outcomes[alike.next().expect("each state is tested once")] = of(result);
            });
        }
        outcomes[self.position]
    }
}
