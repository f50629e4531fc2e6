//! The built-in functions that the engine recognizes.

use crate::{Scalar, Shortcut};

/// What `isNaN` and its kin ask of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberTest {
    /// Whether it is `NaN`.
    NaN,
    /// Whether it is neither infinite nor `NaN`.
    Finite,
    /// Whether it is whole.
    Integer,
    /// Whether it is whole, and no other whole number rounds to it.
    SafeInteger,
}

/// Declared beside a built-in's definition, with [`Builtin::intrinsic`](crate::Builtin::intrinsic).
#[derive(Clone, Copy, Debug)]
pub enum Intrinsic {
    /// Converts one argument to a number, and gives this function of it.
    Unary(extern "C" fn(f64) -> f64),
    /// Converts two arguments to numbers, and gives this function of them.
    Binary(extern "C" fn(f64, f64) -> f64),
    /// `Math.abs`
    MathAbs,
    /// `Math.ceil`
    MathCeil,
    /// `Math.clz32`
    MathClz32,
    /// `Math.floor`
    MathFloor,
    /// `Math.fround`
    MathFround,
    /// `Math.imul`
    MathImul,
    /// `Math.max`
    MathMax,
    /// `Math.min`
    MathMin,
    /// `Math.round`
    MathRound,
    /// `Math.sqrt`
    MathSqrt,
    /// `Math.trunc`
    MathTrunc,
    /// A test that is false of anything but a number.
    NumberIs(NumberTest),
    /// A test that converts its argument.
    ConvertedIs(NumberTest),
    /// The function `Number`.
    ToNumber,
    /// The function `String`.
    ToString,
    /// The function `Boolean`.
    ToBoolean,
    /// A function whose common case is this.
    Shortcut(Shortcut),
    /// `Object.hasOwn`
    HasOwn,
    /// `Object.prototype.hasOwnProperty`
    HasOwnProperty,
    /// `Object.is`
    SameValue(Shortcut),
    /// The method of `DataView` that reads this type.
    DataViewGet(Scalar),
    /// The method of `DataView` that writes this type.
    DataViewSet(Scalar),
    /// The getter of `byteLength`.
    DataViewLength,
    /// `String.prototype.at`
    StringAt,
    /// `String.prototype.codePointAt`
    StringCodePointAt,
    /// `String.prototype.charAt`
    StringCharAt,
    /// `String.prototype.charCodeAt`
    StringCharCodeAt,
    /// `String.fromCharCode`
    StringFromCharCode,
    /// `Array.prototype.at`
    ArrayAt,
    /// `Array`
    ArrayConstructor,
    /// `Array.isArray`
    ArrayIsArray,
    /// `Array.prototype.pop`
    ArrayPop,
    /// `Array.prototype.push`
    ArrayPush,
    /// `Array.prototype.values`
    ArrayValues,
    /// The `next` of an array's iterator.
    ArrayIteratorNext,
    /// Any other `next` that has a [quick step](crate::Builtin::quickly).
    IteratorNext,
    /// The getter.
    TypedArrayLength,
    /// `Function.prototype.apply`
    FunctionApply,
    /// `Function.prototype.bind`
    FunctionBind,
    /// `Function.prototype.call`
    FunctionCall,
    /// `Function.prototype[Symbol.hasInstance]`
    FunctionHasInstance,
    /// `Promise.resolve`
    PromiseResolve,
    /// `Promise.prototype.then`
    PromiseThen,
    /// Any constructor's `Symbol.species` getter.
    Species,
}
