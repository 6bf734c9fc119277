//! The main engine: the properties of one model, which is loaded once, are checked in parallel. Several workers
//! check them one after another.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use evaluator::lts::Declarations;
use evaluator::text::counted;
use evaluator::{CheckOptions, Claim, Error, Explain, Lts, Message, Property, Result, Stop, Verdict};

use super::coverage::Coverage;
use super::{ActiveJob, RunContext};
use crate::cli::answer::{Answer, Finding};
use crate::cli::arguments::SolverOptions;
use crate::cli::inputs::{PropertySource, claims};
use crate::cli::job::{Engine, Job};
use crate::cli::process::{Progress, Unit};
use crate::cli::workers::Workers;

/// A job whose property has been read without error, with its position in the report.
pub struct ParsedJob {
    pub index: usize,
    pub property: Property,
    pub warnings: Vec<Message>,
}

/// Loads the model that `tasks` share, checks them, and returns it.
pub fn check_on_one_model(
    context: RunContext<'_>,
    tasks: &[ParsedJob],
    workers: Workers<'_>,
) -> Option<Box<dyn Lts>> {
    let RunContext { session, report, .. } = context;
    let timeouts: Option<Vec<_>> = tasks.iter().map(|task| report.jobs[task.index].timeout).collect();
    let limits = context.limits(timeouts.and_then(|timeouts| timeouts.into_iter().max()));
    let (first, start) = (&report.jobs[tasks[0].index], Instant::now());
    tasks.iter().for_each(|task| report.start(task.index));
    match workers.agree(first.model.open(session, limits)) {
        Ok(model) if let Engine::Simulate(request) = first.engine => {
            super::simulate::test(context, request, model, tasks);
            None
        }
        Ok(model) => {
            report.loaded(first, &*model, start.elapsed());
            let checker = LoadedModel {
                context,
                model: &*model,
                coverage: Coverage::new(&first.model, &*model, tasks),
            };
            checker.check_in_parallel(checker.check_claims_together(tasks, workers), workers);
            if first.origin.is_none() {
                checker.coverage.tell();
            }
            Some(model)
        }
        Err(error) => {
            for task in tasks {
                let answer = Answer::new(error.clone().into(), task.warnings.clone());
                let progress = matches!(error, Error::Stopped(_)).then(|| session.progress());
                report.record(task.index, Answer { progress, time: start.elapsed(), ..answer });
            }
            None
        }
    }
}

struct LoadedModel<'a> {
    context: RunContext<'a>,
    model: &'a dyn Lts,
    coverage: Coverage<'a>,
}

impl LoadedModel<'_> {
    /// Checks the model's claims in a single search, which is enough if they all hold. If one fails, tries the same
    /// without the last claim, which is the absence of deadlock unless the user has chosen the claims. Returns the
    /// tasks that still need a check of their own.
    fn check_claims_together<'t>(&self, tasks: &'t [ParsedJob], workers: Workers<'_>) -> &'t [ParsedJob] {
        let RunContext { session, report, .. } = self.context;
        let Some(model) = self.model.variables().map(|variables| variables.declarations()) else {
            return tasks;
        };
        // Jobs cannot share a search if each needs a witness, or comes from a suite and may have its own timeout.
        let jobs = tasks.iter().map(|task| self.job(task));
        let claims: Vec<Vec<Claim>> = jobs
            .take_while(|job| job.explain != Explain::Always && job.origin.is_none())
            .map_while(|job| claims::named(job.property.source.invariant()?, model).ok())
            .collect();
        for count in (2..=claims.len()).rev().take(2) {
            session.begin("checking the invariants", Unit::Variables);
            let together = Property::of_claims(model, &claims[..count].concat());
            let answer = self.answer(&tasks[0], &together, Explain::Never, workers);
            if let finding @ (Finding::Verdict(true) | Finding::Unknown { .. }) = answer.finding.clone() {
                let (progress, time) = (answer.progress.clone(), answer.time);
                report.record(tasks[0].index, answer);
                for task in &tasks[1..count] {
                    let shared = Answer::new(finding.clone(), task.warnings.clone());
                    report.record(task.index, Answer { progress: progress.clone(), time, ..shared });
                }
                return &tasks[count..];
            }
        }
        tasks
    }

    fn check_in_parallel(&self, tasks: &[ParsedJob], workers: Workers<'_>) {
        let RunContext { session, report, .. } = self.context;
        let what = if let [task] = tasks {
            self.job(task).name.clone()
        } else {
            counted(tasks.len() as u64, "formula")
        };
        session.begin(&format!("checking {what}"), Unit::Variables);
        let alone = |task: &ParsedJob| report.record(task.index, self.check(task, workers));
        if tasks.len() == 1 || !workers.is_alone() || rayon::current_num_threads() == 1 {
            return tasks.iter().for_each(alone);
        }
        // Each thread takes the next task when it is free. With a parallel iterator, a thread that
        // waits inside one check could steal another, and the first would wait for the second.
        let (next, out_of_memory) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        rayon::broadcast(|_| {
            while let Some(task) = tasks.get(next.fetch_add(1, Relaxed)) {
                let answer = self.check(task, Workers::ALONE);
                match answer.finding {
                    Finding::Unknown { stop: Stop::Memory, .. } => {
                        out_of_memory.lock().unwrap().push((task, answer))
                    }
                    _ => report.record(task.index, answer),
                }
            }
        });
        // Memory is shared, so a check may have been stopped for what another one used. Each is repeated alone.
        for (task, first_answer) in out_of_memory.into_inner().unwrap() {
            match session.limits.poll(0) {
                Err(Stop::Time) => report.record(task.index, first_answer),
                _ => alone(task),
            }
        }
    }

    fn check(&self, task: &ParsedJob, workers: Workers<'_>) -> Answer {
        self.answer(task, &task.property, self.job(task).explain, workers)
    }

    fn answer(
        &self,
        task: &ParsedJob,
        property: &Property,
        explain: Explain,
        workers: Workers<'_>,
    ) -> Answer {
        self.context.answer(task.index, task.warnings.clone(), workers, |active, answer| {
            decide(active, self, property, explain, workers, answer)
        })
    }

    fn job(&self, task: &ParsedJob) -> &Job {
        &self.context.report.jobs[task.index]
    }
}

fn decide(
    active: &ActiveJob<'_>,
    &LoadedModel { model, ref coverage, .. }: &LoadedModel<'_>,
    property: &Property,
    explain: Explain,
    workers: Workers<'_>,
    answer: &mut Answer,
) -> Result<Finding> {
    let Engine::Check(SolverOptions { stats, algorithm: strategy, epsilon }) = active.job.engine else {
        unreachable!("the other engines have no tasks")
    };
    let limits = active.limits.clone();
    // If the job has several claims, a counterexample is needed to tell which of them fails.
    let several = several_claims(active.job, model)?;
    let needed = if several.is_some() && explain == Explain::Never { Explain::Failures } else { explain };
    let reasons = active.context.diagnostics.has_page(active.index);
    let options =
        CheckOptions { strategy, explain: needed, reasons, limits, epsilon: epsilon.unwrap_or_default() };
    let outcome = workers.check(model, property, &options)?;
    answer.loads = workers.loads(model)?;
    let unfired = coverage.record(&outcome, &answer.loads, &active.limits);
    let variables = outcome.statistics.iter().map(|block| block.variables).sum();
    answer.statistics = stats.then_some(outcome.statistics);
    // A worker knows only its own share of these times.
    answer.actions = model
        .variables()
        .filter(|_| stats && workers.is_alone())
        .map(|own| own.action_statistics())
        .unwrap_or_default();
    active.warn(model.warnings().iter().cloned().chain(outcome.warnings).chain(unfired), answer)?;
    // This one depends on the clock, so `--deny-warnings` does not apply to it.
    answer
        .warnings
        .extend(active.job.property.warnings.filter(model.variables().and_then(|own| own.slowness())));
    let verdict = match outcome.verdict {
        Verdict::True => true,
        Verdict::False => false,
        Verdict::Unknown { stop, growing } => {
            answer.progress = Some(Progress { done: variables, ..active.context.session.progress() });
            return Ok(Finding::Unknown { stop, growing });
        }
        Verdict::Undefined { error, trace } => {
            answer.evidence = trace.and_then(|trace| active.context.report.evidence(&trace, model, None));
            return Err(Error::Input(error));
        }
    };
    answer.probabilities =
        outcome.probabilities.into_iter().map(|found| (model.show_state(found.state), found)).collect();
    if let Some(diagnostic) = outcome.diagnostic {
        if let Some(declared) = several.filter(|_| !verdict)
            && let Some(claim) = Claim::refuted_by(&diagnostic.trace, declared)
        {
            answer.note_failure(claim.name(declared), None);
        }
        if explain != Explain::Never {
            active.explain(verdict, &diagnostic, model, answer)?;
        }
    }
    Ok(Finding::Verdict(verdict))
}

/// The declarations of `model`, if `job` is about more than one of its claims. A name that is expected to fail
/// must belong to a single claim. Otherwise the failure of another claim of that name would meet the expectation.
fn several_claims<'a>(job: &Job, model: &'a dyn Lts) -> Result<Option<&'a Declarations>> {
    let Some(model) = model.variables().map(|variables| variables.declarations()) else { return Ok(None) };
    let Some(name) = job.property.source.invariant() else {
        return Ok(matches!(job.property.source, PropertySource::Invariants).then_some(model));
    };
    let names: Vec<_> = claims::named(name, model)?.iter().map(|claim| claim.name(model)).collect();
    if names.len() > 1 && !job.expected {
        let message = Message::error(format!("several components have an invariant `{name}`"));
        return Err(message.help(format!("say which is to fail: `{}`", names.join("` or `"))).into());
    }
    Ok((names.len() > 1).then_some(model))
}
