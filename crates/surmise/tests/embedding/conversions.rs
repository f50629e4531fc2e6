//! `FromJs` and `IntoJs`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;

use surmise::{Engine, Error, FromJs, IntoJs, Object, Result, Value};

use crate::{complaint, engine, text};

/// Checks how scripts see the value, and that it comes back the same.
#[track_caller]
fn round_trip<T: IntoJs + FromJs + Clone + PartialEq + Debug>(engine: &Engine, value: T, seen: &str) {
    engine.global().unwrap().set("value", value.clone()).unwrap();
    assert_eq!(text(engine, "typeof value == 'object' ? JSON.stringify(value) : `${typeof value} ${value}`"), seen);
    assert_eq!(engine.eval_as::<T>("value", "test.js").unwrap(), value);
}

#[test]
fn values_go_both_ways() {
    let engine = &engine();
    round_trip(engine, true, "boolean true");
    round_trip(engine, -0.5_f32, "number -0.5");
    round_trip(engine, u32::MAX, "number 4294967295");
    round_trip(engine, (1_i64 << 53) - 1, "number 9007199254740991");
    round_trip(engine, -(1_i64 << 53), "bigint -9007199254740992");
    round_trip(engine, u128::MAX, "bigint 340282366920938463463374607431768211455");
    round_trip(engine, '😀', "string 😀");
    round_trip(engine, String::from("café"), "string café");
    round_trip(engine, vec![Some(1), None], "[1,null]");
    round_trip(engine, BTreeSet::from(['a', 'b']), r#"["a","b"]"#);
    round_trip(engine, BTreeMap::from([(-1, [true]), (2, [false])]), r#"{"2":[false],"-1":[true]}"#);
    round_trip(engine, HashMap::from([("__proto__".to_owned(), 1)]), r#"{"__proto__":1}"#);
    let many: Vec<Vec<String>> = (0..300).map(|n| vec![n.to_string(); 3]).collect();
    assert_eq!(engine.value(many.clone()).unwrap().to::<Vec<Vec<String>>>().unwrap(), many);
}

#[test]
fn other_collections_are_read_too() -> Result<()> {
    let engine = engine();
    let all = "[new Set([1, 2]), new Int8Array([3]), new Proxy([4], {}), new Map([[5, 'five']])]";
    let all: (Vec<u8>, Vec<u8>, Vec<u8>, BTreeMap<u8, String>) = engine.eval_as(all, "test.js")?;
    assert_eq!(all, (vec![1, 2], vec![3], vec![4], BTreeMap::from([(5, "five".into())])));
    Ok(())
}

#[test]
fn nothing_is_coerced_or_lost() {
    fn refusal<T: FromJs + Debug>(source: &str) -> String {
        complaint(engine().eval_as::<T>(source, "test.js"))
    }
    assert_eq!(refusal::<f64>("'1'"), "expected a number, found \"1\"");
    assert_eq!(refusal::<u8>("256"), "expected an integer that fits u8, found 256");
    assert_eq!(refusal::<i32>("1.5"), "expected an integer that fits i32, found 1.5");
    assert_eq!(refusal::<i64>("NaN"), "expected an integer that fits i64, found NaN");
    assert_eq!(refusal::<u64>("-1n"), "expected an integer that fits u64, found -1n");
    assert_eq!(refusal::<u64>("2 ** 53"), "expected a safe integer or a BigInt that fits u64, found 9007199254740992");
    assert_eq!(refusal::<String>("'\\ud800'"), "the string has a lone surrogate");
    assert_eq!(refusal::<(u8, u8)>("[1]"), "expected an array of length 2, found an array");
    assert_eq!(
        refusal::<HashMap<String, Vec<bool>>>("({ a: [true, {}] })"),
        "at a[1]: expected a boolean, found an object"
    );
}

#[test]
fn a_small_value_cannot_stand_for_a_huge_one() {
    let engine = surmise::builder().heap_limit(4 << 20).build();
    let holes = engine.eval_as::<Vec<Option<u8>>>("new Array(2 ** 32 - 1)", "test.js");
    let shared = engine.eval_as::<Vec<String>>("Array(100).fill('x'.repeat(1 << 20))", "test.js");
    assert!(complaint(holes).contains("too large") && complaint(shared).contains("too large"));
}

#[derive(Clone, Debug, PartialEq)]
struct Chain(u8, Option<Box<Chain>>);

impl FromJs for Chain {
    fn from_js(value: Value) -> Result<Chain> {
        let object: Object = value.to()?;
        Ok(Chain(object.get("head")?, object.get::<Option<Chain>>("tail")?.map(Box::new)))
    }
}

impl IntoJs for Chain {
    fn into_js(self, engine: &Engine) -> Result<Value> {
        assert_ne!(self.0, 13, "expected");
        let object = engine.object()?;
        object.set("head", self.0)?;
        object.set("tail", self.1.map(|tail| *tail))?;
        Ok(object.into())
    }
}

#[test]
fn the_hosts_own_conversions_may_recurse_and_panic() {
    let engine = engine();
    round_trip(&engine, Chain(1, Some(Chain(2, None).into())), r#"{"head":1,"tail":{"head":2,"tail":null}}"#);
    let endless = engine.eval_as::<Chain>("var ring = { head: 0 }; ring.tail = ring", "test.js");
    assert!(matches!(endless, Err(Error::TooDeep)), "{endless:?}");
    assert!(matches!(engine.value(vec![Chain(13, None)]), Err(Error::Panicked)));
    assert_eq!(text(&engine, "6 * 7"), "42");
}
