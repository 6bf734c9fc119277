//! Random expressions, declarations and patterns.

use super::{Generator, Scope};
use crate::syntax::Type::{Bool, Char, Int, Nat, NatSet, Real, String as Text};
use crate::syntax::{Binding, Connective, Declaration, Expr, Name, Pattern, Range, Type, Value};

/// So few names that they often hide each other. Each has one type, so that any two branches can
/// merge their exports.
const NAMES: [(Name, Type); 8] =
    [('n', Nat), ('m', Nat), ('p', Bool), ('k', Int), ('s', Text), ('r', Real), ('c', Char), ('u', NatSet)];

/// A name that takes any type, and is never exported.
const LOCAL: Name = 'x';

/// Functions that share their argument types and their result type.
const SIGNATURES: &[(&[&str], &[Type], Type)] = &[
    (&["+", "-", "-", "-", "*", "/", "%", "^"], &[Nat, Nat], Nat),
    (&["+", "-", "-", "/"], &[Nat, Nat], Nat),
    (&["+", "-"], &[Nat, Nat], Nat),
    (&["succ"], &[Nat], Nat),
    (&["abs"], &[Int], Nat),
    (&["length"], &[Text], Nat),
    (&["index", "rindex"], &[Text, Text], Nat),
    (&["+", "-", "*", "/", "%"], &[Int, Int], Int),
    (&["+", "-", "*", "/", "%"], &[Int, Int], Int),
    (&["^"], &[Int, Nat], Int),
    (&["succ", "sign", "-"], &[Int], Int),
    (&["-"], &[Nat], Int),
    (&["+", "-", "*", "/", "^"], &[Real, Real], Real),
    (&["-"], &[Real], Real),
    (&["tolower", "toupper"], &[Char], Char),
    (&["nth"], &[Text, Nat], Char),
    (&["islower", "isupper", "isalpha", "isdigit", "isalnum", "isxdigit"], &[Char], Bool),
    (&["empty"], &[Text], Bool),
    (&["isin"], &[Nat, NatSet], Bool),
    (&["string"], &[Nat], Text),
    (&["string"], &[Int], Text),
    (&["string"], &[Char], Text),
    (&["string"], &[Real], Text),
    (&["concat"], &[Text, Text], Text),
    (&["prefix", "suffix"], &[Text, Nat], Text),
    (&["substr"], &[Text, Nat, Nat], Text),
    (&["insert", "insert", "remove"], &[Nat, NatSet], NatSet),
    (&["union", "inter", "diff"], &[NatSet, NatSet], NatSet),
];

pub fn type_of(name: Name) -> Type {
    NAMES.iter().find(|entry| entry.0 == name).expect("a name that can be exported").1
}

pub fn natural(n: u64) -> Expr {
    Expr::Literal(Value::Nat(n))
}

impl Generator<'_> {
    /// A type that a label's field can have.
    pub(super) fn scalar_type(&mut self) -> Type {
        self.dice.pick(&[Nat, Nat, Nat, Nat, Nat, Nat, Nat, Nat, Bool, Bool, Int, Int, Text, Real, Char])
    }

    fn any_type(&mut self) -> Type {
        if self.dice.one_in(16) { NatSet } else { self.scalar_type() }
    }

    pub(super) fn name(&mut self, ty: Type, exported: bool) -> Name {
        let names: Vec<_> = NAMES.iter().filter(|entry| entry.1 == ty).map(|entry| entry.0).collect();
        if !exported && self.dice.one_in(4) { LOCAL } else { self.dice.pick(&names) }
    }

    pub(super) fn connective(&mut self) -> Connective {
        use Connective::{And, Equ, Implies, Or, Xor};
        self.dice.pick(&[And, And, And, And, Or, Or, Or, Or, Implies, Implies, Xor, Equ])
    }

    pub(super) fn literal(&mut self, ty: Type) -> Value {
        match ty {
            Bool => Value::Bool(self.dice.one_in(2)),
            Nat => Value::Nat(self.dice.pick(&[0, 0, 1, 1, 1, 2, 2, 3])),
            Int => Value::Int(self.dice.pick(&[0, 1, -1, 2, -2])),
            Real => Value::real(self.dice.pick(&[0.0, 1.0, 0.5, 2.0, -1.5])),
            Char => Value::Char(self.dice.pick(&['a', 'G', '1', '\n'])),
            Text => Value::string(self.dice.pick(&["a", "b", "ab", "", "1", "ab\"a"])),
            NatSet => Value::NatSet((0..3).filter(|_| self.dice.one_in(3)).collect()),
        }
    }

    pub(super) fn variable(&mut self, scope: &Scope, ty: Type, bounded: bool) -> Option<Expr> {
        let fitting: Vec<_> =
            scope.variables.iter().filter(|v| v.ty == ty && (v.bounded || !bounded)).collect();
        (!fitting.is_empty()).then(|| Expr::Variable(self.dice.pick(&fitting).name))
    }

    fn atom(&mut self, scope: &Scope, ty: Type, bounded: bool) -> Expr {
        let variable = self.variable(scope, ty, bounded).filter(|_| !self.dice.one_in(4));
        variable.unwrap_or_else(|| Expr::Literal(self.literal(ty)))
    }

    /// An expression for a place that fixes its type.
    pub(super) fn expr(&mut self, scope: &Scope, ty: Type, depth: usize) -> Expr {
        if depth == 0 || !self.dice.one_in(2) {
            return match ty {
                Nat if self.dice.one_in(64) => natural(u64::MAX),
                Int if self.dice.one_in(32) => Expr::Literal(Value::Int(i64::MAX)),
                _ => self.atom(scope, ty, false),
            };
        }
        let operand = |this: &mut Self| Box::new(this.expr(scope, Bool, depth - 1));
        match (ty, self.dice.below(6)) {
            (Bool, 0..=1) => self.comparison(scope, depth - 1),
            (Bool, 2) => Expr::Not(operand(self)),
            (Bool, 3..=4) => Expr::Binary(self.connective(), operand(self), operand(self)),
            _ => self.application(scope, ty, depth - 1),
        }
    }

    fn application(&mut self, scope: &Scope, ty: Type, depth: usize) -> Expr {
        let signatures: Vec<_> = SIGNATURES.iter().filter(|signature| signature.2 == ty).collect();
        let (functions, parameters, _) = self.dice.pick(&signatures);
        let function = self.dice.pick(functions);
        let argument = |&parameter: &Type| match (function, parameter, parameters.len()) {
            ("string", Real, _) => Expr::Of(Box::new(Expr::Literal(self.literal(Real))), Real),
            ("-", _, 1) => self.annotated(scope, parameter, depth),
            ("string", ..) => self.typed(scope, parameter, depth),
            _ => self.expr(scope, parameter, depth),
        };
        Expr::Apply(function, parameters.iter().map(argument).collect())
    }

    /// An expression for a place that takes any type, where a bare numeral is a natural.
    pub(super) fn typed(&mut self, scope: &Scope, ty: Type, depth: usize) -> Expr {
        if matches!(ty, Int | Real) { self.annotated(scope, ty, depth) } else { self.expr(scope, ty, depth) }
    }

    /// An expression whose own text fixes its type.
    pub(super) fn annotated(&mut self, scope: &Scope, ty: Type, depth: usize) -> Expr {
        match self.expr(scope, ty, depth) {
            expr if matches!(expr, Expr::Variable(_)) || !matches!(ty, Nat | Int | Real) => expr,
            expr => Expr::Of(Box::new(expr), ty),
        }
    }

    fn comparison(&mut self, scope: &Scope, depth: usize) -> Expr {
        let in_scope = !scope.variables.is_empty() && !self.dice.one_in(4);
        let ty = if in_scope { self.dice.pick(&scope.variables).ty } else { self.any_type() };
        let mut operands = vec![self.typed(scope, ty, depth), self.expr(scope, ty, depth)];
        operands.rotate_left(self.dice.below(2));
        Expr::Apply(self.dice.pick(&["=", "<>", "<", "<=", ">", ">="]), operands)
    }

    /// A boolean expression that is seldom a mere constant.
    pub(super) fn test(&mut self, scope: &Scope) -> Expr {
        let depth = self.dice.pick(&[0, 1, 1, 2]);
        if self.dice.one_in(3) { self.expr(scope, Bool, 3) } else { self.comparison(scope, depth) }
    }

    /// An expression that is fit to be a bound or the argument of a recursion: it has few values.
    pub(super) fn bounded(&mut self, scope: &Scope, ty: Type) -> Expr {
        let (function, limit) = match (ty, self.dice.below(6)) {
            (Real, _) | (_, 0..=2) => return self.atom(scope, ty, true),
            (Nat, 3) => return Expr::Apply("-", vec![self.atom(scope, Nat, true), natural(1)]),
            (Nat, 4) => {
                let next = Expr::Apply("+", vec![self.atom(scope, Nat, false), natural(1)]);
                return Expr::Apply("%", vec![next, natural(3)]);
            }
            (Bool | Char, _) => return self.expr(scope, ty, 2),
            (Nat, _) => ("%", Value::Nat(3)),
            (Int, _) => ("%", Value::Int(self.dice.pick(&[2, -2]))),
            (Text, _) => ("prefix", Value::Nat(2)),
            (NatSet, _) => ("inter", Value::NatSet([0, 1].into())),
        };
        Expr::Apply(function, vec![self.expr(scope, ty, 2), Expr::Literal(limit)])
    }

    pub(super) fn arguments(&mut self, scope: &Scope, types: &[Type]) -> Vec<Expr> {
        types.iter().map(|&ty| self.bounded(scope, ty)).collect()
    }

    /// One or two declarations of distinct names.
    pub(super) fn declarations<T: Clone>(
        &mut self,
        exported: bool,
        value: impl FnMut(&mut Self, Type) -> T,
    ) -> Vec<Declaration<T>> {
        self.declarations_of(Self::any_type, exported, value)
    }

    fn declarations_of<T: Clone>(
        &mut self,
        pick_type: impl Fn(&mut Self) -> Type,
        exported: bool,
        mut value: impl FnMut(&mut Self, Type) -> T,
    ) -> Vec<Declaration<T>> {
        let mut declare = |this: &mut Self| {
            let ty = pick_type(this);
            Declaration { name: this.name(ty, exported), ty, value: value(this, ty) }
        };
        let first = declare(self);
        let second = match self.dice.below(8) {
            0..=4 => None,
            5 => Some(Declaration { name: self.name(first.ty, exported), ..first.clone() }),
            _ => Some(declare(self)),
        };
        let second = second.filter(|second| second.name != first.name);
        [first].into_iter().chain(second).collect()
    }

    /// The parameters of a fixed point or a loop, of which half have none.
    pub(super) fn parameters(&mut self, scope: &Scope) -> Vec<Binding> {
        self.maybe(2, |this| this.declarations(false, |this, ty| this.bounded(scope, ty))).unwrap_or_default()
    }

    pub(super) fn ranges(&mut self, scope: &Scope) -> Vec<Range> {
        self.declarations_of(
            |this| this.dice.pick(&[Nat, Nat, Nat, Bool, Int]),
            false,
            |this, ty| (ty != Bool).then(|| (this.lower_bound(scope, ty), this.bounded(scope, ty))),
        )
    }

    /// A bound that seldom leaves a range empty.
    pub(super) fn lower_bound(&mut self, scope: &Scope, ty: Type) -> Expr {
        let least = if ty == Int { Value::Int(-1) } else { Value::Nat(0) };
        self.maybe(2, |this| this.bounded(scope, ty)).unwrap_or(Expr::Literal(least))
    }

    /// A pattern for a value of the type `ty`.
    pub(super) fn pattern(&mut self, ty: Type) -> Pattern {
        let constant = |this: &mut Self| Pattern::Constant(this.literal(ty));
        match self.dice.below(12) {
            0 => Pattern::Any,
            1..=3 => constant(self),
            4..=8 => Pattern::Bind(self.name(ty, true), ty),
            9 => Pattern::AnyOf(ty),
            _ => Pattern::Either(Box::new(constant(self)), Box::new(constant(self))),
        }
    }
}
