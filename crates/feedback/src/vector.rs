//! The slots of one function in one context.

use std::rc::Rc;

use surmise_bytecode::{
    AllocSlot, CallSlot, EntrySlot, Function, Instr, KeyedSlot, Operand, PropertySlot, SlotKind, TypeSlot,
};
use surmise_object::{Indexing, ShapeId, Trace, Value, Visitor};

use crate::{CallSite, KeyedFlags, KeyedSite, Operands, PropertySite};

/// What an allocation site knows. All zeroes is one that never ran.
#[derive(Debug)]
#[repr(C)]
pub struct AllocSite {
    /// A closure site's context, or a pattern's shared data. An array site's latest array is here until the next
    /// collection, to show what kind its arrays reach.
    pub cell: Value,
    /// An object literal's shape.
    pub shape: ShapeId,
    /// An array literal's kind; `None` for other sites.
    pub elements: Indexing,
}

impl AllocSite {
    /// The widest kind that an array from this site has been seen to reach.
    #[inline(always)]
    pub fn element_kind(&self) -> Indexing {
        let latest = if self.cell.is_hole() { None } else { self.cell.as_array() };
        let reached = latest.filter(|array| array.is_dense()).map_or(Indexing::Int32, |array| array.indexing());
        self.elements.max(reached).max(Indexing::Int32)
    }
}

/// A place where optimized code can take over a running function.
#[derive(Debug)]
#[repr(C)]
pub struct EntrySite {
    /// The code, which only the compiler understands; the hole if there is none.
    pub code: Value,
    /// Where that code starts.
    pub address: usize,
    /// Code for it is on its way.
    pub compiling: bool,
}

/// A slot operand, with the type of what it points at.
pub trait SiteSlot: Copy {
    /// What the slot holds.
    type Site;
    /// In bytes, from the start of the vector.
    fn offset(self) -> usize;
}

macro_rules! site_slots {
    ($($slot:ident, $kind:ident => $site:ty;)*) => {$(
        const _: () = assert!(size_of::<$site>() <= SlotKind::$kind.bytes() as usize);

        impl SiteSlot for $slot {
            type Site = $site;

            #[inline(always)]
            fn offset(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

site_slots! {
    TypeSlot, Types => Operands;
    PropertySlot, Property => PropertySite;
    KeyedSlot, Keyed => KeyedSite;
    CallSlot, Call => CallSite;
    AllocSlot, Alloc => AllocSite;
    EntrySlot, Entry => EntrySite;
}

/// The start of a vector's slots, for the interpreter to keep in a register.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Sites(*mut u8);

impl Sites {
    /// # Safety
    /// The slot must come from the function that the vector was made for, the vector must be alive, and the borrow
    /// must end before the site is borrowed again.
    #[inline(always)]
    pub unsafe fn get<'a, S: SiteSlot>(self, slot: S) -> &'a mut S::Site {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.0.add(slot.offset()).cast() }
    }
}

/// Where a function's slots that hold pointers are. All of its vectors share it.
#[derive(Clone, Default)]
pub struct SlotLayout {
    slots: Rc<[(SlotKind, u32)]>,
    words: usize,
}

impl SlotLayout {
    /// Finds the slots that a function's instructions name.
    pub fn of(function: &Function) -> SlotLayout {
        let mut slots = Vec::new();
        for instr in &function.code {
            instr.operands(|_, operand| {
                if let Operand::Slot(kind, offset) = operand
                    && kind != SlotKind::Types
                {
                    slots.push((kind, offset));
                }
            });
        }
        slots.sort_unstable_by_key(|slot| slot.1);
        slots.dedup();
        SlotLayout { slots: slots.into(), words: (function.feedback_bytes as usize).div_ceil(8) }
    }

    /// Whether the byte is part of a slot that holds pointers.
    fn covers(&self, offset: u32) -> bool {
        let before = self.slots[..self.slots.partition_point(|slot| slot.1 <= offset)].last();
        before.is_some_and(|&(kind, start)| offset < start + kind.bytes())
    }
}

/// Belongs to a context, not to the bytecode: one function can have many. Its owner must be a payload that passes
/// on both phases of [`Trace`].
pub struct Vector {
    sites: Sites,
    layout: SlotLayout,
}

impl Vector {
    /// A vector in which nothing has run.
    pub fn new(layout: &SlotLayout) -> Vector {
        let words: Box<[u64]> = vec![0; layout.words].into();
        Vector { sites: Sites(Box::into_raw(words).cast()), layout: layout.clone() }
    }

    /// The way to its slots.
    #[inline(always)]
    pub fn sites(&self) -> Sites {
        self.sites
    }

    /// The memory that it takes.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.layout.words * 8
    }

    fn each(&self) -> impl Iterator<Item = Site<'_>> {
        self.layout.slots.iter().map(|&(kind, offset)| self.site(kind, offset))
    }

    /// The site of one of the function's instructions.
    pub(crate) fn site_of(&self, instr: &Instr) -> Option<Site<'_>> {
        let mut slot = None;
        instr.operands(|_, operand| {
            if let Operand::Slot(kind, offset) = operand {
                slot = Some((kind, offset));
            }
        });
        let (kind, offset) = slot?;
        let is_listed = self
            .layout
            .slots
            .binary_search_by_key(&offset, |slot| slot.1)
            .is_ok_and(|at| self.layout.slots[at].0 == kind);
        assert!(
            is_listed || (kind == SlotKind::Types && (offset as usize) < self.bytes() && !self.layout.covers(offset))
        );
        Some(self.site(kind, offset))
    }

    fn site(&self, kind: SlotKind, offset: u32) -> Site<'_> {
        // SAFETY: both callers pass a slot of the vector's own layout.
        unsafe {
            match kind {
                SlotKind::Types => Site::Operands(self.sites.get(TypeSlot(offset))),
                SlotKind::Property => Site::Property(self.sites.get(PropertySlot(offset))),
                SlotKind::Keyed => Site::Keyed(self.sites.get(KeyedSlot(offset))),
                SlotKind::Call => Site::Call(self.sites.get(CallSlot(offset))),
                SlotKind::Alloc => Site::Alloc(self.sites.get(AllocSlot(offset))),
                SlotKind::Entry => Site::Entry(self.sites.get(EntrySlot(offset))),
            }
        }
    }
}

pub(crate) enum Site<'a> {
    Operands(&'a mut Operands),
    Property(&'a mut PropertySite),
    Keyed(&'a mut KeyedSite),
    Call(&'a mut CallSite),
    Alloc(&'a mut AllocSite),
    Entry(&'a mut EntrySite),
}

impl Trace for Vector {
    /// What is weak is only let go in a full collection.
    fn trace(&self, visitor: &mut Visitor) {
        visitor.retain(self.bytes());
        if visitor.is_full() {
            visitor.defer();
        }
        for site in self.each() {
            match site {
                Site::Keyed(site) if site.flags.contains(KeyedFlags::ONE_NAME) => site.key.trace(visitor),
                Site::Call(site) => site.trace(visitor),
                Site::Alloc(site) if site.elements != Indexing::None && !visitor.is_verifying() => {
                    site.elements = site.element_kind();
                    site.cell = Value::HOLE;
                }
                Site::Alloc(site) => {
                    site.cell.trace(visitor);
                    visitor.mark_shape(site.shape);
                }
                Site::Entry(site) => site.code.trace(visitor),
                Site::Operands(_) | Site::Property(_) | Site::Keyed(_) => {}
            }
        }
    }

    fn sweep(&mut self, visitor: &mut Visitor) {
        for site in self.each() {
            match site {
                Site::Property(site) => site.sweep(visitor),
                Site::Keyed(site) => site.named.sweep(visitor),
                Site::Call(site) => site.sweep(visitor),
                Site::Operands(_) | Site::Alloc(_) | Site::Entry(_) => {}
            }
        }
    }
}

impl Drop for Vector {
    fn drop(&mut self) {
        // SAFETY: each site is dropped once, and then the memory as it was allocated.
        unsafe {
            for site in self.each() {
                match site {
                    Site::Property(site) => std::ptr::drop_in_place(site),
                    Site::Keyed(site) => std::ptr::drop_in_place(site),
                    Site::Call(site) => std::ptr::drop_in_place(site),
                    Site::Operands(_) | Site::Alloc(_) | Site::Entry(_) => {}
                }
            }
            drop(Box::from_raw(std::ptr::slice_from_raw_parts_mut(self.sites.0.cast::<u64>(), self.layout.words)));
        }
    }
}
