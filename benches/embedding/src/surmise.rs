//! Surmise, with its default settings.

use surmise::{Engine, Function, Serde};

use crate::data::Data;
use crate::{ADD, IDENTITY, SUM, Way};

pub const NAME: &str = "Surmise";

/// The function comes with its engine, which must stay alive.
fn compile(source: &str) -> (Engine, Function) {
    let engine = surmise::builder().build();
    let function = engine.eval_as(source, "bench.js").unwrap();
    (engine, function)
}

pub fn create() -> Way {
    Way::new(NAME, "", |count| {
        for _ in 0..count {
            assert_eq!(surmise::builder().build().eval_as::<i32>("6 * 7", "bench.js").unwrap(), 42);
        }
    })
}

pub fn call_in() -> Way {
    let compiled = compile(ADD);
    Way::new(NAME, "", move |count| {
        let (_engine, add) = &compiled;
        assert_eq!((0..count).fold(0_i32, |sum, _| add.call((sum, 1)).unwrap()), count as i32);
    })
}

pub fn call_out() -> Way {
    let compiled = compile(SUM);
    compiled.0.register("add", |a: i32, b: i32| a + b).unwrap();
    Way::new(NAME, "", move |count| {
        let (_engine, sum) = &compiled;
        assert_eq!(sum.call::<u32>(count).unwrap(), count);
    })
}

pub fn round_trips<T: Data>(value: &T) -> Vec<Way> {
    let (compiled, value) = (compile(IDENTITY), value.clone());
    vec![Way::new(NAME, "", move |count| {
        let (_engine, identity) = &compiled;
        value.travel(count, |value| identity.call::<Serde<T>>(Serde(value)).unwrap().0);
    })]
}
