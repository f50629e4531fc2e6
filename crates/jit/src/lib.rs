//! The second tier: when to optimize, on which thread, and when to throw the code away again.

mod backend;
mod code;
mod control;
mod exits;
mod pattern;
mod policy;
mod private;
mod queue;
mod repeats;
mod review;
mod stress;

pub use policy::{Mode, install};
