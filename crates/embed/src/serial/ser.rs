//! From Rust to JavaScript.
//!
//! A `Serialize` implementation may box the state of a container, where the collector would not find it. So whatever
//! is being filled is also on the machine's value stack.

use serde::ser::{self, Serialize};
use surmise_runtime::{Array, Attributes, Gc, Key, Object, OwnProperty, Value as Raw, Vm};

use super::records::{Path, Tree};
use super::{Fault, MAX_DEPTH, Outcome};
use crate::convert::{append, integer, new_array, new_string, number, step};
use crate::error::{Catch, Step};
use crate::handles::copy_to_uint8_array;
use crate::shield::shield;
use crate::{Error, Result};

pub(super) fn serialize(vm: &mut Vm, value: &impl Serialize) -> Result<Raw> {
    // SAFETY: the engine is not lent to the value, so no other serializer starts until this one is gone.
    let (top, tree) = (vm.stack.top, unsafe { Tree::of(vm) });
    let result = shield(|| value.serialize(Serializer { vm, tree: &tree, depth: 0 }));
    vm.stack.top = top;
    result?.map_err(|fault| fault.0.error)
}

struct Serializer<'a> {
    vm: &'a mut Vm,
    tree: &'a Tree,
    depth: usize,
}

/// A container that is being filled.
struct Container<'a> {
    inner: Serializer<'a>,
    /// Where its values on the value stack start.
    base: *mut Raw,
    kept: usize,
    /// The enum variant that it is the content of.
    variant: Option<&'static str>,
}

impl<'a> Serializer<'a> {
    #[inline(always)]
    fn open(self, variant: Option<&'static str>) -> Outcome<Container<'a>> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::too_deep(None));
        }
        step(self.vm)?;
        let base = self.vm.stack.top;
        Ok(Container { inner: Serializer { depth: self.depth + 1, ..self }, base, kept: 0, variant })
    }

    #[inline]
    fn sequence(self, len: usize, variant: Option<&'static str>) -> Outcome<Sequence<'a>> {
        let mut container = self.open(variant)?;
        let array = new_array(container.inner.vm, len)?;
        container.keep(array.into())?;
        Ok(Sequence { container, array })
    }

    #[inline(always)]
    fn record(self, name: &'static str, variant: Option<&'static str>) -> Outcome<Record<'a>> {
        Ok(Record { path: self.tree.start(variant.unwrap_or(name)), container: self.open(variant)? })
    }
}

impl Container<'_> {
    #[inline(always)]
    fn convert<T: Serialize + ?Sized>(&mut self, value: &T, place: impl FnOnce(Error) -> Error) -> Outcome<Raw> {
        let Serializer { ref mut vm, tree, depth } = self.inner;
        value.serialize(Serializer { vm, tree, depth }).map_err(|fault| {
            fault.map(|error| self.variant.into_iter().fold(place(error), |error, name| error.within(Step::Name(name))))
        })
    }

    #[inline(always)]
    fn keep(&mut self, value: Raw) -> Outcome<()> {
        let vm = &mut *self.inner.vm;
        // An inner container that failed, and whose error was ignored, has left its values.
        vm.stack.top = self.base.wrapping_add(self.kept);
        let slot = vm.push_values(1).catch(vm)?;
        // SAFETY: the word was just taken.
        unsafe { slot.write(value) };
        self.kept += 1;
        Ok(())
    }

    #[inline(always)]
    fn close(self, content: Raw) -> Outcome<Raw> {
        let Serializer { vm, tree, .. } = self.inner;
        vm.stack.top = self.base;
        let Some(variant) = self.variant else { return Ok(content) };
        let path = tree.then(vm, tree.start(variant), variant);
        Ok(tree.build(vm, path, &[content]).into())
    }
}

macro_rules! scalars {
    ($($method:ident($ty:ty)),* => |$vm:pat_param, $value:ident| $body:expr) => {$(
        #[inline]
        fn $method(self, $value: $ty) -> Outcome<Raw> {
            let $vm = self.vm;
            Ok($body)
        }
    )*};
}

impl<'a> ser::Serializer for Serializer<'a> {
    type Ok = Raw;
    type Error = Fault;
    type SerializeSeq = Sequence<'a>;
    type SerializeTuple = Sequence<'a>;
    type SerializeTupleStruct = Sequence<'a>;
    type SerializeTupleVariant = Sequence<'a>;
    type SerializeMap = Map<'a>;
    type SerializeStruct = Record<'a>;
    type SerializeStructVariant = Record<'a>;

    scalars! {
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64), serialize_i128(i128),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64), serialize_u128(u128)
        => |vm, value| integer(vm, value)
    }
    scalars!(serialize_bool(bool) => |_, value| value.into());
    scalars!(serialize_f32(f32) => |_, value| number(value.into()));
    scalars!(serialize_f64(f64) => |_, value| number(value));
    scalars!(serialize_char(char) => |vm, value| new_string(vm, value.encode_utf8(&mut [0; 4]))?);
    scalars!(serialize_str(&str) => |vm, value| new_string(vm, value)?);
    scalars!(serialize_bytes(&[u8]) => |vm, value| copy_to_uint8_array(vm, value)?);

    #[inline]
    fn serialize_none(self) -> Outcome<Raw> {
        Ok(Raw::NULL)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome<Raw> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Outcome<Raw> {
        Ok(Raw::NULL)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Outcome<Raw> {
        Ok(Raw::NULL)
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Outcome<Raw> {
        Ok(self.vm.atom(variant).into())
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Outcome<Raw> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T>(self, _: &'static str, _: u32, variant: &'static str, value: &T) -> Outcome<Raw>
    where
        T: Serialize + ?Sized,
    {
        let mut container = self.open(Some(variant))?;
        let content = container.convert(value, |error| error)?;
        container.close(content)
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Outcome<Sequence<'a>> {
        self.sequence(len.unwrap_or(0), None)
    }

    #[inline]
    fn serialize_tuple(self, len: usize) -> Outcome<Sequence<'a>> {
        self.sequence(len, None)
    }

    fn serialize_tuple_struct(self, _: &'static str, len: usize) -> Outcome<Sequence<'a>> {
        self.sequence(len, None)
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, name: &'static str, len: usize) -> Outcome<Sequence<'a>> {
        self.sequence(len, Some(name))
    }

    fn serialize_map(self, _: Option<usize>) -> Outcome<Map<'a>> {
        let mut container = self.open(None)?;
        let object = container.inner.vm.new_object();
        container.keep(object.into())?;
        Ok(Map { container, object, key: None })
    }

    #[inline(always)]
    fn serialize_struct(self, name: &'static str, _: usize) -> Outcome<Record<'a>> {
        self.record(name, None)
    }

    #[inline]
    fn serialize_struct_variant(self, of: &'static str, _: u32, name: &'static str, _: usize) -> Outcome<Record<'a>> {
        self.record(of, Some(name))
    }
}

struct Sequence<'a> {
    container: Container<'a>,
    array: Gc<Array>,
}

macro_rules! sequences {
    ($($name:ident::$method:ident),*) => {$(
        impl ser::$name for Sequence<'_> {
            type Ok = Raw;
            type Error = Fault;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
                let array = self.array;
                let item = self.container.convert(value, |error| error.within(Step::Index(array.len())))?;
                Ok(append(self.container.inner.vm, array, item)?)
            }

            #[inline]
            fn end(self) -> Outcome<Raw> {
                self.container.close(self.array.into())
            }
        }
    )*};
}

sequences! {
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
}

struct Record<'a> {
    container: Container<'a>,
    path: Path,
}

macro_rules! records {
    ($($name:ident),*) => {$(
        impl ser::$name for Record<'_> {
            type Ok = Raw;
            type Error = Fault;

            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Outcome<()> {
                let value = self.container.convert(value, |error| error.within(Step::Name(name)))?;
                self.container.keep(value)?;
                self.path = self.container.inner.tree.then(self.container.inner.vm, self.path, name);
                Ok(())
            }

            #[inline]
            fn end(self) -> Outcome<Raw> {
                let Record { container, path } = self;
                // SAFETY: `keep` has written these words.
                let values = unsafe { std::slice::from_raw_parts(container.base, container.kept) };
                let object = container.inner.tree.build(container.inner.vm, path, values);
                container.close(object.into())
            }
        }
    )*};
}

records!(SerializeStruct, SerializeStructVariant);

struct Map<'a> {
    container: Container<'a>,
    object: Gc<Object>,
    key: Option<Key>,
}

impl ser::SerializeMap for Map<'_> {
    type Ok = Raw;
    type Error = Fault;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome<()> {
        self.key = None;
        self.container.kept = 1;
        let name = self.container.convert(key, |error| error)?;
        if name.is_object() || name.is_nullish() {
            return Err(Error::expected("a string, a number or a boolean as a map's key", name).into());
        }
        let vm = &mut *self.container.inner.vm;
        let key = vm.to_key(name).catch(vm)?;
        self.container.keep(key.as_string().map_or(Raw::UNDEFINED, Raw::from))?;
        self.key = Some(key);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome<()> {
        let key = self.key.take().ok_or_else(|| Error::type_error("a map's value came before its key"))?;
        let value = self.container.convert(value, |error| error.within_key(key))?;
        let vm = &mut *self.container.inner.vm;
        vm.put_own(self.object, key, OwnProperty::data(value, Attributes::DEFAULT));
        Ok(step(vm)?)
    }

    fn end(self) -> Outcome<Raw> {
        self.container.close(self.object.into())
    }
}
