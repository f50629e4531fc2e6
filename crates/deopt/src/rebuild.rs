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
            for &(reg, source) in &record.registers {
                Frame::register(frame, reg).write(Value::from_bits(self.read(source)));
            }
            Ok(frame)
        }
    }
}

impl FrameState {
    /// Runs the rest of the outermost function in the interpreter, and gives its result.
    ///
    /// # Safety
    /// The state must describe frames of pinned contexts, `buffer` must hold its words, and the top frame must be
    /// the outermost function's caller.
    pub unsafe fn resume(&self, vm: &mut Vm, buffer: *const u64) -> JsResult {
        let (caller, top, end) = (vm.top_frame, vm.stack.top, vm.stack.end);
        // SAFETY: the caller's promise. Each frame is on top when it is resumed, as the one above has been popped.
        unsafe {
            let words = Words::new(vm, self, buffer);
            vm.stack.end = end.add(ValueStack::RESERVE);
            let frames: JsResult<Vec<*mut Frame>> = self.frames.iter().map(|record| words.push(vm, record)).collect();
            vm.stack.end = end;
            let mut frames = frames.inspect_err(|_| (vm.top_frame, vm.stack.top) = (caller, top))?;
            let innermost = frames.pop().expect("a state has a frame");
            let mut result = (vm.hooks.resume)(vm, innermost, false);
            for frame in frames.into_iter().rev() {
                if let Ok(value) = result {
                    (*(*frame).pc).result().inspect(|&dst| Frame::register(frame, dst).write(value));
                    (*frame).pc = (*frame).pc.add(1);
                }
                result = (vm.hooks.resume)(vm, frame, result.is_err());
            }
            result
        }
    }
}
