//! The macros that make Rust types classes in the Surmise JavaScript engine. Use them through the `surmise` crate,
//! which is what their output refers to.

mod class;
mod member;
mod trace;

use proc_macro::TokenStream;

/// Makes a JavaScript class of an `impl` block. The type must be `Send` and derive `Trace`.
///
/// Every function and constant in the block becomes a member, functions under their names in camelCase. A function
/// without `self` or a `This` parameter is static, and so is a constant. `#[surmise::class(name = "…")]` renames the
/// class.
///
/// | attribute | makes the item |
/// | --- | --- |
/// | `#[js(constructor)]` | the constructor; it returns `Self` or a `Result` of it |
/// | `#[js(get)]` | a getter |
/// | `#[js(set)]` | a setter, without any `set_` at the start of its name |
/// | `#[js(name = "…")]` | have this name, such as `"toJSON"` or `"[Symbol.iterator]"` |
/// | `#[js(external_bytes)]` | say how much memory a new instance owns, for the heap limit |
/// | `#[js(skip)]` | invisible to scripts |
///
/// A parameter is whatever a host function can take, or `&Engine`, `&str`, or a reference to another class. The error
/// of a `Result` may be of any type that implements `std::error::Error`, or a string. An `async fn` gives a promise;
/// it takes `This<Instance<Self>>` in place of `&self`.
#[proc_macro_attribute]
pub fn class(options: TokenStream, item: TokenStream) -> TokenStream {
    class::expand(options.into(), item.into()).into()
}

/// Lists the JavaScript values in a type's fields for the collector. `#[trace(skip)]` leaves a field out.
#[proc_macro_derive(Trace, attributes(trace))]
pub fn derive_trace(item: TokenStream) -> TokenStream {
    trace::expand(item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
