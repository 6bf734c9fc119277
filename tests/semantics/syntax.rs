//! MCL as the tests see it. Nothing is shared with the product, so its parser is tested too.

use std::collections::BTreeSet;

pub type Name = char;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Nat,
    Bool,
    Int,
    String,
    Real,
    Char,
    NatSet,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Bool(bool),
    Nat(u64),
    Int(i64),
    /// The bits of a finite number.
    Real(u64),
    Char(char),
    String(String),
    NatSet(BTreeSet<u64>),
}

impl Value {
    pub fn real(number: f64) -> Self {
        Self::Real((number + 0.0).to_bits())
    }

    pub fn string(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

/// From the tightest to the loosest, but for `or` and `xor`, which tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connective {
    And,
    Or,
    Xor,
    Implies,
    Equ,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Literal(Value),
    Variable(Name),
    Of(Box<Expr>, Type),
    Not(Box<Expr>),
    Binary(Connective, Box<Expr>, Box<Expr>),
    /// A function or an operator, by its spelling.
    Apply(&'static str, Vec<Expr>),
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Any,
    AnyOf(Type),
    Constant(Value),
    Bind(Name, Type),
    Either(Box<Pattern>, Box<Pattern>),
}

#[derive(Clone, Debug)]
pub enum Offer {
    Send(Type, Expr),
    Receive(Pattern),
}

/// Part of a regexp: between `least` and `most` characters of a class.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub text: &'static str,
    pub class: fn(char) -> bool,
    pub least: usize,
    pub most: usize,
}

#[derive(Clone, Debug)]
pub enum Action {
    Constant(bool),
    Tau,
    Text(String),
    Regexp(Vec<Piece>),
    /// The gate is the first offer. `trailing` is what follows the ellipsis, if there is one.
    Pattern {
        leading: Vec<Offer>,
        trailing: Option<Vec<Offer>>,
        guard: Option<Expr>,
    },
    Not(Box<Action>),
    Binary(Connective, Box<Action>, Box<Action>),
}

/// A variable, and what its declaration says of it besides the type.
#[derive(Clone, Debug)]
pub struct Declaration<T> {
    pub name: Name,
    pub ty: Type,
    pub value: T,
}

pub type Binding = Declaration<Expr>;
/// A boolean has no bounds.
pub type Range = Declaration<Option<(Expr, Expr)>>;

#[derive(Clone, Debug)]
pub struct Branch<T> {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: T,
}

/// The constructs that state formulas and regular formulas have in common.
#[derive(Clone, Debug)]
pub enum Control<T> {
    Let(Vec<Binding>, T),
    If(Vec<(Formula, T)>, Option<T>),
    Case(Expr, Vec<Branch<T>>),
}

#[derive(Clone, Debug)]
pub enum Count {
    Exactly(Expr),
    AtLeast(Expr),
    AtMost(Expr),
    Between(Expr, Expr),
}

#[derive(Clone, Debug)]
pub enum Regular {
    Step(Action),
    Nil,
    Sequence(Box<Regular>, Box<Regular>),
    Either(Box<Regular>, Box<Regular>),
    Optional(Box<Regular>),
    Star(Box<Regular>),
    Plus(Box<Regular>),
    Count(Box<Regular>, Count),
    Control(Box<Control<Regular>>),
    Choice(Vec<Range>, Box<Regular>),
    While(Box<Formula>, Box<Regular>),
    Repeat(Box<Regular>, Box<Formula>),
    For { name: Name, from: Expr, to: Expr, step: Option<u64>, body: Box<Regular> },
    Loop { parameters: Vec<Binding>, results: Vec<Declaration<()>>, body: Box<Regular> },
    Continue(Vec<Expr>),
    Exit(Vec<Expr>),
    Export(Vec<Binding>),
}

#[derive(Clone, Debug)]
pub struct Modality {
    /// A box rather than a diamond.
    pub universal: bool,
    pub weak: bool,
    pub path: Regular,
}

#[derive(Clone, Debug)]
pub enum Formula {
    Data(Expr),
    Not(Box<Formula>),
    Binary(Connective, Box<Formula>, Box<Formula>),
    Modal(Box<Modality>, Box<Formula>),
    /// `< R > @` or `[ R ] -|`
    Looping(Box<Modality>),
    Fixpoint {
        greatest: bool,
        name: Name,
        parameters: Vec<Binding>,
        body: Box<Formula>,
    },
    Call(Name, Vec<Expr>),
    Quantifier {
        universal: bool,
        ranges: Vec<Range>,
        body: Box<Formula>,
    },
    Control(Box<Control<Formula>>),
}

impl Formula {
    pub fn constant(truth: bool) -> Self {
        Self::Data(Expr::Literal(Value::Bool(truth)))
    }
}
