//! Works out, on demand, what each node asks of a state and where each class of labels takes it.
//!
//! This is partial evaluation: data is computed away, constants are folded, and nested junctions,
//! calls and quantifiers are inlined, so that a solver meets as few variables as possible.

use std::ops::Range;

use super::Pbes;
use super::actions::{Actions, ClassId, Key};
use super::environment::Environment;
use super::moves::Exceptions;
use super::nodes::{Closure, Identity, Nodes, Reading, Shape, Slice};
use super::observations::{Condition, Observer, ObserverId};
use crate::data::{Binding, Expr, Fault, Slot, Value, VariableId};
use crate::hmlr::{ActionId, Horizon, TermId, TermKind};
use crate::logic::{BlockId, Junction};
use crate::lts::LabelId;
use crate::solve::probability::{Epsilon, Question};
use crate::solve::{Branch, NodeId};

/// The calls that are followed in a row. A recursion may go on for ever without taking a step.
const MAX_CALLS: usize = 64;

/// The equations that are inlined into one node. More would make counters quadratic.
const MAX_INLINED: usize = 16;

/// The values of quantified variables that one node takes. The rest of a range is another node.
const MAX_VALUES: usize = 256;

/// A term once the data in front of it has been evaluated.
enum Head {
    Constant(Constant),
    Term { term: TermId, called: bool },
}

#[derive(Clone, Copy)]
struct Constant {
    value: bool,
    /// The place to show for it.
    term: TermId,
    fault: Option<Fault>,
}

/// The operands of a junction, as they are found.
struct Operands {
    junction: Junction,
    block: BlockId,
    reading: Reading,
    /// A constant that decides the junction.
    decided: Option<NodeId>,
    /// The operands that are settled first, one after the other.
    tests: Vec<NodeId>,
    jumps: Vec<NodeId>,
    modalities: Vec<Closure>,
    inlined: Vec<NodeId>,
    values: usize,
}

pub(super) struct Automaton<'a> {
    pub pbes: &'a Pbes,
    pub actions: Actions<'a>,
    pub nodes: Nodes,
    pub observers: Vec<Observer<'a>>,
    environment: Environment<'a>,
}

impl<'a> Automaton<'a> {
    pub fn new(pbes: &'a Pbes, actions: Actions<'a>) -> Self {
        Self {
            pbes,
            actions,
            nodes: Nodes::new(pbes),
            observers: Vec::new(),
            environment: Environment::new(&pbes.system.scope),
        }
    }

    /// The node of the whole formula.
    pub fn root(&mut self, reading: Reading) -> NodeId {
        self.resolve(self.pbes.system.root, BlockId::default(), reading)
    }

    /// Works out the shape of a node.
    pub fn unfold(&mut self, node: NodeId) {
        let Identity { term, block, reading, .. } = self.nodes.identity(node);
        let system = &self.pbes.system;
        self.load(self.nodes.closure(node));
        self.nodes.shapes[node.index()] = match system[term].kind {
            TermKind::If(condition, then, otherwise) if system[condition].horizon != Horizon::Data => {
                self.branch(node, condition, then, otherwise)
            }
            TermKind::Observe(ref binding, _) => self.observer(node, binding),
            ref kind => {
                let imposed =
                    (block != BlockId::LOCAL).then(|| self.pbes.blocks[block].kind.junction).flatten();
                let own = kind
                    .junction()
                    .filter(|_| imposed.is_none() || system[term].horizon == Horizon::Unbounded);
                let junction = own.or(imposed).unwrap_or(Junction::Or);
                let mut operands = Operands::new(junction, block, reading, node);
                match kind {
                    TermKind::Junction { operands: terms, .. } if imposed == Some(junction.dual()) => {
                        self.guarded(node, terms, operands)
                    }
                    _ => {
                        self.gather(term, &mut operands);
                        self.junction(node, operands)
                    }
                }
            }
        };
    }

    /// The shape of a node that reads the state. Its values are loaded.
    fn observer(&mut self, node: NodeId, binding: &'a Binding) -> Shape {
        let (pbes, term) = (self.pbes, self.nodes.identity(node).term);
        let locals: Vec<_> = pbes
            .live(term)
            .iter()
            .map(|&variable| (variable, self.environment.get(variable).clone()))
            .collect();
        let arguments = locals.iter().map(|(_, slot)| slot.clone().ok()).collect::<Option<_>>();
        let condition = pbes.predicates.get(&term).zip(arguments).map(|(predicate, arguments)| {
            let targets = [false, true].map(|truth| self.after_observing(node, Ok(Value::Bool(truth))));
            Condition { predicate, arguments, targets }
        });
        let (scope, targets) = (&pbes.system.scope, Default::default());
        self.observers.push(Observer { scope, binding, locals, condition, targets });
        Shape::Observer(ObserverId::new(self.observers.len() - 1))
    }

    /// The node as which one that reads the state goes on, if it sees `value`.
    pub fn after_observing(&mut self, node: NodeId, value: Slot) -> NodeId {
        let Identity { term, block, reading, .. } = self.nodes.identity(node);
        let TermKind::Observe(ref binding, body) = self.pbes.system[term].kind else {
            unreachable!("the node observes")
        };
        self.load(self.nodes.closure(node));
        self.environment.set(binding.variable, value);
        self.resolve(body, block, reading)
    }

    /// What a node asks, if it is a `prob`.
    pub fn question(&mut self, node: NodeId, epsilon: Epsilon) -> Option<Question> {
        let Identity { term, block, reading, .. } = self.nodes.identity(node);
        let TermKind::Probability { paths, ref comparison, negated } = self.pbes.system[term].kind else {
            return None;
        };
        self.load(self.nodes.closure(node));
        let Ok(Value::Real(bound)) = self.environment.evaluate(&comparison.bound) else {
            unreachable!("a `prob` whose bound fails is a constant")
        };
        Some(Question {
            paths: [Reading::Pessimistic, Reading::Optimistic]
                .map(|reading| self.resolve(paths, block, reading)),
            relation: comparison.relation,
            bound: bound.get(),
            epsilon,
            negated,
            printed: comparison.printed,
            on_failure: reading.of_failure(),
        })
    }

    /// The modalities of a node, as a range of their list.
    fn modalities(&self, node: NodeId) -> (Junction, Range<usize>) {
        let Shape::Junction { junction, modalities, .. } = self.nodes.shapes[node.index()] else {
            unreachable!("only junctions have modalities")
        };
        (junction, modalities.range())
    }

    /// Loads the values of a modality in that list, and returns its term, action and body.
    fn load_modality(&mut self, at: usize) -> (TermId, ActionId, TermId) {
        let closure = self.nodes.modalities[at];
        let TermKind::Modality(_, action, body) = self.pbes.system[closure.term].kind else {
            unreachable!("the closure is of a modality")
        };
        self.load(closure);
        (closure.term, action, body)
    }

    /// Which labels of a class may take a node to other places than the rest.
    pub fn exceptions(&mut self, node: NodeId, class: ClassId) -> Exceptions {
        let mut common: Option<Vec<Key>> = None;
        for at in self.modalities(node).1 {
            let (term, action, _) = self.load_modality(at);
            for keys in self.actions.keys(action, class, self.pbes.live(term), &self.environment) {
                let common = common.get_or_insert_with(|| keys.clone());
                common.retain(|key| keys.contains(key));
                if common.is_empty() {
                    return Exceptions::All;
                }
            }
        }
        common.and_then(|mut keys| keys.pop()).map_or(Exceptions::None, |key| Exceptions::With(Box::new(key)))
    }

    /// Puts in `targets` the nodes to which an examined label takes a node with modalities.
    pub fn step(&mut self, node: NodeId, label: LabelId, targets: &mut Vec<NodeId>) {
        let Identity { block, reading, .. } = self.nodes.identity(node);
        let (junction, modalities) = self.modalities(node);
        targets.clear();
        for at in modalities {
            let (term, action, body) = self.load_modality(at);
            let head = match self.actions.matches(action, label, &mut self.environment) {
                Ok(false) => continue,
                Ok(true) => self.head(body, reading),
                // A diamond needs both the match and its body, and a box needs either to fail.
                Err(fault) => match (self.failure(fault, term, reading), self.head(body, reading)) {
                    (failure, _) if failure.value != junction.decisive() => Head::Constant(failure),
                    (_, body) => body,
                },
            };
            match head {
                Head::Constant(Constant { value, fault: None, .. }) if value != junction.decisive() => {}
                Head::Constant(constant) if constant.value == junction.decisive() => {
                    targets.clear();
                    return targets.push(self.constant(constant));
                }
                head => targets.push(self.node(head, block, reading)),
            }
        }
        targets.sort_unstable();
        targets.dedup();
    }

    fn load(&mut self, closure: Closure) {
        self.environment.load(self.pbes.live(closure.term), self.nodes.values(self.pbes, closure));
    }

    /// Evaluates the data in front of a term. What it assigns on the way stays assigned.
    fn head(&mut self, mut term: TermId, reading: Reading) -> Head {
        let system = &self.pbes.system;
        let mut calls = 0;
        loop {
            term = match &system[term].kind {
                TermKind::Data(expr) => {
                    return Head::Constant(match self.environment.holds(expr) {
                        Ok(value) => Constant { value, term, fault: None },
                        Err(fault) => self.failure(fault, term, reading),
                    });
                }
                TermKind::Failure(fault) => return Head::Constant(self.failure(*fault, term, reading)),
                TermKind::Accept => return Head::Constant(Constant { value: true, term, fault: None }),
                TermKind::Probability { comparison, .. }
                    if let Err(fault) = self.environment.evaluate(&comparison.bound) =>
                {
                    return Head::Constant(self.failure(fault, term, reading));
                }
                TermKind::Let(bindings, body) => {
                    self.environment.assign(bindings);
                    *body
                }
                TermKind::Call(equation, bindings) => {
                    self.environment.assign(bindings);
                    calls += 1;
                    let term = system[*equation].body;
                    // A cycle's worth hangs on the priorities that it passes, so none is skipped.
                    if calls == MAX_CALLS || self.pbes.blocks.raised_priority(term).is_some() {
                        return Head::Term { term, called: true };
                    }
                    term
                }
                &TermKind::If(condition, then, otherwise) if system[condition].horizon == Horizon::Data => {
                    match self.truth(condition) {
                        Ok(value) => {
                            if value {
                                then
                            } else {
                                otherwise
                            }
                        }
                        Err(fault) => return Head::Constant(self.failure(fault, term, reading)),
                    }
                }
                TermKind::Junction { junction, operands, .. } => {
                    let is_data = |operand: &&TermId| system[**operand].horizon == Horizon::Data;
                    for &operand in operands.iter().filter(is_data) {
                        let checkpoint = self.environment.checkpoint();
                        match self.head(operand, reading) {
                            Head::Constant(constant) if constant.value == junction.decisive() => {
                                return Head::Constant(constant);
                            }
                            _ => self.environment.rewind(checkpoint),
                        }
                    }
                    let mut others = operands.iter().filter(|operand| !is_data(operand));
                    match (others.next(), others.next()) {
                        (None, _) => {
                            return Head::Constant(Constant {
                                value: !junction.decisive(),
                                term,
                                fault: None,
                            });
                        }
                        (Some(&only), None) => only,
                        _ => return Head::Term { term, called: calls > 0 },
                    }
                }
                _ => return Head::Term { term, called: calls > 0 },
            };
        }
    }

    /// The value of a term that is only data.
    fn truth(&mut self, term: TermId) -> Result<bool, Fault> {
        if let TermKind::Data(expr) = &self.pbes.system[term].kind {
            return self.environment.holds(expr);
        }
        let [low, high] = [Reading::Pessimistic, Reading::Optimistic].map(|reading| {
            let checkpoint = self.environment.checkpoint();
            let Head::Constant(constant) = self.head(term, reading) else {
                unreachable!("the term is only data")
            };
            self.environment.rewind(checkpoint);
            constant
        });
        let fault =
            || low.fault.or(high.fault).or(self.nodes.faults().last().copied()).expect("the readings differ");
        if low.value == high.value { Ok(low.value) } else { Err(fault()) }
    }

    fn failure(&mut self, fault: Fault, term: TermId, reading: Reading) -> Constant {
        self.nodes.note(fault);
        Constant { value: reading.of_failure(), term, fault: Some(fault) }
    }

    fn constant(&mut self, Constant { value, term, fault }: Constant) -> NodeId {
        let (block, fault) = (BlockId::of_constant(value), fault.map_or(0, |fault| self.nodes.note(fault)));
        self.nodes.intern(
            self.pbes,
            Identity { term, block, reading: Reading::Pessimistic, fault },
            &self.environment,
        )
    }

    /// The node for a head. If its term has no block, it joins `host`.
    fn node(&mut self, head: Head, host: BlockId, reading: Reading) -> NodeId {
        let term = match head {
            Head::Constant(constant) => return self.constant(constant),
            Head::Term { term, .. } => term,
        };
        // Where nothing can fail, the two readings share their nodes and their results.
        let is_failed = |&variable: &VariableId| self.environment.get(variable).is_err();
        let is_sound = || !self.pbes.fallible[term.index()] && !self.pbes.live(term).iter().any(is_failed);
        let reading =
            if reading == Reading::Optimistic && is_sound() { Reading::Pessimistic } else { reading };
        let block = self.pbes.blocks.of(term).unwrap_or(host);
        self.nodes.intern(self.pbes, Identity { term, block, reading, fault: 0 }, &self.environment)
    }

    /// The node for a term under the present values, which it leaves as they are.
    fn resolve(&mut self, term: TermId, host: BlockId, reading: Reading) -> NodeId {
        let checkpoint = self.environment.checkpoint();
        let head = self.head(term, reading);
        let node = self.node(head, host, reading);
        self.environment.rewind(checkpoint);
        node
    }

    /// The shape of an `if` whose condition looks at the model.
    fn branch(&mut self, node: NodeId, condition: TermId, then: TermId, otherwise: TermId) -> Shape {
        let Identity { block, reading, .. } = self.nodes.identity(node);
        let [then, mut otherwise] = [then, otherwise].map(|term| self.resolve(term, block, reading));
        let [surely, possibly] = [Reading::Pessimistic, Reading::Optimistic]
            .map(|reading| self.resolve(condition, BlockId::LOCAL, reading));
        if surely != possibly {
            // A condition that holds in one reading only has failed, and the whole `if` with it.
            let branch = Branch { condition: possibly, then: NodeId::plain(reading.of_failure()), otherwise };
            otherwise = self.nodes.part_of(self.pbes, node, Shape::Branch(branch));
        }
        Shape::Branch(Branch { condition: surely, then, otherwise })
    }

    /// The shape of an `and` in a disjunctive block, or the dual: the operands outside the block
    /// guard the one inside it.
    fn guarded(&mut self, node: NodeId, terms: &[TermId], mut operands: Operands) -> Shape {
        let mut inside = NodeId::plain(!operands.junction.decisive());
        for &term in terms {
            let operand = self.resolve(term, BlockId::LOCAL, operands.reading);
            if self.nodes.blocks[operand.index()] == operands.block {
                inside = operand;
            } else {
                operands.tests.push(operand);
            }
        }
        // Constants go first, and then local tests.
        operands.tests.sort_by_key(|test| {
            [BlockId::TRUE, BlockId::LOCAL].map(|cheap| self.nodes.blocks[test.index()] < cheap)
        });
        self.tested(node, &operands, inside)
    }

    /// Adds a term to the operands of a junction, inlining it where it has the same junction.
    fn gather(&mut self, term: TermId, operands: &mut Operands) {
        if operands.decided.is_some() {
            return;
        }
        let checkpoint = self.environment.checkpoint();
        match self.head(term, operands.reading) {
            Head::Constant(constant) => self.gather_constant(constant, operands),
            Head::Term { term, called } => {
                let is_alike = self.pbes.system[term].kind.junction() == Some(operands.junction)
                    && self.pbes.blocks.of(term).is_none_or(|block| block == operands.block);
                if is_alike && !called {
                    self.inline(term, operands);
                } else {
                    self.gather_node(term, is_alike, operands);
                }
            }
        }
        self.environment.rewind(checkpoint);
    }

    fn gather_constant(&mut self, constant: Constant, operands: &mut Operands) {
        if constant.value == operands.junction.decisive() {
            operands.decided = Some(self.constant(constant));
        }
    }

    fn gather_node(&mut self, term: TermId, is_alike: bool, operands: &mut Operands) {
        let node = self.node(Head::Term { term, called: true }, BlockId::LOCAL, operands.reading);
        if is_alike && self.pbes.blocks.raised_priority(term).is_none() {
            if operands.inlined.contains(&node) {
                // Either it is there already or it is a cycle, which matters only if it can decide.
                let kind = self.pbes.blocks[operands.block].kind;
                if kind.priorities.is_none_or(|(lowest, _)| lowest.value() != operands.junction.decisive()) {
                    return;
                }
            } else if operands.inlined.len() <= MAX_INLINED {
                operands.inlined.push(node);
                return self.inline(term, operands);
            }
        }
        if self.nodes.blocks[node.index()] == BlockId::LOCAL {
            operands.tests.push(node)
        } else {
            operands.jumps.push(node)
        }
    }

    fn inline(&mut self, term: TermId, operands: &mut Operands) {
        match &self.pbes.system[term].kind {
            TermKind::Junction { operands: terms, .. } => {
                terms.iter().for_each(|&term| self.gather(term, operands))
            }
            TermKind::Modality(..) => {
                operands.modalities.push(self.nodes.capture(self.pbes, term, &self.environment))
            }
            TermKind::Quantifier(_, variable, high, body) => {
                if let Err(fault) = self.enumerate(term, *variable, high, *body, operands) {
                    let failure = self.failure(fault, term, operands.reading);
                    self.gather_constant(failure, operands);
                }
            }
            _ => unreachable!("the term has a junction"),
        }
    }

    fn enumerate(
        &mut self,
        term: TermId,
        variable: VariableId,
        high: &Expr,
        body: TermId,
        operands: &mut Operands,
    ) -> Result<(), Fault> {
        let (first, high) = (self.environment.get(variable).clone()?, self.environment.evaluate(high)?);
        for value in self.environment.range(variable, first, high) {
            self.environment.set(variable, Ok(value));
            if operands.decided.is_some() {
                break;
            }
            if operands.values == MAX_VALUES {
                self.gather_node(term, false, operands);
                break;
            }
            operands.values += 1;
            self.gather(body, operands);
        }
        Ok(())
    }

    /// The shape of a junction whose operands have all been gathered.
    fn junction(&mut self, node: NodeId, mut operands: Operands) -> Shape {
        if let Some(constant) = operands.decided {
            (operands.tests, operands.jumps, operands.modalities) = (Vec::new(), vec![constant], Vec::new());
        }
        let shape = Shape::Junction {
            junction: operands.junction,
            jumps: Slice::append(&mut self.nodes.targets, operands.jumps.drain(..)),
            modalities: Slice::append(&mut self.nodes.modalities, operands.modalities.drain(..)),
        };
        if operands.tests.is_empty() {
            return shape;
        }
        let rest = self.nodes.part_of(self.pbes, node, shape);
        self.tested(node, &operands, rest)
    }

    /// A chain of branches in which each test can decide the junction, and `rest` comes last.
    fn tested(&mut self, node: NodeId, operands: &Operands, rest: NodeId) -> Shape {
        let decisive = operands.junction.decisive();
        let link = |condition: NodeId, rest: NodeId| {
            let (then, otherwise) =
                if decisive { (NodeId::plain(true), rest) } else { (rest, NodeId::plain(false)) };
            Shape::Branch(Branch { condition, then, otherwise })
        };
        let (&first, others) = operands.tests.split_first().expect("there is a test");
        let rest =
            others.iter().rfold(rest, |rest, &test| self.nodes.part_of(self.pbes, node, link(test, rest)));
        link(first, rest)
    }
}

impl Operands {
    fn new(junction: Junction, block: BlockId, reading: Reading, node: NodeId) -> Self {
        let (tests, jumps, modalities) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            junction,
            block,
            reading,
            decided: None,
            tests,
            jumps,
            modalities,
            inlined: vec![node],
            values: 0,
        }
    }
}
