//! The variables of a network: those of its components from left to right, and then one for each invariant.

use std::path::Path;

use super::Network;
use super::invariants::{InvariantSource, add_invariants};
use super::predicate::RememberedPredicate;
use super::scope::NetworkScope;
use super::tree::Leaf;
use crate::base::message::Message;
use crate::data::{ExprKind, Slot, VariableId};
use crate::state_space::generated::Generated;
use crate::state_space::{ActionStatistics, Condition, Declarations, Predicate, StateId, Variables};

pub(super) struct NetworkVariables {
    pub declarations: Declarations,
    /// Where the variables of each component start in the scope's state, and finally those of the invariants.
    starts: Vec<usize>,
    invariants: Vec<InvariantSource>,
}

impl NetworkVariables {
    /// Those of the network at `path`, if one of its `leaves` has `declared` any.
    pub fn new(path: &Path, leaves: &[Leaf], declared: &[Option<&Declarations>]) -> Option<Self> {
        declared.iter().flatten().next()?;
        let (mut scope, mut starts) = (NetworkScope::default(), vec![0]);
        for (leaf, own) in leaves.iter().zip(declared) {
            own.inspect(|own| scope.add(&leaf.name, &own.scope));
            starts.push(starts[starts.len() - 1] + own.map_or(0, |own| own.scope.state.len()));
        }
        let mut declarations = Declarations { scope: scope.finish(), ..Declarations::default() };
        let invariants = add_invariants(&mut declarations, path, leaves, declared);
        Some(Self { declarations, starts, invariants })
    }

    /// The variables of the component at `position`.
    pub fn of_component(&self, position: usize) -> &[VariableId] {
        &self.declarations.scope.state[self.starts[position]..self.starts[position + 1]]
    }
}

impl Network {
    pub(super) fn variables(&self) -> &NetworkVariables {
        self.variables.as_ref().expect("only a network that has them offers its variables")
    }

    fn variables_of_components(&self) -> impl Iterator<Item = &dyn Variables> {
        self.components.iter().filter_map(|component| component.model.variables())
    }

    /// The values of the variables of a `component` in its state `local`.
    pub(super) fn values(&self, component: usize, local: StateId) -> Vec<Slot> {
        self.components[component].model.variables().map(|own| own.values(local)).unwrap_or_default()
    }
}

impl Variables for Generated<Network> {
    fn declarations(&self) -> &Declarations {
        &self.generator().variables().declarations
    }

    fn values(&self, state: StateId) -> Vec<Slot> {
        let (network, words) = (self.generator(), self.words(state));
        let own = network.local_states(&words).enumerate().flat_map(|(at, local)| network.values(at, local));
        let invariants = network.variables().invariants.iter();
        own.chain(invariants.map(|source| network.invariant_value(source, &words))).collect()
    }

    fn growing_variable(&self) -> Option<Message> {
        self.generator().variables_of_components().find_map(Variables::growing_variable)
    }

    fn action_statistics(&self) -> Vec<ActionStatistics> {
        self.generator().variables_of_components().flat_map(Variables::action_statistics).collect()
    }

    fn slowness(&self) -> Option<Message> {
        self.generator().variables_of_components().find_map(Variables::slowness)
    }

    fn predicate<'a>(&'a self, condition: Condition<'a>) -> Option<Box<dyn Predicate + 'a>> {
        let NetworkVariables { declarations, starts, invariants } = self.generator().variables();
        let (mut read, first_invariant) = (Vec::new(), starts[starts.len() - 1]);
        let position = |variable| declarations.scope.state.binary_search(&variable).ok();
        condition.definitions.for_each_read(condition.expr, &mut |variable| read.extend(position(variable)));
        if let Some(invariant) = read.iter().find_map(|position| position.checked_sub(first_invariant)) {
            return matches!(condition.expr.kind, ExprKind::Variable(_))
                .then(|| invariants[invariant].predicate(self))?;
        }
        read.sort_unstable();
        let mut components: Vec<usize> =
            read.iter().map(|&at| starts.partition_point(|&start| start <= at) - 1).collect();
        components.dedup();
        Some(Box::new(RememberedPredicate::new(self, condition, components)))
    }
}
