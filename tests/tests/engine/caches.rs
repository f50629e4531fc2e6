//! The states that inline caches go through.

use surmise::CacheState::{self, Megamorphic, Monomorphic, Polymorphic, Uninitialized};
use surmise::{Event, Jit};

use crate::Observed;

/// Shows `access` one new shape after another. Gives each change of its cache, with the count of shapes that caused it.
fn changes(access: &str, max_polymorphism: usize) -> Vec<(usize, CacheState, CacheState)> {
    let observed = Observed::new(surmise::builder().jit(Jit::Off).max_polymorphism(max_polymorphism));
    observed.eval(&format!("function access(o) {{ {access} }}"));
    let mut changes = Vec::new();
    for shapes in 1..=8 {
        // Each shape has `x` in another slot.
        let padding: String = (0..shapes).map(|n| format!("p{n}: 0, ")).collect();
        observed.eval(&format!("for (let i = 0; i < 50; i++) access({{ {padding} x: 1 }})"));
        for event in observed.take_events() {
            if let Event::Cache { site, key, from, to } = event
                && &*site.function == "access"
            {
                assert_eq!(&*key, "x");
                changes.push((shapes, from, to));
            }
        }
    }
    changes
}

#[test]
fn a_cache_turns_megamorphic_with_one_shape_more_than_the_limit() {
    for access in ["return o.x", "o.x = 2"] {
        for limit in [2, 5] {
            assert_eq!(
                changes(access, limit),
                [(1, Uninitialized, Monomorphic), (2, Monomorphic, Polymorphic), (limit + 1, Polymorphic, Megamorphic)],
                "{access}"
            );
        }
    }
}

#[test]
fn a_limit_of_one_skips_the_polymorphic_state() {
    assert_eq!(changes("return o.x", 1), [(1, Uninitialized, Monomorphic), (2, Monomorphic, Megamorphic)]);
}
