//! The elements of typed arrays that are open to direct access.

use crate::*;

/// Reads a number.
///
/// # Safety
/// `address` must be readable as the scalar.
#[inline(always)]
pub unsafe fn read(scalar: Scalar, address: *const u8) -> Value {
    // Foreign bits may spell a NaN that would read as a pointer.
    let float = Value::double;
    // SAFETY: the caller's promise.
    unsafe {
        match scalar {
            Scalar::Int8 => Value::int(address.cast::<i8>().read().into()),
            Scalar::Uint8 | Scalar::Uint8Clamped => Value::int(address.read().into()),
            Scalar::Int16 => Value::int(address.cast::<i16>().read_unaligned().into()),
            Scalar::Uint16 => Value::int(address.cast::<u16>().read_unaligned().into()),
            Scalar::Int32 => Value::int(address.cast::<i32>().read_unaligned()),
            Scalar::Uint32 => address.cast::<u32>().read_unaligned().into(),
            Scalar::Float32 => float(address.cast::<f32>().read_unaligned().into()),
            Scalar::Float64 => float(address.cast::<f64>().read_unaligned()),
            Scalar::Float16 => float(numeric::from_half(address.cast::<u16>().read_unaligned())),
            Scalar::BigInt64 | Scalar::BigUint64 => unreachable!("BigInts are no numbers"),
        }
    }
}

/// Writes a value that is a number.
///
/// # Safety
/// `address` must be writable as the scalar.
#[inline(always)]
pub unsafe fn write(scalar: Scalar, address: *mut u8, value: Value) {
    let number = || value.as_number().unwrap_or(f64::NAN);
    let int = || value.as_int().unwrap_or_else(|| numeric::to_int32(number()));
    // SAFETY: the caller's promise.
    unsafe {
        match scalar {
            Scalar::Int8 | Scalar::Uint8 => address.write(int() as u8),
            Scalar::Uint8Clamped => address
                .write(value.as_int().map_or_else(|| numeric::clamp_to_byte(number()), |int| int.clamp(0, 255)) as u8),
            Scalar::Int16 | Scalar::Uint16 => address.cast::<i16>().write_unaligned(int() as i16),
            Scalar::Int32 | Scalar::Uint32 => address.cast::<i32>().write_unaligned(int()),
            Scalar::Float32 => address.cast::<f32>().write_unaligned(number() as f32),
            Scalar::Float64 => address.cast::<f64>().write_unaligned(number()),
            Scalar::Float16 => address.cast::<u16>().write_unaligned(numeric::to_half(number())),
            Scalar::BigInt64 | Scalar::BigUint64 => unreachable!("BigInts are no numbers"),
        }
    }
}

/// The object, if it is such a typed array and has not been detached.
#[inline(always)]
pub fn attached_view(object: Gc<Object>) -> Option<Gc<Instance<View>>> {
    // SAFETY: only typed arrays have these kinds of indexing.
    let view = (object.indexing() >= Indexing::Int8Array).then(|| unsafe { object.cast::<Instance<View>>() })?;
    (!view.buffer.data.is_null()).then_some(view)
}

#[inline(always)]
fn element(object: Gc<Object>, index: usize) -> Option<(Scalar, *mut u8)> {
    let view = attached_view(object).filter(|view| index < view.length)?;
    Some((view.scalar, view.data.wrapping_add(index * view.scalar.bytes())))
}

/// `None` unless the object is such a typed array and has the index.
#[inline(always)]
pub fn load(object: Gc<Object>, index: usize) -> Option<Value> {
    // SAFETY: the element is inside an attached buffer.
    element(object, index).map(|(scalar, address)| unsafe { read(scalar, address) })
}

/// Does nothing and returns `false` unless [`load`] would succeed and the value is a number.
#[inline(always)]
pub fn store(object: Gc<Object>, index: usize, value: Value) -> bool {
    // SAFETY: the element is inside an attached buffer.
    value.is_number()
        && element(object, index).map(|(scalar, address)| unsafe { write(scalar, address, value) }).is_some()
}
