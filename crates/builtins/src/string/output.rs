//! Building a string whose length a script controls.

use surmise_runtime::*;

/// Text that grows within the limits on string length and memory. Each addition may collect.
///
/// It goes to the heap a batch at a time, so that no step takes long and the limit sees all of it.
pub struct Output {
    earlier: Option<Gc<Str>>,
    text: StrBuilder,
    /// The length of `text` at which the limits are next looked at.
    allowed: usize,
}

impl Output {
    const BATCH: usize = 1 << 20;

    /// Empty text, which is expected to reach about this length.
    #[inline(always)]
    pub fn with_capacity(expected: usize) -> Output {
        Output { earlier: None, text: StrBuilder::with_capacity(expected.min(Watch::PIECE)), allowed: Watch::PIECE }
    }

    /// The builder, which may now take `more` units. They should not be far more than a [`Watch::PIECE`].
    #[inline(always)]
    pub(crate) fn room(&mut self, vm: &mut Vm, more: usize) -> JsResult<&mut StrBuilder> {
        if self.text.len() + more > self.allowed {
            self.allow(vm, more)?;
        }
        Ok(&mut self.text)
    }

    #[cold]
    fn allow(&mut self, vm: &mut Vm, more: usize) -> JsResult<()> {
        if self.text.len() >= Output::BATCH {
            self.earlier = Some(self.joined(vm)?);
            self.text.truncate(0);
        }
        let earlier = self.earlier.map_or(0, |earlier| earlier.len());
        reserve_string(vm, earlier + self.text.len() + more, self.text.units())?;
        self.allowed = self.text.len() + more + Watch::PIECE;
        vm.poll()
    }

    #[inline(always)]
    fn joined(&self, vm: &mut Vm) -> JsResult<Gc<Str>> {
        let latest = vm.new_string_from(self.text.units());
        self.earlier.map_or(Ok(latest), |earlier| vm.concat(earlier, latest))
    }

    /// Appends any number of units.
    #[inline(always)]
    pub fn push(&mut self, vm: &mut Vm, units: Units<'_>) -> JsResult<()> {
        if self.text.len() + units.len() > self.allowed {
            return self.push_in_pieces(vm, units);
        }
        self.text.push(units);
        Ok(())
    }

    #[cold]
    fn push_in_pieces(&mut self, vm: &mut Vm, units: Units<'_>) -> JsResult<()> {
        (0..units.len()).step_by(Watch::PIECE).try_for_each(|start| {
            let piece = units.slice(start..units.len().min(start + Watch::PIECE));
            self.room(vm, piece.len()).map(|text| text.push(piece))
        })
    }

    #[inline(always)]
    pub(crate) fn push_string(&mut self, vm: &mut Vm, string: Gc<Str>) -> JsResult<()> {
        let units = string.read(vm)?;
        self.push(vm, units)
    }

    #[inline(always)]
    pub(crate) fn push_ascii(&mut self, vm: &mut Vm, text: &str) -> JsResult<()> {
        self.push(vm, Units::Latin1(text.as_bytes()))
    }

    #[inline(always)]
    pub(crate) fn push_unit(&mut self, vm: &mut Vm, unit: impl Into<u16>) -> JsResult<()> {
        self.room(vm, 1).map(|text| text.push_unit(unit.into()))
    }

    pub(crate) fn push_char(&mut self, vm: &mut Vm, character: char) -> JsResult<()> {
        self.push(vm, Units::Utf16(character.encode_utf16(&mut [0; 2])))
    }

    /// The prefix, and then the low `width` hexadecimal digits of `unit` in lower case.
    pub(crate) fn push_hex(&mut self, vm: &mut Vm, prefix: &str, unit: u16, width: usize) -> JsResult<()> {
        self.push_digits(vm, prefix, unit, width, b"0123456789abcdef")
    }

    pub(crate) fn push_upper_hex(&mut self, vm: &mut Vm, prefix: &str, unit: u16, width: usize) -> JsResult<()> {
        self.push_digits(vm, prefix, unit, width, b"0123456789ABCDEF")
    }

    fn push_digits(&mut self, vm: &mut Vm, prefix: &str, unit: u16, width: usize, digits: &[u8; 16]) -> JsResult<()> {
        let all = [12, 8, 4, 0].map(|shift| digits[usize::from(unit >> shift & 15)]);
        self.push_ascii(vm, prefix)?;
        self.push(vm, Units::Latin1(&all[all.len() - width..]))
    }

    /// The text as a flat string.
    pub fn finish(&self, vm: &mut Vm) -> JsResult<Gc<Str>> {
        let string = self.joined(vm)?;
        string.read(vm).map(|_| string)
    }
}

/// Checks that there can be a string of `len` units in the form of `like`.
pub(crate) fn reserve_string(vm: &mut Vm, len: usize, like: Units<'_>) -> JsResult<()> {
    if len > Str::MAX_LEN {
        return Err(vm.string_too_long());
    }
    vm.reserve(len << usize::from(matches!(like, Units::Utf16(_))))
}
