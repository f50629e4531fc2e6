//! Spreading arrays into calls, and objects whose shapes are known into literals.

use surmise_bytecode::{Instr, RuntimeOp};
use surmise_deopt::DeoptReason;
use surmise_runtime::helpers::Helper;
use surmise_runtime::{ShapeId, StoreMode, Types, Value, layout, shortcuts};
use surmise_snapshot::{Known, Profile};

use super::Builder;
use crate::ir::*;
use crate::place::Place;

impl Builder<'_, '_> {
    /// For `f(...source)`, where the arguments would be a copy of a plain array, lets the call read the array itself.
    pub(super) fn lend_arguments(&mut self, array: NodeId, source: NodeId) -> Option<()> {
        let frame = self.frame();
        let Instr::CallSpread { array: reg, .. } = frame.info.bytecode.code[frame.pc.next().index()] else {
            return None;
        };
        let is_sole = self.get(reg) == array && self.virtual_elements(array)?.is_empty();
        (is_sole && self.snapshot.assume_plain_array_iteration()).then_some(())?;
        let is_plain = self.has_array_shape(source);
        let other = self.split(is_plain);
        let checked = self.try_shortcut(shortcuts::FULL_ARRAY, &[source]);
        let has_holes = self.is_value(checked, Value::HOLE);
        let lent = self.split(has_holes);
        let edges = vec![other, self.leave()];
        self.merge(edges);
        self.operate(RuntimeOp::AppendSpread, &[array, source]);
        let copied = self.leave();
        self.jump(copied, self.frame().pc.next());
        self.enter(lent);
        self.flow.registers[reg.index()] = source;
        Some(())
    }

    /// A call whose number of arguments is not known.
    pub(super) fn call_with_array(&mut self, callee: NodeId, this: NodeId, array: NodeId) -> NodeId {
        let operands = [callee, this, array].map(|operand| self.tagged(operand));
        self.helper(Helper::CallSpread, &operands)
    }

    /// The shape and the names of a value that is known, or guessed, to be a small record without elements.
    fn record(&mut self, source: NodeId) -> Option<(ShapeId, Vec<Known>)> {
        (self.may_guess() && self.may_speculate() && self.is(source, Types::OBJECT)).then_some(())?;
        let shape = match self.known(source) {
            Some(known) => self.snapshot.shape_now(known)?,
            None => ShapeId(self.peek(Place::SHAPE, source)? as u32),
        };
        let names = self.snapshot.copied_names(shape)?;
        let (actual, none) = (self.load(Place::SHAPE, source), self.word_constant(layout::empty_storage() as u64));
        let has_shape = self.one_of(actual, [shape.0 as i32]);
        self.guard(has_shape, DeoptReason::WrongValue);
        let elements = self.load(Place::ELEMENTS, source);
        if elements != none {
            let lacks_elements = self.emit(Op::Same, Repr::Bool, &[elements, none]);
            self.guard(lacks_elements, DeoptReason::WrongType);
        }
        Some((shape, names))
    }

    /// Defining a property again does no harm, so this may decline, or leave the code, halfway.
    fn define_all(&mut self, target: NodeId, source: NodeId, names: impl IntoIterator<Item = Known>) -> Option<()> {
        names.into_iter().try_for_each(|name| {
            let source = self.resolve(source);
            let value = self.load_named(source, source, name, Profile::Generic)?;
            self.store_named(self.resolve(target), name, value, Profile::Generic, StoreMode::Define)
        })
    }

    /// `...source` after other properties of a literal.
    pub(super) fn copy_properties(&mut self, target: NodeId, source: NodeId) -> Option<()> {
        self.peek(Place::SHAPE, target)?;
        let (_, names) = self.record(source)?;
        self.define_all(target, source, names)
    }

    /// A copy of `source` without the `excluded` keys.
    pub(super) fn object_rest(&mut self, source: NodeId, excluded: &[NodeId]) -> Option<NodeId> {
        let excluded = excluded.iter().map(|&key| self.snapshot.name(self.known(key)?)).collect::<Option<Vec<_>>>()?;
        let (shape, names) = self.record(source)?;
        let Some(inline) = self.snapshot.clone_layout(shape).filter(|_| excluded.is_empty()) else {
            let (empty, inline) = self.snapshot.empty_object();
            let copy = self.new_plain_object(empty, inline, &[], &[]);
            self.define_all(copy, source, names.into_iter().filter(|name| !excluded.contains(name)))?;
            return Some(self.resolve(copy));
        };
        let mut values = Vec::new();
        for name in names {
            let value = self.load_named(source, source, name, Profile::Generic)?;
            values.push(self.tagged(value));
        }
        let outer = values.split_off(values.len().min(inline.into()));
        let copy = self.new_plain_object(shape, inline, &values, &[]);
        if !outer.is_empty() {
            let slots = self.new_storage(&outer, outer.len());
            self.store(Place::SLOTS, copy, slots, Barrier::Cell);
        }
        Some(self.resolve(copy))
    }
}
