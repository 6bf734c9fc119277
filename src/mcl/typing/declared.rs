//! Expressions that use what a model or the formula declares. They are typed by the rules of models.

use hashbrown::{HashMap, HashSet};

use super::names::Entity;
use super::{Checker, Result, constant, read};
use crate::automaton::{STACK_BYTES, fix_bounds};
use crate::data::notation::{Item, Phrase};
use crate::data::syntax::{Mistake, Name, TermKind};
use crate::data::typing::Scope as _;
use crate::data::{Binding, Expr, ExprKind, Function, Scope, Type, Value, VariableId, check};
use crate::mcl::bounds::MAX_WARNINGS;
use crate::mcl::parse::PRIVATE_MARK;
use crate::mcl::syntax::{Mention, State, StateForm};
use crate::source::Span;

/// What a name means where no variable of the formula has it.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::mcl) enum Global {
    Parameter(VariableId),
    State,
    Function,
    Constructor,
}

/// The names in `scope`, apart from those of types.
pub(super) fn globals(scope: &Scope) -> HashMap<String, Global> {
    let (definitions, name) = (&scope.definitions, |&id: &VariableId| scope.variable(id).name.clone());
    let constructors = definitions.type_names.iter().flat_map(|&(_, ty)| definitions.constructors(ty));
    (constructors.map(|constructor| (constructor.name.to_string(), Global::Constructor)))
        .chain(definitions.functions.iter().map(|function| (function.name.clone(), Global::Function)))
        .chain(scope.parameters.iter().map(|id| (name(id), Global::Parameter(*id))))
        .chain(scope.state.iter().map(|id| (name(id), Global::State)))
        .collect()
}

impl<'a> Checker<'a> {
    /// Adds types and functions to the scope. Each comes with the words in its text.
    pub(super) fn declare_items(&mut self, items: &[(Item, Vec<Mention>)]) -> Result<()> {
        let mentions = items.iter().flat_map(|(_, mentions)| mentions);
        let mut names = mentions.filter(|mention| !mention.is_declared).map(|mention| &mention.name);
        self.with_declarations(names.clone(), |checker| {
            items.iter().try_for_each(|(item, _)| checker.declare_item(item))
        })?;
        // A constant may now be ambiguous.
        self.findings.globals = globals(&self.findings.scope);
        names.try_for_each(|name| self.constant_named(name).map(drop))
    }

    /// Whether `term` needs more than MCL's own types and functions.
    pub(super) fn uses_declarations(&self, term: &State) -> bool {
        let any = |terms: &[State]| terms.iter().any(|term| self.uses_declarations(term));
        match &term.kind {
            TermKind::Literal(_) => false,
            TermKind::Host(form) => matches!(**form, StateForm::Borrowed(..)),
            TermKind::Of(operand, ty) => matches!(ty, Type::Defined(_)) || self.uses_declarations(operand),
            TermKind::Operator(function, operands) => *function == Function::Append || any(operands),
            TermKind::Name(name, arguments) => {
                let is_added = || Function::added(&name.text).is_some() || name.text == "elements";
                let local = self.names.find(&name.text, Entity::data).filter(|_| arguments.is_empty());
                any(arguments)
                    || match (local, self.findings.globals.get(&name.text)) {
                        (Some(id), _) | (None, Some(&Global::Parameter(id))) => {
                            matches!(self.variable(id).ty, Type::Defined(_))
                        }
                        (None, global) => global.is_some() || (!arguments.is_empty() && is_added()),
                    }
            }
        }
    }

    /// Whether `term` only joins values, of which one may bind a name with `is` for those after it.
    pub(super) fn binds_among_values(&self, term: &State) -> bool {
        let (mut pending, mut binds) = (vec![term], false);
        while let Some(term) = pending.pop() {
            match &term.kind {
                TermKind::Operator(_, operands) => pending.extend(operands),
                TermKind::Host(form) => match &**form {
                    StateForm::Borrowed(_, mentions) => binds |= mentions.iter().any(|word| word.may_bind),
                    _ => return false,
                },
                TermKind::Name(name, arguments) if self.fixpoint_named(name, arguments).is_some() => {
                    return false;
                }
                _ => {}
            }
        }
        binds
    }

    /// The expression and its type, which is `expected` if that is given. `None` once a mistake is reported.
    pub(super) fn declared(&mut self, term: &'a State, expected: Option<Type>) -> Option<(Expr, Type)> {
        let mut names = Vec::new();
        let phrase = self.phrase(term, &mut names);
        if self.findings.mistake.is_some() {
            return None;
        }
        let checked = phrase.and_then(|phrase| {
            self.with_declarations(names.into_iter(), |checker| match expected {
                // A variable holds only the values of its type.
                Some(ty @ Type::Defined(_)) => {
                    let kind = ExprKind::Cast(Box::new(checker.check(&phrase, ty)?), ty);
                    Ok((Expr { kind, span: term.span }, ty))
                }
                Some(ty) => Ok((checker.check(&phrase, ty)?, ty)),
                None => checker.synthesise(&phrase),
            })
        });
        checked.map_err(|mistake| self.report(mistake)).ok()
    }

    /// `term` in the notation of models. Takes note of the names in it, and adds them to `names`.
    fn phrase(&mut self, term: &'a State, names: &mut Vec<&'a Name>) -> Result<Phrase> {
        let mut all = |terms: &'a [State]| {
            // Those after a mistake may still show that a binder reaches further.
            let phrases: Vec<_> = terms.iter().map(|term| self.phrase(term, names)).collect();
            phrases.into_iter().collect::<Result<Vec<_>>>()
        };
        let kind = match &term.kind {
            TermKind::Literal(value) => TermKind::Literal(value.clone()),
            TermKind::Operator(function, operands) => TermKind::Operator(*function, all(operands)?),
            TermKind::Of(operand, ty) => TermKind::Of(Box::new(self.phrase(operand, names)?), *ty),
            TermKind::Name(name, arguments) => {
                let arguments = all(arguments);
                self.note(name);
                if arguments.as_ref().is_ok_and(Vec::is_empty)
                    || !self.findings.globals.contains_key(&name.text)
                {
                    names.push(name);
                }
                TermKind::Name(name.clone(), arguments?)
            }
            TermKind::Host(form) => {
                let StateForm::Borrowed(phrase, mentions) = &**form else {
                    return Err(self.misplaced(term.span));
                };
                for Mention { name, may_bind, .. } in mentions.iter().filter(|mention| !mention.is_declared) {
                    self.note(name);
                    self.findings.in_patterns.extend(may_bind.then_some(name.offset));
                }
                names.extend(mentions.iter().map(|mention| &mention.name));
                return Ok(phrase.clone());
            }
        };
        Ok(Phrase { kind, span: term.span })
    }

    /// Runs `work` where the scope is known, and the variables and constants of the formula among `names`.
    fn with_declarations<'n, T>(
        &mut self,
        names: impl Iterator<Item = &'n Name>,
        work: impl FnOnce(&mut check::Checker<'_>) -> Result<T>,
    ) -> Result<T> {
        let (mut locals, mut constants) = (HashSet::new(), HashMap::new());
        for name in names {
            match self.names.find(&name.text, Entity::data) {
                Some(id) => _ = locals.insert(id),
                None => {
                    let empty = || name.text.eq_ignore_ascii_case("empty").then(|| Value::NatSet([].into()));
                    constants.extend(
                        self.constant_named(name)?.or_else(empty).map(|value| (name.text.clone(), value)),
                    );
                }
            }
        }
        let scope = &mut self.findings.scope;
        // As literals, the parameters that are numbers fit wider types too.
        let is_variable = |&id: &VariableId| !constants.contains_key(&scope.variable(id).name);
        let parameters: Vec<_> = scope.parameters.iter().copied().filter(is_variable).collect();
        let others: Vec<_> = scope.state.iter().copied().chain(locals).collect();
        let mut checker = check::Checker::new(&mut scope.definitions, &parameters, &others);
        (checker.numbered_sorts, checker.all_types, checker.constants) = (true, true, constants);
        let result = stacker::grow(STACK_BYTES, || work(&mut checker))?;
        fix_bounds(&mut scope.definitions, &scope.constants)
            .map_err(|fault| Mistake::new(fault.span, fault.kind.to_string()))?;
        Ok(result)
    }

    /// Takes note of a name that is read: nothing in the formula may bind it, or it may have two meanings.
    pub(super) fn note(&mut self, name: &'a Name) {
        let text = name.text.as_str();
        if self.names.find(text, Some).is_none() {
            return self.findings.free.push(name);
        }
        let what = match self.findings.globals.get(text) {
            Some(Global::Parameter(_)) => "the model's parameter",
            Some(Global::State) => "the model's variable",
            Some(Global::Function) => "the function",
            Some(Global::Constructor) => "the constructor",
            None => return,
        };
        if self.findings.warnings.len() < MAX_WARNINGS && self.hidden.insert(text) {
            let title = format!("`{text}` is the formula's own variable here, and not {what} of that name");
            let warning = Mistake::warning("hidden-name", name.span, title);
            self.findings.warnings.push(warning.help("rename the formula's variable"));
        }
    }

    /// `expr` with the value that it has in the state where the formula around it starts.
    pub(super) fn observed(&mut self, expr: Expr, ty: Type) -> Expr {
        if self.findings.scope.state_read_by(&expr).is_none() {
            return expr;
        }
        let (variable, span) = (self.new_variable(&format!("value{PRIVATE_MARK}"), ty), expr.span);
        self.observations.push(Binding { variable, value: expr });
        read(variable, span)
    }

    /// Runs `check`, and has `bind` put before its result each value that it [observed](Self::observed).
    pub(super) fn observing<T>(
        &mut self,
        check: impl FnOnce(&mut Self) -> Result<T>,
        bind: impl Fn(Binding, T) -> T,
    ) -> Result<T> {
        let outer = self.observations.len();
        let result = check(self)?;
        Ok(self.observations.drain(outer..).rfold(result, |body, binding| bind(binding, body)))
    }

    /// An expression in an action, which lies between two states and so may read neither.
    pub(super) fn stateless(&mut self, expr: Expr) -> Expr {
        if let Some(id) = self.findings.scope.state_read_by(&expr) {
            let name = &self.variable(id).name;
            let mistake =
                Mistake::new(expr.span, format!("an action cannot read the model's variable `{name}`"))
                    .help("it could mean the state before the step, or the one after it")
                    .help("for the one before, name the value first: `let v:T := E in { ... !v } end let`")
                    .help("for the one after, bind the offer with `?v:T`, and test it after the action");
            self.report(mistake);
        }
        expr
    }

    /// The least and the greatest value of a type, if it has finitely many.
    pub(super) fn extremes(&self, ty: Type, span: Span) -> Option<(Expr, Expr)> {
        let definitions = &self.findings.scope.definitions;
        let (low, high) = match definitions.cardinality(ty)?.checked_sub(1) {
            Some(last) => (definitions.nth(ty, 0), definitions.nth(ty, last)),
            None if definitions.base(ty) == Type::Int => (Value::Int(1), Value::Int(0)),
            None => (Value::Nat(1), Value::Nat(0)),
        };
        Some((constant(low, span), constant(high, span)))
    }
}
