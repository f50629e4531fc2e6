//! The whole engine, through its public API and its events.

mod caches;
mod cases;
mod cliffs;
mod generated;
mod graphs;
mod limits;
mod memory;
mod syntax;
mod tiering;

use std::sync::mpsc::{self, Receiver, Sender};

use surmise::{Builder, Engine, Event, Jit, Listener, Topic};

const MODES: [Jit; 3] = [Jit::Off, Jit::Eager, Jit::On];

struct Recorder(Sender<Event>);

impl Listener for Recorder {
    fn wants(&self, topic: Topic) -> bool {
        topic != Topic::Bytecode
    }

    fn event(&mut self, event: Event) {
        self.0.send(event).expect("the receiver outlives the engine");
    }
}

/// An engine and what it reports.
struct Observed {
    engine: Engine,
    events: Receiver<Event>,
}

impl Observed {
    fn new(builder: Builder) -> Observed {
        let (sender, events) = mpsc::channel();
        Observed { engine: builder.listener(Recorder(sender)).build(), events }
    }

    fn with_jit(jit: Jit) -> Observed {
        Observed::new(surmise::builder().jit(jit))
    }

    /// The completion value as a string.
    #[track_caller]
    fn eval(&self, source: &str) -> String {
        self.engine.eval(source, "test.js").unwrap().to_string().unwrap()
    }

    /// The events since the last call.
    fn take_events(&self) -> Vec<Event> {
        self.events.try_iter().collect()
    }
}
