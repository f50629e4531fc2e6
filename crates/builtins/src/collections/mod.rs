//! `Map` and `Set`. The methods that they share with each other and with their weak kin are written once, over
//! [`Keyed`].

mod algebra;
mod iterate;
pub(crate) mod keyed;
pub(crate) mod shortcuts;

pub use iterate::CollectionIterator;
use iterate::{for_each, start, step};
use keyed::{Keyed, add, construct, delete, get_or_insert, get_or_insert_computed, receiver, set};
use surmise_runtime::*;

/// The payload of a `Map`.
pub type MapData = Table<Value>;
/// The payload of a `Set`.
pub type SetData = Table<()>;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::Map,
        Builtin::constructor("Map", 0, construct::<MapData>),
        &[Member::prototype(Standard::MapPrototype), Member::method("groupBy", 2, group_by), Member::SPECIES],
    ),
    Definition::object(
        Standard::MapPrototype,
        &[
            Member::standard("constructor", Standard::Map),
            shortcuts::get::<MapData>(),
            shortcuts::insert::<Value>("set", set::<MapData>),
            shortcuts::has::<MapData>(),
            Member::method("delete", 1, delete::<MapData>),
            Member::method("clear", 0, clear::<Value>),
            Member::method("entries", 0, iterate::entries::<Value>),
            Member::method("forEach", 1, for_each::<Value>),
            Member::method("keys", 0, |vm, args| start::<Value>(vm, args, Yields::Keys, "keys")),
            shortcuts::size::<Value>(size::<Value>),
            Member::method("values", 0, iterate::values::<Value>),
            Member::method("getOrInsert", 2, get_or_insert::<MapData>),
            Member::method("getOrInsertComputed", 2, get_or_insert_computed::<MapData>),
            Member::tag("Map"),
            Member::Alias { name: "[Symbol.iterator]", of: "entries" },
        ],
    ),
    Definition::object(
        Standard::MapIteratorPrototype,
        &[
            Member::Method(
                Builtin::next(step::<Value>).quickly(iterate::quick_step::<Value>).draining(iterate::drain::<Value>),
            ),
            Member::tag("Map Iterator"),
        ],
    )
    .inheriting(Standard::IteratorPrototype),
    Definition::function(
        Standard::Set,
        Builtin::constructor("Set", 0, construct::<SetData>),
        &[Member::prototype(Standard::SetPrototype), Member::SPECIES],
    ),
    Definition::object(
        Standard::SetPrototype,
        &[
            Member::standard("constructor", Standard::Set),
            shortcuts::has::<SetData>(),
            shortcuts::insert::<()>("add", add::<SetData>),
            Member::method("delete", 1, delete::<SetData>),
            Member::method("clear", 0, clear::<()>),
            Member::method("entries", 0, iterate::entries::<()>),
            Member::method("forEach", 1, for_each::<()>),
            shortcuts::size::<()>(size::<()>),
            Member::method("values", 0, iterate::values::<()>),
            Member::Alias { name: "keys", of: "values" },
            Member::Group(algebra::METHODS),
            Member::tag("Set"),
            Member::Alias { name: "[Symbol.iterator]", of: "values" },
        ],
    ),
    Definition::object(
        Standard::SetIteratorPrototype,
        &[
            Member::Method(Builtin::next(step::<()>).quickly(iterate::quick_step::<()>).draining(iterate::drain::<()>)),
            Member::tag("Set Iterator"),
        ],
    )
    .inheriting(Standard::IteratorPrototype),
];

/// What tells a map from a set.
pub(crate) trait Flavor: Item {
    const HAS_VALUES: bool;
    /// Of the collection, and of its weak kin.
    const NAMES: [&str; 2];
    const PROTOTYPES: [Standard; 2];
    const ITERATOR_PROTOTYPE: Standard;
    /// The item for the value that is paired with a key.
    fn of(value: Value) -> Self;
}

impl Flavor for Value {
    const HAS_VALUES: bool = true;
    const NAMES: [&str; 2] = ["Map", "WeakMap"];
    const PROTOTYPES: [Standard; 2] = [Standard::MapPrototype, Standard::WeakMapPrototype];
    const ITERATOR_PROTOTYPE: Standard = Standard::MapIteratorPrototype;

    fn of(value: Value) -> Value {
        value
    }
}

impl Flavor for () {
    const HAS_VALUES: bool = false;
    const NAMES: [&str; 2] = ["Set", "WeakSet"];
    const PROTOTYPES: [Standard; 2] = [Standard::SetPrototype, Standard::WeakSetPrototype];
    const ITERATOR_PROTOTYPE: Standard = Standard::SetIteratorPrototype;

    fn of(_: Value) {}
}

fn size<V: Flavor>(vm: &mut Vm, args: &Args) -> JsResult {
    Ok(receiver::<Table<V>>(vm, args, "size")?.len().into())
}

fn clear<V: Flavor>(vm: &mut Vm, args: &Args) -> JsResult {
    receiver::<Table<V>>(vm, args, "clear")?.edit_untraced().clear();
    Ok(Value::UNDEFINED)
}

fn group_by(vm: &mut Vm, args: &Args) -> JsResult {
    let map = MapData::create(vm, MapData::default());
    crate::object::for_each_grouped(vm, args, |vm, key, element| {
        let probe = vm.probe(key)?;
        match map.get(probe).and_then(Value::as_array) {
            Some(group) => {
                group.push(vm, element);
                Ok(())
            }
            None => {
                let group = vm.new_array(&[element]);
                keyed::put(vm, map, probe, group.into())
            }
        }
    })?;
    Ok(map.into())
}
