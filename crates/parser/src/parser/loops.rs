//! `while`, `do` and the forms of `for`.

use super::statement::Position;
use super::{Await, In, Parsed, Parser};
use crate::arena::Id;
use crate::ast::{DeclarationKind, Declarator, ExprId, ForEachKind, Pattern, StmtId, StmtKind};
use crate::lexer::Kind;
use crate::names::Name;
use crate::scope::{Access, Reference, ScopeId, ScopeKind};

/// What comes after `for (`.
enum Head {
    Counted(Option<StmtId>),
    Each(Declarator),
}

impl Parser<'_> {
    #[inline(never)]
    pub(super) fn loop_statement(&mut self) -> Parsed<StmtId> {
        let start = self.start();
        self.label_loop(start);
        let outer = (self.context.can_break, self.context.in_loop);
        self.context.can_break = true;
        let kind = if self.eat_word(Name::FOR) {
            self.for_loop()?
        } else if self.eat_word(Name::DO) {
            self.context.in_loop = true;
            let body = self.statement(Position::Nested)?;
            let test = self.condition(Name::WHILE)?;
            self.eat(Kind::Semicolon);
            StmtKind::DoWhile { body, test }
        } else {
            self.context.in_loop = true;
            StmtKind::While { test: self.condition(Name::WHILE)?, body: self.statement(Position::Nested)? }
        };
        (self.context.can_break, self.context.in_loop) = outer;
        Ok(self.stmt(start, kind))
    }

    fn for_loop(&mut self) -> Parsed<StmtKind> {
        let is_await = self.word() == Name::AWAIT && self.context.awaits == Await::Operator;
        if is_await {
            self.consume_await();
        }
        self.expect(Kind::LeftParen)?;
        let declares = self.loop_declaration_kind()?;
        let scope = declares.filter(|&kind| kind != DeclarationKind::Var).map(|_| self.open_scope(ScopeKind::Block));
        let first_reference = self.arena.len::<Reference>();
        let head = match declares {
            Some(kind) => self.declaration_head(kind)?,
            None if self.at(Kind::Semicolon) => Head::Counted(None),
            None => self.expression_head(is_await)?,
        };
        if is_await && self.word() != Name::OF {
            return Err(self.unexpected());
        }
        let kind = match head {
            Head::Counted(init) => self.counted_loop(scope, init)?,
            Head::Each(head) => {
                // Only now is it known that the head runs on every iteration.
                for reference in (first_reference..self.arena.len::<Reference>()).map(Id::<Reference>::new) {
                    if self.arena[reference].access == Access::WriteOnce {
                        self.arena[reference].access = Access::WriteRepeatedly;
                    }
                }
                self.each_loop(scope, declares, head, is_await)?
            }
        };
        if scope.is_some() {
            self.close_scope();
        }
        Ok(kind)
    }

    fn loop_declaration_kind(&mut self) -> Parsed<Option<DeclarationKind>> {
        if self.word() == Name::VAR {
            return Ok(Some(DeclarationKind::Var));
        }
        let iterates_into_using = self.word() == Name::USING
            && self.lexer.peek(1).word == Name::OF
            && self.lexer.peek(2).kind != Kind::Equals;
        if iterates_into_using { Ok(None) } else { self.lexical_declaration_kind(Position::InList) }
    }

    fn at_in_or_of(&self) -> bool {
        matches!(self.word(), Name::IN | Name::OF)
    }

    fn declaration_head(&mut self, kind: DeclarationKind) -> Parsed<Head> {
        let start = self.start();
        self.declaration_keyword(kind)?;
        let first = self.declarator(kind, In::Forbidden)?;
        if !self.at_in_or_of() {
            let declaration = self.declarators(kind, first, In::Forbidden)?;
            return Ok(Head::Counted(Some(self.stmt(start, StmtKind::Declaration(declaration)))));
        }
        let is_in = self.word() == Name::IN;
        if is_in && matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing) {
            return self.fail(self.span_from(start), "Invalid 'using' in for-in loop");
        }
        let is_plain_var = kind == DeclarationKind::Var && matches!(first.target, Pattern::Identifier(_));
        if first.init.is_some() && !(is_in && is_plain_var && !self.context.strict) {
            let message = "for-% loop variable declaration may not have an initializer.";
            return Err(self.error_naming(first.span, message, self.word()));
        }
        Ok(Head::Each(first))
    }

    fn expression_head(&mut self, is_await: bool) -> Parsed<Head> {
        let first = self.lexer.token;
        let outer_error = self.cover_error.take();
        let mut expression = self.assignment_or_pattern(In::Forbidden)?;
        let is_pattern = self.at_in_or_of() && self.is_literal_pattern(expression);
        if !is_pattern {
            self.report_cover_error()?;
        }
        self.cover_error = outer_error;
        if !self.at_in_or_of() {
            if self.at(Kind::Comma) {
                expression = self.sequence(first.start, expression, In::Forbidden)?;
            }
            return Ok(Head::Counted(Some(self.stmt(first.start, StmtKind::Expr(expression)))));
        }
        let span = self.span_from(first.start);
        let is_bare_async = first.word == Name::ASYNC && span == first.span() && !is_await;
        if self.word() == Name::OF && (first.word == Name::LET || is_bare_async) {
            return Err(self.error_naming(span, "The left-hand side of a for-of loop may not be '%'.", first.word));
        }
        let target = if is_pattern {
            self.expression_to_pattern(expression)?
        } else {
            self.simple_target(expression, true, "Invalid left-hand side in for-loop")?
        };
        Ok(Head::Each(Declarator { target, init: None, span }))
    }

    fn optional_expression(&mut self, end: Kind) -> Parsed<Option<ExprId>> {
        let expression = if self.at(end) { None } else { Some(self.expression(In::Allowed)?) };
        self.expect(end)?;
        Ok(expression)
    }

    fn counted_loop(&mut self, scope: Option<ScopeId>, init: Option<StmtId>) -> Parsed<StmtKind> {
        self.expect(Kind::Semicolon)?;
        self.context.in_loop = true;
        let test = self.optional_expression(Kind::Semicolon)?;
        let update = self.optional_expression(Kind::RightParen)?;
        Ok(StmtKind::For { scope, init, test, update, body: self.statement(Position::Nested)? })
    }

    fn each_loop(
        &mut self,
        scope: Option<ScopeId>,
        declares: Option<DeclarationKind>,
        head: Declarator,
        is_await: bool,
    ) -> Parsed<StmtKind> {
        let (kind, subject) = if self.eat_word(Name::IN) {
            (ForEachKind::In, self.expression(In::Allowed)?)
        } else {
            self.advance();
            (if is_await { ForEachKind::AwaitOf } else { ForEachKind::Of }, self.assignment(In::Allowed)?)
        };
        self.expect(Kind::RightParen)?;
        if scope.is_some() {
            self.initialize(head.target, self.previous_end)?;
        }
        self.context.in_loop = true;
        let body = self.statement(Position::Nested)?;
        Ok(StmtKind::ForEach { kind, scope, declares, head: self.arena.add(head), subject, body })
    }
}
