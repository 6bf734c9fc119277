//! A model that is stored whole.

use std::path::Path;

use super::{Labels, Lts, StateId, Transition};
use crate::limits::Limits;
use crate::message::Result;

/// How to read a model.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The internal action. By default `i`, or `tau` in a model without `i`.
    pub internal: Option<String>,
    pub limits: Limits,
}

/// A model in memory, with each state's transitions side by side.
#[derive(Debug)]
pub struct Explicit {}

impl Explicit {
    /// Reads an `.aut` or `.seq` file, which may be compressed. `-` is standard input.
    pub fn read(_path: &Path, _options: &ReadOptions) -> Result<Self> {
        todo!()
    }

    /// Parses the text of an `.aut` file, which messages call `name`.
    pub fn parse(_name: &str, _text: &str, _options: &ReadOptions) -> Result<Self> {
        todo!()
    }
}

impl Lts for Explicit {
    fn initial_states(&self) -> Result<Vec<StateId>> {
        todo!()
    }

    fn successors<'a>(&'a self, _state: StateId, _: &'a mut Vec<Transition>) -> Result<&'a [Transition]> {
        todo!()
    }

    fn labels(&self) -> &Labels {
        todo!()
    }
}
