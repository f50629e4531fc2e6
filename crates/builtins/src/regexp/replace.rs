//! `replace`.

use std::ops::Range;

use surmise_regexp::Flags;
use surmise_runtime::*;

use super::exec::{
    Captures, Offsets, each_match, exec_any, exec_global, fit_offsets, new_offsets, next_match, set_last_index,
};
use super::protocol::Letters;
use super::{RegExpObject, pristine};
use crate::string::substitute::{Match, Replacement, Rewrite};

pub(crate) fn replace(vm: &mut Vm, object: Gc<Object>, subject: Gc<Str>, replacement: Value) -> JsResult {
    let replacement = Replacement::new(vm, replacement)?;
    match pristine(vm, object) {
        Some(regexp) if regexp.pattern.flags.contains(Flags::GLOBAL) => replace_all(vm, regexp, subject, replacement),
        Some(regexp) => replace_first(vm, regexp, subject, replacement),
        None => replace_through_exec(vm, object, subject, replacement),
    }
}

fn replace_first(vm: &mut Vm, regexp: RegExpObject, subject: Gc<Str>, replacement: Replacement) -> JsResult {
    let mut offsets = new_offsets();
    if !next_match(vm, regexp, subject, Some(&mut offsets))? {
        return Ok(subject.into());
    }
    replacement.apply_once(vm, &Captures { pattern: regexp.pattern, subject, offsets: &offsets })
}

fn replace_all(vm: &mut Vm, regexp: RegExpObject, subject: Gc<Str>, replacement: Replacement) -> JsResult {
    let (pattern, mut rewrite) = (regexp.pattern, Rewrite::new(subject, replacement));
    let mut offsets = new_offsets();
    fit_offsets(vm, &mut offsets, pattern)?;
    if let Replacement::Function(_) = replacement {
        // The function is first called when the search is over, as `RegExp.lastMatch` would show.
        let mut all = Offsets::new();
        each_match(vm, regexp, subject, &mut offsets, |vm, found| {
            found.offsets.iter().for_each(|&offset| all.push(offset));
            vm.reserve(size_of_val(&*all))
        })?;
        for offsets in all.chunks_exact(offsets.len()) {
            rewrite.replace(vm, &Captures { pattern, subject, offsets })?;
            vm.poll()?;
        }
    } else {
        each_match(vm, regexp, subject, &mut offsets, |vm, found| rewrite.replace(vm, &found))?;
    }
    rewrite.finish(vm)
}

/// A match as some script's `exec` described it.
struct Reported {
    subject: Gc<Str>,
    range: Range<usize>,
    /// Strings and `undefined`.
    groups: List,
    named: Value,
}

impl Reported {
    fn read(vm: &mut Vm, result: Gc<Object>, subject: Gc<Str>) -> JsResult<Reported> {
        let count = vm.length_of(result)?;
        let matched = vm.get_index(result, 0).and_then(|matched| vm.to_string(matched))?;
        let start = vm.get(result, vm.names.index).and_then(|index| vm.to_integer(index))?;
        let start = (start as usize).min(subject.len());
        let mut groups = List::from_slice(vm, &[matched.into()]);
        for index in 1..count {
            vm.poll()?;
            let group = vm.get_index(result, index)?;
            let group = if group.is_undefined() { group } else { vm.to_string(group)?.into() };
            groups.push(vm, group);
        }
        let named = vm.get(result, vm.names.groups)?;
        Ok(Reported { subject, range: start..subject.len().min(start + matched.len()), groups, named })
    }
}

impl Match for Reported {
    fn subject(&self) -> Gc<Str> {
        self.subject
    }

    fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    fn group_count(&self) -> usize {
        self.groups.len()
    }

    fn group(&self, index: usize) -> Option<(Gc<Str>, Range<usize>)> {
        self.groups[index].as_string().map(|text| (text, 0..text.len()))
    }

    fn named_groups(&self, _: &mut Vm) -> JsResult {
        Ok(self.named)
    }
}

fn replace_through_exec(vm: &mut Vm, object: Gc<Object>, subject: Gc<Str>, replacement: Replacement) -> JsResult {
    let (letters, mut results) = (Letters::of(vm, object)?, List::new());
    if letters.has(vm, b'g') {
        let unicode = letters.is_unicode(vm);
        set_last_index(vm, object, 0)?;
        while let Some((result, _)) = exec_global(vm, object, subject, unicode)? {
            results.push(vm, result);
        }
    } else if let Some(result) = exec_any(vm, object, subject)? {
        results.push(vm, result);
    }
    let mut rewrite = Rewrite::new(subject, replacement);
    for &result in results.iter() {
        let mut found = Reported::read(vm, result, subject)?;
        if !found.named.is_undefined() && !matches!(replacement, Replacement::Function(_)) {
            found.named = vm.to_object(found.named)?.into();
        }
        rewrite.replace(vm, &found)?;
        vm.poll()?;
    }
    rewrite.finish(vm)
}
