//! Ordered tables against a list that never closes its holes, and weak tables against reachability.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

const CURSORS: usize = 3;

#[derive(Clone, Debug)]
enum Step {
    Insert(Sample, Sample),
    InsertMany(u16, u16),
    Remove(Sample),
    RemoveMany(u16, u16),
    Clear,
    Advance(usize, usize),
    Restart(usize),
    Collect(Collection),
}

fn steps() -> impl Strategy<Value = Step> {
    prop_oneof![
        12 => (Sample::any(), Sample::any()).prop_map(|(key, value)| Step::Insert(key, value)),
        3 => (0..60u16, 0..150u16).prop_map(|(from, to)| Step::InsertMany(from, to)),
        8 => Sample::any().prop_map(Step::Remove),
        3 => (0..30u16, 0..200u16).prop_map(|(from, to)| Step::RemoveMany(from, to)),
        1 => Just(Step::Clear),
        8 => (0..CURSORS, 1..20usize).prop_map(|(cursor, count)| Step::Advance(cursor, count)),
        1 => (0..CURSORS).prop_map(Step::Restart),
        5 => collections().prop_map(Step::Collect),
    ]
}

struct Subject {
    table: Gc<Boxed<Table<Value>>>,
    entries: Vec<Option<(Sample, Sample)>>,
}

impl Subject {
    /// Inserts a value, or removes the key.
    fn put(&mut self, store: &mut Store, key: Sample, sample: Option<Sample>) {
        let made = key.make(store);
        let probe = Probe::new(store, made);
        let position = self.entries.iter().position(|entry| entry.is_some_and(|entry| entry.0 == key));
        assert_eq!(self.table.get(probe).map(Sample::read), position.and_then(|at| Some(self.entries[at]?.1)));
        match sample.map(|sample| sample.make(store)) {
            Some(value) => self.table.edit(store).insert(store, probe, value),
            None => assert_eq!(self.table.edit(store).remove(store, probe), position.is_some()),
        }
        let entry = sample.map(|sample| (key, sample));
        match position {
            Some(position) => self.entries[position] = entry,
            None => self.entries.extend(entry.map(Some)),
        }
    }
}

fn read((key, value): (Value, Value)) -> (Sample, Sample) {
    (Sample::read(key), Sample::read(value))
}

proptest! {
    #![proptest_config(cases())]

    #[test]
    fn cursors_see_each_entry_once_and_in_order(script in prop::collection::vec(steps(), 0..120)) {
        let store = &mut store();
        let mut subject = Subject { table: store.new_boxed(Table::default()), entries: Vec::new() };
        let mut cursors = [(Cursor::default(), 0); CURSORS];
        for step in script {
            match step {
                Step::Insert(key, value) => subject.put(store, key, Some(value)),
                Step::InsertMany(from, to) => {
                    (from..to).for_each(|key| subject.put(store, Sample::Text(key), Some(Sample::Text(to))));
                }
                Step::Remove(key) => subject.put(store, key, None),
                Step::RemoveMany(from, to) => (from..to).for_each(|key| subject.put(store, Sample::Text(key), None)),
                Step::Clear => {
                    subject.table.edit(store).clear();
                    subject.entries.fill(None);
                }
                Step::Advance(which, count) => {
                    let (cursor, position) = &mut cursors[which];
                    for _ in 0..count {
                        let next = (*position..subject.entries.len()).find(|&at| subject.entries[at].is_some());
                        assert_eq!(subject.table.advance(cursor).map(read), next.and_then(|at| subject.entries[at]));
                        *position = next.map_or(*position, |at| at + 1);
                    }
                }
                Step::Restart(which) => cursors[which] = (Cursor::default(), 0),
                Step::Collect(kind) => collect(store, kind, subject.table),
            }
            assert_eq!(subject.table.len(), subject.entries.iter().flatten().count());
            assert!(subject.table.iter().map(read).eq(subject.entries.iter().flatten().copied()));
        }
    }

    /// Each value is an object that points at another key, so entries form chains and cycles.
    #[test]
    fn weak_entries_last_as_long_as_their_keys(
        links in prop::collection::btree_map(0..40usize, 0..40usize, 0..60),
        chain in 0..40usize,
        roots in prop::collection::vec(0..40usize, 0..3),
        kind in collections(),
    ) {
        let store = &mut store();
        let table = store.new_boxed(WeakTable::<Value>::default());
        collect(store, Collection::Minor, table);
        let keys: Vec<Value> = (0..=40).map(|_| store.new_symbol(None).into()).collect();
        let links: BTreeMap<_, _> = links.into_iter().chain((0..chain).map(|from| (from + 1, from))).collect();
        for (&from, &to) in &links {
            let (probe, value) = (Probe::new(store, keys[from]), store.new_values_from(&[keys[to]]));
            table.edit(store).0.insert(store, probe, Value::cell(value));
        }
        collect(store, kind, (table, roots.iter().map(|&root| keys[root]).collect::<Vec<_>>()));

        let follow = |&root| std::iter::successors(Some(root), |at| links.get(at).copied()).take(keys.len());
        let reached: BTreeSet<_> = roots.iter().flat_map(follow).collect();
        let expected: Vec<_> = links.keys().filter(|from| reached.contains(from)).map(|&from| keys[from]).collect();
        assert_eq!(table.0.iter().map(|(key, _)| key).collect::<Vec<_>>(), expected);
        for key in expected {
            assert_eq!(table.0.get(Probe::new(store, key)).unwrap().as_cell().unwrap().kind(), Kind::Values);
        }
        collect(store, Collection::Full, table);
        assert!(table.0.is_empty());
    }
}

#[test]
fn equal_keys_in_different_forms_are_one_key() {
    let store = &mut store();
    let [big, same_big] = [(); 2].map(|()| store.new_bigint(num_bigint::BigInt::from(7) << 80).into());
    let pairs = [
        (Value::int(0), Value::double(-0.0)),
        (Value::int(7), Value::double(7.0)),
        (Value::NAN, Value::double(-f64::NAN)),
        (big, same_big),
    ];
    let table = store.new_boxed(Table::<()>::default());
    for key in pairs.into_iter().flat_map(|(canonical, other)| [other, canonical]) {
        let probe = Probe::new(store, key);
        table.edit(store).insert(store, probe, ());
    }
    let keys: Vec<_> = table.iter().map(|(key, ())| key).collect();
    assert_eq!(keys, [Value::int(0), Value::int(7), Value::NAN, same_big]);
}
