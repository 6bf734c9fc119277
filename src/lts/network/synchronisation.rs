//! The parallel operators, all in one form: rules that say which operands move together.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::tree::Name;
use crate::lts::label::split_gate;
use crate::lts::{Internal, Label};

/// The position of the rule by which all operands move together, on termination and under `all`.
const UNANIMOUS: usize = 0;

pub(super) struct Synchronisation {
    pub rules: Vec<Rule>,
    /// For each operand, the seats that each [name](Style::key) may take.
    seats: Vec<HashMap<String, Vec<Seat>>>,
    style: Style,
    /// Whether a step that no rule names is blocked, as it is under vectors.
    is_closed: bool,
    /// Whether the list of the operator is `all`.
    has_all: bool,
    /// How operands write the agreements of each rule, where that is known and is not canonical.
    spellings: HashMap<(usize, String), String>,
}

/// What the names in an operator mean.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// Whether they are gates, rather than whole labels.
    pub by_gate: bool,
    /// The gate on which all operands always move together.
    pub termination: Option<&'static str>,
}

impl Style {
    /// What is the same for all ways to write `name`.
    fn key(self, name: &Name) -> String {
        if self.by_gate {
            name.text.clone()
        } else {
            Label::new(&name.text, &Internal::default()).canonical()
        }
    }
}

/// Operands, each with the name on which it moves.
pub(super) type Parties = Vec<(usize, Name)>;

/// Any `degree` of the `parties` move together, if their offers agree.
pub(super) struct Rule {
    /// Empty where all operands move on any name.
    pub parties: Parties,
    pub degree: usize,
    /// What replaces the names, in a vector.
    pub result: Option<String>,
    /// Whether it comes from operands' own lists, and has no `#`.
    pub is_plain_interface: bool,
}

/// A party of a rule.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub rule: usize,
    pub position: usize,
}

/// `L` or `L # n`.
pub(super) struct Element {
    pub name: Name,
    pub degree: Option<usize>,
}

impl Synchronisation {
    /// `par global in interface -> B || ... end par`, where no `global` list stands for `all`.
    pub fn with_interfaces(
        global: Option<Vec<Element>>,
        interfaces: Vec<Vec<Element>>,
        style: Style,
    ) -> Self {
        let operands = interfaces.len();
        let mut parallel = Self { has_all: global.is_none(), ..Self::new(operands, style) };
        let everyone = |name: Name| (0..operands).map(|operand| (operand, name.clone())).collect();
        let global =
            global.into_iter().flatten().map(|element| (everyone(element.name), element.degree, false));

        let mut local: BTreeMap<(String, Option<usize>), Parties> = BTreeMap::new();
        for (operand, interface) in interfaces.into_iter().enumerate() {
            for Element { name, degree } in interface {
                let parties = local.entry((style.key(&name), degree)).or_default();
                if parties.last().is_none_or(|last| last.0 != operand) {
                    parties.push((operand, name));
                }
            }
        }
        let local = local.into_iter().map(|((_, degree), parties)| (parties, degree, degree.is_none()));

        let mut seen = HashSet::default();
        for (parties, degree, is_plain_interface) in global.chain(local) {
            let degree = degree.unwrap_or(parties.len());
            let operands: Vec<usize> = parties.iter().map(|party| party.0).collect();
            if seen.insert((style.key(&parties[0].1), degree, operands)) {
                parallel.add(Rule { parties, degree, result: None, is_plain_interface });
            }
        }
        parallel
    }

    /// Whether `name` has offers, where the operator reads it as a gate.
    pub fn is_mistaken_for_a_gate(&self, name: &str) -> bool {
        self.style.by_gate && !split_gate(name).1.is_empty()
    }

    /// `par using`. Each vector has the operands that move, and the result.
    pub fn with_vectors(vectors: Vec<(Parties, String)>, operands: usize, style: Style) -> Self {
        let mut parallel =
            Self { is_closed: true, ..Self::new(operands, Style { termination: None, ..style }) };
        for (parties, result) in vectors {
            parallel.add(Rule {
                degree: parties.len(),
                parties,
                result: Some(result),
                is_plain_interface: false,
            });
        }
        parallel
    }

    fn new(operands: usize, style: Style) -> Self {
        let unanimous =
            Rule { parties: Vec::new(), degree: operands, result: None, is_plain_interface: false };
        let seats = vec![HashMap::default(); operands];
        Self {
            rules: vec![unanimous],
            seats,
            style,
            is_closed: false,
            has_all: false,
            spellings: HashMap::default(),
        }
    }

    fn add(&mut self, rule: Rule) {
        for (position, (operand, name)) in rule.parties.iter().enumerate() {
            let seats = self.seats[*operand].entry(self.style.key(name)).or_default();
            seats.extend((rule.degree > 0).then_some(Seat { rule: self.rules.len(), position }));
        }
        self.rules.push(rule);
    }

    pub fn is_termination(&self, label: &Label) -> bool {
        self.style.termination == Some(label.gate())
    }

    /// The number of a rule's seats.
    pub fn size(&self, rule: usize) -> usize {
        if rule == UNANIMOUS { self.seats.len() } else { self.rules[rule].parties.len() }
    }

    /// The seats that a step of `operand` may take, or nothing if it moves alone.
    pub fn seats(&self, operand: usize, label: &Label) -> Option<Vec<Seat>> {
        if label.is_internal() {
            return None;
        }
        let seats = &self.seats[operand];
        let listed = if self.style.by_gate { seats.get(label.gate()) } else { seats.get(&label.canonical()) };
        let unanimous = (self.has_all || self.is_termination(label))
            .then_some(Seat { rule: UNANIMOUS, position: operand });
        (listed.is_some() || unanimous.is_some() || self.is_closed)
            .then(|| listed.into_iter().flatten().copied().chain(unanimous).collect())
    }

    /// The text on which the parties of `rule` must agree, for a step that takes one of its seats. It is
    /// [canonical](Label::canonical), so that `G !true` meets `G !TRUE`.
    pub fn agreement(&self, rule: usize, label: &Label) -> String {
        self.written_agreement(rule, &Label::new(&label.canonical(), &Internal::default())).to_owned()
    }

    /// The same part of `label`, as that has it.
    pub fn written_agreement<'a>(&self, rule: usize, label: &'a Label) -> &'a str {
        match self.rules[rule].result {
            None => label.text(),
            Some(_) if self.style.by_gate => &label.text().trim_ascii_start()[label.gate().len()..],
            Some(_) => "",
        }
    }

    /// Makes joint steps show `agreement` as `written`. Which party comes first must not decide that.
    pub fn spell(&mut self, rule: usize, agreement: &str, written: String) {
        if written != agreement {
            self.spellings.insert((rule, agreement.to_owned()), written);
        }
    }

    /// The label of the joint step of parties that agree on `agreement`.
    pub fn result(&self, rule: usize, agreement: &str, internal: &Internal) -> Label {
        let written = self.spellings.get(&(rule, agreement.to_owned())).map_or(agreement, String::as_str);
        match self.rules[rule].result.as_deref().unwrap_or_default() {
            name if internal.is(name) => Label::new(internal.name(), internal),
            name => Label::new(&format!("{name}{written}"), internal),
        }
    }
}
