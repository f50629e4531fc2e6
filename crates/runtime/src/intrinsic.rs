//! The built-in functions that the engine recognizes.

use crate::{Scalar, Shortcut};

/// What `isNaN` and its kin ask of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberTest {
    NaN,
    Finite,
    Integer,
    SafeInteger,
}

/// Declared beside a built-in's definition, with [`Builtin::intrinsic`](crate::Builtin::intrinsic).
#[derive(Clone, Copy, Debug)]
pub enum Intrinsic {
    /// Converts one argument to a number, and gives this function of it.
    Unary(extern "C" fn(f64) -> f64),
    /// Converts two arguments to numbers, and gives this function of them.
    Binary(extern "C" fn(f64, f64) -> f64),
    MathAbs,
    MathCeil,
    MathClz32,
    MathFloor,
    MathFround,
    MathImul,
    MathMax,
    MathMin,
    MathRound,
    MathSqrt,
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
    HasOwnProperty,
    /// `Object.is`
    SameValue(Shortcut),
    DataViewGet(Scalar),
    DataViewSet(Scalar),
    /// The getter of `byteLength`.
    DataViewLength,
    StringAt,
    StringCodePointAt,
    StringCharAt,
    StringCharCodeAt,
    StringFromCharCode,
    ArrayAt,
    ArrayConstructor,
    ArrayIsArray,
    ArrayPop,
    ArrayPush,
    /// `Array.prototype.values`
    ArrayValues,
    ArrayIteratorNext,
    /// The getter.
    TypedArrayLength,
    FunctionApply,
    FunctionBind,
    FunctionCall,
    /// `Function.prototype[Symbol.hasInstance]`
    FunctionHasInstance,
    /// `Promise.resolve`
    PromiseResolve,
    PromiseThen,
    /// Any constructor's `Symbol.species` getter.
    Species,
}
