//! Hide and rename files, as options and suites name them.

use std::path::{Path, PathBuf};

use evaluator::Result;
use evaluator::lts::{Mode, Relabelling};

use super::files;

/// A hide or rename file, written `[MODE:]FILE`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RuleFile {
    renames: bool,
    mode: Mode,
    pub path: PathBuf,
}

impl RuleFile {
    pub fn hide(text: &str) -> Result<Self, String> {
        Self::parse(text, false)
    }

    pub fn rename(text: &str) -> Result<Self, String> {
        Self::parse(text, true)
    }

    fn parse(text: &str, renames: bool) -> Result<Self, String> {
        let (mode, path) = match text.split_once(':') {
            Some(("total", path)) => (Mode::Total, path),
            Some(("gate", path)) => (Mode::Gate, path),
            Some(("partial", path)) if !renames => (Mode::Partial, path),
            Some(("single", path)) if renames => (Mode::Single, path),
            Some(("multiple", path)) if renames => (Mode::Multiple, path),
            Some(("partial", _)) => {
                return Err("the modes of renaming are total, single, multiple and gate".into());
            }
            Some(("single" | "multiple", _)) => {
                return Err("the modes of hiding are total, partial and gate".into());
            }
            _ => (Mode::Total, text),
        };
        Ok(Self { renames, mode, path: path.into() })
    }

    /// The same rules, with a relative path taken from `folder`.
    pub fn within(self, folder: &Path) -> Self {
        Self { path: folder.join(self.path), ..self }
    }

    /// The same rules, with the extension that their path leaves out.
    pub fn completed(self) -> Self {
        let extensions = if self.renames { ["ren", "rename"] } else { ["hid", "hide"] };
        Self { path: files::completed(&self.path, &extensions), ..self }
    }

    /// What the rules do, whatever their file.
    pub fn kind(&self) -> (bool, Mode) {
        (self.renames, self.mode)
    }

    pub fn read(&self) -> Result<Relabelling> {
        files::require(&self.path, if self.renames { "rename file" } else { "hide file" })?;
        let read = if self.renames { Relabelling::read_rename } else { Relabelling::read_hide };
        read(&self.path, self.mode)
    }
}
