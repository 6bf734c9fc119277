//! Random models, and random formulas that are well typed, monotone and sure to terminate.

mod action;
mod data;
mod formula;
mod model;
mod regular;

use std::collections::BTreeSet;

use crate::dice::Dice;
use crate::syntax::{Branch, Control, Declaration, Formula, Name, Pattern, Type};

pub use model::model;

/// A data variable in scope.
#[derive(Clone, Copy)]
struct Variable {
    name: Name,
    ty: Type,
    /// Whether its values lie in a small set that no recursion can enlarge.
    bounded: bool,
}

/// A fixed-point variable that the static rules still allow.
#[derive(Clone)]
struct Recursion {
    name: Name,
    parameters: Vec<Type>,
    /// Its sign once the negations are pushed inwards.
    greatest: bool,
    negated: bool,
}

/// The types that the nearest loop's `continue` and `exit` take.
#[derive(Clone)]
struct Jumps {
    parameters: Vec<Type>,
    results: Vec<Type>,
}

#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Variable>,
    recursions: Vec<Recursion>,
    jumps: Option<Jumps>,
    /// Under an odd number of negations.
    negated: bool,
    /// Inside a weak modality, which has no `tau`.
    weak: bool,
}

impl Scope {
    fn with(&self, variables: impl IntoIterator<Item = Variable>) -> Self {
        let mut inner = self.clone();
        for variable in variables {
            inner.variables.retain(|outer| outer.name != variable.name);
            inner.variables.push(variable);
        }
        inner
    }

    fn declaring<T>(&self, declarations: &[Declaration<T>], bounded: bool) -> Self {
        self.with(declarations.iter().map(|&Declaration { name, ty, .. }| Variable { name, ty, bounded }))
    }

    fn importing(&self, exports: BTreeSet<Name>) -> Self {
        self.with(exports.into_iter().map(|name| Variable { name, ty: data::type_of(name), bounded: true }))
    }

    /// The scope of a condition, which has no free fixed-point variable and cannot jump.
    fn closed(&self) -> Self {
        Self { recursions: Vec::new(), jumps: None, ..self.clone() }
    }

    fn negating(&self) -> Self {
        Self { negated: !self.negated, ..self.clone() }
    }
}

fn types<T>(declarations: &[Declaration<T>]) -> Vec<Type> {
    declarations.iter().map(|declaration| declaration.ty).collect()
}

pub struct Generator<'a> {
    dice: Dice<'a>,
    /// Whether fixed points of opposite signs may depend on each other.
    alternation: bool,
}

impl<'a> Generator<'a> {
    pub fn new(tape: &'a [u8], alternation: bool) -> Self {
        Self { dice: Dice::new(tape), alternation }
    }

    /// Shares `size`, less one for the operator, between two operands.
    fn share(&mut self, size: usize) -> (usize, usize) {
        let left = self.dice.below(size.max(1));
        (left, size.saturating_sub(left + 1))
    }

    fn maybe<T>(&mut self, odds: usize, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.dice.one_in(odds).then(|| make(self))
    }

    /// A `let`, `if` or `case` whose bodies come from `body`.
    fn control<T>(
        &mut self,
        scope: &Scope,
        size: usize,
        mut body: impl FnMut(&mut Self, &Scope, usize) -> T,
    ) -> Control<T> {
        let branches = self.dice.pick(&[1, 1, 2]);
        let each = size / (branches + 1);
        match self.dice.below(4) {
            0 => {
                let bindings = self.declarations(false, |this, ty| this.expr(scope, ty, 2));
                let inner = scope.declaring(&bindings, false);
                Control::Let(bindings, body(self, &inner, size.saturating_sub(1)))
            }
            1 | 2 => {
                let tested =
                    (0..branches).map(|_| (self.condition(scope, each), body(self, scope, each))).collect();
                Control::If(tested, self.maybe(2, |this| body(this, scope, each)))
            }
            _ => {
                let ty = self.scalar_type();
                let subject = self.typed(scope, ty, 1);
                let mut arms = Vec::new();
                for _ in 0..branches {
                    let pattern = self.pattern(ty);
                    let inner =
                        scope.with(pattern.bound_name().map(|name| Variable { name, ty, bounded: false }));
                    let guard = self.maybe(3, |this| this.test(&inner));
                    arms.push(Branch { pattern, guard, body: body(self, &inner, each) });
                }
                arms.extend(self.maybe(2, |this| Branch {
                    pattern: Pattern::Any,
                    guard: None,
                    body: body(this, scope, each),
                }));
                Control::Case(subject, arms)
            }
        }
    }

    fn condition(&mut self, scope: &Scope, size: usize) -> Formula {
        if self.dice.one_in(2) {
            self.formula(&scope.closed(), size.max(1))
        } else {
            Formula::Data(self.test(scope))
        }
    }
}
