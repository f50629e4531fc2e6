//! `surmise explain`, and the other ways to look at the engine.

use std::fs;

use crate::{Folder, run};

const READER: &str = "const read = (o) => o.x, all = [{ x: 1 }, { y: 1, x: 1 }];
    for (let i = 0; i < 100; i++) read(all[i % scriptArgs[0]]);
    console.log('done');";

#[test]
fn the_program_runs_as_usual_and_the_report_follows() {
    let folder = Folder::with(&[("a.js", READER)]);
    let run = folder.run(&["explain", "a.js", "--html", "a.html", "--json", "a.json", "--", "2"]);
    assert_eq!((run.code, &*run.err), (Some(0), ""));
    assert!(run.out.starts_with("done\n\nsurmise explain: ") && run.out.contains("Nothing to fix"), "{run:?}");
    let read = |name| fs::read_to_string(folder.0.path().join(name)).unwrap();
    assert!(read("a.html").starts_with("<!doctype html>"));
    assert!(
        read("a.json").starts_with(r#"{"version":1,"unit":"ms","#)
            && read("a.json").contains(r#""state":"polymorphic""#)
    );
}

#[test]
fn a_program_that_fails_keeps_its_exit_code_and_has_a_report() {
    for (arguments, code, error) in
        [(&["-e", "null.x"][..], 1, "TypeError"), (&["--timeout=1s", "-e", "for (;;);"], 3, "Timed out")]
    {
        let run = run(&[&["explain"], arguments].concat());
        assert!(run.code == Some(code) && run.err.contains(error) && run.out.contains("surmise explain: "), "{run:?}");
    }
    let run = run(&["explain", "-e", "("]);
    assert!(run.code == Some(1) && run.err.contains("SyntaxError") && run.out.is_empty(), "{run:?}");
}

#[test]
fn two_runs_are_compared_however_their_files_were_saved() {
    let folder = Folder::with(&[("a.js", READER)]);
    for (name, shapes) in [("one.json", "1"), ("two.json", "2")] {
        folder.run(&["explain", "--steps", "--json", name, "a.js", "--", shapes]);
    }
    let clean = folder.run(&["explain", "--diff", "one.json", "two.json"]);
    assert!(clean.out.contains("a.js:1:23  .x  monomorphic → polymorphic"), "{clean:?}");

    let marked = |name| format!("\u{feff}{}", fs::read_to_string(folder.0.path().join(name)).unwrap());
    folder.write("one.json", marked("one.json").as_bytes());
    folder.write("two.json", &marked("two.json").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.run(&["explain", "--diff", "one.json", "two.json"]).prints(&clean.out);
}

#[test]
fn wrong_usage_is_refused_before_anything_runs_or_is_lost() {
    let script = "console.log('ran')";
    let folder = Folder::with(&[("a.js", script), ("tool", script), ("new.json", r#"{"version": 2}"#)]);
    for (arguments, complaint) in [
        (&["--json", "a.js"][..], "required"),
        (&["--json", "a.js", "tool"], "it is a script"),
        (&["--html", "tool", "./tool"], "it is a script"),
        (&["--json", "nowhere/a.json", "a.js"], "its folder does not exist"),
        (&["--json", "out", "--html", "out", "a.js"], "two reports"),
        (&["--json", "new.json", "missing.js"], "cannot read missing.js"),
        (&["--diff", "new.json"], "2 values required"),
        (&["--diff", "new.json", "new.json"], "new.json: the report has version 2"),
        (&["--diff", "a.js", "new.json"], "a.js: not a report"),
    ] {
        let run = folder.run(&[&["explain"], arguments].concat());
        assert!(run.code == Some(2) && run.err.contains(complaint) && run.out.is_empty(), "{arguments:?}: {run:?}");
    }
    folder.run(&["a.js", "tool"]).prints("ran\nran\n");
}

#[test]
fn the_inspect_module_needs_its_flag() {
    let script = "import { sameShape } from 'surmise:inspect'; console.log(sameShape({}, {}))";
    run(&["--inspect-module", "-e", script]).prints("true\n");
    run(&["-e", script]).fails(1, "surmise:inspect");
}

#[cfg(feature = "jit")]
#[test]
fn inlining_is_traced_with_its_reasons() {
    let script =
        "const f = () => 1; function* g() {} function h() { g(); return f(); } for (let i = 0; i < 9; i++) h();";
    let trace = run(&["--jit=eager", "--trace-inlining", "-e", script]).err;
    assert!(trace.contains("inlined f") && trace.contains("did not inline g, it is a generator"), "{trace}");
    assert!(!trace.contains("optimized"), "{trace}");
}
