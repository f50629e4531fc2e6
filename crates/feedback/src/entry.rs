//! One case of an inline cache: a guard, and what to do when it holds.

use surmise_object::{Gc, Object, ShapeId, Slot, Store, Types, Value, Visitor};

/// What an [`Entry`] does once its guard has held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Action {
    /// The entry is empty.
    None,
    /// Reads the receiver's slot.
    Load,
    /// Reads the holder's slot.
    LoadInherited,
    /// Nothing in the chain has the key.
    Absent,
    /// Calls the accessor in the holder's slot, or in the receiver's if there is no holder.
    Accessor,
    /// Reads an array's length.
    ArrayLength,
    /// Reads a string's length.
    StringLength,
    /// Overwrites the receiver's slot.
    Replace,
    /// Moves the receiver to the next shape, and fills the new slot.
    Add,
    /// The answer follows from the shape alone.
    Shape,
}

/// Holds its shapes weakly. The holder and the epoch counter are only looked at once the shape has matched, and a
/// live shape keeps both alive.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Entry {
    /// The receiver's, which the guard compares.
    pub shape: ShapeId,
    /// What to do.
    pub action: Action,
    /// The values that a store may write without widening the field.
    pub accepts: Types,
    /// Counted, without wrapping, while the site has several entries.
    pub hits: u16,
    /// Where the value is.
    pub slot: Slot,
    /// What the counter at `chain` read when the entry was made.
    pub epoch: u32,
    /// The epoch counter of the receiver's prototype. Null if the chain does not matter.
    chain: *const u32,
    target: u64,
}

impl Entry {
    /// Matches nothing.
    pub const EMPTY: Entry = Entry::new(ShapeId::NONE, Action::None, Slot::inline(0));
    /// Where generated code finds the holder.
    pub const HOLDER_OFFSET: usize = std::mem::offset_of!(Entry, target);
    /// Where the pointer to the prototype's epoch counter is, for generated code.
    pub const CHAIN_OFFSET: usize = std::mem::offset_of!(Entry, chain);

    /// An entry that depends only on the receiver's shape.
    pub const fn new(shape: ShapeId, action: Action, slot: Slot) -> Entry {
        Entry { shape, action, accepts: Types::ANY, hits: 0, slot, epoch: 0, chain: std::ptr::null(), target: 0 }
    }

    /// Makes the entry depend on the prototype chain from `prototype`.
    pub fn through(self, store: &mut Store, prototype: Option<Gc<Object>>) -> Entry {
        static UNCHANGING: u32 = 0;
        let chain = prototype.map_or(&raw const UNCHANGING, |prototype| store.watch_chain(prototype).epoch_address());
        // SAFETY: the counter belongs to a live shape.
        Entry { chain, epoch: unsafe { *chain }, ..self }
    }

    /// Limits the values that a store may write.
    #[inline]
    pub fn accepting(self, accepts: Types) -> Entry {
        Entry { accepts, ..self }
    }

    /// Names the object on the prototype chain that has the slot.
    #[inline]
    pub fn held_by(self, holder: Gc<Object>) -> Entry {
        Entry { target: holder.address() as u64, ..self }
    }

    /// Names the shape that an `Add` moves to.
    #[inline]
    pub fn leading_to(self, shape: ShapeId) -> Entry {
        Entry { target: shape.0.into(), ..self }
    }

    /// For any action but `Add`, once the guard has held.
    ///
    /// # Safety
    /// The guard must just have held, and the action must not be `Add`.
    #[inline(always)]
    pub unsafe fn holder(&self) -> Option<Gc<Object>> {
        // SAFETY: the word is a pointer or zero, and the guard shows that its object is still in the chain.
        (self.target != 0).then(|| unsafe { Value::from_bits(self.target).assume() })
    }

    /// Whether the guard looks at the prototype chain.
    #[inline]
    pub fn depends_on_chain(&self) -> bool {
        !self.chain.is_null()
    }

    /// For `Add`.
    #[inline(always)]
    pub fn next_shape(&self) -> ShapeId {
        ShapeId(self.target as u32)
    }

    /// Whether the prototype chain is as it was. Only for an entry whose shape is alive.
    #[inline(always)]
    pub fn chain_holds(&self) -> bool {
        // SAFETY: a live shape keeps its prototype's counter alive.
        self.chain.is_null() || unsafe { *self.chain } == self.epoch
    }

    /// The guard: whether the entry holds for a receiver of this shape.
    #[inline(always)]
    pub fn matches(&self, shape: ShapeId) -> bool {
        self.shape == shape && self.chain_holds()
    }

    /// Performs a load that needs no call. Gives the hole for any other action.
    ///
    /// # Safety
    /// The guard must just have held for `receiver`.
    #[inline(always)]
    pub unsafe fn load(&self, receiver: Value) -> Value {
        // SAFETY: the guard has shown what the receiver is.
        unsafe {
            match self.action {
                Action::Load => receiver.assume::<Object>().slot(self.slot),
                Action::LoadInherited => self.holder().unwrap_unchecked().slot(self.slot),
                Action::ArrayLength => receiver.assume::<surmise_object::Array>().len().into(),
                Action::StringLength => Value::int(receiver.assume::<surmise_object::Str>().len() as i32),
                Action::Absent => Value::UNDEFINED,
                Action::None | Action::Accessor | Action::Replace | Action::Add | Action::Shape => Value::HOLE,
            }
        }
    }

    /// Performs a store that needs no call. Returns whether it did.
    ///
    /// # Safety
    /// The guard must just have held for `receiver`.
    #[inline(always)]
    pub unsafe fn store(&self, store: &mut Store, receiver: Value, value: Value) -> bool {
        if !self.accepts.admits(value) {
            return false;
        }
        // SAFETY: only objects get these two actions.
        let object = || unsafe { receiver.assume::<Object>() };
        if self.action == Action::Replace {
            object().set_slot(store, self.slot, value);
        } else if self.action == Action::Add {
            object().add_slot(store, self.next_shape(), self.slot, value);
        } else {
            return false;
        }
        true
    }

    /// Whether it reads or overwrites a slot of the receiver itself.
    #[inline(always)]
    pub(crate) fn is_own_slot(&self) -> bool {
        matches!(self.action, Action::Load | Action::Replace)
    }

    /// Whether a dictionary has given up the id, so that no value can match again.
    #[inline]
    pub(crate) fn is_retired(&self, store: &Store) -> bool {
        !self.shape.is_primitive() && store.shape(self.shape).id() != self.shape
    }

    pub(crate) fn survives(&self, visitor: &Visitor) -> bool {
        visitor.is_live_shape(self.shape) && (self.action != Action::Add || visitor.is_live_shape(self.next_shape()))
    }
}
