//! Closures, environments, bound functions and accessors.

use surmise_bytecode::EnvSlot;

use crate::*;

/// A function written in JavaScript.
#[repr(C)]
pub struct Closure {
    object: Object,
    /// The code, and the feedback that this closure runs on.
    pub context: Gc<Boxed<Context>>,
    /// An environment, or `undefined`.
    pub env: Value,
}

impl Closure {
    /// The value as a closure, if it is one.
    #[inline(always)]
    pub fn of(value: Value) -> Option<Gc<Closure>> {
        // SAFETY: the kind says so.
        value.as_cell().filter(|cell| cell.kind() == Kind::Closure).map(|cell| unsafe { cell.cast() })
    }

    /// As a plain object.
    #[inline(always)]
    pub fn object(closure: Gc<Closure>) -> Gc<Object> {
        // SAFETY: a closure starts with an object.
        unsafe { closure.cast() }
    }

    /// What a call site groups the function under: a closure's context, or else the value itself.
    #[inline(always)]
    pub fn family(function: Value) -> Value {
        Closure::of(function).map_or(function, |closure| Value::cell(closure.context))
    }
}

/// The captured variables of one scope, after a link to the parent.
#[derive(Clone, Copy)]
pub struct Env(Gc<Values>);

impl Env {
    /// Where the parent is, in bytes.
    pub const PARENT_OFFSET: i32 = layout::FIRST_VALUE;

    /// Where a variable is in the cell, in bytes.
    #[inline]
    pub const fn offset(slot: EnvSlot) -> i32 {
        Env::PARENT_OFFSET + (slot.0 as i32 + 1) * size_of::<Value>() as i32
    }

    /// `parent` is an environment or `undefined`.
    #[inline(always)]
    pub fn new(store: &mut Store, parent: Value, size: u32) -> Env {
        let values = store.new_values(size as usize + 1);
        values.set(store, 0, parent);
        Env(values)
    }

    /// The value as an environment, if it is one.
    pub fn of(value: Value) -> Option<Env> {
        // SAFETY: the kind says so.
        value.as_cell().filter(|cell| cell.kind() == Kind::Values).map(|cell| Env(unsafe { cell.cast() }))
    }

    /// # Safety
    /// The value must be an environment.
    #[inline(always)]
    pub unsafe fn assume(value: Value) -> Env {
        // SAFETY: the caller's promise.
        Env(unsafe { value.assume() })
    }

    /// As a register holds it.
    #[inline(always)]
    pub fn value(self) -> Value {
        Value::cell(self.0)
    }

    /// The cell.
    #[inline(always)]
    pub fn values(self) -> Gc<Values> {
        self.0
    }

    /// The environment around it, or `undefined`.
    #[inline(always)]
    pub fn parent(self) -> Value {
        // SAFETY: every environment has the link.
        unsafe { self.0.get_unchecked(0) }
    }

    /// Reads a variable.
    #[inline]
    pub fn get(self, slot: EnvSlot) -> Value {
        self.0.get(slot.index() + 1)
    }

    /// Writes a variable.
    #[inline]
    pub fn set(self, store: &mut Store, slot: EnvSlot, value: Value) {
        self.0.set(store, slot.index() + 1, value);
    }
}

/// The payload of a function made by `bind`.
#[repr(C)]
pub struct Bound {
    /// The function that is called.
    pub target: Gc<Object>,
    /// Its receiver.
    pub this: Value,
    /// What goes before a call's own arguments.
    pub arguments: Gc<Values>,
    /// Whether `new` may be used on it.
    pub constructs: bool,
}

trace_fields!(Bound { target, this, arguments });

/// The functions of an accessor property. Either may be `undefined`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Accessor {
    /// A function, or `undefined`.
    pub getter: Value,
    /// A function, or `undefined`.
    pub setter: Value,
}

impl Accessor {
    /// Reads what an accessor property's slot holds.
    #[inline]
    pub fn in_slot(slot: Value) -> Accessor {
        let pair = Env::of(slot).expect("an accessor's slot holds a pair").0;
        Accessor { getter: pair.get(0), setter: pair.get(1) }
    }

    /// The cell that a property's slot holds.
    #[inline]
    pub fn into_value(self, store: &mut Store) -> Value {
        Value::cell(store.new_values_from(&[self.getter, self.setter]))
    }
}

impl Vm {
    /// A function over `env`, which is an environment or `undefined`.
    #[inline(always)]
    pub fn new_closure(&mut self, context: Gc<Boxed<Context>>, env: Value) -> Gc<Closure> {
        let counted = &mut context.edit_untraced().closures;
        *counted = counted.saturating_add(1);
        // SAFETY: the two fields are filled in at once.
        unsafe {
            let closure =
                self.allocate_object(Kind::Closure, context.closure_shape, size_of::<Closure>()).cast::<Closure>();
            (&raw mut (*closure.as_ptr()).context).write(context);
            (&raw mut (*closure.as_ptr()).env).write(env);
            closure
        }
    }

    /// Whether `new` may be used on it.
    pub fn is_constructor(&self, value: Value) -> bool {
        let Some(object) = value.as_object() else { return false };
        if let Some(closure) = Closure::of(value) {
            closure.context.kind.is_constructor()
        } else if let Some(native) = Native::of(value) {
            native.builtin.constructs
        } else if let Some(bound) = object.as_instance::<Bound>() {
            bound.constructs
        } else {
            object.kind() == Kind::CallableProxy && exotic::proxy::constructs(object)
        }
    }
}
