//! What each command does with its arguments.

mod check;
mod cover;
mod generate;
mod info;
mod lint;
mod manual;
mod prove;

pub use check::{check, test};
pub use cover::cover;
pub use generate::generate;
pub use info::info;
pub use lint::lint;
pub use manual::{completions, man};
pub use prove::prove;
