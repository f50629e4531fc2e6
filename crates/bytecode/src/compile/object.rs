//! Array and object literals.

use smallvec::SmallVec;
use surmise_parser::ast::{ExprId, ExprKind, MethodKind, Property, PropertyKey};
use surmise_parser::{Name, Span};

use super::assembler::ALLOC;
use super::assignment::Key;
use super::closure::{HOME_OBJECT, Naming};
use super::compiler::{Arg, Compiler};
use super::literal::Literal;
use crate::text::array_index;
use crate::{Constant, Dst, Instr, Reg, RuntimeOp};

/// The elements of an array literal after this many are appended one by one.
const MAX_REGISTER_ELEMENTS: usize = 64;

impl Compiler<'_> {
    /// How many elements the array is created with.
    pub(super) fn array_prefix(&self, elements: &[ExprId]) -> usize {
        let is_plain = |&&element: &&ExprId| !matches!(self.ast[element].kind, ExprKind::Spread(_));
        elements.iter().take(MAX_REGISTER_ELEMENTS).take_while(is_plain).count()
    }

    pub(super) fn array(&mut self, elements: &[ExprId], dst: Reg) {
        let literals: Option<Vec<_>> = elements.iter().map(|&element| self.literal(element)).collect();
        if let Some(literals) = literals.filter(|literals| !literals.is_empty()) {
            let list = literals.into_iter().map(|literal| self.literal_constant(literal)).collect();
            let values = self.add_constant(Constant::List(list));
            return self.emit(Instr::NewConstArray { dst: Dst(dst), values, slot: ALLOC });
        }
        let (prefix, rest) = elements.split_at(self.array_prefix(elements));
        self.with_temps(|c| {
            let first = Reg(c.top);
            c.push_values(prefix);
            c.emit(Instr::NewArray { dst: Dst(dst), values: c.taken_since(first), slot: ALLOC });
        });
        for &element in rest {
            if let ExprKind::Spread(iterable) = self.ast[element].kind {
                self.perform(RuntimeOp::AppendSpread, &[Arg::Reg(dst), Arg::Expr(iterable)]);
                self.asm.blame(self.ast[iterable].span);
            } else {
                let src = self.with_temps(|c| c.operand(element));
                self.emit(Instr::ArrayAppend { array: dst, src });
            }
        }
    }

    pub(super) fn object(&mut self, properties: &[Property], dst: Reg) {
        let ast = self.ast;
        let needs_home = |property: &Property| matches!(*property, Property::Method { function, .. } if ast[function].info.uses_home_object);
        let home = properties.iter().any(needs_home).then(|| self.new_home());

        let created = match properties.first() {
            Some(&Property::Spread(source)) => {
                let source = self.operand(source);
                self.runtime(RuntimeOp::ObjectRest, dst, &[Arg::Reg(source)]);
                1
            }
            Some(_) | None => self.new_object(properties, home, dst),
        };
        if let Some(env) = home {
            self.emit(Instr::StoreScoped { env, src: dst, index: HOME_OBJECT });
        }
        for property in &properties[created..] {
            self.with_temps(|c| c.add_property(dst, property, home));
        }
    }

    /// Creates an object with as many of the first properties as have plain, distinct names, and gives their number.
    fn new_object(&mut self, properties: &[Property], home: Option<Reg>, dst: Reg) -> usize {
        let ast = self.ast;
        let mut names: SmallVec<[Name; 16]> = SmallVec::new();
        self.with_temps(|c| {
            let first = Reg(c.top);
            for property in properties.iter().take(Constant::MAX_KEYS) {
                let (Property::Value { key: PropertyKey::Name(name), .. }
                | Property::Method { key: PropertyKey::Name(name), kind: MethodKind::Method, .. }) = *property
                else {
                    break;
                };
                if array_index(ast.text(name)).is_some() || names.contains(&name) {
                    break;
                }
                names.push(name);
                let reg = c.temp();
                c.property_value(property, Naming::Name(name), home, reg);
            }
            let keys = c.add_constant(Constant::Keys(names.iter().map(|&name| c.text(name)).collect()));
            c.emit(Instr::NewObject { dst: Dst(dst), values: c.taken_since(first), keys, slot: ALLOC });
        });
        names.len()
    }

    fn property_value(&mut self, property: &Property, naming: Naming, home: Option<Reg>, dst: Reg) {
        match *property {
            Property::Value { value, .. } => self.named_value(value, naming, dst),
            Property::Method { kind, function, .. } => self.method(function, kind, naming, home, dst),
            Property::Prototype(value) | Property::Spread(value) => self.value(value, dst),
        }
    }

    fn add_property(&mut self, object: Reg, property: &Property, home: Option<Reg>) {
        let (key, kind) = match *property {
            Property::Value { key, .. } => (key, MethodKind::Method),
            Property::Method { key, kind, .. } => (key, kind),
            Property::Prototype(value) => {
                return self.perform(RuntimeOp::SetLiteralPrototype, &[Arg::Reg(object), Arg::Expr(value)]);
            }
            Property::Spread(source) => {
                return self.perform(RuntimeOp::CopyProperties, &[Arg::Reg(object), Arg::Expr(source)]);
            }
        };
        let key = self.property_key(key, object);
        let value = self.temp();
        self.property_value(property, key.into(), home, value);
        match kind {
            MethodKind::Method => self.define_property(object, key, value),
            MethodKind::Getter | MethodKind::Setter => self.define_method(object, key, kind, value, true),
        }
    }

    pub(super) fn define_method(&mut self, object: Reg, key: Key, kind: MethodKind, closure: Reg, enumerable: bool) {
        let op = match kind {
            MethodKind::Method => RuntimeOp::DefineMethod,
            MethodKind::Getter => RuntimeOp::DefineGetter,
            MethodKind::Setter => RuntimeOp::DefineSetter,
        };
        self.perform(op, &[Arg::Reg(object), key.into(), Arg::Reg(closure), Arg::Flag(enumerable)]);
    }

    /// Evaluates and converts the key of a property of `object`.
    pub(super) fn property_key(&mut self, key: PropertyKey, object: Reg) -> Key {
        match key {
            PropertyKey::Name(name) => self.literal_key(Literal::String(name)),
            PropertyKey::Number(number) => self.literal_key(Literal::Number(number)),
            PropertyKey::Computed(expr) => {
                let key = self.key(expr, Span::default());
                self.convert_key(object, key)
            }
            PropertyKey::Private(_) => unreachable!("a class handles its private names"),
        }
    }
}
