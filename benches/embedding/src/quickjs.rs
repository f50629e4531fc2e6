//! QuickJS through `rquickjs`. Its context is entered once for a whole batch.

use rquickjs::{Context, Ctx, Function, Persistent, Runtime, Value};

use crate::data::Data;
use crate::{ADD, IDENTITY, SUM, Way};

pub const NAME: &str = "rquickjs";

fn new_context() -> Context {
    Context::full(&Runtime::new().unwrap()).unwrap()
}

/// A way that calls the function that `source` gives.
fn way(route: &'static str, source: &str, run: impl for<'js> Fn(&Ctx<'js>, &Function<'js>, u32) + 'static) -> Way {
    let context = new_context();
    let function = context.with(|ctx| {
        ctx.globals().set("add", Function::new(ctx.clone(), |a: i32, b: i32| a + b)).unwrap();
        Persistent::save(&ctx, ctx.eval::<Function, _>(source).unwrap())
    });
    // The function must be dropped first.
    let both = (function, context);
    Way::new(NAME, route, move |count| {
        let (function, context) = &both;
        context.with(|ctx| run(&ctx, &function.clone().restore(&ctx).unwrap(), count));
    })
}

pub fn create() -> Way {
    Way::new(NAME, "", |count| {
        for _ in 0..count {
            assert_eq!(new_context().with(|ctx| ctx.eval::<i32, _>("6 * 7").unwrap()), 42);
        }
    })
}

pub fn call_in() -> Way {
    way("", ADD, |_, add, count| assert_eq!((0..count).fold(0_i32, |sum, _| add.call((sum, 1)).unwrap()), count as i32))
}

pub fn call_out() -> Way {
    way("", SUM, |_, sum, count| assert_eq!(sum.call::<_, u32>((count,)).unwrap(), count))
}

pub fn round_trips<T: Data>(value: &T) -> Vec<Way> {
    let (first, second) = (value.clone(), value.clone());
    let direct = way("(`rquickjs-serde`)", IDENTITY, move |ctx, identity, count| {
        first.travel(count, |value| {
            let argument = rquickjs_serde::to_value(ctx.clone(), value).unwrap();
            rquickjs_serde::from_value(identity.call((argument,)).unwrap()).unwrap()
        });
    });
    let text = way("(JSON text)", IDENTITY, move |ctx, identity, count| {
        second.travel(count, |value| {
            let argument = ctx.json_parse(serde_json::to_vec(value).unwrap()).unwrap();
            let text = ctx.json_stringify(identity.call::<_, Value>((argument,)).unwrap()).unwrap().unwrap();
            serde_json::from_str(&text.to_string().unwrap()).unwrap()
        });
    });
    vec![direct, text]
}
