//! Literals, and the property names that object literals, patterns and classes share.

use super::function::FunctionHead;
use super::pattern::CoverError;
use super::{In, Parsed, Parser, Pass};
use crate::arena::List;
use crate::ast::{AssignOp, ExprId, ExprKind, FunctionKind, MethodKind, Property, PropertyKey, TemplatePart};
use crate::lexer::{Kind, Quoting};
use crate::names::Name;
use crate::source::Span;

pub(super) const OCTAL_ESCAPE_IN_STRICT_CODE: &str = "Octal escape sequences are not allowed in strict mode.";

/// A key, with the words before it that make its member a special kind of method.
pub(super) struct MemberHead {
    pub(super) start: u32,
    pub(super) kind: MethodKind,
    pub(super) is_async: bool,
    pub(super) is_generator: bool,
    pub(super) key: PropertyKey,
    pub(super) key_span: Span,
    /// The key is a bare name, which could be a variable too.
    key_is_identifier: bool,
}

impl MemberHead {
    pub(super) fn has_modifier(&self) -> bool {
        self.kind != MethodKind::Method || self.is_async || self.is_generator
    }

    pub(super) fn is_named(&self, name: Name) -> bool {
        matches!(self.key, PropertyKey::Name(key) if key == name)
    }

    pub(super) fn function_head(&self) -> FunctionHead {
        let kind = match self.kind {
            MethodKind::Method => FunctionKind::Method,
            MethodKind::Getter => FunctionKind::Getter,
            MethodKind::Setter => FunctionKind::Setter,
        };
        FunctionHead { is_async: self.is_async, is_generator: self.is_generator, ..FunctionHead::new(kind, self.start) }
    }
}

impl Parser<'_> {
    pub(super) fn number(&mut self) -> Parsed<f64> {
        if self.lexer.token.legacy_octal && self.context.strict {
            return self.fail_here("Octal literals are not allowed in strict mode.");
        }
        let value = if self.checking_only { 0.0 } else { self.lexer.number_value() };
        self.advance();
        Ok(value)
    }

    pub(super) fn bigint(&mut self) -> ExprId {
        let start = self.start();
        let (digits, radix) = self.lexer.bigint_value();
        self.advance();
        self.expr(start, ExprKind::BigInt { digits, radix })
    }

    pub(super) fn string(&mut self, needs_value: bool) -> Parsed<Name> {
        if self.lexer.token.legacy_octal && self.context.strict {
            return self.fail_here(OCTAL_ESCAPE_IN_STRICT_CODE);
        }
        let value = if needs_value { self.lexer.string_value() } else { Name::EMPTY };
        self.advance();
        Ok(value)
    }

    #[inline(never)]
    pub(super) fn regexp(&mut self) -> Parsed<ExprId> {
        let start = self.start();
        let (pattern, flags) = self.lexer.regexp().map_err(|error| self.lex_error(error))?;
        let [pattern, flags] = [pattern, flags].map(|span| self.lexer.quoted_value(span, Quoting::Raw));
        if let (Pass::Load { .. }, Some(validate)) = (&self.pass, self.options.validate_regexp) {
            validate(self.lexer.names.text(pattern), self.lexer.names.text(flags))
                .or_else(|message| self.fail_here(&message))?;
        }
        self.advance();
        Ok(self.expr(start, ExprKind::RegExp { pattern, flags }))
    }

    #[inline(never)]
    pub(super) fn template(&mut self, tagged: bool) -> Parsed<List<TemplatePart>> {
        let from = self.scratch.len::<TemplatePart>();
        loop {
            let text = self.lexer.template_text().map_err(|error| self.lex_error(error))?;
            if let Some(error) = text.bad_escape.filter(|_| !tagged) {
                return Err(self.lex_error(error));
            }
            let needs_value = !self.checking_only;
            let cooked =
                (needs_value && text.bad_escape.is_none()).then(|| self.lexer.quoted_value(text.span, Quoting::Cooked));
            let raw =
                if needs_value && tagged { self.lexer.quoted_value(text.span, Quoting::Raw) } else { Name::EMPTY };
            self.advance();
            let substitution = if text.is_last { None } else { Some(self.expression(In::Allowed)?) };
            self.scratch.add(TemplatePart { cooked, raw, substitution });
            if text.is_last {
                return Ok(self.list(from));
            }
            if !self.at(Kind::RightBrace) {
                return Err(self.unexpected());
            }
        }
    }

    #[inline(never)]
    pub(super) fn array_literal(&mut self) -> Parsed<ExprId> {
        let (start, from) = (self.start(), self.scratch.len::<ExprId>());
        let mut trailing_comma = false;
        self.advance();
        while !self.eat(Kind::RightBracket) {
            let element =
                if self.at(Kind::Comma) { self.expr(self.previous_end, ExprKind::Hole) } else { self.element()? };
            self.scratch.add(element);
            trailing_comma = self.separator(Kind::RightBracket)?;
        }
        let elements = self.list(from);
        let array = self.expr(start, ExprKind::Array(elements));
        self.arena[array].trailing_comma = trailing_comma;
        Ok(array)
    }

    #[inline(never)]
    pub(super) fn object_literal(&mut self) -> Parsed<ExprId> {
        let (start, from) = (self.start(), self.scratch.len::<Property>());
        let (mut trailing_comma, mut has_prototype) = (false, false);
        self.advance();
        while !self.eat(Kind::RightBrace) {
            let property_start = self.start();
            let property = self.property()?;
            if matches!(property, Property::Prototype(_)) && std::mem::replace(&mut has_prototype, true) {
                self.cover_error.get_or_insert(CoverError::DuplicatePrototype(property_start));
            }
            self.scratch.add(property);
            trailing_comma = self.separator(Kind::RightBrace)?;
        }
        let properties = self.list(from);
        let object = self.expr(start, ExprKind::Object(properties));
        self.arena[object].trailing_comma = trailing_comma;
        Ok(object)
    }

    fn property(&mut self) -> Parsed<Property> {
        if self.eat(Kind::Ellipsis) {
            return Ok(Property::Spread(self.assignment_or_pattern(In::Allowed)?));
        }
        let head = self.member_head(false)?;
        let key = head.key;
        if head.has_modifier() || self.at(Kind::LeftParen) {
            return Ok(Property::Method { key, kind: head.kind, function: self.function(&head.function_head())? });
        }
        if self.eat(Kind::Colon) {
            let value = self.assignment_or_pattern(In::Allowed)?;
            return Ok(if head.is_named(Name::PROTO) {
                Property::Prototype(value)
            } else {
                Property::Value { key, value }
            });
        }
        let (PropertyKey::Name(name), true) = (key, head.key_is_identifier) else { return Err(self.unexpected()) };
        self.check_identifier(name, head.key_span)?;
        let reference = self.refer_to_variable(name, head.key_span)?;
        let mut value = self.expr(head.start, ExprKind::Identifier(reference));
        if self.at(Kind::Equals) {
            self.cover_error.get_or_insert(CoverError::ShorthandInitializer(self.lexer.token.start));
            self.advance();
            let default = self.assignment(In::Allowed)?;
            value = self.expr(head.start, ExprKind::Assign { op: AssignOp::Assign, target: value, value: default });
        }
        Ok(Property::Value { key, value })
    }

    /// Consumes `word` if what follows shows it to be a modifier, and not itself the key.
    pub(super) fn eat_modifier(&mut self, word: Name) -> bool {
        use Kind::*;
        if self.word() != word {
            return false;
        }
        let next = self.lexer.peek(1);
        let starts_key =
            matches!(next.kind, Identifier | Keyword | PrivateName | String | Number | BigInt | LeftBracket);
        let is_modifier = match word {
            Name::ASYNC => (starts_key || next.kind == Kind::STAR) && !next.newline_before,
            Name::STATIC => starts_key || next.kind == Kind::STAR || next.kind == LeftBrace,
            _accessor => starts_key,
        };
        is_modifier && self.eat_word(word)
    }

    pub(super) fn member_head(&mut self, in_class: bool) -> Parsed<MemberHead> {
        let start = self.start();
        let is_async = self.eat_modifier(Name::ASYNC);
        let is_generator = self.eat(Kind::STAR);
        let plain = !is_async && !is_generator;
        let kind = if plain && self.eat_modifier(Name::GET) {
            MethodKind::Getter
        } else if plain && self.eat_modifier(Name::SET) {
            MethodKind::Setter
        } else {
            MethodKind::Method
        };
        let (key_start, key_is_identifier) = (self.start(), self.lexer.token.is_identifier_name());
        let private = in_class && self.at(Kind::PrivateName);
        let key = if private { PropertyKey::Private(self.private_reference()) } else { self.property_key()? };
        Ok(MemberHead {
            start,
            kind,
            is_async,
            is_generator,
            key,
            key_span: self.span_from(key_start),
            key_is_identifier,
        })
    }

    pub(super) fn property_key(&mut self) -> Parsed<PropertyKey> {
        Ok(if self.at(Kind::String) {
            PropertyKey::Name(self.string(true)?)
        } else if self.at(Kind::Number) {
            PropertyKey::Number(self.number()?)
        } else if self.at(Kind::BigInt) {
            PropertyKey::Computed(self.bigint())
        } else if self.eat(Kind::LeftBracket) {
            let key = self.assignment(In::Allowed)?;
            self.expect(Kind::RightBracket)?;
            PropertyKey::Computed(key)
        } else {
            PropertyKey::Name(self.identifier_name()?)
        })
    }
}
