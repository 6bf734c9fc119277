//! Names this build by a digest of the library's source. Workers compare it, since many commits share a version number.

use std::path::{Path, PathBuf};
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut digest = 0xCBF2_9CE4_8422_2325;
    for path in entries(Path::new("src"))?.into_iter().filter(|path| !path.ends_with("cli")) {
        println!("cargo::rerun-if-changed={}", path.display());
        digest = add(digest, &path)?;
    }
    println!("cargo::rustc-env=SOURCE_DIGEST={digest:016x}");
    Ok(())
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    paths.sort();
    Ok(paths)
}

/// FNV-1a, which unlike the standard hasher is the same with every compiler.
fn add(digest: u64, path: &Path) -> io::Result<u64> {
    if path.is_dir() {
        return entries(path)?.iter().try_fold(digest, |digest, entry| add(digest, entry));
    }
    let bytes = if path.extension().is_some_and(|own| own == "rs") { fs::read(path)? } else { Vec::new() };
    Ok(bytes.iter().fold(digest, |digest, &byte| (digest ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)))
}
