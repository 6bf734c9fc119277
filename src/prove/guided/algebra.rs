//! Constructors, bags and sequences as terms: tidying them, and solving equations between them.

use super::pattern::{Pattern, Substitution, fresh, is_parameter, renamed};
use crate::automaton::Model;
use crate::data::{self, Definitions, Expr, ExprKind, Function, Shape, Type, Value, VariableId};
use crate::prove::build::{self, apply, as_variable, constant, expr, variable};

/// How many equations one unification may look at.
const FUEL: usize = 200;

const REST: &str = "others";

/// A piece of a bag or a sequence.
#[derive(Clone)]
enum Piece {
    One(Expr),
    Many(Expr),
}

pub fn same(definitions: &Definitions, a: &Expr, b: &Expr) -> bool {
    definitions.show(a) == definitions.show(b)
}

fn joiner(definitions: &Definitions, ty: Type) -> Option<Function> {
    match definitions.shape(ty)? {
        Shape::Bag(_) => Some(Function::Union),
        Shape::Seq { .. } => Some(Function::Append),
        _ => None,
    }
}

fn pieces(joiner: Function, whole: &Expr) -> Vec<Piece> {
    let of_part = |part: Expr| match part.kind {
        ExprKind::Collection(_, elements) => elements.into_iter().map(Piece::One).collect(),
        _ => vec![Piece::Many(part)],
    };
    build::parts(joiner, whole).into_iter().flat_map(of_part).collect()
}

fn joined(joiner: Function, ty: Type, pieces: &[Piece]) -> Expr {
    let (mut parts, mut pieces) = (Vec::<Expr>::new(), pieces.to_vec());
    pieces.sort_by_key(|piece| joiner == Function::Union && matches!(piece, Piece::One(_)));
    for piece in pieces {
        match (piece, parts.last_mut().map(|last| &mut last.kind)) {
            (Piece::One(element), Some(ExprKind::Collection(_, elements))) => elements.push(element),
            (Piece::One(element), _) => parts.push(expr(ExprKind::Collection(ty, vec![element]))),
            (Piece::Many(part), _) => parts.push(part),
        }
    }
    parts
        .into_iter()
        .reduce(|front, back| apply(joiner, [front, back]))
        .unwrap_or(expr(ExprKind::Collection(ty, Vec::new())))
}

fn position(definitions: &Definitions, pieces: &[Piece], element: &Expr) -> Option<usize> {
    pieces.iter().position(|piece| matches!(piece, Piece::One(own) if same(definitions, own, element)))
}

/// Whether `condition` is true by its form, unless it has a run-time error.
pub fn is_obvious(definitions: &Definitions, condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::Apply(Function::Equal, sides) => same(definitions, &sides[0], &sides[1]),
        ExprKind::Apply(Function::IsIn, sides) => {
            position(definitions, &pieces(Function::Union, &sides[1]), &sides[0]).is_some()
        }
        _ => false,
    }
}

/// The same states or more, written more simply.
pub fn tidy(definitions: &Definitions, pattern: &Pattern) -> Pattern {
    let Pattern { terms, constraint } =
        pattern.map(|part| build::rewrite(part, &mut |part| simpler(definitions, &part).unwrap_or(part)));
    let mut kept: Vec<Expr> = Vec::new();
    for conjunct in constraint.iter().flat_map(|condition| build::parts(Function::And, condition)) {
        if !is_obvious(definitions, &conjunct)
            && !kept.iter().any(|earlier| same(definitions, earlier, &conjunct))
        {
            kept.push(conjunct);
        }
    }
    Pattern { terms, constraint: kept }
}

fn simpler(definitions: &Definitions, term: &Expr) -> Option<Expr> {
    let ty = definitions.type_of(term);
    let (function, operands) = match &term.kind {
        ExprKind::Apply(function, operands) => (*function, operands),
        ExprKind::Cast(sequence, _)
            if (joiner(definitions, ty), joiner(definitions, definitions.type_of(sequence)))
                == (Some(Function::Union), Some(Function::Append)) =>
        {
            let as_bag = |piece| match piece {
                Piece::Many(part) => Piece::Many(expr(ExprKind::Cast(Box::new(part), ty))),
                one => one,
            };
            return Some(joined(
                Function::Union,
                ty,
                &pieces(Function::Append, sequence).into_iter().map(as_bag).collect::<Vec<_>>(),
            ));
        }
        _ => return None,
    };
    match (function, &operands[0].kind, operands.get(1).map(|second| &second.kind)) {
        (Function::Union | Function::Append, ..) => Some(joined(function, ty, &pieces(function, term))),
        (Function::Diff, _, Some(ExprKind::Collection(_, removed))) => {
            let mut left = pieces(Function::Union, &operands[0]);
            for element in removed {
                left.remove(position(definitions, &left, element)?);
            }
            Some(joined(Function::Union, ty, &left))
        }
        (Function::Head | Function::Tail, ..) => match &pieces(Function::Append, &operands[0])[..] {
            [Piece::One(head), ..] if function == Function::Head => Some(head.clone()),
            [Piece::One(_), rest @ ..] => Some(joined(Function::Append, ty, rest)),
            _ => None,
        },
        (Function::Add, ExprKind::Apply(Function::Add, inner), Some(ExprKind::Constant(Value::Nat(b)))) => {
            match inner[1].kind {
                ExprKind::Constant(Value::Nat(a)) => {
                    Some(apply(Function::Add, [inner[0].clone(), constant(Value::Nat(a.checked_add(*b)?))]))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// The empty bag or sequence of the type of `whole`, and one with a first element, in new variables.
pub fn generators(model: &mut Model, whole: &Expr) -> Option<[Expr; 2]> {
    let ty = model.definitions.type_of(whole);
    let (joiner, element) = (joiner(&model.definitions, ty)?, model.definitions.element(ty)?);
    let pieces =
        [Piece::One(variable(fresh(model, "e", element))), Piece::Many(variable(fresh(model, REST, ty)))];
    Some([joined(joiner, ty, &[]), joined(joiner, ty, &pieces)])
}

/// The conjuncts of `condition`, with an equation for each `is`. What those bind gets new variables in `names`.
pub fn equations(model: &mut Model, condition: &Expr, names: &mut Substitution) -> Vec<Expr> {
    let conjunct = |conjunct: Expr| match &conjunct.kind {
        ExprKind::Is(subject, pattern) => {
            let term = as_term(model, pattern, model.definitions.type_of(subject), names);
            build::substitute(&build::equal((**subject).clone(), term), names)
        }
        _ => build::substitute(&conjunct, names),
    };
    build::parts(Function::And, condition).into_iter().map(conjunct).collect()
}

fn as_term(model: &mut Model, pattern: &data::Pattern, ty: Type, names: &mut Substitution) -> Expr {
    match pattern {
        data::Pattern::Any => variable(fresh(model, "v", ty)),
        data::Pattern::Bind(own) => names.push_mut((*own, renamed(model, *own))).1.clone(),
        data::Pattern::Equal(value) => value.clone(),
        data::Pattern::Construct(ty, tag, fields) => {
            let form = model.definitions.constructors(*ty)[*tag as usize].clone();
            let fields = fields
                .iter()
                .zip(form.fields)
                .map(|(pattern, field)| as_term(model, pattern, field.ty, names));
            expr(ExprKind::Construct(*ty, *tag, fields.collect()))
        }
        data::Pattern::Seq(first, rest) => {
            let element = model.definitions.element(ty).expect("the subject is a sequence");
            let mut pieces: Vec<Piece> =
                first.iter().map(|own| Piece::One(as_term(model, own, element, names))).collect();
            pieces.extend(rest.as_deref().map(|rest| Piece::Many(as_term(model, rest, ty, names))));
            joined(Function::Append, ty, &pieces)
        }
    }
}

/// The instances of `pattern` that together have all its states in which `condition` holds, if that is an
/// equation, an `isin` or a `<>` with the empty collection, and can be solved.
pub fn unify(model: &mut Model, pattern: &Pattern, condition: &Expr) -> Option<Vec<Pattern>> {
    let ExprKind::Apply(function, sides) = &condition.kind else { return None };
    let equation = match (function, &sides[..]) {
        (Function::Equal, [left, right]) => (left.clone(), right.clone()),
        (Function::NotEqual, [whole, Expr { kind: ExprKind::Collection(_, none), .. }])
            if none.is_empty() =>
        {
            (generators(model, whole)?[1].clone(), whole.clone())
        }
        (Function::IsIn, [element, bag]) => {
            let ty = model.definitions.type_of(bag);
            let is_plain =
                |piece: &Piece| !matches!(piece, Piece::Many(part) if unknown(model, part).is_none());
            (joiner(&model.definitions, ty)? == Function::Union
                && pieces(Function::Union, bag).iter().all(is_plain))
            .then_some(())?;
            let pieces = [Piece::One(element.clone()), Piece::Many(variable(fresh(model, REST, ty)))];
            (joined(Function::Union, ty, &pieces), bag.clone())
        }
        _ => return None,
    };
    let (mut pending, mut solved) = (vec![(pattern.clone(), vec![equation])], Vec::new());
    for _ in 0..FUEL {
        let Some((pattern, mut equations)) = pending.pop() else { return Some(solved) };
        let Some((left, right)) = equations.pop() else {
            solved.push(tidy(&model.definitions, &pattern));
            continue;
        };
        let Some(ways) = decompose(model, &left, &right) else {
            pending.push((pattern.provided([build::equal(left, right)]), equations));
            continue;
        };
        for Way { values, rest } in ways.into_iter().rev() {
            let rest = equations
                .iter()
                .chain(&rest)
                .map(|(a, b)| (build::substitute(a, &values), build::substitute(b, &values)));
            pending.push((pattern.substitute(&values), rest.collect()));
        }
    }
    None
}

/// One way to meet an equation: values for some variables, and the equations that remain.
#[derive(Default)]
struct Way {
    values: Substitution,
    rest: Vec<(Expr, Expr)>,
}

fn unknown(model: &Model, term: &Expr) -> Option<VariableId> {
    as_variable(term).filter(|&own| !is_parameter(model, own))
}

/// All the ways to make the two terms equal, unless their form says nothing.
fn decompose(model: &mut Model, left: &Expr, right: &Expr) -> Option<Vec<Way>> {
    if same(&model.definitions, left, right) {
        return Some(vec![Way::default()]);
    }
    // A variable that stands for any rest gives way, and else the newer one, so that the user's names stay.
    let solutions = [(left, right), (right, left)].into_iter().filter_map(|(side, value)| {
        unknown(model, side).filter(|own| !build::free_variables(value).contains(own)).map(|own| (own, value))
    });
    if let Some((own, value)) =
        solutions.max_by_key(|(own, _)| (model.definitions.variable(*own).name.starts_with(REST), *own))
    {
        return Some(vec![Way { values: vec![(own, value.clone())], rest: Vec::new() }]);
    }
    if let (ExprKind::Construct(_, a, these), ExprKind::Construct(_, b, those)) = (&left.kind, &right.kind) {
        let rest = these.iter().cloned().zip(those.iter().cloned()).collect();
        return Some(if a == b { vec![Way { values: Vec::new(), rest }] } else { Vec::new() });
    }
    let ty = model.definitions.type_of(left);
    let joiner = joiner(&model.definitions, ty)?;
    let (a, b) = (pieces(joiner, left), pieces(joiner, right));
    place_element(model, joiner, ty, &a, &b).or_else(|| place_element(model, joiner, ty, &b, &a))
}

/// The ways for an element of `these` to be in `those`: any element of a bag, or the first of a sequence.
fn place_element(
    model: &mut Model,
    joiner: Function,
    ty: Type,
    these: &[Piece],
    those: &[Piece],
) -> Option<Vec<Way>> {
    let reach = if joiner == Function::Union { usize::MAX } else { 1 };
    let less = |pieces: &[Piece], at: usize| joined(joiner, ty, &[&pieces[..at], &pieces[at + 1..]].concat());
    let (at, element) = these.iter().take(reach).enumerate().find_map(|(at, piece)| match piece {
        Piece::One(element) => Some((at, element)),
        Piece::Many(_) => None,
    })?;
    let mut ways = Vec::new();
    for (other, piece) in those.iter().take(reach).enumerate() {
        match piece {
            Piece::One(own) => {
                let rest = vec![(less(these, at), less(those, other)), (element.clone(), own.clone())];
                ways.push(Way { values: Vec::new(), rest });
            }
            Piece::Many(part) => {
                let own = unknown(model, part).filter(|own| !build::free_variables(element).contains(own))?;
                let (remainder, mut after) = (Piece::Many(renamed(model, own)), those.to_vec());
                let value = [Piece::One(element.clone()), remainder.clone()];
                if joiner == Function::Append {
                    let rest = vec![(joined(joiner, ty, these), less(those, other))];
                    ways.push(Way { values: vec![(own, joined(joiner, ty, &[]))], rest });
                }
                after[other] = remainder;
                ways.push(Way {
                    values: vec![(own, joined(joiner, ty, &value))],
                    rest: vec![(less(these, at), joined(joiner, ty, &after))],
                });
            }
        }
    }
    Some(ways)
}
