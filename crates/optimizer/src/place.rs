//! Places in memory, and which of them can be the same.

use surmise_bytecode::EnvSlot;
use surmise_runtime::{Closure, Env, Scalar, Slot, layout};
use surmise_snapshot::Known;

use crate::ir::Repr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Tagged,
    Address,
    Scalar(Scalar),
}

impl Width {
    pub fn bytes(self) -> usize {
        match self {
            Width::Tagged | Width::Address => 8,
            Width::Scalar(scalar) => scalar.bytes(),
        }
    }

    pub fn repr(self) -> Repr {
        match self {
            Width::Tagged => Repr::Tagged,
            Width::Address => Repr::Word,
            Width::Scalar(Scalar::Float32 | Scalar::Float64) => Repr::Double,
            Width::Scalar(_) => Repr::Int,
        }
    }
}

/// A class of places. Places of different classes are never the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region(u8);

impl Region {
    /// Never written once the cell exists.
    pub const FIXED: Region = Region(0);
    const SHAPE: Region = Region(1);
    const INDEXING: Region = Region(2);
    const SLOTS: Region = Region(3);
    const ELEMENTS: Region = Region(4);
    const LENGTH: Region = Region(5);
    const ELEMENT: Region = Region(6);
    const BUFFER: Region = Region(7);
    /// Only the runtime writes it.
    pub const RUNTIME: Region = Region(8);

    const ENUMERATION: Region = Region(9);
    /// Stands for every field.
    const ANY_FIELD: Region = Region(10);

    fn variable(slot: EnvSlot) -> Region {
        Region(11 + (slot.0 % 53) as u8)
    }

    fn field(name: Known) -> Region {
        Region(64 + (name.bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58) as u8)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Regions(u128);

impl Regions {
    pub const NONE: Regions = Regions(0);
    pub const ALL: Regions = Regions(!(1 << Region::FIXED.0));
    /// What growing or widening an object's storage can change.
    pub const STORAGE: Regions = Regions::of(Region::INDEXING)
        .with(Regions::of(Region::SLOTS))
        .with(Regions::of(Region::ELEMENTS))
        .with(Regions::of(Region::LENGTH))
        .with(Regions::of(Region::ELEMENT));

    pub const fn of(region: Region) -> Regions {
        Regions(1 << region.0 | if region.0 == Region::ANY_FIELD.0 { !0 << 64 } else { 0 })
    }

    pub const fn with(self, other: Regions) -> Regions {
        Regions(self.0 | other.0)
    }

    pub fn contains(self, region: Region) -> bool {
        self.0 >> region.0 & 1 == 1
    }
}

/// An offset from a base, to which an index may add a multiple of the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub offset: i32,
    pub width: Width,
    pub region: Region,
}

const BYTE: Width = Width::Scalar(Scalar::Uint8);
const INT: Width = Width::Scalar(Scalar::Int32);

impl Place {
    const fn new(offset: i32, width: Width, region: Region) -> Place {
        Place { offset, width, region }
    }

    pub const SHAPE: Place = Place::new(layout::SHAPE, INT, Region::SHAPE);
    /// Stands for the names that an object's shape lists, which change only where its shape might.
    pub const LISTED_NAMES: Place = Place::new(layout::SHAPE, Width::Tagged, Region::SHAPE);
    pub const KIND: Place = Place::new(layout::KIND, BYTE, Region::FIXED);
    pub const INDEXING: Place = Place::new(layout::INDEXING, BYTE, Region::INDEXING);
    pub const SLOTS: Place = Place::new(layout::SLOTS, Width::Address, Region::SLOTS);
    pub const SLOT_CAPACITY: Place = Place::new(layout::CAPACITY, INT, Region::SLOTS);
    pub const ELEMENTS: Place = Place::new(layout::ELEMENTS, Width::Address, Region::ELEMENTS);
    pub const ELEMENT_CAPACITY: Place = Place::new(layout::CAPACITY, INT, Region::ELEMENTS);
    pub const ELEMENT: Place = Place::new(0, Width::Tagged, Region::ELEMENT);
    pub const ARRAY_LENGTH: Place = Place::new(layout::ARRAY_LENGTH, INT, Region::LENGTH);
    pub const STRING_LENGTH: Place = Place::new(layout::STRING_LENGTH, INT, Region::FIXED);
    pub const VIEW_DATA: Place = Place::new(layout::VIEW_DATA, Width::Address, Region::FIXED);
    pub const VIEW_LENGTH: Place = Place::new(layout::VIEW_LENGTH, Width::Address, Region::FIXED);
    pub const VIEW_BUFFER: Place = Place::new(layout::VIEW_BUFFER, Width::Address, Region::FIXED);
    pub const BUFFER_DATA: Place = Place::new(layout::BUFFER_DATA, Width::Address, Region::RUNTIME);
    pub const CLOSURE_CONTEXT: Place =
        Place::new(std::mem::offset_of!(Closure, context) as i32, Width::Tagged, Region::FIXED);
    pub const CLOSURE_ENV: Place = Place::new(std::mem::offset_of!(Closure, env) as i32, Width::Tagged, Region::FIXED);
    pub const ENV_PARENT: Place = Place::new(Env::PARENT_OFFSET, Width::Tagged, Region::FIXED);
    /// A field whose name is not known, by its address.
    pub const ANY_FIELD: Place = Place::new(0, Width::Tagged, Region::ANY_FIELD);
    /// A word of a call's window, or a register of the frame that is being replaced.
    pub const ARGUMENT: Place = Place::new(0, Width::Tagged, Region::FIXED);

    pub fn variable(slot: EnvSlot) -> Place {
        Place::new(Env::offset(slot), Width::Tagged, Region::variable(slot))
    }

    /// From the object if the slot is in it, and otherwise from its [`SLOTS`](Self::SLOTS).
    pub fn field(slot: Slot, name: Known) -> Place {
        Place::new(slot.offset() as i32, Width::Tagged, Region::field(name))
    }

    /// The getter or the setter of a pair.
    pub fn accessor(is_setter: bool) -> Place {
        Place::new(layout::FIRST_VALUE, Width::Tagged, Region::FIXED).at(is_setter.into())
    }

    /// A word of the state of a `for`-`in` loop.
    pub fn enumeration(offset: usize, width: Width) -> Place {
        Place::new(offset as i32, width, Region::ENUMERATION)
    }

    /// A word that the runtime shares with generated code.
    pub fn runtime(offset: usize, width: Width) -> Place {
        Place::new(offset as i32, width, Region::RUNTIME)
    }

    pub fn scalar(scalar: Scalar) -> Place {
        Place::new(0, Width::Scalar(scalar), Region::BUFFER)
    }

    /// A word that does not change while the function runs.
    pub const fn fixed(offset: usize, width: Width) -> Place {
        Place::new(offset as i32, width, Region::FIXED)
    }

    pub fn at(self, index: i32) -> Place {
        Place { offset: self.offset + index * self.width.bytes() as i32, ..self }
    }
}
