//! The inline cache of one named access.

use surmise_events::CacheState;
use surmise_object::{ShapeId, Store, Visitor};

use crate::{Action, Entry};

/// All zeroes is the uninitialized site.
#[derive(Debug)]
#[repr(C)]
pub struct PropertySite {
    /// The interpreter tries this one in line.
    pub first: Entry,
    more: Option<Box<More>>,
}

#[derive(Debug, Default)]
struct More {
    entries: Vec<Entry>,
    megamorphic: bool,
    /// A megamorphic site has done more than read or overwrite an own slot.
    varied: bool,
}

impl Default for PropertySite {
    fn default() -> Self {
        PropertySite { first: Entry::EMPTY, more: None }
    }
}

impl PropertySite {
    /// How many shapes it has met.
    pub fn state(&self) -> CacheState {
        match &self.more {
            Some(more) if more.megamorphic => CacheState::Megamorphic,
            Some(more) if !more.entries.is_empty() => CacheState::Polymorphic,
            _ if self.first.action == Action::None => CacheState::Uninitialized,
            _ => CacheState::Monomorphic,
        }
    }

    /// Whether it has given up on entries of its own.
    #[inline(always)]
    pub fn is_megamorphic(&self) -> bool {
        self.more.as_ref().is_some_and(|more| more.megamorphic)
    }

    /// The cases that it holds.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        let first = Some(&self.first).filter(|entry| entry.action != Action::None);
        first.into_iter().chain(self.more.iter().flat_map(|more| &more.entries))
    }

    /// The entry whose guard holds. One that keeps being found moves to the front.
    #[inline(always)]
    pub fn find(&mut self, shape: ShapeId) -> Option<&Entry> {
        if self.first.shape == shape {
            return (self.first.action != Action::None && self.first.chain_holds()).then_some(&self.first);
        }
        let entry = self.more.as_mut()?.entries.iter_mut().find(|entry| entry.matches(shape))?;
        entry.hits = entry.hits.saturating_add(1);
        if entry.hits > self.first.hits.saturating_mul(2).max(64) {
            std::mem::swap(entry, &mut self.first);
            return Some(&self.first);
        }
        Some(entry)
    }

    /// Adds an entry, in place of any for the same shape. Past `max_polymorphism` shapes the site gives up.
    pub fn record(&mut self, store: &Store, entry: Entry, max_polymorphism: usize) {
        if self.is_megamorphic() {
            return;
        }
        self.retain(|known| known.shape != entry.shape && !known.is_retired(store));
        if self.entries().count() >= max_polymorphism {
            self.give_up();
        } else if self.first.action == Action::None {
            self.first = entry;
        } else {
            self.more.get_or_insert_default().entries.push(entry);
        }
    }

    /// Makes the site megamorphic: it uses the shared cache from now on.
    pub fn give_up(&mut self) {
        let varied = self.entries().next().is_none() || !self.entries().all(Entry::is_own_slot);
        *self = PropertySite::megamorphic(varied);
    }

    /// Goes back to being megamorphic, with what [`uses_own_slots`](Self::uses_own_slots) said then.
    pub(crate) fn give_up_again(&mut self, own_slots: bool) {
        let varied =
            !own_slots || self.more.as_ref().is_some_and(|more| more.varied) || !self.entries().all(Entry::is_own_slot);
        *self = PropertySite::megamorphic(varied);
    }

    fn megamorphic(varied: bool) -> PropertySite {
        PropertySite {
            first: Entry::EMPTY,
            more: Some(Box::new(More { entries: Vec::new(), megamorphic: true, varied })),
        }
    }

    /// Notes what a megamorphic site found in the shared cache.
    #[inline(always)]
    pub fn note_shared(&mut self, entry: &Entry) {
        if let Some(more) = self.more.as_mut().filter(|_| !entry.is_own_slot()) {
            more.varied = true;
        }
    }

    /// Whether the site is megamorphic, but has only ever used the receiver's own slots.
    pub fn uses_own_slots(&self) -> bool {
        self.more.as_ref().is_some_and(|more| more.megamorphic && !more.varied)
    }

    fn retain(&mut self, keep: impl Fn(&Entry) -> bool) {
        if let Some(more) = &mut self.more {
            more.entries.retain(&keep);
        }
        if self.first.action != Action::None && !keep(&self.first) {
            self.first = self.more.as_mut().and_then(|more| more.entries.pop()).unwrap_or(Entry::EMPTY);
        }
    }

    pub(crate) fn sweep(&mut self, visitor: &Visitor) {
        self.retain(|entry| entry.survives(visitor));
    }
}
