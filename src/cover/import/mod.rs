//! The formats of other coverability tools, read into the typed form of `.plts`.

mod scm;
mod spec;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use foldhash::HashMap;
use pest::RuleType;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;

use crate::automaton::{Invariant, Model, StateVariable};
use crate::data::syntax::{Mistake, alternatives, nearest};
use crate::data::{Expr, ExprKind, Function, Type, Value, VariableId};
use crate::message::{Message, Result, abridged};
use crate::source::Span;

/// The size of the largest file that is imported.
const MAX_IMPORT_BYTES: usize = 64 << 20;

/// A format that can be imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// mist's Petri nets.
    Spec,
    /// McScM's channel systems.
    Scm,
}

/// A model whose one invariant says that no bad state is reached, and what is doubtful in its text.
#[derive(Clone, Debug)]
pub struct Imported {
    /// The file in the typed form of `.plts`.
    pub model: Model,
    /// What the file says to no effect.
    pub warnings: Vec<Message>,
}

impl Format {
    /// The format that the extension of `path` stands for.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "spec" => Some(Self::Spec),
            "scm" => Some(Self::Scm),
            _ => None,
        }
    }

    /// Reads and parses a file.
    pub fn read(self, path: &Path) -> Result<Imported> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_IMPORT_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Message::error(format!("cannot read `{}`: {error}", path.display())))?;
        self.parse(&path.display().to_string(), &String::from_utf8_lossy(&bytes))
    }

    /// Parses `text`, which messages call `name`.
    pub fn parse(self, name: &str, text: &str) -> Result<Imported> {
        if text.len() > MAX_IMPORT_BYTES {
            return Err(
                Message::error(format!("`{name}` is larger than {} MiB", MAX_IMPORT_BYTES >> 20)).into()
            );
        }
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut model = Model::default();
        model.sources.add(name.to_owned(), text.to_owned());
        let warnings = match self {
            Self::Spec => spec::import(text, &mut model),
            Self::Scm => scm::import(text, &mut model).map(|()| Vec::new()),
        };
        let locate = |mistake: Mistake| mistake.locate(&model.sources);
        let warnings = warnings.map_err(locate)?.into_iter().map(locate).collect();
        Ok(Imported { model, warnings })
    }
}

/// The place of `pair`, without the blanks that pest lets it end with.
fn span<R: RuleType>(pair: &Pair<'_, R>) -> Span {
    let last = std::iter::successors(Some(pair.clone()), |pair| pair.clone().into_inner().next_back()).last();
    let end = last.map_or(0, |last| last.as_span().end());
    Span { start: pair.as_span().start() as u32, end: end as u32, ..Span::default() }
}

/// The parts of `pair` that `rule` matched.
fn parts<'a, R: RuleType>(pair: &Pair<'a, R>, rule: R) -> impl Iterator<Item = Pair<'a, R>> + use<'a, R> {
    pair.clone().into_inner().filter(move |part| part.as_rule() == rule)
}

/// The first part of `pair` that `rule` matched, which the grammar demands.
fn part<'a, R: RuleType>(pair: &Pair<'a, R>, rule: R) -> Pair<'a, R> {
    parts(pair, rule).next().expect("the grammar has this part")
}

fn number<R: RuleType>(pair: &Pair<'_, R>) -> Result<u64, Mistake> {
    let number = pair.as_str().parse::<u32>().map(u64::from);
    number.map_err(|_| Mistake::new(span(pair), format!("this number is larger than {}", u32::MAX)))
}

/// A syntax error. Rules are keywords of their own name, unless they are `described` or common to the formats.
fn syntax_error<R: RuleType>(
    text: &str,
    error: &pest::error::Error<R>,
    described: impl Fn(R) -> Option<&'static str>,
) -> Mistake {
    let (InputLocation::Pos(start) | InputLocation::Span((start, _))) = error.location;
    let found = text[start..].split(char::is_whitespace).next().unwrap_or_default();
    let place = Span { start: start as u32, end: (start + found.len()) as u32, ..Span::default() };
    let title = match found {
        "" => "the file ends too early".to_owned(),
        _ => format!("`{}` is not expected here", abridged(found)),
    };
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
        return Mistake::new(place, title);
    };
    let describe = |&rule: &R| match (described(rule), format!("{rule:?}").as_str()) {
        (Some(description), _) => description.to_owned(),
        (_, "name") => "a name".to_owned(),
        (_, "number") => "a number".to_owned(),
        (_, "EOI") => "the end of the file".to_owned(),
        (_, "always") => "`true`".to_owned(),
        (_, "within") => "`in`".to_owned(),
        (_, "equals") => "`=`".to_owned(),
        (_, "comma") => "`,`".to_owned(),
        (_, "semicolon") => "`;`".to_owned(),
        (_, keyword) => format!("`{keyword}`"),
    };
    let expected = (!positives.is_empty()).then(|| alternatives(positives.iter().map(describe)));
    Mistake::new(place, title).help_if(expected.map(|expected| format!("expected {expected}")))
}

/// What the names of one kind stand for.
struct Names<'a, T> {
    kind: &'static str,
    meanings: HashMap<&'a str, T>,
}

impl<'a, T> Names<'a, T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, meanings: HashMap::default() }
    }

    fn declare<R: RuleType>(&mut self, name: &Pair<'a, R>, meaning: T) -> Result<(), Mistake> {
        let twice =
            || Mistake::new(span(name), format!("the {} `{}` is declared twice", self.kind, name.as_str()));
        self.meanings.insert(name.as_str(), meaning).map_or(Ok(()), |_| Err(twice()))
    }

    fn find<R: RuleType>(&self, name: &Pair<'a, R>) -> Result<&T, Mistake> {
        self.meanings.get(name.as_str()).ok_or_else(|| {
            let near = nearest(name.as_str(), self.meanings.keys().copied());
            Mistake::new(span(name), format!("the {} `{}` is not declared", self.kind, name.as_str()))
                .help_if(near.map(|near| format!("did you mean `{near}`?")))
        })
    }
}

fn add_state_variable(
    model: &mut Model,
    name: &str,
    ty: Type,
    initial: Option<Expr>,
    span: Span,
) -> VariableId {
    let variable = model.definitions.add_variable(name, ty);
    model.state.push(StateVariable { variable, initial, span });
    variable
}

/// Claims that none of `bad` ever holds.
fn forbid(model: &mut Model, bad: Vec<Expr>, span: Span) {
    let condition = apply(Function::Not, vec![junction(Function::Or, bad, span)], span);
    model.invariants.push(Invariant { name: "safe".to_owned(), condition, span });
}

fn apply(function: Function, operands: Vec<Expr>, span: Span) -> Expr {
    Expr { kind: ExprKind::Apply(function, operands), span }
}

fn read(variable: VariableId, span: Span) -> Expr {
    Expr { kind: ExprKind::Variable(variable), span }
}

/// `And` or `Or` of any number of operands.
fn junction(function: Function, mut operands: Vec<Expr>, span: Span) -> Expr {
    match operands.len() {
        0 => Expr { kind: ExprKind::Constant(Value::Bool(function == Function::And)), span },
        1 => operands.remove(0),
        _ => apply(function, operands, span),
    }
}
