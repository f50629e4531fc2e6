//! The arguments of a call from Rust.

use std::ops::{Deref, DerefMut};

use surmise_runtime::{JsResult, List, Value as Raw, Vm};

use super::{Writer, write};
use crate::error::Catch;
use crate::{IntoJs, Result};

/// Any number of arguments: the last parameter of a host function, or all the arguments of a call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rest<T>(pub Vec<T>);

impl<T> Deref for Rest<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T> DerefMut for Rest<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.0
    }
}

/// The arguments of a call: `()`, one [`IntoJs`] value, a tuple of up to twelve, or a [`Rest`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed as arguments",
    note = "pass `()`, one value that implements `IntoJs`, a tuple of such values, or a `surmise::Rest`"
)]
pub trait IntoArguments {
    #[doc(hidden)]
    fn pass(self, writer: Writer<'_>, call: impl FnOnce(&mut Vm, &[Raw]) -> JsResult) -> Result<Raw>;
}

impl<T: IntoJs> IntoArguments for T {
    #[inline(always)]
    fn pass(self, Writer(vm): Writer<'_>, call: impl FnOnce(&mut Vm, &[Raw]) -> JsResult) -> Result<Raw> {
        let argument = [write(vm, self)?];
        call(vm, if T::IS_NOTHING { &[] } else { &argument }).catch(vm)
    }
}

impl<T: IntoJs> IntoArguments for Rest<T> {
    fn pass(self, Writer(vm): Writer<'_>, call: impl FnOnce(&mut Vm, &[Raw]) -> JsResult) -> Result<Raw> {
        let mut arguments = List::new();
        for argument in self.0 {
            let argument = write(vm, argument)?;
            arguments.push(vm, argument);
        }
        call(vm, &arguments).catch(vm)
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $first_value:ident $($item:ident $value:ident)*) => {
        impl<$first: IntoJs, $($item: IntoJs),*> IntoArguments for ($first, $($item),*) {
            #[inline(always)]
            fn pass(self, Writer(vm): Writer<'_>, call: impl FnOnce(&mut Vm, &[Raw]) -> JsResult) -> Result<Raw> {
                let ($first_value, $($value),*) = self;
                let arguments = [write(vm, $first_value)?, $(write(vm, $value)?),*];
                call(vm, &arguments).catch(vm)
            }
        }

        tuples!($($item $value)*);
    };
}

tuples!(A a B b C c D d E e F f G g H h I i J j K k L l);
