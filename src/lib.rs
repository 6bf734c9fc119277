//! An on-the-fly model checker for MCL, the modal mu-calculus with data.

pub mod automaton;
pub mod data;
pub mod diagnostic;
pub mod lts;
pub mod mcl;

mod check;
mod hmlr;
mod index;
mod limits;
mod logic;
mod memory;
mod message;
mod pbes;
mod regexp;
mod slips;
mod solve;
mod source;
mod stack;
mod table;

pub use check::{CheckOptions, Explain, Outcome, Stage, Verdict, check, emit};
pub use limits::{Limits, Stop};
pub use lts::{Explicit, Lts, ReadOptions};
pub use mcl::{ParseOptions, Property, Syntax};
pub use message::{Error, Location, Message, Result, Severity};
pub use solve::{BlockStatistics, Strategy};
pub use source::{Sources, Span};
