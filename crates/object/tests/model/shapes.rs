//! Shapes and dictionaries against lists of properties. The `shapes` fuzz target uses this too.

use surmise_object::*;

use crate::support::*;

pub const OBJECTS: usize = 4;

#[derive(Clone, Debug)]
pub enum Step {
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

pub struct Subject {
    pub object: Gc<Object>,
    properties: Vec<(u16, Sample, Attributes)>,
    prototype: Option<Gc<Object>>,
    extensible: bool,
}

fn key(store: &mut Store, name: u16) -> Key {
    store.key(&format!("p{name}"))
}

impl Subject {
    pub fn new(store: &mut Store, inline: InlineSlots) -> Subject {
        let shape = store.root_shape(Kind::Object, None, inline);
        Subject { object: store.new_object_of_shape(shape, &[]), properties: vec![], prototype: None, extensible: true }
    }

    pub fn find(&self, store: &mut Store, name: u16) -> Option<Property> {
        let key = key(store, name);
        store.lookup(self.object, key)
    }

    pub fn put(&mut self, store: &mut Store, name: u16, sample: Sample, attributes: Attributes) {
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

/// Each step is done to the object with its index.
pub fn run(script: impl IntoIterator<Item = (usize, Step)>) {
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
