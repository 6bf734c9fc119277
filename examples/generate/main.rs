//! Writes a model of a benchmark family as an `.aut` file:
//!
//! ```text
//! cargo run --release --example generate -- scsi --n 5 -o scsi-5.aut
//! ```

mod families;

use std::fs::File;
use std::io;
use std::path::PathBuf;

use clap::Parser;

/// Writes a model of a benchmark family as an .aut file.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    recipe: families::Recipe,
    /// The file to write, instead of standard output; for philosophers, an .exp name gives a network
    #[arg(short, long, global = true)]
    output: Option<PathBuf>,
}

fn main() -> io::Result<()> {
    let Arguments { recipe, output } = Arguments::parse();
    if let Some(path) = output.as_deref().filter(|path| path.extension().is_some_and(|kind| kind == "exp")) {
        return recipe.write_network(path);
    }
    let graph = recipe.build();
    match output {
        Some(path) => graph.write(File::create(path)?),
        None => graph.write(io::stdout().lock()),
    }
}
