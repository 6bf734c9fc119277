//! The meaning of a regular formula: which states it links, in how few steps, and how it ends.

use std::collections::{BTreeMap, BTreeSet};

use super::ALL;
use super::data::{Environment, extend};
use crate::model::{MAX_STATES, States};
use crate::syntax::{Name, Value};

const NO_PATH: u16 = u16::MAX;

/// The length of the shortest path from each state to each state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Paths([[u16; MAX_STATES]; MAX_STATES]);

impl Paths {
    const NONE: Self = Self([[NO_PATH; MAX_STATES]; MAX_STATES]);

    pub fn step(source: usize, target: usize) -> Self {
        let mut paths = Self::NONE;
        paths.0[source][target] = 1;
        paths
    }

    /// The empty path in each of `states`.
    pub fn stay(states: States) -> Self {
        let mut paths = Self::NONE;
        members(states).for_each(|state| paths.0[state][state] = 0);
        paths
    }

    /// Adds the paths that are one of `first` followed by one of `second`.
    fn add_joined(&mut self, first: &Self, second: &Self) {
        for (row, first_row) in self.0.iter_mut().zip(&first.0) {
            for (&head, second_row) in first_row.iter().zip(&second.0).filter(|&(&head, _)| head != NO_PATH) {
                for (length, &tail) in row.iter_mut().zip(second_row) {
                    *length = head.saturating_add(tail).min(*length);
                }
            }
        }
    }

    /// The states with a path into `targets`.
    pub fn sources(&self, targets: States) -> States {
        let reaches = |&source: &usize| members(targets).any(|target| self.0[source][target] != NO_PATH);
        members(ALL).filter(reaches).fold(0, |sources, source| sources | 1 << source)
    }

    pub fn shortest_from(&self, source: usize) -> Option<usize> {
        self.0[source].into_iter().filter(|&length| length != NO_PATH).min().map(usize::from)
    }
}

fn members(states: States) -> impl Iterator<Item = usize> {
    (0..MAX_STATES).filter(move |state| states >> state & 1 == 1)
}

/// How a path through a regular formula ends.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    /// With these variables exported.
    Completed(Environment),
    Continue(Vec<Option<Value>>),
    Exit(Vec<Option<Value>>),
    Failed,
}

impl End {
    /// Completion without exports.
    pub const PLAIN: Self = Self::Completed(Environment::new());
}

/// The paths through a regular formula, by their end.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Outcomes(BTreeMap<End, Paths>);

impl Outcomes {
    /// No step, and `end` in each of `states`.
    pub fn at(states: States, end: End) -> Self {
        Self::from_iter([(end, Paths::stay(states))])
    }

    pub fn nil() -> Self {
        Self::at(ALL, End::PLAIN)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&End, &Paths)> {
        self.0.iter()
    }

    pub fn completed(&self) -> impl Iterator<Item = (&Environment, &Paths)> {
        self.iter().filter_map(
            |(end, paths)| if let End::Completed(bound) = end { Some((bound, paths)) } else { None },
        )
    }

    fn add_joined(&mut self, end: End, first: &Paths, second: &Paths) {
        let mut paths = self.0.get(&end).copied().unwrap_or(Paths::NONE);
        paths.add_joined(first, second);
        if paths != Paths::NONE {
            self.0.insert(end, paths);
        }
    }

    pub fn or(self, other: Self) -> Self {
        self.0.into_iter().chain(other.0).collect()
    }

    /// Prolongs each path by those that `next` gives for its end.
    pub fn follow(&self, mut next: impl FnMut(&End) -> Self) -> Self {
        let mut joined = Self::default();
        for (end, first) in self.iter() {
            next(end).0.into_iter().for_each(|(end, second)| joined.add_joined(end, first, &second));
        }
        joined
    }

    /// Prolongs each completed path by those that `next` gives for its exports.
    pub fn then(&self, mut next: impl FnMut(&Environment) -> Self) -> Self {
        self.follow(|end| match end {
            End::Completed(earlier) => next(earlier).map_exports(|later| extend(earlier, &later)),
            jump => Self::at(ALL, jump.clone()),
        })
    }

    fn map_exports(self, change: impl Fn(Environment) -> Environment) -> Self {
        let change =
            |end| if let End::Completed(exports) = end { End::Completed(change(exports)) } else { end };
        self.0.into_iter().map(|(end, paths)| (change(end), paths)).collect()
    }

    /// Drops every export but `names`.
    pub fn exporting(self, names: &BTreeSet<Name>) -> Self {
        self.map_exports(|exports| exports.into_iter().filter(|(name, _)| names.contains(name)).collect())
    }

    /// Any number of rounds, without exports.
    pub fn star(self) -> Self {
        let round = self.exporting(&BTreeSet::new());
        Self::nil().saturate(|known| known.then(|_| round.clone()))
    }

    /// Adds what `more` makes of the paths so far, until that is nothing new.
    pub fn saturate(mut self, mut more: impl FnMut(&Self) -> Self) -> Self {
        loop {
            let grown = more(&self).or(self.clone());
            if grown == self {
                return self;
            }
            self = grown;
        }
    }
}

impl FromIterator<(End, Paths)> for Outcomes {
    fn from_iter<I: IntoIterator<Item = (End, Paths)>>(items: I) -> Self {
        let (mut outcomes, empty) = (Self::default(), Paths::stay(ALL));
        items.into_iter().for_each(|(end, paths)| outcomes.add_joined(end, &empty, &paths));
        outcomes
    }
}
