//! `Iterator.zip` and `Iterator.zipKeyed`.

use surmise_runtime::*;

use super::helper::{Machine, close_after};
use super::{choose, expect_object, flattenable};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

#[derive(Clone, Copy)]
struct Lane {
    /// `None` once it has ended or thrown.
    source: Option<Iter>,
    key: Key,
    padding: Value,
}

trace_fields!(Lane { source, key, padding });

#[derive(Clone, Copy)]
pub(super) struct Zip {
    lanes: Gc<Boxed<Vec<Lane>>>,
    mode: Mode,
    is_keyed: bool,
}

trace_fields!(Zip { lanes });

impl Zip {
    /// A zip without lanes, and its `padding` option.
    fn new(vm: &mut Vm, options: Value, is_keyed: bool) -> JsResult<(Zip, Option<Gc<Object>>)> {
        let option = |vm: &mut Vm, name| {
            if options.is_undefined() {
                return Ok(options);
            }
            let (options, key) = (expect_object(vm, options)?, vm.key(name));
            vm.get(options, key)
        };
        let mode = option(vm, "mode")?;
        let mode =
            choose(vm, mode, &[("shortest", Mode::Shortest), ("longest", Mode::Longest), ("strict", Mode::Strict)])?;
        let padding = if mode == Mode::Longest { option(vm, "padding")? } else { Value::UNDEFINED };
        let padding = (!padding.is_undefined()).then(|| expect_object(vm, padding)).transpose()?;
        Ok((Zip { lanes: vm.new_boxed(Vec::new()), mode, is_keyed }, padding))
    }

    fn add(self, vm: &mut Vm, key: Key, iterable: Value) -> JsResult<()> {
        let source = Some(flattenable(vm, iterable)?);
        vm.reserve(size_of_val::<[Lane]>(&self.lanes))?;
        self.lanes.edit(vm).push(Lane { source, key, padding: Value::UNDEFINED });
        Ok(())
    }

    /// Closes the lanes that are open, last first.
    pub fn close(self, vm: &mut Vm, mut outcome: JsResult<()>) -> JsResult<()> {
        for index in (0..self.lanes.len()).rev() {
            if let Some(source) = self.lanes.edit_untraced()[index].source.take() {
                outcome = close_after(vm, source, outcome);
            }
        }
        outcome
    }

    fn closing_on_failure<T>(self, vm: &mut Vm, result: JsResult<T>) -> JsResult<T> {
        result.map_err(|thrown| self.close(vm, Err(thrown)).err().unwrap_or(thrown))
    }

    /// Moves one lane on, which stays open only if `advance` gives something.
    fn pull<T>(
        self,
        vm: &mut Vm,
        index: usize,
        advance: impl FnOnce(&mut Iter, &mut Vm) -> JsResult<Option<T>>,
    ) -> JsResult<Option<T>> {
        let Some(mut source) = self.lanes.edit_untraced()[index].source.take() else { return Ok(None) };
        let result = advance(&mut source, vm);
        if let Ok(Some(_)) = result {
            self.lanes.edit(vm)[index].source = Some(source);
        }
        self.closing_on_failure(vm, result)
    }

    pub fn step(self, vm: &mut Vm) -> JsResult<Option<Value>> {
        let (mut row, mut has_values) = (List::with_capacity(vm, self.lanes.len()), false);
        for index in 0..self.lanes.len() {
            let value = self.pull(vm, index, Iter::next)?;
            has_values |= value.is_some();
            match (value, self.mode) {
                (Some(value), _) => row.push(vm, value),
                (None, Mode::Longest) => row.push(vm, self.lanes[index].padding),
                (None, Mode::Shortest) => return self.close(vm, Ok(())).map(|()| None),
                (None, Mode::Strict) => return self.expect_all_ended(vm, index).map(|()| None),
            }
        }
        if !has_values {
            return Ok(None);
        }
        if !self.is_keyed {
            return Ok(Some(vm.new_array(&row).into()));
        }
        let record = vm.new_object_with_prototype(None);
        for (lane, &value) in self.lanes.iter().zip(row.iter()) {
            vm.put_own(record, lane.key, OwnProperty::data(value, Attributes::DEFAULT));
        }
        Ok(Some(record.into()))
    }

    fn expect_all_ended(self, vm: &mut Vm, ended: usize) -> JsResult<()> {
        for index in 1..self.lanes.len() {
            if ended > 0 || self.pull(vm, index, |source, vm| Ok(source.skip(vm)?.then_some(())))?.is_some() {
                let thrown = vm.type_error("The iterators of a strict zip differ in length");
                return self.close(vm, Err(thrown));
            }
        }
        Ok(())
    }

    fn pad_in_order(self, vm: &mut Vm, padding: Gc<Object>) -> JsResult<()> {
        let mut padding = vm.iterate(padding.into())?;
        for index in 0..self.lanes.len() {
            let Some(value) = padding.next(vm)? else { return Ok(()) };
            self.lanes.edit(vm)[index].padding = value;
        }
        padding.close(vm)
    }

    fn add_keyed(self, vm: &mut Vm, iterables: Gc<Object>, padding: Option<Gc<Object>>) -> JsResult<()> {
        vm.for_each_entry(
            iterables,
            |_| true,
            |vm, key, iterable| {
                if iterable.is_undefined() { Ok(()) } else { self.add(vm, key, iterable) }
            },
        )?;
        let Some(padding) = padding else { return Ok(()) };
        for index in 0..self.lanes.len() {
            let value = vm.get(padding, self.lanes[index].key)?;
            self.lanes.edit(vm)[index].padding = value;
        }
        Ok(())
    }
}

pub(super) fn zip(vm: &mut Vm, args: &Args) -> JsResult {
    let iterables = expect_object(vm, args.get(0))?;
    let (zip, padding) = Zip::new(vm, args.get(1), false)?;
    let added = vm.iterate(iterables.into())?.for_each(vm, |vm, iterable| {
        // The lanes must be closed before the iterator that they came from.
        let added = zip.add(vm, Key::NONE, iterable);
        zip.closing_on_failure(vm, added)
    });
    let padded = added.and_then(|()| padding.map_or(Ok(()), |padding| zip.pad_in_order(vm, padding)));
    zip.closing_on_failure(vm, padded)?;
    Machine::Zip(zip).start(vm)
}

pub(super) fn zip_keyed(vm: &mut Vm, args: &Args) -> JsResult {
    let iterables = expect_object(vm, args.get(0))?;
    let (zip, padding) = Zip::new(vm, args.get(1), true)?;
    let added = zip.add_keyed(vm, iterables, padding);
    zip.closing_on_failure(vm, added)?;
    Machine::Zip(zip).start(vm)
}
