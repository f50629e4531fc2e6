//! Replacements: functions, and templates with `$` references.

use std::ops::Range;

use surmise_runtime::*;

use super::find::find;
use super::output::Output;

#[inline(always)]
fn next_dollar(vm: &mut Vm, template: Units<'_>, from: usize) -> JsResult<Option<usize>> {
    vm.pass(|watch| watch.find_unit(template, from, |unit| unit == b'$'.into()))
}

/// The second argument of `replace`.
#[derive(Clone, Copy)]
pub(crate) enum Replacement {
    Text(Gc<Str>),
    Template(Gc<Str>),
    Function(Value),
}

impl Replacement {
    #[inline(always)]
    pub fn new(vm: &mut Vm, value: Value) -> JsResult<Replacement> {
        if value.is_callable() {
            return Ok(Replacement::Function(value));
        }
        let text = vm.to_string(value)?;
        let units = text.read(vm)?;
        Ok(if next_dollar(vm, units, 0)?.is_some() { Replacement::Template(text) } else { Replacement::Text(text) })
    }

    /// What takes the place of a match.
    pub fn text_for(self, vm: &mut Vm, found: &impl Match) -> JsResult<Gc<Str>> {
        match self {
            Replacement::Text(text) => Ok(text),
            Replacement::Function(function) => call(vm, function, found),
            Replacement::Template(template) => {
                let mut output = Output::with_capacity(template.len() + found.range().len());
                expand(vm, &mut output, template, found)?;
                output.finish(vm)
            }
        }
    }

    /// The subject with one match replaced. The rest of it is shared rather than copied.
    pub fn apply_once(self, vm: &mut Vm, found: &impl Match) -> JsResult {
        let (subject, range, middle) = (found.subject(), found.range(), self.text_for(vm, found)?);
        let [before, after] = [0..range.start, range.end..subject.len()].map(|part| vm.substring(subject, part));
        vm.concat(before, middle).and_then(|front| vm.concat(front, after)).map(Value::from)
    }
}

/// One match, as replacements see it.
pub(crate) trait Match {
    fn subject(&self) -> Gc<Str>;

    /// Within the subject.
    fn range(&self) -> Range<usize>;

    /// Counting the whole match, which is group 0.
    fn group_count(&self) -> usize;

    /// A string and the part of it that the group matched.
    fn group(&self, index: usize) -> Option<(Gc<Str>, Range<usize>)>;

    /// The named groups, or `undefined`.
    fn named_groups(&self, vm: &mut Vm) -> JsResult;

    #[inline]
    fn group_value(&self, vm: &mut Vm, index: usize) -> Value {
        self.group(index).map_or(Value::UNDEFINED, |(string, range)| vm.substring(string, range).into())
    }
}

fn call(vm: &mut Vm, function: Value, found: &impl Match) -> JsResult<Gc<Str>> {
    let named = found.named_groups(vm)?;
    let mut arguments = smallvec::SmallVec::<[Value; 16]>::new();
    (0..found.group_count()).for_each(|index| arguments.push(found.group_value(vm, index)));
    arguments.push(found.range().start.into());
    arguments.push(found.subject().into());
    if !named.is_undefined() {
        arguments.push(named);
    }
    vm.call(function, Value::UNDEFINED, &arguments).and_then(|result| vm.to_string(result))
}

/// The group that digits at `index` refer to, and where they end. Two digits count as one number if they can.
fn numbered(template: Units<'_>, index: usize, group_count: usize) -> Option<(usize, usize)> {
    let digit = |at| usize::from(template.get(at)?).checked_sub(b'0'.into()).filter(|digit| *digit < 10);
    let first = digit(index)?;
    let both = digit(index + 1).map(|second| (first * 10 + second, index + 2));
    both.filter(|(group, _)| *group < group_count)
        .or(Some((first, index + 1)))
        .filter(|(group, _)| (1..group_count).contains(group))
}

fn expand(vm: &mut Vm, output: &mut Output, template: Gc<Str>, found: &impl Match) -> JsResult<()> {
    let (units, subject) = (template.read(vm)?, found.subject());
    // Found at the first `$<`, and dropped once no `>` is left.
    let mut named = None;
    let (mut copied, mut next) = (0, 0);
    while let Some(dollar) = next_dollar(vm, units, next)? {
        vm.poll()?;
        next = dollar + 1;
        let (part, end) = match units.get(next).and_then(|unit| u8::try_from(unit).ok()) {
            Some(b'$') => (Some((template, dollar..next)), next + 1),
            Some(b'&') => (found.group(0), next + 1),
            Some(b'`') => (Some((subject, 0..found.range().start)), next + 1),
            Some(b'\'') => (Some((subject, found.range().end..subject.len())), next + 1),
            Some(b'<') => {
                let groups = *named.insert(named.map_or_else(|| found.named_groups(vm), Ok)?);
                let close = if groups.is_undefined() { None } else { find(vm, units, Units::Latin1(b">"), next)? };
                let Some(close) = close else {
                    named = Some(Value::UNDEFINED);
                    continue;
                };
                let name = vm.watched(|store| store.watched_intern_units(units.slice(next + 1..close)))?;
                let key = vm.string_key(name);
                let capture = vm.get_value(groups, key)?;
                let text = (!capture.is_undefined()).then(|| vm.to_string(capture)).transpose()?;
                (text.map(|text| (text, 0..text.len())), close + 1)
            }
            _ => match numbered(units, next, found.group_count()) {
                Some((group, end)) => (found.group(group), end),
                None => continue,
            },
        };
        output.push(vm, units.slice(copied..dollar))?;
        if let Some((string, range)) = part {
            let part = string.read(vm)?.slice(range);
            output.push(vm, part)?;
        }
        (copied, next) = (end, end);
    }
    output.push(vm, units.slice(copied..units.len()))
}

/// Builds a subject with several matches replaced.
pub(crate) struct Rewrite {
    subject: Gc<Str>,
    replacement: Replacement,
    /// Made at the first match.
    output: Option<Output>,
    copied: usize,
}

impl Rewrite {
    #[inline(always)]
    pub fn new(subject: Gc<Str>, replacement: Replacement) -> Rewrite {
        Rewrite { subject, replacement, output: None, copied: 0 }
    }

    /// A match that overlaps the one before it is evaluated and left out.
    #[inline(always)]
    pub fn replace(&mut self, vm: &mut Vm, found: &impl Match) -> JsResult<()> {
        let (units, range) = (self.subject.read(vm)?, found.range());
        if range.start < self.copied {
            return self.replacement.text_for(vm, found).map(drop);
        }
        let output = self.output.get_or_insert_with(|| Output::with_capacity(units.len() + 64));
        output.push(vm, units.slice(self.copied..range.start))?;
        self.copied = range.end;
        match self.replacement {
            Replacement::Text(text) => output.push_string(vm, text),
            Replacement::Template(template) => expand(vm, output, template, found),
            Replacement::Function(function) => call(vm, function, found).and_then(|text| output.push_string(vm, text)),
        }
    }

    #[inline(always)]
    pub fn finish(self, vm: &mut Vm) -> JsResult {
        let Some(mut output) = self.output else { return Ok(self.subject.into()) };
        let rest = self.subject.read(vm)?.slice(self.copied..self.subject.len());
        output.push(vm, rest)?;
        output.finish(vm).map(Value::from)
    }
}
