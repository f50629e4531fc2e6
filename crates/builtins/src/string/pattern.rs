//! Methods that take a pattern: a regular expression, an object that acts as one, or plain text.

use std::ops::Range;

use surmise_runtime::*;

use super::find::find;
use super::substitute::{Match, Replacement, Rewrite};
use super::{method_name, receiver};
use crate::regexp::{self, Operation};

/// Hands the call to the pattern, if that has a method for it.
#[inline(always)]
fn delegate(vm: &mut Vm, args: &Args, key: Key, original: Operation, count: usize) -> JsResult<Option<Value>> {
    let this = receiver(vm, args)?;
    let Some(pattern) = args.get(0).as_object() else { return Ok(None) };
    if regexp::pristine(vm, pattern).is_some() {
        return vm.to_string(this).and_then(|subject| original(vm, pattern, subject, args.get(1))).map(Some);
    }
    let method = vm.get_method(pattern.into(), key)?;
    method.map(|method| vm.call(method, pattern, &[this, args.get(1)][..count])).transpose()
}

/// For the methods that read any other pattern as the source of a regular expression.
#[inline(always)]
fn delegate_or_compile(vm: &mut Vm, args: &Args, key: Key, original: Operation, flags: &str) -> JsResult {
    if let Some(result) = delegate(vm, args, key, original, 1)? {
        return Ok(result);
    }
    let (subject, flags) = (vm.to_string(args.this())?, vm.new_string(flags));
    let pattern = regexp::pattern_from(vm, args.get(0), flags.into())?;
    let compiled = vm.new_regexp(pattern);
    vm.invoke(compiled, key, &[subject.into()])
}

fn require_global(vm: &mut Vm, args: &Args) -> JsResult<()> {
    receiver(vm, args)?;
    if regexp::is_regexp(vm, args.get(0))? && !regexp::is_global(vm, args.get(0))? {
        let name = method_name(args);
        return Err(vm.type_error(format!("String.prototype.{name} must be called with a global RegExp")));
    }
    Ok(())
}

pub(super) fn match_(vm: &mut Vm, args: &Args) -> JsResult {
    delegate_or_compile(vm, args, vm.symbols.r#match, regexp::match_, "")
}

pub(super) fn match_all(vm: &mut Vm, args: &Args) -> JsResult {
    require_global(vm, args)?;
    delegate_or_compile(vm, args, vm.symbols.match_all, regexp::match_all, "g")
}

pub(super) fn search(vm: &mut Vm, args: &Args) -> JsResult {
    delegate_or_compile(vm, args, vm.symbols.search, regexp::search, "")
}

/// A place where plain text was found.
struct Occurrence {
    subject: Gc<Str>,
    range: Range<usize>,
}

impl Occurrence {
    #[inline]
    fn find(vm: &mut Vm, subject: Gc<Str>, needle: Gc<Str>, from: usize) -> JsResult<Option<Occurrence>> {
        let (haystack, needle) = (subject.read(vm)?, needle.read(vm)?);
        Ok(find(vm, haystack, needle, from)?.map(|start| Occurrence { subject, range: start..start + needle.len() }))
    }
}

impl Match for Occurrence {
    fn subject(&self) -> Gc<Str> {
        self.subject
    }

    fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    fn group_count(&self) -> usize {
        1
    }

    fn group(&self, _: usize) -> Option<(Gc<Str>, Range<usize>)> {
        Some((self.subject, self.range()))
    }

    fn named_groups(&self, _: &mut Vm) -> JsResult {
        Ok(Value::UNDEFINED)
    }
}

pub(super) fn replace(vm: &mut Vm, args: &Args) -> JsResult {
    if let Some(result) = delegate(vm, args, vm.symbols.replace, regexp::replace, 2)? {
        return Ok(result);
    }
    let (subject, needle) = (vm.to_string(args.this())?, vm.to_string(args.get(0))?);
    let replacement = Replacement::new(vm, args.get(1))?;
    Occurrence::find(vm, subject, needle, 0)?.map_or(Ok(subject.into()), |found| replacement.apply_once(vm, &found))
}

pub(super) fn replace_all(vm: &mut Vm, args: &Args) -> JsResult {
    require_global(vm, args)?;
    if let Some(result) = delegate(vm, args, vm.symbols.replace, regexp::replace, 2)? {
        return Ok(result);
    }
    let (subject, needle) = (vm.to_string(args.this())?, vm.to_string(args.get(0))?);
    let mut rewrite = Rewrite::new(subject, Replacement::new(vm, args.get(1))?);
    let mut from = 0;
    while let Some(found) = Occurrence::find(vm, subject, needle, from)? {
        rewrite.replace(vm, &found)?;
        from = found.range.start + needle.len().max(1);
        vm.poll()?;
    }
    rewrite.finish(vm)
}

pub(super) fn split(vm: &mut Vm, args: &Args) -> JsResult {
    if let Some(result) = delegate(vm, args, vm.symbols.split, regexp::split, 2)? {
        return Ok(result);
    }
    let subject = vm.to_string(args.this())?;
    let limit = regexp::split_limit(vm, args.get(1))?;
    let separator = vm.to_string(args.get(0))?;
    let units = subject.read(vm)?;
    if separator.is_empty() {
        let count = units.len().min(limit);
        vm.reserve(count * size_of::<Value>())?;
        let parts = vm.new_array_with_capacity(count);
        for unit in units.iter().take(count) {
            let part = vm.unit_string(unit);
            parts.push(vm, part.into());
            vm.poll()?;
        }
        return Ok(parts.into());
    }
    let (parts, needle) = (vm.new_array_with_capacity(4), separator.read(vm)?);
    let mut start = 0;
    while start <= units.len() && parts.len() < limit {
        let end = find(vm, units, needle, start)?.filter(|_| !args.get(0).is_undefined()).unwrap_or(units.len());
        let part = vm.substring(subject, start..end);
        parts.push(vm, part.into());
        start = end + needle.len();
        vm.poll()?;
    }
    Ok(parts.into())
}
