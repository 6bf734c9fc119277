//! Holds what the product says of a case against the naive evaluator.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use evaluator::diagnostic::{Diagnostic, Ending, Trace};
use evaluator::lts::{LabelId, StateId};
use evaluator::{
    CheckOptions, Error, Explain, Explicit, Limits, Lts, Outcome, ParseOptions, Property, ReadOptions,
    Strategy, Verdict, check,
};

use crate::case::Case;
use crate::model::Model;
use crate::naive::{self, Truth};
use crate::print::CONSTANT;
use crate::syntax::Formula;

pub const STRATEGIES: [Strategy; 7] = [
    Strategy::Auto,
    Strategy::DepthFirst,
    Strategy::BreadthFirst,
    Strategy::Bulk,
    Strategy::A1,
    Strategy::A2,
    Strategy::Acyclic,
];

/// Far more than any case needs: it turns a search that never ends into a fault with a seed.
const PATIENCE: Duration = Duration::from_secs(20);

/// What the product got wrong.
pub struct CaseError {
    /// Stays the same while the case is shrunk.
    pub kind: &'static str,
    pub detail: String,
}

impl CaseError {
    fn new(kind: &'static str, detail: impl ToString) -> Self {
        Self { kind, detail: detail.to_string() }
    }
}

fn ensure(holds: bool, kind: &'static str, detail: impl FnOnce() -> String) -> Result<(), CaseError> {
    if holds { Ok(()) } else { Err(CaseError::new(kind, detail())) }
}

pub fn parse(case: &Case) -> evaluator::Result<Property> {
    let constants = vec![(CONSTANT.0.to_owned(), CONSTANT.1.to_owned())];
    Property::parse("case.mcl", &case.text, &ParseOptions { constants, ..Default::default() })
}

/// Checks `case` with every strategy.
pub fn judge(case: &Case) -> Result<(), CaseError> {
    catch_unwind(AssertUnwindSafe(|| {
        let property = parse(case).map_err(|error| CaseError::new("the formula is refused", error))?;
        let lts = Explicit::parse("case.aut", &case.model.to_string(), &ReadOptions::default())
            .map_err(|error| CaseError::new("the model is refused", error))?;
        let trial = Trial { case, lts: &lts, expected: naive::verdict(&case.model, &case.formula) };
        STRATEGIES.into_iter().try_for_each(|strategy| {
            trial
                .run(&property, strategy)
                .map_err(|fault| CaseError::new(fault.kind, format!("{strategy:?}: {}", fault.detail)))
        })
    }))
    .unwrap_or_else(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(CaseError::new("a panic", text.unwrap_or_default()))
    })
}

/// A transition as the model's file has it.
type Edge<'a> = (usize, &'a str, usize);

pub struct Trial<'a> {
    pub case: &'a Case,
    pub lts: &'a dyn Lts,
    pub expected: Truth,
}

impl Trial<'_> {
    fn run(&self, property: &Property, strategy: Strategy) -> Result<(), CaseError> {
        let limits = Limits { deadline: Some(Instant::now() + PATIENCE), ..Limits::default() };
        let options = CheckOptions { strategy, explain: Explain::Always, limits, ..Default::default() };
        let outcome = match check(self.lts, property, &options) {
            Ok(outcome) => outcome,
            Err(Error::Input(message)) if strategy == Strategy::Acyclic && message.title.contains("cycl") => {
                let may_cycle = !self.case.model.is_acyclic() || !self.case.formula.is_guarded();
                return ensure(may_cycle, "a cycle is found where there is none", || message.to_string());
            }
            Err(error) => return Err(CaseError::new("the check ends in an error", error)),
        };
        self.judge_outcome(outcome, strategy == Strategy::Auto)
    }

    pub fn judge_outcome(&self, outcome: Outcome, promises_shortest: bool) -> Result<(), CaseError> {
        let verdict = match &outcome.verdict {
            Verdict::True => Some(true),
            Verdict::False => Some(false),
            Verdict::Undefined { .. } => None,
            Verdict::Unknown { stop, .. } => return Err(CaseError::new("there is no verdict", stop)),
        };
        ensure(verdict == self.expected, "the verdict is wrong", || {
            format!("{verdict:?}, not {:?}", self.expected)
        })?;
        if let Verdict::Undefined { trace, .. } = &outcome.verdict {
            return trace.as_ref().map_or(Ok(()), |trace| self.judge_trace(trace, &self.model_edges()));
        }
        let diagnostic = outcome.diagnostic.ok_or_else(|| CaseError::new("there is no diagnostic", ""))?;
        self.judge_diagnostic(&diagnostic)?;
        if promises_shortest { self.judge_length(&diagnostic.trace) } else { Ok(()) }
    }

    fn model_edges(&self) -> Vec<Edge<'_>> {
        self.case
            .model
            .transitions
            .iter()
            .map(|(from, label, to)| (*from, label.text.as_str(), *to))
            .collect()
    }

    fn state(&self, state: StateId) -> usize {
        self.lts.show_state(state).parse().expect("a state's number")
    }

    fn edge(&self, (source, label, target): (StateId, LabelId, StateId)) -> Edge<'_> {
        (self.state(source), self.lts.labels().get(label).text(), self.state(target))
    }

    fn judge_diagnostic(&self, diagnostic: &Diagnostic) -> Result<(), CaseError> {
        let listed: Vec<_> = diagnostic.transitions.iter().map(|&transition| self.edge(transition)).collect();
        let shown = || format!("{listed:?}");
        let copies =
            |edges: &[Edge<'_>], edge: &Edge<'_>| edges.iter().filter(|&other| other == edge).count();
        let model = self.model_edges();
        let is_part = listed.iter().all(|edge| copies(&listed, edge) <= copies(&model, edge));
        ensure(is_part, "the diagnostic has a transition more often than the model", shown)?;
        let mut part: Model = self.case.model.clone();
        part.transitions.retain(|(from, label, to)| listed.contains(&(*from, label.text.as_str(), *to)));
        ensure(
            naive::verdict(&part, &self.case.formula) == self.expected,
            "the diagnostic has another verdict",
            shown,
        )?;
        self.judge_trace(&diagnostic.trace, &listed)
    }

    /// The trace must be a path of `edges` from the initial state, and end as it claims to.
    fn judge_trace(&self, trace: &Trace, edges: &[Edge<'_>]) -> Result<(), CaseError> {
        let points: Vec<_> = [trace.start].into_iter().chain(trace.steps.iter().map(|step| step.1)).collect();
        let steps = points.iter().zip(&trace.steps);
        let path: Vec<_> =
            steps.map(|(from, &(label, to))| self.edge((from.state, label, to.state))).collect();
        let shown = || format!("{path:?}, {:?}", trace.ending);
        let is_path = self.state(trace.start.state) == self.case.model.initial
            && path.iter().all(|edge| edges.contains(edge));
        ensure(is_path, "the trace is no path of the evidence", shown)?;
        let has_values = points.iter().all(|point| (point.valuation as usize) < trace.valuations.len());
        ensure(has_values, "the trace lacks a valuation", shown)?;
        let last = self.state(points[path.len()].state);
        match trace.ending {
            Ending::Loop { from } => {
                ensure(path.get(from).is_some_and(|edge| edge.0 == last), "the loop is open", shown)
            }
            Ending::Deadlock => ensure(
                self.model_edges().iter().all(|edge| edge.0 != last),
                "the deadlock has a successor",
                shown,
            ),
            Ending::Settled | Ending::Tree { .. } => Ok(()),
        }
    }

    fn judge_length(&self, trace: &Trace) -> Result<(), CaseError> {
        let Formula::Modal(modality, _) = &self.case.formula else { return Ok(()) };
        let shortest =
            naive::shortest_match(&self.case.model, modality).filter(|_| self.case.formula.is_reachability());
        ensure(
            shortest.is_none_or(|steps| steps == trace.steps.len()),
            "the trace is not the shortest",
            || format!("{} steps, not {shortest:?}", trace.steps.len()),
        )
    }
}
