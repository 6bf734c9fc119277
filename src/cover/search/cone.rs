//! The simplex method with Bland's rule (Bland, Mathematics of Operations Research 1977), in exact
//! arithmetic, on constraints without constants. Their solutions form a cone.
//!
//! The origin is the only vertex, so an objective is either at most 0 or grows along some ray. The
//! constraints never change, and each query starts from the tableau that the previous one left. Invariant:
//! each row expresses a basic variable by the nonbasic ones, with a positive scale.
//!
//! A pivot takes time linear in the tableau, and a query can need exponentially many. So the work has a
//! budget, and a query that exceeds it gets no answer.

use hashbrown::HashMap;

use num_integer::gcd;

use crate::base::limits::{Limits, Stop};
use crate::cover::linear::{Linear, PlaceId};

/// The initial budget, in terms touched, and how much each query adds to it. Giving up a query only loses
/// some pruning, so the pivots should not take much longer than the search itself.
const FIRST_BUDGET: isize = 10_000_000;
pub const BUDGET_PER_QUERY: isize = 5_000;

/// A slope below this is a rounding error. Only the choice of a pivot rests on floating point.
const FLAT: f64 = 1e-9;

/// The vectors without negative entries on which no constraint is positive.
pub struct Cone {
    /// The variables below this are the entries of the vectors; each later one is the slack of a constraint.
    dimension: usize,
    /// By variable, for those in the basis.
    rows: Vec<Option<TableauRow>>,
    budget: isize,
}

/// `scale * variable = sum`, over the variables outside the basis.
struct TableauRow {
    scale: i64,
    sum: Linear,
}

impl Cone {
    pub fn new(dimension: usize, constraints: &[Linear]) -> Self {
        debug_assert!(
            constraints.iter().all(|constraint| constraint.constant == 0),
            "a cone has no constants"
        );
        let slack = |constraint: &Linear| Some(TableauRow { scale: 1, sum: constraint.opposite().plus(1) });
        Self {
            dimension,
            budget: FIRST_BUDGET,
            rows: (0..dimension).map(|_| None).chain(constraints.iter().map(slack)).collect(),
        }
    }

    /// What is left of the budget.
    pub fn budget(&self) -> isize {
        self.budget
    }

    /// Whether the budget is used up, so that the last query may have missed a ray.
    pub fn is_spent(&self) -> bool {
        self.budget <= 0
    }

    /// A vector of the cone on which `objective` is positive, if one is found.
    pub fn ray(&mut self, objective: &[(PlaceId, i64)], limits: &Limits) -> Result<Option<Linear>, Stop> {
        self.budget += BUDGET_PER_QUERY;
        while self.budget > 0 {
            // Bland's rule: choose the first candidate both to enter and to leave, which rules out cycling.
            let Some(entering) = self.first_ascent(objective) else { break };
            self.budget -= self.rows.len() as isize;
            let blocks =
                |row: &Option<TableauRow>| row.as_ref().is_some_and(|row| row.sum.coefficient(entering) < 0);
            let Some(leaving) = self.rows.iter().position(blocks) else {
                return Ok(self.direction(entering));
            };
            if self.pivot(entering, PlaceId::new(leaving)).is_none() {
                break;
            }
            limits.poll(0)?;
        }
        Ok(None)
    }

    fn first_ascent(&mut self, objective: &[(PlaceId, i64)]) -> Option<PlaceId> {
        let mut slopes: HashMap<PlaceId, f64> = HashMap::new();
        for &(variable, factor) in objective {
            let (scale, terms) = match &self.rows[variable.index()] {
                Some(row) => (row.scale, &row.sum.terms[..]),
                None => (1, &[(variable, 1)][..]),
            };
            self.budget -= terms.len() as isize;
            for &(other, coefficient) in terms {
                *slopes.entry(other).or_default() += factor as f64 * coefficient as f64 / scale as f64;
            }
        }
        slopes.into_iter().filter(|&(_, slope)| slope > FLAT).map(|(variable, _)| variable).min()
    }

    /// The ray along which the solution moves as the nonbasic variable `free` grows, scaled to integers.
    fn direction(&self, free: PlaceId) -> Option<Linear> {
        let rate = |variable: usize| match &self.rows[variable] {
            Some(row) => (row.sum.coefficient(free), row.scale),
            None => (i64::from(variable == free.index()), 1),
        };
        let moving =
            || (0..self.dimension).map(|variable| (variable, rate(variable))).filter(|(_, rate)| rate.0 != 0);
        let multiple = moving().try_fold(1_i64, |multiple, (_, (_, scale))| {
            multiple.checked_mul(scale / gcd(multiple, scale))
        })?;
        let term = |(variable, (rate, scale)): (usize, (i64, i64))| {
            Some((PlaceId::new(variable), rate.checked_mul(multiple / scale)?))
        };
        Linear::combination([(1, &Linear { terms: moving().map(term).collect::<Option<_>>()?, constant: 0 })])
    }

    /// Changes nothing if the numbers would grow too large.
    fn pivot(&mut self, entering: PlaceId, leaving: PlaceId) -> Option<()> {
        let TableauRow { scale, sum } = self.rows[leaving.index()].as_ref()?;
        let zero = Linear::combination([(1, sum), (-scale, &Linear::place(leaving, 0))])?;
        let pivot = -sum.coefficient(entering);
        debug_assert!(pivot > 0 && *scale > 0, "the scale of each row stays positive");
        let solved = Linear::combination([(1, &zero), (pivot, &Linear::place(entering, 0))])?;
        let mut changes =
            vec![(leaving.index(), None), (entering.index(), Some(TableauRow { scale: pivot, sum: solved }))];
        for (variable, row) in
            self.rows.iter().enumerate().filter(|&(variable, _)| variable != leaving.index())
        {
            let Some(row) = row.as_ref().filter(|row| row.sum.coefficient(entering) != 0) else { continue };
            let mut sum = Linear::merge((pivot, &row.sum), (row.sum.coefficient(entering), &zero))?;
            let scale = row.scale.checked_mul(pivot)?;
            let shrink = |divisor, &(_, coefficient): &(PlaceId, i64)| {
                Some(gcd(coefficient.abs(), divisor)).filter(|&gcd| gcd > 1)
            };
            let divisor = sum.terms.iter().try_fold(scale, shrink).unwrap_or(1);
            if divisor > 1 {
                sum.terms.iter_mut().for_each(|(_, coefficient)| *coefficient /= divisor);
            }
            self.budget -= sum.terms.len() as isize;
            changes.push((variable, Some(TableauRow { scale: scale / divisor, sum })));
        }
        changes.into_iter().for_each(|(variable, row)| self.rows[variable] = row);
        Some(())
    }
}
