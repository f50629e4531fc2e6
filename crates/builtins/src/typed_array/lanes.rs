//! Elements as unsigned integers of their width, which is all that moving, finding and ordering them takes.

use num_traits::PrimInt;
use surmise_runtime::*;

pub(crate) trait Lane: PrimInt {
    const SIGN: Self;

    fn of(element: Element) -> Self;

    fn to_element(self) -> Element;
}

macro_rules! lanes {
    ($($lane:ty),*) => {$(
        impl Lane for $lane {
            const SIGN: Self = 1 << (Self::BITS - 1);

            #[inline(always)]
            fn of(element: Element) -> Self {
                Self::from_ne_bytes(std::array::from_fn(|index| element.0[index]))
            }

            #[inline(always)]
            fn to_element(self) -> Element {
                Element(std::array::from_fn(|index| self.to_ne_bytes().get(index).copied().unwrap_or(0)))
            }
        }
    )*};
}

lanes!(u8, u16, u32, u64);

/// Evaluates `$body` with `$lanes` bound to a span's elements. It must not reach them in any other way.
macro_rules! with_lanes {
    ($span:expr, |$lanes:ident| $body:expr) => {{
        let span: Span = $span;
        match span.scalar().bytes() {
            1 => with_lanes!(span as u8, $lanes, $body),
            2 => with_lanes!(span as u16, $lanes, $body),
            4 => with_lanes!(span as u32, $lanes, $body),
            _ => with_lanes!(span as u64, $lanes, $body),
        }
    }};
    ($span:ident as $lane:ty, $lanes:ident, $body:expr) => {{
        // SAFETY: any bits are an integer, and the body reaches the memory through this slice alone.
        let $lanes = unsafe { $span.as_slice::<$lane>() };
        $body
    }};
}

pub(super) use with_lanes;

/// How a type's bits spell its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Unsigned,
    Signed,
    /// Without its sign, whatever is above infinity is a NaN.
    Float {
        infinity: Element,
    },
}

impl Encoding {
    #[inline]
    pub(super) fn of(scalar: Scalar) -> Encoding {
        match scalar {
            Scalar::Uint8 | Scalar::Uint8Clamped | Scalar::Uint16 | Scalar::Uint32 | Scalar::BigUint64 => {
                Encoding::Unsigned
            }
            Scalar::Int8 | Scalar::Int16 | Scalar::Int32 | Scalar::BigInt64 => Encoding::Signed,
            Scalar::Float16 | Scalar::Float32 | Scalar::Float64 => {
                Encoding::Float { infinity: Element::of_number(scalar, Value::double(f64::INFINITY)) }
            }
        }
    }
}
