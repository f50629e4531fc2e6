//! The object model: values, strings, shapes, elements and watchpoints. It cannot run JavaScript, so a lookup
//! answers with a slot and its attributes, and the caller decides what that means.
//!
//! # The rule that the borrow checker cannot see
//!
//! A [`Gc`] or [`Value`] is a bare pointer. Allocation never collects; [`Store::collect`] does, and it finds
//! pointers on the native stack, in registers, and in other cells. So anything that must outlive a collection is
//! held in a local variable, a [`List`] or a traced cell, never only in a `Vec`, `Box` or closure on the Rust
//! heap. Whoever calls [`Store::new`] takes on this rule.

mod atoms;
mod bigint;
mod buffer;
mod cell;
mod collect;
mod copy;
mod dictionary;
mod elements;
mod gaps;
mod joins;
mod key;
mod key_table;
pub mod layout;
mod list;
mod long_text;
mod marker;
mod object;
mod own_keys;
mod payload;
mod shape;
mod shards;
mod short;
mod sparse;
mod storage;
mod store;
mod string;
mod table;
mod types;
mod units;
mod value;
mod watch;
mod watchpoint;

pub use bigint::{BigInt, ShortInt};
pub use buffer::{Buffer, Bytes, Scalar, SharedBytes, View};
pub use cell::{Gc, Kind};
pub use collect::{Pace, Roots, Trace, Visitor};
pub use elements::{Array, Indexing};
pub use key::{Key, Symbol};
pub use key_table::{Attributes, Field};
pub use list::{List, Values, Word};
pub use marker::{Birth, Marker};
pub use object::{Object, Property, Slot};
pub use payload::{Boxed, Instance};
pub use shape::{InlineSlots, Shape, ShapeId};
pub use shards::Shards;
pub use store::Store;
pub use string::Str;
pub use surmise_gc::{Collection, Header, Interrupt};
pub use table::{Cursor, Item, Probe, Table, WeakTable};
pub use types::Types;
pub use units::{StrBuilder, Units};
pub use value::{Unpacked, Value};
pub use watch::{Abandoned, End, Watch};
pub use watchpoint::{Assumptions, Breach, Watchpoint};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
