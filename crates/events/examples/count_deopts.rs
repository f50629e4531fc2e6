//! A listener that finds the line where optimized code gives up most often. It needs no engine to be tested.

use std::collections::BTreeMap;

use surmise_events::{ContextId, DeoptReason, Event, Listener, Site, Topic};

#[derive(Default)]
struct DeoptsByLine(BTreeMap<u32, usize>);

impl Listener for DeoptsByLine {
    fn wants(&self, topic: Topic) -> bool {
        topic == Topic::Deoptimization
    }

    fn event(&mut self, event: Event) {
        println!("{event}");
        if let Event::Deoptimized { site, .. } = event {
            *self.0.entry(site.line).or_default() += 1;
        }
    }
}

fn at(line: u32) -> Site {
    let (function, file, context) = ("total".into(), "cart.js".into(), ContextId::default());
    Site { function, file, line, column: 1, offset: 0, context, is_builtin: false }
}

fn main() {
    let deopt = |line, reason| Event::Deoptimized { site: at(line), reason, frames: 1 };
    let events = [
        deopt(4, DeoptReason::WrongShape),
        Event::BackedOff { site: at(1), calls: 100 },
        deopt(9, DeoptReason::Overflow),
        deopt(4, DeoptReason::NotInt32),
    ];
    let mut listener = DeoptsByLine::default();
    for event in events {
        if listener.wants(event.topic()) {
            listener.event(event);
        }
    }
    assert_eq!(listener.0, [(4, 2), (9, 1)].into());
}
