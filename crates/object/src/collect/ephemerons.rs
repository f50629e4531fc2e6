//! Values that live only as long as their keys.

use surmise_gc::CellPtr;

use crate::shards::Shards;
use crate::{Abandoned, Trace, Value, Visitor};

/// After this many passes over the pairs, they are indexed by key.
const PASSES: u32 = 4;

#[derive(Default)]
pub(super) struct Ephemerons {
    /// Keys that were not marked, each with the value that it would keep alive.
    pairs: Vec<(Value, Value)>,
    passes: u32,
    /// A chain through weak maps would need a pass for each link, so in the end each cell asks what waits for it.
    /// This has the latest of `links` for each key.
    waiting: Shards<(Value, usize)>,
    /// A value, and the previous one for the same key.
    links: Vec<(Value, Option<usize>)>,
}

impl Ephemerons {
    pub(super) fn wait_for_cells(&self) -> bool {
        !self.links.is_empty()
    }

    fn index(&mut self, key: Value, value: Value) {
        let (hash, link) = (hash_of(key.bits()), self.links.len());
        let known = self.waiting.table_for_mut(hash).find_mut(hash, |entry| entry.0 == key);
        let previous = known.map(|entry| std::mem::replace(&mut entry.1, link));
        if previous.is_none() {
            self.waiting.insert(hash, (key, link), |entry| hash_of(entry.0.bits()));
        }
        self.links.push((value, previous));
    }
}

fn hash_of(address: u64) -> u64 {
    std::hash::BuildHasher::hash_one(&foldhash::fast::FixedState::default(), address)
}

impl Visitor {
    /// Marks `value` if `key`, an object or a symbol, turns out to be live.
    pub fn mark_while(&mut self, key: Value, value: Value) {
        if self.is_live(key) {
            value.trace(self);
        } else if !self.is_live(value) && !self.is_verifying {
            self.ephemerons.pairs.push((key, value));
        }
    }

    pub(super) fn wake_ephemerons(&mut self, cell: CellPtr) {
        let address = cell.addr().get() as u64;
        let hash = hash_of(address);
        let found = self.ephemerons.waiting.table_for(hash).find(hash, |entry| entry.0.bits() == address);
        let mut next = found.map(|entry| entry.1);
        while let Some((value, previous)) = next.map(|link| self.ephemerons.links[link]) {
            value.trace(self);
            next = previous;
        }
    }

    /// Marks the values of live keys, and all that follows from them. Nothing else may be left to trace.
    pub(super) fn settle_ephemerons(&mut self) -> Result<(), Abandoned> {
        while self.pass_over_ephemerons()? {
            self.ephemerons.passes += 1;
            self.drain()?;
        }
        Ok(())
    }

    /// Returns whether anything was marked.
    fn pass_over_ephemerons(&mut self) -> Result<bool, Abandoned> {
        let (mut any, mut position) = (false, self.ephemerons.pairs.len());
        while position > 0 {
            position -= 1;
            self.check_at(position)?;
            let (key, value) = self.ephemerons.pairs[position];
            if self.is_live(key) {
                value.trace(self);
                any = true;
            } else if self.ephemerons.passes >= PASSES {
                self.ephemerons.index(key, value);
            } else {
                continue;
            }
            self.ephemerons.pairs.swap_remove(position);
        }
        Ok(any)
    }
}
