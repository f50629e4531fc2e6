//! Closures, environments, bound functions and accessors.

use surmise_bytecode::{EnvSlot, FunctionKind};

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
    #[inline(always)]
    pub fn of(value: Value) -> Option<Gc<Closure>> {
        // SAFETY: the kind says so.
        value.as_cell().filter(|cell| cell.kind() == Kind::Closure).map(|cell| unsafe { cell.cast() })
    }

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

    #[inline(always)]
    pub fn value(self) -> Value {
        Value::cell(self.0)
    }

    #[inline(always)]
    pub fn values(self) -> Gc<Values> {
        self.0
    }

    #[inline(always)]
    pub fn parent(self) -> Value {
        // SAFETY: every environment has the link.
        unsafe { self.0.get_unchecked(0) }
    }

    #[inline]
    pub fn get(self, slot: EnvSlot) -> Value {
        self.0.get(slot.index() + 1)
    }

    #[inline]
    pub fn set(self, store: &mut Store, slot: EnvSlot, value: Value) {
        self.0.set(store, slot.index() + 1, value);
    }
}

/// The payload of a function made by `bind`.
pub struct Bound {
    pub target: Gc<Object>,
    pub this: Value,
    pub arguments: Gc<Values>,
    pub constructs: bool,
}

trace_fields!(Bound { target, this, arguments });

/// The functions of an accessor property. Either may be `undefined`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Accessor {
    pub getter: Value,
    pub setter: Value,
}

impl Accessor {
    /// Reads what an accessor property's slot holds.
    #[inline]
    pub fn in_slot(slot: Value) -> Accessor {
        let pair = Env::of(slot).expect("an accessor's slot holds a pair").0;
        Accessor { getter: pair.get(0), setter: pair.get(1) }
    }

    #[inline]
    pub fn into_value(self, store: &mut Store) -> Value {
        Value::cell(store.new_values_from(&[self.getter, self.setter]))
    }
}

impl Vm {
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

    /// Whether the object is a function whose `length`, `name` and `prototype` have not been made yet.
    #[inline]
    pub fn lacks_function_properties(&self, object: Gc<Object>) -> bool {
        matches!(object.kind(), Kind::Closure | Kind::Native) && {
            let shape = self.shape_of(object);
            shape.slot_count() == 0 && !shape.is_dictionary()
        }
    }

    /// Makes a function's own properties, which are left out until something could notice. Anything that changes an
    /// object's properties through the [`Store`] must call this first.
    #[inline]
    pub fn reify(&mut self, object: Gc<Object>) {
        if self.lacks_function_properties(object) {
            self.reify_function(object);
        }
    }

    fn reify_function(&mut self, function: Gc<Object>) {
        let closure = Closure::of(function.into());
        let (length, name) = match (closure, Native::of(function.into())) {
            (Some(closure), _) => (closure.context.code.template.length, self.function_name(closure.context.code)),
            (None, Some(native)) => {
                (native.builtin.length.into(), self.atom(&[native.builtin.prefix, native.builtin.name].concat()))
            }
            (None, None) => unreachable!("only these have lazy properties"),
        };
        let Names {
            length: length_key, name: name_key, prototype: prototype_key, constructor: constructor_key, ..
        } = self.names;
        self.add_property(function, length_key, length.into(), Attributes::CONFIGURABLE);
        self.add_property(function, name_key, name.into(), Attributes::CONFIGURABLE);
        let Some(context) = closure.map(|closure| closure.context) else { return };
        let inherited = match context.kind {
            FunctionKind::Normal => Standard::ObjectPrototype,
            FunctionKind::Generator => Standard::GeneratorPrototype,
            FunctionKind::AsyncGenerator => Standard::AsyncGeneratorPrototype,
            _ => return,
        };
        let inherited = self.in_realm(context.realm, |vm| vm.standard(inherited));
        let prototype = self.new_object_with_prototype(Some(inherited));
        if context.kind == FunctionKind::Normal {
            self.add_property(prototype, constructor_key, function.into(), Attributes::HIDDEN);
        }
        self.add_property(function, prototype_key, prototype.into(), Attributes::WRITABLE);
    }
}
