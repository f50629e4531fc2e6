//! Running one match or all of them, and the arrays that describe a match.

use std::ops::Range;

use surmise_regexp::{Flags, UNMATCHED};
use surmise_runtime::regexp::{LastMatch, RegExp, Start};
use surmise_runtime::*;

use super::{RegExpObject, SharedPattern, incompatible, pristine};
use crate::string::substitute::Match;
use crate::string::units::advance;

/// Two for each group.
pub(super) type Offsets = smallvec::SmallVec<[u32; 32]>;

#[inline(always)]
pub(super) fn new_offsets() -> Offsets {
    Offsets::from_buf([0; 32])
}

/// Gives new offsets the length that the pattern needs. They are too large to be returned cheaply.
#[inline(always)]
pub(super) fn fit_offsets(vm: &mut Vm, offsets: &mut Offsets, pattern: SharedPattern) -> JsResult<()> {
    let len = 2 * vm.compiled(&pattern)?.regex.group_count();
    if len > offsets.len() {
        offsets.resize(len, 0);
    }
    // SAFETY: at least as many are initialized, and they need no dropping.
    unsafe { offsets.set_len(len) };
    Ok(())
}

/// A successful match.
#[derive(Clone, Copy)]
pub(super) struct Captures<'a> {
    pub pattern: SharedPattern,
    pub subject: Gc<Str>,
    pub offsets: &'a [u32],
}

impl Match for Captures<'_> {
    fn subject(&self) -> Gc<Str> {
        self.subject
    }

    #[inline]
    fn range(&self) -> Range<usize> {
        self.offsets[0] as usize..self.offsets[1] as usize
    }

    #[inline]
    fn group_count(&self) -> usize {
        self.offsets.len() / 2
    }

    #[inline(always)]
    fn group(&self, index: usize) -> Option<(Gc<Str>, Range<usize>)> {
        let &[start, end] = self.offsets.as_chunks().0.get(index)?;
        (start != UNMATCHED).then_some((self.subject, start as usize..end as usize))
    }

    #[inline(always)]
    fn named_groups(&self, vm: &mut Vm) -> JsResult {
        self.by_name(vm, |vm, index| self.group_value(vm, index))
    }
}

impl Captures<'_> {
    /// An object with a value for each name, or `undefined` if there are none.
    #[inline(always)]
    fn by_name(&self, vm: &mut Vm, value_of: impl Fn(&mut Vm, usize) -> Value) -> JsResult {
        let compiled = vm.compiled(&self.pattern)?;
        if compiled.names.is_empty() {
            return Ok(Value::UNDEFINED);
        }
        let object = vm.new_object_with_prototype(None);
        for (&key, name) in compiled.names.iter().zip(compiled.regex.group_names()) {
            let matched = name.groups.iter().map(|&index| index as usize).find(|&index| self.group(index).is_some());
            let value = matched.map_or(Value::UNDEFINED, |index| value_of(vm, index));
            vm.add_property(object, key, value, Attributes::DEFAULT);
        }
        Ok(object.into())
    }

    #[inline(always)]
    fn by_number(&self, vm: &mut Vm, value_of: impl Fn(&mut Vm, usize) -> Value) -> Gc<Object> {
        let shape = vm.realm.array_shape;
        let array = vm.new_array_of_shape(shape, Indexing::Any, self.group_count());
        array.set_len(vm, self.group_count() as u32);
        array.edit_elements(vm).iter_mut().enumerate().for_each(|(index, slot)| *slot = value_of(vm, index));
        array.object()
    }

    fn indices(&self, vm: &mut Vm) -> JsResult {
        let pairs = self.by_number(vm, |vm, index| match self.group(index) {
            Some((_, range)) => vm.new_array(&[range.start.into(), range.end.into()]).into(),
            None => Value::UNDEFINED,
        });
        let (key, groups) = (vm.names.groups, self.by_name(vm, |_, index| pairs.dense_elements()[index])?);
        vm.add_property(pairs, key, groups, Attributes::DEFAULT);
        Ok(pairs.into())
    }

    /// What `exec` returns.
    #[inline(always)]
    fn to_array(self, vm: &mut Vm) -> JsResult {
        static NAMES: [&str; 3] = ["index", "input", "groups"];
        let array = self.by_number(vm, |vm, index| self.group_value(vm, index));
        let values = [self.range().start.into(), self.subject.into(), self.named_groups(vm)?];
        let shape = vm.kept_shape(&NAMES, |vm| {
            let root = vm.shape_of(array);
            let full = NAMES.into_iter().zip(values).fold(root, |shape, (name, value)| {
                let key = vm.key(name);
                vm.extend_shape(shape, key, Attributes::DEFAULT, value)
            });
            full.id()
        });
        vm.fill_shape(array, shape, &values);
        if self.pattern.flags.contains(Flags::HAS_INDICES) {
            let (key, indices) = (vm.key("indices"), self.indices(vm)?);
            vm.add_property(array, key, indices, Attributes::DEFAULT);
        }
        Ok(array.into())
    }
}

#[inline(always)]
pub(super) fn set_last_index(vm: &mut Vm, object: Gc<Object>, index: usize) -> JsResult<()> {
    match i32::try_from(index) {
        Ok(index) if vm.realm.regexps.shape == Some(object.shape_id()) => {
            object.set_slot(vm, RegExp::LAST_INDEX, Value::int(index));
            Ok(())
        }
        _ => vm.set(object, vm.names.last_index, index.into()),
    }
}

pub(super) fn last_index(vm: &mut Vm, object: Gc<Object>) -> JsResult<usize> {
    let index = vm.get(object, vm.names.last_index)?;
    Ok(vm.to_length(index)? as usize)
}

/// Matches, and notes a success for the legacy accessors.
#[inline(always)]
pub(super) fn run(
    vm: &mut Vm,
    pattern: SharedPattern,
    subject: Gc<Str>,
    start: Start,
    offsets: &mut [u32],
) -> JsResult<Option<Range<usize>>> {
    let found = vm.run_pattern(pattern, subject, start, offsets)?;
    if let Some(range) = &found {
        let state = &mut vm.realm.edit(vm).regexps;
        state.last_match = Some(LastMatch { pattern, subject, start: range.start });
        state.input = Some(subject);
    }
    Ok(found)
}

/// Like [`run`], with the `y` flag deciding whether the match may start after `index`.
#[inline(always)]
pub(super) fn run_from(
    vm: &mut Vm,
    pattern: SharedPattern,
    subject: Gc<Str>,
    index: usize,
    offsets: &mut [u32],
) -> JsResult<Option<Range<usize>>> {
    if index > subject.len() {
        return Ok(None);
    }
    let start = if pattern.flags.contains(Flags::STICKY) { Start::At(index) } else { Start::From(index) };
    run(vm, pattern, subject, start, offsets)
}

/// One match that reads and moves `lastIndex` as the flags ask. With `offsets`, the groups are captured there.
#[inline(always)]
pub(super) fn next_match(
    vm: &mut Vm,
    regexp: RegExpObject,
    subject: Gc<Str>,
    offsets: Option<&mut Offsets>,
) -> JsResult<bool> {
    let index = vm.to_length(regexp.object().slot(RegExp::LAST_INDEX))? as usize;
    let pattern = regexp.pattern;
    let offsets: &mut [u32] = match offsets {
        Some(offsets) => {
            fit_offsets(vm, offsets, pattern)?;
            offsets
        }
        None => &mut [],
    };
    let moves = pattern.flags.intersects(Flags::GLOBAL | Flags::STICKY);
    let found = run_from(vm, pattern, subject, if moves { index } else { 0 }, offsets)?;
    if moves {
        set_last_index(vm, regexp.object(), found.as_ref().map_or(0, |range| range.end))?;
    }
    Ok(found.is_some())
}

/// Visits every match of a pristine global regular expression. `offsets` has room for the whole match at least.
#[inline(always)]
pub(super) fn each_match(
    vm: &mut Vm,
    regexp: RegExpObject,
    subject: Gc<Str>,
    offsets: &mut [u32],
    mut visit: impl FnMut(&mut Vm, Captures<'_>) -> JsResult<()>,
) -> JsResult<()> {
    set_last_index(vm, regexp.object(), 0)?;
    let (pattern, mut index) = (regexp.pattern, 0);
    while let Some(range) = run_from(vm, pattern, subject, index, offsets)? {
        visit(vm, Captures { pattern, subject, offsets })?;
        index = if range.is_empty() {
            advance(subject.units(vm), range.end, pattern.flags.is_unicode())
        } else {
            range.end
        };
        vm.poll()?;
    }
    Ok(())
}

/// The original `exec`.
pub(super) fn exec_builtin(vm: &mut Vm, regexp: RegExpObject, subject: Gc<Str>) -> JsResult {
    let mut offsets = new_offsets();
    if !next_match(vm, regexp, subject, Some(&mut offsets))? {
        return Ok(Value::NULL);
    }
    Captures { pattern: regexp.pattern, subject, offsets: &offsets }.to_array(vm)
}

pub(super) fn exec(vm: &mut Vm, args: &Args) -> JsResult {
    let regexp = args.this().as_instance().ok_or_else(|| incompatible(vm, args))?;
    vm.to_string(args.get(0)).and_then(|subject| exec_builtin(vm, regexp, subject))
}

/// Whatever `exec` the object has.
pub(super) fn exec_any(vm: &mut Vm, object: Gc<Object>, subject: Gc<Str>) -> JsResult<Option<Gc<Object>>> {
    vm.poll()?;
    let method = if pristine(vm, object).is_some() { Value::UNDEFINED } else { vm.get(object, vm.names.exec)? };
    let result = if method.is_callable() {
        vm.call(method, object, &[subject.into()])?
    } else {
        let regexp = vm.expect_instance(object.into(), "RegExp.prototype.exec")?;
        exec_builtin(vm, regexp, subject)?
    };
    if !result.is_object() && !result.is_null() {
        return Err(
            vm.type_error(format!("exec returned {}, which is neither an object nor null", vm.describe(result)))
        );
    }
    Ok(result.as_object())
}

/// A step of a global search with any `exec`: the result and its matched text. It moves on after an empty match.
pub(super) fn exec_global(
    vm: &mut Vm,
    object: Gc<Object>,
    subject: Gc<Str>,
    unicode: bool,
) -> JsResult<Option<(Gc<Object>, Gc<Str>)>> {
    let Some(result) = exec_any(vm, object, subject)? else { return Ok(None) };
    let matched = vm.get_index(result, 0).and_then(|matched| vm.to_string(matched))?;
    if matched.is_empty() {
        let index = last_index(vm, object)?;
        let next = advance(subject.units(vm), index, unicode);
        set_last_index(vm, object, next)?;
    }
    Ok(Some((result, matched)))
}
