//! The standard library, as static tables from which a realm makes each object at first use.

mod array;
mod array_buffer;
mod atomics;
mod bigint;
mod boolean;
mod collections;
mod coroutines;
mod data_view;
mod date;
mod disposable;
mod error;
mod function;
mod global;
mod iterator;
mod json;
mod math;
mod merge_sort;
mod number;
mod object;
mod promise;
mod proxy;
mod reflect;
mod regexp;
mod scripted;
mod string;
mod symbol;
#[cfg(feature = "temporal")]
mod temporal;
mod typed_array;
mod uri;
mod weak;

pub use array_buffer::{SharedBuffer, detach_array_buffer};
pub use atomics::set_can_block;
pub use collections::{CollectionIterator, MapData, SetData};
pub use data_view::DataView;
pub use date::Date;
pub use error::error_to_string;
pub use string::output::Output;
use surmise_runtime::{Definition, Standard};
pub use typed_array::typed_array_class;
pub use weak::WeakRef;

static FAMILIES: &[&[Definition]] = &[
    array::DEFINITIONS,
    array_buffer::DEFINITIONS,
    atomics::DEFINITIONS,
    bigint::DEFINITIONS,
    boolean::DEFINITIONS,
    collections::DEFINITIONS,
    coroutines::DEFINITIONS,
    data_view::DEFINITIONS,
    date::DEFINITIONS,
    disposable::DEFINITIONS,
    error::DEFINITIONS,
    function::DEFINITIONS,
    global::DEFINITIONS,
    iterator::DEFINITIONS,
    json::DEFINITIONS,
    math::DEFINITIONS,
    number::DEFINITIONS,
    object::DEFINITIONS,
    promise::DEFINITIONS,
    proxy::DEFINITIONS,
    reflect::DEFINITIONS,
    regexp::DEFINITIONS,
    scripted::DEFINITIONS,
    string::DEFINITIONS,
    symbol::DEFINITIONS,
    typed_array::DEFINITIONS,
    weak::DEFINITIONS,
    #[cfg(feature = "temporal")]
    temporal::DEFINITIONS,
];

/// For [`Hooks::definition`](surmise_runtime::Hooks::definition).
pub fn definition(id: Standard) -> &'static Definition {
    let mut all = FAMILIES.iter().copied().flatten();
    all.find(|definition| definition.id == id).unwrap_or_else(|| panic!("{id:?} has no definition"))
}

#[cfg(all(test, feature = "temporal"))]
#[test]
fn every_standard_object_has_one_definition() {
    let count = |id| FAMILIES.iter().copied().flatten().filter(|definition| definition.id == id).count();
    assert_eq!(Standard::ALL.iter().copied().filter(|&id| count(id) != 1).collect::<Vec<_>>(), []);
}
