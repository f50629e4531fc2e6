//! What sort of thing an object is, and the words that introduce it.

use surmise_builtins::{CollectionIterator, DataView, Date, MapData, SetData, WeakRef};
use surmise_bytecode::FunctionKind;
use surmise_runtime::error::ErrorData;
use surmise_runtime::promise::Promise;
use surmise_runtime::regexp::RegExp;
use surmise_runtime::*;

use super::inspect::Options;
use super::primitive;
use super::style::Style;

/// What an object shows besides its properties.
#[derive(Clone, Copy)]
pub(super) enum Contents {
    Nothing,
    /// Its heading says it all, so it needs no brackets unless it has properties.
    Summarized(Style),
    Error,
    Elements(usize),
    /// `None` if the buffer is detached.
    Bytes(Option<Span>),
    DataView(Gc<Instance<DataView>>),
    Map(Entries),
    Set(Entries),
    Iterator(Entries),
    Promise(Gc<Instance<Promise>>),
    WeakRef(Value),
    Weak,
}

/// What is left of a map or a set. Walking it leaves the script's own iterator where it is.
#[derive(Clone, Copy)]
pub(super) enum Entries {
    Map(CollectionIterator<Value>),
    Set(CollectionIterator<()>),
}

impl Entries {
    pub fn of_collection(object: Gc<Object>) -> Option<Entries> {
        let map = object.as_instance::<MapData>().map(|map| CollectionIterator::new(map, Yields::Entries));
        let set = object.as_instance::<SetData>().map(|set| CollectionIterator::new(set, Yields::Keys));
        map.map(Entries::Map).or(set.map(Entries::Set))
    }

    pub fn of_iterator(object: Gc<Object>) -> Option<Entries> {
        let map = object.as_instance::<CollectionIterator<Value>>().map(|map| Entries::Map(**map));
        map.or(object.as_instance::<CollectionIterator<()>>().map(|set| Entries::Set(**set)))
    }

    pub fn yields(self) -> Yields {
        match self {
            Entries::Map(map) => map.yields,
            Entries::Set(set) => set.yields,
        }
    }
}

/// Gives keys with their values, unless it yields only one of them, which it then gives twice.
impl Iterator for Entries {
    type Item = (Value, Value);

    fn next(&mut self) -> Option<(Value, Value)> {
        let (key, value) = match self {
            Entries::Map(map) => map.next()?,
            Entries::Set(set) => set.next()?,
        };
        Some(match self.yields() {
            Yields::Keys => (key, key),
            Yields::Values => (value, value),
            Yields::Entries => (key, value),
        })
    }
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
        if vm.shape_of(object).prototype().is_some() {
            constructor.get_or_insert_with(|| "Object <[Object: null prototype] {}>".into());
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

    /// What precedes an object of a built-in class that is known by its text: nothing, unless it is a subclass.
    fn subclass(&self, class: &str) -> String {
        if self.is_exactly(class) { String::new() } else { self.title(class, None) + " " }
    }

    /// The text before the object's opening bracket, and what goes after that.
    pub fn introduce(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<(String, Contents)> {
        let titled = |class, contents| Ok((self.title(class, None), contents));
        if let Some(array) = object.as_array() {
            let title = if self.is_exactly("Array") { String::new() } else { self.title("Array", Some(array.len())) };
            Ok((title, Contents::Elements(array.len())))
        } else if let Some(view) = object.as_instance::<View>() {
            let length = Span::of(&view).map_or(0, Span::len);
            Ok((self.title("TypedArray", Some(length)), Contents::Elements(length)))
        } else if let Some((map, entries)) = object.as_instance::<MapData>().zip(Entries::of_collection(object)) {
            Ok((self.title("Map", Some(map.len())), Contents::Map(entries)))
        } else if let Some((set, entries)) = object.as_instance::<SetData>().zip(Entries::of_collection(object)) {
            Ok((self.title("Set", Some(set.len())), Contents::Set(entries)))
        } else if let Some(entries) = Entries::of_iterator(object) {
            let source = if matches!(entries, Entries::Map(_)) { "Map" } else { "Set" };
            let sort = if matches!(entries.yields(), Yields::Entries) { "Entries" } else { "Iterator" };
            Ok((format!("[{source} {sort}]"), Contents::Iterator(entries)))
        } else if let Some(promise) = object.as_instance::<Promise>() {
            titled("Promise", Contents::Promise(promise))
        } else if let Some(buffer) = object.as_instance::<Buffer>() {
            titled("ArrayBuffer", Contents::Bytes(Span::of_buffer(&buffer)))
        } else if let Some(view) = object.as_instance::<DataView>() {
            titled("DataView", Contents::DataView(view))
        } else if let Some(reference) = object.as_instance::<WeakRef>() {
            titled("WeakRef", Contents::WeakRef(reference.target))
        } else if object.as_instance::<WeakTable<Value>>().is_some() {
            titled("WeakMap", Contents::Weak)
        } else if object.as_instance::<WeakTable<()>>().is_some() {
            titled("WeakSet", Contents::Weak)
        } else if let Some((text, style)) = self.summary(vm, object)? {
            Ok((text, Contents::Summarized(style)))
        } else if is_error(vm, object) {
            Ok((self.error_summary(vm, object)?, Contents::Error))
        } else if matches!(object.kind(), Kind::Arguments | Kind::MappedArguments) {
            Ok(("[Arguments]".into(), Contents::Nothing))
        } else if object.kind() == Kind::Namespace {
            titled("Module", Contents::Nothing)
        } else {
            Ok((if self.is_exactly("Object") { String::new() } else { self.title("Object", None) }, Contents::Nothing))
        }
    }

    fn summary(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<Option<(String, Style)>> {
        Ok(Some(if object.kind().is_callable() {
            (self.function_summary(vm, object)?, Style::Special)
        } else if let Some(date) = object.as_instance::<Date>() {
            let text = date.to_iso_string(vm).as_string().map(Gc::to_lossy).unwrap_or_default();
            (self.subclass("Date") + &text, Style::Date)
        } else if let Some(regexp) = object.as_instance::<RegExp>() {
            let plain = vm.new_regexp(regexp.pattern);
            (self.subclass("RegExp") + &vm.to_string(plain.into())?.to_lossy(), Style::RegExp)
        } else if let Some(primitive) = Vm::wrapped_primitive(object.into()) {
            let (class, style) = match primitive.unpack() {
                Unpacked::String(_) => ("String", Style::String),
                Unpacked::Symbol(_) => ("Symbol", Style::String),
                Unpacked::Boolean(_) => ("Boolean", Style::Number),
                Unpacked::BigInt(_) => ("BigInt", Style::Number),
                Unpacked::Number(_) | Unpacked::Undefined | Unpacked::Null | Unpacked::Object(_) => {
                    ("Number", Style::Number)
                }
            };
            let actual = self.constructor.as_deref().unwrap_or("null prototype");
            let actual = if actual == class { String::new() } else { format!(" ({actual})") };
            (format!("[{class}{actual}: {}]", primitive::show(vm, primitive, Options::PLAIN, 0)?), style)
        } else {
            return Ok(None);
        }))
    }

    fn function_summary(&self, vm: &mut Vm, function: Gc<Object>) -> JsResult<String> {
        let name = text_property(vm, function, vm.names.name)?;
        let kind = Closure::of(function.into()).map_or(FunctionKind::Normal, |closure| closure.context.kind);
        if kind.is_class_constructor() {
            let parent = match vm.shape_of(function).prototype() {
                Some(parent) => text_property(vm, parent, vm.names.name)?,
                None => Some("[null prototype]".into()),
            };
            let parent = parent.map(|name| format!(" extends {name}")).unwrap_or_default();
            return Ok(format!("[class {}{parent}]", name.as_deref().unwrap_or("(anonymous)")));
        }
        let is_async = matches!(kind, FunctionKind::Async | FunctionKind::AsyncGenerator);
        let class =
            [if is_async { "Async" } else { "" }, if kind.is_generator() { "Generator" } else { "" }, "Function"];
        let (class, name) = (class.concat(), name.map_or(" (anonymous)".into(), |name| format!(": {name}")));
        Ok(match &self.constructor {
            None => format!("[{class} (null prototype){name}]"),
            Some(actual) if *actual == class => format!("[{class}{name}]"),
            Some(actual) => format!("[{class}{name}] {actual}"),
        })
    }

    fn error_summary(&self, vm: &mut Vm, error: Gc<Object>) -> JsResult<String> {
        let mut stack = match text_property(vm, error, vm.names.stack)? {
            Some(stack) => stack,
            None => surmise_builtins::error_to_string(vm, error)?.to_lossy(),
        };
        // A class that sets no `name` of its own is still worth naming.
        if let Some(name) = text_property(vm, error, vm.names.name)?.filter(|name| name.ends_with("Error"))
            && let Some(rest) = stack.strip_prefix(&name).filter(|rest| !rest.starts_with(char::is_alphanumeric))
        {
            let class = self.title("Error", None);
            stack = if class.contains(&name) { format!("{class}{rest}") } else { format!("{class} [{name}]{rest}") };
        }
        Ok(if stack.contains("\n    at ") { stack } else { format!("[{stack}]") })
    }
}

fn is_error(vm: &Vm, object: Gc<Object>) -> bool {
    let root = vm.realm.existing(Standard::ErrorPrototype);
    let mut chain = std::iter::successors(vm.shape_of(object).prototype(), |&member| vm.shape_of(member).prototype());
    object.as_instance::<ErrorData>().is_some() || chain.any(|member| Some(member) == root)
}
