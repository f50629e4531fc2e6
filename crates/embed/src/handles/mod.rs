//! Handles: owned references to JavaScript values.

/// Declares a handle that wraps a more general one, for the values that pass a test.
macro_rules! handle {
    (
        $(#[$doc:meta])*
        $name:ident $(<$param:ident: $bound:ident>)? ($inner:ty), |$raw:ident| $test:expr, $wanted:expr
    ) => {
        $(#[$doc])*
        pub struct $name $(<$param: $bound>)? ($inner $(, std::marker::PhantomData<fn() -> $param>)?);

        impl $(<$param: $bound>)? std::ops::Deref for $name $(<$param>)? {
            type Target = $inner;

            #[inline(always)]
            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl $(<$param: $bound>)? Clone for $name $(<$param>)? {
            fn clone(&self) -> Self {
                $name(self.0.clone() $(, std::marker::PhantomData::<fn() -> $param>)?)
            }
        }

        impl $(<$param: $bound>)? std::fmt::Debug for $name $(<$param>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        impl $(<$param: $bound>)? From<$name $(<$param>)?> for $crate::Value {
            fn from(handle: $name $(<$param>)?) -> $crate::Value {
                handle.0.into()
            }
        }

        impl $(<$param: $bound>)? $crate::Trace for $name $(<$param>)? {
            fn trace(&self, tracer: &mut $crate::Tracer<'_>) {
                $crate::Trace::trace(&self.0, tracer);
            }
        }

        $crate::convert::from_js!([$($param: $bound)?] $name $(<$param>)?, |reader, $raw| {
            if !$test {
                return Err($crate::Error::expected($wanted, $raw));
            }
            Ok($name($crate::FromJs::read(reader, $raw)? $(, std::marker::PhantomData::<fn() -> $param>)?))
        });
        $crate::convert::into_js!([$($param: $bound)?] $name $(<$param>)?, |handle, vm| handle.raw(vm));
        $crate::convert::into_js!([$($param: $bound)?] &$name $(<$param>)?, |handle, vm| handle.raw(vm));
    };
}

mod array;
mod bytes;
mod function;
mod object;
mod string;
mod value;

pub use array::Array;
pub use bytes::{ArrayBuffer, Element, TypedArray, Uint8Array};
pub(crate) use bytes::{Borrow, bytes_of, copy_to_uint8_array};
pub use function::Function;
pub(crate) use handle;
pub use object::Object;
pub(crate) use object::enumerable_keys;
pub use string::JsString;
pub use value::{Type, Value};
