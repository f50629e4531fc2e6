//! Ranges are a lattice, and the range of a result holds every result.

use proptest::prelude::*;
use surmise_runtime::{BinaryOp, numeric};

use super::arithmetic::{result_range, wrapping_range};
use super::facts::Range;

/// A range, and a number in it.
fn members() -> impl Strategy<Value = (Range, i32)> {
    let near_a_power = (0..32u32, any::<bool>(), -1..=1i32)
        .prop_map(|(power, negative, off)| (if negative { -1i32 } else { 1 } << power).wrapping_add(off));
    let int = prop_oneof![-33..34, near_a_power, any::<i32>()];
    ([int.clone(), int.clone(), int], 0..4usize).prop_map(|(mut ints, member): ([i32; 3], usize)| {
        ints.sort_unstable();
        ints.get(member).map_or((Range::only(ints[1]), ints[1]), |&member| {
            (Range { min: ints[0].into(), max: ints[2].into() }, member)
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, cases: 4000, ..ProptestConfig::default() })]

    #[test]
    fn join_and_meet_obey_the_laws((a, member) in members(), (b, _) in members(), (c, _) in members()) {
        prop_assert_eq!((a.join(b), a.meet(b)), (b.join(a), b.meet(a)));
        prop_assert_eq!((a.join(b).join(c), a.meet(b).meet(c)), (a.join(b.join(c)), a.meet(b.meet(c))));
        prop_assert_eq!((a.join(a.meet(b)), a.meet(a.join(b))), (a, a));
        prop_assert!(a.join(b).contains(member.into()));
        prop_assert_eq!(a.meet(b).contains(member.into()), b.contains(member.into()));
    }

    #[test]
    fn a_result_is_in_its_range((left, a) in members(), (right, b) in members()) {
        use BinaryOp::*;
        let (wide_a, wide_b) = (i64::from(a), i64::from(b));
        for (op, exact) in [(Add, wide_a + wide_b), (Sub, wide_a - wide_b), (Mul, wide_a * wide_b)] {
            prop_assert!(result_range(op, left, right).contains(exact), "{op:?}");
            prop_assert!(wrapping_range(op, left, right).contains((exact as i32).into()), "{op:?}");
        }
        for op in [BitAnd, BitOr, BitXor, Shl, Sar, Shr, Rem] {
            let result = numeric::to_int32(op.on_numbers(a.into(), b.into()));
            prop_assert!(wrapping_range(op, left, right).contains(result.into()), "{op:?}");
        }
    }
}
