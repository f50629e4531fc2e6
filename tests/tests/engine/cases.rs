//! Every script in cases/ prints its .out file, in every mode.

use std::fs;
use std::path::Path;
use std::sync::mpsc;

use surmise::{Builder, Jit, Stream};

fn output(script: &Path, builder: Builder) -> String {
    let (sender, lines) = mpsc::channel();
    let console = move |stream, text: &str| {
        if stream != Stream::Errors {
            sender.send(format!("{text}\n")).unwrap();
        }
    };
    let engine = builder.console(console).web_globals().build();
    let ending = engine
        .eval(&fs::read_to_string(script).unwrap(), &script.file_name().unwrap().to_string_lossy())
        .and_then(|_| engine.finish_jobs())
        .and_then(|()| engine.check_rejections());
    lines.try_iter().chain(ending.err().map(|error| format!("uncaught: {error}\n"))).collect()
}

fn check_all(builder: impl Fn() -> Builder) {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("cases")).unwrap();
    let mut scripts: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    scripts.retain(|path| path.extension().is_some_and(|extension| extension == "js"));
    scripts.sort();
    assert!(!scripts.is_empty());

    let mut failures = Vec::new();
    for script in &scripts {
        // Names the script if it panics.
        println!("{}", script.display());
        let (actual, expected) = (output(script, builder()), fs::read_to_string(script.with_extension("out")).unwrap());
        if actual != expected {
            let same = actual.lines().zip(expected.lines()).take_while(|(left, right)| left == right).count();
            let [actual, expected] = [&actual, &expected].map(|text| text.lines().nth(same));
            failures.push(format!("{}, line {}: {actual:?} instead of {expected:?}", script.display(), same + 1));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn jit_off() {
    check_all(|| surmise::builder().jit(Jit::Off));
}

#[test]
fn jit_eager() {
    check_all(|| surmise::builder().jit(Jit::Eager));
}

#[test]
fn jit_on() {
    check_all(|| surmise::builder().jit(Jit::On));
}

#[test]
fn jit_eager_with_forced_exits() {
    check_all(|| surmise::builder().jit(Jit::Eager).stress_deopt(true));
}

#[test]
#[cfg_attr(debug_assertions, ignore = "needs a release build to be quick")]
fn jit_eager_with_constant_collection() {
    check_all(|| surmise::builder().jit(Jit::Eager).stress_gc(true));
}
