//! The dining philosophers as a network of philosophers and forks.

use std::path::Path;
use std::{fs, io};

const COMPONENTS: [(&str, &str); 2] = [
    ("philosopher.aut", include_str!("../../../models/philosopher.aut")),
    ("fork.aut", include_str!("../../../models/fork.aut")),
];

/// Writes a table for `n` to `path`, and the components beside it.
pub fn write_philosophers(n: usize, path: &Path) -> io::Result<()> {
    let mut vectors = Vec::new();
    for philosopher in 0..n {
        let (left, right) = (philosopher, (philosopher + 1) % n);
        let (first, second) = if philosopher == 0 { (right, left) } else { (left, right) };
        let steps: [(&str, &[usize]); 4] =
            [("first", &[first]), ("second", &[second]), ("eat", &[]), ("drop", &[left, right])];
        for (step, forks) in steps {
            let mut entries = vec!["_"; 2 * n];
            entries[philosopher] = step;
            forks.iter().for_each(|fork| entries[n + fork] = if step == "drop" { "drop" } else { "take" });
            let entries: Vec<String> = entries.iter().map(|entry| format!("{entry:6}")).collect();
            vectors.push(format!("  {} -> \"{step} !{philosopher}\"", entries.join(" * ")));
        }
    }
    for (name, text) in COMPONENTS {
        fs::write(path.with_file_name(name), text)?;
    }
    let [philosophers, forks] = COMPONENTS.map(|(name, _)| vec![format!("\"{name}\""); n].join(" || "));
    let heading =
        format!("-- {n} dining philosophers and their forks. Philosopher 0 starts with the other fork.");
    let vectors = vectors.join(",\n");
    fs::write(
        path,
        format!("{heading}\nlabel par using\n{vectors}\nin\n     {philosophers}\n  || {forks}\nend par\n"),
    )
}
