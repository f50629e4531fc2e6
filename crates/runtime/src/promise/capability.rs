//! The right to resolve a promise once.

use super::{Outcome, Promise};
use crate::*;

/// A promise, which a subclass may have made, and the means to resolve it.
#[derive(Clone, Copy)]
pub struct Capability {
    promise: Gc<Object>,
    /// `resolve` and `reject`; `None` for a native promise until a script needs them.
    functions: Option<[Gc<Object>; 2]>,
}

trace_fields!(Capability { promise, functions });

/// What the resolving functions for a thenable share. It is empty once either has been called.
struct Ticket(Option<Gc<Instance<Promise>>>);

trace_fields!(Ticket { 0 });

static RESOLVING_FUNCTIONS: [Builtin; 2] = [
    Builtin::new("", 1, |vm, args| redeem(vm, args.captured(), Ok(args.get(0)))),
    Builtin::new("", 1, |vm, args| redeem(vm, args.captured(), Err(args.get(0)))),
];

/// `ticket` is a [`Ticket`], or a promise that stands for its own first one.
#[inline]
fn redeem(vm: &mut Vm, ticket: Value, outcome: Outcome) -> JsResult {
    let promise = match ticket.as_instance::<Promise>() {
        Some(promise) => (!std::mem::replace(&mut promise.edit_untraced().claimed, true)).then_some(promise),
        None => ticket.as_boxed::<Ticket>().and_then(|ticket| ticket.edit_untraced().0.take()),
    };
    if let Some(promise) = promise {
        vm.resolve_promise(promise, outcome)?;
    }
    Ok(Value::UNDEFINED)
}

fn resolving_functions(vm: &mut Vm, ticket: Value) -> [Gc<Object>; 2] {
    RESOLVING_FUNCTIONS.each_ref().map(|builtin| vm.new_native_closure(builtin, ticket))
}

static EXECUTOR: Builtin = Builtin::new("", 2, |vm, args| {
    let received = args.captured().as_boxed::<[Value; 2]>().expect("the executor captures a pair");
    if **received != [Value::UNDEFINED; 2] {
        return Err(vm.type_error("Promise executor has already been invoked with non-undefined arguments"));
    }
    *received.edit(vm) = [args.get(0), args.get(1)];
    Ok(Value::UNDEFINED)
});

impl Capability {
    /// A new promise of any constructor, with the means to settle it.
    #[inline]
    pub fn new(vm: &mut Vm, constructor: Value) -> JsResult<Capability> {
        if constructor == vm.standard(Standard::Promise).into() {
            Ok(Capability::of(vm.new_promise()))
        } else {
            Capability::construct(vm, constructor)
        }
    }

    /// The capability of a new promise.
    #[inline]
    pub fn of(promise: Gc<Instance<Promise>>) -> Capability {
        Capability { promise: promise.object(), functions: None }
    }

    /// Another chance to resolve a promise, for the thenable that it follows.
    pub(super) fn renewed(vm: &mut Vm, promise: Gc<Instance<Promise>>) -> Capability {
        let ticket = Value::cell(vm.new_boxed(Ticket(Some(promise))));
        Capability { promise: promise.object(), functions: Some(resolving_functions(vm, ticket)) }
    }

    fn construct(vm: &mut Vm, constructor: Value) -> JsResult<Capability> {
        if !vm.is_constructor(constructor) {
            return Err(vm.type_error(format!("{} is not a constructor", vm.describe(constructor))));
        }
        let received = vm.new_boxed([Value::UNDEFINED; 2]);
        let executor = vm.new_native_closure(&EXECUTOR, Value::cell(received));
        let promise = vm.construct(constructor, &[executor.into()], constructor)?;
        match received.map(|function| function.as_object().filter(|_| function.is_callable())) {
            [Some(resolve), Some(reject)] => Ok(Capability { promise, functions: Some([resolve, reject]) }),
            _ => Err(vm.type_error("Promise resolve or reject function is not callable")),
        }
    }

    /// The promise.
    #[inline]
    pub fn promise(&self) -> Value {
        self.promise.into()
    }

    /// `resolve` and `reject`, which are the same each time.
    pub fn functions(&mut self, vm: &mut Vm) -> [Value; 2] {
        self.functions.get_or_insert_with(|| resolving_functions(vm, self.promise.into())).map(Value::from)
    }

    /// Calls `resolve` or `reject`, and gives what that returns.
    #[inline]
    pub fn resolve(self, vm: &mut Vm, outcome: Outcome) -> JsResult {
        match (self.functions, outcome) {
            (None, _) => redeem(vm, self.promise(), outcome),
            (Some([function, _]), Ok(value)) | (Some([_, function]), Err(value)) => {
                vm.call(function, Value::UNDEFINED, &[value])
            }
        }
    }

    /// Calls an executor or a `then` with the two functions, and rejects with whatever it throws.
    pub fn lend_to(mut self, vm: &mut Vm, function: Value, this: Value) -> JsResult<()> {
        let functions = self.functions(vm);
        if let Err(thrown) = vm.call(function, this, &functions) {
            let reason = vm.catch(thrown)?;
            self.resolve(vm, Err(reason))?;
        }
        Ok(())
    }
}
