//! Probabilities, and how they compare with a bound.

use std::cmp::Ordering;
use std::ops::{Add, Mul};
use std::str::FromStr;

/// Closer than this to 0 or 1, a bound has a tolerance that shrinks with its distance.
const MARGIN: f64 = 1e-3;

/// How far a probability may be from a bound that it counts as equal to: at least 0, and below 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Epsilon(f64);

impl Epsilon {
    /// `None` if `tolerance` is out of range.
    pub fn new(tolerance: f64) -> Option<Self> {
        (0.0..1.0).contains(&tolerance).then_some(Self(tolerance))
    }
}

impl Default for Epsilon {
    fn default() -> Self {
        Self(1e-6)
    }
}

impl FromStr for Epsilon {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().ok().and_then(Self::new).ok_or("expected a number from 0 to below 1, such as 1e-9")
    }
}

/// A probability and its complement, each computed in its own right so that neither loses digits.
/// In a result, one of them is zero only if the graph says so.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Odds {
    pub yes: f64,
    pub no: f64,
}

impl Odds {
    /// What stands for any smaller number but zero. Products with it stay clear of subnormal
    /// numbers, which are slow.
    pub const NEGLIGIBLE: f64 = 1e-280;

    pub fn certain(value: bool) -> Self {
        Self { yes: f64::from(value), no: f64::from(!value) }
    }

    pub fn total(self) -> f64 {
        self.yes + self.no
    }

    /// The same proportion, with a total of 1.
    pub fn normalised(self) -> Self {
        Self { yes: self.yes / self.total(), no: self.no / self.total() }
    }

    /// These odds, for an event that is known to be neither impossible nor certain.
    pub(super) fn uncertain(self) -> Self {
        let Self { yes, no } = self.normalised();
        Self { yes: yes.max(Self::NEGLIGIBLE), no: no.max(Self::NEGLIGIBLE) }
    }

    /// Whether multiplying by `weight` would lose digits.
    pub(super) fn underflows_at(self, weight: f64) -> bool {
        [self.yes, self.no].iter().any(|&side| side > 0.0 && side * weight < f64::MIN_POSITIVE)
    }

    /// Whether the two differ only as rounding may make them.
    pub fn is_close_to(self, other: Self) -> bool {
        let close = |a: f64, b: f64| (a - b).abs() <= 1e-9 * a.max(b) + 2.0 * Self::NEGLIGIBLE;
        close(self.yes, other.yes) && close(self.no, other.no)
    }

    /// The probability, which is 0 or 1 only if it is exactly that.
    pub fn probability(self) -> f64 {
        if self.no == 0.0 { 1.0 } else { self.yes.min(1.0_f64.next_down()) }
    }

    /// Whether taking [`Self::NEGLIGIBLE`] for smaller numbers could change a comparison with `bound`.
    pub(super) fn is_incomparable_with(self, bound: f64) -> bool {
        [self.yes, bound].iter().all(|&number| number > 0.0 && number < 1e-250)
    }

    /// How the probability compares with `bound`. Nothing else ever equals 0 or 1.
    pub(super) fn compare(self, bound: f64, Epsilon(epsilon): Epsilon) -> Ordering {
        let distance = bound.min(1.0 - bound);
        if distance <= 0.0 || self.yes == 0.0 || self.no == 0.0 {
            return self.probability().total_cmp(&bound);
        }
        let (excess, rounding) =
            if bound <= 0.5 { (self.yes - bound, 0.0) } else { (distance - self.no, f64::EPSILON / 4.0) };
        let tolerance = (epsilon * (distance / MARGIN).min(1.0)).max(rounding);
        if excess.abs() <= tolerance { Ordering::Equal } else { excess.total_cmp(&0.0) }
    }
}

impl Add for Odds {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { yes: self.yes + other.yes, no: self.no + other.no }
    }
}

impl Mul<f64> for Odds {
    type Output = Self;

    fn mul(self, weight: f64) -> Self {
        Self { yes: self.yes * weight, no: self.no * weight }
    }
}
