//! Running what promises, timers and tasks have queued, and waiting for more.

use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use surmise_runtime::Vm;

use super::signal::Waiter;
use super::tasks::{Stops, Tasks};
use crate::error::Catch;
use crate::{Engine, Error, Result};

/// How long a blocked thread sleeps before it looks whether it should stop.
const LONGEST_SLEEP: Duration = Duration::from_millis(10);

/// What a wait is for.
pub(super) trait Goal {
    type Output;

    /// Called before each turn.
    fn watch(&mut self, _vm: &mut Vm, _waker: Option<&Waker>) -> Result<()> {
        Ok(())
    }

    /// Called after each turn. `has_work` says whether tasks or timers are pending.
    fn check(&mut self, vm: &mut Vm, has_work: bool) -> Result<Option<Self::Output>>;
}

enum Progress<T> {
    Done(T),
    Waiting { timer: Option<Instant>, has_work: bool },
}

/// The state of one wait, which counts as one call under the engine's timeout.
#[derive(Default)]
pub(super) struct Wait {
    /// The deadline, and the stops that came before, from the first turn on.
    start: Option<(Option<Instant>, Stops)>,
    waiter: Option<Waiter>,
}

impl Wait {
    fn turn<G: Goal>(
        &mut self,
        engine: &Engine,
        due: Option<Instant>,
        goal: &mut G,
        waker: Option<&Waker>,
    ) -> Result<Progress<G::Output>> {
        let signal = &engine.machine.signal;
        engine.machine.lock().enter(due, |vm| {
            let tasks = vm.state::<Tasks>();
            let (stops, is_awaited_by_task) = (tasks.stops, tasks.is_polling && waker.is_some());
            let (_, earlier_stops) = *self.start.get_or_insert((due, stops));
            goal.watch(vm, waker)?;
            if !is_awaited_by_task {
                match (waker, &self.waiter) {
                    (Some(waker), Some(waiter)) => waiter.set_waker(waker.clone()),
                    (Some(waker), None) => self.waiter = Some(Waiter::new(signal, waker.clone(), due)),
                    (None, _) => {}
                }
                signal.begin_turn();
                vm.run_jobs().catch(vm)?;
            }
            let timer = vm.next_job_time();
            let has_work = timer.is_some() || !vm.state::<Tasks>().is_empty();
            if !is_awaited_by_task {
                signal.end_turn(has_work);
            }
            match (goal.check(vm, has_work)?, stops.latest.filter(|_| stops != earlier_stops)) {
                (Some(output), _) => Ok(Progress::Done(output)),
                (None, Some(reason)) => Err(Error::stopped(vm, reason)),
                (None, None) => {
                    if waker.is_some() && !is_awaited_by_task {
                        signal.set_timer(timer)?;
                    }
                    Ok(Progress::Waiting { timer, has_work })
                }
            }
        })
    }

    /// Takes a turn for a future.
    pub fn poll<G: Goal>(&mut self, engine: &Engine, goal: &mut G, context: &Context<'_>) -> Poll<Result<G::Output>> {
        // The turn runs the jobs of all waiters, so it gets a timeout of its own.
        let due = engine.machine.lock().clock.due();
        let progress = self.turn(engine, due, goal, Some(context.waker()));
        let is_late = self.start.and_then(|start| start.0).is_some_and(|deadline| Instant::now() >= deadline);
        let result = match progress {
            Ok(Progress::Waiting { .. }) if !is_late => return Poll::Pending,
            Ok(Progress::Waiting { .. }) => Err(Error::TimedOut),
            Ok(Progress::Done(output)) => Ok(output),
            Err(error) => Err(error),
        };
        self.waiter = None;
        Poll::Ready(result)
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Takes turns on this thread until the goal is reached. Other threads can use the engine while it sleeps.
pub(super) fn block_on<G: Goal>(engine: &Engine, mut goal: G) -> Result<G::Output> {
    let (mut wait, signal, due) = (Wait::default(), &engine.machine.signal, engine.machine.lock().clock.due());
    let result = loop {
        match wait.turn(engine, due, &mut goal, None) {
            Err(error) => break Err(error),
            Ok(Progress::Done(output)) => break Ok(output),
            Ok(Progress::Waiting { has_work: false, .. }) => break Err(Error::NeverSettles),
            Ok(Progress::Waiting { .. }) if wait.waiter.is_none() => {
                wait.waiter = Some(Waiter::new(signal, Arc::new(Unpark(thread::current())).into(), None));
            }
            Ok(Progress::Waiting { timer, .. }) => {
                let left = timer.map_or(LONGEST_SLEEP, |timer| timer.saturating_duration_since(Instant::now()));
                thread::park_timeout(left.min(LONGEST_SLEEP));
            }
        }
    };
    signal.notify_if_awaited();
    result
}

struct Idle;

impl Goal for Idle {
    type Output = ();

    fn check(&mut self, _: &mut Vm, has_work: bool) -> Result<Option<()>> {
        Ok((!has_work).then_some(()))
    }
}

impl Engine {
    /// Runs jobs until the queue is empty, with the timers that are due and the futures that have been woken. If a
    /// job throws, the rest stay in the queue; a limit discards them.
    pub fn run_jobs(&self) -> Result<()> {
        self.enter(|vm| vm.run_jobs().catch(vm))
    }

    /// Like [`run_jobs`](Self::run_jobs), but also blocks until no timer and no future is left.
    pub fn finish_jobs(&self) -> Result<()> {
        block_on(self, Idle)
    }

    /// Like [`finish_jobs`](Self::finish_jobs), without blocking.
    pub async fn finish_jobs_async(&self) -> Result<()> {
        let mut wait = Wait::default();
        std::future::poll_fn(|context| wait.poll(self, &mut Idle, context)).await
    }

    /// Fails with the reason of the oldest rejected promise that has no handler. Each is reported once.
    pub fn check_rejections(&self) -> Result<()> {
        self.enter(|vm| vm.take_unhandled_rejection().map_or(Ok(()), |reason| Err(Error::thrown(vm, reason))))
    }
}
