//! `DisposableStack` and `AsyncDisposableStack`.

use surmise_runtime::language::Resources;
use surmise_runtime::promise::{Outcome, Promise, Reaction};
use surmise_runtime::*;

pub(crate) static DEFINITIONS: &[Definition] = &[
    Definition::function(
        Standard::DisposableStack,
        Builtin::constructor(SyncStack::NAME, 0, SyncStack::construct),
        &[Member::prototype(SyncStack::PROTOTYPE)],
    ),
    Definition::object(
        SyncStack::PROTOTYPE,
        &[
            Member::standard("constructor", Standard::DisposableStack),
            Member::Group(SyncStack::MEMBERS),
            Member::method("dispose", 0, dispose),
            Member::Alias { name: "[Symbol.dispose]", of: "dispose" },
        ],
    ),
    Definition::function(
        Standard::AsyncDisposableStack,
        Builtin::constructor(AsyncStack::NAME, 0, AsyncStack::construct),
        &[Member::prototype(AsyncStack::PROTOTYPE)],
    ),
    Definition::object(
        AsyncStack::PROTOTYPE,
        &[
            Member::standard("constructor", Standard::AsyncDisposableStack),
            Member::Group(AsyncStack::MEMBERS),
            Member::method("disposeAsync", 0, dispose_async),
            Member::Alias { name: "[Symbol.asyncDispose]", of: "disposeAsync" },
        ],
    ),
];

type ResourcesCell = Gc<Boxed<Resources>>;

struct Stack<const ASYNC: bool> {
    /// `None` once it is disposed.
    resources: Option<ResourcesCell>,
}

type SyncStack = Stack<false>;
type AsyncStack = Stack<true>;

impl<const ASYNC: bool> Trace for Stack<ASYNC> {
    fn trace(&self, visitor: &mut Visitor) {
        self.resources.trace(visitor);
    }
}

/// Calls the callback of `adopt` with its value.
static RELEASE: Builtin = Builtin::new("", 0, |vm, args| {
    let [value, callback] = **args.captured().as_boxed::<[Value; 2]>().expect("`adopt` captures its arguments");
    vm.call(callback, Value::UNDEFINED, &[value])
});

impl<const ASYNC: bool> Stack<ASYNC> {
    const NAME: &str = if ASYNC { "AsyncDisposableStack" } else { "DisposableStack" };
    const PROTOTYPE: Standard =
        if ASYNC { Standard::AsyncDisposableStackPrototype } else { Standard::DisposableStackPrototype };
    const MEMBERS: &[Member] = &[
        Member::method("adopt", 2, Self::adopt),
        Member::method("defer", 1, Self::defer),
        Member::getter("disposed", |vm, args| Ok(Self::this(vm, args)?.resources.is_none().into())),
        Member::method("move", 0, Self::transfer),
        Member::method("use", 1, Self::add),
        Member::tag(Self::NAME),
    ];

    fn construct(vm: &mut Vm, args: &Args) -> JsResult {
        vm.require_new(args, Self::NAME)?;
        let prototype = vm.prototype_for(args.new_target(), Self::PROTOTYPE)?;
        let resources = Some(vm.new_boxed(Resources::default()));
        Ok(vm.new_instance(prototype, Self { resources }).into())
    }

    fn this(vm: &mut Vm, args: &Args) -> JsResult<Gc<Instance<Self>>> {
        let this = args.this();
        this.as_instance().ok_or_else(|| vm.type_error(format!("{} is no {}", vm.describe(this), Self::NAME)))
    }

    fn open(vm: &mut Vm, args: &Args) -> JsResult<ResourcesCell> {
        Self::this(vm, args)?.resources.ok_or_else(|| vm.reference_error(format!("The {} is disposed", Self::NAME)))
    }

    /// Leaves the stack disposed.
    fn take(vm: &mut Vm, args: &Args) -> JsResult<Option<ResourcesCell>> {
        Ok(Self::this(vm, args)?.edit_untraced().resources.take())
    }

    fn add(vm: &mut Vm, args: &Args) -> JsResult {
        let resources = Self::open(vm, args)?;
        vm.add_resource(resources, args.get(0), ASYNC)?;
        Ok(args.get(0))
    }

    fn adopt(vm: &mut Vm, args: &Args) -> JsResult {
        let resources = Self::open(vm, args)?;
        vm.expect_callable(args.get(1))?;
        let captured = Value::cell(vm.new_boxed([args.get(0), args.get(1)]));
        let release = vm.new_native_closure(&RELEASE, captured);
        vm.add_disposer(resources, release.into(), ASYNC);
        Ok(args.get(0))
    }

    fn defer(vm: &mut Vm, args: &Args) -> JsResult {
        let resources = Self::open(vm, args)?;
        vm.expect_callable(args.get(0))?;
        vm.add_disposer(resources, args.get(0), ASYNC);
        Ok(Value::UNDEFINED)
    }

    fn transfer(vm: &mut Vm, args: &Args) -> JsResult {
        Self::open(vm, args)?;
        let (prototype, resources) = (vm.standard(Self::PROTOTYPE), Self::take(vm, args)?);
        Ok(vm.new_instance(prototype, Self { resources }).into())
    }
}

fn dispose(vm: &mut Vm, args: &Args) -> JsResult {
    if let Some(resources) = SyncStack::take(vm, args)? {
        vm.dispose_resources(resources)?;
    }
    Ok(Value::UNDEFINED)
}

fn dispose_async(vm: &mut Vm, args: &Args) -> JsResult {
    let promise = vm.new_promise();
    match AsyncStack::take(vm, args) {
        Ok(Some(resources)) => {
            go_on_disposing(vm, &[promise.into(), Value::cell(resources), Value::UNDEFINED], Ok(Value::UNDEFINED))
        }
        result => vm.resolve_promise_with(promise, result.map(|_| Value::UNDEFINED)),
    }?;
    Ok(promise.into())
}

/// `outcome` is that of the last disposal.
fn go_on_disposing(vm: &mut Vm, data: &[Value; 3], mut outcome: Outcome) -> JsResult<()> {
    let (promise, resources) = (Promise::known(data[0]), data[1].as_boxed().expect("the reaction holds resources"));
    loop {
        if let Err(error) = outcome {
            vm.record_disposal_error(resources, error);
        }
        let awaited = match vm.dispose_resources(resources) {
            Ok(Some(awaited)) => awaited,
            result => return vm.resolve_promise_with(promise, result.map(|_| Value::UNDEFINED)),
        };
        match vm.await_value(awaited, Reaction::new(go_on_disposing, *data)) {
            Ok(()) => return Ok(()),
            Err(thrown) => outcome = Err(vm.catch(thrown)?),
        }
    }
}
