//! What an instruction's feedback says, in the terms of a report.

use surmise_bytecode::{Constant, Function, Instr, KeyedSlot, Pc, PropertySlot, Reg, TypeSlot};
use surmise_events::{CacheState, SiteKind, ValueType};
use surmise_feedback::{CallSite, KeyedFlags};

use crate::*;

/// The feedback slot of an instruction that reports call a site, with the registers that it bets on.
#[derive(Clone, Copy)]
pub(super) enum Probe {
    Property { object: Reg, slot: PropertySlot },
    Keyed { object: Reg, key: Reg, slot: KeyedSlot },
    Call { callee: Reg, slot: surmise_bytecode::CallSlot },
    Operands(TypeSlot),
}

impl Probe {
    pub fn of(instr: &Instr) -> Option<(SiteKind, Probe)> {
        Some(match *instr {
            Instr::GetProperty { object, slot, .. } | Instr::GetSuper { object, slot, .. } => {
                (SiteKind::Load, Probe::Property { object, slot })
            }
            Instr::SetProperty { object, slot, .. } | Instr::DefineProperty { object, slot, .. } => {
                (SiteKind::Store, Probe::Property { object, slot })
            }
            Instr::GetKeyed { object, key, slot, .. } | Instr::GetPrivate { object, key, slot, .. } => {
                (SiteKind::KeyedLoad, Probe::Keyed { object, key, slot })
            }
            Instr::SetKeyed { object, key, slot, .. }
            | Instr::DefineKeyed { object, key, slot, .. }
            | Instr::SetPrivate { object, key, slot, .. }
            | Instr::DefinePrivate { object, key, slot, .. } => {
                (SiteKind::KeyedStore, Probe::Keyed { object, key, slot })
            }
            Instr::In { object, key, slot, .. } => (SiteKind::Has, Probe::Keyed { object, key, slot }),
            Instr::Call { callee, slot, .. }
            | Instr::CallMethod { callee, slot, .. }
            | Instr::CallSpread { callee, slot, .. }
            | Instr::ApplyArguments { callee, slot, .. } => (SiteKind::Call, Probe::Call { callee, slot }),
            Instr::Construct { callee, slot, .. } | Instr::ConstructSpread { callee, slot, .. } => {
                (SiteKind::Construct, Probe::Call { callee, slot })
            }
            Instr::InstanceOf { class, slot, .. } => (SiteKind::InstanceOf, Probe::Call { callee: class, slot }),
            Instr::Compare { slot, .. } => (SiteKind::Comparison, Probe::Operands(slot)),
            ref other => {
                let arithmetic = binary_parts(other).map(|parts| parts.4).or(unary_parts(other).map(|parts| parts.3));
                let comparison = || Some((SiteKind::Comparison, branch_parts(other)?.slot));
                let (kind, slot) = arithmetic.map(|slot| (SiteKind::Arithmetic, slot)).or_else(comparison)?;
                (kind, Probe::Operands(slot))
            }
        })
    }

    /// The register whose value says which case a run of the instruction is.
    pub fn subject(self, context: &Context) -> Option<Reg> {
        match self {
            Probe::Keyed { key, slot, .. } if context.site(slot).has_many_names() => Some(key),
            Probe::Property { object, .. } | Probe::Keyed { object, .. } => Some(object),
            Probe::Call { callee, .. } => Some(callee),
            Probe::Operands(_) => None,
        }
    }

    /// The name that a keyed site has always been given.
    pub fn only_key(self, context: &Context) -> Option<Key> {
        let Probe::Keyed { slot, .. } = self else { return None };
        context.site(slot).flags.contains(KeyedFlags::ONE_NAME).then(|| context.site(slot).key)
    }

    /// Whether it is a keyed site that has only met indices.
    pub fn is_indexed(self, context: &Context) -> bool {
        let named = KeyedFlags::ONE_NAME | KeyedFlags::MANY_NAMES;
        matches!(self, Probe::Keyed { slot, .. } if !context.site(slot).flags.intersects(named))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub kind: SiteKind,
    pub state: CacheState,
    pub types: Types,
    pub overflowed: bool,
}

impl Reading {
    pub fn of(context: &Context, instr: &Instr) -> Option<Reading> {
        let (kind, probe) = Probe::of(instr)?;
        let plain = |state| Reading { kind, state, types: Types::empty(), overflowed: false };
        Some(match probe {
            Probe::Property { slot, .. } => plain(context.site(slot).state()),
            Probe::Keyed { slot, .. } => plain(context.site(slot).state()),
            Probe::Call { slot, .. } => plain(call_state(context.site(slot))),
            Probe::Operands(slot) => {
                let (operands, computes) = (*context.site(slot), kind == SiteKind::Arithmetic);
                let types = if computes { operands.inputs() } else { operands.0 };
                Reading { kind, state: type_state(types), types, overflowed: computes && operands.overflowed() }
            }
        })
    }

    /// Whether optimized code has to tell cases apart here. Comparing values of several types is no such work.
    pub fn is_varied(&self) -> bool {
        self.state > CacheState::Monomorphic && self.kind != SiteKind::Comparison
    }
}

fn call_state(site: &CallSite) -> CacheState {
    match site.targets().len() {
        _ if site.is_megamorphic() => CacheState::Megamorphic,
        _ if site.never_ran() => CacheState::Uninitialized,
        0 | 1 => CacheState::Monomorphic,
        2.. => CacheState::Polymorphic,
    }
}

/// Int32s among doubles are converted, so all numbers count as one type.
fn type_state(types: Types) -> CacheState {
    match (types - Types::NUMBER).bits().count_ones() + u32::from(types.intersects(Types::NUMBER)) {
        0 => CacheState::Uninitialized,
        1 => CacheState::Monomorphic,
        2..=4 => CacheState::Polymorphic,
        5.. => CacheState::Megamorphic,
    }
}

pub(super) fn value_types(types: Types) -> impl Iterator<Item = ValueType> {
    [
        (Types::INT, ValueType::Int32),
        (Types::DOUBLE, ValueType::Fraction),
        (Types::STRING, ValueType::String),
        (Types::OBJECT, ValueType::Object),
        (Types::BOOLEAN, ValueType::Boolean),
        (Types::NULLISH, ValueType::Nullish),
        (Types::BIGINT, ValueType::BigInt),
        (Types::SYMBOL, ValueType::Symbol),
    ]
    .into_iter()
    .filter_map(move |(flag, name)| types.contains(flag).then_some(name))
}

pub(super) fn elements_name(indexing: Indexing) -> &'static str {
    match indexing {
        Indexing::None => "primitive",
        Indexing::String => "string",
        Indexing::Exotic => "exotic object",
        Indexing::Sparse => "sparse array or object",
        Indexing::Object => "object with elements",
        Indexing::Int32 => "array of int32s",
        Indexing::Double => "array of doubles",
        Indexing::Any => "array of anything",
        Indexing::Sealed => "sealed array",
        Indexing::Frozen => "frozen array",
        Indexing::Int8Array => "Int8Array",
        Indexing::Uint8Array => "Uint8Array",
        Indexing::Uint8ClampedArray => "Uint8ClampedArray",
        Indexing::Int16Array => "Int16Array",
        Indexing::Uint16Array => "Uint16Array",
        Indexing::Int32Array => "Int32Array",
        Indexing::Uint32Array => "Uint32Array",
        Indexing::Float32Array => "Float32Array",
        Indexing::Float64Array => "Float64Array",
    }
}

/// A site's property, its operator, or its callee as it is written.
pub(super) fn site_name(function: &Function, pc: Pc) -> String {
    let instr = &function.code[pc.index()];
    if let Instr::GetProperty { name, .. }
    | Instr::GetSuper { name, .. }
    | Instr::SetProperty { name, .. }
    | Instr::DefineProperty { name, .. } = *instr
    {
        return match &function.constants[name.index()] {
            Constant::String(text) => text.to_string(),
            Constant::Symbol(name) => format!("[Symbol.{name}]"),
            Constant::Number(_)
            | Constant::BigInt { .. }
            | Constant::Immediate(_)
            | Constant::Keys(_)
            | Constant::List(_) => unreachable!("the verifier allows no other name"),
        };
    }
    let operator = binary_parts(instr).map(|parts| binary_symbol(parts.0));
    let operator = operator.or(unary_parts(instr).map(|parts| unary_symbol(parts.0)));
    operator.map(str::to_owned).or_else(|| function.culprit(pc)).unwrap_or_default()
}

fn binary_symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::Rem => "%",
        BinaryOp::Pow => "**",
        BinaryOp::BitAnd => "&",
        BinaryOp::BitOr => "|",
        BinaryOp::BitXor => "^",
        BinaryOp::Shl => "<<",
        BinaryOp::Sar => ">>",
        BinaryOp::Shr => ">>>",
    }
}

fn unary_symbol(op: UnaryOp) -> &'static str {
    match op {
        UnaryOp::Negate => "-",
        UnaryOp::BitNot => "~",
        UnaryOp::Increment | UnaryOp::ToNumeric => "++",
        UnaryOp::Decrement => "--",
        UnaryOp::ToNumber => "+",
    }
}
