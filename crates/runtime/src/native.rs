//! Functions written in Rust.

use crate::*;

/// The body of a function written in Rust.
pub type NativeFn = fn(&mut Vm, &Args) -> JsResult;

/// Advances an iterator as its `next` method would, but makes no result object. `None` is the end.
pub type StepFn = fn(&mut Vm, iterator: Value) -> JsResult<Option<Value>>;

/// A [`StepFn`] for the cases that can run nothing, throw nothing and take little time. With `only_pairs`, it declines any other kind
/// of iterator.
pub type QuickStepFn = fn(&mut Store, iterator: Value, only_pairs: bool) -> QuickStep;

/// Moves up to [`Watch::PIECE`] of an iterator's values to a dense array at once, or none. It may not collect.
pub type DrainFn = fn(&mut Vm, iterator: Value, Gc<Array>);

/// A call as a native function sees it. The values stay alive until it returns.
pub struct Args {
    /// The callee, `this`, and then the arguments.
    window: *const Value,
    count: usize,
    new_target: Value,
}

impl Args {
    /// # Safety
    /// `window` must point at a callee, `this` and `count` arguments, where the collector sees them.
    #[inline(always)]
    pub unsafe fn new(window: *const Value, count: usize, new_target: Value) -> Args {
        Args { window, count, new_target }
    }

    /// The function that was called.
    #[inline(always)]
    pub fn callee(&self) -> Gc<Object> {
        // SAFETY: the window starts with the function that was called.
        unsafe { self.window.read().assume() }
    }

    /// The receiver.
    #[inline(always)]
    pub fn this(&self) -> Value {
        // SAFETY: the promise made to `new`.
        unsafe { self.window.add(1).read() }
    }

    /// The arguments.
    #[inline(always)]
    pub fn all(&self) -> &[Value] {
        // SAFETY: the promise made to `new`.
        unsafe { std::slice::from_raw_parts(self.window.add(2), self.count) }
    }

    /// The arguments from `start` on.
    #[inline(always)]
    pub fn from(&self, start: usize) -> &[Value] {
        self.all().get(start..).unwrap_or_default()
    }

    /// `undefined` if it is missing.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Value {
        self.all().get(index).copied().unwrap_or_default()
    }

    /// How many arguments were passed.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// `undefined` unless the function is being constructed.
    #[inline(always)]
    pub fn new_target(&self) -> Value {
        self.new_target
    }

    /// What was given to [`Vm::new_native_closure`].
    pub fn captured(&self) -> Value {
        self.callee().as_instance::<Native>().map_or(Value::UNDEFINED, |native| native.captured)
    }
}

/// The one description of a native function.
#[derive(Clone, Copy)]
pub struct Builtin {
    /// Its `name`, and its key as a member.
    pub name: &'static str,
    /// Goes before the name in the `name` property.
    pub prefix: &'static str,
    /// Its `length`.
    pub length: u8,
    /// Its body.
    pub call: NativeFn,
    /// Whether `new` may be used on it.
    pub constructs: bool,
    /// What the optimizer knows it as.
    pub intrinsic: Option<Intrinsic>,
    /// The shortcut for loops, if it is an iterator's `next`.
    pub step: Option<StepFn>,
    /// A shortcut for `step`.
    pub quick_step: Option<QuickStepFn>,
    /// A shortcut for many steps.
    pub drain: Option<DrainFn>,
}

impl Builtin {
    /// A plain function.
    pub const fn new(name: &'static str, length: u8, call: NativeFn) -> Builtin {
        Builtin {
            name,
            prefix: "",
            length,
            call,
            constructs: false,
            intrinsic: None,
            step: None,
            quick_step: None,
            drain: None,
        }
    }

    /// A function that `new` may be used on. It makes its own object, with [`Vm::prototype_for`].
    #[inline]
    pub const fn constructor(name: &'static str, length: u8, call: NativeFn) -> Builtin {
        Builtin { constructs: true, ..Builtin::new(name, length, call) }
    }

    /// An iterator's `next` method. Loops call `step` directly.
    pub const fn next(step: StepFn) -> Builtin {
        fn wrap(vm: &mut Vm, args: &Args) -> JsResult {
            let step =
                args.callee().as_instance::<Native>().and_then(|native| native.builtin.step).expect("made by `next`");
            let value = step(vm, args.this())?;
            Ok(vm.new_iterator_result(value.unwrap_or_default(), value.is_none()).into())
        }
        Builtin::new("next", 0, wrap).stepping(step)
    }

    /// Gives a `next` method of its own making a shortcut for loops.
    #[inline]
    pub const fn stepping(self, step: StepFn) -> Builtin {
        Builtin { step: Some(step), ..self }
    }

    /// Lets spreading and `Array.from` take the iterator's values in bulk.
    pub const fn draining(self, drain: DrainFn) -> Builtin {
        Builtin { drain: Some(drain), ..self }
    }

    /// Lets optimized loops keep the iterator's pairs in registers.
    pub const fn quickly(self, step: QuickStepFn) -> Builtin {
        Builtin { quick_step: Some(step), intrinsic: Some(Intrinsic::IteratorNext), ..self }
    }

    /// Makes it known to the optimizer.
    #[inline]
    pub const fn intrinsic(self, intrinsic: Intrinsic) -> Builtin {
        Builtin { intrinsic: Some(intrinsic), ..self }
    }

    /// Puts a word before its name.
    #[inline]
    pub const fn prefixed(self, prefix: &'static str) -> Builtin {
        Builtin { prefix, ..self }
    }
}

/// The payload of a native function.
pub struct Native {
    /// What it does.
    pub builtin: &'static Builtin,
    /// The realm that it belongs to.
    pub realm: Gc<Boxed<Realm>>,
    /// Its state, or `undefined`.
    pub captured: Value,
}

trace_fields!(Native { realm, captured });

impl Native {
    /// The value as a native function, if it is one.
    #[inline(always)]
    pub fn of(value: Value) -> Option<Gc<Instance<Native>>> {
        // SAFETY: the kind has this payload.
        value.as_cell().filter(|cell| cell.kind() == Kind::Native).map(|cell| unsafe { cell.cast() })
    }

    /// What the optimizer knows the value as, if anything.
    #[inline(always)]
    pub fn intrinsic_of(value: Value) -> Option<Intrinsic> {
        Native::of(value)?.builtin.intrinsic
    }
}

impl Vm {
    /// A function object for a built-in, in the current realm.
    pub fn new_native(&mut self, builtin: &'static Builtin) -> Gc<Object> {
        self.new_native_closure(builtin, Value::UNDEFINED)
    }

    /// A native function with state, which may be any cell: see [`Value::cell`] and [`Args::captured`].
    pub fn new_native_closure(&mut self, builtin: &'static Builtin, captured: Value) -> Gc<Object> {
        let realm = self.realm;
        self.new_instance_of_shape(realm.native_shape, Native { builtin, realm, captured }).object()
    }

    pub(crate) fn new_function_prototype(&mut self, prototype: Gc<Object>) -> Gc<Object> {
        static NOTHING: Builtin = Builtin::new("", 0, |_, _| Ok(Value::UNDEFINED));
        let native = Native { builtin: &NOTHING, realm: self.realm, captured: Value::UNDEFINED };
        self.new_instance_of_kind(Kind::Native, Some(prototype), native).object()
    }
}
