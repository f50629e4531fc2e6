//! Reading and writing variables.

use surmise_parser::{BindingId, BindingKind, Mutability, Name, RefId, Span, VarTarget};

use super::assembler::PROPERTY;
use super::compiler::{Arg, Compiler};
use crate::{Dst, EnvSlot, FunctionKind, Immediate, Instr, Reg, RuntimeOp, Variable};

/// Whether a write is a lexical declaration's, which finds the variable uninitialized.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Write {
    Initialize,
    Assign,
}

#[derive(Clone, Copy)]
enum HeapPlace {
    Scoped { env: Reg, index: EnvSlot },
    Outer { depth: u16, index: EnvSlot },
}

impl Compiler<'_> {
    pub(super) fn is_local(&self, binding: BindingId) -> bool {
        self.ast[binding].scope.index() >= self.root.index()
    }

    pub(super) fn register_of(&mut self, binding: BindingId) -> Option<Reg> {
        self.needs_arguments_object |= self.lazy_arguments == Some(binding);
        self.unit.registers[binding.index()].get().filter(|_| self.is_local(binding))
    }

    fn heap_place(&mut self, id: BindingId) -> Option<HeapPlace> {
        let binding = &self.ast[id];
        match binding.slot.map(EnvSlot) {
            Some(index) if self.is_local(id) => {
                self.unit.environments[binding.scope.index()].get().map(|env| HeapPlace::Scoped { env, index })
            }
            Some(index) => {
                Some(HeapPlace::Outer { depth: self.links_to(self.ast[binding.scope].environment_depth), index })
            }
            None if self.register_of(id).is_some() => None,
            None => self.overflow.map(|env| HeapPlace::Scoped { env, index: EnvSlot(id.index() as u32) }),
        }
    }

    /// The binding's own register if it has one, and otherwise a temporary that holds its value.
    pub(super) fn binding_operand(&mut self, binding: BindingId, checked: bool) -> Reg {
        let reg = self.register_of(binding).unwrap_or_else(|| self.temp());
        self.load_binding(binding, checked, reg);
        reg
    }

    pub(super) fn load_binding(&mut self, id: BindingId, checked: bool, dst: Reg) {
        let binding = &self.ast[id];
        let checked = checked && !(self.this_is_bound && binding.kind == BindingKind::This);
        if let Some(src) = self.register_of(id) {
            if checked {
                let name = self.name_constant(binding.name);
                self.emit(Instr::CheckInitialized { src, name });
            }
            return self.copy(dst, src);
        }
        let is_import = binding.kind == BindingKind::Import;
        let constant = binding.slot.is_some() && binding.mutability != Mutability::Mutable && !is_import;
        let variable = match (checked || is_import, constant) {
            (false, false) => Variable::Mutable,
            (false, true) => Variable::Constant,
            (true, false) => Variable::CheckedMutable,
            (true, true) => Variable::CheckedConstant,
        };
        let (dst, name) = (Dst(dst), self.name_constant(binding.name));
        match self.heap_place(id).expect("a variable without a register is on the heap") {
            HeapPlace::Scoped { env, index } => self.emit(Instr::LoadScoped { variable, dst, env, index, name }),
            HeapPlace::Outer { depth, index } => self.emit(Instr::LoadOuter { variable, dst, depth, index, name }),
        }
    }

    /// Writes without any check.
    pub(super) fn store_binding(&mut self, id: BindingId, src: Reg) {
        if let Some(dst) = self.register_of(id) {
            self.copy(dst, src);
        }
        match self.heap_place(id) {
            Some(HeapPlace::Scoped { env, index }) => self.emit(Instr::StoreScoped { env, src, index }),
            Some(HeapPlace::Outer { depth, index }) => self.emit(Instr::StoreOuter { src, depth, index }),
            None => return,
        }
        let binding = &self.ast[id];
        if let Some(slot) = binding.slot.map(EnvSlot).filter(|&slot| self.linked && self.is_exported(binding, slot)) {
            self.with_temps(|c| {
                let module = c.temp();
                c.load_module(module);
                c.perform(RuntimeOp::PublishExport, &[Arg::Reg(module), Arg::Index(slot.index()), Arg::Reg(src)]);
            });
        }
    }

    /// Writes what `make` leaves in the register that it is given.
    pub(super) fn initialize_with(&mut self, binding: BindingId, make: impl FnOnce(&mut Self, Reg)) {
        self.with_temps(|c| {
            let reg = c.register_of(binding).unwrap_or_else(|| c.temp());
            make(c, reg);
            c.store_binding(binding, reg);
        });
    }

    /// Reads a constant that the compiler itself keeps in an environment.
    pub(super) fn load_hidden(&mut self, env: Reg, index: EnvSlot, dst: Reg) {
        let name = self.name_constant(Name::EMPTY);
        self.emit(Instr::LoadScoped { variable: Variable::Constant, dst: Dst(dst), env, index, name });
    }

    pub(super) fn load_hidden_outer(&mut self, depth: u16, index: EnvSlot, dst: Reg) {
        let name = self.name_constant(Name::EMPTY);
        self.emit(Instr::LoadOuter { variable: Variable::Constant, dst: Dst(dst), depth, index, name });
    }

    /// The value of a reference that no `with` or `eval` can intercept: `this`, a private name and the like.
    pub(super) fn hidden_operand(&mut self, reference: RefId) -> Reg {
        let reference = &self.ast[reference];
        match reference.binding {
            Some(binding) => self.binding_operand(binding, reference.needs_tdz_check),
            None if matches!(self.kind, FunctionKind::Script | FunctionKind::Eval) => Reg::THIS,
            None => {
                let this = self.temp();
                self.runtime(RuntimeOp::GlobalThis, this, &[]);
                this
            }
        }
    }

    /// The variable that a name surely means, if reading it takes no more than its register.
    pub(super) fn register_variable(&mut self, reference: RefId) -> Option<(BindingId, Reg)> {
        let binding = self.ast[reference].binding.filter(|_| !self.ast[reference].dynamic)?;
        Some((binding, self.register_of(binding)?))
    }

    /// Like `register_variable`, if the write needs no check. It is still to be completed with `store_name`.
    pub(super) fn writable_register(&mut self, reference: RefId, write: Write) -> Option<(BindingId, Reg)> {
        self.register_variable(reference).filter(|&(binding, _)| {
            write == Write::Initialize || !(self.ast[reference].needs_tdz_check || self.is_read_only(binding))
        })
    }

    /// Whether the variable's register may hold other things while the code in `span` computes its next value.
    pub(super) fn is_unobserved(&self, binding: BindingId, write: Write, span: Span) -> bool {
        (write == Write::Initialize || self.try_depth == 0) && !self.unit.uses.is_mentioned(binding, span)
    }

    fn is_read_only(&self, binding: BindingId) -> bool {
        matches!(self.ast[binding].kind, BindingKind::Const | BindingKind::Import | BindingKind::FunctionName)
    }

    /// For a name that a `with` object or `eval` may have, a register with the object that has it, or `undefined`.
    /// `receiver` gets the `this` for calling it.
    pub(super) fn find_holder(&mut self, reference: RefId, receiver: Option<Reg>) -> Option<Reg> {
        let ast = self.ast;
        if !ast[reference].dynamic || self.must_stop() {
            return None;
        }
        let holder = self.temp();
        self.skippable(|c, found| {
            let has = c.temp();
            for object in ast.dynamic_objects(reference) {
                c.load_binding(object, false, holder);
                match receiver {
                    Some(receiver) if ast[object].kind == BindingKind::WithObject => c.copy(receiver, holder),
                    Some(receiver) => c.load_undefined(receiver),
                    None => {}
                }
                c.runtime(RuntimeOp::WithHas, has, &[Arg::Reg(holder), Arg::Name(ast[reference].name)]);
                c.jump_truthy(true, has, found);
            }
            c.load_undefined(holder);
            receiver.into_iter().for_each(|receiver| c.load_undefined(receiver));
        });
        Some(holder)
    }

    /// Emits `on_holder` for when there is a holder, and `otherwise` for when there is none.
    fn by_holder(
        &mut self,
        holder: Option<Reg>,
        on_holder: impl FnOnce(&mut Self, Arg),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let Some(holder) = holder else { return otherwise(self) };
        let first = |c: &mut Self, none| {
            c.jump_is(true, holder, Immediate::Undefined, none);
            on_holder(c, Arg::Reg(holder));
        };
        self.either(first, otherwise);
    }

    pub(super) fn load_name(&mut self, id: RefId, holder: Option<Reg>, missing_is_undefined: bool, dst: Reg) {
        let reference = &self.ast[id];
        self.at(reference.position);
        self.by_holder(
            holder,
            |c, holder| c.runtime(RuntimeOp::WithGet, dst, &[holder, Arg::Name(reference.name), Arg::Flag(c.strict)]),
            |c| match reference.binding {
                Some(binding) => c.load_binding(binding, reference.needs_tdz_check, dst),
                None => {
                    let name = c.name_constant(reference.name);
                    c.emit(Instr::LoadGlobal { missing_is_undefined, dst: Dst(dst), name, slot: PROPERTY });
                }
            },
        );
    }

    pub(super) fn store_name(&mut self, id: RefId, holder: Option<Reg>, write: Write, src: Reg) {
        let reference = &self.ast[id];
        let (name, strict) = (reference.name, self.strict);
        self.by_holder(
            holder,
            |c, holder| c.perform(RuntimeOp::WithSet, &[holder, Arg::Name(name), Arg::Reg(src), Arg::Flag(strict)]),
            |c| match (reference.binding, write) {
                (Some(binding), Write::Initialize) => c.store_binding(binding, src),
                (Some(binding), Write::Assign) => c.assign_binding(binding, reference.needs_tdz_check, src),
                (None, Write::Initialize) => c.perform(RuntimeOp::InitializeGlobal, &[Arg::Name(name), Arg::Reg(src)]),
                (None, Write::Assign) => {
                    let name = c.name_constant(name);
                    c.emit(Instr::StoreGlobal { strict, src, name, slot: PROPERTY });
                }
            },
        );
    }

    fn assign_binding(&mut self, binding: BindingId, checked: bool, src: Reg) {
        let kind = self.ast[binding].kind;
        if checked && kind != BindingKind::Import {
            self.with_temps(|c| c.binding_operand(binding, true));
        }
        if !self.is_read_only(binding) {
            self.store_binding(binding, src);
        } else if self.strict || kind != BindingKind::FunctionName {
            self.throw_type_error("Assignment to constant variable.");
        }
    }

    pub(super) fn delete_name(&mut self, id: RefId, dst: Reg) {
        let reference = &self.ast[id];
        let name = Arg::Name(reference.name);
        let holder = self.find_holder(id, None);
        self.by_holder(
            holder,
            |c, holder| c.runtime(RuntimeOp::Delete, dst, &[holder, name, Arg::Flag(false)]),
            |c| match reference.binding {
                Some(_) => c.load_boolean(dst, false),
                None => c.runtime(RuntimeOp::DeleteGlobal, dst, &[name]),
            },
        );
    }

    /// Gives a function to a variable that belongs to code further out.
    pub(super) fn store_function_variable(&mut self, target: VarTarget, closure: Reg) {
        match target {
            VarTarget::Binding(binding) => self.store_binding(binding, closure),
            VarTarget::VarObject { object, name } => {
                let object = Arg::Reg(self.binding_operand(object, false));
                self.perform(RuntimeOp::WithSet, &[object, Arg::Name(name), Arg::Reg(closure), Arg::Flag(false)]);
            }
            VarTarget::Global(name) => {
                self.perform(RuntimeOp::CopyBlockFunction, &[Arg::Name(name), Arg::Reg(closure)])
            }
        }
    }
}
