#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod grammar;
mod grow;
mod shrink;
#[cfg(feature = "proptest")]
mod strategy;
mod tree;
mod write;

#[cfg(feature = "proptest")]
pub use strategy::programs;
pub use tree::Program;

/// A script that makes `console.log` print the same in any engine. It leaves out the messages of errors.
pub const PORTABLE_CONSOLE: &str = include_str!("portable_console.js");
