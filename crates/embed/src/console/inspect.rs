//! Any value as text, in the style that Node's users know. Getters are not called and proxies are looked through.

use std::fmt::Write;

use surmise_runtime::exotic::proxy::Proxy;
use surmise_runtime::*;

use super::class::{Class, Contents, Entries};
use super::format::check_size;
use super::layout::{Block, Brackets, LINE_WIDTH, plural};
use super::style::Style;
use super::{custom, primitive};
use crate::web::option;

/// An object may share a line with fewer levels than this of those inside it.
const LEVELS_ON_A_LINE: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Options {
    /// Objects below this many levels are only named.
    pub levels: usize,
    pub colors: bool,
    /// Whether properties that are not enumerable are shown.
    pub hidden: bool,
    /// How many elements or members of one collection are shown.
    pub most_items: usize,
    pub longest_string: usize,
    pub line_width: usize,
}

impl Options {
    pub const PLAIN: Options = Options {
        levels: 3,
        colors: false,
        hidden: false,
        most_items: 100,
        longest_string: 10_000,
        line_width: LINE_WIDTH,
    };

    /// With what a script has chosen, under the names that Node gives these options.
    pub fn with(mut self, vm: &mut Vm, chosen: Value) -> JsResult<Options> {
        if !chosen.is_object() {
            return Ok(self);
        }
        for (name, flag) in [("colors", &mut self.colors), ("showHidden", &mut self.hidden)] {
            *flag = option(vm, chosen, name)?.as_bool().unwrap_or(*flag);
        }
        for (name, limit, extra) in [
            ("depth", &mut self.levels, 1.0),
            ("maxArrayLength", &mut self.most_items, 0.0),
            ("maxStringLength", &mut self.longest_string, 0.0),
            ("breakLength", &mut self.line_width, 0.0),
        ] {
            let value = option(vm, chosen, name)?;
            *limit =
                if value.is_null() { usize::MAX } else { value.as_number().map_or(*limit, |n| (n + extra) as usize) };
        }
        Ok(self)
    }
}

pub(super) fn inspect(vm: &mut Vm, value: Value, options: Options) -> JsResult<String> {
    let mut inspector =
        Inspector { vm, options, ancestors: List::new(), cyclic: List::new(), indent: 0, last_level: 0, written: 0 };
    inspector.value(value)
}

struct Inspector<'a> {
    vm: &'a mut Vm,
    options: Options,
    ancestors: List,
    /// The objects that were found inside themselves, which are numbered in this order.
    cyclic: List,
    indent: usize,
    /// How far down the object lies that was opened last.
    last_level: usize,
    /// The bytes of all entries so far.
    written: usize,
}

impl Inspector<'_> {
    fn value(&mut self, value: Value) -> JsResult<String> {
        self.vm.poll()?;
        self.vm.check_depth()?;
        let Some(object) = value.as_object() else { return primitive::show(self.vm, value, self.options, self.indent) };
        if let Some(proxy) = object.as_instance::<Proxy>() {
            let Some((target, _)) = proxy.parts else { return Ok(self.paint(Style::Special, "<Revoked Proxy>")) };
            let (open, close) = (self.paint(Style::Special, "Proxy("), self.paint(Style::Special, ")"));
            let target = self.value(target.into())?;
            return self.count([open, target, close].concat());
        }
        let below = Options { levels: self.options.levels.saturating_sub(self.ancestors.len()), ..self.options };
        if let Some(own) = custom::view(self.vm, object, below)? {
            return if let Some(text) = own.as_string() { self.indented(&text.to_lossy()) } else { self.value(own) };
        }
        if !self.ancestors.contains(&object.into()) {
            return self.object(object);
        }
        let number = self.reference(object).unwrap_or_else(|| {
            self.cyclic.push(self.vm, object.into());
            self.cyclic.len()
        });
        Ok(self.paint(Style::Special, format!("[Circular *{number}]")))
    }

    fn paint(&self, style: Style, text: impl Into<String>) -> String {
        style.paint(self.options.colors, text)
    }

    fn indented(&mut self, text: &str) -> JsResult<String> {
        super::format::indent_breaks(self.vm, text, self.indent)
    }

    fn reference(&self, object: Gc<Object>) -> Option<usize> {
        self.cyclic.iter().position(|&known| known == object.into()).map(|position| position + 1)
    }

    fn nested(&mut self, value: Value) -> JsResult<String> {
        self.indent += 2;
        let text = self.value(value)?;
        self.indent -= 2;
        self.count(text)
    }

    fn count(&mut self, text: String) -> JsResult<String> {
        self.written += text.len() + size_of::<String>();
        check_size(self.vm, self.written).map(|()| text)
    }

    fn object(&mut self, object: Gc<Object>) -> JsResult<String> {
        let class = Class::of(self.vm, object)?;
        let (mut heading, contents) = class.introduce(self.vm, object)?;
        let keys = self.listed_keys(object, contents, &heading)?;
        heading = self.indented(&heading)?;
        let is_bare = match contents {
            Contents::Summarized(style) if keys.is_empty() => return Ok(self.paint(style, heading)),
            Contents::Error if keys.is_empty() => return Ok(heading),
            Contents::Nothing => true,
            Contents::Elements(length) => length == 0 && !self.options.hidden,
            Contents::Map(mut entries) | Contents::Set(mut entries) => entries.next().is_none(),
            Contents::Summarized(_)
            | Contents::Error
            | Contents::Bytes(_)
            | Contents::DataView(_)
            | Contents::Iterator(_)
            | Contents::Promise(_)
            | Contents::WeakRef(_)
            | Contents::Weak => false,
        };
        let level = self.ancestors.len();
        if !(is_bare && keys.is_empty()) {
            if level >= self.options.levels {
                if let Contents::Summarized(style @ Style::RegExp) = contents {
                    return Ok(self.paint(style, heading));
                }
                let title = class.title(if object.kind() == Kind::Array { "Array" } else { "Object" }, None);
                return Ok(
                    self.paint(Style::Special, if title.starts_with('[') { title } else { format!("[{title}]") })
                );
            }
            self.last_level = level;
        }
        let (brackets, indent, line_width) = (Brackets::Curly, self.indent, self.options.line_width);
        let mut block =
            Block { heading, brackets, entries: Vec::new(), is_cut: false, indent, line_width, is_shallow: true };
        self.ancestors.push(self.vm, object.into());
        self.contents(object, contents, &mut block)?;
        for &key in keys.iter() {
            block.entries.extend(self.property(object, key)?);
        }
        self.ancestors.pop();
        if let Some(number) = self.reference(object) {
            let label = self.paint(Style::Special, format!("<ref *{number}>"));
            block.heading = format!("{label} {}", block.heading).trim_end().into();
        }
        block.is_shallow = self.last_level < level + LEVELS_ON_A_LINE;
        Ok(block.render())
    }

    /// The properties that neither the heading nor the contents cover.
    fn listed_keys(&mut self, object: Gc<Object>, contents: Contents, heading: &str) -> JsResult<List<Key>> {
        let (vm, hidden) = (&mut *self.vm, self.options.hidden);
        let hides_indices = matches!(contents, Contents::Elements(_)) || object.kind() == Kind::StringObject;
        // Listing the elements of a large array would cost more than all the rest.
        let all = if hides_indices {
            let names: Vec<Key> = vm.shape_of(object).properties().map(|property| property.key).collect();
            List::from_slice(vm, &names)
        } else {
            vm.own_keys(object)?
        };
        let is_error = matches!(contents, Contents::Error);
        let (mut listed, mut symbols) = (List::new(), List::new());
        for &key in all.iter().filter(|key| !(key.is_private() || hides_indices && key.as_index().is_some())) {
            vm.poll()?;
            let Some(property) = own_property(vm, object, key)?.filter(|own| hidden || own.is_enumerable()) else {
                continue;
            };
            let is_repeated = is_error
                && [vm.names.name, vm.names.message, vm.names.stack].contains(&key)
                && property.value().and_then(Value::as_string).is_some_and(|text| heading.contains(&text.to_lossy()));
            if !is_repeated {
                if key.as_symbol().is_some() { &mut symbols } else { &mut listed }.push(vm, key);
            }
        }
        listed.extend(vm, &symbols);
        if is_error && !hidden {
            for key in ["cause", "errors"].map(|name| vm.key(name)) {
                if vm.ordinary_own_property(object, key).is_some_and(|own| !own.is_enumerable()) {
                    listed.push(vm, key);
                }
            }
        }
        Ok(listed)
    }

    fn slot(&mut self, property: OwnProperty) -> JsResult<String> {
        if property.slot.is_hole() {
            return Ok(self.paint(Style::Special, "<uninitialized>"));
        }
        let Some(Accessor { getter, setter }) = property.accessor() else { return self.nested(property.slot) };
        let text = match (getter.is_callable(), setter.is_callable()) {
            (true, true) => "[Getter/Setter]",
            (true, false) => "[Getter]",
            (false, true) => "[Setter]",
            (false, false) => "undefined",
        };
        Ok(self.paint(Style::Special, text))
    }

    fn property(&mut self, object: Gc<Object>, key: Key) -> JsResult<Option<String>> {
        let Some(property) = own_property(self.vm, object, key)? else { return Ok(None) };
        let name = primitive::show_key(self.vm, key, self.options.colors);
        let (name, value) = (self.count(name)?, self.slot(property)?);
        Ok(Some(if property.is_enumerable() { format!("{name}: {value}") } else { format!("[{name}]: {value}") }))
    }

    /// An entry for something that is no property of the object's own.
    fn hidden_entry(&mut self, name: &str, value: Value) -> JsResult<String> {
        Ok(format!("[{name}]: {}", self.nested(value)?))
    }

    /// Shows the first members of a collection, and returns how many are left out.
    fn members(
        &mut self,
        mut entries: Entries,
        block: &mut Block,
        show: fn(&mut Self, Value, Value) -> JsResult<String>,
    ) -> JsResult<usize> {
        for (key, value) in entries.by_ref().take(self.options.most_items) {
            block.entries.push(show(self, key, value)?);
        }
        Ok(entries.count())
    }

    fn contents(&mut self, object: Gc<Object>, contents: Contents, block: &mut Block) -> JsResult<()> {
        let mut left_out = 0;
        match contents {
            Contents::Nothing | Contents::Summarized(_) | Contents::Error => {}
            Contents::Elements(length) => left_out = self.elements(object, length, block)?,
            Contents::Map(entries) => {
                let pair =
                    |this: &mut Self, key, value| Ok(format!("{} => {}", this.nested(key)?, this.nested(value)?));
                left_out = self.members(entries, block, pair)?;
            }
            Contents::Iterator(entries) if { entries }.next().is_none() => block.entries.push(String::new()),
            Contents::Set(entries) | Contents::Iterator(entries) => {
                left_out = self.members(
                    entries,
                    block,
                    match entries.yields() {
                        Yields::Keys | Yields::Values => |this, member, _| this.nested(member),
                        Yields::Entries => |this, key, value| {
                            let pair = this.vm.new_array(&[key, value]);
                            this.nested(pair.into())
                        },
                    },
                )?;
            }
            Contents::Bytes(bytes) => {
                block.entries.push(match bytes {
                    Some(bytes) => self.bytes(bytes)?,
                    None => self.paint(Style::Special, "(detached)"),
                });
                block.entries.push(self.hidden_entry("byteLength", bytes.map_or(0, Span::len).into())?);
            }
            Contents::DataView(view) => block.entries = self.window(&view.0)?,
            Contents::Promise(promise) => block.entries.push(match promise.outcome() {
                None => self.paint(Style::Special, "<pending>"),
                Some(Ok(value)) => self.nested(value)?,
                Some(Err(reason)) => format!("{} {}", self.paint(Style::Special, "<rejected>"), self.nested(reason)?),
            }),
            Contents::WeakRef(target) => block.entries.push(self.nested(target)?),
            Contents::Weak => block.entries.push(self.paint(Style::Special, "<items unknown>")),
        }
        if left_out > 0 {
            block.is_cut = true;
            block.entries.push(format!("... {}", plural(left_out, "more item")));
        }
        if let (Contents::Elements(length), true) = (contents, self.options.hidden) {
            block.entries.push(self.hidden_entry("length", length.into())?);
        }
        Ok(())
    }

    fn window(&mut self, view: &View) -> JsResult<Vec<String>> {
        let (length, offset) = (view.current_length().unwrap_or(0), view.byte_offset);
        let parts = [("byteLength", length.into()), ("byteOffset", offset.into()), ("buffer", view.buffer.into())];
        parts.into_iter().map(|(name, value)| self.hidden_entry(name, value)).collect()
    }

    fn bytes(&mut self, bytes: Span) -> JsResult<String> {
        let (shown, mut text) = (bytes.len().min(self.options.most_items), String::new());
        check_size(self.vm, shown.saturating_mul(3))?;
        for byte in (0..shown).map_while(|index| bytes.element(index)) {
            self.vm.poll()?;
            _ = write!(text, " {:02x}", byte.0[0]);
        }
        if shown < bytes.len() {
            _ = write!(text, " ... {}", plural(bytes.len() - shown, "more byte"));
        }
        Ok(format!("{}: <{}>", self.paint(Style::Special, "[Uint8Contents]"), text.trim_start()))
    }

    /// Returns how many are left out.
    fn elements(&mut self, object: Gc<Object>, length: usize, block: &mut Block) -> JsResult<usize> {
        let (mut index, mut all_numbers) = (0, true);
        while index < length && block.entries.len() < self.options.most_items {
            let key = self.vm.integer_key(index as u64);
            let element = self.vm.get_own_property(object, key)?;
            all_numbers &= element.is_some_and(|own| own.slot.is_number() || own.slot.as_bigint().is_some());
            let next = if element.is_some() { index + 1 } else { self.next_element(object, index + 1).min(length) };
            block.entries.push(match element {
                Some(element) => self.slot(element)?,
                None => self.paint(Style::Absent, format!("<{}>", plural(next - index, "empty item"))),
            });
            index = next;
        }
        block.brackets = Brackets::Square { all_numbers };
        Ok(length - index)
    }

    /// The first index from `start` on that is no hole.
    fn next_element(&self, object: Gc<Object>, start: usize) -> usize {
        let dense = object.dense_elements().iter().skip(start).position(|element| !element.is_hole());
        let shape = self.vm.shape_of(object);
        let sparse = shape.properties().filter_map(|property| Some(property.key.as_index()? as usize));
        sparse.filter(|&index| index >= start).chain(dense.map(|offset| start + offset)).min().unwrap_or(usize::MAX)
    }
}

/// An export that is not initialized yet holds the hole.
fn own_property(vm: &mut Vm, object: Gc<Object>, key: Key) -> JsResult<Option<OwnProperty>> {
    match vm.get_own_property(object, key) {
        Err(thrown) if object.kind() == Kind::Namespace => {
            vm.catch(thrown).map(|_| Some(OwnProperty::data(Value::HOLE, Attributes::DEFAULT)))
        }
        found => found,
    }
}
