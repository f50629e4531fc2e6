//! Finding one text in another, in linear time.
//!
//! The needle is brought into the haystack's form and both are searched as bytes, a stretch at a time.

use std::hash::{BuildHasher, RandomState};

use memchr::memmem;
use smallvec::SmallVec;
use surmise_runtime::*;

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

/// How many places one call of the library tries. It cannot be interrupted, so no needle that it gets is longer.
const STRETCH: usize = 1 << 19;

/// Rabin-Karp, for a vast needle and for the rare wide text whose bytes match out of step with its units.
#[cold]
fn roll(watch: &Watch, haystack: Units<'_>, needle: Units<'_>, end: End) -> Result<Option<usize>, Abandoned> {
    const PRIME: u64 = (1 << 61) - 1;
    let times = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        ((product as u64 & PRIME) + (product >> 61) as u64) % PRIME
    };
    let base = RandomState::new().hash_one(()) % PRIME;
    let nth = |units: Units<'_>, n: usize| {
        u64::from(units.get(if end == End::First { n } else { units.len() - 1 - n }).unwrap_or_default())
    };
    let (mut wanted, mut seen, mut weight) = (0, 0, 1);
    for read in 0..haystack.len() {
        watch.check_at(read)?;
        seen = times(seen, base) + nth(haystack, read);
        match read.checked_sub(needle.len()) {
            None => (wanted, weight) = ((times(wanted, base) + nth(needle, read)) % PRIME, times(weight, base)),
            Some(left) => seen += PRIME - times(weight, nth(haystack, left)),
        }
        seen %= PRIME;
        if seen == wanted && read + 1 >= needle.len() {
            let start = if end == End::First { read + 1 - needle.len() } else { haystack.len() - 1 - read };
            if watch.same_text(haystack.slice(start..start + needle.len()), needle)? {
                return Ok(Some(start));
            }
        }
    }
    Ok(None)
}

/// The first occurrence that starts at or after `from`.
#[inline(always)]
pub(crate) fn find(vm: &mut Vm, haystack: Units<'_>, needle: Units<'_>, from: usize) -> JsResult<Option<usize>> {
    let offset = match (haystack, needle) {
        _ if from > haystack.len() => None,
        (Units::Latin1(haystack), Units::Latin1(needle)) if haystack.len() <= STRETCH => {
            find_bytes(&haystack[from..], needle)
        }
        _ => vm.pass(|watch| search(watch, haystack.slice(from..haystack.len()), needle, End::First))?,
    };
    Ok(offset.map(|offset| from + offset))
}

/// The last occurrence that starts at or before `from`.
pub(crate) fn find_last(vm: &mut Vm, haystack: Units<'_>, needle: Units<'_>, from: usize) -> JsResult<Option<usize>> {
    vm.pass(|watch| search(watch, haystack.slice(0..haystack.len().min(from + needle.len())), needle, End::Last))
}

fn search(watch: &Watch, haystack: Units<'_>, needle: Units<'_>, end: End) -> Result<Option<usize>, Abandoned> {
    if (STRETCH..=haystack.len()).contains(&needle.len()) {
        return roll(watch, haystack, needle, end);
    }
    let mut buffer = Recoded::new();
    let Some(wanted) = recode(haystack, needle, &mut buffer) else { return Ok(None) };
    let mut starts = 0..haystack.len() - needle.len() + 1;
    loop {
        let count = starts.len().min(STRETCH);
        let first = if end == End::First { starts.start } else { starts.end - count };
        let stretch = haystack.slice(first..first + count + needle.len() - 1);
        let found = match (end, wanted) {
            (End::First, _) => find_bytes(bytes(stretch), wanted),
            (End::Last, &[byte]) => memchr::memrchr(byte, bytes(stretch)),
            (End::Last, _) => memmem::rfind(bytes(stretch), wanted),
        };
        let found = match (found, stretch) {
            (None, _) | (_, Units::Latin1(_)) => found,
            (Some(offset), Units::Utf16(_)) if offset % 2 == 0 => Some(offset / 2),
            (Some(_), Units::Utf16(_)) => roll(watch, stretch, needle, end)?,
        };
        if found.is_some() || count == starts.len() {
            return Ok(found.map(|offset| first + offset));
        }
        watch.check()?;
        starts = if end == End::First { first + count..starts.end } else { starts.start..first };
    }
}
