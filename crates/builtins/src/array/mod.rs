//! `Array`.
//!
//! Each method converts its arguments first, since that may run scripts, and then takes either the path over
//! [`Dense`](dense::Dense) elements or the generic one over an [`ArrayLike`](like::ArrayLike).

mod copy;
mod create;
mod dense;
mod edit;
mod gaps;
mod iterator;
mod join;
mod like;
mod search;
mod sort;

pub(crate) use copy::append_flattened;
pub(crate) use create::{Species, collect};
pub(crate) use gaps::Walk;
pub(crate) use join::join_elements;
pub(crate) use like::ArrayLike;
pub(crate) use sort::{comparator, copy_to_sort, put_sorted, sort_as_text, sort_with, sortable};
use surmise_runtime::*;

use crate::scripted::scripted;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::Array,
        Builtin::constructor("Array", 1, create::construct).intrinsic(Intrinsic::ArrayConstructor),
        &[
            Member::prototype(Standard::ArrayPrototype),
            Member::intrinsic(
                "isArray",
                1,
                |vm, args| vm.is_array(args.get(0)).map(Value::from),
                Intrinsic::ArrayIsArray,
            ),
            scripted!("from"),
            scripted!("fromAsync"),
            Member::method("of", 0, create::of),
            Member::SPECIES,
        ],
    ),
    Definition::object(
        Standard::ArrayPrototype,
        &[
            Member::standard("constructor", Standard::Array),
            Member::intrinsic("at", 1, search::at, Intrinsic::ArrayAt),
            Member::method("concat", 1, copy::concat),
            Member::method("copyWithin", 2, edit::copy_within),
            Member::method("fill", 1, edit::fill),
            scripted!("find"),
            scripted!("findIndex"),
            scripted!("findLast"),
            scripted!("findLastIndex"),
            Member::method("lastIndexOf", 1, search::last_index_of),
            Member::intrinsic("pop", 0, edit::pop, Intrinsic::ArrayPop),
            Member::intrinsic("push", 1, edit::push, Intrinsic::ArrayPush),
            Member::method("reverse", 0, edit::reverse),
            Member::method("shift", 0, edit::shift),
            Member::method("unshift", 1, edit::unshift),
            Member::method("slice", 2, copy::slice),
            scripted!("sort"),
            Member::method("splice", 2, edit::splice),
            Member::shortcut("includes", 1, search::includes, search::INCLUDES),
            Member::shortcut("indexOf", 1, search::index_of, search::INDEX_OF),
            Member::method("join", 1, join::join),
            Member::method("keys", 0, |vm, args| iterator::open(vm, args.this(), Yields::Keys)),
            Member::method("entries", 0, |vm, args| iterator::open(vm, args.this(), Yields::Entries)),
            Member::standard("values", Standard::ArrayValues),
            scripted!("forEach"),
            scripted!("filter"),
            Member::method("flat", 0, copy::flat),
            scripted!("flatMap"),
            scripted!("map"),
            scripted!("every"),
            scripted!("some"),
            scripted!("reduce"),
            scripted!("reduceRight"),
            Member::method("toReversed", 0, copy::to_reversed),
            scripted!("toSorted"),
            Member::method("toSpliced", 2, copy::to_spliced),
            Member::method("with", 2, copy::with),
            Member::method("toLocaleString", 0, join::to_locale_string),
            Member::standard("toString", Standard::ArrayToString),
            Member::standard("[Symbol.iterator]", Standard::ArrayValues),
            Member::Lazy { name: "[Symbol.unscopables]", attributes: Attributes::CONFIGURABLE, make: unscopables },
        ],
    ),
    Definition::function(Standard::ArrayToString, Builtin::new("toString", 0, join::to_string), &[]),
    Definition::function(
        Standard::ArrayValues,
        Builtin::new("values", 0, |vm, args| iterator::open(vm, args.this(), Yields::Values))
            .intrinsic(Intrinsic::ArrayValues),
        &[],
    ),
    Definition::object(
        Standard::ArrayIteratorPrototype,
        &[
            Member::Method(
                Builtin::next(iterator::step).quickly(iterator::quick_step).intrinsic(Intrinsic::ArrayIteratorNext),
            ),
            Member::tag("Array Iterator"),
        ],
    )
    .inheriting(Standard::IteratorPrototype),
];

fn unscopables(vm: &mut Vm) -> Value {
    let names = "at copyWithin entries fill find findIndex findLast findLastIndex flat flatMap includes keys \
        toReversed toSorted toSpliced values";
    let object = vm.new_object_with_prototype(None);
    for name in names.split(' ') {
        let key = vm.key(name);
        vm.add_property(object, key, Value::TRUE, Attributes::DEFAULT);
    }
    object.into()
}
