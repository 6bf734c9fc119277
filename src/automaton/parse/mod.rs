//! From text to a typed [`Model`]. Each declaration is checked as soon as it is read.

mod declarations;
mod statements;

use super::Model;
use crate::data::Definitions;
use crate::data::check::Checker;
use crate::data::parse::{Pair, Reader, Rule};
pub(super) use crate::data::parse::{expression, ty};
use crate::data::syntax::Mistake;
use crate::source::{Sources, Span};

type Result<T> = std::result::Result<T, Mistake>;

/// The automaton that is the text at `span`. It lacks only its sources.
pub(super) fn model(sources: &Sources, span: Span) -> Result<Model> {
    let mut definitions = Definitions::default();
    let model = Reader::at(sources, span).read(Rule::file, |reader, root| {
        Builder { reader, model: Model::default(), branches: 0 }
            .automaton(root, &mut Checker::new(&mut definitions, &[], &[]))
    })?;
    Ok(Model { definitions, ..model })
}

/// Fills a model, except for its definitions, which go to a [`Checker`].
struct Builder<'a, 'text> {
    reader: &'a mut Reader<'text>,
    model: Model,
    /// How many branches are around the statement being read. Each `elsif` counts.
    branches: usize,
}
