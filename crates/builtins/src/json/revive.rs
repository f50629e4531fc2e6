//! Passing a parsed value through a reviver, which also learns the text that each primitive came from.

use std::ops::Range;

use surmise_runtime::*;

use crate::object::enumerable_keys;

/// Every value that was read, each after its members.
#[derive(Default)]
pub(super) struct Journal {
    entries: Vec<Entry>,
    values: List,
    /// The key of a value that is a member of an object.
    keys: List<Key>,
}

struct Entry {
    source: Range<u32>,
    /// Where the entries of the value's members, and of theirs, begin.
    first: u32,
}

impl Journal {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn record(&mut self, vm: &mut Vm, value: Value, source: Range<usize>, first: usize) {
        self.entries.push(Entry { source: source.start as u32..source.end as u32, first: first as u32 });
        self.values.push(vm, value);
        self.keys.push(vm, Key::NONE);
    }

    pub fn name_latest(&mut self, vm: &mut Vm, key: Key) {
        self.keys.edit(vm)[self.entries.len() - 1] = key;
    }

    /// The entries of a value's own members, last first.
    fn members(&self, vm: &mut Vm, entry: Option<usize>) -> JsResult<Vec<u32>> {
        let mut members = Vec::new();
        let Some(entry) = entry else { return Ok(members) };
        let mut next = entry;
        while next > self.entries[entry].first as usize {
            vm.pass(|watch| watch.check_at(members.len()))?;
            members.push(next as u32 - 1);
            next = self.entries[next - 1].first as usize;
        }
        Ok(members)
    }
}

struct Reviver {
    function: Value,
    text: Gc<Str>,
    journal: Journal,
}

pub(super) fn parse(vm: &mut Vm, text: Gc<Str>, function: Value) -> JsResult {
    let mut journal = Journal::default();
    let value = super::parse::parse(vm, text, Some(&mut journal))?;
    let (root, key, entry) = (vm.new_object(), vm.key(""), journal.len() - 1);
    vm.add_property(root, key, value, Attributes::DEFAULT);
    Reviver { function, text, journal }.revive(vm, root, key, Some(entry))
}

impl Reviver {
    /// `entry` is what the parser put at this place.
    fn revive(&self, vm: &mut Vm, holder: Gc<Object>, key: Key, entry: Option<usize>) -> JsResult {
        static SOURCE: [&str; 1] = ["source"];
        vm.check_depth()?;
        vm.poll()?;
        let value = vm.get(holder, key)?;
        let entry = entry.filter(|&entry| vm.same_value(self.journal.values[entry], value));
        if let Some(object) = value.as_object() {
            let members = self.journal.members(vm, entry)?;
            self.revive_members(vm, object, &members)?;
        }
        let context = match entry.filter(|_| !value.is_object()) {
            Some(entry) => {
                let Range { start, end } = self.journal.entries[entry].source;
                let source = vm.substring(self.text, start as usize..end as usize);
                vm.new_record(&SOURCE, [source.into()])
            }
            None => vm.new_object(),
        };
        let name = key.to_value(vm);
        vm.call(self.function, holder, &[name, value, context.into()])
    }

    fn revive_members(&self, vm: &mut Vm, object: Gc<Object>, entries: &[u32]) -> JsResult<()> {
        if vm.is_array(object.into())? {
            return (0..vm.length_of(object)?).try_for_each(|index| {
                let key = vm.integer_key(index);
                self.revive_member(
                    vm,
                    object,
                    key,
                    entries.iter().rev().nth(index as usize).map(|&entry| entry as usize),
                )
            });
        }
        // Of two members with one key, the later one stands. The journal keeps the keys alive.
        let mut by_key = Table::default();
        for &entry in entries.iter().rev() {
            let probe = Probe::of_key(vm, self.journal.keys[entry as usize]);
            vm.watched(|store| store.watch.check().and_then(|()| by_key.watched_insert(store, probe, entry.into())))?;
        }
        enumerable_keys(vm, object)?.iter().try_for_each(|&key| {
            let entry = by_key.get(Probe::of_key(vm, key)).and_then(Value::as_int);
            self.revive_member(vm, object, key, entry.map(|entry| entry as usize))
        })
    }

    fn revive_member(&self, vm: &mut Vm, object: Gc<Object>, key: Key, entry: Option<usize>) -> JsResult<()> {
        let revived = self.revive(vm, object, key, entry)?;
        if revived.is_undefined() {
            vm.delete_property(object, key).map(drop)
        } else {
            vm.define_own_property(object, key, Descriptor::data(revived, Attributes::DEFAULT)).map(drop)
        }
    }
}
