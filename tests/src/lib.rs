//! Support for the tests that exercise the whole engine.

mod generator;

pub use generator::{Program, program};
