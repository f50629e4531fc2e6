//! The host's view of an engine.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::mpsc;

use surmise::{Engine, Error, ModuleKind, ModuleLoader, Result, Stream, Value};

fn engine() -> Engine {
    surmise::builder().stress_gc(true).build()
}

fn text(engine: &Engine, source: &str) -> String {
    engine.eval(source, "test.js").unwrap().to_string().unwrap()
}

#[test]
fn scripts_get_nothing_that_the_host_did_not_give() {
    let engine = engine();
    assert_eq!(text(&engine, "typeof console + typeof print"), "undefinedundefined");
    assert!(matches!(engine.run_module("import './Cargo.toml'", "test.js"), Err(Error::Exception(_))));
}

#[test]
fn values_convert() -> Result<()> {
    let engine = engine();
    let object = engine.eval("({ valueOf: () => 4, toString: () => 'four', empty: '' })", "test.js")?;
    assert_eq!((object.as_number(), object.to_number()?, &*object.to_string()?), (None, 4.0, "four"));
    assert_eq!((object.to_bool()?, object.get("empty")?.to_bool()?), (true, false));
    assert_eq!((Value::from(1e21).to_string()?, Value::null().to_number()?), ("1e+21".into(), 0.0));
    engine.global()?.set("odd", &f64::from_bits(u64::MAX).into())?;
    assert_eq!(text(&engine, "odd"), "NaN");
    Ok(())
}

#[test]
fn a_handle_keeps_its_value_alive() -> Result<()> {
    let engine = engine();
    let handles: Result<Vec<Value>> = (0..50).map(|n| engine.eval(&format!("({{ n: [{n}] }})"), "test.js")).collect();
    text(&engine, "for (let i = 0; i < 1000; i++) [{}]");
    engine.collect_garbage()?;
    for (n, handle) in handles?.iter().enumerate() {
        assert_eq!(handle.get("n")?.to_string()?, n.to_string());
    }
    Ok(())
}

#[test]
fn a_handle_works_only_with_its_own_living_engine() -> Result<()> {
    let (first, second) = (engine(), engine());
    let object = first.eval("({})", "test.js")?;
    assert!(matches!(second.global()?.set("foreign", &object), Err(Error::WrongEngine)));
    drop(first);
    assert!(matches!(object.get("x"), Err(Error::EngineDropped)));
    Ok(())
}

#[test]
fn errors_are_typed() {
    fn can_be_sent(_: &(impl Send + Sync)) {}
    let engine = engine();
    let Err(Error::Syntax(error)) = engine.eval("\nlet = = 1", "bad.js") else { panic!("not refused") };
    assert_eq!((&*error.file, error.line, error.column, &*error.excerpt), ("bad.js", 2, 7, "let = = 1\n      ^"));
    let error = engine.eval("throw Object.assign(new TypeError('no'), { code: 3 })", "throw.js").unwrap_err();
    can_be_sent(&error);
    let Error::Exception(thrown) = error else { panic!("not an exception") };
    assert_eq!((&*thrown.name, &*thrown.message), ("TypeError", "no"));
    assert_eq!(thrown.stack.as_deref(), Some("TypeError: no\n    at throw.js:1:21"));
    assert_eq!(thrown.value(&engine).unwrap().get("code").unwrap().as_number(), Some(3.0));
}

#[test]
fn the_heap_limit_ends_a_script_but_not_the_engine() {
    let engine = surmise::builder().heap_limit(8 << 20).build();
    let hog = "(() => { const hoard = []; try { for (;;) hoard.push([1, 2, 3, 4, 5, 6, 7]) } catch {} })()";
    assert!(matches!(engine.eval(hog, "test.js"), Err(Error::OutOfMemory { .. })));
    assert_eq!(text(&engine, "6 * 7"), "42");
}

#[test]
fn host_functions_call_back_and_their_failures_are_thrown() -> Result<()> {
    let engine = engine();
    let global = engine.global()?;
    global.set("relay", &engine.function("relay", |_, args| args[0].call(&Value::undefined(), &args[1..]))?)?;
    global.set("refuse", &engine.function("refuse", |_, _| Err(Error::host("not today")))?)?;
    assert_eq!(text(&engine, "relay.name + relay(relay, x => x + 1, 2)"), "relay3");
    assert_eq!(text(&engine, "var own = {}; try { relay(() => { throw own }) } catch (e) { e === own }"), "true");
    assert_eq!(text(&engine, "try { refuse() } catch (e) { e }"), "Error: not today");
    assert_eq!(text(&engine, "try { relay() } catch (e) { e }"), "Error: A host function panicked");
    assert_eq!(text(&engine, "try { (function f() { relay(f) })() } catch (e) { e.name }"), "RangeError");
    Ok(())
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

/// Every module exports its own name, and whether the loader could enter the engine.
struct Echo(Rc<OnceCell<Value>>);

impl ModuleLoader for Echo {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        Ok(format!("{referrer}/{specifier}"))
    }

    fn load(&self, name: &str, _: ModuleKind) -> Result<String> {
        let is_busy = matches!(self.0.get().unwrap().get("x"), Err(Error::Busy));
        Ok(format!("export default ['{name}', {is_busy}]"))
    }
}

#[test]
fn a_loader_supplies_modules_and_cannot_enter_the_engine() -> Result<()> {
    let global = Rc::new(OnceCell::new());
    let engine = surmise::builder().module_loader(Echo(global.clone())).build();
    global.set(engine.global()?).unwrap();
    engine.run_module("import echo from 'part'; globalThis.result = await echo", "main")?;
    assert_eq!(text(&engine, "result"), "main/part,true");
    Ok(())
}
