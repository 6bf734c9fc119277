//! Hide and rename files, as functions from one label's text to another.

use std::borrow::Cow;
use std::path::Path;

use super::fields::split_probability;
use super::input::unreadable;
use super::label::{Internal, Label, split_gate};
use super::text::{Fault, check_length, decode, lines, unquote, without_byte_order_mark};
use crate::message::{Message, Result};
use crate::regexp::Regexp;

/// What a rule's regexp must match, and so what renaming replaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The whole label.
    #[default]
    Total,
    /// The whole gate. Renaming keeps the offers.
    Gate,
    /// Some part of the label. This is the name for hiding; in renaming it means [`Mode::Single`].
    Partial,
    /// Some part of the label, whose first occurrence is replaced.
    Single,
    /// Some part of the label, whose every occurrence is replaced.
    Multiple,
}

/// The rules of one hide or rename file.
#[derive(Clone, Debug)]
pub struct Relabelling {
    file: String,
    mode: Mode,
    kind: Kind,
    rules: Vec<Rule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Hide,
    HideAllBut,
    Rename,
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    regexp: Regexp,
    /// Absent in a hide file.
    replacement: Option<String>,
    line: usize,
}

impl Relabelling {
    /// Reads a file that starts with `hide` or `hide all but`, and then has a regexp on each line.
    pub fn read_hide(path: &Path, mode: Mode) -> Result<Self> {
        Self::read(path, mode, &[("hide", Kind::Hide), ("hide all but", Kind::HideAllBut)])
    }

    /// Reads a file that starts with `rename`, and then has `regexp -> replacement` on each line.
    pub fn read_rename(path: &Path, mode: Mode) -> Result<Self> {
        Self::read(path, mode, &[("rename", Kind::Rename)])
    }

    /// Reads a file that starts with `cut` or `cut all but`, for [`Self::cuts`].
    pub(super) fn read_cut(path: &Path, mode: Mode) -> Result<Self> {
        Self::read(path, mode, &[("cut", Kind::Hide), ("cut all but", Kind::HideAllBut)])
    }

    /// Rules that are written out in `file`.
    pub(super) fn new(file: String, mode: Mode, kind: Kind, rules: Vec<Rule>) -> Self {
        Self { file, mode, kind, rules }
    }

    /// Whether rules for hiding apply to `label`.
    pub(super) fn selects(&self, label: &Label) -> Result<bool> {
        Ok(self.first_match(label)?.is_some() == (self.kind == Kind::Hide))
    }

    /// The same, except that `all but` spares the internal action.
    pub(super) fn cuts(&self, label: &Label) -> Result<bool> {
        Ok(self.selects(label)? && !(self.kind == Kind::HideAllBut && label.is_internal()))
    }

    fn read(path: &Path, mode: Mode, headings: &[(&str, Kind)]) -> Result<Self> {
        let file = path.display().to_string();
        let text = std::fs::read(path).map_err(|error| unreadable(&file, &error))?;
        let mut lines =
            lines(without_byte_order_mark(&text)).zip(1..).filter(|(line, _)| !line.trim_ascii().is_empty());

        let (heading, number) = lines.next().unwrap_or((b"", 1));
        let kind = parse_heading(heading, headings).map_err(|fault| fault.at(&file, number))?;
        let rules = lines
            .map(|(line, number)| Rule::parse(line, number, kind).map_err(|fault| fault.at(&file, number)));
        let rules = rules.collect::<Result<_>>()?;
        Ok(Self { file, mode, kind, rules })
    }

    /// The text that `label` becomes, if it changes.
    fn apply(&self, label: &Label, internal: &Internal) -> Result<Option<String>> {
        match self.kind {
            Kind::Rename => self.first_match(label),
            _ => Ok(self.selects(label)?.then(|| internal.name().to_owned())),
        }
    }

    /// What the first rule that matches `label` makes of it.
    fn first_match(&self, label: &Label) -> Result<Option<String>> {
        // Rules that were written for CADP may spell out the probability.
        let whole = (self.mode == Mode::Total && label.probability().is_some()).then(|| label.text());
        for rule in &self.rules {
            for spelling in label.spellings(rule.regexp.pattern()).chain(whole) {
                let outcome = rule.apply(spelling, self.mode).map_err(|reason| {
                    Message::error(format!("cannot apply the rule at {}:{}: {reason}", self.file, rule.line))
                })?;
                if outcome.is_some() {
                    return Ok(outcome);
                }
            }
        }
        Ok(None)
    }
}

fn parse_heading(line: &[u8], headings: &[(&str, Kind)]) -> Result<Kind, Fault> {
    let words = decode(line)?.split_ascii_whitespace();
    let found = headings.iter().find(|(heading, _)| heading.split(' ').eq(words.clone()));
    found.map(|&(_, kind)| kind).ok_or_else(|| {
        let headings: Vec<String> = headings.iter().map(|(heading, _)| format!("`{heading}`")).collect();
        Fault::whole(
            line,
            Message::error(format!("expected {} alone on the first line", headings.join(" or "))),
        )
    })
}

impl Rule {
    fn parse(line: &[u8], number: usize, kind: Kind) -> Result<Self, Fault> {
        let fault = |part: &str, title: String| Fault::new(line, part.as_bytes(), Message::error(title));
        let text = decode(line)?.trim_ascii();
        let (pattern, replacement) = match kind {
            Kind::Rename => {
                split_arrow(text).ok_or_else(|| fault(text, "expected `regexp -> replacement`".into()))?
            }
            _ => (text, ""),
        };
        let replacement = (kind == Kind::Rename).then(|| unquote(replacement));
        Self::new(unquote(pattern), replacement, number).map_err(|(part, reason)| fault(part, reason))
    }

    /// A rule on line `line`, or else the part that is at fault and the reason.
    pub fn new<'a>(
        pattern: &'a str,
        replacement: Option<&'a str>,
        line: usize,
    ) -> Result<Self, (&'a str, String)> {
        let regexp = Regexp::new(pattern).map_err(|reason| (pattern, format!("invalid regexp: {reason}")))?;
        if let Some(replacement) = replacement {
            regexp.check_replacement(replacement).map_err(|reason| (replacement, reason))?;
        }
        Ok(Self { regexp, replacement: replacement.map(str::to_owned), line })
    }

    /// What `action` becomes if the rule matches it. A rule that hides leaves that to the caller.
    fn apply(&self, action: &str, mode: Mode) -> Result<Option<String>, String> {
        let (subject, rest) = if mode == Mode::Gate { split_gate(action) } else { (action, "") };
        let replaced = match (&self.replacement, mode) {
            (None, Mode::Total | Mode::Gate) => return Ok(self.regexp.matches(subject)?.then(String::new)),
            (None, _) => return Ok(self.regexp.is_found_in(subject)?.then(String::new)),
            (Some(new), Mode::Total | Mode::Gate) => self.regexp.replace_whole(subject, new)?,
            (Some(new), Mode::Partial | Mode::Single) => self.regexp.replace_first(subject, new)?,
            (Some(new), Mode::Multiple) => self.regexp.replace_all(subject, new)?,
        };
        replaced.map(|text| text + rest).map(|text| check_length(&text).map(|()| text)).transpose()
    }
}

/// The two sides of a renaming. A quoted regexp may itself hold an arrow.
fn split_arrow(rule: &str) -> Option<(&str, &str)> {
    let mut splits =
        rule.match_indices("->").map(|(at, _)| (rule[..at].trim_ascii(), rule[at + 2..].trim_ascii()));
    splits.find(|(pattern, _)| !pattern.starts_with('"') || unquote(pattern).len() < pattern.len())
}

/// The label written `text`, after each of `relabellings` in turn, in a model with the given `internal` action.
///
/// Rules see a label as formulas do, without its probability. That stays, unless a replacement has its own.
pub fn relabel<'a>(text: &'a str, relabellings: &[Relabelling], internal: &Internal) -> Result<Cow<'a, str>> {
    let mut text = Cow::Borrowed(text);
    for relabelling in relabellings {
        let label = Label::new(&text, internal);
        if let Some(changed) = relabelling.apply(&label, internal)? {
            let (action, probability) = split_probability(&changed);
            let action = if internal.is(action) { internal.name() } else { action };
            text = match probability.or(label.probability()) {
                Some(probability) => format!("{action}; prob {probability}").into(),
                None => action.to_owned().into(),
            };
        }
    }
    Ok(text)
}
