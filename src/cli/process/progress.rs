//! The line that shows a long run advancing.

use std::time::Duration;

use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};

use super::terminal;

/// What the progress of a phase is counted in.
#[derive(Clone, Copy, Default)]
pub enum Unit {
    /// Out of this many, if that is known.
    Bytes(Option<u64>),
    Variables,
    /// Of the basis that a backward search builds.
    Elements,
    #[default]
    Nothing,
}

/// What the run is doing.
#[derive(Clone, Default)]
pub struct Phase {
    pub activity: String,
    pub unit: Unit,
}

impl Phase {
    /// Shows that `done` units are done, `elapsed` into the run.
    pub fn draw(&self, done: u64, elapsed: Duration) {
        if self.activity.is_empty() {
            return;
        }
        let (amount, total) = match self.unit {
            Unit::Bytes(total) => (format!("{}, ", HumanBytes(done)), total.filter(|&total| done <= total)),
            Unit::Variables => (format!("{} variables, ", HumanCount(done)), None),
            Unit::Elements => (format!("{} elements, ", HumanCount(done)), None),
            Unit::Nothing => (String::new(), None),
        };
        let template = if total.is_some() { "[{bar:24}] {wide_msg}" } else { "{spinner} {wide_msg}" };
        let style = ProgressStyle::with_template(template).expect("a valid template").progress_chars("=> ");
        terminal::with_progress_bar(|bar| {
            let bar = bar.get_or_insert_with(ProgressBar::no_length);
            bar.set_style(style);
            bar.update(|state| {
                state.set_len(total.unwrap_or(0));
                state.set_pos(done);
            });
            bar.set_message(format!("{}: {amount}{} s", self.activity, elapsed.as_secs()));
        });
    }
}
