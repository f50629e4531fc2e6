//! Handles, errors, and what scripts are given.

use std::sync::mpsc;

use surmise::{Array, Error, Event, Function, JsString, Listener, Object, Rest, Result, Stream, Topic, Type, Value};

use crate::{CHURN, complaint, engine, text};

#[test]
fn scripts_get_nothing_that_the_host_did_not_give() {
    let engine = engine();
    let names = "console print setTimeout queueMicrotask fetch require process performance $262";
    assert_eq!(text(&engine, &format!("'{names}'.split(' ').filter(name => name in globalThis)")), "");
    for specifier in ["./Cargo.toml", "node:fs", "surmise:inspect"] {
        assert!(matches!(engine.run_module(&format!("import '{specifier}'"), "test.js"), Err(Error::Exception(_))));
    }
}

#[test]
fn values_coerce_on_request() -> Result<()> {
    let engine = engine();
    let object: Object = engine.eval_as("({ valueOf: () => 4, toString: () => 'four', empty: '' })", "test.js")?;
    assert_eq!((object.as_number(), object.to_number()?, &*object.to_string()?), (None, 4.0, "four"));
    assert_eq!((object.to_bool()?, object.get::<Value>("empty")?.to_bool()?), (true, false));
    assert_eq!((Value::from(1e21).to_string()?, Value::null().to_number()?), ("1e+21".into(), 0.0));
    engine.global()?.set("odd", f64::from_bits(u64::MAX))?;
    assert_eq!(text(&engine, "odd"), "NaN");
    Ok(())
}

#[test]
fn values_know_their_type_and_identity() -> Result<()> {
    use Type::*;
    let engine = engine();
    let values: Vec<Value> = engine.eval_as("[undefined, null, true, 1, 1n, 'a', Symbol(), {}, Map]", "test.js")?;
    let types: Vec<Type> = values.iter().map(Value::type_of).collect();
    assert_eq!(types, [Undefined, Null, Boolean, Number, BigInt, String, Symbol, Object, Function]);
    for (i, a) in values.iter().enumerate() {
        for (j, b) in values.iter().enumerate() {
            assert_eq!(a.is(b)?, i == j);
        }
    }
    assert!(values[5].is(&engine.value("a")?)? && !Value::from(0.0).is(&(-0.0).into())?);
    Ok(())
}

#[test]
fn objects_arrays_and_functions_work() -> Result<()> {
    let engine = engine();
    let (object, symbol) = (engine.object()?, engine.eval("Symbol()", "test.js")?);
    object.set("name", "x")?;
    object.set(3, [1, 2])?;
    object.set(&symbol, true)?;
    assert_eq!((object.keys()?, object.get::<bool>(&symbol)?), (vec!["3".into(), "name".into()], true));
    object.delete("name")?;
    assert_eq!((object.has("name")?, object.has("3")?), (false, true));
    assert_eq!(complaint(object.get::<Vec<bool>>(3)), "at [3][0]: expected a boolean, found 1");

    let array: Array = object.get(3)?;
    array.push(7)?;
    assert_eq!(array.iter()?.collect::<Result<Vec<u8>>>()?, [1, 2, 7]);
    assert_eq!(engine.array(["a", "b"])?.call_method::<String>("join", "-")?, "a-b");

    let list: Function = engine.eval_as("'use strict'; (function (...all) { return `${this}:${all.length}` })", "t")?;
    assert_eq!(list.call::<String>(())?, "undefined:0");
    assert_eq!(list.call_with::<String>("me", (1, "two", &array))?, "me:3");
    assert_eq!(list.call::<String>(Rest(vec!["text"; 500]))?, "undefined:500");
    let date: Function = engine.global()?.get("Date")?;
    assert!(date.construct::<Object>(0)?.is_instance_of(&date)?);

    let broken = engine.string_from_utf16(&[0x61, 0xD800])?;
    assert_eq!(engine.value(&broken)?.to::<JsString>()?.to_utf16()?, [0x61, 0xD800]);
    assert_eq!(broken.to_string()?, "a\u{FFFD}");
    Ok(())
}

#[test]
fn a_handle_keeps_its_value_alive() -> Result<()> {
    let engine = engine();
    let mut handles = Vec::new();
    for n in 0..300 {
        handles.push(engine.eval_as::<Object>(&format!("({{ n: [{n}] }})"), "test.js")?.clone());
        (0..n % 7).try_for_each(|_| engine.object().map(drop))?;
    }
    text(&engine, CHURN);
    engine.collect_garbage()?;
    for (n, handle) in handles.iter().enumerate() {
        assert_eq!(handle.get::<[usize; 1]>("n")?, [n]);
    }
    Ok(())
}

#[test]
fn a_handle_works_only_with_its_own_living_engine() -> Result<()> {
    let (first, second) = (engine(), engine());
    let object = first.object()?;
    assert!(matches!(second.global()?.set("foreign", &object), Err(Error::WrongEngine)));
    assert!(matches!(second.value(vec![object.clone()]), Err(Error::WrongEngine)));
    let smuggled = object.clone();
    second.register("smuggle", move || smuggled.clone())?;
    assert_eq!(crate::thrown(&second, "smuggle()"), "Error: The value belongs to another engine");
    let (weak, number) = (first.downgrade(), first.eval("6 * 7", "test.js")?);
    drop(first);
    assert!(matches!(object.get::<Value>("x"), Err(Error::EngineDropped)));
    assert!(matches!(weak.eval("1", "test.js"), Err(Error::EngineDropped)));
    assert_eq!((number.to::<u8>()?, format!("{object:?}")), (42, "Object".into()));
    Ok(())
}

#[test]
fn errors_are_typed() -> Result<()> {
    fn can_be_boxed(_: &(impl std::error::Error + Send + Sync + 'static)) {}
    let engine = engine();
    let Err(Error::Syntax(error)) = engine.eval("\nlet = = 1", "bad.js") else { panic!("not refused") };
    assert_eq!((&*error.file, error.line, error.column, &*error.excerpt), ("bad.js", 2, 7, "let = = 1\n      ^"));
    let error = engine.eval("throw Object.assign(new TypeError('no'), { code: 3 })", "throw.js").unwrap_err();
    can_be_boxed(&error);
    assert_eq!(format!("{error:?}"), "TypeError: no\n    at throw.js:1:21");
    let Error::Exception(thrown) = error else { panic!("not an exception") };
    assert_eq!((&*thrown.name, &*thrown.message), ("TypeError", "no"));
    assert_eq!(thrown.value().to::<Object>()?.get::<u8>("code")?, 3);
    Ok(())
}

#[test]
fn a_limit_ends_a_script_but_not_the_engine() {
    let engine = surmise::builder().heap_limit(8 << 20).build();
    let hog = "(() => { const hoard = []; try { for (;;) hoard.push([1, 2, 3, 4, 5, 6, 7]) } catch {} })()";
    assert!(matches!(engine.eval(hog, "test.js"), Err(Error::OutOfMemory { .. })));
    engine.set_deadline(Some(std::time::Instant::now()));
    for _ in 0..3 {
        assert!(matches!(engine.eval("1", "test.js"), Err(Error::TimedOut)));
    }
    engine.set_deadline(None);
    assert_eq!(text(&engine, "6 * 7"), "42");
}

#[test]
fn the_console_reports_to_the_host() {
    let (sender, lines) = mpsc::channel();
    let engine =
        surmise::builder().console(move |stream, text: &str| sender.send((stream, text.into())).unwrap()).build();
    text(&engine, "console.log([1]); console.warn('%d!', 2)");
    let lines: Vec<(Stream, String)> = lines.try_iter().collect();
    assert_eq!(lines, [(Stream::Output, "[ 1 ]".into()), (Stream::Errors, "2!".into())]);
}

#[test]
fn a_console_or_a_listener_that_panics_does_not_take_the_process_down() {
    struct Faulty;

    impl Listener for Faulty {
        fn wants(&self, _: Topic) -> bool {
            true
        }

        fn event(&mut self, _: Event) {
            std::panic::resume_unwind(Box::new(()))
        }
    }

    let engine = surmise::builder().listener(Faulty).console(|_, _: &str| panic!("expected")).build();
    assert_eq!(text(&engine, "try { console.log(1) } catch {} 6 * 7"), "42");
}
