//! Calling and constructing any value.

use surmise_bytecode::FunctionKind;

use crate::context::Construction;
use crate::*;

impl Vm {
    /// The most arguments that `apply` or a spread may pass.
    pub const MAX_ARGUMENTS: usize = 1 << 18;

    /// `arguments` are copied before anything can collect.
    #[inline]
    pub fn call(&mut self, callee: impl Into<Value>, this: impl Into<Value>, arguments: &[Value]) -> JsResult {
        self.with_window(callee.into(), this.into(), &[arguments], Value::UNDEFINED)
    }

    /// Like [`call`](Self::call), but compiled into the caller, for a loop that does little else.
    #[inline(always)]
    pub fn call_inline<const N: usize>(&mut self, callee: Value, this: Value, arguments: [Value; N]) -> JsResult {
        self.with_window(callee, this, &[&arguments], Value::UNDEFINED)
    }

    /// `new_target` is usually the constructor itself.
    pub fn construct(
        &mut self,
        callee: impl Into<Value>,
        arguments: &[Value],
        new_target: impl Into<Value>,
    ) -> JsResult<Gc<Object>> {
        let result = self.with_window(callee.into(), Value::HOLE, &[arguments], new_target.into())?;
        Ok(result.as_object().expect("constructors give objects"))
    }

    /// Calls the method `key` of any value.
    pub fn invoke(&mut self, this: impl Into<Value>, key: Key, arguments: &[Value]) -> JsResult {
        let this = this.into();
        let method = self.get_value(this, key)?;
        if !method.is_callable() {
            return Err(self.type_error(format!("{key} is not a function")));
        }
        self.call(method, this, arguments)
    }

    #[inline(always)]
    fn with_window(&mut self, callee: Value, this: Value, parts: &[&[Value]], new_target: Value) -> JsResult {
        let count: usize = parts.iter().map(|part| part.len()).sum();
        self.check_depth()?;
        let window = self.push_values(count + 2)?;
        // SAFETY: the window has room for all of them, and is on the value stack until the call returns.
        let result = unsafe {
            window.write(callee);
            window.add(1).write(this);
            let mut next = window.add(2);
            for part in parts {
                for &value in *part {
                    // Volatile, or this would be a call of `memcpy` for a word or two.
                    next.write_volatile(value);
                    next = next.add(1);
                }
            }
            if let Err(thrown) = self.poll() {
                Err(thrown)
            } else if new_target.is_undefined() {
                self.call_window(window, count)
            } else {
                self.construct_window(window, count, new_target)
            }
        };
        self.stack.top = window;
        result
    }

    /// # Safety
    /// As for an [`EntryPoint`], but the callee may be any value.
    #[inline(always)]
    pub unsafe fn call_window(&mut self, window: *const Value, count: usize) -> JsResult {
        // SAFETY: the caller's promise.
        unsafe {
            match Closure::of(window.read()) {
                Some(closure) => self.enter_closure(closure, window, count, Value::UNDEFINED),
                None => self.call_other(&Args::new(window, count, Value::UNDEFINED), window.read()),
            }
        }
    }

    /// # Safety
    /// As for [`call_window`](Self::call_window). The word for `this` is overwritten.
    #[inline]
    pub unsafe fn construct_window(&mut self, window: *mut Value, count: usize, new_target: Value) -> JsResult {
        // SAFETY: the caller's promise.
        unsafe {
            let callee = window.read();
            if !self.is_constructor(callee) {
                return Err(self.operand_error(callee, "is not a constructor"));
            }
            let Some(closure) = Closure::of(callee) else {
                window.add(1).write(Value::UNDEFINED);
                return self.call_other(&Args::new(window, count, new_target), callee);
            };
            let this = match self.cached_this(closure.context.kind, new_target) {
                Some(this) => this,
                None => self
                    .instance_shape(new_target, Standard::ObjectPrototype, Kind::Object, InlineSlots::Learned)
                    .map(|shape| self.new_object_of_shape(shape, &[]).into())?,
            };
            window.add(1).write(this);
            let result = self.enter_closure(closure, window, count, new_target)?;
            Ok(if result.is_object() { result } else { this })
        }
    }

    #[inline(always)]
    unsafe fn enter_closure(
        &mut self,
        closure: Gc<Closure>,
        window: *const Value,
        count: usize,
        new_target: Value,
    ) -> JsResult {
        let realm = self.realm;
        // SAFETY: the caller's promise.
        let result = unsafe { (closure.context.entry)(self, window, count, new_target) };
        self.realm = realm;
        Thrown::check(result)
    }

    #[inline(always)]
    fn call_other(&mut self, args: &Args, callee: Value) -> JsResult {
        self.poll()?;
        match Native::of(callee) {
            Some(native) => self.in_realm(native.realm, |vm| (native.builtin.call)(vm, args)),
            None => self.call_indirect(args, callee),
        }
    }

    #[inline(never)]
    fn call_indirect(&mut self, args: &Args, callee: Value) -> JsResult {
        if let Some(bound) = callee.as_instance::<Bound>() {
            let new_target = if args.new_target() == callee { bound.target.into() } else { args.new_target() };
            self.with_window(bound.target.into(), bound.this, &[bound.arguments.as_slice(), args.all()], new_target)
        } else if callee.is_callable() {
            self.check_depth()?;
            exotic::proxy::call(self, args)
        } else {
            Err(self.operand_error(callee, "is not a function"))
        }
    }

    /// What a closure of this kind starts with as `this` under `new`, if that can be told without a lookup.
    #[inline(always)]
    pub fn cached_this(&mut self, kind: FunctionKind, new_target: Value) -> Option<Value> {
        if kind == FunctionKind::DerivedConstructor {
            return Some(Value::HOLE);
        }
        let shape = Closure::of(new_target).filter(|_| kind.is_constructor()).and_then(Vm::cached_instance_shape)?;
        Some(self.new_object_of_shape(shape, &[]).into())
    }

    /// The shape that a constructor's objects, or a generator function's, start with.
    #[inline(always)]
    pub(crate) fn cached_instance_shape(closure: Gc<Closure>) -> Option<ShapeId> {
        let constructor = Closure::object(closure);
        let cached =
            closure.context.construction.filter(|cached| cached.constructor_shape == constructor.shape_id())?;
        (constructor.slot(cached.prototype_slot) == cached.prototype).then_some(cached.instance_shape)
    }

    #[inline(never)]
    pub(crate) fn instance_shape(
        &mut self,
        new_target: Value,
        fallback: Standard,
        kind: Kind,
        slots: InlineSlots,
    ) -> JsResult<ShapeId> {
        let prototype = self.prototype_for(new_target, fallback)?;
        let instance_shape = self.root_shape(kind, Some(prototype), slots);
        if let Some(closure) = Closure::of(new_target)
            && let shape = self.shape_of(Closure::object(closure))
            && let Some(property) = shape.lookup(self.names.prototype)
            && shape.allow_caching(true)
        {
            let cached = Construction {
                constructor_shape: shape.id(),
                prototype_slot: property.slot,
                prototype: prototype.into(),
                instance_shape,
            };
            closure.context.edit_untraced().construction = Some(cached);
        }
        Ok(instance_shape)
    }

    /// The elements of an array-like, as arguments.
    pub fn list_from_array_like(&mut self, value: Value) -> JsResult<List> {
        let object = value.as_object().ok_or_else(|| self.type_error("The argument list is not an object"))?;
        let length = self.length_of(object)?;
        if length > Vm::MAX_ARGUMENTS as u64 {
            return Err(self.stack_overflow());
        }
        let mut list = List::with_capacity(self, length as usize);
        let stored = self.element_holder(object).dense_elements().get(..length as usize);
        if let Some(elements) = stored.filter(|elements| !elements.contains(&Value::HOLE)) {
            list.extend(self, elements);
            return Ok(list);
        }
        for index in 0..length {
            let element = scalar::load(object, index as usize).map_or_else(|| self.get_index(object, index), Ok)?;
            list.push(self, element);
        }
        Ok(list)
    }

    /// `callee.apply(this, array_like)`, for a callee that is known to be callable.
    pub fn apply(&mut self, callee: Value, this: Value, array_like: Value) -> JsResult {
        if array_like.is_nullish() {
            return self.call(callee, this, &[]);
        }
        match array_like
            .as_array()
            .filter(|array| array.indexing().is_readable())
            .map(|array| array.object().dense_elements())
        {
            Some(elements) if !elements.contains(&Value::HOLE) => self.call(callee, this, elements),
            _ => {
                let arguments = self.list_from_array_like(array_like)?;
                self.call(callee, this, &arguments)
            }
        }
    }

    /// A call, or with a `new_target` a construction, whose arguments are an array literal without holes.
    pub fn call_spread(&mut self, callee: Value, this: Value, array: Value, new_target: Value) -> JsResult {
        let array = array.as_object().expect("an array literal");
        self.with_window(callee, this, &[array.dense_elements()], new_target)
    }
}
