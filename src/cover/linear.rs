//! Sums of places with integer coefficients.

use crate::base::index::index_type;

index_type! {
    /// A place, as in a Petri net. Its tokens count a `nat` variable, the copies of a value in a bag, the
    /// copies of a letter in a channel, or the processes in a local state. Each value of a finite variable has a
    /// place too, with one token if the variable has that value.
    pub struct PlaceId;
}

/// No coefficient or constant is larger than this, so that products of them cannot overflow.
pub const MAX_MAGNITUDE: i64 = u32::MAX as i64;

/// `constant + coefficient * place + ...`
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Linear {
    /// In the order of the places, without zeros.
    pub terms: Vec<(PlaceId, i64)>,
    pub constant: i64,
}

impl Linear {
    pub fn constant(constant: i64) -> Self {
        Self { terms: Vec::new(), constant }
    }

    /// `place + constant`
    pub fn place(place: PlaceId, constant: i64) -> Self {
        Self { terms: vec![(place, 1)], constant }
    }

    /// The sum of `places`, which come in order, and `constant`.
    pub fn sum(places: impl IntoIterator<Item = PlaceId>, constant: i64) -> Self {
        Self { terms: places.into_iter().map(|place| (place, 1)).collect(), constant }
    }

    /// The sum of `parts`, each times its factor. `None` if a number in it exceeds [`MAX_MAGNITUDE`].
    pub fn combination<'a>(parts: impl IntoIterator<Item = (i64, &'a Self)>) -> Option<Self> {
        let (mut products, mut constant) = (Vec::new(), 0);
        for (factor, part) in parts {
            let scaled = |number: i64| i128::from(factor) * i128::from(number);
            products.extend(part.terms.iter().map(|&(place, coefficient)| (place, scaled(coefficient))));
            constant += scaled(part.constant);
        }
        products.sort_by_key(|&(place, _)| place);
        let small = |number: i128| (number.abs() <= MAX_MAGNITUDE.into()).then_some(number as i64);
        let mut terms = Vec::with_capacity(products.len());
        for same in products.chunk_by(|a, b| a.0 == b.0) {
            match small(same.iter().map(|&(_, product)| product).sum())? {
                0 => {}
                coefficient => terms.push((same[0].0, coefficient)),
            }
        }
        Some(Self { terms, constant: small(constant)? })
    }

    /// The [combination](Self::combination) of two sums without constants. It merges their terms instead of
    /// sorting them, since a linear program spends most of its time here.
    pub fn merge((a, left): (i64, &Self), (b, right): (i64, &Self)) -> Option<Self> {
        let mut terms = Vec::with_capacity(left.terms.len() + right.terms.len());
        let (mut left, mut right) = (left.terms.iter().peekable(), right.terms.iter().peekable());
        while let Some(place) = left.peek().into_iter().chain(right.peek()).map(|term| term.0).min() {
            let [x, y] = [&mut left, &mut right]
                .map(|side| side.next_if(|term| term.0 == place).map_or(0, |term| term.1));
            match i128::from(a) * i128::from(x) + i128::from(b) * i128::from(y) {
                0 => {}
                sum if sum.abs() <= MAX_MAGNITUDE.into() => terms.push((place, sum as i64)),
                _ => return None,
            }
        }
        Some(Self { terms, constant: 0 })
    }

    pub fn plus(mut self, constant: i64) -> Self {
        self.constant += constant;
        self
    }

    /// The negation of the test `self >= 0`: the sum that is at least 0 exactly when this one is negative.
    pub fn opposite(&self) -> Self {
        let terms = self.terms.iter().map(|&(place, coefficient)| (place, -coefficient)).collect();
        Self { terms, constant: -self.constant - 1 }
    }

    /// Whether no coefficient is negative.
    pub fn is_monotone(&self) -> bool {
        self.terms.iter().all(|&(_, coefficient)| coefficient >= 0)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn coefficient(&self, place: PlaceId) -> i64 {
        lookup(&self.terms, place).copied().unwrap_or(0)
    }

    pub fn places(&self) -> impl Iterator<Item = PlaceId> {
        self.terms.iter().map(|&(place, _)| place)
    }

    pub fn value(&self, count: impl Fn(PlaceId) -> i64) -> i128 {
        let products =
            self.terms.iter().map(|&(place, factor)| i128::from(factor) * i128::from(count(place)));
        products.sum::<i128>() + i128::from(self.constant)
    }
}

/// The entry for `place` in a list that is in the order of the places.
pub fn lookup<T>(entries: &[(PlaceId, T)], place: PlaceId) -> Option<&T> {
    entries.binary_search_by_key(&place, |entry| entry.0).ok().map(|position| &entries[position].1)
}
