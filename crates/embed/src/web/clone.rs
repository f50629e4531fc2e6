//! `structuredClone`.

use surmise_builtins::{
    CollectionIterator, DataView, Date, MapData, SetData, SharedBuffer, detach_array_buffer, typed_array_class,
};
use surmise_runtime::error::ErrorData;
use surmise_runtime::regexp::RegExp;
use surmise_runtime::*;

use super::{Registry, exception, first_argument, option};

pub(super) fn structured_clone(vm: &mut Vm, args: &Args) -> JsResult {
    let value = first_argument(vm, args, "structuredClone")?;
    let transfer = option(vm, args.get(1), "transfer")?;
    let transfer = if transfer.is_nullish() { List::new() } else { vm.iterate(transfer)?.collect(vm)? };
    let cloner = Cloner { copies: Registry::new(vm) };
    for &item in transfer.iter() {
        let is_movable = item.as_instance::<Buffer>().is_some_and(|buffer| buffer.shared.is_none());
        if !is_movable || cloner.copies.get(vm, item).is_some() {
            return Err(refuse(vm, "Only an ArrayBuffer can be transferred, and only once."));
        }
        cloner.value(vm, item)?;
    }
    let copy = cloner.value(vm, value)?;
    transfer.iter().try_for_each(|&buffer| detach_array_buffer(vm, buffer))?;
    Ok(copy)
}

fn refuse(vm: &mut Vm, message: &str) -> Thrown {
    exception::throw(vm, "DataCloneError", message)
}

fn uncloneable(vm: &mut Vm, value: Value) -> Thrown {
    let name = if value.is_callable() { "A function".into() } else { vm.describe(value) };
    refuse(vm, &format!("{name} could not be cloned."))
}

fn construct(vm: &mut Vm, class: Standard, arguments: &[Value]) -> JsResult<Gc<Object>> {
    let class = vm.standard(class);
    vm.construct(class, arguments, class)
}

#[derive(Clone, Copy)]
struct Cloner {
    copies: Registry,
}

impl Cloner {
    fn value(self, vm: &mut Vm, value: Value) -> JsResult {
        let Some(object) = value.as_object() else {
            return if value.as_symbol().is_some() { Err(uncloneable(vm, value)) } else { Ok(value) };
        };
        if let Some(copy) = self.copies.get(vm, value) {
            return Ok(copy);
        }
        vm.poll()?;
        vm.check_depth()?;
        let copy = self.shell(vm, object)?;
        self.copies.insert(vm, value, copy.into())?;
        self.fill(vm, object, copy)?;
        Ok(copy.into())
    }

    /// The copy, without anything in it that could lead back to the original.
    #[inline(never)]
    fn shell(self, vm: &mut Vm, object: Gc<Object>) -> JsResult<Gc<Object>> {
        if matches!(object.kind(), Kind::Object | Kind::Arguments | Kind::MappedArguments) {
            Ok(vm.new_object())
        } else if object.kind() == Kind::Array {
            Ok(vm.new_array(&[]).object())
        } else if object.as_instance::<MapData>().is_some() {
            construct(vm, Standard::Map, &[])
        } else if object.as_instance::<SetData>().is_some() {
            construct(vm, Standard::Set, &[])
        } else if object.as_instance::<Date>().is_some() {
            construct(vm, Standard::Date, &[object.into()])
        } else if let Some(regexp) = object.as_instance::<RegExp>() {
            Ok(vm.new_regexp(regexp.pattern).object())
        } else if let Some(shared) = SharedBuffer::of(object.into()) {
            Ok(shared.wrap(vm))
        } else if let Some(buffer) = object.as_instance::<Buffer>() {
            copy_buffer(vm, buffer)
        } else if let Some(view) = object.as_instance::<View>() {
            self.view(vm, &view, typed_array_class(view.scalar))
        } else if let Some(view) = object.as_instance::<DataView>() {
            self.view(vm, &view.0, Standard::DataView)
        } else if object.as_instance::<ErrorData>().is_some() {
            copy_error(vm, object)
        } else if let Some(primitive) = Vm::wrapped_primitive(object.into()).filter(|it| it.as_symbol().is_none()) {
            vm.to_object(primitive)
        } else {
            Err(uncloneable(vm, object.into()))
        }
    }

    fn view(self, vm: &mut Vm, view: &View, class: Standard) -> JsResult<Gc<Object>> {
        let length = view.current_length().ok_or_else(|| refuse(vm, "A view out of bounds could not be cloned."))?;
        let length = if view.tracks_length { Value::UNDEFINED } else { length.into() };
        let buffer = self.value(vm, view.buffer.into())?;
        construct(vm, class, &[buffer, view.byte_offset.into(), length])
    }

    fn fill(self, vm: &mut Vm, object: Gc<Object>, copy: Gc<Object>) -> JsResult<()> {
        if let Some((array, copy)) = object.as_array().zip(copy.as_array()) {
            self.elements(vm, array, copy)
        } else if copy.kind() == Kind::Object {
            self.properties(vm, object, copy)
        } else if let Some((map, copy)) = object.as_instance::<MapData>().zip(copy.as_instance()) {
            self.entries(vm, map, copy, |value| value)
        } else if let Some((set, copy)) = object.as_instance::<SetData>().zip(copy.as_instance()) {
            self.entries(vm, set, copy, drop)
        } else if object.as_instance::<ErrorData>().is_some()
            && let Some(cause) = vm.get_own_property(object, vm.names.cause)?.and_then(OwnProperty::value)
        {
            let cause = self.value(vm, cause)?;
            vm.define_or_throw(copy, vm.names.cause, Descriptor::data(cause, Attributes::HIDDEN))
        } else {
            Ok(())
        }
    }

    fn properties(self, vm: &mut Vm, object: Gc<Object>, copy: Gc<Object>) -> JsResult<()> {
        for &key in vm.own_keys(object)?.iter().filter(|key| key.as_symbol().is_none()) {
            vm.poll()?;
            if let Some(property) = vm.get_own_property(object, key)?.filter(|own| own.is_enumerable()) {
                let value = property.read(vm, object.into())?;
                let value = self.value(vm, value)?;
                vm.create_data_property(copy, key, value)?;
            }
        }
        Ok(())
    }

    fn elements(self, vm: &mut Vm, array: Gc<Array>, copy: Gc<Array>) -> JsResult<()> {
        let (object, length) = (array.object(), array.len());
        let is_full = object.dense_elements().iter().take_while(|element| !element.is_hole()).count() == length;
        if !is_full || vm.shape_of(object).properties().next().is_some() {
            self.properties(vm, object, copy.object())?;
            return vm.set(copy.object(), vm.names.length, length.into());
        }
        vm.reserve(length * size_of::<Value>())?;
        copy.object().reserve_elements(vm, length);
        for index in 0..length {
            vm.poll()?;
            let element = object.dense_element(index).map_or_else(|| vm.get_index(object, index as u64), Ok)?;
            let element = self.value(vm, element)?;
            copy.push(vm, element);
        }
        Ok(())
    }

    fn entries<V: Item>(
        self,
        vm: &mut Vm,
        source: Gc<Instance<Table<V>>>,
        copy: Gc<Instance<Table<V>>>,
        item: fn(Value) -> V,
    ) -> JsResult<()> {
        // A getter deeper down may add to the source, and what it adds is left out.
        for (key, value) in CollectionIterator::new(source, Yields::Entries).take(source.len()) {
            vm.poll()?;
            let (key, value) = (self.value(vm, key)?, self.value(vm, value)?);
            vm.reserve(copy.growth_bytes())?;
            let probe = Probe::new(vm, key);
            copy.edit(vm).insert(vm, probe, item(value));
        }
        Ok(())
    }
}

fn copy_buffer(vm: &mut Vm, buffer: Gc<Instance<Buffer>>) -> JsResult<Gc<Object>> {
    static NAMES: [&str; 1] = ["maxByteLength"];
    let bytes = Span::of_buffer(&buffer).ok_or_else(|| refuse(vm, "A detached ArrayBuffer could not be cloned."))?;
    let options = buffer.max_byte_length.map_or(Value::UNDEFINED, |max| vm.new_record(&NAMES, [max.into()]).into());
    let copy = construct(vm, Standard::ArrayBuffer, &[bytes.len().into(), options])?;
    if let Some(target) = copy.as_instance::<Buffer>().and_then(|copy| Span::of_buffer(&copy)) {
        target.copy_bytes_from(vm, bytes)?;
    }
    Ok(copy)
}

fn copy_error(vm: &mut Vm, error: Gc<Object>) -> JsResult<Gc<Object>> {
    let Names { name, message, stack, .. } = vm.names;
    let message = vm.get_own_property(error, message)?.and_then(OwnProperty::value).unwrap_or_default();
    let (name, text) = (vm.get(error, name)?, vm.get(error, stack)?);
    let web_prototype = exception::CLASS.prototype(vm);
    let copy = if vm.shape_of(error).prototype() == Some(web_prototype) {
        exception::create(vm, web_prototype, name, message)
    } else {
        let class = match name.as_string().map(Gc::to_lossy).as_deref() {
            Some("EvalError") => Standard::EvalError,
            Some("RangeError") => Standard::RangeError,
            Some("ReferenceError") => Standard::ReferenceError,
            Some("SyntaxError") => Standard::SyntaxError,
            Some("TypeError") => Standard::TypeError,
            Some("URIError") => Standard::UriError,
            Some(_) | None => Standard::Error,
        };
        construct(vm, class, &[message])?
    };
    vm.set(copy, stack, if text.is_string() { text } else { Value::UNDEFINED })?;
    Ok(copy)
}
