//! `Atomics.waitAsync`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use surmise_runtime::promise::Promise;
use surmise_runtime::*;

use super::wait::{Outcome, Request};
use super::waiters::{Bell, WaitId, Waiter};

/// How soon the host is asked to come back while another thread might notify.
const LISTENING_INTERVAL: Duration = Duration::from_millis(1);

struct Wait {
    waiter: Waiter,
    deadline: Option<Instant>,
    promise: Gc<Instance<Promise>>,
}

/// An engine's waits that have not ended.
#[derive(Default)]
struct Pending {
    bell: Arc<Bell>,
    last_id: WaitId,
    waits: BTreeMap<WaitId, Wait>,
    deadlines: BTreeSet<(Instant, WaitId)>,
}

impl Trace for Pending {
    fn trace(&self, visitor: &mut Visitor) {
        self.waits.values().for_each(|wait| visitor.mark(wait.promise));
        visitor.retain(self.waits.len() * size_of::<Wait>());
    }
}

pub(super) fn wait_async(vm: &mut Vm, args: &Args) -> JsResult {
    static NAMES: [&str; 2] = ["async", "value"];
    static SOURCE: JobSource = end_due_waits;
    let request = Request::of(vm, args)?;
    let pending = vm.state::<Pending>();
    pending.last_id.0 += 1;
    let (bell, id) = (pending.bell.clone(), pending.last_id);
    let value = match request.enlist(vm, bell, id)? {
        None => Outcome::NotEqual.to_value(vm),
        Some(waiter) if request.timeout == Some(Duration::ZERO) => Outcome::of_leaving(&waiter).to_value(vm),
        Some(waiter) => {
            let (deadline, promise) = (request.deadline(), vm.new_promise());
            let pending = vm.state::<Pending>();
            pending.waits.insert(id, Wait { waiter, deadline, promise });
            pending.deadlines.extend(deadline.map(|deadline| (deadline, id)));
            vm.add_job_source(&SOURCE);
            promise.into()
        }
    };
    Ok(vm.new_record(&NAMES, [value.is_object().into(), value]).into())
}

fn end(vm: &mut Vm, id: WaitId) {
    let pending = vm.state::<Pending>();
    let Some(Wait { waiter, deadline, promise }) = pending.waits.remove(&id) else { return };
    deadline.inspect(|&deadline| _ = pending.deadlines.remove(&(deadline, id)));
    let outcome = Outcome::of_leaving(&waiter).to_value(vm);
    vm.settle_promise(promise, Ok(outcome));
}

pub(super) fn end_notified_waits(vm: &mut Vm) {
    vm.state::<Pending>().bell.listen(Duration::ZERO).into_iter().for_each(|id| end(vm, id));
}

/// A wait without a deadline, on memory that no other thread can have, gives the host no reason to come back.
fn end_due_waits(vm: &mut Vm) -> JsResult<Option<Instant>> {
    end_notified_waits(vm);
    let now = Instant::now();
    while let Some(&(_, id)) = vm.state::<Pending>().deadlines.first().filter(|&&(deadline, _)| deadline <= now) {
        end(vm, id);
    }
    let pending = vm.state::<Pending>();
    let listening = pending.waits.values().any(|wait| wait.waiter.memory.is_exported());
    let next_deadline = pending.deadlines.first().map(|&(deadline, _)| deadline);
    Ok(next_deadline.into_iter().chain(listening.then(|| now + LISTENING_INTERVAL)).min())
}
