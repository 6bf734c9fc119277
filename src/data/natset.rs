//! Sets of naturals that share their parts: big-endian Patricia trees (Okasaki and Gill, ML Workshop 1998) with
//! bitmaps as leaves.
//!
//! A parameter of a fixed point may grow by one element at each step, and all its values are kept and hashed.
//!
//! Invariant: equal sets have equal trees, and no part of a tree is empty.
//!
//! Cost: an operation visits only the parts in which its operands overlap and differ. Hashing takes constant time.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize};

/// A leaf spans two to this power of numbers.
const LEAF_LEVEL: u32 = u64::BITS.ilog2();

/// A finite set of naturals. Clones are cheap, and the order is that of the lists of elements.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NatSet(Option<Arc<Tree>>);

/// The elements among the two to the `level` numbers from `start`.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct Tree {
    /// A leaf has a bit for each element, and a branch has a hash of its halves.
    bits: u64,
    start: u64,
    level: u32,
    halves: [NatSet; 2],
}

impl NatSet {
    /// Whether `number` is an element.
    pub fn contains(&self, number: u64) -> bool {
        self.0.as_ref().is_some_and(|tree| match tree.level {
            LEAF_LEVEL => {
                number >> LEAF_LEVEL << LEAF_LEVEL == tree.start && tree.bits >> (number % 64) & 1 == 1
            }
            level => tree.halves[(number >> (level - 1) & 1) as usize].contains(number),
        })
    }

    /// The elements in increasing order.
    pub fn iter(&self) -> impl Iterator<Item = u64> {
        let (mut pending, mut start, mut bits) = (vec![self], 0, 0_u64);
        std::iter::from_fn(move || {
            while bits == 0 {
                match &pending.pop()?.0 {
                    Some(leaf) if leaf.level == LEAF_LEVEL => (start, bits) = (leaf.start, leaf.bits),
                    branch => pending.extend(branch.iter().flat_map(|tree| tree.halves.iter().rev())),
                }
            }
            let lowest = bits.trailing_zeros();
            bits &= bits - 1;
            Some(start + u64::from(lowest))
        })
    }

    pub(crate) fn singleton(number: u64) -> Self {
        Self::leaf(number >> LEAF_LEVEL << LEAF_LEVEL, 1 << (number % 64))
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b)
    }

    pub(crate) fn intersection(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    pub(crate) fn difference(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    /// Applies a bitwise `operation` that makes 0 of two zeros.
    fn combine(&self, other: &Self, operation: fn(u64, u64) -> u64) -> Self {
        let kept = |set: &Self, a, b| if operation(a, b) == 0 { Self(None) } else { set.clone() };
        let (a, b) = match (&self.0, &other.0) {
            (None, _) => return kept(other, 0, 1),
            (_, None) => return kept(self, 1, 0),
            (Some(a), Some(b)) if Arc::ptr_eq(a, b) => return kept(self, 1, 1),
            (Some(a), Some(b)) => (a, b),
        };
        let level = a.level.max(b.level).max(u64::BITS - (a.start ^ b.start).leading_zeros());
        let result = if level == LEAF_LEVEL {
            Self::leaf(a.start, operation(a.bits, b.bits))
        } else {
            let halves =
                [0, 1].map(|side| self.half(level, side).combine(other.half(level, side), operation));
            Self::branch(a.start & !(u64::MAX >> (u64::BITS - level)), level, halves)
        };
        // An operand that stays as it is keeps its memory.
        [self, other].into_iter().find(|&operand| *operand == result).cloned().unwrap_or(result)
    }

    /// What it has on one `side` of a span of that `level`, which holds it all.
    fn half(&self, level: u32, side: u64) -> &Self {
        match &self.0 {
            Some(tree) if tree.level == level => &tree.halves[side as usize],
            Some(tree) if tree.start >> (level - 1) & 1 == side => self,
            _ => &Self(None),
        }
    }

    fn leaf(start: u64, bits: u64) -> Self {
        Self(
            (bits != 0)
                .then(|| Arc::new(Tree { bits, start, level: LEAF_LEVEL, halves: Default::default() })),
        )
    }

    fn branch(start: u64, level: u32, halves: [Self; 2]) -> Self {
        match halves {
            [Self(None), only] | [only, Self(None)] => only,
            _ => Self(Some(Arc::new(Tree {
                bits: FixedState::default().hash_one(&halves),
                start,
                level,
                halves,
            }))),
        }
    }
}

impl FromIterator<u64> for NatSet {
    fn from_iter<I: IntoIterator<Item = u64>>(numbers: I) -> Self {
        numbers.into_iter().fold(Self(None), |set, number| set.union(&Self::singleton(number)))
    }
}

impl<const N: usize> From<[u64; N]> for NatSet {
    fn from(numbers: [u64; N]) -> Self {
        Self::from_iter(numbers)
    }
}

impl Hash for NatSet {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ref().map(|tree| (tree.start, tree.bits)).hash(state);
    }
}

impl Ord for NatSet {
    fn cmp(&self, other: &Self) -> Ordering {
        self.iter().cmp(other.iter())
    }
}

impl PartialOrd for NatSet {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for NatSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_a_plain_set() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let numbers: Vec<u64> = (0..12)
                .map(|_| {
                    (rng.u64(..) >> rng.u32(54..64)).rotate_left(rng.u32(0..8).pow(2))
                        ^ (seed % 2).wrapping_neg()
                })
                .collect();
            let mut sets: Vec<(NatSet, BTreeSet<u64>)> =
                numbers.iter().map(|&n| ([n].into(), [n].into())).collect();
            for _ in 0..100 {
                let [(a, x), (b, y)] = [(); 2].map(|()| rng.choice(&sets).unwrap());
                assert_eq!((a == b, a.cmp(b)), (x == y, x.cmp(y)), "seed {seed}");
                let (set, plain) = match rng.u8(0..5) {
                    0 => (a.intersection(b), x & y),
                    1 => (a.difference(b), x - y),
                    _ => (a.union(b), x | y),
                };
                assert!(set.iter().eq(plain.iter().copied()), "seed {seed}");
                assert_eq!(set, plain.iter().copied().collect(), "seed {seed}");
                assert!(numbers.iter().all(|&n| set.contains(n) == plain.contains(&n)), "seed {seed}");
                sets.push((set, plain));
            }
        }
    }
}
