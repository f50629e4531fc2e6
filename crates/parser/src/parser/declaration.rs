//! `var`, `let`, `const` and `using`.

use super::statement::Position;
use super::{Await, In, Parsed, Parser};
use crate::ast::{Declaration, DeclarationKind, Declarator, Pattern, StmtId, StmtKind};
use crate::lexer::{Kind, Token};
use crate::names::Name;
use crate::scope::{Access, BindingKind, ScopeKind};

impl Parser<'_> {
    /// The lexical declaration that starts here, if one does: all but `const` are also ordinary names.
    #[inline(never)]
    pub(super) fn lexical_declaration_kind(&mut self, position: Position) -> Parsed<Option<DeclarationKind>> {
        let is_name_on_line = |token: Token| token.kind == Kind::Identifier && !token.newline_before;
        let kind = match self.word() {
            Name::CONST => Some(DeclarationKind::Const),
            Name::LET => {
                let next = self.lexer.peek(1);
                let may_declare = position == Position::InList || !next.newline_before;
                let declares = may_declare && matches!(next.kind, Kind::Identifier | Kind::LeftBrace);
                (declares || next.kind == Kind::LeftBracket).then_some(DeclarationKind::Let)
            }
            Name::USING => is_name_on_line(self.lexer.peek(1)).then_some(DeclarationKind::Using),
            Name::AWAIT if self.context.awaits == Await::Operator => {
                let next = self.lexer.peek(1);
                (next.word == Name::USING && is_name_on_line(next) && is_name_on_line(self.lexer.peek(2)))
                    .then_some(DeclarationKind::AwaitUsing)
            }
            _other_word => None,
        };
        if kind.is_some() && position != Position::InList {
            return self.fail_here("Lexical declaration cannot appear in a single-statement context");
        }
        Ok(kind)
    }

    pub(super) fn declaration_statement(&mut self, kind: DeclarationKind) -> Parsed<StmtId> {
        let start = self.start();
        self.declaration_keyword(kind)?;
        let first = self.declarator(kind, In::Allowed)?;
        let declaration = self.declarators(kind, first, In::Allowed)?;
        self.semicolon()?;
        Ok(self.stmt(start, StmtKind::Declaration(declaration)))
    }

    pub(super) fn declaration_keyword(&mut self, kind: DeclarationKind) -> Parsed<()> {
        if matches!(kind, DeclarationKind::Using | DeclarationKind::AwaitUsing) {
            let scope = self.scope();
            if matches!(self.arena[scope].kind, ScopeKind::Script | ScopeKind::Eval | ScopeKind::Switch) {
                return self.fail_here("A using declaration is not allowed at the top of a script or of a case clause");
            }
            self.arena[scope].has_using = true;
            if kind == DeclarationKind::AwaitUsing {
                self.arena[scope].has_await_using = true;
                self.consume_await();
            }
        }
        self.advance();
        Ok(())
    }

    pub(super) fn declarator(&mut self, kind: DeclarationKind, allow_in: In) -> Parsed<Declarator> {
        let start = self.start();
        let target = match kind {
            DeclarationKind::Var => self.binding_target(BindingKind::Var)?,
            DeclarationKind::Let => self.binding_target(BindingKind::Let)?,
            DeclarationKind::Const => self.binding_target(BindingKind::Const)?,
            DeclarationKind::Using | DeclarationKind::AwaitUsing => {
                Pattern::Identifier(self.bound_name(BindingKind::Const)?)
            }
        };
        let init = self.initializer(allow_in)?;
        Ok(Declarator { target, init, span: self.span_from(start) })
    }

    /// A declaration that is not the head of a `for`-`in` or `for`-`of`, from its first declarator on.
    pub(super) fn declarators(
        &mut self,
        kind: DeclarationKind,
        first: Declarator,
        allow_in: In,
    ) -> Parsed<Declaration> {
        let from = self.scratch.len::<Declarator>();
        let mut declarator = first;
        loop {
            if declarator.init.is_none() {
                let Pattern::Identifier(name) = declarator.target else {
                    return self.fail(declarator.span, "Missing initializer in destructuring declaration");
                };
                self.arena[name].access = Access::Declare;
                match kind {
                    DeclarationKind::Var | DeclarationKind::Let => {}
                    DeclarationKind::Const => {
                        return self.fail(declarator.span, "Missing initializer in const declaration");
                    }
                    DeclarationKind::Using | DeclarationKind::AwaitUsing => {
                        return self.fail(declarator.span, "Missing initializer in using declaration");
                    }
                }
            }
            if kind != DeclarationKind::Var {
                self.initialize(declarator.target, declarator.span.end)?;
            }
            self.scratch.add(declarator);
            if !self.eat(Kind::Comma) {
                return Ok(Declaration { kind, declarators: self.list(from) });
            }
            declarator = self.declarator(kind, allow_in)?;
        }
    }
}
