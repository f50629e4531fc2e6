//! Shapes, transitions and an inline cache, for a language of records that is not JavaScript.
//!
//! `x=1 y=2` makes a record, and `.x` is a program that reads a field and remembers where it was.

use std::sync::Arc;

use surmise_object::{Attributes, Gc, Interrupt, Key, Object, ShapeId, Slot, Store, Value};

fn record(store: &mut Store, source: &str) -> Gc<Object> {
    let record = store.new_object_with_prototype(None);
    for (name, number) in source.split(' ').filter_map(|field| field.split_once('=')) {
        let key = store.key(name);
        store.add_property(record, key, Value::int(number.parse().expect("a number")), Attributes::DEFAULT);
    }
    record
}

struct Read {
    field: Key,
    cached: Option<(ShapeId, Slot)>,
    misses: u32,
}

impl Read {
    fn run(&mut self, store: &Store, record: Gc<Object>) -> Option<i32> {
        let slot = match self.cached {
            Some((shape, slot)) if shape == record.shape_id() => slot,
            Some(_) | None => {
                self.misses += 1;
                self.cached.insert((record.shape_id(), store.lookup(record, self.field)?.slot)).1
            }
        };
        record.slot(slot).as_int()
    }
}

fn main() {
    // SAFETY: nothing collects, every slot comes from its record's shape, and no record outlives the store.
    let mut store = unsafe { Store::new(Arc::new(Interrupt::new())) };
    let [short, first, second, swapped] = ["x=1", "x=2 y=0", "x=3 y=0", "y=0 x=4"].map(|it| record(&mut store, it));

    // Records that were built alike share a shape, which is one transition on from that of their first field.
    assert_eq!(first.shape_id(), second.shape_id());
    assert_ne!(first.shape_id(), swapped.shape_id());
    let y = store.key("y");
    assert_eq!(store.shape_of(short).transition(y, Attributes::DEFAULT), Some(store.shape_of(first)));

    let mut read = Read { field: store.key("x"), cached: None, misses: 0 };
    let values = [first, second, first, swapped].map(|record| read.run(&store, record));
    println!(".x gave {values:?} with {} lookups", read.misses);
    assert_eq!((values, read.misses), ([2, 3, 2, 4].map(Some), 2));
}
