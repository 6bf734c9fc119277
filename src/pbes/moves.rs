//! Where each label takes each node.
//!
//! With thousands of values in the nodes and as many in the labels, a table of all pairs would be
//! vast and nearly all alike: `not { get !v }` treats every `get` in the same way but one. So a move
//! is kept for a whole class of labels, and per label only for the exceptions.

use super::actions::{Actions, Key};
use super::automaton::Automaton;
use super::nodes::Slice;
use crate::limits::Limits;
use crate::lts::LabelId;
use crate::message::Result;
use crate::solve::NodeId;
use crate::table::Table;

/// For nodes and labels below this, every move is also kept per label, which is quickest to find.
const FEW: usize = 1024;

/// The nodes to which a label takes a node. Nearly always there is at most one.
#[derive(Clone, Copy, Default)]
pub(super) struct Move {
    pub first: NodeId,
    pub others: Slice,
}

impl Move {
    /// No label leads to a plain constant, so in `first` these two have other meanings.
    pub const UNKNOWN: NodeId = NodeId(0);
    pub const NOWHERE: NodeId = NodeId(1);
}

/// The labels of a class whose move may differ from that of the others.
pub(super) enum Exceptions {
    None,
    With(Box<Key>),
    All,
}

/// What the labels of a class do to a node.
#[derive(Default)]
struct Rule {
    /// `None` until it has been worked out.
    exceptions: Option<Exceptions>,
    usual: Move,
}

impl Rule {
    /// Whether `usual` is, or will be, the move of `label`.
    #[inline]
    fn covers(&self, label: LabelId, actions: &Actions<'_>) -> bool {
        match &self.exceptions {
            Some(Exceptions::None) => true,
            Some(Exceptions::With(key)) => !actions.has_key(label, key),
            Some(Exceptions::All) | None => false,
        }
    }
}

pub(super) struct Moves {
    /// By node and label.
    by_label: Table<Move>,
    /// By node and class.
    rules: Table<Rule>,
    targets: Vec<NodeId>,
}

impl Moves {
    pub fn new() -> Self {
        Self { by_label: Table::new(None), rules: Table::new(None), targets: Vec::new() }
    }

    /// Some of a node's moves, by label, for a loop to keep in registers.
    #[inline(always)]
    pub fn at_hand(&self, node: NodeId) -> &[Move] {
        self.by_label.array(node.index())
    }

    /// The move, which may be [`Move::UNKNOWN`].
    #[inline(always)]
    pub fn get(&self, node: NodeId, label: LabelId, actions: &Actions<'_>) -> Move {
        let known = self.by_label.value(node.index(), label.0);
        if known.first == Move::UNKNOWN { self.by_rule(node, label, actions) } else { known }
    }

    #[inline(never)]
    fn by_rule(&self, node: NodeId, label: LabelId, actions: &Actions<'_>) -> Move {
        if is_among_few(node, label) {
            return Move::default();
        }
        let rule = self.rules.get(node.index(), actions.known_class(label).0);
        rule.filter(|rule| rule.covers(label, actions)).map_or_else(Move::default, |rule| rule.usual)
    }

    /// Makes a move known.
    pub fn work_out(
        &mut self,
        node: NodeId,
        label: LabelId,
        automaton: &mut Automaton<'_>,
        limits: &Limits,
    ) -> Result<()> {
        let class = automaton.actions.class(label, limits)?;
        let rule = self.rules.entry(node.index(), class.0);
        rule.exceptions.get_or_insert_with(|| automaton.exceptions(node, class));
        let is_usual = rule.covers(label, &automaton.actions);
        let mut exceptional = Move::default();
        let known = if is_usual { &mut rule.usual } else { &mut exceptional };
        if known.first == Move::UNKNOWN {
            automaton.step(node, label, &mut self.targets);
            let mut targets = self.targets.iter().copied();
            known.first = targets.next().unwrap_or(Move::NOWHERE);
            known.others = Slice::append(&mut automaton.nodes.targets, targets);
        }
        if !is_usual || is_among_few(node, label) {
            *self.by_label.entry(node.index(), label.0) = *known;
        }
        Ok(())
    }
}

#[inline]
fn is_among_few(node: NodeId, label: LabelId) -> bool {
    node.index() < FEW && label.index() < FEW
}
