//! How caches and call profiles change as they meet more, and what collections do to them.

use std::sync::Arc;

use surmise_bytecode::{CallSlot, Operand, Options, PropertySlot, SlotKind, Source, compile_script};
use surmise_events::CacheState;
use surmise_feedback::*;
use surmise_object::*;

const MAX_SHAPES: usize = 3;

/// The vector of a script with a site of each kind.
struct Profile {
    vector: Vector,
    slots: Vec<(SlotKind, u32)>,
}

impl Trace for Profile {
    fn trace(&self, visitor: &mut Visitor) {
        self.vector.trace(visitor);
    }

    fn sweep(&mut self, visitor: &mut Visitor) {
        self.vector.sweep(visitor);
    }
}

struct Fixture {
    store: Store,
    profile: Gc<Boxed<Profile>>,
}

impl Fixture {
    fn new() -> Fixture {
        // SAFETY: each test has one store, and passes all that it keeps to `collect`.
        let mut store = unsafe { Store::new(Arc::new(Interrupt::new())) };
        store.heap.set_stress(true);
        let source = Source::new("sites.js", "this.name; this[this]; this();");
        let function = compile_script(&source, &Options::with_stack_budget(256 << 10)).unwrap().function;
        let mut slots = Vec::new();
        for instr in &function.code {
            instr.operands(|_, operand| {
                if let Operand::Slot(kind, offset) = operand {
                    slots.push((kind, offset));
                }
            });
        }
        let profile = store.new_boxed(Profile { vector: Vector::new(&SlotLayout::of(&function)), slots });
        Fixture { store, profile }
    }

    fn site<'a, S: SiteSlot>(&self, kind: SlotKind, slot: fn(u32) -> S) -> &'a mut S::Site {
        let offset = self.profile.slots.iter().find(|slot| slot.0 == kind).unwrap().1;
        // SAFETY: the slot is the vector's own, and each borrow ends with its statement.
        unsafe { self.profile.vector.sites().get(slot(offset)) }
    }

    fn property<'a>(&self) -> &'a mut PropertySite {
        self.site(SlotKind::Property, PropertySlot)
    }

    fn keyed<'a>(&self) -> &'a mut KeyedSite {
        self.site(SlotKind::Keyed, surmise_bytecode::KeyedSlot)
    }

    fn calls<'a>(&self) -> &'a mut CallSite {
        self.site(SlotKind::Call, CallSlot)
    }

    fn collect(&mut self, kind: Collection, roots: &[Value]) {
        // SAFETY: the caller uses nothing later that the roots do not reach.
        unsafe { self.store.collect(kind, std::ptr::null(), &[], &mut (self.profile, roots.to_vec())) };
    }

    fn add(&mut self, object: Gc<Object>, name: &str, value: Value) -> Property {
        let key = self.store.key(name);
        self.store.add_property(object, key, value, Attributes::DEFAULT);
        self.store.lookup(object, key).unwrap()
    }

    /// An object whose one property holds `number` and is named after it, with the entry that loads it.
    fn object(&mut self, number: i32) -> (Gc<Object>, Entry) {
        let object = self.store.new_object_with_prototype(None);
        let slot = self.add(object, &format!("p{number}"), number.into()).slot;
        (object, Entry::new(object.shape_id(), Action::Load, slot))
    }

    fn record(&self, entry: Entry) -> CacheState {
        self.property().record(&self.store, entry, MAX_SHAPES);
        self.property().state()
    }

    fn load(&self, object: Gc<Object>) -> Option<Value> {
        // SAFETY: the entry was found by the receiver's shape.
        self.property().find(object.shape_id()).map(|entry| unsafe { entry.load(object.into()) })
    }

    /// A call site looks only at identities, so any cell can stand for a function or a family.
    fn cells<const N: usize>(&mut self) -> [Value; N] {
        [(); N].map(|()| self.store.new_symbol(None).into())
    }

    fn call(&mut self, callee: Value, family: Value, times: u32) {
        for _ in 0..times {
            if !self.calls().count(callee, family) && self.calls().record(callee, family) {
                self.store.barrier(self.profile);
            }
        }
    }

    fn callees(&self) -> Vec<Value> {
        self.calls().targets().iter().map(|target| target.callee).collect()
    }
}

#[test]
fn a_property_site_takes_shapes_up_to_its_limit() {
    let mut fixture = Fixture::new();
    let [a, b, c, d] = [0, 1, 2, 3].map(|number| fixture.object(number));
    assert_eq!((fixture.property().state(), fixture.load(a.0)), (CacheState::Uninitialized, None));
    assert!(fixture.property().find(ShapeId::NONE).is_none());
    assert_eq!([a, a].map(|known| fixture.record(known.1)), [CacheState::Monomorphic; 2]);
    assert_eq!([b, c, b].map(|known| fixture.record(known.1)), [CacheState::Polymorphic; 3]);
    assert_eq!([a, b, c, d].map(|known| fixture.load(known.0)?.as_int()), [Some(0), Some(1), Some(2), None]);
    assert_eq!([d, a].map(|known| fixture.record(known.1)), [CacheState::Megamorphic; 2]);
    assert_eq!(fixture.property().entries().count(), 0);
}

#[test]
fn a_busy_entry_moves_to_the_front() {
    let mut fixture = Fixture::new();
    let [rare, busy] = [0, 1].map(|number| fixture.object(number));
    fixture.record(rare.1);
    fixture.record(busy.1);
    assert!((0..100).all(|_| fixture.load(busy.0) == Some(Value::int(1))));
    assert_eq!(fixture.property().first.shape, busy.0.shape_id());
    assert_eq!(fixture.load(rare.0), Some(Value::int(0)));
}

#[test]
fn a_changing_dictionary_takes_up_one_entry() {
    let mut fixture = Fixture::new();
    let (object, _) = fixture.object(0);
    for round in 0..2 * MAX_SHAPES {
        assert!(fixture.store.make_dictionary(object).allow_caching(false));
        let absent = Entry::new(object.shape_id(), Action::Absent, Slot::inline(0));
        assert_eq!(fixture.record(absent), CacheState::Monomorphic);
        fixture.add(object, &format!("q{round}"), Value::NULL);
        assert_eq!(fixture.load(object), None);
        fixture.collect(Collection::Minor, &[object.into()]);
    }
}

#[test]
fn an_inherited_entry_misses_once_its_chain_changes() {
    let mut fixture = Fixture::new();
    let (holder, own) = fixture.object(7);
    let middle = fixture.store.new_object_with_prototype(Some(holder));
    let object = fixture.store.new_object_with_prototype(Some(middle));
    let inherited = Entry::new(object.shape_id(), Action::LoadInherited, own.slot).held_by(holder);
    let entry = inherited.through(&mut fixture.store, Some(middle));
    fixture.record(entry);
    fixture.collect(Collection::Full, &[object.into()]);
    assert_eq!(fixture.load(object), Some(Value::int(7)));
    fixture.add(middle, "p7", Value::NULL);
    assert_eq!(fixture.load(object), None);
}

#[test]
fn a_store_entry_refuses_a_value_that_would_widen_the_field() {
    let mut fixture = Fixture::new();
    let (model, load) = fixture.object(1);
    let object = fixture.store.new_object_with_prototype(None);
    let add = Entry::new(object.shape_id(), Action::Add, load.slot).leading_to(model.shape_id()).accepting(Types::INT);
    // SAFETY: each entry is used on an object of its shape.
    unsafe {
        assert!(!add.store(&mut fixture.store, object.into(), Value::double(0.5)));
        assert!(add.store(&mut fixture.store, object.into(), Value::int(5)));
        assert_eq!((object.shape_id(), load.load(object.into())), (model.shape_id(), Value::int(5)));
    }
}

#[test]
fn a_full_collection_forgets_dead_shapes() {
    let mut fixture = Fixture::new();
    let [dead, live] = [0, 1].map(|number| fixture.object(number));
    let empty = fixture.store.new_object_with_prototype(None);
    fixture.record(dead.1);
    fixture.record(live.1);
    fixture.record(Entry::new(empty.shape_id(), Action::Add, dead.1.slot).leading_to(dead.1.shape));
    fixture.collect(Collection::Minor, &[live.0.into(), empty.into()]);
    assert_eq!(fixture.property().entries().count(), 3);
    fixture.collect(Collection::Full, &[live.0.into(), empty.into()]);
    assert_eq!((fixture.property().state(), fixture.load(live.0)), (CacheState::Monomorphic, Some(Value::int(1))));
    let (reusing_the_id, _) = fixture.object(2);
    assert_eq!(fixture.load(reusing_the_id), None);
}

#[test]
fn a_keyed_site_caches_one_name_and_keeps_it_alive() {
    let mut fixture = Fixture::new();
    let (key, (object, entry)) = (fixture.store.key("only here"), fixture.object(0));
    assert!(fixture.keyed().note_name(key));
    fixture.keyed().named.record(&fixture.store, entry, MAX_SHAPES);
    fixture.collect(Collection::Full, &[object.into()]);
    assert!(fixture.keyed().note_name(fixture.store.key("only here")));
    assert_eq!(fixture.keyed().state(), CacheState::Monomorphic);
    fixture.keyed().note_indexing(Indexing::Double);
    assert_eq!(fixture.keyed().indexings().collect::<Vec<_>>(), [Indexing::Double]);
    assert_eq!(fixture.keyed().state(), CacheState::Polymorphic);
    assert!(!fixture.keyed().note_name(fixture.store.key("another")) && !fixture.keyed().note_name(key));
    assert_eq!(fixture.keyed().state(), CacheState::Megamorphic);
}

#[test]
fn the_shared_cache_needs_both_shape_and_key() {
    let mut fixture = Fixture::new();
    let [(_, entry), (other, _)] = [0, 1].map(|number| fixture.object(number));
    let [key, other_key] = ["p0", "p1"].map(|name| fixture.store.key(name));
    let mut cache = SharedCache::default();
    cache.insert(key, entry);
    assert_eq!(cache.find(entry.shape, key).map(|found| found.slot), Some(entry.slot));
    assert!(cache.find(entry.shape, other_key).or(cache.find(other.shape_id(), key)).is_none());
    cache.clear();
    assert!(cache.find(entry.shape, key).is_none());
}

#[test]
fn a_call_site_widens_from_a_closure_to_its_family_to_a_few_to_many() {
    let mut fixture = Fixture::new();
    let [first, sibling, family, second] = fixture.cells();
    assert!(fixture.calls().never_ran());
    fixture.call(first, family, 10);
    assert_eq!(fixture.callees(), [first]);
    fixture.call(sibling, family, 10);
    assert_eq!(fixture.callees(), [family]);
    fixture.call(second, second, 3);
    fixture.call(first, family, 1);
    let expected = [(family, 21), (second, 3)].map(|(family, calls)| Target {
        callee: family,
        family,
        calls,
        feedback: Privacy::Shared,
    });
    assert_eq!(fixture.calls().targets(), expected);
    for other in fixture.cells::<{ CallSite::MAX_TARGETS - 1 }>() {
        assert!(!fixture.callees().is_empty());
        fixture.call(other, other, 1);
    }
    assert!(fixture.callees().is_empty() && fixture.calls().is_megamorphic());
}

#[test]
fn a_megamorphic_call_site_finds_its_dominant_target() {
    let mut fixture = Fixture::new();
    let [dominant, others @ ..] = fixture.cells::<17>();
    for other in others.into_iter().cycle().take(4000) {
        fixture.call(other, other, 1);
        fixture.call(dominant, dominant, 3);
    }
    let common: Vec<_> = fixture.calls().shares().filter(|(_, share)| *share > 0.1).collect();
    assert!(matches!(common[..], [(target, 0.7..0.8)] if target.callee == dominant), "{common:?}");
}

#[test]
fn call_targets_are_weak_in_a_full_collection() {
    let mut fixture = Fixture::new();
    fixture.collect(Collection::Minor, &[]);
    let [closure, family, other] = fixture.cells();
    fixture.call(closure, family, 1);
    fixture.call(other, other, 1);
    fixture.collect(Collection::Minor, &[]);
    assert!(fixture.callees().iter().all(|callee| callee.as_symbol().is_some()));
    fixture.collect(Collection::Full, &[family]);
    assert_eq!(fixture.callees(), [family]);
    fixture.collect(Collection::Full, &[]);
    assert!(fixture.callees().is_empty() && !fixture.calls().never_ran());
}

#[test]
fn overflow_is_kept_apart_from_the_inputs() {
    let mut operands = Operands::default();
    operands.note_numeric(Value::int(1));
    operands.note_result(Value::int(2));
    assert_eq!((operands.inputs(), operands.overflowed()), (Types::INT, false));
    operands.note_result(Value::double(0.5));
    assert_eq!((operands.inputs(), operands.overflowed()), (Types::INT, true));
}
