//! What an arithmetic site has met is a lattice: the order does not matter, and nothing is ever lost.

use proptest::collection::vec;
use proptest::prelude::*;
use surmise_feedback::Operands;
use surmise_object::{Types, Value};

/// An operation's operand and its result.
type Run = (Value, Value);

fn runs() -> impl Strategy<Value = Vec<Run>> {
    let values = [Value::int(1), Value::number(0.5), Value::NAN, Value::TRUE, Value::NULL, Value::UNDEFINED];
    let value = move || (0..values.len()).prop_map(move |index| values[index]);
    vec((value(), value()), 0..5)
}

fn noted(runs: &[&[Run]]) -> Operands {
    let mut site = Operands::default();
    for (operand, result) in runs.concat() {
        site.note_numeric(operand);
        site.note_result(result);
    }
    site
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn noting_is_a_join(a in runs(), b in runs(), c in runs()) {
        prop_assert_eq!(noted(&[&a, &b]), noted(&[&b, &a]));
        prop_assert_eq!(noted(&[&a, &a]), noted(&[&a]));
        let mut grouped = noted(&[&a]);
        grouped.note(noted(&[&b, &c]).0);
        prop_assert_eq!(grouped, noted(&[&a, &b, &c]));
    }

    #[test]
    fn a_site_tells_just_what_it_has_met(runs in runs()) {
        let site = noted(&[&runs]);
        prop_assert_eq!(site.never_ran(), runs.is_empty());
        prop_assert_eq!(site.inputs(), runs.iter().map(|run| Types::of(run.0)).collect::<Types>());
        prop_assert_eq!(site.overflowed(), runs.iter().any(|run| Types::of(run.1) == Types::DOUBLE));
    }
}
