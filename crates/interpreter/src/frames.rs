//! Entering, leaving and unwinding frames: the cold side of the interpreter.

use surmise_bytecode::{EntrySlot, Instr, Reg};
use surmise_runtime::*;

use crate::dispatch;

/// The loop gives this to be run again from the top frame, without the stale words in its own native frame.
// SAFETY: it is no pointer, and no script sees it.
pub(crate) const RESTART: Value = unsafe { Value::from_bits(Value::EXCEPTION.bits() | Value::UNDEFINED.bits()) };

/// The [`EntryPoint`] of a function that has no optimized code.
///
/// # Safety
/// See [`EntryPoint`].
pub unsafe extern "C" fn interpret(vm: *mut Vm, window: *const Value, count: usize, new_target: Value) -> Value {
    // SAFETY: the caller's promise.
    unsafe { interpret_on(window.read().assume::<Closure>().context, &mut *vm, window, count, new_target) }
}

/// See [`Hooks::interpret_private`].
///
/// # Safety
/// See [`EntryPoint`]. [`Vm::private_callee`] must be a context with the callee's code.
pub unsafe extern "C" fn interpret_private(
    vm: *mut Vm,
    window: *const Value,
    count: usize,
    new_target: Value,
) -> Value {
    // SAFETY: the caller's promise.
    unsafe { interpret_on((*vm).private_callee.assume(), &mut *vm, window, count, new_target) }
}

#[inline(always)]
unsafe fn interpret_on(
    context: Gc<Boxed<Context>>,
    vm: &mut Vm,
    window: *const Value,
    count: usize,
    new_target: Value,
) -> Value {
    // SAFETY: the window starts with a closure that can run on the context.
    unsafe {
        let result = push_call(vm, context, window, count, new_target).and_then(|frame| {
            let context = (*frame).context.edit_untraced();
            context.fuel -= Context::CALL_FUEL;
            let throwing = (context.fuel < 0 || vm.interrupt.is_raised()) && count_call(vm, frame).is_err();
            resume(vm, frame, throwing)
        });
        Thrown::encode(result)
    }
}

#[inline(always)]
unsafe fn push_call(
    vm: &mut Vm,
    context: Gc<Boxed<Context>>,
    window: *const Value,
    count: usize,
    new_target: Value,
) -> JsResult<*mut Frame> {
    // SAFETY: the window starts with a closure, and the new frame has room for the parameters.
    unsafe {
        vm.check_depth()?;
        if !context.has_run() {
            vm.prepare(context)?;
        }
        let arguments = std::slice::from_raw_parts(window.add(2), count);
        let frame = vm.push_frame(Position { context, pc: Default::default() }, new_target, arguments)?;
        for index in 0..usize::from(context.parameter_count) + 2 {
            Frame::registers(frame).add(index).write_volatile(if index < count + 2 {
                window.add(index).read()
            } else {
                Value::UNDEFINED
            });
        }
        Ok(frame)
    }
}

/// See [`Hooks::resume`].
///
/// # Safety
/// `frame` must be the top frame, an entry frame, with the registers that are live at its `pc` filled in.
#[inline]
pub unsafe fn resume(vm: &mut Vm, frame: *mut Frame, throwing: bool) -> JsResult {
    // SAFETY: the caller's promise.
    unsafe {
        let start = if throwing { unwind(vm, frame) } else { Some(frame) };
        let mut result = start.map_or(Value::EXCEPTION, |start| run(vm, start));
        while result == RESTART {
            wipe_stack();
            result = run(vm, vm.top_frame);
        }
        vm.top_frame = (*frame).caller;
        vm.stack.top = frame.cast();
        Thrown::check(result)
    }
}

#[inline(always)]
unsafe fn run(vm: &mut Vm, start: *mut Frame) -> Value {
    // SAFETY: the caller's promise.
    unsafe { if vm.is_observed() { run_observed(vm, start) } else { dispatch::run::<false>(vm, start) } }
}

#[cold]
#[inline(never)]
unsafe fn run_observed(vm: &mut Vm, start: *mut Frame) -> Value {
    // SAFETY: the caller's promise, and an observed machine has a marker.
    let result = unsafe { dispatch::run::<true>(vm, start) };
    vm.leave_marker();
    result
}

/// Shows the observer the instruction that is about to run.
#[cold]
#[inline(never)]
pub(crate) unsafe fn sample(vm: &mut Vm, frame: *mut Frame, pc: *const Instr) {
    // SAFETY: the frame is running, and its registers are ready for `pc`.
    unsafe {
        publish(vm, frame, pc);
        vm.sample_instruction();
    }
}

/// Makes the frame visible to the runtime and the collector.
#[inline(always)]
pub(crate) unsafe fn publish(vm: &mut Vm, frame: *mut Frame, pc: *const Instr) {
    // SAFETY: the frame is running.
    unsafe {
        let context = (*frame).context;
        (*frame).pc = pc;
        vm.top_frame = frame;
        vm.stack.top = Frame::register(frame, Reg(context.register_count));
        vm.realm = context.realm;
    }
}

/// Finds the frame that handles the pending exception, and points its `pc` at the handler. `None` if the exception
/// leaves the entry frame.
#[cold]
pub(crate) unsafe fn unwind(vm: &Vm, mut frame: *mut Frame) -> Option<*mut Frame> {
    // SAFETY: up to the entry frame, all callers are interpreter frames that have recorded their `pc`.
    unsafe {
        loop {
            let context = (*frame).context;
            if let Some(handler) =
                context.code.body().function.handler(context.pc_of((*frame).pc)).filter(|_| vm.can_catch())
            {
                (*frame).pc = context.start.add(handler.index());
                return Some(frame);
            }
            frame = (!(*frame).is_entry).then(|| (*frame).caller)?;
        }
    }
}

/// A function has just been entered, and is out of fuel or must poll.
#[cold]
pub(crate) unsafe fn count_call(vm: &mut Vm, frame: *mut Frame) -> JsResult<()> {
    // SAFETY: the frame has its callee and parameters.
    unsafe {
        let context = (*frame).context.edit_untraced();
        publish(vm, frame, context.start);
        if context.heat == 0 {
            let locals = Reg::FIRST_PARAMETER.0 + context.parameter_count..context.register_count;
            locals.for_each(|index| Frame::register(frame, Reg(index)).write(Value::HOLE));
        }
        if context.fuel < 0 {
            let parameters = std::slice::from_raw_parts(
                Frame::register(frame, Reg::FIRST_PARAMETER),
                context.parameter_count.into(),
            );
            context.argument_types.iter_mut().zip(parameters).for_each(|(types, &value)| *types |= Types::of(value));
            let is_due = context.refuel();
            context.call_heat = context.call_heat.saturating_add(context.fuel as u32);
            if let Some(tiering) = vm.tiering.as_ref().filter(|_| is_due).cloned() {
                tiering.hot_call(vm, Frame::register(frame, Reg::CALLEE).read().assume(), (*frame).context);
            }
        }
        vm.poll()
    }
}

/// The frame is about to go on at `pc`, from a back edge or a resumption, and is out of fuel or must poll.
#[cold]
pub(crate) unsafe fn count_entry(vm: &mut Vm, frame: *mut Frame, pc: *const Instr, slot: EntrySlot) -> Entered {
    // SAFETY: the frame is running, and its registers are ready for `pc`.
    unsafe {
        publish(vm, frame, pc);
        if vm.poll().is_err() {
            return Entered::Threw;
        }
        let context = (*frame).context;
        if context.fuel >= 0 {
            return Entered::No;
        }
        if std::mem::take(&mut (*frame).has_aged) {
            clear_dead_registers(frame);
            return Entered::Restart;
        }
        (*frame).stops = (*frame).stops.saturating_add(1);
        if (context.site(slot).code.is_hole() || context.is_paused)
            && context.edit_untraced().refuel()
            && let Some(tiering) = vm.tiering.clone()
        {
            tiering.hot_entry(vm, frame, context.pc_of(pc), slot);
        }
        // The code for a resumption starts from the coroutine, and takes over at the next one.
        if context.is_paused || context.code.body().function.resumes_at(context.pc_of(pc), slot) {
            return Entered::No;
        }
        if !context.site(slot).code.is_hole() {
            clear_dead_registers(frame);
            wipe_stack();
        }
        enter_loop(vm, frame, slot)
    }
}

/// Has a frame of its own, so that all of what stays on the stack while the loop runs has been wiped.
#[inline(never)]
unsafe fn enter_loop(vm: &mut Vm, frame: *mut Frame, slot: EntrySlot) -> Entered {
    // SAFETY: the frame is published, and its registers are ready for the slot's place.
    match unsafe { vm.replace_frame(frame, slot) } {
        None => Entered::No,
        Some(result) if vm.top_frame != frame => Entered::Finished(Thrown::encode(result)),
        Some(Ok(_)) => Entered::Restart,
        Some(Err(_)) => Entered::Threw,
    }
}

/// One stale pointer into a list would keep all that is later appended to it, for as long as the frame runs.
unsafe fn clear_dead_registers(frame: *mut Frame) {
    /// Finding what is live takes a bit for each register at each instruction.
    const MOST_BITS: usize = 1 << 24;
    // SAFETY: the frame is published, and at the start of its instruction.
    unsafe {
        let context = (*frame).context;
        let body = context.code.body();
        if body.function.code.len() * usize::from(context.register_count).max(64) <= MOST_BITS {
            let live = body.liveness().before(context.pc_of((*frame).pc));
            let dead = (0..context.register_count).map(Reg).filter(|&reg| !live.contains(reg));
            dead.for_each(|reg| Frame::register(frame, reg).write(Value::HOLE));
        }
    }
}

pub(crate) enum Entered {
    No,
    /// The frame is to go on at its own `pc`, after a [`RESTART`].
    Restart,
    /// The frame has thrown at its own `pc`.
    Threw,
    /// The function has returned this, or has thrown past all of its handlers.
    Finished(Value),
}

/// Gives the distance to the next instruction, or `None` if this one threw.
#[inline(never)]
pub(crate) unsafe fn slow_path(vm: &mut Vm, frame: *mut Frame, pc: *const Instr) -> Option<i32> {
    // SAFETY: the frame is running that instruction.
    unsafe {
        publish(vm, frame, pc);
        vm.poll().ok()?;
        let Frame { context, arguments, argument_count, .. } = *frame;
        let activation = Activation {
            context,
            registers: Frame::registers(frame),
            arguments,
            argument_count: argument_count as usize,
        };
        vm.execute(&activation, &*pc).ok().map(|jump| jump.0)
    }
}

/// Calls or constructs whatever cannot be run within the loop.
#[inline(never)]
pub(crate) unsafe fn call_out(
    vm: &mut Vm,
    frame: *mut Frame,
    pc: *const Instr,
    window: *mut Value,
    count: usize,
    new_target: Value,
) -> Value {
    // SAFETY: the window is part of the running frame.
    unsafe {
        publish(vm, frame, pc);
        // What an interpreted callee once left above the window would otherwise look alive for as long as this frame.
        vm.stack.top = window.add(2 + count);
        if matches!(*pc, Instr::Construct { .. }) {
            return Thrown::encode(vm.construct_window(window, count, new_target));
        }
        match Closure::of(window.read()).filter(|closure| closure.context.splits() || !closure.context.has_run()) {
            // A call that lasts is most often a first one, and should not inherit stale words.
            Some(closure) if !closure.context.has_run() => {
                wipe_stack();
                Thrown::encode(vm.call_window(window, count))
            }
            Some(closure) => {
                let context = (*frame).context;
                vm.call_from(Position { context, pc: context.pc_of(pc) }, closure.context, window, count)
            }
            None => Thrown::encode(vm.call_window(window, count)),
        }
    }
}

#[inline(never)]
pub(crate) unsafe fn suspend(vm: &mut Vm, frame: *mut Frame, pc: *const Instr, coroutine: Value) {
    // SAFETY: live registers have been written.
    unsafe {
        let context = (*frame).context;
        let resume_at = context.pc_of(pc).next();
        let live = context.code.body().liveness().before(resume_at).iter();
        let values: smallvec::SmallVec<[Value; 16]> = live.map(|reg| Frame::register(frame, reg).read()).collect();
        vm.suspend(coroutine, resume_at, &values);
    }
}
