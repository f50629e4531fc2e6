//! Standard input, as source text or as a script's data.

use std::io::{self, BufRead, Read, StdinLock, Take};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use surmise::{Console, Engine, Error, Stream, decode_source};

use crate::failure;
use crate::output::Output;

/// Reading stops here unless `--max-heap` is lower, as no string could hold much more.
const MOST_BYTES: usize = 1 << 30;

/// There is one standard input, so this is the process's own state.
static IS_BLOCKED: AtomicBool = AtomicBool::new(false);

type Reader = fn(&mut Take<StdinLock<'static>>, &mut Vec<u8>) -> io::Result<usize>;

/// `None` if there are more than `limit` bytes.
fn read(limit: usize, reader: Reader) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    IS_BLOCKED.store(true, Ordering::Relaxed);
    let count = reader(&mut io::stdin().lock().take(limit as u64 + 1), &mut bytes);
    IS_BLOCKED.store(false, Ordering::Relaxed);
    Ok((count? <= limit).then_some(bytes))
}

pub fn source() -> io::Result<String> {
    decode_source(&read(MOST_BYTES, Read::read_to_end)?.ok_or(io::ErrorKind::FileTooLarge)?)
}

/// The engine cannot stop a read that blocks, so a thread ends the process if the deadline finds one.
pub fn give_up_at(deadline: Instant, timeout: Duration, output: Output) {
    _ = std::thread::Builder::new().spawn(move || {
        std::thread::sleep(deadline.saturating_duration_since(Instant::now()));
        while !IS_BLOCKED.load(Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(10));
        }
        output.line(Stream::Errors, &failure::timed_out(timeout));
        std::process::exit(failure::LIMIT.into());
    });
}

/// Adds `readline()` and `readStdin()`.
pub fn install(engine: &Engine, max_heap: Option<usize>) -> surmise::Result<()> {
    let limit = max_heap.unwrap_or(MOST_BYTES).min(MOST_BYTES);
    let text = move |reader: Reader| {
        let unreadable = |error| Error::host(format!("Cannot read standard input: {error}"));
        let bytes = read(limit, reader).map_err(unreadable)?.ok_or(Error::OutOfMemory { limit, refused_at: None })?;
        decode_source(&bytes).map_err(unreadable)
    };
    engine.register("readStdin", move || text(Read::read_to_end))?;
    engine.register("readline", move || -> surmise::Result<Option<String>> {
        let line = text(|input, bytes| input.read_until(b'\n', bytes))?;
        Ok(line.lines().next().map(String::from))
    })
}
