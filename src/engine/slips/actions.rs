//! Actions that match none of a model's labels, or fewer than they seem to.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::gates::{admits, may_match_behind};
use super::patterns::{near_multi_action, near_pattern, skipped_for_its_type};
use crate::base::limits::Limits;
use crate::base::message::{Message, Result};
use crate::base::regexp::Regexp;
use crate::base::text::abridged;
use crate::data::{Definitions, Scope};
use crate::engine::pbes::{AtomIndex, fitting_labels, may_match, offers};
use crate::property::formula::{ActionFormula, ActionKind, ActionPattern, Offer};
use crate::state_space::{Alphabet, Candidates, Label, LabelId, Lts, NearMiss, first_label};

/// The most atoms of one property that get each search. A search costs a pass over the labels.
const MAX_SUSPECTS: usize = 32;

/// A warning for each atom of `actions` that looks like a slip.
///
/// A generated model may have labels that neither the check has met nor its [`Alphabet`] lists. Where those matter, it
/// gets no warning unless `explore` says that it has now met them all. Without `explore` there has been no check, and
/// the listed labels count as met.
pub(crate) fn mistyped_actions(
    actions: &[ActionFormula],
    scope: &Scope,
    model: &dyn Lts,
    explore: Option<&dyn Fn() -> Result<bool>>,
    limits: &Limits,
) -> Result<Vec<Message>> {
    let mut seen = HashSet::new();
    let mut atoms: Vec<&ActionFormula> =
        actions.iter().flat_map(ActionFormula::atoms).filter(|atom| seen.insert(atom.span)).collect();
    atoms.sort_by_key(|atom| atom.span);
    if atoms.is_empty() {
        return Ok(Vec::new());
    }
    let finder = SlipFinder::new(model, &scope.definitions);
    let (mut warnings, mut is_explored) = (Vec::new(), model.state_count().map(|_| true));

    for (count, atom) in finder.unmet(&atoms).take(MAX_SUSPECTS).enumerate() {
        if count > 0 {
            limits.poll(0)?;
        }
        let advice = if is_explored == Some(true) || finder.is_listed_in_full(atom) {
            finder.advice(atom, is_explored != Some(true))
        } else if let Some(explore) = explore.filter(|_| finder.advice(atom, true).is_some()) {
            let has_all_labels = is_explored.map_or_else(explore, Ok)?;
            is_explored = Some(has_all_labels);
            finder.advice(atom, false).filter(|_| has_all_labels)
        } else {
            None
        };
        let title = "this action matches none of the model's labels";
        warnings
            .extend(advice.map(|advice| (atom, Message::warning("unmatched-action", title).help(advice))));
    }

    for &atom in atoms.iter().take(MAX_SUSPECTS) {
        let mut by_whole = finder.parts.chunk_by(|(_, one), (_, other)| std::ptr::eq(*one, *other));
        let missed = by_whole.find_map(|parts| {
            let found = parts.iter().find(|(part, _)| finder.matches(atom, part));
            found.filter(|(_, whole)| !finder.matches(atom, whole))
        });
        if let Some((part, whole)) = missed {
            let title = format!(
                "`{}` occurs only inside a multi-action, which this does not match",
                abridged(part.action())
            );
            let way = if let ActionKind::Bag(_) = atom.kind {
                "write all its parts"
            } else {
                "match it with a string or a regexp"
            };
            let advice = format!("the model has `{}`: {way}", abridged(whole.action()));
            warnings.retain(|(warned, _)| warned.span != atom.span);
            warnings.push((atom, Message::warning("unmatched-action", title).help(advice)));
        }
    }

    let patterns: Vec<&ActionPattern> = atoms.iter().filter_map(|atom| atom.as_pattern()).collect();
    let candidates = finder.met().chain(finder.listed().filter(|_| explore.is_none()));
    let binding = atoms
        .iter()
        .filter_map(|&atom| Some((atom, atom.as_pattern().filter(|pattern| has_types(pattern))?)));
    for (atom, pattern) in binding.take(MAX_SUSPECTS) {
        if warnings.iter().all(|(warned, _)| warned.span != atom.span)
            && let Some(miss) =
                skipped_for_its_type(pattern, &patterns, candidates.clone(), finder.definitions)
        {
            let warning =
                Message::warning("skipped-labels", "this pattern skips some labels because of their types")
                    .help(miss.advice())
                    .help("give the variable a type that holds them, or add a pattern for them");
            warnings.push((atom, warning));
        }
    }
    Ok(warnings.into_iter().map(|(atom, warning)| warning.at(scope.sources.locate(atom.span))).collect())
}

/// Whether `pattern` may ask for an offer of some type.
fn has_types(pattern: &ActionPattern) -> bool {
    offers(pattern).any(|offer| matches!(offer, Offer::Typed(..) | Offer::Structure(..)))
}

struct SlipFinder<'a> {
    model: &'a dyn Lts,
    definitions: &'a Definitions,
    /// The actions that occur only inside multi-actions, each with one of those, in the order of those.
    parts: Vec<(Label, &'a Label)>,
}

impl<'a> SlipFinder<'a> {
    fn new(model: &'a dyn Lts, definitions: &'a Definitions) -> Self {
        let finder = Self { model, definitions, parts: Vec::new() };
        let labels = finder.met().chain(finder.listed());
        let wholes = finder.met().take_while(|_| model.labels().has_multi_actions()).chain(finder.listed());
        let mut wholes: Vec<&Label> = wholes.filter(|label| label.multi_action().is_some()).collect();
        wholes.sort_by_key(|whole| whole.action());
        let mut parts: Vec<_> =
            wholes.into_iter().flat_map(|whole| whole.parts().map(move |part| (part, whole))).collect();
        if !parts.is_empty() {
            let mut seen: HashSet<String> = labels.map(|label| label.canonical().to_owned()).collect();
            parts.retain(|(part, _)| seen.insert(part.canonical().to_owned()));
        }
        Self { parts, ..finder }
    }

    /// The labels in the model's table.
    fn met(&self) -> impl Candidates<'a> + use<'a> {
        self.model.labels().iter().map(|(_, label)| label)
    }

    /// The labels that its alphabet lists.
    fn listed(&self) -> impl Candidates<'a> + use<'a> {
        self.alphabet().into_iter().flat_map(|alphabet| &alphabet.labels)
    }

    fn alphabet(&self) -> Option<&'a Alphabet> {
        self.model.alphabet()
    }

    fn matches(&self, atom: &ActionFormula, label: &Label) -> bool {
        may_match(atom, label, self.definitions) != Ok(false)
    }

    fn is_absent<'l>(&self, atom: &ActionFormula, mut labels: impl Iterator<Item = &'l Label>) -> bool {
        !labels.any(|label| self.matches(atom, label))
    }

    /// The `atoms` that match no label in the model's table.
    fn unmet<'f>(&self, atoms: &[&'f ActionFormula]) -> impl Iterator<Item = &'f ActionFormula> {
        let index = AtomIndex::new(atoms.iter().copied());
        let (table, mut unmet) = (self.model.labels(), BTreeSet::from_iter(0..atoms.len()));
        let (count, fitting) = fitting_labels(table, atoms.iter().copied());
        let mut labels = fitting
            .into_iter()
            .map(|label| table.get(label))
            .chain((count..table.count()).map(|label| table.get(LabelId::new(label))));
        while let Some(label) = labels.next().filter(|_| !unmet.is_empty()) {
            for atom in index.candidates(label).into_iter().map(|atom| atom as usize) {
                if unmet.contains(&atom) && self.matches(atoms[atom], label) {
                    unmet.remove(&atom);
                }
            }
        }
        unmet.into_iter().map(|atom| atoms[atom])
    }

    /// Whether the alphabet lists every label that `atom` could match.
    fn is_listed_in_full(&self, atom: &ActionFormula) -> bool {
        self.alphabet().is_some_and(|alphabet| {
            !alphabet.is_incomplete
                && !alphabet.samples.iter().any(|sample| may_match_behind(atom, sample, self.definitions))
        })
    }

    /// What is wrong with `atom`, if it matches no label and that seems to be a slip. An action that is
    /// declared and never happens is none. The samples of the alphabet count only `with_samples`.
    fn advice(&self, atom: &ActionFormula, with_samples: bool) -> Option<String> {
        let labels = self.met().chain(self.listed());
        if !self.is_absent(atom, labels.clone()) {
            return None;
        }
        let samples = self.alphabet().into_iter().flat_map(|alphabet| &alphabet.samples);
        // Once the model is explored, a declared action that fits the atom is one that never happens.
        let labels = labels.chain(
            samples.filter(|sample| with_samples || !may_match_behind(atom, sample, self.definitions)),
        );
        let in_parts = || self.near_miss(atom, self.parts.iter().map(|(part, _)| part));
        (self.relabelled(atom))
            .or_else(|| self.near_miss(atom, labels.clone()).or_else(in_parts).map(|miss| miss.advice()))
            .or_else(|| self.undeclared(atom, labels))
    }

    fn relabelled(&self, atom: &ActionFormula) -> Option<String> {
        let Alphabet { hidden, renamed, .. } = self.alphabet()?;
        [(hidden, "hidden"), (renamed, "renamed")].into_iter().find_map(|(labels, fate)| {
            let is_meant = |label: &&Label| {
                self.matches(atom, label) || label.parts().any(|part| self.matches(atom, &part))
            };
            let label = first_label(labels.iter().filter(is_meant))?;
            Some(format!("`{}` is {fate}, so formulas do not see it", abridged(label.action())))
        })
    }

    fn near_miss<'l>(&self, atom: &ActionFormula, labels: impl Candidates<'l>) -> Option<NearMiss<'l>> {
        let internal = || {
            NearMiss::first(
                labels.clone().filter(|label| label.is_internal()),
                "that is the internal action, `tau`",
            )
        };
        match &atom.kind {
            ActionKind::Internal => {
                let looks_internal = |label: &&Label| {
                    ["i", "tau"].iter().any(|name| label.action().eq_ignore_ascii_case(name))
                };
                let name = self.model.labels().internal().name();
                NearMiss::first(
                    labels.filter(looks_internal),
                    &format!("it is visible, since the internal action is `{name}`"),
                )
            }
            ActionKind::Text(text, _) if ["i", "tau"].contains(&text.as_str()) => internal(),
            ActionKind::Text(text, _) => NearMiss::of_string(text, labels),
            ActionKind::Regexp(regexp) => {
                let matches = |regexp: &Regexp, text: &str| regexp.matches(text) == Ok(true);
                let on_gate = labels.clone().filter(|label| matches(regexp, label.gate()));
                NearMiss::first(on_gate, "a regexp must match the whole label, so end it with `.*`")
                    .or_else(|| NearMiss::of_regexp(regexp, labels, matches))
            }
            ActionKind::Pattern(pattern) => near_pattern(pattern, labels, self.definitions),
            ActionKind::Bag(pattern) => near_multi_action(pattern, labels, self.definitions),
            _ => None,
        }
    }

    /// For a model that declares its actions.
    fn undeclared(&self, atom: &ActionFormula, labels: impl Candidates<'a>) -> Option<String> {
        /// How many actions the advice names.
        const SHOWN: usize = 12;
        let declared = self.alphabet()?.declared.as_ref()?;
        let gates = declared.iter().map(String::as_str).chain(labels.map(Label::gate));
        let is_declared = gates.chain([self.model.labels().internal().name()]).any(|gate| admits(atom, gate));
        let names: Vec<String> =
            declared.iter().take(SHOWN).map(|name| format!("`{}`", abridged(name))).collect();
        let rest = if declared.len() > SHOWN { " and others" } else { "" };
        (!is_declared)
            .then(|| format!("the model declares no such action; it has {}{rest}", names.join(", ")))
    }
}
