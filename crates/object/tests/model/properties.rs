//! Shapes and dictionaries against lists of properties.

use super::*;

const OBJECTS: usize = 4;

#[derive(Clone, Debug)]
enum Step {
    Put(u16, Sample, Attributes),
    PutMany(u16, u16),
    Remove(u16),
    RemoveLast,
    RemoveMany(u16, u16),
    Restrict(Attributes),
    Inherit(Option<usize>),
    MakeDictionary,
    Cache(u16),
    Renew(InlineSlots),
    Collect(Collection),
}

fn steps() -> impl Strategy<Value = Step> {
    let attributes =
        || prop_oneof![6 => Just(Attributes::DEFAULT), 1 => (0..8u8).prop_map(Attributes::from_bits_retain)];
    prop_oneof![
        20 => (0..12u16, Sample::any(), attributes()).prop_map(|(name, value, with)| Step::Put(name, value, with)),
        2 => (0..3u16, prop_oneof![8 => 0..40u16, 1 => 190..700u16]).prop_map(|(from, to)| Step::PutMany(from, to)),
        2 => (0..12u16).prop_map(Step::Remove),
        4 => Just(Step::RemoveLast),
        1 => (0..20u16, 0..600u16).prop_map(|(from, to)| Step::RemoveMany(from, to)),
        1 => attributes().prop_map(Step::Restrict),
        2 => prop::option::of(0..OBJECTS).prop_map(Step::Inherit),
        1 => Just(Step::MakeDictionary),
        3 => (0..12u16).prop_map(Step::Cache),
        6 => prop_oneof![Just(InlineSlots::Learned), (0..4u8).prop_map(InlineSlots::Exactly)].prop_map(Step::Renew),
        6 => collections().prop_map(Step::Collect),
    ]
}

struct Subject {
    object: Gc<Object>,
    properties: Vec<(u16, Sample, Attributes)>,
    prototype: Option<Gc<Object>>,
    extensible: bool,
}

fn key(store: &mut Store, name: u16) -> Key {
    store.key(&format!("p{name}"))
}

impl Subject {
    fn new(store: &mut Store, inline: InlineSlots) -> Subject {
        let shape = store.root_shape(Kind::Object, None, inline);
        Subject { object: store.new_object_of_shape(shape, &[]), properties: vec![], prototype: None, extensible: true }
    }

    fn find(&self, store: &mut Store, name: u16) -> Option<Property> {
        let key = key(store, name);
        store.lookup(self.object, key)
    }

    fn put(&mut self, store: &mut Store, name: u16, sample: Sample, attributes: Attributes) {
        let (key, value) = (key(store, name), sample.make(store));
        match self.properties.iter_mut().find(|property| property.0 == name) {
            Some(known) => {
                *known = (name, sample, attributes);
                let property = store.lookup(self.object, key).unwrap();
                store.reconfigure_property(self.object, property, value, attributes);
            }
            None => {
                assert_eq!(store.lookup(self.object, key), None);
                self.properties.push((name, sample, attributes));
                store.add_property(self.object, key, value, attributes);
            }
        }
    }

    fn remove(&mut self, store: &mut Store, name: u16) {
        self.properties.retain(|property| property.0 != name);
        self.find(store, name).inspect(|&property| store.remove_property(self.object, property));
        assert_eq!(self.find(store, name), None);
    }

    fn check(&self, store: &mut Store) {
        let shape = store.shape_of(self.object);
        assert_eq!((shape.prototype(), shape.is_extensible()), (self.prototype, self.extensible));
        assert_eq!(shape.properties().count(), self.properties.len());
        for (property, &(name, sample, attributes)) in shape.properties().zip(&self.properties) {
            let value = self.object.slot(property.slot);
            assert_eq!(self.find(store, name), Some(property));
            assert_eq!((Sample::read(value), property.attributes), (sample, attributes));
            assert!(shape.representation(property).admits(value));
        }
    }
}

fn place(property: Option<Property>) -> Option<(Slot, Attributes)> {
    property.map(|property| (property.slot, property.attributes))
}

proptest! {
    #![proptest_config(cases())]

    #[test]
    fn objects_keep_their_properties(script in prop::collection::vec((0..OBJECTS, steps()), 0..120)) {
        let store = &mut store();
        let mut subjects: Vec<_> = (0..OBJECTS).map(|_| Subject::new(store, InlineSlots::Learned)).collect();
        let mut caches = Vec::new();
        for (index, step) in script {
            let objects: Vec<_> = subjects.iter().map(|subject| subject.object).collect();
            let subject = &mut subjects[index];
            match step {
                Step::Put(name, sample, attributes) => subject.put(store, name, sample, attributes),
                Step::PutMany(from, to) => {
                    (from..to).for_each(|name| subject.put(store, name, Sample::Text(name), Attributes::DEFAULT));
                }
                Step::Remove(name) => subject.remove(store, name),
                Step::RemoveLast => subject.remove(store, subject.properties.last().map_or(0, |last| last.0)),
                Step::RemoveMany(from, to) => (from..to).for_each(|name| subject.remove(store, name)),
                Step::Restrict(lost) => {
                    store.restrict(subject.object, lost);
                    subject.properties.iter_mut().for_each(|property| property.2 -= lost);
                    subject.extensible = false;
                }
                Step::Inherit(from) => {
                    subject.prototype = from.filter(|&from| from < index).map(|from| objects[from]);
                    store.replace_prototype(subject.object, subject.prototype);
                }
                Step::MakeDictionary => drop(store.make_dictionary(subject.object)),
                Step::Cache(name) => {
                    let found = subject.find(store, name);
                    if store.shape_of(subject.object).allow_caching(found.is_some()) {
                        caches.push((subject.object.shape_id(), name, place(found)));
                    }
                }
                Step::Renew(inline) => *subject = Subject::new(store, inline),
                Step::Collect(kind) => {
                    collect(store, kind, objects);
                    caches.retain(|_| kind == Collection::Minor);
                    subjects.iter().for_each(|subject| subject.check(store));
                }
            }
            for subject in &subjects {
                for &(_, name, cached) in caches.iter().filter(|cache| cache.0 == subject.object.shape_id()) {
                    assert_eq!(place(subject.find(store, name)), cached);
                }
            }
        }
        subjects.iter().for_each(|subject| subject.check(store));
    }
}

#[test]
fn a_field_widens_and_stops_being_constant_for_every_object_of_its_shape() {
    let store = &mut store();
    let [mut first, mut second] = [(); 2].map(|()| Subject::new(store, InlineSlots::NONE));
    first.put(store, 0, Sample::Whole(1), Attributes::DEFAULT);
    let field = store.shape_of(first.object).field(first.find(store, 0).unwrap());
    let assumptions = Assumptions::default();
    field.widening.watch(&assumptions);
    assert_eq!(field.representation(), Types::INT);

    second.put(store, 0, Sample::AndAHalf(1), Attributes::DEFAULT);
    assert_eq!(first.object.shape_id(), second.object.shape_id());
    assert_eq!((field.representation(), field.is_constant()), (Types::NUMBER, true));
    assert!(assumptions.are_broken());

    second.put(store, 0, Sample::Text(1), Attributes::DEFAULT);
    assert_eq!((field.representation(), field.is_constant()), (Types::ANY, false));
}
