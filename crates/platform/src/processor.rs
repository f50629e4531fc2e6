//! Hints to the processor, and what generated code must know about it.

/// Whether the optimizer generates code for this target. Everywhere else, scripts are interpreted.
pub const HAS_JIT: bool = cfg!(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_pointer_width = "64"));

/// Whether Cranelift can test for "unordered, or less" and its kin, which are the opposites of the float comparisons.
pub const HAS_UNORDERED_COMPARISONS: bool = cfg!(target_arch = "x86_64");

/// Whether a frame larger than a page must touch its pages in order, because only that makes the stack grow.
pub const NEEDS_STACK_PROBES: bool = cfg!(windows);

/// The least memory that a piece of machine code takes.
pub const CODE_PAGE: usize =
    if cfg!(all(target_vendor = "apple", target_arch = "aarch64")) { 16 << 10 } else { 4 << 10 };

/// Starts to load the line at `address` into the cache.
#[inline(always)]
pub fn prefetch(address: *const i8) {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: a prefetch never faults.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::without_provenance(address.addr())) }
        }
        target_arch = "aarch64" => {
            // SAFETY: a prefetch never faults.
            unsafe { std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address.addr(), options(nomem, nostack, preserves_flags)) }
        }
        _ => {
            _ = address;
        }
    }
}

/// Keeps the compiler from turning the branch that holds this into a conditional move.
#[inline(always)]
pub fn keep_branch() {
    // SAFETY: there is no instruction.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}
