//! Statements other than loops and `try`.

use surmise_parser::ast::{Block, Case, Declaration, DeclarationKind, Declarator, ExprId, Pattern, StmtId, StmtKind};
use surmise_parser::{Name, RefId, ScopeId, Span};

use super::assembler::{Label, TYPES};
use super::closure::Naming;
use super::compiler::{Arg, Compiler};
use super::condition::Relation;
use super::control::{Control, Exit, Labels};
use super::variable::Write;
use crate::{FunctionKind, Instr, Reg, RuntimeOp};

/// Fewer cases than this are compared one by one.
const MIN_TABLE_CASES: usize = 4;
/// A jump table may have this many entries for each case.
const MAX_TABLE_SPREAD: usize = 8;

pub(super) fn write_of(kind: DeclarationKind) -> Write {
    if kind == DeclarationKind::Var { Write::Assign } else { Write::Initialize }
}

impl Compiler<'_> {
    pub(super) fn statements(&mut self, statements: &[StmtId]) {
        statements.iter().for_each(|&statement| self.statement(statement));
    }

    pub(super) fn block(&mut self, block: Block) {
        self.in_scope(block.scope, |c| c.disposing(Some(block.scope), |c| c.statements(&c.ast[block.body])));
    }

    /// For a statement whose value is `undefined` unless one inside it gives another.
    pub(super) fn reset_completion(&mut self) {
        if let Some(completion) = self.completion {
            self.load_undefined(completion);
        }
    }

    pub(super) fn statement(&mut self, mut statement: StmtId) {
        if self.must_stop() {
            return;
        }
        let mut labels = Labels::new();
        while let StmtKind::Labeled { label, body } = self.ast[statement].kind {
            labels.push(label);
            statement = body;
        }
        self.at(self.ast[statement].span.start);
        let takes_unlabeled = matches!(
            self.ast[statement].kind,
            StmtKind::While { .. }
                | StmtKind::DoWhile { .. }
                | StmtKind::For { .. }
                | StmtKind::ForEach { .. }
                | StmtKind::Switch { .. }
        );
        if labels.is_empty() && !takes_unlabeled {
            return self.with_temps(|c| c.unlabeled(statement, labels));
        }
        self.skippable(|c, target| {
            c.under(Control::Break { labels: labels.clone(), takes_unlabeled, target }, |c| {
                c.unlabeled(statement, labels)
            });
        });
    }

    fn unlabeled(&mut self, statement: StmtId, labels: Labels) {
        let ast = self.ast;
        let span = ast[statement].span;
        match ast[statement].kind {
            StmtKind::Empty | StmtKind::Debugger | StmtKind::Function { copy_to: None, .. } => {}
            StmtKind::Labeled { .. } => unreachable!("labels are taken off first"),
            StmtKind::Expr(expr) => match self.completion {
                Some(completion) => self.value(expr, completion),
                None => self.effect(expr),
            },
            StmtKind::Block(block) => self.block(block),
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            StmtKind::Function { binding, copy_to: Some(target) } => {
                let closure = self.binding_operand(binding, false);
                self.store_function_variable(target, closure);
            }
            StmtKind::Class { target, class } => {
                self.declare(target, |c, dst| c.class(class, Naming::Name(Name::DEFAULT), dst));
            }
            StmtKind::ExportDefault { target, value } => {
                self.declare(target, |c, dst| c.named_value(value, Naming::Name(Name::DEFAULT), dst));
            }
            StmtKind::If { .. } => self.if_statement(statement),
            StmtKind::While { test, body } => self.for_loop(None, None, Some(test), None, body, labels),
            StmtKind::DoWhile { body, test } => self.do_while(body, test, labels),
            StmtKind::For { scope, init, test, update, body } => self.for_loop(scope, init, test, update, body, labels),
            StmtKind::ForEach { kind, scope, declares, head, subject, body } => {
                self.for_each(
                    kind,
                    super::loops::Head { scope, declares, declarator: &ast[head] },
                    subject,
                    body,
                    labels,
                );
            }
            StmtKind::Switch { discriminant, scope, cases } => self.switch(discriminant, scope, &ast[cases], span),
            StmtKind::Break(label) => self.break_or_continue(false, label),
            StmtKind::Continue(label) => self.break_or_continue(true, label),
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Throw(value) => {
                let src = self.operand(value);
                self.at(span.start);
                self.emit(Instr::Throw { src });
            }
            StmtKind::Try(statement) => {
                self.reset_completion();
                self.try_statement(&ast[statement]);
            }
            StmtKind::With { object, scope, body } => self.with_statement(object, scope, body),
        }
    }

    fn return_statement(&mut self, value: Option<ExprId>) {
        let mut result = value.map(|value| self.operand(value));
        if let Some(value) = result.filter(|_| self.kind == FunctionKind::AsyncGenerator) {
            let settled = *result.insert(self.temp());
            self.await_value(value, settled);
        }
        self.exit(Exit::Return, result);
    }

    fn with_statement(&mut self, object: ExprId, scope: ScopeId, body: StmtId) {
        let reg = self.temp();
        self.runtime(RuntimeOp::ToObject, reg, &[Arg::Expr(object)]);
        self.reset_completion();
        self.in_scope(scope, |c| {
            c.ast[scope].object.into_iter().for_each(|binding| c.store_binding(binding, reg));
            c.statement(body);
        });
    }

    fn declare(&mut self, target: RefId, make: impl FnOnce(&mut Self, Reg)) {
        let reg = self.temp();
        make(self, reg);
        self.store_name(target, None, Write::Initialize, reg);
    }

    pub(super) fn declaration(&mut self, declaration: Declaration) {
        for declarator in &self.ast[declaration.declarators] {
            self.with_temps(|c| c.declarator(declaration.kind, declarator));
        }
    }

    pub(super) fn declarator(&mut self, kind: DeclarationKind, declarator: &Declarator) {
        let write = write_of(kind);
        match (declarator.target, declarator.init) {
            (Pattern::Identifier(reference), Some(init)) => {
                let naming = Naming::Name(self.ast[reference].name);
                let place = self.variable_place(reference, write);
                if matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing) {
                    let value = self.temp();
                    self.named_value(init, naming, value);
                    self.add_resource(kind, value);
                    self.store_place(place, value);
                } else {
                    self.assign_to(place, init, naming, None);
                }
            }
            (pattern, Some(init)) => {
                let source = self.operand_before(init, declarator.span);
                self.bind_pattern(pattern, write, source, self.ast[init].span);
            }
            (_, None) if kind == DeclarationKind::Var => {}
            (pattern, None) => {
                let reg = self.pattern_register(pattern, write).unwrap_or_else(|| self.temp());
                self.load_undefined(reg);
                self.bind_pattern(pattern, write, reg, declarator.span);
            }
        }
    }

    /// Does nothing unless the declaration is a `using`.
    pub(super) fn add_resource(&mut self, kind: DeclarationKind, value: Reg) {
        if let (DeclarationKind::Using | DeclarationKind::AwaitUsing, Some(resources)) = (kind, self.resources) {
            let is_async = Arg::Flag(kind == DeclarationKind::AwaitUsing);
            self.perform(RuntimeOp::AddResource, &[Arg::Reg(resources), Arg::Reg(value), is_async]);
        }
    }

    fn if_statement(&mut self, statement: StmtId) {
        self.reset_completion();
        self.skippable(|c, end| {
            let mut next = Some(statement);
            while let Some(statement) = next {
                let StmtKind::If { test, consequent, alternate } = c.ast[statement].kind else {
                    return c.statement(statement);
                };
                c.skippable(|c, otherwise| {
                    c.branch(test, false, otherwise);
                    c.statement(consequent);
                    if alternate.is_some() {
                        c.asm.jump(end);
                    }
                });
                next = alternate;
            }
        });
    }

    fn switch(&mut self, discriminant: ExprId, scope: ScopeId, cases: &[Case], span: Span) {
        self.reset_completion();
        let all_literal = cases.iter().filter_map(|case| case.test).all(|test| self.literal(test).is_some());
        let value = self.operand_before(discriminant, if all_literal { Span::default() } else { span });
        self.in_scope(scope, |c| {
            c.disposing(Some(scope), |c| {
                c.skippable(|c, end| {
                    let labels: Vec<Label> = cases.iter().map(|_| c.asm.label()).collect();
                    let default = cases.iter().position(|case| case.test.is_none()).map_or(end, |index| labels[index]);
                    let tests: Vec<_> =
                        cases.iter().zip(&labels).filter_map(|(case, &to)| Some((case.test?, to))).collect();
                    if c.jump_through_table(value, &tests, default).is_none() {
                        tests
                            .iter()
                            .for_each(|&(test, to)| c.jump_related(true, value, Relation::StrictEqual, test, to));
                    }
                    c.asm.jump(default);
                    for (case, &label) in cases.iter().zip(&labels) {
                        c.asm.bind(label);
                        c.statements(&c.ast[case.body]);
                    }
                });
            });
        });
    }

    /// Emits nothing, and gives `None`, unless the cases are integers that lie close together.
    fn jump_through_table(&mut self, src: Reg, tests: &[(ExprId, Label)], default: Label) -> Option<()> {
        let values: Vec<i32> = tests.iter().map(|&(test, _)| self.int_literal(test)).collect::<Option<_>>()?;
        let first = *values.iter().min()?;
        let size = values.iter().max()?.abs_diff(first) as usize + 1;
        (values.len() >= MIN_TABLE_CASES && size <= values.len() * MAX_TABLE_SPREAD).then(|| {
            let mut targets = vec![default; size];
            for (value, &(_, to)) in values.iter().zip(tests).rev() {
                targets[value.abs_diff(first) as usize] = to;
            }
            let table = self.asm.switch_table(first, &targets);
            self.emit(Instr::Switch { src, table, slot: TYPES });
        })
    }
}
