//! From a frame state to running interpreter frames.

use surmise_runtime::*;

use crate::{DeoptReason, Exit, FrameRecord, FrameState, Origin, Source};

impl Origin {
    /// # Safety
    /// The context must still be pinned.
    pub unsafe fn position(self) -> Position {
        // SAFETY: the caller's promise.
        Position { context: unsafe { Value::from_bits(self.context).assume() }, pc: self.pc }
    }
}

impl Exit {
    /// Records the failure at its instruction. Running it again usually widens its feedback as well; this covers
    /// the cases where it does not, so that no bet is lost for ever.
    ///
    /// # Safety
    /// The code's contexts must still be pinned.
    pub unsafe fn blame(&self) {
        // SAFETY: the caller's promise.
        let Position { context, pc } = unsafe { self.origin.position() };
        let failures = &mut context.edit_untraced().failures;
        let index = failures.iter().position(|failure| failure.0 == pc).unwrap_or_else(|| {
            failures.push((pc, Failures::default()));
            failures.len() - 1
        });
        let failure = &mut failures[index].1;
        failure.count = failure.count.saturating_add(1);
        failure.guessed_wrong |=
            !matches!(self.reason, DeoptReason::NeverRan | DeoptReason::WrongTarget | DeoptReason::WrongShape);
    }
}

struct Words {
    buffer: *const u64,
    objects: Vec<u64>,
}

impl Words {
    unsafe fn read(&self, source: Source) -> u64 {
        // SAFETY: the exit has stored every word that its state names.
        let word = |index: u32| unsafe { self.buffer.add(index as usize).read() };
        match source {
            Source::Constant(bits) => bits,
            Source::Word(index) => word(index),
            Source::Int(index) => Value::int(word(index) as i32).bits(),
            Source::Double(index) => Value::number(f64::from_bits(word(index))).bits(),
            Source::Boolean(index) => Value::bool(word(index) as u8 != 0).bits(),
            Source::Object(index) => self.objects[index as usize],
        }
    }

    /// Nothing collects until all the objects are complete.
    unsafe fn new(vm: &mut Vm, state: &FrameState, buffer: *const u64) -> Words {
        let cells: Vec<*mut u64> = state
            .objects
            .iter()
            .map(|object| vm.heap.allocate((1 + object.words.len()) * size_of::<u64>()).as_ptr().cast())
            .collect();
        let words = Words {
            buffer,
            objects: cells
                .iter()
                .zip(&state.objects)
                .map(|(&cell, object)| cell as u64 + u64::from(object.bias))
                .collect(),
        };
        for (cell, object) in cells.into_iter().zip(&state.objects) {
            // SAFETY: the cell was allocated for this many words.
            unsafe {
                cell.write(object.header);
                object
                    .words
                    .iter()
                    .enumerate()
                    .for_each(|(index, &source)| cell.add(1 + index).write(words.read(source)));
            }
        }
        words
    }

    unsafe fn push(&self, vm: &mut Vm, record: &FrameRecord) -> JsResult<*mut Frame> {
        // SAFETY: the record describes a frame of its function.
        unsafe {
            let arguments = record.arguments.map_or(&[][..], |[start, count]| {
                std::slice::from_raw_parts(self.read(start) as *const Value, self.read(count) as usize)
            });
            let frame =
                vm.push_frame(record.origin.position(), Value::from_bits(self.read(record.new_target)), arguments)?;
            self.fill(frame, record);
            Ok(frame)
        }
    }

    unsafe fn fill(&self, frame: *mut Frame, record: &FrameRecord) {
        for &(reg, source) in &record.registers {
            // SAFETY: the record describes the frame.
            unsafe { Frame::register(frame, reg).write(Value::from_bits(self.read(source))) };
        }
    }

    /// Runs the calls that the top frame is in the middle of. That is then ready to go on, or has thrown.
    unsafe fn finish_calls(&self, vm: &mut Vm, records: &[FrameRecord]) -> JsResult<()> {
        let (waiting, top) = (vm.top_frame, vm.stack.top);
        // SAFETY: each frame is on top when it is resumed, as the one above has been popped.
        unsafe {
            with_reserve(vm, |vm| records.iter().try_for_each(|record| self.push(vm, record).map(drop)))
                .inspect_err(|_| (vm.top_frame, vm.stack.top) = (waiting, top))?;
            let mut outcome = Ok(());
            for _ in records {
                outcome = (vm.hooks.resume)(vm, vm.top_frame, outcome.is_err()).map(|value| {
                    let caller = vm.top_frame;
                    (*(*caller).pc).result().inspect(|&dst| Frame::register(caller, dst).write(value));
                    (*caller).pc = (*caller).pc.add(1);
                });
            }
            outcome
        }
    }
}

fn with_reserve<T>(vm: &mut Vm, push: impl FnOnce(&mut Vm) -> T) -> T {
    let end = vm.stack.end;
    vm.stack.end = end.wrapping_add(ValueStack::RESERVE);
    let pushed = push(vm);
    vm.stack.end = end;
    pushed
}

impl FrameState {
    /// Runs the rest of the outermost function in the interpreter, and gives its result.
    ///
    /// # Safety
    /// The state must describe frames of pinned contexts, `buffer` must hold its words, and the top frame must be
    /// the outermost function's caller.
    pub unsafe fn resume(&self, vm: &mut Vm, buffer: *const u64) -> JsResult {
        // SAFETY: the caller's promise.
        unsafe {
            let words = Words::new(vm, self, buffer);
            let frame = with_reserve(vm, |vm| words.push(vm, &self.frames[0]))?;
            let throwing = words.finish_calls(vm, &self.frames[1..]).is_err();
            (vm.hooks.resume)(vm, frame, throwing)
        }
    }

    /// Hands back the frame that the code has replaced, once any inlined calls have ended. So a loop can leave its
    /// code and enter it again any number of times without going deeper.
    ///
    /// # Safety
    /// As for [`resume`](Self::resume). The code must have been entered by [`Vm::replace_frame`].
    pub unsafe fn restore(&self, vm: &mut Vm, buffer: *const u64) -> JsResult<()> {
        // SAFETY: the caller's promise.
        unsafe {
            let (words, Position { context, pc }) = (Words::new(vm, self, buffer), self.frames[0].origin.position());
            let frame = vm.replaced_frame(&context);
            debug_assert!((*frame).context == context && (*frame).caller == vm.top_frame);
            words.fill(frame, &self.frames[0]);
            ((*frame).pc, vm.top_frame) = (context.start.add(pc.index()), frame);
            words.finish_calls(vm, &self.frames[1..])
        }
    }
}
