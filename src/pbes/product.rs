//! The boolean graph of a property on a model.

use super::Pbes;
use super::actions::Actions;
use super::automaton::Automaton;
use super::moves::{Move, Moves};
use super::nodes::{Reading, Shape};
use super::observations::{BATCH, Lookout, ObserverId};
use super::probability::Chances;
use crate::data::{Fault, Slot, VariableId};
use crate::limits::{Limits, Stop};
use crate::logic::{BlockId, BlockKind, Junction, Priority};
use crate::lts::{Lts, StateId, Transition};
use crate::message::{Error, Result};
use crate::solve::probability::Epsilon;
use crate::solve::{BooleanGraph, Edge, Expansion, Form, NodeId, Vertex, Visitor};
use crate::source::Span;

/// The branches that one expansion takes. They can form a cycle.
const MAX_BRANCHES: usize = 64;

/// The units of unfolding between two looks at the limits.
const PERIOD: usize = 1024;

/// What an expansion needs and the automaton does not have yet.
enum Lack {
    Shape(NodeId),
    Moves(NodeId),
    /// Where the value that a node sees in the state takes it.
    Value(NodeId, ObserverId),
}

/// How far an expansion has come, so that it can go on once what it lacked is there.
#[derive(Clone, Copy)]
struct Cursor {
    node: NodeId,
    branches: usize,
}

/// The product of a model with the automaton of a property.
pub struct Product<'a> {
    model: &'a dyn Lts,
    pub(super) automaton: Automaton<'a>,
    pub(super) chances: Chances<'a>,
    moves: Moves,
    kinds: Vec<BlockKind>,
    limits: Limits,
    unpolled: usize,
    transitions: Vec<Transition>,
}

impl<'a> Product<'a> {
    pub fn new(pbes: &'a Pbes, model: &'a dyn Lts, epsilon: Epsilon, limits: &Limits) -> Self {
        Self {
            model,
            automaton: Automaton::new(pbes, Actions::new(&pbes.system, model.labels())),
            chances: Chances::new(&pbes.system.scope.sources, epsilon),
            moves: Moves::new(),
            kinds: pbes.blocks.iter().map(|(_, block)| block.kind).collect(),
            limits: limits.clone(),
            unpolled: 0,
            transitions: Vec::new(),
        }
    }

    pub fn model(&self) -> &'a dyn Lts {
        self.model
    }

    pub fn pbes(&self) -> &'a Pbes {
        self.automaton.pbes
    }

    /// The node of the whole formula.
    pub fn root(&mut self, reading: Reading) -> NodeId {
        self.automaton.root(reading)
    }

    /// Some failing operation that has been met, whether it mattered or not.
    pub fn any_fault(&self) -> Option<Fault> {
        self.automaton.nodes.faults().first().copied()
    }

    /// The failure that a constant stands for.
    pub fn fault(&self, node: NodeId) -> Option<Fault> {
        self.automaton.nodes.fault(node)
    }

    /// A node's place in the formula. Plain constants have none.
    pub fn span(&self, node: NodeId) -> Option<Span> {
        (node > NodeId::plain(true))
            .then(|| self.pbes().system[self.automaton.nodes.identity(node).term].span)
    }

    /// A node's variables and their values, in the order of their declarations.
    pub fn values(&self, node: NodeId) -> impl Iterator<Item = (VariableId, &Slot)> {
        let closure = self.automaton.nodes.closure(node);
        // Plain constants borrow the root's term, which is closed.
        self.pbes().live(closure.term).iter().copied().zip(self.automaton.nodes.values(self.pbes(), closure))
    }

    #[inline(always)]
    fn expand_in(
        &self,
        vertex: Vertex,
        cursor: &mut Cursor,
        transitions: &[Transition],
        lookout: &mut Lookout<'_>,
        visitor: &mut impl Visitor,
    ) -> Result<Form, Lack> {
        let (nodes, state) = (&self.automaton.nodes, vertex.state);
        loop {
            let Cursor { node, branches } = *cursor;
            let node = match nodes.shapes[node.index()] {
                Shape::Unknown => return Err(Lack::Shape(node)),
                Shape::Junction { junction, jumps, modalities } => {
                    for &node in &nodes.targets[jumps.range()] {
                        visitor.edge(Edge { to: Vertex { node, state }, step: None });
                    }
                    if !modalities.is_empty() {
                        self.steps(node, transitions, visitor)?;
                    }
                    return Ok(Form::Junction(junction));
                }
                Shape::Branch(branch) if self.block(branch.condition) < BlockId::LOCAL => {
                    return Ok(Form::Branch(branch));
                }
                Shape::Branch(branch) => {
                    branch.take(state, self.glance(branch.condition, transitions, lookout)?, visitor)
                }
                Shape::Observer(id) => self.observe(node, id, lookout)?,
            };
            *cursor = Cursor { node, branches: branches + 1 };
            if !self.continues_into(vertex.node, node, branches + 1) {
                visitor.edge(Edge { to: Vertex { node, state }, step: None });
                return Ok(Form::Junction(Junction::Or));
            }
        }
    }

    /// Whether the expansion of `from` can go on with that of `node`, which saves a variable.
    #[inline]
    fn continues_into(&self, from: NodeId, node: NodeId, branches: usize) -> bool {
        let block = self.block(node);
        let has_lowest_priority = |kind: &BlockKind| {
            kind.priorities.is_none_or(|(lowest, highest)| lowest == highest || self.priority(node) == lowest)
        };
        block == self.block(from)
            && self
                .kinds
                .get(block.index())
                .is_none_or(|kind| branches < MAX_BRANCHES && has_lowest_priority(kind))
    }

    #[inline(always)]
    fn steps(
        &self,
        node: NodeId,
        transitions: &[Transition],
        visitor: &mut impl Visitor,
    ) -> Result<(), Lack> {
        let at_hand = self.moves.at_hand(node);
        for (transition, position) in transitions.iter().zip(0..) {
            let Move { first, others } = match at_hand.get(transition.label.index()) {
                Some(&known) if known.first != Move::UNKNOWN => known,
                _ => self.known_move(node, transition),
            };
            let edge =
                |node: NodeId| Edge { to: Vertex { node, state: transition.target }, step: Some(position) };
            if first > Move::NOWHERE {
                visitor.edge(edge(first));
                if !others.is_empty() {
                    self.automaton.nodes.targets[others.range()]
                        .iter()
                        .for_each(|&other| visitor.edge(edge(other)));
                }
            } else if first == Move::UNKNOWN {
                return Err(Lack::Moves(node));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn known_move(&self, node: NodeId, transition: &Transition) -> Move {
        self.moves.get(node, transition.label, &self.automaton.actions)
    }

    fn observe(&self, node: NodeId, id: ObserverId, lookout: &mut Lookout<'_>) -> Result<NodeId, Lack> {
        lookout.target(id, &self.automaton.observers[id.index()]).ok_or(Lack::Value(node, id))
    }

    /// The value of a constant or a local node in a state with these transitions.
    #[inline(always)]
    fn glance(
        &self,
        node: NodeId,
        transitions: &[Transition],
        lookout: &mut Lookout<'_>,
    ) -> Result<bool, Lack> {
        match self.automaton.nodes.shapes[node.index()] {
            // The usual case, as in `< true > true`, is kept free of recursion.
            Shape::Junction { junction, modalities, .. } if !modalities.is_empty() => {
                Ok(self.is_decided(node, junction, transitions)? == junction.decisive())
            }
            _ => self.evaluate(node, transitions, lookout),
        }
    }

    #[inline(never)]
    fn evaluate(
        &self,
        mut node: NodeId,
        transitions: &[Transition],
        lookout: &mut Lookout<'_>,
    ) -> Result<bool, Lack> {
        let nodes = &self.automaton.nodes;
        loop {
            match nodes.shapes[node.index()] {
                Shape::Unknown => return self.constant(node).ok_or(Lack::Shape(node)),
                Shape::Observer(id) => node = self.observe(node, id, lookout)?,
                Shape::Branch(branch) => {
                    node = if self.glance(branch.condition, transitions, lookout)? {
                        branch.then
                    } else {
                        branch.otherwise
                    };
                }
                Shape::Junction { junction, jumps, modalities } => {
                    // A local node leads only to constants, and one that decides it stands alone.
                    let is_constant = !jumps.is_empty() || modalities.is_empty();
                    let is_decided = if is_constant {
                        !jumps.is_empty()
                    } else {
                        self.is_decided(node, junction, transitions)?
                    };
                    return Ok(is_decided == junction.decisive());
                }
            }
        }
    }

    /// Whether one of the transitions decides a local junction of modalities.
    #[inline(always)]
    fn is_decided(&self, node: NodeId, junction: Junction, transitions: &[Transition]) -> Result<bool, Lack> {
        for transition in transitions {
            match self.known_move(node, transition).first {
                Move::UNKNOWN => return Err(Lack::Moves(node)),
                Move::NOWHERE => {}
                constant if self.constant(constant) == Some(junction.decisive()) => return Ok(true),
                _ => {}
            }
        }
        Ok(false)
    }

    #[inline(never)]
    fn supply(&mut self, lack: Lack, state: StateId, transitions: &[Transition]) -> Result<()> {
        match lack {
            Lack::Shape(node) => self.automaton.unfold(node),
            Lack::Value(node, id) => {
                let value = self.automaton.observers[id.index()].value(self.model, state);
                let target = self.automaton.after_observing(node, value.clone());
                self.automaton.observers[id.index()].targets.insert(value, target);
            }
            Lack::Moves(node) => {
                for transition in transitions {
                    if self.known_move(node, transition).first == Move::UNKNOWN {
                        self.moves.work_out(node, transition.label, &mut self.automaton, &self.limits)?;
                        self.poll()?;
                    }
                }
            }
        }
        self.poll()
    }

    /// A single variable can take long to expand, if it has many transitions or large values.
    fn poll(&mut self) -> Result<()> {
        self.unpolled += 1;
        if self.unpolled < PERIOD {
            return Ok(());
        }
        self.unpolled = 0;
        if self.automaton.nodes.is_full() {
            return Err(Error::Stopped(Stop::Memory));
        }
        Ok(self.limits.poll(0)?)
    }
}

impl BooleanGraph for Product<'_> {
    fn blocks(&self) -> &[BlockKind] {
        &self.kinds
    }

    fn state_count(&self) -> Option<usize> {
        self.model.state_count()
    }

    #[inline]
    fn block(&self, node: NodeId) -> BlockId {
        self.automaton.nodes.blocks[node.index()]
    }

    #[inline]
    fn priority(&self, node: NodeId) -> Priority {
        self.automaton.nodes.priority(node)
    }

    #[inline]
    fn expand(&mut self, vertex: Vertex, expansion: &mut Expansion) -> Result<Form> {
        let mut buffer = std::mem::take(&mut self.transitions);
        let transitions = self.model.successors(vertex.state, &mut buffer)?;
        let mut cursor = Cursor { node: vertex.node, branches: 0 };
        let mut lookout = Lookout::new(self.model, std::slice::from_ref(&vertex));
        expansion.clear();
        let form = loop {
            expansion.edges.clear();
            match self.expand_in(vertex, &mut cursor, transitions, &mut lookout, expansion) {
                Ok(form) => break form,
                Err(lack) => self.supply(lack, vertex.state, transitions)?,
            }
        };
        self.transitions = buffer;
        Ok(form)
    }

    #[inline]
    fn try_expand<V: Visitor>(
        &self,
        vertices: &[Vertex],
        visitor: &mut V,
        mut done: impl FnMut(&mut V, Vertex, Option<Form>),
    ) {
        for batch in vertices.chunks(BATCH) {
            let mut lookout = Lookout::new(self.model, batch);
            let mut many;
            let states: &[StateId] = if let [only] = batch {
                std::slice::from_ref(&only.state)
            } else {
                many = [StateId::default(); BATCH];
                many.iter_mut().zip(batch).for_each(|(state, vertex)| *state = vertex.state);
                &many[..batch.len()]
            };
            let mut visit = std::convert::identity(
                #[inline(always)]
                |transitions: &[Transition]| {
                    let vertex = batch[lookout.position];
                    let mut cursor = Cursor { node: vertex.node, branches: 0 };
                    let form = self.expand_in(vertex, &mut cursor, transitions, &mut lookout, visitor).ok();
                    lookout.position += 1;
                    done(visitor, vertex, form);
                },
            );
            match self.model.as_explicit() {
                // With no dynamic call, what the vertices have in common stays in registers.
                Some(model) => model.rows_of(states).for_each(visit),
                // A state whose successors fail is given up, and `expand` then reports why.
                None => _ = self.model.for_each_successors(states, &mut visit),
            }
            batch[lookout.position..].iter().for_each(|&vertex| done(visitor, vertex, None));
        }
    }
}
