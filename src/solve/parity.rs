//! Zielonka's algorithm, for what is left of a component in which `mu` and `nu` alternate.
//!
//! The players are the two truth values. Each moves at the vertices that its value decides, and
//! wins an endless play if the highest priority that keeps coming back has that value.

use super::Settled;
use crate::limits::{Limits, Stop};
use crate::logic::Priority;
use crate::stack::with_room;

/// A vertex of a [`Game`]: they are numbered in the order in which they were added.
type Place = u32;

#[derive(Clone, Copy)]
struct Info {
    owner: bool,
    /// Whether it is in the subgame being solved.
    present: bool,
    winner: bool,
    priority: Priority,
    /// The edges to vertices that are present.
    exits: u32,
    /// The position of the edge that its owner takes.
    choice: u32,
}

/// A parity game in which every vertex has an edge. Only the edges into a vertex are stored.
#[derive(Default)]
pub(super) struct Game {
    vertices: Vec<Info>,
    /// The source of each edge and its position there, grouped by target.
    edges: Vec<(Place, u32)>,
    /// Where each target's group ends.
    ends: Vec<usize>,
}

impl Game {
    pub fn add_vertex(
        &mut self,
        owner: bool,
        priority: Priority,
        incoming: impl Iterator<Item = (Place, u32)>,
    ) {
        self.vertices.push(Info { owner, present: false, winner: false, priority, exits: 0, choice: 0 });
        self.edges.extend(incoming);
        self.ends.push(self.edges.len());
    }

    /// The winner of each vertex and, where that is its owner, a winning move.
    pub fn solve(mut self, limits: &Limits) -> Result<impl Iterator<Item = Settled> + use<>, Stop> {
        let all: Vec<Place> = (0..self.vertices.len() as Place).collect();
        self.restore(&all);
        self.solve_subgame(all, limits)?;
        let settled = |info: Info| Settled {
            value: info.winner,
            witness: (info.winner == info.owner).then_some(info.choice),
        };
        Ok(self.vertices.into_iter().map(settled))
    }

    /// Solves the vertices that are present, which are `subgame`, and leaves them present.
    fn solve_subgame(&mut self, mut subgame: Vec<Place>, limits: &Limits) -> Result<(), Stop> {
        let mut conceded = Vec::new();
        while let Some(highest) = subgame.iter().map(|&place| self.info(place).priority).max() {
            limits.poll(0)?;
            let player = highest.value();
            let top: Vec<Place> =
                subgame.iter().copied().filter(|&place| self.info(place).priority == highest).collect();
            self.move_anywhere_from(highest, &subgame);
            let attracted = self.remove_attractor(player, top);
            let mut lost: Vec<Place> =
                subgame.iter().copied().filter(|&place| self.info(place).present).collect();
            with_room(|| self.solve_subgame(lost.clone(), limits))?;
            self.restore(&attracted);
            lost.retain(|&place| self.info(place).winner != player);
            if lost.is_empty() {
                break;
            }
            conceded.append(&mut self.remove_attractor(!player, lost));
            subgame.retain(|&place| self.info(place).present);
        }
        self.restore(&conceded);
        Ok(())
    }

    /// Gives the vertices with this priority some move that stays in the subgame.
    fn move_anywhere_from(&mut self, priority: Priority, subgame: &[Place]) {
        for &target in subgame {
            for at in self.incoming(target) {
                let (source, position) = self.edges[at];
                let source = &mut self.vertices[source as usize];
                if source.present && source.priority == priority {
                    source.choice = position;
                }
            }
        }
    }

    /// Gives `player` the region, and all from which it can force a play there, and takes them out.
    fn remove_attractor(&mut self, player: bool, mut region: Vec<Place>) -> Vec<Place> {
        for &place in &region {
            let info = &mut self.vertices[place as usize];
            (info.present, info.winner) = (false, player);
        }
        let mut next = 0;
        while let Some(&target) = region.get(next) {
            next += 1;
            for at in self.incoming(target) {
                let (place, position) = self.edges[at];
                let source = &mut self.vertices[place as usize];
                source.exits -= 1;
                if source.present && (source.owner == player || source.exits == 0) {
                    (source.present, source.winner, source.choice) = (false, player, position);
                    region.push(place);
                }
            }
        }
        region
    }

    fn restore(&mut self, region: &[Place]) {
        for &target in region {
            self.vertices[target as usize].present = true;
            for at in self.incoming(target) {
                self.vertices[self.edges[at].0 as usize].exits += 1;
            }
        }
    }

    fn incoming(&self, target: Place) -> std::ops::Range<usize> {
        let target = target as usize;
        target.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[target]
    }

    fn info(&self, place: Place) -> &Info {
        &self.vertices[place as usize]
    }
}
