#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod advice;
mod build;
mod deopts;
mod diff;
mod history;
mod html;
mod json;
mod model;
mod shapes;
mod sites;
mod sources;
mod terminal;
mod text;

pub use diff::{Diff, FunctionChange, SiteChange, Speed};
pub use json::ReadError;
pub use model::*;
pub use sources::ReadFile;
pub use surmise_events::Clock;
