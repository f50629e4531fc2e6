//! Promises as futures.

use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, Waker};

use surmise_runtime::promise::{Outcome, Promise as RawPromise, Reaction};
use surmise_runtime::{JsResult, Standard, Value as Raw, Vm, trace_fields};

use super::jobs::{Goal, Wait, block_on};
use crate::convert::{Writer, read};
use crate::error::Catch;
use crate::handles::handle;
use crate::shield::shield;
use crate::{Error, FromJs, Function, IntoArguments, Object, Result, Value};

handle! {
    /// A promise. Awaiting it runs the engine's jobs, timers and futures until it settles, on any executor.
    Promise(Object), |raw| raw.as_instance::<RawPromise>().is_some(), "a promise"
}

/// Whom a promise wakes, since another waiter's turn may settle it.
#[derive(Clone, Default)]
struct Subscription(Arc<Mutex<Option<Waker>>>);

trace_fields!(Subscription {});

impl Subscription {
    fn replace(&self, waker: Option<Waker>) -> Option<Waker> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), waker)
    }

    fn settled(_: &mut Vm, data: &[Raw; 3], _: Outcome) -> JsResult<()> {
        let waker = data[0].as_boxed::<Subscription>().expect("the reaction holds it").replace(None);
        _ = shield(|| waker.map(Waker::wake));
        Ok(())
    }
}

struct Settled<T> {
    promise: Promise,
    subscription: Option<Subscription>,
    output: PhantomData<fn() -> T>,
}

impl<T> Drop for Settled<T> {
    fn drop(&mut self) {
        self.subscription.as_ref().inspect(|subscription| _ = subscription.replace(None));
    }
}

impl<T: FromJs> Goal for Settled<T> {
    type Output = T;

    fn watch(&mut self, vm: &mut Vm, waker: Option<&Waker>) -> Result<()> {
        let promise = RawPromise::known(self.promise.raw(vm)?);
        promise.edit_untraced().mark_handled();
        if let Some(waker) = waker.filter(|_| promise.outcome().is_none()) {
            let subscription = self.subscription.get_or_insert_with(|| {
                let subscription = Subscription::default();
                let cell = Raw::cell(vm.new_boxed(subscription.clone()));
                vm.when_settled(promise, Reaction::new(Subscription::settled, [cell]));
                subscription
            });
            subscription.replace(Some(waker.clone()));
        }
        Ok(())
    }

    fn check(&mut self, vm: &mut Vm, _: bool) -> Result<Option<T>> {
        match RawPromise::known(self.promise.raw(vm)?).outcome() {
            None => Ok(None),
            Some(Ok(value)) => read(vm, value).map(Some),
            Some(Err(reason)) => Err(Error::thrown(vm, reason)),
        }
    }
}

impl Promise {
    fn goal<T>(&self) -> Settled<T> {
        Settled { promise: self.clone(), subscription: None, output: PhantomData }
    }

    /// The value or the rejection, or `None` while it is pending. This runs no jobs.
    pub fn result<T: FromJs>(&self) -> Result<Option<T>> {
        let mut goal = self.goal();
        self.enter(|vm, _| goal.watch(vm, None).and_then(|()| goal.check(vm, true)))
    }

    /// Blocks, and runs the engine's jobs, timers and futures, until it settles. Gives [`Error::NeverSettles`] if
    /// none is left before that.
    pub fn wait<T: FromJs>(&self) -> Result<T> {
        block_on(self.engine(), self.goal())
    }

    /// A future for the converted value. Awaiting the promise itself gives a [`Value`].
    pub fn settled<T: FromJs>(&self) -> Pending<T> {
        Pending::new(Ok(self.clone()))
    }
}

/// The future of a [`Promise`]. It stays pending for as long as the promise does, up to the engine's timeout or
/// deadline. If a limit stops any script of the engine meanwhile, it ends with that error, as its work is discarded.
#[must_use = "a future does nothing unless it is awaited"]
pub struct Pending<T> {
    goal: Result<Settled<T>, Option<Error>>,
    wait: Wait,
}

impl<T> Pending<T> {
    pub(crate) fn failed(error: Error) -> Pending<T> {
        Pending::new(Err(error))
    }

    fn new(promise: Result<Promise>) -> Pending<T> {
        Pending { goal: promise.map(|promise| promise.goal()).map_err(Some), wait: Wait::default() }
    }
}

impl<T: FromJs> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let Pending { goal, wait } = self.get_mut();
        match goal {
            Ok(goal) => wait.poll(goal.promise.clone().engine(), goal, context),
            Err(error) => Poll::Ready(Err(error.take().expect("a future is not polled after it is ready"))),
        }
    }
}

impl IntoFuture for Promise {
    type Output = Result<Value>;
    type IntoFuture = Pending<Value>;

    fn into_future(self) -> Pending<Value> {
        Pending::new(Ok(self))
    }
}

impl Function {
    /// `await function(...arguments)`. The call itself happens at once.
    pub fn call_async<T: FromJs>(&self, arguments: impl IntoArguments) -> Pending<T> {
        Pending::new(self.enter(|vm, function| {
            let result = arguments.pass(Writer(vm), |vm, arguments| vm.call(function, Raw::UNDEFINED, arguments))?;
            let class = vm.standard(Standard::Promise);
            vm.promise_for(class, result).catch(vm).and_then(|promise| read(vm, promise))
        }))
    }
}
