//! Boa.

use boa_engine::{Context, JsArgs, JsObject, JsString, JsValue, NativeFunction, Source, js_string};

use crate::data::Data;
use crate::{ADD, IDENTITY, SUM, THROUGH_JSON, Way};

pub const NAME: &str = "boa_engine";

struct Compiled {
    function: JsObject,
    context: Context,
}

impl Compiled {
    fn call(&mut self, arguments: &[JsValue]) -> JsValue {
        self.function.call(&JsValue::undefined(), arguments, &mut self.context).unwrap()
    }
}

/// A way that calls the function that `source` gives.
fn way(route: &'static str, source: &str, run: impl Fn(&mut Compiled, u32) + 'static) -> Way {
    let mut context = Context::default();
    let add = NativeFunction::from_fn_ptr(|_, arguments, context| {
        Ok((arguments.get_or_undefined(0).to_i32(context)? + arguments.get_or_undefined(1).to_i32(context)?).into())
    });
    context.register_global_callable(js_string!("add"), 2, add).unwrap();
    let function = context.eval(Source::from_bytes(source)).unwrap().as_callable().unwrap();
    let mut compiled = Compiled { function, context };
    Way::new(NAME, route, move |count| run(&mut compiled, count))
}

pub fn create() -> Way {
    Way::new(NAME, "", |count| {
        for _ in 0..count {
            assert_eq!(Context::default().eval(Source::from_bytes("6 * 7")).unwrap().as_i32(), Some(42));
        }
    })
}

pub fn call_in() -> Way {
    way("", ADD, |add, count| {
        assert_eq!((0..count).fold(0, |sum, _| add.call(&[sum.into(), 1.into()]).as_i32().unwrap()), count as i32);
    })
}

pub fn call_out() -> Way {
    way("", SUM, |sum, count| assert_eq!(sum.call(&[count.into()]).as_i32(), Some(count as i32)))
}

pub fn round_trips<T: Data>(value: &T) -> Vec<Way> {
    let trip = |route, source, trip: fn(&mut Compiled, &T) -> T| {
        let value = value.clone();
        way(route, source, move |compiled, count| value.travel(count, |value| trip(compiled, value)))
    };
    vec![
        trip("(its own derives)", IDENTITY, |identity, value| {
            let argument = value.try_into_js(&mut identity.context).unwrap();
            T::try_from_js(&identity.call(&[argument]), &mut identity.context).unwrap()
        }),
        trip("(`serde_json::Value`)", IDENTITY, |identity, value| {
            let argument = JsValue::from_json(&serde_json::to_value(value).unwrap(), &mut identity.context).unwrap();
            serde_json::from_value(identity.call(&[argument]).to_json(&mut identity.context).unwrap().unwrap()).unwrap()
        }),
        trip("(JSON text)", THROUGH_JSON, |through_json, value| {
            let text = through_json.call(&[JsString::from(serde_json::to_string(value).unwrap()).into()]);
            serde_json::from_str(&text.as_string().unwrap().to_std_string().unwrap()).unwrap()
        }),
    ]
}
