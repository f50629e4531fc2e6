//! Sequences and maps.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use surmise_builtins::{MapData, SetData};
use surmise_runtime::{Array, Attributes, Gc, Kind, List, Object, OwnProperty, Value as Raw, View, Vm};

use super::{Reader, Writer, from_js, into_js, step, write};
use crate::error::{Catch, Step};
use crate::handles::enumerable_keys;
use crate::{Error, FromJs, IntoJs, Result, WeakEngine};

/// An array can claim a length that it has no items for.
const MOST_PREALLOCATED: usize = 1 << 16;

/// The items of an array, a typed array or a `Set`, as many as it has at the start.
#[derive(Clone, Copy)]
pub(crate) struct Elements {
    pub object: Gc<Object>,
    pub len: usize,
}

impl Elements {
    /// `None` for any other value. Each item is accounted as `item_bytes`.
    #[inline]
    pub fn of(reader: &mut Reader<'_>, raw: Raw, item_bytes: usize) -> Result<Option<Elements>> {
        let Some(object) = raw.as_object() else { return Ok(None) };
        let elements = match object.as_array() {
            Some(array) => Some(Elements { object, len: array.len() }),
            None => Elements::of_other(reader.vm(), object)?,
        };
        reader.spend(elements.map_or(0, |elements| elements.len.saturating_mul(item_bytes)))?;
        Ok(elements)
    }

    fn of_other(vm: &mut Vm, object: Gc<Object>) -> Result<Option<Elements>> {
        Ok(if let Some(view) = object.as_instance::<View>() {
            Some(Elements { object, len: view.current_length().unwrap_or(0) })
        } else if let Some(set) = object.as_instance::<SetData>() {
            let array = vm.new_array_with_capacity(set.len());
            set.iter().for_each(|(item, ())| array.push(vm, item));
            Some(Elements { object: array.object(), len: array.len() })
        } else if object.kind() == Kind::Proxy && vm.is_array(object.into()).catch(vm)? {
            Some(Elements { object, len: vm.length_of(object).catch(vm)?.try_into().unwrap_or(usize::MAX) })
        } else {
            None
        })
    }

    #[inline(always)]
    pub fn get(self, vm: &mut Vm, index: usize) -> Result<Raw> {
        step(vm)?;
        vm.get_index(self.object, index as u64).catch(vm)
    }

    #[inline]
    fn read<T: FromJs>(self, reader: &mut Reader<'_>, index: usize) -> Result<T> {
        let item = self.get(reader.vm(), index)?;
        T::read(reader, item).map_err(|error| error.within(Step::Index(index)))
    }

    fn exactly(reader: &mut Reader<'_>, raw: Raw, len: usize) -> Result<Elements> {
        let elements = Elements::of(reader, raw, size_of::<Raw>())?.filter(|elements| elements.len == len);
        elements.ok_or_else(|| Error::expected(format_args!("an array of length {len}"), raw))
    }
}

fn read_items<T: FromJs>(reader: &mut Reader<'_>, raw: Raw) -> Result<Vec<T>> {
    let elements = Elements::of(reader, raw, size_of::<T>().max(1))?.ok_or_else(|| Error::expected("an array", raw))?;
    let mut items = Vec::with_capacity(elements.len.min(MOST_PREALLOCATED));
    for index in 0..elements.len {
        items.push(elements.read(reader, index)?);
    }
    Ok(items)
}

/// Adds an element to an array that the host is filling.
#[inline(always)]
pub(crate) fn append(vm: &mut Vm, array: Gc<Array>, item: Raw) -> Result<()> {
    if array.len() == Array::MAX_DENSE {
        return Err(Error::type_error(format!("an array can be given at most {} items", Array::MAX_DENSE)));
    }
    array.push(vm, item);
    step(vm)
}

/// An empty array with room for `len` items.
#[inline]
pub(crate) fn new_array(vm: &mut Vm, len: usize) -> Result<Gc<Array>> {
    let capacity = len.min(Array::MAX_PREALLOCATED);
    vm.reserve(capacity * size_of::<Raw>()).catch(vm)?;
    Ok(vm.new_array_with_capacity(capacity))
}

fn write_items(vm: &mut Vm, items: impl ExactSizeIterator<Item: IntoJs>) -> Result<Raw> {
    let array = new_array(vm, items.len())?;
    for (index, item) in items.enumerate() {
        let item = write(vm, item).map_err(|error| error.within(Step::Index(index)))?;
        append(vm, array, item)?;
    }
    Ok(array.into())
}

/// The keys and values of a `Map`, in turns; `None` for any other object.
pub(crate) fn entries_of(reader: &mut Reader<'_>, object: Gc<Object>) -> Result<Option<List>> {
    let Some(map) = object.as_instance::<MapData>() else { return Ok(None) };
    reader.spend(map.len() * size_of::<[Raw; 2]>())?;
    let mut entries = List::with_capacity(reader.vm(), map.len() * 2);
    map.iter().for_each(|(key, value)| entries.extend(reader.vm(), &[key, value]));
    Ok(Some(entries))
}

fn read_entries<K: FromJs, T: FromJs>(reader: &mut Reader<'_>, raw: Raw) -> Result<Vec<(K, T)>> {
    let object = raw.as_object().ok_or_else(|| Error::expected("an object", raw))?;
    if let Some(entries) = entries_of(reader, object)? {
        let read = |(index, &[key, value]): (usize, &[Raw; 2])| {
            step(reader.vm())?;
            let entry = K::read(reader, key).and_then(|key| Ok((key, T::read(reader, value)?)));
            entry.map_err(|error| error.within(Step::Index(index)))
        };
        return entries.as_chunks().0.iter().enumerate().map(read).collect();
    }
    let keys = enumerable_keys(reader.vm(), object)?;
    reader.spend(keys.len() * size_of::<(K, T)>())?;
    let read = |&key: &surmise_runtime::Key| {
        let vm = reader.vm();
        step(vm)?;
        let (value, name) = (vm.get(object, key).catch(vm)?, key.to_value(vm));
        let name = K::read(reader, name).or_else(|error| {
            // Integer keys became strings on the way in.
            let number = key.to_string().parse::<i128>().map_err(|_| error)?;
            let number = super::integer(reader.vm(), number);
            K::read(reader, number)
        });
        name.and_then(|name| Ok((name, T::read(reader, value)?))).map_err(|error| error.within_key(key))
    };
    keys.iter().map(read).collect()
}

fn write_entries(vm: &mut Vm, entries: impl Iterator<Item = (impl IntoJs, impl IntoJs)>) -> Result<Raw> {
    let object = vm.new_object();
    for (key, value) in entries {
        step(vm)?;
        let key = key.write_key(Writer(vm))?;
        let value = write(vm, value).map_err(|error| error.within_key(key))?;
        vm.put_own(object, key, OwnProperty::data(value, Attributes::DEFAULT));
    }
    Ok(object.into())
}

/// Builds a collection, which runs the host's `Hash` or `Ord`.
fn gather<T, C: FromIterator<T>>(items: Vec<T>) -> Result<C> {
    crate::shield::shield(|| items.into_iter().collect())
}

from_js!([T: FromJs] Vec<T>, |reader, raw| read_items(reader, raw));
from_js!([T: FromJs] VecDeque<T>, |reader, raw| read_items(reader, raw).map(VecDeque::from));
from_js!([T: FromJs + Ord] BTreeSet<T>, |reader, raw| gather(read_items(reader, raw)?));
from_js!([T: FromJs + Eq + Hash, S: BuildHasher + Default] HashSet<T, S>, |reader, raw| {
    gather(read_items(reader, raw)?)
});
from_js!([T: FromJs, const N: usize] [T; N], |reader, raw| {
    let wrong_length = |_| Error::expected(format_args!("an array of length {N}"), raw);
    read_items(reader, raw)?.try_into().map_err(wrong_length)
});
from_js!([K: FromJs + Ord, T: FromJs] BTreeMap<K, T>, |reader, raw| gather(read_entries(reader, raw)?));
from_js!([K: FromJs + Eq + Hash, T: FromJs, S: BuildHasher + Default] HashMap<K, T, S>, |reader, raw| {
    gather(read_entries(reader, raw)?)
});

into_js!([T: IntoJs] Vec<T>, |items, vm| write_items(vm, items.into_iter()));
into_js!([T: IntoJs] VecDeque<T>, |items, vm| write_items(vm, items.into_iter()));
into_js!([T: IntoJs] BTreeSet<T>, |items, vm| write_items(vm, items.into_iter()));
into_js!([T: IntoJs, S] HashSet<T, S>, |items, vm| write_items(vm, items.into_iter()));
into_js!([T: IntoJs, const N: usize] [T; N], |items, vm| write_items(vm, items.into_iter()));
into_js!([T: IntoJs + Clone] &[T], |items, vm| {
    WeakEngine::of(vm).lend(vm, |_| Ok(items.to_vec())).and_then(|items| write(vm, items))
});
into_js!([K: IntoJs, T: IntoJs] BTreeMap<K, T>, |map, vm| write_entries(vm, map.into_iter()));
into_js!([K: IntoJs, T: IntoJs, S] HashMap<K, T, S>, |map, vm| write_entries(vm, map.into_iter()));

macro_rules! tuples {
    ($($len:literal: ($($item:ident $index:literal),*))*) => {$(
        from_js!([$($item: FromJs),*] ($($item,)*), |reader, raw| {
            let elements = Elements::exactly(reader, raw, $len)?;
            Ok(($(elements.read::<$item>(reader, $index)?,)*))
        });
    )*};
}

tuples!(1: (A 0) 2: (A 0, B 1) 3: (A 0, B 1, C 2) 4: (A 0, B 1, C 2, D 3));
