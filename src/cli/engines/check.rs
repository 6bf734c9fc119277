//! The main engine: the properties of one model, which is loaded once, are checked side by side.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use evaluator::text::counted;
use evaluator::{CheckOptions, Claim, Error, Explain, Lts, Message, Property, Result, Stop, Verdict};

use super::{Assignment, Context, Engine};
use crate::cli::answer::{Answer, Finding};
use crate::cli::arguments::Solving;
use crate::cli::inputs::PropertySource;
use crate::cli::job::Job;
use crate::cli::process::Unit;

/// A job whose property is sound.
pub struct Task {
    pub index: usize,
    pub property: Property,
    pub warnings: Vec<Message>,
}

/// Loads the model that `tasks` share, checks them, and returns it.
pub fn check_on_one_model(context: Context<'_>, tasks: &[Task]) -> Option<Box<dyn Lts>> {
    let Context { session, report, .. } = context;
    let timeouts: Option<Vec<_>> = tasks.iter().map(|task| report.jobs[task.index].timeout).collect();
    let limits = context.limits(timeouts.and_then(|timeouts| timeouts.into_iter().max()));
    let (first, start) = (&report.jobs[tasks[0].index], Instant::now());
    match first.model.open(session, limits) {
        Ok(model) => {
            report.loaded(first, &*model, start.elapsed());
            let checker = Checker { context, model: &*model };
            checker.check_side_by_side(checker.check_claims_together(tasks));
            Some(model)
        }
        Err(error) => {
            for task in tasks {
                report.record(task.index, Answer::new(error.clone().into(), task.warnings.clone()));
            }
            None
        }
    }
}

struct Checker<'a> {
    context: Context<'a>,
    model: &'a dyn Lts,
}

impl Checker<'_> {
    /// Tries in one search all that an automaton claims, and then its invariants alone, which come first.
    /// Gives the tasks that this leaves open.
    fn check_claims_together<'t>(&self, tasks: &'t [Task]) -> &'t [Task] {
        let Context { session, report, .. } = self.context;
        let claim = |task| match (self.job(task).explain, &self.job(task).property.source) {
            // A witness is about one claim.
            (Explain::Failures | Explain::Never, &PropertySource::Claim(claim, _)) => Some(claim),
            _ => None,
        };
        let claims: Vec<Claim> = tasks.iter().map_while(claim).collect();
        let Some(instance) = self.model.instance() else { return tasks };
        for count in (2..=claims.len()).rev().take(2) {
            session.begin("checking the invariants", Unit::Variables);
            let together = Property::of_claims(instance, &claims[..count]);
            let answer = self.answer(&tasks[0], &together, Explain::Never);
            if let finding @ (Finding::Verdict(true) | Finding::Unknown { .. }) = answer.finding.clone() {
                report.record(tasks[0].index, answer);
                for task in &tasks[1..count] {
                    report.record(task.index, Answer::new(finding.clone(), task.warnings.clone()));
                }
                return &tasks[count..];
            }
        }
        tasks
    }

    fn check_side_by_side(&self, tasks: &[Task]) {
        let Context { session, report, .. } = self.context;
        let what = if let [task] = tasks {
            self.job(task).name.clone()
        } else {
            counted(tasks.len() as u64, "formula")
        };
        session.begin(&format!("checking {what}"), Unit::Variables);
        let alone = |task: &Task| report.record(task.index, self.check(task));
        if tasks.len() == 1 || rayon::current_num_threads() == 1 {
            return tasks.iter().for_each(alone);
        }
        // Each thread takes the next task when it is free. With a parallel iterator, a thread that
        // waits inside one check could steal another, and the first would wait for the second.
        let (next, crowded_out) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        rayon::broadcast(|_| {
            while let Some(task) = tasks.get(next.fetch_add(1, Relaxed)) {
                let answer = self.check(task);
                match answer.finding {
                    Finding::Unknown { stop: Stop::Memory, .. } => {
                        crowded_out.lock().unwrap().push((task, answer))
                    }
                    _ => report.record(task.index, answer),
                }
            }
        });
        // Memory is shared, so the limit may have stopped a check for another's greed.
        for (task, first_answer) in crowded_out.into_inner().unwrap() {
            match session.limits.poll(0) {
                Err(Stop::Time) => report.record(task.index, first_answer),
                _ => alone(task),
            }
        }
    }

    fn check(&self, task: &Task) -> Answer {
        self.answer(task, &task.property, self.job(task).explain)
    }

    fn answer(&self, task: &Task, property: &Property, explain: Explain) -> Answer {
        self.context.answer(task.index, task.warnings.clone(), |assignment, answer| {
            decide(assignment, self.model, property, explain, answer)
        })
    }

    fn job(&self, task: &Task) -> &Job {
        &self.context.report.jobs[task.index]
    }
}

fn decide(
    assignment: &Assignment<'_>,
    model: &dyn Lts,
    property: &Property,
    explain: Explain,
    answer: &mut Answer,
) -> Result<Finding> {
    let Engine::Check(Solving { stats, algorithm, epsilon }) = assignment.job.engine else {
        unreachable!("the other engines have no tasks")
    };
    let (strategy, limits) = (algorithm.into(), assignment.limits.clone());
    let options = CheckOptions { strategy, explain, limits, epsilon: epsilon.unwrap_or_default() };
    let outcome = evaluator::check(model, property, &options)?;
    answer.statistics = stats.then_some(outcome.statistics);
    assignment.warn(model.warnings().iter().cloned().chain(outcome.warnings), answer)?;
    let verdict = match outcome.verdict {
        Verdict::True => true,
        Verdict::False => false,
        Verdict::Unknown { stop, growing } => return Ok(Finding::Unknown { stop, growing }),
        Verdict::Undefined { error, trace } => {
            answer.evidence = trace.and_then(|trace| assignment.context.report.evidence(&trace, model, None));
            return Err(Error::Input(error));
        }
    };
    answer.probabilities =
        outcome.probabilities.into_iter().map(|found| (model.show_state(found.state), found)).collect();
    if let Some(diagnostic) = outcome.diagnostic {
        assignment.explain(verdict, &diagnostic, model, answer)?;
    }
    Ok(Finding::Verdict(verdict))
}
