//! `Atomics.wait` and `Atomics.notify`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use surmise_runtime::*;

use super::waiters::{Bell, WaitId, Waiter};
use super::{Operation, Place};
use crate::array_buffer::SharedMemory;

/// How long a thread sleeps before it looks whether the host wants it to stop.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Default)]
struct Blocking {
    forbidden: bool,
}

trace_fields!(Blocking {});

/// Says whether `Atomics.wait` may put this engine's thread to sleep, as it may at first. If not, it throws.
pub fn set_can_block(vm: &mut Vm, can_block: bool) {
    vm.state::<Blocking>().forbidden = !can_block;
}

#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Notified,
    NotEqual,
    TimedOut,
}

impl Outcome {
    pub(super) fn to_value(self, vm: &mut Vm) -> Value {
        let text = match self {
            Outcome::Notified => "ok",
            Outcome::NotEqual => "not-equal",
            Outcome::TimedOut => "timed-out",
        };
        vm.atom(text).into()
    }

    /// Ends a wait. It has timed out unless a notification came first.
    pub(super) fn of_leaving(waiter: &Waiter) -> Outcome {
        if waiter.withdraw() { Outcome::TimedOut } else { Outcome::Notified }
    }
}

fn is_waitable(array: &View) -> bool {
    matches!(array.scalar, Scalar::Int32 | Scalar::BigInt64)
}

fn byte_offset(place: Place) -> usize {
    place.array.byte_offset + place.index * place.array.scalar.bytes()
}

/// The arguments of either kind of wait.
pub(super) struct Request {
    place: Place,
    expected: Element,
    /// `None` for ever.
    pub timeout: Option<Duration>,
}

impl Request {
    pub(super) fn of(vm: &mut Vm, args: &Args) -> JsResult<Request> {
        let place = Place::of(vm, args, |array| is_waitable(array) && array.buffer.shared.is_some())?;
        let expected = place.operand(vm, args.get(2))?;
        let seconds = vm.to_number(args.get(3))? / 1000.0;
        let timeout = if seconds <= 0.0 { Some(Duration::ZERO) } else { Duration::try_from_secs_f64(seconds).ok() };
        Ok(Request { place, expected, timeout })
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        Instant::now().checked_add(self.timeout?)
    }

    /// `None` if the element is not the expected one.
    pub(super) fn enlist(&self, vm: &mut Vm, bell: Arc<Bell>, id: WaitId) -> JsResult<Option<Waiter>> {
        let memory = SharedMemory::of(&self.place.array.buffer).expect("the request was checked");
        let is_expected = || self.place.apply(vm, Operation::Load).map(|found| found == self.expected);
        Waiter::enlist(memory, byte_offset(self.place), (bell, id), is_expected)
    }
}

pub(super) fn wait(vm: &mut Vm, args: &Args) -> JsResult {
    let request = Request::of(vm, args)?;
    if vm.state::<Blocking>().forbidden {
        return Err(vm.type_error("Atomics.wait cannot be called in this context"));
    }
    let (bell, deadline) = (Arc::<Bell>::default(), request.deadline());
    let Some(waiter) = request.enlist(vm, bell.clone(), WaitId::default())? else {
        return Ok(Outcome::NotEqual.to_value(vm));
    };
    loop {
        let patience = deadline.map_or(POLL_INTERVAL, |deadline| (deadline - Instant::now()).min(POLL_INTERVAL));
        if patience.is_zero() || !bell.listen(patience).is_empty() {
            return Ok(Outcome::of_leaving(&waiter).to_value(vm));
        }
        vm.poll()?;
    }
}

pub(super) fn notify(vm: &mut Vm, args: &Args) -> JsResult {
    let place = Place::of(vm, args, is_waitable)?;
    let count = if args.get(2).is_undefined() { usize::MAX } else { vm.to_integer(args.get(2))? as usize };
    let woken =
        SharedMemory::of(&place.array.buffer).map_or(0, |memory| memory.waiters.notify(byte_offset(place), count));
    super::wait_async::end_notified_waits(vm);
    Ok(woken.into())
}
