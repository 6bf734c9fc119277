//! Names and types for texts that declare their own types and functions.
//!
//! Types flow both ways: a literal such as `[]` takes its type from its place. The predefined types and
//! their overloads are left to [`Overloaded`].

mod binders;
mod declarations;
mod expressions;
mod operators;

use hashbrown::{HashMap, HashSet};

use super::notation::{Bracket, Phrase};
use super::overloads::{Overloaded, how_to_get, wrong_type};
use super::syntax::{Mistake, Name};
use super::{Definitions, Expr, ExprKind, FunctionId, Shape, Type, Value, VariableId};
use crate::source::Span;

pub use declarations::MAX_TYPE_PARTS;

type Result<T> = std::result::Result<T, Mistake>;

/// Adds declarations to [`Definitions`], and types expressions in their scope.
pub(crate) struct Checker<'a> {
    pub definitions: &'a mut Definitions,
    /// Whether a number may stand for a value of a sort, as it may outside the body of a model.
    pub numbered_sorts: bool,
    /// Whether reals, characters, strings and sets may be used. No state can hold them.
    pub all_types: bool,
    /// Names that stand for literals, unless something else has them.
    pub constants: HashMap<String, Value>,
    /// The variables that types may read.
    parameters: HashSet<VariableId>,
    names: HashMap<String, Meaning>,
    types: HashMap<String, Type>,
    locals: Vec<VariableId>,
    /// The variables that patterns bound and nothing has read yet.
    unread: HashMap<VariableId, Span>,
}

#[derive(Clone, Copy)]
enum Meaning {
    Variable(VariableId),
    Function(FunctionId),
    Constructor(Type, u32),
}

/// An expression whose type may still depend on its place.
enum Inferred {
    /// Of a predefined type, or a range.
    Plain(Overloaded),
    Declared(Expr, Type),
    /// `[]` or `{}`
    Empty(Bracket, Span),
}

impl<'a> Checker<'a> {
    /// The scope of all the types and functions in `definitions`, and of the given variables.
    pub fn new(definitions: &'a mut Definitions, parameters: &[VariableId], others: &[VariableId]) -> Self {
        let mut names = HashMap::new();
        for &(_, ty) in &definitions.type_names {
            let forms = definitions.constructors(ty).iter().zip(0..);
            names.extend(forms.map(|(form, tag)| (form.name.to_string(), Meaning::Constructor(ty, tag))));
        }
        for (position, function) in definitions.functions.iter().enumerate() {
            names.insert(function.name.clone(), Meaning::Function(FunctionId::new(position)));
        }
        for &variable in parameters.iter().chain(others) {
            names.insert(definitions.variable(variable).name.clone(), Meaning::Variable(variable));
        }
        Self {
            types: definitions.type_names.iter().cloned().collect(),
            definitions,
            numbered_sorts: false,
            all_types: false,
            constants: HashMap::new(),
            parameters: parameters.iter().copied().collect(),
            names,
            locals: Vec::new(),
            unread: HashMap::new(),
        }
    }

    /// Declares a constant that types may read.
    pub fn declare_parameter(&mut self, name: &Name, ty: Type) -> Result<VariableId> {
        self.declare(name, ty).inspect(|&variable| _ = self.parameters.insert(variable))
    }

    /// Declares a variable, until the end of the innermost [`Checker::scoped`] if there is one.
    pub fn declare(&mut self, name: &Name, ty: Type) -> Result<VariableId> {
        let variable = self.definitions.add_variable(&name.text, ty);
        self.define(name, Meaning::Variable(variable))?;
        self.locals.push(variable);
        Ok(variable)
    }

    fn define(&mut self, name: &Name, meaning: Meaning) -> Result<()> {
        let what = match self.names.insert(name.text.clone(), meaning) {
            None => return Ok(()),
            Some(Meaning::Variable(variable)) if self.parameters.contains(&variable) => "a parameter",
            Some(Meaning::Variable(_)) => "a variable",
            Some(Meaning::Function(_)) => "a function",
            Some(Meaning::Constructor(..)) => "a constructor",
        };
        Err(Mistake::new(name.span, format!("`{}` is already {what} here", name.text))
            .help("a name never hides another: rename one of the two"))
    }

    /// Runs `work`, and then forgets the variables that it declared.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.locals.len();
        let result = work(self)?;
        for variable in self.locals.split_off(outer) {
            let name = &self.definitions.variable(variable).name;
            self.names.remove(name);
            // A misspelt constructor would otherwise match everything.
            if let Some(span) = self.unread.remove(&variable) {
                return Err(Mistake::new(span, format!("this pattern binds `{name}`, which nothing reads"))
                    .help_if(self.suggestion(name))
                    .help("a new name matches any value; write `any` if that is what you mean"));
            }
        }
        Ok(result)
    }

    /// `phrase` as a value for a place of the type `ty`. Bounds are checked when it is evaluated.
    pub fn check(&mut self, phrase: &Phrase, ty: Type) -> Result<Expr> {
        let inferred = self.infer(phrase, Some(ty))?;
        self.coerce(inferred, ty)
    }

    /// `phrase` where any type will do, and a type in whose bounds its value surely is.
    pub fn synthesise(&mut self, phrase: &Phrase) -> Result<(Expr, Type)> {
        let inferred = self.infer(phrase, None)?;
        let ty = self.common_type([&inferred])?;
        let expr = self.coerce(inferred, ty)?;
        let ty = self.definitions.type_of(&expr);
        let ty = if is_checked(&expr) { ty } else { self.unbounded(ty) };
        Ok((expr, ty))
    }

    /// `ty` without the bounds on its numbers.
    fn unbounded(&mut self, ty: Type) -> Type {
        let Some(element) = self.definitions.element(ty) else { return self.definitions.base(ty) };
        let wider = self.unbounded(element);
        let shape = match self.definitions.shape(ty) {
            _ if wider == element => return ty,
            Some(&Shape::Array { index, .. }) => Shape::Array { index, element: wider },
            Some(Shape::Bag(_)) => Shape::Bag(wider),
            _ => Shape::Seq { element: wider, lossy: false },
        };
        self.definitions.add_type(shape)
    }

    fn inferred(&self, kind: ExprKind, span: Span) -> Inferred {
        let expr = Expr { kind, span };
        match self.definitions.base(self.definitions.type_of(&expr)) {
            ty @ Type::Defined(_) => Inferred::Declared(expr, ty),
            ty => Inferred::Plain(Overloaded::settled(expr, ty).widening()),
        }
    }

    /// The type that suits all of `items` best. [`Checker::coerce`] finds those that it does not suit.
    fn common_type<'i>(&self, items: impl IntoIterator<Item = &'i Inferred>) -> Result<Type> {
        let (mut plain, mut empty) = (Vec::new(), Span::default());
        for item in items {
            match item {
                Inferred::Declared(_, ty) => return Ok(*ty),
                Inferred::Plain(overloaded) => plain.push(overloaded),
                Inferred::Empty(_, span) => empty = *span,
            }
        }
        let first = plain.first().ok_or_else(|| untyped(empty))?;
        let suits = |&ty: &Type| plain.iter().all(|overloaded| overloaded.admits(ty));
        Ok(Type::ALL.into_iter().find(suits).unwrap_or_else(|| first.preferred()))
    }

    /// `items` as values of the type `ty`, of which any may take the place of another.
    fn coerce_alike(&self, items: Vec<Inferred>, ty: Type) -> Result<Vec<Expr>> {
        let mut declared = items.iter().filter_map(|item| match item {
            Inferred::Declared(expr, own) if self.definitions.compatible(*own, ty) => Some((expr.span, *own)),
            _ => None,
        });
        if let Some((_, first)) = declared.next()
            && let Some((span, own)) = declared.find(|&(_, own)| !self.are_indexed_alike(first, own))
        {
            let needed = format!("`{}`", self.definitions.show_type(first));
            return Err(self.is_not(span, own, &needed).help(
                "their indices start at different numbers: give the arrays one type, or convert one with `of`",
            ));
        }
        items.into_iter().map(|item| self.coerce(item, ty)).collect()
    }

    /// Whether an index selects the same position in the arrays of two compatible types.
    fn are_indexed_alike(&self, a: Type, b: Type) -> bool {
        let definitions = &*self.definitions;
        let start = |array: Type| match definitions.shape(array)? {
            &Shape::Array { index, .. } if let Some(Shape::Range { low, .. }) = definitions.shape(index) => {
                Some(definitions.show(low))
            }
            _ => None,
        };
        let elements = definitions.element(a).zip(definitions.element(b));
        a == b || (start(a) == start(b) && elements.is_none_or(|(a, b)| self.are_indexed_alike(a, b)))
    }

    fn coerce(&self, inferred: Inferred, ty: Type) -> Result<Expr> {
        let (base, shape) = (self.definitions.base(ty), self.definitions.shape(ty));
        let is_sort = matches!(shape, Some(Shape::Opaque { .. }));
        let needed = || format!("`{}`", self.definitions.show_type(ty));
        let mistake = match inferred {
            Inferred::Plain(plain) if plain.admits(base) => return plain.resolve(base),
            Inferred::Plain(plain) if is_sort && self.numbered_sorts && plain.admits(Type::Nat) => {
                return Ok(Expr::cast(plain.resolve(Type::Nat)?, ty));
            }
            Inferred::Declared(expr, own) if self.definitions.compatible(own, ty) => return Ok(expr),
            Inferred::Empty(bracket, span) if self.is_written(ty, bracket) => {
                return Ok(Expr { kind: ExprKind::Collection(ty, Vec::new()), span });
            }
            Inferred::Plain(plain) if (plain.preferred(), base) == (Type::Int, Type::Nat) => {
                return Err(self
                    .is_not(plain.span(), Type::Int, &needed())
                    .help("`(E) of nat` turns an `int` that is not negative into a `nat`"));
            }
            Inferred::Plain(plain) => self.is_not(plain.span(), plain.preferred(), &needed()),
            Inferred::Declared(expr, own) => self.is_not(expr.span, own, &needed()),
            Inferred::Empty(bracket, span) => {
                let kind = if bracket == Bracket::Square { "a sequence" } else { "a bag" };
                Mistake::new(span, format!("this is {kind}, but {} is needed here", needed()))
            }
        };
        Err(mistake.help(self.how_to_write(ty)))
    }

    fn how_to_write(&self, ty: Type) -> String {
        let advice = match self.definitions.shape(ty) {
            None | Some(Shape::Range { .. }) => how_to_get(ty),
            Some(Shape::Opaque { .. }) => {
                "the values of a sort have no names: use a variable, or a range type"
            }
            Some(Shape::Variant(_)) => {
                return format!("its constructors are `{}`", self.definitions.show_shape(ty));
            }
            Some(Shape::Array { .. }) => "an array is written `[a, b]` or `[E for i: T]`",
            Some(Shape::Bag(_)) => "a bag is written `{}`, `{a}` or `{a, b}`",
            Some(Shape::Seq { .. }) => "a sequence is written `[]`, `[a]` or `[a, b]`",
        };
        advice.to_owned()
    }

    /// Whether the values of `ty` are written in these brackets.
    fn is_written(&self, ty: Type, bracket: Bracket) -> bool {
        match self.definitions.shape(ty) {
            Some(Shape::Bag(_)) => bracket == Bracket::Curly,
            Some(Shape::Array { .. } | Shape::Seq { .. }) => bracket == Bracket::Square,
            _ => false,
        }
    }

    fn is_not(&self, span: Span, ty: Type, needed: &str) -> Mistake {
        wrong_type(span, self.definitions.show_type(ty), needed)
    }
}

fn untyped(span: Span) -> Mistake {
    Mistake::new(span, "nothing tells the type of this empty collection")
        .help("give it one, as in `let none: seq of nat := [] in ... end let`")
}

/// Whether the value of `expr` has been checked against the bounds of its type.
fn is_checked(expr: &Expr) -> bool {
    use super::Function::{Head, Tail};
    match &expr.kind {
        ExprKind::Variable(_) | ExprKind::Call(..) | ExprKind::Cast(..) | ExprKind::Field(..) => true,
        ExprKind::Index(_, parts) => is_checked(&parts[0]),
        ExprKind::Apply(Head | Tail, operands) => is_checked(&operands[0]),
        _ => false,
    }
}
