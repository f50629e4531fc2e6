//! Conversions between Rust and JavaScript values.
//!
//! Each trait has a public method that works on handles, and a hidden one that works on raw values and so roots
//! nothing. The hidden ones take a [`Reader`] or a [`Writer`], which other crates can neither name nor make.

mod arguments;
mod collections;
mod primitives;

pub use arguments::{IntoArguments, Rest};
pub(crate) use collections::{Elements, append, entries_of, new_array};
pub(crate) use primitives::{integer, integer_of, new_string, number, reserve_string, text_of};
use surmise_runtime::{ByteSize, Key, Value as Raw, Vm};

use crate::error::Catch;
use crate::{Engine, Error, Result, Value, WeakEngine};

/// A type that JavaScript values convert to. Nothing is coerced, and nothing is rounded to an integer.
///
/// | Rust | takes |
/// | --- | --- |
/// | `bool`, `f32`, `f64` | a boolean; a number |
/// | integers | a safe integer or a BigInt, in the type's range |
/// | `String`, `char` | a string without lone surrogates |
/// | `Option<T>` | also `null` and `undefined` |
/// | `Vec<T>`, `[T; N]`, sets, tuples | an array, a typed array or a `Set` |
/// | `HashMap<K, T>`, `BTreeMap<K, T>` | a `Map`, or an object's own enumerable properties |
/// | [`Serde<T>`](crate::Serde) | whatever `T` deserializes from |
/// | handles | a value of their type |
/// | `()` | anything |
#[diagnostic::on_unimplemented(
    message = "JavaScript values do not convert to `{Self}`",
    note = "wrap a type that implements `Deserialize` in `surmise::Serde`, and a class in `surmise::Instance`"
)]
pub trait FromJs: Sized {
    /// Converts, or says why not with [`Error::type_error`].
    fn from_js(value: Value) -> Result<Self>;

    #[doc(hidden)]
    const IS_OPTIONAL: bool = false;

    #[doc(hidden)]
    fn read(reader: &mut Reader<'_>, raw: Raw) -> Result<Self> {
        let value = Value::read(reader, raw)?;
        match &mut reader.vm {
            Some(vm) => WeakEngine::of(vm).lend(vm, |_| Self::from_js(value)),
            None => Self::from_js(value),
        }
    }
}

/// A type that converts to a JavaScript value.
///
/// | Rust | gives |
/// | --- | --- |
/// | `()`; `None` | `undefined`; `null` |
/// | `bool`, `f32`, `f64` | a boolean; a number |
/// | integers | a number if that is exact and safe, and otherwise a BigInt |
/// | `&str`, `String`, `char` | a string |
/// | `Vec<T>`, `[T; N]`, `&[T]`, sets | an array |
/// | `HashMap<K, T>`, `BTreeMap<K, T>` | an object |
/// | [`Serde<T>`](crate::Serde) | whatever `T` serializes to |
/// | a [`Class`](crate::Class) | an instance |
/// | [`Result<T>`] | the value, or the error is thrown |
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not convert to a JavaScript value",
    note = "wrap a type that implements `Serialize` in `surmise::Serde`",
    note = "a `Result` must have `surmise::Error` as its error: use `.map_err(surmise::Error::host)`"
)]
pub trait IntoJs: Sized {
    /// Converts.
    fn into_js(self, engine: &Engine) -> Result<Value>;

    #[doc(hidden)]
    const IS_NOTHING: bool = false;

    #[doc(hidden)]
    fn write(self, Writer(vm): Writer<'_>) -> Result<Raw> {
        WeakEngine::of(vm).lend(vm, |loan| self.into_js(loan.engine))?.raw(vm)
    }

    #[doc(hidden)]
    #[inline]
    fn write_key(self, Writer(vm): Writer<'_>) -> Result<Key> {
        write(vm, self).and_then(|raw| vm.to_key(raw).catch(vm))
    }
}

pub struct Writer<'a>(pub(crate) &'a mut Vm);

/// One conversion into Rust.
pub struct Reader<'a> {
    /// Missing only if the value is no cell.
    vm: Option<&'a mut Vm>,
    /// Shared parts and holes let a small value stand for a huge one, so what has been made is counted.
    spent: usize,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub(crate) fn new(vm: &'a mut Vm) -> Reader<'a> {
        Reader { vm: Some(vm), spent: 0 }
    }

    #[inline(always)]
    pub(crate) fn detached() -> Reader<'a> {
        Reader { vm: None, spent: 0 }
    }

    #[inline(always)]
    pub(crate) fn vm(&mut self) -> &mut Vm {
        self.vm.as_mut().expect("a cell comes with its engine")
    }

    /// Accounts for memory that is about to be taken.
    #[inline(always)]
    pub(crate) fn spend(&mut self, bytes: usize) -> Result<()> {
        #[cold]
        fn too_large(limit: usize) -> Error {
            Error::type_error(format!("the value is too large: it would exceed the heap limit of {}", ByteSize(limit)))
        }
        self.spent = self.spent.saturating_add(bytes);
        let limit = self.vm().heap_limit();
        if self.spent > limit { Err(too_large(limit)) } else { Ok(()) }
    }
}

#[inline(always)]
pub(crate) fn read<T: FromJs>(vm: &mut Vm, raw: Raw) -> Result<T> {
    T::read(&mut Reader::new(vm), raw)
}

#[inline(always)]
pub(crate) fn write(vm: &mut Vm, value: impl IntoJs) -> Result<Raw> {
    value.write(Writer(vm))
}

/// The safepoint of a conversion, for each container that it enters and each item in one.
#[inline(always)]
pub(crate) fn step(vm: &mut Vm) -> Result<()> {
    if vm.is_within_stack() { vm.poll().catch(vm) } else { Err(Error::TooDeep) }
}

/// Implements [`FromJs`] by its hidden method.
macro_rules! from_js {
    ([$($generics:tt)*] $ty:ty, |$reader:pat_param, $raw:pat_param| $body:expr $(, $extra:item)?) => {
        impl<$($generics)*> $crate::FromJs for $ty {
            fn from_js(value: $crate::Value) -> $crate::Result<Self> {
                value.to()
            }

            #[inline]
            fn read($reader: &mut $crate::convert::Reader<'_>, $raw: surmise_runtime::Value) -> $crate::Result<Self> {
                $body
            }

            $($extra)?
        }
    };
}

/// Implements [`IntoJs`] by its hidden method.
macro_rules! into_js {
    ([$($generics:tt)*] $ty:ty, |$value:pat_param, $vm:pat_param| $body:expr $(, $extra:item)?) => {
        impl<$($generics)*> $crate::IntoJs for $ty {
            fn into_js(self, engine: &$crate::Engine) -> $crate::Result<$crate::Value> {
                engine.value(self)
            }

            #[inline]
            fn write(self, writer: $crate::convert::Writer<'_>) -> $crate::Result<surmise_runtime::Value> {
                let ($value, $vm) = (self, writer.0);
                $body
            }

            $($extra)?
        }
    };
}

pub(crate) use {from_js, into_js};
