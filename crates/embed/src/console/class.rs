//! What sort of thing an object is, and the words that introduce it.

use surmise_builtins::{Date, MapData, SetData};
use surmise_bytecode::FunctionKind;
use surmise_runtime::error::ErrorData;
use surmise_runtime::promise::Promise;
use surmise_runtime::regexp::RegExp;
use surmise_runtime::*;

use super::primitive;

/// What an object shows besides its properties.
#[derive(Clone, Copy)]
pub(super) enum Contents {
    Nothing,
    /// Its heading says it all, so it needs no brackets unless it has properties.
    Summarized,
    Error,
    Elements(usize),
    Bytes(Span),
    Map(Gc<Instance<MapData>>),
    Set(Gc<Instance<SetData>>),
    Promise(Gc<Instance<Promise>>),
    Weak,
}

pub(super) struct Class {
    /// The name of the nearest constructor on the prototype chain.
    constructor: Option<String>,
    /// `Symbol.toStringTag`, unless it only repeats that.
    tag: Option<String>,
}

fn text_property(vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<Option<String>> {
    Ok(vm.get(object, key)?.as_string().filter(|text| !text.is_empty()).map(Gc::to_lossy))
}

impl Class {
    pub fn of(vm: &mut Vm, object: Gc<Object>) -> JsResult<Class> {
        let (mut constructor, mut member) = (None, vm.shape_of(object).prototype());
        while let Some(prototype) = member.filter(|_| constructor.is_none()) {
            let own = vm.ordinary_own_property(prototype, vm.names.constructor).and_then(OwnProperty::value);
            if let Some(function) = own.filter(|own| own.is_callable()).and_then(Value::as_object) {
                constructor = text_property(vm, function, vm.names.name)?;
            }
            member = vm.shape_of(prototype).prototype();
        }
        let tag_key = vm.symbols.to_string_tag;
        let is_listed = vm.ordinary_own_property(object, tag_key).is_some_and(OwnProperty::is_enumerable);
        let tag = text_property(vm, object, tag_key)?.filter(|tag| !is_listed && Some(tag) != constructor.as_ref());
        Ok(Class { constructor, tag })
    }

    fn is_exactly(&self, name: &str) -> bool {
        self.constructor.as_deref() == Some(name) && self.tag.is_none()
    }

    /// `fallback` names an object that has no constructor.
    pub fn title(&self, fallback: &str, size: Option<usize>) -> String {
        let size = size.map(|size| format!("({size})")).unwrap_or_default();
        let tag = self.tag.as_ref().filter(|&tag| tag != fallback || self.constructor.is_some());
        let tag = tag.map(|tag| format!(" [{tag}]")).unwrap_or_default();
        match &self.constructor {
            Some(name) => format!("{name}{size}{tag}"),
            None => format!("[{fallback}{size}: null prototype]{tag}"),
        }
    }

    /// The text before the object's opening bracket, and what goes after that.
    pub fn introduce(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<(String, Contents)> {
        let summary = |text| Ok((text, Contents::Summarized));
        let wrapped = Vm::wrapped_primitive(object.into());
        if let Some(array) = object.as_array() {
            let title = if self.is_exactly("Array") { String::new() } else { self.title("Array", Some(array.len())) };
            Ok((title, Contents::Elements(array.len())))
        } else if let Some(view) = object.as_instance::<View>().filter(|_| object.kind() == Kind::TypedArray) {
            let length = Span::of(&view).map_or(0, Span::len);
            Ok((self.title("TypedArray", Some(length)), Contents::Elements(length)))
        } else if let Some(map) = object.as_instance::<MapData>() {
            Ok((self.title("Map", Some(map.len())), Contents::Map(map)))
        } else if let Some(set) = object.as_instance::<SetData>() {
            Ok((self.title("Set", Some(set.len())), Contents::Set(set)))
        } else if let Some(promise) = object.as_instance::<Promise>() {
            Ok((self.title("Promise", None), Contents::Promise(promise)))
        } else if let Some(bytes) = object.as_instance::<Buffer>().and_then(|buffer| Span::of_buffer(&buffer)) {
            Ok((self.title("ArrayBuffer", None), Contents::Bytes(bytes)))
        } else if object.as_instance::<WeakTable<Value>>().is_some() || object.as_instance::<WeakTable<()>>().is_some()
        {
            Ok((self.title("WeakMap", None), Contents::Weak))
        } else if object.kind().is_callable() {
            summary(function_summary(vm, object)?)
        } else if let Some(date) = object.as_instance::<Date>() {
            summary(date.to_iso_string(vm).as_string().map(Gc::to_lossy).unwrap_or_default())
        } else if object.as_instance::<RegExp>().is_some() && self.constructor.is_some() {
            summary(vm.to_string(object.into())?.to_lossy())
        } else if let Some(primitive) = wrapped {
            summary(format!("[{}: {}]", self.title("Object", None), primitive::show(vm, primitive, 0)?))
        } else if is_error(vm, object) {
            Ok((self.error_summary(vm, object)?, Contents::Error))
        } else if matches!(object.kind(), Kind::Arguments | Kind::MappedArguments) {
            Ok(("[Arguments]".into(), Contents::Nothing))
        } else if object.kind() == Kind::Namespace {
            Ok((self.title("Module", None), Contents::Nothing))
        } else {
            Ok((if self.is_exactly("Object") { String::new() } else { self.title("Object", None) }, Contents::Nothing))
        }
    }

    fn error_summary(&self, vm: &mut Vm, error: Gc<Object>) -> JsResult<String> {
        let mut stack = match text_property(vm, error, vm.names.stack)? {
            Some(stack) => stack,
            None => surmise_builtins::error_to_string(vm, error)?.to_lossy(),
        };
        // A class that sets no `name` of its own is still worth naming.
        if let Some(class) = self.constructor.as_ref().filter(|class| class.ends_with("Error"))
            && let Some(name) = text_property(vm, error, vm.names.name)?
            && class.contains(&name)
            && let Some(rest) = stack.strip_prefix(&name).filter(|rest| !rest.starts_with(char::is_alphanumeric))
        {
            stack = format!("{class}{rest}");
        }
        Ok(if stack.contains("\n    at ") { stack } else { format!("[{stack}]") })
    }
}

fn is_error(vm: &Vm, object: Gc<Object>) -> bool {
    let root = vm.realm.existing(Standard::ErrorPrototype);
    let mut chain = std::iter::successors(vm.shape_of(object).prototype(), |&member| vm.shape_of(member).prototype());
    object.as_instance::<ErrorData>().is_some() || chain.any(|member| Some(member) == root)
}

fn function_summary(vm: &mut Vm, function: Gc<Object>) -> JsResult<String> {
    let name = text_property(vm, function, vm.names.name)?;
    let kind = Closure::of(function.into()).map_or(FunctionKind::Normal, |closure| closure.context.kind);
    if kind.is_class_constructor() {
        let parent = vm.shape_of(function).prototype().map(|parent| text_property(vm, parent, vm.names.name));
        let parent = parent.transpose()?.flatten().map(|name| format!(" extends {name}")).unwrap_or_default();
        return Ok(format!("[class {}{parent}]", name.as_deref().unwrap_or("(anonymous)")));
    }
    let is_async = matches!(kind, FunctionKind::Async | FunctionKind::AsyncGenerator);
    Ok(format!(
        "[{}{}Function{}]",
        if is_async { "Async" } else { "" },
        if kind.is_generator() { "Generator" } else { "" },
        name.map_or(" (anonymous)".into(), |name| format!(": {name}"))
    ))
}
