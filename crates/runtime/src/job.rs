//! The queue of jobs, which run one at a time when no script does.

use std::cell::Cell;
use std::collections::VecDeque;
use std::time::Instant;

use crate::promise::{Outcome, Promise, Reaction};
use crate::*;

/// Asked when the queue is empty, and now and then while it is not, and may add to it.
/// Gives the time at which it wants to be asked again.
pub type JobSource = fn(&mut Vm) -> JsResult<Option<Instant>>;

struct Job {
    reaction: Reaction,
    outcome: Outcome,
    realm: Gc<Boxed<Realm>>,
}

#[derive(Default)]
pub(crate) struct Jobs {
    queue: VecDeque<Job>,
    /// How many jobs at the front the collector has seen.
    seen: Cell<u32>,
    sources: Vec<&'static JobSource>,
    wake_time: Option<Instant>,
    kept: Table<()>,
    /// Promises that had no handler when they were rejected. Some have one by now.
    rejected: VecDeque<Gc<Instance<Promise>>>,
    seen_rejected: Cell<u32>,
}

impl Trace for Jobs {
    fn trace(&self, visitor: &mut Visitor) {
        for job in self.queue.range(visitor.unseen(&self.seen, self.queue.len())) {
            let (Ok(value) | Err(value)) = job.outcome;
            (job.reaction, (value, job.realm)).trace(visitor);
        }
        if visitor.is_full() {
            visitor.retain(self.queue.len() * size_of::<Job>());
        }
        self.kept.trace(visitor);
        let rejected = visitor.unseen(&self.seen_rejected, self.rejected.len());
        self.rejected.range(rejected).for_each(|&promise| visitor.mark(promise));
    }
}

impl Jobs {
    /// Forgets the work of a script that was stopped, which would otherwise go on under the next one's limits.
    pub(crate) fn abandon(&mut self) {
        let (sources, mut queue) = (std::mem::take(&mut self.sources), std::mem::take(&mut self.queue));
        // Freeing a vast queue takes time, which the next run of jobs has.
        queue.clear();
        *self = Jobs { sources, queue, ..Jobs::default() };
    }

    pub(crate) fn note_rejection(&mut self, promise: Gc<Instance<Promise>>) {
        if self.rejected.len() == self.rejected.capacity() {
            self.rejected.retain(|promise| !promise.is_handled());
            self.rejected.reserve(self.rejected.len());
            self.seen_rejected.set(0);
        }
        self.rejected.push_back(promise);
    }
}

impl Vm {
    /// Adds a job that runs `reaction` on `outcome`, in the current realm.
    #[inline]
    pub fn enqueue(&mut self, reaction: Reaction, outcome: Outcome) {
        let queued = self.jobs.queue.len();
        if queued == self.jobs.queue.capacity() {
            self.heap.charge(queued * size_of::<Job>());
        }
        self.jobs.queue.push_back(Job { reaction, outcome, realm: self.realm });
    }

    /// Adds a job that calls a function. What it throws comes out of [`run_jobs`](Self::run_jobs).
    pub fn enqueue_call(&mut self, function: Value, argument: Value) {
        let call = |vm: &mut Vm, &[function, argument, _]: &[Value; 3], _| {
            vm.call(function, Value::UNDEFINED, &[argument]).map(drop)
        };
        self.enqueue(Reaction::new(call, [function, argument]), Ok(Value::UNDEFINED));
    }

    /// Registers a source of jobs, unless it is known already. `source` must be a `static`.
    pub fn add_job_source(&mut self, source: &'static JobSource) {
        if !self.jobs.sources.iter().any(|&known| std::ptr::eq(known, source)) {
            self.jobs.sources.push(source);
        }
    }

    /// Runs jobs until there are none. If one throws, the rest stay in the queue.
    pub fn run_jobs(&mut self) -> JsResult<()> {
        // An endless chain of jobs must not starve the sources.
        let mut turn = 0u8;
        loop {
            turn = turn.wrapping_add(1);
            if !self.jobs.kept.is_empty() {
                self.jobs.kept = Table::default();
            }
            self.poll()?;
            if self.jobs.queue.is_empty() || turn == 0 {
                self.ask_job_sources()?;
            }
            let Some(job) = self.jobs.queue.pop_front() else { return self.shrink_queue() };
            self.jobs.seen.update(|seen| seen.saturating_sub(1));
            self.in_realm(job.realm, |vm| job.reaction.run(vm, job.outcome))?;
        }
    }

    #[inline]
    fn shrink_queue(&mut self) -> JsResult<()> {
        while let Some(smaller) = self.jobs.queue.capacity().checked_sub(4 * Watch::PIECE) {
            self.jobs.queue.shrink_to(smaller);
            self.check_stop()?;
        }
        Ok(())
    }

    fn ask_job_sources(&mut self) -> JsResult<()> {
        self.jobs.wake_time = None;
        for index in 0..self.jobs.sources.len() {
            let wanted = (self.jobs.sources[index])(self)?;
            self.jobs.wake_time = self.jobs.wake_time.into_iter().chain(wanted).min();
        }
        Ok(())
    }

    /// Whether any job is in the queue.
    pub fn has_jobs(&self) -> bool {
        !self.jobs.queue.is_empty()
    }

    /// After [`run_jobs`](Self::run_jobs): when to call it again, if something is waiting for a time to come.
    pub fn next_job_time(&self) -> Option<Instant> {
        self.jobs.wake_time
    }

    /// Keeps a value alive until the running script or job ends, as a `WeakRef` must for its target.
    pub fn keep_during_job(&mut self, value: Value) -> JsResult<()> {
        let (mut kept, probe) = (std::mem::take(&mut self.jobs.kept), Probe::new(self, value));
        let inserted = self.watched(|store| kept.watched_insert(store, probe, ()));
        self.jobs.kept = kept;
        inserted
    }

    /// The reason of the oldest rejected promise that has no handler. Each is given once.
    pub fn take_unhandled_rejection(&mut self) -> Option<Value> {
        self.jobs.seen_rejected.set(0);
        let mut rejected = std::iter::from_fn(|| self.jobs.rejected.pop_front());
        rejected.find(|promise| !promise.is_handled())?.outcome()?.err()
    }
}
