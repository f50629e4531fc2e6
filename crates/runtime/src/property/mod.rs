//! Properties: the ordinary algorithms, the public operations over them, and the caches in front.

mod access;
mod descriptor;
mod ordinary;
mod plan;
mod site;
mod tables;

pub use access::StoreMode;
pub use descriptor::{Descriptor, OwnProperty};
