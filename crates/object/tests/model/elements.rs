//! Arrays, dense and sparse, against an ordered map.

use std::collections::BTreeMap;
use std::ops::Range;

use super::*;

#[derive(Clone, Debug)]
enum Step {
    Put(u32, Sample),
    Fill(u32, u32, Sample),
    Push(Option<Sample>),
    Remove(u32),
    Resize(u32),
    DropFront(u32),
    OpenFront(u32),
    Reverse,
    MakeSparse,
    Collect(Collection),
}

fn steps() -> impl Strategy<Value = Step> {
    let index = || prop_oneof![12 => 0..12u32, 6 => 0..700u32, 1 => 0..5000u32];
    prop_oneof![
        12 => (index(), Sample::any()).prop_map(|(index, sample)| Step::Put(index, sample)),
        3 => (index(), 0..700u32, Sample::any()).prop_map(|(from, count, sample)| Step::Fill(from, count, sample)),
        6 => prop::option::of(Sample::any()).prop_map(Step::Push),
        3 => index().prop_map(Step::Remove),
        3 => index().prop_map(Step::Resize),
        5 => index().prop_map(Step::DropFront),
        5 => index().prop_map(Step::OpenFront),
        1 => Just(Step::Reverse),
        1 => Just(Step::MakeSparse),
        10 => collections().prop_map(Step::Collect),
    ]
}

struct Subject {
    array: Gc<Array>,
    elements: BTreeMap<u32, Sample>,
    len: u32,
}

impl Subject {
    fn put(&mut self, store: &mut Store, index: u32, sample: Sample) {
        let (object, value) = (self.array.object(), sample.make(store));
        self.len = self.len.max(index + 1);
        if self.elements.insert(index, sample).is_none() {
            object.add_element(store, index, value, Attributes::DEFAULT);
        } else if let Some(property) = store.lookup(object, Key::index(index)) {
            store.overwrite_property(object, property, value);
        } else {
            object.set_dense_element(store, index as usize, value);
        }
    }

    fn remove(&mut self, store: &mut Store, range: Range<u32>) {
        for (index, _) in self.elements.extract_if(range, |_, _| true) {
            match store.lookup(self.array.object(), Key::index(index)) {
                Some(property) => store.remove_property(self.array.object(), property),
                None => self.array.object().set_dense_element(store, index as usize, Value::HOLE),
            }
        }
    }

    fn renumber(&mut self, len: u32, moved: impl Fn(u32) -> Option<u32>) {
        self.elements = self.elements.iter().filter_map(|(&index, &sample)| Some((moved(index)?, sample))).collect();
        self.len = len;
    }

    fn apply(&mut self, store: &mut Store, step: Step) {
        let (array, len) = (self.array, self.len);
        match step {
            Step::Put(index, sample) => self.put(store, index, sample),
            Step::Fill(from, count, sample) => (from..from + count).for_each(|index| self.put(store, index, sample)),
            Step::Push(sample) => {
                let value = sample.map_or(Value::HOLE, |sample| sample.make(store));
                array.push(store, value);
                self.elements.extend(sample.map(|sample| (len, sample)));
                self.len += 1;
            }
            Step::Remove(index) => self.remove(store, index..index + 1),
            Step::Resize(new) => {
                if !array.is_dense() {
                    self.remove(store, new..u32::MAX);
                }
                array.set_len(store, new);
                self.renumber(new, |index| (index < new).then_some(index));
            }
            Step::DropFront(_) | Step::OpenFront(_) | Step::Reverse if !array.is_dense() => {}
            Step::DropFront(count) => {
                array.drop_front(count.min(len) as usize);
                self.renumber(len.saturating_sub(count), |index| index.checked_sub(count));
            }
            Step::OpenFront(count) => {
                array.open_front(store, count as usize);
                self.renumber(len + count, |index| Some(index + count));
            }
            Step::Reverse => {
                array.edit_elements(store).reverse();
                self.renumber(len, |index| Some(len - 1 - index));
            }
            Step::MakeSparse => store.make_sparse(array.object()),
            Step::Collect(kind) => {
                collect(store, kind, array);
                self.check(store);
            }
        }
    }

    fn check(&self, store: &mut Store) {
        let object = self.array.object();
        assert_eq!(self.array.len(), self.len as usize);
        let read = |store: &Store, key: Key| {
            let index = key.as_index().unwrap();
            let sparse = || object.slot(store.lookup(object, key).unwrap().slot);
            (index, Sample::read(object.dense_element(index as usize).unwrap_or_else(sparse)))
        };
        let stored: Vec<_> = store.stored_keys(object).unwrap().iter().map(|&key| read(store, key)).collect();
        assert_eq!(stored, Vec::from_iter(self.elements.clone()));
        for value in object.dense_elements().iter().filter(|value| !value.is_hole()) {
            let kind = Indexing::for_element(*value);
            assert!(kind == object.indexing() || object.indexing() == Indexing::Any);
        }
    }
}

proptest! {
    #![proptest_config(cases())]

    #[test]
    fn arrays_keep_their_elements(script in prop::collection::vec(steps(), 0..50)) {
        let store = &mut store();
        let shape = store.root_shape(Kind::Array, None, InlineSlots::NONE);
        let array = store.new_array_of_shape(shape, Indexing::Int32, 0);
        let mut subject = Subject { array, elements: BTreeMap::new(), len: 0 };
        script.into_iter().for_each(|step| subject.apply(store, step));
        subject.check(store);
    }
}
