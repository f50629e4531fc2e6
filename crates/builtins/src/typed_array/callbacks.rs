//! The methods of `callbacks.js`, and the native helpers that they call.

use surmise_runtime::*;

use super::copy::copy_array_like;
use super::create::{derive, length_of};
use super::{expect, validate};
use crate::array_buffer::to_size;
use crate::scripted::{self, scripted};

macro_rules! methods {
    ($($name:literal)*) => { &[$(scripted!(TypedArrayBuiltins, $name)),*] };
}

pub(super) const METHODS: &[Member] = methods! {
    "every" "filter" "find" "findIndex" "findLast" "findLastIndex" "forEach" "map" "reduce" "reduceRight" "some"
};

/// The object that the script knows as `builtins`.
pub(super) const HELPERS: Definition = Definition::custom(
    Standard::TypedArrayBuiltins,
    |vm| scripted::compile(vm, include_str!("callbacks.js")),
    &[
        Member::method("checkedLength", 1, |vm, args| validate(vm, args.get(0)).map(|(_, span)| span.len().into())),
        Member::method("expectCallable", 1, |vm, args| vm.expect_callable(args.get(0)).map(Value::from)),
        Member::method("newSpecies", 2, new_species),
        Member::method("newSpeciesOf", 2, new_species_of),
    ],
);

fn new_species(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, length) = (expect(vm, args.get(0))?, to_size(vm, args.get(1), "Invalid length")?);
    derive(vm, array, length).map(Value::from)
}

fn new_species_of(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, values) = (expect(vm, args.get(0))?, vm.to_object(args.get(1))?);
    let length = length_of(vm, values)?;
    let result = derive(vm, array, length)?;
    copy_array_like(vm, result, 0, values, length).map(|()| result.into())
}
