//! Advice to the kernel and the processor about large arrays.

/// The size of one huge page.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// Asks for huge pages behind the whole capacity of `vector`, if that is large.
///
/// Touching a large array for the first time is otherwise dominated by page faults. Call this after
/// allocating and before writing. It changes no contents, and does nothing except on Linux.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub(crate) fn prefer_huge_pages<T>(vector: &Vec<T>) {
    #[cfg(target_os = "linux")]
    if let bytes @ HUGE_PAGE.. = vector.capacity() * size_of::<T>() {
        // Rounding outwards keeps the allocator's mapping in one piece, so it can still grow without a copy.
        let margin = vector.as_ptr().addr() % page_size();
        let start = vector.as_ptr().cast_mut().wrapping_byte_sub(margin);
        // SAFETY: this advice changes neither the contents nor the validity of any memory.
        unsafe { libc::madvise(start.cast(), margin + bytes, libc::MADV_HUGEPAGE) };
    }
}

/// The size of an ordinary page.
pub(crate) fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Hints that the element at `index`, which need not exist, will soon be read.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch<T>(slice: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it faults on no address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(slice.as_ptr().wrapping_add(index).cast());
    }
}
