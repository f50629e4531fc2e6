//! `yield` and `await`. [`RuntimeOp`]'s module describes the protocol.

use surmise_parser::ast::ExprId;

use super::assembler::ENTRY;
use super::compiler::{Arg, Compiler};
use super::control::Exit;
use crate::{Dst, FunctionKind, Instr, Reg, ResumeMode, RuntimeOp};

impl Compiler<'_> {
    fn coroutine(&self) -> Reg {
        self.coroutine.expect("the parser allows `yield` and `await` only in coroutines")
    }

    fn suspend(&mut self, result: Reg, value: Reg, mode: Reg) {
        let coroutine = self.coroutine();
        self.emit(Instr::Suspend { coroutine, result });
        self.emit(Instr::Resume { value: Dst(value), mode: Dst(mode), coroutine, slot: ENTRY });
    }

    /// Creates a coroutine that waits to be started, and returns it.
    pub(super) fn suspend_at_start(&mut self, op: RuntimeOp, args: &[Arg]) {
        let coroutine = self.coroutine();
        self.runtime(op, coroutine, args);
        let (value, mode) = self.with_temps(|c| (c.temp(), c.temp()));
        self.suspend(coroutine, value, mode);
    }

    /// Emits `body`, whose result or exception settles the coroutine's promise.
    pub(super) fn settling_promise(&mut self, body: impl FnOnce(&mut Self)) {
        self.settles_promise = true;
        let handler = self.guarded(body);
        let exception = self.temp();
        self.begin_handler(handler, exception);
        let src = self.settle(RuntimeOp::AsyncReject, exception);
        self.emit(Instr::Return { src });
    }

    pub(super) fn settle(&mut self, op: RuntimeOp, value: Reg) -> Reg {
        let promise = self.temp();
        self.runtime(op, promise, &[Arg::Reg(self.coroutine()), Arg::Reg(value)]);
        promise
    }

    pub(super) fn await_value(&mut self, value: Reg, dst: Reg) {
        self.skippable(|c, fulfilled| {
            let scratch = c.temp();
            c.runtime(RuntimeOp::Await, scratch, &[Arg::Reg(c.coroutine()), Arg::Reg(value)]);
            c.suspend(scratch, dst, scratch);
            c.jump_is_int(true, scratch, ResumeMode::Next as i32, fulfilled);
            c.emit(Instr::Throw { src: dst });
        });
    }

    fn await_if_async(&mut self, value: Reg) {
        if self.kind == FunctionKind::AsyncGenerator {
            self.await_value(value, value);
        }
    }

    pub(super) fn yield_value(&mut self, argument: Option<ExprId>, dst: Reg) {
        let position = self.asm.position;
        let mut value = match argument {
            Some(argument) => self.operand(argument),
            None => self.undefined(),
        };
        self.at(position);
        if self.kind == FunctionKind::AsyncGenerator {
            self.await_value(value, dst);
            value = dst;
        }
        let mode = self.temp();
        self.suspend(value, dst, mode);
        self.skippable(|c, next| {
            c.jump_is_int(true, mode, ResumeMode::Next as i32, next);
            c.skippable(|c, returns| {
                c.jump_is_int(true, mode, ResumeMode::Return as i32, returns);
                c.emit(Instr::Throw { src: dst });
            });
            c.await_if_async(dst);
            c.exit(Exit::Return, Some(dst));
        });
    }

    pub(super) fn get_iterator(&mut self, iterable: ExprId, is_async: bool, iterator: Reg, next: Reg) {
        self.value(iterable, iterator);
        let op = if is_async { RuntimeOp::GetAsyncIterator } else { RuntimeOp::GetIterator };
        self.runtime(op, iterator, &[Arg::Reg(iterator)]);
        self.asm.blame(self.ast[iterable].span);
        self.get_named(next, iterator, "next");
    }

    /// Calls one of an iterator's methods, and checks its result.
    pub(super) fn call_iterator(
        &mut self,
        method: Reg,
        iterator: Reg,
        argument: Option<Reg>,
        is_async: bool,
        dst: Reg,
    ) {
        self.call_method(method, iterator, argument, dst);
        if is_async {
            self.await_value(dst, dst);
        }
        self.skippable(|c, fine| {
            c.emit(Instr::JumpObject { when: true, src: dst, to: fine.into() });
            c.throw_type_error("Iterator result is not an object");
        });
    }

    pub(super) fn call_return(&mut self, iterator: Reg, is_async: bool) {
        self.skippable(|c, end| {
            let method = c.temp();
            c.get_named(method, iterator, "return");
            c.jump_nullish(true, method, end);
            c.call_iterator(method, iterator, None, is_async, method);
        });
    }

    pub(super) fn yield_from(&mut self, iterable: ExprId, received: Reg) {
        let is_async = self.kind == FunctionKind::AsyncGenerator;
        let (iterator, next) = (self.temp(), self.temp());
        self.get_iterator(iterable, is_async, iterator, next);
        let (mode, result) = (self.temp(), self.temp());
        self.load_undefined(received);
        self.load_int(mode, ResumeMode::Next as i32);
        self.skippable(|c, finished| {
            let header = c.asm.begin_loop();
            c.choose_method(iterator, next, mode, received, result);
            c.call_iterator(result, iterator, Some(received), is_async, result);
            c.get_named(received, result, "done");
            c.jump_truthy(true, received, finished);
            if is_async {
                c.get_named(result, result, "value");
                c.suspend(result, received, mode);
                c.skippable(|c, end| {
                    c.jump_is_int(false, mode, ResumeMode::Return as i32, end);
                    c.try_catch(
                        |c| c.await_if_async(received),
                        received,
                        |c| c.load_int(mode, ResumeMode::Throw as i32),
                    );
                });
            } else {
                c.perform(RuntimeOp::YieldResultAsIs, &[Arg::Reg(c.coroutine())]);
                c.suspend(result, received, mode);
            }
            c.asm.end_loop(header);
        });
        self.get_named(received, result, "value");
        self.skippable(|c, end| {
            c.jump_is_int(false, mode, ResumeMode::Return as i32, end);
            c.exit(Exit::Return, Some(received));
        });
    }

    /// Finds the method of a delegate that `mode` calls for, or else does without it and leaves the loop.
    fn choose_method(&mut self, iterator: Reg, next: Reg, mode: Reg, received: Reg, method: Reg) {
        self.skippable(|c, chosen| {
            c.copy(method, next);
            c.jump_is_int(true, mode, ResumeMode::Next as i32, chosen);
            c.skippable(|c, returns| {
                c.jump_is_int(true, mode, ResumeMode::Return as i32, returns);
                c.get_named(method, iterator, "throw");
                c.jump_nullish(false, method, chosen);
                c.call_return(iterator, c.kind == FunctionKind::AsyncGenerator);
                c.throw_type_error("The iterator does not provide a 'throw' method");
            });
            c.get_named(method, iterator, "return");
            c.jump_nullish(false, method, chosen);
            c.await_if_async(received);
            c.exit(Exit::Return, Some(received));
        });
    }
}
