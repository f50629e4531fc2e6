//! Calling JavaScript.

use surmise_runtime::Value as Raw;

use crate::convert::{Writer, read, write};
use crate::{FromJs, IntoArguments, IntoJs, Object, Result};

handle! {
    /// Anything that can be called. Arguments are `()`, one value, a tuple, or a [`Rest`](crate::Rest).
    Function(Object), |raw| raw.is_callable(), "a function"
}

impl Function {
    /// `function(...arguments)`
    #[inline]
    pub fn call<T: FromJs>(&self, arguments: impl IntoArguments) -> Result<T> {
        self.call_with((), arguments)
    }

    /// `function.call(this, ...arguments)`
    #[inline]
    pub fn call_with<T: FromJs>(&self, this: impl IntoJs, arguments: impl IntoArguments) -> Result<T> {
        self.enter(|vm, function| {
            let this = write(vm, this)?;
            let result = arguments.pass(Writer(vm), |vm, arguments| vm.call(function, this, arguments))?;
            read(vm, result)
        })
    }

    /// `new function(...arguments)`
    pub fn construct<T: FromJs>(&self, arguments: impl IntoArguments) -> Result<T> {
        self.enter(|vm, function| {
            let construct = |vm: &mut surmise_runtime::Vm, arguments: &[Raw]| {
                vm.construct(function, arguments, function).map(Raw::from)
            };
            let result = arguments.pass(Writer(vm), construct)?;
            read(vm, result)
        })
    }
}
