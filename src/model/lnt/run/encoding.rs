//! The canonical encoding of a [record](super::record): its point, its renaming, its live variables and, if it waits
//! for a fork, the shape of that and the encoding of each leaf.

use super::Explorer;
use super::record::LocalId;
use super::shape::LEAF;
use crate::base::bytes::{put, take};
use crate::base::stack::with_room;
use crate::model::lnt::program::{Command, PointId};
use crate::state_space::generated::RecentParts;

#[derive(Default)]
pub(super) struct RecentEncodings {
    locals: RecentParts,
    shapes: RecentParts,
}

impl Explorer<'_> {
    pub(super) fn encode(&mut self, record: &[u64], bytes: &mut Vec<u8>) {
        let (system, (thread, children)) = (self.system, self.unpack(record));
        let point = &system.program[thread.point];
        put(bytes, &thread.point.0);
        system.heap.encode_renaming(thread.renaming, bytes);
        for &(slot, _) in &point.live {
            let word = self.interpreter.memory.stack[thread.base + slot];
            self.interpreter.encode(system.program[point.routine].variables[slot].1, word, bytes);
        }
        self.interpreter.discard(thread);
        let Some(children) = children else { return };
        while !self.work.recent.shapes.put(children.shape_number, bytes) {
            let (mut key, mut own) = (system.shapes.get(children.shape_number).iter(), Vec::new());
            while let Some(&word) = key.next() {
                put(&mut own, &(word != LEAF).then_some(word));
                if let Some(&renaming) = (word != LEAF).then(|| key.next()).flatten() {
                    system.heap.encode_renaming(renaming as u32, &mut own);
                }
            }
            self.work.recent.shapes.insert(children.shape_number, &own);
        }
        for leaf in &children.leaves {
            while !self.work.recent.locals.put(leaf.0, bytes) {
                let mut own = Vec::new();
                with_room(|| self.encode(system.locals.get(leaf.0), &mut own));
                self.work.recent.locals.insert(leaf.0, &own);
            }
        }
        self.work.leaves = children.leaves;
    }

    /// Writes the workspace's record.
    pub(super) fn decode(&mut self, mut bytes: &[u8]) {
        let (system, bytes) = (self.system, &mut bytes);
        let thread = self.interpreter.spawn(PointId(take(bytes)), system.heap.decode_renaming(bytes));
        let point = &system.program[thread.point];
        for &(slot, _) in &point.live {
            let word = self.interpreter.decode(system.program[point.routine].variables[slot].1, bytes);
            self.interpreter.memory.stack[thread.base + slot] = word;
        }
        let children = matches!(point.instruction, Command::Join(_)).then(|| {
            let shape = self.work.recent.shapes.take(bytes).unwrap_or_else(|own| self.decode_shape(own));
            let mut children = self.with_shape(shape, Vec::new());
            children.leaves = children.shape.routes.iter().map(|_| self.decode_leaf(bytes)).collect();
            children
        });
        self.pack(thread, children.as_ref());
        self.interpreter.discard(thread);
    }

    fn decode_shape(&mut self, encoding: &[u8]) -> u32 {
        let (mut key, mut rest) = (Vec::new(), encoding);
        while !rest.is_empty() {
            match take::<Option<u64>>(&mut rest) {
                Some(fork) => key.extend([fork, self.system.heap.decode_renaming(&mut rest).into()]),
                None => key.push(LEAF),
            }
        }
        let number = self.children(&key, Vec::new()).shape_number;
        self.work.recent.shapes.insert(number, encoding);
        number
    }

    fn decode_leaf(&mut self, bytes: &mut &[u8]) -> LocalId {
        LocalId(self.work.recent.locals.take(bytes).unwrap_or_else(|encoding| {
            with_room(|| self.decode(encoding));
            let number = self.system.locals.intern(&self.work.record);
            self.work.recent.locals.insert(number, encoding);
            number
        }))
    }
}
