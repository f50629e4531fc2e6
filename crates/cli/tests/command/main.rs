//! The command, as a shell sees it.

mod explain;
mod input;
#[cfg(unix)]
mod terminal;
mod timers;

use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use tempfile::TempDir;

struct Folder(TempDir);

#[derive(Debug)]
struct Run {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text.as_bytes()));
        folder
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        // An emulator, when the tests are built for another processor.
        let mut words = std::env::var_os("SURMISE_RUNNER").into_iter().chain([env!("CARGO_BIN_EXE_surmise").into()]);
        let mut command = Command::new(words.next().unwrap());
        command.current_dir(&self.0).args(words).args(arguments);
        command
    }

    fn run(&self, arguments: &[&str]) -> Run {
        self.feed(arguments, b"")
    }

    fn feed(&self, arguments: &[&str], input: &[u8]) -> Run {
        let mut command = self.command(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // It may have left without reading everything.
        _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

fn run(arguments: &[&str]) -> Run {
    Folder::with(&[]).run(arguments)
}

impl Run {
    #[track_caller]
    fn prints(&self, out: &str) {
        assert_eq!((self.code, &*self.out, &*self.err), (Some(0), out, ""));
    }

    #[track_caller]
    fn fails(&self, code: i32, part: &str) {
        assert!(self.code == Some(code) && self.err.contains(part), "{self:?}");
    }
}

#[test]
fn inputs_run_in_order_in_one_global() {
    let folder = Folder::with(&[("a.js", "let n = 1"), ("b.js", "n *= 10"), ("m.js", "console.log(n, this)")]);
    folder.run(&["--module", "m.js", "a.js", "-e", "n += 2", "b.js"]).prints("30 undefined\n");
}

#[test]
fn an_uncaught_error_shows_its_stack() {
    let run = Folder::with(&[("a.js", "function f() {\n  throw new RangeError('far')\n}\nf()")]).run(&["a.js"]);
    assert_eq!((run.code, &*run.err), (Some(1), "RangeError: far\n    at f (a.js:2:9)\n    at a.js:4:1\n"));
}

#[test]
fn any_value_can_be_uncaught() {
    run(&["-e", "throw new Error('outer', { cause: 7 })"]).fails(1, "{\n  [cause]: 7\n}\n");
    run(&["-e", "throw { code: 7 }"]).fails(1, "{ code: 7 }\n");
    run(&["-e", "throw { toString: () => 'Custom: text' }"]).fails(1, "Custom: text\n");
    run(&["-e", "throw Symbol('s')"]).fails(1, "Symbol(s)\n");
    run(&["-e", "throw new Proxy({}, { get() { throw 1 } })"]).fails(1, "#<Object>\n");
    run(&["-e", "function f() { f() } f()"]).fails(1, "RangeError: Maximum call stack size exceeded\n    at f");
}

#[test]
fn only_an_early_error_starts_with_its_place() {
    let folder = Folder::with(&[("a.js", "console.log(1)\nlet x = ;"), ("b.js", "eval('let x = ;')")]);
    let early = folder.run(&["a.js"]);
    assert!(early.err.starts_with("a.js:2:9\nlet x = ;\n        ^\nSyntaxError: "), "{early:?}");
    assert_eq!((early.code, &*early.out), (Some(1), ""));
    assert!(folder.run(&["b.js"]).err.starts_with("SyntaxError: "));
}

#[test]
fn a_syntax_error_is_reported_for_the_reading_that_was_meant() {
    let folder = Folder::with(&[("module.js", "export {}\n1 +* 2"), ("script.js", "with ({}) {}\n1 +* 2")]);
    folder.run(&["module.js"]).fails(1, "module.js:2:4\n");
    folder.run(&["script.js"]).fails(1, "script.js:2:4\n");
}

#[test]
fn wrong_usage_and_unreadable_files_exit_with_2() {
    run(&["--unknown"]).fails(2, "Usage:");
    run(&["--jit=maybe", "-e", "1"]).fails(2, "on, off, eager");
    run(&["--max-polymorphism", "0", "-e", "1"]).fails(2, "--max-polymorphism");
    run(&["missing.js"]).fails(2, "cannot read missing.js");
}

#[test]
fn modules_import_files_and_json() {
    let folder = Folder::with(&[
        ("main.js", "import { twice } from './lib/a b.mjs'; console.log(await twice, import.meta.url.slice(-8))"),
        ("lib/a b.mjs", "import data from '../data.json' with { type: 'json' }; export const twice = data.n * 2"),
        ("data.json", r#"{ "n": 21 }"#),
        ("dynamic.js", "import('./lib/a b.mjs').then(module => console.log(module.twice))"),
        ("self.mjs", "import * as self from './self.mjs'; import(import.meta.url).then(m => console.log(m === self))"),
    ]);
    folder.run(&["main.js", "dynamic.js", "self.mjs"]).prints("42 /main.js\n42\ntrue\n");
    folder.run(&["-e", "import './gone.js'"]).fails(1, "Cannot import './gone.js'");
    folder.run(&["-e", "import './data.json'"]).fails(1, "type: \"json\"");
    folder.run(&["-e", "await new Promise(() => {})"]).fails(1, "never ended");
}

#[cfg(feature = "node-modules")]
#[test]
fn bare_imports_are_found_in_node_modules() {
    let folder = Folder::with(&[
        ("src/main.mjs", "import name from 'package'; console.log(name)"),
        ("node_modules/package/package.json", r#"{ "exports": { "require": "./no.js", "import": "./yes.js" } }"#),
        ("node_modules/package/yes.js", "export { default } from './inner'"),
        ("node_modules/package/inner/index.js", "export default 'found'"),
    ]);
    folder.run(&["src/main.mjs"]).prints("found\n");
    folder.run(&["-e", "import name from 'package'; console.log(name)"]).prints("found\n");
    folder.run(&["-e", "import 'other'"]).fails(1, "Cannot import 'other'");
}

#[test]
fn jobs_run_before_exit_and_an_unhandled_rejection_is_uncaught() {
    run(&["-e", "Promise.resolve(2).then(console.log); console.log(1)"]).prints("1\n2\n");
    run(&["-e", "const p = Promise.reject(1); Promise.resolve().then(() => p.catch(console.log))"]).prints("1\n");
    run(&["-e", "Promise.reject(new Error('lost'))"]).fails(1, "Error: lost");
    run(&["--test262-host", "-e", "Promise.reject(new Error('lost'))"]).prints("");
}

#[test]
fn both_streams_keep_their_order() {
    let folder = Folder::with(&[]);
    let path = folder.0.path().join("log");
    let file = File::create(&path).unwrap();
    let mut command =
        folder.command(&["-e", "console.log(1); console.log(2); console.error(3); console.log(4); throw 5"]);
    command.stdout(file.try_clone().unwrap()).stderr(file).status().unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "1\n2\n3\n4\n5\n");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = Folder::with(&[]);
    let mut command = folder.command(&["-e", "for (;;) console.log('y')"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]));

    let mut child = folder.command(&["-e", "for (;;) console.error('y')"]).stderr(Stdio::piped()).spawn().unwrap();
    child.stderr.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn bytecode_goes_to_stdout_and_traces_to_stderr() {
    let code = "function getX(p) { return p.x } for (let i = 0; i < 50; i++) getX({ x: 1 }), getX({ y: 1, x: 2 })";
    let listing = run(&["--print-bytecode", "-e", code]);
    assert!(listing.out.contains("getX") && listing.err.is_empty(), "{listing:?}");
    let traced = run(&["--jit=off", "--trace-ic", "-e", code]);
    assert!(traced.out.is_empty() && traced.err.contains("x monomorphic -> polymorphic"), "{traced:?}");
    let limited = run(&["--jit=off", "--trace-ic", "--max-polymorphism=1", "-e", code]);
    assert!(limited.err.contains("x monomorphic -> megamorphic"), "{limited:?}");
}

#[test]
#[cfg(feature = "jit")]
fn the_traces_show_a_function_optimized_for_integers_meeting_strings() {
    let script = "function add(a, b) {\n  return a + b;\n}\n\
                  for (let i = 0; i < 100000; i++) add(i, 1);\n\
                  console.log(add('type ', 'change'));";
    // A background compilation might finish after the strings have come.
    let run = Folder::with(&[("add.js", script)]).run(&["--jit=eager", "--trace-opt", "--trace-deopt", "add.js"]);
    assert_eq!((run.code, &*run.out), (Some(0), "type change\n"));
    let line = |start, part| run.err.lines().position(|line| line.starts_with(start) && line.contains(part));
    let optimized = line("[opt] add at add.js:1:", "): optimized");
    let deoptimized = line("[deopt] add at add.js:2:", "): not an int32");
    assert!(optimized.is_some() && optimized < deoptimized, "{}", run.err);
}

#[test]
fn the_test262_host_is_there_only_when_asked_for() {
    run(&["-e", "console.log(typeof print, typeof $262)"]).prints("undefined undefined\n");
    let realm = "const other = $262.createRealm(); print(other.evalScript('Array') === Array, other.global === this)";
    run(&["--test262-host", "-e", realm]).prints("false false\n");
    let wait = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 0)";
    run(&["--test262-host", "--test262-cannot-block", "-e", wait]).fails(1, "TypeError");
}

#[test]
fn an_agent_shares_memory() {
    let code = "
        $262.agent.start(`$262.agent.receiveBroadcast((buffer, n) => {
            Atomics.store(new Int32Array(buffer), 0, n);
            Atomics.notify(new Int32Array(buffer), 0);
        })`);
        const cells = new Int32Array(new SharedArrayBuffer(4));
        $262.agent.broadcast(cells.buffer, 7);
        Atomics.wait(cells, 0, 0);
        print(Atomics.load(cells, 0))";
    run(&["--test262-host", "--stress=deopt,gc", "-e", code]).prints("7\n");
}

#[test]
fn limits_exit_with_3_and_are_named() {
    let timed_out = run(&["--timeout=50ms", "-e", "for (;;) try { for (;;); } finally { console.log('escaped') }"]);
    assert_eq!((timed_out.code, &*timed_out.out, &*timed_out.err), (Some(3), "", "Timed out: the timeout is 50ms\n"));
    let full = run(&["--max-heap=8MB", "-e", "for (const keep = []; ; ) keep.push({})"]);
    assert_eq!((full.code, &*full.err), (Some(3), "Out of memory: the heap limit is 8 MB\n"));
    run(&["--timeout=1h", "--max-heap=1.5gb", "-e", "console.log(1)"]).prints("1\n");
    for wrong in ["--timeout=1", "--timeout=-1s", "--timeout=infs", "--max-heap=MB", "--max-heap=0MB"] {
        assert_eq!(run(&[wrong, "-e", "1"]).code, Some(2), "{wrong}");
    }
}

#[test]
fn assertions_traces_and_warnings_go_to_stderr() {
    let code = "console.assert(1, 'no'); console.assert(0, 'n=%d', 1); (function f() { console.trace('here') })()
        console.time(); console.timeEnd(); console.timeEnd()";
    let run = run(&["-e", code]);
    let expected = "Assertion failed: n=1\nTrace: here\n    at f (<command line>:1:";
    assert!(run.err.starts_with(expected) && run.err.ends_with("Warning: No such label 'default'\n"), "{run:?}");
    assert!(run.out.starts_with("default: ") && run.out.ends_with("s\n"), "{run:?}");
}
