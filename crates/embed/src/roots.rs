//! The values that the host holds.
//!
//! A handle is a counted reference to a [`Root`], and the engine holds one more. So a handle is cloned and dropped on
//! any thread, and within a collection, without touching the engine, which learns of it from the count.
//!
//! A full collection first asks the host's instances which handles they hold. A root with no other references is
//! alive only while one of its holders is, so cycles through instances are collected. The host's answers are not
//! trusted: a root whose value dies is emptied, and its handles then give an error.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use surmise_runtime::{Trace, Value as Raw, Visitor};

use crate::shield::shield;
use crate::{Error, Result, Tracer, WeakEngine};

/// Its fields change only under the engine's lock.
pub(crate) struct Root {
    pub engine: WeakEngine,
    bits: AtomicU64,
    /// During a full collection, how many of the references are in instances.
    holders: AtomicUsize,
}

impl Root {
    #[inline(always)]
    fn value(&self) -> Raw {
        // SAFETY: the bits are a value's, and are cleared if its cell dies.
        unsafe { Raw::from_bits(self.bits.load(Relaxed)) }
    }

    /// The engine's lock must be held, and the engine alive.
    #[inline(always)]
    pub fn get(&self) -> Result<Raw> {
        let value = self.value();
        if value.is_hole() { Err(Error::Collected) } else { Ok(value) }
    }

    /// Counts one reference as held by `holder`, which then keeps the value alive.
    pub fn note_holder(&self, holder: Raw, visitor: &mut Visitor) {
        self.holders.store(self.holders.load(Relaxed) + 1, Relaxed);
        visitor.mark_while(holder, self.value());
    }
}

fn is_in_use(root: &Arc<Root>) -> bool {
    Arc::strong_count(root) > 1
}

/// An instance whose data may hold handles.
pub(crate) struct Holder {
    pub instance: Raw,
    pub trace: fn(Raw, &mut Tracer<'_>),
}

/// Most handles are dropped before this many more are made, and their roots are then used again.
const RECENT: usize = 32;

#[derive(Default)]
pub(crate) struct Roots {
    engine: Option<WeakEngine>,
    recent: [Option<Arc<Root>>; RECENT],
    turn: usize,
    lasting: Generations<Arc<Root>>,
    holders: Generations<Holder>,
}

/// A list whose first `old` items have been through a collection, so that a minor one can skip them.
struct Generations<T> {
    items: Vec<T>,
    old: usize,
}

impl<T> Default for Generations<T> {
    fn default() -> Self {
        Generations { items: Vec::new(), old: 0 }
    }
}

impl<T> Generations<T> {
    fn start(&self, visitor: &Visitor) -> usize {
        if visitor.is_full() { 0 } else { self.old }
    }

    fn sweep(&mut self, visitor: &Visitor, keep: impl Fn(&T) -> bool) {
        self.items.extract_if(self.start(visitor).., |item| !keep(item)).for_each(drop);
        self.old = self.items.len();
    }
}

impl Roots {
    pub fn belong_to(&mut self, engine: WeakEngine) {
        self.engine = Some(engine);
    }

    #[inline(always)]
    pub fn engine(&self) -> &WeakEngine {
        self.engine.as_ref().expect("the engine has been built")
    }

    #[inline]
    pub fn add(&mut self, value: Raw) -> Arc<Root> {
        self.turn = (self.turn + 1) % RECENT;
        match &self.recent[self.turn] {
            Some(root) if !is_in_use(root) => {
                root.bits.store(value.bits(), Relaxed);
                root.clone()
            }
            _ => self.add_new(value),
        }
    }

    fn add_new(&mut self, value: Raw) -> Arc<Root> {
        let root = Arc::new(Root { engine: self.engine().clone(), bits: value.bits().into(), holders: 0.into() });
        let Generations { items, old } = &mut self.lasting;
        // Handles to old values come and go without any collection.
        if items.len() == items.capacity() {
            items.retain(is_in_use);
            items.reserve(items.len());
            *old = 0;
        }
        items.extend(self.recent[self.turn].replace(root.clone()));
        root
    }

    pub fn add_holder(&mut self, holder: Holder) {
        self.holders.items.push(holder);
    }

    fn affected(&self, visitor: &Visitor) -> impl Iterator<Item = &Arc<Root>> + use<'_> {
        self.recent.iter().flatten().chain(&self.lasting.items[self.lasting.start(visitor)..])
    }
}

impl Trace for Roots {
    fn trace(&self, visitor: &mut Visitor) {
        // A minor collection keeps the values of all handles, so storing one in an instance needs no barrier.
        if visitor.is_full() {
            for &Holder { instance, trace } in &self.holders.items {
                _ = shield(|| trace(instance, &mut Tracer::new(self.engine(), instance, visitor)));
            }
        }
        for root in self.affected(visitor) {
            if Arc::strong_count(root) > 1 + root.holders.load(Relaxed) {
                root.value().trace(visitor);
            }
            root.holders.store(0, Relaxed);
        }
    }

    fn sweep(&mut self, visitor: &mut Visitor) {
        for root in self.affected(visitor).filter(|root| !visitor.is_live(root.value())) {
            root.bits.store(Raw::HOLE.bits(), Relaxed);
        }
        self.lasting.sweep(visitor, |root| is_in_use(root) && root.get().is_ok());
        self.holders.sweep(visitor, |holder| visitor.is_live(holder.instance));
    }
}
