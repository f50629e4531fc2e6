//! The iterator protocol, with shortcuts that no script can tell from it.

use crate::*;

/// An iteration in progress, as the two registers of a `for`-`of` loop hold it.
#[derive(Clone, Copy)]
pub struct Iter {
    /// The iterator, or an array that is walked directly.
    pub iterator: Value,
    /// The `next` method, or an int32 position in that array.
    pub cursor: Value,
}

trace_fields!(Iter { iterator, cursor });

impl Iter {
    /// Reads the `next` method of an iterator.
    pub fn direct(vm: &mut Vm, iterator: Value) -> JsResult<Iter> {
        let object = vm.expect_iterator(iterator)?;
        let next = vm.get(object, vm.names.next)?;
        Ok(Iter { iterator, cursor: if next.is_int() { Value::UNDEFINED } else { next } })
    }

    /// The array that is walked directly, and the position in it.
    #[inline(always)]
    pub fn array(self) -> Option<(Gc<Object>, usize)> {
        // SAFETY: only arrays get an int32 cursor.
        self.cursor.as_int().map(|position| (unsafe { self.iterator.assume() }, position as u32 as usize))
    }

    /// `None` at the end, after which it must not be called again.
    #[inline(always)]
    pub fn next(&mut self, vm: &mut Vm) -> JsResult<Option<Value>> {
        vm.poll()?;
        if let Some((array, position)) = self.array() {
            if position as u64 >= vm.length_of(array)? {
                return Ok(None);
            }
            self.cursor = Value::int((position + 1) as i32);
            return vm.get_index(array, position as u64).map(Some);
        }
        if let Some(native) = Native::of(self.cursor)
            && let Some(step) = native.builtin.step
        {
            vm.check_depth()?;
            return vm.in_realm(native.realm, |vm| step(vm, self.iterator));
        }
        self.next_value(vm)
    }

    /// Advances a built-in iterator, if that can run nothing. See [`QuickStepFn`].
    #[inline(always)]
    pub fn quick_step(self, vm: &mut Vm, only_pairs: bool) -> QuickStep {
        // A pair belongs to the realm of `next`.
        let step = Native::of(self.cursor)
            .filter(|_| !vm.single_realm.has_fired())
            .and_then(|native| native.builtin.quick_step);
        step.map_or(QuickStep::Declined, |step| step(vm, self.iterator, only_pairs))
    }

    /// Appends to a dense array as many of the next values as the iterator gives in bulk.
    #[inline]
    pub fn drain_some(self, vm: &mut Vm, array: Gc<Array>) {
        let native = Native::of(self.cursor).filter(|native| native.realm == vm.realm);
        let has_room = array.is_dense() && array.len() <= Watch::PIECE;
        native
            .and_then(|native| native.builtin.drain)
            .filter(|_| has_room)
            .inspect(|drain| drain(vm, self.iterator, array));
    }

    fn next_value(self, vm: &mut Vm) -> JsResult<Option<Value>> {
        let Some(result) = self.next_result(vm)? else { return Ok(None) };
        vm.get(result, vm.names.value).map(Some)
    }

    /// What is left of an array that is walked directly, if walking it could run no JavaScript.
    #[inline]
    pub fn plain_rest(self) -> Option<(Gc<Array>, usize)> {
        let (object, position) = self.array()?;
        let has_holes = |rest: &[Value]| rest.iter().fold(false, |any, value| any | value.is_hole());
        let array = object.as_array().filter(|array| array.is_dense())?;
        (!has_holes(object.dense_elements().get(position..)?)).then_some((array, position))
    }

    /// Advances without reading the value. Returns `false` at the end.
    pub fn skip(&mut self, vm: &mut Vm) -> JsResult<bool> {
        Ok(if self.cursor.is_int() { self.next(vm)?.is_some() } else { self.next_result(vm)?.is_some() })
    }

    #[inline(always)]
    fn next_result(&self, vm: &mut Vm) -> JsResult<Option<Gc<Object>>> {
        let next = vm.expect_callable(self.cursor)?;
        let result = vm.call_inline(next.into(), self.iterator, [])?;
        let result = vm.expect_iterator_result(result)?;
        Ok((!vm.get(result, vm.names.done)?.is_truthy()).then_some(result))
    }

    /// Calls `return`, for an iteration that ends early.
    pub fn close(self, vm: &mut Vm) -> JsResult<()> {
        let mut iterator = self.iterator;
        if let Some((_, position)) = self.array() {
            let prototype = vm.standard(Standard::ArrayIteratorPrototype);
            if vm.peek(prototype, vm.names.r#return).is_some_and(Value::is_nullish) {
                return Ok(());
            }
            iterator = vm.array_iterator_at(iterator, position)?;
        }
        if let Some(method) = vm.get_method(iterator, vm.names.r#return)? {
            let result = vm.call(method, iterator, &[])?;
            vm.expect_iterator_result(result)?;
        }
        Ok(())
    }

    /// Calls `return` while `thrown` is on its way, and lets that go on whatever happens.
    pub fn abort(self, vm: &mut Vm, thrown: Thrown) -> Thrown {
        let rethrow = |vm: &mut Vm| {
            let exception = vm.catch(thrown)?;
            self.close(vm).or_else(|ignored| vm.catch(ignored).map(drop))?;
            Ok(vm.throw(exception))
        };
        rethrow(vm).unwrap_or_else(|termination| termination)
    }

    /// Runs `body` on each value, and closes the iterator if that throws.
    #[inline]
    pub fn for_each(mut self, vm: &mut Vm, mut body: impl FnMut(&mut Vm, Value) -> JsResult<()>) -> JsResult<()> {
        while let Some(value) = self.next(vm)? {
            body(vm, value).map_err(|thrown| self.abort(vm, thrown))?;
        }
        Ok(())
    }

    /// All the values that are left.
    pub fn collect(self, vm: &mut Vm) -> JsResult<List> {
        let mut values = List::new();
        self.for_each(vm, |vm, value| {
            values.push(vm, value);
            Ok(())
        })?;
        Ok(values)
    }
}

impl Vm {
    /// Whether iterating over the value would just walk the elements of an array.
    #[inline(always)]
    pub fn is_plain_array(&mut self, value: Value) -> bool {
        value.as_object().is_some_and(|object| object.shape_id() == self.realm.array_shape)
            && self.is_intact(Protocol::ArrayIteration, Vm::watch_array_iteration)
    }

    pub(crate) fn not_iterable(&mut self, value: Value) -> Thrown {
        self.operand_error(value, "is not iterable")
    }

    /// Starts to iterate, as `for`-`of` does.
    #[inline(always)]
    pub fn iterate(&mut self, iterable: Value) -> JsResult<Iter> {
        if self.is_plain_array(iterable) {
            return Ok(Iter { iterator: iterable, cursor: Value::int(0) });
        }
        let method = self.iterator_method(iterable)?;
        self.iterate_with(iterable, method)
    }

    fn watch_array_iteration(&mut self, assumptions: &Assumptions) -> bool {
        let next = self.watch_property(Standard::ArrayIteratorPrototype, self.names.next, assumptions);
        matches!(next.and_then(|next| Native::intrinsic_of(next.slot)), Some(Intrinsic::ArrayIteratorNext))
            && self.watch_link(Standard::ArrayPrototype, self.symbols.iterator, Standard::ArrayValues, assumptions)
    }

    #[inline]
    pub(crate) fn iterator_method(&mut self, iterable: Value) -> JsResult {
        let method = if iterable.is_nullish() { iterable } else { self.get_value(iterable, self.symbols.iterator)? };
        if !method.is_callable() {
            return Err(self.not_iterable(iterable));
        }
        Ok(method)
    }

    pub(crate) fn expect_iterator(&mut self, iterator: Value) -> JsResult<Gc<Object>> {
        iterator.as_object().ok_or_else(|| self.type_error(surmise_bytecode::NOT_AN_ITERATOR))
    }

    /// `method` is the iterable's `[Symbol.iterator]`.
    #[inline]
    pub fn iterate_with(&mut self, iterable: Value, method: Value) -> JsResult<Iter> {
        if iterable.as_array().is_some() && self.is_pristine_array_iteration(method) {
            return Ok(Iter { iterator: iterable, cursor: Value::int(0) });
        }
        let iterator = self.call(method, iterable, &[])?;
        Iter::direct(self, iterator)
    }

    #[inline]
    fn is_pristine_array_iteration(&mut self, method: Value) -> bool {
        self.realm.existing(Standard::ArrayValues).is_some_and(|values| method == values.into()) && {
            let prototype = self.standard(Standard::ArrayIteratorPrototype);
            let next = self.peek(prototype, self.names.next);
            matches!(next.and_then(Native::intrinsic_of), Some(Intrinsic::ArrayIteratorNext))
        }
    }

    /// The iterator object that a direct walk has stood in for.
    fn array_iterator_at(&mut self, array: Value, position: usize) -> JsResult {
        let prototype = self.standard(Standard::ArrayIteratorPrototype);
        Ok(self
            .new_instance(
                prototype,
                ArrayIterator { source: array.as_object(), position: position as u64, yields: Yields::Values },
            )
            .into())
    }

    /// The result of `next` as an object, or a `TypeError`.
    #[inline]
    pub fn expect_iterator_result(&mut self, result: Value) -> JsResult<Gc<Object>> {
        result
            .as_object()
            .ok_or_else(|| self.type_error(format!("Iterator result {} is not an object", self.describe(result))))
    }
}

/// The outcome of a [`QuickStepFn`].
#[derive(Clone, Copy)]
pub enum QuickStep {
    /// Nothing has happened.
    Declined,
    /// The iterator is at its end.
    Done,
    /// The next value.
    One(Value),
    /// The elements of the array that is the next value.
    Pair(Value, Value),
}

impl QuickStep {
    /// What an iterator's site records for one that could not take a quick step.
    pub const SLOW: Types = Types::OBJECT;
    /// What it records for [`Done`](Self::Done).
    pub const END: Types = Types::NULLISH;
    /// What it records for [`One`](Self::One).
    pub const SINGLES: Types = Types::BOOLEAN;
    /// What it records for [`Pair`](Self::Pair).
    pub const PAIRS: Types = Types::STRING;

    /// The step that gives this key and this value.
    #[inline(always)]
    pub fn of(yields: Yields, key: Value, value: Value) -> QuickStep {
        match yields {
            Yields::Keys => QuickStep::One(key),
            Yields::Values => QuickStep::One(value),
            Yields::Entries => QuickStep::Pair(key, value),
        }
    }

    /// The iterator's value, if there is one.
    #[inline(always)]
    pub fn value(self, vm: &mut Vm) -> Option<Value> {
        match self {
            QuickStep::Declined | QuickStep::Done => None,
            QuickStep::One(value) => Some(value),
            QuickStep::Pair(key, value) => Some(vm.new_array(&[key, value]).into()),
        }
    }
}

/// What a collection's iterator gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Yields {
    /// The keys or indices.
    Keys,
    /// The values.
    Values,
    /// Pairs of both.
    Entries,
}

/// The payload of an iterator over an array-like.
pub struct ArrayIterator {
    /// `None` once it has finished.
    pub source: Option<Gc<Object>>,
    /// The next index.
    pub position: u64,
    /// What a script gets of each element.
    pub yields: Yields,
}

trace_fields!(ArrayIterator { source });
