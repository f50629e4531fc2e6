//! Timers. They are a source of jobs, so whatever runs the job queue runs them, under the same limits.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use surmise_runtime::promise::Reaction;
use surmise_runtime::*;

use super::Registry;

/// Ids only grow, so timers that are due together run in the order in which they were started.
type Id = u64;

/// An interval of zero would keep a processor busy.
const SHORTEST_PERIOD: Duration = Duration::from_millis(1);
/// What a timer takes in the schedule, counting the tree's spare room.
const SCHEDULE_BYTES: usize = 2 * size_of::<(Instant, Id)>();

pub(super) enum Repeat {
    Never,
    Always,
}

struct Timer {
    callback: Value,
    arguments: List,
    due: Instant,
    period: Option<Duration>,
}

impl Trace for Timer {
    fn trace(&self, visitor: &mut Visitor) {
        self.callback.trace(visitor);
        self.arguments.trace(visitor);
        visitor.retain(SCHEDULE_BYTES);
    }
}

#[derive(Default)]
struct Timers {
    by_id: Option<Registry>,
    schedule: BTreeSet<(Instant, Id)>,
    last_id: Id,
    /// When the present round began. A timer that falls due later waits for the next one, so the host gets a turn.
    round: Option<Instant>,
    escalates_rejections: bool,
}

trace_fields!(Timers { by_id });

static SOURCE: JobSource = offer_due_timer;

fn by_id(vm: &mut Vm) -> Registry {
    Registry::kept(vm, |timers: &mut Timers| &mut timers.by_id)
}

fn key(id: Id) -> Value {
    Value::number(id as f64)
}

pub(super) fn start(vm: &mut Vm, args: &Args, repeat: Repeat) -> JsResult {
    let callback = vm.expect_callable(args.get(0))?.into();
    let delay = Duration::from_millis(vm.to_int32(args.get(1))?.try_into().unwrap_or(0));
    let period = match repeat {
        Repeat::Never => None,
        Repeat::Always => Some(delay.max(SHORTEST_PERIOD)),
    };
    let timers = vm.state::<Timers>();
    timers.last_id += 1;
    let (id, due, arguments) = (timers.last_id, Instant::now() + delay, List::from_slice(vm, args.from(2)));
    let timer = vm.new_boxed(Timer { callback, arguments, due, period });
    by_id(vm).insert(vm, key(id), Value::cell(timer))?;
    vm.state::<Timers>().schedule.insert((due, id));
    vm.heap.charge(SCHEDULE_BYTES);
    vm.add_job_source(&SOURCE);
    Ok(key(id))
}

pub(super) fn clear(vm: &mut Vm, args: &Args) -> JsResult {
    let id = vm.to_number(args.get(0))? as Id;
    if let Some(timer) = by_id(vm).remove(vm, key(id)).and_then(Value::as_boxed::<Timer>) {
        vm.state::<Timers>().schedule.remove(&(timer.due, id));
    }
    Ok(Value::UNDEFINED)
}

pub(super) fn queue_microtask(vm: &mut Vm, args: &Args) -> JsResult {
    let callback = vm.expect_callable(args.get(0))?.into();
    let call = |vm: &mut Vm, &[callback, ..]: &[Value; 3], _| vm.call(callback, Value::UNDEFINED, &[]).map(drop);
    vm.enqueue(Reaction::new(call, [callback]), Ok(Value::UNDEFINED));
    Ok(Value::UNDEFINED)
}

/// Queues one timer, and only once all other jobs have run.
fn offer_due_timer(vm: &mut Vm) -> JsResult<Option<Instant>> {
    if vm.has_jobs() {
        return Ok(None);
    }
    if vm.state::<Timers>().escalates_rejections
        && let Some(reason) = vm.take_unhandled_rejection()
    {
        return Err(vm.throw(reason));
    }
    let timers = vm.state::<Timers>();
    let round = timers.round.take();
    let Some(&(due, id)) = timers.schedule.first() else { return Ok(None) };
    let round = round.unwrap_or_else(Instant::now);
    if due <= round {
        timers.round = Some(round);
        timers.schedule.pop_first();
        vm.enqueue(Reaction::new(|vm, &[id, ..], _| fire(vm, id), [key(id)]), Ok(Value::UNDEFINED));
    }
    Ok(Some(due))
}

fn fire(vm: &mut Vm, key: Value) -> JsResult<()> {
    let Some(timer) = by_id(vm).get(vm, key).and_then(Value::as_boxed::<Timer>) else { return Ok(()) };
    if let Some((period, id)) = timer.period.zip(key.as_number()) {
        timer.edit_untraced().due = Instant::now() + period;
        vm.state::<Timers>().schedule.insert((timer.due, id as Id));
    } else {
        by_id(vm).remove(vm, key);
    }
    vm.call(timer.callback, vm.realm.global, &timer.arguments).map(drop)
}

/// From now on, a rejection that has no handler when the job queue runs empty is thrown from there.
pub(crate) fn escalate_rejections(vm: &mut Vm) {
    vm.state::<Timers>().escalates_rejections = true;
    vm.add_job_source(&SOURCE);
}

/// For when a limit has stopped the script, whose timers would otherwise go on under the next one's limits.
pub(crate) fn cancel_timers(vm: &mut Vm) {
    let timers = vm.state::<Timers>();
    (timers.by_id, timers.schedule, timers.round) = (None, BTreeSet::new(), None);
}

impl crate::Engine {
    /// After [`run_jobs`](Self::run_jobs): when to call it again, if a timer is pending. For a host with an event loop
    /// of its own.
    pub fn next_job_time(&self) -> crate::Result<Option<Instant>> {
        self.enter(|vm| Ok(vm.next_job_time()))
    }
}
