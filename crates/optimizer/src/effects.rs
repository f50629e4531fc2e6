//! What each operation reads, writes and may do. Every pass asks here.

use surmise_runtime::helpers::Reach;

use crate::ir::{Barrier, ExitId, Op, Site};
use crate::place::Place;
use crate::place::{Region, Regions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Has no place in a block, and is made anew wherever it is used.
    Floating,
    /// Its value depends only on its operands.
    Pure,
    /// It can go if nothing uses it, but two of them may differ.
    Removable,
    /// It stays, but running it again would do no harm.
    Required,
    /// The interpreter must not repeat it.
    Observable,
}

#[derive(Clone, Copy, Debug)]
pub struct Effects {
    pub class: Class,
    pub writes: Regions,
    /// It may fire a watchpoint.
    pub invalidates: bool,
    pub exit: Option<ExitId>,
    /// The runtime may look at the stack.
    pub site: Option<Site>,
}

impl Op {
    pub fn effects(self) -> Effects {
        let only = |class| Effects { class, writes: Regions::NONE, invalidates: false, exit: None, site: None };
        let anything =
            |site| Effects { writes: Regions::ALL, invalidates: true, site: Some(site), ..only(Class::Observable) };
        match self {
            Op::Constant(_)
            | Op::IntConstant(_)
            | Op::DoubleConstant(_)
            | Op::BoolConstant(_)
            | Op::WordConstant(_)
            | Op::Virtual => only(Class::Floating),
            Op::CompareInts(_)
            | Op::Below
            | Op::CompareDoubles(_)
            | Op::Same
            | Op::OneOf
            | Op::HasType { .. }
            | Op::IsTruthy(_)
            | Op::StrictlyEqual(..)
            | Op::Not
            | Op::HasTrueSign => only(Class::Floating),
            Op::EntryPointer
            | Op::ArgumentCount
            | Op::NewTarget
            | Op::Parameter(_)
            | Op::BoxInt
            | Op::BoxNumber
            | Op::BoxDouble
            | Op::BoxBool
            | Op::UnboxInt
            | Op::ToDouble(_)
            | Op::IntToDouble
            | Op::UnsignedToDouble
            | Op::BoolToInt
            | Op::IntToWord
            | Op::Truncate
            | Op::TruncateValue(_)
            | Op::Int(_)
            | Op::DivideBy(_)
            | Op::LeadingZeros
            | Op::Double(_)
            | Op::Abs
            | Op::Sqrt
            | Op::Round(_)
            | Op::Min
            | Op::Max
            | Op::Math(_)
            | Op::Select
            | Op::Offset(_)
            | Op::CodeUnit
            | Op::UnitString => only(Class::Pure),
            Op::Phi
            | Op::Load(_)
            | Op::New { .. }
            | Op::FindPrototype
            | Op::ProbeCache
            | Op::ProbeStore
            | Op::FindSlot(_)
            | Op::SlotAddress
            | Op::LoadBytes(_)
            | Op::ListedNames
            | Op::Shortcut { changes: false, .. }
            | Op::Output(_) => only(Class::Removable),
            Op::ExactInt { exit, .. }
            | Op::CheckedInt(_, exit)
            | Op::Guard(exit)
            | Op::CheckAssumptions(exit)
            | Op::Countdown(exit) => Effects { exit: Some(exit), ..only(Class::Required) },
            Op::Shortcut { changes: true, .. } => only(Class::Observable),
            Op::StoreBytes(scalar) => Op::Store(Place::scalar(scalar), Barrier::None).effects(),
            Op::Propagate => only(Class::Required),
            Op::Store(place, _) => Effects { writes: Regions::of(place.region), ..only(Class::Observable) },
            Op::Poll(site, exit) => Effects { site: Some(site), exit, ..only(Class::Required) },
            Op::Execute { harmless: true, site, .. } => Effects { site: Some(site), ..only(Class::Required) },
            Op::Call(_, site) | Op::Execute { harmless: false, site, .. } => anything(site),
            Op::Helper(helper, site) => match helper.reach() {
                Reach::Pure => only(Class::Pure),
                Reach::Allocates => only(Class::Removable),
                Reach::Throws => Effects { site: Some(site), ..only(Class::Required) },
                Reach::Invalidates => Effects { invalidates: true, ..only(Class::Required) },
                Reach::Storage => Effects { writes: Regions::STORAGE, invalidates: true, ..only(Class::Observable) },
                Reach::Advances => Effects { writes: Regions::of(Region::RUNTIME), ..only(Class::Observable) },
                Reach::Stores => Effects { site: None, ..anything(site) },
                Reach::Anything => anything(site),
            },
        }
    }
}
