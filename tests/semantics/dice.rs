//! Random choices that are read from a tape, so that a case can be shrunk by editing the tape.

/// Reads a tape, and zeros after its end. Callers put the simplest choice first.
pub struct Dice<'a>(std::slice::Iter<'a, u8>);

impl<'a> Dice<'a> {
    pub fn new(tape: &'a [u8]) -> Self {
        Self(tape.iter())
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.next().map_or(0, |&byte| (usize::from(byte) * limit) >> 8)
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }
}
