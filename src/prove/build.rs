//! Expressions that the prover makes up. They have no place of their own in any text.

use crate::data::{
    Among, Binder, Comprehension, Definitions, Expr, ExprKind, Function, Pattern, Quantifier, Shape, Type,
    Value, VariableId,
};
use crate::source::Span;
use crate::stack::with_room;

pub fn expr(kind: ExprKind) -> Expr {
    Expr { kind, span: Span::default() }
}

pub fn variable(variable: VariableId) -> Expr {
    expr(ExprKind::Variable(variable))
}

pub fn constant(value: Value) -> Expr {
    expr(ExprKind::Constant(value))
}

pub fn apply<const N: usize>(function: Function, operands: [Expr; N]) -> Expr {
    expr(ExprKind::Apply(function, operands.into()))
}

pub fn equal(left: Expr, right: Expr) -> Expr {
    apply(Function::Equal, [left, right])
}

pub fn not(condition: Expr) -> Expr {
    match condition.kind {
        ExprKind::Apply(Function::Not, mut operands) => operands.remove(0),
        ExprKind::Apply(Function::Equal, operands) => expr(ExprKind::Apply(Function::NotEqual, operands)),
        ExprKind::Apply(Function::NotEqual, operands) => expr(ExprKind::Apply(Function::Equal, operands)),
        ExprKind::Apply(Function::LessOrEqual, operands)
            if matches!(operands[1].kind, ExprKind::Constant(_)) =>
        {
            expr(ExprKind::Apply(Function::Greater, operands))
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
        _ => expr(ExprKind::Apply(function, operands)),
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
    expr(ExprKind::Comprehension(ty, Box::new(Comprehension { binder, filter: None, element })))
}

/// The operands of an associative `function`, however they are grouped.
pub fn parts(function: Function, whole: &Expr) -> Vec<Expr> {
    match &whole.kind {
        ExprKind::Apply(own, operands) if *own == function => {
            operands.iter().flat_map(|part| parts(function, part)).collect()
        }
        ExprKind::Constant(Value::Bool(true)) if function == Function::And => Vec::new(),
        _ => vec![whole.clone()],
    }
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

pub fn as_variable(expr: &Expr) -> Option<VariableId> {
    if let ExprKind::Variable(variable) = expr.kind { Some(variable) } else { None }
}

/// Calls `visit` on `expr` and on all that is in it.
pub fn for_each<'a>(expr: &'a Expr, visit: &mut impl FnMut(&'a Expr)) {
    visit(expr);
    with_room(|| expr.for_each_operand(&mut |operand| for_each(operand, visit)));
}

/// The variables that `expr` reads and does not bind, in order. Those of the functions that it calls are not.
pub fn free_variables(expr: &Expr) -> Vec<VariableId> {
    let (mut read, mut bound) = (Vec::new(), Vec::new());
    for_each(expr, &mut |part| match &part.kind {
        ExprKind::Variable(variable) if !read.contains(variable) => read.push(*variable),
        ExprKind::Quantify(_, binder, _) => bound.push(binder.variable),
        ExprKind::Comprehension(_, rule) => bound.push(rule.binder.variable),
        ExprKind::Let(binding, _) => bound.push(binding.variable),
        ExprKind::Is(_, pattern) => pattern.for_each_leaf(&mut |leaf| {
            if let Pattern::Bind(variable) = leaf {
                bound.push(*variable);
            }
        }),
        _ => {}
    });
    read.retain(|variable| !bound.contains(variable));
    read
}

/// Rebuilds `expr` from the leaves up, with `change` applied to each part.
pub fn rewrite(expr: &Expr, change: &mut impl FnMut(Expr) -> Expr) -> Expr {
    let mut copy = expr.clone();
    rewrite_in_place(&mut copy, change);
    copy
}

fn rewrite_in_place(whole: &mut Expr, change: &mut impl FnMut(Expr) -> Expr) {
    with_room(|| operands_mut(whole).into_iter().for_each(|operand| rewrite_in_place(operand, change)));
    *whole = change(std::mem::replace(whole, constant(Value::Bool(true))));
}

fn operands_mut(whole: &mut Expr) -> Vec<&mut Expr> {
    fn of_binder(binder: &mut Binder) -> Vec<&mut Expr> {
        match &mut binder.among {
            Among::All => Vec::new(),
            Among::Between(low, high) => vec![low, high],
            Among::Elements(collection) => vec![collection],
        }
    }
    fn of_pattern(pattern: &mut Pattern) -> Vec<&mut Expr> {
        match pattern {
            Pattern::Any | Pattern::Bind(_) => Vec::new(),
            Pattern::Equal(value) => vec![value],
            Pattern::Construct(_, _, fields) => fields.iter_mut().flat_map(of_pattern).collect(),
            Pattern::Seq(first, rest) => {
                first.iter_mut().chain(rest.as_deref_mut()).flat_map(of_pattern).collect()
            }
        }
    }
    match &mut whole.kind {
        ExprKind::Constant(_) | ExprKind::Variable(_) | ExprKind::Unmatched(_) => Vec::new(),
        ExprKind::Apply(_, all)
        | ExprKind::Call(_, all)
        | ExprKind::Construct(_, _, all)
        | ExprKind::Collection(_, all) => all.iter_mut().collect(),
        ExprKind::Cast(operand, _) | ExprKind::Field(_, operand, _) => vec![operand],
        ExprKind::Index(_, parts) => parts.iter_mut().collect(),
        ExprKind::If(parts) => parts.iter_mut().collect(),
        ExprKind::Let(binding, body) => vec![&mut binding.value, body],
        ExprKind::Comprehension(_, rule) => of_binder(&mut rule.binder)
            .into_iter()
            .chain(&mut rule.filter)
            .chain([&mut rule.element])
            .collect(),
        ExprKind::Is(subject, pattern) => of_pattern(pattern).into_iter().chain([&mut **subject]).collect(),
        ExprKind::Quantify(_, binder, body) => of_binder(binder).into_iter().chain([&mut **body]).collect(),
    }
}

/// Replaces variables, all at once.
pub fn substitute(expr: &Expr, values: &[(VariableId, Expr)]) -> Expr {
    rewrite(expr, &mut |part| {
        let value = values.iter().rfind(|(variable, _)| as_variable(&part) == Some(*variable));
        value.map_or(part, |(_, value)| value.clone())
    })
}

/// Whether `condition` is written as the denial of another.
pub fn is_negative(condition: &Expr) -> bool {
    matches!(condition.kind, ExprKind::Apply(Function::Not | Function::NotEqual, _))
}

/// Whether `whole` itself adds up or counts over many values.
pub fn has_totals(definitions: &Definitions, whole: &Expr) -> bool {
    let shape = |collection: &Expr| definitions.shape(definitions.type_of(collection));
    let mut found = false;
    for_each(whole, &mut |part| {
        found |= match &part.kind {
            ExprKind::Apply(Function::Size, operands) => matches!(shape(&operands[0]), Some(Shape::Bag(_))),
            ExprKind::Apply(Function::Count, operands) => {
                matches!(shape(&operands[1]), Some(Shape::Array { .. }))
            }
            kind => matches!(kind, ExprKind::Quantify(Quantifier::Count | Quantifier::Sum, ..)),
        };
    });
    found
}
