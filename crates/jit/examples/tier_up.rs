//! Gives a machine its second tier, and watches a function get optimized for integers and then meet strings.

use std::sync::mpsc::{Sender, channel};

use surmise_bytecode::Source;
use surmise_events::{DeoptReason, Event, Listener, Topic};
use surmise_jit::Mode;
use surmise_runtime::{Tuning, Vm};

const SCRIPT: &str = "
    function add(a, b) { return a + b }
    for (let i = 0; i < 100; i++) add(i, 1);
    add('type ', 'change')";

struct Forward(Sender<Event>);

impl Listener for Forward {
    fn wants(&self, topic: Topic) -> bool {
        matches!(topic, Topic::Optimization | Topic::Deoptimization)
    }

    fn event(&mut self, event: Event) {
        println!("{event}");
        _ = self.0.send(event);
    }
}

fn main() {
    // SAFETY: everything happens inside `enter`, and every value is in a local variable.
    let mut vm = unsafe { Vm::new(surmise_interpreter::hooks(surmise_builtins::definition)) };
    let (sender, events) = channel();
    vm.set_listener(Some(Box::new(Forward(sender))));
    surmise_jit::install(&mut vm, Mode::Eager, Tuning::default());

    let text = vm.enter(|vm| Some(vm.run_script(&Source::new("add.js", SCRIPT)).ok()?.as_string()?.to_lossy()));
    assert_eq!(text.as_deref(), Some("type change"));
    let has_left =
        events.try_iter().any(|event| matches!(event, Event::Deoptimized { reason: DeoptReason::NotInt32, .. }));
    assert_eq!(has_left, surmise_platform::HAS_JIT);
}
