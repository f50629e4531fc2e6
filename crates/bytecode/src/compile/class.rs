//! Class definitions, and the code that runs when a class is constructed.

use surmise_parser::ast::{self, Class, ClassId, ClassMember, ClassMemberKind, ExprId, FunctionId, FunctionInfo};
use surmise_parser::ast::{MethodKind, PropertyKey, SuperCallReferences};
use surmise_parser::{BindingId, BindingKind, List, Name, Span};

use super::assembler::{CALL, KEYED, PROPERTY};
use super::assignment::Key;
use super::closure::{HOME_OBJECT, INSTANCE_INITIALIZER, Naming, kind_of, needs_home};
use super::compiler::{Arg, Compiler};
use super::literal::Literal;
use crate::{Dst, EnvSlot, FunctionKind, Immediate, Instr, Reg, RuntimeOp, Text};

// What an arrow or eval code needs for `super()`: the environment that stands in the constructor's hidden binding.
const CONSTRUCTOR: EnvSlot = EnvSlot(0);
const ITS_INITIALIZER: EnvSlot = EnvSlot(1);

/// The prototype or the constructor, as what members are defined on.
#[derive(Clone, Copy)]
struct Side {
    object: Reg,
    home: Option<Reg>,
}

impl Compiler<'_> {
    pub(super) fn class(&mut self, id: ClassId, naming: Naming, dst: Reg) {
        if self.must_stop() {
            return;
        }
        let class = &self.ast[id];
        let strict = std::mem::replace(&mut self.strict, true);
        self.in_scope(class.scope, |c| {
            let heritage = c.temp();
            match class.heritage {
                Some(expr) => c.value(expr, heritage),
                None => c.load_immediate(heritage, Immediate::Hole),
            }
            c.in_scope(class.body_scope, |c| {
                c.class_body(class, class.name.map_or(naming, Naming::Name), heritage, dst)
            });
        });
        self.strict = strict;
    }

    fn class_body(&mut self, class: &Class, naming: Naming, heritage: Reg, constructor: Reg) {
        let ast = self.ast;
        let brands = self.create_private_names(class.body_scope);
        let prototype = self.temp();
        self.at(class.heritage.map_or(class.span, |heritage| ast[heritage].span).start);
        self.runtime(RuntimeOp::NewClassPrototype, prototype, &[Arg::Reg(heritage)]);
        let instances = self.side(class, false, prototype);
        self.class_constructor(class, naming, instances.home, constructor);
        self.perform(RuntimeOp::LinkClass, &[constructor, prototype, heritage].map(Arg::Reg));
        let statics = self.side(class, true, constructor);

        if let Some((env, initializer)) = instances.home.zip(class.instance_initializer) {
            let src = self.initializer(initializer, instances);
            self.emit(Instr::StoreScoped { env, src, index: INSTANCE_INITIALIZER });
        }
        if let Some((brand, stash)) = brands.of_instances.zip(self.brand_stash(class)) {
            self.store_binding(stash, brand);
        }
        for member in &ast[class.members] {
            self.with_temps(|c| c.class_member(member, if member.is_static { statics } else { instances }));
        }
        if let Some(binding) = class.binding {
            self.store_binding(binding, constructor);
        }
        if let Some(brand) = brands.of_class {
            self.add_brand(constructor, brand);
        }
        if let Some(initializer) = class.static_initializer {
            let closure = self.initializer(initializer, statics);
            self.call_method(closure, constructor, None, closure);
        }
    }

    fn side(&mut self, class: &Class, is_static: bool, object: Reg) -> Side {
        let ast = self.ast;
        let methods = ast[class.members].iter().filter_map(|member| match member.kind {
            ClassMemberKind::Method { function, .. } => (member.is_static == is_static).then_some(function),
            ClassMemberKind::Field { .. } | ClassMemberKind::StaticBlock(_) => None,
        });
        let mut functions = methods.chain(if is_static { class.static_initializer } else { class.constructor });
        let holds_initializer = !is_static && class.instance_initializer.is_some();
        let home = (holds_initializer || functions.any(|function| needs_home(&ast[function].info))).then(|| {
            let env = self.new_home();
            self.emit(Instr::StoreScoped { env, src: object, index: HOME_OBJECT });
            env
        });
        Side { object, home }
    }

    fn initializer(&mut self, function: FunctionId, side: Side) -> Reg {
        let closure = self.temp();
        self.method(function, MethodKind::Method, Naming::Name(Name::EMPTY), side.home, closure);
        closure
    }

    /// The binding that carries the brand to the instance initializer: that of the first private method.
    fn brand_stash(&self, class: &Class) -> Option<BindingId> {
        let is_method =
            |member: &&ClassMember| !member.is_static && matches!(member.kind, ClassMemberKind::Method { .. });
        self.ast[class.members].iter().filter(is_method).find_map(|member| member.stash)
    }

    fn class_constructor(&mut self, class: &Class, naming: Naming, home: Option<Reg>, dst: Reg) {
        let name = self.text(naming.known());
        let (info, body) = match class.constructor {
            Some(function) => (FunctionInfo { span: class.span, ..self.ast[function].info }, self.body_of(function)),
            None => {
                let derived = class.heritage.is_some();
                let info = FunctionInfo {
                    span: class.span,
                    kind: if derived {
                        ast::FunctionKind::DerivedConstructor
                    } else {
                        ast::FunctionKind::BaseConstructor
                    },
                    is_async: false,
                    is_generator: false,
                    strict: true,
                    length: 0,
                    uses_home_object: false,
                    has_instance_initializer: class.instance_initializer.is_some(),
                };
                let mut compiler = Compiler::new(self.unit, kind_of(&info), true, class.body_scope, class.span.start);
                compiler.has_instance_initializer = info.has_instance_initializer;
                compiler.name = Some(&name);
                compiler.default_constructor();
                (info, self.compiled_body(compiler.finish()))
            }
        };
        self.closure(&info, body, name, home, dst);
        self.name_at_run_time(dst, naming, "");
    }

    fn class_member(&mut self, member: &ClassMember, side: Side) {
        self.at(member.span.start);
        match member.kind {
            ClassMemberKind::Method { key: PropertyKey::Private(name), kind, function } => {
                let closure = self.temp();
                self.method(function, kind, Naming::Name(self.ast[name].name), side.home, closure);
                self.store_private_method(name, kind, closure);
            }
            ClassMemberKind::Method { key, kind, function } => {
                let key = self.property_key(key, side.object);
                let closure = self.temp();
                self.method(function, kind, key.into(), side.home, closure);
                self.define_method(side.object, key, kind, closure, false);
            }
            ClassMemberKind::Field { key, .. } => {
                if let (PropertyKey::Computed(expr), Some(stash)) = (key, member.stash) {
                    let key = Key::Value(self.operand(expr));
                    if let Key::Value(key) = self.convert_key(side.object, key) {
                        self.store_binding(stash, key);
                    }
                }
            }
            ClassMemberKind::StaticBlock(_) => {}
        }
    }

    /// The body of a class's initializer.
    pub(super) fn initialize_members(&mut self, class: ClassId, is_static: bool) {
        let ast = self.ast;
        if let Some(stash) = self.brand_stash(&ast[class]).filter(|_| !is_static) {
            self.with_temps(|c| {
                let brand = c.binding_operand(stash, false);
                c.add_brand(Reg::THIS, brand);
            });
        }
        for member in ast[ast[class].members].iter().filter(|member| member.is_static == is_static) {
            match member.kind {
                ClassMemberKind::Field { key, value } => self.with_temps(|c| c.field(member, key, value)),
                ClassMemberKind::StaticBlock(block) => self.block(block),
                ClassMemberKind::Method { .. } => {}
            }
        }
    }

    fn field(&mut self, member: &ClassMember, key: PropertyKey, value: Option<ExprId>) {
        let evaluate = |c: &mut Self, naming| {
            let src = c.temp();
            match value {
                Some(value) => c.named_value(value, naming, src),
                None => c.load_undefined(src),
            }
            c.at(member.span.start);
            src
        };
        let key = match key {
            PropertyKey::Name(name) => self.literal_key(Literal::String(name)),
            PropertyKey::Number(number) => self.literal_key(Literal::Number(number)),
            PropertyKey::Computed(_) => {
                Key::Value(self.binding_operand(member.stash.expect("a computed key is stashed"), false))
            }
            PropertyKey::Private(name) => {
                let src = evaluate(self, Naming::Name(self.ast[name].name));
                let key = self.hidden_operand(name);
                return self.emit(Instr::DefinePrivate { object: Reg::THIS, key, src, slot: KEYED });
            }
        };
        let src = evaluate(self, key.into());
        self.define_property(Reg::THIS, key, src);
    }

    /// What every constructor does before its parameters are bound.
    pub(super) fn begin_constructor(&mut self, new_target: Reg) {
        self.emit(Instr::LoadNewTarget { dst: Dst(new_target) });
        self.skippable(|c, constructing| {
            c.jump_is(false, new_target, Immediate::Undefined, constructing);
            let name = c.name.filter(|name| !name.is_empty()).map_or("(anonymous)".into(), Text::to_string);
            c.throw_type_error(&format!("Class constructor {name} cannot be invoked without 'new'"));
        });
        if self.kind == FunctionKind::BaseConstructor {
            self.initialize_instance(Reg::THIS);
        }
    }

    fn initialize_instance(&mut self, this: Reg) {
        if self.has_instance_initializer {
            let initializer = self.with_temps(Self::temp);
            self.load_from_home(INSTANCE_INITIALIZER, initializer);
            self.call_method(initializer, this, None, initializer);
        }
    }

    fn default_constructor(&mut self) {
        let new_target = self.temp();
        self.begin_constructor(new_target);
        if self.kind == FunctionKind::BaseConstructor {
            return self.emit(Instr::Return { src: Reg::THIS });
        }
        let (callee, array) = (self.temp(), self.temp());
        self.tables.keeps_arguments = true;
        self.emit(Instr::NewRest { dst: Dst(array), skip: 0 });
        self.emit(Instr::GetPrototype { dst: Dst(callee), object: Reg::CALLEE, slot: PROPERTY });
        self.emit(Instr::ConstructSpread { dst: Dst(callee), callee, new_target, array, slot: CALL });
        self.initialize_instance(callee);
        self.emit(Instr::Return { src: callee });
    }

    /// Makes what the code inside a constructor needs to call `super()`.
    pub(super) fn share_constructor(&mut self, env: Reg) {
        let initializer = self.undefined();
        self.emit(Instr::NewEnv { dst: Dst(env), parent: initializer, size: 2 });
        if self.has_instance_initializer {
            self.load_from_home(INSTANCE_INITIALIZER, initializer);
        }
        self.emit(Instr::StoreScoped { env, src: Reg::CALLEE, index: CONSTRUCTOR });
        self.emit(Instr::StoreScoped { env, src: initializer, index: ITS_INITIALIZER });
    }

    pub(super) fn super_call(
        &mut self,
        arguments: List<ExprId>,
        references: SuperCallReferences,
        span: Span,
        dst: Reg,
    ) {
        let shared =
            (self.kind != FunctionKind::DerivedConstructor).then(|| self.hidden_operand(references.active_function()));
        let callee = self.temp();
        let object = shared.map_or(Reg::CALLEE, |env| {
            self.load_hidden(env, CONSTRUCTOR, callee);
            callee
        });
        self.emit(Instr::GetPrototype { dst: Dst(callee), object, slot: PROPERTY });
        let new_target = self.hidden_operand(references.new_target());
        self.construct(callee, new_target, arguments, span.start, dst);

        let this = self.ast[references.this()].binding.expect("a derived constructor binds `this`");
        self.skippable(|c, first_call| {
            let old = c.binding_operand(this, false);
            c.jump_is(true, old, Immediate::Hole, first_call);
            c.throw_new(RuntimeOp::NewReferenceError, "Super constructor may only be called once");
        });
        self.store_binding(this, dst);
        let Some(env) = shared else { return self.initialize_instance(dst) };
        self.skippable(|c, end| {
            c.load_hidden(env, ITS_INITIALIZER, callee);
            c.jump_is(true, callee, Immediate::Undefined, end);
            c.call_method(callee, dst, None, callee);
        });
    }

    /// `value` is `None` where the constructor returns nothing.
    pub(super) fn return_from_derived_constructor(&mut self, value: Option<Reg>) {
        let ast = self.ast;
        if let Some(src) = value {
            self.skippable(|c, primitive| {
                c.emit(Instr::JumpObject { when: false, src, to: primitive.into() });
                c.emit(Instr::Return { src });
            });
            self.skippable(|c, nothing| {
                c.jump_is(true, src, Immediate::Undefined, nothing);
                c.throw_type_error("Derived constructors may only return object or undefined");
            });
        }
        let this = ast.bindings(self.root).find(|&binding| ast[binding].kind == BindingKind::This);
        let src = self.binding_operand(this.expect("a derived constructor binds `this`"), true);
        self.emit(Instr::Return { src });
    }
}
