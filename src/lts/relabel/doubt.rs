//! Rules that do nothing, though they nearly match a label.

use super::{Mode, Relabelling, Rule, relabel, spelt_out};
use crate::lts::{Internal, Label};
use crate::message::{Message, Result};
use crate::text::abridged;

/// With more pairs of a rule and a label than this, the search would take longer than a check.
const MAX_PAIRS: usize = 1 << 17;

impl Relabelling {
    /// Whether it is worth looking for [idle rules](Self::idle_rules) among so many labels.
    fn is_quick_to_review(&self, labels: usize) -> bool {
        self.rules.len().saturating_mul(labels) <= MAX_PAIRS
    }

    /// A warning for each rule that matches none of `labels`, but would in another mode or letter case.
    /// A rule that is far from all of them may be meant for another model.
    fn idle_rules(&self, labels: &[Label]) -> Vec<Message> {
        let doubt = |rule: &Rule| {
            let first = |mode: Mode, respell: fn(&str) -> String| {
                let matches = |text: &str| !matches!(rule.apply(&respell(text), mode), Ok(None));
                let matched = |label: &&Label| {
                    label.spellings(rule.regexp.pattern()).chain(spelt_out(label, mode)).any(matches)
                };
                labels.iter().filter(matched).min_by_key(|label| label.action())
            };
            if first(self.mode, str::to_owned).is_some() {
                return None;
            }
            let in_other_mode = match self.mode {
                Mode::Total => {
                    first(Mode::Gate, str::to_owned).zip(Some("to match gates, use the mode `gate`"))
                }
                Mode::Gate => {
                    first(Mode::Total, str::to_owned).zip(Some("to match whole labels, use the mode `total`"))
                }
                Mode::Partial | Mode::Single | Mode::Multiple => None,
            };
            let (label, cause) = in_other_mode.or_else(|| {
                let label =
                    first(self.mode, str::to_lowercase).or_else(|| first(self.mode, str::to_uppercase));
                label.zip(Some("upper and lower case differ"))
            })?;
            let (pattern, label) = (abridged(rule.regexp.pattern()), abridged(label.action()));
            let title = format!("the rule `{pattern}` at {}:{} matches no label", self.file, rule.line);
            Some(Message::warning("unmatched-rule", title).help(format!("the model has `{label}`: {cause}")))
        };
        self.rules.iter().filter_map(doubt).collect()
    }
}

/// The [idle rules](Relabelling::idle_rules) of each of `relabellings`, which apply to `texts` in turn.
pub(in crate::lts) fn review<'a>(
    texts: impl ExactSizeIterator<Item = &'a str> + Clone,
    relabellings: &[Relabelling],
    internal: &Internal,
) -> Result<Vec<Message>> {
    let mut warnings = Vec::new();
    for (position, rules) in
        relabellings.iter().enumerate().filter(|(_, rules)| rules.is_quick_to_review(texts.len()))
    {
        let label = |text| Ok(Label::new(&relabel(text, &relabellings[..position], internal)?, internal));
        warnings.extend(rules.idle_rules(&texts.clone().map(label).collect::<Result<Vec<_>>>()?));
    }
    Ok(warnings)
}
