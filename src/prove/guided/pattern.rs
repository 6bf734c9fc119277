//! Sets of states, written as a term for each state variable and a constraint.

use crate::automaton::Model;
use crate::data::{Definitions, Expr, ExprKind, Function, Quantifier, Shape, Type, Value, VariableId};
use crate::prove::build::{self, apply, as_variable, constant, expr, variable};

/// The states that the terms give, for all values of their variables that meet the constraint.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// Neither they nor the constraint read the state.
    pub terms: Vec<Expr>,
    pub constraint: Vec<Expr>,
}

pub type Substitution = Vec<(VariableId, Expr)>;

/// A variable like `like`, under a name that nothing has yet.
pub fn fresh(model: &mut Model, like: &str, ty: Type) -> VariableId {
    let (definitions, stem) = (&mut model.definitions, like.trim_end_matches(|c: char| c.is_ascii_digit()));
    let is_taken = |name: &String| {
        definitions.variables.iter().any(|own| own.name == *name)
            || definitions.functions.iter().any(|own| own.name == *name)
    };
    let name = (1..)
        .map(|number| format!("{stem}{number}"))
        .find(|name| !is_taken(name))
        .expect("names never run out");
    definitions.add_variable(name, ty)
}

/// A variable with the type of `like`, and a similar name.
pub fn renamed(model: &mut Model, like: VariableId) -> Expr {
    let like = model.definitions.variable(like).clone();
    variable(fresh(model, &like.name, like.ty))
}

pub fn is_parameter(model: &Model, variable: VariableId) -> bool {
    model.parameters.iter().any(|parameter| parameter.variable == variable)
}

pub fn reads_state(model: &Model, expr: &Expr) -> bool {
    let mut reads = false;
    model
        .definitions
        .for_each_read(expr, &mut |read| reads |= model.state.iter().any(|state| state.variable == read));
    reads
}

/// The body of the function that `call` applies, on its arguments.
pub fn unfolded(definitions: &Definitions, call: &Expr) -> Option<Expr> {
    let ExprKind::Call(function, arguments) = &call.kind else { return None };
    let function = definitions.function(*function);
    let values: Substitution = function.parameters.iter().copied().zip(arguments.iter().cloned()).collect();
    Some(build::substitute(&function.body, &values))
}

/// `expr` in the state that `terms` give. The functions that read the state are unfolded, unless they recur.
pub fn in_state(model: &Model, terms: &[Expr], expr: &Expr) -> Expr {
    let values: Substitution =
        model.state.iter().map(|state| state.variable).zip(terms.iter().cloned()).collect();
    build::substitute(&inlined(model, expr, usize::MAX), &values)
}

fn inlined(model: &Model, whole: &Expr, below: usize) -> Expr {
    build::rewrite(whole, &mut |part| match part.kind {
        ExprKind::Call(function, _)
            if function.index() < below && reads_state(model, &model.definitions.function(function).body) =>
        {
            inlined(model, &unfolded(&model.definitions, &part).expect("it is a call"), function.index())
        }
        _ => part,
    })
}

impl Pattern {
    /// One pattern for each operand of `or`. A conjunct `x = term` gives a state variable its term.
    pub fn all_of(model: &mut Model, condition: &Expr) -> Vec<Self> {
        build::parts(Function::Or, condition).iter().map(|condition| Self::of(model, condition)).collect()
    }

    fn of(model: &mut Model, condition: &Expr) -> Self {
        let (mut conjuncts, mut terms) = (build::parts(Function::And, condition), Vec::new());
        for state in model.state.clone() {
            let term = |conjunct: &Expr| match &conjunct.kind {
                ExprKind::Apply(Function::Equal, sides) if as_variable(&sides[0]) == Some(state.variable) => {
                    Some(sides[1].clone()).filter(|term| !reads_state(model, term))
                }
                _ => None,
            };
            let given = conjuncts
                .iter()
                .position(|conjunct| term(conjunct).is_some())
                .and_then(|at| term(&conjuncts.remove(at)));
            terms.push(given.unwrap_or_else(|| renamed(model, state.variable)));
        }
        Self {
            constraint: conjuncts.iter().map(|conjunct| in_state(model, &terms, conjunct)).collect(),
            terms,
        }
    }

    pub fn initial(model: &mut Model) -> Self {
        let mut terms = Vec::new();
        for state in model.state.clone() {
            let term = state.initial.as_ref().map(|value| in_state(model, &terms, value));
            terms.push(term.unwrap_or_else(|| renamed(model, state.variable)));
        }
        Self {
            constraint: model.initially.iter().map(|condition| in_state(model, &terms, condition)).collect(),
            terms,
        }
    }

    fn all_parts(&self) -> Expr {
        expr(ExprKind::Apply(Function::And, [&self.terms[..], &self.constraint].concat()))
    }

    pub fn variables(&self, model: &Model) -> Vec<VariableId> {
        let mut variables = build::free_variables(&self.all_parts());
        variables.retain(|&own| {
            !is_parameter(model, own) && model.state.iter().all(|state| state.variable != own)
        });
        variables
    }

    /// The number of its operators and operands.
    pub fn size(&self) -> usize {
        let mut size = 0;
        build::for_each(&self.all_parts(), &mut |_| size += 1);
        size
    }

    pub fn map(&self, mut change: impl FnMut(&Expr) -> Expr) -> Self {
        Self {
            terms: self.terms.iter().map(&mut change).collect(),
            constraint: self.constraint.iter().map(change).collect(),
        }
    }

    pub fn substitute(&self, values: &[(VariableId, Expr)]) -> Self {
        self.map(|part| build::substitute(part, values))
    }

    pub fn provided(mut self, conditions: impl IntoIterator<Item = Expr>) -> Self {
        self.constraint.extend(conditions);
        self
    }

    /// Its text. A variable made up for a whole state variable goes by the name of that.
    pub fn show(&self, model: &Model, declared: &[VariableId]) -> String {
        let (mut names, mut lines) = (Substitution::new(), Vec::new());
        for (state, term) in model.state.iter().zip(&self.terms) {
            let is_new = |own: &VariableId| {
                !declared.contains(own)
                    && !is_parameter(model, *own)
                    && names.iter().all(|(named, _)| named != own)
            };
            match as_variable(term).filter(is_new) {
                Some(own) => names.push((own, variable(state.variable))),
                None => lines.push(build::equal(variable(state.variable), term.clone())),
            }
        }
        let show = |line: &Expr| match model.definitions.show(&build::substitute(line, &names)) {
            text if matches!(
                line.kind,
                ExprKind::Apply(Function::Or | Function::Xor | Function::Implies | Function::Equ, _)
            ) =>
            {
                format!("({text})")
            }
            text => text,
        };
        let lines: Vec<String> = lines.iter().chain(&self.constraint).map(show).collect();
        if lines.is_empty() { "true".to_owned() } else { lines.join("\nand ") }
    }

    fn conjuncts(&self, model: &Model) -> Vec<Expr> {
        let state = model
            .state
            .iter()
            .zip(&self.terms)
            .map(|(state, term)| build::equal(variable(state.variable), term.clone()));
        state.chain(self.constraint.iter().cloned()).collect()
    }

    /// As a user would write it, with its variables free.
    pub fn as_expr(&self, model: &Model) -> Expr {
        build::junction(Function::And, self.conjuncts(model))
    }

    /// The condition that the state is in the pattern, or a variable that prevents one.
    pub fn condition(&self, model: &Model) -> Result<Expr, VariableId> {
        exists(&model.definitions, self.variables(model), self.conjuncts(model))
    }
}

/// That some values of `unknown` meet all `conjuncts`. Equations give most of them, and the others stay under
/// `exists`, where a collection cannot.
pub fn exists(
    definitions: &Definitions,
    mut unknown: Vec<VariableId>,
    mut conjuncts: Vec<Expr>,
) -> Result<Expr, VariableId> {
    let mut quantified = Vec::new();
    while let Some(&first) = unknown.first() {
        let matcher = Matcher { definitions, unknown: &unknown };
        let solved = conjuncts.iter().find_map(|conjunct| match &conjunct.kind {
            ExprKind::Apply(Function::Equal, sides) => {
                matcher.solve(&sides[1], &sides[0]).or_else(|| matcher.solve(&sides[0], &sides[1]))
            }
            _ => None,
        });
        let done = match solved {
            Some(solution) => {
                conjuncts = conjuncts
                    .iter()
                    .map(|conjunct| build::substitute(conjunct, std::slice::from_ref(&solution)))
                    .collect();
                solution.0
            }
            None => {
                let plain =
                    unknown.iter().find(|&&own| definitions.element(definitions.variable(own).ty).is_none());
                *quantified.push_mut(*plain.ok_or(first)?)
            }
        };
        unknown.retain(|&own| own != done);
    }
    conjuncts.retain(|conjunct| conjunct.can_fail() || !super::algebra::is_obvious(definitions, conjunct));
    Ok(build::quantified(Quantifier::Exists, &quantified, build::junction(Function::And, conjuncts)))
}

struct Matcher<'a> {
    definitions: &'a Definitions,
    unknown: &'a [VariableId],
}

impl Matcher<'_> {
    fn is_known(&self, term: &Expr) -> bool {
        build::free_variables(term).iter().all(|own| !self.unknown.contains(own))
    }

    /// An unknown of `term`, and the only value with which `term` can be `value`.
    fn solve(&self, term: &Expr, value: &Expr) -> Option<(VariableId, Expr)> {
        let definitions = self.definitions;
        let cell = |ty: Type, at: usize| {
            expr(ExprKind::Index(ty, Box::new([value.clone(), constant(Value::Nat(at as u64))])))
        };
        match &term.kind {
            _ if self.is_known(term) || !self.is_known(value) => None,
            ExprKind::Variable(own) => {
                let ty = definitions.variable(*own).ty;
                let is_narrower = definitions.base(ty) != ty && ty != definitions.type_of(value);
                Some((
                    *own,
                    if is_narrower {
                        expr(ExprKind::Cast(Box::new(value.clone()), ty))
                    } else {
                        value.clone()
                    },
                ))
            }
            ExprKind::Apply(function @ (Function::Add | Function::Union), operands) => {
                let inverse = if *function == Function::Add { Function::Subtract } else { Function::Diff };
                let known = operands.iter().position(|operand| self.is_known(operand))?;
                self.solve(&operands[1 - known], &apply(inverse, [value.clone(), operands[known].clone()]))
            }
            ExprKind::Apply(Function::Append, operands) => {
                let ExprKind::Collection(_, first) = &operands[0].kind else { return None };
                let rest = first.iter().fold(value.clone(), |rest, _| apply(Function::Tail, [rest]));
                self.solve(&operands[0], value).or_else(|| self.solve(&operands[1], &rest))
            }
            ExprKind::Collection(ty, elements)
                if matches!(definitions.shape(*ty), Some(Shape::Seq { .. })) =>
            {
                elements.iter().enumerate().find_map(|(at, element)| self.solve(element, &cell(*ty, at)))
            }
            ExprKind::Construct(ty, tag, fields) => fields
                .iter()
                .zip(&definitions.constructors(*ty)[*tag as usize].fields)
                .find_map(|(term, field)| {
                    self.solve(
                        term,
                        &expr(ExprKind::Field(*ty, Box::new(value.clone()), field.name.as_deref()?.into())),
                    )
                }),
            _ => None,
        }
    }
}
