//! Textual expansion of macros and libraries, with a map back to what the user wrote.

mod arguments;
mod expander;
mod library;
mod origin;
mod token;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use crate::data::syntax::{Mistake, alternatives, nearest};
use crate::source::{Sources, Span};
pub(super) use arguments::BLOCKS;
use expander::Expander;
pub(super) use library::{is_private, read_text};
use origin::{Frames, Origin};
pub(super) use token::is_identifier;

/// A text without macros, libraries or comments.
#[derive(Debug, Default)]
pub(super) struct Expansion {
    pub text: String,
    /// The libraries that it includes, directly or not, in order.
    pub libraries: Vec<String>,
    pub warnings: Vec<Mistake>,
    /// The name and arity of each macro that the user could call.
    macros: BTreeSet<(String, usize)>,
    places: Vec<Place>,
    frames: Frames,
}

/// One token of an [`Expansion`].
#[derive(Debug)]
struct Place {
    bytes: Range<usize>,
    origin: Origin,
    built_in: bool,
}

impl Expansion {
    /// Expands `text`, which is at `path`, and adds it and the files that it includes to `sources`.
    pub fn new(path: &Path, text: &str, sources: &mut Sources) -> Result<Self, Mistake> {
        Expander::new(sources).run(path, text)
    }

    /// The tokens with their offsets in the expanded text.
    pub fn tokens(&self) -> impl Iterator<Item = (usize, &str)> {
        self.places.iter().map(|place| (place.bytes.start, &self.text[place.bytes.clone()]))
    }

    /// The place in the user's text of some bytes of the expanded text: at least one token, if any.
    pub fn span(&self, bytes: Range<usize>) -> Span {
        let origin = |offset: usize| self.place(offset).map(|place| place.origin).unwrap_or_default();
        self.frames.join(origin(bytes.start), origin(bytes.end.saturating_sub(1).max(bytes.start))).span
    }

    /// Whether a built-in library wrote the token at `offset`.
    pub fn is_built_in(&self, offset: usize) -> bool {
        self.place(offset).is_some_and(|place| place.built_in)
    }

    fn place(&self, offset: usize) -> Option<&Place> {
        self.places[..self.places.partition_point(|place| place.bytes.start <= offset)].last()
    }

    /// How to mend a use of `name`, if it was probably meant as the call of a macro.
    pub fn macro_advice(&self, name: &str) -> Option<String> {
        if let Some(advice) = self.arity_advice(name) {
            return Some(advice);
        }
        let standard: Vec<(&str, Self)> = library::standard_names()
            .filter_map(|file| Some((file, Expander::new(&mut Sources::default()).run_built_in(file).ok()?)))
            .collect();
        let known =
            standard.iter().map(|(_, library)| library).chain([self]).flat_map(|library| &library.macros);
        let meant = nearest(name, known.map(|(known, _)| known.as_str()))?;
        let guess = if meant == name { String::new() } else { format!("did you mean the macro `{meant}`? ") };
        let defines = |library: &Self| library.macros.iter().any(|(known, _)| known == meant);
        Some(match standard.iter().find(|(_, library)| defines(library)) {
            Some((file, _)) if !defines(self) => {
                format!("{guess}`{meant}` needs `library {file} end_library` before it")
            }
            _ => guess.trim_end().to_owned(),
        })
    }

    fn arity_advice(&self, name: &str) -> Option<String> {
        let mut arities = self.arities(name).peekable();
        arities.peek()?;
        let count = alternatives(arities);
        let noun = if count == "1" { "argument" } else { "arguments" };
        Some(format!("the macro `{name}` takes {count} {noun}, and is known from its definition onwards"))
    }

    fn arities(&self, name: &str) -> impl Iterator<Item = usize> {
        self.macros.range((name.to_owned(), 0)..=(name.to_owned(), usize::MAX)).map(|&(_, arity)| arity)
    }
}
