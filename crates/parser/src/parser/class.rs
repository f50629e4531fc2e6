//! Classes. Fields and static blocks are scattered through the body, yet belong to two synthetic methods, so each of
//! those has a scope that is reopened for every piece.

use super::function::FunctionHead;
use super::literal::MemberHead;
use super::{Await, In, Parsed, Parser, Pass};
use crate::ast::{
    Class, ClassId, ClassMember, ClassMemberKind, Function, FunctionCode, FunctionId, FunctionInfo, FunctionKind,
    MethodKind, Pattern, PropertyKey, StmtId, StmtKind,
};
use crate::lexer::Kind;
use crate::names::Name;
use crate::scope::{BindingKind, PrivateKind, ScopeId, ScopeKind};

/// What the members have added up to so far.
struct Members {
    class_start: u32,
    is_derived: bool,
    constructor: Option<FunctionId>,
    instance: Initializer,
    statics: Initializer,
}

#[derive(Clone, Copy, Default)]
struct Initializer {
    scope: Option<ScopeId>,
    uses_home_object: bool,
}

impl Parser<'_> {
    #[inline(never)]
    pub(super) fn class_declaration(&mut self) -> Parsed<StmtId> {
        let (start, name) = (self.start(), self.lexer.peek(1));
        let class = self.class()?;
        if self.arena[class].name.is_none() {
            return self.fail(name.span(), "A class declaration requires a name");
        }
        let target = self.bind(name.name, name.span(), BindingKind::Let)?;
        self.initialize(Pattern::Identifier(target), self.previous_end)?;
        Ok(self.stmt(start, StmtKind::Class { target, class }))
    }

    #[inline(never)]
    pub(super) fn class(&mut self) -> Parsed<ClassId> {
        self.check_stack()?;
        let start = self.start();
        let was_strict = std::mem::replace(&mut self.context.strict, true);
        self.advance();
        let scope = self.open_scope(ScopeKind::Class);
        let name = if self.at(Kind::Identifier) { Some(self.binding_identifier()?) } else { None };
        let binding = name.map(|(name, span)| self.declare(name, span, BindingKind::Const)).transpose()?;
        let heritage =
            if self.eat_word(Name::EXTENDS) { Some(self.not_a_pattern(Self::left_hand_side)?) } else { None };

        let body_scope = self.open_scope(ScopeKind::ClassBody);
        let from = self.scratch.len::<ClassMember>();
        let mut members = Members {
            class_start: start,
            is_derived: heritage.is_some(),
            constructor: None,
            instance: Initializer::default(),
            statics: Initializer::default(),
        };
        self.expect(Kind::LeftBrace)?;
        while !self.eat(Kind::RightBrace) {
            if !self.eat(Kind::Semicolon) {
                self.class_member(&mut members)?;
            }
        }
        if let Some(binding) = binding {
            self.arena[binding].initialized_at = self.previous_end;
        }
        self.close_scope();
        self.close_scope();
        self.context.strict = was_strict;

        let class = Class {
            span: self.span_from(start),
            name: name.map(|name| name.0),
            scope,
            binding,
            heritage,
            body_scope,
            constructor: members.constructor,
            members: self.list(from),
            instance_initializer: None,
            static_initializer: None,
        };
        let class = self.arena.add(class);
        self.attach_initializers(class, &members);
        Ok(class)
    }

    fn attach_initializers(&mut self, class: ClassId, members: &Members) {
        let Class { span, body_scope, .. } = self.arena[class];
        let mut synthesize = |initializer: Initializer, is_static| {
            let code = FunctionCode::ClassInitializer { scope: initializer.scope?, class, is_static };
            let info = FunctionInfo {
                span,
                kind: FunctionKind::ClassInitializer,
                is_async: false,
                is_generator: false,
                strict: true,
                length: 0,
                uses_home_object: initializer.uses_home_object,
                has_instance_initializer: false,
            };
            Some(self.arena.add(Function { info, name: None, enclosing_scope: Some(body_scope), code }))
        };
        let (instance, statics) = (synthesize(members.instance, false), synthesize(members.statics, true));
        self.arena[class].instance_initializer = instance;
        self.arena[class].static_initializer = statics;
        if let (Some(constructor), Some(_)) = (members.constructor, instance) {
            self.arena[constructor].info.has_instance_initializer = true;
            if let (Pass::Load { functions, .. }, FunctionCode::Lazy(index)) =
                (&mut self.pass, self.arena[constructor].code)
            {
                functions[index.0 as usize].info.has_instance_initializer = true;
            }
        }
    }

    fn class_member(&mut self, members: &mut Members) -> Parsed<()> {
        let start = self.start();
        let is_static = self.eat_modifier(Name::STATIC);
        let mut needs_stash = false;
        let kind = if is_static && self.at(Kind::LeftBrace) {
            ClassMemberKind::StaticBlock(self.in_initializer(members, true, |parser| {
                parser.context.awaits = Await::Reserved;
                parser.block(ScopeKind::StaticBlock)
            })?)
        } else {
            let head = self.member_head(true)?;
            let (key, is_method) = (head.key, head.has_modifier() || self.at(Kind::LeftParen));
            if is_static && head.is_named(Name::PROTOTYPE) {
                return self.fail(head.key_span, "Classes may not have a static property named 'prototype'");
            }
            if head.is_named(Name::CONSTRUCTOR) && !is_method {
                return self.fail(head.key_span, "Classes may not have a field named 'constructor'");
            }
            if head.is_named(Name::CONSTRUCTOR) && !is_static {
                return self.constructor(members, &head);
            }
            self.declare_private_member(&head, is_method, is_static)?;
            if is_method {
                needs_stash = matches!(key, PropertyKey::Private(_)) && !is_static;
                if needs_stash {
                    self.in_initializer(members, false, |_| Ok(()))?;
                }
                ClassMemberKind::Method { key, kind: head.kind, function: self.function(&head.function_head())? }
            } else {
                needs_stash = matches!(key, PropertyKey::Computed(_));
                let value = self.in_initializer(members, is_static, |parser| parser.initializer(In::Allowed))?;
                self.semicolon()?;
                ClassMemberKind::Field { key, value }
            }
        };
        let stash = needs_stash.then(|| self.declare_hidden(Name::EMPTY, BindingKind::Stash));
        self.scratch.add(ClassMember { kind, is_static, stash, span: self.span_from(start) });
        Ok(())
    }

    fn constructor(&mut self, members: &mut Members, head: &MemberHead) -> Parsed<()> {
        if head.has_modifier() {
            return self.fail(head.key_span, "Class constructor may not be an accessor, a generator or async");
        }
        if members.constructor.is_some() {
            return self.fail(head.key_span, "A class may only have one constructor");
        }
        let kind = if members.is_derived { FunctionKind::DerivedConstructor } else { FunctionKind::BaseConstructor };
        members.constructor = Some(self.function(&FunctionHead::new(kind, head.start))?);
        Ok(())
    }

    fn declare_private_member(&mut self, head: &MemberHead, is_method: bool, is_static: bool) -> Parsed<()> {
        let PropertyKey::Private(reference) = head.key else { return Ok(()) };
        let name = self.arena[reference].name;
        if name == Name::PRIVATE_CONSTRUCTOR {
            return self.fail(head.key_span, "Classes may not have a field named '#constructor'");
        }
        let kind = match head.kind {
            MethodKind::Getter => PrivateKind::Getter,
            MethodKind::Setter => PrivateKind::Setter,
            MethodKind::Method if is_method => PrivateKind::Method,
            MethodKind::Method => PrivateKind::Field,
        };
        self.declare(name, head.key_span, BindingKind::PrivateName { kind, is_static }).map(drop)
    }

    fn in_initializer<T>(
        &mut self,
        members: &mut Members,
        is_static: bool,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let initializer = if is_static { &mut members.statics } else { &mut members.instance };
        let outer = self.enter_context(&FunctionHead::new(FunctionKind::ClassInitializer, members.class_start));
        match initializer.scope {
            Some(scope) => self.reopen_scope(scope),
            None => {
                let scope = self.open_scope(ScopeKind::Function(FunctionKind::ClassInitializer));
                self.arena[scope].created_at = members.class_start;
                initializer.scope = Some(scope);
            }
        }
        let result = parse(self)?;
        initializer.uses_home_object |= self.close_initializer_scope();
        self.context = outer;
        Ok(result)
    }
}
