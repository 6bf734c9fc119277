//! After an action, a thread runs on as far as it has no choice. That merges states, and changes no behaviour.
//!
//! Invariant: an error on the way belongs to the state after the action. So the thread then stays where it was,
//! and meets the error again when that state is searched.

use super::Explorer;
use super::record::{Children, LocalId};
use super::shape::{ForkShape, LEAF, splice};
use crate::base::stack::with_room;
use crate::model::lnt::MAX_THREADS;
use crate::model::lnt::eval::{Result, Thread, error};
use crate::model::lnt::program::{Command, ForkId, PointId};

/// A thread passes at most so many forks whose branches end at once, since it may go round them for ever.
const MAX_PASSED_FORKS: usize = 64;

/// The local state that a move leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Arrival {
    pub local: LocalId,
    /// Whether its parent can only go on waiting, in the same shape.
    pub is_plain: bool,
}

impl<'a> Explorer<'a> {
    /// Writes the record at which `thread` comes to rest. Its frame is used up.
    #[inline]
    pub(super) fn settle(&mut self, mut thread: Thread, mut children: Option<Children<'a>>) -> Result<()> {
        let program = &self.system.program;
        for _ in 0..MAX_PASSED_FORKS {
            let waiting = match children.take() {
                Some(children) => self.spliced(children)?,
                None => {
                    if program[thread.point].instruction.is_deterministic() {
                        let mut ahead = self.interpreter.copy(thread, thread.point);
                        if !matches!(self.interpreter.advance(&mut ahead), Ok(true)) {
                            break;
                        }
                        thread = ahead;
                    }
                    let Command::Fork(fork) = program[thread.point].instruction else { break };
                    self.start(&mut thread, fork)?
                }
            };
            // The right side of a `disrupt` may still take over when the left one has done its last action.
            let has_ended = |&leaf: &LocalId| matches!(self.instruction(leaf), Command::End { .. });
            if program[waiting.shape.fork].interrupt.is_some() || !waiting.leaves.iter().all(has_ended) {
                self.pack(thread, Some(&waiting));
                return Ok(());
            }
            self.join(&mut thread, waiting.shape, &waiting.leaves);
        }
        self.pack(thread, None);
        Ok(())
    }

    fn instruction(&self, local: LocalId) -> &'a Command {
        &self.system.program[self.system.point_of(self.system.locals.get(local.0))].instruction
    }

    /// Whether the local state only waits for a fork, after which it ends.
    fn is_only_a_fork(&self, local: LocalId) -> bool {
        matches!(*self.instruction(local), Command::Join(fork) if self.system.program[fork].is_last)
    }

    /// The record that was written last, as a local state.
    pub(super) fn arrival(&self) -> Arrival {
        let local = LocalId(self.system.locals.intern(&self.work.record));
        Arrival {
            local,
            is_plain: !matches!(self.instruction(local), Command::End { .. }) && !self.is_only_a_fork(local),
        }
    }

    /// Starts the branches of a fork, and makes `thread` wait for them.
    pub(super) fn start(&mut self, thread: &mut Thread, id: ForkId) -> Result<Children<'a>> {
        let (fork, span) = (&self.system.program[id], self.system.program[thread.point].span);
        let (renaming, mut leaves) = (self.system.heap.identity(fork.gates), Vec::new());
        self.interpreter.spend(256, span)?;
        for branch in &fork.branches {
            let child = Thread { renaming, ..self.interpreter.copy(*thread, branch.entry) };
            with_room(|| self.settle(child, None))?;
            self.interpreter.discard(child);
            leaves.push(self.arrival().local);
        }
        thread.point = fork.join;
        let key: Vec<_> =
            [id.0.into(), thread.renaming.into()].into_iter().chain(leaves.iter().map(|_| LEAF)).collect();
        self.spliced(self.children(&key, leaves))
    }

    pub(super) fn children(&self, key: &[u64], leaves: Vec<LocalId>) -> Children<'a> {
        self.with_shape(self.system.shapes.intern_with(key, || ForkShape::new(self.system, key)), leaves)
    }

    pub(super) fn with_shape(&self, shape_number: u32, leaves: Vec<LocalId>) -> Children<'a> {
        Children { shape_number, shape: self.system.shapes.beside(shape_number), leaves }
    }

    /// Puts in the place of each leaf that is only a fork the leaves of that fork.
    fn spliced(&mut self, children: Children<'a>) -> Result<Children<'a>> {
        if !children.leaves.iter().any(|&leaf| self.is_only_a_fork(leaf)) {
            return Ok(children);
        }
        let (system, mut leaves, mut keys) = (self.system, Vec::new(), Vec::new());
        for &leaf in &children.leaves {
            let inner = self.is_only_a_fork(leaf).then(|| {
                let (thread, inner) = self.unpack(system.locals.get(leaf.0));
                self.interpreter.discard(thread);
                inner.expect("it waits for a fork")
            });
            keys.push(inner.as_ref().map_or(&[LEAF][..], |inner| system.shapes.get(inner.shape_number)));
            leaves.extend(inner.map_or(vec![leaf], |inner| inner.leaves));
        }
        if leaves.len() > MAX_THREADS {
            let span = system.program[system.program[children.shape.fork].join].span;
            return Err(error(span, format!("this has more than {MAX_THREADS} processes in parallel")));
        }
        Ok(self.children(&splice(system.shapes.get(children.shape_number), keys), leaves))
    }

    /// Gives `thread` the results of its fork, whose leaves have come to `ends`, and takes it past the fork.
    pub(super) fn join(&mut self, thread: &mut Thread, shape: &ForkShape, ends: &[LocalId]) {
        let (program, fork) = (&self.system.program, &self.system.program[shape.fork]);
        let ending = |point: PointId| match &program[point].instruction {
            Command::End { exit, results } => (*exit, results),
            _ => unreachable!("the branch has ended"),
        };
        let mut taken = 0;
        for &(leaf, branch) in &shape.own_leaves {
            let (child, _) = self.unpack(self.system.locals.get(ends[leaf].0));
            let (exit, given) = ending(child.point);
            let (stack, results) =
                (&mut self.interpreter.memory.stack, ending(fork.branches[branch].ends[exit]).1);
            debug_assert_eq!(results.len(), given.len());
            results
                .iter()
                .zip(given)
                .for_each(|(slot, given)| stack[thread.base + slot] = stack[child.base + given]);
            self.interpreter.discard(child);
            taken = exit;
        }
        thread.point = fork.exits[taken];
    }
}
