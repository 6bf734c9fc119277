//! A trace as lines for a terminal.

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::describe::{Row, counted, decimal};
use super::text::fitted;
use crate::diagnostic::{Ending, Measurement, Point, Trace};
use crate::lts::Lts;

const FAINT: Style = Style::new().dimmed();
const LABEL: Style = Style::new().bold();
const LOOP: Style = AnsiColor::Magenta.on_default();
const VARIABLES: Style = AnsiColor::Cyan.on_default();

/// The most columns that a label or a state takes.
const TEXT_WIDTH: usize = 200;

/// A label longer than this sticks out, rather than stretch every other arrow.
const ALIGNED_WIDTH: usize = 48;

impl Trace {
    /// The trace on indented lines, with ANSI styles, and shortened to `limit` steps (at least 8).
    /// The last line gives the place in the formula, after the words `outcome`.
    pub fn listing(&self, model: &dyn Lts, limit: usize, outcome: &str) -> String {
        let rows = self.rows(limit.max(8));
        let state = |point: Point| fitted(&model.show_state(point.state), TEXT_WIDTH);
        let cells = |position| {
            let (source, label, target) = self.step(position);
            let label = fitted(model.labels().get(label).text(), TEXT_WIDTH);
            let Some(changes) = model.changes(Some(source.state), target.state) else {
                return [state(source), label, state(target)];
            };
            let changes: Vec<_> = changes.iter().map(|(name, value)| format!("{name} := {value}")).collect();
            [String::new(), label, fitted(&changes.join(", "), TEXT_WIDTH)]
        };
        let mut widths = [0; 3];
        for &row in &rows {
            let Row::Step(position) = row else { continue };
            for (width, cell) in widths.iter_mut().zip(cells(position)) {
                *width = cell.width().min(ALIGNED_WIDTH).max(*width);
            }
        }

        let mut lines = Vec::new();
        let shows_changes = model.instance().is_some() && !self.steps.is_empty();
        if shows_changes {
            lines.push(format!("    {FAINT}from{FAINT:#} {}", state(self.start)));
        }
        let mut shown = None;
        let initial = self.changed_variables(self.start, &mut shown);
        if !initial.is_empty() {
            lines.push(format!("    {FAINT}with{FAINT:#} {VARIABLES}{initial}{VARIABLES:#}"));
        }
        let mut margin = "    ".to_owned();
        for row in rows {
            match row {
                Row::Gap(steps) => {
                    lines.push(format!("{margin}{FAINT}⋮ {}{FAINT:#}", counted(steps as u64, "more step")));
                    shown = None;
                }
                Row::Step(position) => {
                    if self.loop_start() == Some(position) {
                        lines.push(format!("  {LOOP}╭ loop{LOOP:#}"));
                        margin = format!("  {LOOP}│{LOOP:#} ");
                    }
                    let variables = self.changed_variables(self.point(position + 1), &mut shown);
                    lines.push(margin.clone() + &arrow(cells(position), widths, &variables));
                }
            }
        }
        let last = state(self.point(self.steps.len()));
        match self.ending {
            Ending::Settled if self.steps.is_empty() || shows_changes => {
                lines.push(format!("    in state {last}"))
            }
            Ending::Settled => {}
            Ending::Deadlock => lines.push(format!("    deadlock: state {last} has no transition")),
            Ending::Loop { .. } => {
                lines.push(format!("  {LOOP}╰ back in state {last}, and so on for ever{LOOP:#}"))
            }
            Ending::Tree { .. } if self.measurement.is_some() => {}
            Ending::Tree { .. } => {
                lines.push(format!("    from state {last} the evidence branches: no single path shows it"));
            }
        }
        if let Some(Measurement { probability, relation, bound }) = self.measurement {
            let (probability, bound) = (decimal(probability, 10), decimal(bound, 15));
            let comparison =
                format!("{LABEL}{probability}{LABEL:#}, and the bound is {} {bound}", relation.symbol());
            lines.push(format!("    from state {last} the probability is {comparison}"));
        }
        let (place, text) = self.deciding_part();
        lines.push(format!("  {outcome} at {place}: {LABEL}{text}{LABEL:#}"));
        // On a loop they may vary, and without steps they stand just above.
        let values = self.changed_variables(self.point(self.steps.len()), &mut None);
        if !values.is_empty() && !self.steps.is_empty() && self.loop_start().is_none() {
            lines.push(format!("    {FAINT}with{FAINT:#} {VARIABLES}{values}{VARIABLES:#}"));
        }
        lines.join("\n")
    }
}

/// One step, in columns of the given widths: `4 ── put !1 ──→ 12   c = 1`.
fn arrow(cells: [String; 3], widths: [usize; 3], variables: &str) -> String {
    let fill = |column: usize, with: &str| with.repeat(widths[column].saturating_sub(cells[column].width()));
    let [source, label, target] = &cells;
    let (indent, shaft, space) = (fill(0, " "), fill(1, "─"), fill(2, " "));
    let step = format!(
        "{indent}{source} {FAINT}──{FAINT:#} {LABEL}{label}{LABEL:#} {FAINT}{shaft}──→{FAINT:#} {target}"
    );
    if variables.is_empty() {
        step.trim_end().to_owned()
    } else {
        format!("{step}{space}   {VARIABLES}{variables}{VARIABLES:#}")
    }
}
