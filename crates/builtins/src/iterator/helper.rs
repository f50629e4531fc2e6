//! The iterators that the lazy methods return. They behave like generators, and are state machines.

use surmise_runtime::*;

use super::adapt::{Adapter, Concat};
use super::zip::Zip;

/// A step works on a copy, which the collector finds on the stack, and stores it back at the end.
#[derive(Clone, Copy)]
pub(super) enum Machine {
    Adapt(Iter, Adapter),
    Concat(Concat),
    Zip(Zip),
}

#[derive(Clone, Copy)]
enum Helper {
    Fresh(Machine),
    Suspended(Machine),
    Running,
    Done,
}

impl Trace for Helper {
    fn trace(&self, visitor: &mut Visitor) {
        let (Helper::Fresh(machine) | Helper::Suspended(machine)) = self else { return };
        match machine {
            Machine::Adapt(source, adapter) => (*source, *adapter).trace(visitor),
            Machine::Concat(concat) => concat.trace(visitor),
            Machine::Zip(zip) => zip.trace(visitor),
        }
    }
}

impl Machine {
    pub fn start(self, vm: &mut Vm) -> JsResult {
        let prototype = vm.standard(Standard::IteratorHelperPrototype);
        Ok(vm.new_instance(prototype, Helper::Fresh(self)).into())
    }
}

/// Takes the machine out of a helper that has not finished.
fn resume(vm: &mut Vm, helper: Gc<Instance<Helper>>) -> JsResult<Option<Machine>> {
    match **helper {
        Helper::Fresh(machine) | Helper::Suspended(machine) => {
            *helper.edit_untraced() = Helper::Running;
            Ok(Some(machine))
        }
        Helper::Running => Err(vm.type_error("Generator is already running")),
        Helper::Done => Ok(None),
    }
}

pub(super) fn step(vm: &mut Vm, this: Value) -> JsResult<Option<Value>> {
    let helper = vm.expect_instance::<Helper>(this, "Iterator Helper.prototype.next")?;
    let Some(mut machine) = resume(vm, helper)? else { return Ok(None) };
    let result = match &mut machine {
        Machine::Adapt(source, adapter) => adapter.step(vm, source),
        Machine::Concat(concat) => concat.step(vm),
        Machine::Zip(zip) => zip.step(vm),
    };
    *helper.edit(vm) = if matches!(result, Ok(Some(_))) { Helper::Suspended(machine) } else { Helper::Done };
    result
}

pub(super) fn close(vm: &mut Vm, args: &Args) -> JsResult {
    let helper = vm.expect_instance::<Helper>(args.this(), "Iterator Helper.prototype.return")?;
    let is_fresh = matches!(**helper, Helper::Fresh(_));
    if let Some(machine) = resume(vm, helper)? {
        if is_fresh {
            *helper.edit_untraced() = Helper::Done;
        }
        let result = match machine {
            Machine::Adapt(source, adapter) => adapter.close(vm, source),
            Machine::Concat(concat) => concat.close(vm),
            Machine::Zip(zip) => zip.close(vm, Ok(())),
        };
        *helper.edit_untraced() = Helper::Done;
        result?;
    }
    Ok(vm.new_iterator_result(Value::UNDEFINED, true).into())
}

/// Closes an iterator. The first failure, which may be `outcome`, is the one that goes on.
pub(super) fn close_after(vm: &mut Vm, iter: Iter, outcome: JsResult<()>) -> JsResult<()> {
    match outcome {
        Ok(()) => iter.close(vm),
        Err(thrown) => Err(iter.abort(vm, thrown)),
    }
}
