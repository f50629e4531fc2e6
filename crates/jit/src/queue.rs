//! The compile thread, which starts with the first job.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use surmise_optimizer::Graph;
use surmise_runtime::{Assumptions, Interrupt};

use crate::backend::{Backend, MachineCode, Refusal};

pub(crate) struct Job {
    pub graph: Graph,
    /// The address of the cell that waits for the code.
    pub owner: u64,
    pub assumptions: Assumptions,
    /// For [`surmise_optimizer::Linkage`].
    pub countdown: Option<usize>,
}

pub(crate) struct Outcome {
    pub owner: u64,
    pub code: Result<MachineCode, Refusal>,
}

/// Compiles on the calling thread.
#[derive(Default)]
pub(crate) struct Compiler(Option<Backend>);

impl Compiler {
    pub fn run(&mut self, job: Job) -> Outcome {
        let compile = || {
            if job.assumptions.are_broken() {
                return Err(crate::code::OUTDATED);
            }
            let mut backend = self.0.take().map_or_else(Backend::new, Ok)?;
            let code =
                backend.compile(job.graph, job.owner, crate::code::deoptimize as *const () as usize, job.countdown);
            self.0 = Some(backend);
            code
        };
        Outcome { owner: job.owner, code: compile() }
    }
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Job>,
    finished: Vec<Outcome>,
    closed: bool,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    wake: Condvar,
    progress: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The smallest job goes first, as most of the gain is in small functions and they are quickly done.
    fn next_job(&self) -> Option<Job> {
        let mut state = self.wake.wait_while(self.lock(), |state| state.waiting.is_empty() && !state.closed).ok()?;
        let smallest = (0..state.waiting.len()).min_by_key(|&index| state.waiting[index].graph.size())?;
        state.waiting.remove(smallest)
    }
}

pub(crate) struct Queue(Arc<Shared>);

impl Queue {
    /// `interrupt` is raised whenever a job is finished.
    pub fn start(interrupt: Arc<Interrupt>) -> std::io::Result<Queue> {
        let shared = Arc::new(Shared::default());
        let queue = Queue(shared.clone());
        std::thread::Builder::new().name("surmise-jit".into()).spawn(move || {
            let mut compiler = Compiler::default();
            while let Some(job) = shared.next_job() {
                let owner = job.owner;
                // A fault in the compiler costs one function its speed, not the host its process.
                let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compiler.run(job)));
                shared.lock().finished.push(outcome.unwrap_or(Outcome { owner, code: Err("the compiler failed") }));
                shared.progress.notify_one();
                interrupt.raise();
            }
        })?;
        Ok(queue)
    }

    pub fn submit(&self, job: Job) {
        self.0.lock().waiting.push_back(job);
        self.0.wake.notify_one();
    }

    /// Waits for one job, but not for so long that a deadline would be missed by much.
    pub fn wait_for(&self, owner: u64) {
        const LONGEST_WAIT: Duration = Duration::from_millis(20);
        let is_pending = |state: &mut State| state.finished.iter().all(|outcome| outcome.owner != owner);
        drop(self.0.progress.wait_timeout_while(self.0.lock(), LONGEST_WAIT, is_pending));
    }

    pub fn take_finished(&self) -> Vec<Outcome> {
        std::mem::take(&mut self.0.lock().finished)
    }
}

impl Drop for Queue {
    /// The thread has only plain data, so it can finish its job after the engine has gone.
    fn drop(&mut self) {
        *self.0.lock() = State { closed: true, ..State::default() };
        self.0.wake.notify_one();
    }
}
