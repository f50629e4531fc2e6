//! Writing values as JSON text.

use surmise_runtime::*;

use super::RawJson;
use super::quote::quote;
use crate::object::enumerable_keys;
use crate::string::output::Output;

const LONGEST_GAP: usize = 10;

pub(super) fn stringify(vm: &mut Vm, args: &Args) -> JsResult {
    let replacer = Some(args.get(1)).filter(|replacer| replacer.is_callable());
    let only_keys = match args.get(1).as_object() {
        Some(list) if replacer.is_none() && vm.is_array(list.into())? => Some(listed_keys(vm, list)?),
        _ => None,
    };
    let gap = gap(vm, args.get(2))?;
    let mut writer = Writer { output: Output::with_capacity(256), replacer, only_keys: only_keys.as_deref(), gap };
    let (holder, key) = (vm.new_object(), vm.key(""));
    if replacer.is_some() {
        vm.add_property(holder, key, args.get(0), Attributes::DEFAULT);
    }
    let Some(value) = writer.prepare(vm, holder, key, args.get(0))? else { return Ok(Value::UNDEFINED) };
    writer.value(vm, value, key, None)?;
    writer.output.finish(vm).map(Value::from)
}

/// The primitive that a Number, String, Boolean or BigInt object stands for; any other value as it is.
fn unwrapped(vm: &mut Vm, value: Value) -> JsResult {
    match value.as_instance::<Value>().map(|wrapper| **wrapper) {
        Some(primitive) if primitive.is_number() => vm.to_number(value).map(Value::number),
        Some(primitive) if primitive.as_symbol().is_none() => Ok(primitive),
        None if value.as_instance::<Gc<Str>>().is_some() => vm.to_string(value).map(Value::from),
        Some(_) | None => Ok(value),
    }
}

fn gap(vm: &mut Vm, space: Value) -> JsResult<Units<'static>> {
    Ok(match unwrapped(vm, space)?.unpack() {
        Unpacked::Number(count) => Units::Latin1(&[b' '; LONGEST_GAP][..LONGEST_GAP.min(count as usize)]),
        Unpacked::String(text) => text.read(vm)?.slice(0..LONGEST_GAP.min(text.len())),
        _ => Units::Latin1(&[]),
    })
}

/// The distinct strings and numbers in a replacer that is an array.
fn listed_keys(vm: &mut Vm, list: Gc<Object>) -> JsResult<List<Key>> {
    let (mut keys, mut seen) = (List::new(), KeySet::default());
    for index in 0..vm.length_of(list)? {
        vm.poll()?;
        let item = vm.get_index(list, index)?;
        let primitive = item.as_instance::<Value>().map_or(item, |wrapper| **wrapper);
        if primitive.is_number() || item.is_string() || item.as_instance::<Gc<Str>>().is_some() {
            let key = vm.to_key(item)?;
            if seen.insert(vm, key)? {
                keys.push(vm, key);
            }
        }
    }
    Ok(keys)
}

/// An object or array that is being written.
struct Open<'a> {
    object: Gc<Object>,
    /// Its key in `outer`.
    key: Key,
    outer: Option<&'a Open<'a>>,
    /// The indentation of its members.
    depth: usize,
}

impl Open<'_> {
    fn outwards(&self) -> impl Iterator<Item = &Open<'_>> {
        std::iter::successors(Some(self), |open| open.outer)
    }

    /// The last few steps from the root, which is `$`.
    fn path(&self, vm: &Vm) -> String {
        const SHOWN: usize = 8;
        let step = |open: &Open<'_>| match open.key.as_string() {
            Some(name) => format!("[{}]", vm.describe(name.into())),
            None => format!("[{}]", open.key),
        };
        let mut steps: Vec<String> = self.outwards().take(SHOWN.min(self.depth - 1)).map(step).collect();
        steps.push(if self.depth - 1 > SHOWN { "$..." } else { "$" }.into());
        steps.into_iter().rev().collect()
    }

    #[cold]
    fn cycle_error(&self, vm: &mut Vm, first: &Open<'_>) -> Thrown {
        let (again, first) = (self.path(vm), first.path(vm));
        vm.type_error(format!("Converting circular structure to JSON: {again} leads back to {first}"))
    }
}

struct Writer<'a> {
    output: Output,
    replacer: Option<Value>,
    only_keys: Option<&'a [Key]>,
    gap: Units<'a>,
}

impl Writer<'_> {
    /// The value to write for a member, after `toJSON` and the replacer. None if it has no JSON form.
    #[inline(always)]
    fn prepare(&self, vm: &mut Vm, holder: Gc<Object>, key: Key, mut value: Value) -> JsResult<Option<Value>> {
        if value.is_object() || value.as_bigint().is_some() {
            let convert = vm.get_value(value, vm.names.to_json)?;
            if convert.is_callable() {
                let name = key.to_value(vm);
                value = vm.call(convert, value, &[name])?;
            }
        }
        if let Some(replacer) = self.replacer {
            let name = key.to_value(vm);
            value = vm.call(replacer, holder, &[name, value])?;
        }
        let omitted = value.is_undefined() || value.is_callable() || value.as_symbol().is_some();
        Ok((!omitted).then_some(value))
    }

    #[inline(always)]
    fn value(&mut self, vm: &mut Vm, value: Value, key: Key, outer: Option<&Open<'_>>) -> JsResult<()> {
        if let Some(string) = value.as_string() {
            quote(vm, &mut self.output, string)
        } else if let Some(int) = value.as_int() {
            self.output.push_ascii(vm, itoa::Buffer::new().format(int))
        } else if let Some(object) = value.as_object() {
            self.object(vm, &Open { object, key, outer, depth: outer.map_or(0, |outer| outer.depth) + 1 })
        } else {
            self.primitive(vm, value)
        }
    }

    fn primitive(&mut self, vm: &mut Vm, value: Value) -> JsResult<()> {
        match value.unpack() {
            Unpacked::String(string) => quote(vm, &mut self.output, string),
            Unpacked::Number(number) if number.is_finite() => {
                self.output.push_ascii(vm, ryu_js::Buffer::new().format_finite(number))
            }
            Unpacked::Boolean(flag) => self.output.push_ascii(vm, if flag { "true" } else { "false" }),
            Unpacked::BigInt(_) => Err(vm.type_error("Do not know how to serialize a BigInt")),
            Unpacked::Number(_) | Unpacked::Null | Unpacked::Undefined | Unpacked::Symbol(_) | Unpacked::Object(_) => {
                self.output.push_ascii(vm, "null")
            }
        }
    }

    fn object(&mut self, vm: &mut Vm, open: &Open<'_>) -> JsResult<()> {
        let object = open.object;
        if object.kind() > Kind::Array {
            if let Some(raw) = object.as_instance::<RawJson>() {
                return self.output.push_string(vm, raw.0);
            }
            let primitive = unwrapped(vm, object.into())?;
            if !primitive.is_object() {
                return self.primitive(vm, primitive);
            }
        }
        vm.check_depth()?;
        if let Some(first) = open.outwards().skip(1).find(|outer| outer.object == object) {
            return Err(open.cycle_error(vm, first));
        }
        let is_array = vm.is_array(object.into())?;
        self.output.push_unit(vm, if is_array { b'[' } else { b'{' })?;
        let wrote_members = if is_array { self.elements(vm, open)? } else { self.properties(vm, open)? };
        if wrote_members {
            self.break_line(vm, open.depth - 1)?;
        }
        self.output.push_unit(vm, if is_array { b']' } else { b'}' })
    }

    #[inline(always)]
    fn break_line(&mut self, vm: &mut Vm, depth: usize) -> JsResult<()> {
        if !self.gap.is_empty() {
            let text = self.output.room(vm, 1 + depth * self.gap.len())?;
            text.push_unit(b'\n'.into());
            (0..depth).for_each(|_| text.push(self.gap));
        }
        Ok(())
    }

    #[inline(always)]
    fn start_member(&mut self, vm: &mut Vm, open: &Open<'_>, follows_another: bool) -> JsResult<()> {
        if follows_another {
            self.output.push_unit(vm, b',')?;
        }
        self.break_line(vm, open.depth)
    }

    /// Returns whether there were any.
    fn elements(&mut self, vm: &mut Vm, open: &Open<'_>) -> JsResult<bool> {
        let length = vm.length_of(open.object)?;
        for index in 0..length {
            vm.poll()?;
            self.start_member(vm, open, index > 0)?;
            let (element, key) = (vm.get_index(open.object, index)?, vm.integer_key(index));
            let element = self.prepare(vm, open.object, key, element)?;
            self.value(vm, element.unwrap_or(Value::NULL), key, Some(open))?;
        }
        Ok(length > 0)
    }

    /// Returns whether any were written.
    fn properties(&mut self, vm: &mut Vm, open: &Open<'_>) -> JsResult<bool> {
        let (object, shape, mut wrote) = (open.object, vm.shape_of(open.object), false);
        if self.only_keys.is_none() && vm.has_only_names(object) && !shape.is_dictionary() {
            // A shared shape never changes, so it is also the list of keys that the object started with.
            for Property { key, attributes, slot, .. } in shape.properties() {
                if attributes.contains(Attributes::ENUMERABLE) && key.as_string().is_some() {
                    let in_slot = object.shape_id() == shape.id() && !attributes.contains(Attributes::ACCESSOR);
                    let value = if in_slot { object.slot(slot) } else { vm.get(object, key)? };
                    wrote |= self.property(vm, open, key, value, wrote)?;
                }
            }
            return Ok(wrote);
        }
        let own_keys = if self.only_keys.is_none() { enumerable_keys(vm, object)? } else { List::new() };
        for &key in self.only_keys.unwrap_or(&own_keys) {
            let value = vm.get(object, key)?;
            wrote |= self.property(vm, open, key, value, wrote)?;
        }
        Ok(wrote)
    }

    #[inline(always)]
    fn property(&mut self, vm: &mut Vm, open: &Open<'_>, key: Key, value: Value, follows: bool) -> JsResult<bool> {
        vm.poll()?;
        let Some(value) = self.prepare(vm, open.object, key, value)? else { return Ok(false) };
        self.start_member(vm, open, follows)?;
        let name = key.to_value(vm);
        vm.to_string(name).and_then(|name| quote(vm, &mut self.output, name))?;
        self.output.push_unit(vm, b':')?;
        if !self.gap.is_empty() {
            self.output.push_unit(vm, b' ')?;
        }
        self.value(vm, value, key, Some(open)).map(|()| true)
    }
}
