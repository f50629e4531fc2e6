//! Bounding the time and memory that scripts take.

use std::cell::{Cell, OnceCell};
use std::time::{Duration, Instant};

use surmise_runtime::{InterruptHandle, Vm};

use crate::alarm::Alarm;
use crate::{Engine, Error, Result};

/// How long the host lets scripts run.
#[derive(Default)]
pub(crate) struct Clock {
    timeout: Option<Duration>,
    deadline: Cell<Option<Instant>>,
    alarm: OnceCell<Alarm>,
}

impl Clock {
    pub fn with_timeout(timeout: Option<Duration>) -> Clock {
        Clock { timeout, ..Clock::default() }
    }

    /// Called when the host enters an engine that is not running.
    pub fn start(&self, vm: &mut Vm) -> Result<()> {
        let timeout = self.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let due = timeout.into_iter().chain(self.deadline.get()).min();
        vm.set_deadline(due);
        let Some(due) = due else { return Ok(()) };
        if self.alarm.get().is_none() {
            _ = self.alarm.set(Alarm::start(vm.interrupt.clone()).map_err(Error::host)?);
        }
        self.alarm.get().inspect(|alarm| alarm.set(due));
        Ok(())
    }
}

impl Engine {
    /// From the host's next call on, any script that runs past `deadline` ends with [`Error::TimedOut`], until the
    /// deadline is changed. Unlike a [timeout](crate::Builder::timeout), it spans any number of calls.
    pub fn set_deadline(&self, deadline: Option<Instant>) {
        self.clock().deadline.set(deadline);
    }

    /// Lets any thread end this engine's script with [`Error::Interrupted`].
    pub fn interrupt_handle(&self) -> Result<InterruptHandle> {
        self.enter(|vm| Ok(vm.interrupt_handle()))
    }

    /// Changes the [heap limit](crate::Builder::heap_limit).
    pub fn set_heap_limit(&self, bytes: usize) -> Result<()> {
        self.enter(|vm| {
            vm.set_heap_limit(bytes);
            Ok(())
        })
    }

    /// The bytes that count toward the heap limit, garbage included until it is collected.
    pub fn heap_used(&self) -> Result<usize> {
        self.enter(|vm| Ok(vm.heap.used()))
    }
}
