//! `split`.

use std::ops::Range;

use surmise_runtime::regexp::Start;
use surmise_runtime::*;

use super::exec::{Captures, exec_any, fit_offsets, last_index, new_offsets, run, set_last_index};
use super::protocol::Letters;
use super::{SharedPattern, pristine};
use crate::string::substitute::Match;
use crate::string::units::advance;

/// The most parts that a split may give.
pub(crate) fn split_limit(vm: &mut Vm, limit: Value) -> JsResult<usize> {
    Ok(if limit.is_undefined() { u32::MAX } else { vm.to_uint32(limit)? } as usize)
}

struct Parts {
    array: Gc<Array>,
    limit: usize,
    subject: Gc<Str>,
    /// Where the next part starts.
    start: usize,
}

impl Parts {
    fn new(vm: &mut Vm, subject: Gc<Str>, limit: Value) -> JsResult<Parts> {
        Ok(Parts { limit: split_limit(vm, limit)?, array: vm.new_array_with_capacity(4), subject, start: 0 })
    }

    fn has_room(&self) -> bool {
        self.array.len() < self.limit
    }

    fn cut(&mut self, vm: &mut Vm, separator: Range<usize>) {
        let part = vm.substring(self.subject, self.start..separator.start);
        self.array.push(vm, part.into());
        self.start = separator.end;
    }

    /// An empty subject has no parts if the separator matches it.
    fn finish(mut self, vm: &mut Vm, matches_empty: impl FnOnce(&mut Vm) -> JsResult<bool>) -> JsResult {
        if self.has_room() && !(self.subject.is_empty() && matches_empty(vm)?) {
            self.cut(vm, self.subject.len()..self.subject.len());
        }
        Ok(self.array.into())
    }
}

pub(crate) fn split(vm: &mut Vm, object: Gc<Object>, subject: Gc<Str>, limit: Value) -> JsResult {
    match pristine(vm, object) {
        Some(regexp) => split_by_pattern(vm, regexp.pattern, subject, limit),
        None => split_through_exec(vm, object, subject, limit),
    }
}

fn split_by_pattern(vm: &mut Vm, pattern: SharedPattern, subject: Gc<Str>, limit: Value) -> JsResult {
    let (mut parts, mut offsets) = (Parts::new(vm, subject, limit)?, new_offsets());
    fit_offsets(vm, &mut offsets, pattern)?;
    let mut index = 0;
    while index < subject.len()
        && parts.has_room()
        && let Some(range) = run(vm, pattern, subject, Start::From(index), &mut offsets)?
        && range.start < subject.len()
    {
        vm.poll()?;
        if range.end == parts.start {
            index = advance(subject.units(vm), index, pattern.flags.is_unicode());
            continue;
        }
        index = range.end;
        parts.cut(vm, range);
        let found = Captures { pattern, subject, offsets: &offsets };
        for group in (1..found.group_count()).take(parts.limit - parts.array.len()) {
            let capture = found.group_value(vm, group);
            parts.array.push(vm, capture);
        }
    }
    parts.finish(vm, |vm| Ok(run(vm, pattern, subject, Start::At(0), &mut [])?.is_some()))
}

fn split_through_exec(vm: &mut Vm, object: Gc<Object>, subject: Gc<Str>, limit: Value) -> JsResult {
    let class = vm.species_constructor(object, Standard::RegExp)?;
    let letters = Letters::of(vm, object)?;
    let (unicode, sticky) = (letters.is_unicode(vm), vm.unit_string(b'y'.into()));
    let flags = if letters.has(vm, b'y') { letters.0 } else { vm.concat(letters.0, sticky)? };
    let splitter = vm.construct(class, &[object.into(), flags.into()], class)?;
    let (mut parts, mut index) = (Parts::new(vm, subject, limit)?, 0);
    while index < subject.len() && parts.has_room() {
        set_last_index(vm, splitter, index)?;
        let result = exec_any(vm, splitter, subject)?;
        let end = if result.is_some() { last_index(vm, splitter)?.min(subject.len()) } else { parts.start };
        let Some(result) = result.filter(|_| end != parts.start) else {
            index = advance(subject.units(vm), index, unicode);
            continue;
        };
        parts.cut(vm, index..end);
        index = end;
        let count = if parts.has_room() { vm.length_of(result)? } else { 0 };
        for group in (1..count).take(parts.limit - parts.array.len()) {
            let capture = vm.get_index(result, group)?;
            parts.array.push(vm, capture);
            vm.poll()?;
        }
    }
    parts.finish(vm, |vm| Ok(exec_any(vm, splitter, subject)?.is_some()))
}
