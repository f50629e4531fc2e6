//! Functions of every kind: checked and recorded at load, stepped over or parsed in full afterwards.

use super::statement::Position;
use super::{Await, Context, In, Parsed, Parser, Pass};
use crate::arena::List;
use crate::ast::{
    Expr, ExprId, ExprKind, Function, FunctionBody, FunctionCode, FunctionId, FunctionInfo, FunctionKind, LazyIndex,
    Pattern, PatternElement, StmtId, StmtKind,
};
use crate::lazy::{FreeName, FunctionRecord};
use crate::lexer::Kind;
use crate::names::Name;
use crate::scope::{BindingKind, Reference, ScopeKind};
use crate::source::Span;

/// What is known of a function when its parameters begin.
#[derive(Clone, Copy)]
pub(super) struct FunctionHead {
    pub(super) kind: FunctionKind,
    pub(super) start: u32,
    pub(super) is_async: bool,
    pub(super) is_generator: bool,
    pub(super) name: Option<(Name, Span)>,
    pub(super) sees_own_name: bool,
    pub(super) created_at: u32,
    pub(super) allow_in: In,
    /// Where the parameters must end, when they were given apart from the body.
    pub(super) parameters_end: Option<u32>,
    /// The parameters of an arrow that were parsed as expressions, and the first reference that they made.
    pub(super) cover: Option<(ArrowHead, usize)>,
}

impl FunctionHead {
    pub(super) fn new(kind: FunctionKind, start: u32) -> Self {
        FunctionHead {
            kind,
            start,
            is_async: false,
            is_generator: false,
            name: None,
            sees_own_name: false,
            created_at: start,
            allow_in: In::Allowed,
            parameters_end: None,
            cover: None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct ArrowHead {
    pub(super) start: u32,
    pub(super) is_async: bool,
    pub(super) parameters: List<ExprId>,
    pub(super) trailing_comma: bool,
}

impl Parser<'_> {
    pub(super) fn at_async_function(&mut self) -> bool {
        self.word() == Name::ASYNC && {
            let next = self.lexer.peek(1);
            next.word == Name::FUNCTION && !next.newline_before
        }
    }

    /// Consumes `async function *` or a part of it.
    pub(super) fn function_keywords(&mut self) -> FunctionHead {
        let start = self.start();
        let is_async = self.eat_word(Name::ASYNC);
        self.advance();
        FunctionHead { is_async, is_generator: self.eat(Kind::STAR), ..FunctionHead::new(FunctionKind::Normal, start) }
    }

    #[inline(never)]
    pub(super) fn function_expression(&mut self) -> Parsed<FunctionId> {
        let mut head = self.function_keywords();
        if !self.at(Kind::LeftParen) {
            // Whether the name may be `yield` or `await` is up to the function itself.
            let outer = self.enter_context(&head);
            head.name = Some(self.binding_identifier()?);
            head.sees_own_name = true;
            self.context = outer;
        }
        self.function(&head)
    }

    #[inline(never)]
    pub(super) fn function_statement(&mut self, position: Position) -> Parsed<StmtId> {
        let mut head = self.function_keywords();
        let is_plain = !head.is_async && !head.is_generator;
        if position != Position::InList && (position == Position::Nested || self.context.strict || !is_plain) {
            return self
                .fail(self.span_from(head.start), "Functions can only be declared at top level or inside a block.");
        }
        if self.at(Kind::LeftParen) {
            return self.fail(self.span_from(head.start), "Function statements require a function name");
        }
        let name = self.binding_identifier()?;
        head.name = Some(name);
        self.hoisted_function(head, name)
    }

    /// Declares `name`, and parses the function that it is bound to.
    pub(super) fn hoisted_function(&mut self, mut head: FunctionHead, (name, span): (Name, Span)) -> Parsed<StmtId> {
        let is_plain = !head.is_async && !head.is_generator;
        let binding = self.declare_function(name, span, is_plain)?;
        head.created_at = self.scope_start();
        let function = self.function(&head)?;
        let statement = self.stmt(head.start, StmtKind::Function { binding, copy_to: None });
        self.hoist_function(binding, function, statement, is_plain);
        Ok(statement)
    }

    /// An arrow at load, from its `=>` on. `left` is what came before that.
    #[inline(never)]
    pub(super) fn arrow_function(
        &mut self,
        start: u32,
        left: ExprId,
        first_reference: usize,
        allow_in: In,
    ) -> Parsed<ExprId> {
        if self.on_new_line() {
            return Err(self.unexpected());
        }
        let cover = if let Some(cover) = self.arrow_head.take().filter(|cover| cover.start == start) {
            cover
        } else if matches!(self.arena[left], Expr { kind: ExprKind::Identifier(_), parenthesized: false, .. }) {
            let from = self.scratch.len::<ExprId>();
            self.scratch.add(left);
            ArrowHead { start, is_async: false, parameters: self.list(from), trailing_comma: false }
        } else {
            return self.fail(self.span_from(start), "Malformed arrow function parameter list");
        };
        self.check_no_suspension_since(start)?;
        if let Some(at) = self.context.last_await_identifier.filter(|&at| cover.is_async && at >= start) {
            return self.fail(Span::at(at), "'await' is not a valid identifier name in an async function");
        }
        let head = FunctionHead {
            is_async: cover.is_async,
            allow_in,
            cover: Some((cover, first_reference)),
            ..FunctionHead::new(FunctionKind::Arrow, start)
        };
        let function = self.function(&head)?;
        Ok(self.expr(start, ExprKind::Function(function)))
    }

    fn check_no_suspension_since(&self, start: u32) -> Parsed<()> {
        match self.context.last_suspension {
            Some(at) if at >= start => {
                self.fail(Span::at(at), "Yield or await expression not allowed in formal parameter")
            }
            Some(_) | None => Ok(()),
        }
    }

    /// An inner function, from its parameters on.
    #[inline(never)]
    pub(super) fn function(&mut self, head: &FunctionHead) -> Parsed<FunctionId> {
        if matches!(self.pass, Pass::Reparse { .. }) {
            return self.step_over_function();
        }
        self.check_stack()?;
        let parameters_start = if head.cover.is_some() { head.start } else { self.start() };
        let first_reference = head.cover.map_or(self.arena.len::<Reference>(), |cover| cover.1);
        let mark = self.arena.mark();
        let was_checking = std::mem::replace(&mut self.checking_only, true);
        let (info, _) = self.parameters_and_body(head)?;
        self.checking_only = was_checking;

        let free = self.take_free_names(first_reference, head.created_at);
        self.arena.truncate(&mark);
        self.forget_functions_from(parameters_start);
        let name = head.name.map(|name| name.0);
        let mut index = LazyIndex(0);
        if let Pass::Load { functions, free_names } = &mut self.pass {
            let first = free_names.len() as u32;
            free_names.extend(free.iter().map(|free| FreeName { name: free.name, assigned: free.is_assigned() }));
            index = LazyIndex(functions.len() as u32);
            functions.push(FunctionRecord {
                info,
                name,
                sees_own_name: head.sees_own_name,
                created_at: head.created_at,
                parameters_start,
                allows_in: head.allow_in == In::Allowed,
                free_names: first..free_names.len() as u32,
            });
        }
        self.restore_free_names(free);
        Ok(self.arena.add(Function {
            info,
            name,
            enclosing_scope: Some(self.scope()),
            code: FunctionCode::Lazy(index),
        }))
    }

    /// Those in an arrow's parameters were added before it was known to be an arrow, and so before the mark.
    fn forget_functions_from(&mut self, start: u32) {
        while let Some(last) = self.arena.len::<Function>().checked_sub(1)
            && self.arena[FunctionId::new(last)].info.span.start >= start
        {
            self.arena.shorten::<Function>(last);
        }
    }

    /// Replays the record of the next inner function, and goes on after its end.
    #[inline(never)]
    pub(super) fn step_over_function(&mut self) -> Parsed<FunctionId> {
        let Pass::Reparse { outline, children } = &mut self.pass else { return Err(self.unexpected()) };
        let (outline, Some(index)) = (*outline, children.pop()) else { return Err(self.unexpected()) };
        let record = &outline.functions[index.0 as usize];
        for free in &outline.free_names[record.free_names.start as usize..record.free_names.end as usize] {
            let name = self.lexer.names.intern(outline.names.text(free.name));
            self.replay_free_name(name, free.assigned, record.created_at);
        }
        let name = record.name.map(|name| self.lexer.names.intern(outline.names.text(name)));
        self.previous_end = record.info.span.end;
        self.lexer.seek(self.previous_end);
        self.find_next_arrow();
        let code = FunctionCode::Lazy(index);
        Ok(self.arena.add(Function { info: record.info, name, enclosing_scope: Some(self.scope()), code }))
    }

    pub(super) fn find_next_arrow(&mut self) {
        if let Pass::Reparse { outline, children } = &self.pass {
            let next = children.last().map(|index| &outline.functions[index.0 as usize].info);
            self.next_arrow_start = next.filter(|info| info.kind == FunctionKind::Arrow).map(|info| info.span.start);
        }
    }

    /// Returns the context to go back to.
    pub(super) fn enter_context(&mut self, head: &FunctionHead) -> Context {
        let inner = Context {
            strict: self.context.strict,
            is_generator: head.is_generator,
            awaits: if head.is_async { Await::Operator } else { Await::Identifier },
            inherited: self.context.inherited.inside(head.kind),
            can_return: head.kind != FunctionKind::ClassInitializer,
            first_label: self.labels.len(),
            ..Context::default()
        };
        std::mem::replace(&mut self.context, inner)
    }

    pub(super) fn parameters_and_body(&mut self, head: &FunctionHead) -> Parsed<(FunctionInfo, FunctionBody)> {
        let outer = self.enter_context(head);
        let scope = self.open_scope(ScopeKind::Function(head.kind));
        self.arena[scope].created_at = head.created_at;
        let expressions_before = self.arena.len::<Expr>();
        let (parameters, has_rest) = self.parameters(head)?;
        let is_plain =
            |element: &PatternElement| matches!(element.target, Pattern::Identifier(_)) && element.default.is_none();
        let simple_parameters = !has_rest && self.arena[parameters].iter().all(is_plain);
        // A cover's expressions were not counted. A needless body scope does no harm in nodes that will be dropped.
        let has_expressions =
            !simple_parameters && (head.cover.is_some() || self.arena.len::<Expr>() != expressions_before);
        for parameter in parameters.ids() {
            let PatternElement { target, span, .. } = self.arena[parameter];
            self.initialize(target, if has_expressions { span.end } else { 0 })?;
        }
        let duplicate = self.begin_function_body();
        self.arena[scope].parameters_only = has_expressions;
        let body_scope = has_expressions.then(|| self.open_scope(ScopeKind::FunctionBody));
        let statements = self.function_body(head, simple_parameters)?;

        let strict = self.context.strict;
        if let Some(span) = duplicate.filter(|_| strict || !simple_parameters || head.kind != FunctionKind::Normal) {
            return self.fail(span, "Duplicate parameter name not allowed in this context");
        }
        if strict && !outer.strict {
            self.recheck_as_strict(head, parameters)?;
        }
        if has_expressions {
            self.close_scope();
        }
        let own_name = head.name.filter(|_| head.sees_own_name).map(|name| name.0);
        let uses_home_object = self.close_function_scope(head.kind, own_name, !strict && simple_parameters);
        self.context = outer;

        let named = &self.arena[parameters][..parameters.len() - usize::from(has_rest)];
        let info = FunctionInfo {
            span: self.span_from(head.start),
            kind: head.kind,
            is_async: head.is_async,
            is_generator: head.is_generator,
            strict,
            length: named.iter().take_while(|parameter| parameter.default.is_none()).count() as u32,
            uses_home_object,
            has_instance_initializer: false,
        };
        Ok((info, FunctionBody { scope, parameters, has_rest, simple_parameters, body_scope, statements }))
    }

    #[inline(never)]
    fn parameters(&mut self, head: &FunctionHead) -> Parsed<(List<PatternElement>, bool)> {
        if let Some((cover, first_reference)) = head.cover {
            self.extend_scope_back_to(first_reference);
            let (parameters, has_rest) = self.expressions_to_elements(cover.parameters, cover.trailing_comma)?;
            self.each_bound_name(Pattern::Array { elements: parameters, has_rest }, &mut |parser, reference| {
                let Reference { name, position, .. } = parser.arena[reference];
                parser.declare(name, Span::at(position), BindingKind::Parameter).map(drop)
            })?;
            return Ok((parameters, has_rest));
        }
        let start = self.start();
        if head.kind == FunctionKind::Arrow && !self.at(Kind::LeftParen) {
            let from = self.scratch.len::<PatternElement>();
            let target = self.binding_target(BindingKind::Parameter)?;
            self.scratch.add(PatternElement { target, default: None, span: self.span_from(start) });
            return Ok((self.list(from), false));
        }
        self.expect(Kind::LeftParen)?;
        let (parameters, has_rest) = self.binding_elements(BindingKind::Parameter, Kind::RightParen)?;
        self.check_no_suspension_since(start)?;
        let fault = if head.kind == FunctionKind::Getter && !parameters.is_empty() {
            "Getter must not have any formal parameters."
        } else if head.kind == FunctionKind::Setter && (parameters.len() != 1 || has_rest) {
            "Setter must have exactly one formal parameter."
        } else if head.parameters_end.is_some_and(|end| end != self.previous_end) {
            "Arg string terminates parameters early"
        } else {
            return Ok((parameters, has_rest));
        };
        self.fail(self.span_from(start), fault)
    }

    fn function_body(&mut self, head: &FunctionHead, simple_parameters: bool) -> Parsed<List<StmtId>> {
        if head.kind == FunctionKind::Arrow {
            self.expect(Kind::Arrow)?;
            if !self.at(Kind::LeftBrace) {
                let (start, from) = (self.start(), self.scratch.len::<StmtId>());
                let value = self.assignment(head.allow_in)?;
                let statement = self.stmt(start, StmtKind::Return(Some(value)));
                self.scratch.add(statement);
                return Ok(self.list(from));
            }
        }
        self.expect(Kind::LeftBrace)?;
        let statements = self.body_statements(Kind::RightBrace, simple_parameters)?;
        self.advance();
        Ok(statements)
    }

    /// A directive in the body also governs the name and the parameters, which came before it.
    fn recheck_as_strict(&mut self, head: &FunctionHead, parameters: List<PatternElement>) -> Parsed<()> {
        head.name.map_or(Ok(()), |(name, span)| self.check_strict_target(name, span))?;
        self.each_bound_name(Pattern::Array { elements: parameters, has_rest: false }, &mut |parser, reference| {
            parser.check_strict_target(parser.arena[reference].name, Span::at(parser.arena[reference].position))
        })
    }
}
