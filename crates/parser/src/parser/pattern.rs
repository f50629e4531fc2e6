//! Patterns: parsed as such in declarations, and converted from literals once `=`, `=>` or `of` reveals them.

use super::{In, Parsed, Parser};
use crate::arena::List;
use crate::ast::{AssignOp, ExprId, ExprKind, Pattern, PatternElement, PatternProperty, Property, PropertyKey};
use crate::lexer::Kind;
use crate::names::Name;
use crate::scope::{Access, BindingKind, RefId};
use crate::source::Span;

const INVALID_TARGET: &str = "Invalid destructuring assignment target";
const REST_NOT_LAST: &str = "Rest element must be last element";

/// Something in an object literal that is an error unless the literal turns out to be a pattern.
#[derive(Clone, Copy)]
pub(super) enum CoverError {
    ShorthandInitializer(u32),
    DuplicatePrototype(u32),
}

impl Parser<'_> {
    #[inline]
    pub(super) fn report_cover_error(&self) -> Parsed<()> {
        match self.cover_error {
            None => Ok(()),
            Some(CoverError::ShorthandInitializer(at)) => {
                self.fail(Span::at(at), "Invalid shorthand property initializer")
            }
            Some(CoverError::DuplicatePrototype(at)) => {
                self.fail(Span::at(at), "Duplicate __proto__ fields are not allowed in object literals")
            }
        }
    }

    /// Parses something that is certain to stay an expression.
    #[inline(always)]
    pub(super) fn not_a_pattern(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<ExprId>) -> Parsed<ExprId> {
        let outer_error = self.cover_error.take();
        let expression = parse(self)?;
        self.report_cover_error()?;
        self.cover_error = outer_error;
        Ok(expression)
    }

    pub(super) fn is_literal_pattern(&self, expression: ExprId) -> bool {
        let expression = &self.arena[expression];
        !expression.parenthesized && matches!(expression.kind, ExprKind::Array(_) | ExprKind::Object(_))
    }

    /// A target with its default, if the expression is an assignment.
    pub(super) fn expression_to_element(&mut self, id: ExprId) -> Parsed<PatternElement> {
        let expression = self.arena[id];
        let (target, default) = match (expression.kind, expression.parenthesized) {
            (ExprKind::Assign { op: AssignOp::Assign, target, value }, false) => {
                (self.expression_to_pattern(target)?, Some(value))
            }
            (ExprKind::Destructure { target, value }, false) => (self.arena[target].target, Some(value)),
            (ExprKind::Hole, _) => (Pattern::Hole, None),
            (_, _) => (self.expression_to_pattern(id)?, None),
        };
        Ok(PatternElement { target, default, span: expression.span })
    }

    pub(super) fn expression_to_pattern(&mut self, id: ExprId) -> Parsed<Pattern> {
        self.check_stack()?;
        let expression = self.arena[id];
        match (expression.kind, expression.parenthesized) {
            (ExprKind::Array(items), false) => {
                let (elements, has_rest) = self.expressions_to_elements(items, expression.trailing_comma)?;
                Ok(Pattern::Array { elements, has_rest })
            }
            (ExprKind::Object(properties), false) => self.object_to_pattern(properties, expression.trailing_comma),
            (_, _) => self.simple_target(id, false, INVALID_TARGET),
        }
    }

    pub(super) fn simple_target(&mut self, id: ExprId, allow_call: bool, message: &str) -> Parsed<Pattern> {
        self.assign_to(id, allow_call, message)?;
        Ok(match (self.arena[id].kind, self.arena[id].parenthesized) {
            (ExprKind::Identifier(reference), false) => Pattern::Identifier(reference),
            (_, _) => Pattern::Expr(id),
        })
    }

    /// The elements, and whether the last is a rest element.
    pub(super) fn expressions_to_elements(
        &mut self,
        items: List<ExprId>,
        trailing_comma: bool,
    ) -> Parsed<(List<PatternElement>, bool)> {
        let (from, mut has_rest) = (self.scratch.len::<PatternElement>(), false);
        for (index, item) in items.ids().enumerate() {
            let item = self.arena[item];
            let span = self.arena[item].span;
            let element = if let ExprKind::Spread(rest) = self.arena[item].kind {
                if index + 1 != items.len() || trailing_comma {
                    return self.fail(span, REST_NOT_LAST);
                }
                has_rest = true;
                PatternElement { target: self.expression_to_pattern(rest)?, default: None, span }
            } else {
                self.expression_to_element(item)?
            };
            self.scratch.add(element);
        }
        Ok((self.list(from), has_rest))
    }

    fn object_to_pattern(&mut self, properties: List<Property>, trailing_comma: bool) -> Parsed<Pattern> {
        let (from, mut has_rest) = (self.scratch.len::<PatternProperty>(), false);
        for (index, property) in properties.ids().enumerate() {
            let (key, value) = match self.arena[property] {
                Property::Value { key, value } => (key, self.expression_to_element(value)?),
                Property::Prototype(value) => (PropertyKey::Name(Name::PROTO), self.expression_to_element(value)?),
                Property::Method { function, .. } => return self.fail(self.arena[function].info.span, INVALID_TARGET),
                Property::Spread(rest) => {
                    let span = self.arena[rest].span;
                    if index + 1 != properties.len() || trailing_comma {
                        return self.fail(span, REST_NOT_LAST);
                    }
                    has_rest = true;
                    let target = self.simple_target(rest, false, INVALID_TARGET)?;
                    (PropertyKey::Name(Name::EMPTY), PatternElement { target, default: None, span })
                }
            };
            self.scratch.add(PatternProperty { key, value });
        }
        Ok(Pattern::Object { properties: self.list(from), has_rest })
    }

    /// Visits each name that a pattern binds. Any other target is an error.
    pub(super) fn each_bound_name(
        &mut self,
        pattern: Pattern,
        visit: &mut impl FnMut(&mut Self, RefId) -> Parsed<()>,
    ) -> Parsed<()> {
        self.check_stack()?;
        match pattern {
            Pattern::Identifier(reference) => visit(self, reference),
            Pattern::Expr(expression) => self.fail(self.arena[expression].span, INVALID_TARGET),
            Pattern::Array { elements, .. } => {
                elements.ids().try_for_each(|element| self.each_bound_name(self.arena[element].target, visit))
            }
            Pattern::Object { properties, .. } => {
                properties.ids().try_for_each(|property| self.each_bound_name(self.arena[property].value.target, visit))
            }
            Pattern::Hole => Ok(()),
        }
    }

    /// Parses a name or a pattern, declaring its names as `kind`.
    #[inline]
    pub(super) fn binding_target(&mut self, kind: BindingKind) -> Parsed<Pattern> {
        if self.eat(Kind::LeftBracket) {
            let (elements, has_rest) = self.binding_elements(kind, Kind::RightBracket)?;
            Ok(Pattern::Array { elements, has_rest })
        } else if self.eat(Kind::LeftBrace) {
            self.object_binding_pattern(kind)
        } else {
            self.bound_name(kind).map(Pattern::Identifier)
        }
    }

    pub(super) fn bound_name(&mut self, kind: BindingKind) -> Parsed<RefId> {
        let (name, span) = self.binding_identifier()?;
        self.bind(name, span, kind)
    }

    pub(super) fn bind(&mut self, name: Name, span: Span, kind: BindingKind) -> Parsed<RefId> {
        if name == Name::LET && matches!(kind, BindingKind::Let | BindingKind::Const) {
            return self.fail(span, "let is disallowed as a lexically bound name");
        }
        self.declare(name, span, kind)?;
        let access = if kind == BindingKind::Var { self.write_access() } else { Access::Declare };
        Ok(self.refer(name, span.start, access))
    }

    pub(super) fn initializer(&mut self, allow_in: In) -> Parsed<Option<ExprId>> {
        if self.eat(Kind::Equals) { self.assignment(allow_in).map(Some) } else { Ok(None) }
    }

    /// The rest of an array pattern or of a parameter list, and whether it ends in a rest element.
    pub(super) fn binding_elements(&mut self, kind: BindingKind, close: Kind) -> Parsed<(List<PatternElement>, bool)> {
        self.check_stack()?;
        let (from, mut has_rest) = (self.scratch.len::<PatternElement>(), false);
        while !self.eat(close) {
            let start = self.start();
            has_rest = self.eat(Kind::Ellipsis);
            let is_hole = !has_rest && close == Kind::RightBracket && self.at(Kind::Comma);
            let target = if is_hole { Pattern::Hole } else { self.binding_target(kind)? };
            let default = if has_rest { None } else { self.initializer(In::Allowed)? };
            let span = Span::new(start, self.previous_end.max(start));
            self.scratch.add(PatternElement { target, default, span });
            if self.separator(close)? && has_rest {
                return self.fail(span, REST_NOT_LAST);
            }
        }
        Ok((self.list(from), has_rest))
    }

    fn object_binding_pattern(&mut self, kind: BindingKind) -> Parsed<Pattern> {
        self.check_stack()?;
        let (from, mut has_rest) = (self.scratch.len::<PatternProperty>(), false);
        while !self.eat(Kind::RightBrace) {
            let start = self.start();
            has_rest = self.eat(Kind::Ellipsis);
            let (key, target) = if has_rest || (self.at(Kind::Identifier) && self.lexer.peek(1).kind != Kind::Colon) {
                (PropertyKey::Name(self.lexer.token.name), Pattern::Identifier(self.bound_name(kind)?))
            } else {
                let key = self.property_key()?;
                self.expect(Kind::Colon)?;
                (key, self.binding_target(kind)?)
            };
            let default = if has_rest { None } else { self.initializer(In::Allowed)? };
            let span = self.span_from(start);
            self.scratch.add(PatternProperty { key, value: PatternElement { target, default, span } });
            if self.separator(Kind::RightBrace)? && has_rest {
                return self.fail(span, REST_NOT_LAST);
            }
        }
        Ok(Pattern::Object { properties: self.list(from), has_rest })
    }
}
