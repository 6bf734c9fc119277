//! From syntax trees to typed formulas: scopes, types, monotonicity, and the derived forms.

mod action;
mod branches;
mod declarations;
mod names;
mod regular;
mod repetition;
mod state;
mod temporal;

use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::HashMap;

use super::formula::{FixpointId, Formula};
use super::macros::Expansion;
use super::syntax::State;
use super::{ParseOptions, Syntax};
use crate::data::syntax::{Mistake, Name};
use crate::data::typing::Overloaded;
use crate::data::{Expr, ExprKind, Type, Value, Variable, VariableId};
use crate::regexp::Regexp;
use crate::source::Span;
use names::Names;

/// An error that ends the check. It is an error however far the binders reach.
type Result<T> = std::result::Result<T, Mistake>;

/// What the check of a formula finds besides the typed formula.
#[derive(Default)]
pub(super) struct Findings<'a> {
    pub variables: Vec<Variable>,
    /// The names that nothing in the formula binds.
    pub free: Vec<&'a Name>,
    /// The first error that a binder with a longer body might mend. The check goes on after it.
    pub mistake: Option<Mistake>,
    pub warnings: Vec<Mistake>,
    pub used_constants: BTreeSet<String>,
    /// The first `tau` or weak modality.
    pub internal: Option<Span>,
}

/// Checks a whole property. The formula means nothing if the findings hold a mistake.
pub(super) fn check<'a>(
    formula: &'a State,
    expansion: &'a Expansion,
    options: &'a ParseOptions,
) -> (Result<Formula>, Findings<'a>) {
    let mut checker = Checker {
        expansion,
        syntax: options.syntax,
        constants: options.constants.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect(),
        names: Names::default(),
        fixpoints: Vec::new(),
        regexps: HashMap::new(),
        context: Context::default(),
        findings: Findings::default(),
    };
    (checker.formula(formula), checker.findings)
}

struct Checker<'a> {
    expansion: &'a Expansion,
    syntax: Syntax,
    constants: HashMap<&'a str, &'a str>,
    names: Names<'a>,
    /// Indexed by [`FixpointId`].
    fixpoints: Vec<Binder>,
    regexps: HashMap<&'a str, Regexp>,
    context: Context,
    findings: Findings<'a>,
}

/// What the uses of a fixed-point variable must agree with.
struct Binder {
    parameters: Vec<VariableId>,
    negated: bool,
}

/// What surrounds the subformula being checked.
#[derive(Clone, Default)]
struct Context {
    /// Whether an odd number of negations does.
    negated: bool,
    /// The first fixed point that may be used here, and the construct that bars the earlier ones.
    barrier: Option<(FixpointId, &'static str)>,
    /// Whether the nearest modality is weak.
    weak: bool,
    /// The nearest `loop` in that modality.
    nearest_loop: Option<Rc<Loop>>,
}

/// What `continue` and `exit` give values to.
struct Loop {
    variables: Vec<VariableId>,
    results: Vec<VariableId>,
}

impl<'a> Checker<'a> {
    /// Runs `check` in a context that `change` has adjusted.
    fn within<T>(&mut self, change: impl FnOnce(&mut Context), check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        change(&mut self.context);
        let result = check(self);
        self.context = outer;
        result
    }

    /// Runs `check`, and then forgets the names that it declared.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.names.mark();
        let result = check(self);
        self.names.close(mark);
        result
    }

    fn report(&mut self, mistake: Mistake) {
        self.findings.mistake.get_or_insert(mistake);
    }

    /// The expression with its possible types, or `None` once a mistake is reported.
    fn infer(&mut self, term: &'a State) -> Option<Overloaded> {
        term.for_each_name(&mut |name| {
            if self.names.find(&name.text, Some).is_none() {
                self.findings.free.push(name);
            }
        });
        if self.findings.mistake.is_some() {
            return None;
        }
        Overloaded::infer(term, self).map_err(|mistake| self.report(mistake)).ok()
    }

    /// The expression in the type `ty`, or a placeholder once a mistake is reported.
    fn resolve(&mut self, overloaded: Option<Overloaded>, ty: Type) -> Expr {
        let expr =
            overloaded.and_then(|found| found.resolve(ty).map_err(|mistake| self.report(mistake)).ok());
        expr.unwrap_or_else(|| constant(Value::Bool(false), Span::default()))
    }

    fn expression(&mut self, term: &'a State, ty: Type) -> Expr {
        let overloaded = self.infer(term);
        self.resolve(overloaded, ty)
    }

    /// The new values of `variables`, which `callee` is given at `span`.
    fn arguments(
        &mut self,
        callee: &str,
        variables: &[VariableId],
        terms: &'a [State],
        span: Span,
    ) -> Vec<Expr> {
        if variables.len() != terms.len() && self.findings.mistake.is_none() {
            let declared =
                variables.iter().map(|&id| self.variable(id)).map(|v| format!("{}:{}", v.name, v.ty));
            let help = match declared.collect::<Vec<_>>().join(", ") {
                list if list.is_empty() => format!("write `{callee}` without arguments"),
                list => format!("give a value for each of ({list})"),
            };
            let title = format!(
                "`{callee}` has the wrong number of arguments: {} instead of {}",
                terms.len(),
                variables.len()
            );
            self.report(Mistake::new(span, title).help(help));
        }
        terms.iter().zip(variables).map(|(term, &id)| self.expression(term, self.variable(id).ty)).collect()
    }

    fn variable(&self, id: VariableId) -> &Variable {
        &self.findings.variables[id.index()]
    }
}

fn constant(value: Value, span: Span) -> Expr {
    Expr { kind: ExprKind::Constant(value), span }
}

fn read(variable: VariableId, span: Span) -> Expr {
    Expr { kind: ExprKind::Variable(variable), span }
}
