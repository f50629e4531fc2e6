//! The command on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use nix::libc;
use nix::poll::{PollFd, PollFlags, poll};
use nix::pty::{Winsize, openpty};

use crate::Folder;

/// Only a failing test waits this long.
const PATIENCE_MS: u16 = 60_000;
/// The editor turns bracketed paste on once it has the terminal.
const EDITING: &str = "\x1b[?2004h";

struct Terminal {
    child: Child,
    master: File,
    unread: Vec<u8>,
}

impl Terminal {
    fn open(mut command: Command) -> Terminal {
        let pty = openpty(&Winsize { ws_row: 24, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
        command.stdin(pty.slave.try_clone().unwrap()).stdout(pty.slave.try_clone().unwrap()).stderr(pty.slave);
        // SAFETY: both calls are safe after a fork. They make the terminal the one that sends the child signals.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(0, libc::TIOCSCTTY as _, 0);
                Ok(())
            });
        }
        Terminal { child: command.spawn().unwrap(), master: pty.master.into(), unread: Vec::new() }
    }

    /// Skips what the command writes, up to the end of `text`.
    #[track_caller]
    fn expect(&mut self, text: &str) -> &mut Terminal {
        loop {
            if let Some(start) = self.unread.windows(text.len()).position(|window| window == text.as_bytes()) {
                self.unread.drain(..start + text.len());
                return self;
            }
            let mut chunk = [0; 4096];
            let is_ready = poll(&mut [PollFd::new(self.master.as_fd(), PollFlags::POLLIN)], PATIENCE_MS) == Ok(1);
            let count = if is_ready { self.master.read(&mut chunk).unwrap_or(0) } else { 0 };
            assert!(count > 0, "no {text:?} in {:?}", String::from_utf8_lossy(&self.unread));
            self.unread.extend(&chunk[..count]);
        }
    }

    fn press(&mut self, keys: &str) -> &mut Terminal {
        self.master.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn enter(&mut self, keys: &str) -> &mut Terminal {
        self.expect(EDITING).press(keys)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn command(folder: &Folder, arguments: &[&str]) -> Command {
    let mut command = folder.command(arguments);
    command.env("TERM", "xterm").env("NO_COLOR", "1").env("SURMISE_HISTORY", folder.0.path().join("history"));
    command
}

#[test]
fn entries_span_lines_and_are_remembered() {
    let folder = Folder::with(&[]);
    let mut first = Terminal::open(command(&folder, &[]));
    first.enter("let typed = 1\rtyped + 1000\r").expect("1001\r\n");
    first.enter("[1, 2].map(n => {\rreturn n * 21\r})\r").expect("[ 21, 42 ]\r\n").enter("\x04");
    assert!(first.child.wait().unwrap().success());

    let mut second = Terminal::open(command(&folder, &[]));
    second.enter("\x1b[A\r").expect("[ 21, 42 ]\r\n").enter(".exit\r");
    assert!(second.child.wait().unwrap().success());
}

#[test]
fn control_c_stops_only_the_script() {
    let folder = Folder::with(&[]);
    let mut terminal = Terminal::open(command(&folder, &[]));
    terminal.enter("let kept = 41\r");
    for endless in [
        "console.log(6 * 111); for (;;);\r",
        "console.log(6 * 111); await new Promise(f => setTimeout(f, 1e9))\r",
        "setInterval(() => { console.log(6 * 111); for (;;); }, 200)\r",
    ] {
        terminal.enter(endless).expect("666\r\n").press("\x03").expect("interrupted");
    }
    terminal.enter("discarded (\x03").expect("To leave").enter("kept + 1\r").expect("42\r\n");
}

#[test]
fn timers_run_and_fail_while_the_prompt_waits() {
    let folder = Folder::with(&[]);
    let mut terminal = Terminal::open(command(&folder, &[]));
    terminal.enter("setTimeout(() => Promise.reject(7 * 111), 50)\r").expect("Uncaught 777\r\n");
    terminal.press("await 8 * 111\r").expect("888\r\n");
}

#[test]
fn only_a_terminal_gets_colour() {
    let (folder, arguments) = (Folder::with(&[]), ["-e", "console.log('text', [1])"]);
    let mut coloured = command(&folder, &arguments);
    coloured.env_remove("NO_COLOR");
    Terminal::open(coloured).expect("text [ \x1b[33m1\x1b[39m ]\r\n");
    Terminal::open(command(&folder, &arguments)).expect("text [ 1 ]\r\n");
    assert_eq!(command(&folder, &arguments).env_remove("NO_COLOR").output().unwrap().stdout, b"text [ 1 ]\n");
}
