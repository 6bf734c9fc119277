//! Holds what several workers find against what one process finds. The workers are threads, each with its own copy of
//! the model. The tests of each language use this with their own random cases.

#![allow(dead_code, reason = "no test program uses all of it")]

use std::thread;

use evaluator::diagnostic::{Ending, Trace};
use evaluator::distributed::{self, Address, Cluster, JoinOptions};
use evaluator::lts::{Model, OnTheFly, StateId, summarise};
use evaluator::{
    CheckOptions, Error, Explain, Explicit, Limits, Lts, Outcome, Property, ReadOptions, Result, Verdict,
};

pub const SIZES: [usize; 4] = [1, 2, 3, 5];

/// Runs `work` on each worker of a cluster, and returns what rank 0 gives.
pub fn on_cluster<T: Send>(size: usize, work: impl Fn(&Cluster) -> T + Sync) -> T {
    let folder = tempfile::tempdir().unwrap();
    let addresses = Vec::from_iter((0..size).map(|rank| Address::Unix(folder.path().join(rank.to_string()))));
    let run = |rank| {
        let options = JoinOptions::new(addresses.clone(), rank, "the secret of a test");
        work(&Cluster::join(&options).unwrap())
    };
    thread::scope(|scope| {
        (1..size).for_each(|rank| _ = scope.spawn(move || run(rank)));
        run(0)
    })
}

/// Gives each size of cluster `cases` seeds of its own, or as many as `WORKERS_CASES` says. Returns the share of the
/// cases for which `work` gives true at rank 0.
pub fn on_seeds(cases: u64, work: impl Fn(&Cluster, u64) -> bool + Sync) -> f64 {
    let cases = std::env::var("WORKERS_CASES").map_or(cases, |cases| cases.parse().unwrap());
    let count = |(round, size): (u64, usize)| {
        on_cluster(size, |cluster| {
            (round * cases..).take(cases as usize).filter(|&seed| work(cluster, seed)).count()
        })
    };
    (0..).zip(SIZES).map(count).sum::<usize>() as f64 / (SIZES.len() as u64 * cases) as f64
}

/// An `.aut` text, as a model that is written in Rust.
pub fn generated(text: &str) -> Box<dyn Lts> {
    Box::new(OnTheFly::new(Listed(Explicit::parse("case.aut", text, &ReadOptions::default()).unwrap())))
}

struct Listed(Explicit);

impl Model for Listed {
    type State = u32;
    type Action = String;

    fn initial_states(&self) -> Vec<u32> {
        self.0.initial_states().unwrap().iter().map(|state| state.0).collect()
    }

    fn successors(&self, &state: &u32, mut step: impl FnMut(String, u32)) -> Result<()> {
        for transition in self.0.successors(StateId(state), &mut Vec::new())? {
            step(self.0.labels().get(transition.label).text().to_owned(), transition.target.0);
        }
        Ok(())
    }

    fn show_state(&self, &state: &u32) -> String {
        self.0.show_state(StateId(state))
    }
}

/// Checks a case that `open` gives on the workers, and in one process. They must have the same verdict, and a search
/// for a path must find one of the same length. Returns what the workers have, and this one's model.
pub fn compare_check(
    cluster: &Cluster,
    case: &str,
    open: impl Fn() -> (Box<dyn Lts>, Property),
) -> (Result<Outcome>, Box<dyn Lts>) {
    let options = CheckOptions { explain: Explain::Always, ..CheckOptions::default() };
    let (model, property) = open();
    let found = distributed::check(cluster, &*model, &property, &options);
    let answers = cluster.share(&answer(&found)).unwrap();
    assert!(answers.iter().all(|own| *own == answers[0]), "{answers:?}\n{case}");
    if cluster.rank() > 0 || is_refused(&found) {
        return (found, model);
    }
    let (own_model, property) = open();
    let expected = evaluator::check(&*own_model, &property, &options);
    // Each search stops when it can, so the two need not meet the same faulty states.
    if found.is_ok() != expected.is_ok() && summarise(&*own_model, &Limits::default()).is_err() {
        return (found, model);
    }
    assert_eq!(answers[0], answer(&expected), "{case}\n{:?}", found.as_ref().err());
    if let (Ok(found), Ok(expected)) = (&found, &expected) {
        assert!(found.warnings.iter().all(|warning| !warning.title.contains("evidence")), "{case}");
        assert_eq!(found.diagnostic.is_some(), expected.diagnostic.is_some(), "{case}");
        if let Some((ours, theirs)) = found.diagnostic.as_ref().zip(expected.diagnostic.as_ref()) {
            assert!(is_run(&*model, &ours.trace), "{case}\n{:?}", ours.trace);
            let is_one_search = found.statistics.len() == 1 && found.statistics[0].algorithm == "BFS";
            if is_one_search && matches!(theirs.trace.ending, Ending::Settled | Ending::Deadlock) {
                assert_eq!(ours.trace.steps.len(), theirs.trace.steps.len(), "{case}");
            }
        }
    }
    (found, model)
}

/// The same for the figures of `info`. Says whether the model has more than a few states.
pub fn compare_summary(cluster: &Cluster, case: &str, open: impl Fn() -> Box<dyn Lts>) -> bool {
    let limits = Limits::default();
    let found = distributed::summarise(cluster, &*open(), &limits);
    if cluster.rank() == 0 {
        // The trace to an error has a line for each step.
        let lines = |error: &Error| error.to_string().lines().count();
        assert_eq!(
            found.as_ref().map_err(lines),
            summarise(&*open(), &limits).as_ref().map_err(lines),
            "{case}"
        );
    }
    found.is_ok_and(|summary| summary.states > 5)
}

pub fn is_refused(outcome: &Result<Outcome>) -> bool {
    matches!(outcome, Err(Error::Input(error)) if error.title.starts_with("several workers cannot check"))
}

pub fn holds(outcome: &Result<Outcome>) -> bool {
    matches!(outcome, Ok(Outcome { verdict: Verdict::True, .. }))
}

fn answer(outcome: &Result<Outcome>) -> String {
    match outcome.as_ref().map(|outcome| &outcome.verdict) {
        Ok(Verdict::Undefined { .. }) => "undefined".to_owned(),
        Ok(verdict) => format!("{verdict:?}"),
        Err(_) => "an error".to_owned(),
    }
}

fn is_run(model: &dyn Lts, trace: &Trace) -> bool {
    let sources = std::iter::once(trace.start.state).chain(trace.steps.iter().map(|step| step.1.state));
    let is_step = |source, label, target| {
        model
            .successors(source, &mut Vec::new())
            .unwrap()
            .iter()
            .any(|step| (step.label, step.target) == (label, target))
    };
    model.initial_states().unwrap().contains(&trace.start.state)
        && sources.zip(&trace.steps).all(|(source, (label, to))| is_step(source, *label, to.state))
}
