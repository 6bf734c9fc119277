//! Look-ups, loops and calls on the vector machine. All lanes go through them together, as in SPMD compilers (Pharr and
//! Mark, InPar 2012): a round or a call is made if any lane needs it, and the circuit masks it out in the others.

use super::program::{Control, Loop, Routine};
use super::{Program, Register, VectorMachine};
use crate::base::stack::with_room;
use crate::model::plts::compile::circuit::Fold;
use crate::model::plts::compile::evaluation::GIVEN_UP;

/// How deep a recursion goes, and how many calls it makes. States that need more are interpreted.
const MAX_DEPTH: usize = 1 << 10;
const MAX_CALLS: usize = 1 << 20;

#[derive(Default)]
pub(super) struct CallStack<const WIDTH: usize> {
    saved: Vec<[i64; WIDTH]>,
    depth: usize,
    /// Since the outermost call began.
    calls: usize,
}

impl<const WIDTH: usize> VectorMachine<WIDTH> {
    #[inline(always)]
    pub(super) fn control(&mut self, program: &Program, control: &Control, result: Register) {
        self.registers()[result.index()] = match control {
            Control::Gather { position, cells } => self.gather(*position, cells),
            Control::Loop(rounds) => self.repeat(program, rounds),
            Control::Call { arguments, .. } if self.lanes(arguments[0]) == 0 => return,
            Control::Call { routine, arguments } => {
                self.call(program, &program.routines[*routine], arguments)
            }
        };
    }

    #[inline(always)]
    fn gather(&self, position: Register, cells: &[Register]) -> [i64; WIDTH] {
        let positions = self.read(position);
        let cell = |lane: usize| self.read(cells[(positions[lane] as usize).min(cells.len() - 1)]);
        // A position that comes from a counter is the same in all lanes.
        if positions.iter().fold(0, |differences, position| differences | position ^ positions[0]) == 0 {
            return *cell(0);
        }
        std::array::from_fn(|lane| cell(lane)[lane])
    }

    #[inline(never)]
    fn repeat(
        &mut self,
        program: &Program,
        Loop { fold, rounds, counter, head, body }: &Loop,
    ) -> [i64; WIDTH] {
        let (mut totals, mut open) = ([0_i64; WIDTH], self.lanes(*rounds));
        for round in 0..self.read(*rounds).iter().copied().fold(0, i64::max) {
            self.fill(*counter, round);
            if self.run(program, head) & open == 0 {
                continue;
            }
            let counted = self.run(program, body) & open;
            if counted == 0 {
                continue;
            }
            let pairs = totals.iter_mut().zip(self.read(body.outputs[0]));
            match fold {
                Fold::Any | Fold::Or => pairs.for_each(|(total, value)| *total |= value),
                Fold::Sum => pairs.for_each(|(total, &value)| *total = total.wrapping_add(value)),
            }
            open &= if *fold == Fold::Any { !counted } else { open };
            if open == 0 {
                break;
            }
        }
        totals
    }

    #[inline(never)]
    fn call(
        &mut self,
        program: &Program,
        Routine { frame, body }: &Routine,
        arguments: &[Register],
    ) -> [i64; WIDTH] {
        let stack = &mut self.stack;
        stack.calls = match stack.depth {
            0 => 0,
            MAX_DEPTH => MAX_CALLS,
            _ => stack.calls + 1,
        };
        if stack.calls >= MAX_CALLS {
            return [GIVEN_UP; WIDTH];
        }
        let base = stack.saved.len();
        for &register in frame.iter().chain(arguments) {
            self.stack.saved.push(*self.read(register));
        }
        self.restore(&frame[..arguments.len()], base + frame.len());
        self.stack.depth += 1;
        with_room(|| self.run(program, body));
        self.stack.depth -= 1;
        let result = *self.read(body.outputs[0]);
        self.restore(frame, base);
        result
    }

    /// Moves the top of the stack, from `base` on, to `registers`.
    fn restore(&mut self, registers: &[Register], base: usize) {
        let all = self.numbers[self.start..].as_chunks_mut().0;
        registers
            .iter()
            .zip(self.stack.saved.drain(base..))
            .for_each(|(register, saved)| all[register.index()] = saved);
    }
}
