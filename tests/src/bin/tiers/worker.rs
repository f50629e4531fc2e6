//! A child process that checks scripts, so that a crash or a hang ends only one check.
//!
//! It reads scripts that each end with a zero byte, and answers each with a line: a number for its [`Activity`], or
//! else what went wrong.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{self, Child, ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, fmt, panic, thread};

use anyhow::{Context, Result, anyhow};
use surmise::{Event, Listener, Topic};
use surmise_generator::Program;
use surmise_tests::compare::{Mode, tiers_agree};
use surmise_tests::node::Node;

const ACTIVITIES: [&str; 7] =
    ["optimized code", "OSR", "inlining", "deopts", "invalidation", "private feedback", "recovery"];

/// How many programs have had each of the [`ACTIVITIES`].
#[derive(Default)]
pub struct Activity([u64; ACTIVITIES.len()]);

impl Activity {
    pub fn add(&mut self, bits: u8) {
        self.0.iter_mut().enumerate().for_each(|(index, count)| *count += u64::from(bits >> index & 1));
    }
}

impl fmt::Display for Activity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts: Vec<String> =
            ACTIVITIES.iter().zip(self.0).map(|(name, count)| format!("{name} {count}")).collect();
        f.write_str(&counts.join(", "))
    }
}

struct Recorder(Arc<AtomicU8>);

impl Listener for Recorder {
    fn wants(&self, topic: Topic) -> bool {
        matches!(topic, Topic::Optimization | Topic::Deoptimization)
    }

    fn event(&mut self, event: Event) {
        let happened: [bool; ACTIVITIES.len()] = [
            matches!(event, Event::Optimized { .. }),
            matches!(event, Event::Optimized { osr: true, .. }),
            matches!(event, Event::Inlined { .. }),
            matches!(event, Event::Deoptimized { .. }),
            matches!(event, Event::Invalidated { .. }),
            matches!(event, Event::PrivateFeedback { .. }),
            matches!(event, Event::Settled { .. }),
        ];
        self.0.fetch_or(happened.iter().rev().fold(0, |bits, &bit| bits << 1 | u8::from(bit)), Ordering::Relaxed);
    }
}

/// The child's side.
pub fn serve(uses_node: bool) -> Result<()> {
    let mut node = uses_node.then(Node::start).transpose().context("cannot use Node")?;
    println!("ready");
    panic::set_hook(Box::new(|panic| {
        println!("{}", panic.to_string().lines().take(3).collect::<Vec<_>>().join(" "));
        process::exit(1);
    }));
    for script in io::stdin().lock().split(0) {
        let script = String::from_utf8(script?)?;
        let activity = Arc::new(AtomicU8::new(0));
        let mode: Mode = script.parse().map_err(|error| anyhow!("{error}"))?;
        let builder = mode.builder().listener(Recorder(activity.clone()));
        let verdict = match &mut node {
            Some(node) => node.agrees(&script),
            None => tiers_agree(builder, &script),
        };
        println!("{}", verdict.map_or_else(|difference| difference, |()| activity.load(Ordering::Relaxed).to_string()));
    }
    Ok(())
}

#[derive(PartialEq, Eq)]
pub enum Failure {
    Hang,
    Other(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Failure::Hang => "it does not end",
            Failure::Other(text) => text,
        })
    }
}

struct Process {
    child: Child,
    scripts: ChildStdin,
    answers: Receiver<String>,
}

impl Process {
    fn start(uses_node: bool) -> Result<Process> {
        let mut command = Command::new(env::current_exe()?);
        command.arg("--worker").args(uses_node.then_some("--node")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let (scripts, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (sender, answers) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let process = Process { child, scripts, answers };
        process.answers.recv().context("the worker did not start")?;
        Ok(process)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The parent's side. It starts a new child after each failure.
pub struct Worker {
    uses_node: bool,
    timeout: Duration,
    process: Option<Process>,
}

impl Worker {
    pub fn new(uses_node: bool, timeout: Duration) -> Worker {
        Worker { uses_node, timeout, process: None }
    }

    /// Gives the bits for [`Activity::add`] if the script passes.
    pub fn check(&mut self, script: &str) -> Result<Result<u8, Failure>> {
        let mut process = self.process.take().map_or_else(|| Process::start(self.uses_node), Ok)?;
        // If the child has died, its missing answer says so.
        _ = process.scripts.write_all(format!("{script}\0").as_bytes());
        Ok(match process.answers.recv_timeout(self.timeout) {
            Ok(answer) => {
                let verdict = answer.parse().map_err(|_| Failure::Other(answer));
                self.process = verdict.is_ok().then_some(process);
                verdict
            }
            Err(RecvTimeoutError::Timeout) => Err(Failure::Hang),
            Err(RecvTimeoutError::Disconnected) => Err(Failure::Other(format!("crash, {}", process.child.wait()?))),
        })
    }

    /// Leaves in `failure` how the smallest program fails.
    pub fn shrink(&mut self, program: Program, script: impl Fn(&Program) -> String, failure: &mut Failure) -> Program {
        program.shrink(|smaller| match self.check(&script(smaller)) {
            Ok(Err(other @ Failure::Other(_))) => {
                *failure = other;
                true
            }
            Ok(Ok(_) | Err(Failure::Hang)) | Err(_) => false,
        })
    }
}
