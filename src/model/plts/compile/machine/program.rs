//! Turns a circuit into instructions: dead-code elimination, scheduling, and register allocation by counting
//! uses.
//!
//! Invariant: a register is freed at the last read of its wire, and a wire that two sections read is computed
//! in a section that always runs. It takes one backward and one forward pass over the gates. The wires in the body of
//! a loop or a routine keep their registers until that ends.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::base::index::index_type;
use crate::model::plts::compile::circuit::{Circuit, Compound, Depth, Fold, Gate, Operation, Wire};

index_type! {
    /// A place for one number of each state in a batch.
    pub struct Register;
}

/// What to compute, and the register for the result.
#[derive(Debug)]
pub enum Instruction {
    Apply(Operation, [Register; 3], Register),
    Control(Box<Control>, Register),
}

/// The code for a [`Compound`] gate.
#[derive(Debug)]
pub enum Control {
    Gather {
        position: Register,
        cells: Vec<Register>,
    },
    Loop(Loop),
    /// The first argument says in which lanes the call is made.
    Call {
        routine: usize,
        arguments: Vec<Register>,
    },
}

#[derive(Debug)]
pub struct Loop {
    pub fold: Fold,
    pub rounds: Register,
    pub counter: Register,
    /// Whether a round is present, and its value.
    pub head: Section,
    pub body: Section,
}

#[derive(Debug, Default)]
pub struct Routine {
    /// The registers that a call must save. The parameters come first.
    pub frame: Vec<Register>,
    pub body: Section,
}

/// Wires that are wanted at one point of a program.
pub struct Request {
    pub wires: Vec<Wire>,
    /// Whether a run may leave this section out. The first may not.
    pub optional: bool,
}

impl Request {
    pub fn sure(wires: Vec<Wire>) -> Self {
        Self { wires, optional: false }
    }
}

/// The code for one [`Request`].
#[derive(Debug, Default)]
pub struct Section {
    pub code: Vec<Instruction>,
    /// Where the requested wires are, until the next section runs.
    pub outputs: Vec<Register>,
}

#[derive(Debug, Default)]
pub struct Program {
    pub registers: usize,
    /// Never overwritten.
    pub constants: Vec<(Register, i64)>,
    /// The words of the state that are read.
    pub inputs: Vec<(Register, usize)>,
    /// They run in order.
    pub sections: Vec<Section>,
    pub routines: Vec<Routine>,
}

impl Program {
    /// Keeps only the gates that the requests need, and runs each as late as it can.
    pub fn new(circuit: &Circuit, requests: &[Request]) -> Self {
        let uses = uses(circuit, requests);
        let mut assembler = Assembler::new(circuit, &uses);
        let (mut program, mut schedule) = (Self::default(), vec![Vec::new(); requests.len()]);
        for wire in (0..uses.len()).filter(|&wire| uses[wire].count > 0).map(Wire::new) {
            match circuit.gate(wire) {
                Gate::Constant(value) => {
                    assembler.pending[wire.index()] += 1;
                    program.constants.push((assembler.allocate(wire), value));
                }
                Gate::Input(word) => program.inputs.push((assembler.allocate(wire), word)),
                _ => schedule[uses[wire.index()].section].push(wire),
            }
        }
        for (wires, request) in schedule.into_iter().zip(requests) {
            let code = wires.into_iter().map(|wire| assembler.outer_instruction(wire)).collect();
            let outputs = request.wires.iter().map(|&wire| assembler.read(wire)).collect();
            program.sections.push(Section { code, outputs });
        }
        Self { registers: assembler.total, routines: assembler.routines, ..program }
    }
}

/// How often a wire is read, and the last section that can compute it for all its readers.
#[derive(Clone, Copy, Default)]
struct WireUses {
    count: usize,
    section: usize,
}

fn uses(circuit: &Circuit, requests: &[Request]) -> Vec<WireUses> {
    let last_sure = |before: usize| requests[..=before].iter().rposition(|request| !request.optional);
    let note = |uses: &mut WireUses, section: usize| {
        uses.section = if uses.count == 0 || uses.section == section {
            section
        } else {
            last_sure(section.min(uses.section)).expect("the first section always runs")
        };
        uses.count += 1;
    };
    let mut uses = vec![WireUses::default(); circuit.wire_count()];
    for (section, request) in requests.iter().enumerate() {
        request.wires.iter().for_each(|wire| note(&mut uses[wire.index()], section));
    }
    for wire in (0..uses.len()).rev() {
        let WireUses { count, section } = uses[wire];
        if count > 0 {
            circuit.for_each_need(Wire::new(wire), &mut |need| note(&mut uses[need.index()], section));
        }
    }
    uses
}

struct Assembler<'a> {
    circuit: &'a Circuit,
    /// By wire, once it is computed.
    registers: Vec<Option<Register>>,
    /// For each wire outside all bodies, how many reads are still to come.
    pending: Vec<usize>,
    free: Vec<Register>,
    total: usize,
    /// The wires of the bodies that are being assembled, and all the registers that bodies have taken.
    inner: Vec<Wire>,
    frame: Vec<Register>,
    /// The locals and the routine at each depth.
    scopes: HashMap<Depth, (Vec<Register>, usize)>,
    routines: Vec<Routine>,
}

impl<'a> Assembler<'a> {
    fn new(circuit: &'a Circuit, uses: &[WireUses]) -> Self {
        let (registers, pending) = (vec![None; uses.len()], uses.iter().map(|uses| uses.count).collect());
        let (free, inner, frame, scopes, routines) = Default::default();
        Self { circuit, registers, pending, free, total: 0, inner, frame, scopes, routines }
    }

    /// The instruction for a wire that is outside all bodies.
    fn outer_instruction(&mut self, wire: Wire) -> Instruction {
        if let Gate::Apply(operation, operands) = self.circuit.gate(wire) {
            let operands = operands.map(|operand| self.read(operand));
            return Instruction::Apply(operation, operands, self.allocate(wire));
        }
        let result = self.allocate(wire);
        let instruction = self.instruction(wire, result);
        self.free.append(&mut self.frame);
        self.circuit.for_each_need(wire, &mut |need| _ = self.read(need));
        instruction
    }

    /// The instruction for a wire whose needs have been computed.
    fn instruction(&mut self, wire: Wire, result: Register) -> Instruction {
        let (kind, operands) = match self.circuit.gate(wire) {
            Gate::Apply(operation, operands) => {
                return Instruction::Apply(operation, operands.map(|operand| self.register(operand)), result);
            }
            Gate::Compound(kind, id) => (kind, self.circuit.operands(id)),
            Gate::Constant(_) | Gate::Input(_) | Gate::Local(..) => unreachable!("it takes no instruction"),
        };
        let all = |this: &Self, wires: &[Wire]| wires.iter().map(|&wire| this.register(wire)).collect();
        let (inner, frame) = (self.inner.len(), self.frame.len());
        let control = match kind {
            Compound::Gather => {
                Control::Gather { position: self.register(operands[0]), cells: all(self, &operands[1..]) }
            }
            Compound::Loop(fold, depth) => {
                let counter = self.open(depth, 1);
                let (head, body) = (self.section(operands[1]), self.section(operands[2]));
                Control::Loop(Loop { fold, rounds: self.register(operands[0]), counter, head, body })
            }
            Compound::Routine(depth) => {
                let routine = self.routines.len();
                self.open(depth, operands.len() - 1);
                self.routines.push(Routine::default());
                let body = self.section(operands[0]);
                self.routines[routine] = Routine { frame: self.frame[frame..].to_vec(), body };
                Control::Call { routine, arguments: all(self, &operands[1..]) }
            }
            Compound::Recursion(depth) => {
                Control::Call { routine: self.scopes[&depth].1, arguments: all(self, operands) }
            }
        };
        self.inner.drain(inner..).for_each(|wire| self.registers[wire.index()] = None);
        Instruction::Control(Box::new(control), result)
    }

    /// Starts a body with so many locals, and gives the first.
    fn open(&mut self, depth: Depth, locals: usize) -> Register {
        let locals: Vec<Register> = (0..locals).map(|_| self.fresh()).collect();
        self.frame.extend(&locals);
        let first = locals[0];
        self.scopes.insert(depth, (locals, self.routines.len()));
        first
    }

    /// The code in a body that computes `output`.
    fn section(&mut self, output: Wire) -> Section {
        let (mut pending, mut missing, mut code) = (vec![output], BTreeSet::new(), Vec::new());
        while let Some(wire) = pending.pop() {
            if self.registers[wire.index()].is_none() && missing.insert(wire) {
                self.circuit.for_each_need(wire, &mut |need| pending.push(need));
            }
        }
        for wire in missing {
            self.registers[wire.index()] = Some(match self.circuit.gate(wire) {
                Gate::Local(depth, position) => self.scopes[&depth].0[position as usize],
                _ => {
                    let result = self.fresh();
                    self.frame.push(result);
                    code.push(self.instruction(wire, result));
                    result
                }
            });
            self.inner.push(wire);
        }
        Section { code, outputs: vec![self.register(output)] }
    }

    /// Reuses the register that was freed last, which is surely in the cache.
    fn fresh(&mut self) -> Register {
        let register = self.free.pop().unwrap_or(Register::new(self.total));
        self.total = self.total.max(register.index() + 1);
        register
    }

    fn allocate(&mut self, wire: Wire) -> Register {
        let register = self.fresh();
        *self.registers[wire.index()].insert(register)
    }

    fn register(&self, wire: Wire) -> Register {
        self.registers[wire.index()].expect("a wire is computed before it is read")
    }

    fn read(&mut self, wire: Wire) -> Register {
        let register = self.register(wire);
        debug_assert!(self.pending[wire.index()] > 0, "a register is not read after it is freed");
        self.pending[wire.index()] -= 1;
        if self.pending[wire.index()] == 0 {
            self.free.push(register);
        }
        register
    }
}
