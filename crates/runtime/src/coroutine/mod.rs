//! A function that can stop and go on: what generators, async functions and modules share.
//!
//! The registers that are live at the `Resume` instruction are saved in order of their numbers, in both tiers.

pub mod async_from_sync;
pub(crate) mod async_function;
pub mod async_generator;
pub mod generator;

use surmise_bytecode::{Instr, Pc, Reg, ResumeMode};

use crate::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Running,
    Suspended,
    Finished,
}

/// Who resumes a coroutine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Generator,
    /// Also a module.
    AsyncFunction,
    AsyncGenerator,
}

/// Why a coroutine is suspended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pause {
    Yield,
    /// It yields an iterator result that it got from another iterator.
    Delegate,
    Await,
}

/// The payload of every object that `Suspend` and `Resume` work on.
pub struct Coroutine {
    pub state: State,
    /// Whether it has been resumed at all.
    pub started: bool,
    /// What the driver keeps beside the frame, such as a promise or a queue.
    pub driver: Value,
    pub role: Role,
    pause: Pause,
    resume_at: Pc,
    saved: Option<Gc<Values>>,
}

trace_fields!(Coroutine { driver, saved });

impl Coroutine {
    /// One that is running, as it is when its function makes it.
    pub fn new(role: Role, driver: Value) -> Coroutine {
        Coroutine {
            state: State::Running,
            started: false,
            driver,
            role,
            pause: Pause::Yield,
            resume_at: Pc(0),
            saved: None,
        }
    }

    /// For a value that the compiler or the engine passed on.
    #[inline(always)]
    pub fn known(value: Value) -> Gc<Instance<Coroutine>> {
        value.as_instance().expect("a coroutine was passed")
    }

    #[inline(always)]
    pub fn with_role(value: Value, role: Role) -> Option<Gc<Instance<Coroutine>>> {
        value.as_instance::<Coroutine>().filter(|coroutine| coroutine.role == role)
    }

    pub fn finish(&mut self) {
        (self.state, self.saved) = (State::Finished, None);
    }
}

/// How a coroutine goes on after an `await`.
#[inline(always)]
fn resumption(outcome: promise::Outcome) -> (ResumeMode, Value) {
    match outcome {
        Ok(value) => (ResumeMode::Next, value),
        Err(reason) => (ResumeMode::Throw, reason),
    }
}

impl Vm {
    /// The object that a call of a generator function gives.
    fn new_generator(&mut self, callee: Value, fallback: Standard, coroutine: Coroutine) -> JsResult {
        let prototype = self.prototype_for(callee, fallback)?;
        Ok(self.new_instance(prototype, coroutine).into())
    }

    /// Saves the live registers, for the function to go on at `resume_at`.
    #[inline]
    pub fn suspend(&mut self, coroutine: Value, resume_at: Pc, live: &[Value]) {
        let coroutine = Coroutine::known(coroutine);
        match coroutine.saved.filter(|saved| saved.len() >= live.len()) {
            Some(saved) => live.iter().enumerate().for_each(|(index, &value)| saved.set(self, index, value)),
            None => coroutine.edit(self).saved = Some(self.new_values_from(live)),
        }
        let state = coroutine.edit_untraced();
        (state.state, state.resume_at) = (State::Suspended, resume_at);
    }

    /// Runs a suspended coroutine until it suspends again, returns or throws. Its state then tells which.
    pub fn resume(&mut self, coroutine: Gc<Instance<Coroutine>>, mode: ResumeMode, sent: Value) -> JsResult {
        assert!(coroutine.state == State::Suspended);
        self.check_depth()?;
        let (saved, pc) = (coroutine.saved.expect("a suspended coroutine has registers"), coroutine.resume_at);
        let context = Closure::of(saved.get(Reg::CALLEE.index())).expect("the callee is always live").context;
        let frame = self.push_frame(Position { context, pc }, Value::UNDEFINED, &[])?;
        context.code.body().liveness().before(pc).iter().enumerate().for_each(|(index, reg)| {
            // SAFETY: the frame has all of the function's registers.
            unsafe { Frame::register(frame, reg).write(saved.get(index)) };
        });
        let state = coroutine.edit_untraced();
        (state.state, state.started, state.pause) = (State::Running, true, Pause::Yield);
        // SAFETY: the frame is on top and stands at a `Resume`, and its live registers are filled in.
        let result = self.in_realm(context.realm, |vm| unsafe {
            let Instr::Resume { value, mode: how, slot, .. } = *(*frame).pc else {
                unreachable!("the verifier checked")
            };
            Frame::register(frame, value.0).write(sent);
            Frame::register(frame, how.0).write(Value::int(mode as i32));
            match (!vm.interrupt.is_raised()).then(|| vm.replace_frame(frame, slot)).flatten() {
                Some(result) => {
                    vm.stack.top = frame.cast();
                    result
                }
                None => (vm.hooks.resume)(vm, frame, false),
            }
        });
        if coroutine.state == State::Running {
            coroutine.edit_untraced().finish();
        }
        result
    }
}
