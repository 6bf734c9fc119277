//! Actions that match none of a model's labels, but nearly match one.

use foldhash::HashSet;

use super::near_miss::{NearMiss, near_miss};
use crate::data::Scope;
use crate::limits::Limits;
use crate::lts::{Lts, explore_within};
use crate::mcl::formula::Action;
use crate::message::{Message, Result};
use crate::pbes::may_match;
use crate::text::abridged;

/// The most warnings for one property. Each costs a pass over the labels.
const MAX_SUSPECTS: usize = 32;

/// A warning for each atom of `actions` that looks like a slip.
///
/// A generated model may have labels that the check has not met. It is explored for up to
/// `effort` states more, and gets no warning unless that shows them all.
pub(crate) fn mistyped_actions(
    actions: &[Action],
    scope: &Scope,
    model: &dyn Lts,
    effort: usize,
    limits: &Limits,
) -> Result<Vec<Message>> {
    let mut seen = HashSet::default();
    let mut atoms: Vec<&Action> =
        actions.iter().flat_map(Action::atoms).filter(|atom| seen.insert(atom.span)).collect();
    atoms.sort_by_key(|atom| atom.span);
    let (labels, definitions) = (model.labels(), &scope.definitions);
    let is_absent =
        |atom: &Action| labels.iter().all(|(_, label)| may_match(atom, label, definitions) == Ok(false));
    let mut suspects = Vec::new();
    for (count, atom) in atoms.into_iter().filter(|atom| is_absent(atom)).take(MAX_SUSPECTS).enumerate() {
        if count > 0 {
            limits.poll(0)?;
        }
        suspects.extend(near_miss(atom, labels, definitions).map(|miss| (atom, miss)));
    }
    if !suspects.is_empty() && model.state_count().is_none() {
        let has_all_labels = explore_within(model, effort, limits)?;
        suspects.retain(|(atom, _)| has_all_labels && is_absent(atom));
    }
    let warning = |(atom, miss): (&Action, NearMiss<'_>)| {
        Message::warning("unmatched-action", "this action matches none of the model's labels")
            .at(scope.sources.locate(atom.span))
            .help(format!("the model has `{}`: {}", abridged(miss.label.action()), miss.cause))
    };
    Ok(suspects.into_iter().map(warning).collect())
}
