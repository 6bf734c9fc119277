//! The man page and the shell completions.

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::cli::arguments::Arguments;
use crate::cli::process::{Status, terminal};

pub fn completions(shell: Shell) -> Status {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "evaluator", &mut script);
    terminal::print_exactly(&script);
    Status::Success
}

pub fn man() -> Status {
    let mut page = Vec::new();
    Man::new(Arguments::command()).render(&mut page).expect("writing to memory cannot fail");
    terminal::print_exactly(&page);
    Status::Success
}
