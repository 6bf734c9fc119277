//! Formulas as MCL text, with few parentheses and a random choice among equivalent spellings.

use crate::dice::Dice;
use crate::syntax::{
    Action, Binding, Connective, Control, Count, Declaration, Expr, Formula, Modality, Offer, Pattern, Range,
    Regular, Type, Value,
};

/// The constant that the text may use for the natural 2, as `-D` would give it.
pub const CONSTANT: (&str, &str) = ("two", "2");

/// The text of `formula`. An empty tape gives the plainest spelling.
pub fn print(formula: &Formula, tape: &[u8]) -> String {
    let mut printer = Printer { dice: Dice::new(tape), preamble: Vec::new() };
    let text = printer.formula(formula).text;
    printer.preamble.push(text);
    printer.preamble.join("\n")
}

/// How tightly a phrase holds together, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Alternatives,
    Sequence,
    Equ,
    Implies,
    Or,
    And,
    Prefix,
    Comparison,
    Arithmetic,
    Atom,
}

struct Phrase {
    level: Level,
    text: String,
}

impl Level {
    fn of(self, text: String) -> Phrase {
        Phrase { level: self, text }
    }
}

impl Phrase {
    /// The text for a place that needs `level` or a tighter one.
    fn at(self, level: Level) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text }
    }
}

fn negation(inner: Phrase) -> Phrase {
    Level::Prefix.of(format!("not {}", inner.at(Level::Prefix)))
}

fn binary(connective: Connective, left: Phrase, right: Phrase) -> Phrase {
    let (word, level, tighter) = match connective {
        Connective::And => ("and", Level::And, Level::Prefix),
        Connective::Or => ("or", Level::Or, Level::And),
        Connective::Xor => ("xor", Level::Or, Level::And),
        Connective::Implies => ("implies", Level::Implies, Level::Or),
        Connective::Equ => ("equ", Level::Equ, Level::Implies),
    };
    // A chain of implications is ambiguous.
    let left = left.at(if connective == Connective::Implies { tighter } else { level });
    level.of(format!("{left} {word} {}", right.at(tighter)))
}

fn literal(value: &Value) -> String {
    match value {
        Value::Bool(truth) => truth.to_string(),
        Value::Nat(n) => n.to_string(),
        Value::Int(n) => n.to_string(),
        Value::Real(bits) => f64::from_bits(*bits).to_string(),
        Value::Char(c) => format!("{c:?}"),
        Value::String(text) => format!("{text:?}"),
        Value::NatSet(set) => set.iter().fold("empty".to_owned(), |rest, n| format!("insert ({n}, {rest})")),
    }
}

/// ` (list)`, or nothing for an empty list.
fn optional_list(list: String) -> String {
    if list.is_empty() { list } else { format!(" ({list})") }
}

struct Printer<'a> {
    dice: Dice<'a>,
    /// The macros and libraries that the text needs.
    preamble: Vec<String>,
}

impl Printer<'_> {
    fn ty(&mut self, ty: Type) -> String {
        let name = format!("{ty:?}");
        if self.dice.one_in(8) { name } else { name.to_lowercase() }
    }

    fn expr(&mut self, expr: &Expr) -> Phrase {
        match expr {
            Expr::Literal(Value::Nat(2)) if self.dice.one_in(8) => Level::Atom.of(CONSTANT.0.to_owned()),
            Expr::Literal(value) => {
                let text = literal(value);
                (if text.starts_with('-') { Level::Arithmetic } else { Level::Atom }).of(text)
            }
            Expr::Variable(name) => Level::Atom.of(name.to_string()),
            Expr::Of(inner, ty) => Level::Arithmetic.of(format!("{} of {}", self.atom(inner), self.ty(*ty))),
            Expr::Not(inner) => negation(self.expr(inner)),
            Expr::Binary(connective, left, right) => binary(*connective, self.expr(left), self.expr(right)),
            Expr::Apply(operator, operands) => match (*operator, &operands[..]) {
                ("=" | "<>" | "<" | "<=" | ">" | ">=" | "isin", [left, right]) => {
                    let [left, right] = [left, right].map(|operand| self.expr(operand).at(Level::Arithmetic));
                    Level::Comparison.of(format!("{left} {operator} {right}"))
                }
                ("+" | "-" | "*" | "/" | "%" | "^" | "union" | "inter" | "diff", [left, right]) => {
                    Level::Arithmetic.of(format!("{} {operator} {}", self.atom(left), self.atom(right)))
                }
                ("-", [operand]) => Level::Arithmetic.of(format!("-{}", self.atom(operand))),
                _ => Level::Atom.of(format!("{operator}{}", self.arguments(operands))),
            },
        }
    }

    fn atom(&mut self, expr: &Expr) -> String {
        self.expr(expr).at(Level::Atom)
    }

    fn bare(&mut self, expr: &Expr) -> String {
        self.expr(expr).text
    }

    fn arguments(&mut self, arguments: &[Expr]) -> String {
        optional_list(arguments.iter().map(|expr| self.bare(expr)).collect::<Vec<_>>().join(", "))
    }

    fn guard(&mut self, guard: &Option<Expr>) -> String {
        guard.as_ref().map(|guard| format!(" where {}", self.bare(guard))).unwrap_or_default()
    }

    /// Neighbours that differ only in name share the rest, as in `n, m:nat := 0`.
    fn declarations<T: PartialEq>(
        &mut self,
        declarations: &[Declaration<T>],
        rest: impl Fn(&mut Self, &T) -> String,
    ) -> String {
        let groups = declarations.chunk_by(|a, b| a.ty == b.ty && a.value == b.value).map(|group| {
            let names: Vec<_> = group.iter().map(|declaration| declaration.name.to_string()).collect();
            format!("{}:{}{}", names.join(", "), self.ty(group[0].ty), rest(self, &group[0].value))
        });
        groups.collect::<Vec<_>>().join(", ")
    }

    fn bindings(&mut self, bindings: &[Binding]) -> String {
        self.declarations(bindings, |this, value| format!(" := {}", this.bare(value)))
    }

    fn ranges(&mut self, ranges: &[Range]) -> String {
        self.declarations(ranges, |this, bounds| match bounds {
            Some((low, high)) => format!(" among {{ {} ... {} }}", this.bare(low), this.bare(high)),
            None => String::new(),
        })
    }

    fn pattern(&mut self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Any => "any".to_owned(),
            Pattern::AnyOf(ty) => format!("any of {}", self.ty(*ty)),
            Pattern::Constant(value) => literal(value),
            Pattern::Bind(name, ty) => format!("{name}:{}", self.ty(*ty)),
            Pattern::Either(left, right) => format!("{} | {}", self.pattern(left), self.pattern(right)),
        }
    }

    fn offer(&mut self, offer: &Offer, first: bool) -> String {
        match offer {
            Offer::Receive(Pattern::Constant(Value::String(gate)))
                if first
                    && !gate.is_empty()
                    && gate.chars().all(char::is_alphabetic)
                    && !self.dice.one_in(4) =>
            {
                gate.clone()
            }
            Offer::Receive(Pattern::Constant(value)) if !self.dice.one_in(3) => {
                format!("!{}", literal(value))
            }
            Offer::Receive(pattern) => format!("?{}", self.pattern(pattern)),
            Offer::Send(_, expr) => format!("!{}", self.expr(expr).at(Level::Arithmetic)),
        }
    }

    fn action(&mut self, action: &Action) -> Phrase {
        Level::Atom.of(match action {
            Action::Constant(truth) => truth.to_string(),
            Action::Tau => "tau".to_owned(),
            Action::Text(text) if self.dice.one_in(4) => format!("{:?} # {:?}", &text[..1], &text[1..]),
            Action::Text(text) => format!("{text:?}"),
            Action::Regexp(pieces) => {
                let texts: Vec<_> = pieces.iter().map(|piece| piece.text).collect();
                format!("'{}'", texts.join(self.dice.pick(&["", "", "' # '"])))
            }
            Action::Pattern { leading, trailing, guard } => {
                let mut words: Vec<_> =
                    leading.iter().enumerate().map(|(n, offer)| self.offer(offer, n == 0)).collect();
                if let Some(trailing) = trailing {
                    words.push("...".to_owned());
                    words.extend(trailing.iter().map(|offer| self.offer(offer, false)));
                }
                let inside = words.join(" ") + &self.guard(guard);
                let is_gate = inside.chars().all(char::is_alphabetic);
                if is_gate && !self.dice.one_in(3) { inside } else { format!("{{ {inside} }}") }
            }
            Action::Not(inner) => return negation(self.action(inner)),
            Action::Binary(connective, left, right) => {
                return binary(*connective, self.action(left), self.action(right));
            }
        })
    }

    fn control<T>(&mut self, control: &Control<T>, body: impl Fn(&mut Self, &T) -> Phrase) -> String {
        match control {
            Control::Let(bindings, inner) => {
                format!("let {} in {} end let", self.bindings(bindings), body(self, inner).text)
            }
            Control::If(branches, otherwise) => {
                let branch = |(test, inner): &(Formula, T)| {
                    format!("{} then {}", self.formula(test).text, body(self, inner).text)
                };
                let branches = branches.iter().map(branch).collect::<Vec<_>>().join(" elsif ");
                let otherwise = otherwise.as_ref().map(|inner| format!(" else {}", body(self, inner).text));
                format!("if {branches}{} end if", otherwise.unwrap_or_default())
            }
            Control::Case(subject, branches) => {
                let head = format!("case {} {}", self.bare(subject), self.dice.pick(&["in", "in", "is"]));
                let branches = branches.iter().map(|branch| {
                    let test = self.pattern(&branch.pattern) + &self.guard(&branch.guard);
                    format!("{test} -> {}", body(self, &branch.body).at(Level::Sequence))
                });
                format!("{head} {} end case", branches.collect::<Vec<_>>().join(" | "))
            }
        }
    }

    fn count(&mut self, count: &Count) -> String {
        let separator = self.dice.pick(&["...", ","]);
        match count {
            Count::Exactly(n) => format!("{{ {} }}", self.bare(n)),
            Count::AtLeast(n) => format!("{{ {} {separator} }}", self.bare(n)),
            Count::AtMost(n) => format!("{{ ... {} }}", self.bare(n)),
            Count::Between(low, high) => format!("{{ {} {separator} {} }}", self.bare(low), self.bare(high)),
        }
    }

    fn regular(&mut self, regular: &Regular) -> Phrase {
        let mut part = |part: &Regular, level: Level| self.regular(part).at(level);
        // A whole action formula binds more tightly than any regular operator.
        let (whole, operand) = (Level::Alternatives, Level::Equ);
        Level::Atom.of(match regular {
            Regular::Step(action) => return self.action(action),
            Regular::Nil => "nil".to_owned(),
            Regular::Sequence(left, right) => {
                return Level::Sequence.of(format!(
                    "{} . {}",
                    part(left, Level::Sequence),
                    part(right, operand)
                ));
            }
            Regular::Either(left, right) => {
                return whole.of(format!("{} | {}", part(left, whole), part(right, Level::Sequence)));
            }
            Regular::Optional(body) => format!("{}?", part(body, operand)),
            Regular::Star(body) => format!("{}*", part(body, operand)),
            Regular::Plus(body) => format!("{}+", part(body, operand)),
            Regular::Count(body, count) => format!("{} {}", part(body, operand), self.count(count)),
            Regular::Control(control) => self.control(control, Self::regular),
            Regular::Choice(ranges, body) => {
                format!("choice {1} in {0} end choice", part(body, whole), self.ranges(ranges))
            }
            Regular::While(test, body) => {
                format!("while {1} do {0} end while", part(body, whole), self.formula(test).text)
            }
            Regular::Repeat(body, test) => {
                format!("repeat {} until {} end repeat", part(body, whole), self.formula(test).text)
            }
            Regular::For { name, from, to, step, body } => {
                let (body, step) =
                    (part(body, whole), step.map(|step| format!(" step {step}")).unwrap_or_default());
                format!(
                    "for {name}:nat from {} to {}{step} do {body} end for",
                    self.bare(from),
                    self.bare(to)
                )
            }
            Regular::Loop { parameters, results, body } => {
                let body = part(body, whole);
                let mut head = optional_list(self.bindings(parameters));
                if !results.is_empty() {
                    head += &format!(" : ({})", self.declarations(results, |_, ()| String::new()));
                }
                let keyword = if head.is_empty() && self.dice.one_in(3) { "" } else { " in" };
                format!("loop{head}{keyword} {body} end loop")
            }
            Regular::Continue(arguments) => format!("continue{}", self.arguments(arguments)),
            Regular::Exit(arguments) => format!("exit{}", self.arguments(arguments)),
            Regular::Export(bindings) => format!("export ({})", self.bindings(bindings)),
        })
    }

    fn modality(&mut self, Modality { universal, weak, path }: &Modality) -> String {
        let [open, close] = if *universal { ["[", "]"] } else { ["<", ">"] }
            .map(|bracket| bracket.repeat(1 + usize::from(*weak)));
        format!("{open} {} {close}", self.regular(path).text)
    }

    /// Now and then, the text goes through a macro or gains a comment.
    fn formula(&mut self, formula: &Formula) -> Phrase {
        let phrase = self.plain_formula(formula);
        let name = format!("M{}", self.preamble.len());
        let (definition, call) = match self.dice.below(64) {
            61 => return phrase.level.of(format!("(* not *) {}", phrase.text)),
            62 => (format!("macro {name} () = ({}) end_macro", phrase.text), name),
            63 => (format!("macro {name} (P) = (P) end_macro"), format!("{name} ({})", phrase.text)),
            _ => return phrase,
        };
        self.preamble.push(definition);
        Level::Atom.of(call)
    }

    fn plain_formula(&mut self, formula: &Formula) -> Phrase {
        Level::Prefix.of(match formula {
            Formula::Data(expr) => return self.expr(expr),
            Formula::Not(inner) => return negation(self.formula(inner)),
            Formula::Binary(connective, left, right) => {
                return binary(*connective, self.formula(left), self.formula(right));
            }
            Formula::Modal(modality, _)
                if formula.is_reachability() && !modality.weak && self.dice.one_in(32) =>
            {
                self.preamble.push("library standard.mcl end_library".to_owned());
                format!(
                    "{} ({})",
                    if modality.universal { "NEVER" } else { "SOME" },
                    self.regular(&modality.path).text
                )
            }
            Formula::Modal(modality, body) => {
                format!("{} {}", self.modality(modality), self.formula(body).at(Level::Prefix))
            }
            Formula::Looping(modality) if modality.universal => format!("{} -|", self.modality(modality)),
            Formula::Looping(modality) if !modality.weak && self.dice.one_in(8) => {
                format!("@ ({})", self.regular(&modality.path).text)
            }
            Formula::Looping(modality) => format!("{} @", self.modality(modality)),
            Formula::Fixpoint { greatest, name, parameters, body } => {
                let (sign, parameters) =
                    (if *greatest { "nu" } else { "mu" }, optional_list(self.bindings(parameters)));
                format!("{sign} {name}{parameters} . ({})", self.formula(body).text)
            }
            Formula::Call(name, arguments) => format!("{name}{}", self.arguments(arguments)),
            Formula::Quantifier { universal, ranges, body } => {
                let word = if *universal { "forall" } else { "exists" };
                format!("{word} {} . ({})", self.ranges(ranges), self.formula(body).text)
            }
            Formula::Control(control) => self.control(control, Self::formula),
        })
    }
}
