//! Linking and evaluating module graphs.

use surmise::{Engine, Error, ModuleKind, ModuleLoader, Result};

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
    engine.global()?.get("result")?.to_string()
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
