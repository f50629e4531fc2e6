//! A store that collects when told to, and values to put into it. The `shapes` fuzz target uses this too.

use std::sync::Arc;

use surmise_object::*;

pub fn store() -> Store {
    // SAFETY: each test has one store, and passes all that it keeps to `collect`.
    let mut store = unsafe { Store::new(Arc::new(Interrupt::new())) };
    store.heap.set_stress(true);
    store
}

/// The stack is not scanned and dead cells are poisoned, so a missing barrier shows at once.
pub fn collect(store: &mut Store, kind: Collection, mut roots: impl Trace) {
    // SAFETY: the caller uses nothing later that the roots do not reach.
    unsafe { store.collect(kind, std::ptr::null(), &[], &mut roots) };
}

/// A value outside the heap. Each time that a text is made it is a new cell, which only its holder keeps alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sample {
    Whole(i16),
    AndAHalf(i16),
    Text(u16),
}

impl Sample {
    pub fn make(self, store: &mut Store) -> Value {
        match self {
            Sample::Whole(int) => Value::int(int.into()),
            Sample::AndAHalf(int) => Value::number(f64::from(int) + 0.5),
            Sample::Text(number) => store.new_string(&format!("text {number}")).into(),
        }
    }

    pub fn read(value: Value) -> Sample {
        match value.unpack() {
            Unpacked::Number(number) if number.fract() == 0.0 => Sample::Whole(number as i16),
            Unpacked::Number(number) => Sample::AndAHalf(number.floor() as i16),
            Unpacked::String(text) => Sample::Text(text.to_lossy()["text ".len()..].parse().unwrap()),
            other => panic!("{other:?} is no sample"),
        }
    }
}
