//! Expressions that the prover makes up. They have no place of their own in any text.

use crate::base::source::Span;
use crate::data::{
    Among, Binder, Comprehension, Definitions, Expr, ExprKind, Function, Quantifier, Type, Value, VariableId,
};

pub fn unplaced(kind: ExprKind) -> Expr {
    Expr { kind, span: Span::default() }
}

pub fn variable(variable: VariableId) -> Expr {
    Expr::variable(variable, Span::default())
}

pub fn constant(value: Value) -> Expr {
    Expr::constant(value, Span::default())
}

/// `value`, which has the type `ty` and holds no collection.
pub fn literal(definitions: &Definitions, ty: Type, value: &Value) -> Expr {
    let Value::Constructed(whole) = value else { return constant(value.clone()) };
    let fields = definitions.constructors(ty)[whole.tag as usize].fields.iter().zip(value.elements());
    let fields = fields.map(|(field, value)| literal(definitions, field.ty, value));
    unplaced(ExprKind::Construct(ty, whole.tag, fields.collect()))
}

pub fn apply<const N: usize>(function: Function, operands: [Expr; N]) -> Expr {
    Expr::apply(function, operands.into(), Span::default())
}

pub fn equal(left: Expr, right: Expr) -> Expr {
    apply(Function::Equal, [left, right])
}

pub fn not(condition: Expr) -> Expr {
    match condition.kind {
        ExprKind::Apply(Function::Not, mut operands) => operands.remove(0),
        ExprKind::Apply(Function::Equal, operands) => unplaced(ExprKind::Apply(Function::NotEqual, operands)),
        ExprKind::Apply(Function::NotEqual, operands) => unplaced(ExprKind::Apply(Function::Equal, operands)),
        ExprKind::Apply(Function::LessOrEqual, operands)
            if matches!(operands[1].kind, ExprKind::Constant(_)) =>
        {
            unplaced(ExprKind::Apply(Function::Greater, operands))
        }
        _ => apply(Function::Not, [condition]),
    }
}

/// The `and` or the `or` of any number of operands.
pub fn junction(function: Function, operands: impl IntoIterator<Item = Expr>) -> Expr {
    let mut operands: Vec<Expr> = operands.into_iter().collect();
    match operands.len() {
        0 => constant(Value::Bool(function == Function::And)),
        1 => operands.remove(0),
        _ => unplaced(ExprKind::Apply(function, operands)),
    }
}

pub fn quantified(quantifier: Quantifier, variables: &[VariableId], body: Expr) -> Expr {
    variables.iter().rfold(body, |body, &variable| {
        let binder = Binder { variable, among: Among::All, span: body.span };
        Expr { span: body.span, kind: ExprKind::Quantify(quantifier, Box::new(binder), Box::new(body)) }
    })
}

/// `[element for variable: T]`, or the same as a bag.
pub fn tabulated(ty: Type, variable: VariableId, element: Expr) -> Expr {
    let binder = Binder { variable, among: Among::All, span: element.span };
    unplaced(ExprKind::Comprehension(
        ty,
        Box::new(Comprehension { binders: vec![binder], filter: None, element }),
    ))
}

/// Up to `limit` applications of the constructor `tag`, with each field taken from its list of `choices`.
pub fn constructions(ty: Type, tag: u32, choices: &[Vec<Expr>], limit: usize) -> impl Iterator<Item = Expr> {
    product(choices, limit).into_iter().map(move |fields| unplaced(ExprKind::Construct(ty, tag, fields)))
}

/// The first ways, up to `limit`, to take one of each list.
pub fn product<T: Clone>(choices: &[Vec<T>], limit: usize) -> Vec<Vec<T>> {
    choices.iter().fold(vec![Vec::new()], |tuples, choices| {
        let longer = tuples
            .iter()
            .flat_map(|tuple| choices.iter().map(|last| [&tuple[..], std::slice::from_ref(last)].concat()));
        longer.take(limit).collect()
    })
}
