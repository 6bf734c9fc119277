//! Finding the files that the user names.

use std::path::{Path, PathBuf};

use evaluator::text::nearest;
use evaluator::{Message, Result};

/// The extension in lower case, or nothing.
pub fn extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// `path`, or if there is no such file, the first that exists with one of `extensions` added.
pub fn completed(path: &Path, extensions: &[&str]) -> PathBuf {
    let longer = extensions.iter().map(|extension| path.with_added_extension(extension));
    let mut candidates = std::iter::once(path.to_owned()).chain(longer);
    let is_file = |path: &PathBuf| path.metadata().is_ok_and(|metadata| !metadata.is_dir());
    candidates.find(is_file).unwrap_or_else(|| path.to_owned())
}

/// The folder that `path` is in.
pub fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Fails if there is no file at `path`, which was to be a `what`, and suggests a name beside it.
pub fn require(path: &Path, what: &str) -> Result<(), Box<Message>> {
    if path.is_dir() {
        return Err(Message::error(format!("`{}` is a folder, not a {what}", path.display())).into());
    }
    // For any other trouble, the attempt to read has the better message.
    if path.try_exists().unwrap_or(true) {
        return Ok(());
    }
    let mut message = Message::error(format!("cannot find the {what} `{}`", path.display()));
    let siblings = folder(path).read_dir().into_iter().flatten().flatten();
    let names: Vec<_> = siblings.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let missing = path.file_name().unwrap_or_default().to_string_lossy();
    // A broken link is in its folder, and no cure for itself.
    if let Some(name) = nearest(&missing, names.iter().map(String::as_str).filter(|&name| name != missing)) {
        message = message.help(format!("did you mean `{}`?", path.with_file_name(name).display()));
    }
    Err(message.into())
}
