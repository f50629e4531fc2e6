//! Private names.
//!
//! The binding of a private field holds its private name. That of a method or an accessor holds a small environment
//! with its closures and the *brand*: the one private name that marks every object which has the class's methods.

use surmise_parser::ast::{ExprId, MethodKind};
use surmise_parser::{BindingId, BindingKind, PrivateKind, RefId, ScopeId};

use super::assembler::KEYED;
use super::compiler::{Arg, Compiler};
use crate::{Dst, EnvSlot, Instr, Reg, RuntimeOp};

const BRAND: EnvSlot = EnvSlot(0);
const METHOD_OR_GETTER: EnvSlot = EnvSlot(1);
const SETTER: EnvSlot = EnvSlot(2);
const RECORD_SIZE: u32 = 3;

/// The brands of a class, where it needs them.
#[derive(Clone, Copy, Default)]
pub(super) struct Brands {
    pub(super) of_instances: Option<Reg>,
    pub(super) of_class: Option<Reg>,
}

impl Compiler<'_> {
    pub(super) fn create_private_names(&mut self, scope: ScopeId) -> Brands {
        let ast = self.ast;
        let mut brands = Brands::default();
        for binding in ast.bindings(scope) {
            let BindingKind::PrivateName { kind, is_static } = ast[binding].kind else { continue };
            let create = |c: &mut Self, dst| c.runtime(RuntimeOp::NewPrivateName, dst, &[Arg::Name(ast[binding].name)]);
            if kind == PrivateKind::Field {
                self.initialize_with(binding, create);
                continue;
            }
            let brand = if is_static { &mut brands.of_class } else { &mut brands.of_instances };
            let brand = *brand.get_or_insert_with(|| {
                let brand = self.temp();
                create(self, brand);
                brand
            });
            self.initialize_with(binding, |c, env| {
                c.load_undefined(env);
                c.emit(Instr::NewEnv { dst: Dst(env), parent: env, size: RECORD_SIZE });
                c.emit(Instr::StoreScoped { env, src: brand, index: BRAND });
            });
        }
        brands
    }

    pub(super) fn store_private_method(&mut self, name: RefId, kind: MethodKind, closure: Reg) {
        let env = self.hidden_operand(name);
        let index = if kind == MethodKind::Setter { SETTER } else { METHOD_OR_GETTER };
        self.emit(Instr::StoreScoped { env, src: closure, index });
    }

    fn private_binding(&self, name: RefId) -> (BindingId, PrivateKind) {
        let binding = self.ast[name].binding.expect("the parser rejects undeclared private names");
        let BindingKind::PrivateName { kind, .. } = self.ast[binding].kind else {
            unreachable!("it is a private name")
        };
        (binding, kind)
    }

    /// The name's kind, its binding's value, and the private name that an object must have.
    fn private_parts(&mut self, name: RefId) -> (PrivateKind, Reg, Reg) {
        let (binding, kind) = self.private_binding(name);
        self.at(self.ast[name].position);
        let value = self.binding_operand(binding, false);
        if kind == PrivateKind::Field {
            return (kind, value, value);
        }
        let brand = self.temp();
        self.load_hidden(value, BRAND, brand);
        (kind, value, brand)
    }

    fn refuse_private(&mut self, name: RefId, reason: &str) {
        self.throw_type_error(&format!("'{}' {reason}", self.ast.text(self.ast[name].name)));
    }

    pub(super) fn get_private(&mut self, object: Reg, name: RefId, dst: Reg) {
        self.with_temps(|c| {
            let (kind, record, key) = c.private_parts(name);
            c.emit(Instr::GetPrivate {
                dst: Dst(if kind == PrivateKind::Field { dst } else { key }),
                object,
                key,
                slot: KEYED,
            });
            match kind {
                PrivateKind::Field => {}
                PrivateKind::Method => c.load_hidden(record, METHOD_OR_GETTER, dst),
                PrivateKind::Getter | PrivateKind::GetterAndSetter => {
                    c.load_hidden(record, METHOD_OR_GETTER, key);
                    c.call_method(key, object, None, dst);
                }
                PrivateKind::Setter => c.refuse_private(name, "was defined without a getter"),
            }
        });
    }

    pub(super) fn set_private(&mut self, object: Reg, name: RefId, src: Reg) {
        self.with_temps(|c| {
            let (kind, record, key) = c.private_parts(name);
            if kind != PrivateKind::Field {
                c.emit(Instr::GetPrivate { dst: Dst(key), object, key, slot: KEYED });
            }
            match kind {
                PrivateKind::Field => c.emit(Instr::SetPrivate { object, key, src, slot: KEYED }),
                PrivateKind::Method => c.refuse_private(name, "is a method, and cannot be assigned"),
                PrivateKind::Getter => c.refuse_private(name, "was defined without a setter"),
                PrivateKind::Setter | PrivateKind::GetterAndSetter => {
                    c.load_hidden(record, SETTER, key);
                    c.call_method(key, object, Some(src), key);
                }
            }
        });
    }

    pub(super) fn private_in(&mut self, name: RefId, object: ExprId, dst: Reg) {
        let object = self.operand(object);
        let (_, _, key) = self.private_parts(name);
        self.runtime(RuntimeOp::HasPrivate, dst, &[Arg::Reg(object), Arg::Reg(key)]);
    }

    pub(super) fn add_brand(&mut self, object: Reg, brand: Reg) {
        let src = self.with_temps(Self::undefined);
        self.emit(Instr::DefinePrivate { object, key: brand, src, slot: KEYED });
    }
}
