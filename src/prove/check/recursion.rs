//! What a proof may assume of recursive functions. Nothing gets in unless the solver has confirmed it: that a
//! function terminates, by measures that decrease (Floyd, 1967), and lemmas, by well-founded induction.

use super::Theory;
use super::builder::QueryBuilder;
use crate::base::message::Result;
use crate::base::source::Span;
use crate::data::{Expr, FunctionId, VariableId};
use crate::prove::encode::{Encoded, FunctionLemma, RecursiveFunction, SmtValue};
use crate::prove::expr::state_read;
use crate::prove::smt::{Effort, Query, Reply, Smt, SmtSolver};

/// It holds for all parameters that meet `where` and the assumptions. More assumptions keep it true.
#[derive(Clone, Debug, Default)]
pub struct Recursion {
    functions: Vec<RecursiveFunction>,
    lemmas: Vec<FunctionLemma>,
    scripts: Vec<String>,
}

impl Recursion {
    /// The functions that terminate on all values of the types of their inputs.
    pub fn functions(&self) -> &[RecursiveFunction] {
        &self.functions
    }

    pub fn lemmas(&self) -> &[FunctionLemma] {
        &self.lemmas
    }

    /// The queries that the solver has refuted for this, in SMT-LIB.
    pub fn scripts(&self) -> &[String] {
        &self.scripts
    }

    pub fn terminates(&self, function: FunctionId) -> bool {
        self.functions.iter().any(|own| own.id == function)
    }

    fn confirm(&mut self, negation: Encoded<Query>, effort: Effort, solver: &mut SmtSolver) -> Result<bool> {
        let Ok(query) = negation else { return Ok(false) };
        let is_refuted = matches!(solver.check(&query, effort)?, Reply::Refuted(_));
        self.scripts.extend((is_refuted && !query.is_trivial()).then(|| solver.script(&query)));
        Ok(is_refuted)
    }
}

impl Theory {
    /// Admits `id` if each of its recursive calls decreases `measures`, and says whether that is so.
    pub fn admit_function(
        &mut self,
        id: FunctionId,
        measures: &[Expr],
        solver: &mut SmtSolver,
    ) -> Result<bool> {
        let declared = self.model.definitions.function(id);
        let inputs = [declared.parameters.clone(), self.state_read_by(&declared.body)].concat();
        // Without measures, its calls are opaque but get no axioms.
        let function = RecursiveFunction { id, inputs, measures: None };
        self.recursion.functions.push(function.clone());
        let negation = self.call_that_does_not_decrease(&function, measures);
        self.recursion.functions.pop();
        let terminates = self.recursion.confirm(negation, Effort::Medium, solver)?;
        let admitted = RecursiveFunction { measures: Some(measures.to_vec()), ..function };
        self.recursion.functions.extend(terminates.then_some(admitted));
        Ok(terminates)
    }

    /// Admits `lemma` if it follows by induction along the recursion of `call`, and says whether it does.
    pub fn admit_lemma(
        &mut self,
        lemma: &FunctionLemma,
        call: &Expr,
        effort: Effort,
        solver: &mut SmtSolver,
    ) -> Result<bool> {
        let negation = self.least_failure(lemma, call);
        let holds = self.recursion.confirm(negation, effort, solver)?;
        self.recursion.lemmas.extend(holds.then(|| lemma.clone()));
        Ok(holds)
    }

    /// The state variables that `expr` or its functions read.
    pub fn state_read_by(&self, expr: &Expr) -> Vec<VariableId> {
        state_read(&self.model, expr).into_iter().map(|at| self.model.state[at].variable).collect()
    }

    /// A query that declares `variables`, and their values.
    pub fn builder_over(&self, variables: &[VariableId]) -> Encoded<(QueryBuilder<'_>, Vec<SmtValue>)> {
        let mut builder = self.builder()?;
        let values = variables.iter().map(|&variable| builder.encoder.declare(variable, Span::default()));
        let values = values.collect::<Encoded<_>>()?;
        Ok((builder, values))
    }

    fn call_that_does_not_decrease(&self, function: &RecursiveFunction, measures: &[Expr]) -> Encoded<Query> {
        let (mut builder, inputs) = self.builder_over(&function.inputs)?;
        let mut failures = Vec::new();
        for site in builder.encoder.recursive_calls(function, &inputs)? {
            let decreases = builder.encoder.decreases(measures, &function.inputs, [&site.inputs, &inputs])?;
            failures.push(site.reached.implies(&decreases).closed().not());
        }
        builder.query.assertions.push(Smt::any(failures));
        Ok(builder.finish())
    }

    fn least_failure(&self, lemma: &FunctionLemma, call: &Expr) -> Encoded<Query> {
        let (mut builder, values) = self.builder_over(&lemma.variables)?;
        builder.query.assertions.push(builder.encoder.lemma_at(lemma, &values)?.not());
        builder.encoder.assume_smaller(lemma, &values, call)?;
        Ok(builder.finish())
    }
}
