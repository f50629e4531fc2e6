//! Linking and evaluating module graphs.

use std::sync::{Arc, OnceLock};

use surmise::{Engine, Error, FileLoader, MemoryLoader, ModuleKind, ModuleLoader, Object, Result};

/// Makes a module's text from its name.
struct Sources(fn(&str) -> String);

impl ModuleLoader for Sources {
    fn resolve(&self, specifier: &str, _: &str) -> Result<String> {
        Ok(specifier.into())
    }

    fn load(&self, name: &str, _: ModuleKind) -> Result<String> {
        Ok(self.0(name))
    }
}

fn engine(sources: fn(&str) -> String) -> Engine {
    surmise::builder().module_loader(Sources(sources)).build()
}

fn result(engine: &Engine) -> Result<String> {
    engine.global()?.get("result")
}

/// Module `n` passes on the exports of module `n - 1`, by name and by star.
fn link_of_chain(name: &str, first: &str) -> String {
    match name.parse::<u32>().unwrap().checked_sub(1) {
        Some(inner) => format!("export {{ count }} from '{inner}'; export * from '{inner}'"),
        None => first.into(),
    }
}

#[test]
fn a_binding_stays_live_through_a_graph_deeper_than_the_stack() -> Result<()> {
    let engine = engine(|name| link_of_chain(name, "export let count = await 1; export const bump = () => count++"));
    let main = "import { count, bump } from '10000'; import * as all from '10000'; bump();
        globalThis.result = `${count} ${all.count} ${Object.keys(all)}`";
    engine.run_module(main, "main")?;
    assert_eq!(result(&engine)?, "2 2 bump,count");
    Ok(())
}

#[test]
fn a_late_failure_reaches_every_importer_and_is_remembered() -> Result<()> {
    let engine = engine(|name| link_of_chain(name, "export let count; await 0; throw {}"));
    let main = "const outer = await import('10000').catch(e => e), inner = await import('5').catch(e => e);
        globalThis.result = `${outer === inner} ${outer}`";
    engine.run_module(main, "main")?;
    assert_eq!(result(&engine)?, "true [object Object]");
    Ok(())
}

#[test]
fn a_graph_that_does_not_link_leaves_its_sound_modules_usable() -> Result<()> {
    let engine = engine(|_| "globalThis.result = (globalThis.result ?? '') + 'ran'; export let present".into());
    assert!(matches!(engine.run_module("import { absent } from 'part'", "broken"), Err(Error::Syntax(_))));
    engine.run_module("import { present } from 'part'", "sound")?;
    assert_eq!(result(&engine)?, "ran");
    Ok(())
}

#[test]
fn modules_come_from_memory_from_the_host_and_from_files() -> Result<()> {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(folder.join("on-disk.js"), "export const name = import.meta.filename")?;
    let main = "import data from '../data.json' with { type: 'json' }; import { add } from 'host:math';
        export let total = 0; export const bump = () => total = add(total, data.step)";
    let loader = MemoryLoader::default().with("app/main.js", main).with("data.json", r#"{ "step": 2 }"#);
    let engine = surmise::builder().stress_gc(true).module_loader(loader.or(FileLoader::default())).build();
    let math = engine.object()?;
    math.set("add", engine.function("add", |a: u32, b: u32| a + b)?)?;
    engine.provide_module("host:math", &math)?;
    engine.import("app/main.js")?.call::<()>("bump", ())?;
    assert_eq!(engine.import("./app/../app/main.js")?.get::<u32>("total")?, 2);
    let name = FileLoader::name_of(&folder.join("on-disk.js"))?;
    assert_eq!(engine.import(&name)?.get::<String>("name")?, name);
    Ok(())
}

#[test]
fn failures_of_an_import_are_typed() {
    let loader = MemoryLoader::default().with("bad", "let = = 1").with("stuck", "await new Promise(() => {})");
    let engine = surmise::builder().module_loader(loader).build();
    assert!(matches!(engine.import("bad"), Err(Error::Syntax(error)) if error.file == "bad"));
    assert!(matches!(engine.import("stuck"), Err(Error::Unsettled { module }) if module == "stuck"));
    let Err(Error::Exception(error)) = engine.import("../bad") else { panic!("nothing is above the top") };
    assert_eq!(error.message, "Cannot import '../bad': there is no such module");
}

/// Every module exports its own name, and whether the loader could enter the engine.
struct Echo(Arc<OnceLock<Object>>);

impl ModuleLoader for Echo {
    fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
        assert_ne!(specifier, "panic", "expected");
        Ok(format!("{referrer}/{specifier}"))
    }

    fn load(&self, name: &str, _: ModuleKind) -> Result<String> {
        let is_busy = matches!(self.0.get().unwrap().keys(), Err(Error::Busy));
        Ok(format!("export default ['{name}', {is_busy}]"))
    }
}

#[test]
fn a_loader_may_panic_and_cannot_enter_the_engine() -> Result<()> {
    let global = Arc::new(OnceLock::new());
    let engine = surmise::builder().module_loader(Echo(global.clone())).build();
    global.set(engine.global()?).unwrap();
    engine.run_module(
        "import echo from 'part'; globalThis.result = echo + await import('panic').catch(e => e)",
        "main",
    )?;
    assert_eq!(result(&engine)?, "main/part,trueError: A host function panicked");
    Ok(())
}
