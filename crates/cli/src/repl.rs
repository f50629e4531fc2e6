//! The prompt. The line editor has a thread of its own, so that timers go on while it waits.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Config, Editor};
use surmise::{Console, Engine, Error, InterruptHandle, Stream};

use crate::failure::{self, Failure};
use crate::options::Options;
use crate::output::Output;

const HISTORY_ENTRIES: usize = 1000;
const GREETING: &str = concat!("Surmise ", env!("CARGO_PKG_VERSION"), ". Type .help for help.");
const HELP: &str = "\
Enter runs what you have typed, or starts another line if that is unfinished. `await` and `import` work here.
_        the last value
Up       earlier entries; Ctrl-R searches them
Ctrl-C   stops the running script, or clears the line
Ctrl-D   leaves, as does .exit";

/// Stops the script, if one is running.
#[derive(Clone)]
struct Brake {
    handle: InterruptHandle,
    is_running: Arc<AtomicBool>,
}

impl Brake {
    fn pull(&self) -> bool {
        let is_running = self.is_running.load(Ordering::SeqCst);
        if is_running {
            self.handle.interrupt();
        }
        is_running
    }

    fn around<T>(&self, script: impl FnOnce() -> T) -> T {
        self.handle.withdraw();
        self.is_running.store(true, Ordering::SeqCst);
        let result = script();
        self.is_running.store(false, Ordering::SeqCst);
        result
    }
}

/// Tells the editor when an entry needs another line.
struct Syntax;

impl Validator for Syntax {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let is_incomplete = surmise::is_incomplete(context.input());
        Ok(if is_incomplete { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}

impl rustyline::completion::Completer for Syntax {
    type Candidate = String;
}

impl rustyline::hint::Hinter for Syntax {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Syntax {}

impl rustyline::Helper for Syntax {}

fn history_file() -> Option<PathBuf> {
    let chosen = std::env::var_os("SURMISE_HISTORY").map(PathBuf::from);
    let path = chosen.or_else(|| Some(std::env::home_dir()?.join(".surmise_history")))?;
    (io::stdin().is_terminal() && !path.as_os_str().is_empty()).then_some(path)
}

/// Answers each request with an entry. The terminal is in its usual mode in between, so Ctrl-C is a signal then.
fn edit(requests: &Receiver<()>, entries: &Sender<String>, brake: &Brake, output: &Output) -> rustyline::Result<()> {
    let config = Config::builder().max_history_size(HISTORY_ENTRIES)?.auto_add_history(true).build();
    let mut editor = Editor::<Syntax, FileHistory>::with_config(config)?;
    editor.set_helper(Some(Syntax));
    let mut history = history_file();
    let mut keep = |use_file: &mut dyn FnMut(&PathBuf) -> rustyline::Result<()>| {
        if let Some((path, Err(error))) = history.as_ref().map(|path| (path, use_file(path))) {
            output.line(Stream::Errors, &format!("surmise: no history is kept in {}: {error}", path.display()));
            history = None;
        }
    };
    keep(&mut |path| if path.exists() { editor.load_history(path) } else { Ok(()) });
    for () in requests {
        let entry = match editor.readline("> ") {
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Interrupted) => {
                if !brake.pull() {
                    output.line(Stream::Errors, "(To leave, press Ctrl-D or type .exit)");
                }
                String::new()
            }
            entry => entry?,
        };
        keep(&mut |path| editor.append_history(path));
        _ = entries.send(entry);
    }
    Ok(())
}

struct Session<'a> {
    engine: &'a Engine,
    options: &'a Options,
    output: &'a Output,
    brake: Brake,
}

pub fn run(engine: &Engine, options: &Options, output: &Output) -> Result<(), Failure> {
    let unusable = |error: &dyn std::error::Error| Failure::Usage(format!("cannot use the terminal: {error}"));
    let brake = Brake { handle: engine.interrupt_handle()?, is_running: Arc::default() };
    let session = Session { engine, options, output, brake: brake.clone() };
    let signalled = brake.clone();
    ctrlc::set_handler(move || _ = signalled.pull()).map_err(|error| unusable(&error))?;
    if io::stdin().is_terminal() {
        output.line(Stream::Output, GREETING);
    }
    let ((request, requests), (answer, entries), editor_output) = (mpsc::channel(), mpsc::channel(), output.clone());
    let editor = std::thread::Builder::new().spawn(move || edit(&requests, &answer, &brake, &editor_output));
    let editor = editor.map_err(|error| unusable(&error))?;
    for number in 1u64.. {
        session.run_jobs();
        _ = request.send(());
        match session.next_entry(&entries).as_deref().map(str::trim) {
            None | Some(".exit") => break,
            Some("") => {}
            Some(".help") => output.line(Stream::Output, HELP),
            Some(entry) => session.evaluate(entry, &format!("<entry {number}>")),
        }
    }
    drop(request);
    editor.join().unwrap_or(Ok(())).map_err(|error| unusable(&error))
}

impl Session<'_> {
    /// Runs timers as they fall due until the editor answers.
    fn next_entry(&self, entries: &Receiver<String>) -> Option<String> {
        loop {
            let due = self.engine.next_job_time().ok().flatten();
            match entries.recv_timeout(due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()))) {
                Ok(entry) => return Some(entry),
                Err(RecvTimeoutError::Timeout) => self.run_jobs(),
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
    }

    fn evaluate(&self, entry: &str, name: &str) {
        self.attempt(|| {
            let value = self.engine.eval_entry(entry, name)?;
            let text = self.engine.inspect(&value, self.output.has_colors(Stream::Output))?;
            self.output.line(Stream::Output, &text);
            self.engine.set_last_value(&value)
        });
    }

    fn run_jobs(&self) {
        while !self.attempt(|| self.engine.run_jobs().and_then(|()| self.engine.check_rejections())) {}
        self.output.flush();
    }

    /// Reports a failure, and returns whether another attempt would be in vain.
    fn attempt(&self, script: impl FnOnce() -> surmise::Result<()>) -> bool {
        self.brake.around(|| {
            let Err(error) = script() else { return true };
            let is_exception = matches!(error, Error::Exception(_));
            let text = failure::describe(&error, self.engine, self.options, self.output);
            self.output.line(Stream::Errors, &format!("{}{text}", if is_exception { "Uncaught " } else { "" }));
            !is_exception
        })
    }
}
