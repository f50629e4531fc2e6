//! Standard output and standard error, in the order in which they were written.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use surmise::{Console, Event, Listener, Stream, Topic};

/// So few lines are written one by one, which costs less than starting the thread that flushes.
const DIRECT_LINES: usize = 32;
/// The longest that a line stays in the buffer, so that progress shows through a pipe.
const DELAY: Duration = Duration::from_millis(10);

struct Buffer {
    writer: BufWriter<Stdout>,
    lines: usize,
    flusher: Option<Thread>,
}

#[derive(Clone)]
pub struct Output {
    buffer: Arc<Mutex<Buffer>>,
    is_terminal: bool,
    /// For standard output and standard error.
    colors: [bool; 2],
}

fn wants_colors() -> bool {
    !anstyle_query::no_color()
        && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
        && anstyle_query::windows::enable_ansi_colors() != Some(false)
}

impl Output {
    pub fn new() -> Output {
        let terminals = [io::stdout().is_terminal(), io::stderr().is_terminal()];
        let buffer = Buffer { writer: BufWriter::with_capacity(1 << 16, io::stdout()), lines: 0, flusher: None };
        let colors = terminals.map(|is_terminal| is_terminal && wants_colors());
        let output = Output { buffer: Arc::new(Mutex::new(buffer)), is_terminal: terminals[0], colors };
        // A panic in the engine may abort, which would lose what the script had printed.
        let (report, buffer) = (std::panic::take_hook(), output.buffer.clone());
        std::panic::set_hook(Box::new(move |panic| {
            _ = buffer.try_lock().map(|mut buffer| buffer.writer.flush());
            report(panic);
        }));
        output
    }

    fn start_flusher(&self) -> Option<Thread> {
        let output = self.clone();
        let flusher = thread::Builder::new().name("surmise-output".into()).spawn(move || {
            loop {
                thread::park();
                thread::sleep(DELAY);
                output.flush();
            }
        });
        flusher.ok().map(|flusher| flusher.thread().clone())
    }

    fn buffer(&self) -> MutexGuard<'_, Buffer> {
        self.buffer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn flush(&self) {
        exit_unless_written(self.buffer().writer.flush());
    }
}

fn exit_unless_written(result: io::Result<()>) {
    match result {
        Ok(()) => {}
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
        Err(error) => {
            _ = writeln!(io::stderr(), "surmise: cannot write the output: {error}");
            std::process::exit(1);
        }
    }
}

impl Console for Output {
    fn line(&self, stream: Stream, text: &str) {
        let mut buffer = self.buffer();
        match stream {
            Stream::Output => {
                buffer.lines = buffer.lines.saturating_add(1);
                if buffer.lines == DIRECT_LINES && !self.is_terminal {
                    buffer.flusher = self.start_flusher();
                }
                let Buffer { writer, flusher, .. } = &mut *buffer;
                let was_empty = writer.buffer().is_empty();
                exit_unless_written(writer.write_all(text.as_bytes()).and_then(|()| writer.write_all(b"\n")));
                match flusher {
                    Some(flusher) if was_empty => flusher.unpark(),
                    Some(_) => {}
                    None => exit_unless_written(writer.flush()),
                }
            }
            Stream::Errors => {
                exit_unless_written(buffer.writer.flush());
                // There is nowhere left to report a failure of this, but the exit code.
                let written = io::stderr().write_all([text, "\n"].concat().as_bytes());
                if written.is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
                    std::process::exit(1);
                }
            }
        }
    }

    fn has_colors(&self, stream: Stream) -> bool {
        match stream {
            Stream::Output => self.colors[0],
            Stream::Errors => self.colors[1],
        }
    }
}

/// Prints the engine's events.
pub struct Tracer {
    pub topics: Vec<Topic>,
    pub output: Output,
}

impl Listener for Tracer {
    fn wants(&self, topic: Topic) -> bool {
        self.topics.contains(&topic)
    }

    fn event(&mut self, event: Event) {
        if event.topic() == Topic::Addresses {
            // The profiler looks nowhere else.
            let path = format!("/tmp/perf-{}.map", std::process::id());
            let written = std::fs::File::options()
                .create(true)
                .append(true)
                .open(&path)
                .and_then(|mut map| writeln!(map, "{event}"));
            return written
                .unwrap_or_else(|error| self.output.line(Stream::Errors, &format!("surmise: {path}: {error}")));
        }
        let stream = if event.topic() == Topic::Bytecode { Stream::Output } else { Stream::Errors };
        self.output.line(stream, &event.to_string());
    }
}
