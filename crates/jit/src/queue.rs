//! The compile thread, which starts with the first job.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use surmise_optimizer::Graph;
use surmise_runtime::{Assumptions, Interrupt};

use crate::backend::{Backend, MachineCode, Refusal};
use crate::pattern::PatternJob;

pub(crate) struct Job {
    pub graph: Graph,
    /// The address of the cell that waits for the code.
    pub owner: u64,
    pub assumptions: Assumptions,
    /// For [`surmise_optimizer::Linkage`].
    pub countdown: Option<usize>,
}

pub(crate) enum Work {
    Function(Box<Job>),
    /// Its code goes straight into the pattern, so it has no outcome.
    Pattern(PatternJob),
}

impl Work {
    /// In nodes of a graph that would take as long.
    fn size(&self) -> usize {
        const NODES_PER_INSTRUCTION: usize = 8;
        match self {
            Work::Function(job) => job.graph.size(),
            Work::Pattern(job) => job.size() * NODES_PER_INSTRUCTION,
        }
    }
}

pub(crate) struct Outcome {
    pub owner: u64,
    pub code: Result<MachineCode, Refusal>,
}

/// Compiles on the calling thread.
#[derive(Default)]
pub(crate) struct Compiler(Option<Backend>);

impl Compiler {
    fn with_backend<T>(&mut self, work: impl FnOnce(&mut Backend) -> Result<T, Refusal>) -> Result<T, Refusal> {
        // A panic leaves none behind.
        let mut backend = self.0.take().map_or_else(Backend::new, Ok)?;
        let result = work(&mut backend);
        self.0 = Some(backend);
        result
    }

    /// A pattern that is refused stays with the matcher.
    pub fn run_pattern(&mut self, job: PatternJob) {
        _ = self.with_backend(|backend| job.run(backend));
    }

    pub fn run(&mut self, job: Job) -> Outcome {
        let compile = || {
            if job.assumptions.are_broken() {
                return Err(crate::code::OUTDATED);
            }
            let deoptimize = crate::exits::deoptimize as *const () as usize;
            self.with_backend(|backend| backend.compile(job.graph, job.owner, deoptimize, job.countdown))
        };
        Outcome { owner: job.owner, code: compile() }
    }
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Work>,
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
    fn next_job(&self) -> Option<Work> {
        let mut state = self.wake.wait_while(self.lock(), |state| state.waiting.is_empty() && !state.closed).ok()?;
        let smallest = (0..state.waiting.len()).min_by_key(|&index| state.waiting[index].size())?;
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
            while let Some(work) = shared.next_job() {
                let job = match work {
                    Work::Function(job) => *job,
                    Work::Pattern(job) => {
                        _ = catch_unwind(AssertUnwindSafe(|| compiler.run_pattern(job)));
                        continue;
                    }
                };
                let owner = job.owner;
                // A fault in the compiler costs one function its speed, not the host its process.
                let outcome = catch_unwind(AssertUnwindSafe(|| compiler.run(job)));
                shared.lock().finished.push(outcome.unwrap_or(Outcome { owner, code: Err("the compiler failed") }));
                shared.progress.notify_one();
                interrupt.raise();
            }
        })?;
        Ok(queue)
    }

    /// How much work has not been started.
    pub fn backlog(&self) -> usize {
        self.0.lock().waiting.len()
    }

    pub fn submit(&self, work: Work) {
        self.0.lock().waiting.push_back(work);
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
