//! The boxing of values, and the lattice of their types.

use super::*;

fn every_set() -> impl Iterator<Item = Types> {
    (0..=u8::MAX).map(Types::from_bits_retain)
}

#[test]
fn a_representation_covers_its_set_and_only_widens() {
    for set in every_set().filter(|set| !set.is_empty()) {
        let representation = set.representation();
        assert!(representation.contains(set));
        assert_eq!(representation.representation(), representation);
        assert!(every_set().all(|more| (set | more).representation().contains(representation)));
    }
}

#[test]
fn a_set_admits_just_the_values_of_its_types() {
    let store = &mut store();
    let values = [
        (Value::int(-1), Types::INT),
        (Value::double(1.0), Types::DOUBLE),
        (Value::NAN, Types::DOUBLE),
        (Value::NULL, Types::NULLISH),
        (Value::UNDEFINED, Types::NULLISH),
        (Value::TRUE, Types::BOOLEAN),
        (Value::FALSE, Types::BOOLEAN),
        (store.empty_string().into(), Types::STRING),
        (store.new_symbol(None).into(), Types::SYMBOL),
        (store.new_bigint(0.into()).into(), Types::BIGINT),
        (store.new_object_with_prototype(None).into(), Types::OBJECT),
    ];
    for (value, types) in values {
        assert_eq!(Types::of(value), types);
        assert!(every_set().all(|set| set.admits(value) == set.contains(types)));
    }
}

proptest! {
    #![proptest_config(cases())]

    #[test]
    fn any_bits_box_as_the_same_number(
        number in prop_oneof![prop::num::f64::ANY | prop::num::f64::SIGNALING_NAN, any::<i32>().prop_map(f64::from)],
    ) {
        let value = Value::number(number);
        let unboxed = value.as_number().unwrap();
        assert!(!value.is_cell());
        assert!(unboxed.to_bits() == number.to_bits() || (unboxed.is_nan() && number.is_nan()));
        assert_eq!(value.is_truthy(), number != 0.0 && !number.is_nan());
    }
}
