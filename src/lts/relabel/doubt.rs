//! Rules that do nothing, though they nearly match a label.

use super::{Mode, Relabelling, Rule, relabel, spelt_out};
use crate::lts::{Internal, Label};
use crate::message::{Message, Result};
use crate::text::abridged;

/// With more pairs of a rule and a label than this, the search would take longer than a check.
const MAX_PAIRS: usize = 1 << 17;

impl Relabelling {
    /// Whether it is worth looking for [idle rules](Self::idle_rules) among so many labels.
    pub(in crate::lts) fn is_quick_to_review(&self, labels: usize) -> bool {
        self.rules.len().saturating_mul(labels) <= MAX_PAIRS
    }

    /// A warning for each rule that matches none of `labels`, but would in another mode or letter case.
    /// A rule that is far from all of them may be meant for another model.
    pub(in crate::lts) fn idle_rules(&self, labels: &[Label]) -> impl Iterator<Item = Message> {
        let is_idle = |rule: &&Rule| rule.matched(labels, self.mode, str::to_owned).next().is_none();
        self.rules.iter().filter(is_idle).filter_map(|rule| {
            let (label, cause) = rule.near_miss(labels, self.mode)?;
            let (pattern, label) = (abridged(rule.regexp.pattern()), abridged(label.action()));
            let title = format!("the rule `{pattern}` at {}:{} matches no label", self.file, rule.line);
            Some(Message::warning("unmatched-rule", title).help(format!("the model has `{label}`: {cause}")))
        })
    }
}

impl Rule {
    /// Those of `labels` that the rule would match in `mode`, if they were written as `respell` writes them.
    fn matched<'a>(
        &self,
        labels: &'a [Label],
        mode: Mode,
        respell: fn(&str) -> String,
    ) -> impl Iterator<Item = &'a Label> {
        labels.iter().filter(move |label| {
            let mut spellings = label.spellings(self.regexp.pattern()).chain(spelt_out(label, mode));
            spellings.any(|text| !matches!(self.apply(&respell(text), mode), Ok(None)))
        })
    }

    /// A label that the rule nearly matches in `mode`, and what keeps it from matching.
    fn near_miss<'a>(&self, labels: &'a [Label], mode: Mode) -> Option<(&'a Label, &'static str)> {
        let first = |mode, respell| self.matched(labels, mode, respell).min_by_key(|label| label.action());
        let other = match mode {
            Mode::Total => Some((Mode::Gate, "to match gates, use the mode `gate`")),
            Mode::Gate => Some((Mode::Total, "to match whole labels, use the mode `total`")),
            Mode::Partial | Mode::Single | Mode::Multiple => None,
        };
        other.and_then(|(other, cause)| Some((first(other, str::to_owned)?, cause))).or_else(|| {
            let label = first(mode, str::to_lowercase).or_else(|| first(mode, str::to_uppercase))?;
            Some((label, "upper and lower case differ"))
        })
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
