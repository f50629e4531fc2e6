//! Rust closures as JavaScript functions.

use crate::call::{Signature, new_function};
use crate::convert::read;
use crate::{Call, Engine, Function, IntoJs, Parameter, Result};

/// A closure or function with up to twelve [`Parameter`]s, before which it may take `&Engine`.
///
/// `Signature` only tells the implementations apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a JavaScript function",
    note = "give every parameter a type: `&Engine` first if needed, then owned types that implement `surmise::Parameter`",
    note = "the closure must be `Fn + Send + 'static`: keep changing state in a `Cell`, a `RefCell` or an `Arc<Mutex<_>>`"
)]
pub trait HostFunction<Signature>: Send + 'static {
    /// What it returns.
    type Output;

    /// How many arguments it requires.
    const LENGTH: usize;

    /// Converts the arguments and calls it.
    fn invoke(&self, call: &Call<'_>) -> Result<Self::Output>;
}

macro_rules! host_functions {
    (@one $($parameter:ident)*) => {
        impl<Body, Output, $($parameter: Parameter),*> HostFunction<fn($($parameter),*)> for Body
        where
            Body: Fn($($parameter),*) -> Output + Send + 'static,
        {
            type Output = Output;

            const LENGTH: usize = 0 $(+ $parameter::REQUIRED)*;

            #[inline(always)]
            fn invoke(&self, _call: &Call<'_>) -> Result<Output> {
                Ok(self($($parameter::take(_call, "")?),*))
            }
        }

        impl<Body, Output, $($parameter: Parameter),*> HostFunction<(Engine, fn($($parameter),*))> for Body
        where
            Body: Fn(&Engine, $($parameter),*) -> Output + Send + 'static,
        {
            type Output = Output;

            const LENGTH: usize = 0 $(+ $parameter::REQUIRED)*;

            #[inline(always)]
            fn invoke(&self, call: &Call<'_>) -> Result<Output> {
                Ok(self(call.engine(), $($parameter::take(call, "")?),*))
            }
        }
    };
    () => { host_functions!(@one); };
    ($first:ident $($rest:ident)*) => {
        host_functions!(@one $first $($rest)*);
        host_functions!($($rest)*);
    };
}

host_functions!(A B C D E F G H I J K L);

impl Engine {
    /// Makes a JavaScript function of a typed closure.
    ///
    /// An argument that does not convert is a `TypeError` that names it. An error that the closure returns is thrown,
    /// and so is a panic. Handles that it captures keep their values alive for as long as the function is, so one
    /// that leads back to the function keeps both until the engine is dropped; a [`Class`](crate::Class) has no such
    /// limit.
    pub fn function<S, F: HostFunction<S, Output: IntoJs>>(&self, name: &str, body: F) -> Result<Function> {
        self.function_of(name, F::LENGTH, move |call| call.finish(body.invoke(call)?))
    }

    /// Makes a [function](Self::function), and a global of it.
    pub fn register<S>(&self, name: &str, body: impl HostFunction<S, Output: IntoJs>) -> Result<()> {
        self.global()?.set(name, self.function(name, body)?)
    }

    pub(crate) fn function_of(
        &self,
        name: &str,
        length: usize,
        body: impl Fn(&Call<'_>) -> Result<()> + Send + 'static,
    ) -> Result<Function> {
        self.enter(|vm| {
            crate::convert::reserve_string(vm, name.len())?;
            let function = new_function(vm, Signature { name, full_name: name, length, constructs: false }, body);
            read(vm, function.into())
        })
    }
}
