//! Arrays.

use crate::convert::write;
use crate::error::Catch;
use crate::{Engine, FromJs, IntoJs, Object, Result};

handle! {
    /// An array. [`get`](Object::get) and [`set`](Object::set) take its indices.
    Array(Object), |raw| raw.as_array().is_some(), "an array"
}

impl Engine {
    /// An array of the items.
    pub fn array(&self, items: impl IntoIterator<Item: IntoJs>) -> Result<Array> {
        // Collected first, as the iterator may use the engine.
        self.create(Vec::from_iter(items))
    }
}

impl Array {
    /// `array.length`
    pub fn len(&self) -> Result<usize> {
        self.open(|vm, array| Ok(vm.length_of(array).catch(vm)? as usize))
    }

    /// Whether the length is zero.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.len()? == 0)
    }

    /// `array[array.length] = value`
    pub fn push(&self, value: impl IntoJs) -> Result<()> {
        self.open(|vm, array| {
            let value = write(vm, value)?;
            vm.length_of(array).and_then(|length| vm.set_index(array, length, value)).catch(vm)
        })
    }

    /// Converts the elements one at a time, up to the length that the array has now.
    pub fn iter<T: FromJs>(&self) -> Result<impl Iterator<Item = Result<T>>> {
        Ok((0..self.len()?).map(|index| self.get(index)))
    }
}
