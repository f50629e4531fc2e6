//! `Object.prototype.toString`, which libraries call for every test of a type.

use surmise_runtime::*;

macro_rules! classes {
    ($($name:ident),*) => {
        #[derive(Clone, Copy)]
        enum Class { $($name),* }

        const TEXTS: &[&str] = &[$(concat!("[object ", stringify!($name), "]")),*];
    };
}

classes!(Undefined, Null, Array, Arguments, Function, Error, Boolean, Number, String, Date, RegExp, Object);

/// The result for each class, once it has been needed.
#[derive(Default)]
struct Results([Option<Gc<Str>>; TEXTS.len()]);

trace_fields!(Results { 0 });

pub(crate) fn tagged_name(vm: &mut Vm, value: Value) -> JsResult {
    let class = classify(vm, value)?;
    if !value.is_nullish()
        && let Some(tag) = tag_of(vm, value)?.as_string()
    {
        let (opening, closing) = (vm.atom("[object "), vm.unit_string(b']'.into()));
        let start = vm.concat(opening, tag)?;
        return vm.concat(start, closing).map(Value::from);
    }
    let text = vm.state::<Results>().0[class as usize].unwrap_or_else(|| {
        let text = vm.atom(TEXTS[class as usize]);
        *vm.state::<Results>().0[class as usize].insert(text)
    });
    Ok(text.into())
}

fn tag_of(vm: &mut Vm, value: Value) -> JsResult {
    let key = vm.symbols.to_string_tag;
    // A primitive needs its wrapper only if a getter would see it.
    if !value.is_object()
        && let Some(tag) = vm.primitive_prototype(ShapeId::of(value)).and_then(|prototype| vm.peek(prototype, key))
    {
        return Ok(tag);
    }
    let object = vm.to_object(value)?;
    vm.get(object, key)
}

fn classify(vm: &mut Vm, value: Value) -> JsResult<Class> {
    Ok(match value.unpack() {
        Unpacked::Undefined => Class::Undefined,
        Unpacked::Null => Class::Null,
        Unpacked::Boolean(_) => Class::Boolean,
        Unpacked::Number(_) => Class::Number,
        Unpacked::String(_) => Class::String,
        Unpacked::Symbol(_) | Unpacked::BigInt(_) => Class::Object,
        Unpacked::Object(object) => {
            let kind = object.kind();
            if kind == Kind::Object {
                Class::Object
            } else if vm.is_array(value)? {
                Class::Array
            } else if kind.is_callable() {
                Class::Function
            } else if matches!(kind, Kind::Arguments | Kind::MappedArguments) {
                Class::Arguments
            } else if kind == Kind::StringObject {
                Class::String
            } else if let Some(wrapper) = object.as_instance::<Value>() {
                classify(vm, **wrapper)?
            } else if object.as_instance::<error::ErrorData>().is_some() {
                Class::Error
            } else if object.as_instance::<crate::date::Date>().is_some() {
                Class::Date
            } else if object.as_instance::<regexp::RegExp>().is_some() {
                Class::RegExp
            } else {
                Class::Object
            }
        }
    })
}
