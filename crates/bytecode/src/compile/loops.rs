//! Loops. Each has one back edge, which `continue` reaches by jumping forwards.

use surmise_parser::ast::{DeclarationKind, Declarator, ExprId, ForEachKind, StmtId, StmtKind};
use surmise_parser::{ScopeId, Span};

use super::assembler::{Label, PROPERTY, TYPES};
use super::compiler::{Arg, Compiler};
use super::control::{Control, Iteration, Labels};
use super::statement::write_of;
use super::variable::Write;
use crate::{Constant, Dst, Instr, Reg, RuntimeOp, TypeName};

/// What a `for`-`in` or `for`-`of` gives each value to.
#[derive(Clone, Copy)]
pub(super) struct Head<'a> {
    pub(super) scope: Option<ScopeId>,
    pub(super) declares: Option<DeclarationKind>,
    pub(super) declarator: &'a Declarator,
}

impl Compiler<'_> {
    fn continuable(&mut self, labels: Labels, body: impl FnOnce(&mut Self)) {
        self.skippable(|c, target| c.under(Control::Continue { labels, target }, body));
    }

    fn end_loop(&mut self, header: Label, position: u32) {
        self.at(position);
        self.asm.end_loop(header);
    }

    pub(super) fn do_while(&mut self, body: StmtId, test: ExprId, labels: Labels) {
        let position = self.asm.position;
        self.reset_completion();
        self.skippable(|c, end| {
            let header = c.asm.begin_loop();
            c.continuable(labels, |c| c.statement(body));
            c.branch(test, false, end);
            c.end_loop(header, position);
        });
    }

    pub(super) fn for_loop(
        &mut self,
        scope: Option<ScopeId>,
        init: Option<StmtId>,
        test: Option<ExprId>,
        update: Option<ExprId>,
        body: StmtId,
        labels: Labels,
    ) {
        let position = self.asm.position;
        let init = init.map(|init| self.ast[init].kind);
        let is_let = matches!(init, Some(StmtKind::Declaration(it)) if it.kind == DeclarationKind::Let);
        // Closures must each see the variables of their own iteration.
        let renew = |c: &mut Self| {
            if let Some(scope) = scope.filter(|_| is_let)
                && let Some(env) = c.unit.environments[scope.index()].get()
            {
                c.emit(Instr::CloneEnv { dst: Dst(env), env, size: c.ast[scope].slot_count });
            }
        };
        let run = |c: &mut Self, end| {
            if let Some(StmtKind::Declaration(declaration)) = init {
                c.declaration(declaration);
            } else if let Some(StmtKind::Expr(expr)) = init {
                c.effect(expr);
            }
            renew(c);
            let header = c.asm.begin_loop();
            test.into_iter().for_each(|test| c.branch(test, false, end));
            c.continuable(labels, |c| c.statement(body));
            renew(c);
            update.into_iter().for_each(|update| c.effect(update));
            c.end_loop(header, position);
        };
        self.reset_completion();
        self.in_optional_scope(scope, |c| c.disposing(scope, |c| c.skippable(run)));
    }

    pub(super) fn for_each(&mut self, kind: ForEachKind, head: Head, subject: ExprId, body: StmtId, labels: Labels) {
        let position = self.asm.position;
        if let (Some(kind), Some(_)) = (head.declares, head.declarator.init) {
            self.with_temps(|c| c.declarator(kind, head.declarator));
        }
        self.reset_completion();
        let (state, cursor) = (self.temp(), self.temp());
        self.in_optional_scope(head.scope, |c| c.open_subject(kind, subject, state, cursor));
        let iteration = match kind {
            ForEachKind::In => None,
            ForEachKind::Of => Some(Iteration::Sync { iterator: state, cursor }),
            ForEachKind::AwaitOf => Some(Iteration::Async { iterator: state }),
        };
        self.skippable(|c, done| {
            let header = c.asm.begin_loop();
            let mut handler = None;
            c.in_optional_scope(head.scope, |c| {
                let write = head.declares.map_or(Write::Assign, write_of);
                let value = c.pattern_register(head.declarator.target, write).unwrap_or_else(|| c.temp());
                c.at(head.declarator.span.start);
                c.advance(kind, state, cursor, done, value);
                let run = |c: &mut Self| c.continuable(labels, |c| c.iteration(head, write, value, body));
                match iteration {
                    Some(iteration) => handler = Some(c.closing_on_exit(iteration, run)),
                    None => run(c),
                }
            });
            c.end_loop(header, position);
            if let Some((iteration, handler)) = iteration.zip(handler) {
                c.abort_iterator(iteration, handler);
            }
        });
    }

    fn open_subject(&mut self, kind: ForEachKind, subject: ExprId, state: Reg, cursor: Reg) {
        match kind {
            ForEachKind::In => {
                let src = self.operand(subject);
                self.emit(Instr::KeysOpen { keys: Dst(state), src });
            }
            ForEachKind::Of => {
                let source = self.operand(subject);
                self.at(self.ast[subject].span.start);
                self.either(
                    |c, array| {
                        c.emit(Instr::JumpPlainArray { when: true, src: source, to: array.into(), slot: TYPES });
                        c.call_for_iterator(source, c.ast[subject].span, state, cursor);
                    },
                    |c| {
                        c.copy(state, source);
                        c.load_int(cursor, 0);
                    },
                );
            }
            ForEachKind::AwaitOf => self.get_iterator(subject, true, state, cursor),
        }
    }

    /// What `IteratorOpen` does, in steps that have caches and can be inlined.
    fn call_for_iterator(&mut self, source: Reg, origin: Span, iterator: Reg, next: Reg) {
        self.skippable(|c, callable| {
            c.skippable(|c, missing| {
                c.jump_nullish(true, source, missing);
                let name = c.add_constant(Constant::Symbol("iterator"));
                c.emit(Instr::GetProperty { dst: Dst(next), object: source, name, slot: PROPERTY });
                c.emit(Instr::JumpTypeof { when: true, src: next, name: TypeName::Function, to: callable.into() });
            });
            c.runtime(RuntimeOp::NewNotIterableError, next, &[Arg::Reg(source)]);
            c.asm.blame(origin);
            c.emit(Instr::Throw { src: next });
        });
        self.call_method(next, source, None, iterator);
        self.skippable(|c, fine| {
            c.emit(Instr::JumpObject { when: true, src: iterator, to: fine.into() });
            c.throw_type_error(crate::NOT_AN_ITERATOR);
        });
        self.get_named(next, iterator, "next");
        // A number would be taken for a position in an array.
        self.skippable(|c, fine| {
            c.emit(Instr::JumpTypeof { when: false, src: next, name: TypeName::Number, to: fine.into() });
            c.load_undefined(next);
        });
    }

    fn advance(&mut self, kind: ForEachKind, state: Reg, cursor: Reg, done: Label, dst: Reg) {
        match kind {
            ForEachKind::In => self.emit(Instr::KeysNext { dst: Dst(dst), keys: state, done: done.into() }),
            // A `next` method in JavaScript gets a call of its own, so that it can be inlined.
            ForEachKind::Of => self.either(
                |c, built_in| {
                    c.emit(Instr::JumpScripted { when: false, src: cursor, to: built_in.into() });
                    c.call_next(state, cursor, false, done, dst);
                },
                |c| c.next_value(state, cursor, done, dst),
            ),
            ForEachKind::AwaitOf => self.call_next(state, cursor, true, done, dst),
        }
    }

    fn call_next(&mut self, iterator: Reg, next: Reg, is_async: bool, done: Label, dst: Reg) {
        self.with_temps(|c| {
            let (result, is_done) = (c.temp(), c.temp());
            c.call_iterator(next, iterator, None, is_async, result);
            c.get_named(is_done, result, "done");
            c.jump_truthy(true, is_done, done);
            c.get_named(dst, result, "value");
        });
    }

    fn iteration(&mut self, head: Head, write: Write, value: Reg, body: StmtId) {
        self.disposing(head.scope, |c| {
            head.declares.into_iter().for_each(|kind| c.add_resource(kind, value));
            c.bind_pattern(head.declarator.target, write, value, Span::default());
            c.statement(body);
        });
    }
}
