//! Collections in slices, stops in the middle of one, and the verifier's power to find a missing barrier.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::*;

fn advance(store: &mut Store, kind: Collection, pace: Pace, mut roots: impl Trace) -> Option<Collection> {
    // SAFETY: the caller uses nothing later that the roots do not reach.
    unsafe {
        store.advance_collection(
            kind,
            pace,
            &mut Roots { stack_base: std::ptr::null(), ranges: &[], exact: &mut roots },
        )
    }
}

fn new_array(store: &mut Store, len: u16) -> Gc<Array> {
    let shape = store.root_shape(Kind::Array, None, InlineSlots::NONE);
    let values = Vec::from_iter((0..len).map(|number| Sample::Text(number).make(store)));
    store.new_array_of_values(shape, Indexing::Any, &values)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, ..cases() })]

    /// An old value that moves from where marking has not been to where it has is what a barrier exists for.
    #[test]
    fn values_that_move_between_slices_survive(
        len in prop_oneof![1..40_u16, 4000..9000_u16],
        moves in prop::collection::vec(any::<([prop::sample::Index; 2], bool)>(), 1..400),
        kinds in prop::collection::vec(collections(), 1..8),
    ) {
        let store = &mut store();
        let arrays = [(); 2].map(|()| new_array(store, len).object());
        let mut model = [(); 2].map(|()| Vec::from_iter((0..len).map(Sample::Text)));
        collect(store, Collection::Full, arrays);
        for (some, &kind) in moves.chunks(16).zip(kinds.iter().cycle()) {
            advance(store, kind, Pace::Slice, arrays);
            for &(places, is_backwards) in some {
                let ([to, from], source) = (places.map(|place| place.index(len.into())), usize::from(is_backwards));
                let (moved, fresh) = (arrays[source].dense_elements()[from], Sample::Text(7).make(store));
                arrays[1 - source].set_dense_element(store, to, moved);
                arrays[source].set_dense_element(store, from, fresh);
                model[1 - source][to] = std::mem::replace(&mut model[source][from], Sample::Text(7));
            }
        }
        collect(store, Collection::Full, arrays);
        prop_assert_eq!(arrays.map(|array| Vec::from_iter(array.dense_elements().iter().copied().map(Sample::read))), model);
    }
}

#[test]
fn an_object_that_has_been_traced_keeps_the_shape_that_it_moves_to() {
    let store = &mut store();
    let (object, key, ballast) = (store.new_object_with_prototype(None), store.key("late"), new_array(store, 20_000));
    collect(store, Collection::Full, (object, (key, ballast)));
    assert_eq!(advance(store, Collection::Full, Pace::Slice, (object, (key, ballast))), None);
    store.add_property(object, key, Value::int(1), Attributes::DEFAULT);
    collect(store, Collection::Full, (object, (key, ballast)));
    assert!(store.lookup(object, key).is_some());
}

#[test]
fn a_stop_suspends_marking_and_puts_off_the_sweeping_of_atoms() {
    const ATOMS: usize = 120_000;
    let interrupt = Arc::new(Interrupt::new());
    // SAFETY: all that is used after a collection is among its roots.
    let store = &mut unsafe { Store::new(interrupt.clone()) };
    let mut atoms = List::new();
    for number in 0..ATOMS {
        let atom = store.atom(&format!("atom {number}"));
        atoms.push(store, atom);
    }
    let (requested, kept) = (store.watch.requested.clone(), atoms[5]);
    requested.store(true, Ordering::Relaxed);
    interrupt.raise();
    assert_eq!(advance(store, Collection::Full, Pace::UntilStopped, atoms), None);
    requested.store(false, Ordering::Relaxed);
    assert_eq!(advance(store, Collection::Full, Pace::UntilStopped, kept), Some(Collection::Full));

    /// Asks for a stop at the last moment: when a cell is finalized.
    struct Tripwire(Arc<std::sync::atomic::AtomicBool>);
    trace_fields!(Tripwire {});
    impl Drop for Tripwire {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    store.new_boxed(Tripwire(requested.clone()));
    assert_eq!(advance(store, Collection::Full, Pace::UntilStopped, kept), Some(Collection::Full));
    assert!(store.heap.wanted().is_some(), "something is left to do");
    let again = Vec::from_iter((0..ATOMS).step_by(5).map(|number| store.atom(&format!("atom {number}"))));
    collect(store, Collection::Minor, again.clone());
    assert_eq!(again[1], kept);
    assert!(again.iter().enumerate().all(|(nth, atom)| atom.to_lossy() == format!("atom {}", 5 * nth)));
}

#[test]
#[should_panic = "before a minor collection: the Boxed"]
fn the_verifier_finds_a_missing_barrier_although_the_cell_would_survive() {
    let store = &mut store();
    let owner = store.new_boxed(Value::UNDEFINED);
    collect(store, Collection::Minor, owner);
    let young = Sample::Text(1).make(store);
    *owner.edit_untraced() = young;
    collect(store, Collection::Minor, (owner, young));
}

#[test]
#[should_panic = "is still in use"]
fn the_verifier_finds_a_pointer_to_a_freed_cell() {
    let store = &mut store();
    let (owner, forgotten) = (store.new_boxed(Value::UNDEFINED), Sample::Text(1).make(store));
    collect(store, Collection::Minor, owner);
    *owner.edit(store) = forgotten;
    collect(store, Collection::Full, owner);
}
