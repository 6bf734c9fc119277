//! The synchronous product of a system with the monitor of a safety property, as in the automata-theoretic
//! approach (Vardi and Wolper, LICS 1986).
//!
//! Invariant: the places of the monitor hold exactly one token, so the product is monotone too. Cost: a copy
//! of a rule for each move of the monitor on that rule's label.

use super::linear::{Linear, PlaceId};
use super::system::{Wsts, WstsRule};
use crate::base::limits::{Limits, Stop};
use crate::engine::pbes::Monitor;

/// `system` with the state of `monitor` as one more finite variable, and a rule that is enabled where the
/// monitor has seen a violation.
///
/// A loss of a message is an `i` step, which the monitor can observe. `losses` has a rule for each lossy
/// channel, so that the monitor can move on it.
pub fn product(
    system: &Wsts,
    losses: &[WstsRule],
    monitor: &Monitor,
    limits: &Limits,
) -> Result<(Wsts, WstsRule), Stop> {
    let place = |state: usize| PlaceId::new(system.place_count + state);
    let (states, mut starts, mut steps) = (monitor.moves.len(), Vec::new(), Vec::new());
    for (start, &initial) in
        system.starts.iter().flat_map(|start| monitor.initial.iter().map(move |state| (start, state)))
    {
        let mut start = start.clone();
        start
            .updates
            .extend((0..states).map(|state| (place(state), Linear::constant((state == initial).into()))));
        starts.push(start);
    }
    for (from, moves) in monitor.moves.iter().enumerate() {
        limits.poll(0)?;
        for rule in system.steps.iter().chain(losses) {
            for &to in moves.get(rule.origin.label.index()).into_iter().flatten() {
                let mut step = rule.clone();
                step.guards.push(Linear::place(place(from), -1));
                if from != to {
                    let change = |state, tokens| (place(state), Linear::place(place(state), tokens));
                    step.updates.extend([change(from, -1), change(to, 1)]);
                    step.updates.sort_by_key(|&(place, _)| place);
                }
                steps.push(step);
            }
        }
    }
    let exclusive = system.exclusive.iter().cloned().chain([(0..states).map(place).collect()]).collect();
    let channels = system.channels.clone();
    let guards = vec![Linear::place(place(Monitor::VIOLATED), -1)];
    let violated = WstsRule { guards, ..WstsRule::default() };
    Ok((Wsts { place_count: system.place_count + states, channels, exclusive, starts, steps }, violated))
}
