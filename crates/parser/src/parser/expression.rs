//! Operators, from the comma down to the unary ones.

use super::{Await, In, Parsed, Parser};
use crate::ast::{AssignOp, BinaryOp, ExprId, ExprKind, LogicalOp, UnaryOp};
use crate::lexer::Kind;
use crate::names::Name;
use crate::scope::{Access, Reference};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    None,
    Coalesce,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relational,
    Shift,
    Sum,
    Product,
    Power,
}

#[derive(Clone, Copy)]
enum Infix {
    Binary(BinaryOp),
    Logical(LogicalOp),
}

impl Infix {
    fn precedence(self) -> Precedence {
        use BinaryOp::*;
        match self {
            Infix::Logical(LogicalOp::Coalesce) => Precedence::Coalesce,
            Infix::Logical(LogicalOp::Or) => Precedence::Or,
            Infix::Logical(LogicalOp::And) => Precedence::And,
            Infix::Binary(BitOr) => Precedence::BitOr,
            Infix::Binary(BitXor) => Precedence::BitXor,
            Infix::Binary(BitAnd) => Precedence::BitAnd,
            Infix::Binary(Eq | NotEq | StrictEq | StrictNotEq) => Precedence::Equality,
            Infix::Binary(Lt | LtEq | Gt | GtEq | In | Instanceof) => Precedence::Relational,
            Infix::Binary(Shl | Shr | UShr) => Precedence::Shift,
            Infix::Binary(Add | Sub) => Precedence::Sum,
            Infix::Binary(Mul | Div | Rem) => Precedence::Product,
            Infix::Binary(Pow) => Precedence::Power,
        }
    }
}

impl Parser<'_> {
    #[inline]
    pub(super) fn expression(&mut self, allow_in: In) -> Parsed<ExprId> {
        let start = self.start();
        let first = self.assignment(allow_in)?;
        if self.at(Kind::Comma) { self.sequence(start, first, allow_in) } else { Ok(first) }
    }

    pub(super) fn sequence(&mut self, start: u32, first: ExprId, allow_in: In) -> Parsed<ExprId> {
        let from = self.scratch.len::<ExprId>();
        self.scratch.add(first);
        while self.eat(Kind::Comma) {
            let next = self.assignment(allow_in)?;
            self.scratch.add(next);
        }
        let items = self.list(from);
        Ok(self.expr(start, ExprKind::Sequence(items)))
    }

    pub(super) fn assignment(&mut self, allow_in: In) -> Parsed<ExprId> {
        self.not_a_pattern(|parser| parser.assignment_or_pattern(allow_in))
    }

    /// An expression that the caller may yet turn into a pattern: it may leave a `cover_error`.
    pub(super) fn assignment_or_pattern(&mut self, allow_in: In) -> Parsed<ExprId> {
        let start = self.start();
        if self.next_arrow_start == Some(start) {
            let function = self.step_over_function()?;
            return Ok(self.expr(start, ExprKind::Function(function)));
        }
        if self.word() == Name::YIELD && self.context.is_generator {
            return self.yield_expression(allow_in);
        }
        let outer_error = self.cover_error.take();
        let first_reference = self.arena.len::<Reference>();
        let mut left = self.binary(Precedence::None, allow_in)?;
        if self.cover_error.is_some() && !(self.is_literal_pattern(left) || self.at(Kind::Arrow)) {
            self.report_cover_error()?;
        }
        if matches!(self.kind(), Kind::Question | Kind::Arrow | Kind::Equals | Kind::CompoundAssign(_)) {
            left = if self.at(Kind::Arrow) {
                self.arrow_function(start, left, first_reference, allow_in)?
            } else {
                self.conditional_or_assignment(start, left, allow_in)?
            };
        }
        self.cover_error = outer_error.or(self.cover_error);
        Ok(left)
    }

    #[inline(never)]
    fn conditional_or_assignment(&mut self, start: u32, left: ExprId, allow_in: In) -> Parsed<ExprId> {
        if self.at(Kind::Equals) && self.is_literal_pattern(left) {
            self.cover_error = None;
            let pattern = self.expression_to_element(left)?;
            let target = self.arena.add(pattern);
            self.advance();
            let value = self.assignment(allow_in)?;
            return Ok(self.expr(start, ExprKind::Destructure { target, value }));
        }
        self.report_cover_error()?;
        if self.eat(Kind::Question) {
            let consequent = self.assignment(In::Allowed)?;
            self.expect(Kind::Colon)?;
            let alternate = self.assignment(allow_in)?;
            return Ok(self.expr(start, ExprKind::Conditional { test: left, consequent, alternate }));
        }
        let op = if let Kind::CompoundAssign(op) = self.kind() { op } else { AssignOp::Assign };
        self.assign_to(left, !matches!(op, AssignOp::Logical(_)), "Invalid left-hand side in assignment")?;
        self.advance();
        let value = self.assignment(allow_in)?;
        Ok(self.expr(start, ExprKind::Assign { op, target: left, value }))
    }

    #[inline(never)]
    fn yield_expression(&mut self, allow_in: In) -> Parsed<ExprId> {
        use Kind::*;
        self.check_stack()?;
        let start = self.start();
        self.context.last_suspension = Some(start);
        self.advance();
        let bare = self.at_statement_end()
            || matches!(self.kind(), RightParen | RightBracket | Comma | Colon)
            || self.word() == Name::IN;
        let delegate = !bare && self.eat(Kind::STAR);
        let argument = if bare { None } else { Some(self.assignment(allow_in)?) };
        Ok(self.expr(start, ExprKind::Yield { argument, delegate }))
    }

    #[inline(always)]
    fn infix(&self, allow_in: In) -> Option<Infix> {
        if let Kind::Binary(op) = self.kind() {
            Some(Infix::Binary(op))
        } else if let Kind::Logical(op) = self.kind() {
            Some(Infix::Logical(op))
        } else if self.word() == Name::IN && allow_in == In::Allowed {
            Some(Infix::Binary(BinaryOp::In))
        } else {
            (self.word() == Name::INSTANCEOF).then_some(Infix::Binary(BinaryOp::Instanceof))
        }
    }

    /// An operand and the operators after it that bind tighter than `above`.
    #[inline(always)]
    fn binary(&mut self, above: Precedence, allow_in: In) -> Parsed<ExprId> {
        let start = self.start();
        let left = if self.at(Kind::PrivateName) { self.private_in(above, allow_in)? } else { self.unary()? };
        if self.infix(allow_in).is_some() { self.operators(start, left, above, allow_in) } else { Ok(left) }
    }

    #[inline(never)]
    fn operators(&mut self, start: u32, mut left: ExprId, above: Precedence, allow_in: In) -> Parsed<ExprId> {
        while let Some(infix) = self.infix(allow_in)
            && infix.precedence() > above
        {
            let operator = self.lexer.token.span();
            let mut precedence = infix.precedence();
            if precedence == Precedence::Power {
                let base = &self.arena[left];
                if !base.parenthesized && matches!(base.kind, ExprKind::Unary { .. } | ExprKind::Await(_)) {
                    return self.fail_here("Unary operator used immediately before exponentiation expression");
                }
                precedence = Precedence::Product;
            }
            self.advance();
            let right = self.binary(precedence, allow_in)?;
            let kind = match infix {
                Infix::Binary(op) => ExprKind::Binary { op, left, right },
                Infix::Logical(op) if self.mixes_coalescing(op, left) || self.mixes_coalescing(op, right) => {
                    return self.fail(operator, "Cannot mix '??' with '||' or '&&' without parentheses");
                }
                Infix::Logical(op) => ExprKind::Logical { op, left, right },
            };
            left = self.expr(start, kind);
        }
        Ok(left)
    }

    fn mixes_coalescing(&self, outer: LogicalOp, operand: ExprId) -> bool {
        let operand = &self.arena[operand];
        matches!(operand.kind, ExprKind::Logical { op, .. }
            if (op == LogicalOp::Coalesce) != (outer == LogicalOp::Coalesce) && !operand.parenthesized)
    }

    #[inline(never)]
    fn private_in(&mut self, above: Precedence, allow_in: In) -> Parsed<ExprId> {
        if above >= Precedence::Relational || allow_in == In::Forbidden || self.lexer.peek(1).word != Name::IN {
            return Err(self.unexpected());
        }
        let start = self.start();
        let name = self.private_reference();
        self.advance();
        let object = self.binary(Precedence::Relational, allow_in)?;
        Ok(self.expr(start, ExprKind::PrivateIn { name, object }))
    }

    fn unary(&mut self) -> Parsed<ExprId> {
        self.check_stack()?;
        let start = self.start();
        match (self.kind(), self.word()) {
            (Kind::Not, _) => return self.unary_operation(UnaryOp::Not),
            (Kind::Tilde, _) => return self.unary_operation(UnaryOp::BitNot),
            (Kind::Binary(BinaryOp::Sub), _) => return self.unary_operation(UnaryOp::Minus),
            (Kind::Binary(BinaryOp::Add), _) => return self.unary_operation(UnaryOp::Plus),
            (Kind::Keyword, Name::TYPEOF) => return self.unary_operation(UnaryOp::Typeof),
            (Kind::Keyword, Name::VOID) => return self.unary_operation(UnaryOp::Void),
            (Kind::Keyword, Name::DELETE) => return self.unary_operation(UnaryOp::Delete),
            (Kind::Identifier, Name::AWAIT) if self.context.awaits == Await::Operator => {
                self.consume_await();
                let operand = self.unary()?;
                return Ok(self.expr(start, ExprKind::Await(operand)));
            }
            (Kind::Update(op), _) => {
                self.advance();
                let target = self.unary()?;
                self.assign_to(target, true, "Invalid left-hand side expression in prefix operation")?;
                return Ok(self.expr(start, ExprKind::Update { op, prefix: true, target }));
            }
            (_, _) => {}
        }
        let operand = self.left_hand_side()?;
        if let Kind::Update(op) = self.kind()
            && !self.on_new_line()
        {
            self.assign_to(operand, true, "Invalid left-hand side expression in postfix operation")?;
            self.advance();
            return Ok(self.expr(start, ExprKind::Update { op, prefix: false, target: operand }));
        }
        Ok(operand)
    }

    pub(super) fn consume_await(&mut self) {
        self.context.last_suspension = Some(self.start());
        self.advance();
    }

    #[inline(never)]
    fn unary_operation(&mut self, op: UnaryOp) -> Parsed<ExprId> {
        let start = self.start();
        self.advance();
        let operand = self.unary()?;
        if op == UnaryOp::Delete {
            let mut deleted = self.arena[operand].kind;
            if let ExprKind::OptionalChain(chain) = deleted {
                deleted = self.arena[chain].kind;
            }
            if matches!(deleted, ExprKind::PrivateMember { .. }) {
                return self.fail(self.span_from(start), "Private fields can not be deleted");
            }
            if matches!(deleted, ExprKind::Identifier(_)) && self.context.strict {
                return self.fail(self.span_from(start), "Delete of an unqualified identifier in strict mode.");
            }
        }
        Ok(self.expr(start, ExprKind::Unary { op, operand }))
    }

    /// Checks that an expression can be assigned to, and notes the write. Old pages assign to calls in code that
    /// never runs, so where `allow_call` holds, sloppy code leaves that error to run time.
    pub(super) fn assign_to(&mut self, target: ExprId, allow_call: bool, message: &str) -> Parsed<()> {
        use ExprKind::*;
        let (kind, span) = (self.arena[target].kind, self.arena[target].span);
        if let Identifier(reference) = kind {
            self.arena[reference].access = self.write_access();
            return self.check_strict_target(self.arena[reference].name, span);
        }
        let is_member = matches!(kind, Member { .. } | Index { .. } | PrivateMember { .. } | SuperMember { .. });
        let is_tolerated = allow_call && !self.context.strict && matches!(kind, Call { .. });
        if is_member || is_tolerated { Ok(()) } else { self.fail(span, message) }
    }

    pub(super) fn write_access(&self) -> Access {
        if self.context.in_loop { Access::WriteRepeatedly } else { Access::WriteOnce }
    }
}
