//! Building a string whose length a script controls.

use surmise_runtime::*;

/// Text that grows within the limits on string length and memory. Each addition may collect.
pub(crate) struct Output {
    text: StrBuilder,
    /// The length that is known to fit.
    allowed: usize,
}

impl Output {
    const UNCHECKED: usize = 1 << 15;

    #[inline(always)]
    pub fn with_capacity(expected: usize) -> Output {
        Output { text: StrBuilder::with_capacity(expected.min(Output::UNCHECKED)), allowed: Output::UNCHECKED }
    }

    /// The builder, which may now take `more` units.
    #[inline(always)]
    pub fn room(&mut self, vm: &mut Vm, more: usize) -> JsResult<&mut StrBuilder> {
        let needed = self.text.len() + more;
        if needed > self.allowed {
            self.allow(vm, needed)?;
        }
        Ok(&mut self.text)
    }

    #[cold]
    fn allow(&mut self, vm: &mut Vm, needed: usize) -> JsResult<()> {
        reserve_string(vm, needed, self.text.units())?;
        self.allowed = (needed + Output::UNCHECKED).min(Str::MAX_LEN);
        vm.poll()
    }

    #[inline(always)]
    pub fn push(&mut self, vm: &mut Vm, units: Units<'_>) -> JsResult<()> {
        self.room(vm, units.len()).map(|text| text.push(units))
    }

    #[inline(always)]
    pub fn push_string(&mut self, vm: &mut Vm, string: Gc<Str>) -> JsResult<()> {
        let units = string.units(vm);
        self.push(vm, units)
    }

    #[inline(always)]
    pub fn push_ascii(&mut self, vm: &mut Vm, text: &str) -> JsResult<()> {
        self.push(vm, Units::Latin1(text.as_bytes()))
    }

    #[inline(always)]
    pub fn push_unit(&mut self, vm: &mut Vm, unit: impl Into<u16>) -> JsResult<()> {
        self.room(vm, 1).map(|text| text.push_unit(unit.into()))
    }

    pub fn push_char(&mut self, vm: &mut Vm, character: char) -> JsResult<()> {
        self.push(vm, Units::Utf16(character.encode_utf16(&mut [0; 2])))
    }

    /// The prefix, and then the low `width` hexadecimal digits of `unit` in lower case.
    pub fn push_hex(&mut self, vm: &mut Vm, prefix: &str, unit: u16, width: usize) -> JsResult<()> {
        self.push_digits(vm, prefix, unit, width, b"0123456789abcdef")
    }

    pub fn push_upper_hex(&mut self, vm: &mut Vm, prefix: &str, unit: u16, width: usize) -> JsResult<()> {
        self.push_digits(vm, prefix, unit, width, b"0123456789ABCDEF")
    }

    fn push_digits(&mut self, vm: &mut Vm, prefix: &str, unit: u16, width: usize, digits: &[u8; 16]) -> JsResult<()> {
        let all = [12, 8, 4, 0].map(|shift| digits[usize::from(unit >> shift & 15)]);
        self.push_ascii(vm, prefix)?;
        self.push(vm, Units::Latin1(&all[all.len() - width..]))
    }

    pub fn finish(&self, vm: &mut Vm) -> JsResult<Gc<Str>> {
        vm.finish_string(&self.text)
    }
}

/// Checks that there can be a string of `len` units in the form of `like`.
pub(crate) fn reserve_string(vm: &mut Vm, len: usize, like: Units<'_>) -> JsResult<()> {
    if len > Str::MAX_LEN {
        return Err(vm.string_too_long());
    }
    vm.reserve(len << usize::from(matches!(like, Units::Utf16(_))))
}
