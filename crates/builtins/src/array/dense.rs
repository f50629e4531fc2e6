//! The fast path that the array methods share.

use std::ops::Range;

use surmise_runtime::*;

/// An array whose elements can be read, moved and written in bulk: nothing about it can run a script, and its holes
/// hide nothing. That holds only until a script runs.
#[derive(Clone, Copy)]
pub(super) struct Dense(Gc<Array>);

impl From<Dense> for Value {
    fn from(dense: Dense) -> Value {
        dense.0.into()
    }
}

impl Dense {
    #[inline(always)]
    pub fn of(vm: &Vm, value: impl Into<Value>) -> Option<Dense> {
        value.into().as_array().filter(|array| array.is_dense() && vm.inherits_no_elements(array.object())).map(Dense)
    }

    /// Also takes a sealed or frozen array, which the caller must only read.
    #[inline(always)]
    pub fn for_reading(vm: &Vm, value: impl Into<Value>) -> Option<Dense> {
        let array = value.into().as_array()?;
        (array.indexing().is_readable() && vm.inherits_no_elements(array.object())).then_some(Dense(array))
    }

    /// A plain array of holes, for the caller to fill. `len` must be at most [`Array::MAX_DENSE`].
    #[inline]
    pub fn new(vm: &mut Vm, kind: Indexing, len: usize) -> JsResult<Dense> {
        vm.reserve(len * size_of::<Value>())?;
        let shape = vm.realm.array_shape;
        let array = vm.new_array_of_shape(shape, kind, len);
        array.set_len(vm, len as u32);
        Ok(Dense(array))
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn kind(self) -> Indexing {
        self.0.indexing().min(Indexing::Any)
    }

    /// Whether the array can stay dense with `more` elements.
    #[inline(always)]
    pub fn can_grow(self, more: usize) -> bool {
        self.len() + more <= Array::MAX_DENSE
    }

    #[inline(always)]
    pub fn elements<'a>(self) -> &'a [Value] {
        self.0.object().dense_elements()
    }

    /// The elements, for moving them about.
    #[inline]
    pub fn edit<'a>(self, vm: &mut Vm) -> &'a mut [Value] {
        self.0.edit_elements(vm)
    }

    #[inline(always)]
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) {
        self.0.object().set_dense_element(vm, index, value);
    }

    #[inline(always)]
    pub fn push(self, vm: &mut Vm, value: Value) {
        self.0.push(vm, value);
    }

    /// A plain array of these elements.
    #[inline(always)]
    pub fn slice(self, vm: &mut Vm, range: Range<usize>) -> JsResult<Dense> {
        if range.len() > Watch::PIECE {
            return vm.new_long_array_of_kind(self.kind(), &self.elements()[range]).map(Dense);
        }
        let shape = vm.realm.array_shape;
        Ok(Dense(vm.new_array_of_elements(shape, self.kind(), &self.elements()[range])))
    }

    /// A plain copy that has `undefined` for each hole.
    pub fn copy_without_holes(self, vm: &mut Vm) -> JsResult<Dense> {
        let copy = self.slice(vm, 0..self.len())?;
        if !vm.pass(|watch| watch.all(copy.elements(), |piece| !piece.contains(&Value::HOLE)))? {
            copy.0.object().widen_elements(Indexing::Any);
            let elements = copy.edit(vm);
            vm.pass(|watch| {
                watch.edit(elements, |piece| piece.iter_mut().for_each(|value| *value = value.or_undefined()))
            })?;
        }
        Ok(copy)
    }

    /// Overwrites elements from `start` with those of another array, whose kind is no wider.
    pub fn copy_from(self, vm: &mut Vm, start: usize, source: Dense) -> JsResult<()> {
        let slots = &mut self.edit(vm)[start..start + source.len()];
        let copy = |piece: Range<usize>| {
            slots[piece.clone()].copy_from_slice(&source.elements()[piece.clone()]);
            if source.kind() != self.kind() {
                self.kind().adapt(&mut slots[piece]);
            }
        };
        vm.pass(|watch| watch.in_pieces(source.len(), copy))
    }

    pub fn fill(self, vm: &mut Vm, range: Range<usize>, value: Value) -> JsResult<()> {
        if range.is_empty() {
            return Ok(());
        }
        // The first store widens the kind, and puts the value in that kind's form.
        self.set(vm, range.start, value);
        let slots = &mut self.edit(vm)[range];
        let value = slots[0];
        vm.pass(|watch| watch.edit(slots, |piece| piece.fill(value)))
    }

    pub fn reverse(self, vm: &mut Vm) -> JsResult<()> {
        let elements = self.edit(vm);
        vm.pass(|watch| watch.reverse(elements))
    }

    #[inline]
    pub fn truncate(self, vm: &mut Vm, len: usize) {
        self.0.set_len(vm, len as u32);
    }

    /// Replaces `range` with `items`, moving whichever side is shorter. See [`can_grow`](Self::can_grow).
    #[inline]
    pub fn splice(self, vm: &mut Vm, range: Range<usize>, items: &[Value]) -> JsResult<()> {
        let (Range { start, end }, len) = (range, self.len());
        let (new_end, moves_front) = (start + items.len(), start < len - end);
        if new_end < end && moves_front {
            self.move_elements(vm, 0..start, end - new_end)?;
            self.0.drop_front(end - new_end);
        } else if new_end < end {
            self.move_elements(vm, end..len, new_end)?;
            self.truncate(vm, len - (end - new_end));
        } else if new_end > end && moves_front {
            self.0.open_front(vm, new_end - end);
            self.move_elements(vm, new_end - end..new_end - end + start, 0)?;
        } else if new_end > end {
            self.0.object().reserve_elements(vm, len + new_end - end);
            self.0.set_len(vm, (len + new_end - end) as u32);
            self.move_elements(vm, end..len, new_end)?;
        }
        for (index, &item) in (start..).zip(items) {
            self.set(vm, index, item);
        }
        Ok(())
    }

    #[inline]
    pub fn move_elements(self, vm: &mut Vm, from: Range<usize>, to: usize) -> JsResult<()> {
        // Editing makes the collector trace the whole array again, which a queue must not pay for.
        if from.is_empty() {
            return Ok(());
        }
        let elements = self.edit(vm);
        vm.pass(|watch| watch.copy_within(elements, from, to))
    }
}
