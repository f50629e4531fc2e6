//! Measuring a running program, for tools that explain its speed.
//!
//! Polls are too far apart to say where time goes: an inlined function has none. So while an engine is observed, both
//! tiers write their place into one word, the [`Marker`], and a thread reads that word at a steady rate. The
//! interpreter is then a second copy of its loop, which also reports an instruction now and then, with its operands.
//! Optimized code counts its straight runs, and reports the operands of sites that have met several kinds of thing.
//!
//! Nothing here changes feedback, allocates in the heap or keeps a cell alive, so the engine decides as it would alone.

mod contexts;
mod control;
mod deopts;
mod export;
mod marks;
mod reading;
mod shapes;
mod tally;
mod ticker;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use surmise_events::{Clock, Event, Overhead, Topic};

use self::contexts::Contexts;
pub use self::deopts::{Fact, Facts};
pub use self::marks::{Mark, MarkId, Run};
use crate::*;

/// Later events are not kept.
const MAX_EVENTS: usize = 200_000;

/// Work of the engine that belongs to no function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Reading source text, or compiling it to bytecode.
    Parsing,
    /// Collecting garbage.
    Collecting,
    /// Optimizing, on the engine's own thread.
    Optimizing,
}

impl Activity {
    const ALL: [Activity; 3] = [Activity::Parsing, Activity::Collecting, Activity::Optimizing];
}

/// What the marker's word says.
enum Place {
    /// A function has returned, and whatever called it does not keep the marker.
    Unknown,
    Engine(Activity),
    /// A context's number, and the low half of an instruction's address.
    Interpreted(u32, u32),
    Optimized(MarkId),
}

impl Place {
    /// Instructions lie at even addresses, so odd words are free for the rest.
    fn decode(word: u64) -> Place {
        let (high, low) = ((word >> 32) as u32, word as u32);
        match (low & 1, Activity::ALL.get(low as usize >> 1)) {
            (0, _) if high == 0 => Place::Unknown,
            (0, _) => Place::Interpreted(high, low),
            (_, Some(&activity)) => Place::Engine(activity),
            (_, None) => Place::Optimized(MarkId((low >> 1) - Activity::ALL.len() as u32)),
        }
    }

    #[inline(always)]
    fn encode(self) -> u64 {
        match self {
            Place::Unknown => 0,
            Place::Engine(activity) => (activity as u64) << 1 | 1,
            Place::Interpreted(context, instruction) => u64::from(context) << 32 | u64::from(instruction),
            Place::Optimized(mark) => (u64::from(mark.0) + Activity::ALL.len() as u64) << 1 | 1,
        }
    }
}

/// Puts the marker back when it is dropped.
pub struct Doing(Option<(Arc<Marker>, u64)>);

impl Drop for Doing {
    #[inline]
    fn drop(&mut self) {
        self.0.as_ref().inspect(|(marker, earlier)| marker.set(*earlier));
    }
}

pub(crate) struct Observer {
    clock: Clock,
    started: Instant,
    marker: Arc<Marker>,
    ticker: Option<ticker::Ticker>,
    /// In ticks.
    overhead: Overhead,
    contexts: Contexts,
    marks: marks::Marks,
    shapes: shapes::Shapes,
    pace: tally::Pace,
    deopts: deopts::Deopts,
    events: Vec<(u64, Event)>,
}

impl Observer {
    fn now(&self) -> u64 {
        match self.clock {
            Clock::Time => self.started.elapsed().as_nanos() as u64,
            Clock::Steps => self.pace.steps,
        }
    }
}

/// Lets the observer take part in collections.
#[derive(Default)]
struct Sweeper(Option<Rc<RefCell<Observer>>>);

impl Trace for Sweeper {
    fn trace(&self, _: &mut Visitor) {}

    fn sweep(&mut self, visitor: &mut Visitor) {
        if let Some(mut observer) = self.0.as_ref().map(|observer| observer.borrow_mut()) {
            observer.contexts.sweep(visitor);
            observer.shapes.sweep(visitor);
        }
    }
}

impl Vm {
    /// Starts to measure. The machine must not have run anything yet. Fails if the system gives no thread.
    pub fn observe(&mut self, clock: Clock) -> std::io::Result<()> {
        assert!(self.observer.is_none(), "generated code holds addresses within the first observer");
        let marker = Arc::<Marker>::default();
        let ticker = (clock == Clock::Time).then(|| ticker::Ticker::start(marker.clone(), self.interrupt.clone()));
        let observer = Rc::new(RefCell::new(Observer {
            clock,
            started: Instant::now(),
            marker: marker.clone(),
            ticker: ticker.transpose()?,
            overhead: Overhead::default(),
            contexts: Contexts::default(),
            marks: Default::default(),
            shapes: Default::default(),
            pace: Default::default(),
            deopts: Default::default(),
            events: Vec::new(),
        }));
        self.set_marker(marker);
        self.state::<Sweeper>().0 = Some(observer.clone());
        self.observer = Some(observer);
        Ok(())
    }

    /// Whether time and sites are being recorded.
    #[inline(always)]
    pub fn is_observed(&self) -> bool {
        self.observer.is_some()
    }

    /// Whether nothing may depend on how fast another thread is.
    pub fn must_repeat(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.borrow().clock == Clock::Steps)
    }

    /// Books the time until the result is dropped to the engine itself.
    #[inline]
    pub fn doing(&self, activity: Activity) -> Doing {
        Doing(self.marker().map(|marker| {
            let earlier = marker.get();
            marker.set(Place::Engine(activity).encode());
            (marker.clone(), earlier)
        }))
    }

    /// For an entry of the interpreter's loop that has ended.
    pub fn leave_marker(&self) {
        self.marker().inspect(|marker| marker.set(Place::Unknown.encode()));
    }

    #[inline(always)]
    fn with_observer<T>(&mut self, body: impl FnOnce(&mut Observer, &mut Vm) -> T) -> Option<T> {
        #[cold]
        #[inline(never)]
        fn run<T>(vm: &mut Vm, body: impl FnOnce(&mut Observer, &mut Vm) -> T) -> Option<T> {
            let observer = vm.observer.clone()?;
            Some(body(&mut observer.borrow_mut(), vm))
        }
        if self.is_observed() { run(self, body) } else { None }
    }

    #[inline]
    pub(crate) fn records(&self, topic: Topic) -> bool {
        matches!(topic, Topic::Optimization | Topic::Inlining) && self.is_observed()
    }

    pub(crate) fn record_event(&mut self, event: &Event) {
        let is_wanted = self.records(event.topic());
        self.with_observer(|observer, _| {
            if is_wanted && observer.events.len() < MAX_EVENTS {
                observer.events.push((observer.now(), event.clone()));
            }
        });
    }
}
