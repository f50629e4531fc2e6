//! How long work that cannot reach a safepoint learns that the script is to be stopped, and the passes over large
//! slices that are built on that. None of them collects, and none checks anything for a small slice.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use surmise_gc::Interrupt;

use crate::Store;

/// Work was given up because the script is to be stopped. Whatever it was changing is in a valid state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abandoned;

/// Where a pass starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// From the front.
    First,
    /// From the back.
    Last,
}

/// The reasons for stopping a script that can arise at any moment. Whoever causes one also raises the interrupt.
#[derive(Clone, Debug)]
pub struct Watch {
    interrupt: Arc<Interrupt>,
    /// Another thread has asked for a stop.
    pub requested: Arc<AtomicBool>,
    /// When time is up.
    pub deadline: Option<Instant>,
    is_ignored: bool,
}

impl Store {
    /// Runs work that could be abandoned, for a caller that has no way to fail.
    #[inline(always)]
    pub fn regardless<T>(&mut self, work: impl FnOnce(&mut Store) -> Result<T, Abandoned>) -> T {
        let before = std::mem::replace(&mut self.watch.is_ignored, true);
        let outcome = work(self);
        self.watch.is_ignored = before;
        outcome.expect("the watch was ignored")
    }
}

impl Watch {
    /// How many items a pass handles between two checks: well under a millisecond's worth if each is cheap, and a
    /// few milliseconds' if each misses the processor's cache.
    pub const PIECE: usize = 1 << 15;

    pub(crate) fn new(interrupt: Arc<Interrupt>) -> Watch {
        Watch { interrupt, requested: Arc::default(), deadline: None, is_ignored: false }
    }

    /// Whether another thread has asked for a stop.
    pub fn is_requested(&self) -> bool {
        self.requested.load(Ordering::Relaxed)
    }

    /// Whether time is up.
    pub fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether long work should end now.
    #[inline]
    pub fn says_stop(&self) -> bool {
        self.interrupt.is_raised() && self.has_reason()
    }

    #[cold]
    fn has_reason(&self) -> bool {
        !self.is_ignored && (self.is_requested() || self.is_overdue())
    }

    /// Fails if long work should end now.
    #[inline]
    pub fn check(&self) -> Result<(), Abandoned> {
        if self.says_stop() { Err(Abandoned) } else { Ok(()) }
    }

    /// For a loop that counts its turns: checks once in each [piece](Self::PIECE).
    #[inline(always)]
    pub fn check_at(&self, turn: usize) -> Result<(), Abandoned> {
        if turn % Watch::PIECE == Watch::PIECE - 1 { self.check() } else { Ok(()) }
    }

    /// Calls `work` with the pieces of `0..len`, starting at one end, until it gives something.
    #[inline(always)]
    pub fn find_in_pieces<T>(
        &self,
        len: usize,
        end: End,
        mut work: impl FnMut(Range<usize>) -> Option<T>,
    ) -> Result<Option<T>, Abandoned> {
        let mut done = 0;
        loop {
            let next = len.min(done + Watch::PIECE);
            let found = work(if end == End::First { done..next } else { len - next..len - done });
            if found.is_some() || next == len {
                return Ok(found);
            }
            self.check()?;
            done = next;
        }
    }

    /// Calls `work` with the pieces of `0..len`, in order.
    #[inline(always)]
    pub fn in_pieces(&self, len: usize, mut work: impl FnMut(Range<usize>)) -> Result<(), Abandoned> {
        let never_ends = |piece| {
            work(piece);
            None::<()>
        };
        self.find_in_pieces(len, End::First, never_ends).map(drop)
    }

    /// The first position that `find` reports in a piece of `items`, going from one end.
    #[inline(always)]
    pub fn search<T>(
        &self,
        items: &[T],
        end: End,
        mut find: impl FnMut(&[T]) -> Option<usize>,
    ) -> Result<Option<usize>, Abandoned> {
        self.find_in_pieces(items.len(), end, |piece| Some(piece.start + find(&items[piece])?))
    }

    /// The first item that `is_wanted`.
    #[inline(always)]
    pub fn position<T: Copy>(&self, items: &[T], is_wanted: impl Fn(T) -> bool) -> Result<Option<usize>, Abandoned> {
        self.search(items, End::First, |piece| piece.iter().position(|&item| is_wanted(item)))
    }

    /// The last item that `is_wanted`.
    #[inline(always)]
    pub fn last_position<T: Copy>(
        &self,
        items: &[T],
        is_wanted: impl Fn(T) -> bool,
    ) -> Result<Option<usize>, Abandoned> {
        self.search(items, End::Last, |piece| piece.iter().rposition(|&item| is_wanted(item)))
    }

    /// Whether `holds` is true of every piece.
    #[inline(always)]
    pub fn all<T>(&self, items: &[T], holds: impl Fn(&[T]) -> bool) -> Result<bool, Abandoned> {
        Ok(self.search(items, End::First, |piece| (!holds(piece)).then_some(0))?.is_none())
    }

    /// Lets `change` work on each piece.
    #[inline(always)]
    pub fn edit<T>(&self, items: &mut [T], mut change: impl FnMut(&mut [T])) -> Result<(), Abandoned> {
        self.in_pieces(items.len(), |piece| change(&mut items[piece]))
    }

    /// Both must be equally long.
    #[inline(always)]
    pub fn copy<T: Copy>(&self, to: &mut [T], from: &[T]) -> Result<(), Abandoned> {
        self.in_pieces(to.len(), |piece| to[piece.clone()].copy_from_slice(&from[piece]))
    }

    /// Like [`std::ptr::copy`].
    ///
    /// # Safety
    /// As for that.
    #[inline(always)]
    pub unsafe fn copy_overlapping<T>(&self, from: *const T, to: *mut T, count: usize) -> Result<(), Abandoned> {
        let copy = |piece: Range<usize>| {
            // SAFETY: the caller's promise. The pieces go in the order that overwrites nothing still to be read.
            unsafe { from.add(piece.start).copy_to(to.add(piece.start), piece.len()) };
            None::<()>
        };
        self.find_in_pieces(count, if to.addr() < from.addr() { End::First } else { End::Last }, copy).map(drop)
    }

    /// Like [`slice::copy_within`].
    #[inline(always)]
    pub fn copy_within<T: Copy>(&self, items: &mut [T], from: Range<usize>, to: usize) -> Result<(), Abandoned> {
        assert!(from.end <= items.len() && to + from.len() <= items.len());
        let base = items.as_mut_ptr();
        // SAFETY: both ranges were just checked.
        unsafe { self.copy_overlapping(base.add(from.start.min(from.end)), base.add(to), from.len()) }
    }

    /// Like [`slice::reverse`].
    #[inline]
    pub fn reverse<T>(&self, mut items: &mut [T]) -> Result<(), Abandoned> {
        while items.len() > 2 * Watch::PIECE {
            let (front, rest) = items.split_at_mut(Watch::PIECE);
            let (middle, back) = rest.split_at_mut(rest.len() - Watch::PIECE);
            front.iter_mut().zip(back.iter_mut().rev()).for_each(|(a, b)| std::mem::swap(a, b));
            items = middle;
            self.check()?;
        }
        items.reverse();
        Ok(())
    }

    /// Sorts by `key`, not stably. It only partitions, and leaves runs short enough not to need a check to `finish`.
    pub fn sort<T: Copy, K: Ord + Copy>(
        &self,
        mut items: &mut [T],
        key: &impl Fn(T) -> K,
        finish: &impl Fn(&mut [T]),
    ) -> Result<(), Abandoned> {
        while items.len() > 8 * Watch::PIECE {
            // Each piece is also compared with the item before it.
            let is_unsorted = |piece: Range<usize>| {
                (!items[piece.start.saturating_sub(1)..piece.end].is_sorted_by_key(|&item| key(item))).then_some(())
            };
            if self.find_in_pieces(items.len(), End::First, is_unsorted)?.is_none() {
                return Ok(());
            }
            // A seeded sample, so that no input makes this quadratic.
            let seed = foldhash::fast::RandomState::default();
            let mut sample: [K; 63] = std::array::from_fn(|nth| {
                key(items[std::hash::BuildHasher::hash_one(&seed, nth) as usize % items.len()])
            });
            let pivot = *sample.select_nth_unstable(31).1;
            let below = self.partition(items, |item| key(item) < pivot)?;
            let equal = if below == 0 { self.partition(items, |item| key(item) == pivot)? } else { 0 };
            let (low, high) = items.split_at_mut(below);
            self.sort(low, key, finish)?;
            items = &mut high[equal..];
        }
        finish(items);
        if items.len() > Watch::PIECE { self.check() } else { Ok(()) }
    }

    /// Moves the items that `goes_first` picks to the front, and counts them.
    fn partition<T: Copy>(&self, items: &mut [T], goes_first: impl Fn(T) -> bool) -> Result<usize, Abandoned> {
        let mut count = 0;
        self.in_pieces(items.len(), |piece| {
            for index in piece {
                items.swap(count, index);
                count += usize::from(goes_first(items[count]));
            }
        })?;
        Ok(count)
    }
}
