//! Marks each label with the fairness assumptions whose actions it matches.
//!
//! An action is the node `< A > true`, so a label matches it when the node's move leads to true. Under `forall j . WF
//! ({ move !j })` there may be thousands of actions and as many labels. So the actions are indexed by the keys that
//! they want, and a label is tried only on those that it may match.

use hashbrown::HashMap;

use super::ProductGraph;
use crate::base::message::Result;
use crate::base::table::Table;
use crate::engine::pbes::actions::ClassId;
use crate::engine::pbes::keys::OfferKey;
use crate::engine::pbes::moves::{EnabledLabels, NodeMove};
use crate::engine::pbes::nodes::NodeShape;
use crate::engine::solve::fair::{Acceptance, AssumptionId, FairAction, Fairness, LabelMarks};
use crate::engine::solve::{BooleanGraph, NodeId};
use crate::state_space::{LabelId, StateId, successors_or_trace};

/// In [`FairnessCache::by_label`], a label that has not been examined, and one that matches no action.
const UNKNOWN: u32 = 0;
const UNMARKED: u32 = 1;

pub(super) struct FairnessCache {
    /// The first has no assumptions.
    instances: Vec<FairnessInstance>,
    /// The instance of each node that has been asked about, and of each node that stands for assumptions.
    by_node: HashMap<NodeId, usize>,
    /// By instance and label, a position in `marks`.
    by_label: Table<u32>,
    marks: Vec<LabelMarks>,
}

/// The assumptions of a block, under some values of their free variables.
struct FairnessInstance {
    actions: Vec<FairAction>,
    is_satisfiable: bool,
    by_class: HashMap<ClassId, ActionIndex>,
}

/// The actions that the labels of one class may match: those under `None`, and those under one of a label's keys.
type ActionIndex = std::collections::BTreeMap<Option<OfferKey>, Vec<AssumptionId>>;

impl FairnessCache {
    pub fn new() -> Self {
        let empty = FairnessInstance { actions: Vec::new(), is_satisfiable: true, by_class: HashMap::new() };
        let marks = vec![LabelMarks::default(); UNMARKED as usize + 1];
        Self { instances: vec![empty], by_node: HashMap::new(), by_label: Table::new(None), marks }
    }
}

impl Fairness for ProductGraph<'_> {
    fn acceptance(&mut self, node: NodeId, labels: impl Iterator<Item = LabelId>) -> Result<Acceptance<'_>> {
        let row = self.fairness_instance(node)?;
        for label in labels {
            if self.fairness.by_label.value(row, label.0) == UNKNOWN {
                *self.fairness.by_label.entry(row, label.0) = self.mark(row, label)?;
            }
        }
        Ok(self.known_acceptance(node).expect("the node has its instance"))
    }

    fn known_acceptance(&self, node: NodeId) -> Option<Acceptance<'_>> {
        let FairnessCache { instances, by_node, by_label, marks } = &self.fairness;
        let row = *by_node.get(&node)?;
        let FairnessInstance { actions, is_satisfiable, .. } = &instances[row];
        Some(Acceptance { actions, is_satisfiable: *is_satisfiable, by_label, row, marks })
    }

    fn labels(&self, state: StateId) -> Result<Vec<LabelId>> {
        let mut buffer = Vec::new();
        let transitions = successors_or_trace(self.model, state, &mut buffer, &self.limits)?;
        Ok(transitions.iter().map(|transition| transition.label).collect())
    }
}

impl ProductGraph<'_> {
    fn fairness_instance(&mut self, node: NodeId) -> Result<usize> {
        if let Some(&known) = self.fairness.by_node.get(&node) {
            return Ok(known);
        }
        let Some(assumptions) = self.instantiator.assumptions_of(node) else {
            return Ok(*self.fairness.by_node.entry(node).or_insert(0));
        };
        if !self.fairness.by_node.contains_key(&assumptions) {
            let goal = self.fair_goal(node).expect("the node is in a fair block");
            let (actions, is_satisfiable) =
                self.instantiator.fair_actions(assumptions, goal, &self.limits)?;
            self.fairness.by_node.insert(assumptions, self.fairness.instances.len());
            self.fairness.instances.push(FairnessInstance {
                actions,
                is_satisfiable,
                by_class: HashMap::new(),
            });
        }
        let instance = self.fairness.by_node[&assumptions];
        self.fairness.by_node.insert(node, instance);
        Ok(instance)
    }

    /// Finds the marks of `label`, and returns their position.
    fn mark(&mut self, instance: usize, label: LabelId) -> Result<u32> {
        let class = self.instantiator.actions.class(label, &self.limits)?;
        if !self.fairness.instances[instance].by_class.contains_key(&class) {
            let index = self.index_actions(instance, label, class)?;
            self.fairness.instances[instance].by_class.insert(class, index);
        }
        let index = &self.fairness.instances[instance].by_class[&class];
        let keys = self.instantiator.actions.keys_of(label).iter().copied().map(Some).chain([None]);
        let mut candidates: Vec<AssumptionId> =
            keys.filter_map(|key| index.get(&key)).flatten().copied().collect();
        candidates.sort_unstable();
        candidates.dedup();
        let mut marks = LabelMarks::default();
        for id in candidates {
            let FairAction { enabled, taken, .. } = self.fairness.instances[instance].actions[id.index()];
            marks.enables.extend(self.matches(enabled, label)?.then_some(id));
            marks.takes.extend(self.matches(taken, label)?.then_some(id));
        }
        if marks.enables.is_empty() && marks.takes.is_empty() {
            return Ok(UNMARKED);
        }
        self.fairness.marks.push(marks);
        Ok(self.fairness.marks.len() as u32 - 1)
    }

    /// The index for `class`, of which `label` is a member.
    fn index_actions(&mut self, instance: usize, label: LabelId, class: ClassId) -> Result<ActionIndex> {
        let mut index = ActionIndex::new();
        for id in (0..self.fairness.instances[instance].actions.len()).map(AssumptionId::new) {
            let FairAction { enabled, taken, .. } = self.fairness.instances[instance].actions[id.index()];
            for node in [enabled, taken] {
                // Computing one move of the class finds the keys that the node wants.
                self.matches(node, label)?;
                match self.moves.enabled_labels(node, class) {
                    EnabledLabels::WithKeys(keys) => {
                        keys.iter().for_each(|&key| index.entry(Some(key)).or_default().push(id))
                    }
                    EnabledLabels::All | EnabledLabels::Unknown => index.entry(None).or_default().push(id),
                }
            }
        }
        Ok(index)
    }

    /// Whether a step with `label` makes the diamond `node` true.
    fn matches(&mut self, node: NodeId, label: LabelId) -> Result<bool> {
        if let NodeShape::Unknown = self.instantiator.nodes.shapes[node.index()] {
            self.instantiator.unfold(node);
        }
        let known = |this: &Self| this.moves.get(node, label, &this.instantiator.actions).first;
        if known(self) == NodeMove::UNKNOWN {
            self.moves.compute(node, label, &mut self.instantiator, &self.limits)?;
            self.poll()?;
        }
        Ok(known(self) != NodeMove::NOWHERE && self.constant(known(self)) == Some(true))
    }
}
