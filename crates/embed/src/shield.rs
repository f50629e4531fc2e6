//! Keeping the host's panics out of the engine, where they would unwind through generated code or the collector.

use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Error, Event, Listener, Result, Topic};

/// Runs the host's code, and makes an error of its panic.
#[inline(always)]
pub(crate) fn shield<T>(body: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).map_err(|payload| {
        // Dropping the payload can panic too.
        _ = catch_unwind(AssertUnwindSafe(|| drop(payload))).map_err(std::mem::forget);
        Error::Panicked
    })
}

/// Host data that the engine drops.
pub(crate) struct Shielded<T: ?Sized>(Option<Box<T>>);

impl<T: ?Sized> Shielded<T> {
    pub fn new(data: Box<T>) -> Shielded<T> {
        Shielded(Some(data))
    }
}

impl<T: ?Sized> Deref for Shielded<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.0.as_ref().expect("only `drop` takes it")
    }
}

impl<T: ?Sized> DerefMut for Shielded<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("only `drop` takes it")
    }
}

impl<T: ?Sized> Drop for Shielded<T> {
    fn drop(&mut self) {
        let data = self.0.take();
        _ = shield(|| drop(data));
    }
}

impl Listener for Shielded<dyn Listener> {
    fn wants(&self, topic: Topic) -> bool {
        shield(|| (**self).wants(topic)).unwrap_or(false)
    }

    fn event(&mut self, event: Event) {
        _ = shield(|| (**self).event(event));
    }
}
