//! Leaving code early, and what must run on the way out: `finally` blocks, iterators' `return`, and disposal.

use smallvec::SmallVec;
use surmise_parser::ast::{Catch, Try};
use surmise_parser::{Name, ScopeId, Span};

use super::assembler::{Label, TYPES};
use super::compiler::{Arg, Compiler};
use super::variable::Write;
use crate::{Dst, FunctionKind, Immediate, Instr, Reg, RuntimeOp};

pub(super) type Labels = SmallVec<[Name; 1]>;

/// Something that encloses the code being compiled, and that an exit must know of.
pub(super) enum Control {
    /// `takes_unlabeled` is false for a labeled statement that is no loop or switch.
    Break {
        labels: Labels,
        takes_unlabeled: bool,
        target: Label,
    },
    Continue {
        labels: Labels,
        target: Label,
    },
    Iterator {
        iteration: Iteration,
        outer_handler: Option<Label>,
    },
    /// An exit leaves its number in `token` and any result in `value`, and goes on when the finalizer has run.
    Finally {
        token: Reg,
        value: Reg,
        finalizer: Label,
        exits: Vec<Exit>,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Iteration {
    Sync {
        iterator: Reg,
        cursor: Reg,
    },
    /// The iterator is the hole once it is done.
    Destructuring {
        iterator: Reg,
        cursor: Reg,
    },
    Async {
        iterator: Reg,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    /// To a label that lies inside the first `depth` controls.
    Jump {
        depth: usize,
        target: Label,
    },
    Return,
}

// The tokens of a finalizer. Its exits are numbered after these.
const FELL_THROUGH: i32 = 0;
const THREW: i32 = 1;

impl Compiler<'_> {
    pub(super) fn under(&mut self, control: Control, body: impl FnOnce(&mut Self)) {
        self.controls.push(control);
        body(self);
        self.controls.pop();
    }

    /// Emits `body`, whose exceptions go to the label that this gives.
    pub(super) fn guarded(&mut self, body: impl FnOnce(&mut Self)) -> Label {
        let handler = self.asm.label();
        let outer = self.asm.handler.replace(handler);
        body(self);
        self.asm.handler = outer;
        handler
    }

    pub(super) fn begin_handler(&mut self, handler: Label, exception: Reg) {
        self.asm.bind(handler);
        self.emit(Instr::Catch { dst: Dst(exception), slot: TYPES });
    }

    pub(super) fn try_catch(&mut self, body: impl FnOnce(&mut Self), exception: Reg, recover: impl FnOnce(&mut Self)) {
        self.skippable(|c, end| {
            let handler = c.guarded(body);
            c.asm.jump(end);
            c.begin_handler(handler, exception);
            recover(c);
        });
    }

    pub(super) fn break_or_continue(&mut self, continues: bool, label: Option<Name>) {
        let matches = |labels: &Labels, takes_unlabeled| label.map_or(takes_unlabeled, |label| labels.contains(&label));
        let exit = self.controls.iter().enumerate().rev().find_map(|(depth, control)| {
            let target = match control {
                Control::Break { labels, takes_unlabeled, target } => {
                    (!continues && matches(labels, *takes_unlabeled)).then_some(target)
                }
                Control::Continue { labels, target } => (continues && matches(labels, true)).then_some(target),
                Control::Iterator { .. } | Control::Finally { .. } => None,
            };
            target.map(|&target| Exit::Jump { depth, target })
        });
        self.exit(exit.expect("the parser has checked the label"), None);
    }

    /// `value` is the result of a `Return`, unless that is `undefined`.
    pub(super) fn exit(&mut self, exit: Exit, value: Option<Reg>) {
        if self.must_stop() {
            return;
        }
        let (handler, top) = (self.asm.handler, self.top);
        self.unwind(exit, value);
        (self.asm.handler, self.top) = (handler, top);
    }

    fn unwind(&mut self, exit: Exit, result: Option<Reg>) {
        let depth = if let Exit::Jump { depth, .. } = exit { depth } else { 0 };
        for index in (depth..self.controls.len()).rev() {
            match self.controls[index] {
                Control::Break { .. } | Control::Continue { .. } => {}
                Control::Iterator { iteration, outer_handler } => {
                    self.asm.handler = outer_handler;
                    self.close_iterator(iteration);
                }
                Control::Finally { token, value, finalizer, ref mut exits } => {
                    let number = exits.iter().position(|&known| known == exit).unwrap_or_else(|| {
                        exits.push(exit);
                        exits.len() - 1
                    });
                    match result {
                        Some(result) => self.copy(value, result),
                        None if exit == Exit::Return => self.load_undefined(value),
                        None => {}
                    }
                    self.load_int(token, THREW + 1 + number as i32);
                    return self.asm.jump(finalizer);
                }
            }
        }
        match exit {
            Exit::Jump { target, .. } => self.asm.jump(target),
            Exit::Return => self.leave_function(result),
        }
    }

    fn leave_function(&mut self, result: Option<Reg>) {
        if self.kind == FunctionKind::DerivedConstructor {
            self.asm.handler = None;
            return self.return_from_derived_constructor(result);
        }
        let mut src = match result {
            Some(result) => result,
            None if self.kind == FunctionKind::BaseConstructor => Reg::THIS,
            None => self.undefined(),
        };
        if self.settles_promise {
            self.asm.handler = None;
            src = self.settle(RuntimeOp::AsyncResolve, src);
        }
        self.emit(Instr::Return { src });
    }

    /// Emits `body`, whose exits close the iterator. Its exceptions go to the label, which is for `abort_iterator`.
    pub(super) fn closing_on_exit(&mut self, iteration: Iteration, body: impl FnOnce(&mut Self)) -> Label {
        let control = Control::Iterator { iteration, outer_handler: self.asm.handler };
        self.guarded(|c| c.under(control, body))
    }

    pub(super) fn close_iterator(&mut self, iteration: Iteration) {
        self.end_iteration(iteration, RuntimeOp::IteratorClose);
    }

    fn end_iteration(&mut self, iteration: Iteration, op: RuntimeOp) {
        match iteration {
            Iteration::Sync { iterator, cursor } => self.perform(op, &[Arg::Reg(iterator), Arg::Reg(cursor)]),
            Iteration::Destructuring { iterator, cursor } => self.skippable(|c, done| {
                c.jump_is(true, iterator, Immediate::Hole, done);
                c.end_iteration(Iteration::Sync { iterator, cursor }, op);
            }),
            Iteration::Async { iterator } if op == RuntimeOp::IteratorClose => self.call_return(iterator, true),
            Iteration::Async { iterator } => self.with_temps(|c| {
                let ignored = c.temp();
                c.try_catch(|c| c.call_return(iterator, true), ignored, |_| {});
            }),
        }
    }

    pub(super) fn abort_iterator(&mut self, iteration: Iteration, handler: Label) {
        self.with_temps(|c| {
            let exception = c.temp();
            c.begin_handler(handler, exception);
            c.end_iteration(iteration, RuntimeOp::IteratorAbort);
            c.emit(Instr::Throw { src: exception });
        });
    }

    /// Emits `body`, and `finalize` for every way out of it. That is given the registers of the token and the value.
    fn finally(&mut self, body: impl FnOnce(&mut Self), finalize: impl FnOnce(&mut Self, Reg, Reg)) {
        self.skippable(|c, end| {
            let (token, value, finalizer) = (c.temp(), c.undefined(), c.asm.label());
            c.controls.push(Control::Finally { token, value, finalizer, exits: Vec::new() });
            let handler = c.guarded(body);
            let Some(Control::Finally { exits, .. }) = c.controls.pop() else { unreachable!("controls are balanced") };
            c.load_int(token, FELL_THROUGH);
            c.asm.jump(finalizer);
            c.begin_handler(handler, value);
            c.load_int(token, THREW);
            c.asm.bind(finalizer);
            finalize(c, token, value);
            c.jump_is_int(true, token, FELL_THROUGH, end);
            for (number, exit) in (THREW + 1..).zip(exits) {
                c.skippable(|c, other| {
                    c.jump_is_int(false, token, number, other);
                    c.exit(exit, (exit == Exit::Return).then_some(value));
                });
            }
            c.emit(Instr::Throw { src: value });
        });
    }

    /// Emits code whose exceptions lead to more of the program, which can look at variables.
    fn observed(&mut self, body: impl FnOnce(&mut Self)) {
        self.try_depth += 1;
        body(self);
        self.try_depth -= 1;
    }

    pub(super) fn try_statement(&mut self, statement: &Try) {
        let attempt = |c: &mut Self| match statement.handler {
            Some(catch) => c.skippable(|c, end| {
                let handler = c.guarded(|c| c.observed(|c| c.block(statement.block)));
                c.asm.jump(end);
                c.catch_clause(handler, catch);
            }),
            None => c.block(statement.block),
        };
        let Some(finalizer) = statement.finalizer else { return attempt(self) };
        self.finally(
            |c| c.observed(attempt),
            |c, _, _| {
                let saved = c.completion.map(|completion| (completion, c.temp()));
                saved.into_iter().for_each(|(completion, saved)| c.copy(saved, completion));
                c.reset_completion();
                c.block(finalizer);
                saved.into_iter().for_each(|(completion, saved)| c.copy(completion, saved));
            },
        );
    }

    fn catch_clause(&mut self, handler: Label, catch: Catch) {
        let exception = self.temp();
        self.begin_handler(handler, exception);
        self.reset_completion();
        self.in_scope(catch.scope, |c| {
            if let Some(parameter) = catch.parameter {
                c.bind_pattern(parameter, Write::Initialize, exception, Span::default());
            }
            c.block(catch.body);
        });
    }

    /// Emits `body`, and then disposes of what the `using` declarations of `scope` have gathered.
    pub(super) fn disposing(&mut self, scope: Option<ScopeId>, body: impl FnOnce(&mut Self)) {
        let scope = scope.map(|scope| &self.ast[scope]).filter(|scope| scope.has_using || scope.has_await_using);
        let Some(scope) = scope else { return body(self) };
        self.with_temps(|c| {
            let resources = c.temp();
            c.runtime(RuntimeOp::NewResources, resources, &[]);
            let outer = c.resources.replace(resources);
            c.finally(body, |c, token, value| {
                c.skippable(|c, no_error| {
                    c.jump_is_int(false, token, THREW, no_error);
                    c.perform(RuntimeOp::RecordDisposalError, &[Arg::Reg(resources), Arg::Reg(value)]);
                });
                if scope.has_await_using {
                    c.dispose_asynchronously(resources);
                } else {
                    c.perform(RuntimeOp::DisposeResources, &[Arg::Reg(resources)]);
                }
            });
            c.resources = outer;
        });
    }

    fn dispose_asynchronously(&mut self, resources: Reg) {
        self.skippable(|c, done| {
            let value = c.temp();
            let header = c.asm.begin_loop();
            c.runtime(RuntimeOp::DisposeResources, value, &[Arg::Reg(resources)]);
            c.jump_is(true, value, Immediate::Hole, done);
            let record =
                |c: &mut Self| c.perform(RuntimeOp::RecordDisposalError, &[Arg::Reg(resources), Arg::Reg(value)]);
            c.try_catch(|c| c.await_value(value, value), value, record);
            c.asm.end_loop(header);
        });
    }
}
