//! What generated code calls. Each helper takes the machine and up to four words, and gives one.

use surmise_bytecode::{Instr, Pc};
use surmise_feedback::{KeyedSite, PropertySite, SlotTable};

use crate::*;

/// The most that a helper may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    /// Its result depends only on its arguments.
    Pure,
    /// Nothing that a script can see, but it may allocate.
    Allocates,
    /// Also may give [`Value::EXCEPTION`], which records the stack.
    Throws,
    /// Nothing that a script can see, but it may fire a watchpoint.
    Invalidates,
    /// Changes one object's storage, which may fire a watchpoint.
    Storage,
    /// Changes only what the runtime keeps for itself, such as the position of an iterator.
    Advances,
    /// May change any object, but runs no JavaScript and does not throw.
    Stores,
    /// Runs JavaScript.
    Anything,
}

macro_rules! helpers {
    ($($(#[$doc:meta])* $name:ident: $reach:ident |$vm:ident $(, $arg:ident: $ty:ty)*| -> $result:ty $body:block)*) => {
        /// A function of the runtime that generated code calls.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper { $(#[doc = concat!("`", stringify!(($($arg: $ty),*) -> $result), "`\n")] $(#[$doc])* $name,)* }

        impl Helper {
            /// The most that it may do.
            pub fn reach(self) -> Reach {
                match self { $(Helper::$name => Reach::$reach,)* }
            }

            /// Where its code is.
            pub fn address(self) -> usize {
                match self {$(
                    Helper::$name => {
                        #[allow(unused_unsafe, reason = "only some helpers need it")]
                        unsafe extern "C" fn helper($vm: &mut Vm $(, $arg: $ty)*) -> $result {
                            // SAFETY: generated code passes what the signature says, having checked it.
                            unsafe { $body }
                        }
                        helper as *const () as usize
                    }
                )*}
            }
        }
    };
}

impl Helper {
    /// Whether it can take so long that it gives [`Value::EXCEPTION`] if the script is to be stopped. No handler sees
    /// that, so it does not count toward the [`reach`](Self::reach).
    pub fn may_be_stopped(self) -> bool {
        matches!(self, Helper::StrictlyEqual | Helper::OrderStrings | Helper::Flatten)
    }
}

/// For a helper that [may be stopped](Helper::may_be_stopped).
#[inline(always)]
fn answer(vm: &mut Vm, work: impl FnOnce(&mut Store) -> Result<Value, Abandoned>) -> Value {
    work(vm).unwrap_or_else(|abandoned| {
        // The code has not recorded where it is, so the error gets no stack.
        let frame = std::mem::take(&mut vm.top_frame);
        let thrown = vm.or_stop(Err(abandoned));
        vm.top_frame = frame;
        Thrown::encode(thrown)
    })
}

/// Optimized code does not keep the current realm up to date, but it has recorded where it is.
#[inline(always)]
unsafe fn running_context(vm: &mut Vm) -> Gc<Boxed<Context>> {
    // SAFETY: the caller is optimized code, which has linked its frame.
    let context = unsafe { (*(*vm.top_frame.cast::<OptimizedFrame>()).position).position.context };
    vm.realm = context.realm;
    context
}

#[inline(never)]
unsafe fn execute(
    vm: &mut Vm,
    registers: *mut Value,
    instr: &Instr,
    arguments: *const Value,
    argument_count: usize,
) -> Value {
    // SAFETY: the caller is optimized code, which has filled in the instruction's registers.
    unsafe {
        let activation = Activation { context: running_context(vm), registers, arguments, argument_count };
        Thrown::encode(vm.execute(&activation, instr).map(|jump| Value::bool(jump.0 == 0)))
    }
}

/// Out of line, so that the commoner steps save no registers.
#[inline(never)]
fn new_pair(vm: &mut Vm, key: Value, value: Value) -> Value {
    vm.new_array(&[key, value]).into()
}

helpers! {
    /// Gives whether the instruction jumped, as a boolean value.
    Execute: Anything |vm, registers: *mut Value, instr: &Instr, arguments: *const Value, argument_count: usize| -> Value {
        execute(vm, registers, instr, arguments, argument_count)
    }
    /// The same for an instruction that runs no JavaScript, and does not use the arguments.
    ExecuteHarmless: Throws |vm, registers: *mut Value, instr: &Instr| -> Value {
        execute(vm, registers, instr, std::ptr::null(), 0)
    }
    Call: Anything |vm, window: *const Value, count: usize| -> Value {
        running_context(vm);
        Thrown::encode(vm.call_window(window, count))
    }
    /// Takes a call's window, and performs the operation on its arguments.
    Operate: Anything |vm, window: *const Value, count: usize, operation: usize| -> Value {
        running_context(vm);
        let operation = std::mem::transmute::<usize, language::Operation>(operation);
        Thrown::encode(operation(vm, std::slice::from_raw_parts(window.add(2), count)))
    }
    /// The callee is known to be native.
    CallNative: Anything |vm, window: *const Value, count: usize| -> Value {
        let native = window.read().assume::<Instance<Native>>();
        vm.realm = native.realm;
        Thrown::encode((native.builtin.call)(vm, &Args::new(window, count, Value::UNDEFINED)))
    }
    Construct: Anything |vm, window: *mut Value, count: usize, new_target: Value| -> Value {
        running_context(vm);
        Thrown::encode(vm.construct_window(window, count, new_target))
    }
    /// Takes a call's window, which holds the coroutine and then the live registers.
    Suspend: Anything |vm, values: *const Value, count: usize, resume_at: usize| -> Value {
        vm.suspend(values.read(), Pc(resume_at as u32), std::slice::from_raw_parts(values.add(1), count + 1));
        Value::UNDEFINED
    }
    LoadNamed: Anything |vm, object: Value, key: Key, site: &mut PropertySite| -> Value {
        let cached = vm.load_cached(site, object, key);
        if !cached.is_hole() {
            return cached;
        }
        running_context(vm);
        Thrown::encode(vm.load_named(site, object, key, object))
    }
    /// For a shape that the table lacks. Gives the hole unless the value can be had without running anything.
    LoadMissed: Allocates |vm, object: Value, key: Key, table: &SlotTable| -> Value {
        vm.fill_slot_table(table, object, key, false);
        vm.plain_value(object, key).unwrap_or(Value::HOLE)
    }
    /// Tries to add the shape to a table for writing.
    StoreMissed: Invalidates |vm, object: Value, key: Key, table: &SlotTable| -> usize {
        vm.fill_slot_table(table, object, key, true);
        0
    }
    LoadKeyed: Anything |vm, object: Value, key: Value, site: &mut KeyedSite| -> Value {
        running_context(vm);
        Thrown::encode(vm.load_keyed(site, object, key))
    }
    /// Performs a store of a name that the shared cache knows and that needs no call. Gives whether it did.
    StoreCached: Stores |vm, object: Value, key: Value, value: Value| -> Value {
        let entry = Key::of_name(key).and_then(|key| vm.store_cache.find(ShapeId::of(object), key)).copied();
        entry.is_some_and(|entry| entry.store(vm, object, value)).into()
    }
    /// See [`Mark::countdown`](observe::Mark::countdown).
    Sample: Allocates |vm, word: u64, subject: Value, caller: *mut Frame| -> usize {
        vm.sample_mark(word, subject, caller);
        0
    }
    /// Takes a [`QuickStep`]. Gives the hole at the end, and the exception sentinel if it was declined.
    StepQuickly: Advances |vm, iterator: Value, cursor: Value| -> Value {
        match (Iter { iterator, cursor }).quick_step(vm, false) {
            QuickStep::Declined => Value::EXCEPTION,
            QuickStep::Done => Value::HOLE,
            QuickStep::One(value) => value,
            QuickStep::Pair(key, value) => new_pair(vm, key, value),
        }
    }
    /// The same for pairs. Gives the key, and leaves the value in [`Vm::second_result`].
    StepPair: Advances |vm, iterator: Value, cursor: Value| -> Value {
        match (Iter { iterator, cursor }).quick_step(vm, true) {
            QuickStep::Declined | QuickStep::One(_) => Value::EXCEPTION,
            QuickStep::Done => Value::HOLE,
            QuickStep::Pair(key, value) => {
                vm.second_result = value;
                key
            }
        }
    }
    /// Advances an iterator that is no plain array. Gives the hole at the end.
    Step: Anything |vm, iterator: Value, cursor: Value| -> Value {
        running_context(vm);
        Thrown::encode((Iter { iterator, cursor }).next(vm).map(|value| value.unwrap_or(Value::HOLE)))
    }
    /// Checks the depth, and serves any request.
    Poll: Throws |vm| -> Value {
        Thrown::encode(vm.check_depth().and_then(|()| vm.poll()).map(|()| Value::UNDEFINED))
    }
    IsFullCollectionDue: Allocates |vm| -> usize {
        (vm.heap.wanted() == Some(Collection::Full) && !vm.is_collecting()).into()
    }
    /// Throws on if the pending exception is one that scripts cannot catch.
    CheckCatchable: Throws |vm| -> Value {
        if vm.can_catch() { Value::UNDEFINED } else { Value::EXCEPTION }
    }
    TakeCaught: Storage |vm| -> Value {
        vm.take_caught()
    }
    Concat: Throws |vm, left: Gc<Str>, right: Gc<Str>| -> Value {
        Thrown::encode(vm.concat(left, right).map(Value::from))
    }
    /// For a primitive that is no symbol.
    ToString: Pure |vm, value: Value| -> Value {
        Thrown::encode(vm.to_string(value).map(Value::from))
    }
    StrictlyEqual: Pure |vm, a: Value, b: Value| -> Value {
        match a.as_string().zip(b.as_string()) {
            Some((a, b)) => answer(vm, |store| {
                let is_equal = a.watched_equals(store, b)?;
                if is_equal {
                    store.note_equal(a, b);
                }
                Ok(is_equal.into())
            }),
            None => vm.strictly_equal(a, b).into(),
        }
    }
    /// Gives -1, 0 or 1.
    OrderStrings: Pure |vm, a: Gc<Str>, b: Gc<Str>| -> Value {
        answer(vm, |store| {
            let (a, b) = (a.watched_units(store)?, b.watched_units(store)?);
            store.watch.order_text(a, b).map(|order| Value::int(order as i32))
        })
    }
    /// Gives -1, 0 or 1.
    OrderBigInts: Pure |_vm, a: Gc<BigInt>, b: Gc<BigInt>| -> Value {
        Value::int(a.order(b) as i32)
    }
    /// The operator is the number of a [`BinaryOp`].
    BigIntBinary: Throws |vm, op: usize, a: Gc<BigInt>, b: Gc<BigInt>| -> Value {
        running_context(vm);
        Thrown::encode(vm.bigint_binary(std::mem::transmute::<u8, BinaryOp>(op as u8), a, b))
    }
    /// The arguments are the elements of a dense array without holes.
    CallSpread: Anything |vm, callee: Value, this: Value, array: Value| -> Value {
        running_context(vm);
        Thrown::encode(vm.call_spread(callee, this, array, Value::UNDEFINED))
    }
    Truncate: Pure |_vm, double: u64| -> i64 {
        numeric::to_int32(f64::from_bits(double)).into()
    }
    IsTruthy: Pure |_vm, value: Value| -> Value {
        value.is_truthy().into()
    }
    Typeof: Pure |vm, value: Value| -> Value {
        vm.type_string(Vm::type_name(value))
    }
    Flatten: Allocates |vm, string: Gc<Str>| -> Value {
        answer(vm, |store| string.watched_units(store).map(|_| string.into()))
    }
    UnitString: Pure |vm, unit: usize| -> Value {
        vm.unit_string(unit as u16).into()
    }
    Allocate: Allocates |vm, bytes: usize| -> usize {
        vm.heap.allocate(bytes).as_ptr() as usize
    }
    RememberCell: Allocates |vm, owner: Gc<Values>| -> usize {
        vm.barrier(owner);
        0
    }
    RememberSlot: Allocates |vm, owner: Gc<Object>, slot: *mut Value| -> usize {
        vm.remember_slot(owner, slot);
        0
    }
    GrowSlots: Storage |vm, object: Gc<Object>| -> usize {
        object.grow_slots(vm);
        0
    }
    /// Makes room for an index, and gives `false` instead if the elements ought to become sparse.
    GrowElements: Storage |vm, object: Gc<Object>, index: usize| -> Value {
        let stays_dense = object.can_stay_dense(index as u32);
        if stays_dense {
            object.reserve_elements(vm, index as u32 as usize + 1);
        }
        stays_dense.into()
    }
    WidenToDouble: Storage |_vm, array: Gc<Object>| -> usize {
        array.widen_elements(Indexing::Double);
        0
    }
    /// For a dense array, far below the greatest length.
    Push: Storage |vm, array: Gc<Array>, value: Value| -> usize {
        array.push(vm, value);
        0
    }
}
