//! Places that can be read and written, and the operators that write them.

use surmise_parser::ast::{AssignOp, ExprId, ExprKind, UpdateOp};
use surmise_parser::{Name, RefId, Span};

use super::assembler::{KEYED, PROPERTY, TYPES};
use super::closure::Naming;
use super::compiler::{Arg, Compiler};
use super::literal::Literal;
use super::variable::Write;
use crate::text::array_index;
use crate::{Dst, Instr, Reg, RuntimeOp};

/// How far `writes_last` looks into conditional expressions.
const BRANCH_DEPTH: u8 = 4;

#[derive(Clone, Copy)]
pub(super) enum Key {
    /// Not an array index.
    Name(Name),
    Value(Reg),
}

impl From<Key> for Arg {
    fn from(key: Key) -> Arg {
        match key {
            Key::Name(name) => Arg::Name(name),
            Key::Value(reg) => Arg::Reg(reg),
        }
    }
}

/// A target whose parts have been evaluated.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Variable { reference: RefId, holder: Option<Reg>, write: Write },
    Property { object: Reg, key: Key, position: u32 },
    Private { object: Reg, name: RefId },
    Super { prototype: Reg, key: Key, this: Reg },
}

impl Compiler<'_> {
    /// Evaluates the parts of a target, so that they keep their values while the code in `later` runs.
    pub(super) fn place(&mut self, target: ExprId, later: Span) -> Place {
        let ast = self.ast;
        match ast[target].kind {
            ExprKind::Identifier(reference) => self.variable_place(reference, Write::Assign),
            ExprKind::Member { object, name, .. } => {
                let object = self.operand_before(object, later);
                Place::Property { object, key: Key::Name(name), position: self.link_position(target) }
            }
            ExprKind::Index { object, index, .. } => {
                let object =
                    self.operand_before(object, Span::new(ast[index].span.start, later.end.max(ast[index].span.end)));
                Place::Property { object, key: self.key(index, later), position: self.link_position(target) }
            }
            ExprKind::PrivateMember { object, name, .. } => {
                Place::Private { object: self.operand_before(object, later), name }
            }
            ExprKind::SuperMember { key, this, home_object } => {
                let this = self.hidden_operand(this);
                let key = self.key(key, later);
                let prototype = self.temp();
                let object = self.hidden_operand(home_object);
                self.emit(Instr::GetPrototype { dst: Dst(prototype), object, slot: PROPERTY });
                Place::Super { prototype, key, this }
            }
            _ => {
                let object = self.operand(target);
                self.throw_new(RuntimeOp::NewReferenceError, "Invalid assignment target");
                Place::Property { object, key: Key::Name(Name::EMPTY), position: ast[target].span.start }
            }
        }
    }

    pub(super) fn variable_place(&mut self, reference: RefId, write: Write) -> Place {
        let holder = if write == Write::Assign { self.find_holder(reference, None) } else { None };
        Place::Variable { reference, holder, write }
    }

    pub(super) fn key(&mut self, expr: ExprId, later: Span) -> Key {
        match self.literal(expr) {
            Some(literal) => self.literal_key(literal),
            None => Key::Value(self.operand_before(expr, later)),
        }
    }

    pub(super) fn literal_key(&mut self, mut literal: Literal) -> Key {
        if let Literal::String(name) = literal {
            let Some(index) = array_index(self.ast.text(name)) else { return Key::Name(name) };
            literal = Literal::Number(index.into());
        }
        let reg = self.temp();
        self.load_literal(reg, literal);
        Key::Value(reg)
    }

    /// Converts a key now, for an object that must be neither `null` nor `undefined`.
    pub(super) fn convert_key(&mut self, object: Reg, key: Key) -> Key {
        let Key::Value(src) = key else { return key };
        let dst = self.temp();
        self.emit(Instr::ToKey { dst: Dst(dst), object, src, slot: TYPES });
        Key::Value(dst)
    }

    /// A place that is to be read and then written, whose key is converted just once.
    fn place_for_update(&mut self, target: ExprId, later: Span) -> Place {
        let has_primitive_key = matches!(self.ast[target].kind, ExprKind::Index { index, .. }
            if self.literal(index).is_some() || matches!(self.ast[index].kind, ExprKind::Binary { .. } | ExprKind::Update { .. }));
        let mut place = self.place(target, later);
        if let Place::Property { object, key, .. } | Place::Super { prototype: object, key, .. } = &mut place
            && !has_primitive_key
        {
            *key = self.convert_key(*object, *key);
        }
        place
    }

    pub(super) fn get_property(&mut self, object: Reg, key: Key, dst: Reg) {
        let instr = match key {
            Key::Name(name) => {
                Instr::GetProperty { dst: Dst(dst), object, name: self.name_constant(name), slot: PROPERTY }
            }
            Key::Value(key) => Instr::GetKeyed { dst: Dst(dst), object, key, slot: KEYED },
        };
        self.emit(instr);
    }

    pub(super) fn define_property(&mut self, object: Reg, key: Key, src: Reg) {
        let instr = match key {
            Key::Name(name) => Instr::DefineProperty { object, src, name: self.name_constant(name), slot: PROPERTY },
            Key::Value(key) => Instr::DefineKeyed { object, key, src, slot: KEYED },
        };
        self.emit(instr);
    }

    pub(super) fn load_place(&mut self, place: Place, dst: Reg) {
        match place {
            Place::Variable { reference, holder, .. } => self.load_name(reference, holder, false, dst),
            Place::Property { object, key, position } => {
                self.at(position);
                self.get_property(object, key, dst);
            }
            Place::Private { object, name } => self.get_private(object, name, dst),
            Place::Super { prototype, key: Key::Name(name), this } => {
                let name = self.name_constant(name);
                self.emit(Instr::GetSuper { dst: Dst(dst), object: prototype, this, name, slot: PROPERTY });
            }
            Place::Super { prototype, key, this } => {
                self.runtime(RuntimeOp::GetSuperKeyed, dst, &[Arg::Reg(prototype), key.into(), Arg::Reg(this)]);
            }
        }
    }

    pub(super) fn store_place(&mut self, place: Place, src: Reg) {
        let strict = self.strict;
        match place {
            Place::Variable { reference, holder, write } => {
                self.at(self.ast[reference].position);
                self.store_name(reference, holder, write, src);
            }
            Place::Property { object, key, position } => {
                let instr = match key {
                    Key::Name(name) => {
                        Instr::SetProperty { strict, object, src, name: self.name_constant(name), slot: PROPERTY }
                    }
                    Key::Value(key) => Instr::SetKeyed { strict, object, key, src, slot: KEYED },
                };
                self.at(position);
                self.emit(instr);
            }
            Place::Private { object, name } => self.set_private(object, name, src),
            Place::Super { prototype, key, this } => {
                let args = [Arg::Reg(prototype), key.into(), Arg::Reg(src), Arg::Reg(this), Arg::Flag(strict)];
                self.perform(RuntimeOp::SetSuper, &args);
            }
        }
    }

    /// The register that is the place itself, so that the last instruction of a computation can write it.
    pub(super) fn place_register(&mut self, place: Place) -> Option<Reg> {
        let Place::Variable { reference, write, .. } = place else { return None };
        self.writable_register(reference, write).map(|(_, reg)| reg)
    }

    /// Like `place_register`, if the code in `span` may also use the register as it likes.
    pub(super) fn scratch_register(&mut self, place: Place, span: Span) -> Option<Reg> {
        let Place::Variable { reference, write, .. } = place else { return None };
        let (binding, reg) = self.writable_register(reference, write)?;
        self.is_unobserved(binding, write, span).then_some(reg)
    }

    /// Evaluates `value` and stores it. Gives a register with the value, which is `spare` if that saves a move.
    pub(super) fn assign_to(&mut self, place: Place, value: ExprId, naming: Naming, spare: Option<Reg>) -> Reg {
        let mut direct = None;
        if let Place::Variable { reference, write, .. } = place
            && let Some((binding, reg)) = self.writable_register(reference, write)
            && (self.writes_last(value, binding, BRANCH_DEPTH)
                || self.is_unobserved(binding, write, self.ast[value].span))
        {
            direct = Some(reg);
        }
        let existing = if direct.is_none() { self.in_variable(value, Span::default()) } else { None };
        let reg = existing.unwrap_or_else(|| {
            let reg = direct.or(spare).unwrap_or_else(|| self.temp());
            self.named_value(value, naming, reg);
            reg
        });
        self.store_place(place, reg);
        reg
    }

    pub(super) fn assign(&mut self, op: AssignOp, target: ExprId, value: ExprId, dst: Option<Reg>) {
        let later = self.ast[value].span;
        let naming = self.naming_for(op, target);
        let result = match op {
            AssignOp::Assign => {
                let place = self.place(target, later);
                let result = self.assign_to(place, value, naming, dst);
                if let (ExprKind::Member { .. }, ExprKind::Function(_)) = (self.ast[target].kind, self.ast[value].kind)
                    && let Some(template) = self.tables.children.last_mut().and_then(std::sync::Arc::get_mut)
                {
                    template.assigned_to = self.ast[target].span;
                }
                result
            }
            AssignOp::Binary(op) => {
                let place = self.place_for_update(target, later);
                let result = self.place_register(place).or(dst).unwrap_or_else(|| self.temp());
                let old = self.in_variable(target, later).unwrap_or_else(|| {
                    let old = self.temp();
                    self.load_place(place, old);
                    old
                });
                self.apply(op, old, value, self.ast[target].span.end, result);
                self.store_place(place, result);
                result
            }
            AssignOp::Logical(op) => {
                let place = self.place_for_update(target, later);
                let variable = self.place_register(place);
                let result = variable.or(dst).unwrap_or_else(|| self.temp());
                self.load_place(place, result);
                self.skippable(|c, end| {
                    c.jump_if_decided(op, result, end);
                    let new = c.assign_to(place, value, naming, variable.is_none().then_some(result));
                    c.copy(result, new);
                });
                result
            }
        };
        dst.into_iter().for_each(|dst| self.copy(dst, result));
    }

    pub(super) fn update(&mut self, op: UpdateOp, prefix: bool, target: ExprId, dst: Option<Reg>) {
        let place = self.place_for_update(target, Span::default());
        let new = self.place_register(place).or(dst.filter(|_| prefix)).unwrap_or_else(|| self.temp());
        self.load_place(place, new);
        let src = dst.filter(|_| !prefix).map_or(new, |old| {
            self.emit(Instr::ToNumeric { dst: Dst(old), src: new, slot: TYPES });
            old
        });
        self.emit(match op {
            UpdateOp::Increment => Instr::Increment { dst: Dst(new), src, slot: TYPES },
            UpdateOp::Decrement => Instr::Decrement { dst: Dst(new), src, slot: TYPES },
        });
        self.store_place(place, new);
        dst.filter(|_| prefix).into_iter().for_each(|dst| self.copy(dst, new));
    }
}
