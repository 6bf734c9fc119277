//! The model's own expressions as data: what every stage above the encoding works with.

mod build;
mod inspect;
mod rewrite;

pub use build::*;
pub use inspect::*;
pub use rewrite::*;
