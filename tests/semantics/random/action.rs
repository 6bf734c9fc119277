//! Random action formulas.

use super::model::{GATES, label};
use super::{Generator, Scope, Variable};
use crate::syntax::{Action, Offer, Pattern, Piece, Type, Value};

const fn piece(text: &'static str, class: fn(char) -> bool, least: usize, most: usize) -> Piece {
    Piece { text, class, least, most }
}

const ANYTHING: Piece = piece(".*", |_| true, 0, usize::MAX);

const PIECES: [Piece; 10] = [
    piece("a", |c| c == 'a', 1, 1),
    piece("[ab]", |c| c == 'a' || c == 'b', 1, 1),
    piece("[^a]", |c| c != 'a', 1, 1),
    piece(".", |_| true, 1, 1),
    piece("[0-1]", |c| c == '0' || c == '1', 1, 1),
    piece("[ !]*", |c| c == ' ' || c == '!', 0, usize::MAX),
    piece(r".\{2,4\}", |_| true, 2, 4),
    piece(r"\([a-i]\)", |c| ('a'..='i').contains(&c), 1, 1),
    piece(r"\.", |c| c == '.', 1, 1),
    piece("+", |c| c == '+', 1, 1),
];

impl Generator<'_> {
    pub(super) fn action(&mut self, scope: &Scope, depth: usize) -> Action {
        let operand = |this: &mut Self| Box::new(this.action(scope, depth - 1));
        match self.dice.below(if depth == 0 { 17 } else { 23 }) {
            0..=3 => Action::Constant(!self.dice.one_in(16)),
            4 if !scope.weak => Action::Tau,
            4..=5 => Action::Text(label(&mut self.dice).text),
            6 => Action::Regexp(self.regexp()),
            7..=9 => Action::Pattern { leading: vec![self.gate()], trailing: Some(Vec::new()), guard: None },
            10..=16 => self.action_pattern(scope),
            17..=19 => Action::Not(operand(self)),
            _ => Action::Binary(self.connective(), operand(self), operand(self)),
        }
    }

    fn regexp(&mut self) -> Vec<Piece> {
        let mut pieces: Vec<_> = (0..=self.dice.below(2)).map(|_| self.dice.pick(&PIECES)).collect();
        for _ in 0..self.dice.below(3) {
            pieces.insert(self.dice.below(pieces.len() + 1), ANYTHING);
        }
        pieces
    }

    fn gate(&mut self) -> Offer {
        Offer::Receive(Pattern::Constant(Value::string(self.dice.pick(&GATES))))
    }

    fn action_pattern(&mut self, scope: &Scope) -> Action {
        let mut bound = Vec::new();
        let mut leading = vec![match self.dice.below(5) {
            0..=1 => self.gate(),
            2..=3 => Offer::Receive(Pattern::Any),
            _ => self.offer(scope, Type::String, &mut bound),
        }];
        for _ in 0..self.dice.pick(&[0, 1, 1, 1, 1, 1, 2]) {
            let ty = self.scalar_type();
            leading.push(self.offer(scope, ty, &mut bound));
        }
        let trailing = self.maybe(3, |this| {
            let trailing = leading.split_off(this.dice.below(leading.len() + 1));
            trailing.into_iter().filter(|offer| !matches!(offer, Offer::Receive(Pattern::Any))).collect()
        });
        let guard = self.maybe(4, |this| this.test(&scope.with(bound)));
        Action::Pattern { leading, trailing, guard }
    }

    /// `bound` has the variables of the earlier offers, which outer ones hide.
    fn offer(&mut self, scope: &Scope, ty: Type, bound: &mut Vec<Variable>) -> Offer {
        let visible = Scope::default().with(bound.iter().chain(&scope.variables).copied());
        if self.dice.one_in(if visible.variables.iter().any(|variable| variable.ty == ty) { 2 } else { 6 }) {
            return Offer::Send(ty, self.annotated(&visible, ty, 1));
        }
        let pattern = self.pattern(ty);
        match pattern.bound_name() {
            Some(name) if bound.iter().any(|variable| variable.name == name) => {
                return Offer::Receive(Pattern::Any);
            }
            name => bound.extend(name.map(|name| Variable { name, ty, bounded: true })),
        }
        Offer::Receive(pattern)
    }

    /// A step that exports the natural `name`.
    pub(super) fn receiving(&mut self, name: char) -> Action {
        let first = if self.dice.one_in(2) { self.gate() } else { Offer::Receive(Pattern::Any) };
        let leading = vec![first, Offer::Receive(Pattern::Bind(name, Type::Nat))];
        Action::Pattern { leading, trailing: Some(Vec::new()), guard: None }
    }
}
