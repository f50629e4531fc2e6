//! The generic path of the array methods. Every access polls.

use std::ops::Range;

use surmise_runtime::*;

use super::dense::Dense;
use super::gaps::Walk;

const MAX_LENGTH: u64 = (1 << 53) - 1;

/// An object, and the length that it had when a method began.
#[derive(Clone, Copy)]
pub(crate) struct ArrayLike {
    pub object: Gc<Object>,
    pub length: u64,
}

impl ArrayLike {
    #[inline(always)]
    pub fn of(vm: &mut Vm, value: Value) -> JsResult<ArrayLike> {
        let object = vm.to_object(value)?;
        Ok(ArrayLike { object, length: vm.length_of(object)? })
    }

    /// The fast path, if it applies and the length has not changed.
    #[inline(always)]
    pub(super) fn dense(self, vm: &Vm) -> Option<Dense> {
        Dense::of(vm, self.object).filter(|dense| dense.len() as u64 == self.length)
    }

    /// The same for a method that only reads.
    #[inline(always)]
    pub(super) fn readable(self, vm: &Vm) -> Option<Dense> {
        Dense::for_reading(vm, self.object).filter(|dense| dense.len() as u64 == self.length)
    }

    #[inline]
    pub fn walk(self, range: Range<u64>) -> Walk {
        Walk::new(self.object, range)
    }

    /// The range that two relative positions select.
    #[inline(always)]
    pub fn range(self, vm: &mut Vm, start: Value, end: Value) -> JsResult<Range<u64>> {
        let start = vm.to_relative_index(start, self.length, 0)?;
        Ok(start..vm.to_relative_index(end, self.length, self.length)?.max(start))
    }

    /// The range that `splice` and `toSpliced` remove, and the length that results.
    #[inline]
    pub fn spliced_range(self, vm: &mut Vm, args: &Args) -> JsResult<(Range<u64>, u64)> {
        let start = vm.to_relative_index(args.get(0), self.length, 0)?;
        let count = match args.len() {
            0 => 0,
            1 => self.length - start,
            _ => vm.to_length(args.get(1))?.min(self.length - start),
        };
        Ok((start..start + count, checked_length(vm, self.length - count + args.from(2).len() as u64)?))
    }

    /// The index that a relative position names, if it is within the length.
    #[inline(always)]
    pub fn index(self, vm: &mut Vm, relative: Value) -> JsResult<Option<u64>> {
        let relative = relative
            .as_int()
            .map_or_else(|| vm.to_integer(relative).map(|whole| whole as i64), |int| Ok(int.into()))?;
        let index = if relative < 0 { relative + self.length as i64 } else { relative };
        Ok(u64::try_from(index).ok().filter(|&index| index < self.length))
    }

    #[inline(always)]
    pub fn get(self, vm: &mut Vm, index: u64) -> JsResult {
        vm.poll()?;
        match self.object.dense_element(index as usize) {
            Some(value) => Ok(value),
            None if Dense::for_reading(vm, self.object).is_some() => Ok(Value::UNDEFINED),
            None => vm.get_index(self.object, index),
        }
    }

    /// `None` for a hole.
    #[inline]
    pub fn get_present(self, vm: &mut Vm, index: u64) -> JsResult<Option<Value>> {
        vm.poll()?;
        if let Some(value) = self.object.dense_element(index as usize) {
            return Ok(Some(value));
        }
        let key = vm.integer_key(index);
        if vm.has_property(self.object, key)? { vm.get(self.object, key).map(Some) } else { Ok(None) }
    }

    /// Assigns a value, or with `None` deletes.
    pub fn put(self, vm: &mut Vm, index: u64, value: Option<Value>) -> JsResult<()> {
        vm.poll()?;
        let key = vm.integer_key(index);
        match value {
            Some(value) => vm.set(self.object, key, value),
            None => vm.delete_or_throw(self.object, key),
        }
    }

    pub fn put_all(self, vm: &mut Vm, start: u64, values: &[Value]) -> JsResult<()> {
        (start..).zip(values).try_for_each(|(index, &value)| self.put(vm, index, Some(value)))
    }

    pub fn move_elements(self, vm: &mut Vm, from: Range<u64>, to: u64, backwards: bool) -> JsResult<()> {
        let mut offsets = 0..from.end - from.start;
        loop {
            let gaps =
                [from.start, to].map(|base| self.walk(base + offsets.start..base + offsets.end).gap(vm, backwards));
            let gap = gaps[0].min(gaps[1]) as usize;
            let Some(offset) = (if backwards { offsets.nth_back(gap) } else { offsets.nth(gap) }) else {
                return Ok(());
            };
            let value = self.get_present(vm, from.start + offset)?;
            self.put(vm, to + offset, value)?;
        }
    }

    pub fn delete_range(self, vm: &mut Vm, range: Range<u64>, backwards: bool) -> JsResult<()> {
        let mut walk = self.walk(range);
        while let Some(index) = walk.step(vm, backwards) {
            self.put(vm, index, None)?;
        }
        Ok(())
    }

    /// Replaces `range` with `items`, and sets the length.
    pub fn splice(self, vm: &mut Vm, range: Range<u64>, items: &[Value]) -> JsResult<()> {
        let new_end = range.start + items.len() as u64;
        let length = checked_length(vm, self.length - range.end + new_end)?;
        if new_end != range.end {
            self.move_elements(vm, range.end..self.length, new_end, new_end > range.end)?;
        }
        self.delete_range(vm, length..self.length, true)?;
        self.put_all(vm, range.start, items)?;
        set_length(vm, self.object, length)
    }

    /// Defines the elements in `range` on `target`, from `start` on, and leaves holes out.
    pub fn copy_to(self, vm: &mut Vm, range: Range<u64>, target: Gc<Object>, start: u64) -> JsResult<()> {
        let mut walk = self.walk(range.clone());
        while let Some(from) = walk.next(vm) {
            if let Some(value) = self.get_present(vm, from)? {
                define(vm, target, start + (from - range.start), value)?;
            }
        }
        Ok(())
    }
}

#[inline]
pub(super) fn checked_length(vm: &mut Vm, length: u64) -> JsResult<u64> {
    if length <= MAX_LENGTH { Ok(length) } else { Err(vm.type_error("The length would exceed 2^53 - 1")) }
}

#[inline]
pub(super) fn define(vm: &mut Vm, object: Gc<Object>, index: u64, value: Value) -> JsResult<()> {
    let key = vm.integer_key(index);
    vm.create_data_property(object, key, value)
}

pub(super) fn set_length(vm: &mut Vm, object: Gc<Object>, length: u64) -> JsResult<()> {
    if object.as_array().is_some_and(|array| array.len() as u64 == length && array.length_is_writable()) {
        return Ok(());
    }
    vm.set(object, vm.names.length, length.into())
}

/// A range within a dense array's length.
#[inline(always)]
pub(super) fn narrow(range: &Range<u64>) -> Range<usize> {
    range.start as usize..range.end as usize
}
