//! The imports of `src` follow the layers of docs/internals/architecture.md.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// Each module of the library, and all that it may name besides itself.
const LAYERS: [(&str, &[&str]); 12] = [
    ("base", &[]),
    ("data", &["base"]),
    ("state_space", &["base", "data"]),
    ("model", &["base", "data", "state_space"]),
    ("property", &["base", "data", "state_space"]),
    ("engine", &["base", "data", "state_space", "property::formula", "property::Property"]),
    ("export", &["base", "data", "state_space", "model::aut"]),
    ("cover", &["base", "data", "state_space", "model", "property", "engine"]),
    ("reduce", &["base", "data", "state_space", "model", "property", "engine"]),
    ("simulate", &["base", "data", "state_space", "model", "property", "engine"]),
    ("distributed", &["base", "data", "state_space", "property", "engine"]),
    ("prove", &["base", "data", "state_space", "model", "property", "engine"]),
];

/// The folders whose parts must not import each other in a ring.
const ACYCLIC: [&str; 4] = ["cli", "model", "property", "engine"];

/// A path from the root of the crate, such as `["data", "Value"]`.
type ItemPath = Vec<String>;

/// Each module under `src`, with each path that it names through `crate` or `super`.
fn imports() -> Vec<(ItemPath, ItemPath)> {
    let mut pending = vec![(Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), ItemPath::new())];
    let mut imports = Vec::new();
    while let Some((folder, parent)) = pending.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            let module: ItemPath = parent.iter().cloned().chain((name != "mod").then_some(name)).collect();
            if path.is_dir() {
                pending.push((path, module));
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let named = paths_in(&fs::read_to_string(path).unwrap(), &module);
                imports.extend(named.into_iter().map(|path| (module.clone(), path)));
            }
        }
    }
    imports
}

/// The paths in the source `text` of `module`. Comments may link to anything.
fn paths_in(text: &str, module: &[String]) -> Vec<ItemPath> {
    let code: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let spaced = ["::", "{", "}", ",", ";", "(", ")", "<", ">", "&", "[", "]", "!", "$"]
        .iter()
        .fold(code.join("\n"), |code, sign| code.replace(sign, &format!(" {sign} ")));
    let (mut tokens, mut paths) = (spaced.split_whitespace().peekable(), Vec::new());
    while let Some(token) = tokens.next() {
        if !["crate", "super"].contains(&token) || tokens.next_if_eq(&"::").is_none() {
            continue;
        }
        let mut path = if token == "crate" { Vec::new() } else { module[..module.len() - 1].to_vec() };
        // The length of the path at each open brace.
        let mut braces = Vec::new();
        while let Some(token) = tokens.next() {
            match token {
                "{" => braces.push(path.len()),
                "::" => {}
                "super" => _ = path.pop(),
                "," | "}" => {
                    paths.push(path.clone());
                    path.truncate(braces.last().copied().unwrap_or_default());
                    braces.truncate(braces.len().saturating_sub(usize::from(token == "}")));
                }
                name => path.push(name.to_owned()),
            }
            if braces.is_empty() && !["::", "super"].contains(&token) && tokens.peek() != Some(&"::") {
                paths.extend((token != "}").then_some(path));
                break;
            }
        }
    }
    paths.retain(|path| !path.is_empty());
    paths
}

#[test]
fn paths_are_found_however_they_are_written() {
    let text = "// crate::no\nuse crate::a::{b, c::{d, e}};\nuse super::super::f;\nfn g() -> super::H { crate::i::j() }";
    let found = paths_in(text, &["x", "y", "z"].map(String::from));
    let found: BTreeSet<String> = found.iter().map(|path| path.join("::")).collect();
    assert!(
        ["a::b", "a::c::d", "a::c::e", "x::f", "x::y::H", "i::j"].iter().all(|path| found.contains(*path)),
        "{found:?}"
    );
    assert!(!found.contains("no"));
}

#[test]
fn each_layer_uses_only_those_before_it() {
    let mut breaches = BTreeSet::new();
    // The binary is a crate of its own, which can name only what `lib.rs` exports.
    for (module, path) in
        imports().into_iter().filter(|(module, _)| !["lib", "main", "cli"].contains(&&*module[0]))
    {
        let (layer, allowed) =
            LAYERS.iter().find(|(layer, _)| *layer == module[0]).expect("each module has a layer");
        let path = path.join("::");
        if !allowed
            .iter()
            .chain([layer])
            .any(|prefix| format!("{path}::").starts_with(&format!("{prefix}::")))
        {
            breaches.insert(format!("{} uses {path}", module.join("::")));
        }
    }
    assert!(breaches.is_empty(), "{breaches:#?}");
}

#[test]
fn the_parts_of_a_layer_form_no_ring() {
    let imports = imports();
    for folder in ACYCLIC {
        let inside = imports
            .iter()
            .filter(|(module, path)| [module, path].iter().all(|path| path.len() > 1 && path[0] == folder));
        let mut edges: BTreeSet<(&String, &String)> =
            inside.map(|(module, path)| (&module[1], &path[1])).filter(|(from, to)| from != to).collect();
        assert!(!edges.is_empty(), "{folder} has parts");
        // An import of a part that imports nothing is on no ring.
        while let Some(&edge) = edges.iter().find(|edge| edges.iter().all(|other| other.0 != edge.1)) {
            edges.remove(&edge);
        }
        assert!(edges.is_empty(), "in {folder}: {edges:?}");
    }
}
