//! Strings that stay in the engine.

use crate::{Engine, Result, Value};

handle! {
    /// A JavaScript string, for passing one on without copying it, or for keeping its lone surrogates.
    JsString(Value), |raw| raw.is_string(), "a string"
}

impl Engine {
    /// Copies text into the engine.
    pub fn string(&self, text: &str) -> Result<JsString> {
        self.create(text)
    }

    /// Copies UTF-16 units into the engine, whether or not they are well formed.
    pub fn string_from_utf16(&self, units: &[u16]) -> Result<JsString> {
        self.enter(|vm| {
            crate::convert::reserve_string(vm, units.len())?;
            let string = vm.new_string_from(surmise_runtime::Units::Utf16(units));
            crate::convert::read(vm, string.into())
        })
    }
}

impl JsString {
    /// The UTF-16 units.
    pub fn to_utf16(&self) -> Result<Vec<u16>> {
        self.enter(|vm, raw| Ok(raw.as_string().expect("it was tested").units(vm).iter().collect()))
    }
}
