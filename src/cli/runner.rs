//! Runs jobs: the properties are parsed first, and then each model is loaded once.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use evaluator::diagnostic::export::counted;
use evaluator::{
    CheckOptions, Claim, Epsilon, Error, Explain, Limits, Lts, Message, Property, Result, Stop, Strategy,
    Verdict,
};
use hashbrown::{HashMap, HashSet};

use super::arguments::Reporting;
use super::engine::{Assignment, Engine};
use super::job::{Answer, Finding, Job, Parsed, PropertyRequest, PropertySource, internal_error};
use super::output::Inputs;
use super::process::{Session, Status, Unit};
use super::report::{DiagnosticFiles, Report, Style};

/// A job whose property is sound.
struct Task {
    index: usize,
    property: Property,
    warnings: Vec<Message>,
}

struct Runner<'a> {
    session: &'a Session,
    report: &'a Report,
    diagnostics: DiagnosticFiles,
    strategy: Strategy,
    epsilon: Epsilon,
}

/// Checks and reports all `jobs`, which come from the file `suite` or from the command line.
pub fn run(
    jobs: Vec<Job>,
    suite: Option<&Path>,
    style: Style,
    reporting: &Reporting,
    session: &Session,
) -> Result<Status> {
    let models: HashSet<_> = jobs.iter().map(|job| &job.model).collect();
    let others = jobs.iter().filter_map(|job| job.property.source.path()).chain(suite);
    let inputs =
        Inputs::new(models.into_iter().flat_map(|model| model.files()).chain(others.map(Path::to_owned)));
    let diagnostics = DiagnosticFiles::prepare(&reporting.diag, &jobs, &inputs)?;
    let report = Arc::new(Report::new(jobs, style, reporting, &inputs, &session.limits)?);
    let reporter = Arc::clone(&report);
    session.on_stop(move |stop| reporter.abandon(stop));

    let runner = Runner {
        session,
        report: &report,
        diagnostics,
        strategy: reporting.algorithm.into(),
        epsilon: reporting.epsilon.unwrap_or_default(),
    };
    let (groups, others) = runner.parse();
    let mut groups = groups.into_iter().peekable();
    while let Some(tasks) = groups.next() {
        let model = runner.check_on_one_model(&tasks);
        if groups.peek().is_none() && others.is_empty() {
            // The process is about to end, which is far quicker than freeing.
            std::mem::forget(model);
        } else {
            drop(model);
            session.reclaim_memory();
        }
    }
    for (index, Parsed { property, warnings }) in others {
        report
            .record(index, runner.answer(warnings, |answer| runner.assignment(index).run(property, answer)));
    }
    Ok(report.finish())
}

impl Runner<'_> {
    /// Reports the properties that are at fault, and groups the other checks by model. The jobs of the
    /// other engines are returned apart, by their positions.
    fn parse(&self) -> (Vec<Vec<Task>>, Vec<(usize, Parsed)>) {
        self.session.begin("reading the properties", Unit::Nothing);
        // The other engines fix no instance.
        let jobs = self.report.jobs.iter();
        let requests: Vec<_> =
            jobs.map(|job| (&job.property, (job.engine == Engine::Check).then_some(&job.model))).collect();
        let (mut groups, mut others) = (Vec::<Vec<Task>>::new(), Vec::new());
        let mut group_of_model = HashMap::new();
        let is_parameter = |position: usize, constant: &_| self.report.jobs[position].model.uses(constant);
        for (index, Parsed { property, warnings }) in
            PropertyRequest::parse_all(&requests, is_parameter).into_iter().enumerate()
        {
            self.report.warn(&warnings);
            match property {
                _ if self.report.jobs[index].engine != Engine::Check => {
                    others.push((index, Parsed { property, warnings }))
                }
                Err(error) => self.report.record(index, Answer::new(error.into(), warnings)),
                Ok(property) => {
                    let group =
                        group_of_model.entry(self.report.jobs[index].model.identity()).or_insert_with(|| {
                            groups.push(Vec::new());
                            groups.len() - 1
                        });
                    groups[*group].push(Task { index, property, warnings });
                }
            }
        }
        (groups, others)
    }

    /// Loads the model that `tasks` share, checks them, and returns it.
    fn check_on_one_model(&self, tasks: &[Task]) -> Option<Box<dyn Lts>> {
        let timeouts: Option<Vec<_>> = tasks.iter().map(|task| self.job(task).timeout).collect();
        let limits = self.limits(timeouts.and_then(|timeouts| timeouts.into_iter().max()));
        let (source, start) = (&self.job(&tasks[0]).model, Instant::now());
        match source.open(self.session, limits) {
            Ok(model) => {
                self.report.loaded(source, &*model, start.elapsed());
                let open = self.check_claims_together(tasks, &*model);
                self.check_side_by_side(open, &*model);
                Some(model)
            }
            Err(error) => {
                for task in tasks {
                    self.report.record(task.index, Answer::new(error.clone().into(), task.warnings.clone()));
                }
                None
            }
        }
    }

    /// Tries in one search all that an automaton claims, and then its invariants alone, which come first.
    /// Gives the tasks that this leaves open.
    fn check_claims_together<'t>(&self, tasks: &'t [Task], model: &dyn Lts) -> &'t [Task] {
        let claim = |task| match self.job(task) {
            // A witness is about one claim.
            Job { explain: Explain::Always, .. } => None,
            job => {
                if let PropertySource::Claim(claim, _) = job.property.source {
                    Some(claim)
                } else {
                    None
                }
            }
        };
        let claims: Vec<Claim> = tasks.iter().map_while(claim).collect();
        let Some(instance) = model.instance() else { return tasks };
        for count in (2..=claims.len()).rev().take(2) {
            self.session.begin("checking the invariants", Unit::Variables);
            let (first, property) = (&tasks[0], Property::of_claims(instance, &claims[..count]));
            let together = Task { index: first.index, property, warnings: first.warnings.clone() };
            let answer = self.answer(together.warnings.clone(), |answer| {
                self.solve(&together, Explain::Never, model, answer)
            });
            if let finding @ (Finding::Verdict(true) | Finding::Unknown { .. }) = answer.finding.clone() {
                self.report.record(first.index, answer);
                for task in &tasks[1..count] {
                    self.report.record(task.index, Answer::new(finding.clone(), task.warnings.clone()));
                }
                return &tasks[count..];
            }
        }
        tasks
    }

    fn check_side_by_side(&self, tasks: &[Task], model: &dyn Lts) {
        let what = if let [task] = tasks {
            self.job(task).name.clone()
        } else {
            counted(tasks.len() as u64, "formula")
        };
        self.session.begin(&format!("checking {what}"), Unit::Variables);
        let alone = |task: &Task| self.report.record(task.index, self.check(task, model));
        if tasks.len() == 1 || rayon::current_num_threads() == 1 {
            return tasks.iter().for_each(alone);
        }
        // Each thread takes the next task when it is free. With a parallel iterator, a thread that
        // waits inside one check could steal another, and the first would wait for the second.
        let (next, crowded_out) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        rayon::broadcast(|_| {
            while let Some(task) = tasks.get(next.fetch_add(1, Relaxed)) {
                let answer = self.check(task, model);
                match answer.finding {
                    Finding::Unknown { stop: Stop::Memory, .. } => {
                        crowded_out.lock().unwrap().push((task, answer))
                    }
                    _ => self.report.record(task.index, answer),
                }
            }
        });
        // Memory is shared, so the limit may have stopped a check for another's greed.
        for (task, first_answer) in crowded_out.into_inner().unwrap() {
            match self.session.limits.poll(0) {
                Err(Stop::Time) => self.report.record(task.index, first_answer),
                _ => alone(task),
            }
        }
    }

    fn check(&self, task: &Task, model: &dyn Lts) -> Answer {
        self.answer(task.warnings.clone(), |answer| self.solve(task, self.job(task).explain, model, answer))
    }

    /// Times `work`, and turns its errors and panics into findings.
    fn answer(&self, warnings: Vec<Message>, work: impl FnOnce(&mut Answer) -> Result<Finding>) -> Answer {
        let start = Instant::now();
        let mut answer = Answer::new(Finding::Verdict(true), warnings);
        let attempt = catch_unwind(AssertUnwindSafe(|| work(&mut answer)));
        answer.finding =
            attempt.unwrap_or_else(|_| Err(internal_error().into())).unwrap_or_else(Finding::from);
        if let Finding::Unknown { stop: Stop::Memory, .. } = answer.finding {
            self.session.reclaim_memory();
        }
        Answer { time: start.elapsed(), ..answer }
    }

    /// Fills in all of `answer` but its finding and its time.
    fn solve(&self, task: &Task, explain: Explain, model: &dyn Lts, answer: &mut Answer) -> Result<Finding> {
        let job = self.job(task);
        let options = CheckOptions {
            strategy: self.strategy,
            epsilon: self.epsilon,
            explain,
            limits: self.limits(job.timeout),
        };
        options.limits.poll(0)?;
        let outcome = evaluator::check(model, &task.property, &options)?;
        answer.statistics = outcome.statistics;
        answer
            .warnings
            .extend(job.property.warnings.filter(model.warnings().iter().cloned().chain(outcome.warnings)));
        job.property.warnings.tolerate(&answer.warnings)?;
        let verdict = match outcome.verdict {
            Verdict::True => true,
            Verdict::False => false,
            Verdict::Unknown { stop, growing } => return Ok(Finding::Unknown { stop, growing }),
            Verdict::Undefined { error, trace } => {
                answer.evidence = trace.and_then(|trace| self.report.evidence(&trace, model, None));
                return Err(Error::Input(error));
            }
        };
        answer.probabilities =
            outcome.probabilities.into_iter().map(|found| (model.show_state(found.state), found)).collect();
        if let Some(diagnostic) = outcome.diagnostic {
            self.assignment(task.index).explain(verdict, &diagnostic, model, answer)?;
        }
        Ok(Finding::Verdict(verdict))
    }

    fn assignment(&self, index: usize) -> Assignment<'_> {
        let (job, Self { session, report, diagnostics, .. }) = (&self.report.jobs[index], self);
        Assignment { index, job, limits: self.limits(job.timeout), session, report, diagnostics }
    }

    fn job(&self, task: &Task) -> &Job {
        &self.report.jobs[task.index]
    }

    /// The limits of the run, and no more than `timeout` from now.
    fn limits(&self, timeout: Option<Duration>) -> Limits {
        let own = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Limits {
            deadline: own.into_iter().chain(self.session.limits.deadline).min(),
            ..self.session.limits.clone()
        }
    }
}
