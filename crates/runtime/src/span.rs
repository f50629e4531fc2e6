//! The elements of any typed array, one at a time or in bulk.
//!
//! Another thread may write to shared memory at any moment, so no address or length is ever derived from the contents.

use std::ops::Range;

use crate::*;

/// Evaluates `$body` with `$name` as a constant, so that each type of number gets a loop of its own.
macro_rules! for_number_type {
    ($scalar:expr, |$name:ident| $body:expr) => {
        for_number_type!($scalar, $name, $body, Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64)
    };
    ($scalar:expr, $name:ident, $body:expr, $($variant:ident)*) => {
        match $scalar {
            $(Scalar::$variant => {
                const $name: Scalar = Scalar::$variant;
                $body
            })*
            Scalar::BigInt64 | Scalar::BigUint64 => unreachable!("BigInts are no numbers"),
        }
    };
}

/// One element as memory holds it, followed by zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(8))]
pub struct Element(pub [u8; 8]);

impl Element {
    /// `scalar` must be a type of number.
    #[inline(always)]
    pub fn of_number(scalar: Scalar, number: Value) -> Element {
        let mut element = Element::default();
        // SAFETY: every scalar fits.
        unsafe { scalar::write(scalar, element.0.as_mut_ptr(), number) };
        element
    }

    /// The integer modulo 2^64.
    pub fn of_bigint(bigint: Gc<BigInt>) -> Element {
        Element(bigint.low_word().to_ne_bytes())
    }

    /// Converts any value, which may run JavaScript.
    #[inline(always)]
    pub fn from_value(vm: &mut Vm, scalar: Scalar, value: Value) -> JsResult<Element> {
        if scalar.is_bigint() {
            return vm.to_bigint(value).map(Element::of_bigint);
        }
        let number = if value.is_number() { value } else { Value::number(vm.to_number(value)?) };
        Ok(Element::of_number(scalar, number))
    }

    /// As a number or a BigInt.
    #[inline(always)]
    pub fn to_value(self, store: &mut Store, scalar: Scalar) -> Value {
        if !scalar.is_bigint() {
            // SAFETY: every scalar fits.
            return unsafe { scalar::read(scalar, self.0.as_ptr()) };
        }
        let signed = scalar == Scalar::BigInt64;
        let bigint: i128 = if signed { i64::from_ne_bytes(self.0).into() } else { u64::from_ne_bytes(self.0).into() };
        store.new_short_bigint(bigint).into()
    }
}

/// A run of elements as it is now. JavaScript may detach or resize the buffer, so ask again after any has run.
#[derive(Clone, Copy)]
pub struct Span {
    scalar: Scalar,
    data: *mut u8,
    len: usize,
}

impl Span {
    /// `None` if the view is out of its buffer's bounds.
    #[inline(always)]
    pub fn of(view: &View) -> Option<Span> {
        let len = view.current_length()?;
        Some(Span { scalar: view.scalar, data: view.buffer.data.wrapping_add(view.byte_offset), len })
    }

    /// The bytes of a buffer, unless it is detached.
    #[inline]
    pub fn of_buffer(buffer: &Buffer) -> Option<Span> {
        (!buffer.is_detached()).then(|| Span { scalar: Scalar::Uint8, data: buffer.data, len: buffer.current_length() })
    }

    /// Zeroed elements in a cell of their own.
    pub fn allocate(vm: &mut Vm, scalar: Scalar, len: usize) -> JsResult<Span> {
        let size = len.saturating_mul(scalar.bytes());
        vm.reserve(size)?;
        Ok(Span { scalar, data: vm.new_bytes(size).data(), len })
    }

    /// The type of its elements.
    #[inline(always)]
    pub fn scalar(self) -> Scalar {
        self.scalar
    }

    /// The first element.
    #[inline(always)]
    pub fn data(self) -> *mut u8 {
        self.data
    }

    /// In elements.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    /// In bytes.
    #[inline(always)]
    pub fn byte_len(self) -> usize {
        self.len * self.scalar.bytes()
    }

    /// As much of the range as there is.
    #[inline(always)]
    pub fn clip(self, range: Range<usize>) -> Span {
        let start = range.start.min(self.len);
        let len = range.end.min(self.len).saturating_sub(start);
        Span { data: self.data.wrapping_add(start * self.scalar.bytes()), len, ..self }
    }

    /// Without its first `count` elements.
    #[inline(always)]
    pub fn skip(self, count: usize) -> Span {
        self.clip(count..self.len)
    }

    /// The same memory as elements of another type, which need not be aligned.
    #[inline(always)]
    pub fn cast(self, scalar: Scalar) -> Span {
        Span { scalar, data: self.data, len: self.byte_len() >> scalar.bytes().trailing_zeros() }
    }

    /// The memory as a slice.
    ///
    /// # Safety
    /// Any bits must be a `T`, and the borrow must end before the memory is reached in another way.
    #[inline(always)]
    pub unsafe fn as_slice<'a, T>(self) -> &'a mut [T] {
        assert!(self.data.cast::<T>().is_aligned());
        // SAFETY: the bytes are inside a buffer, and the rest is the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.data.cast(), self.byte_len() / size_of::<T>()) }
    }

    /// One element, unless the index is out of range.
    #[inline(always)]
    pub fn element(self, index: usize) -> Option<Element> {
        let mut element = Element::default();
        // SAFETY: the index is in range.
        (index < self.len).then(|| unsafe {
            copy_scalar(self.scalar, self.data.add(index * self.scalar.bytes()), element.0.as_mut_ptr());
            element
        })
    }

    /// Does nothing if the index is out of range.
    #[inline(always)]
    pub fn set_element(self, index: usize, element: Element) {
        if index < self.len {
            // SAFETY: the index is in range.
            unsafe { copy_scalar(self.scalar, element.0.as_ptr(), self.data.add(index * self.scalar.bytes())) }
        }
    }

    /// One element as a value, unless the index is out of range.
    #[inline(always)]
    pub fn get(self, store: &mut Store, index: usize) -> Option<Value> {
        self.element(index).map(|element| element.to_value(store, self.scalar))
    }

    /// Copies as many bytes as both have. They may overlap.
    #[inline]
    pub fn copy_bytes_from(self, vm: &mut Vm, source: Span) -> JsResult<()> {
        let count = self.byte_len().min(source.byte_len());
        // SAFETY: the count is within both.
        vm.pass(|watch| unsafe { watch.copy_overlapping(source.data, self.data, count) })
    }

    /// Whether the two have any byte in common.
    pub fn overlaps(self, other: Span) -> bool {
        self.data < other.data.wrapping_add(other.byte_len()) && other.data < self.data.wrapping_add(self.byte_len())
    }

    /// Reads as many numbers as both have.
    pub fn read_numbers(self, numbers: &mut [Value]) {
        for_number_type!(self.scalar, |SCALAR| {
            for (index, number) in numbers.iter_mut().take(self.len).enumerate() {
                // SAFETY: the index is in range.
                *number = unsafe { scalar::read(SCALAR, self.data.add(index * SCALAR.bytes())) };
            }
        })
    }

    /// Writes values for as long as they are numbers and there is room. Returns how many that was.
    pub fn write_numbers(self, values: &[Value]) -> usize {
        let values = &values[..values.len().min(self.len)];
        for_number_type!(self.scalar, |SCALAR| {
            for (index, &value) in values.iter().enumerate() {
                if !value.is_number() {
                    return index;
                }
                // SAFETY: the index is in range.
                unsafe { scalar::write(SCALAR, self.data.add(index * SCALAR.bytes()), value) };
            }
        });
        values.len()
    }
}

/// # Safety
/// Both addresses must have room for the scalar.
#[inline(always)]
unsafe fn copy_scalar(scalar: Scalar, from: *const u8, to: *mut u8) {
    // SAFETY: the caller's promise. A constant size makes each copy one move.
    unsafe {
        match scalar.bytes() {
            1 => from.copy_to_nonoverlapping(to, 1),
            2 => from.copy_to_nonoverlapping(to, 2),
            4 => from.copy_to_nonoverlapping(to, 4),
            _ => from.copy_to_nonoverlapping(to, 8),
        }
    }
}
