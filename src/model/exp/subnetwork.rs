//! A network taken apart, for compositional reduction. The [product](super::product) does all the work.
//!
//! The *parts* of a subnetwork are its components, except that a `prio` with all below it is one part. Between the
//! parts and the root, each operator looks at one step of each operand, and not at what else the operand can do.
//! So a list of synchronisation vectors says all that those operators do.

use std::sync::Arc;

use super::product::Product;
use super::synchronisation::{ListStyle, Synchronisation};
use super::text::TextRange;
use super::tree::{Filter, GateName, Operator, OperatorId, Tree};
use super::{MAX_MOVES, Network};
use crate::base::csr::Csr;
use crate::base::message::Result;
use crate::state_space::generated::{Generated, StepBuffer, Width};
use crate::state_space::{Explicit, Internal, LabelId, Labels, Lts, StateId, Transition};

/// An operator of a network, with all that is below it.
#[derive(Clone)]
pub(crate) struct Subnetwork<'a> {
    network: &'a Network,
    /// That of `network`, with the model's own hiding and renaming on top.
    tree: Arc<Tree>,
    root: OperatorId,
}

/// Parts that move together, each on one of its labels, and the label of the joint step.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SyncVector {
    /// By ascending part.
    pub entries: Vec<(usize, LabelId)>,
    pub result: LabelId,
}

impl<'a> Subnetwork<'a> {
    /// All of `model`, if it is a network.
    pub fn of(model: &'a dyn Lts) -> Option<Self> {
        let structure = model.structure()?;
        let network = structure.model.downcast_ref::<Generated<Network>>()?.generator();
        let (mut tree, mut root) = (Tree::clone(&network.tree), network.root);
        for rules in structure.rules {
            root = tree.add(Operator::Filter(Filter::Relabel(rules.clone())), vec![root]);
        }
        Some(Self { network, tree: tree.into(), root })
    }

    pub fn has_probabilities(&self) -> bool {
        self.network.has_probabilities || self.network.labels.has_choices()
    }

    pub fn internal(&self) -> &Internal {
        self.network.labels.internal()
    }

    /// From left to right. A component or a `prio` is its own only part.
    pub fn parts(&self) -> Vec<Self> {
        let is_part = |operator: &Operator| matches!(operator, Operator::Component | Operator::Priorities(_));
        self.nearest(is_part).into_iter().map(|root| Self { root, ..self.clone() }).collect()
    }

    /// The operand, if this is a `prio`.
    pub fn prioritised(&self) -> Option<Self> {
        let node = &self.tree.nodes[self.root.index()];
        let is_prio = matches!(node.operator, Operator::Priorities(_));
        is_prio.then(|| Self { root: node.operands[0], ..self.clone() })
    }

    /// The positions of its components in the whole network.
    pub fn components(&self) -> Vec<usize> {
        let leaves = self.nearest(|operator| matches!(operator, Operator::Component));
        leaves.into_iter().map(|node| self.tree.leaves.partition_point(|leaf| leaf.node < node)).collect()
    }

    /// The model of the component at `position` in the whole network. Those with the same file share it.
    pub fn component(&self, position: usize) -> &'a Arc<dyn Lts> {
        &self.network.components[position].model
    }

    /// The product of its components.
    pub fn open(&self) -> Arc<dyn Lts> {
        let own = self.components().into_iter().map(|position| &self.network.components[position]);
        let models = own.map(|component| (component.node, Arc::clone(&component.model)));
        Arc::new(Generated::new(self.with(models)))
    }

    /// The product in which `model` takes the place of `operand`, which has all the components.
    pub fn open_with(&self, operand: &Self, model: Arc<dyn Lts>) -> Arc<dyn Lts> {
        Arc::new(Generated::new(self.with([(operand.root, model)])))
    }

    /// All the steps that its `parts` can take if each may use the labels in its list, and the labels of those steps.
    /// The entries have positions in the lists. Fails if the joint steps have more than `most_moves` entries.
    ///
    /// They are the first steps of a product, in which each part has a step to a state of its own for each label.
    pub fn vectors(
        &self,
        parts: &[(Self, &[String])],
        most_moves: usize,
    ) -> Result<(Vec<SyncVector>, Labels)> {
        let fan = |texts: &[String]| -> Arc<dyn Lts> {
            let (labels, mut rows) = (Labels::new(self.internal().clone()), Csr::default());
            let step = |(text, target): (&String, u32)| Transition {
                label: labels.intern(text),
                target: StateId(target),
            };
            rows.push_row(texts.iter().zip(1..).map(step));
            texts.iter().for_each(|_| rows.end_row());
            Arc::new(Explicit::from_rows(vec![StateId(0)], rows, labels))
        };
        let fans = self.with(parts.iter().map(|(part, texts)| (part.root, fan(texts))));
        let (fans, mut steps) =
            (Network { most_moves: most_moves.min(MAX_MOVES), ..fans }, StepBuffer::default());
        let words = fans.words();
        Product::default().successors(&fans, &vec![0; words], &mut steps)?;
        let vectors = steps.iter(Width::Fixed(words)).map(|(result, target)| {
            let moved = fans.local_states(target).enumerate().filter(|(_, state)| state.0 > 0);
            SyncVector { entries: moved.map(|(part, state)| (part, LabelId(state.0 - 1))).collect(), result }
        });
        Ok((vectors.collect(), fans.labels))
    }

    fn with(&self, models: impl IntoIterator<Item = (OperatorId, Arc<dyn Lts>)>) -> Network {
        Network::bare(Arc::clone(&self.tree), self.root, models, self.internal().clone())
    }

    /// The highest nodes whose operators are `wanted`, from left to right.
    fn nearest(&self, wanted: impl Fn(&Operator) -> bool) -> Vec<OperatorId> {
        let (mut found, mut pending) = (Vec::new(), vec![self.root]);
        while let Some(node) = pending.pop() {
            match &self.tree.nodes[node.index()] {
                own if wanted(&own.operator) => found.push(node),
                own => pending.extend(own.operands.iter().rev()),
            }
        }
        found
    }
}

/// `label par using vectors in parts end par`, with the internal action `i`. `name` spells the results.
pub(crate) fn vector_product(
    parts: &[Arc<dyn Lts>],
    vectors: &[SyncVector],
    name: impl Fn(LabelId) -> String,
) -> Arc<dyn Lts> {
    let entry = |&(part, label): &(usize, LabelId)| {
        let text = parts[part].labels().get(label).text().to_owned();
        (part, GateName { text, place: TextRange::default() })
    };
    let rules =
        vectors.iter().map(|vector| (vector.entries.iter().map(entry).collect(), name(vector.result)));
    let style = ListStyle { by_gate: false, termination: None };
    let parallel = Synchronisation::with_vectors(rules.collect(), parts.len(), style, TextRange::default());
    let mut tree = Tree::default();
    let operands: Vec<_> = parts.iter().map(|_| tree.add(Operator::Component, Vec::new())).collect();
    let root = tree.add(Operator::Parallel(parallel), operands.clone());
    let models = operands.into_iter().zip(parts.iter().cloned());
    Arc::new(Generated::new(Network::bare(tree.into(), root, models, Internal::default())))
}

/// The states of the components in `state`, if `model` is a network.
pub(crate) fn local_states(model: &dyn Lts, state: StateId) -> Option<Vec<StateId>> {
    let network = model.structure()?.model.downcast_ref::<Generated<Network>>()?;
    Some(network.generator().local_states(&network.words(state)).collect())
}
