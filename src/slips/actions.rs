//! Actions that match none of a model's labels, but nearly match one.

use foldhash::HashSet;

use super::spelling::{Difference, compare, tokens};
use crate::data::{Definitions, ExprKind, Scope, Type, Value};
use crate::limits::Limits;
use crate::lts::{Field, Label, Labels, Lts};
use crate::mcl::formula::{Action, ActionKind, Offer, Pattern};
use crate::message::{Message, Result, abridged};
use crate::pbes::{align, fits, may_match};
use crate::regexp::Regexp;

/// The most warnings for one property. Each costs a pass over the labels.
const MAX_SUSPECTS: usize = 32;

/// A label that an action nearly matches, and what keeps it from matching.
struct NearMiss<'a> {
    label: &'a Label,
    cause: String,
}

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

/// Whether the model has at most `effort` reachable states, all of which have now been expanded.
fn explore_within(model: &dyn Lts, effort: usize, limits: &Limits) -> Result<bool> {
    let mut pending = model.initial_states()?;
    let mut seen: bit_set::BitSet = pending.iter().map(|state| state.index()).collect();
    let mut expanded = 0;
    while !pending.is_empty() && expanded <= effort {
        let batch = pending.split_off(pending.len().saturating_sub(256));
        expanded += batch.len();
        limits.poll(0)?;
        model.for_each_successors(&batch, &mut |transitions| {
            pending.extend(
                transitions.iter().map(|step| step.target).filter(|target| seen.insert(target.index())),
            );
        })?;
    }
    Ok(pending.is_empty())
}

fn near_miss<'a>(atom: &Action, labels: &'a Labels, definitions: &Definitions) -> Option<NearMiss<'a>> {
    let labels = labels.iter().map(|(_, label)| label);
    match &atom.kind {
        ActionKind::Text(text) => {
            closest(labels.clone(), |label| compare(text, label.action())).or_else(|| {
                let as_regexp =
                    Some(text.as_str()).filter(|text| text.contains(".*") || text.contains("[0-9]"))?;
                matched_by(as_regexp, labels, "for a regexp, write single quotes")
            })
        }
        ActionKind::Regexp(regexp) => near_regexp(regexp, labels),
        ActionKind::Pattern(pattern) => near_pattern(pattern, labels, definitions),
        _ => None,
    }
}

/// The label with the slightest difference. Ties go to the smallest text, whatever their order.
fn closest<'a>(
    labels: impl Iterator<Item = &'a Label>,
    difference: impl Fn(&Label) -> Option<Difference>,
) -> Option<NearMiss<'a>> {
    let differences = labels.filter_map(|label| Some((difference(label)?, label)));
    let (difference, label) = differences.min_by_key(|&(difference, label)| (difference, label.action()))?;
    let cause = match difference {
        Difference::Blanks => "blanks count".to_owned(),
        Difference::Case => "upper and lower case differ".to_owned(),
        Difference::MissingOffers => format!("for any offers, write `{{ {} ... }}`", abridged(label.gate())),
        Difference::ExtraOffers => "it has fewer offers".to_owned(),
        Difference::Punctuation => "a string must spell the label exactly".to_owned(),
        Difference::Order => "the order of the parts counts".to_owned(),
        Difference::Spelling => "is that what you meant?".to_owned(),
    };
    Some(NearMiss { label, cause })
}

/// A label that the regexp `pattern` matches.
fn matched_by<'a>(
    pattern: &str,
    labels: impl Iterator<Item = &'a Label>,
    cause: &str,
) -> Option<NearMiss<'a>> {
    let regexp = Regexp::new(pattern).ok()?;
    let label = labels
        .filter(|label| regexp.matches(label.action()) == Ok(true))
        .min_by_key(|label| label.action())?;
    Some(NearMiss { label, cause: cause.to_owned() })
}

/// The regexp that someone means who is used to extended ones, if that is another.
fn with_other_escapes(pattern: &str) -> Option<String> {
    let (mut other, mut characters) = (String::new(), pattern.chars());
    let is_disputed = |c: char| "()|+?{}".contains(c);
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            Some(escaped) if is_disputed(escaped) => other.push(escaped),
            Some(escaped) => other.extend([character, escaped]),
            None if is_disputed(character) => other.extend(['\\', character]),
            None => other.push(character),
        }
    }
    (other != pattern).then_some(other)
}

fn near_regexp<'a>(regexp: &Regexp, labels: impl Iterator<Item = &'a Label> + Clone) -> Option<NearMiss<'a>> {
    let matches = |regexp: &Regexp, text: &str| regexp.matches(text) == Ok(true);
    let pattern = regexp.pattern();
    if let Some(label) =
        labels.clone().filter(|label| matches(regexp, label.gate())).min_by_key(|label| label.action())
    {
        return Some(NearMiss {
            label,
            cause: "a regexp must match the whole label, so end it with `.*`".to_owned(),
        });
    }
    if let Some(miss) = with_other_escapes(pattern).and_then(|other| {
        matched_by(
            &other,
            labels.clone(),
            "`( ) | + ? { }` are plain characters, and special only after a backslash",
        )
    }) {
        return Some(miss);
    }
    // Would it match with the label's gate in the place of its own first word?
    let word = tokens(pattern).next().filter(|word| pattern.starts_with(word))?;
    closest(labels, |label| {
        let gate = label.gate();
        let difference = compare(word, gate).filter(|_| word != gate)?;
        matches(regexp, &label.action().replacen(gate, word, 1)).then_some(difference)
    })
}

fn near_pattern<'a>(
    pattern: &Pattern,
    labels: impl Iterator<Item = &'a Label> + Clone,
    definitions: &Definitions,
) -> Option<NearMiss<'a>> {
    let gate = pattern.leading.first()?;
    let on_gate =
        labels.clone().filter(|label| !label.fields().is_empty() && fits(gate, label.field(0), definitions));
    let Some(example) = on_gate.clone().min_by_key(|label| label.action()) else {
        let written = text_of(gate)?;
        if let Some(label) =
            labels.clone().filter(|label| label.gate() == written).min_by_key(|label| label.action())
        {
            let cause = if label.is_internal() {
                "it is the internal action, `tau`"
            } else {
                "it is one field, which only a string or a regexp matches"
            };
            return Some(NearMiss { label, cause: cause.to_owned() });
        }
        return closest(labels, |label| compare(written, label.gate()));
    };
    // A pattern for any gate may well be meant for labels that the model rightly lacks.
    text_of(gate)?;
    let aligned = on_gate.filter(|label| align(pattern, label).is_some());
    let Some(label) = aligned.clone().min_by_key(|label| label.action()) else {
        let cause = match example.fields().len() - 1 {
            0 => "it has no offers".to_owned(),
            1 => "it has one offer; `...` stands for any number of them".to_owned(),
            count => format!("it has {count} offers; `...` stands for any number of them"),
        };
        return Some(NearMiss { label: example, cause });
    };
    let pairs = |label: &'a Label| align(pattern, label).into_iter().flatten();
    let ill_typed =
        |label: &'a Label| pairs(label).find(|&(offer, field)| !has_type_for(offer, field, definitions));
    if aligned.clone().all(|label| ill_typed(label).is_some()) {
        let (offer, field) = ill_typed(label).map(|(offer, field)| (offer, field.value()))?;
        let text = field.to_string();
        let cause = match *offer {
            Offer::Structure(..) => {
                "does not have the pattern's form; a word without `:type` is a constructor".to_owned()
            }
            Offer::Typed(ty @ Type::Defined(_), _) | Offer::Equal(ty @ Type::Defined(_), _) => {
                format!("is no value of `{}`", definitions.show_type(ty))
            }
            _ => format!("is of type {}", field.ty()?),
        };
        return Some(NearMiss { label, cause: format!("its offer {} {cause}", abridged(&text)) });
    }
    // Another number or another name is no slip, but a misspelt name is.
    closest(aligned, |label| {
        let mut misfits = align(pattern, label)?.filter(|&(offer, field)| !fits(offer, field, definitions));
        match (misfits.next().map(|(offer, field)| (offer, field.value()))?, misfits.next()) {
            ((offer, Value::String(field)), None) => compare(text_of(offer)?, str::from_utf8(field).ok()?),
            _ => None,
        }
    })
}

/// The string that an offer insists on.
fn text_of(offer: &Offer) -> Option<&str> {
    match offer {
        Offer::Equal(_, expr) => match &expr.kind {
            ExprKind::Constant(Value::String(bytes)) => str::from_utf8(bytes).ok(),
            _ => None,
        },
        _ => None,
    }
}

/// Whether an offer accepts some value of the field's type.
fn has_type_for(offer: &Offer, field: Field<'_>, definitions: &Definitions) -> bool {
    match offer {
        Offer::Any => true,
        Offer::Typed(ty, _) | Offer::Equal(ty, _) => field.value_in(*ty, definitions).is_some(),
        Offer::Number(_) => field.value().widen(Type::Real).is_some(),
        Offer::Either(alternatives) => {
            alternatives.iter().any(|offer| has_type_for(offer, field, definitions))
        }
        // Another constructor is another value of the same type.
        Offer::Structure(name, offers) => match field.parts(name) {
            None => matches!(field.value(), Value::String(_)),
            Some(parts) => {
                parts.len() == offers.len()
                    && offers.iter().zip(parts).all(|(offer, part)| has_type_for(offer, part, definitions))
            }
        },
    }
}
