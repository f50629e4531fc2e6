//! Bounding the time and memory that scripts take.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use surmise_runtime::{InterruptHandle, Vm};

use crate::alarm::Alarm;
use crate::{Engine, Error, Result};

/// How long the host lets scripts run.
#[derive(Default)]
pub(crate) struct Clock {
    timeout: Option<Duration>,
    deadline: Cell<Option<Instant>>,
    /// What the machine and the alarm were last told.
    armed: Cell<Option<Instant>>,
    alarm: RefCell<Option<Alarm>>,
}

impl Clock {
    pub fn with_timeout(timeout: Option<Duration>) -> Clock {
        Clock { timeout, ..Clock::default() }
    }

    /// When a call that starts now must end.
    #[inline(always)]
    pub fn due(&self) -> Option<Instant> {
        let Some(timeout) = self.timeout else { return self.deadline.get() };
        Instant::now().checked_add(timeout).into_iter().chain(self.deadline.get()).min()
    }

    /// Called when the host enters an engine that is not running.
    #[inline(always)]
    pub fn start(&self, vm: &mut Vm, due: Option<Instant>) -> Result<()> {
        if due == self.armed.get() { Ok(()) } else { self.arm(vm, due) }
    }

    fn arm(&self, vm: &mut Vm, due: Option<Instant>) -> Result<()> {
        if let Some(due) = due {
            let mut alarm = self.alarm.borrow_mut();
            if alarm.is_none() {
                let interrupt = vm.interrupt.clone();
                *alarm = Some(Alarm::start(move || interrupt.raise()).map_err(Error::host)?);
            }
            alarm.as_ref().inspect(|alarm| alarm.set(due));
            // A deadline that has passed already must not depend on how soon the alarm's thread runs.
            if self.deadline.get() == Some(due) {
                vm.interrupt.raise();
            }
        }
        vm.set_deadline(due);
        self.armed.set(due);
        Ok(())
    }

    /// Ends the alarm's thread.
    pub fn retire(&self) {
        self.alarm.take();
    }
}

impl Engine {
    /// From the host's next call on, any script that runs past `deadline` ends with [`Error::TimedOut`], until the
    /// deadline is changed. Unlike a [timeout](crate::Builder::timeout), it spans any number of calls.
    pub fn set_deadline(&self, deadline: Option<Instant>) {
        self.machine.lock().clock.deadline.set(deadline);
    }

    /// Lets any thread end this engine's script with [`Error::Interrupted`].
    pub fn interrupt_handle(&self) -> Result<InterruptHandle> {
        if self.machine.is_closed() { Err(Error::EngineDropped) } else { Ok(self.machine.interrupter.clone()) }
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
