//! Finds the few among many atoms that a label may fit, and for many properties the few labels that their atoms may fit.
//!
//! A string or a regexp needs some text in a spelling of the label. A pattern needs its constants among the label's
//! values, so both sides write each value as a *word*, which is the same for all its spellings.

use super::offers::offers;
use crate::base::sieve::{Needles, Positions, Sieve};
use crate::data::algebra::is_canonical;
use crate::data::{Expr, ExprKind, Type, Value};
use crate::property::formula::{ActionFormula, ActionKind, ActionTemplate, Offer};
use crate::state_space::{Label, LabelField, LabelId, Labels, canonical_term};

/// How deep in a field the words are taken.
const DEPTH: usize = 3;

pub(crate) struct AtomIndex {
    sieve: Sieve,
    has_patterns: bool,
    has_bags: bool,
}

impl AtomIndex {
    pub fn new<'a>(atoms: impl ExactSizeIterator<Item = &'a ActionFormula> + Clone) -> Self {
        Self {
            has_patterns: atoms.clone().any(|atom| atom.as_pattern().is_some()),
            has_bags: atoms.clone().any(|atom| matches!(atom.kind, ActionKind::Bag(_))),
            sieve: Sieve::new(atoms.map(needles)),
        }
    }

    /// The atoms that `label` may fit, or on which it may fail.
    pub fn candidates(&self, label: &Label) -> Positions {
        self.sieve.candidates(|| self.text(label))
    }

    /// `None` if the label has a term that is no value, on which any multi-action may fail.
    fn text(&self, label: &Label) -> Option<String> {
        let mut words = vec![label.all_spellings().collect()];
        if self.has_patterns {
            (0..label.fields().len()).for_each(|at| field_words(label.field(at, false), DEPTH, &mut words));
        }
        for action in label.actions().take_while(|_| self.has_bags) {
            words.extend(word(&Value::string(action.name)));
            for argument in action.arguments() {
                words.extend(word(&argument.read(Type::String, &Default::default()).ok()?));
            }
        }
        Some(words.concat())
    }
}

/// A number of labels, and in order the only ones among those that may fit one of `atoms`.
pub(crate) fn fitting_labels<'a>(
    labels: &Labels,
    atoms: impl Iterator<Item = &'a ActionFormula>,
) -> (usize, Vec<LabelId>) {
    let (mut count, mut fitting) = (labels.count(), Vec::new());
    for atom in atoms {
        let is_whole = matches!(atom.kind, ActionKind::Text(..) | ActionKind::Pattern(_));
        let Some(index) = is_whole.then(|| labels.by_word(whole_words)).flatten() else {
            return (0, Vec::new());
        };
        for words in needles(atom) {
            let lists = words.iter().map(|word| index.labels.get(word).map_or(&[][..], Vec::as_slice));
            let Some(rarest) = lists.min_by_key(|list| list.len()) else { return (0, Vec::new()) };
            fitting.extend(rarest);
        }
        count = index.count;
    }
    fitting.sort_unstable();
    fitting.dedup();
    (count, fitting)
}

/// All that a string can be, and the words of the fields.
fn whole_words(label: &Label) -> Vec<String> {
    let mut words: Vec<String> = label.all_spellings().map(str::to_owned).collect();
    (0..label.fields().len()).for_each(|at| field_words(label.field(at, false), DEPTH, &mut words));
    words.sort_unstable();
    words.dedup();
    words
}

fn needles(atom: &ActionFormula) -> Needles {
    let mut words = Vec::new();
    match &atom.kind {
        ActionKind::Text(text, canonical) => {
            return std::iter::once(text).chain(canonical).map(|text| vec![text.clone()]).collect();
        }
        ActionKind::Regexp(regexp) => words = regexp.needles(),
        ActionKind::Pattern(pattern) => {
            offers(pattern).for_each(|offer| offer_words(offer, DEPTH, &mut words))
        }
        ActionKind::Bag(pattern) => words.extend(pattern.actions.iter().flat_map(template_words)),
        _ => {}
    }
    vec![words]
}

/// The word of a number, a string, or a constructor without fields.
fn word(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(bytes) => {
            canonical_term(value).unwrap_or_else(|| String::from_utf8_lossy(bytes).into())
        }
        Value::Constructed(term) if term.fields.is_empty() => return word(&Value::string(&*term.name)),
        _ => value.widen(Type::Real)?.to_string(),
    };
    Some(format!("\0{text}\0"))
}

fn field_words(field: LabelField<'_>, depth: usize, words: &mut Vec<String>) {
    words.extend(word(field.value()));
    if let Value::String(bytes) = field.value()
        && let Some(bracket) = bytes.iter().position(|byte| b"([{".contains(byte)).filter(|_| depth > 0)
        && let Ok(head) = str::from_utf8(bytes[..bracket.max(1)].trim_ascii_end())
    {
        field.parts(head).into_iter().flatten().for_each(|part| field_words(part, depth - 1, words));
    }
}

fn offer_words(offer: &Offer, depth: usize, words: &mut Vec<String>) {
    match offer {
        Offer::Number(value) | Offer::Equal(_, Expr { kind: ExprKind::Constant(value), .. }) => {
            value_words(value, depth, words)
        }
        Offer::Structure(_, parts) if depth > 0 => {
            parts.iter().for_each(|part| offer_words(part, depth - 1, words))
        }
        _ => {}
    }
}

fn value_words(value: &Value, depth: usize, words: &mut Vec<String>) {
    words.extend(word(value));
    value.elements().iter().take_while(|_| depth > 0).for_each(|part| value_words(part, depth - 1, words));
}

/// Where the declarations evaluate an argument, its text does not show its value.
fn template_words(template: &ActionTemplate) -> impl Iterator<Item = String> {
    let constants = template.offers.iter().enumerate().filter_map(|(position, offer)| {
        let Offer::Equal(_, Expr { kind: ExprKind::Constant(value), .. }) = offer else { return None };
        let is_shown = template.evaluated.get(position).is_none_or(|known| known.is_empty());
        word(value).filter(|_| is_shown && is_canonical(value))
    });
    word(&Value::string(&template.name)).into_iter().chain(constants)
}
