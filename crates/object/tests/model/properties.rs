//! Random scripts for the model of shapes.

use super::shapes::{OBJECTS, Step, Subject};
use super::*;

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

proptest! {
    #![proptest_config(cases())]

    #[test]
    fn objects_keep_their_properties(script in prop::collection::vec((0..OBJECTS, steps()), 0..120)) {
        shapes::run(script);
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
