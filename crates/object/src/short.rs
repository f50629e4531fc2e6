//! Copying and comparing runs that are nearly always short, where a call of the C library costs more than the work.

use std::cmp::Ordering;

use crate::Value;

/// Handles any length from `N` to twice that, with two moves that may overlap.
#[inline(always)]
fn copy_ends<const N: usize>(to: &mut [u8], from: &[u8]) {
    let last = from.len() - N;
    to[..N].copy_from_slice(&from[..N]);
    to[last..last + N].copy_from_slice(&from[last..]);
}

/// Both must be equally long.
#[inline(always)]
pub(crate) fn copy_bytes(to: &mut [u8], from: &[u8]) {
    assert!(to.len() == from.len());
    match from.len() {
        len @ 1..4 => (to[0], to[len / 2], to[len - 1]) = (from[0], from[len / 2], from[len - 1]),
        4..8 => copy_ends::<4>(to, from),
        8..16 => copy_ends::<8>(to, from),
        16..=32 => copy_ends::<16>(to, from),
        33.. => to.copy_from_slice(from),
        0 => {}
    }
}

/// Words are moved one by one, since a wider read of words that were only just written has to wait for them.
///
/// # Safety
/// `to` must have room for the values, apart from them.
#[inline(always)]
pub(crate) unsafe fn copy_values(to: *mut Value, from: &[Value]) {
    const FEW: usize = 12;
    // SAFETY: the caller's promise.
    unsafe {
        if from.len() > FEW {
            return to.copy_from_nonoverlapping(from.as_ptr(), from.len());
        }
        from.iter().enumerate().for_each(|(index, &value)| to.add(index).write_volatile(value));
    }
}

#[inline(always)]
fn same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
    (a.first_chunk::<N>() == b.first_chunk()) & (a.last_chunk::<N>() == b.last_chunk())
}

#[inline(always)]
pub(crate) fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            len @ 1..4 => (a[0], a[len / 2], a[len - 1]) == (b[0], b[len / 2], b[len - 1]),
            4..8 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            17.. => a == b,
            0 => true,
        }
}

#[inline(always)]
pub(crate) fn order_bytes(a: &[u8], b: &[u8]) -> Ordering {
    match a.first_chunk().zip(b.first_chunk()) {
        Some((&x, &y)) => u64::from_be_bytes(x).cmp(&u64::from_be_bytes(y)).then_with(|| a.cmp(b)),
        None => a.iter().cmp(b),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_every_length_counts() {
        for len in 0..40 {
            let (text, mut copy) = (Vec::from_iter(1..=len), vec![0; len.into()]);
            copy_bytes(&mut copy, &text);
            assert!(copy == text && same_bytes(&copy, &text) && order_bytes(&copy, &text).is_eq());
            for index in 0..text.len() {
                copy[index] += 1;
                assert!(!same_bytes(&copy, &text) && order_bytes(&text, &copy).is_lt());
                assert!(!same_bytes(&text[..index], &text) && order_bytes(&text[..index], &text).is_lt());
                copy[index] -= 1;
            }
        }
    }
}
