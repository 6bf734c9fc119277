//! The final check, by the method of inductive invariants (Floyd, 1967). `TRUE` rests only on this, the
//! encoding and the solver.
//!
//! Each claim must hold initially and be preserved by each step, or else follow from earlier
//! claims. No step may have a run-time error where all claims hold. Cost: one obligation for each
//! claim and each step, and a few queries for each obligation.

mod builder;
mod discharge;
mod recursion;
mod theory;

use hashbrown::HashMap;

use super::smt::{Effort, SmtSolver};
use crate::base::message::Result;

pub use discharge::ProofTask;
pub use recursion::Recursion;
pub use theory::{Moment, Obligation, SplitCase, StateClaim, StepKind, Theory, Witness};

/// Claims to prove together. If all obligations are met, they hold in every reachable state. The
/// argument is by induction on the length of a path, and within one state on the position of the claim.
#[derive(Clone, Debug, Default)]
pub struct ProofCertificate {
    pub claims: Vec<StateClaim>,
    /// For each obligation, the claims to try first as premises. This is a hint, with one exception: a
    /// claim whose [`Obligation::Implied`] is listed is proved by that obligation alone.
    pub premises: HashMap<Obligation, Vec<usize>>,
}

impl ProofCertificate {
    fn obligations(&self, theory: &Theory) -> Vec<Obligation> {
        let steps = theory.steps();
        let of_claim = |claim: usize| match self.premises.contains_key(&Obligation::Implied(claim)) {
            true => vec![Obligation::Implied(claim)],
            false => steps.iter().map(|&step| Obligation::Preserved(claim, step)).collect(),
        };
        steps
            .iter()
            .copied()
            .map(Obligation::Sound)
            .chain((0..self.claims.len()).flat_map(of_claim))
            .collect()
    }

    /// The final check: the queries that the solver has refuted, or an obligation that it does not confirm.
    pub fn check(&self, theory: &Theory, solver: &mut SmtSolver) -> Result<Result<Vec<String>, Obligation>> {
        let (all, mut refuted): (Vec<usize>, _) =
            ((0..self.claims.len()).collect(), theory.recursion.scripts().to_vec());
        'obligations: for obligation in self.obligations(theory) {
            let advised = self.premises.get(&obligation).unwrap_or(&all);
            for (premises, effort) in
                [(advised, Effort::Medium), (&all, Effort::High), (advised, Effort::High)]
            {
                let task = ProofTask { theory, claims: &self.claims, obligation, premises };
                if let Some(evidence) = task.discharge(effort, solver)? {
                    refuted.extend(evidence.scripts(solver));
                    continue 'obligations;
                }
            }
            return Ok(Err(obligation));
        }
        Ok(Ok(refuted))
    }
}
