//! Canonical forms, by colour refinement and individualisation, as for graphs (McKay and Piperno, J. Symb. Comput. 2014).
//!
//! Each point gets a *colour* that depends on where it occurs, and not on its name. If all colours differ, their order is
//! the permutation. Otherwise each point of one colour is told apart in turn, and the least outcome is taken. That search
//! is cut short where it finds that some points can be exchanged.
//!
//! Colours and outcomes are hashes. A collision can only give two forms to values that could have shared one, since the
//! result is always a permutation.
//!
//! Cost: a few passes over the value, if points that look alike can be exchanged. Exponential at worst.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::{Permutation, Sorts, index_of};
use crate::base::stack::with_room;
use crate::data::{Definitions, Shape, Type, Value};

type Colour = u64;

/// A value in postfix form.
#[derive(Clone, Copy)]
enum Token {
    /// A part without points, as its hash.
    Plain(u64),
    Point(u32),
    /// So many parts in order, and in no order.
    Tuple(u32),
    Bag(u32),
}

/// Scratch space, and the value that is being put in canonical form.
#[derive(Default)]
pub(crate) struct Canonicaliser {
    tokens: Vec<Token>,
    /// The hash of each part that is being evaluated, and where its occurrences start.
    stack: Vec<(u64, usize)>,
    /// A point, and a hash of what is around it.
    occurrences: Vec<(u32, u64)>,
    /// The points that have been told apart.
    path: Vec<u32>,
    /// The least outcome so far, with its path and its permutation.
    best: Option<(u64, Vec<u32>, Permutation)>,
}

#[inline]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    let product =
        u128::from((product as u64 ^ (product >> 64) as u64).wrapping_add(b)) * 0xD6E8_FEB8_6659_FD93;
    product as u64 ^ (product >> 64) as u64
}

impl Canonicaliser {
    /// The permutation that takes `values` to their canonical form, which all their permutations share.
    pub fn permutation<'v>(
        &mut self,
        sorts: &Sorts,
        definitions: &Definitions,
        values: impl Iterator<Item = (Type, &'v Value)>,
    ) -> Permutation {
        self.tokens.clear();
        let affected = values.filter(|&(ty, _)| sorts.affect(ty));
        let count = affected.map(|(ty, value)| self.flatten(sorts, definitions, ty, value)).count();
        self.tokens.push(Token::Tuple(count as u32));
        let colours =
            sorts.ranges.iter().flat_map(|range| range.clone().map(|_| range.start.into())).collect();
        self.search(sorts, colours);
        self.best.take().expect("the search has a leaf").2
    }

    fn flatten(&mut self, sorts: &Sorts, definitions: &Definitions, ty: Type, value: &Value) {
        match (value, sorts.first_point(ty)) {
            (&Value::Nat(number), Some(first)) => {
                return self.tokens.push(Token::Point(first + number as u32));
            }
            _ if !sorts.affect(ty) => {
                return self.tokens.push(Token::Plain(FixedState::default().hash_one(value)));
            }
            _ => {}
        }
        let (index, mut count) = (index_of(definitions, ty).filter(|&index| sorts.affect(index)), 0);
        for (at, part) in value.elements().iter().enumerate() {
            with_room(|| self.flatten(sorts, definitions, definitions.part(ty, value, at), part));
            // An array whose cells move is a bag of pairs.
            if let Some(index) = index {
                match sorts.first_point(index) {
                    Some(first) => self.tokens.push(Token::Point(first + count)),
                    None => self.flatten(sorts, definitions, index, &definitions.nth(index, at as u64)),
                }
                self.tokens.push(Token::Tuple(2));
            }
            count += 1;
        }
        match (value, definitions.shape(ty)) {
            (Value::Constructed(value), _) => {
                self.tokens.extend([Token::Plain(value.tag.into()), Token::Tuple(count + 1)])
            }
            (_, Some(Shape::Array { .. } | Shape::Seq { .. })) if index.is_none() => {
                self.tokens.push(Token::Tuple(count))
            }
            _ => self.tokens.push(Token::Bag(count)),
        }
    }

    /// The hash of the value with a colour in place of each point. It lists the occurrences too, if they are `WANTED`.
    fn evaluate<const WANTED: bool>(&mut self, colour: impl Fn(usize) -> Colour) -> u64 {
        let Self { tokens, stack, occurrences, .. } = self;
        stack.clear();
        occurrences.clear();
        for &token in &*tokens {
            let mut start = occurrences.len();
            let hash = match token {
                Token::Plain(hash) => hash,
                Token::Point(point) => {
                    occurrences.extend(WANTED.then_some((point, 0)));
                    colour(point as usize)
                }
                Token::Tuple(count) | Token::Bag(count) => {
                    let (first, is_ordered) =
                        (stack.len() - count as usize, matches!(token, Token::Tuple(_)));
                    let place = |at: usize| if is_ordered { at as u64 + 1 } else { 0 };
                    let parts = stack[first..].iter().enumerate();
                    let hash =
                        parts.clone().fold(0_u64, |sum, (at, part)| sum.wrapping_add(mix(part.0, place(at))));
                    for (at, &(_, own)) in parts.rev().filter(|_| WANTED) {
                        occurrences[own..start]
                            .iter_mut()
                            .for_each(|(_, around)| *around = mix(*around ^ hash, place(at)));
                        start = own;
                    }
                    stack.truncate(first);
                    hash
                }
            };
            stack.push((hash, start));
        }
        stack[0].0
    }

    /// Refines `colours` until no more points can be told apart, and gives the points in the order of their colours.
    fn refine(&mut self, colours: &mut [Colour]) -> Vec<u32> {
        let (mut order, mut classes) = (Vec::from_iter(0..colours.len() as u32), 0);
        loop {
            self.evaluate::<true>(|point| colours[point]);
            colours.iter_mut().for_each(|colour| *colour = mix(*colour, 0));
            for &(point, around) in &self.occurrences {
                colours[point as usize] = colours[point as usize].wrapping_add(around);
            }
            order.sort_unstable_by_key(|&point| colours[point as usize]);
            let count = order.chunk_by(|&a, &b| colours[a as usize] == colours[b as usize]).count();
            if count == order.len() || count <= std::mem::replace(&mut classes, count) {
                return order;
            }
        }
    }

    /// Looks at the outcomes below `colours`, and gives the length of the path at which to go on.
    fn search(&mut self, sorts: &Sorts, mut colours: Vec<Colour>) -> usize {
        let (order, depth) = (self.refine(&mut colours), self.path.len());
        let mut classes = order.chunk_by(|&a, &b| colours[a as usize] == colours[b as usize]);
        let Some(class) = classes.find(|class| class.len() > 1 && !self.are_exchangeable(class, order.len()))
        else {
            return self.leaf(sorts, &order);
        };
        for &point in class {
            let mut own = colours.clone();
            own[point as usize] = mix(own[point as usize], 1);
            self.path.push(point);
            let resume = with_room(|| self.search(sorts, own));
            self.path.pop();
            if resume < depth {
                return resume;
            }
        }
        depth
    }

    /// Whether every permutation of `class` leaves the value as it is. A swap and a rotation make them all.
    fn are_exchangeable(&mut self, class: &[u32], points: usize) -> bool {
        let own = self.evaluate::<false>(|point| mix(point as u64, 2));
        [2, class.len()].into_iter().skip(usize::from(class.len() == 2)).all(|length| {
            let mut names = Vec::from_iter(0..points as u32);
            (0..length).for_each(|at| names[class[at] as usize] = class[(at + 1) % length]);
            self.evaluate::<false>(|point| mix(names[point].into(), 2)) == own
        })
    }

    /// Notes the outcome of `order`. If an earlier path has the same, all that is left below their fork is known too.
    fn leaf(&mut self, sorts: &Sorts, order: &[u32]) -> usize {
        let (mut permutation, mut names) = (vec![0; order.len()], vec![0; order.len()]);
        for range in &sorts.ranges {
            for (&point, rank) in order.iter().filter(|point| range.contains(point)).zip(0..) {
                (permutation[point as usize], names[point as usize]) = (rank, range.start + rank);
            }
        }
        let outcome = if self.path.is_empty() {
            0
        } else {
            self.evaluate::<false>(|point| mix(names[point].into(), 2))
        };
        match &self.best {
            Some((best, path, _)) if *best == outcome => {
                return path.iter().zip(&self.path).take_while(|(a, b)| a == b).count();
            }
            Some((best, ..)) if *best < outcome => {}
            _ => self.best = Some((outcome, self.path.clone(), permutation)),
        }
        self.path.len()
    }
}
