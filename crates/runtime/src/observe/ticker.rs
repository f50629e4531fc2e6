//! The thread that samples the marker, and what becomes of its samples.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::contexts::Spot;
use super::tally::Tier;
use super::{Activity, Observer, Place};
use crate::*;

const PERIOD: Duration = Duration::from_millis(1);

/// Each word of the marker, and how many times in a row it was read.
type Ticks = Arc<Mutex<Vec<(u64, u64)>>>;

pub(super) struct Ticker {
    ticks: Ticks,
    /// All that have been taken.
    pub count: u64,
    /// The thread ends when this is dropped.
    _alive: mpsc::Sender<()>,
}

impl Ticker {
    pub fn start(marker: Arc<Marker>, interrupt: Arc<Interrupt>) -> std::io::Result<Ticker> {
        let (ticks, (alive, dropped)) = (Ticks::default(), mpsc::channel());
        let ticker = Ticker { ticks: ticks.clone(), count: 0, _alive: alive };
        std::thread::Builder::new().name("surmise-sampler".into()).spawn(move || {
            while dropped.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                let word = marker.get();
                let mut ticks = ticks.lock().unwrap_or_else(PoisonError::into_inner);
                match ticks.last_mut() {
                    Some((last, count)) if *last == word => *count += 1,
                    Some(_) | None => ticks.push((word, 1)),
                }
                drop(ticks);
                interrupt.raise();
            }
        })?;
        Ok(ticker)
    }

    fn take(&mut self) -> Vec<(u64, u64)> {
        let ticks = std::mem::take(&mut *self.ticks.lock().unwrap_or_else(PoisonError::into_inner));
        self.count += ticks.iter().map(|tick| tick.1).sum::<u64>();
        ticks
    }
}

impl Observer {
    /// The stack is as it was a moment after the last tick, which is near enough to say who called a built-in.
    pub(super) fn book_ticks(&mut self, vm: &Vm) {
        for (word, mut count) in self.ticker.as_mut().map(Ticker::take).unwrap_or_default() {
            let (spot, tier, inlined_in) = match Place::decode(word) {
                Place::Engine(activity) => {
                    *match activity {
                        Activity::Parsing => &mut self.overhead.parsing,
                        Activity::Collecting => &mut self.overhead.collecting,
                        Activity::Optimizing => &mut self.overhead.optimizing,
                    } += count;
                    continue;
                }
                Place::Unknown => {
                    // A function that has only just been entered was not running then.
                    let caller = vm.positions().find(|position| position.pc.0 != 0).map(Spot::of);
                    self.overhead.outside += std::mem::replace(&mut count, 1) - 1;
                    (caller, Tier::Builtins, None)
                }
                Place::Interpreted(..) => (self.spot_at(word), Tier::Interpreted, None),
                Place::Optimized(mark) => (Some(self.marks.spot(mark)), self.marks.tier(mark), self.marks.caller(mark)),
            };
            match spot.and_then(|spot| self.booking(spot, tier, inlined_in, Some(vm))) {
                Some(booking) => booking.tier.add(&mut self.tally(booking).ticks, count),
                None => self.overhead.outside += count,
            }
        }
    }

    /// The instruction that a word of the marker stands for.
    pub(super) fn spot_at(&self, word: u64) -> Option<Spot> {
        match Place::decode(word) {
            Place::Interpreted(context, address) => self.contexts.instruction_at(context, address),
            Place::Optimized(mark) => Some(self.marks.spot(mark)),
            Place::Unknown | Place::Engine(_) => None,
        }
    }
}

impl Vm {
    #[inline]
    pub(crate) fn book_ticks(&mut self) {
        self.with_observer(|observer, vm| observer.book_ticks(vm));
    }
}
