//! Any value as text, in the style that Node's users know. Getters are not called and proxies are looked through.

use surmise_runtime::exotic::proxy::Proxy;
use surmise_runtime::*;

use super::class::{Class, Contents};
use super::format::check_size;
use super::layout::{Block, Brackets, plural};
use super::primitive;

pub(super) const DEFAULT_DEPTH: usize = 2;
/// How many elements or members of one collection are shown.
const MAX_ITEMS: usize = 100;
/// An object may share a line with fewer levels than this of those inside it.
const LEVELS_ON_A_LINE: usize = 3;

/// Objects that lie more than `depth` levels down are only named.
pub(super) fn inspect(vm: &mut Vm, value: Value, depth: usize) -> JsResult<String> {
    let mut inspector =
        Inspector { vm, depth, ancestors: List::new(), cyclic: List::new(), indent: 0, last_level: 0, written: 0 };
    inspector.value(value)
}

struct Inspector<'a> {
    vm: &'a mut Vm,
    depth: usize,
    ancestors: List,
    /// The objects that were found inside themselves, which are numbered in this order.
    cyclic: List,
    indent: usize,
    /// How far down the object lies that was opened last.
    last_level: usize,
    /// The bytes of all entries so far.
    written: usize,
}

fn behind_proxies(mut object: Gc<Object>) -> Option<Gc<Object>> {
    while let Some(proxy) = object.as_instance::<Proxy>() {
        object = proxy.parts?.0;
    }
    Some(object)
}

impl Inspector<'_> {
    fn value(&mut self, value: Value) -> JsResult<String> {
        self.vm.poll()?;
        self.vm.check_depth()?;
        let Some(object) = value.as_object() else { return primitive::show(self.vm, value, self.indent) };
        let Some(object) = behind_proxies(object) else { return Ok("<Revoked Proxy>".into()) };
        if !self.ancestors.contains(&object.into()) {
            return self.object(object);
        }
        let number = self.reference(object).unwrap_or_else(|| {
            self.cyclic.push(self.vm, object.into());
            self.cyclic.len()
        });
        Ok(format!("[Circular *{number}]"))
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
        self.written += text.len();
        check_size(self.vm, self.written).map(|()| text)
    }

    fn object(&mut self, object: Gc<Object>) -> JsResult<String> {
        let class = Class::of(self.vm, object)?;
        let (mut heading, contents) = class.introduce(self.vm, object)?;
        let keys = self.listed_keys(object, contents, &heading)?;
        heading = heading.replace('\n', &format!("\n{}", " ".repeat(self.indent)));
        let is_bare = match contents {
            Contents::Summarized | Contents::Error if keys.is_empty() => return Ok(heading),
            Contents::Nothing => true,
            Contents::Elements(length) => length == 0,
            Contents::Map(map) => map.is_empty(),
            Contents::Set(set) => set.is_empty(),
            Contents::Summarized | Contents::Error | Contents::Bytes(_) | Contents::Promise(_) | Contents::Weak => {
                false
            }
        };
        let level = self.ancestors.len();
        let (brackets, indent) = (Brackets::Curly, self.indent);
        let mut block = Block { heading, brackets, entries: Vec::new(), is_cut: false, indent, is_shallow: true };
        if !(is_bare && keys.is_empty()) {
            if level > self.depth {
                let title = class.title(if object.kind() == Kind::Array { "Array" } else { "Object" }, None);
                return Ok(if title.starts_with('[') { title } else { format!("[{title}]") });
            }
            self.last_level = level;
        }
        self.ancestors.push(self.vm, object.into());
        self.contents(object, contents, &mut block)?;
        for &key in keys.iter() {
            block.entries.extend(self.property(object, key)?);
        }
        self.ancestors.pop();
        if let Some(number) = self.reference(object) {
            block.heading = format!("<ref *{number}> {}", block.heading).trim_end().into();
        }
        block.is_shallow = self.last_level < level + LEVELS_ON_A_LINE;
        Ok(block.render())
    }

    /// The properties that neither the heading nor the contents cover.
    fn listed_keys(&mut self, object: Gc<Object>, contents: Contents, heading: &str) -> JsResult<List<Key>> {
        let vm = &mut *self.vm;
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
            let Some(property) = vm.get_own_property(object, key)?.filter(|own| own.is_enumerable()) else { continue };
            let is_repeated = is_error
                && [vm.names.name, vm.names.message, vm.names.stack].contains(&key)
                && property.value().and_then(Value::as_string).is_some_and(|text| heading.contains(&text.to_lossy()));
            if !is_repeated {
                if key.as_symbol().is_some() { &mut symbols } else { &mut listed }.push(vm, key);
            }
        }
        listed.extend(vm, &symbols);
        if is_error {
            for key in ["cause", "errors", "error", "suppressed"].map(|name| vm.key(name)) {
                if vm.ordinary_own_property(object, key).is_some_and(|own| !own.is_enumerable()) {
                    listed.push(vm, key);
                }
            }
        }
        Ok(listed)
    }

    fn slot(&mut self, property: OwnProperty) -> JsResult<String> {
        let Some(Accessor { getter, setter }) = property.accessor() else { return self.nested(property.slot) };
        let text = match (getter.is_callable(), setter.is_callable()) {
            (true, true) => "[Getter/Setter]",
            (true, false) => "[Getter]",
            (false, true) => "[Setter]",
            (false, false) => "undefined",
        };
        Ok(text.into())
    }

    fn property(&mut self, object: Gc<Object>, key: Key) -> JsResult<Option<String>> {
        let Some(property) = self.vm.get_own_property(object, key)? else { return Ok(None) };
        let name = primitive::show_key(self.vm, key);
        let (name, value) = (self.count(name)?, self.slot(property)?);
        Ok(Some(if property.is_enumerable() { format!("{name}: {value}") } else { format!("[{name}]: {value}") }))
    }

    fn contents(&mut self, object: Gc<Object>, contents: Contents, block: &mut Block) -> JsResult<()> {
        let left_out = match contents {
            Contents::Nothing | Contents::Summarized | Contents::Error => 0,
            Contents::Elements(length) => self.elements(object, length, block)?,
            Contents::Map(map) => {
                let (pairs, size) = (map.iter().take(MAX_ITEMS).flat_map(|(key, value)| [key, value]), map.len());
                for pair in List::from_slice(self.vm, &pairs.collect::<Vec<_>>()).chunks(2) {
                    block.entries.push(format!("{} => {}", self.nested(pair[0])?, self.nested(pair[1])?));
                }
                size.saturating_sub(MAX_ITEMS)
            }
            Contents::Set(set) => {
                let (members, size) = (set.iter().take(MAX_ITEMS).map(|(member, ())| member), set.len());
                for &member in List::from_slice(self.vm, &members.collect::<Vec<_>>()).iter() {
                    block.entries.push(self.nested(member)?);
                }
                size.saturating_sub(MAX_ITEMS)
            }
            Contents::Bytes(bytes) => {
                block.entries = vec![show_bytes(bytes), format!("[byteLength]: {}", bytes.len())];
                0
            }
            Contents::Promise(promise) => {
                block.entries.push(match promise.outcome() {
                    None => "<pending>".into(),
                    Some(Ok(value)) => self.nested(value)?,
                    Some(Err(reason)) => format!("<rejected> {}", self.nested(reason)?),
                });
                0
            }
            Contents::Weak => {
                block.entries.push("<items unknown>".into());
                0
            }
        };
        if left_out > 0 {
            block.is_cut = true;
            block.entries.push(format!("... {}", plural(left_out, "more item")));
        }
        Ok(())
    }

    /// Returns how many are left out.
    fn elements(&mut self, object: Gc<Object>, length: usize, block: &mut Block) -> JsResult<usize> {
        let (mut index, mut all_numbers) = (0, true);
        while index < length && block.entries.len() < MAX_ITEMS {
            let key = self.vm.integer_key(index as u64);
            let element = self.vm.get_own_property(object, key)?;
            all_numbers &= element.is_some_and(|own| own.slot.is_number() || own.slot.as_bigint().is_some());
            let next = if element.is_some() { index + 1 } else { self.next_element(object, index + 1).min(length) };
            block.entries.push(match element {
                Some(element) => self.slot(element)?,
                None => format!("<{}>", plural(next - index, "empty item")),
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

fn show_bytes(bytes: Span) -> String {
    let shown = (0..MAX_ITEMS).map_while(|index| bytes.element(index));
    let mut words: Vec<String> = shown.map(|byte| format!("{:02x}", byte.0[0])).collect();
    if bytes.len() > MAX_ITEMS {
        words.push(format!("... {}", plural(bytes.len() - MAX_ITEMS, "more byte")));
    }
    format!("[Uint8Contents]: <{}>", words.join(" "))
}
