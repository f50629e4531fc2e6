//! Waking those who wait for an engine.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::{Duration, Instant};

use crate::alarm::Alarm;
use crate::shield::shield;
use crate::{Error, Result};

/// One waiter's turn serves them all, so of more than this many only one is woken.
const FEW: usize = 4;
/// That one may be a future that its owner has stopped polling. After this long, all are woken.
const PATIENCE: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TaskId(pub u64);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct WaiterId(u64);

#[derive(Default)]
struct State {
    woken: Vec<TaskId>,
    waiters: BTreeMap<WaiterId, Waker>,
    newest: WaiterId,
    deadlines: BTreeSet<(Instant, WaiterId)>,
    /// When the engine's next timer is due.
    timer: Option<Instant>,
    /// When to wake all, unless a turn has begun by then.
    reminder: Option<Instant>,
    /// Whether tasks or timers were pending after the last turn.
    had_work: bool,
    alarm: Option<Alarm>,
}

/// Any thread may use it without the engine's lock.
#[derive(Default)]
pub(crate) struct Signal {
    state: Mutex<State>,
    is_awaited: AtomicBool,
}

fn wake(wakers: Vec<Waker>) {
    wakers.into_iter().for_each(|waker| _ = shield(|| waker.wake()));
}

impl State {
    fn everybody(&mut self) -> Vec<Waker> {
        self.reminder = None;
        self.waiters.values().cloned().collect()
    }
}

impl Signal {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wake_all(&self) {
        let wakers = self.state().everybody();
        wake(wakers);
    }

    #[inline(always)]
    pub fn notify_if_awaited(self: &Arc<Self>) {
        if self.is_awaited.load(Ordering::Relaxed) {
            self.notify();
        }
    }

    /// Has somebody take a turn.
    #[inline(never)]
    fn notify(self: &Arc<Self>) {
        let mut state = self.state();
        let wakers = if state.waiters.len() <= FEW {
            state.everybody()
        } else {
            state.reminder.get_or_insert_with(|| Instant::now() + PATIENCE);
            match self.set_alarm(&mut state) {
                Ok(()) => state.waiters.values().next_back().into_iter().cloned().collect(),
                Err(_) => state.everybody(),
            }
        };
        drop(state);
        wake(wakers);
    }

    fn set_alarm(self: &Arc<Self>, state: &mut State) -> Result<()> {
        let deadline = state.deadlines.first().map(|first| first.0);
        let Some(due) = [state.timer, state.reminder, deadline].into_iter().flatten().min() else { return Ok(()) };
        if state.alarm.is_none() {
            let signal = Arc::downgrade(self);
            let ring = move || signal.upgrade().iter().for_each(Signal::ring);
            state.alarm = Some(Alarm::start(ring).map_err(Error::host)?);
        }
        state.alarm.as_ref().inspect(|alarm| alarm.set(due));
        Ok(())
    }

    fn ring(self: &Arc<Self>) {
        let (mut state, now) = (self.state(), Instant::now());
        let mut wakers = if state.reminder.is_some_and(|due| due <= now) { state.everybody() } else { Vec::new() };
        while let Some(&(due, waiter)) = state.deadlines.first()
            && due <= now
        {
            state.deadlines.pop_first();
            wakers.extend(state.waiters.get(&waiter).cloned());
        }
        let is_timer_due = state.timer.take_if(|due| *due <= now).is_some();
        // It cannot fail, as the alarm exists.
        _ = self.set_alarm(&mut state);
        drop(state);
        wake(wakers);
        if is_timer_due {
            self.notify();
        }
    }

    pub(super) fn wake_task(self: &Arc<Self>, task: TaskId) {
        self.state().woken.push(task);
        self.notify();
    }

    pub(super) fn take_woken(&self) -> Vec<TaskId> {
        std::mem::take(&mut self.state().woken)
    }

    pub(super) fn begin_turn(&self) {
        self.state().reminder = None;
    }

    /// When the last work ends, all are woken, since some wait for just that.
    pub(super) fn end_turn(&self, has_work: bool) {
        let had_work = std::mem::replace(&mut self.state().had_work, has_work);
        if had_work && !has_work {
            self.wake_all();
        }
    }

    pub(super) fn set_timer(self: &Arc<Self>, timer: Option<Instant>) -> Result<()> {
        let mut state = self.state();
        state.timer = timer;
        self.set_alarm(&mut state)
    }
}

/// Somebody who takes turns when woken.
pub(super) struct Waiter {
    signal: Arc<Signal>,
    id: WaiterId,
    deadline: Option<Instant>,
}

impl Waiter {
    /// It is also woken at `deadline`, once a timer has been set.
    pub fn new(signal: &Arc<Signal>, waker: Waker, deadline: Option<Instant>) -> Waiter {
        let mut state = signal.state();
        state.newest.0 += 1;
        let id = state.newest;
        state.waiters.insert(id, waker);
        state.deadlines.extend(deadline.map(|deadline| (deadline, id)));
        signal.is_awaited.store(true, Ordering::Relaxed);
        Waiter { signal: signal.clone(), id, deadline }
    }

    pub fn set_waker(&self, waker: Waker) {
        let replaced = self.signal.state().waiters.insert(self.id, waker);
        drop(replaced);
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        let mut state = self.signal.state();
        let _waker = state.waiters.remove(&self.id);
        if let Some(deadline) = self.deadline {
            state.deadlines.remove(&(deadline, self.id));
        }
        self.signal.is_awaited.store(!state.waiters.is_empty(), Ordering::Relaxed);
        drop(state);
        // It may have been the one that was woken for a turn.
        self.signal.notify_if_awaited();
    }
}
