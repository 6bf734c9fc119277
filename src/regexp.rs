//! POSIX basic regular expressions, as in formulas and in hide and rename files.

/// A compiled regular expression. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Regexp {}

impl Regexp {
    /// Compiles `pattern`, or says what is wrong with it.
    pub fn new(_pattern: &str) -> Result<Self, String> {
        todo!()
    }

    /// The pattern as it was written.
    pub fn pattern(&self) -> &str {
        todo!()
    }

    /// Whether the whole of `text` matches. Fails if back-references make that too costly to tell.
    pub fn matches(&self, _text: &str) -> Result<bool, String> {
        todo!()
    }
}
