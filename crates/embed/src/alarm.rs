//! A thread that does something at a given time.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

#[derive(Default)]
struct State {
    due: Option<Instant>,
    closed: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self, ring: impl Fn()) {
        let mut state = self.lock();
        while !state.closed {
            if state.due.take_if(|due| *due <= Instant::now()).is_some() {
                drop(state);
                ring();
                state = self.lock();
                continue;
            }
            state = match state.due.map(|due| due.saturating_duration_since(Instant::now())) {
                Some(left) => self.changed.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0,
                None => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }
}

/// Rings at a given time. Whoever hears it reads the clock again, so a stale ring does no harm.
pub(crate) struct Alarm(Arc<Shared>);

impl Alarm {
    pub fn start(ring: impl Fn() + Send + 'static) -> std::io::Result<Alarm> {
        let shared = Arc::<Shared>::default();
        let alarm = Alarm(shared.clone());
        std::thread::Builder::new().name("surmise-alarm".into()).spawn(move || shared.run(ring))?;
        Ok(alarm)
    }

    pub fn set(&self, due: Instant) {
        // A later time is found when the earlier one comes, which spares a wake-up for each call into the engine.
        if self.0.lock().due.replace(due).is_none_or(|earlier| due < earlier) {
            self.0.changed.notify_one();
        }
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.0.lock().closed = true;
        self.0.changed.notify_one();
    }
}
