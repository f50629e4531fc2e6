//! Finding an element, by its bits.

use std::ops::Range;

use surmise_runtime::*;

use super::lanes::{Encoding, Lane, with_lanes};
use super::{to_offset, validate};
use crate::array_buffer::to_position;

pub(super) const METHODS: &[Member] = &[
    Member::method("includes", 1, includes),
    Member::method("indexOf", 1, index_of),
    Member::method("lastIndexOf", 1, last_index_of),
];

#[derive(Clone, Copy)]
enum Needle {
    Bits(Element),
    /// A float of either sign.
    Zero,
    NaN {
        infinity: Element,
    },
}

impl Needle {
    /// `None` if no element of the type has this value.
    fn of(vm: &mut Vm, scalar: Scalar, value: Value) -> Option<Needle> {
        if scalar.is_bigint() {
            let bigint = value.as_bigint()?;
            let integer = bigint.short()?.to_i128()?;
            let fits = if scalar == Scalar::BigInt64 {
                i64::try_from(integer).is_ok()
            } else {
                u64::try_from(integer).is_ok()
            };
            return fits.then(|| Needle::Bits(Element::of_bigint(bigint)));
        }
        let (number, element) = (value.as_number()?, Element::of_number(scalar, value));
        match Encoding::of(scalar) {
            Encoding::Float { infinity } if number.is_nan() => Some(Needle::NaN { infinity }),
            Encoding::Float { .. } if number == 0.0 => Some(Needle::Zero),
            Encoding::Float { .. } | Encoding::Signed | Encoding::Unsigned => {
                (element.to_value(vm, scalar).as_number() == Some(number)).then_some(Needle::Bits(element))
            }
        }
    }

    /// Like [`of`](Self::of), for `===`.
    fn strict(vm: &mut Vm, scalar: Scalar, value: Value) -> Option<Needle> {
        Needle::of(vm, scalar, value).filter(|needle| !matches!(needle, Needle::NaN { .. }))
    }

    fn find(vm: &mut Vm, needle: Option<Needle>, span: Option<Span>, end: End) -> JsResult<Option<usize>> {
        let Some((needle, span)) = needle.zip(span) else { return Ok(None) };
        let find = |piece: Range<usize>| Some(piece.start + needle.find_in_piece(span.clip(piece), end)?);
        vm.pass(|watch| watch.find_in_pieces(span.len(), end, find))
    }

    fn find_in_piece(self, span: Span, end: End) -> Option<usize> {
        if let (Needle::Bits(element), 1) = (self, span.scalar().bytes()) {
            return with_lanes!(
                span as u8,
                bytes,
                match end {
                    End::First => memchr::memchr(element.0[0], bytes),
                    End::Last => memchr::memrchr(element.0[0], bytes),
                }
            );
        }
        with_lanes!(span, |lanes| self.find_lane(lanes, end))
    }

    fn find_lane<T: Lane>(self, lanes: &[T], end: End) -> Option<usize> {
        match self {
            Needle::Bits(element) => position(lanes, end, |lane| lane == T::of(element)),
            Needle::Zero => position(lanes, end, |lane| (lane & !T::SIGN).is_zero()),
            Needle::NaN { infinity } => position(lanes, end, |lane| lane & !T::SIGN > T::of(infinity)),
        }
    }
}

fn position<T: Lane>(lanes: &[T], end: End, matches: impl Fn(T) -> bool) -> Option<usize> {
    const BLOCK: usize = 32;
    // Without an early exit, a block compiles to vector instructions.
    let any = |block: &[T; BLOCK]| block.iter().fold(false, |any, &lane| any | matches(lane));
    match end {
        End::First => {
            let start = lanes.as_chunks().0.iter().take_while(|block| !any(block)).count() * BLOCK;
            lanes[start..].iter().position(|&lane| matches(lane)).map(|index| start + index)
        }
        End::Last => {
            let skipped = lanes.as_rchunks().1.iter().rev().take_while(|block| !any(block)).count() * BLOCK;
            lanes[..lanes.len() - skipped].iter().rposition(|&lane| matches(lane))
        }
    }
}

fn includes(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, before) = validate(vm, args.this())?;
    if before.is_empty() {
        return Ok(Value::FALSE);
    }
    let range = to_position(vm, args.get(1), before.len(), 0)?..before.len();
    let span = Span::of(&array).map(|span| span.clip(range.clone()));
    if args.get(0).is_undefined() {
        // Elements that the conversion took away read as `undefined`.
        return Ok((span.map_or(0, Span::len) < range.len()).into());
    }
    let needle = Needle::of(vm, array.scalar, args.get(0));
    Ok(Needle::find(vm, needle, span, End::First)?.is_some().into())
}

fn index_of(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, before) = validate(vm, args.this())?;
    let start = if before.is_empty() { 0 } else { to_position(vm, args.get(1), before.len(), 0)? };
    let needle = Needle::strict(vm, array.scalar, args.get(0));
    let found = Needle::find(vm, needle, Span::of(&array).map(|span| span.clip(start..before.len())), End::First)?;
    Ok(found.map_or(Value::int(-1), |index| (start + index).into()))
}

fn last_index_of(vm: &mut Vm, args: &Args) -> JsResult {
    let (array, before) = validate(vm, args.this())?;
    let mut end = before.len();
    if end > 0 && args.len() > 1 {
        end = to_offset(vm, args.get(1), end)?.map_or(0, |last| last.min(end - 1) + 1);
    }
    let needle = Needle::strict(vm, array.scalar, args.get(0));
    let found = Needle::find(vm, needle, Span::of(&array).map(|span| span.clip(0..end)), End::Last)?;
    Ok(found.map_or(Value::int(-1), Value::from))
}
