//! An on-the-fly model checker for MCL, the modal mu-calculus with data.

pub mod data;
pub mod diagnostic;
pub mod lts;
pub mod mcl;

mod check;
mod index;
mod limits;
mod memory;
mod message;
mod regexp;
mod source;

pub use check::{BlockStatistics, CheckOptions, Explain, Outcome, Stage, Strategy, Verdict, check, emit};
pub use limits::{Limits, Stop};
pub use lts::{Explicit, Lts, ReadOptions};
pub use mcl::{ParseOptions, Property, Syntax};
pub use message::{Error, Location, Message, Result, Severity};
