//! The synchronous product of a network, one state at a time.
//!
//! Each component's steps follow their [routes](super::routes). The operators at which steps wait are then
//! evaluated from the leaves up, so that an operator has all its operands' steps before its turn. The cost is linear
//! in the components' transitions and in the joint steps that result.

mod wide;

use std::ops::Range;

use bit_set::BitSet;

use super::probabilities::{Choices, StepContext, contexts};
use super::routes::{Destination, NONE, Route, Routes};
use super::tree::{Operator, OperatorId};
use super::{Component, Network};
use crate::base::message::{Message, Result};
use crate::state_space::generated::{RecentParts, StepBuffer};
use crate::state_space::{LabelId, StateId, Transition};
use wide::{WIDE, WideStates};

/// The cache is emptied when it holds more steps than this, beyond those of a few of the widest states.
const CACHED_STEPS: usize = 1 << 18;

/// One component's part in a step: the bits that change in one word of the state.
#[derive(Clone, Copy)]
struct WordUpdate {
    word: u32,
    /// The position of the component's step in `cached`.
    step: u32,
    bits: u64,
}

/// What a step does, as positions in `updates`.
type Effect = Range<u32>;

/// A step that waits for partners.
struct WaitingStep {
    effect: Effect,
    interaction: u32,
    port: u32,
    variant: u32,
    /// The waiting step before it for the same port.
    previous: u32,
}

/// How a transition of the network came about.
pub(super) struct StepRecord {
    pub label: LabelId,
    /// The action that an operator hid, if one did.
    pub hidden: Option<String>,
    /// The node of each component that takes part, and the position of its transition.
    pub moves: Vec<(OperatorId, u32)>,
}

/// One thread's tables.
#[derive(Default)]
pub(crate) struct Product {
    routes: Routes,
    /// Component states that were met lately, each with its steps as positions in `cached`.
    cache: Vec<(Option<StateId>, Range<u32>)>,
    cached: Vec<Destination>,
    wide: WideStates,
    /// For each of `cached`, its entry in [`StepRecord::moves`].
    moves: Vec<(OperatorId, u32)>,
    /// One for each of `cached`, and then those of the present state's joint steps.
    updates: Vec<WordUpdate>,
    /// One for each of `cached`, if the network has probabilities.
    contexts: Vec<StepContext>,
    waiting: Vec<WaitingStep>,
    /// For each node, the interactions that have enough waiting steps, or the candidates that have arrived.
    arrivals: Vec<Vec<(u32, Effect)>>,
    /// During `synchronise`: the latest waiting step for each port that has one.
    ready: Vec<u32>,
    /// During `synchronise`: a position in `ready` and a waiting step, for each participant so far.
    chosen: Vec<(usize, u32)>,
    beaten: BitSet,
    choices: Choices,
    transitions: Vec<Transition>,
    /// The positions of the components that have had [failing steps](super::failures).
    fallible: Vec<usize>,
    /// Only while [`Product::records`] runs.
    records: Option<Vec<StepRecord>>,
    /// By component, for the canonical encoding.
    pub(super) recent: Vec<RecentParts>,
}

impl Product {
    /// One for each transition of `state`, up to an error.
    pub(super) fn records(&mut self, network: &Network, state: &[u64]) -> Vec<StepRecord> {
        self.records = Some(Vec::new());
        self.successors(network, state, &mut StepBuffer::default()).ok();
        self.records.take().unwrap_or_default()
    }

    #[cold]
    fn record(&mut self, destination: Destination, effect: Effect) {
        let (Destination::Out(label, hidden) | Destination::Choice(label, hidden)) = destination else {
            return;
        };
        let moves = effect.map(|update| self.moves[self.updates[update as usize].step as usize]).collect();
        let hidden = self.routes.hidden.get(hidden as usize).cloned();
        self.records.get_or_insert_default().push(StepRecord { label, hidden, moves });
    }

    /// Adds the steps out of `state`, or none if there is an error.
    pub fn successors(&mut self, network: &Network, state: &[u64], steps: &mut StepBuffer) -> Result<()> {
        self.reset(network);
        let start = steps.records().len();
        let outcome = self.joint_steps(network, state, steps).and_then(|()| {
            self.fallible
                .iter()
                .try_for_each(|&at| network.components[at].require_success(state, steps, start))
        });
        outcome.inspect_err(|_| steps.truncate(start, state.len()))
    }

    /// Sends each component's steps on their routes, and then settles the operators from the leaves up.
    #[inline(always)]
    fn joint_steps(&mut self, network: &Network, state: &[u64], steps: &mut StepBuffer) -> Result<()> {
        for component in &network.components {
            let local = component.field.get(state);
            let line = component.cache_line(local);
            if self.cache[line].0 != Some(local) {
                self.cache[line] = (Some(local), self.route_steps(network, component, local)?);
            }
            let own = self.cache[line].1.clone();
            if own.len() >= WIDE {
                self.send_wide(network, (component.node, local), own, state, steps);
                continue;
            }
            for step in own {
                self.send(network, self.cached[step as usize], step..step + 1, state, steps);
            }
        }
        let direct = self.waiting.len();
        for &node in &network.waiting_nodes {
            if self.wide.has_offers() {
                self.wake(network, node, direct, state, steps);
            }
            if self.arrivals[node.index()].is_empty() {
                continue;
            }
            let mut arrivals = std::mem::take(&mut self.arrivals[node.index()]);
            let outcome = match network.tree.nodes[node.index()].operator {
                Operator::Priorities(_) => self.apply_priorities(network, &arrivals, state, steps),
                _ => arrivals
                    .iter()
                    .try_for_each(|&(interaction, _)| self.synchronise(network, interaction, state, steps)),
            };
            arrivals.clear();
            self.arrivals[node.index()] = arrivals;
            outcome?;
        }
        Ok(())
    }

    /// Forgets the last state, even if that failed halfway.
    fn reset(&mut self, network: &Network) {
        if self.cache.is_empty() || self.cached.len() > CACHED_STEPS + 4 * self.wide.most_steps {
            self.cache = vec![(None, 0..0); network.cache_lines];
            self.cached.clear();
            self.wide = WideStates::default();
            self.moves.clear();
            self.contexts.clear();
            self.arrivals.resize(network.tree.nodes.len(), Vec::new());
        }
        self.updates.truncate(self.cached.len());
        self.choices.forget_state();
        self.wide.forget_state();
        for step in self.waiting.drain(..) {
            self.routes.ports[step.port as usize] = NONE;
            self.routes.interactions[step.interaction as usize].ready_ports = 0;
        }
        network.waiting_nodes.iter().for_each(|node| self.arrivals[node.index()].clear());
    }

    #[inline(never)]
    fn route_steps(
        &mut self,
        network: &Network,
        component: &Component,
        local: StateId,
    ) -> Result<Range<u32>> {
        if let Some(steps) = self.wide.steps_of(component.node, local) {
            return Ok(steps);
        }
        let (Component { model, field, .. }, first) = (component, self.cached.len() as u32);
        let failing;
        let transitions = match model.successors(local, &mut self.transitions) {
            Ok(transitions) => transitions,
            Err(error) if network.depends_on_untaken_steps() => return Err(error),
            Err(error) => {
                failing = component.failing_steps(local, error)?;
                let position = network.components.partition_point(|other| other.node < component.node);
                if let Err(at) = self.fallible.binary_search(&position) {
                    self.fallible.insert(at, position);
                }
                &failing
            }
        };
        for (&Transition { label, target }, position) in transitions.iter().zip(0..) {
            let (word, bits) = (field.word as u32, field.bits(local) ^ field.bits(target));
            for destination in self.routes.of_label(network, component, label)? {
                self.updates.push(WordUpdate { word, step: self.cached.len() as u32, bits });
                self.cached.push(self.routes.destinations[destination as usize]);
                self.moves.push((component.node, position));
            }
        }
        if network.has_probabilities {
            let steps =
                self.cached[first as usize..].iter().map(|&to| self.routes.weight_and_port(network, to));
            self.contexts.extend(contexts(&steps.collect::<Vec<_>>(), first, network.labels.has_choices()));
        }
        Ok(first..self.cached.len() as u32)
    }

    #[inline(always)]
    fn send(
        &mut self,
        network: &Network,
        destination: Destination,
        effect: Effect,
        state: &[u64],
        steps: &mut StepBuffer,
    ) {
        let mut emit = |label: LabelId, updates: &[WordUpdate]| {
            let target = steps.push(label, state);
            updates.iter().for_each(|update| target[update.word as usize] ^= update.bits);
        };
        let span = effect.start as usize..effect.end as usize;
        match destination {
            Destination::Out(..) | Destination::Choice(..) if self.records.is_some() => {
                self.record(destination, effect)
            }
            Destination::Out(label, _) => emit(label, &self.updates[span]),
            Destination::Choice(label, _) => {
                let updates = &self.updates[span];
                let distributions =
                    updates.iter().map(|update| self.contexts[update.step as usize].distribution);
                emit(self.choices.number(&network.labels, label, distributions.collect()), updates);
            }
            Destination::Port { interaction, port, variant } => {
                let previous =
                    std::mem::replace(&mut self.routes.ports[port as usize], self.waiting.len() as u32);
                self.waiting.push(WaitingStep { effect, interaction, port, variant, previous });
                let entry = &mut self.routes.interactions[interaction as usize];
                entry.ready_ports += u32::from(previous == NONE);
                if previous == NONE && entry.ready_ports == entry.degree {
                    self.arrivals[entry.node.index()].push((interaction, 0..0));
                }
            }
            Destination::Priorities { node, candidate } => {
                self.arrivals[node.index()].push((candidate, effect))
            }
        }
    }

    #[inline(always)]
    fn send_along(
        &mut self,
        network: &Network,
        route: Route,
        effect: &Effect,
        state: &[u64],
        steps: &mut StepBuffer,
    ) {
        for destination in route {
            self.send(network, self.routes.destinations[destination as usize], effect.clone(), state, steps);
        }
    }

    /// Makes a joint step for each way to choose enough ports, and one waiting step for each.
    #[inline]
    fn synchronise(
        &mut self,
        network: &Network,
        interaction: u32,
        state: &[u64],
        steps: &mut StepBuffer,
    ) -> Result<()> {
        let is_uniform = self.routes.interactions[interaction as usize].is_uniform;
        let common = if is_uniform { Some(self.routes.of_interaction(network, interaction)?) } else { None };
        if common.as_ref().is_some_and(Route::is_empty) {
            return Ok(());
        }
        let entry = &self.routes.interactions[interaction as usize];
        let degree = entry.degree as usize;
        let ports = &self.routes.ports[entry.ports.start as usize..entry.ports.end as usize];
        self.ready.clear();
        self.ready.extend(ports.iter().filter(|&&step| step != NONE));
        self.chosen.clear();
        let mut next = 0;
        loop {
            let lacking = degree - self.chosen.len();
            if next + lacking <= self.ready.len() {
                self.chosen.extend((next..next + lacking).map(|position| (position, self.ready[position])));
                let effect = self.join_chosen(network.most_moves)?;
                let route = match &common {
                    Some(route) => route.clone(),
                    None => self.route_of_chosen(network, interaction)?,
                };
                self.send_along(network, route, &effect, state, steps);
            }
            // The last participant takes its next waiting step, or else is replaced by a later one.
            let Some((position, step)) = self.chosen.pop() else { return Ok(()) };
            let previous = self.waiting[step as usize].previous;
            if previous != NONE {
                self.chosen.push((position, previous));
            }
            next = position + 1;
        }
    }

    #[inline(never)]
    fn route_of_chosen(&mut self, network: &Network, interaction: u32) -> Result<Route> {
        let waiting = self.chosen.iter().map(|&(_, step)| &self.waiting[step as usize]);
        let plain = waiting.clone().filter(|step| !self.routes.has_weight(step.variant));
        let moves =
            plain.flat_map(|step| step.effect.clone()).map(|update| self.updates[update as usize].step);
        let contexts = moves.filter_map(|step| self.contexts.get(step as usize));
        let implicit = contexts.map(|context| context.implicit_probability).product();
        self.routes.of_variants(network, interaction, waiting.map(|step| step.variant).collect(), implicit)
    }

    #[inline(always)]
    fn join_chosen(&mut self, most_moves: usize) -> Result<Effect> {
        let first = self.updates.len() as u32;
        for &(_, step) in &self.chosen {
            for update in self.waiting[step as usize].effect.clone() {
                self.updates.push(self.updates[update as usize]);
            }
        }
        if self.updates.len() - self.cached.len() > most_moves {
            return Err(too_many_moves(most_moves).into());
        }
        Ok(first..self.updates.len() as u32)
    }

    /// Lets through the steps that no other step at a `prio` beats.
    fn apply_priorities(
        &mut self,
        network: &Network,
        arrivals: &[(u32, Effect)],
        state: &[u64],
        steps: &mut StepBuffer,
    ) -> Result<()> {
        self.beaten.make_empty();
        for &(candidate, _) in arrivals {
            self.beaten.union_with(&self.routes.candidates[candidate as usize].beats);
        }
        for (candidate, effect) in arrivals {
            if self.routes.candidates[*candidate as usize].classes.is_disjoint(&self.beaten) {
                let route = self.routes.of_candidate(network, *candidate)?;
                self.send_along(network, route, effect, state, steps);
            }
        }
        Ok(())
    }
}

#[cold]
fn too_many_moves(limit: usize) -> Message {
    Message::error(format!(
        "the joint steps of one state have more component moves than the limit of {limit}"
    ))
    .help("the choices of the operands that synchronise multiply; give them fewer")
}
