//! `WeakMap`, `WeakSet`, `WeakRef` and `FinalizationRegistry`.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use surmise_runtime::*;

use crate::collections::SetData;
use crate::collections::keyed::{self, Keyed};
use crate::collections::shortcuts;

type WeakMap = WeakTable<Value>;
type WeakSet = WeakTable<()>;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::WeakMap,
        Builtin::constructor("WeakMap", 0, keyed::construct::<WeakMap>),
        &[Member::prototype(Standard::WeakMapPrototype)],
    ),
    Definition::object(
        Standard::WeakMapPrototype,
        &[
            Member::standard("constructor", Standard::WeakMap),
            Member::method("delete", 1, keyed::delete::<WeakMap>),
            shortcuts::get::<WeakMap>(),
            Member::method("set", 2, keyed::set::<WeakMap>),
            shortcuts::has::<WeakMap>(),
            Member::method("getOrInsert", 2, keyed::get_or_insert::<WeakMap>),
            Member::method("getOrInsertComputed", 2, keyed::get_or_insert_computed::<WeakMap>),
            Member::tag("WeakMap"),
        ],
    ),
    Definition::function(
        Standard::WeakSet,
        Builtin::constructor("WeakSet", 0, keyed::construct::<WeakSet>),
        &[Member::prototype(Standard::WeakSetPrototype)],
    ),
    Definition::object(
        Standard::WeakSetPrototype,
        &[
            Member::standard("constructor", Standard::WeakSet),
            Member::method("delete", 1, keyed::delete::<WeakSet>),
            shortcuts::has::<WeakSet>(),
            Member::method("add", 1, keyed::add::<WeakSet>),
            Member::tag("WeakSet"),
        ],
    ),
    Definition::function(
        Standard::WeakRef,
        Builtin::constructor("WeakRef", 1, construct_reference),
        &[Member::prototype(Standard::WeakRefPrototype)],
    ),
    Definition::object(
        Standard::WeakRefPrototype,
        &[
            Member::standard("constructor", Standard::WeakRef),
            Member::method("deref", 0, deref),
            Member::tag("WeakRef"),
        ],
    ),
    Definition::function(
        Standard::FinalizationRegistry,
        Builtin::constructor("FinalizationRegistry", 1, construct_registry),
        &[Member::prototype(Standard::FinalizationRegistryPrototype)],
    ),
    Definition::object(
        Standard::FinalizationRegistryPrototype,
        &[
            Member::standard("constructor", Standard::FinalizationRegistry),
            Member::method("register", 2, register),
            Member::method("unregister", 1, unregister),
            Member::tag("FinalizationRegistry"),
        ],
    ),
];

/// Refuses a value that a script could make again, and so could never be seen to die.
#[inline]
pub(crate) fn expect_mortal(vm: &mut Vm, value: Value, holder: &str) -> JsResult {
    if value.is_object() || value.as_symbol().is_some_and(|symbol| !symbol.is_registered()) {
        return Ok(value);
    }
    Err(vm.type_error(format!("Invalid value used in a {holder}: {}", vm.describe(value))))
}

/// The payload of a `WeakRef`.
pub struct WeakRef {
    /// `undefined` once it has died.
    pub target: Value,
}

impl Trace for WeakRef {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.defer();
    }

    fn sweep(&mut self, visitor: &mut Visitor) {
        if !visitor.is_live(self.target) {
            self.target = Value::UNDEFINED;
        }
    }
}

fn construct_reference(vm: &mut Vm, args: &Args) -> JsResult {
    vm.require_new(args, "WeakRef")?;
    let target = expect_mortal(vm, args.get(0), "WeakRef")?;
    let prototype = vm.prototype_for(args.new_target(), Standard::WeakRefPrototype)?;
    vm.keep_during_job(target)?;
    Ok(vm.new_instance(prototype, WeakRef { target }).into())
}

fn deref(vm: &mut Vm, args: &Args) -> JsResult {
    let target = vm.expect_instance::<WeakRef>(args.this(), "WeakRef.prototype.deref")?.target;
    vm.keep_during_job(target)?;
    Ok(target)
}

/// Registrations whose targets have died. A collection adds to it, and the job queue empties it.
#[derive(Clone, Default)]
struct Due(Rc<RefCell<VecDeque<Gc<Boxed<Registration>>>>>);

impl Trace for Due {
    fn trace(&self, visitor: &mut Visitor) {
        self.0.borrow().trace(visitor);
    }
}

struct Registry {
    cleanup: Value,
    /// Those that have been neither cleaned up nor unregistered.
    registrations: Gc<Instance<SetData>>,
    /// For each token, the set of its registrations.
    by_token: Gc<Instance<WeakMap>>,
    due: Due,
}

trace_fields!(Registry { cleanup, registrations, by_token });

struct Registration {
    /// The registration itself, until its target dies.
    waiting: Option<Gc<Boxed<Registration>>>,
    target: Value,
    held: Value,
    registry: Gc<Instance<Registry>>,
    token_group: Option<Gc<Instance<SetData>>>,
}

impl Trace for Registration {
    fn trace(&self, visitor: &mut Visitor) {
        (self.held, (self.registry, self.token_group)).trace(visitor);
        visitor.defer();
    }

    fn sweep(&mut self, visitor: &mut Visitor) {
        if let Some(registration) = self.waiting.take_if(|_| !visitor.is_live(self.target)) {
            self.registry.due.0.borrow_mut().push_back(registration);
        }
    }
}

/// Takes one registration at a time, since a callback may unregister the next.
static CLEANUPS: JobSource = |vm| {
    let due = vm.state::<Due>().clone();
    while let Some(registration) = { due.0.borrow_mut().pop_front() } {
        let (registry, probe) = (registration.registry, Probe::new(vm, Value::cell(registration)));
        if let Some(group) = registration.token_group {
            group.edit(vm).remove(vm, probe);
        }
        if registry.registrations.edit(vm).remove(vm, probe) {
            vm.enqueue_call(registry.cleanup, registration.held);
            break;
        }
    }
    Ok(None)
};

fn construct_registry(vm: &mut Vm, args: &Args) -> JsResult {
    vm.require_new(args, "FinalizationRegistry")?;
    let cleanup = vm.expect_callable(args.get(0))?.into();
    let prototype = vm.prototype_for(args.new_target(), Standard::FinalizationRegistryPrototype)?;
    vm.add_job_source(&CLEANUPS);
    let registry = Registry {
        cleanup,
        registrations: SetData::create(vm, SetData::default()),
        by_token: WeakMap::create(vm, WeakMap::default()),
        due: vm.state::<Due>().clone(),
    };
    Ok(vm.new_instance(prototype, registry).into())
}

fn register(vm: &mut Vm, args: &Args) -> JsResult {
    let registry = vm.expect_instance::<Registry>(args.this(), "FinalizationRegistry.prototype.register")?;
    let (target, held) = (expect_mortal(vm, args.get(0), "FinalizationRegistry")?, args.get(1));
    if held == target {
        return Err(vm.type_error("The target and the held value must not be the same"));
    }
    let token_group = if args.get(2).is_undefined() { None } else { Some(group_of(vm, registry, args.get(2))?) };
    let registration = vm.new_boxed(Registration { waiting: None, target, held, registry, token_group });
    registration.edit(vm).waiting = Some(registration);
    let probe = Probe::new(vm, Value::cell(registration));
    for set in token_group.into_iter().chain([registry.registrations]) {
        keyed::put(vm, set, probe, ())?;
    }
    Ok(Value::UNDEFINED)
}

fn token_probe(vm: &mut Vm, token: Value) -> JsResult<Probe> {
    expect_mortal(vm, token, "FinalizationRegistry").map(|token| Probe::new(vm, token))
}

fn group_of(vm: &mut Vm, registry: Gc<Instance<Registry>>, token: Value) -> JsResult<Gc<Instance<SetData>>> {
    let token = token_probe(vm, token)?;
    if let Some(group) = registry.by_token.0.get(token).and_then(Value::as_instance) {
        return Ok(group);
    }
    let group = SetData::create(vm, SetData::default());
    keyed::put(vm, registry.by_token, token, group.into()).map(|()| group)
}

fn unregister(vm: &mut Vm, args: &Args) -> JsResult {
    let registry = vm.expect_instance::<Registry>(args.this(), "FinalizationRegistry.prototype.unregister")?;
    let token = token_probe(vm, args.get(0))?;
    let Some(group) = registry.by_token.0.get(token).and_then(Value::as_instance::<SetData>) else {
        return Ok(Value::FALSE);
    };
    registry.by_token.edit(vm).0.remove(vm, token);
    for (registration, ()) in group.iter() {
        vm.pass(Watch::check)?;
        let probe = Probe::new(vm, registration);
        registry.registrations.edit(vm).remove(vm, probe);
    }
    Ok((!group.is_empty()).into())
}
