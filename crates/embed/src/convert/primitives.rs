//! Booleans, numbers and strings.

use std::borrow::Cow;

use surmise_runtime::{Gc, Key, Str, Units, Value as Raw, Vm};

use super::{Reader, Writer, from_js, into_js, write};
use crate::error::Catch;
use crate::{Error, FromJs, IntoJs, Result};

/// Beyond this, one double stands for several integers.
const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;

#[inline(always)]
pub(crate) fn number(number: f64) -> Raw {
    // Another NaN's bits could pass for a pointer.
    if number.is_nan() { Raw::NAN } else { Raw::number(number) }
}

#[inline(always)]
pub(crate) fn integer<T: Copy + TryInto<i128> + Into<num_bigint::BigInt>>(vm: &mut Vm, integer: T) -> Raw {
    match integer.try_into() {
        Ok(small) if i32::try_from(small).is_ok() => Raw::int(small as i32),
        Ok(safe) if (-MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER).contains(&safe) => Raw::double(safe as i64 as f64),
        _ => vm.new_bigint(integer.into()).into(),
    }
}

/// The integer that a number or a BigInt stands for exactly, if `T` can hold it.
#[inline(always)]
pub(crate) fn integer_of<T: TryFrom<i64> + for<'a> TryFrom<&'a num_bigint::BigInt>>(raw: Raw) -> Option<T> {
    if let Some(small) = raw.as_int() {
        T::try_from(i64::from(small)).ok()
    } else if let Some(number) = raw.as_number() {
        let whole = number as i64;
        let is_safe = whole as f64 == number && i128::from(whole).abs() <= MAX_SAFE_INTEGER;
        T::try_from(whole).ok().filter(|_| is_safe)
    } else {
        T::try_from(&*raw.as_bigint()?.to_big()).ok()
    }
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        from_js!([] $ty, |_, raw| integer_of(raw).ok_or_else(|| not_an_integer(stringify!($ty), raw)));
        into_js!([] $ty, |value, vm| Ok(integer(vm, value)));
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

#[cold]
fn not_an_integer(name: &str, raw: Raw) -> Error {
    if raw.as_number().is_some_and(|number| number.is_finite() && number.abs() > MAX_SAFE_INTEGER as f64) {
        Error::expected(format_args!("a safe integer or a BigInt that fits {name}"), raw)
    } else {
        Error::expected(format_args!("an integer that fits {name}"), raw)
    }
}

from_js!([](), |_, _| Ok(()));
into_js!([](), |(), _| Ok(Raw::UNDEFINED), const IS_NOTHING: bool = true;);

from_js!([] bool, |_, raw| raw.as_bool().ok_or_else(|| Error::expected("a boolean", raw)));
into_js!([] bool, |flag, _| Ok(flag.into()));

from_js!([] f64, |_, raw| raw.as_number().ok_or_else(|| Error::expected("a number", raw)));
into_js!([] f64, |value, _| Ok(number(value)));

from_js!([] f32, |reader, raw| f64::read(reader, raw).map(|value| value as f32));
into_js!([] f32, |value, _| Ok(number(value.into())));

from_js!(
    [T: FromJs] Option<T>,
    |reader, raw| if raw.is_nullish() { Ok(None) } else { T::read(reader, raw).map(Some) },
    const IS_OPTIONAL: bool = true;
);
into_js!([T: IntoJs] Option<T>, |option, vm| option.map_or(Ok(Raw::NULL), |value| write(vm, value)));
into_js!([T: IntoJs] Result<T>, |result, vm| write(vm, result?));

#[inline(always)]
pub(crate) fn reserve_string(vm: &mut Vm, units: usize) -> Result<()> {
    if units > Str::MAX_LEN { Err(vm.string_too_long()) } else { vm.reserve(units) }.catch(vm)
}

#[inline]
pub(crate) fn new_string(vm: &mut Vm, text: &str) -> Result<Raw> {
    reserve_string(vm, text.len())?;
    Ok(vm.new_string(text).into())
}

/// The string as UTF-8. What is borrowed stays valid while a local variable holds it.
#[inline]
pub(crate) fn text_of<'a>(reader: &mut Reader<'_>, string: Gc<Str>) -> Result<Cow<'a, str>> {
    reader.spend(string.len())?;
    match string.units(reader.vm()) {
        // SAFETY: ASCII is UTF-8.
        Units::Latin1(bytes) if bytes.is_ascii() => Ok(unsafe { str::from_utf8_unchecked(bytes) }.into()),
        Units::Latin1(bytes) => Ok(encoding_rs::mem::decode_latin1(bytes)),
        Units::Utf16(units) => {
            String::from_utf16(units).map(Cow::Owned).map_err(|_| Error::type_error("the string has a lone surrogate"))
        }
    }
}

from_js!([] String, |reader, raw| {
    let string = raw.as_string().ok_or_else(|| Error::expected("a string", raw))?;
    text_of(reader, string).map(Cow::into_owned)
});

from_js!([] char, |reader, raw| {
    String::read(reader, raw)?.parse().map_err(|_| Error::expected("a single character", raw))
});
into_js!([] char, |character, vm| new_string(vm, character.encode_utf8(&mut [0; 4])));

macro_rules! texts {
    ($($ty:ty),*) => {$(
        into_js!([] $ty, |text, vm| new_string(vm, &text),
            #[inline]
            fn write_key(self, Writer(vm): Writer<'_>) -> Result<Key> {
                reserve_string(vm, self.len())?;
                Ok(vm.key(&self))
            }
        );
    )*};
}

texts!(&str, String, &String, Box<str>, Cow<'_, str>);
