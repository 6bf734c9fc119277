//! `cover` through the library: against forward exploration, at the edges of its fragment, and on imported files.

mod automata;
mod fragment;
mod imports;
mod processes;
mod properties;
mod random;
mod twins;

use std::collections::{HashSet, VecDeque};
use std::hash::Hash;

use evaluator::automaton::Model;
use evaluator::cover::{Claim, Verdict, cover};
use evaluator::{Limits, Result};

/// The verdict on the invariants of `model`.
fn decide(model: &Model, constants: &[(&str, &str)]) -> Result<Verdict> {
    let constants: Vec<_> =
        constants.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    cover(model, Claim::Invariants(&model.invariants), &constants, &Limits::default())
}

/// The first `limit` or so states that a breadth-first search meets.
fn reachable<S: Clone + Eq + Hash>(
    starts: Vec<S>,
    limit: usize,
    mut successors: impl FnMut(&S) -> Vec<S>,
) -> Vec<S> {
    let (mut seen, mut states): (HashSet<S>, _) = (starts.iter().cloned().collect(), starts.clone());
    let mut queue = VecDeque::from(starts);
    while let Some(state) = queue.pop_front().filter(|_| states.len() < limit) {
        for next in successors(&state).into_iter().filter(|next| seen.insert(next.clone())) {
            states.push(next.clone());
            queue.push_back(next);
        }
    }
    states
}

/// How many random cases to try: `usual`, times the variable `COVER_EFFORT`.
fn cases(usual: u64) -> u64 {
    usual * std::env::var("COVER_EFFORT").map_or(1, |effort| effort.parse().unwrap())
}
