//! Node as a second opinion, since tiers that share a slow path share its faults.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use surmise::Jit;
use surmise_generator::PORTABLE_CONSOLE;

use crate::compare::{output, same_output};

/// Runs each script of its input in a realm of its own. A zero byte ends a script, and its output.
const SERVER: &str = r#"
const vm = require("node:vm");
process.on("unhandledRejection", () => {});
(async () => {
  let pending = "";
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const scripts = (pending + chunk).split("\0");
    pending = scripts.pop();
    for (const script of scripts) {
      let printed = "";
      const realm = vm.createContext(vm.constants?.DONT_CONTEXTIFY);
      realm.console = { log(line) { printed += `${line}\n`; } };
      try { vm.runInContext(script, realm); } catch (error) { printed += `uncaught ${error}`; }
      await new Promise(setImmediate);
      process.stdout.write(`${printed}\0`);
    }
  }
})();
"#;

/// What the generated programs use that only a recent Node has.
const PROBE: &str = "{ using nothing = null; } console.log(typeof new ArrayBuffer(0).transfer);";

/// Node.js, as the engine to compare with.
pub struct Node {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Node {
    /// Starts the program that `NODE` names, or else `node`.
    pub fn start() -> io::Result<Node> {
        let mut child = Command::new(std::env::var_os("NODE").unwrap_or("node".into()))
            .args(["--max-opt=0", "-e", SERVER])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let mut node = Node { child, input, output: BufReader::new(output) };
        if node.output(PROBE)? != "function\n" {
            return Err(io::Error::other("it is older than version 24"));
        }
        Ok(node)
    }

    fn output(&mut self, script: &str) -> io::Result<String> {
        self.input.write_all(format!("{script}\0").as_bytes())?;
        let mut printed = Vec::new();
        self.output.read_until(0, &mut printed)?;
        printed.pop_if(|last| *last == 0).ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(String::from_utf8_lossy(&printed).into_owned())
    }

    /// Checks that the interpreter prints for a portable program what Node does.
    pub fn agrees(&mut self, script: &str) -> Result<(), String> {
        let script = format!("{PORTABLE_CONSOLE}{script}");
        let expected = self.output(&script).map_err(|error| format!("Node has failed: {error}"))?;
        same_output(&output(surmise::builder().jit(Jit::Off), &script), &expected)
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
