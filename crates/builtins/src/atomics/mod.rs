//! `Atomics`.

mod wait;
mod wait_async;
mod waiters;

use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::SeqCst};

use surmise_runtime::exotic::typed_array::checked_span;
use surmise_runtime::*;
pub use wait::set_can_block;
pub(crate) use waiters::WaiterList;

use crate::array_buffer::to_size;
use crate::typed_array::{Lane, TypedArray, validate};

pub(crate) static DEFINITIONS: &[Definition] = &[Definition::object(
    Standard::Atomics,
    &[
        Member::method("load", 2, |vm, args| Place::of(vm, args, is_integer)?.update(vm, Operation::Load)),
        Member::method("store", 3, store),
        Member::method("add", 3, |vm, args| modify(vm, args, Operation::Add)),
        Member::method("sub", 3, |vm, args| modify(vm, args, Operation::Sub)),
        Member::method("and", 3, |vm, args| modify(vm, args, Operation::And)),
        Member::method("or", 3, |vm, args| modify(vm, args, Operation::Or)),
        Member::method("xor", 3, |vm, args| modify(vm, args, Operation::Xor)),
        Member::method("exchange", 3, |vm, args| modify(vm, args, Operation::Exchange)),
        Member::method("compareExchange", 4, compare_exchange),
        Member::method("isLockFree", 1, |vm, args| {
            Ok([1.0, 2.0, 4.0, 8.0].contains(&vm.to_integer(args.get(0))?).into())
        }),
        Member::method("wait", 4, wait::wait),
        Member::method("waitAsync", 4, wait_async::wait_async),
        Member::method("notify", 3, wait::notify),
        Member::method("pause", 0, |_, _| {
            std::hint::spin_loop();
            Ok(Value::UNDEFINED)
        }),
        Member::tag("Atomics"),
    ],
)];

const INVALID_INDEX: &str = "Invalid atomic access index";

fn is_integer(array: &View) -> bool {
    !matches!(array.scalar, Scalar::Uint8Clamped | Scalar::Float16 | Scalar::Float32 | Scalar::Float64)
}

#[derive(Clone, Copy)]
enum Operation {
    Load,
    Add(Element),
    Sub(Element),
    And(Element),
    Or(Element),
    Xor(Element),
    Exchange(Element),
    CompareExchange { expected: Element, replacement: Element },
}

/// The element that a function's first two arguments name.
#[derive(Clone, Copy)]
struct Place {
    array: TypedArray,
    index: usize,
}

impl Place {
    #[inline(always)]
    fn of(vm: &mut Vm, args: &Args, suits: fn(&View) -> bool) -> JsResult<Place> {
        let (array, span) = validate(vm, args.get(0))?;
        if !suits(&array) {
            return Err(vm.type_error("This atomic operation does not take this kind of typed array"));
        }
        let index = to_size(vm, args.get(1), INVALID_INDEX)?;
        if index < span.len() { Ok(Place { array, index }) } else { Err(vm.range_error(INVALID_INDEX)) }
    }

    #[inline(always)]
    fn operand(self, vm: &mut Vm, value: Value) -> JsResult<Element> {
        Element::from_value(vm, self.array.scalar, value)
    }

    /// Returns what was there before. The place is checked again, since converting operands may have taken it away.
    #[inline(always)]
    fn apply(self, vm: &mut Vm, operation: Operation) -> JsResult<Element> {
        let span = checked_span(vm, &self.array)?.skip(self.index);
        if span.is_empty() {
            return Err(vm.range_error(INVALID_INDEX));
        }
        macro_rules! apply_as {
            ($atomic:ty, $lane:ty) => {{
                // SAFETY: the element is inside its buffer, and a typed array is aligned to the size of its elements.
                let cell = unsafe { <$atomic>::from_ptr(span.data().cast()) };
                let lane = <$lane as Lane>::of;
                let old = match operation {
                    Operation::Load => cell.load(SeqCst),
                    Operation::Add(operand) => cell.fetch_add(lane(operand), SeqCst),
                    Operation::Sub(operand) => cell.fetch_sub(lane(operand), SeqCst),
                    Operation::And(operand) => cell.fetch_and(lane(operand), SeqCst),
                    Operation::Or(operand) => cell.fetch_or(lane(operand), SeqCst),
                    Operation::Xor(operand) => cell.fetch_xor(lane(operand), SeqCst),
                    Operation::Exchange(operand) => cell.swap(lane(operand), SeqCst),
                    Operation::CompareExchange { expected, replacement } => cell
                        .compare_exchange(lane(expected), lane(replacement), SeqCst, SeqCst)
                        .unwrap_or_else(|old| old),
                };
                old.to_element()
            }};
        }
        Ok(match span.scalar().bytes() {
            1 => apply_as!(AtomicU8, u8),
            2 => apply_as!(AtomicU16, u16),
            4 => apply_as!(AtomicU32, u32),
            _ => apply_as!(AtomicU64, u64),
        })
    }

    #[inline(always)]
    fn update(self, vm: &mut Vm, operation: Operation) -> JsResult {
        Ok(self.apply(vm, operation)?.to_value(vm, self.array.scalar))
    }
}

fn modify(vm: &mut Vm, args: &Args, operation: fn(Element) -> Operation) -> JsResult {
    let place = Place::of(vm, args, is_integer)?;
    let operand = place.operand(vm, args.get(2))?;
    place.update(vm, operation(operand))
}

fn compare_exchange(vm: &mut Vm, args: &Args) -> JsResult {
    let place = Place::of(vm, args, is_integer)?;
    let (expected, replacement) = (place.operand(vm, args.get(2))?, place.operand(vm, args.get(3))?);
    place.update(vm, Operation::CompareExchange { expected, replacement })
}

fn store(vm: &mut Vm, args: &Args) -> JsResult {
    let (place, value) = (Place::of(vm, args, is_integer)?, args.get(2));
    let integer =
        if place.array.scalar.is_bigint() { vm.to_bigint(value)?.into() } else { vm.to_integer(value)?.into() };
    let element = place.operand(vm, integer)?;
    place.apply(vm, Operation::Exchange(element)).map(|_| integer)
}
