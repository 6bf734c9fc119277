//! Finding and reading the files that `library` names.

use std::path::{Path, PathBuf};

macro_rules! built_in {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../libraries/", $name)))),*] };
}

/// The libraries in the binary. In them, a file, macro or variable whose name starts with `_` is private.
const BUILT_IN: &[(&str, &str)] = built_in![
    "standard.mcl",
    "ctl.mcl",
    "actl_x.mcl",
    "actl.mcl",
    "divbranching.mcl",
    "mcl_pattern.mcl",
    "actl_pattern.mcl",
    "fairness.mcl",
    "deadlock.mcl",
    "livelock.mcl",
    "_inevitable.mcl",
    "_patterns.mcl",
    "_until.mcl"
];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Library {
    File(PathBuf),
    /// Its text.
    BuiltIn(&'static str),
}

impl Library {
    /// Looks in the current directory, in `directory`, in CADP's installation, and then in the binary.
    pub fn find(name: &str, directory: &Path) -> Option<Self> {
        let cadp = std::env::var_os("CADP").map(|root| Path::new(&root).join("src/xtl").join(name));
        let file =
            [PathBuf::from(name), directory.join(name)].into_iter().chain(cadp).find(|path| path.is_file());
        file.map(Self::File).or_else(|| Self::built_in(name).filter(|_| !is_private(name)))
    }

    pub fn built_in(name: &str) -> Option<Self> {
        BUILT_IN.iter().find(|(known, _)| *known == name).map(|(_, text)| Self::BuiltIn(text))
    }

    /// The same for every path to one file.
    pub fn identity(&self) -> Self {
        match self {
            Self::File(path) => Self::File(path.canonicalize().unwrap_or_else(|_| path.clone())),
            Self::BuiltIn(_) => self.clone(),
        }
    }
}

pub(in crate::mcl) fn is_private(name: &str) -> bool {
    name.starts_with('_')
}

/// The names of the libraries that users can include without having a file.
pub(super) fn standard_names<'a>() -> impl Iterator<Item = &'a str> {
    BUILT_IN.iter().map(|&(name, _)| name).filter(|name| !is_private(name))
}
