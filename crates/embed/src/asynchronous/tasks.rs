//! Rust futures as promises.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Instant;

use surmise_runtime::promise::Promise as RawPromise;
use surmise_runtime::{JobSource, JsResult, Stop, Visitor, Vm};

use super::signal::{Signal, TaskId};
use crate::convert::read;
use crate::shield::Shielded;
use crate::{Engine, Function, HostFunction, IntoJs, Promise, Result, Value, WeakEngine};

type Work = Pin<Box<dyn Future<Output = Result<Value>> + Send>>;

struct Task {
    work: Shielded<Work>,
    promise: Value,
    waker: Arc<TaskWaker>,
    bytes: usize,
}

struct TaskWaker {
    signal: Arc<Signal>,
    id: TaskId,
    is_woken: AtomicBool,
}

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        if !self.is_woken.swap(true, Ordering::AcqRel) {
            self.signal.wake_task(self.id);
        }
    }
}

#[derive(Default)]
pub(super) struct Tasks {
    pending: HashMap<TaskId, Task, foldhash::fast::FixedState>,
    started: u64,
    /// A task is being polled. Promises that it awaits then leave the turns to whoever is polling it.
    pub is_polling: bool,
    pub stops: Stops,
}

/// How often a limit has discarded the engine's work, and why it last did.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Stops {
    count: u64,
    pub latest: Option<Stop>,
}

impl Tasks {
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }
}

impl surmise_runtime::Trace for Tasks {
    fn trace(&self, visitor: &mut Visitor) {
        if visitor.is_full() {
            visitor.retain(self.pending.values().map(|task| task.bytes).sum());
        }
    }
}

/// Drops the futures of a script that was stopped, which would otherwise go on under the next one's limits.
pub(crate) fn cancel_tasks(vm: &mut Vm, reason: Stop) {
    let tasks = vm.state::<Tasks>();
    tasks.stops = Stops { count: tasks.stops.count + 1, latest: Some(reason) };
    tasks.pending = HashMap::default();
}

static SOURCE: JobSource = poll_woken;

fn poll_woken(vm: &mut Vm) -> JsResult<Option<Instant>> {
    let engine = WeakEngine::of(vm);
    for id in engine.machine.signal.take_woken() {
        let tasks = vm.state::<Tasks>();
        let Some(mut task) = tasks.pending.remove(&id) else { continue };
        let was_polling = std::mem::replace(&mut tasks.is_polling, true);
        task.waker.is_woken.swap(false, Ordering::AcqRel);
        let waker = Waker::from(task.waker.clone());
        let progress = engine.lend(vm, |_| Ok(task.work.as_mut().poll(&mut Context::from_waker(&waker))));
        vm.state::<Tasks>().is_polling = was_polling;
        vm.poll()?;
        match progress.unwrap_or_else(|panic| Poll::Ready(Err(panic))) {
            Poll::Pending => _ = vm.state::<Tasks>().pending.insert(id, task),
            Poll::Ready(result) => {
                let promise = task.promise.raw(vm).expect("the task holds its own handle");
                let result = result.and_then(|value| value.raw(vm)).map_err(|error| error.throw(vm));
                vm.resolve_promise_with(RawPromise::known(promise), result)?;
            }
        }
    }
    Ok(None)
}

fn spawn(vm: &mut Vm, work: Work) -> Result<Promise> {
    let (promise, bytes) = (vm.new_promise().into(), size_of_val(&*work) + size_of::<(Task, TaskWaker)>());
    vm.heap.charge(bytes);
    vm.add_job_source(&SOURCE);
    let (handle, signal) = (Value::new(vm, promise), WeakEngine::of(vm).machine.signal.clone());
    let tasks = vm.state::<Tasks>();
    tasks.started += 1;
    let waker = Arc::new(TaskWaker { signal, id: TaskId(tasks.started), is_woken: AtomicBool::new(false) });
    let task = Task { work: Shielded::new(Box::new(work)), promise: handle, waker: waker.clone(), bytes };
    tasks.pending.insert(waker.id, task);
    waker.wake();
    read(vm, promise)
}

impl Engine {
    /// A promise for the future's output. An error or a panic rejects it.
    ///
    /// The future is polled by whoever runs the engine's jobs or waits for one of its promises, and so on their
    /// executor. It is dropped if a limit stops a script.
    pub fn promise(&self, future: impl Future<Output: IntoJs> + Send + 'static) -> Result<Promise> {
        let engine = self.downgrade();
        let work = Box::pin(async move {
            let output = future.await;
            engine.value(output)
        });
        self.enter(|vm| spawn(vm, work))
    }

    /// Like [`function`](Self::function), for a closure that returns a future. Scripts get a
    /// [promise](Self::promise), which an argument that does not convert rejects.
    pub fn async_function<S, F>(&self, name: &str, body: F) -> Result<Function>
    where
        F: HostFunction<S, Output: Future<Output: IntoJs> + Send + 'static>,
    {
        self.function_of(name, F::LENGTH, move |call| call.finish_later(body.invoke(call)))
    }

    /// Makes an [async function](Self::async_function), and a global of it.
    pub fn register_async<S, F>(&self, name: &str, body: F) -> Result<()>
    where
        F: HostFunction<S, Output: Future<Output: IntoJs> + Send + 'static>,
    {
        self.global()?.set(name, self.async_function(name, body)?)
    }
}

impl crate::Call<'_> {
    /// Sets the call's result to a promise for the future's output, or to one that is rejected with the error.
    pub fn finish_later(&self, future: Result<impl Future<Output: IntoJs> + Send + 'static>) -> Result<()> {
        self.finish(self.engine().promise(async { Result::Ok(future?.await) }))
    }
}
