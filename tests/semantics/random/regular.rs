//! Random regular formulas.

use super::{Generator, Jumps, Scope, Variable, types};
use crate::syntax::{Binding, Control, Count, Name, Regular, Type};

impl Generator<'_> {
    pub(super) fn regular(&mut self, scope: &Scope, size: usize) -> Regular {
        let kind = self.dice.below(32);
        if size == 0 || kind == 0 {
            return self.regular_leaf(scope);
        }
        let part = |this: &mut Self, size| Box::new(this.regular(scope, size));
        let (left, right) = self.share(size);
        match kind {
            1..=8 => self.sequence(scope, left, |this, after| this.regular(after, right)),
            9..=11 => Regular::Either(part(self, left), part(self, right)),
            12..=15 => Regular::Star(part(self, size - 1)),
            16..=17 => Regular::Plus(part(self, size - 1)),
            18 => Regular::Optional(part(self, size - 1)),
            19..=20 => Regular::Count(part(self, size - 1), self.count(scope)),
            21..=23 => Regular::Control(Box::new(self.control(scope, size, Self::regular))),
            24 => {
                let ranges = self.ranges(scope);
                let body = self.regular(&scope.declaring(&ranges, true), size - 1);
                Regular::Choice(ranges, Box::new(body))
            }
            25 => Regular::While(Box::new(self.condition(scope, left)), part(self, right)),
            26 => {
                let body = part(self, left);
                let condition = self.condition(&scope.importing(body.exports()), right);
                Regular::Repeat(body, Box::new(condition))
            }
            27 => {
                let name = self.name(Type::Nat, false);
                let (from, to) = (self.lower_bound(scope, Type::Nat), self.bounded(scope, Type::Nat));
                let step = self.maybe(3, |this| this.dice.pick(&[1, 2]));
                let body =
                    self.regular(&scope.with([Variable { name, ty: Type::Nat, bounded: true }]), size - 1);
                Regular::For { name, from, to, step, body: Box::new(body) }
            }
            28..=29 => self.looping(scope, size - 1),
            _ => {
                let name = self.name(Type::Nat, true);
                self.exporter(scope, name, size)
            }
        }
    }

    fn regular_leaf(&mut self, scope: &Scope) -> Regular {
        match (self.dice.below(24), &scope.jumps) {
            (18..=21, Some(jumps)) => self.jump(scope, jumps),
            (22, _) => Regular::Export(self.declarations(true, |this, ty| this.bounded(scope, ty))),
            (23, _) => Regular::Nil,
            _ => Regular::Step(self.action(scope, 2)),
        }
    }

    /// A random formula, followed by what `rest` makes in the scope of its exports.
    fn sequence(
        &mut self,
        scope: &Scope,
        size: usize,
        rest: impl FnOnce(&mut Self, &Scope) -> Regular,
    ) -> Regular {
        let first = self.regular(scope, size);
        let second = rest(self, &scope.importing(first.exports()));
        Regular::Sequence(Box::new(first), Box::new(second))
    }

    fn count(&mut self, scope: &Scope) -> Count {
        let bound = self.bounded(scope, Type::Nat);
        match self.dice.below(4) {
            0 => Count::Exactly(bound),
            1 => Count::AtLeast(bound),
            2 => Count::AtMost(bound),
            _ => Count::Between(self.bounded(scope, Type::Nat), bound),
        }
    }

    /// A formula that tries to export `name` from each of its branches, which chance seldom does.
    fn exporter(&mut self, scope: &Scope, name: Name, size: usize) -> Regular {
        let part = |this: &mut Self| Box::new(this.exporter(scope, name, size / 2));
        match self.dice.below(if size == 0 { 3 } else { 8 }) {
            0..=1 => Regular::Step(self.receiving(name)),
            2 => {
                Regular::Export(vec![Binding { name, ty: Type::Nat, value: self.bounded(scope, Type::Nat) }])
            }
            3..=4 => Regular::Either(part(self), part(self)),
            5 => Regular::Plus(part(self)),
            6 => self.sequence(scope, size / 2, |this, after| this.exporter(after, name, size / 2)),
            _ => Regular::Control(Box::new(
                self.control(scope, size, |this, inner, size| this.exporter(inner, name, size)),
            )),
        }
    }

    fn looping(&mut self, scope: &Scope, size: usize) -> Regular {
        let parameters = self.parameters(scope);
        let mut results = self.maybe(2, |this| this.declarations(true, |_, _| ())).unwrap_or_default();
        results.retain(|result| parameters.iter().all(|parameter| parameter.name != result.name));
        let jumps = Jumps { parameters: types(&parameters), results: types(&results) };
        let inner = Scope { jumps: Some(jumps.clone()), ..scope.declaring(&parameters, true) };
        let body = if results.is_empty() && self.dice.one_in(3) {
            self.regular(&inner, size + 1)
        } else {
            self.jumping(&inner, &jumps, size + 2)
        };
        Regular::Loop { parameters, results, body: Box::new(body) }
    }

    /// A formula in which every path ends with a jump, as a loop with results demands.
    fn jumping(&mut self, scope: &Scope, jumps: &Jumps, size: usize) -> Regular {
        let half = |this: &mut Self, scope: &Scope| this.jumping(scope, jumps, size / 2);
        match self.dice.below(if size == 0 { 1 } else { 8 }) {
            0 => self.jump(scope, jumps),
            1..=4 => self.sequence(scope, size / 3, half),
            5..=6 => Regular::Either(Box::new(half(self, scope)), Box::new(half(self, scope))),
            _ => {
                let branch = (self.condition(scope, size / 3), half(self, scope));
                Regular::Control(Box::new(Control::If(vec![branch], Some(half(self, scope)))))
            }
        }
    }

    fn jump(&mut self, scope: &Scope, jumps: &Jumps) -> Regular {
        if self.dice.one_in(2) {
            Regular::Continue(self.arguments(scope, &jumps.parameters))
        } else {
            Regular::Exit(self.arguments(scope, &jumps.results))
        }
    }
}
