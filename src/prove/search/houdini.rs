//! Houdini (Flanagan and Leino, FME 2001): drop each claim that cannot be proved from the others, until
//! the rest are inductive together.
//!
//! Our variant is lazy. It starts from the user's claims, and tries to prove a guess only once the
//! unsatisfiable core of another proof has used it. So most guesses are never checked, and the result is
//! short.
//!
//! Invariant: each recorded proof uses only claims that have not been dropped. A drop can undo all
//! proofs, so the number of queries is at worst quadratic in the claims, times the steps.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::base::message::Result;
use crate::data::Expr;
use crate::prove::check::{Obligation, ProofCertificate, ProofTask, StateClaim, StepKind, Theory};
use crate::prove::expr;
use crate::prove::smt::{Effort, SmtSolver};

/// One run of Houdini. The first `guesses` of `claims` are guessed, and the others are the user's.
pub struct Houdini<'a> {
    theory: &'a Theory,
    claims: Vec<StateClaim>,
    guesses: usize,
    /// The effort to spend on the user's claims.
    effort: Effort,
    steps: Vec<StepKind>,
    alive: BTreeSet<usize>,
    /// The premises that each proof used.
    proofs: HashMap<Obligation, Vec<usize>>,
    /// What could not be proved, in order, with the claims that were there to rely on.
    failures: Vec<(Obligation, Vec<usize>)>,
}

/// How far a run has come.
pub struct Progress {
    /// The guesses, and then the claims of the user.
    pub claims: Vec<StateClaim>,
    /// The failures that are not those of guesses.
    pub failures: Vec<(Obligation, Vec<usize>)>,
    /// The positions of the guesses that were dropped.
    pub dropped: Vec<usize>,
    /// The positions of the claims that are inductive together.
    pub established: Vec<usize>,
    /// Present if nothing is left to prove.
    pub certificate: Option<ProofCertificate>,
}

impl<'a> Houdini<'a> {
    /// A search for a proof of the claims `own`.
    pub fn new(theory: &'a Theory, guesses: &[Expr], own: &[StateClaim], effort: Effort) -> Self {
        let claims: Vec<StateClaim> =
            guesses.iter().cloned().map(guessed).chain(own.iter().cloned()).collect();
        let (steps, alive, (proofs, failures)) =
            (theory.steps(), (0..claims.len()).collect(), Default::default());
        Self { theory, claims, guesses: guesses.len(), effort, steps, alive, proofs, failures }
    }

    pub fn run(mut self, solver: &mut SmtSolver) -> Result<Progress> {
        // Only the last search, at the highest effort, has to list all that is open.
        while (self.effort == Effort::High || self.open().next().is_none())
            && let Some(next) = self.pending()
        {
            self.attempt(next, solver)?;
        }
        Ok(self.progress())
    }

    /// The first obligation that is neither proved nor given up.
    pub fn pending(&self) -> Option<Obligation> {
        self.frontier().1
    }

    pub fn alive(&self) -> Vec<usize> {
        self.alive.iter().copied().collect()
    }

    pub fn is_alive(&self, claim: usize) -> bool {
        self.alive.contains(&claim)
    }

    pub fn is_guess(&self, claim: usize) -> bool {
        claim < self.guesses
    }

    /// Adds a guess after the others, and returns its position. The claims of the user move up.
    pub fn add_guess(&mut self, condition: Expr) -> usize {
        let position = self.guesses;
        let moved = |claim: usize| Some(claim + usize::from(claim >= position));
        self.proofs = self.proofs.iter().filter_map(|(own, used)| renumbered(*own, used, moved)).collect();
        self.failures =
            self.failures.iter().filter_map(|(own, used)| renumbered(*own, used, moved)).collect();
        self.alive = self.alive.iter().copied().filter_map(moved).chain([position]).collect();
        self.claims.insert(position, guessed(condition));
        self.guesses += 1;
        position
    }

    /// Gives up `claim`, and the proofs that use it.
    pub fn discard(&mut self, claim: usize) {
        self.alive.remove(&claim);
        self.proofs.retain(|_, premises| !premises.contains(&claim));
    }

    pub fn task<'t>(&'t self, obligation: Obligation, premises: &'t [usize]) -> ProofTask<'t> {
        ProofTask { theory: self.theory, claims: &self.claims, obligation, premises }
    }

    /// Records a proof of `obligation` from `premises`, if the solver finds one.
    pub fn prove(
        &mut self,
        obligation: Obligation,
        premises: &[usize],
        effort: Effort,
        solver: &mut SmtSolver,
    ) -> Result<bool> {
        let Some(evidence) = self.task(obligation, premises).discharge(effort, solver)? else {
            return Ok(false);
        };
        debug_assert!(evidence.premises.iter().all(|&used| self.is_alive(used)), "no dropped premise");
        self.proofs.insert(obligation, evidence.premises);
        Ok(true)
    }

    /// What `claim` has to meet.
    fn obligations(&self, claim: usize) -> Vec<Obligation> {
        match self.proofs.contains_key(&Obligation::Implied(claim)) {
            true => vec![Obligation::Implied(claim)],
            false => self.steps.iter().map(|&step| Obligation::Preserved(claim, step)).collect(),
        }
    }

    /// The claims that the proofs so far depend on, and the first obligation that they leave.
    fn frontier(&self) -> (Vec<usize>, Option<Obligation>) {
        let mut needed: Vec<usize> = self.alive.range(self.guesses..).copied().collect();
        let mut pending: Vec<Obligation> = self.steps.iter().copied().map(Obligation::Sound).collect();
        let (mut open, mut visited) = (None, 0);
        loop {
            for obligation in pending {
                match self.proofs.get(&obligation) {
                    Some(premises) => premises.iter().for_each(|premise| {
                        needed.extend((!needed.contains(premise)).then_some(premise));
                    }),
                    None if self.failures.iter().any(|(failed, _)| *failed == obligation) => {}
                    None => open = open.or(Some(obligation)),
                }
            }
            let Some(&claim) = needed.get(visited) else { break };
            pending = self.obligations(claim);
            visited += 1;
        }
        needed.sort_unstable();
        (needed, open)
    }

    /// Proves `obligation` by all means, or else drops its claim.
    pub fn attempt(&mut self, obligation: Obligation, solver: &mut SmtSolver) -> Result<()> {
        let (alive, needed) = (self.alive(), &self.frontier().0[..]);
        let (claim, mut plan) = (obligation.claim(), Vec::new());
        let own = claim.filter(|&claim| claim >= self.guesses);
        // Few premises give short proofs, and totals slow the solver down.
        let has_totals =
            |&guess: &usize| expr::has_totals(&self.theory.model.definitions, &self.claims[guess].condition);
        let plain: Vec<usize> =
            alive.iter().copied().filter(|guess| needed.contains(guess) || !has_totals(guess)).collect();
        if let (Some(claim), Some(StepKind::Start)) = (own, obligation.step()) {
            let effort = if self.claims[claim].by_induction { Effort::High } else { Effort::Low };
            plan.push((Obligation::Implied(claim), needed, effort));
        }
        let effort = if own == claim { self.effort } else { Effort::Medium };
        plan.extend([
            (obligation, needed, Effort::Low),
            (obligation, &plain, Effort::Medium),
            (obligation, &alive, effort),
        ]);
        plan.extend(own.map(|claim| (Obligation::Implied(claim), &alive[..], Effort::Medium)));
        plan.push((obligation, needed, effort));
        for (obligation, premises, effort) in plan {
            if self.prove(obligation, premises, effort, solver)? {
                return Ok(());
            }
        }
        claim.into_iter().for_each(|claim| self.discard(claim));
        self.failures.push((obligation, alive));
        Ok(())
    }

    /// The failures that are not those of guesses.
    pub fn open(&self) -> impl Iterator<Item = &(Obligation, Vec<usize>)> {
        self.failures
            .iter()
            .filter(|(obligation, _)| obligation.claim().is_none_or(|claim| claim >= self.guesses))
    }

    pub fn progress(self) -> Progress {
        let failures: Vec<_> = self.open().cloned().collect();
        Progress {
            certificate: (failures.is_empty() && self.pending().is_none()).then(|| self.certificate()),
            dropped: (0..self.guesses).filter(|&guess| !self.is_alive(guess)).collect(),
            established: self.established(),
            failures,
            claims: self.claims,
        }
    }

    /// The greatest set of claims whose obligations are all proved from that set.
    fn established(&self) -> Vec<usize> {
        let mut claims = self.alive();
        let is_proved = |claims: &[usize], obligation: &Obligation| {
            self.proofs
                .get(obligation)
                .is_some_and(|used| used.iter().all(|premise| claims.contains(premise)))
        };
        while let Some(at) = claims
            .iter()
            .position(|&claim| !self.obligations(claim).iter().all(|own| is_proved(&claims, own)))
        {
            claims.remove(at);
        }
        claims
    }

    /// The claims that stand, less the guesses that nothing uses.
    fn certificate(&self) -> ProofCertificate {
        let needed = self.frontier().0;
        let position = |claim: usize| needed.binary_search(&claim).ok();
        let premises =
            self.proofs.iter().filter_map(|(own, used)| renumbered(*own, used, position)).collect();
        ProofCertificate {
            claims: needed.iter().map(|&claim| self.claims[claim].clone()).collect(),
            premises,
        }
    }
}

pub fn guessed(condition: Expr) -> StateClaim {
    let span = condition.span;
    StateClaim::new("guessed", condition, span)
}

/// An obligation and its premises, once each claim has a new `position` or none.
fn renumbered(
    obligation: Obligation,
    premises: &[usize],
    position: impl Fn(usize) -> Option<usize>,
) -> Option<(Obligation, Vec<usize>)> {
    let obligation = match obligation {
        Obligation::Sound(_) => obligation,
        Obligation::Preserved(claim, step) => Obligation::Preserved(position(claim)?, step),
        Obligation::Implied(claim) => Obligation::Implied(position(claim)?),
    };
    Some((obligation, premises.iter().copied().filter_map(position).collect()))
}
