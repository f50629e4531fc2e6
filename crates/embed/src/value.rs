//! Handles to JavaScript values.

use std::fmt;
use std::sync::Arc;

use surmise_runtime::{JsResult, List, Value as Raw, Vm};

use crate::engine::WeakEngine;
use crate::roots::Root;
use crate::{Error, Result};

/// A JavaScript value, kept alive for as long as this is. `undefined`, `null`, booleans and numbers fit any engine;
/// the others give an error in any but their own, and once that is dropped.
#[derive(Clone)]
pub struct Value {
    content: Content,
    /// Dangles in a value that the host made by itself.
    engine: WeakEngine,
}

#[derive(Clone)]
enum Content {
    Immediate(Raw),
    Cell(Arc<Root>),
}

impl Value {
    pub(crate) fn new(vm: &mut Vm, raw: Raw) -> Value {
        let content = if raw.is_cell() { Content::Cell(Arc::new(Root::new(vm, raw))) } else { Content::Immediate(raw) };
        Value { content, engine: WeakEngine::of(vm) }
    }

    fn immediate(raw: Raw) -> Value {
        Value { content: Content::Immediate(raw), engine: WeakEngine::default() }
    }

    pub(crate) fn raw(&self, vm: &mut Vm) -> Result<Raw> {
        match &self.content {
            Content::Immediate(raw) => Ok(*raw),
            Content::Cell(root) => root.get(vm).ok_or(Error::WrongEngine),
        }
    }

    fn as_immediate(&self) -> Option<Raw> {
        match self.content {
            Content::Immediate(raw) => Some(raw),
            Content::Cell(_) => None,
        }
    }

    /// Enters the value's engine with the raw forms of this value and `others`.
    fn with<T>(&self, others: &[&Value], body: impl FnOnce(&mut Vm, Raw, &[Raw]) -> JsResult<T>) -> Result<T> {
        self.engine.upgrade()?.enter(|vm| {
            let (raw, mut raws) = (self.raw(vm)?, List::new());
            for other in others {
                let other = other.raw(vm)?;
                raws.push(vm, other);
            }
            body(vm, raw, &raws).map_err(|thrown| Error::caught(vm, thrown))
        })
    }

    pub fn undefined() -> Value {
        Value::immediate(Raw::UNDEFINED)
    }

    pub fn null() -> Value {
        Value::immediate(Raw::NULL)
    }

    pub fn is_undefined(&self) -> bool {
        self.as_immediate().is_some_and(Raw::is_undefined)
    }

    pub fn is_null(&self) -> bool {
        self.as_immediate().is_some_and(Raw::is_null)
    }

    /// The number, if the value is one.
    pub fn as_number(&self) -> Option<f64> {
        self.as_immediate()?.as_number()
    }

    /// The boolean, if the value is one.
    pub fn as_bool(&self) -> Option<bool> {
        self.as_immediate()?.as_bool()
    }

    /// Converts as `Boolean(value)` does.
    pub fn to_bool(&self) -> Result<bool> {
        self.as_immediate().map_or_else(|| self.with(&[], |_, raw, _| Ok(raw.is_truthy())), |raw| Ok(raw.is_truthy()))
    }

    /// Converts as `+value` does.
    pub fn to_number(&self) -> Result<f64> {
        match self.as_immediate() {
            Some(raw) if raw.is_undefined() => Ok(f64::NAN),
            Some(raw) => Ok(raw.as_number().unwrap_or(raw.is_truthy().into())),
            None => self.with(&[], |vm, raw, _| vm.to_number(raw)),
        }
    }

    /// Converts as `` `${value}` `` does. A lone surrogate becomes U+FFFD.
    pub fn to_string(&self) -> Result<String> {
        match self.as_immediate() {
            Some(raw) => Ok(surmise_runtime::error::describe(raw)),
            None => self.with(&[], |vm, raw, _| Ok(vm.to_string(raw)?.to_lossy())),
        }
    }

    /// `value[name]`
    pub fn get(&self, name: &str) -> Result<Value> {
        self.with(&[], |vm, raw, _| {
            let key = vm.key(name);
            vm.get_value(raw, key).map(|found| Value::new(vm, found))
        })
    }

    /// `value[name] = new`, as strict code does it.
    pub fn set(&self, name: &str, new: &Value) -> Result<()> {
        self.with(&[new], |vm, raw, new| {
            let key = vm.key(name);
            vm.store(raw, key, new[0], surmise_runtime::StoreMode::Strict)
        })
    }

    /// `value.call(this, ...arguments)`
    pub fn call(&self, this: &Value, arguments: &[Value]) -> Result<Value> {
        let all: Vec<&Value> = std::iter::once(this).chain(arguments).collect();
        self.with(&all, |vm, raw, all| {
            let function = vm.expect_callable(raw)?;
            vm.call(function, all[0], &all[1..]).map(|result| Value::new(vm, result))
        })
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Value {
        Value::immediate(flag.into())
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Value {
        Value::immediate(number.into())
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Value {
        // Another NaN's bits could pass for a pointer.
        Value::immediate(if number.is_nan() { Raw::NAN } else { number.into() })
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let described = self.as_immediate().map_or_else(
            || self.with(&[], |_, raw, _| Ok(surmise_runtime::error::describe(raw))),
            |raw| Ok(surmise_runtime::error::describe(raw)),
        );
        f.write_str(described.as_deref().unwrap_or("<unavailable>"))
    }
}
