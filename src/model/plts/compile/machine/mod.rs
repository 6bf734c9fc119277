//! A vectorised interpreter, as in column databases (Boncz, Zukowski and Nes, CIDR 2005). It runs a program
//! on up to 64 states at once, so that one dispatch serves them all.
//!
//! Invariant: lane `i` of each register depends only on state `i`. An instruction costs one short loop of
//! vector operations.

mod control;
mod program;

use std::cell::Cell;

use super::circuit::Operation;
use crate::state_space::generated::Packed;
use control::CallStack;
use program::{Instruction, Section};

pub use program::{Program, Register, Request};

/// A set of lanes, a bit for each.
pub type Lanes = u64;

/// The most states in one run. More would push the registers out of the first cache.
pub const LANES: usize = Lanes::BITS as usize;

/// The numbers in the widest vector, which are also those in a cache line.
const VECTOR: usize = 8;

/// The registers of one program, each with a lane for `WIDTH` states: 1 or [`LANES`].
pub struct VectorMachine<const WIDTH: usize> {
    numbers: Vec<i64>,
    /// Where the first register starts: on a cache line.
    start: usize,
    stack: CallStack<WIDTH>,
}

impl<const WIDTH: usize> VectorMachine<WIDTH> {
    pub fn new(program: &Program) -> Self {
        let numbers = vec![0; program.registers * WIDTH + VECTOR];
        let start = numbers.as_ptr().align_offset(size_of::<[i64; VECTOR]>()).min(VECTOR);
        let mut machine = Self { numbers, start, stack: CallStack::default() };
        program.constants.iter().for_each(|&(register, value)| machine.fill(register, value));
        machine
    }

    /// Puts the states from `first` on in the lanes, and gives the lanes whose state has at most `words` words.
    #[inline]
    pub fn load(&mut self, program: &Program, states: &Packed, first: usize, words: usize) -> Lanes {
        let states = || (first..states.len()).take(WIDTH).map(|position| states.get(position));
        for &(register, word) in &program.inputs {
            for (lane, state) in self.registers()[register.index()].iter_mut().zip(states()) {
                *lane = state.get(word).map_or(0, |&word| word as i64);
            }
        }
        states().rev().fold(0, |lanes, state| lanes << 1 | Lanes::from(state.len() <= words))
    }

    #[inline(always)]
    pub fn fill(&mut self, register: Register, number: i64) {
        self.registers()[register.index()].fill(number);
    }

    #[inline(always)]
    pub fn read(&self, register: Register) -> &[i64; WIDTH] {
        &self.numbers[self.start..].as_chunks().0[register.index()]
    }

    /// Runs `section`, and gives the lanes in which its first output is not zero.
    #[inline(always)]
    pub fn run(&mut self, program: &Program, section: &Section) -> Lanes {
        #[cfg(target_arch = "x86_64")]
        if WIDTH > 1 && is_x86_feature_detected!("avx512dq") {
            // SAFETY: the processor has the instructions.
            return unsafe { self.run_with_avx512(program, section) };
        } else if WIDTH > 1 && is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has the instructions.
            return unsafe { self.run_with_avx2(program, section) };
        }
        self.run_inline(program, section)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512dq")]
    fn run_with_avx512(&mut self, program: &Program, section: &Section) -> Lanes {
        self.run_inline(program, section)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn run_with_avx2(&mut self, program: &Program, section: &Section) -> Lanes {
        self.run_inline(program, section)
    }

    #[inline(always)]
    fn run_inline(&mut self, program: &Program, section: &Section) -> Lanes {
        let mut registers = Cell::from_mut(self.registers()).as_slice_of_cells();
        for instruction in &section.code {
            // Each arm is a copy of the loop, with its operation as a constant.
            macro_rules! dispatch {
                ($($operation:ident)*) => {
                    match *instruction {
                        $(Instruction::Apply(Operation::$operation, operands, result) => {
                            execute(Operation::$operation, operands, result, registers)
                        })*
                        Instruction::Control(ref control, result) => {
                            self.control(program, control, result);
                            registers = Cell::from_mut(self.registers()).as_slice_of_cells();
                        }
                    }
                };
            }
            dispatch!(Add Subtract Multiply Divide Modulo And Or Xor Equal Less Min Max Select Extract Deposit);
        }
        self.lanes(section.outputs[0])
    }

    /// The lanes in which `register` is not zero.
    #[inline(always)]
    fn lanes(&self, register: Register) -> Lanes {
        let mut lanes = 0;
        for (lane, &number) in self.read(register).iter().enumerate() {
            lanes |= Lanes::from(number != 0) << lane;
        }
        lanes
    }

    #[inline(always)]
    fn registers(&mut self) -> &mut [[i64; WIDTH]] {
        self.numbers[self.start..].as_chunks_mut().0
    }
}

#[inline(always)]
fn execute<const WIDTH: usize>(
    operation: Operation,
    [a, b, c]: [Register; 3],
    result: Register,
    registers: &[Cell<[i64; WIDTH]>],
) {
    let lanes = |register: Register| registers[register.index()].as_array_of_cells();
    let (a, b, c, result) = (lanes(a), lanes(b), lanes(c), lanes(result));
    // The result may replace an operand. Reading a whole vector before writing it tells the compiler that
    // this does no harm.
    let step = VECTOR.min(WIDTH);
    for vector in 0..WIDTH / step {
        let mut values = [0; VECTOR];
        for (offset, value) in values[..step].iter_mut().enumerate() {
            let lane = vector * step + offset;
            *value = operation.apply(a[lane].get(), b[lane].get(), c[lane].get());
        }
        for (offset, &value) in values[..step].iter().enumerate() {
            result[vector * step + offset].set(value);
        }
    }
}

/// The members of a set of lanes, in increasing order.
#[inline]
pub fn each_lane(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}
