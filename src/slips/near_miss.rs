//! Which label an action was probably meant to match, and why it does not.

use super::spelling::{Difference, compare, tokens};
use crate::data::{Definitions, ExprKind, Type, Value};
use crate::lts::{Field, Label, Labels};
use crate::mcl::formula::{Action, ActionKind, Offer, Pattern};
use crate::pbes::{align, fits};
use crate::regexp::Regexp;
use crate::text::abridged;

/// A label that an action nearly matches, and what keeps it from matching.
pub struct NearMiss<'a> {
    pub label: &'a Label,
    pub cause: String,
}

/// The best candidate for `atom`, which matches none of `labels`.
pub fn near_miss<'a>(atom: &Action, labels: &'a Labels, definitions: &Definitions) -> Option<NearMiss<'a>> {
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

/// The label with the smallest text, so that advice does not depend on the order in which threads met them.
fn first<'a>(labels: impl Iterator<Item = &'a Label>) -> Option<&'a Label> {
    labels.min_by_key(|label| label.action())
}

/// The [`first`] of the labels with the slightest difference.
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
    let label = first(labels.filter(|label| regexp.matches(label.action()) == Ok(true)))?;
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
    if let Some(label) = first(labels.clone().filter(|label| matches(regexp, label.gate()))) {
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
    let Some(example) = first(on_gate.clone()) else {
        let written = text_of(gate)?;
        if let Some(label) = first(labels.clone().filter(|label| label.gate() == written)) {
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
    let Some(label) = first(aligned.clone()) else {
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
