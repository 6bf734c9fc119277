//! The MCL language: macros, parsing, scopes and static rules. Knows nothing of models.

pub mod formula;

use std::path::Path;

use crate::data::Variable;
use crate::message::{Message, Result};
use crate::source::{Sources, Span};
use formula::Formula;

/// How to read input on which CADP and the textbooks differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    /// Refuse it, and show both readings.
    #[default]
    Strict,
    /// Read it as CADP does.
    Cadp,
}

/// What a property's meaning depends on besides its text.
#[derive(Clone, Debug, Default)]
pub struct ParseOptions {
    pub syntax: Syntax,
    /// Constants as `-D` gives them: a name, and its value as the user typed it.
    pub constants: Vec<(String, String)>,
}

/// A closed, well-typed and monotone formula, ready to be checked on any model.
#[derive(Clone, Debug)]
pub struct Property {
    pub(crate) formula: Formula,
    pub(crate) variables: Vec<Variable>,
    pub(crate) sources: Sources,
    /// The first `tau` or weak modality, unless the syntax is CADP's: it is an error on a model
    /// whose internal action is ambiguous.
    pub(crate) relies_on_internal: Option<Span>,
    pub(crate) warnings: Vec<Message>,
    pub(crate) used_constants: Vec<String>,
}

impl Property {
    /// Parses `text`, which messages call `name`.
    pub fn parse(_name: &str, _text: &str, _options: &ParseOptions) -> Result<Self> {
        todo!()
    }

    /// Reads and parses a file.
    pub fn read(_path: &Path, _options: &ParseOptions) -> Result<Self> {
        todo!()
    }

    /// What is doubtful in the text, whatever the model.
    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// The names of the constants that the formula reads.
    pub fn used_constants(&self) -> &[String] {
        &self.used_constants
    }
}

/// A property's text after macro expansion.
#[derive(Clone, Debug)]
pub struct Expanded {
    pub text: String,
    /// The libraries that it includes, directly or not, in order.
    pub libraries: Vec<String>,
}

/// Expands the macros and libraries of `text`, which is at `path`, without parsing the result.
pub fn expand(_path: &Path, _text: &str) -> Result<Expanded> {
    todo!()
}
