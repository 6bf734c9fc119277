//! Types and expressions as a user would write them.

use super::syntax::{Level, Precedence};
use super::{
    Among, Binder, Definitions, Expr, ExprKind, Function, Pattern, Quantifier, Shape, Type, Variable,
    VariableId,
};

impl Definitions {
    /// The text of `expr` in the `.plts` language.
    pub fn show(&self, expr: &Expr) -> String {
        Printer { definitions: self }.expr(expr)
    }

    /// The name of `ty`, or its definition if it has no name.
    pub fn show_type(&self, ty: Type) -> String {
        let name = self.type_names.iter().find(|(_, named)| *named == ty && self.shape(ty).is_some());
        name.map_or_else(|| self.show_shape(ty), |(name, _)| name.clone())
    }

    /// The definition of `ty`.
    pub(crate) fn show_shape(&self, ty: Type) -> String {
        match self.shape(ty) {
            None => ty.to_string(),
            Some(Shape::Range { low, high, .. }) => format!("{} ... {}", self.show(low), self.show(high)),
            Some(Shape::Opaque { size }) => format!("a sort of size {}", self.show(size)),
            Some(Shape::Variant(forms)) => {
                forms.iter().map(|form| &*form.name).collect::<Vec<_>>().join(" | ")
            }
            Some(&Shape::Array { index, element }) => {
                format!("array {} of {}", self.show_type(index), self.show_type(element))
            }
            Some(&Shape::Bag(element)) => format!("bag of {}", self.show_type(element)),
            Some(&Shape::Seq { element, lossy }) => {
                format!("{}seq of {}", if lossy { "lossy " } else { "" }, self.show_type(element))
            }
        }
    }
}

struct Printer<'a> {
    definitions: &'a Definitions,
}

impl Printer<'_> {
    fn name(&self, variable: VariableId) -> &str {
        &self.definitions.variable(variable).name
    }

    fn expr(&self, expr: &Expr) -> String {
        let definitions = self.definitions;
        let all = |operands: &[Expr]| operands.iter().map(|operand| self.expr(operand)).collect::<Vec<_>>();
        let bracketed = |ty: Type, inside: String| match definitions.shape(ty) {
            Some(Shape::Bag(_)) => format!("{{{inside}}}"),
            _ => format!("[{inside}]"),
        };
        match &expr.kind {
            ExprKind::Constant(value) => value.to_string(),
            ExprKind::Variable(variable) => self.name(*variable).to_owned(),
            ExprKind::Apply(Function::Not, operands) => format!("not {}", self.nested(&operands[0])),
            ExprKind::Apply(Function::Negate, operands) => format!("-{}", self.nested(&operands[0])),
            ExprKind::Apply(function, operands) if function.is_operator() => {
                let operand =
                    |(position, operand): (usize, &Expr)| match binds_first(operand, *function, position) {
                        true => self.expr(operand),
                        false => self.nested(operand),
                    };
                let name = match function {
                    Function::Union if definitions.type_of(expr) != Type::NatSet => "+",
                    Function::Diff if definitions.type_of(expr) != Type::NatSet => "-",
                    _ => function.name(),
                };
                operands.iter().enumerate().map(operand).collect::<Vec<_>>().join(&format!(" {name} "))
            }
            ExprKind::Apply(function, operands) => applied(function.name(), &all(operands)),
            // Widening is not written.
            ExprKind::Cast(operand, Type::Int)
                if definitions.base(definitions.type_of(operand)) == Type::Nat =>
            {
                self.nested(operand)
            }
            ExprKind::Cast(operand, ty) => match definitions.shape(*ty) {
                Some(Shape::Bag(_)) => format!("elements ({})", self.expr(operand)),
                _ => format!("{} of {}", self.nested(operand), definitions.show_type(*ty)),
            },
            ExprKind::Call(function, operands) => {
                applied(&definitions.function(*function).name, &all(operands))
            }
            ExprKind::Construct(ty, tag, fields) => {
                applied(&definitions.constructors(*ty)[*tag as usize].name, &all(fields))
            }
            ExprKind::Collection(ty, elements) => bracketed(*ty, all(elements).join(", ")),
            ExprKind::Comprehension(ty, rule) => {
                let filter = rule.filter.as_ref().map(|filter| format!(" where {}", self.expr(filter)));
                let (element, binder) = (self.expr(&rule.element), self.binder(&rule.binder));
                bracketed(*ty, format!("{element} for {binder}{}", filter.unwrap_or_default()))
            }
            ExprKind::Index(_, parts) => format!("{}[{}]", self.nested(&parts[0]), self.expr(&parts[1])),
            ExprKind::Field(_, whole, name) => format!("{}.{name}", self.nested(whole)),
            ExprKind::If(parts) => {
                let [condition, then, otherwise] = parts.each_ref().map(|part| self.expr(part));
                format!("if {condition} then {then} else {otherwise} end if")
            }
            ExprKind::Let(binding, body) => {
                let (name, value) = (self.name(binding.variable), self.expr(&binding.value));
                format!("let {name} := {value} in {} end let", self.expr(body))
            }
            ExprKind::Is(subject, pattern) => {
                format!("{} is {}", self.nested(subject), self.pattern(pattern))
            }
            ExprKind::Quantify(quantifier, binder, body) => {
                let keyword = match quantifier {
                    Quantifier::Forall => "forall",
                    Quantifier::Exists => "exists",
                    Quantifier::Count => "count",
                    Quantifier::Sum => "sum",
                };
                let (mut binders, mut body) = (vec![self.binder(binder)], body);
                while let ExprKind::Quantify(same @ (Quantifier::Forall | Quantifier::Exists), binder, inner) =
                    &body.kind
                    && same == quantifier
                    && matches!(binder.among, Among::All)
                {
                    binders.push(self.binder(binder));
                    body = inner;
                }
                format!("{keyword} {} . ({})", binders.join(", "), self.expr(body))
            }
            ExprKind::Unmatched(_) => "(* no branch *)".to_owned(),
        }
    }

    fn nested(&self, operand: &Expr) -> String {
        let text = self.expr(operand);
        let loose = match &operand.kind {
            ExprKind::Apply(function, _) => function.is_operator(),
            ExprKind::Is(..) | ExprKind::Quantify(..) => true,
            _ => text.starts_with('-'),
        };
        if loose { format!("({text})") } else { text }
    }

    fn binder(&self, binder: &Binder) -> String {
        let Variable { name, ty, .. } = self.definitions.variable(binder.variable);
        let ty = self.definitions.show_type(*ty);
        match &binder.among {
            Among::All => format!("{name}: {ty}"),
            Among::Between(low, high) => {
                format!("{name}: {ty} among {{ {} ... {} }}", self.expr(low), self.expr(high))
            }
            Among::Elements(collection) => format!("{name} in {}", self.nested(collection)),
        }
    }

    fn pattern(&self, pattern: &Pattern) -> String {
        let all = |parts: &[Pattern]| parts.iter().map(|part| self.pattern(part)).collect::<Vec<_>>();
        match pattern {
            Pattern::Any => "any".to_owned(),
            Pattern::Bind(variable) => self.name(*variable).to_owned(),
            Pattern::Equal(value) => self.expr(value),
            Pattern::Construct(ty, tag, fields) => {
                applied(&self.definitions.constructors(*ty)[*tag as usize].name, &all(fields))
            }
            Pattern::Seq(first, rest) => {
                let mut parts = all(first);
                parts.extend(rest.as_deref().map(|rest| match rest {
                    Pattern::Any => "...".to_owned(),
                    _ => format!("...{}", self.pattern(rest)),
                }));
                format!("[{}]", parts.join(", "))
            }
        }
    }
}

/// Whether `operand`, at that position under `parent`, is plain to read without parentheses.
fn binds_first(operand: &Expr, parent: Function, position: usize) -> bool {
    let level = |operator| Precedence::Textbook.level(operator);
    let own = match operand.kind {
        ExprKind::Apply(Function::Negate | Function::Implies, _) => return false,
        ExprKind::Apply(function, _) => level(function),
        ExprKind::Is(..) => Level::Comparison,
        _ => return false,
    };
    own > level(parent)
        || (own == level(parent) && position == 0 && matches!(own, Level::Sum | Level::Product))
}

fn applied(name: &str, arguments: &[String]) -> String {
    if arguments.is_empty() { name.to_owned() } else { format!("{name} ({})", arguments.join(", ")) }
}
