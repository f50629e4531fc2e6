//! Everything that depends on the operating system or the processor.

use std::alloc::{Layout, handle_alloc_error};
use std::arch::asm;
use std::mem::ManuallyDrop;
use std::ops::Range;

use memmap2::{MmapMut, MmapRaw};

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
compile_error!("surmise-gc can scan registers only on x86-64 and AArch64");

#[derive(Clone, Copy)]
pub(crate) enum Pages {
    /// Only what is touched becomes resident.
    Small,
    /// Far fewer faults and TLB misses, where the system offers them.
    Huge,
}

const LARGEST_PAGE: usize = 64 << 10;

/// Aligned, zeroed memory from the operating system, given back on drop.
pub(crate) struct Mapping {
    map: ManuallyDrop<MmapRaw>,
    base: usize,
    /// Rounded up to whole pages.
    #[cfg_attr(not(unix), expect(dead_code, reason = "there the padding stays mapped"))]
    bytes: usize,
}

impl Mapping {
    /// Like any Rust allocation, this aborts if the system refuses.
    pub(crate) fn new(bytes: usize, align: usize, pages: Pages) -> Mapping {
        let bytes = bytes.checked_next_multiple_of(LARGEST_PAGE).unwrap_or(usize::MAX);
        let Ok(map) = MmapMut::map_anon(bytes.saturating_add(align)).map(MmapRaw::from) else {
            handle_alloc_error(Layout::from_size_align(bytes, align).unwrap_or(Layout::new::<u8>()))
        };
        let start = map.as_mut_ptr().expose_provenance();
        let base = start.next_multiple_of(align);
        // The padding would double the address space that the heap takes, which a host may have capped.
        #[cfg(unix)]
        for padding in [start..base, base + bytes..start + bytes + align] {
            // SAFETY: these are whole pages of the new mapping, and nothing uses them.
            unsafe { unmap(padding) };
        }
        let mapping = Mapping { map: ManuallyDrop::new(map), base, bytes };
        mapping.prefer(pages, bytes);
        mapping
    }

    pub(crate) fn base(&self) -> usize {
        self.base
    }

    #[cfg(target_os = "linux")]
    fn prefer(&self, pages: Pages, bytes: usize) {
        let advice = match pages {
            Pages::Small => memmap2::Advice::NoHugePage,
            Pages::Huge => memmap2::Advice::HugePage,
        };
        // Refused advice costs only speed.
        let _ = self.map.advise_range(advice, self.base - self.map.as_ptr().addr(), bytes);
    }

    #[cfg(not(target_os = "linux"))]
    fn prefer(&self, _: Pages, _: usize) {}

    /// Lets the system take back the pages that lie wholly inside `addresses`. They stay usable.
    ///
    /// # Safety
    /// The range must be inside the mapping and hold nothing of value.
    #[cfg(unix)]
    pub(crate) unsafe fn discard(&self, addresses: Range<usize>) {
        let start = addresses.start.next_multiple_of(LARGEST_PAGE);
        let bytes = addresses.end.saturating_sub(start) / LARGEST_PAGE * LARGEST_PAGE;
        if bytes > 0 {
            let offset = start - self.map.as_ptr().addr();
            // SAFETY: the caller's promise, and the range covers whole pages only.
            let _ = unsafe { self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, offset, bytes) };
        }
    }

    #[cfg(not(unix))]
    pub(crate) unsafe fn discard(&self, _: Range<usize>) {}
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is what is left of the mapping, and it is not used again.
        unsafe {
            #[cfg(unix)]
            unmap(self.base..self.base + self.bytes);
            #[cfg(not(unix))]
            ManuallyDrop::drop(&mut self.map);
        }
    }
}

/// # Safety
/// The range must be whole pages that the caller owns and will not use again.
#[cfg(unix)]
unsafe fn unmap(addresses: Range<usize>) {
    if !addresses.is_empty() {
        // SAFETY: the caller's promise.
        unsafe { libc::munmap(std::ptr::with_exposed_provenance_mut(addresses.start), addresses.len()) };
    }
}

/// Calls `scan` with the callee-saved registers, then with the stack from this frame up to `stack_base`.
///
/// A register that this function uses itself has been pushed by its prologue, so one of the two holds it.
#[inline(never)]
pub(crate) fn with_native_roots(stack_base: *const u8, scan: &mut dyn FnMut(Range<*const usize>)) {
    let mut registers = [0_usize; 20];
    let stack_top: *const usize;
    // SAFETY: writes only inside `registers`. The clobber makes the prologue push the extra registers that Windows
    // preserves.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        asm!(
            "mov [rax], rbx",
            "mov [rax + 8], rbp",
            "mov [rax + 16], r12",
            "mov [rax + 24], r13",
            "mov [rax + 32], r14",
            "mov [rax + 40], r15",
            "mov rax, rsp",
            inout("rax") registers.as_mut_ptr() => stack_top,
            clobber_abi("sysv64"),
        );
    }
    // SAFETY: writes only inside `registers`.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        asm!(
            "stp x19, x20, [x0]",
            "stp x21, x22, [x0, #16]",
            "stp x23, x24, [x0, #32]",
            "stp x25, x26, [x0, #48]",
            "stp x27, x28, [x0, #64]",
            "stp x29, x30, [x0, #80]",
            "stp d8, d9, [x0, #96]",
            "stp d10, d11, [x0, #112]",
            "stp d12, d13, [x0, #128]",
            "stp d14, d15, [x0, #144]",
            "mov x0, sp",
            inout("x0") registers.as_mut_ptr() => stack_top,
        );
    }
    scan(registers.as_ptr_range());
    scan(stack_top..stack_base.cast());
    // Keeps the call above from becoming a tail call, which would pop the frame being scanned.
    std::hint::black_box(&registers);
}

/// Starts to load the line at `address` into the cache.
#[inline(always)]
pub(crate) fn prefetch(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
