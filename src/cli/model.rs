//! The one place where a model is opened.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use evaluator::automaton::{self, Instance, Model};
use evaluator::lts::{self, Mode, Relabelling};
use evaluator::{Error, Limits, Lts, ReadOptions, Result};

use super::files;
use super::job::Constant;
use super::process::{Session, Unit, terminal};

/// The extensions that may be left out, in the order in which they are tried. The readers turn the
/// last two down, and say how to convert them.
const EXTENSIONS: [&str; 10] =
    ["aut", "aut.gz", "aut.zst", "seq", "seq.gz", "seq.zst", "exp", "plts", "bcg", "lts"];

/// A model's file, and all else that decides its transitions.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ModelSource {
    pub path: PathBuf,
    internal: Option<String>,
    rules: Vec<RuleFile>,
    /// The constants that are parameters of the model. The others must not make it load twice.
    parameters: BTreeMap<String, String>,
}

/// A hide or rename file, written `[MODE:]FILE`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RuleFile {
    renames: bool,
    mode: Mode,
    path: PathBuf,
}

/// Whether `path` has the extension of a model.
pub fn is_named_like_one(path: &Path) -> bool {
    let name = path.to_string_lossy().to_ascii_lowercase();
    EXTENSIONS.iter().any(|extension| name.ends_with(&format!(".{extension}")))
}

/// Whether `path` has the extension of an automaton.
pub fn is_automaton(path: &Path) -> bool {
    files::extension(path) == automaton::EXTENSION
}

impl ModelSource {
    pub fn new(path: &Path, internal: Option<String>, rules: Vec<RuleFile>, constants: &[Constant]) -> Self {
        let path =
            if is_standard_input(path) { path.to_owned() } else { files::completed(path, &EXTENSIONS) };
        let names = if constants.is_empty() { None } else { lts::parameters(&path) };
        let parameters = (constants.iter())
            .filter(|constant| names.as_ref().is_none_or(|names| names.contains(&constant.name)))
            .map(|constant| (constant.name.clone(), constant.value.clone()))
            .collect();
        Self { path, internal, rules: rules.into_iter().map(RuleFile::completed).collect(), parameters }
    }

    /// Whether `constant` sets a parameter of the model.
    pub fn uses(&self, constant: &Constant) -> bool {
        self.parameters.contains_key(&constant.name)
    }

    /// Whether the model is an automaton with the state variable `name`.
    pub fn has_variable(&self, name: &str) -> bool {
        is_automaton(&self.path)
            && Model::read(&self.path).is_ok_and(|model| {
                model.state.iter().any(|state| model.definitions.variable(state.variable).name == name)
            })
    }

    /// The constants that set parameters, each with its value as it was typed.
    pub fn parameters(&self) -> Vec<(String, String)> {
        self.parameters.clone().into_iter().collect()
    }

    pub fn is_relabelled(&self) -> bool {
        self.internal.is_some() || !self.rules.is_empty()
    }

    pub fn name(&self) -> String {
        if is_standard_input(&self.path) {
            "standard input".to_owned()
        } else {
            self.path.display().to_string()
        }
    }

    /// A key that does not depend on how the path to the model is spelt.
    pub fn identity(&self) -> Self {
        Self { path: self.path.canonicalize().unwrap_or_else(|_| self.path.clone()), ..self.clone() }
    }

    /// The files that opening the model reads.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.rules
            .iter()
            .map(|rule| rule.path.clone())
            .chain([self.path.clone()])
            .chain(lts::parts(&self.path))
    }

    /// The instance whose names a property may use, if the model is an automaton.
    pub fn instance(&self) -> Result<Option<Instance>> {
        if !is_automaton(&self.path) {
            return Ok(None);
        }
        files::require(&self.path, "model").map_err(Error::Input)?;
        Model::read(&self.path)?.instantiate(&Vec::from_iter(self.parameters.clone())).map(Some)
    }

    pub fn open(&self, session: &Session, limits: Limits) -> Result<Box<dyn Lts>> {
        if !is_standard_input(&self.path) {
            files::require(&self.path, "model").map_err(Error::Input)?;
        }
        limits.poll(0)?;
        let relabelling = self.rules.iter().map(RuleFile::read).collect::<Result<_>>()?;
        // Progress counts the bytes of text, and a compressed file does not tell how many it holds.
        let is_plain = matches!(files::extension(&self.path).as_str(), "aut" | "seq");
        let size = self.path.metadata().ok().filter(|_| is_plain).map(|metadata| metadata.len());
        session.begin(&format!("reading {}", self.name()), Unit::Bytes(size));
        let constants = self.parameters();
        let options = ReadOptions { internal: self.internal.clone(), relabelling, constants, limits };
        lts::open(&self.path, &options)
    }

    /// Opens a model that stays until the process ends, which is far quicker than freeing it.
    pub fn open_for_good(&self, session: &Session) -> Result<&'static dyn Lts> {
        let model = Box::leak(self.open(session, session.limits.clone())?);
        model.warnings().iter().for_each(terminal::tell);
        Ok(model)
    }
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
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

    fn completed(self) -> Self {
        let extensions = if self.renames { ["ren", "rename"] } else { ["hid", "hide"] };
        Self { path: files::completed(&self.path, &extensions), ..self }
    }

    fn read(&self) -> Result<Relabelling> {
        files::require(&self.path, if self.renames { "rename file" } else { "hide file" })
            .map_err(Error::Input)?;
        let read = if self.renames { Relabelling::read_rename } else { Relabelling::read_hide };
        read(&self.path, self.mode)
    }
}
