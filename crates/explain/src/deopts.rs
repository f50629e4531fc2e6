//! Grouping the exits from a function's code by their cause, and telling warm-up from thrashing.

use surmise_events::{self as events, Assumption, ContextId, DeoptReason, Met};

use crate::build::Builder;
use crate::text::list;
use crate::{Deopt, DeoptKind, Place};

/// A cause that has cost a function its code this often is no one-off.
const THRASHING_REPEATS: u32 = 3;
/// Nor is it warm-up to lose it this often in all, leaving aside code that had not run yet.
const THRASHING_TOTAL: u32 = 8;

fn assumed(assumption: &Assumption) -> (String, String) {
    match assumption {
        Assumption::Chain(name) => (format!("the prototype chain from {name} not to change"), "a change to it".into()),
        Assumption::Constant(name) => (format!("{name} to keep its value"), format!("an assignment to {name}")),
        Assumption::Present(name) => {
            (format!("{name} to stay defined as it was"), "its deletion or redefinition".into())
        }
        Assumption::Holds(name, events::Representation::Int32) => {
            (format!("the field {name} to hold only int32s"), "a fraction, or something else that is no int32".into())
        }
        Assumption::Holds(name, held) => (format!("the field {name} to hold only {held}s"), "another type".into()),
        Assumption::StableShape => ("objects to keep their shape".into(), "a change to the shape of one".into()),
        Assumption::PlainHoles => ("no prototype to have elements".into(), "an element of a prototype".into()),
        Assumption::Attached => ("no array buffer to be detached".into(), "a detached buffer".into()),
    }
}

/// What a guard checks, where that is not the site's cases.
fn guarded(reason: DeoptReason) -> Option<&'static str> {
    match reason {
        DeoptReason::NeverRan => Some("this code not to run"),
        DeoptReason::Exception => Some("no exception"),
        DeoptReason::NotInt32 => Some("int32"),
        DeoptReason::NotNumber => Some("a number"),
        DeoptReason::NotString => Some("a string"),
        DeoptReason::Overflow => Some("a result that fits an int32"),
        DeoptReason::NegativeZero => Some("a result other than -0"),
        DeoptReason::Fraction => Some("a whole number"),
        DeoptReason::OutOfBounds => Some("an index within bounds"),
        DeoptReason::Hole => Some("an element that is there"),
        DeoptReason::Uninitialized => Some("an initialized binding"),
        DeoptReason::StackOverflow => Some("room on the stack"),
        DeoptReason::Invalidated | DeoptReason::Review | DeoptReason::Collection => Some("its assumptions to hold"),
        DeoptReason::NotObject
        | DeoptReason::WrongType
        | DeoptReason::WrongShape
        | DeoptReason::WrongTarget
        | DeoptReason::WrongValue => None,
    }
}

impl Builder<'_> {
    /// The exit's place and the calls around it, without the built-ins. There is at least one.
    pub fn script_frames(&mut self, exit: &events::Deopt) -> Vec<Place> {
        let frames = [&exit.site].into_iter().chain(&exit.callers);
        let places: Vec<Place> = frames.filter_map(|site| self.sources.script_place(Some(site))).collect();
        if places.is_empty() { vec![self.sources.place(&exit.site)] } else { places }
    }

    fn describe(&mut self, met: &[Met], conjunction: &str) -> String {
        let mut describe = |met: &Met| match met {
            Met::Shape(shape) => self.shapes.full_text(*shape),
            Met::Value(kind, written) if kind.to_string().contains(&**written) => written.clone(),
            Met::Value(kind, written) => format!("{kind} {written}"),
            Met::Function(start) if !start.is_builtin => {
                let place = self.sources.place(start);
                format!("{} ({place:#})", place.function)
            }
            other => self.case_text(other).1.to_string(),
        };
        let parts: Vec<String> = met.iter().map(&mut describe).collect();
        if parts.len() > 3 { list(parts, 3) } else { parts.join(conjunction) }
    }

    /// For a guard that tells a site's cases apart.
    fn surprise(&mut self, exit: &events::Deopt) -> (String, String) {
        let receiver = exit.actual.iter().find(|met| !matches!(met, Met::Value(..)));
        let actual = match receiver.filter(|_| exit.reason == DeoptReason::WrongShape) {
            Some(receiver) => std::slice::from_ref(receiver),
            None => &exit.actual,
        };
        let came = self.describe(actual, " and ");
        // The site may have met it elsewhere since the code was made.
        let mut others = exit.expected.clone();
        others.retain(|met| self.describe(std::slice::from_ref(met), "") != came);
        match (&others[..], actual) {
            ([], [Met::Function(_)]) if !exit.expected.is_empty() => {
                (format!("one closure of {came}"), "another, or the same with new feedback".to_owned())
            }
            ([], _) => ("what it had met before".to_owned(), came),
            (others, _) => (self.describe(others, " or "), came),
        }
    }

    fn deopt(&mut self, exit: &events::Deopt) -> Deopt {
        let (expected, actual) = match (&exit.broken, guarded(exit.reason)) {
            (Some((assumption, _)), _) => assumed(assumption),
            (None, Some(expected)) => (expected.to_owned(), self.describe(&exit.actual, " and ")),
            (None, None) => self.surprise(exit),
        };
        let mut frames = self.script_frames(exit);
        let Place { file, line, column, function } = frames.remove(0);
        let shown = [&exit.site].into_iter().chain(&exit.callers).find(|site| !site.is_builtin);
        let position = shown.and_then(|site| self.sources.locate(site.context, site.line, site.column));
        let inside =
            if exit.site.is_builtin { format!(", inside {}", exit.site.function_name()) } else { String::new() };
        Deopt {
            file,
            line,
            column,
            function,
            inlined_at: frames,
            reason: format!("{}{inside}", exit.reason),
            expected,
            actual,
            broken_at: self.sources.script_place(exit.broken.as_ref().and_then(|broken| broken.1.as_ref())),
            kind: DeoptKind::WarmUp,
            count: 1,
            at: self.time(exit.at),
            source: position.and_then(|position| self.sources.excerpt(position)),
        }
    }

    /// Frames that leave code which has been discarded already are not counted again.
    pub fn deopts(&mut self, context: ContextId) -> Vec<Deopt> {
        let mut groups: Vec<(&events::Deopt, Deopt)> = Vec::new();
        for exit in self.exits.get(&context).cloned().into_iter().flatten().filter(|exit| exit.discarded) {
            let has_same_cause = |first: &events::Deopt| match &exit.broken {
                Some(_) => first.broken == exit.broken,
                None => (&first.site, first.reason) == (&exit.site, exit.reason),
            };
            match groups.iter_mut().find(|group| has_same_cause(group.0)) {
                Some((_, deopt)) => deopt.count += 1,
                None => groups.push((exit, self.deopt(exit))),
            }
        }
        let is_surprise = |exit: &events::Deopt| exit.reason != DeoptReason::NeverRan;
        let total: u32 = groups.iter().filter(|group| is_surprise(group.0)).map(|group| group.1.count).sum();
        let classify = |(exit, deopt): (&events::Deopt, Deopt)| {
            let thrashes = is_surprise(exit) && (deopt.count >= THRASHING_REPEATS || total >= THRASHING_TOTAL);
            Deopt { kind: if thrashes { DeoptKind::Thrashing } else { DeoptKind::WarmUp }, ..deopt }
        };
        groups.into_iter().map(classify).collect()
    }
}
