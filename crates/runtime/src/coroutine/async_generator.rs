//! Async generators. The coroutine's driver is the queue of calls that wait for their turn.

use surmise_bytecode::ResumeMode;

use super::{Coroutine, Pause, Role, State, resumption};
use crate::promise::{Outcome, Promise, Reaction};
use crate::*;

#[derive(Default)]
struct Queue {
    /// The promise of the call that is being served.
    serving: Option<Gc<Instance<Promise>>>,
    first: Option<Gc<Boxed<Waiting>>>,
    last: Option<Gc<Boxed<Waiting>>>,
}

trace_fields!(Queue { serving, first, last });

#[derive(Clone, Copy)]
struct Request {
    mode: ResumeMode,
    sent: Value,
    promise: Gc<Instance<Promise>>,
}

trace_fields!(Request { sent, promise });

struct Waiting {
    request: Request,
    next: Option<Gc<Boxed<Waiting>>>,
}

trace_fields!(Waiting { request, next });

#[derive(Clone, Copy)]
struct Generator {
    coroutine: Gc<Instance<Coroutine>>,
    queue: Gc<Boxed<Queue>>,
}

pub(crate) fn new_async_generator(vm: &mut Vm, arguments: &[Value]) -> JsResult {
    let queue = Value::cell(vm.new_boxed(Queue::default()));
    vm.new_generator(arguments[0], Standard::AsyncGeneratorPrototype, Coroutine::new(Role::AsyncGenerator, queue))
}

/// `next`, `throw` or `return`.
pub fn send(vm: &mut Vm, this: Value, mode: ResumeMode, sent: Value) -> JsResult {
    let promise = vm.new_promise();
    match Coroutine::with_role(this, Role::AsyncGenerator) {
        Some(coroutine) => Generator::of(coroutine).accept(vm, Request { mode, sent, promise })?,
        None => {
            let thrown = vm.type_error(format!("{} is not an async generator", vm.describe(this)));
            vm.resolve_promise_with(promise, Err(thrown))?;
        }
    }
    Ok(promise.into())
}

/// Goes on after an `await`.
pub(super) fn wake(vm: &mut Vm, data: &[Value; 3], outcome: Outcome) -> JsResult<()> {
    let (generator, (mode, sent)) = (Generator::of(Coroutine::known(data[0])), resumption(outcome));
    let answer = generator.run(vm, mode, sent)?;
    generator.answer(vm, answer)
}

/// Answers a `return` that came after the generator's end.
fn finish_return(vm: &mut Vm, data: &[Value; 3], outcome: Outcome) -> JsResult<()> {
    Generator::of(Coroutine::known(data[0])).answer(vm, Some(outcome))
}

/// The methods that give an `Option<Outcome>` give `None` if a job will have the answer.
impl Generator {
    fn of(coroutine: Gc<Instance<Coroutine>>) -> Generator {
        Generator { coroutine, queue: coroutine.driver.as_boxed().expect("an async generator has a queue") }
    }

    fn accept(self, vm: &mut Vm, request: Request) -> JsResult<()> {
        if self.queue.serving.is_none() {
            let answer = self.serve(vm, request)?;
            return self.answer(vm, answer);
        }
        let waiting = Some(vm.new_boxed(Waiting { request, next: None }));
        match std::mem::replace(&mut self.queue.edit(vm).last, waiting) {
            Some(previous) => previous.edit(vm).next = waiting,
            None => self.queue.edit(vm).first = waiting,
        }
        Ok(())
    }

    fn serve(self, vm: &mut Vm, Request { mode, sent, promise }: Request) -> JsResult<Option<Outcome>> {
        self.queue.edit(vm).serving = Some(promise);
        if self.coroutine.state == State::Suspended && (self.coroutine.started || mode == ResumeMode::Next) {
            return self.run(vm, mode, sent);
        }
        self.coroutine.edit_untraced().finish();
        match mode {
            ResumeMode::Next => Ok(Some(Ok(Value::UNDEFINED))),
            ResumeMode::Throw => Ok(Some(Err(sent))),
            ResumeMode::Return => match vm.await_value(sent, Reaction::new(finish_return, [self.coroutine.into()])) {
                Ok(()) => Ok(None),
                Err(thrown) => vm.outcome_of(Err(thrown)).map(Some),
            },
        }
    }

    fn run(self, vm: &mut Vm, mode: ResumeMode, sent: Value) -> JsResult<Option<Outcome>> {
        let result = vm.resume(self.coroutine, mode, sent);
        let awaits = result.is_ok() && self.coroutine.pause == Pause::Await;
        if awaits { Ok(None) } else { vm.outcome_of(result).map(Some) }
    }

    /// Answers the call that is being served, and then as many others as can be answered at once.
    fn answer(self, vm: &mut Vm, mut answer: Option<Outcome>) -> JsResult<()> {
        while let Some(outcome) = answer {
            let done = self.coroutine.state == State::Finished;
            let outcome = outcome.map(|value| vm.new_iterator_result(value, done).into());
            vm.resolve_promise(self.queue.serving.expect("a call is being served"), outcome)?;
            let Some(waiting) = self.queue.first else {
                self.queue.edit_untraced().serving = None;
                break;
            };
            let queue = self.queue.edit(vm);
            (queue.first, queue.last) = (waiting.next, waiting.next.and(queue.last));
            vm.poll()?;
            answer = self.serve(vm, waiting.request)?;
        }
        Ok(())
    }
}
