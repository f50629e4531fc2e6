//! Statements, other than loops and declarations.

use super::literal::OCTAL_ESCAPE_IN_STRICT_CODE;
use super::{In, Parsed, Parser};
use crate::arena::{Id, List};
use crate::ast::{Block, Case, Catch, DeclarationKind, ExprId, ExprKind, StmtId, StmtKind, Try};
use crate::lexer::Kind;
use crate::names::Name;
use crate::scope::{BindingKind, ScopeKind};
use crate::source::Span;

/// Where a statement stands, which decides the declarations that it may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    InList,
    /// After a label in a list, where sloppy code may declare a plain function.
    Labeled,
    /// The body of another statement.
    Nested,
}

pub(super) struct Label {
    name: Name,
    start: u32,
    body_start: u32,
    is_loop: bool,
}

impl Parser<'_> {
    /// The statements of a script or a function up to `end`, whose directives may make the context strict.
    pub(super) fn body_statements(&mut self, end: Kind, simple_parameters: bool) -> Parsed<List<StmtId>> {
        let from = self.scratch.len::<StmtId>();
        let mut octal = None;
        while self.at(Kind::String) {
            let span = self.lexer.token.span();
            octal = octal.or(self.lexer.token.legacy_octal.then_some(span));
            let statement = self.statement(Position::InList)?;
            self.scratch.add(statement);
            if !matches!(self.arena[statement].kind, StmtKind::Expr(value) if self.arena[value].span == span) {
                break;
            }
            if matches!(self.lexer.slice(span), b"'use strict'" | b"\"use strict\"") {
                if !simple_parameters {
                    return self
                        .fail(span, "Illegal 'use strict' directive in function with non-simple parameter list");
                }
                octal.map_or(Ok(()), |octal| self.fail(octal, OCTAL_ESCAPE_IN_STRICT_CODE))?;
                self.context.strict = true;
            }
        }
        self.statements(from, end)
    }

    #[inline]
    fn statements(&mut self, from: usize, end: Kind) -> Parsed<List<StmtId>> {
        while !self.at(end) {
            let statement = self.statement(Position::InList)?;
            self.scratch.add(statement);
        }
        Ok(self.list(from))
    }

    pub(super) fn block(&mut self, kind: ScopeKind) -> Parsed<Block> {
        let scope = self.open_scope(kind);
        self.expect(Kind::LeftBrace)?;
        let body = self.statements(self.scratch.len::<StmtId>(), Kind::RightBrace)?;
        self.advance();
        self.close_scope();
        Ok(Block { scope, body })
    }

    pub(super) fn statement(&mut self, position: Position) -> Parsed<StmtId> {
        self.check_stack()?;
        let start = self.start();
        let kind = match (self.kind(), self.word()) {
            (Kind::LeftBrace, _) => StmtKind::Block(self.block(ScopeKind::Block)?),
            (Kind::Semicolon, _) => {
                self.advance();
                StmtKind::Empty
            }
            (_, Name::VAR) => return self.declaration_statement(DeclarationKind::Var),
            (_, Name::CONST | Name::LET | Name::USING | Name::AWAIT) => {
                match self.lexical_declaration_kind(position)? {
                    Some(kind) => return self.declaration_statement(kind),
                    None => return self.expression_or_labeled_statement(position),
                }
            }
            (_, Name::FUNCTION) => return self.function_statement(position),
            (_, Name::ASYNC) if self.at_async_function() => return self.function_statement(position),
            (_, Name::CLASS) if position == Position::InList => return self.class_declaration(),
            (_, Name::CLASS) => return Err(self.unexpected()),
            (_, Name::IF) => return self.if_statement(),
            (_, Name::FOR | Name::WHILE | Name::DO) => return self.loop_statement(),
            (_, Name::SWITCH) => return self.switch_statement(),
            (_, Name::TRY) => return self.try_statement(),
            (_, Name::WITH) => return self.with_statement(),
            (_, Name::BREAK | Name::CONTINUE) => return self.jump_statement(),
            (_, Name::RETURN) => {
                if !self.context.can_return {
                    return self.fail_here("Illegal return statement");
                }
                self.advance();
                let value = if self.at_statement_end() { None } else { Some(self.expression(In::Allowed)?) };
                self.semicolon()?;
                StmtKind::Return(value)
            }
            (_, Name::THROW) => {
                self.advance();
                if self.on_new_line() {
                    return self.fail(self.span_from(start), "Illegal newline after throw");
                }
                let value = self.expression(In::Allowed)?;
                self.semicolon()?;
                StmtKind::Throw(value)
            }
            (_, Name::DEBUGGER) => {
                self.advance();
                self.semicolon()?;
                StmtKind::Debugger
            }
            (_, _) => return self.expression_or_labeled_statement(position),
        };
        Ok(self.stmt(start, kind))
    }

    fn expression_or_labeled_statement(&mut self, position: Position) -> Parsed<StmtId> {
        let start = self.start();
        let expression = self.expression(In::Allowed)?;
        if self.at(Kind::Colon)
            && let (ExprKind::Identifier(label), false) =
                (self.arena[expression].kind, self.arena[expression].parenthesized)
        {
            let label = self.retract_reference(label);
            return self.labeled_statement(label, start, position);
        }
        self.semicolon()?;
        Ok(self.stmt(start, StmtKind::Expr(expression)))
    }

    fn find_label(&self, name: Name) -> Option<&Label> {
        self.labels[self.context.first_label..].iter().find(|label| label.name == name)
    }

    #[inline(never)]
    fn labeled_statement(&mut self, label: Name, start: u32, position: Position) -> Parsed<StmtId> {
        if self.find_label(label).is_some() {
            return Err(self.error_naming(self.span_from(start), "Label '%' has already been declared", label));
        }
        self.advance();
        self.labels.push(Label { name: label, start, body_start: self.start(), is_loop: false });
        let body = self.statement(if position == Position::Nested { position } else { Position::Labeled })?;
        self.labels.pop();
        Ok(self.stmt(start, StmtKind::Labeled { label, body }))
    }

    /// Lets `continue` name the labels right before the loop at `start`.
    pub(super) fn label_loop(&mut self, mut start: u32) {
        for label in self.labels.iter_mut().rev() {
            if label.body_start != start {
                break;
            }
            label.is_loop = true;
            start = label.start;
        }
    }

    #[inline(never)]
    fn jump_statement(&mut self) -> Parsed<StmtId> {
        let (start, is_break) = (self.start(), self.word() == Name::BREAK);
        self.advance();
        let label = if self.at_statement_end() { None } else { Some(self.identifier()?) };
        let fault = match label.map(|name| self.find_label(name)) {
            Some(None) => Some("Undefined label '%'"),
            Some(Some(target)) => (!is_break && !target.is_loop)
                .then_some("Illegal continue statement: '%' does not denote an iteration statement"),
            None if is_break => (!self.context.can_break).then_some("Illegal break statement"),
            None => (!self.context.in_loop).then_some("Illegal continue statement: no surrounding iteration statement"),
        };
        if let Some(message) = fault {
            return Err(self.error_naming(self.span_from(start), message, label.unwrap_or(Name::EMPTY)));
        }
        self.semicolon()?;
        Ok(self.stmt(start, if is_break { StmtKind::Break(label) } else { StmtKind::Continue(label) }))
    }

    /// Consumes a keyword and the parenthesized expression after it.
    pub(super) fn condition(&mut self, keyword: Name) -> Parsed<ExprId> {
        self.expect_word(keyword)?;
        self.expect(Kind::LeftParen)?;
        let test = self.expression(In::Allowed)?;
        self.expect(Kind::RightParen)?;
        Ok(test)
    }

    /// A whole `else if` ladder, in a loop, since generated code has thousands of rungs.
    #[inline(never)]
    fn if_statement(&mut self) -> Parsed<StmtId> {
        let from = self.scratch.len::<StmtId>();
        let mut rest = loop {
            let start = self.start();
            let test = self.condition(Name::IF)?;
            let consequent = self.if_branch()?;
            let rung = self.stmt(start, StmtKind::If { test, consequent, alternate: None });
            self.scratch.add(rung);
            if !self.eat_word(Name::ELSE) {
                break None;
            }
            if self.word() != Name::IF {
                break Some(self.if_branch()?);
            }
        };
        let first = self.scratch[Id::<StmtId>::new(from)];
        for index in (from..self.scratch.len::<StmtId>()).rev() {
            let rung = self.scratch[Id::<StmtId>::new(index)];
            self.arena[rung].span.end = self.previous_end;
            if let StmtKind::If { alternate, .. } = &mut self.arena[rung].kind {
                *alternate = rest.replace(rung);
            }
        }
        self.scratch.shorten::<StmtId>(from);
        Ok(first)
    }

    /// In sloppy code a branch may be a function declaration, which acts as if it were in a block.
    fn if_branch(&mut self) -> Parsed<StmtId> {
        if self.word() != Name::FUNCTION {
            return self.statement(Position::Nested);
        }
        let (start, from) = (self.start(), self.scratch.len::<StmtId>());
        let scope = self.open_scope(ScopeKind::Block);
        let function = self.function_statement(Position::Labeled)?;
        self.close_scope();
        self.scratch.add(function);
        let body = self.list(from);
        Ok(self.stmt(start, StmtKind::Block(Block { scope, body })))
    }

    #[inline(never)]
    fn switch_statement(&mut self) -> Parsed<StmtId> {
        let (start, from) = (self.start(), self.scratch.len::<Case>());
        let discriminant = self.condition(Name::SWITCH)?;
        let scope = self.open_scope(ScopeKind::Switch);
        let could_break = std::mem::replace(&mut self.context.can_break, true);
        let mut has_default = false;
        self.expect(Kind::LeftBrace)?;
        while !self.eat(Kind::RightBrace) {
            if self.word() == Name::DEFAULT && std::mem::replace(&mut has_default, true) {
                return self.fail_here("More than one default clause in switch statement");
            }
            let mut test = None;
            if !self.eat_word(Name::DEFAULT) {
                self.expect_word(Name::CASE)?;
                test = Some(self.expression(In::Allowed)?);
            }
            self.expect(Kind::Colon)?;
            let body_from = self.scratch.len::<StmtId>();
            while !self.at(Kind::RightBrace) && !matches!(self.word(), Name::CASE | Name::DEFAULT) {
                let statement = self.statement(Position::InList)?;
                self.scratch.add(statement);
            }
            let body = self.list(body_from);
            self.scratch.add(Case { test, body });
        }
        self.context.can_break = could_break;
        self.close_scope();
        let cases = self.list(from);
        Ok(self.stmt(start, StmtKind::Switch { discriminant, scope, cases }))
    }

    #[inline(never)]
    fn try_statement(&mut self) -> Parsed<StmtId> {
        let start = self.start();
        self.advance();
        let block = self.block(ScopeKind::Block)?;
        let handler = if self.eat_word(Name::CATCH) { Some(self.catch_clause()?) } else { None };
        let finalizer = if self.eat_word(Name::FINALLY) { Some(self.block(ScopeKind::Block)?) } else { None };
        if handler.is_none() && finalizer.is_none() {
            return self.fail(Span::at(self.start()), "Missing catch or finally after try");
        }
        let parts = self.arena.add(Try { block, handler, finalizer });
        Ok(self.stmt(start, StmtKind::Try(parts)))
    }

    fn catch_clause(&mut self) -> Parsed<Catch> {
        let scope = self.open_scope(ScopeKind::Catch);
        let mut parameter = None;
        if self.eat(Kind::LeftParen) {
            let simple = self.at(Kind::Identifier);
            let pattern = self.binding_target(BindingKind::CatchParameter { simple })?;
            self.initialize(pattern, if simple { 0 } else { self.previous_end })?;
            self.expect(Kind::RightParen)?;
            parameter = Some(pattern);
        }
        let body = self.block(ScopeKind::Block)?;
        self.close_scope();
        Ok(Catch { scope, parameter, body })
    }

    #[inline(never)]
    fn with_statement(&mut self) -> Parsed<StmtId> {
        if self.context.strict {
            return self.fail_here("Strict mode code may not include a with statement");
        }
        let start = self.start();
        let object = self.condition(Name::WITH)?;
        let scope = self.open_scope(ScopeKind::With);
        self.arena[scope].object = Some(self.declare_hidden(Name::WITH, BindingKind::WithObject));
        let body = self.statement(Position::Nested)?;
        self.close_scope();
        Ok(self.stmt(start, StmtKind::With { object, scope, body }))
    }
}
