//! Random state formulas.

use super::data::natural;
use super::{Generator, Recursion, Scope, types};
use crate::syntax::{Action, Connective, Expr, Formula, Modality, Regular, Type};

impl Generator<'_> {
    /// A closed formula, often of a shape for which the product has an algorithm of its own.
    pub fn property(&mut self) -> Formula {
        let (scope, size) = (Scope::default(), self.dice.pick(&[1, 2, 3, 4, 6, 8, 10, 14]));
        let anywhere = Regular::Star(Box::new(Regular::Step(Action::Constant(true))));
        match self.dice.below(10) {
            0..=2 => self.formula(&scope, size),
            3..=6 => self.fixpoint(&scope, size),
            7 => {
                let modality = Modality { universal: self.dice.one_in(2), weak: false, path: anywhere };
                Formula::Modal(Box::new(modality), Box::new(self.formula(&scope, size)))
            }
            _ => {
                let mut modality = self.modality(&scope, size.min(8));
                if self.dice.one_in(2) {
                    modality.path = Regular::Sequence(Box::new(anywhere), Box::new(modality.path));
                }
                let goal = Formula::constant(!modality.universal);
                Formula::Modal(Box::new(modality), Box::new(goal))
            }
        }
    }

    pub(super) fn formula(&mut self, scope: &Scope, size: usize) -> Formula {
        let kind = self.dice.below(32);
        if size == 0 || kind == 0 {
            return self.leaf(scope);
        }
        let (left, right) = self.share(size);
        match kind {
            // Under a fixed point, plain steps leave its variable usable.
            1..=6 if !scope.recursions.is_empty() => self.modal(scope, 0, size - 1),
            1..=11 => self.modal(scope, (left + 1).min(5), right),
            12..=19 => {
                let connective = self.connective();
                let (first, second) = match connective {
                    Connective::And | Connective::Or => (scope.clone(), scope.clone()),
                    Connective::Implies => (scope.negating(), scope.clone()),
                    Connective::Xor | Connective::Equ => (scope.closed(), scope.closed()),
                };
                let operands = (self.formula(&first, left), self.formula(&second, right));
                Formula::Binary(connective, Box::new(operands.0), Box::new(operands.1))
            }
            20..=21 => Formula::Not(Box::new(self.formula(&scope.negating(), size - 1))),
            22..=25 => self.fixpoint(scope, size),
            26 => Formula::Looping(Box::new(self.modality(scope, size.min(5)))),
            27 => self.spelt_out_looping(scope, size.min(5)),
            28..=29 => Formula::Control(Box::new(self.control(scope, size, Self::formula))),
            _ => {
                let ranges = self.ranges(scope);
                let body = Box::new(self.formula(&scope.declaring(&ranges, true), size - 1));
                Formula::Quantifier { universal: self.dice.one_in(2), ranges, body }
            }
        }
    }

    fn leaf(&mut self, scope: &Scope) -> Formula {
        let callable: Vec<_> =
            scope.recursions.iter().filter(|callee| callee.negated == scope.negated).collect();
        match self.dice.below(12) {
            0 => Formula::constant(self.dice.one_in(2)),
            1..=8 if !callable.is_empty() => {
                let callee = self.dice.pick(&callable);
                match self.dice.below(5) {
                    0 => self.call(scope, callee),
                    _ => self.step_to(scope, |this, after, _| this.call(after, callee)),
                }
            }
            5..=9 if !scope.variables.is_empty() => Formula::Data(self.test(scope)),
            9 => Formula::Data(self.test(scope)),
            _ => self.step_to(scope, |_, _, universal| Formula::constant(!universal)),
        }
    }

    /// A one-step modality. `body` is told whether it is a box.
    fn step_to(&mut self, scope: &Scope, body: impl FnOnce(&mut Self, &Scope, bool) -> Formula) -> Formula {
        let (universal, path) = (self.dice.one_in(2), Regular::Step(self.action(scope, 1)));
        let body = body(self, &scope.importing(path.exports()), universal);
        Formula::Modal(Box::new(Modality { universal, weak: false, path }), Box::new(body))
    }

    fn call(&mut self, scope: &Scope, callee: &Recursion) -> Formula {
        let mut arguments = self.arguments(scope, &callee.parameters);
        let counts = callee.parameters.first() == Some(&Type::Nat) && self.dice.one_in(3);
        let Some(counter) = self.variable(scope, Type::Nat, true).filter(|_| counts) else {
            return Formula::Call(callee.name, arguments);
        };
        // Only the guard keeps this counter from growing for ever.
        arguments[0] = Expr::Apply("+", vec![counter.clone(), natural(1)]);
        let guard = Formula::Data(Expr::Apply("<", vec![counter, natural(3)]));
        let connective = self.dice.pick(&[Connective::And, Connective::Implies]);
        Formula::Binary(connective, Box::new(guard), Box::new(Formula::Call(callee.name, arguments)))
    }

    fn modality(&mut self, scope: &Scope, size: usize) -> Modality {
        let (universal, weak) = (self.dice.one_in(2), self.dice.one_in(10));
        Modality {
            universal,
            weak,
            path: self.regular(&Scope { weak: weak || scope.weak, ..scope.closed() }, size),
        }
    }

    fn modal(&mut self, scope: &Scope, path_size: usize, body_size: usize) -> Formula {
        let modality = self.modality(scope, path_size);
        let mut after = scope.importing(modality.path.exports());
        if modality.weak || modality.path.iterates() {
            self.enter_fixpoint(&mut after, modality.universal);
        }
        Formula::Modal(Box::new(modality), Box::new(self.formula(&after, body_size)))
    }

    /// Hides the variables that would alternate with a new fixed point.
    fn enter_fixpoint(&self, scope: &mut Scope, greatest: bool) {
        let greatest = greatest != scope.negated;
        scope.recursions.retain(|outer| self.alternation || outer.greatest == greatest);
    }

    fn binder(
        &mut self,
        scope: &Scope,
        body: impl FnOnce(&mut Self, &Scope, &Recursion) -> Formula,
    ) -> Formula {
        let (greatest, name) = (self.dice.one_in(2), self.dice.pick(&['X', 'Y', 'Z']));
        let parameters = self.parameters(scope);
        let negated = scope.negated;
        let own = Recursion { name, parameters: types(&parameters), greatest: greatest != negated, negated };
        let mut inner = scope.declaring(&parameters, true);
        self.enter_fixpoint(&mut inner, greatest);
        inner.recursions.retain(|outer| outer.name != name);
        inner.recursions.push(own.clone());
        Formula::Fixpoint { greatest, name, parameters, body: Box::new(body(self, &inner, &own)) }
    }

    fn fixpoint(&mut self, scope: &Scope, size: usize) -> Formula {
        self.binder(scope, |this, inner, _| match this.dice.below(4) {
            0 => this.formula(inner, size - 1),
            1 => this.junction(inner, size, Self::formula),
            _ => this.junction(inner, size, Self::plain),
        })
    }

    fn junction(
        &mut self,
        scope: &Scope,
        size: usize,
        operand: fn(&mut Self, &Scope, usize) -> Formula,
    ) -> Formula {
        let (left, right) = self.share(size);
        let connective = self.dice.pick(&[Connective::And, Connective::Or]);
        Formula::Binary(
            connective,
            Box::new(operand(self, scope, left)),
            Box::new(operand(self, scope, right)),
        )
    }

    /// The plain mu-calculus, where calls are dense: it gives the solvers their hardest blocks.
    fn plain(&mut self, scope: &Scope, size: usize) -> Formula {
        let kind = self.dice.below(8);
        match kind {
            _ if size == 0 || kind == 0 => self.leaf(scope),
            1..=3 => self.junction(scope, size, Self::plain),
            4..=5 => self.step_to(scope, |this, after, _| this.plain(after, size - 1)),
            _ => self.binder(scope, |this, inner, _| this.junction(inner, size, Self::plain)),
        }
    }

    /// `nu Y . < R > Y` or its dual, which is allowed although it alternates.
    fn spelt_out_looping(&mut self, scope: &Scope, size: usize) -> Formula {
        self.binder(scope, |this, inner, own| {
            let modality = Modality { universal: own.greatest == own.negated, ..this.modality(inner, size) };
            let arguments = this.arguments(&inner.importing(modality.path.exports()), &own.parameters);
            Formula::Modal(Box::new(modality), Box::new(Formula::Call(own.name, arguments)))
        })
    }
}
