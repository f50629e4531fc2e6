//! Operands: names, parentheses, member accesses and calls.

use super::function::ArrowHead;
use super::{In, Parsed, Parser};
use crate::arena::List;
use crate::ast::{AssignOp, BinaryOp, CallKind, ExprId, ExprKind, SuperCallReferences};
use crate::lexer::Kind;
use crate::names::Name;
use crate::scope::{Access, RefId};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Calls {
    Allowed,
    /// In the callee of `new`, whose arguments the first parentheses are.
    Excluded,
}

/// The contents of parentheses, before it is known whether they are an arrow's parameters.
struct Parenthesized {
    from: usize,
    trailing_comma: bool,
    has_spread: bool,
}

impl Parser<'_> {
    #[inline]
    pub(super) fn left_hand_side(&mut self) -> Parsed<ExprId> {
        use Kind::*;
        let start = self.start();
        let base = self.primary(Calls::Allowed)?;
        if matches!(self.kind(), Dot | LeftParen | LeftBracket | QuestionDot | Backtick) {
            self.suffixes(start, base, Calls::Allowed)
        } else {
            Ok(base)
        }
    }

    fn suffixes(&mut self, start: u32, mut object: ExprId, calls: Calls) -> Parsed<ExprId> {
        let mut in_chain = false;
        loop {
            let optional = self.at(Kind::QuestionDot);
            if optional {
                if calls == Calls::Excluded {
                    return self.fail_here("Invalid optional chain from new expression");
                }
                self.advance();
                in_chain = true;
            }
            let kind = if self.at(Kind::LeftParen) && calls == Calls::Allowed {
                let kind = if optional { CallKind::Optional } else { self.call_kind(object) };
                ExprKind::Call { callee: object, arguments: self.arguments()?, kind }
            } else if self.eat(Kind::LeftBracket) {
                let index = self.expression(In::Allowed)?;
                self.expect(Kind::RightBracket)?;
                ExprKind::Index { object, index, optional }
            } else if self.at(Kind::Backtick) {
                if in_chain {
                    return self.fail_here("Invalid tagged template on optional chain");
                }
                ExprKind::TaggedTemplate { tag: object, parts: self.template(true)? }
            } else if !(optional || self.eat(Kind::Dot)) {
                return Ok(if in_chain { self.expr(start, ExprKind::OptionalChain(object)) } else { object });
            } else if self.at(Kind::PrivateName) {
                ExprKind::PrivateMember { object, name: self.private_reference(), optional }
            } else {
                ExprKind::Member { object, name: self.identifier_name()?, optional }
            };
            object = self.expr(start, kind);
        }
    }

    fn call_kind(&mut self, callee: ExprId) -> CallKind {
        if matches!(self.arena[callee].kind, ExprKind::Identifier(name) if self.arena[name].name == Name::EVAL) {
            self.note_direct_eval();
            return CallKind::MaybeDirectEval;
        }
        CallKind::Plain
    }

    fn arguments(&mut self) -> Parsed<List<ExprId>> {
        let from = self.scratch.len::<ExprId>();
        self.expect(Kind::LeftParen)?;
        while !self.eat(Kind::RightParen) {
            let argument = self.not_a_pattern(Self::element)?;
            self.scratch.add(argument);
            if !self.eat(Kind::Comma) && !self.at(Kind::RightParen) {
                let invalid = self.at(Kind::Invalid);
                return if invalid { Err(self.unexpected()) } else { self.fail_here("missing ) after argument list") };
            }
        }
        Ok(self.list(from))
    }

    /// An item of an array, of arguments or of parentheses: it may be spread, and may become a pattern.
    #[inline]
    pub(super) fn element(&mut self) -> Parsed<ExprId> {
        let start = self.start();
        let spread = self.eat(Kind::Ellipsis);
        let value = self.assignment_or_pattern(In::Allowed)?;
        Ok(if spread { self.expr(start, ExprKind::Spread(value)) } else { value })
    }

    fn primary(&mut self, calls: Calls) -> Parsed<ExprId> {
        let start = self.start();
        let kind = match (self.kind(), self.word()) {
            (Kind::Identifier, Name::ASYNC) => return self.after_async(calls),
            (Kind::Identifier, _) => ExprKind::Identifier(self.identifier_reference()?),
            (Kind::Keyword, Name::THIS) => {
                self.advance();
                ExprKind::This(self.refer(Name::THIS, start, Access::Read))
            }
            (Kind::Keyword, word @ (Name::NULL | Name::TRUE | Name::FALSE)) => {
                self.advance();
                if word == Name::NULL { ExprKind::Null } else { ExprKind::Boolean(word == Name::TRUE) }
            }
            (Kind::Keyword, Name::FUNCTION) => ExprKind::Function(self.function_expression()?),
            (Kind::Keyword, Name::CLASS) => ExprKind::Class(self.class()?),
            (Kind::Keyword, Name::NEW) => return self.new_expression(),
            (Kind::Keyword, Name::SUPER) => return self.super_expression(calls),
            (Kind::Keyword, Name::IMPORT) => return self.import_expression(calls),
            (Kind::Number, _) => ExprKind::Number(self.number()?),
            (Kind::String, _) => ExprKind::String(self.string(!self.checking_only)?),
            (Kind::BigInt, _) => return Ok(self.bigint()),
            (Kind::Backtick, _) => ExprKind::Template(self.template(false)?),
            (Kind::Binary(BinaryOp::Div) | Kind::CompoundAssign(AssignOp::Binary(BinaryOp::Div)), _) => {
                return self.regexp();
            }
            (Kind::LeftParen, _) => return self.parenthesized(),
            (Kind::LeftBracket, _) => return self.array_literal(),
            (Kind::LeftBrace, _) => return self.object_literal(),
            (_, _) => return Err(self.unexpected()),
        };
        Ok(self.expr(start, kind))
    }

    #[inline]
    fn identifier_reference(&mut self) -> Parsed<RefId> {
        let span = self.lexer.token.span();
        let name = self.identifier()?;
        self.refer_to_variable(name, span)
    }

    #[inline]
    pub(super) fn refer_to_variable(&mut self, name: Name, span: Span) -> Parsed<RefId> {
        if name == Name::ARGUMENTS && self.context.inherited.forbids_arguments {
            let message = "'arguments' is not allowed in class field initializer or static initialization block";
            return self.fail(span, message);
        }
        Ok(self.refer(name, span.start, Access::Read))
    }

    pub(super) fn private_reference(&mut self) -> RefId {
        let reference = self.refer(self.lexer.token.name, self.start(), Access::Private);
        self.advance();
        reference
    }

    /// An async function, the head of an async arrow, or just a variable called `async`.
    #[inline(never)]
    fn after_async(&mut self, calls: Calls) -> Parsed<ExprId> {
        let start = self.start();
        if self.at_async_function() {
            let function = self.function_expression()?;
            return Ok(self.expr(start, ExprKind::Function(function)));
        }
        self.advance();
        let name_span = self.span_from(start);
        let mut arguments = None;
        if self.at(Kind::Identifier) && !self.on_new_line() && self.lexer.peek(1).kind == Kind::Arrow {
            let from = self.scratch.len::<ExprId>();
            let (parameter_start, reference) = (self.start(), self.identifier_reference()?);
            let parameter = self.expr(parameter_start, ExprKind::Identifier(reference));
            self.scratch.add(parameter);
            return Ok(self.arrow_head(start, true, Parenthesized { from, trailing_comma: false, has_spread: false }));
        } else if self.at(Kind::LeftParen) && !self.on_new_line() && calls == Calls::Allowed {
            let contents = self.parenthesized_items()?;
            if self.at(Kind::Arrow) {
                return Ok(self.arrow_head(start, true, contents));
            }
            arguments = Some(self.list(contents.from));
        }
        let reference = self.refer(Name::ASYNC, start, Access::Read);
        let callee = self.expr(start, ExprKind::Identifier(reference));
        self.arena[callee].span = name_span;
        let call = arguments.map(|arguments| ExprKind::Call { callee, arguments, kind: CallKind::Plain });
        Ok(call.map_or(callee, |call| self.expr(start, call)))
    }

    #[inline]
    fn parenthesized_items(&mut self) -> Parsed<Parenthesized> {
        let mut contents =
            Parenthesized { from: self.scratch.len::<ExprId>(), trailing_comma: false, has_spread: false };
        let outer_error = self.cover_error.take();
        self.advance();
        while !self.eat(Kind::RightParen) {
            contents.has_spread |= self.at(Kind::Ellipsis);
            let item = self.element()?;
            self.scratch.add(item);
            contents.trailing_comma = self.separator(Kind::RightParen)?;
        }
        if !self.at(Kind::Arrow) {
            self.report_cover_error()?;
        }
        self.cover_error = outer_error;
        Ok(contents)
    }

    #[inline(never)]
    fn parenthesized(&mut self) -> Parsed<ExprId> {
        let start = self.start();
        let contents = self.parenthesized_items()?;
        if self.at(Kind::Arrow) {
            return Ok(self.arrow_head(start, false, contents));
        }
        let items: List<ExprId> = self.list(contents.from);
        if contents.has_spread || contents.trailing_comma || items.is_empty() {
            let spread = self.arena[items].iter().find(|&&item| matches!(self.arena[item].kind, ExprKind::Spread(_)));
            return match spread {
                Some(&spread) => self.fail(self.arena[spread].span, "Unexpected token '...'"),
                None => self.fail(self.span_from(self.previous_end - 1), "Unexpected token ')'"),
            };
        }
        let inner = if let [only] = self.arena[items] {
            only
        } else {
            let sequence = self.expr(start, ExprKind::Sequence(items));
            self.arena[sequence].span = Span::new(start + 1, self.previous_end - 1);
            sequence
        };
        self.arena[inner].parenthesized = true;
        Ok(inner)
    }

    /// Leaves the parameters for the assignment level, which is about to see the `=>`, and gives a placeholder.
    fn arrow_head(&mut self, start: u32, is_async: bool, contents: Parenthesized) -> ExprId {
        let parameters = self.list(contents.from);
        self.arrow_head = Some(ArrowHead { start, is_async, parameters, trailing_comma: contents.trailing_comma });
        self.expr(start, ExprKind::Hole)
    }

    #[inline(never)]
    fn new_expression(&mut self) -> Parsed<ExprId> {
        self.check_stack()?;
        let start = self.start();
        self.advance();
        if self.eat(Kind::Dot) {
            self.expect_word(Name::TARGET)?;
            if !self.context.inherited.new_target {
                return self.fail(self.span_from(start), "new.target expression is not allowed here");
            }
            let reference = self.refer(Name::NEW_TARGET, start, Access::Read);
            return Ok(self.expr(start, ExprKind::NewTarget(reference)));
        }
        let callee_start = self.start();
        let base = self.primary(Calls::Excluded)?;
        let callee = self.suffixes(callee_start, base, Calls::Excluded)?;
        let arguments = if self.at(Kind::LeftParen) { self.arguments()? } else { List::EMPTY };
        Ok(self.expr(start, ExprKind::New { callee, arguments }))
    }

    #[inline(never)]
    fn super_expression(&mut self, calls: Calls) -> Parsed<ExprId> {
        let start = self.start();
        self.advance();
        let inherited = self.context.inherited;
        if self.at(Kind::LeftParen) && inherited.super_call && calls == Calls::Allowed {
            let references = SuperCallReferences(self.refer(Name::THIS, start, Access::Declare));
            self.refer(Name::NEW_TARGET, start, Access::Read);
            self.refer(Name::ACTIVE_FUNCTION, start, Access::Read);
            let arguments = self.arguments()?;
            return Ok(self.expr(start, ExprKind::SuperCall { arguments, references }));
        }
        let key = if inherited.super_property && self.eat(Kind::Dot) {
            let (key_start, name) = (self.start(), self.identifier_name()?);
            self.expr(key_start, ExprKind::String(name))
        } else if inherited.super_property && self.eat(Kind::LeftBracket) {
            let key = self.expression(In::Allowed)?;
            self.expect(Kind::RightBracket)?;
            key
        } else {
            return self.fail(self.span_from(start), "'super' keyword unexpected here");
        };
        let this = self.refer(Name::THIS, start, Access::Read);
        let home_object = self.refer(Name::HOME_OBJECT, start, Access::Read);
        Ok(self.expr(start, ExprKind::SuperMember { key, this, home_object }))
    }

    #[inline(never)]
    fn import_expression(&mut self, calls: Calls) -> Parsed<ExprId> {
        let start = self.start();
        self.advance();
        if self.eat(Kind::Dot) {
            self.expect_word(Name::META)?;
            if !self.is_module {
                return self.fail(self.span_from(start), "Cannot use 'import.meta' outside a module");
            }
            return Ok(self.expr(start, ExprKind::ImportMeta));
        }
        if !self.at(Kind::LeftParen) && !self.is_module {
            return self.fail(self.span_from(start), "Cannot use import statement outside a module");
        }
        if calls == Calls::Excluded {
            return self.fail(self.span_from(start), "Cannot use new with import");
        }
        self.expect(Kind::LeftParen)?;
        let specifier = self.assignment(In::Allowed)?;
        let mut options = None;
        if self.eat(Kind::Comma) && !self.at(Kind::RightParen) {
            options = Some(self.assignment(In::Allowed)?);
            self.eat(Kind::Comma);
        }
        self.expect(Kind::RightParen)?;
        Ok(self.expr(start, ExprKind::ImportCall { specifier, options }))
    }
}
