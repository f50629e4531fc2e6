//! Making and reading strings that may be too long to get through without looking at the [`Watch`].

use std::cmp::Ordering;
use std::ops::Range;

use crate::{Abandoned, End, Gc, Store, Str, Units, Watch, with_units};

impl Watch {
    /// The first unit from `from` on that `is_wanted`.
    #[inline(always)]
    pub fn find_unit(
        &self,
        units: Units<'_>,
        from: usize,
        is_wanted: impl Fn(u16) -> bool,
    ) -> Result<Option<usize>, Abandoned> {
        let offset = match units {
            Units::Latin1(units) => self.position(&units[from..], |unit| is_wanted(unit.into())),
            Units::Utf16(units) => self.position(&units[from..], is_wanted),
        };
        Ok(offset?.map(|offset| from + offset))
    }

    /// The last unit that `is_wanted`.
    #[inline(always)]
    pub fn find_last_unit(
        &self,
        units: Units<'_>,
        is_wanted: impl Fn(u16) -> bool,
    ) -> Result<Option<usize>, Abandoned> {
        match units {
            Units::Latin1(units) => self.last_position(units, |unit| is_wanted(unit.into())),
            Units::Utf16(units) => self.last_position(units, is_wanted),
        }
    }

    /// `a == b`
    #[inline(always)]
    pub fn same_text(&self, a: Units<'_>, b: Units<'_>) -> Result<bool, Abandoned> {
        if a.len() <= Watch::PIECE || a.len() != b.len() {
            Ok(a == b)
        } else {
            Ok(self.differing_piece(a, b)?.is_none())
        }
    }

    /// `a.cmp(&b)`
    #[inline(always)]
    pub fn order_text(&self, a: Units<'_>, b: Units<'_>) -> Result<Ordering, Abandoned> {
        if a.len() <= Watch::PIECE {
            return Ok(a.cmp(&b));
        }
        Ok(self.differing_piece(a, b)?.map_or(a.len().cmp(&b.len()), |at| a.slice(at.clone()).cmp(&b.slice(at))))
    }

    /// The first piece that both have, and in which they differ.
    #[inline(never)]
    pub fn differing_piece(&self, a: Units<'_>, b: Units<'_>) -> Result<Option<Range<usize>>, Abandoned> {
        let differs = |at: Range<usize>| (a.slice(at.clone()) != b.slice(at.clone())).then_some(at);
        self.find_in_pieces(a.len().min(b.len()), End::First, differs)
    }

    pub(crate) fn fits_latin1(&self, units: Units<'_>) -> Result<bool, Abandoned> {
        match units {
            Units::Latin1(_) => Ok(true),
            Units::Utf16(wide) => self.all(wide, |piece| Units::Utf16(piece).fits_latin1()),
        }
    }
}

impl Store {
    /// A narrow string of at most [`Str::MAX_LEN`] units. `fill` writes each piece, and is told where that starts.
    #[inline(always)]
    pub fn build_latin1(&mut self, len: usize, mut fill: impl FnMut(usize, &mut [u8])) -> Result<Gc<Str>, Abandoned> {
        // SAFETY: the units are bytes.
        let (string, units) = unsafe { self.blank_string::<u8>(len) };
        self.watch.in_pieces(len, |piece| fill(piece.start, &mut units[piece])).map(|()| string)
    }

    /// The same for a wide string.
    #[inline(always)]
    pub fn build_utf16(&mut self, len: usize, mut fill: impl FnMut(usize, &mut [u16])) -> Result<Gc<Str>, Abandoned> {
        // SAFETY: the units are pairs of bytes.
        let (string, units) = unsafe { self.blank_string::<u16>(len) };
        self.watch.in_pieces(len, |piece| fill(piece.start, &mut units[piece])).map(|()| string)
    }

    /// The first `len` units of `filler` repeated without end. It must not be empty.
    pub fn repeat_units(&mut self, filler: Units<'_>, len: usize) -> Result<Gc<Str>, Abandoned> {
        with_units!(filler, |filler| {
            // SAFETY: the units are bytes or pairs of them.
            let (string, units) = unsafe { self.blank_string(len) };
            let mut done = filler.len().min(len);
            self.watch.copy(&mut units[..done], &filler[..done])?;
            // The source stops doubling while it still fits the processor's cache.
            let mut period = done;
            while done < len {
                let more = period.min(len - done);
                self.watch.copy_within(units, 0..more, done)?;
                done += more;
                if done <= Watch::PIECE {
                    period = done;
                } else {
                    self.watch.check()?;
                }
            }
            Ok(string)
        })
    }

    /// Like [`new_string_from`](Self::new_string_from).
    #[inline(always)]
    pub fn try_string_from(&mut self, units: Units<'_>) -> Result<Gc<Str>, Abandoned> {
        if units.len() <= Watch::PIECE { Ok(self.new_string_from(units)) } else { self.copy_of_long(units) }
    }

    #[cold]
    fn copy_of_long(&mut self, units: Units<'_>) -> Result<Gc<Str>, Abandoned> {
        if !self.watch.fits_latin1(units)? {
            return self.repeat_units(units, units.len());
        }
        self.build_latin1(units.len(), |start, to| units.slice(start..start + to.len()).copy_to_narrow(to))
    }
}
