//! The labels that each operator can meet, without exploring: for priorities, spellings and warnings.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::Component;
use super::synchronisation::{Rule, Seat, Synchronisation};
use super::text::{Place, Text};
use super::tree::{Filter, Name, Operator, Tree};
use crate::limits::Limits;
use crate::lts::walk::Reachable;
use crate::lts::{Internal, Label};
use crate::message::{Message, Result};

/// Later warnings are dropped.
const MAX_WARNINGS: usize = 20;

/// The labels that a behaviour may have.
#[derive(Default)]
struct Alphabet {
    labels: Vec<Label>,
    /// Whether a generated component may yet show others.
    is_open: bool,
}

/// The steps that may meet under one rule, with one agreement.
struct Meeting {
    seats: BTreeSet<usize>,
    /// The least of their ways to write the agreement.
    written: String,
}

pub(super) struct Survey<'a> {
    pub text: &'a Text,
    pub internal: &'a Internal,
    pub limits: &'a Limits,
    pub warnings: Vec<Message>,
}

impl Survey<'_> {
    /// Checks the synchronisations of `tree`, closes its priorities, and returns the warnings.
    pub fn run(mut self, tree: &mut Tree, components: &[Component]) -> Result<Vec<Message>> {
        let mut alphabets: Vec<Alphabet> = tree.nodes.iter().map(|_| Alphabet::default()).collect();
        for component @ Component { model, node, .. } in components {
            let mut is_open = model.state_count().is_none();
            if is_open && tree.above(*node).any(|(.., operator)| operator.needs_all_labels()) {
                Reachable::explore(&**model, self.limits, |_| {})?;
                is_open = false;
            }
            let labels = model.labels().iter().map(|(label, _)| component.label(label, self.internal));
            alphabets[node.index()] = Alphabet { labels: labels.collect(), is_open };
            self.limits.poll(0)?;
        }
        for (index, node) in tree.nodes.iter_mut().enumerate() {
            let mut operands: Vec<Alphabet> =
                node.operands.iter().map(|operand| std::mem::take(&mut alphabets[operand.index()])).collect();
            let is_open = operands.iter().any(|operand| operand.is_open);
            let labels = match &mut node.operator {
                Operator::Component => continue,
                Operator::Filter(filter) => {
                    if !is_open {
                        self.review_rules(filter, &operands[0].labels);
                    }
                    let images =
                        operands.remove(0).labels.into_iter().map(|label| filter.apply(label, self.internal));
                    images.filter_map(Result::transpose).collect::<Result<_>>()?
                }
                Operator::Priorities(priorities) => {
                    priorities.close(&operands[0].labels)?;
                    operands.remove(0).labels
                }
                Operator::Parallel(parallel) => self.parallel(parallel, operands)?,
            };
            alphabets[index] = Alphabet { labels, is_open };
            self.limits.poll(0)?;
        }
        Ok(self.warnings)
    }

    /// The labels that leave `parallel`.
    fn parallel(&mut self, parallel: &mut Synchronisation, operands: Vec<Alphabet>) -> Result<Vec<Label>> {
        let is_open: Vec<bool> = operands.iter().map(|operand| operand.is_open).collect();
        let (mut labels, mut offered) = (Vec::new(), HashSet::default());
        let mut meetings: BTreeMap<(usize, String), Meeting> = BTreeMap::new();
        for (operand, alphabet) in operands.into_iter().enumerate() {
            for label in alphabet.labels {
                let Some(seats) = parallel.seats(operand, &label) else {
                    labels.push(label);
                    continue;
                };
                for Seat { rule, position } in seats {
                    offered.insert((rule, position));
                    let written = parallel.written_agreement(rule, &label);
                    let meeting = meetings
                        .entry((rule, parallel.agreement(rule, &label)))
                        .or_insert_with(|| Meeting { seats: BTreeSet::new(), written: written.to_owned() });
                    meeting.seats.insert(position);
                    if *written < *meeting.written {
                        meeting.written = written.to_owned();
                    }
                }
            }
        }
        let mut results = HashSet::default();
        for ((rule, agreement), Meeting { seats, written }) in meetings {
            parallel.spell(rule, &agreement, written);
            let result = parallel.result(rule, &agreement, self.internal);
            if seats.len() >= parallel.rules[rule].degree && results.insert(result.text().to_owned()) {
                labels.push(result);
            }
        }
        for (index, rule) in parallel.rules.iter().enumerate() {
            rule.parties.iter().try_for_each(|(_, name)| self.check_name(name, parallel))?;
            let is_silent =
                |position: usize| !offered.contains(&(index, position)) && !is_open[rule.parties[position].0];
            let silent: Vec<usize> =
                (0..rule.parties.len()).filter(|&position| is_silent(position)).collect();
            self.review(rule, &silent, parallel);
        }
        Ok(labels)
    }

    fn check_name(&self, name: &Name, parallel: &Synchronisation) -> Result<()> {
        let label = Label::new(&name.text, self.internal);
        let (title, advice) = if label.is_internal() {
            (
                "is the internal action, which never synchronises",
                "remove it, or choose another with `--internal`",
            )
        } else if parallel.is_termination(&label) {
            (
                "is the termination gate, which cannot be listed",
                "remove it: all operands take it together anyway",
            )
        } else {
            return Ok(());
        };
        Err(self.text.error(&name.place, format!("`{}` {title}", name.text)).help(advice).into())
    }

    fn review_rules(&mut self, (Filter::Relabel(rules) | Filter::Cut(rules)): &Filter, labels: &[Label]) {
        if rules.is_quick_to_review(labels.len()) {
            self.warnings.extend(rules.idle_rules(labels).take(MAX_WARNINGS - self.warnings.len()));
        }
    }

    /// Warns of a rule that does not do what it seems to. The `silent` parties never offer their names.
    fn review(&mut self, rule: &Rule, silent: &[usize], parallel: &Synchronisation) {
        let Some((_, Name { text, place })) = rule.parties.first() else { return };
        let (degree, candidates) = (rule.degree, rule.parties.len());
        if degree == 0 {
            let is_allowed = |&(operand, _): &(usize, Name)| {
                parallel
                    .seats(operand, &Label::new(text, self.internal))
                    .is_some_and(|seats| !seats.is_empty())
            };
            if rule.parties.iter().any(is_allowed) {
                self.warn(
                    "mixed-degrees",
                    place,
                    format!("`{text} # 0` blocks nothing that another element allows"),
                );
            }
        } else if degree > candidates {
            let title = format!("`{text}` needs {degree} operands, but only {candidates} can take part");
            self.warn("degree-too-high", place, title);
        } else if candidates - silent.len() < degree {
            let (operand, Name { text, place }) = &rule.parties[silent[0]];
            let title = match parallel.is_mistaken_for_a_gate(text) {
                true => format!(
                    "this list names gates, so `{text}` never synchronises; `label par` takes whole labels"
                ),
                false => format!("operand {} never offers `{text}`, so this never synchronises", operand + 1),
            };
            self.warn("never-offered", place, title);
        } else if rule.is_plain_interface && candidates == 1 {
            self.warn("lone-interface", place, format!("no other operand lists `{text}`, so it moves alone"));
        }
    }

    fn warn(&mut self, name: &'static str, place: &Place, title: String) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(Message::warning(name, title).at(self.text.locate(place)));
        }
    }
}
