//! Promises, and what happens when they settle.
//!
//! Whatever waits for a promise is a [`Reaction`]: a Rust function and three values. The first one is held in the
//! promise itself and is later copied into the job queue, so neither `await` nor `then` allocates for it. Resolving
//! functions are made only when a script is about to see them.

mod capability;

pub use capability::Capability;

use crate::*;

/// A value, or the reason for a rejection.
pub type Outcome = Result<Value, Value>;

/// What a [`Reaction`] runs, with its data and the promise's outcome.
pub type ReactionFn = fn(&mut Vm, data: &[Value; 3], Outcome) -> JsResult<()>;

/// What to do once a promise has settled.
#[derive(Clone, Copy)]
pub struct Reaction {
    function: ReactionFn,
    data: [Value; 3],
}

trace_fields!(Reaction { data });

impl Reaction {
    /// `data` is padded with `undefined`.
    #[inline(always)]
    pub fn new<const N: usize>(function: ReactionFn, data: [Value; N]) -> Reaction {
        const { assert!(N <= 3) };
        Reaction { function, data: std::array::from_fn(|index| data.get(index).copied().unwrap_or_default()) }
    }

    /// Resolves or rejects `promise` with the outcome.
    #[inline]
    pub fn forward(promise: Gc<Instance<Promise>>) -> Reaction {
        Reaction::new(|vm, data, outcome| vm.resolve_promise(Promise::known(data[0]), outcome), [promise.into()])
    }

    #[inline(always)]
    pub(crate) fn run(&self, vm: &mut Vm, outcome: Outcome) -> JsResult<()> {
        (self.function)(vm, &self.data, outcome)
    }
}

/// A reaction after the first.
struct Link {
    reaction: Reaction,
    /// The newest link points at the oldest.
    next: Option<Gc<Boxed<Link>>>,
}

trace_fields!(Link { reaction, next });

#[derive(Clone, Copy)]
enum State {
    Unwatched,
    Watched { first: Reaction, newest: Option<Gc<Boxed<Link>>> },
    Settled(Outcome),
}

/// The payload of a promise.
pub struct Promise {
    state: State,
    handled: bool,
    /// Its capability, or one of its first pair of resolving functions, has been used.
    claimed: bool,
}

impl Trace for Promise {
    fn trace(&self, visitor: &mut Visitor) {
        match self.state {
            State::Unwatched => {}
            State::Watched { first, newest } => (first, newest).trace(visitor),
            State::Settled(Ok(value) | Err(value)) => value.trace(visitor),
        }
    }
}

impl Promise {
    /// A promise that nothing has happened to.
    pub const PENDING: Promise = Promise { state: State::Unwatched, handled: false, claimed: false };

    /// For a value that the engine stored itself.
    #[inline(always)]
    pub fn known(value: Value) -> Gc<Instance<Promise>> {
        value.as_instance().expect("a promise was stored")
    }

    /// `None` while it is pending.
    pub fn outcome(&self) -> Option<Outcome> {
        match self.state {
            State::Settled(outcome) => Some(outcome),
            State::Unwatched | State::Watched { .. } => None,
        }
    }

    /// Whether anything has waited for it.
    pub(crate) fn is_handled(&self) -> bool {
        self.handled
    }

    /// Keeps a rejection from being reported as unhandled.
    pub fn mark_handled(&mut self) {
        self.handled = true;
    }
}

impl Vm {
    /// A pending promise.
    #[inline]
    pub fn new_promise(&mut self) -> Gc<Instance<Promise>> {
        static SITE: u8 = 0;
        let shape = self.kept_shape(&SITE, |vm| {
            let prototype = vm.standard(Standard::PromisePrototype);
            vm.root_shape(Kind::Instance, Some(prototype), InlineSlots::NONE)
        });
        self.new_instance_of_shape(shape, Promise::PENDING)
    }

    /// Turns a throw into a rejection. Fails only if scripts may not catch it.
    #[inline]
    pub fn outcome_of(&mut self, result: JsResult) -> JsResult<Outcome> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(thrown) => self.catch(thrown).map(Err),
        }
    }

    /// Runs `reaction` in a job once the promise has settled.
    #[inline]
    pub fn when_settled(&mut self, promise: Gc<Instance<Promise>>, reaction: Reaction) {
        promise.edit_untraced().handled = true;
        match promise.state {
            State::Settled(outcome) => self.enqueue(reaction, outcome),
            State::Unwatched => promise.edit(self).state = State::Watched { first: reaction, newest: None },
            State::Watched { first, newest } => {
                let link = self.new_boxed(Link { reaction, next: None });
                let oldest = newest.and_then(|newest| newest.edit(self).next.replace(link));
                link.edit(self).next = oldest.or(Some(link));
                promise.edit(self).state = State::Watched { first, newest: Some(link) };
            }
        }
    }

    /// Fulfills or rejects a pending promise, without looking for a `then`.
    #[inline]
    pub fn settle_promise(&mut self, promise: Gc<Instance<Promise>>, outcome: Outcome) {
        if outcome.is_err() && !promise.handled {
            self.jobs.note_rejection(promise);
        }
        let before = std::mem::replace(&mut promise.edit(self).state, State::Settled(outcome));
        debug_assert!(!matches!(before, State::Settled(_)));
        let State::Watched { first, newest } = before else { return };
        self.enqueue(first, outcome);
        let mut next = newest.and_then(|newest| newest.edit_untraced().next.take());
        // A stop discards all jobs anyway.
        while let Some(link) = next.filter(|_| !(self.watch.says_stop() && self.is_about_to_stop())) {
            self.enqueue(link.reaction, outcome);
            next = link.next;
        }
    }

    /// Settles a pending promise, or makes it follow a value that has a `then`.
    #[inline]
    pub fn resolve_promise(&mut self, promise: Gc<Instance<Promise>>, outcome: Outcome) -> JsResult<()> {
        if outcome == Ok(promise.into()) {
            let error = self.new_error(Standard::TypeErrorPrototype, "Chaining cycle detected for promise #<Promise>");
            self.settle_promise(promise, Err(error.into()));
            return Ok(());
        }
        match self.find_then(outcome)? {
            Resolution::Plain(outcome) => self.settle_promise(promise, outcome),
            Resolution::Thenable { thenable, then } => self.follow(promise, thenable, then),
        }
        Ok(())
    }

    /// Like [`resolve_promise`](Self::resolve_promise), for the result of an operation.
    pub fn resolve_promise_with(&mut self, promise: Gc<Instance<Promise>>, result: JsResult) -> JsResult<()> {
        let outcome = self.outcome_of(result)?;
        self.resolve_promise(promise, outcome)
    }

    #[inline]
    fn find_then(&mut self, outcome: Outcome) -> JsResult<Resolution> {
        let Some(object) = outcome.ok().and_then(Value::as_object) else { return Ok(Resolution::Plain(outcome)) };
        Ok(match self.get(object, self.names.then) {
            Ok(then) if then.is_callable() => Resolution::Thenable { thenable: object.into(), then },
            Ok(_) => Resolution::Plain(outcome),
            Err(thrown) => Resolution::Plain(Err(self.catch(thrown)?)),
        })
    }

    fn follow(&mut self, promise: Gc<Instance<Promise>>, thenable: Value, then: Value) {
        self.enqueue(Reaction::new(call_then, [promise.into(), thenable, then]), Ok(Value::UNDEFINED));
    }

    /// The value, if it is a promise that calls `constructor` its own.
    #[inline]
    fn promise_made_by(&mut self, constructor: Gc<Object>, value: Value) -> JsResult<Option<Gc<Instance<Promise>>>> {
        let Some(promise) = value.as_instance::<Promise>() else { return Ok(None) };
        Ok((self.get(promise.object(), self.names.constructor)? == constructor.into()).then_some(promise))
    }

    /// `constructor.resolve(value)`, with the original method.
    pub fn promise_for(&mut self, constructor: Gc<Object>, value: Value) -> JsResult {
        if self.promise_made_by(constructor, value)?.is_some() {
            return Ok(value);
        }
        let capability = Capability::new(self, constructor.into())?;
        capability.resolve(self, Ok(value))?;
        Ok(capability.promise())
    }

    /// Runs `reaction` when `await value` would go on. It makes a promise only for a foreign thenable.
    #[inline]
    pub fn await_value(&mut self, value: Value, reaction: Reaction) -> JsResult<()> {
        let constructor = self.standard(Standard::Promise);
        if let Some(promise) = self.promise_made_by(constructor, value)? {
            self.when_settled(promise, reaction);
            return Ok(());
        }
        match self.find_then(Ok(value))? {
            Resolution::Plain(outcome) => self.enqueue(reaction, outcome),
            Resolution::Thenable { thenable, then } => {
                let promise = self.new_promise();
                self.follow(promise, thenable, then);
                self.when_settled(promise, reaction);
            }
        }
        Ok(())
    }

    /// Whether finding the promise's species would run no script and give this realm's `Promise`.
    #[inline]
    pub fn has_plain_species(&mut self, promise: Gc<Instance<Promise>>) -> bool {
        let constructor = self.standard(Standard::Promise);
        self.peek(promise.object(), self.names.constructor) == Some(constructor.into()) && {
            let getter = self.peek_getter(constructor, self.symbols.species);
            matches!(getter.and_then(Native::intrinsic_of), Some(Intrinsic::Species))
        }
    }

    /// The promise, if a call of `then` on it whose result is dropped would do no more than
    /// [`when_settled`](Self::when_settled).
    #[inline]
    pub fn plain_promise(&mut self, thenable: Value, then: Value) -> Option<Gc<Instance<Promise>>> {
        let is_original = matches!(Native::intrinsic_of(then), Some(Intrinsic::PromiseThen));
        thenable.as_instance().filter(|&promise| is_original && self.has_plain_species(promise))
    }
}

enum Resolution {
    Plain(Outcome),
    Thenable { thenable: Value, then: Value },
}

fn call_then(vm: &mut Vm, &[promise, thenable, then]: &[Value; 3], _: Outcome) -> JsResult<()> {
    let promise = Promise::known(promise);
    if let Some(leader) = vm.plain_promise(thenable, then) {
        vm.when_settled(leader, Reaction::forward(promise));
        return Ok(());
    }
    let capability = Capability::renewed(vm, promise);
    capability.lend_to(vm, then, thenable)
}
