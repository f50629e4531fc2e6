//! Objects keep their properties through any series of changes and collections. Each four bytes are one step.
#![no_main]

#[path = "../../crates/object/tests/model/shapes.rs"]
mod shapes;
#[path = "../../crates/object/tests/model/support.rs"]
mod support;

use libfuzzer_sys::fuzz_target;
use surmise_object::{Attributes, Collection, InlineSlots};

use shapes::{OBJECTS, Step};
use support::Sample;

const MOST_STEPS: usize = 200;

fn step(&[choice, first, second, third]: &[u8; 4]) -> (usize, Step) {
    let (name, attributes) = (u16::from(first % 16), Attributes::from_bits_retain(third % 8));
    let sample = [Sample::Whole(second.into()), Sample::AndAHalf(second.into()), Sample::Text(second.into())];
    let sample = sample[usize::from(second % 3)];
    let far = u16::from(second) * u16::from(third % 4);
    let step = match usize::from(choice) / OBJECTS % 16 {
        0..4 => Step::Put(name, sample, Attributes::DEFAULT),
        4 => Step::Put(name, sample, attributes),
        5 => Step::PutMany(name, far),
        6 => Step::Remove(name),
        7 => Step::RemoveLast,
        8 => Step::RemoveMany(name, far),
        9 => Step::Restrict(attributes),
        10 => Step::Inherit(Some(first.into()).filter(|&index| index < OBJECTS)),
        11 => Step::MakeDictionary,
        12 => Step::Cache(name),
        13 => Step::Renew(if first < 8 { InlineSlots::Exactly(first) } else { InlineSlots::Learned }),
        14 => Step::Collect(Collection::Minor),
        _ => Step::Collect(Collection::Full),
    };
    (usize::from(choice) % OBJECTS, step)
}

fuzz_target!(|bytes: &[u8]| shapes::run(bytes.as_chunks().0.iter().take(MOST_STEPS).map(step)));
