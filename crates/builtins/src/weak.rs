//! `WeakMap`, `WeakSet`, `WeakRef` and `FinalizationRegistry`.

use surmise_runtime::*;

use crate::collections::keyed;

type WeakMap = WeakTable<Value>;
type WeakSet = WeakTable<()>;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::WeakMap,
        Builtin::constructor("WeakMap", 0, keyed::construct::<WeakMap>),
        &[Member::prototype(Standard::WeakMapPrototype)],
    ),
    Definition::object(
        Standard::WeakMapPrototype,
        &[
            Member::standard("constructor", Standard::WeakMap),
            Member::method("delete", 1, keyed::delete::<WeakMap>),
            Member::method("get", 1, keyed::get::<WeakMap>),
            Member::method("set", 2, keyed::set::<WeakMap>),
            Member::method("has", 1, keyed::has::<WeakMap>),
            Member::method("getOrInsert", 2, keyed::get_or_insert::<WeakMap>),
            Member::method("getOrInsertComputed", 2, keyed::get_or_insert_computed::<WeakMap>),
            Member::tag("WeakMap"),
        ],
    ),
    Definition::function(
        Standard::WeakSet,
        Builtin::constructor("WeakSet", 0, keyed::construct::<WeakSet>),
        &[Member::prototype(Standard::WeakSetPrototype)],
    ),
    Definition::object(
        Standard::WeakSetPrototype,
        &[
            Member::standard("constructor", Standard::WeakSet),
            Member::method("delete", 1, keyed::delete::<WeakSet>),
            Member::method("has", 1, keyed::has::<WeakSet>),
            Member::method("add", 1, keyed::add::<WeakSet>),
            Member::tag("WeakSet"),
        ],
    ),
];

/// Refuses a value that a script could make again, and so could never be seen to die.
#[inline]
pub(crate) fn expect_mortal(vm: &mut Vm, value: Value, holder: &str) -> JsResult {
    if value.is_object() || value.as_symbol().is_some_and(|symbol| !symbol.is_registered()) {
        return Ok(value);
    }
    Err(vm.type_error(format!("Invalid value used in a {holder}: {}", vm.describe(value))))
}
