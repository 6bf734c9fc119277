//! Solves a Markov chain, one strongly connected component after the other.

use super::linear::{Component, Rows};
use super::odds::Odds;
use crate::limits::{Limits, Stop};

/// The states between two looks at the limits.
const PERIOD: u32 = 1 << 14;

/// In place of the rank of a state that is solved.
const SOLVED: u32 = u32::MAX;

/// Extends `odds` by those of new states, which have the edges `rows` and the next numbers.
pub(super) fn solve(rows: &Rows, odds: &mut Vec<Odds>, limits: &Limits) -> Result<(), Stop> {
    let first = odds.len();
    odds.resize(first + rows.len(), Odds::default());
    let ranks = vec![0; rows.len()];
    Search { rows, first, odds, ranks, component: Component::default(), limits }.run()
}

/// Tarjan's search. It knows a new state by its row.
struct Search<'a> {
    rows: &'a Rows,
    /// The number of the state with the first row.
    first: usize,
    odds: &'a mut [Odds],
    /// By row: 0, or else the lowest rank of an unsolved state that it is known to reach.
    ranks: Vec<u32>,
    component: Component,
    limits: &'a Limits,
}

/// A state on the path of the search.
struct Frame {
    row: u32,
    rank: u32,
    edges_done: u32,
    /// The length of the list of unsolved states without it.
    unsolved: u32,
}

impl Search<'_> {
    /// The first row leads to all the others.
    fn run(&mut self) -> Result<(), Stop> {
        let (mut path, mut unsolved) = (vec![Frame { row: 0, rank: 1, edges_done: 0, unsolved: 0 }], vec![0]);
        let mut rank = 1;
        self.ranks[0] = rank;
        while let Some(frame) = path.last_mut() {
            let row = frame.row as usize;
            let Some(&(target, _)) = self.rows.row(row).get(frame.edges_done as usize) else {
                if self.ranks[row] == frame.rank {
                    self.settle(&mut unsolved[frame.unsolved as usize..])?;
                    unsolved.truncate(frame.unsolved as usize);
                }
                if frame.rank % PERIOD == 0 {
                    self.limits.poll(0)?;
                }
                path.pop();
                continue;
            };
            match self.unsolved_row(target) {
                Some(next) if self.ranks[next] == 0 => {
                    rank += 1;
                    self.ranks[next] = rank;
                    path.push(Frame {
                        row: next as u32,
                        rank,
                        edges_done: 0,
                        unsolved: unsolved.len() as u32,
                    });
                    unsolved.push(next as u32);
                }
                next => {
                    self.ranks[row] = self.ranks[row].min(next.map_or(SOLVED, |next| self.ranks[next]));
                    frame.edges_done += 1;
                }
            }
        }
        Ok(())
    }

    fn unsolved_row(&self, state: u32) -> Option<usize> {
        (state as usize).checked_sub(self.first).filter(|&row| self.ranks[row] != SOLVED)
    }

    /// Solves a component. Whether its states can accept, and can fail to, is read off its exits.
    fn settle(&mut self, members: &mut [u32]) -> Result<(), Stop> {
        // The order in which the states were found keeps neighbours close.
        members.sort_unstable();
        members.iter().zip(0..).for_each(|(&row, position)| self.ranks[row as usize] = position);
        let (mut can_accept, mut can_reject) = (false, false);
        // Exits whose product with their weight would underflow. Each stays a state of its own.
        let mut faint: Vec<Odds> = Vec::new();
        self.component.rows.clear();
        self.component.exits.clear();
        for &row in &*members {
            let mut exits = Odds::default();
            for &(target, weight) in self.rows.row(row as usize) {
                match self.unsolved_row(target) {
                    Some(next) if next == row as usize => {}
                    Some(next) => self.component.rows.push(self.ranks[next], weight),
                    None => {
                        let odds = self.odds[target as usize];
                        (can_accept, can_reject) =
                            (can_accept || odds.yes > 0.0, can_reject || odds.no > 0.0);
                        if odds.underflows_at(weight) {
                            self.component.rows.push((members.len() + faint.len()) as u32, weight);
                            faint.push(odds);
                        } else {
                            exits = exits + odds * weight;
                        }
                    }
                }
            }
            self.component.rows.end_row();
            self.component.exits.push(exits);
        }
        for odds in faint {
            self.component.rows.end_row();
            self.component.exits.push(odds);
        }
        let is_uncertain = can_accept && can_reject;
        let solved = (is_uncertain && self.component.rows.len() > 1)
            .then(|| self.component.solve(self.limits))
            .transpose()?;
        for (&row, odds) in members.iter().zip(solved.as_ref().unwrap_or(&self.component.exits)) {
            self.odds[self.first + row as usize] =
                if is_uncertain { odds.uncertain() } else { Odds::certain(can_accept) };
            self.ranks[row as usize] = SOLVED;
        }
        Ok(())
    }
}
