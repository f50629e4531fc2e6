//! The built-in functions that the engine recognizes.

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
    /// The global `isNaN`, or `Number.isNaN`.
    IsNaN,
    StringCharAt,
    StringCharCodeAt,
    StringFromCharCode,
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
    FunctionCall,
    /// `Function.prototype[Symbol.hasInstance]`
    FunctionHasInstance,
    /// `Promise.resolve`
    PromiseResolve,
    PromiseThen,
    /// Any constructor's `Symbol.species` getter.
    Species,
}
