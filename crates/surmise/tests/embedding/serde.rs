//! Serde.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use surmise::{Error, Function, Result, Serde};

use crate::{CHURN, complaint, engine};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Empty,
    Circle(f64),
    Line(i8, i8),
    Box { width: u8 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type")]
enum Tagged {
    Named { name: String },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Drawing {
    title_text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<f64>,
    shapes: Vec<Shape>,
    #[serde(rename = "0")]
    layers: BTreeMap<i32, (char, ())>,
    tagged: Option<Tagged>,
    #[serde(rename = "__proto__")]
    children: Vec<Drawing>,
}

fn drawing(depth: usize) -> Drawing {
    Drawing {
        title_text: format!("é{depth}😀"),
        scale: depth.is_multiple_of(2).then_some(0.5),
        shapes: vec![Shape::Empty, Shape::Circle(1.5), Shape::Line(-1, 1), Shape::Box { width: 2 }],
        layers: BTreeMap::from([(-1, ('x', ())), (7, ('y', ()))]),
        tagged: Some(Tagged::Named { name: "café".into() }),
        children: (0..depth).map(drawing).collect(),
    }
}

fn read<T: DeserializeOwned>(source: &str) -> Result<T> {
    engine().eval(source, "test.js")?.deserialize()
}

#[test]
fn values_look_as_they_do_in_json_and_come_back_the_same() -> Result<()> {
    let (engine, drawing) = (engine(), drawing(6));
    let value = engine.value(Serde(&drawing))?;
    let json: String = engine.eval_as::<Function>("JSON.stringify", "test.js")?.call(&value)?;
    assert_eq!(serde_json::from_str::<Json>(&json).unwrap(), json!(drawing));
    assert_eq!(value.deserialize::<Json>()?, json!(drawing));
    assert_eq!(value.deserialize::<Drawing>()?, drawing);
    assert_eq!(engine.value(Serde(json!(drawing)))?.deserialize::<Drawing>()?, drawing);
    Ok(())
}

#[test]
fn optimized_code_follows_a_field_that_changes_its_type() -> Result<()> {
    #[derive(Serialize)]
    struct Cell {
        value: Json,
    }

    let engine = surmise::builder().jit(surmise::Jit::Eager).stress_gc(true).build();
    let twice: Function = engine.eval_as("cell => String(cell.value + cell.value)", "test.js")?;
    for (value, expected) in [(json!(2), "4"), (json!(0.25), "0.5"), (json!("a"), "aa"), (json!([1]), "11")] {
        for _ in 0..20 {
            assert_eq!(twice.call::<String>(Serde(Cell { value: value.clone() }))?, expected);
        }
    }
    Ok(())
}

#[test]
fn large_integers_and_bytes_lose_nothing() -> Result<()> {
    let engine = engine();
    let all = (u64::MAX, i64::MIN, i128::MIN, 1_u64 << 52, f64::INFINITY, c"ab".to_owned());
    let value = engine.value(Serde(&all))?;
    let types: Function = engine.eval_as("all => all.map(item => item.constructor.name).join()", "test.js")?;
    assert_eq!(types.call::<String>(&value)?, "BigInt,BigInt,BigInt,Number,Number,Uint8Array");
    assert_eq!(value.deserialize::<(u64, i64, i128, u64, f64, std::ffi::CString)>()?, all);
    assert_eq!(read::<Json>("[2n ** 64n - 1n, -1, 2 ** 60]")?, json!([u64::MAX, -1, 2_f64.powi(60)]));
    assert!(complaint(read::<Vec<u64>>("[2 ** 60]")).starts_with("at [0]: expected a safe integer"));
    Ok(())
}

#[test]
fn objects_of_every_kind_are_read() -> Result<()> {
    let source = format!(
        "const changing = {{ get a() {{ delete this.b; this.c = [3]; {CHURN} return [1] }}, b: 2, c: 0, d: undefined }};
        [changing, new Proxy({{ a: 1 }}, {{}}), new Map([['k', new Set([1])]]), new Date(0), new Int8Array([-1]),
         Object.defineProperty({{ [Symbol()]: 1, 2: 0, b: 1 }}, 'hidden', {{ value: 1 }})]"
    );
    let expected =
        json!([{ "a": [1], "c": [3] }, { "a": 1 }, { "k": [1] }, "1970-01-01T00:00:00.000Z", [-1], { "2": 0, "b": 1 }]);
    assert_eq!(read::<Json>(&source)?, expected);
    Ok(())
}

#[test]
fn errors_name_the_path() {
    let refusal = |source| complaint(read::<Drawing>(source));
    let width = "({ ['__proto__']: [{}, { shapes: [{ Box: { width: 300 } }] }] })";
    assert_eq!(refusal(width), "at __proto__[1].shapes[0].Box.width: expected an integer that fits u8, found 300");
    assert_eq!(refusal("({ shapes: [{ Box: {} }] })"), "at shapes[0].Box: missing field `width`");
    assert_eq!(refusal("({ shapes: [{ Line: [1, 2, 3] }] })"), "at shapes[0].Line: invalid length 3, expected 2 items");
    assert_eq!(refusal("({ titleText() {} })"), "at titleText: expected a string, found a function");
    assert_eq!(refusal("Promise.resolve()"), "expected struct Drawing, found an object");
    let keys = engine().value(Serde([BTreeMap::from([((1, 2), 3)])]));
    assert_eq!(complaint(keys), "at [0]: expected a string, a number or a boolean as a map's key, found an array");
    assert!(matches!(read::<Json>("({ get a() { throw 1 } })"), Err(Error::Exception(_))));
}

#[test]
fn cycles_depth_and_size_are_bounded() {
    let cycle = "const ring = { a: [] }; ring.a.push({ b: ring }, ring); ({ x: ring })";
    let message = complaint(read::<Json>(cycle));
    assert!(message.starts_with("at x") && message.len() < 50 && message.ends_with("contains itself"), "{message}");
    let nested = "Array.from({ length: 300 }).reduce(inner => [inner], 0)";
    assert!(complaint(read::<Json>(nested)).ends_with("nested more than 256 deep"));
    let deep = (0..300).fold(Json::Null, |inner, _| Json::Array(vec![inner]));
    assert!(complaint(engine().value(Serde(deep))).ends_with("nested more than 256 deep"));
    let engine = surmise::builder().heap_limit(1 << 20).build();
    let doubling = engine.eval("Array.from({ length: 60 }).reduce(inner => [inner, inner], 0)", "test.js").unwrap();
    assert!(complaint(doubling.deserialize::<Json>()).contains("too large"));
}
