//! Checks the evidence for `prob`: a Markov chain, with odds for each of its vertices.
//!
//! The odds must fit the chain's equations. Those have one solution, provided that whatever is said
//! to be possible has a path to show for it.

use bit_set::BitSet;

use super::evidence::{ClaimId, Evidence, Link, Reason};
use crate::message::Result;
use crate::solve::probability::{Odds, Oracle, Row};
use crate::solve::{BooleanGraph, Vertex};

/// Checks the claims of probabilistic blocks.
#[derive(Default)]
pub(super) struct ChainCheck {
    row: Row,
    /// The target and the source of each move with a chance.
    arrivals: Vec<(ClaimId, ClaimId)>,
}

/// Answers for conditions from the evidence alone.
struct Claimed<'a, G> {
    graph: &'a mut G,
    evidence: &'a Evidence,
    conditions: &'a [Reason],
}

impl<G: BooleanGraph> Oracle for Claimed<'_, G> {
    type Graph = G;

    fn graph_mut(&mut self) -> &mut G {
        self.graph
    }

    /// A guess shows up as a test without a claim.
    fn holds(&mut self, condition: Vertex) -> Result<bool> {
        Ok(self.evidence.value_among(self.conditions, condition).unwrap_or_default())
    }
}

impl ChainCheck {
    /// Whether a claim holds, given that its reasons do.
    pub fn follows(
        &mut self,
        graph: &mut impl BooleanGraph,
        evidence: &Evidence,
        id: ClaimId,
    ) -> Result<bool> {
        let (claim, reasons) = (evidence.claim(id), evidence.reasons(id));
        let target = |reason: &Reason| evidence.claim(reason.claim).vertex;
        let odds = |reason: &Reason| evidence.odds(reason.claim);
        if let Some(question) = graph.question(claim.vertex.node) {
            let (Some(low), Some(high)) = (reasons.first(), reasons.last()) else { return Ok(false) };
            let [surely, possibly] = question.paths.map(|node| Vertex { node, ..claim.vertex });
            let value = question.answer([odds(low), odds(high)]).unwrap_or(question.on_failure);
            return Ok(target(low) == surely
                && [surely, possibly].contains(&target(high))
                && value == claim.value);
        }
        let (conditions, steps) = evidence.conditions_and_edges(id);
        self.row.fill(&mut Claimed { graph, evidence, conditions }, claim.vertex)?;
        let mut is_sound = steps.len() == self.row.moves.len()
            && self
                .row
                .tests
                .iter()
                .all(|test| evidence.value_among(conditions, test.condition) == Some(test.value));
        let (own, mut mean) = (evidence.odds(id), Odds::default());
        for (reason, next) in steps.iter().zip(&self.row.moves) {
            is_sound &= reason.link == Link::from(next.edge) && target(reason) == next.edge.to;
            is_sound &=
                graph.constant(next.edge.to.node).is_none_or(|value| odds(reason) == Odds::certain(value));
            if next.probability > 0.0 {
                // What is impossible here is so at every successor, and likewise what is certain.
                is_sound &=
                    (own.yes > 0.0 || odds(reason).yes == 0.0) && (own.no > 0.0 || odds(reason).no == 0.0);
                mean = mean + odds(reason) * next.probability;
                self.arrivals.push((reason.claim, id));
            }
        }
        Ok(is_sound && own.is_close_to(mean) && own.is_close_to(own.normalised()))
    }

    /// Whether each vertex that may accept leads to a true constant, and each that may reject to a
    /// vertex that cannot accept.
    pub fn possibilities_have_paths(mut self, graph: &impl BooleanGraph, evidence: &Evidence) -> bool {
        self.arrivals.sort_unstable();
        let accepting = self.leading_to(|id| graph.constant(evidence.claim(id).vertex.node) == Some(true));
        let rejecting = self.leading_to(|id| evidence.odds(id).yes == 0.0);
        self.arrivals.iter().all(|&(_, id)| {
            let Odds { yes, no } = evidence.odds(id);
            (yes > 0.0) == accepting.contains(id.index()) && (no > 0.0) == rejecting.contains(id.index())
        })
    }

    /// The claims from which some moves lead to a goal.
    fn leading_to(&self, is_goal: impl Fn(ClaimId) -> bool) -> BitSet {
        let mut found = BitSet::new();
        let targets = self.arrivals.iter().map(|&(target, _)| target);
        let mut pending: Vec<ClaimId> =
            targets.filter(|&id| is_goal(id) && found.insert(id.index())).collect();
        while let Some(id) = pending.pop() {
            let first = self.arrivals.partition_point(|&(target, _)| target < id);
            let sources = self.arrivals[first..].iter().take_while(|&&(target, _)| target == id);
            pending.extend(sources.map(|&(_, source)| source).filter(|source| found.insert(source.index())));
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::validate;
    use crate::hmlr::System;
    use crate::lts::StateId;
    use crate::pbes::{Pbes, Product, Reading};
    use crate::solve::Solver;
    use crate::{Explicit, Limits, Property};

    /// Whether the evidence passes once `change` has been applied to the odds in each state.
    fn passes(change: impl Fn(u32, Odds) -> Odds) -> bool {
        let text = "des (0,4,3)\n(0,a,1)\n(0,b,2)\n(1,win,1)\n(2,lose,2)\n";
        let model = Explicit::parse("model", text, &Default::default()).unwrap();
        let property = Property::parse("p", "prob true* . win is > 0 end prob", &Default::default()).unwrap();
        let (pbes, limits) = (Pbes::new(System::new(&property.formula, &property.scope)), Limits::default());
        let mut product = Product::new(&pbes, &model, Default::default(), &limits);
        let root = Vertex { node: product.root(Reading::Pessimistic), state: StateId(0) };
        let mut solver = Solver::new(product, Default::default(), &limits);
        assert!(solver.solve(root).unwrap());
        let mut evidence = Evidence::extract(&mut solver, root, true).unwrap();
        for (claim, odds) in evidence.claims.iter().zip(&mut evidence.odds) {
            *odds = change(claim.vertex.state.0, *odds);
        }
        validate(solver.graph_mut(), &evidence, root, true, &limits).is_ok()
    }

    #[test]
    fn wrong_odds_are_refused() {
        assert!(passes(|_, odds| odds));
        assert!(!passes(|state, odds| if state == 0 {
            Odds { yes: 0.500_001, no: 0.499_999 }
        } else {
            odds
        }));
        // These fit the equations, but state 2 has no path to a match.
        assert!(!passes(|_, _| Odds::certain(true)));
    }
}
