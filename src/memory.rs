//! Advice to the kernel about large arrays.

/// Asks for huge pages behind the whole capacity of `vector`, if that is large.
///
/// Touching a large array for the first time is otherwise dominated by page faults. Call this after
/// allocating and before writing. It changes no contents, and does nothing except on Linux.
pub(crate) fn prefer_huge_pages<T>(vector: &Vec<T>) {
    const WORTHWHILE_BYTES: usize = 2 << 20;
    let bytes = vector.capacity() * size_of::<T>();
    if bytes >= WORTHWHILE_BYTES {
        advise(vector.as_ptr().cast(), bytes);
    }
}

#[cfg(target_os = "linux")]
fn advise(start: *const u8, bytes: usize) {
    // Rounding outwards keeps the allocator's mapping in one piece, so it can still grow without a copy.
    let margin = start.addr() % page_size();
    // SAFETY: this advice changes neither the contents nor the validity of any memory.
    unsafe {
        libc::madvise(start.wrapping_sub(margin).cast_mut().cast(), margin + bytes, libc::MADV_HUGEPAGE)
    };
}

#[cfg(not(target_os = "linux"))]
fn advise(_start: *const u8, _bytes: usize) {}

/// The size of an ordinary page.
#[cfg(unix)]
pub(crate) fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}
