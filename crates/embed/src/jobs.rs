//! Running what promises have queued.

use std::time::{Duration, Instant};

use surmise_runtime::Vm;

use crate::{Engine, Error, Result};

/// How long the thread sleeps before it looks whether it should stop.
const LONGEST_SLEEP: Duration = Duration::from_millis(10);

impl Engine {
    /// Runs jobs until the queue is empty. If one throws, the rest stay in it; a limit discards them.
    pub fn run_jobs(&self) -> Result<()> {
        self.enter(|vm| run_until(vm, || true))
    }

    /// Like [`run_jobs`](Self::run_jobs), but also sleeps until the jobs that are due later have run.
    pub fn finish_jobs(&self) -> Result<()> {
        self.enter(|vm| run_until(vm, || false))
    }

    /// Fails with the reason of the oldest rejected promise that has no handler. Each is reported once.
    pub fn check_rejections(&self) -> Result<()> {
        self.enter(|vm| vm.take_unhandled_rejection().map_or(Ok(()), |reason| Err(Error::thrown(vm, reason))))
    }
}

/// Empties the queue, again and again until `is_done` or until nothing more is due.
pub(crate) fn run_until(vm: &mut Vm, is_done: impl Fn() -> bool) -> Result<()> {
    loop {
        vm.run_jobs().map_err(|thrown| Error::caught(vm, thrown))?;
        let Some(due) = vm.next_job_time().filter(|_| !is_done()) else { return Ok(()) };
        std::thread::sleep(due.saturating_duration_since(Instant::now()).min(LONGEST_SLEEP));
    }
}
