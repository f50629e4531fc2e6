//! Conversions between types.

use surmise_bytecode::TypeName;

use crate::*;

/// Which primitive a conversion prefers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// Either, as for `+`.
    Default,
    /// A number, as for `<`.
    Number,
    /// A string, as for a key.
    String,
}

/// The text of recent numbers. It keeps nothing alive, so every collection clears it.
#[derive(Default)]
pub(crate) struct NumberStrings(Vec<Option<(Value, Gc<Str>)>>);

impl NumberStrings {
    const LINES: usize = 1024;

    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn line(&mut self, number: Value) -> &mut Option<(Value, Gc<Str>)> {
        if self.0.is_empty() {
            self.0.resize(NumberStrings::LINES, None);
        }
        &mut self.0[(number.bits() ^ number.bits() >> 40) as usize % NumberStrings::LINES]
    }
}

impl Vm {
    /// Converts an object by its own methods. Anything else stays as it is.
    #[inline]
    pub fn to_primitive(&mut self, value: Value, hint: Hint) -> JsResult {
        value.as_object().map_or(Ok(value), |object| self.object_to_primitive(object, hint))
    }

    fn object_to_primitive(&mut self, object: Gc<Object>, hint: Hint) -> JsResult {
        let Some(convert) = self.get_method(object.into(), self.symbols.to_primitive)? else {
            return self.ordinary_to_primitive(object, hint);
        };
        let name = match hint {
            Hint::Default => self.names.default,
            Hint::Number => self.names.number,
            Hint::String => self.names.string,
        };
        let name = name.to_value(self);
        let result = self.call(convert, object, &[name])?;
        if result.is_object() { Err(self.type_error("Cannot convert object to primitive value")) } else { Ok(result) }
    }

    /// Converts by `valueOf` and `toString` alone.
    pub fn ordinary_to_primitive(&mut self, object: Gc<Object>, hint: Hint) -> JsResult {
        let Names { to_string, value_of, .. } = self.names;
        for key in if hint == Hint::String { [to_string, value_of] } else { [value_of, to_string] } {
            let method = self.get(object, key)?;
            if method.is_callable() {
                let result = self.call(method, object, &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(self.type_error("Cannot convert object to primitive value"))
    }

    /// Converts as `+value` does.
    #[inline(always)]
    pub fn to_number(&mut self, value: Value) -> JsResult<f64> {
        value.as_number().map_or_else(|| self.other_to_number(value), Ok)
    }

    fn other_to_number(&mut self, value: Value) -> JsResult<f64> {
        match self.to_primitive(value, Hint::Number)?.unpack() {
            Unpacked::Number(number) => Ok(number),
            Unpacked::Null => Ok(0.0),
            Unpacked::Boolean(flag) => Ok(u8::from(flag).into()),
            Unpacked::String(string) => self.poll().and_then(|()| self.string_to_number(string)),
            Unpacked::Symbol(_) => Err(self.type_error("Cannot convert a Symbol value to a number")),
            Unpacked::BigInt(_) => Err(self.type_error("Cannot convert a BigInt value to a number")),
            Unpacked::Undefined | Unpacked::Object(_) => Ok(f64::NAN),
        }
    }

    /// A number or a BigInt.
    #[inline]
    pub fn to_numeric(&mut self, value: Value) -> JsResult {
        let primitive = self.to_primitive(value, Hint::Number)?;
        if primitive.is_number() || primitive.as_bigint().is_some() {
            Ok(primitive)
        } else {
            self.to_number(primitive).map(Value::number)
        }
    }

    /// Converts as `value | 0` does.
    #[inline]
    pub fn to_int32(&mut self, value: Value) -> JsResult<i32> {
        value.as_int().map_or_else(|| self.to_number(value).map(|number| numeric::to_int32(number)), Ok)
    }

    /// Converts as `value >>> 0` does.
    #[inline]
    pub fn to_uint32(&mut self, value: Value) -> JsResult<u32> {
        self.to_int32(value).map(|int| int as u32)
    }

    /// A whole number or an infinity, and never -0.
    #[inline]
    pub fn to_integer(&mut self, value: Value) -> JsResult<f64> {
        value.as_int().map_or_else(|| self.to_number(value).map(numeric::to_integer), |int| Ok(int.into()))
    }

    /// Clamped to the safe integers from zero up.
    #[inline]
    pub fn to_length(&mut self, value: Value) -> JsResult<u64> {
        value.as_int().map_or_else(
            || Ok((self.to_number(value)? as u64).min(numeric::MAX_SAFE_INTEGER)),
            |int| Ok(int.max(0) as u64),
        )
    }

    /// A safe integer from zero up, or a `RangeError` with this message.
    pub fn to_index(&mut self, value: Value, complaint: &str) -> JsResult<u64> {
        let integer = self.to_integer(value)?;
        if (0.0..=numeric::MAX_SAFE_INTEGER as f64).contains(&integer) {
            Ok(integer as u64)
        } else {
            Err(self.range_error(complaint))
        }
    }

    /// A position within `0..=length`, counted from the end if it is negative. `undefined` gives `default`.
    #[inline]
    pub fn to_relative_index(&mut self, value: Value, length: u64, default: u64) -> JsResult<u64> {
        let offset = match value.as_int() {
            Some(int) => i64::from(int),
            None if value.is_undefined() => return Ok(default),
            None => self.to_integer(value)? as i64,
        };
        Ok(if offset < 0 { length.saturating_sub(offset.unsigned_abs()) } else { length.min(offset as u64) })
    }

    /// Converts as a template literal does.
    #[inline(always)]
    pub fn to_string(&mut self, value: Value) -> JsResult<Gc<Str>> {
        value.as_string().map_or_else(|| self.other_to_string(value), Ok)
    }

    fn other_to_string(&mut self, value: Value) -> JsResult<Gc<Str>> {
        let primitive = self.to_primitive(value, Hint::String)?;
        let name = match primitive.unpack() {
            Unpacked::String(string) => return Ok(string),
            Unpacked::Number(_) => return Ok(self.number_to_string(primitive)),
            Unpacked::BigInt(bigint) => return Ok(self.new_string(&bigint.to_big().to_str_radix(10))),
            Unpacked::Symbol(_) => return Err(self.type_error("Cannot convert a Symbol value to a string")),
            Unpacked::Null => self.names.null,
            Unpacked::Boolean(true) => self.names.r#true,
            Unpacked::Boolean(false) => self.names.r#false,
            Unpacked::Undefined | Unpacked::Object(_) => self.names.undefined,
        };
        Ok(name.as_string().expect("names are strings"))
    }

    fn number_to_string(&mut self, number: Value) -> Gc<Str> {
        if let Some((known, string)) = *self.number_strings.line(number)
            && known == number
        {
            return string;
        }
        let string = match number.as_int() {
            Some(int) => self.new_string_from(Units::Latin1(itoa::Buffer::new().format(int).as_bytes())),
            None => self.new_string(ryu_js::Buffer::new().format(number.as_number().unwrap_or(f64::NAN))),
        };
        *self.number_strings.line(number) = Some((number, string));
        string
    }

    /// Converts as `object[value]` does.
    #[inline(always)]
    pub fn to_key(&mut self, value: Value) -> JsResult<Key> {
        if let Some(index) = value.as_int().and_then(|int| u32::try_from(int).ok()) {
            return Ok(Key::index(index));
        }
        Key::of_name(value).map_or_else(|| self.other_to_key(value), Ok)
    }

    fn other_to_key(&mut self, value: Value) -> JsResult<Key> {
        if let Some(number) =
            value.as_number().filter(|&number| f64::from((number as u32).min(Key::MAX_INDEX)) == number)
        {
            return Ok(Key::index(number as u32));
        }
        let primitive = self.to_primitive(value, Hint::String)?;
        match primitive.as_symbol() {
            Some(symbol) => Ok(symbol.into()),
            None => {
                let string = self.to_string(primitive)?;
                self.watched(|store| store.prepare_key(string)).map(|()| self.string_key(string))
            }
        }
    }

    /// The payload of a wrapper is the primitive as a [`Value`], or for a string its `Gc<Str>`.
    #[inline]
    pub fn to_object(&mut self, value: Value) -> JsResult<Gc<Object>> {
        value.as_object().map_or_else(|| self.primitive_to_object(value), Ok)
    }

    fn primitive_to_object(&mut self, value: Value) -> JsResult<Gc<Object>> {
        let prototype = self
            .primitive_prototype(ShapeId::of(value))
            .ok_or_else(|| self.type_error("Cannot convert undefined or null to object"))?;
        Ok(self.new_wrapper(prototype, value))
    }

    /// Where a primitive with this shape id finds its properties.
    pub fn primitive_prototype(&mut self, shape: ShapeId) -> Option<Gc<Object>> {
        Some(self.standard(match shape {
            ShapeId::STRING => Standard::StringPrototype,
            ShapeId::SYMBOL => Standard::SymbolPrototype,
            ShapeId::BIGINT => Standard::BigIntPrototype,
            ShapeId::NUMBER => Standard::NumberPrototype,
            ShapeId::BOOLEAN => Standard::BooleanPrototype,
            _ => return None,
        }))
    }
}

impl Vm {
    /// An object around a primitive: see [`to_object`](Self::to_object).
    pub fn new_wrapper(&mut self, prototype: Gc<Object>, primitive: Value) -> Gc<Object> {
        let Some(string) = primitive.as_string() else { return self.new_instance(prototype, primitive).object() };
        let (wrapper, length) =
            (self.new_instance_of_kind(Kind::StringObject, Some(prototype), string).object(), self.names.length);
        self.add_property(wrapper, length, string.len().into(), Attributes::empty());
        wrapper
    }

    /// The primitive inside, if the value is a wrapper.
    #[inline]
    pub fn wrapped_primitive(value: Value) -> Option<Value> {
        let string = || value.as_instance::<Gc<Str>>().map(|wrapper| (**wrapper).into());
        value.as_instance::<Value>().map(|wrapper| **wrapper).or_else(string)
    }

    /// The receiver of a primitive's method: one of `types`, or a wrapper around one.
    #[inline]
    pub fn this_primitive(&mut self, this: Value, types: Types, class: &str) -> JsResult {
        let primitive = if this.is_object() { Vm::wrapped_primitive(this) } else { Some(this) };
        primitive
            .filter(|&primitive| types.admits(primitive))
            .ok_or_else(|| self.type_error(format!("The method requires that 'this' be a {class}")))
    }

    /// What a sloppy function sees as `this`.
    pub fn coerce_this(&mut self, this: Value) -> JsResult {
        Ok(if this.is_nullish() { self.realm.global } else { self.to_object(this)? }.into())
    }

    /// What `typeof` says.
    #[inline(always)]
    pub fn type_name(value: Value) -> TypeName {
        match value.unpack() {
            Unpacked::Undefined => TypeName::Undefined,
            Unpacked::Boolean(_) => TypeName::Boolean,
            Unpacked::Number(_) => TypeName::Number,
            Unpacked::String(_) => TypeName::String,
            Unpacked::Symbol(_) => TypeName::Symbol,
            Unpacked::BigInt(_) => TypeName::BigInt,
            Unpacked::Object(object) if object.kind().is_callable() => TypeName::Function,
            Unpacked::Null | Unpacked::Object(_) => TypeName::Object,
        }
    }

    /// The string that `typeof` gives.
    pub fn type_string(&mut self, name: TypeName) -> Value {
        let key = match name {
            TypeName::Undefined => self.names.undefined,
            TypeName::Object => self.names.object,
            TypeName::Boolean => self.names.boolean,
            TypeName::Number => self.names.number,
            TypeName::String => self.names.string,
            TypeName::Symbol => self.names.symbol,
            TypeName::BigInt => self.names.bigint,
            TypeName::Function => self.names.function,
        };
        key.to_value(self)
    }

    /// Joins two strings, or throws if that would be too long.
    #[inline(always)]
    pub fn concat(&mut self, left: Gc<Str>, right: Gc<Str>) -> JsResult<Gc<Str>> {
        self.try_concat(left, right).ok_or_else(|| {
            if left.len() + right.len() > Str::MAX_LEN {
                self.string_too_long()
            } else {
                self.out_of_memory(2 * (left.len() + right.len()))
            }
        })
    }
}
