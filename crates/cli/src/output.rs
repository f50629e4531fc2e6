//! Standard output and standard error, in the order in which they were written.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use surmise::{Console, Event, Listener, Stream, Topic};

/// A line that follows a pause this long is written at once, so that progress shows through a pipe.
const PAUSE: Duration = Duration::from_millis(20);

struct Buffer {
    writer: BufWriter<Stdout>,
    is_terminal: bool,
    flushed: Option<Instant>,
}

#[derive(Clone)]
pub struct Output(Arc<Mutex<Buffer>>);

impl Output {
    pub fn new() -> Output {
        let (writer, is_terminal) = (BufWriter::with_capacity(1 << 16, io::stdout()), io::stdout().is_terminal());
        let output = Output(Arc::new(Mutex::new(Buffer { writer, is_terminal, flushed: None })));
        // A panic in the engine may abort, which would lose what the script had printed.
        let (report, buffer) = (std::panic::take_hook(), output.0.clone());
        std::panic::set_hook(Box::new(move |panic| {
            _ = buffer.try_lock().map(|mut buffer| buffer.writer.flush());
            report(panic);
        }));
        output
    }

    fn buffer(&self) -> MutexGuard<'_, Buffer> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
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
                exit_unless_written(writeln!(buffer.writer, "{text}"));
                if buffer.is_terminal || buffer.flushed.is_none_or(|then| then.elapsed() > PAUSE) {
                    exit_unless_written(buffer.writer.flush());
                    buffer.flushed = Some(Instant::now());
                }
            }
            Stream::Errors => {
                exit_unless_written(buffer.writer.flush());
                // There is nowhere left to report a failure of this.
                _ = io::stderr().write_all([text, "\n"].concat().as_bytes());
            }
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
