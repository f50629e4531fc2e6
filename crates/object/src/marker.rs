//! Where an observed engine is, for whatever happens below the runtime and cannot look at the stack.

use std::sync::Arc;
use std::sync::atomic::{AtomicI32, AtomicU64, Ordering};

use crate::{ShapeId, Store};

/// Both tiers keep it up to date while the engine is observed. Only the runtime knows what its word means.
#[derive(Debug, Default)]
pub struct Marker {
    place: AtomicU64,
    /// The instructions that the interpreter may run before it next reports one.
    pub countdown: AtomicI32,
}

impl Marker {
    /// May be called from any thread.
    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.place.load(Ordering::Relaxed)
    }

    /// Records where the engine is.
    #[inline(always)]
    pub fn set(&self, place: u64) {
        self.place.store(place, Ordering::Relaxed);
    }

    /// The word's address, for generated code.
    pub fn address(&self) -> usize {
        self.place.as_ptr() as usize
    }
}

/// What is known of a shape since it got its id.
#[derive(Clone, Copy, Debug, Default)]
pub struct Birth {
    /// The marker's word at the time.
    pub place: u64,
    /// For the observer's own use.
    pub label: Option<u32>,
}

pub(crate) struct Births {
    marker: Arc<Marker>,
    by_id: Vec<Birth>,
}

impl Births {
    fn of(&mut self, id: ShapeId) -> &mut Birth {
        let index = id.0 as usize;
        self.by_id.resize(self.by_id.len().max(index + 1), Birth::default());
        &mut self.by_id[index]
    }

    #[cold]
    pub fn note(&mut self, id: ShapeId) {
        *self.of(id) = Birth { place: self.marker.get(), label: None };
    }
}

impl Store {
    /// From now on, notes where each shape is made.
    pub fn set_marker(&mut self, marker: Arc<Marker>) {
        self.shapes.births = Some(Box::new(Births { marker, by_id: Vec::new() }));
    }

    /// Where the engine is running, if it is observed.
    #[inline(always)]
    pub fn marker(&self) -> Option<&Arc<Marker>> {
        self.shapes.births.as_ref().map(|births| &births.marker)
    }

    /// `None` without a marker.
    pub fn birth(&mut self, id: ShapeId) -> Option<&mut Birth> {
        Some(self.shapes.births.as_mut()?.of(id))
    }
}
