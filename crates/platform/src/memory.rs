//! Pages from the operating system.

use std::alloc::{Layout, handle_alloc_error};
use std::mem::ManuallyDrop;
use std::ops::Range;

use memmap2::{MmapMut, MmapRaw};

/// Which size of page a [`Mapping`] asks for.
#[derive(Clone, Copy)]
pub enum Pages {
    /// Only what is touched becomes resident.
    Small,
    /// Far fewer faults and TLB misses, where the system offers them.
    Huge,
}

const LARGEST_PAGE: usize = 64 << 10;

/// Aligned, zeroed memory from the operating system, given back on drop.
pub struct Mapping {
    map: ManuallyDrop<MmapRaw>,
    base: usize,
    /// Rounded up to whole pages.
    bytes: usize,
}

impl Mapping {
    /// Like any Rust allocation, this aborts if the system refuses.
    pub fn new(bytes: usize, align: usize, pages: Pages) -> Mapping {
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

    /// The first address.
    #[inline]
    pub fn base(&self) -> usize {
        self.base
    }

    /// Gives back the last pages of a mapping that is large enough to take long to drop. Returns whether it was.
    pub fn shrink(&mut self) -> bool {
        const PIECE: usize = 16 << 20;
        let is_large = cfg!(unix) && self.bytes > PIECE;
        if is_large {
            self.bytes -= PIECE;
            #[cfg(unix)]
            // SAFETY: these are whole pages, which are no longer counted as part of the mapping.
            unsafe {
                unmap(self.base + self.bytes..self.base + self.bytes + PIECE)
            };
        }
        is_large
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

    /// Lets the system take back the pages that lie wholly inside `addresses`. They stay usable, and hold either
    /// zeros or what they held.
    ///
    /// # Safety
    /// The range must be inside the mapping and hold nothing of value.
    pub unsafe fn discard(&self, addresses: Range<usize>) {
        let start = addresses.start.next_multiple_of(LARGEST_PAGE);
        let bytes = addresses.end.saturating_sub(start) / LARGEST_PAGE * LARGEST_PAGE;
        if bytes > 0 {
            // SAFETY: the caller's promise, and the range covers whole pages only. A refusal costs only memory.
            #[cfg(unix)]
            unsafe {
                let offset = start - self.map.as_ptr().addr();
                _ = self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, offset, bytes);
            }
            // SAFETY: as above.
            #[cfg(windows)]
            unsafe {
                use windows_sys::Win32::System::Memory::{MEM_RESET, PAGE_READWRITE, VirtualAlloc};
                VirtualAlloc(std::ptr::with_exposed_provenance(start), bytes, MEM_RESET, PAGE_READWRITE);
            }
        }
    }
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

/// Whether mappings of these sizes could all exist now. No page of them is touched.
pub fn system_would_grant(sizes: &[usize]) -> bool {
    let wanted = sizes.iter().filter(|&&bytes| bytes > 0);
    wanted.map(|&bytes| MmapMut::map_anon(bytes)).collect::<Result<Vec<_>, _>>().is_ok()
}

/// Moves the pages behind `from` to `to`, and leaves zeroes. Returns whether the system could.
///
/// # Safety
/// Both ranges must be whole pages of a [`Mapping`], apart from each other.
pub unsafe fn move_pages(from: *mut u8, to: *mut u8, bytes: usize) -> bool {
    #[cfg(target_os = "linux")]
    {
        /// The C libraries do not all name it.
        const DONTUNMAP: libc::c_int = 4;
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED | DONTUNMAP;
        // SAFETY: the caller's promise.
        unsafe { libc::mremap(from.cast(), bytes, bytes, flags, to) != libc::MAP_FAILED }
    }
    #[cfg(not(target_os = "linux"))]
    {
        _ = (from, to, bytes);
        false
    }
}
