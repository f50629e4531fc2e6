//! The typed arrays.

mod callbacks;
mod copy;
mod create;
mod encoding;
mod lanes;
mod search;
mod sort;

pub(crate) use lanes::Lane;
use surmise_runtime::exotic::typed_array::{checked_span, get_element};
use surmise_runtime::*;

use crate::array::{ArrayLike, join_elements};

pub(crate) type TypedArray = Gc<Instance<View>>;

/// Declares the concrete classes, with the members that each has beyond the usual ones.
macro_rules! classes {
    ($($scalar:ident: $class:ident, $prototype:ident $(, $statics:expr, $methods:expr)?;)*) => {
        /// The name, constructor and prototype of the class with these elements.
        #[inline]
        fn class_of(scalar: Scalar) -> Class {
            match scalar {
                $(Scalar::$scalar => {
                    Class { name: stringify!($class), constructor: Standard::$class, prototype: Standard::$prototype }
                })*
            }
        }

        pub(crate) static DEFINITIONS: &[Definition] = &[
            Definition::function(Standard::TypedArray, ABSTRACT_CONSTRUCTOR, STATICS),
            Definition::object(Standard::TypedArrayPrototype, METHODS),
            callbacks::HELPERS,
            $(
                Definition::function(
                    Standard::$class,
                    Builtin::constructor(stringify!($class), 3, |vm, args| create::construct(vm, args, Scalar::$scalar)),
                    &[Member::prototype(Standard::$prototype), element_size(Scalar::$scalar) $(, Member::Group($statics))?],
                )
                .inheriting(Standard::TypedArray),
                Definition::object(
                    Standard::$prototype,
                    &[
                        Member::standard("constructor", Standard::$class),
                        element_size(Scalar::$scalar)
                        $(, Member::Group($methods))?
                    ],
                )
                .inheriting(Standard::TypedArrayPrototype),
            )*
        ];
    };
}

struct Class {
    name: &'static str,
    constructor: Standard,
    prototype: Standard,
}

classes! {
    Int8: Int8Array, Int8ArrayPrototype;
    Uint8: Uint8Array, Uint8ArrayPrototype, encoding::STATICS, encoding::METHODS;
    Uint8Clamped: Uint8ClampedArray, Uint8ClampedArrayPrototype;
    Int16: Int16Array, Int16ArrayPrototype;
    Uint16: Uint16Array, Uint16ArrayPrototype;
    Int32: Int32Array, Int32ArrayPrototype;
    Uint32: Uint32Array, Uint32ArrayPrototype;
    Float16: Float16Array, Float16ArrayPrototype;
    Float32: Float32Array, Float32ArrayPrototype;
    Float64: Float64Array, Float64ArrayPrototype;
    BigInt64: BigInt64Array, BigInt64ArrayPrototype;
    BigUint64: BigUint64Array, BigUint64ArrayPrototype;
}

const fn element_size(scalar: Scalar) -> Member {
    Member::Number { name: "BYTES_PER_ELEMENT", value: scalar.bytes() as f64 }
}

const ABSTRACT_CONSTRUCTOR: Builtin = Builtin::constructor("TypedArray", 0, |vm, _| {
    Err(vm.type_error("Abstract class TypedArray not directly constructable"))
});

const STATICS: &[Member] = &[
    Member::prototype(Standard::TypedArrayPrototype),
    Member::method("of", 0, create::of),
    Member::method("from", 1, create::from),
    Member::SPECIES,
];

const METHODS: &[Member] = &[
    Member::standard("constructor", Standard::TypedArray),
    Member::getter("buffer", |vm, args| Ok(expect(vm, args.this())?.buffer.into())),
    Member::getter("byteLength", |vm, args| measure(vm, args, |view, length| length * view.scalar.bytes())),
    Member::getter("byteOffset", |vm, args| measure(vm, args, |view, _| view.byte_offset)),
    Member::Accessor {
        get: Builtin::new("length", 0, |vm, args| measure(vm, args, |_, length| length))
            .prefixed("get ")
            .intrinsic(Intrinsic::TypedArrayLength),
        set: None,
    },
    Member::method("entries", 0, |vm, args| iterate(vm, args, Yields::Entries)),
    Member::method("keys", 0, |vm, args| iterate(vm, args, Yields::Keys)),
    Member::method("values", 0, |vm, args| iterate(vm, args, Yields::Values)),
    Member::method("at", 1, at),
    Member::method("join", 1, join),
    Member::method("toLocaleString", 0, to_locale_string),
    Member::standard("toString", Standard::ArrayToString),
    Member::Group(callbacks::METHODS),
    Member::Group(copy::METHODS),
    Member::Group(search::METHODS),
    Member::Group(sort::METHODS),
    Member::Alias { name: "[Symbol.iterator]", of: "values" },
    Member::getter("[Symbol.toStringTag]", |vm, args| {
        Ok(args
            .this()
            .as_instance::<View>()
            .map_or(Value::UNDEFINED, |view| vm.atom(class_of(view.scalar).name).into()))
    }),
];

#[inline(always)]
fn expect(vm: &mut Vm, value: Value) -> JsResult<TypedArray> {
    value.as_instance().ok_or_else(|| vm.type_error(format!("{} is not a typed array", vm.describe(value))))
}

/// A typed array that is within its buffer, and its elements.
#[inline(always)]
pub(crate) fn validate(vm: &mut Vm, value: Value) -> JsResult<(TypedArray, Span)> {
    let array = expect(vm, value)?;
    Ok((array, checked_span(vm, &array)?))
}

/// An element, or `undefined` if the array has shrunk meanwhile. It polls, for the loops that call it.
#[inline(always)]
fn next_element(vm: &mut Vm, array: TypedArray, index: usize) -> JsResult {
    vm.poll()?;
    Ok(get_element(vm, &array, index).unwrap_or_default())
}

/// Counts from the end if the value is negative. `None` if that falls before the start.
fn to_offset(vm: &mut Vm, value: Value, length: usize) -> JsResult<Option<usize>> {
    let offset = vm.to_integer(value)?;
    Ok(if offset < 0.0 { length.checked_sub(-offset as usize) } else { Some(offset as usize) })
}

/// A size that reads as zero while the array is out of bounds.
#[inline(always)]
fn measure(vm: &mut Vm, args: &Args, size: fn(&View, usize) -> usize) -> JsResult {
    let array = expect(vm, args.this())?;
    Ok(array.current_length().map_or(0, |length| size(&array, length)).into())
}

fn iterate(vm: &mut Vm, args: &Args, yields: Yields) -> JsResult {
    let (array, _) = validate(vm, args.this())?;
    let prototype = vm.standard(Standard::ArrayIteratorPrototype);
    Ok(vm.new_instance(prototype, ArrayIterator { source: Some(array.object()), position: 0, yields }).into())
}

fn at(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, span) = validate(vm, args.this())?;
    let index = to_offset(vm, args.get(0), span.len())?.filter(|&index| index < span.len());
    Ok(index.and_then(|index| get_element(vm, &array, index)).unwrap_or_default())
}

fn join(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, span) = validate(vm, args.this())?;
    let separator = if args.get(0).is_undefined() { vm.unit_string(b','.into()) } else { vm.to_string(args.get(0))? };
    join_with(vm, array, span.len(), separator, |_, element| Ok(element))
}

fn to_locale_string(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, span) = validate(vm, args.this())?;
    let (separator, method) = (vm.unit_string(b','.into()), vm.key("toLocaleString"));
    join_with(vm, array, span.len(), separator, |vm, element| vm.invoke(element, method, &[]))
}

fn join_with(
    vm: &mut Vm,
    array: TypedArray,
    length: usize,
    separator: Gc<Str>,
    show: impl Fn(&mut Vm, Value) -> JsResult,
) -> JsResult {
    join_elements(vm, ArrayLike { object: array.object(), length: length as u64 }, separator, show)
}

/// The constructor of the typed arrays with such elements.
pub fn typed_array_class(scalar: Scalar) -> Standard {
    class_of(scalar).constructor
}
