//! Jobs, promises and futures.
//!
//! The engine has no executor of its own. The host's futures are *tasks* within it, and whoever waits for the engine,
//! by blocking or by awaiting, takes *turns*: it polls the tasks that have been woken, and runs jobs and timers. The
//! [`Signal`] tells the waiters when there is a reason for another turn.

mod jobs;
mod promise;
mod signal;
mod tasks;

pub use promise::{Pending, Promise};
pub(crate) use signal::Signal;
pub(crate) use tasks::cancel_tasks;
