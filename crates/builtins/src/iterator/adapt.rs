//! The lazy methods over one iterator, and `Iterator.concat`.

use surmise_runtime::*;

use super::helper::{Machine, close_after};
use super::{Callback, expect_object, flattenable, item_count, receive};

#[derive(Clone, Copy)]
pub(super) enum Adapter {
    Map(Callback),
    Filter(Callback),
    FlatMap {
        callback: Callback,
        inner: Option<Iter>,
    },
    Take(u64),
    Drop(u64),
    Chunks(usize),
    Windows {
        size: usize,
        allows_partial: bool,
        recent: Gc<Array>,
    },
    /// The source has ended, and what was left of it has been given out.
    Drained,
}

impl Trace for Adapter {
    fn trace(&self, visitor: &mut Visitor) {
        match *self {
            Adapter::Map(callback) | Adapter::Filter(callback) => callback.trace(visitor),
            Adapter::FlatMap { callback, inner } => (callback, inner).trace(visitor),
            Adapter::Windows { recent, .. } => recent.trace(visitor),
            Adapter::Take(_) | Adapter::Drop(_) | Adapter::Chunks(_) | Adapter::Drained => {}
        }
    }
}

impl Adapter {
    #[inline]
    pub fn step(&mut self, vm: &mut Vm, source: &mut Iter) -> JsResult<Option<Value>> {
        match self {
            Adapter::Map(callback) => source.next(vm)?.map(|value| callback.call(vm, *source, value)).transpose(),
            Adapter::Filter(callback) => {
                while let Some(value) = source.next(vm)? {
                    if callback.call(vm, *source, value)?.is_truthy() {
                        return Ok(Some(value));
                    }
                }
                Ok(None)
            }
            Adapter::FlatMap { callback, inner } => loop {
                if let Some(inner) = inner
                    && let Some(value) = inner.next(vm).map_err(|thrown| source.abort(vm, thrown))?
                {
                    return Ok(Some(value));
                }
                let Some(value) = source.next(vm)? else { return Ok(None) };
                let mapped = callback.call(vm, *source, value)?;
                *inner = Some(flattenable(vm, mapped).map_err(|thrown| source.abort(vm, thrown))?);
            },
            Adapter::Take(0) => source.close(vm).map(|()| None),
            Adapter::Take(remaining) => {
                *remaining -= 1;
                source.next(vm)
            }
            Adapter::Drop(remaining) => {
                for _ in 0..std::mem::take(remaining) {
                    vm.poll()?;
                    if !source.skip(vm)? {
                        return Ok(None);
                    }
                }
                source.next(vm)
            }
            &mut Adapter::Chunks(size) => {
                let chunk = vm.new_array(&[]);
                if !fill(vm, source, chunk, size)? {
                    *self = Adapter::Drained;
                }
                Ok((!chunk.is_empty()).then(|| chunk.into()))
            }
            &mut Adapter::Windows { size, allows_partial, recent } => {
                let is_first = recent.is_empty();
                if !is_first {
                    recent.drop_front(1);
                }
                if !fill(vm, source, recent, size)? {
                    *self = Adapter::Drained;
                    return Ok((allows_partial && is_first && !recent.is_empty()).then(|| recent.into()));
                }
                Ok(Some(vm.new_long_array(recent.object().dense_elements())?.into()))
            }
            Adapter::Drained => Ok(None),
        }
    }

    pub fn close(self, vm: &mut Vm, source: Iter) -> JsResult<()> {
        if let Adapter::Drained = self {
            return Ok(());
        }
        let outcome = if let Adapter::FlatMap { inner: Some(inner), .. } = self { inner.close(vm) } else { Ok(()) };
        close_after(vm, source, outcome)
    }
}

/// Appends values until the array has `size` of them. Returns `false` if the source ends first.
fn fill(vm: &mut Vm, source: &mut Iter, array: Gc<Array>, size: usize) -> JsResult<bool> {
    while array.len() < size {
        let Some(value) = source.next(vm)? else { return Ok(false) };
        if array.len() == Array::MAX_DENSE {
            return Err(vm.range_error("Invalid array length"));
        }
        array.push(vm, value);
    }
    Ok(true)
}

fn with_callback(vm: &mut Vm, args: &Args, adapter: fn(Callback) -> Adapter) -> JsResult {
    let (source, callback) = Callback::receive(vm, args)?;
    Machine::Adapt(source, adapter(callback)).start(vm)
}

pub(super) fn map(vm: &mut Vm, args: &Args) -> JsResult {
    with_callback(vm, args, Adapter::Map)
}

pub(super) fn filter(vm: &mut Vm, args: &Args) -> JsResult {
    with_callback(vm, args, Adapter::Filter)
}

pub(super) fn flat_map(vm: &mut Vm, args: &Args) -> JsResult {
    with_callback(vm, args, |callback| Adapter::FlatMap { callback, inner: None })
}

fn with_count(vm: &mut Vm, args: &Args, adapter: fn(u64) -> Adapter) -> JsResult {
    let (source, count) = receive(vm, args, |vm| vm.to_number(args.get(0)).and_then(|count| item_count(vm, count)))?;
    Machine::Adapt(source, adapter(count)).start(vm)
}

pub(super) fn take(vm: &mut Vm, args: &Args) -> JsResult {
    with_count(vm, args, Adapter::Take)
}

pub(super) fn drop(vm: &mut Vm, args: &Args) -> JsResult {
    with_count(vm, args, Adapter::Drop)
}

fn group_size(vm: &mut Vm, size: Value) -> JsResult<usize> {
    match size.as_number().filter(|size| size.fract() == 0.0) {
        Some(size) if (1.0..=u32::MAX.into()).contains(&size) => Ok(size as usize),
        Some(_) => Err(vm.range_error("The size must be from 1 to 2^32 - 1")),
        None => Err(vm.type_error("The size must be an integer")),
    }
}

pub(super) fn chunks(vm: &mut Vm, args: &Args) -> JsResult {
    let (source, size) = receive(vm, args, |vm| group_size(vm, args.get(0)))?;
    Machine::Adapt(source, Adapter::Chunks(size)).start(vm)
}

pub(super) fn windows(vm: &mut Vm, args: &Args) -> JsResult {
    let (source, adapter) = receive(vm, args, |vm| {
        let size = group_size(vm, args.get(0))?;
        let allows_partial = super::choose(vm, args.get(1), &[("only-full", false), ("allow-partial", true)])?;
        Ok(Adapter::Windows { size, allows_partial, recent: vm.new_array(&[]) })
    })?;
    Machine::Adapt(source, adapter).start(vm)
}

#[derive(Clone, Copy)]
pub(super) struct Concat {
    /// Each iterable, followed by its `[Symbol.iterator]`.
    sources: Gc<Values>,
    opened: usize,
    current: Option<Iter>,
}

trace_fields!(Concat { sources, current });

impl Concat {
    pub fn step(&mut self, vm: &mut Vm) -> JsResult<Option<Value>> {
        loop {
            if let Some(current) = &mut self.current
                && let Some(value) = current.next(vm)?
            {
                return Ok(Some(value));
            }
            let Some(&[iterable, method]) = self.sources.as_slice().as_chunks().0.get(self.opened) else {
                return Ok(None);
            };
            self.opened += 1;
            self.current = Some(vm.iterate_with(iterable, method)?);
        }
    }

    pub fn close(self, vm: &mut Vm) -> JsResult<()> {
        self.current.map_or(Ok(()), |current| current.close(vm))
    }
}

pub(super) fn concat(vm: &mut Vm, args: &Args) -> JsResult {
    let mut sources = List::new();
    for &iterable in args.all() {
        expect_object(vm, iterable)?;
        let method = vm.get_method(iterable, vm.symbols.iterator)?;
        let method = method.ok_or_else(|| vm.type_error(format!("{} is not iterable", vm.describe(iterable))))?;
        sources.extend(vm, &[iterable, method.into()]);
    }
    Machine::Concat(Concat { sources: vm.new_values_from(&sources), opened: 0, current: None }).start(vm)
}
