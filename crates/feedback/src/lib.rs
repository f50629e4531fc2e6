//! What a function has seen while it ran: inline caches, operand types, call targets and allocation sites.
//!
//! This crate only stores observations. The runtime decides what goes into a cache entry, the interpreter
//! evaluates the entries, and the optimizer translates them.

mod call;
mod entry;
mod keyed;
mod operands;
mod property;
mod recovery;
mod shared_cache;
mod slot_table;
mod vector;

pub use call::{CallSite, Privacy, Target};
pub use entry::{Action, Entry};
pub use keyed::{KeyedFlags, KeyedSite};
pub use operands::Operands;
pub use property::PropertySite;
pub use recovery::{Breadth, Trial};
pub use shared_cache::SharedCache;
pub use slot_table::SlotTable;
pub use vector::{AllocSite, EntrySite, SiteSlot, Sites, SlotLayout, Vector};
