//! What the whole-engine tests and the `tiers` command share: ways to check a generated program.

pub mod compare;
pub mod node;
