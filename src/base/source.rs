//! The texts that a user wrote, and places in them.

use serde::{Deserialize, Serialize};

use crate::base::index::index_type;
use crate::base::message::Location;

index_type! {
    /// One text in [`Sources`].
    pub struct SourceId;
}

/// A range of bytes in a text as the user wrote it, before any macro expansion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The same place, once its texts have been [appended](Sources::append) to `count` others.
    pub(crate) fn after_sources(self, count: usize) -> Self {
        Self { source: SourceId::new(count + self.source.index()), ..self }
    }
}

#[derive(Clone, Debug)]
struct Source {
    name: String,
    text: String,
}

/// A file and the libraries that it includes.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    sources: Vec<Source>,
}

impl Sources {
    /// Adds a text, under the name by which messages refer to it.
    pub fn add(&mut self, name: String, text: String) -> SourceId {
        self.sources.push(Source { name, text });
        SourceId::new(self.sources.len() - 1)
    }

    /// Adds all the texts of `other`, and returns how many there were before them.
    pub(crate) fn append(&mut self, other: &Self) -> usize {
        self.sources.extend_from_slice(&other.sources);
        self.sources.len() - other.sources.len()
    }

    /// Whether `other` starts with all of these texts, whatever their names.
    pub(crate) fn is_prefix_of(&self, other: &Self) -> bool {
        let count = self.sources.len();
        self.sources.iter().map(|own| &own.text).eq(other.sources.iter().take(count).map(|other| &other.text))
    }

    /// How many texts there are.
    pub(crate) fn count(&self) -> usize {
        self.sources.len()
    }

    /// The whole of one text.
    pub fn text(&self, source: SourceId) -> &str {
        &self.sources[source.index()].text
    }

    /// The text that `span` covers.
    pub fn excerpt(&self, span: Span) -> &str {
        &self.text(span.source)[span.start as usize..span.end as usize]
    }

    /// The file, line and column of `span`, with the lines that it covers.
    pub fn locate(&self, span: Span) -> Location {
        let Source { name, text } = &self.sources[span.source.index()];
        let (start, end) = (span.start as usize, span.end as usize);
        let first = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let last = text[end..].find(['\r', '\n']).map_or(text.len(), |at| end + at);
        Location {
            file: name.clone(),
            line: text[..first].matches('\n').count() + 1,
            lines: text[first..last].to_owned(),
            highlight: start - first..end - first,
        }
    }
}
