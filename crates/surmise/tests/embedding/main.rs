//! The host's view of an engine.

mod buffers;
mod classes;
mod conversions;
mod functions;
mod futures;
mod handles;
mod modules;
mod serde;
mod threads;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use surmise::{Engine, Error, Result};

/// Collects all the time, and poisons what it frees.
fn engine() -> Engine {
    surmise::builder().stress_gc(true).build()
}

#[track_caller]
fn text(engine: &Engine, source: &str) -> String {
    engine.eval(source, "test.js").unwrap().to_string().unwrap()
}

/// What the statements throw, as a string.
#[track_caller]
fn thrown(engine: &Engine, source: &str) -> String {
    text(engine, &format!("try {{ {source}; 'nothing' }} catch (error) {{ String(error) }}"))
}

/// The text of a conversion's error.
#[track_caller]
fn complaint<T: std::fmt::Debug>(result: Result<T>) -> String {
    match result {
        Err(Error::Conversion(error)) => error.to_string(),
        other => panic!("not a conversion error: {other:?}"),
    }
}

/// Enough garbage for many collections under stress.
const CHURN: &str = "for (let i = 0; i < 1000; i++) [{}];";

/// Counts how often its clones are dropped.
#[derive(Clone, Default, surmise::Trace)]
struct Drops(Arc<AtomicUsize>);

impl Drops {
    fn count(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

impl Drop for Drops {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
fn without_the_jit_feature_there_is_no_cranelift() {
    let tree = |features| {
        let arguments = ["tree", "--offline", "-p", "surmise", "-e", "no-dev", "--no-default-features", "-F", features];
        let output = std::process::Command::new(env!("CARGO")).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(tree("jit").contains("cranelift"));
    assert!(!tree("macros,temporal,node-modules").contains("cranelift"));
}
