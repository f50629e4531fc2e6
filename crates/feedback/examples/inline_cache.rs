//! One inline cache, from empty to megamorphic.

use std::sync::Arc;

use surmise_events::CacheState;
use surmise_feedback::{Action, Entry, PropertySite};
use surmise_object::{Attributes, Gc, Interrupt, Key, Object, Store, Value};

const MOST_SHAPES: usize = 2;

/// `object[key]`, as an interpreter would do it.
fn load(store: &Store, site: &mut PropertySite, object: Gc<Object>, key: Key) -> Value {
    if let Some(entry) = site.find(object.shape_id()) {
        return object.slot(entry.slot);
    }
    let slot = store.lookup(object, key).expect("every object here has the key").slot;
    if !site.is_megamorphic() {
        site.record(store, Entry::new(object.shape_id(), Action::Load, slot), MOST_SHAPES);
    }
    object.slot(slot)
}

fn main() {
    // SAFETY: nothing collects, every slot comes from its object's shape, and no object outlives the store.
    let mut store = unsafe { Store::new(Arc::new(Interrupt::new())) };
    let (mut site, x) = (PropertySite::default(), store.key("x"));
    let states = ["a", "a", "b", "a", "c"].map(|first| {
        let (object, first_key) = (store.new_object_with_prototype(None), store.key(first));
        store.add_property(object, first_key, Value::NULL, Attributes::DEFAULT);
        store.add_property(object, x, Value::int(7), Attributes::DEFAULT);
        assert_eq!(load(&store, &mut site, object, x), Value::int(7));
        println!("after {{ {first}, x }} the site is {}", site.state());
        site.state()
    });
    use CacheState::{Megamorphic, Monomorphic, Polymorphic};
    assert_eq!(states, [Monomorphic, Monomorphic, Polymorphic, Polymorphic, Megamorphic]);
}
