//! The value stack, and the chain of frames that both tiers link themselves into.

use std::mem::MaybeUninit;
use std::ops::Range;

use surmise_bytecode::{EntrySlot, Instr, Pc, Reg};

use crate::*;

/// Interpreter frames and argument lists. It never moves, and is scanned conservatively, so calls clear nothing.
pub struct ValueStack {
    /// The first free word, whenever anything but a fast path is running.
    pub top: *mut Value,
    /// How far ordinary calls may fill it.
    pub end: *mut Value,
    memory: Box<[MaybeUninit<Value>]>,
}

impl ValueStack {
    const VALUES: usize = 1 << 19;
    /// Words beyond `end`, so that deoptimization finds room where an ordinary call would not.
    pub const RESERVE: usize = 1 << 17;

    pub(crate) fn new() -> ValueStack {
        let mut memory = Box::new_uninit_slice(ValueStack::VALUES);
        let Range { start, end } = memory.as_mut_ptr_range();
        ValueStack { top: start.cast(), end: end.wrapping_sub(ValueStack::RESERVE).cast(), memory }
    }

    #[inline]
    pub(crate) fn used(&self) -> Range<*const usize> {
        self.memory.as_ptr().cast()..self.top.cast_const().cast()
    }

    fn holds(&self, frame: *const Frame) -> bool {
        self.memory.as_ptr_range().contains(&frame.cast())
    }
}

/// The header of an interpreter frame. The registers follow it.
#[repr(C, align(8))]
pub struct Frame {
    /// The frame that called it.
    pub caller: *mut Frame,
    /// The running instruction, whenever anything but a fast path is running.
    pub pc: *const Instr,
    /// The function, with its feedback.
    pub context: Gc<Boxed<Context>>,
    /// `undefined` in a plain call.
    pub new_target: Value,
    /// The arguments as they were passed, in a function that keeps them.
    pub arguments: *const Value,
    /// How many arguments were passed.
    pub argument_count: u32,
    /// Returning from this frame leaves the interpreter's loop.
    pub is_entry: bool,
    /// How often it has stopped to count at a loop, which shows whether it is one long run.
    pub stops: u8,
    /// It has lived through a full collection or a doubling of the heap, and should drop what it no longer needs at its next back edge.
    pub has_aged: bool,
}

impl Frame {
    /// The size of the header, in values.
    pub const WORDS: usize = size_of::<Frame>() / size_of::<Value>();

    /// The address of the first register.
    #[inline(always)]
    pub fn registers(frame: *mut Frame) -> *mut Value {
        frame.wrapping_add(1).cast()
    }

    /// The address of one register.
    #[inline(always)]
    pub fn register(frame: *mut Frame, reg: Reg) -> *mut Value {
        Frame::registers(frame).wrapping_add(reg.index())
    }
}

const _: () = assert!(Frame::WORDS + 2 <= surmise_bytecode::Args::RESERVED as usize);

/// What optimized code keeps on the native stack while it calls out.
#[repr(C)]
pub struct OptimizedFrame {
    /// The frame that called it.
    pub caller: *mut Frame,
    /// Where it last called out.
    pub position: *const InlinedPosition,
    /// The code's cell, so that it stays alive.
    pub code: Value,
}

/// A place in optimized code, in terms of the functions that were inlined there.
pub struct InlinedPosition {
    /// The instruction, in the innermost function.
    pub position: Position,
    /// Null in the outermost function.
    pub caller: *const InlinedPosition,
}

/// An instruction of a running function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    /// The function, with its feedback.
    pub context: Gc<Boxed<Context>>,
    /// The instruction.
    pub pc: Pc,
}

trace_fields!(Position { context });

impl Vm {
    /// Where each running JavaScript function is, innermost first.
    pub fn positions(&self) -> impl Iterator<Item = Position> + '_ {
        let mut frame = self.top_frame;
        let mut inlined: *const InlinedPosition = std::ptr::null();
        // SAFETY: every frame in the chain is running, and has recorded its place before calling out.
        std::iter::from_fn(move || unsafe {
            while inlined.is_null() {
                let current = std::ptr::NonNull::new(frame)?.as_ptr();
                frame = (*current).caller;
                if self.stack.holds(current) {
                    let context = (*current).context;
                    return Some(Position { context, pc: context.pc_of((*current).pc) });
                }
                inlined = (*current.cast::<OptimizedFrame>()).position;
            }
            let position = (*inlined).position;
            inlined = (*inlined).caller;
            Some(position)
        })
    }

    /// Makes each interpreter frame stop at its next back edge, to see that it [has aged](Frame::has_aged).
    pub(crate) fn age_frames(&mut self) {
        let mut frame = self.top_frame;
        while !frame.is_null() {
            // SAFETY: every frame in the chain is running, and both kinds start with their caller.
            unsafe {
                if self.stack.holds(frame) {
                    ((*frame).has_aged, (*frame).context.edit_untraced().fuel) = (true, 0);
                }
                frame = (*frame).caller;
            }
        }
    }

    /// The innermost running JavaScript function. There must be one.
    #[inline]
    pub fn running(&self) -> Position {
        self.positions().next().expect("a function is running")
    }

    /// Takes `count` words from the value stack. The caller gives them back by restoring its top.
    #[inline(always)]
    pub fn push_values(&mut self, count: usize) -> JsResult<*mut Value> {
        let start = self.stack.top;
        let end = start.wrapping_add(count);
        if end > self.stack.end {
            return Err(self.stack_overflow());
        }
        self.stack.top = end;
        Ok(start)
    }

    /// Pushes an entry frame for [`Hooks::resume`]. The context must have run; the caller fills in the registers.
    #[inline(always)]
    pub fn push_frame(&mut self, position: Position, new_target: Value, arguments: &[Value]) -> JsResult<*mut Frame> {
        let Position { context, pc } = position;
        let frame = self.push_values(Frame::WORDS + usize::from(context.register_count))?.cast::<Frame>();
        let header = Frame {
            caller: self.top_frame,
            pc: context.start.wrapping_add(pc.index()),
            context,
            new_target,
            arguments: arguments.as_ptr(),
            argument_count: arguments.len() as u32,
            is_entry: true,
            stops: 0,
            has_aged: false,
        };
        // SAFETY: the words were just taken.
        unsafe { frame.write(header) };
        self.top_frame = frame;
        Ok(frame)
    }

    /// Lets the slot's optimized code, if it has any, run the rest of the frame's function. The frame stays on the
    /// value stack, but leaves the chain. If it is the top frame again afterwards, the code has handed it back: it
    /// goes on at its `pc`, or has thrown there.
    ///
    /// # Safety
    /// `frame` must be the top frame, with its registers ready for the place that the slot stands for.
    #[inline(always)]
    pub unsafe fn replace_frame(&mut self, frame: *mut Frame, slot: EntrySlot) -> Option<JsResult> {
        /// The code takes its own frame before it first checks the depth.
        const STACK_NEEDED: usize = 64 << 10;
        // SAFETY: the caller's promise. The slot's code was compiled for this place, with an entry point's signature.
        unsafe {
            let site = (*frame).context.sites().get(slot);
            (!site.code.is_hole() && self.stack_room() >= STACK_NEEDED).then(|| {
                self.top_frame = (*frame).caller;
                Thrown::check(std::mem::transmute::<usize, EntryPoint>(site.address)(
                    self,
                    frame.cast(),
                    0,
                    Value::UNDEFINED,
                ))
            })
        }
    }

    /// The frame that the running code has [replaced](Self::replace_frame), for which nothing may have been pushed.
    pub fn replaced_frame(&self, context: &Context) -> *mut Frame {
        self.stack.top.wrapping_sub(Frame::WORDS + usize::from(context.register_count)).cast()
    }
}
