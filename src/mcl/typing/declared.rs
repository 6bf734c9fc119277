//! Expressions that use what a model or the formula declares. They are typed by the rules of models.

use hashbrown::{HashMap, HashSet};

use super::expressions::not_a_value;
use super::globals::{Global, globals};
use super::names::Entity;
use super::{Checker, Result};
use crate::data::notation::{Item, Phrase};
use crate::data::parse::{Mention, Role};
use crate::data::syntax::{Mistake, Name, TermKind};
use crate::data::{Expr, Function, Type, TypeId, VariableId, check, literal};
use crate::mcl::syntax::{State, StateForm};

impl<'a> Checker<'a> {
    /// Adds types and functions to the scope. Each comes with the names in its text.
    pub(super) fn declare_items(&mut self, items: &[(Item, Vec<Mention>)]) -> Result<()> {
        let mentions = items.iter().flat_map(|(_, mentions)| mentions);
        let mut names = mentions.filter(|mention| mention.role != Role::Own).map(|mention| &mention.name);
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
                    StateForm::Borrowed(_, mentions) => {
                        binds |= mentions.iter().any(|word| word.role == Role::Pattern)
                    }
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
                Some(ty @ Type::Defined(_)) => Ok((Expr::cast(checker.check(&phrase, ty)?, ty), ty)),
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
                    return Err(not_a_value(term.span));
                };
                for Mention { name, role } in mentions.iter().filter(|mention| mention.role != Role::Own) {
                    self.note(name);
                    self.findings.in_patterns.extend((*role == Role::Pattern).then_some(name.offset));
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
                    let value = self.constant_named(name)?.or_else(|| literal::predefined(&name.text));
                    constants.extend(value.map(|value| (name.text.clone(), value)));
                }
            }
        }
        let scope = &mut self.findings.scope;
        // As literals, the parameters that are numbers fit wider types too.
        let is_variable = |&id: &VariableId| !constants.contains_key(&scope.variable(id).name);
        let parameters: Vec<_> = scope.parameters.iter().copied().filter(is_variable).collect();
        let others: Vec<_> = scope.state.iter().copied().chain(locals).collect();
        let first_new = TypeId::new(scope.definitions.types.len());
        let mut checker = check::Checker::new(&mut scope.definitions, &parameters, &others);
        (checker.numbered_sorts, checker.all_types, checker.constants) = (true, true, constants);
        let result = work(&mut checker)?;
        scope
            .definitions
            .fix_bounds_from(first_new, &scope.constants)
            .map_err(|fault| Mistake::new(fault.span, fault.kind.to_string()))?;
        Ok(result)
    }
}
