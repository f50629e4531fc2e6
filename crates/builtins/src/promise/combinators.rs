//! `Promise.all`, `allSettled`, `any` and `race`.

use surmise_runtime::promise::{Capability, Outcome, Reaction};
use surmise_runtime::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

impl Combinator {
    /// Whether such an outcome of one member is recorded. If not, it decides the whole.
    fn records(self, fulfilled: bool) -> bool {
        match self {
            Combinator::All => fulfilled,
            Combinator::AllSettled => true,
            Combinator::Any => !fulfilled,
            Combinator::Race => false,
        }
    }
}

struct Group {
    combinator: Combinator,
    capability: Capability,
    /// It becomes the result. Until then no script sees it, and it has a hole for each member that is pending.
    records: Gc<Array>,
    /// Counts the iteration too, until that ends.
    pending: usize,
}

trace_fields!(Group { capability, records });

type GroupCell = Gc<Boxed<Group>>;

pub(super) fn combine(vm: &mut Vm, args: &Args, combinator: Combinator) -> JsResult {
    let capability = Capability::new(vm, args.this())?;
    let records = vm.new_array(&[]);
    let group = vm.new_boxed(Group { combinator, capability, records, pending: 1 });
    if let Err(thrown) = enlist_all(vm, group, args.this(), args.get(0)) {
        let reason = vm.catch(thrown)?;
        capability.resolve(vm, Err(reason))?;
    }
    Ok(capability.promise())
}

fn enlist_all(vm: &mut Vm, group: GroupCell, constructor: Value, iterable: Value) -> JsResult<()> {
    let key = vm.key("resolve");
    let resolve = vm.get_value(constructor, key)?;
    vm.expect_callable(resolve)?;
    let native = Some(vm.standard(Standard::Promise)).filter(|&native| constructor == native.into());
    let resolves_directly = matches!(Native::intrinsic_of(resolve), Some(Intrinsic::PromiseResolve));
    vm.iterate(iterable)?.for_each(vm, |vm, value| {
        let member = match native.filter(|_| resolves_directly) {
            Some(native) => vm.promise_for(native, value),
            None => vm.call(resolve, constructor, &[value]),
        }?;
        enlist(vm, group, member, native.is_some())
    })?;
    match count_down(vm, group) {
        Some(Ok(records)) => group.capability.resolve(vm, Ok(records)).map(drop),
        Some(Err(error)) => Err(vm.throw(error)),
        None => Ok(()),
    }
}

/// Only a native capability never throws, so only then is the promise that `then` would make of no account.
fn enlist(vm: &mut Vm, group: GroupCell, member: Value, is_native: bool) -> JsResult<()> {
    let index = group.records.len();
    if group.combinator != Combinator::Race {
        group.records.push(vm, Value::UNDEFINED);
        group.records.object().set_dense_element(vm, index, Value::HOLE);
    }
    group.edit_untraced().pending += 1;
    let place = [Value::cell(group), index.into()];
    let then = vm.get_value(member, vm.names.then)?;
    if let Some(promise) = vm.plain_promise(member, then).filter(|_| is_native) {
        let react = |vm: &mut Vm, data: &[Value; 3], outcome| report(vm, [data[0], data[1]], outcome).map(drop);
        vm.when_settled(promise, Reaction::new(react, place));
        return Ok(());
    }
    static RECORDERS: [Builtin; 2] = [
        Builtin::new("", 1, |vm, args| report(vm, captured_place(args), Ok(args.get(0)))),
        Builtin::new("", 1, |vm, args| report(vm, captured_place(args), Err(args.get(0)))),
    ];
    let place = Value::cell(vm.new_boxed(place));
    let mut handlers = group.edit(vm).capability.functions(vm);
    for ((handler, recorder), fulfilled) in handlers.iter_mut().zip(&RECORDERS).zip([true, false]) {
        if group.combinator.records(fulfilled) {
            *handler = vm.new_native_closure(recorder, place).into();
        }
    }
    vm.expect_callable(then)?;
    vm.call(then, member, &handlers).map(drop)
}

fn captured_place(args: &Args) -> [Value; 2] {
    **args.captured().as_boxed::<[Value; 2]>().expect("a recorder captures its place")
}

/// Takes the outcome of the member at `index`, unless it has had one.
fn report(vm: &mut Vm, [group, index]: [Value; 2], outcome: Outcome) -> JsResult {
    let group = group.as_boxed::<Group>().expect("a place starts with its group");
    if !group.combinator.records(outcome.is_ok()) {
        return group.capability.resolve(vm, outcome);
    }
    let (records, index) = (group.records.object(), index.as_number().expect("a place has an index") as usize);
    if group.pending == 0 || records.dense_element(index).is_some() {
        return Ok(Value::UNDEFINED);
    }
    let record = match outcome {
        _ if group.combinator == Combinator::AllSettled => describe(vm, outcome),
        Ok(value) | Err(value) => value,
    };
    records.set_dense_element(vm, index, record);
    count_down(vm, group).map_or(Ok(Value::UNDEFINED), |outcome| group.capability.resolve(vm, outcome))
}

fn describe(vm: &mut Vm, outcome: Outcome) -> Value {
    static FULFILLED: [&str; 2] = ["status", "value"];
    static REJECTED: [&str; 2] = ["status", "reason"];
    let (names, status, value) = match outcome {
        Ok(value) => (&FULFILLED, "fulfilled", value),
        Err(reason) => (&REJECTED, "rejected", reason),
    };
    let status = vm.atom(status);
    vm.new_record(names, [status.into(), value]).into()
}

/// The outcome of the whole, if nothing else is pending.
fn count_down(vm: &mut Vm, group: GroupCell) -> Option<Outcome> {
    group.edit_untraced().pending -= 1;
    match group.combinator {
        _ if group.pending > 0 => None,
        Combinator::Race => None,
        Combinator::All | Combinator::AllSettled => Some(Ok(group.records.into())),
        Combinator::Any => {
            let (error, key) =
                (vm.new_error(Standard::AggregateErrorPrototype, "All promises were rejected"), vm.key("errors"));
            vm.add_property(error.object(), key, group.records.into(), Attributes::HIDDEN);
            Some(Err(error.into()))
        }
    }
}
