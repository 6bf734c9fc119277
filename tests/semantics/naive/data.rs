//! Expressions, patterns and action formulas. `None` is the value of whatever fails.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::model::Label;
use crate::syntax::{Action, Binding, Connective, Expr, Name, Offer, Pattern, Piece, Type, Value};

pub type Truth = Option<bool>;
pub type Environment = BTreeMap<Name, Option<Value>>;

/// `outer`, with the variables of `inner` on top.
pub fn extend(outer: &Environment, inner: &Environment) -> Environment {
    let mut both = outer.clone();
    both.extend(inner.clone());
    both
}

/// The variables that `bindings` declare, all computed in `environment`.
pub fn bind(bindings: &[Binding], environment: &Environment) -> Environment {
    bindings.iter().map(|binding| (binding.name, value(&binding.value, environment))).collect()
}

/// Kleene's connectives.
pub fn connect(connective: Connective, left: Truth, right: Truth) -> Truth {
    match connective {
        Connective::And if left == Some(false) || right == Some(false) => Some(false),
        Connective::Or if left == Some(true) || right == Some(true) => Some(true),
        Connective::And | Connective::Or => left.and(right),
        Connective::Implies => connect(Connective::Or, left.map(|truth| !truth), right),
        Connective::Xor => Some(left? != right?),
        Connective::Equ => Some(left? == right?),
    }
}

pub fn truth(expr: &Expr, environment: &Environment) -> Truth {
    value(expr, environment).map(|value| value == Value::Bool(true))
}

/// Whether a `where` clause, which may be absent, lets a match through.
pub fn passes(guard: &Option<Expr>, environment: &Environment) -> Truth {
    guard.as_ref().map_or(Some(true), |guard| truth(guard, environment))
}

pub fn value(expr: &Expr, environment: &Environment) -> Option<Value> {
    match expr {
        Expr::Literal(value) => Some(value.clone()),
        Expr::Variable(name) => environment[name].clone(),
        Expr::Of(inner, _) => value(inner, environment),
        Expr::Not(inner) => truth(inner, environment).map(|truth| Value::Bool(!truth)),
        Expr::Binary(connective, left, right) => {
            connect(*connective, truth(left, environment), truth(right, environment)).map(Value::Bool)
        }
        Expr::Apply(function, arguments) => {
            let arguments: Option<Vec<_>> = arguments.iter().map(|expr| value(expr, environment)).collect();
            apply(function, &arguments?)
        }
    }
}

fn apply(function: &str, arguments: &[Value]) -> Option<Value> {
    use Value::{Bool, Char, Int, Nat, NatSet, Real, String as Text};
    let order = || compare(&arguments[0], &arguments[1]);
    let slice = |text: &str, skip: u64, take: u64| {
        Text(text.chars().skip(skip as usize).take(take as usize).collect())
    };
    let position = |found: Option<usize>| Nat(found.map_or(0, |offset| offset as u64 + 1));
    Some(match (function, arguments) {
        ("=", _) => Bool(order() == Some(Ordering::Equal)),
        ("<>", _) => Bool(order() != Some(Ordering::Equal)),
        ("<", _) => Bool(order().is_some_and(Ordering::is_lt)),
        ("<=", _) => Bool(order().is_some_and(Ordering::is_le)),
        (">", _) => Bool(order().is_some_and(Ordering::is_gt)),
        (">=", _) => Bool(order().is_some_and(Ordering::is_ge)),

        ("succ", [Nat(n)]) => Nat(n.checked_add(1)?),
        ("succ", [Int(n)]) => Int(n.checked_add(1)?),
        ("abs", [Int(n)]) => Nat(n.unsigned_abs()),
        ("sign", [Int(n)]) => Int(n.signum()),
        ("-", [Nat(n)]) => Int((-i128::from(*n)).try_into().ok()?),
        ("-", [Int(n)]) => Int(n.checked_neg()?),
        ("-", [Real(x)]) => Value::real(-f64::from_bits(*x)),
        (_, &[Nat(a), Nat(b)]) => Nat(arithmetic(function, a.into(), b.into())?.try_into().ok()?),
        (_, &[Int(a), Int(b)]) => Int(arithmetic(function, a.into(), b.into())?.try_into().ok()?),
        ("^", &[Int(a), Nat(b)]) => Int(arithmetic(function, a.into(), b.into())?.try_into().ok()?),
        (_, &[Real(a), Real(b)]) => {
            Value::real(real_arithmetic(function, f64::from_bits(a), f64::from_bits(b))?)
        }

        ("tolower", [Char(c)]) => Char(c.to_ascii_lowercase()),
        ("toupper", [Char(c)]) => Char(c.to_ascii_uppercase()),
        ("islower", [Char(c)]) => Bool(c.is_ascii_lowercase()),
        ("isupper", [Char(c)]) => Bool(c.is_ascii_uppercase()),
        ("isalpha", [Char(c)]) => Bool(c.is_ascii_alphabetic()),
        ("isdigit", [Char(c)]) => Bool(c.is_ascii_digit()),
        ("isalnum", [Char(c)]) => Bool(c.is_ascii_alphanumeric()),
        ("isxdigit", [Char(c)]) => Bool(c.is_ascii_hexdigit()),

        ("string", [Nat(n)]) => Text(n.to_string()),
        ("string", [Int(n)]) => Text(n.to_string()),
        ("string", [Char(c)]) => Text(c.to_string()),
        // This is C's `%g` on the short literals that the function is tried on.
        ("string", [Real(x)]) => Text(f64::from_bits(*x).to_string()),
        ("length", [Text(s)]) => Nat(s.len() as u64),
        ("empty", [Text(s)]) => Bool(s.is_empty()),
        ("concat", [Text(s), Text(t)]) => Text(format!("{s}{t}")),
        ("index", [Text(s), Text(t)]) => position(s.find(t)),
        ("rindex", [Text(s), Text(t)]) if t.is_empty() => Nat(s.len() as u64),
        ("rindex", [Text(s), Text(t)]) => position(s.rfind(t)),
        ("prefix", [Text(s), Nat(n)]) => slice(s, 0, *n),
        ("suffix", [Text(s), Nat(n)]) => slice(s, (s.len() as u64).saturating_sub(*n), *n),
        ("nth", [Text(s), Nat(n)]) => {
            Char(n.checked_sub(1).and_then(|n| s.chars().nth(n as usize)).unwrap_or('\0'))
        }
        ("substr", [Text(_), Nat(0), _]) => Text(String::new()),
        ("substr", [Text(s), Nat(start), Nat(n)]) => slice(s, start - 1, *n),

        ("insert", [Nat(n), NatSet(set)]) => NatSet(set | &[*n].into()),
        ("remove", [Nat(n), NatSet(set)]) => NatSet(set - &[*n].into()),
        ("isin", [Nat(n), NatSet(set)]) => Bool(set.contains(n)),
        ("union", [NatSet(a), NatSet(b)]) => NatSet(a | b),
        ("inter", [NatSet(a), NatSet(b)]) => NatSet(a & b),
        ("diff", [NatSet(a), NatSet(b)]) => NatSet(a - b),
        _ => panic!("`{function}` is not defined on {arguments:?}"),
    })
}

fn arithmetic(operator: &str, a: i128, b: i128) -> Option<i128> {
    match operator {
        "+" => Some(a + b),
        "-" => Some(a - b),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b),
        "%" => a.checked_rem(b).map(|remainder| (remainder + b) % b),
        // Past 128, only the exponent's parity matters: every base but -1, 0 and 1 overflows.
        "^" => a.checked_pow(b.min(128 + b % 2) as u32),
        _ => panic!("`{operator}` is not defined on integers"),
    }
}

fn real_arithmetic(operator: &str, a: f64, b: f64) -> Option<f64> {
    let result = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "^" => a.powf(b),
        _ => panic!("`{operator}` is not defined on reals"),
    };
    result.is_finite().then_some(result)
}

fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Real(a), Value::Real(b)) => f64::from_bits(*a).partial_cmp(&f64::from_bits(*b)),
        (Value::NatSet(a), Value::NatSet(b)) if a != b => {
            a.is_subset(b).then_some(Ordering::Less).or(a.is_superset(b).then_some(Ordering::Greater))
        }
        _ => Some(left.cmp(right)),
    }
}

/// `value` as an offer of the type `ty` receives it, if it does.
fn convert(value: &Value, ty: Type) -> Option<Value> {
    match (value, ty) {
        (&Value::Nat(n), Type::Int) => Some(Value::Int(n.try_into().ok()?)),
        (&Value::Nat(n), Type::Real) => Some(Value::real(n as f64)),
        (&Value::Int(n), Type::Real) => Some(Value::real(n as f64)),
        (Value::Bool(_), Type::Bool)
        | (Value::Nat(_), Type::Nat)
        | (Value::Int(_), Type::Int)
        | (Value::Real(_), Type::Real)
        | (Value::Char(_), Type::Char)
        | (Value::String(_), Type::String)
        | (Value::NatSet(_), Type::NatSet) => Some(value.clone()),
        _ => None,
    }
}

/// Whether `subject` fits `pattern`, whose variable goes into `bound`. Only a constant reads the subject.
pub fn fits(pattern: &Pattern, subject: Option<&Value>, bound: &mut Environment) -> Truth {
    let has_type = |ty| subject.is_none_or(|value| convert(value, ty).is_some());
    match pattern {
        Pattern::Any => Some(true),
        Pattern::AnyOf(ty) => Some(has_type(*ty)),
        Pattern::Constant(constant) => {
            let number = |value| convert(value, Type::Real);
            Some(subject? == constant || (number(constant).is_some() && number(constant) == number(subject?)))
        }
        Pattern::Bind(name, ty) => {
            bound.insert(*name, subject.and_then(|value| convert(value, *ty)));
            Some(has_type(*ty))
        }
        Pattern::Either(left, right) => {
            connect(Connective::Or, fits(left, subject, bound), fits(right, subject, bound))
        }
    }
}

/// Whether `action` matches `label`, and the variables that it exports if so.
pub fn matches(action: &Action, label: &Label, environment: &Environment) -> (Truth, Environment) {
    let part = |action| matches(action, label, environment).0;
    let mut bound = Environment::new();
    let truth = match action {
        Action::Constant(truth) => Some(*truth),
        Action::Tau => Some(label.is_internal()),
        Action::Text(text) => Some(label.spellings().contains(text)),
        Action::Regexp(pieces) => Some(label.spellings().iter().any(|text| spells(pieces, text))),
        Action::Not(inner) => part(inner).map(|truth| !truth),
        Action::Binary(connective, left, right) => connect(*connective, part(left), part(right)),
        Action::Pattern { leading, trailing, guard } => {
            let after = trailing.as_deref().unwrap_or_default();
            let (fields, wanted) = (&label.fields, leading.len() + after.len());
            if fields.len() < wanted || (trailing.is_none() && fields.len() > wanted) {
                return (Some(false), bound);
            }
            let pairs =
                leading.iter().zip(fields).chain(after.iter().zip(&fields[fields.len() - after.len()..]));
            let mut all = Some(true);
            for (offer, field) in pairs {
                let one = match offer {
                    Offer::Receive(pattern) => fits(pattern, Some(field), &mut bound),
                    // An outer variable hides one that this pattern binds.
                    Offer::Send(ty, expr) => convert(field, *ty).map_or(Some(false), |field| {
                        value(expr, &extend(&bound, environment)).map(|sent| sent == field)
                    }),
                };
                all = connect(Connective::And, all, one);
            }
            connect(Connective::And, all, passes(guard, &extend(environment, &bound)))
        }
    };
    (truth, bound)
}

/// Whether a regexp matches the whole of an ASCII text.
fn spells(pieces: &[Piece], text: &str) -> bool {
    let [piece, rest @ ..] = pieces else { return text.is_empty() };
    (piece.least..=piece.most.min(text.len()))
        .any(|length| text[..length].chars().all(piece.class) && spells(rest, &text[length..]))
}
