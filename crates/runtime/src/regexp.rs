//! Regular expression objects, and the patterns that they share.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::{ControlFlow, Range};
use std::rc::Rc;
use std::sync::Arc;

use surmise_feedback::AllocSite;
use surmise_regexp::{Flags, MatchError, Regex, Scratch, Text};

use crate::*;

/// A step of matching takes about half as long as a unit of the interpreter's fuel.
const STEPS_PER_FUEL: usize = 2;

/// The payload of a regular expression object.
#[repr(C)]
pub struct RegExp {
    /// What it matches with.
    pub pattern: Gc<Boxed<Pattern>>,
    /// The realm whose own `RegExp` made the object; none for a subclass's.
    pub home: Option<Gc<Boxed<Realm>>>,
}

trace_fields!(RegExp { pattern, home });

impl RegExp {
    /// `lastIndex` is the first property, and cannot be deleted.
    pub const LAST_INDEX: Slot = Slot::outer(0);
}

/// A valid source with its flags. It never changes, and is compiled when it is first matched.
pub struct Pattern {
    /// The text between the slashes.
    pub source: Gc<Str>,
    /// The letters after them.
    pub flags: Flags,
    compiled: OnceCell<Box<Compiled>>,
}

/// A pattern that is ready to match.
pub struct Compiled {
    /// The matcher.
    pub regex: Arc<Regex>,
    /// The keys of [`Regex::group_names`].
    pub names: List<Key>,
    scratch: Rc<RefCell<Scratch>>,
    /// For each encoding, the steps left until the next tier is told. Zero once it has been.
    steps_left: [Cell<usize>; 2],
}

impl Trace for Pattern {
    fn trace(&self, visitor: &mut Visitor) {
        self.source.trace(visitor);
        if let Some(compiled) = self.compiled.get() {
            compiled.names.trace(visitor);
            visitor.retain(compiled.regex.memory_size());
        }
    }
}

/// Enough of the latest successful match to repeat it, which is how `RegExp.$1` and its kin are read.
#[derive(Clone, Copy)]
pub struct LastMatch {
    /// What it matches with.
    pub pattern: Gc<Boxed<Pattern>>,
    /// What it was matched against.
    pub subject: Gc<Str>,
    /// Where the match began.
    pub start: usize,
}

trace_fields!(LastMatch { pattern, subject });

/// What a realm knows about its regular expressions.
#[derive(Default)]
pub struct RegExpState {
    /// Of an unaltered instance. Its `lastIndex` is known to change, and admits any int32.
    pub shape: Option<ShapeId>,
    /// The latest match that succeeded.
    pub last_match: Option<LastMatch>,
    /// `RegExp.input`
    pub input: Option<Gc<Str>>,
}

impl Trace for RegExpState {
    fn trace(&self, visitor: &mut Visitor) {
        self.shape.inspect(|&shape| visitor.mark_shape(shape));
        (self.last_match, self.input).trace(visitor);
    }
}

/// What all of an engine's patterns share.
struct Patterns {
    /// By the hash of source and flags. A full collection drops those that nothing else uses.
    recent: [Option<Gc<Boxed<Pattern>>>; 512],
    scratch: Option<Rc<RefCell<Scratch>>>,
}

impl Default for Patterns {
    fn default() -> Patterns {
        Patterns { recent: [None; _], scratch: None }
    }
}

impl Trace for Patterns {
    fn trace(&self, visitor: &mut Visitor) {
        if !visitor.is_full() {
            self.recent.trace(visitor);
        }
    }

    fn sweep(&mut self, visitor: &mut Visitor) {
        self.recent.iter_mut().for_each(|line| *line = line.filter(|&pattern| visitor.is_marked(pattern)));
    }
}

/// The units as the regular expression crate takes them.
#[inline(always)]
pub fn text(units: Units<'_>) -> Text<'_> {
    with_units!(units, |units| units.into())
}

/// Where a match may begin.
#[derive(Clone, Copy, Debug)]
pub enum Start {
    /// Exactly here.
    At(usize),
    /// Here or later.
    From(usize),
}

impl Vm {
    /// Evaluates a literal, whose pattern and flags the parser has checked.
    #[inline]
    pub(crate) fn regexp_literal(
        &mut self,
        context: Gc<Boxed<Context>>,
        site: &mut AllocSite,
        pattern: Value,
        flags: Value,
    ) -> Gc<Object> {
        if site.cell.is_hole() {
            site.cell = Value::cell(self.literal_pattern(pattern, flags));
            self.barrier(context);
        }
        self.new_regexp(site.cell.as_boxed().expect("the site keeps its pattern")).object()
    }

    #[cold]
    fn literal_pattern(&mut self, source: Value, flags: Value) -> Gc<Boxed<Pattern>> {
        let [source, flags] = [source, flags].map(|part| part.as_string().expect("a literal's parts are strings"));
        let flags = Flags::parse(text(flags.units(self))).expect("the parser checked the flags");
        self.recent_pattern(source, flags).unwrap_or_else(|| self.add_pattern(source, flags))
    }

    /// Throws a `SyntaxError` unless the source is valid.
    pub fn pattern(&mut self, source: Gc<Str>, flags: Flags) -> JsResult<Gc<Boxed<Pattern>>> {
        self.probe(source.into())?;
        if let Some(pattern) = self.recent_pattern(source, flags) {
            return Ok(pattern);
        }
        match surmise_regexp::validate_supervised(text(source.units(self)), flags, &|| !self.watch.says_stop()) {
            Ok(()) => Ok(self.add_pattern(source, flags)),
            Err(reason) => Err(self.invalid_pattern(source, flags, reason)),
        }
    }

    fn pattern_line(&mut self, source: Gc<Str>, flags: Flags) -> &mut Option<Gc<Boxed<Pattern>>> {
        let hash = self.string_hash(source) as usize ^ usize::from(flags.bits());
        let recent = &mut self.state::<Patterns>().recent;
        &mut recent[hash % recent.len()]
    }

    fn recent_pattern(&mut self, source: Gc<Str>, flags: Flags) -> Option<Gc<Boxed<Pattern>>> {
        let found = *self.pattern_line(source, flags);
        found.filter(|pattern| pattern.flags == flags && pattern.source.equals(self, source))
    }

    fn add_pattern(&mut self, source: Gc<Str>, flags: Flags) -> Gc<Boxed<Pattern>> {
        let pattern = self.new_boxed(Pattern { source, flags, compiled: OnceCell::new() });
        *self.pattern_line(source, flags).insert(pattern)
    }

    #[cold]
    fn invalid_pattern(&mut self, source: Gc<Str>, flags: Flags, reason: surmise_regexp::SyntaxError) -> Thrown {
        const LONGEST_SHOWN: usize = 1000;
        if let Err(stopped) = self.check_stop() {
            return stopped;
        }
        let shown = source.units(self).slice(0..source.len().min(LONGEST_SHOWN)).to_lossy();
        self.syntax_error(format!("Invalid regular expression: /{shown}/{flags}: {reason}"))
    }

    /// An instance of the current realm's `RegExp`.
    #[inline]
    pub fn new_regexp(&mut self, pattern: Gc<Boxed<Pattern>>) -> Gc<Instance<RegExp>> {
        let realm = self.realm;
        let shape = realm.regexps.shape.unwrap_or_else(|| self.first_regexp_shape());
        let regexp = self.new_instance_of_shape(shape, RegExp { pattern, home: Some(realm) });
        self.fill_shape(regexp.object(), shape, &[Value::int(0)]);
        regexp
    }

    #[cold]
    fn first_regexp_shape(&mut self) -> ShapeId {
        let (prototype, key) = (self.standard(Standard::RegExpPrototype), self.names.last_index);
        let root = self.root_shape(Kind::Instance, Some(prototype), InlineSlots::NONE);
        let root = self.shape(root);
        let shape = self.extend_shape(root, key, Attributes::WRITABLE, Value::int(0));
        shape.note_overwrite(shape.lookup(key).expect("added just above"), Value::int(0));
        *self.realm.edit(self).regexps.shape.insert(shape.id())
    }

    /// The pattern's program, which lives as long as the pattern. Throws if it is too large.
    #[inline(always)]
    pub fn compiled<'a>(&mut self, pattern: &'a Gc<Boxed<Pattern>>) -> JsResult<&'a Compiled> {
        match pattern.compiled.get() {
            Some(compiled) => Ok(compiled),
            None => self.compile_pattern(pattern),
        }
    }

    #[cold]
    fn compile_pattern<'a>(&mut self, pattern: &'a Gc<Boxed<Pattern>>) -> JsResult<&'a Compiled> {
        let regex = Regex::supervised(text(pattern.source.units(self)), pattern.flags, &|| !self.watch.says_stop())
            .map_err(|reason| self.invalid_pattern(pattern.source, pattern.flags, reason))?;
        let mut names = List::new();
        for group in regex.group_names() {
            let key = self.key(&group.name);
            names.push(self, key);
        }
        self.heap.charge(regex.memory_size());
        self.barrier(*pattern);
        let limit = self.heap_limit().min(Scratch::DEFAULT_LIMIT);
        let shared = &mut self.state::<Patterns>().scratch;
        let scratch = shared.get_or_insert_with(|| Rc::new(Scratch::with_limit(limit).into())).clone();
        let threshold = self.tiering.as_ref().map_or(0, |tiering| tiering.threshold() as usize * STEPS_PER_FUEL);
        let (regex, steps_left) = (Arc::new(regex), [threshold; 2].map(Cell::new));
        Ok(pattern.compiled.get_or_init(|| Box::new(Compiled { regex, names, scratch, steps_left })))
    }

    /// Matches, and fills as many `captures` as fit: see [`Regex::search`]. May collect, but runs no JavaScript.
    #[inline(always)]
    pub fn run_pattern(
        &mut self,
        pattern: Gc<Boxed<Pattern>>,
        subject: Gc<Str>,
        start: Start,
        captures: &mut [u32],
    ) -> JsResult<Option<Range<usize>>> {
        let Compiled { regex, scratch, steps_left, .. } = self.compiled(&pattern)?;
        let units = text(subject.read(self)?);
        let mut polled = Ok(());
        let poll = &mut |_| {
            polled = self.poll();
            if polled.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let (mut scratch, steps_left) = (scratch.borrow_mut(), &steps_left[units.encoding() as usize]);
        let before = scratch.steps();
        let outcome = match start {
            Start::At(start) => regex.match_at(units, start, captures, &mut scratch, poll),
            Start::From(start) => regex.search(units, start, captures, &mut scratch, poll),
        };
        if steps_left.get() > 0 {
            steps_left.set(steps_left.get().saturating_sub(scratch.steps().wrapping_sub(before)));
            if let Some(tiering) = self.tiering.as_ref().filter(|_| steps_left.get() == 0).cloned() {
                tiering.hot_pattern(self, regex, units.encoding());
            }
        }
        // The program is outside the heap, so a pointer to it would not have kept the pattern alive.
        std::hint::black_box(pattern);
        polled?;
        outcome.map_err(|reason: MatchError| self.range_error(reason.to_string()))
    }
}
