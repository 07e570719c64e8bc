//! Asks for memory ahead of its use.

/// Starts loading a value into the cache, and does nothing else.
///
/// A crowd is stored in the order of spawning but steered in the order of the map, so once it
/// outgrows the caches each agent misses them several times a tick.
#[inline(always)]
pub(crate) fn prefetch<T>(value: Option<&T>) {
    let Some(start) = value.map(|value| std::ptr::from_ref(value).cast::<i8>()) else { return };
    let last = (size_of::<T>() > align_of::<T>()).then(|| size_of::<T>() - 1);
    (0..size_of::<T>()).step_by(64).chain(last).for_each(|offset| prefetch_line(start.wrapping_add(offset)));
}

#[cfg(target_arch = "x86_64")]
#[expect(unsafe_code, reason = "takes a quarter off the tick of a million agents, and has no safe form")]
#[inline(always)]
fn prefetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: Every x86-64 processor has SSE, and a prefetch neither faults nor changes anything.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
fn prefetch_line(_: *const i8) {}
