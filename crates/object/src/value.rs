//! NaN-boxed values.
//!
//! | top 15 bits | meaning |
//! | --- | --- |
//! | all clear | a pointer as it is, or with bit 1 set a small constant; zero is the hole |
//! | all set | an int32 in the low half |
//! | anything else | a double, plus 2^49 |

use std::ptr::NonNull;

use surmise_gc::Header;

use crate::{Array, BigInt, Gc, Instance, Kind, Object, Str, Symbol, Trace};

/// Any JavaScript value, in 64 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

/// A value, for matching.
#[derive(Clone, Copy, Debug)]
pub enum Unpacked {
    /// `undefined`
    Undefined,
    /// `null`
    Null,
    /// `true` or `false`
    Boolean(bool),
    /// A number, in either of its forms.
    Number(f64),
    /// A string.
    String(Gc<Str>),
    /// A symbol.
    Symbol(Gc<Symbol>),
    /// A BigInt.
    BigInt(Gc<BigInt>),
    /// An object, which may be a function.
    Object(Gc<Object>),
}

impl Value {
    /// The top bits of an int32.
    pub const INT_TAG: u64 = 0xFFFE << 48;
    /// What is added to a double's bits.
    pub const DOUBLE_OFFSET: u64 = 1 << 49;
    /// None of these bits is set in a pointer.
    pub const NOT_CELL_MASK: u64 = Value::INT_TAG | 2;

    /// A gap in an array or an uninitialized binding. Scripts never see it. It has no type, and debug builds refuse to test for one.
    pub const HOLE: Value = Value(0);
    /// `null`
    pub const NULL: Value = Value(0x2);
    /// `false`
    pub const FALSE: Value = Value(0x6);
    /// `true`
    pub const TRUE: Value = Value(0x7);
    /// `undefined`
    pub const UNDEFINED: Value = Value(0xA);
    /// What a function's entry point returns when it throws.
    pub const EXCEPTION: Value = Value(0x12);
    /// `NaN`
    pub const NAN: Value = Value::double(f64::NAN);

    /// The boxed form.
    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// # Safety
    /// If the bits look like a pointer, they must point at a live cell.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Value {
        Value(bits)
    }

    /// An int32.
    #[inline(always)]
    pub const fn int(value: i32) -> Value {
        Value(Value::INT_TAG | value as u32 as u64)
    }

    /// `true` or `false`
    #[inline(always)]
    pub const fn bool(value: bool) -> Value {
        Value(Value::FALSE.0 | value as u64)
    }

    /// Keeps the double form.
    #[inline(always)]
    pub const fn double(value: f64) -> Value {
        // SAFETY: the only NaN that is left is the standard one.
        unsafe { Value::computed_double(if value.is_nan() { f64::NAN } else { value }) }
    }

    /// Like [`double`](Self::double), without the test for NaN.
    ///
    /// # Safety
    /// A NaN must come from arithmetic on values, since other NaNs can have the bits of a pointer.
    #[inline(always)]
    pub const unsafe fn computed_double(value: f64) -> Value {
        Value(value.to_bits().wrapping_add(Value::DOUBLE_OFFSET))
    }

    /// Any number, as an int32 where it is one.
    #[inline(always)]
    pub fn number(value: f64) -> Value {
        let int = value as i32;
        if f64::from(int).to_bits() == value.to_bits() { Value::int(int) } else { Value::double(value) }
    }

    /// Any cell, also one that scripts must not see.
    #[inline(always)]
    pub fn cell<T>(cell: Gc<T>) -> Value {
        Value(cell.address() as u64)
    }

    /// Whether it is [`HOLE`](Self::HOLE).
    #[inline(always)]
    pub fn is_hole(self) -> bool {
        self == Value::HOLE
    }

    /// Whether it is `undefined`.
    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self == Value::UNDEFINED
    }

    /// Whether it is `null`.
    #[inline(always)]
    pub fn is_null(self) -> bool {
        self == Value::NULL
    }

    /// Whether it is `null` or `undefined`.
    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self.0 & !8 == Value::NULL.0
    }

    /// Whether it is a number in the int32 form.
    #[inline(always)]
    pub fn is_int(self) -> bool {
        self.0 >= Value::INT_TAG
    }

    /// Whether it is a number, in either form.
    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.0 & Value::INT_TAG != 0
    }

    /// Whether it is a pointer. The hole passes for one.
    #[inline(always)]
    pub fn is_cell(self) -> bool {
        self.0 & Value::NOT_CELL_MASK == 0
    }

    /// Whether it is a string.
    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.as_string().is_some()
    }

    /// Whether it is an object, which may be a function.
    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    /// Whether it is a function.
    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.as_cell().is_some_and(|cell| cell.kind().is_callable())
    }

    /// Turns the hole into `undefined`.
    #[inline(always)]
    pub fn or_undefined(self) -> Value {
        if self.is_hole() { Value::UNDEFINED } else { self }
    }

    /// The number, if it is in the int32 form.
    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        self.is_int().then_some(self.0 as i32)
    }

    /// The boolean, if it is one.
    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        (self.0 & !1 == Value::FALSE.0).then_some(self == Value::TRUE)
    }

    /// The number, if it is one.
    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        if self.is_int() {
            Some(f64::from(self.0 as i32))
        } else if self.is_number() {
            Some(f64::from_bits(self.0.wrapping_sub(Value::DOUBLE_OFFSET)))
        } else {
            None
        }
    }

    /// The cell, if it is one.
    #[inline(always)]
    pub fn as_cell(self) -> Option<Gc<Header>> {
        debug_assert!(!self.is_hole());
        // SAFETY: bits that look like a pointer, and are not null, are one.
        self.is_cell().then(|| NonNull::new(self.0 as *mut Header))?.map(|cell| unsafe { Gc::from_cell(cell) })
    }

    /// # Safety
    /// The value must be a cell of type `T`.
    #[inline(always)]
    pub unsafe fn assume<T>(self) -> Gc<T> {
        debug_assert!(self.is_cell() && !self.is_hole());
        // SAFETY: the caller's promise.
        unsafe { Gc::from_cell(NonNull::new_unchecked(self.0 as *mut Header)) }
    }

    #[inline(always)]
    fn of_kind<T>(self, accepts: impl Fn(Kind) -> bool) -> Option<Gc<T>> {
        // SAFETY: each caller pairs `T` with its kinds.
        self.as_cell().filter(|cell| accepts(cell.kind())).map(|cell| unsafe { cell.cast() })
    }

    /// The string, if it is one.
    #[inline(always)]
    pub fn as_string(self) -> Option<Gc<Str>> {
        self.of_kind(|kind| kind == Kind::String)
    }

    /// The symbol, if it is one.
    #[inline(always)]
    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.of_kind(|kind| kind == Kind::Symbol)
    }

    /// The BigInt, if it is one.
    #[inline(always)]
    pub fn as_bigint(self) -> Option<Gc<BigInt>> {
        self.of_kind(|kind| kind == Kind::BigInt)
    }

    /// The value, unless it is the hole.
    #[inline(always)]
    pub fn present(self) -> Option<Value> {
        (!self.is_hole()).then_some(self)
    }

    /// The object, if it is one.
    #[inline(always)]
    pub fn as_object(self) -> Option<Gc<Object>> {
        self.of_kind(Kind::is_object)
    }

    /// The array, if it is one.
    #[inline(always)]
    pub fn as_array(self) -> Option<Gc<Array>> {
        self.of_kind(|kind| kind == Kind::Array)
    }

    /// The object, if its payload is a `T`.
    #[inline]
    pub fn as_instance<T: Trace + 'static>(self) -> Option<Gc<Instance<T>>> {
        self.as_object()?.as_instance()
    }

    /// The form for `match`.
    #[inline]
    pub fn unpack(self) -> Unpacked {
        if let Some(number) = self.as_number() {
            Unpacked::Number(number)
        } else if let Some(object) = self.as_object() {
            Unpacked::Object(object)
        } else if let Some(string) = self.as_string() {
            Unpacked::String(string)
        } else if let Some(flag) = self.as_bool() {
            Unpacked::Boolean(flag)
        } else if let Some(symbol) = self.as_symbol() {
            Unpacked::Symbol(symbol)
        } else if let Some(bigint) = self.as_bigint() {
            Unpacked::BigInt(bigint)
        } else if self.is_null() {
            Unpacked::Null
        } else {
            Unpacked::Undefined
        }
    }

    /// Whether a condition takes it for true.
    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        if let Some(cell) = self.as_cell() {
            cell.kind().is_object() || self.is_truthy_primitive_cell()
        } else if self.is_number() {
            self.as_number().is_some_and(|number| number.abs() > 0.0)
        } else {
            self == Value::TRUE
        }
    }

    #[inline]
    fn is_truthy_primitive_cell(self) -> bool {
        match self.as_string() {
            Some(string) => !string.is_empty(),
            None => self.as_bigint().is_none_or(|bigint| !bigint.is_zero()),
        }
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::UNDEFINED
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Value::HOLE => f.write_str("Hole"),
            _ if self.is_cell() => self.as_cell().fmt(f),
            _ => self.unpack().fmt(f),
        }
    }
}

macro_rules! conversions {
    ($($ty:ty => $convert:expr,)*) => {$(
        impl From<$ty> for Value {
            #[inline(always)]
            fn from(value: $ty) -> Value {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    bool => Value::bool,
    i32 => Value::int,
    f64 => Value::number,
    u32 => |n| Value::from(u64::from(n)),
    usize => |n| Value::from(n as u64),
    u64 => |n| i32::try_from(n).map_or_else(|_| Value::double(n as f64), Value::int),
    i64 => |n| i32::try_from(n).map_or_else(|_| Value::double(n as f64), Value::int),
    Gc<Str> => Value::cell,
    Gc<Symbol> => Value::cell,
    Gc<BigInt> => Value::cell,
    Gc<Object> => Value::cell,
    Gc<Array> => Value::cell,
}

impl<T> From<Gc<Instance<T>>> for Value {
    #[inline(always)]
    fn from(instance: Gc<Instance<T>>) -> Value {
        Value::cell(instance)
    }
}
