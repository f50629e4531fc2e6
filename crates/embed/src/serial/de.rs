//! From JavaScript to Rust.
//!
//! A `Deserialize` implementation may box what it is given, where the collector would not find it. So the function
//! that hands a value over also keeps it in its own frame.

use std::borrow::Cow;
use std::hint::black_box;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};
use surmise_runtime::{Boxed, Gc, Key, Kind, List, Object, Shape, Unpacked, Value as Raw, Values};

use super::keys::Name;
use super::{Fault, MAX_DEPTH, Outcome};
use crate::convert::{Elements, Reader, entries_of, integer_of, step, text_of};
use crate::error::{Catch, Step};
use crate::handles::{bytes_of, enumerable_keys};
use crate::{Error, FromJs, Result};

pub(super) fn deserialize<T: DeserializeOwned>(reader: &mut Reader<'_>, raw: Raw) -> Result<T> {
    Place { reader, depth: 0 }.convert(raw, std::marker::PhantomData).map_err(|fault| fault.0.error)
}

struct Place<'a, 'vm> {
    reader: &'a mut Reader<'vm>,
    depth: usize,
}

impl<'vm> Place<'_, 'vm> {
    #[inline(always)]
    fn again(&mut self) -> Place<'_, 'vm> {
        Place { reader: self.reader, depth: self.depth }
    }

    #[inline(always)]
    fn convert<'de, S: DeserializeSeed<'de>>(&mut self, raw: Raw, seed: S) -> Outcome<S::Value> {
        let result = seed.deserialize(Deserializer { place: self.again(), raw });
        black_box(raw);
        result
    }

    /// Runs `body` for the inside of a container.
    #[inline(always)]
    fn within<T>(self, container: Raw, body: impl FnOnce(Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::too_deep(Some(container.bits())));
        }
        step(self.reader.vm())?;
        body(Place { depth: self.depth + 1, ..self }).map_err(|fault| fault.leaving(container))
    }
}

impl Fault {
    #[cold]
    fn leaving(self, container: Raw) -> Fault {
        if self.0.deepest == Some(container.bits()) {
            self.map(|_| Error::type_error("the value contains itself"))
        } else {
            self
        }
    }
}

struct Deserializer<'a, 'vm> {
    place: Place<'a, 'vm>,
    raw: Raw,
}

impl<'de> Deserializer<'_, '_> {
    #[cold]
    fn mismatch(&self, wanted: &dyn de::Expected) -> Fault {
        Error::expected(wanted, self.raw).into()
    }

    #[inline]
    fn sequence<V: Visitor<'de>>(self, elements: Elements, visitor: V) -> Outcome<V::Value> {
        let result = self.place.within(self.raw, |place| {
            let mut items = Items { place, elements, taken: 0 };
            let value = visitor.visit_seq(&mut items)?;
            if items.taken < elements.len {
                return Err(de::Error::invalid_length(elements.len, &&*format!("{} items", items.taken)));
            }
            Ok(value)
        });
        black_box(elements.object);
        result
    }

    #[inline]
    fn map<V: Visitor<'de>>(self, object: Gc<Object>, visitor: V) -> Outcome<V::Value> {
        self.place.within(self.raw, |place| {
            if let Some(entries) = (object.kind() == Kind::Instance).then(|| entries_of(place.reader, object)) {
                let entries = entries?.ok_or_else(|| Error::expected(&visitor as &dyn de::Expected, object.into()))?;
                let result = visitor.visit_map(Entries { place, entries: &entries, taken: 0 });
                black_box(&entries);
                return result;
            }
            let mut properties = Properties::of(place, object)?;
            visitor.visit_map(&mut properties)
        })
    }

    /// Objects with internal state have no properties to read, but dates and the like say how they want to be seen.
    fn other<V: Visitor<'de>>(mut self, object: Gc<Object>, visitor: V) -> Outcome<V::Value> {
        let vm = self.place.reader.vm();
        let Some(method) = vm.get_method(self.raw, vm.names.to_json).catch(vm)? else {
            return self.map(object, visitor);
        };
        let raw = vm.call(method, object, &[]).catch(vm)?;
        let result = self
            .place
            .again()
            .within(self.raw, |place| de::Deserializer::deserialize_any(Deserializer { place, raw }, visitor));
        black_box(raw);
        result
    }

    /// For a visitor that wants a primitive, so that no container is walked for it.
    #[inline]
    fn primitive<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.raw.as_object() {
            Some(object) if matches!(object.kind(), Kind::Instance | Kind::DataView) => self.other(object, visitor),
            Some(_) | None => Err(self.mismatch(&visitor)),
        }
    }
}

macro_rules! by_conversion {
    ($($method:ident $visit:ident),* $(,)?) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
            visitor.$visit(FromJs::read(self.place.reader, self.raw)?)
        }
    )*};
}

macro_rules! same_as {
    ($target:ident: $($method:ident($($ty:ty),*)),*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $ty,)* visitor: V) -> Outcome<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Deserializer<'_, '_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.raw.unpack() {
            Unpacked::Undefined | Unpacked::Null => visitor.visit_unit(),
            Unpacked::Boolean(flag) => visitor.visit_bool(flag),
            Unpacked::Number(number) if number == 0.0 && number.is_sign_negative() => visitor.visit_f64(number),
            Unpacked::Number(_) | Unpacked::BigInt(_) => {
                if let Some(natural) = integer_of(self.raw) {
                    visitor.visit_u64(natural)
                } else if let Some(negative) = integer_of(self.raw) {
                    visitor.visit_i64(negative)
                } else if let Some(number) = self.raw.as_number() {
                    visitor.visit_f64(number)
                } else if let Some(large) = integer_of(self.raw) {
                    visitor.visit_u128(large)
                } else {
                    self.deserialize_i128(visitor)
                }
            }
            Unpacked::String(_) => self.deserialize_str(visitor),
            Unpacked::Symbol(_) => Err(self.mismatch(&visitor)),
            Unpacked::Object(_) if self.raw.is_callable() => Err(self.mismatch(&visitor)),
            Unpacked::Object(object) => match Elements::of(self.place.reader, self.raw, size_of::<Raw>())? {
                Some(elements) => self.sequence(elements, visitor),
                None if bytes_of(self.raw).is_some() => self.deserialize_bytes(visitor),
                None if matches!(object.kind(), Kind::Instance | Kind::DataView) => self.other(object, visitor),
                None => self.map(object, visitor),
            },
        }
    }

    by_conversion! {
        deserialize_bool visit_bool, deserialize_f32 visit_f32, deserialize_f64 visit_f64, deserialize_char visit_char,
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32, deserialize_i64 visit_i64,
        deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32, deserialize_u64 visit_u64,
        deserialize_i128 visit_i128, deserialize_u128 visit_u128,
    }

    #[inline]
    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let Some(string) = self.raw.as_string() else { return self.primitive(visitor) };
        match text_of(self.place.reader, string)? {
            Cow::Borrowed(text) => visitor.visit_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let Some(bytes) = bytes_of(self.raw).transpose()? else { return self.deserialize_any(visitor) };
        self.place.reader.spend(bytes.len())?;
        // SAFETY: this holds the machine, so nothing runs or collects until the visitor returns.
        visitor.visit_bytes(unsafe { bytes.as_ref() })
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if self.raw.is_nullish() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if self.raw.is_nullish() { visitor.visit_unit() } else { Err(self.mismatch(&visitor)) }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Outcome<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let elements = Elements::of(self.place.reader, self.raw, size_of::<Raw>())?;
        let elements = elements.ok_or_else(|| self.mismatch(&visitor))?;
        self.sequence(elements, visitor)
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let object = self.raw.as_object().filter(|object| !object.kind().is_callable() && object.as_array().is_none());
        let object = object.ok_or_else(|| self.mismatch(&visitor))?;
        self.map(object, visitor)
    }

    fn deserialize_enum<V>(self, _: &'static str, _: &'static [&'static str], visitor: V) -> Outcome<V::Value>
    where
        V: Visitor<'de>,
    {
        if let Some(string) = self.raw.as_string() {
            return visitor.visit_enum(de::value::StrDeserializer::new(&text_of(self.place.reader, string)?));
        }
        let (raw, object) = (self.raw, self.raw.as_object().ok_or_else(|| self.mismatch(&visitor))?);
        self.place.within(raw, |place| {
            let mut properties = Properties::of(place, object)?;
            if properties.len != 1 {
                return Err(Error::expected("a string, or an object with one property", raw).into());
            }
            visitor.visit_enum(de::value::MapAccessDeserializer::new(&mut properties))
        })
    }

    #[inline]
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_unit()
    }

    same_as!(deserialize_str: deserialize_string());
    same_as!(deserialize_any: deserialize_identifier());
    same_as!(deserialize_bytes: deserialize_byte_buf());
    same_as!(deserialize_unit: deserialize_unit_struct(&'static str));
    same_as!(deserialize_seq: deserialize_tuple(usize), deserialize_tuple_struct(&'static str, usize));
    same_as!(deserialize_map: deserialize_struct(&'static str, &'static [&'static str]));
}

struct Items<'a, 'vm> {
    place: Place<'a, 'vm>,
    elements: Elements,
    taken: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_, '_> {
    type Error = Fault;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        let index = self.taken;
        if index == self.elements.len {
            return Ok(None);
        }
        self.taken += 1;
        let item = self.elements.get(self.place.reader.vm(), index)?;
        self.place.convert(item, seed).map(Some).map_err(|fault| fault.map(|error| error.within(Step::Index(index))))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.elements.len - self.taken)
    }
}

/// A `Map`'s keys and values, in turns.
struct Entries<'a, 'vm> {
    place: Place<'a, 'vm>,
    entries: &'a List,
    taken: usize,
}

impl<'de> de::MapAccess<'de> for Entries<'_, '_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        (self.taken < self.entries.len()).then(|| self.next_value_seed(seed)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        let (raw, entry) = (self.entries.get(self.taken).copied().unwrap_or_default(), self.taken / 2);
        self.taken += 1;
        step(self.place.reader.vm())?;
        self.place.convert(raw, seed).map_err(|fault| fault.map(|error| error.within(Step::Index(entry))))
    }
}

/// An object's own enumerable properties, as they are at the start.
struct Properties<'a, 'vm> {
    place: Place<'a, 'vm>,
    object: Gc<Object>,
    /// Strings.
    names: Gc<Values>,
    len: usize,
    /// While the object has this shape, each name's position is also its slot's.
    plain_shape: Option<Gc<Boxed<Shape>>>,
    taken: usize,
    value: Raw,
}

impl<'a, 'vm> Properties<'a, 'vm> {
    #[inline]
    fn of(place: Place<'a, 'vm>, object: Gc<Object>) -> Outcome<Self> {
        let vm = place.reader.vm();
        let shape = vm.shape_of(object);
        let (names, is_plain) = if object.kind() == Kind::Object && vm.has_only_names(object) && !shape.is_dictionary()
        {
            let names = vm.enumerable_names(shape).catch(vm)?;
            (names, names.len() == shape.slot_count())
        } else {
            let keys = enumerable_keys(vm, object)?;
            let names: Vec<Raw> = keys.iter().map(|key| key.to_value(vm)).collect();
            (vm.new_values_from(&names), false)
        };
        place.reader.spend(names.len() * size_of::<Raw>())?;
        let plain_shape = is_plain.then_some(shape);
        Ok(Properties { place, object, names, len: names.len(), plain_shape, taken: 0, value: Raw::UNDEFINED })
    }

    #[inline(always)]
    fn value_at(&mut self, position: usize) -> Result<Raw> {
        if let Some(shape) = self.plain_shape.filter(|shape| shape.id() == self.object.shape_id()) {
            let value = self.object.slot(shape.slot(position));
            // The slot of an accessor holds a cell that is no JavaScript value.
            if value.as_cell().is_none_or(|cell| cell.kind() >= Kind::Symbol) {
                return Ok(value);
            }
        }
        self.look_up(position)
    }

    fn look_up(&mut self, position: usize) -> Result<Raw> {
        let key = self.key_at(position);
        let vm = self.place.reader.vm();
        step(vm)?;
        vm.get(self.object, key).catch(vm)
    }

    #[inline(always)]
    fn name_at(&self, position: usize) -> Gc<surmise_runtime::Str> {
        self.names.get(position).as_string().expect("names are strings")
    }

    fn key_at(&mut self, position: usize) -> Key {
        let name = self.name_at(position);
        self.place.reader.vm().string_key(name)
    }

    #[cold]
    fn blame(&mut self, fault: Fault) -> Fault {
        let Some(position) = self.taken.checked_sub(1) else { return fault };
        let key = self.key_at(position);
        fault.map(|error| error.within_key(key))
    }
}

impl<'de> de::MapAccess<'de> for Properties<'_, '_> {
    type Error = Fault;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        while self.taken < self.len {
            let position = self.taken;
            self.taken += 1;
            self.value = self.value_at(position)?;
            if !self.value.is_undefined() {
                let name = self.name_at(position);
                return seed.deserialize(Name(&text_of(self.place.reader, name)?)).map(Some);
            }
        }
        Ok(None)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        self.place.convert(self.value, seed).map_err(|fault| self.blame(fault))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len - self.taken)
    }
}
