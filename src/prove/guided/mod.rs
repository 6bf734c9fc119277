//! The commands of deductive model checking.
//!
//! They help a user to arrive at an invariant. Whatever they conclude, that invariant is checked afresh.

mod algebra;
mod goals;
mod pattern;
mod successors;
mod syntax;
mod tactics;

use super::Options;
use super::build::{self, variable};
use super::conclude::{Attempt, Conclusion};
use super::explain::{OPEN, Open};
use super::obligation::{Claim, Theory, Witness};
use super::smt::Solver;
use crate::automaton::Model;
use crate::data::{Expr, Function, Shape, Type, VariableId};
use crate::source::Span;
use crate::{Error, Message, Result};
use goals::{Goal, Invariant, Target};
use pattern::{Pattern, Substitution, in_state, is_parameter, reads_state};
use syntax::Command;

/// The name by which a command refers to the invariant that was last checked or generated.
const CURRENT: &str = "inductive";

/// A proof in progress, of all the invariants of a model.
pub struct Proof {
    theory: Theory,
    solver: Solver,
    options: Options,
    /// For each parameter, the value that the options give it.
    fixed: Vec<Option<Expr>>,
    /// The variables that `var` and `va` declared.
    declared: Vec<VariableId>,
    /// Variables that stand for a named pattern or claim.
    names: Substitution,
    lemmas: Vec<Claim>,
    invariants: Vec<Invariant>,
    /// Goal `n` is at position `n - 1`.
    goals: Vec<Goal>,
    /// The command at which the proof section stopped.
    stuck: Option<Message>,
    /// What the present command has to say.
    remarks: Vec<String>,
}

/// Why a command was not carried out.
enum Refusal {
    Error(Error),
    /// It is well written, and might apply if the model were right.
    Inapplicable(Box<Message>),
}

impl<E: Into<Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

type Outcome<T = ()> = Result<T, Refusal>;

impl Proof {
    /// Starts a proof, without the commands of the model's own [section](Self::follow_section).
    pub fn new(model: Model, options: &Options) -> Result<Self> {
        super::smt::solver_version(&options.solver)?;
        let mut proof = Self {
            fixed: vec![None; model.parameters.len()],
            theory: Theory { model, assumptions: Vec::new(), witnesses: Vec::new() },
            solver: Solver::new(&options.solver, &options.limits),
            options: options.clone(),
            declared: Vec::new(),
            names: Vec::new(),
            lemmas: Vec::new(),
            invariants: Vec::new(),
            goals: Vec::new(),
            stuck: None,
            remarks: Vec::new(),
        };
        for (position, parameter) in proof.model().parameters.clone().into_iter().enumerate() {
            let declared = proof.model().definitions.variable(parameter.variable).clone();
            if let Some((name, text)) = options.constants.iter().rfind(|(name, _)| *name == declared.name) {
                let span = proof.theory.model.add_source(&format!("-D {name}"), text)?;
                let value = proof.of_parameters(span, declared.ty)?;
                proof.theory.assumptions.push(build::equal(variable(parameter.variable), value.clone()));
                proof.fixed[position] = Some(value);
            }
        }
        for invariant in proof.model().invariants.clone() {
            if !proof.is_taken(&invariant.name) {
                proof.name(&invariant.name, invariant.condition);
            }
        }
        Ok(proof)
    }

    /// Carries out the model's `proof` section, and shows `listen` each command with its reply.
    /// A command that does not apply ends it, and leaves the proof open.
    pub fn follow_section(&mut self, listen: &mut dyn FnMut(&str, &str)) -> Result<()> {
        let Some(section) = self.model().proof else { return Ok(()) };
        for (span, command) in syntax::parse(&self.model().sources, section)? {
            match self.perform(span, &command) {
                Ok(reply) => listen(self.model().sources.excerpt(span), &reply),
                Err(Refusal::Error(error)) => return Err(error),
                Err(Refusal::Inapplicable(message)) => {
                    self.stuck = Some(Message { severity: crate::Severity::Warning(OPEN), ..*message });
                    break;
                }
            }
        }
        Ok(())
    }

    /// Carries out the commands in `text`, and returns their replies. One that fails changes nothing.
    pub fn command(&mut self, text: &str) -> Result<String> {
        let (script, mut replies) = (self.theory.model.add_source("the command", text)?, Vec::new());
        for (span, command) in syntax::parse(&self.model().sources, script)? {
            replies.push(self.perform(span, &command).map_err(|refusal| match refusal {
                Refusal::Error(error) => error,
                Refusal::Inapplicable(message) => Error::Input(message),
            })?);
        }
        replies.retain(|reply| !reply.is_empty());
        Ok(replies.join("\n"))
    }

    /// Looks for a counterexample, and for whatever lemmas are still missing.
    pub fn conclude(mut self) -> Result<Conclusion> {
        let mut open: Vec<Open> = self.open_goals();
        open.extend(self.stuck.take().map(Open::from));
        let claim = |name: &str, condition: Expr, span: Span| Claim {
            name: name.to_owned(),
            condition,
            span,
            by_induction: false,
        };
        let generated =
            self.invariants.iter().map(|invariant| claim(CURRENT, invariant.condition(), invariant.span));
        let own = self.model().invariants.iter().map(|own| claim(&own.name, own.condition.clone(), own.span));
        let claims = self.lemmas.iter().cloned().chain(generated).chain(own).collect();
        let Self { theory, mut solver, options, fixed, .. } = self;
        Attempt { theory, claims, fixed: &fixed, solver: &mut solver, options: &options }.conclude(open)
    }

    fn model(&self) -> &Model {
        &self.theory.model
    }

    fn perform(&mut self, span: Span, command: &Command) -> Outcome<String> {
        self.remarks.clear();
        let before = (self.goals.clone(), self.invariants.clone(), self.declared.clone());
        self.dispatch(span, command)
            .inspect_err(|_| (self.goals, self.invariants, self.declared) = before)?;
        Ok(self.remarks.join("\n"))
    }

    fn dispatch(&mut self, span: Span, command: &Command) -> Outcome {
        match command {
            Command::Assume(condition) => {
                if !self.goals.is_empty() {
                    return Err(self.error(span, "`assume` comes before the first goal").into());
                }
                let condition = self.of_parameters(*condition, Type::Bool)?;
                self.theory.assumptions.push(condition);
                return Ok(());
            }
            Command::Variables(declarations) => {
                for (names, ty) in declarations {
                    let ty = self.theory.model.parse_type(*ty)?;
                    names.iter().try_for_each(|&name| self.declare(name, ty).map(drop))?;
                }
                return Ok(());
            }
            Command::Pattern { name, pattern } => {
                let (name, condition) = (self.new_name(*name)?, self.read(*pattern, &[], Some(Type::Bool))?);
                self.name(&name, condition);
                return Ok(());
            }
            Command::Lemma { name, condition, by_induction } => {
                let (span, name, condition) =
                    (*name, self.new_name(*name)?, self.closed(*condition, &[], Some(Type::Bool))?);
                self.name(&name, condition.clone());
                self.lemmas.push(Claim { name, condition, span, by_induction: *by_induction });
                self.invariants.iter_mut().for_each(|invariant| invariant.changed = true);
            }
            Command::Witness { value, action } => self.add_witness(*value, *action)?,
            Command::Start(patterns) => {
                let patterns = patterns.map(|patterns| self.patterns(patterns)).transpose()?;
                self.start(span, patterns)?;
            }
            Command::NextLevel => self.next_level(span)?,
            Command::Subsumed(left, right) => {
                let (left, target) = (self.patterns(*left)?, self.condition(*right)?);
                left.into_iter().for_each(|pattern| {
                    self.add_goal(span, pattern, Target::Within(target.clone()), "not subsumed")
                });
            }
            Command::Intersect(left, right) => {
                let (left, other) = (self.patterns(*left)?, self.condition(*right)?);
                for pattern in left {
                    let inside = in_state(self.model(), &pattern.terms, &other);
                    self.add_goal(span, pattern.provided([inside]), Target::nothing(), "in the intersection");
                }
            }
            Command::Show => self.show_invariant(),
            Command::On(number, tactic) => self.apply(span, *number, tactic)?,
        }
        self.review()?;
        Ok(())
    }

    fn add_witness(&mut self, value: Span, action: Option<Span>) -> Result<()> {
        let model = self.model();
        let named = |name: Span| {
            (0..model.actions.len()).filter(move |&at| model.actions[at].name == model.sources.excerpt(name))
        };
        let actions: Vec<Option<usize>> = action.map_or(vec![None], |name| named(name).map(Some).collect());
        if let (Some(name), []) = (action, &actions[..]) {
            return Err(self.error(name, "the model has no such action").into());
        }
        for action in actions {
            let binders = action.iter().flat_map(|&action| &self.model().actions[action].parameters);
            let locals: Vec<VariableId> = binders.map(|binder| binder.variable).collect();
            let witness = self.closed(value, &locals, None)?;
            let (definitions, ty) = (&self.model().definitions, self.model().definitions.type_of(&witness));
            if !matches!(definitions.base(ty), Type::Nat | Type::Int)
                && !matches!(definitions.shape(ty), Some(Shape::Opaque { .. }))
            {
                return Err(self.error(value, "a witness is a number, or a value of a sort").into());
            }
            self.theory.witnesses.push(Witness { value: witness, action });
        }
        self.goals.iter_mut().for_each(Goal::retry);
        Ok(())
    }

    fn error(&self, span: Span, title: impl Into<String>) -> Message {
        Message::error(title).at(self.model().sources.locate(span))
    }

    fn is_taken(&self, name: &str) -> bool {
        let (model, definitions) = (self.model(), &self.model().definitions);
        let own = self.declared.iter().copied().chain(self.names.iter().map(|(named, _)| *named));
        let mut variables = own.chain(model.state.iter().map(|state| state.variable));
        let mut constructors =
            definitions.type_names.iter().flat_map(|&(_, ty)| definitions.constructors(ty));
        variables.any(|own| definitions.variable(own).name == name)
            || model.parameter_names().any(|own| own == name)
            || definitions.functions.iter().any(|own| own.name == name)
            || constructors.any(|own| *own.name == *name)
    }

    fn new_name(&self, span: Span) -> Result<String> {
        match self.model().sources.excerpt(span) {
            name if name == CURRENT || self.is_taken(name) => Err(self
                .error(span, format!("`{name}` already has a meaning"))
                .help("choose another name")
                .into()),
            name => Ok(name.to_owned()),
        }
    }

    fn declare(&mut self, name: Span, ty: Type) -> Result<VariableId> {
        let name = self.new_name(name)?;
        Ok(*self.declared.push_mut(self.theory.model.definitions.add_variable(name, ty)))
    }

    fn name(&mut self, name: &str, condition: Expr) {
        self.names.push((self.theory.model.definitions.add_variable(name, Type::Bool), condition));
    }

    /// The expression at `span`, which may use `locals` and all that the proof has declared.
    fn read(&mut self, span: Span, locals: &[VariableId], ty: Option<Type>) -> Result<Expr> {
        let mut names = self.names.clone();
        if let Some(current) = self.invariants.last().filter(|_| !self.is_taken(CURRENT)) {
            let condition = build::junction(
                Function::Or,
                current.parents.iter().map(|parent| parent.pattern.as_expr(self.model())),
            );
            names.push((self.theory.model.definitions.add_variable(CURRENT, Type::Bool), condition));
        }
        let scope: Vec<VariableId> = names
            .iter()
            .map(|(named, _)| *named)
            .chain(self.declared.iter().chain(locals).copied())
            .collect();
        Ok(build::substitute(&self.theory.model.parse_expression(span, &scope, ty)?, &names))
    }

    /// The same, where the variables of patterns have no place.
    fn closed(&mut self, span: Span, locals: &[VariableId], ty: Option<Type>) -> Result<Expr> {
        let declared = std::mem::take(&mut self.declared);
        let expr = self.read(span, locals, ty);
        self.declared = declared;
        let (expr, model) = (expr?, self.model());
        let is_bound = |own: &VariableId| {
            locals.contains(own)
                || is_parameter(model, *own)
                || model.state.iter().any(|state| state.variable == *own)
        };
        if !build::free_variables(&expr).iter().all(is_bound) {
            return Err(self.error(span, "a pattern with variables cannot stand here").into());
        }
        Ok(expr)
    }

    fn of_parameters(&mut self, span: Span, ty: Type) -> Result<Expr> {
        let expr = self.closed(span, &[], Some(ty))?;
        if reads_state(self.model(), &expr) {
            let advice = "a claim about the state is a `lemma`, which gets proved";
            return Err(self.error(span, "only parameters may be read here").help(advice).into());
        }
        Ok(expr)
    }

    fn patterns(&mut self, span: Span) -> Result<Vec<Pattern>> {
        let condition = self.read(span, &[], Some(Type::Bool))?;
        Ok(Pattern::all_of(&mut self.theory.model, &condition))
    }

    /// That the state is in one of the patterns at `span`.
    fn condition(&mut self, span: Span) -> Outcome<Expr> {
        let patterns = self.patterns(span)?;
        let conditions =
            patterns.iter().map(|pattern| self.condition_of(span, pattern)).collect::<Outcome<Vec<_>>>()?;
        Ok(build::junction(Function::Or, conditions))
    }

    fn condition_of(&self, span: Span, pattern: &Pattern) -> Outcome<Expr> {
        pattern.condition(self.model()).map_err(|unknown| self.unmatched(span, unknown))
    }

    fn unmatched(&self, span: Span, unknown: VariableId) -> Refusal {
        let title = format!(
            "the state does not tell the value of `{}`",
            self.model().definitions.variable(unknown).name
        );
        let advice = "`generalize` to a pattern that has it as a whole term, after `[first] ++`, or beside known elements of a bag";
        Refusal::Inapplicable(Box::new(self.error(span, title).help(advice)))
    }

    fn inapplicable<T>(&self, span: Span, title: impl Into<String>) -> Outcome<T> {
        Err(Refusal::Inapplicable(Box::new(self.error(span, title))))
    }
}
