//! Arguments, standard input, and source text as editors save it.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::{Folder, run};

/// The text with each encoding, line ending and first line that must make no difference.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let texts = [text.into(), text.replace('\n', "\r\n"), format!("#!/usr/bin/env surmise\r\n{text}")];
    let encode = |text: String| {
        let marked = format!("\u{feff}{text}");
        let wide = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
        [wide(u16::to_le_bytes), wide(u16::to_be_bytes), marked.clone().into(), text.into()]
    };
    texts.into_iter().flat_map(encode).collect()
}

#[test]
fn source_runs_the_same_however_it_was_saved() {
    let folder = Folder::with(&[]);
    for bytes in savings("console.log(escape(`é\n😀`))\n") {
        folder.write("script.js", &bytes);
        folder.write("module.mjs", &bytes);
        folder
            .feed(&["script.js", "-", "-e", "import './module.mjs'"], &bytes)
            .prints(&"%E9%0A%uD83D%uDE00\n".repeat(3));
    }
    folder.write("data.json", &savings("[\"é\"]\n")[4]);
    folder.run(&["-e", "import data from './data.json' with { type: 'json' }; console.log(data)"]).prints("[ 'é' ]\n");
}

#[test]
fn undecodable_bytes_are_named() {
    let (folder, latin1) = (Folder::with(&[]), b"1\n'\xe9'");
    folder.write("bad.js", latin1);
    folder.run(&["bad.js"]).fails(2, "bad.js: it is not valid UTF-8 text (line 2)");
    folder.run(&["-e", "import './bad.js'"]).fails(1, "bad.js: it is not valid UTF-8 text (line 2)");
    folder.feed(&[], latin1).fails(2, "<stdin>: it is not valid UTF-8 text");
    folder.feed(&["-e", "readStdin()"], latin1).fails(1, "not valid UTF-8 text");
}

#[test]
fn arguments_follow_two_dashes() {
    let folder = Folder::with(&[("a.js", "console.log(scriptArgs)")]);
    folder.run(&["a.js"]).prints("[]\n");
    folder.run(&["a.js", "--", "x", "--timeout", "--"]).prints("[ 'x', '--timeout', '--' ]\n");
    folder.run(&["--", "a.js", "-e", "é"]).prints("[ '-e', 'é' ]\n");
    let mistaken = folder.run(&["a.js", "x"]);
    mistaken.fails(2, "Arguments for the script go after `--`");
    assert_eq!(mistaken.out, "");
}

#[test]
fn standard_input_is_the_script_or_its_data() {
    let folder = Folder::with(&[]);
    folder.feed(&[], b"console.log(await 1)").prints("1\n");
    folder
        .feed(&["-e", "console.log([readline(), readline(), readStdin(), readline()])"], b"a\r\n\nb\nc")
        .prints("[ 'a', '', 'b\\nc', null ]\n");
    folder.feed(&["--max-heap=1MB", "-e", "readline()"], &vec![b'x'; 2 << 20]).fails(3, "Out of memory");
    run(&[]).prints("");
}

#[test]
fn a_blocked_read_does_not_outlast_the_timeout() {
    let folder = Folder::with(&[]);
    let mut command = folder.command(&["--timeout=200ms", "-e", "readline()"]);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let _open = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[test]
fn buffered_lines_reach_a_pipe_while_the_script_goes_on() {
    let folder = Folder::with(&[]);
    let mut command =
        folder.command(&["--timeout=60s", "-e", "for (let i = 0; i < 100; i++) console.log(i); readline()"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().nth(99).unwrap().unwrap(), "99");
    assert!(child.wait().unwrap().success());
}

#[test]
fn entries_keep_their_variables_across_await_and_import() {
    let folder = Folder::with(&[("m.js", "export default 5")]);
    let entries = [
        ("{ a: 1,\nb: `x\ny` }", "{ a: 1, b: 'x\\ny' }"),
        ("_.a /* one\ntwo */", "1"),
        ("let n = await 1, next = () => ++n; n + 1, 7;", "7"),
        ("[next(), n, n = 10, next()]", "[ 2, 2, 10, 11 ]"),
        ("import five from './m.js' // comment", "undefined"),
        ("(await (five))", "5"),
        ("var old = 1; with ({ x: 2 }) x", "2"),
        ("var old = await new Promise(done => setTimeout(done, 1, 3))", "undefined"),
        ("{ old: await old }", "{ old: 3 }"),
        ("var _ = 'mine'; 1", "1"),
        ("_", "'mine'"),
    ];
    let lines = |side: usize| entries.map(|entry| format!("{}\n", [entry.0, entry.1][side])).concat();
    folder.feed(&["-i"], lines(0).as_bytes()).prints(&lines(1));

    let failing =
        folder.feed(&["-i", "-e", "let k = 1"], b"1 +* 2\nawait 1 +* 2\nlet k = await 2\nawait Promise.reject(8)\nk\n");
    assert_eq!((failing.code, &*failing.out), (Some(0), "1\n"));
    for part in ["<entry 1>:1:4", "<entry 2>:1:10", "'k' has already been declared", "Uncaught 8"] {
        assert!(failing.err.contains(part), "{failing:?}");
    }
}
