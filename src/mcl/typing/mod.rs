//! From syntax trees to typed formulas: scopes, types, monotonicity, and the derived forms.

mod action;
mod branches;
mod declarations;
mod declared;
mod names;
mod regular;
mod repetition;
mod state;
mod temporal;

use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::formula::{FixpointId, Formula};
use super::macros::Expansion;
use super::syntax::{Mention, State};
use super::{ParseOptions, Syntax};
use crate::data::notation::Item;
use crate::data::syntax::{Mistake, Name};
use crate::data::typing::Overloaded;
use crate::data::{Binding, Expr, ExprKind, Scope, Type, Value, Variable, VariableId};
use crate::regexp::Regexp;
use crate::source::Span;
use declared::Global;
use names::Names;

/// An error that ends the check. It is an error however far the binders reach.
type Result<T> = std::result::Result<T, Mistake>;

/// What the check of a formula finds besides the typed formula.
#[derive(Default)]
pub(super) struct Findings<'a> {
    /// With the formula's own declarations and variables.
    pub scope: Scope,
    pub globals: HashMap<String, Global>,
    /// The names that nothing in the formula binds.
    pub free: Vec<&'a Name>,
    /// The offsets of the names that `is` might bind.
    pub in_patterns: HashSet<usize>,
    /// The first error that a binder with a longer body might mend. The check goes on after it.
    pub mistake: Option<Mistake>,
    pub warnings: Vec<Mistake>,
    pub used_constants: BTreeSet<String>,
    /// The first `tau` or weak modality.
    pub internal: Option<Span>,
}

/// Adds to `scope` the types and functions that come before a formula. Also gives the constants that they use.
pub(super) fn declare(
    items: impl Iterator<Item = Result<(Item, Vec<Mention>)>>,
    scope: Scope,
    expansion: &Expansion,
    options: &ParseOptions,
) -> Result<(Scope, BTreeSet<String>)> {
    let mut checker = Checker::new(scope, expansion, options);
    let items = items.collect::<Result<Vec<_>>>()?;
    if !items.is_empty() {
        checker.declare_items(&items)?;
    }
    Ok((checker.findings.scope, checker.findings.used_constants))
}

/// Checks a whole property. The formula means nothing if the findings hold a mistake.
pub(super) fn check<'a>(
    formula: &'a State,
    scope: Scope,
    expansion: &'a Expansion,
    options: &'a ParseOptions,
) -> (Result<Formula>, Findings<'a>) {
    let mut checker = Checker::new(scope, expansion, options);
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
    /// The values that the formulas being checked read from the model's state, innermost last.
    observations: Vec<Binding>,
    /// The names whose two meanings have been warned of.
    hidden: HashSet<&'a str>,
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
    /// Whether the expression is an offer.
    in_offer: bool,
    /// The nearest `loop` in that modality.
    nearest_loop: Option<Rc<Loop>>,
}

/// What `continue` and `exit` give values to.
struct Loop {
    variables: Vec<VariableId>,
    results: Vec<VariableId>,
}

impl<'a> Checker<'a> {
    fn new(scope: Scope, expansion: &'a Expansion, options: &'a ParseOptions) -> Self {
        Self {
            expansion,
            syntax: options.syntax,
            constants: options
                .constants
                .iter()
                .map(|(name, value)| (name.as_str(), value.as_str()))
                .collect(),
            names: Names::default(),
            fixpoints: Vec::new(),
            regexps: HashMap::new(),
            context: Context::default(),
            observations: Vec::new(),
            hidden: HashSet::new(),
            findings: Findings { globals: declared::globals(&scope), scope, ..Findings::default() },
        }
    }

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
        term.for_each_name(&mut |name| self.note(name));
        if self.findings.mistake.is_some() {
            return None;
        }
        Overloaded::infer(term, self).map_err(|mistake| self.report(mistake)).ok()
    }

    /// The expression in the type `ty`, or a placeholder once a mistake is reported.
    fn resolve(&mut self, overloaded: Option<Overloaded>, ty: Type) -> Expr {
        let expr =
            overloaded.and_then(|found| found.resolve(ty).map_err(|mistake| self.report(mistake)).ok());
        expr.unwrap_or_else(placeholder)
    }

    /// An expression whose value is kept, or is used in later states.
    fn expression(&mut self, term: &'a State, ty: Type) -> Expr {
        let expr = self.immediate(term, ty);
        self.observed(expr, ty)
    }

    /// An expression that may read the state in which it is evaluated.
    fn immediate(&mut self, term: &'a State, ty: Type) -> Expr {
        if matches!(ty, Type::Defined(_)) || self.uses_declarations(term) {
            return self.declared(term, Some(ty)).map_or_else(placeholder, |(expr, _)| expr);
        }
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
            let declared = variables
                .iter()
                .map(|&id| self.variable(id))
                .map(|v| format!("{}:{}", v.name, self.show(v.ty)));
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
        self.findings.scope.variable(id)
    }

    fn show(&self, ty: Type) -> String {
        self.findings.scope.definitions.show_type(ty)
    }
}

/// What stands for an expression once a mistake is reported.
fn placeholder() -> Expr {
    constant(Value::Bool(false), Span::default())
}

fn constant(value: Value, span: Span) -> Expr {
    Expr { kind: ExprKind::Constant(value), span }
}

fn read(variable: VariableId, span: Span) -> Expr {
    Expr { kind: ExprKind::Variable(variable), span }
}
