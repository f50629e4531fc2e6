//! A handle to a value of any type.

use std::fmt;
use std::sync::Arc;

use surmise_runtime::{Unpacked, Value as Raw, Vm};

use crate::convert::{Reader, from_js, into_js, read};
use crate::error::{Catch, describe};
use crate::roots::{Root, Roots};
use crate::{Engine, Error, FromJs, Result};

/// A JavaScript value, kept alive for as long as this is. Cloning it copies the reference.
///
/// `undefined`, `null`, booleans and numbers fit any engine. The others give [`Error::WrongEngine`] in any but their
/// own, and [`Error::EngineDropped`] once that is gone.
#[derive(Clone)]
pub struct Value(Content);

#[derive(Clone)]
enum Content {
    Immediate(Raw),
    Cell(Arc<Root>, Type),
}

/// What `typeof` tells apart, and `null`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `undefined`
    Undefined,
    /// `null`
    Null,
    /// `true` or `false`
    Boolean,
    /// A double.
    Number,
    /// An integer of any size.
    BigInt,
    /// A sequence of UTF-16 units.
    String,
    /// A unique key.
    Symbol,
    /// An object that cannot be called.
    Object,
    /// An object that can.
    Function,
}

impl Type {
    #[inline]
    fn of(raw: Raw) -> Type {
        match raw.unpack() {
            Unpacked::Undefined => Type::Undefined,
            Unpacked::Null => Type::Null,
            Unpacked::Boolean(_) => Type::Boolean,
            Unpacked::Number(_) => Type::Number,
            Unpacked::BigInt(_) => Type::BigInt,
            Unpacked::String(_) => Type::String,
            Unpacked::Symbol(_) => Type::Symbol,
            Unpacked::Object(object) if object.kind().is_callable() => Type::Function,
            Unpacked::Object(_) => Type::Object,
        }
    }
}

impl Value {
    #[inline]
    pub(crate) fn new(vm: &mut Vm, raw: Raw) -> Value {
        Value(if raw.is_cell() {
            Content::Cell(vm.state::<Roots>().add(raw), Type::of(raw))
        } else {
            Content::Immediate(raw)
        })
    }

    #[inline]
    pub(crate) fn raw(&self, vm: &mut Vm) -> Result<Raw> {
        match &self.0 {
            Content::Immediate(raw) => Ok(*raw),
            Content::Cell(root, _) if root.engine.is(vm.state::<Roots>().engine()) => root.get(),
            Content::Cell(..) => Err(Error::WrongEngine),
        }
    }

    #[inline(always)]
    pub(crate) fn root(&self) -> Option<&Root> {
        match &self.0 {
            Content::Immediate(_) => None,
            Content::Cell(root, _) => Some(root),
        }
    }

    #[inline]
    fn as_immediate(&self) -> Option<Raw> {
        match self.0 {
            Content::Immediate(raw) => Some(raw),
            Content::Cell(..) => None,
        }
    }

    /// The engine of a value that is known to be a cell.
    #[inline(always)]
    pub(crate) fn owner(&self) -> &Engine {
        &self.root().expect("the handle is to a cell").engine
    }

    /// Enters the engine of a value that is known to be a cell.
    #[inline(always)]
    pub(crate) fn enter<T>(&self, body: impl FnOnce(&mut Vm, Raw) -> Result<T>) -> Result<T> {
        let root = self.root().expect("the handle is to a cell");
        root.engine.enter(|vm| body(vm, root.get()?))
    }

    /// `undefined`
    pub const fn undefined() -> Value {
        Value(Content::Immediate(Raw::UNDEFINED))
    }

    /// `null`
    pub const fn null() -> Value {
        Value(Content::Immediate(Raw::NULL))
    }

    /// The value's type. This needs no engine.
    pub fn type_of(&self) -> Type {
        match self.0 {
            Content::Immediate(raw) => Type::of(raw),
            Content::Cell(_, known) => known,
        }
    }

    /// Whether it is `undefined`.
    pub fn is_undefined(&self) -> bool {
        self.type_of() == Type::Undefined
    }

    /// Whether it is `null`.
    pub fn is_null(&self) -> bool {
        self.type_of() == Type::Null
    }

    /// The number, if the value is one.
    pub fn as_number(&self) -> Option<f64> {
        self.as_immediate()?.as_number()
    }

    /// The boolean, if the value is one.
    pub fn as_bool(&self) -> Option<bool> {
        self.as_immediate()?.as_bool()
    }

    /// Converts to a Rust type or a more specific handle, without coercion.
    #[inline]
    pub fn to<T: FromJs>(&self) -> Result<T> {
        match self.as_immediate() {
            Some(raw) => T::read(&mut Reader::detached(), raw),
            None => self.enter(read),
        }
    }

    /// Converts as `Boolean(value)` does.
    pub fn to_bool(&self) -> Result<bool> {
        self.as_immediate().map_or_else(|| self.enter(|_, raw| Ok(raw.is_truthy())), |raw| Ok(raw.is_truthy()))
    }

    /// Converts as `+value` does.
    pub fn to_number(&self) -> Result<f64> {
        match self.as_immediate() {
            Some(raw) if raw.is_undefined() => Ok(f64::NAN),
            Some(raw) => Ok(raw.as_number().unwrap_or(raw.is_truthy().into())),
            None => self.enter(|vm, raw| vm.to_number(raw).catch(vm)),
        }
    }

    /// Converts as `` `${value}` `` does. A lone surrogate becomes U+FFFD.
    pub fn to_string(&self) -> Result<String> {
        match self.as_immediate() {
            Some(raw) => Ok(describe(raw)),
            None => self.enter(|vm, raw| Ok(vm.to_string(raw).catch(vm)?.to_lossy())),
        }
    }

    /// Compares as `Object.is` does.
    pub fn is(&self, other: &Value) -> Result<bool> {
        match (self.as_immediate(), other.as_immediate()) {
            (Some(a), Some(b)) => Ok(match a.as_number().zip(b.as_number()) {
                Some((a, b)) => a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
                None => a == b,
            }),
            (None, None) => self.enter(|vm, raw| other.raw(vm).map(|other| vm.same_value(raw, other))),
            (Some(_), None) | (None, Some(_)) => Ok(false),
        }
    }
}

from_js!([] Value, |reader, raw| Ok(if raw.is_cell() {
    Value::new(reader.vm(), raw)
} else {
    Value(Content::Immediate(raw))
}));
into_js!([] Value, |value, vm| value.raw(vm));
into_js!([] & Value, |value, vm| value.raw(vm));

impl Default for Value {
    fn default() -> Value {
        Value::undefined()
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Value {
        Value(Content::Immediate(flag.into()))
    }
}

impl From<i32> for Value {
    fn from(number: i32) -> Value {
        Value(Content::Immediate(number.into()))
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Value {
        Value(Content::Immediate(crate::convert::number(number)))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_immediate().map_or_else(|| self.enter(|_, raw| Ok(describe(raw))), |raw| Ok(describe(raw))) {
            Ok(text) => f.write_str(&text),
            Err(_) => self.type_of().fmt(f),
        }
    }
}
