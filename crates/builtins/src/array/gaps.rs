//! Passing over holes wherever no script could tell, so that a sparse array costs what its elements do.

use std::ops::Range;

use surmise_runtime::*;

/// The indices of an object that a method has yet to visit.
#[derive(Clone)]
pub(crate) struct Walk {
    object: Gc<Object>,
    rest: Range<u64>,
}

impl Walk {
    #[inline]
    pub fn new(object: Gc<Object>, range: Range<u64>) -> Walk {
        Walk { object, rest: range }
    }

    /// The lowest index at which there may be an element.
    #[inline]
    pub fn next(&mut self, vm: &mut Vm) -> Option<u64> {
        if self.may_skip(vm, self.rest.start) {
            // Larger indices are names, of which the elements know nothing.
            let indices = self.rest.start as u32..self.rest.end.min(u32::MAX.into()) as u32;
            self.rest.start = vm.skip_leading_holes(self.object, indices).into();
        }
        self.rest.next()
    }

    /// The highest one.
    #[inline]
    pub fn next_back(&mut self, vm: &mut Vm) -> Option<u64> {
        if self.may_skip(vm, self.rest.end.saturating_sub(1)) {
            self.rest.end = vm.skip_trailing_holes(self.object, self.rest.start as u32..self.rest.end as u32).into();
        }
        self.rest.next_back()
    }

    #[inline]
    pub fn step(&mut self, vm: &mut Vm, backwards: bool) -> Option<u64> {
        if backwards { self.next_back(vm) } else { self.next(vm) }
    }

    /// How many indices a step would pass over.
    pub fn gap(mut self, vm: &mut Vm, backwards: bool) -> u64 {
        let Range { start, end } = self.rest;
        self.step(vm, backwards).map_or(end - start, |index| if backwards { end - 1 - index } else { index - start })
    }

    #[inline]
    fn may_skip(&self, vm: &Vm, index: u64) -> bool {
        self.object.dense_element(index as usize).is_none()
            && !self.rest.is_empty()
            && index < u32::MAX.into()
            && !self.object.kind().is_exotic()
            && vm.inherits_no_elements(self.object)
    }
}
