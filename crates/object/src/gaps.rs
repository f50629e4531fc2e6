//! Finding the elements of an object without a visit to every hole. Skipping is only a short cut, so if the script is
//! to be stopped there may be none.

use std::ops::Range;

use crate::{Gc, Object, Store};

/// How far one search goes through dense holes, so that asking repeatedly stays cheap.
const DENSE_REACH: usize = 256;

impl Store {
    /// Narrows `range` from below, past indices at which the ordinary object has no element of its own.
    pub fn skip_leading_holes(&mut self, object: Gc<Object>, range: Range<u32>) -> u32 {
        if object.indexing().may_be_sparse() {
            let indices = self.sparse_indices(object, range.clone());
            return indices.map_or(range.start, |mut indices| indices.next().unwrap_or(range.end));
        }
        let stored = stored_part(object, &range);
        let holes = stored.iter().take(DENSE_REACH).take_while(|value| value.is_hole()).count();
        if holes == stored.len() { range.end } else { range.start + holes as u32 }
    }

    /// The same from above: the new end of `range`.
    pub fn skip_trailing_holes(&mut self, object: Gc<Object>, range: Range<u32>) -> u32 {
        if object.indexing().may_be_sparse() {
            let indices = self.sparse_indices(object, range.clone());
            return indices.map_or(range.end, |mut indices| indices.next_back().map_or(range.start, |last| last + 1));
        }
        let stored = stored_part(object, &range);
        let holes = stored.iter().rev().take(DENSE_REACH).take_while(|value| value.is_hole()).count();
        range.start + (stored.len() - holes) as u32
    }
}

fn stored_part<'a>(object: Gc<Object>, range: &Range<u32>) -> &'a [crate::Value] {
    let elements = object.dense_elements();
    elements.get(range.start as usize..elements.len().min(range.end as usize)).unwrap_or_default()
}
