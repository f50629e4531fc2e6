//! Finding one text in another, in linear time.
//!
//! The needle is brought into the haystack's form and both are searched as bytes.

use memchr::memmem;
use smallvec::SmallVec;
use surmise_runtime::*;

use super::units::Unit;

type Recoded = SmallVec<[u8; 64]>;

fn bytes(units: Units<'_>) -> &[u8] {
    match units {
        Units::Latin1(bytes) => bytes,
        // SAFETY: the same memory, and bytes have neither alignment nor invalid values.
        Units::Utf16(wide) => unsafe { std::slice::from_raw_parts(wide.as_ptr().cast(), size_of_val(wide)) },
    }
}

/// The needle's bytes as `haystack` would hold them, if it could.
#[inline(always)]
fn recode<'a>(haystack: Units<'_>, needle: Units<'a>, buffer: &'a mut Recoded) -> Option<&'a [u8]> {
    match (haystack, needle) {
        _ if needle.len() > haystack.len() => return None,
        (Units::Latin1(_), Units::Latin1(_)) | (Units::Utf16(_), Units::Utf16(_)) => return Some(bytes(needle)),
        (Units::Latin1(_), Units::Utf16(wide)) => {
            needle.fits_latin1().then(|| buffer.extend(wide.iter().map(|&unit| unit as u8)))?
        }
        (Units::Utf16(_), Units::Latin1(narrow)) => {
            narrow.iter().flat_map(|&unit| u16::from(unit).to_ne_bytes()).for_each(|byte| buffer.push(byte))
        }
    }
    Some(buffer)
}

#[inline]
fn find_bytes(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    // Most searches end at one of the first few candidates, sooner than a real searcher can be set up.
    const CANDIDATES: usize = 4;
    const SHORT: usize = 8;
    let Some((&first, rest)) = needle.split_first() else { return Some(0) };
    let mut from = 0;
    for _ in 0..CANDIDATES {
        let next = &haystack[from..];
        let is_short = next.len() < SHORT;
        from += 1 + if is_short { next.iter().position(|&byte| byte == first) } else { memchr::memchr(first, next) }?;
        if rest.is_empty() || haystack.get(from..from + rest.len()).map(Units::Latin1) == Some(Units::Latin1(rest)) {
            return Some(from - 1);
        }
    }
    memmem::find(&haystack[from..], needle).map(|offset| from + offset)
}

/// Knuth-Morris-Pratt, for the rare wide text whose bytes match out of step with its units. Gives how many units
/// were read up to the end of the first match.
#[cold]
fn scan(mut haystack: impl Iterator<Item = u16>, needle: Vec<u16>) -> Option<usize> {
    let step = |borders: &[u32], mut matched: usize, unit: u16| {
        while matched > 0 && needle[matched] != unit {
            matched = borders[matched - 1] as usize;
        }
        matched + usize::from(needle[matched] == unit)
    };
    let mut borders = vec![0; needle.len()];
    for index in 1..needle.len() {
        borders[index] = step(&borders, borders[index - 1] as usize, needle[index]) as u32;
    }
    let mut matched = 0;
    let last = haystack.position(|unit| {
        matched = step(&borders, matched, unit);
        matched == needle.len()
    });
    last.map(|last| last + 1)
}

/// The first occurrence that starts at or after `from`.
#[inline(always)]
pub(crate) fn find(haystack: Units<'_>, needle: Units<'_>, from: usize) -> Option<usize> {
    match (haystack, needle) {
        (Units::Latin1(haystack), Units::Latin1(needle)) => Some(from + find_bytes(haystack.get(from..)?, needle)?),
        (Units::Utf16(_), _) | (_, Units::Utf16(_)) => {
            with_units!(haystack, |haystack| with_units!(needle, |needle| find_recoded(haystack, needle, from)))
        }
    }
}

fn find_recoded(haystack: &[impl Unit], needle: &[impl Unit], from: usize) -> Option<usize> {
    let (haystack, needle) = (Unit::units(haystack), Unit::units(needle));
    let rest = (from <= haystack.len()).then(|| haystack.slice(from..haystack.len()))?;
    let offset = find_bytes(bytes(rest), recode(rest, needle, &mut Recoded::new())?)?;
    Some(
        from + match rest {
            Units::Latin1(_) => offset,
            Units::Utf16(_) if offset % 2 == 0 => offset / 2,
            Units::Utf16(_) => scan(rest.iter(), needle.iter().collect())? - needle.len(),
        },
    )
}

/// The last occurrence that starts at or before `from`.
pub(crate) fn find_last(haystack: Units<'_>, needle: Units<'_>, from: usize) -> Option<usize> {
    let front = haystack.slice(0..haystack.len().min(from + needle.len()));
    let offset = match *recode(front, needle, &mut Recoded::new())? {
        [byte] => memchr::memrchr(byte, bytes(front))?,
        ref several => memmem::rfind(bytes(front), several)?,
    };
    Some(match front {
        Units::Latin1(_) => offset,
        Units::Utf16(_) if offset % 2 == 0 => offset / 2,
        Units::Utf16(_) => front.len() - scan(front.iter().rev(), needle.iter().rev().collect())?,
    })
}
