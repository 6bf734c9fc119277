//! The deterministic part of LNT: values, functions, and a thread's instructions up to its next choice or action.

mod comparisons;
mod domains;
mod drafts;
mod encoding;
mod expressions;
mod lists;
mod matching;
mod numbers;
mod print;
mod terms;

use std::sync::OnceLock;

use super::MAX_STEPS;
use super::program::{Command, Expression, FrameSlot, GateNumber, INTERNAL, LntProgram, PointId, RoutineId};
use super::table::{RecentWords, WordTable};
use crate::base::source::Span;
use crate::base::stack::with_room;
use crate::data::syntax::SourceMessage;
use crate::data::{EvalErrorKind, MAX_CALL_DEPTH, Value};
use drafts::Draft;

pub(super) use domains::Tuples;
pub(super) use print::rounded;

/// A run-time error. It is boxed so that a result fits in registers.
pub(super) type RunError = Box<SourceMessage>;
pub(super) type Result<T> = std::result::Result<T, RunError>;

/// A run is compared with its past once in so many instructions.
const CHECK_INTERVAL: u32 = 64;

/// What all threads of the checker share of a model's values.
pub(super) struct Heap {
    terms: WordTable,
    /// Each maps the gates of a thread to those of its parent.
    renamings: WordTable,
    /// For each type, its values.
    domains: Vec<OnceLock<Vec<u64>>>,
    /// For each function without parameters, its result.
    constants: Vec<OnceLock<u64>>,
    /// For each type, whether its words are the same in every process.
    plain: Vec<bool>,
}

/// Where a thread is. Its frame is on top of the interpreter's stack.
#[derive(Clone, Copy)]
pub(super) struct Thread {
    pub point: PointId,
    /// In the [`Heap`].
    pub renaming: u32,
    pub base: usize,
}

/// What an interpreter keeps from one state to the next.
#[derive(Default)]
pub(super) struct InterpreterMemory {
    pub stack: Vec<u64>,
    terms: RecentWords,
    /// For each point that calls a process, the renamings before and after its latest call.
    renamings: Vec<Option<[u32; 2]>>,
}

pub(super) struct Interpreter<'a> {
    pub program: &'a LntProgram,
    heap: &'a Heap,
    pub memory: InterpreterMemory,
    depth: usize,
    /// How many more instructions may run.
    fuel: u32,
}

/// Brent's detection of cycles, on every [`CHECK_INTERVAL`]th configuration of a run.
#[derive(Default)]
struct CycleDetector {
    checks: u32,
    /// As they were when `checks` was last a power of two.
    saved: Option<(PointId, u32, Vec<u64>)>,
}

impl CycleDetector {
    #[cold]
    fn has_met(&mut self, thread: Thread, frame: &[u64]) -> bool {
        let is_same =
            |saved: &(_, _, Vec<_>)| (saved.0, saved.1, &*saved.2) == (thread.point, thread.renaming, frame);
        let has_met = self.saved.as_ref().is_some_and(is_same);
        self.checks += 1;
        if self.checks.is_power_of_two() {
            self.saved = Some((thread.point, thread.renaming, frame.to_vec()));
        }
        has_met
    }
}

impl Heap {
    pub fn new(program: &LntProgram) -> Self {
        // The number 0 also stands for a string that is not set, and for the renaming of a thread that has stopped.
        let renamings = WordTable::default();
        renamings.intern(&[]);
        program.strings.intern(&Value::string(""));
        Self {
            terms: WordTable::default(),
            renamings,
            plain: encoding::plain_types(&program.types),
            domains: vec![OnceLock::new(); program.types.0.len()],
            constants: vec![OnceLock::new(); program.routines.len()],
        }
    }

    /// The renaming that shows the first `gates` as they are, and hides any others.
    pub fn identity(&self, gates: usize) -> u32 {
        self.renamings.intern(&(0..gates as u64).collect::<Vec<_>>())
    }

    #[inline]
    pub fn rename(&self, renaming: u32, gate: GateNumber) -> GateNumber {
        self.renamings.get(renaming).get(gate as usize).map_or(INTERNAL, |&outer| outer as GateNumber)
    }
}

#[cold]
pub(super) fn error(span: Span, title: impl AsRef<str>) -> RunError {
    Box::new(SourceMessage::new(span, title))
}

impl<'a> Interpreter<'a> {
    #[inline]
    pub fn new(program: &'a LntProgram, heap: &'a Heap, mut memory: InterpreterMemory) -> Self {
        memory.stack.clear();
        Self { program, heap, memory, depth: 0, fuel: MAX_STEPS }
    }

    /// Starts the count towards [`MAX_STEPS`] anew.
    #[inline]
    pub fn refuel(&mut self) {
        self.fuel = MAX_STEPS;
    }

    #[inline]
    pub fn spend(&mut self, steps: u32, span: Span) -> Result<()> {
        self.fuel = self.fuel.checked_sub(steps).ok_or_else(|| {
            let title = format!("this runs for more than {MAX_STEPS} instructions without an action");
            Box::new(SourceMessage::new(span, title).help("a loop or a recursion may never end"))
        })?;
        Ok(())
    }

    /// A thread at `point`, with a new frame.
    #[inline]
    pub fn spawn(&mut self, point: PointId, renaming: u32) -> Thread {
        let (base, routine) = (self.memory.stack.len(), self.program[point].routine);
        self.memory.stack.resize(base + self.program[routine].variables.len(), 0);
        Thread { point, renaming, base }
    }

    /// A thread at `point` of the same process, with a copy of the frame.
    #[inline]
    pub fn copy(&mut self, thread: Thread, point: PointId) -> Thread {
        let (base, routine) = (self.memory.stack.len(), self.program[point].routine);
        self.memory
            .stack
            .extend_from_within(thread.base..thread.base + self.program[routine].variables.len());
        Thread { point, base, ..thread }
    }

    /// Frees the frame of `thread`, and all above it.
    #[inline]
    pub fn discard(&mut self, thread: Thread) {
        self.memory.stack.truncate(thread.base);
    }

    /// Runs `thread` up to an instruction that is not deterministic. Returns `false` if it never gets to one.
    #[inline(always)]
    pub fn advance(&mut self, thread: &mut Thread) -> Result<bool> {
        if self.program[thread.point].instruction.is_deterministic() {
            self.execute(thread)
        } else {
            Ok(true)
        }
    }

    fn execute(&mut self, thread: &mut Thread) -> Result<bool> {
        let (program, base, mut cycles) = (self.program, thread.base, CycleDetector::default());
        let mut draft: Option<Draft> = None;
        loop {
            for _ in 0..CHECK_INTERVAL {
                let point = &program[thread.point];
                if let Some(finished) = draft.take_if(|draft| !draft.survives(&point.instruction)) {
                    self.seal_draft(finished, base);
                }
                thread.point = match &point.instruction {
                    Command::Jump(next) | Command::Declare(_, next) => *next,
                    Command::Assign(slot, value, next) => {
                        self.assign(*slot, value, base, &mut draft)?;
                        *next
                    }
                    Command::Test(condition, yes, no) => {
                        *if self.value(condition, base)? == 0 { no } else { yes }
                    }
                    Command::Match(subjects, reception, yes, no) => {
                        *if self.matches(subjects, reception, base)? { yes } else { no }
                    }
                    Command::Procedure { routine, arguments, results, next } => {
                        let frame = self.push_values(arguments, base)?;
                        for (slot, given) in results.iter().zip(self.run(*routine, frame, point.span)?) {
                            self.memory.stack[base + slot] = self.memory.stack[frame + given];
                        }
                        self.memory.stack.truncate(frame);
                        *next
                    }
                    Command::Continue { process, gates, arguments } => {
                        let first = self.push_values(arguments, base)?;
                        let stack = &mut self.memory.stack[base..];
                        (0..arguments.len()).for_each(|slot| stack[slot] = stack[first - base + slot]);
                        self.memory.stack.resize(base + program[*process].variables.len(), 0);
                        thread.renaming = self.renaming_after(*thread, gates);
                        program[*process].entry()
                    }
                    Command::Fail(title) => return Err(error(point.span, title)),
                    _ => return Ok(true),
                };
            }
            self.spend(CHECK_INTERVAL, program[thread.point].span)?;
            if cycles.has_met(*thread, &self.memory.stack[base..]) {
                return Ok(false);
            }
        }
    }

    #[inline]
    fn renaming_after(&mut self, thread: Thread, gates: &[GateNumber]) -> u32 {
        match self.memory.renamings.get(thread.point.index()) {
            Some(&Some([before, after])) if before == thread.renaming => after,
            _ => self.add_renaming(thread, gates),
        }
    }

    fn add_renaming(&mut self, thread: Thread, gates: &[GateNumber]) -> u32 {
        let outer: Vec<_> =
            gates.iter().map(|&gate| self.heap.rename(thread.renaming, gate).into()).collect();
        let after = self.heap.renamings.intern(&outer);
        self.memory.renamings.resize(self.program.points.len(), None);
        self.memory.renamings[thread.point.index()] = Some([thread.renaming, after]);
        after
    }

    /// Returns where the values start on the stack.
    #[inline]
    fn push_values(&mut self, values: &[Expression], base: usize) -> Result<usize> {
        let first = self.memory.stack.len();
        for value in values {
            let word = self.value(value, base)?;
            self.memory.stack.push(word);
        }
        Ok(first)
    }

    /// Runs a function whose arguments start at `base`. Returns the slots of its frame that hold its results.
    fn run(&mut self, routine: RoutineId, base: usize, span: Span) -> Result<&'a [FrameSlot]> {
        let (program, function) = (self.program, &self.program[routine]);
        if self.depth == MAX_CALL_DEPTH {
            return Err(error(span, EvalErrorKind::TooDeep.to_string()));
        }
        self.spend(4, span)?;
        self.memory.stack.resize(base + function.variables.len(), 0);
        let mut thread = Thread { point: function.entry(), renaming: 0, base };
        self.depth += 1;
        let outcome = with_room(|| self.advance(&mut thread));
        self.depth -= 1;
        match (outcome?, &program[thread.point].instruction) {
            (true, Command::End { results, .. }) => Ok(results),
            _ => Err(error(span, format!("this call of `{}` never returns", function.name))),
        }
    }

    /// The result of a function whose arguments start at `base`, which it takes off the stack.
    #[inline]
    fn result(&mut self, routine: RoutineId, base: usize, span: Span) -> Result<u64> {
        let slot = self.run(routine, base, span)?[0];
        let result = self.memory.stack[base + slot];
        self.memory.stack.truncate(base);
        Ok(result)
    }

    /// Whether a function with a boolean result holds of `arguments`.
    fn holds(&mut self, routine: RoutineId, arguments: &[u64], span: Span) -> Result<bool> {
        let base = self.memory.stack.len();
        self.memory.stack.extend(arguments);
        Ok(self.result(routine, base, span)? != 0)
    }
}
