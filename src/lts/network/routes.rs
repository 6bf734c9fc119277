//! Where each label goes, worked out once and kept as integers.
//!
//! A step passes straight through hiding, renaming and interleaving, however deeply they are nested.
//! It stops only where it needs other steps: at a *meeting*, which is a synchronisation rule with one
//! choice of offers, and at a `prio`. So a state costs what its components' transitions do.

use std::ops::Range;

use foldhash::HashMap;

use super::priority::Rank;
use super::synchronisation::{Seat, Synchronisation};
use super::tree::{NodeId, Operator};
use super::{Component, Network};
use crate::lts::{Label, LabelId};
use crate::message::Result;

#[derive(Clone, Copy)]
pub(super) enum Destination {
    /// The step is a transition of the network.
    Out(LabelId),
    /// Positions in [`Routes::meetings`] and [`Routes::seats`].
    Seat { meeting: u32, seat: u32 },
    /// A position in [`Routes::contenders`].
    Priorities { node: NodeId, contender: u32 },
}

/// Positions in [`Routes::destinations`].
pub(super) type Route = Range<u32>;

/// The end of a list of offers.
pub(super) const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Routes {
    pub destinations: Vec<Destination>,
    pub meetings: Vec<Meeting>,
    /// The latest offer for each seat, in the present state.
    pub seats: Vec<u32>,
    /// The labels that have reached a `prio`.
    pub contenders: Vec<Rank>,
    /// What leaves each meeting, and each `prio` for each contender.
    results: Vec<Onward>,
    winners: Vec<Onward>,
    of_labels: HashMap<(NodeId, LabelId), Route>,
    meeting_of: HashMap<(NodeId, usize, String), u32>,
}

pub(super) struct Meeting {
    pub node: NodeId,
    pub seats: Range<u32>,
    pub degree: u32,
    /// How many seats have an offer in the present state.
    pub taken: u32,
}

/// A label that leaves an operator. Its route is found when a step first does, so that the
/// network's table holds few labels that never occur.
enum Onward {
    Unknown(NodeId, Box<str>),
    Known(Route),
}

impl Routes {
    /// The route of a step of `component`.
    pub fn of_label(&mut self, network: &Network, component: &Component, label: LabelId) -> Result<Route> {
        if let Some(route) = self.of_labels.get(&(component.node, label)) {
            return Ok(route.clone());
        }
        let route =
            self.follow(network, component.node, component.label(label, network.labels.internal()))?;
        self.of_labels.insert((component.node, label), route.clone());
        Ok(route)
    }

    /// The route of a meeting's joint step.
    #[inline]
    pub fn of_meeting(&mut self, network: &Network, meeting: u32) -> Result<Route> {
        self.onward(network, |routes| &mut routes.results[meeting as usize])
    }

    /// The route of a step that a `prio` lets through.
    #[inline]
    pub fn of_winner(&mut self, network: &Network, contender: u32) -> Result<Route> {
        self.onward(network, |routes| &mut routes.winners[contender as usize])
    }

    #[inline]
    fn onward(&mut self, network: &Network, entry: impl Fn(&mut Self) -> &mut Onward) -> Result<Route> {
        let (node, text) = match entry(self) {
            Onward::Known(route) => return Ok(route.clone()),
            Onward::Unknown(node, text) => (*node, text.clone()),
        };
        let route = self.follow(network, node, Label::new(&text, network.labels.internal()))?;
        *entry(self) = Onward::Known(route.clone());
        Ok(route)
    }

    /// Takes a label from `start` towards the root.
    #[cold]
    fn follow(&mut self, network: &Network, start: NodeId, label: Label) -> Result<Route> {
        let (first, internal) = (self.destinations.len() as u32, network.labels.internal());
        let mut travelling = Some(label);
        for (node, operand, operator) in network.tree.above(start) {
            let Some(label) = travelling else { break };
            travelling = match operator {
                Operator::Component => Some(label),
                Operator::Filter(filter) => filter.apply(label, internal)?,
                Operator::Parallel(parallel) => self.take_seats(network, node, parallel, operand, label),
                Operator::Priorities(priorities) => {
                    let contender = self.contenders.len() as u32;
                    self.contenders.push(priorities.rank(&label)?);
                    self.winners.push(Onward::Unknown(node, label.text().into()));
                    self.destinations.push(Destination::Priorities { node, contender });
                    None
                }
            };
        }
        self.destinations
            .extend(travelling.map(|label| Destination::Out(network.labels.intern(label.text()))));
        Ok(first..self.destinations.len() as u32)
    }

    /// Adds the seats of `label` as destinations, and returns the label with which it goes on alone.
    fn take_seats(
        &mut self,
        network: &Network,
        node: NodeId,
        parallel: &Synchronisation,
        operand: usize,
        label: Label,
    ) -> Option<Label> {
        let Some(seats) = parallel.seats(operand, &label) else { return Some(label) };
        let mut alone = None;
        for Seat { rule, position } in seats {
            let (agreement, degree) = (parallel.agreement(rule, &label), parallel.rules[rule].degree);
            let result = || parallel.result(rule, &agreement, network.labels.internal());
            if degree == 1 && alone.is_none() {
                alone = Some(result());
            } else if degree <= parallel.size(rule) {
                let meeting = *self.meeting_of.entry((node, rule, agreement.clone())).or_insert_with(|| {
                    let first = self.seats.len();
                    self.seats.resize(first + parallel.size(rule), NONE);
                    let seats = first as u32..self.seats.len() as u32;
                    self.meetings.push(Meeting { node, seats, degree: degree as u32, taken: 0 });
                    self.results.push(Onward::Unknown(node, result().text().into()));
                    self.meetings.len() as u32 - 1
                });
                let seat = self.meetings[meeting as usize].seats.start + position as u32;
                self.destinations.push(Destination::Seat { meeting, seat });
            }
        }
        alone
    }
}
