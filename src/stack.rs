//! Recursion on the depth of a formula, whatever stack the caller's thread has.

/// Runs `work`, on a fresh stack if the present one is nearly full.
#[inline]
pub(crate) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    const RED_ZONE: usize = 512 << 10;
    const NEW_STACK: usize = 8 << 20;
    stacker::maybe_grow(RED_ZONE, NEW_STACK, work)
}
