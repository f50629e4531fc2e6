//! One call of a host function, from the native entry to the result.

use std::cell::Cell;

use surmise_runtime::{Args, Attributes, Builtin, Gc, JsResult, Object, OwnProperty, Value as Raw, Visitor, Vm};

use crate::convert::{Reader, write};
use crate::entry::Loan;
use crate::shield::Shielded;
use crate::{Engine, Error, FromJs, IntoJs, Rest, Result, WeakEngine};

/// A call of a host function in progress, whose arguments are taken in order.
///
/// Typed closures and the `class` macro use it for you. It is for the members of a hand-written
/// [`Class`](crate::Class).
pub struct Call<'a> {
    pub(crate) loan: Loan<'a>,
    pub(crate) args: &'a Args,
    name: &'a str,
    taken: Cell<usize>,
    pub(crate) result: Cell<Raw>,
}

/// A parameter that receives the call's `this` and takes no argument.
#[derive(Clone, Debug)]
pub struct This<T>(pub T);

impl<T> std::ops::Deref for This<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// What a host function can take: any [`FromJs`] type, [`This`], [`Rest`], or a [`WeakEngine`].
#[diagnostic::on_unimplemented(
    message = "a host function cannot take `{Self}`",
    note = "a parameter implements `FromJs`, or is a `This<T>`, a `Rest<T>` or a `WeakEngine`",
    note = "wrap a type that implements `Deserialize` in `surmise::Serde`, and a class in `surmise::Instance`"
)]
pub trait Parameter: Sized {
    /// What it adds to the function's `length`.
    const REQUIRED: usize = 0;

    /// Takes its arguments from the call. `name` is for messages, and may be empty.
    fn take(call: &Call<'_>, name: &str) -> Result<Self>;
}

impl<T: FromJs> Parameter for T {
    const REQUIRED: usize = !T::IS_OPTIONAL as usize;

    #[inline(always)]
    fn take(call: &Call<'_>, name: &str) -> Result<T> {
        call.read(call.next_raw()).map_err(|error| call.blame_argument(error, name))
    }
}

impl<T: FromJs> Parameter for This<T> {
    #[inline]
    fn take(call: &Call<'_>, _: &str) -> Result<This<T>> {
        call.read(call.args.this()).map(This).map_err(|error| call.blame(error, format_args!("this")))
    }
}

impl<T: FromJs> Parameter for Rest<T> {
    fn take(call: &Call<'_>, name: &str) -> Result<Rest<T>> {
        call.loan.with_vm(|vm| {
            let mut reader = Reader::new(vm);
            let read = |_| T::read(&mut reader, call.next_raw()).map_err(|error| call.blame_argument(error, name));
            (call.taken.get()..call.args.len()).map(read).collect::<Result<_>>().map(Rest)
        })
    }
}

impl Parameter for WeakEngine {
    fn take(call: &Call<'_>, _: &str) -> Result<WeakEngine> {
        Ok(call.engine().downgrade())
    }
}

impl<'a> Call<'a> {
    /// The engine that is calling.
    #[inline(always)]
    pub fn engine(&self) -> &'a Engine {
        self.loan.engine
    }

    /// Converts the next parameter. A missing argument is `undefined`. `name` is for messages.
    #[inline(always)]
    pub fn take<P: Parameter>(&self, name: &str) -> Result<P> {
        P::take(self, name)
    }

    /// Sets the call's result, which is otherwise `undefined`.
    #[inline(always)]
    pub fn finish(&self, result: impl IntoJs) -> Result<()> {
        self.result.set(self.loan.with_vm(|vm| write(vm, result))?);
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn next_raw(&self) -> Raw {
        self.args.get(self.taken.replace(self.taken.get() + 1))
    }

    #[inline(always)]
    fn read<T: FromJs>(&self, raw: Raw) -> Result<T> {
        if raw.is_cell() {
            self.loan.with_vm(|vm| crate::convert::read(vm, raw))
        } else {
            T::read(&mut Reader::detached(), raw)
        }
    }

    /// Names the argument that was taken last.
    #[inline(always)]
    pub(crate) fn blame_argument(&self, error: Error, name: &str) -> Error {
        #[cold]
        fn blame_nth(function: &str, error: Error, position: usize, name: &str) -> Error {
            let name = if name.is_empty() { String::new() } else { format!(" ({name})") };
            blame(function, error, format_args!("argument {position}{name}"))
        }
        blame_nth(self.name, error, self.taken.get(), name)
    }

    #[inline(always)]
    pub(crate) fn blame(&self, error: Error, part: std::fmt::Arguments<'_>) -> Error {
        blame(self.name, error, part)
    }
}

#[cold]
fn blame(function: &str, mut error: Error, part: std::fmt::Arguments<'_>) -> Error {
    if let Error::Conversion(error) = &mut error {
        error.subject = format!("{function}(): {part}");
    }
    error
}

/// What a host function captures.
struct Host<F> {
    engine: WeakEngine,
    /// For messages.
    name: Box<str>,
    body: Shielded<F>,
}

impl<F> surmise_runtime::Trace for Host<F> {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.retain(size_of::<F>() + self.name.len());
    }
}

impl<F: Fn(&Call<'_>) -> Result<()> + Send + 'static> Host<F> {
    const FUNCTION: &'static Builtin = &Builtin::new("", 0, Self::call);
    const CONSTRUCTOR: &'static Builtin = &Builtin::constructor("", 0, Self::call);

    fn call(vm: &mut Vm, args: &Args) -> JsResult {
        let host = args.captured().as_boxed::<Self>().expect("made by `new_function`");
        let result = host.engine.lend(vm, |loan| {
            let call = Call { loan, args, name: &host.name, taken: Cell::new(0), result: Cell::new(Raw::UNDEFINED) };
            (*host.body)(&call).map(|()| call.result.get())
        });
        let result = result.map_err(|error| error.throw(vm));
        // A limit ends the script whatever the function has made of the error.
        vm.poll().and(result)
    }
}

/// How a host function looks to scripts.
#[derive(Clone, Copy)]
pub(crate) struct Signature<'a> {
    pub name: &'a str,
    /// The name that messages use.
    pub full_name: &'a str,
    pub length: usize,
    pub constructs: bool,
}

pub(crate) fn new_function<F>(vm: &mut Vm, signature: Signature<'_>, body: F) -> Gc<Object>
where
    F: Fn(&Call<'_>) -> Result<()> + Send + 'static,
{
    vm.heap.charge(size_of::<F>());
    let host = Host { engine: WeakEngine::of(vm), name: signature.full_name.into(), body: Shielded::new(body.into()) };
    let host = Raw::cell(vm.new_boxed(host));
    new_native(vm, signature, if signature.constructs { Host::<F>::CONSTRUCTOR } else { Host::<F>::FUNCTION }, host)
}

fn new_native(vm: &mut Vm, signature: Signature<'_>, builtin: &'static Builtin, host: Raw) -> Gc<Object> {
    let (function, name) = (vm.new_native_closure(builtin, host), vm.atom(signature.name));
    for (key, value) in [(vm.names.length, signature.length.into()), (vm.names.name, name.into())] {
        vm.put_own(function, key, OwnProperty::data(value, Attributes::CONFIGURABLE));
    }
    function
}
