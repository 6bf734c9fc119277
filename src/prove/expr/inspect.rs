//! What an expression is made of, and what it reads.

use crate::base::stack::with_room;
use crate::data::{
    Definitions, Expr, ExprKind, Function, Pattern, Quantifier, Shape, Type, Value, VariableId,
};
use crate::model::plts::Model;

/// The most values of a type that has [few](is_few).
const FEW: u64 = 8;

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

pub fn as_variable(expr: &Expr) -> Option<VariableId> {
    if let ExprKind::Variable(variable) = expr.kind { Some(variable) } else { None }
}

/// Whether `condition` is written as the denial of another.
pub fn is_negative(condition: &Expr) -> bool {
    matches!(condition.kind, ExprKind::Apply(Function::Not | Function::NotEqual, _))
}

/// Calls `visit` on `expr` and on all that is in it.
pub fn for_each<'a>(expr: &'a Expr, visit: &mut impl FnMut(&'a Expr)) {
    visit(expr);
    with_room(|| expr.for_each_operand(&mut |operand| for_each(operand, visit)));
}

/// The variables that `expr` reads and does not bind, in order. Those of the functions that it calls are not.
pub fn free_variables(expr: &Expr) -> Vec<VariableId> {
    let (mut read, bound) = (Vec::new(), bound_variables(expr));
    for_each(expr, &mut |part| {
        read.extend(as_variable(part).filter(|own| !read.contains(own) && !bound.contains(own)));
    });
    read
}

/// The variables that `expr` binds, anywhere in it.
pub fn bound_variables(expr: &Expr) -> Vec<VariableId> {
    let mut bound = Vec::new();
    for_each(expr, &mut |part| match &part.kind {
        ExprKind::Quantify(_, binder, _) => bound.push(binder.variable),
        ExprKind::Comprehension(_, rule) => bound.extend(rule.binders.iter().map(|binder| binder.variable)),
        ExprKind::Let(binding, _) => bound.push(binding.variable),
        ExprKind::Is(_, pattern) => pattern.for_each_leaf(&mut |leaf| {
            if let Pattern::Bind(variable) = leaf {
                bound.push(*variable);
            }
        }),
        ExprKind::Constant(_) | ExprKind::Variable(_) | ExprKind::Apply(..) | ExprKind::Cast(..) => {}
        ExprKind::Call(..) | ExprKind::Construct(..) | ExprKind::Collection(..) | ExprKind::Index(..) => {}
        ExprKind::Field(..) | ExprKind::If(_) | ExprKind::Unmatched(_) => {}
    });
    bound
}

/// Whether `whole` itself has a `forall` or an `exists`.
pub fn has_quantifier(whole: &Expr) -> bool {
    let mut found = false;
    for_each(whole, &mut |part| {
        found |= matches!(part.kind, ExprKind::Quantify(Quantifier::Forall | Quantifier::Exists, ..));
    });
    found
}

/// Whether `whole` itself adds up or counts over many values.
pub fn has_totals(definitions: &Definitions, whole: &Expr) -> bool {
    let shape = |collection: &Expr| definitions.shape(definitions.type_of(collection));
    let mut found = false;
    for_each(whole, &mut |part| {
        found |= match &part.kind {
            ExprKind::Apply(Function::Size, operands) => {
                matches!(shape(&operands[0]), Some(Shape::Bag(_) | Shape::Set(_)))
            }
            ExprKind::Apply(Function::Count, operands) => {
                matches!(shape(&operands[1]), Some(Shape::Array { .. }))
            }
            kind => matches!(kind, ExprKind::Quantify(Quantifier::Count | Quantifier::Sum, ..)),
        };
    });
    found
}

/// Whether lemmas speak of `ty` by its constants, and need no variable for it.
pub fn is_few(definitions: &Definitions, ty: Type) -> bool {
    definitions.cardinality(ty).is_some_and(|count| count <= FEW)
}

pub fn is_parameter(model: &Model, variable: VariableId) -> bool {
    model.parameters.iter().any(|parameter| parameter.variable == variable)
}

pub fn is_state(model: &Model, variable: VariableId) -> bool {
    model.state.iter().any(|state| state.variable == variable)
}

/// Whether `variable` is in scope all over `model`.
pub fn is_global(model: &Model, variable: VariableId) -> bool {
    is_parameter(model, variable) || is_state(model, variable)
}

pub fn reads_state(model: &Model, expr: &Expr) -> bool {
    !state_read(model, expr).is_empty()
}

/// The positions of the state variables that `expr` reads, also through functions.
pub fn state_read(model: &Model, expr: &Expr) -> Vec<usize> {
    let mut read = Vec::new();
    model.definitions.for_each_read(expr, &mut |variable| read.push(variable));
    (0..model.state.len()).filter(|&at| read.contains(&model.state[at].variable)).collect()
}
