//! Random operations on the object model, checked against plain Rust collections while the collector runs.

mod collector;
mod elements;
mod properties;
mod shapes;
mod strings;
mod support;
mod tables;
mod types;

use proptest::prelude::*;
use surmise_object::*;

use support::*;

fn collections() -> impl Strategy<Value = Collection> {
    prop_oneof![3 => Just(Collection::Minor), 1 => Just(Collection::Full)]
}

fn cases() -> ProptestConfig {
    ProptestConfig { failure_persistence: None, ..ProptestConfig::default() }
}

impl Sample {
    fn any() -> impl Strategy<Value = Sample> {
        prop_oneof![
            (-9..9i16).prop_map(Sample::Whole),
            (-9..9i16).prop_map(Sample::AndAHalf),
            (0..24u16).prop_map(Sample::Text)
        ]
    }
}
