//! What each name means at the place being checked.

use hashbrown::HashMap;

use super::declared::Global;
use super::{Checker, Result};
use crate::data::syntax::{Mistake, Name, nearest};
use crate::data::typing::{Meaning, Scope};
use crate::data::{Function, Type, Value, VariableId, literal};
use crate::mcl::formula::FixpointId;
use crate::source::Span;

#[derive(Clone, Copy)]
pub(super) enum Entity {
    Data(VariableId),
    Fixpoint(FixpointId),
}

impl Entity {
    pub fn data(self) -> Option<VariableId> {
        if let Self::Data(id) = self { Some(id) } else { None }
    }
}

/// The names in scope.
#[derive(Default)]
pub(super) struct Names<'a> {
    /// In the order of their declarations.
    declared: Vec<&'a str>,
    /// Innermost last. A name that has gone out of scope keeps an empty list.
    meanings: HashMap<&'a str, Vec<Entity>>,
}

/// The start of a scope.
#[derive(Clone, Copy)]
pub(super) struct Mark(usize);

/// The variables that a regular formula makes visible after it, in order.
pub(super) type Exports<'a> = Vec<(&'a str, Entity)>;

impl<'a> Names<'a> {
    pub fn declare(&mut self, name: &'a str, entity: Entity) {
        self.declared.push(name);
        self.meanings.entry(name).or_default().push(entity);
    }

    /// What `select` makes of the innermost meaning of `name` that it accepts.
    pub fn find<T>(&self, name: &str, select: impl FnMut(Entity) -> Option<T>) -> Option<T> {
        self.meanings.get(name)?.iter().rev().copied().find_map(select)
    }

    /// Whether `name` was declared, and is out of scope now.
    pub fn has_gone(&self, name: &str) -> bool {
        self.meanings.get(name).is_some_and(Vec::is_empty)
    }

    pub fn mark(&self) -> Mark {
        Mark(self.declared.len())
    }

    /// Removes the names declared since `mark`, and gives each with its last meaning.
    pub fn close(&mut self, mark: Mark) -> Exports<'a> {
        let mut closed = Exports::new();
        for name in self.declared.drain(mark.0..).rev() {
            closed.extend(self.meanings.get_mut(name).and_then(Vec::pop).map(|entity| (name, entity)));
        }
        closed.sort_by_key(|&(name, _)| name);
        closed.dedup_by_key(|&mut (name, _)| name);
        closed
    }

    pub fn reopen(&mut self, exports: Exports<'a>) {
        exports.into_iter().for_each(|(name, entity)| self.declare(name, entity));
    }
}

impl Checker<'_> {
    /// Whether `name` means something where the formula does not bind it.
    pub(super) fn is_global(&self, name: &Name) -> bool {
        self.constants.contains_key(name.text.as_str()) || self.findings.globals.contains_key(&name.text)
    }

    /// The value that `-D` or a parameter of the model gives to `name`, if a literal can stand for it.
    pub(super) fn constant_named(&mut self, name: &Name) -> Result<Option<Value>> {
        let (scope, given) = (&self.findings.scope, self.constants.get(name.text.as_str()));
        let value = match (self.findings.globals.get(&name.text), given) {
            (Some(&Global::Parameter(id)), _) => {
                let is_literal = !matches!(scope.definitions.base(scope.variable(id).ty), Type::Defined(_));
                scope.constants[id.index()].clone().ok().filter(|_| is_literal)
            }
            (_, None) => None,
            (Some(_), Some(_)) => {
                let title =
                    format!("`{}` is ambiguous: it is both declared and given as a constant", name.text);
                return Err(Mistake::new(name.span, title)
                    .help("`-D` sets only the parameters of a model: remove the constant, or rename it"));
            }
            (None, Some(text)) => Some(literal::argument(text).map_err(|why| {
                let title = format!("the constant `{}` cannot have the value `{text}`: {why}", name.text);
                Mistake::new(name.span, title)
                    .help("give it a number, `true`, `false`, a word, or a text in double quotes")
            })?),
        };
        self.findings.used_constants.extend(given.map(|_| name.text.clone()));
        Ok(value)
    }
}

impl Scope for Checker<'_> {
    fn meaning(&mut self, name: &Name) -> Result<Option<Meaning>> {
        if let Some(id) = self.names.find(&name.text, Entity::data) {
            return Ok(Some(Meaning::Variable(id, self.variable(id).ty)));
        }
        Ok(self.constant_named(name)?.map(Meaning::Constant))
    }

    fn unknown(&self, name: &Name, arguments: usize) -> Mistake {
        let text = name.text.as_str();
        let mistake = |title: String| Mistake::new(name.span, title);
        match self.names.meanings.get(text).map(|meanings| meanings.last()) {
            Some(Some(Entity::Fixpoint(_))) => return self.misplaced(name.span),
            Some(Some(Entity::Data(_))) => {
                return mistake(format!("the variable `{text}` takes no arguments"))
                    .help("remove them, or put an operator before them");
            }
            Some(None) => {
                return mistake(format!("`{text}` is out of scope here"))
                    .help("a variable from a modality reaches only the formula right after it: write `[ R ] (F and G)`")
                    .help("nor does it leave `*`, `?`, `not`, `and`, `or`, or a `|` that binds it on one side only");
            }
            None => {}
        }
        let guess = |known: &str| format!("did you mean `{known}`?");
        let globals = self.findings.globals.keys().map(String::as_str);
        if arguments > 0 {
            let known = Function::called_names().chain(self.names.declared.iter().copied()).chain(globals);
            let advice = self.expansion.macro_advice(text).or_else(|| nearest(text, known).map(guess));
            return mistake(format!("there is no macro, function or fixed point `{text}`"))
                .help(advice.unwrap_or_else(|| {
                    format!("define it before this place: `macro {text} (...) = ... end_macro`")
                }))
                .help_if(self.context.in_offer.then(|| {
                    format!("a label's value `{text} (...)` is matched by the pattern `?{text} (...)`")
                }));
        }
        let known = self.names.declared.iter().chain(self.constants.keys()).copied().chain(globals);
        mistake(format!("`{text}` is not defined"))
            .help_if(nearest(text, known).map(guess).or_else(|| self.expansion.macro_advice(text)))
            .help(format!("declare it, or give it a value with `-D {text}=VALUE`"))
            .help(format!("an enumerated value in a label is the string `\"{text}\"`, and an action is tested by `< {text} > true`"))
    }

    fn misplaced(&self, span: Span) -> Mistake {
        Mistake::new(span, "this is a state formula, but a value is needed here")
            .help("a formula has no value to keep: test it with `if`, or compare formulas with `equ`")
    }
}
