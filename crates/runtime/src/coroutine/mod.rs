//! A function that can stop and go on: what generators, async functions and modules share.
//!
//! The registers that are live at the `Resume` instruction are saved in order of their numbers, in both tiers.

pub mod async_from_sync;
pub(crate) mod async_function;
pub mod async_generator;
pub mod generator;

use surmise_bytecode::{Instr, Pc, Reg, ResumeMode};

use crate::*;

/// Whether a coroutine can be resumed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum State {
    /// It is on the stack.
    Running,
    /// It waits to be resumed.
    Suspended,
    /// It has returned or thrown.
    Finished,
}

/// Who resumes a coroutine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Scripts resume it with `next`.
    Generator,
    /// Also a module.
    AsyncFunction,
    /// Scripts queue requests to resume it.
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
    /// Whether it can be resumed.
    pub state: State,
    /// Whether it has been resumed at all.
    pub started: bool,
    /// What the driver keeps beside the frame, such as a promise or a queue.
    pub driver: Value,
    /// Who resumes it.
    pub role: Role,
    pause: Pause,
    resume_at: Pc,
    saved: Option<Gc<Values>>,
}

trace_fields!(Coroutine { driver, saved });

/// Optimized code for the place where a coroutine goes on.
pub type ResumePoint = unsafe extern "C" fn(vm: *mut Vm, saved: Gc<Values>, mode: usize, sent: Value) -> Value;

impl Coroutine {
    /// Where the [`State`] is in the cell, for generated code.
    pub const STATE_OFFSET: usize = Instance::<Coroutine>::DATA_OFFSET + std::mem::offset_of!(Coroutine, state);
    /// Where the [`Pc`] of its `Resume` is in the cell.
    pub const RESUME_AT_OFFSET: usize = Instance::<Coroutine>::DATA_OFFSET + std::mem::offset_of!(Coroutine, resume_at);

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

    /// The value as a coroutine, if it is one with this role.
    #[inline(always)]
    pub(crate) fn with_role(value: Value, role: Role) -> Option<Gc<Instance<Coroutine>>> {
        value.as_instance::<Coroutine>().filter(|coroutine| coroutine.role == role)
    }

    #[inline(always)]
    fn start(&mut self) {
        (self.state, self.started, self.pause) = (State::Running, true, Pause::Yield);
    }

    /// Ends it without running any more of it.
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
        let shape = match Closure::of(callee).and_then(Vm::cached_instance_shape) {
            Some(shape) => shape,
            None => self.instance_shape(callee, fallback, Kind::Instance, InlineSlots::NONE)?,
        };
        Ok(self.new_instance_of_shape(shape, coroutine).into())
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
    #[inline(always)]
    pub fn resume(&mut self, coroutine: Gc<Instance<Coroutine>>, mode: ResumeMode, sent: Value) -> JsResult {
        assert!(coroutine.state == State::Suspended);
        self.check_depth()?;
        let (saved, pc) = (coroutine.saved.expect("a suspended coroutine has registers"), coroutine.resume_at);
        // SAFETY: the callee is always live, `resume_at` is a `Resume` of its code, and the slot's code was compiled
        // for that place.
        let result = unsafe {
            let context = saved.get_unchecked(Reg::CALLEE.index()).assume::<Closure>().context;
            let Instr::Resume { slot, .. } = *context.start.add(pc.index()) else {
                unreachable!("the verifier checked")
            };
            let site = context.sites().get(slot);
            if site.code.is_hole() || context.is_paused || self.interrupt.is_raised() {
                self.interpret_from(Position { context, pc }, coroutine, saved, mode, sent)?
            } else {
                coroutine.edit_untraced().start();
                let point = std::mem::transmute::<usize, ResumePoint>(site.address);
                self.in_realm(context.realm, |vm| Thrown::check(point(vm, saved, mode as usize, sent)))
            }
        };
        if coroutine.state == State::Running {
            coroutine.edit_untraced().finish();
        }
        result
    }

    /// Fails, leaving the coroutine suspended, if there is no room for its frame.
    #[inline(never)]
    fn interpret_from(
        &mut self,
        position: Position,
        coroutine: Gc<Instance<Coroutine>>,
        saved: Gc<Values>,
        mode: ResumeMode,
        sent: Value,
    ) -> JsResult<JsResult> {
        let (Position { context, pc }, frame) = (position, self.push_frame(position, Value::UNDEFINED, &[])?);
        coroutine.edit_untraced().start();
        // SAFETY: the frame is on top, has all of the function's registers, and stands at a `Resume`.
        Ok(self.in_realm(context.realm, |vm| unsafe {
            let live = context.code.body().liveness().before(pc).iter();
            live.enumerate().for_each(|(index, reg)| Frame::register(frame, reg).write(saved.get(index)));
            let Instr::Resume { value, mode: how, .. } = *(*frame).pc else { unreachable!("the verifier checked") };
            Frame::register(frame, value.0).write(sent);
            Frame::register(frame, how.0).write(Value::int(mode as i32));
            (vm.hooks.resume)(vm, frame, false)
        }))
    }
}
