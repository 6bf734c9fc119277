//! The pipeline from a property and a model to a verdict.

use crate::diagnostic::{Diagnostic, Evidence, Projection, Trace, validate};
use crate::hmlr::{self, Blocks, Notation, System};
use crate::limits::{Limits, Stop};
use crate::lts::{Lts, StateId, ambiguous_internal};
use crate::mcl::Property;
use crate::message::{Error, Location, Message, Result};
use crate::pbes::{Pbes, Product, Reading};
use crate::slips;
use crate::solve::probability::Epsilon;
use crate::solve::{BlockStatistics, Solver, Strategy, Vertex};

/// Which verdicts come with a [`Diagnostic`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Explain {
    Never,
    #[default]
    Failures,
    Always,
}

/// How to check.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    pub strategy: Strategy,
    pub explain: Explain,
    pub limits: Limits,
    /// The tolerance of the comparisons in `prob`.
    pub epsilon: Epsilon,
}

/// Whether a property holds.
#[derive(Clone, Debug)]
pub enum Verdict {
    True,
    False,
    /// A limit came first.
    Unknown {
        stop: Stop,
        /// The parameter that took ever new values, if one did, as a message at its place.
        growing: Option<Box<Message>>,
    },
    /// The verdict hangs on an operation that fails, such as `c - 1` when `c` is 0.
    Undefined {
        error: Box<Message>,
        /// A path to where it fails.
        trace: Option<Box<Trace>>,
    },
}

/// The answer to [`check`].
#[derive(Clone, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// As [`CheckOptions::explain`] asks, unless a limit came between the verdict and its evidence.
    pub diagnostic: Option<Diagnostic>,
    /// What is doubtful about the property on this model.
    pub warnings: Vec<Message>,
    pub statistics: Vec<BlockStatistics>,
    /// The values of `prob ... ?` that the verdict needed, in the order in which they were found.
    pub probabilities: Vec<Probability>,
}

/// The value of a `prob` with `?` in one state.
#[derive(Clone, Debug)]
pub struct Probability {
    /// It is 0 or 1 only if it is exactly that.
    pub value: f64,
    pub state: StateId,
    pub place: Location,
}

/// Checks `property` in the initial states of `model`, on the current rayon pool.
pub fn check(model: &dyn Lts, property: &Property, options: &CheckOptions) -> Result<Outcome> {
    let scope = &property.scope;
    if !scope.constants.is_empty() && !model.instance().is_some_and(|instance| instance.has_scope(scope)) {
        let error =
            Message::error("the property was read in the scope of another model, or another instance");
        return Err(error.help("parse it again, with the scope of this one").into());
    }
    if let Some(span) = property.relies_on_internal.filter(|_| model.labels().internal_is_ambiguous()) {
        return Err(ambiguous_internal().at(property.scope.sources.locate(span)).into());
    }
    let pbes = Pbes::new(System::new(&property.formula, &property.scope));
    let new_pass = |reading| Pass::new(&pbes, model, property, options, reading);
    let (mut pessimistic, mut optimistic) = (new_pass(Reading::Pessimistic), new_pass(Reading::Optimistic));
    let mut outcome = Outcome {
        verdict: Verdict::True,
        diagnostic: None,
        warnings: Vec::new(),
        statistics: Vec::new(),
        probabilities: Vec::new(),
    };
    match decide(&mut pessimistic, &mut optimistic, &mut outcome) {
        Ok(()) => {}
        Err(Error::Stopped(stop)) => {
            let passes = [&optimistic, &pessimistic].into_iter();
            let growing =
                passes.filter_map(|pass| pass.solver.graph().growing_parameter(&property.scope.sources));
            outcome.verdict = Verdict::Unknown { stop, growing: growing.map(Box::new).next() };
        }
        Err(error) => return Err(error),
    }
    outcome.statistics = pessimistic.solver.statistics();
    for (total, more) in outcome.statistics.iter_mut().zip(optimistic.solver.statistics()) {
        total.variables += more.variables;
        total.time += more.time;
    }
    pessimistic.report_probabilities(&mut outcome);
    drop((pessimistic, optimistic));
    warn_of_slips(model, property, &pbes, options, &mut outcome);
    Ok(outcome)
}

/// Adds the warnings. A limit or an error that this meets does not touch the verdict.
fn warn_of_slips(
    model: &dyn Lts,
    property: &Property,
    pbes: &Pbes,
    options: &CheckOptions,
    outcome: &mut Outcome,
) {
    /// The states of a generated model that may be explored to see all its labels, beyond as many
    /// as the check had variables.
    const EFFORT: usize = 20_000;
    let effort = EFFORT + outcome.statistics.iter().map(|block| block.variables as usize).sum::<usize>();
    let mistyped =
        slips::mistyped_actions(&pbes.system.actions, &property.scope, model, effort, &options.limits);
    outcome.warnings.extend(mistyped.unwrap_or_default());
    if matches!(outcome.verdict, Verdict::True) {
        let absent = slips::absent_triggers(property, |probe| {
            let pbes = Pbes::new(System::new(probe, &property.scope));
            let mut pass = Pass::new(&pbes, model, property, options, Reading::Pessimistic);
            Ok(pass.first_failure(&model.initial_states()?)?.is_none())
        });
        outcome.warnings.extend(absent.unwrap_or_default());
    }
}

/// Fills in the verdict and its evidence.
///
/// What holds when every failing operation counts as false holds for sure, and so does not what
/// fails when they count as true. The second pass is needed only if the first met one.
fn decide<'a>(pessimistic: &mut Pass<'a>, optimistic: &mut Pass<'a>, outcome: &mut Outcome) -> Result<()> {
    let states = pessimistic.solver.graph().model().initial_states()?;
    let Some(doubtful) = pessimistic.first_failure(&states)? else {
        return states.first().map_or(Ok(()), |&state| pessimistic.conclude(state, true, outcome));
    };
    if pessimistic.solver.graph().any_fault().is_none() {
        pessimistic.conclude(doubtful, false, outcome)?;
    }
    // The search for short evidence looks further than the solver did, and may have met one too.
    let Some(met) = pessimistic.solver.graph().any_fault() else { return Ok(()) };
    outcome.diagnostic = None;
    if let Some(state) = optimistic.first_failure(&states)? {
        return optimistic.conclude(state, false, outcome);
    }
    // The two pieces of evidence contradict each other, so one of them rests on a failure.
    let mut found = pessimistic.explain(doubtful, false, |projection| projection.fault())?;
    if found.is_none() {
        found = optimistic.explain(doubtful, true, |projection| projection.fault())?;
    }
    let (fault, trace) = found.map_or((met, None), |(fault, trace)| (fault, Some(Box::new(trace))));
    let error = Message::error(fault.kind.to_string())
        .at(pessimistic.property.scope.sources.locate(fault.span))
        .help("the verdict depends on this operation; guard it with a condition, as in `(c > 0) and (c - 1 < n)`");
    outcome.verdict = Verdict::Undefined { error: Box::new(error), trace };
    Ok(())
}

/// The resolution of a property under one reading of failing operations.
struct Pass<'a> {
    solver: Solver<Product<'a>>,
    reading: Reading,
    property: &'a Property,
    options: &'a CheckOptions,
}

impl<'a> Pass<'a> {
    fn new(
        pbes: &'a Pbes,
        model: &'a dyn Lts,
        property: &'a Property,
        options: &'a CheckOptions,
        reading: Reading,
    ) -> Self {
        let product = Product::new(pbes, model, options.epsilon, &options.limits);
        Self { solver: Solver::new(product, options.strategy, &options.limits), reading, property, options }
    }

    fn root(&mut self, state: StateId) -> Vertex {
        Vertex { node: self.solver.graph_mut().root(self.reading), state }
    }

    fn first_failure(&mut self, states: &[StateId]) -> Result<Option<StateId>> {
        let root = self.solver.graph_mut().root(self.reading);
        self.solver.first_failure(root, states)
    }

    /// Records that the property has `value` in `state`, with the evidence if that is wanted.
    fn conclude(&mut self, state: StateId, value: bool, outcome: &mut Outcome) -> Result<()> {
        outcome.verdict = if value { Verdict::True } else { Verdict::False };
        if self.options.explain == Explain::Never || (self.options.explain == Explain::Failures && value) {
            return Ok(());
        }
        match self.explain(state, value, |projection| projection.diagnostic()) {
            Ok(diagnostic) => outcome.diagnostic = Some(diagnostic),
            Err(Error::Stopped(stop)) => {
                let title = format!("the verdict stands, but its evidence is missing: {stop}");
                outcome.warnings.push(Message::warning("no-evidence", title));
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Records the probabilities that the user asks for, and what is doubtful about them.
    fn report_probabilities(&self, outcome: &mut Outcome) {
        /// Under a modality, there may be one for each of millions of states.
        const MOST: usize = 1000;
        let (product, printed) = (self.solver.graph(), self.solver.printed());
        let probability = |&(Vertex { node, state }, value): &(Vertex, f64)| {
            let place = self.property.scope.sources.locate(product.span(node).expect("a `prob` has a place"));
            Probability { value, state, place }
        };
        outcome.probabilities = printed.iter().take(MOST).map(probability).collect();
        if let Some(next) = printed.get(MOST) {
            let title = format!("only the first {MOST} of {} probabilities are given", printed.len());
            let warning = Message::warning("many-probabilities", title).at(probability(next).place);
            outcome
                .warnings
                .push(warning.help("remove the `?`: a counterexample shows its probability anyway"));
        }
        outcome.warnings.extend(product.deadlock_warning());
    }

    /// Extracts the evidence that the property has `value` in `state`, checks it, and reads it.
    fn explain<T>(
        &mut self,
        state: StateId,
        value: bool,
        read: impl FnOnce(&Projection<'_>) -> Result<T>,
    ) -> Result<T> {
        let (root, limits) = (self.root(state), &self.options.limits);
        let evidence = Evidence::extract(&mut self.solver, root, value)?;
        validate(self.solver.graph_mut(), &evidence, root, value, limits)?;
        read(&Projection {
            evidence: &evidence,
            product: self.solver.graph(),
            sources: &self.property.scope.sources,
            limits,
        })
    }
}

/// A form that a property takes on its way to the solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Hmlr,
    Pbes,
}

/// The text of `property` at `stage`.
pub fn emit(property: &Property, stage: Stage) -> Result<String> {
    let system = System::new(&property.formula, &property.scope);
    Ok(match stage {
        Stage::Hmlr => hmlr::print(&system, &Blocks::new(&system), Notation::Modal),
        Stage::Pbes => Pbes::new(system).print(),
    })
}
