//! Guesses for the backward search, after backward reachability with approximations (Conchon, Goel, Krstić,
//! Mebsout and Zaïdi, FMCAD 2013) and target widening (Kaiser, Kroening and Wahl, CONCUR 2012).
//!
//! A marking is usually unreachable because of a few of its tokens. So tokens are dropped for as long as the
//! forward search has found nothing above the result, and one such guess can replace thousands of markings.
//! Once the forward search is complete, no guess is wrong.

use super::ideals::Ideals;
use crate::cover::system::{Marking, Wsts};

/// A marking strictly below `element` and outside `covered`, if there is one.
pub fn widen(system: &Wsts, covered: &Ideals<'_>, element: &Marking) -> Option<Marking> {
    let mut wide = element.clone();
    let accepts = |wide: &mut Marking, smaller: Marking| {
        covered.above(&smaller, 0).is_none() && {
            *wide = smaller;
            true
        }
    };
    for (place, _) in system.counters(element) {
        let mut step = wide.count(place);
        while step > 0 {
            let lower = |(own, count)| (own, if own == place { count - step } else { count });
            let smaller = Marking::new(system.counters(&wide).map(lower), wide.words.clone());
            step = if accepts(&mut wide, smaller) { step.min(wide.count(place)) } else { step / 2 };
        }
    }
    for (channel, word) in element.words.iter().enumerate() {
        for position in (0..word.len()).rev() {
            let mut words = wide.words.clone();
            words[channel].remove(position);
            let smaller = Marking::new(system.counters(&wide), words);
            accepts(&mut wide, smaller);
        }
    }
    (wide != *element).then_some(wide)
}
