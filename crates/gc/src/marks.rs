//! Mark bits, kept beside the cells so that sweeping never touches a cell.
//!
//! Every cell starts inside the first [`CHUNK_BYTES`] of a mapping with that alignment, and the mapping starts with
//! one bit for each 8 of those bytes. So arithmetic on an address finds its mark, whatever the size of the cell.
//! The bitmap is contiguous: bitmaps at the head of each aligned block would compete for the same few cache sets.
//!
//! No cell is smaller than 16 bytes, so each has a second bit. While a full collection runs, that keeps the cell's
//! former mark, which is what tells a cell that has not been reached yet from one that died long ago.

use std::ptr;

pub(crate) const CHUNK_BYTES: usize = 2 << 20;
pub(crate) const BYTES_PER_BIT: usize = 8;
pub(crate) const BYTES_PER_WORD: usize = BYTES_PER_BIT * u64::BITS as usize;
pub(crate) const BITMAP_BYTES: usize = CHUNK_BYTES / BYTES_PER_BIT / 8;

#[inline(always)]
fn word_for(address: usize) -> *mut u64 {
    let offset = address % CHUNK_BYTES;
    ptr::with_exposed_provenance_mut(address - offset + offset / BYTES_PER_WORD * size_of::<u64>())
}

#[inline(always)]
fn bit_for(address: usize) -> usize {
    address % BYTES_PER_WORD / BYTES_PER_BIT
}

/// # Safety
/// `address` must be covered by the bitmap of a live heap, as must those given to the functions below.
#[inline(always)]
pub(crate) unsafe fn is_set(address: usize) -> bool {
    // SAFETY: the caller's promise.
    unsafe { *word_for(address) & (1 << bit_for(address)) != 0 }
}

/// Returns whether the mark is new.
///
/// # Safety
/// As for [`is_set`].
#[inline(always)]
pub(crate) unsafe fn set(address: usize) -> bool {
    // SAFETY: the caller's promise.
    let word = unsafe { &mut *word_for(address) };
    let bit = 1 << bit_for(address);
    if *word & bit != 0 {
        return false;
    }
    *word |= bit;
    true
}

/// The first marked address from `start` on, or `end` if there is none before it.
///
/// # Safety
/// As for [`is_set`].
#[inline]
pub(crate) unsafe fn next_set(mut start: usize, end: usize) -> usize {
    while start < end {
        // SAFETY: the caller's promise.
        let ahead = unsafe { *word_for(start) } >> bit_for(start);
        if ahead != 0 {
            return end.min(start + ahead.trailing_zeros() as usize * BYTES_PER_BIT);
        }
        start += BYTES_PER_WORD - start % BYTES_PER_WORD;
    }
    end
}

/// Counts the marks of the `bytes` from `start`, both multiples of 512.
///
/// # Safety
/// As for [`is_set`].
#[inline]
pub(crate) unsafe fn count(start: usize, bytes: usize) -> usize {
    // SAFETY: the caller's promise.
    let words = unsafe { std::slice::from_raw_parts(word_for(start), bytes / BYTES_PER_WORD) };
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// Whether the cell at `start` was marked when the running full collection began.
///
/// # Safety
/// As for [`is_set`].
#[inline]
pub(crate) unsafe fn was_set(start: usize) -> bool {
    // SAFETY: the caller's promise.
    unsafe { is_set(start + BYTES_PER_BIT) }
}

/// Turns the marks of the `bytes` from `start`, both multiples of 512, into former marks.
///
/// # Safety
/// As for [`is_set`].
pub(crate) unsafe fn retire(start: usize, bytes: usize) {
    // SAFETY: the caller's promise.
    let words = unsafe { std::slice::from_raw_parts_mut(word_for(start), bytes / BYTES_PER_WORD) };
    let mut carry = 0;
    for word in words {
        (*word, carry) = (*word << 1 | carry, *word >> (u64::BITS - 1));
    }
}

/// Clears the bits from `start` on, a multiple of 512, that are not set in `kept`.
///
/// # Safety
/// As for [`is_set`].
#[inline]
pub(crate) unsafe fn mask(start: usize, kept: &[u64]) {
    // SAFETY: the caller's promise.
    let words = unsafe { std::slice::from_raw_parts_mut(word_for(start), kept.len()) };
    words.iter_mut().zip(kept).for_each(|(word, kept)| *word &= kept);
}
