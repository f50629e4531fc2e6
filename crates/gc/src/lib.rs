//! A non-moving, generational garbage collector for language runtimes.
//!
//! A [`Heap`] hands out zeroed cells that start with a [`Header`]. It never collects by itself: when a budget is
//! used up it raises an [`Interrupt`], and its owner, at a moment of its choosing, calls [`Heap::begin`], drives
//! the [`Tracer`] and calls [`Heap::finish`].
//!
//! Generations come from sticky marks. A minor collection leaves the marks of earlier survivors in place, so it
//! visits only young cells, and the old ones that the write barrier passed to [`Heap::remember`].
//!
//! The same barrier lets a collection of either kind be done in slices: see [`Heap::suspend`].

mod blocks;
mod ceiling;
mod cell;
mod chunk;
mod finalizers;
mod foreign;
mod heap;
mod huge;
mod interrupt;
mod marks;
mod pages;
mod policy;
mod size_class;
mod spare;
mod tracer;

pub use cell::{Age, CellPtr, Header, POISON};
pub use heap::{Bump, Heap, Stats};
pub use huge::{MOVE_ALIGNMENT, move_contents};
pub use interrupt::Interrupt;
pub use policy::Collection;
pub use size_class::SizeClass;
use surmise_platform as platform;
pub use surmise_platform::prefetch;
pub use tracer::Tracer;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
