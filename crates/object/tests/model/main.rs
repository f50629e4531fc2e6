//! Random operations on the object model, checked against plain Rust collections while the collector runs.

mod elements;
mod properties;
mod strings;
mod tables;
mod types;

use std::sync::Arc;

use proptest::prelude::*;
use surmise_object::*;

fn store() -> Store {
    // SAFETY: each test has one store, and passes all that it keeps to `collect`.
    let mut store = unsafe { Store::new(Arc::new(Interrupt::new())) };
    store.heap.set_stress(true);
    store
}

/// The stack is not scanned and dead cells are poisoned, so a missing barrier shows at once.
fn collect(store: &mut Store, kind: Collection, mut roots: impl Trace) {
    // SAFETY: the caller uses nothing later that the roots do not reach.
    unsafe { store.collect(kind, std::ptr::null(), &[], &mut roots) };
}

fn collections() -> impl Strategy<Value = Collection> {
    prop_oneof![3 => Just(Collection::Minor), 1 => Just(Collection::Full)]
}

fn cases() -> ProptestConfig {
    ProptestConfig { failure_persistence: None, ..ProptestConfig::default() }
}

/// A value outside the heap. Each time that a text is made it is a new cell, which only its holder keeps alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Sample {
    Whole(i16),
    AndAHalf(i16),
    Text(u16),
}

impl Sample {
    fn any() -> impl Strategy<Value = Sample> {
        prop_oneof![
            (-9..9i16).prop_map(Sample::Whole),
            (-9..9i16).prop_map(Sample::AndAHalf),
            (0..24u16).prop_map(Sample::Text)
        ]
    }

    fn make(self, store: &mut Store) -> Value {
        match self {
            Sample::Whole(int) => Value::int(int.into()),
            Sample::AndAHalf(int) => Value::number(f64::from(int) + 0.5),
            Sample::Text(number) => store.new_string(&format!("text {number}")).into(),
        }
    }

    fn read(value: Value) -> Sample {
        match value.unpack() {
            Unpacked::Number(number) if number.fract() == 0.0 => Sample::Whole(number as i16),
            Unpacked::Number(number) => Sample::AndAHalf(number.floor() as i16),
            Unpacked::String(text) => Sample::Text(text.to_lossy()["text ".len()..].parse().unwrap()),
            other => panic!("{other:?} is no sample"),
        }
    }
}
