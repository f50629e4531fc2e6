//! The operations that `Instr::Runtime` calls.
//!
//! Each comment gives the arguments and, after an arrow, the result; without one the result is `undefined`. A `name`
//! is a string, a flag is a boolean, and a `site` is an int32 index into a table of the running function.
//!
//! # Coroutines
//!
//! `Suspend` returns from the frame as `Return` does, but leaves the coroutine suspended. So a resumer that gets a
//! value back tells the two apart by the coroutine's state, and a throw always finishes it. The code after `Resume`
//! acts on the mode itself: it throws, or returns through `finally` blocks. With `suspend x` for the pair:
//!
//! ```text
//! generator        parameters; co = NewGenerator(callee); suspend co; body; Return v
//!   yield v        suspend v
//!   yield* v       a loop over GetIterator(v) around: YieldResultAsIs(co); suspend result
//! async function   co = NewAsyncFunction(); try { parameters; body } catch (e) { Return AsyncReject(co, e) }
//!   await v        suspend Await(co, v)
//!   return v       Return AsyncResolve(co, v)
//! async generator  parameters; co = NewAsyncGenerator(callee); suspend co; body; Return v
//!   yield v        suspend (await v); in Return mode, the code awaits what was sent and then returns it
//!   return v       Return (await v)
//! module           env = NewEnv; hoisted functions; co = NewModuleCoroutine(module, env); suspend co; body
//! ```
//!
//! The first resumption must be in `Next` mode: a coroutine that is told to throw or return before it has started is
//! finished without running. An async generator's suspension is a `yield` unless `Await` came just before it. The
//! body of a module with top-level `await` ends as an async function's does; any other plainly returns or throws.
//!
//! # Modules
//!
//! A module's code must be closed over an environment without a parent whose slot 0 holds `module`, any value that
//! identifies the module to the operations here. An import is an ordinary slot of the importer's environment, which
//! starts as the hole. Once every module of a graph has run to its first suspension, the linker copies into each
//! such slot the exporter's current value, or a namespace. `PublishExport` keeps the copies current from then on.

macro_rules! runtime_ops {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// An operation too rare or too large for an instruction of its own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum RuntimeOp { $($(#[$doc])* $name,)* }

        impl RuntimeOp {
            /// Every operation, in the order of their numbers.
            pub const ALL: &[RuntimeOp] = &[$(RuntimeOp::$name),*];

            /// As the disassembler prints it.
            pub fn name(self) -> &'static str {
                match self { $(RuntimeOp::$name => stringify!($name),)* }
            }
        }
    };
}

runtime_ops! {
    /// `(value) -> object`
    ToObject,
    /// `(message) -> error`
    NewTypeError,
    /// `(message) -> error`
    NewReferenceError,
    /// `() -> object`: the `this` of global code.
    GlobalThis,

    /// `(is_eval)`: checks [`Function::globals`](crate::Function::globals) for conflicts, then creates them all.
    DeclareGlobals,
    /// `(name, closure, is_eval)`
    DeclareGlobalFunction,
    /// `(name, value)`: initializes a global `let`, `const` or class.
    InitializeGlobal,
    /// `(name, closure)`: assigns a block's function to the global variable, unless a lexical binding has the name.
    CopyBlockFunction,
    /// `(name) -> boolean`
    DeleteGlobal,

    /// `(value) -> boolean`: whether it is this realm's `eval`.
    IsEval,
    /// `(arguments, site, env) -> value`: `arguments` is an array literal, and `site` one of
    /// [`Function::eval_sites`](crate::Function::eval_sites).
    DirectEval,
    /// `() -> object`: empty and without a prototype, for the variables that sloppy `eval` declares.
    NewVarObject,
    /// `(var_object, name)`: adds the variable unless it is there.
    DeclareEvalVariable,
    /// `(object, name) -> boolean`: whether `with (object)` binds the name.
    WithHas,
    /// `(object, name, strict) -> value`: reads a name that was found on a `with` object or a var object.
    WithGet,
    /// `(object, name, value, strict)`
    WithSet,

    /// `(object, key, strict) -> boolean`
    Delete,
    /// `(object, value)`: `__proto__: value` in a literal.
    SetLiteralPrototype,
    /// `(object, source)`: `...source` in an object literal.
    CopyProperties,
    /// `(source, ...keys) -> object`: the rest of an object pattern, or a literal that begins with a spread.
    ObjectRest,
    /// `(site) -> array`: the same object for each run of one of
    /// [`Function::template_sites`](crate::Function::template_sites).
    TemplateObject,
    /// `(arguments, env) -> object`: given the result of `NewArguments`, an object whose elements alias
    /// [`Function::parameter_slots`](crate::Function::parameter_slots).
    MapArguments,

    /// `(heritage) -> object`: checks the heritage, which is the hole if there is none, and makes the prototype.
    NewClassPrototype,
    /// `(constructor, prototype, heritage)`: links a new class's constructor to both.
    LinkClass,
    /// `(object, key, closure, enumerable)`
    DefineMethod,
    /// `(object, key, closure, enumerable)`
    DefineGetter,
    /// `(object, key, closure, enumerable)`
    DefineSetter,
    /// `(closure, key, prefix)`: names a new function after a computed key. The prefix is "", "get " or "set ".
    SetFunctionName,
    /// `(description) -> private name`
    NewPrivateName,
    /// `(value, private name) -> boolean`: throws unless `value` is an object.
    HasPrivate,
    /// `(prototype, key, this) -> value`
    GetSuperKeyed,
    /// `(prototype, key, value, this, strict)`
    SetSuper,

    /// `(array, iterable)`: `...iterable` in an array literal or in arguments.
    AppendSpread,
    /// `(iterator, cursor) -> cursor`: steps without reading the value. Gives the hole at the end.
    IteratorSkip,
    /// `(iterator, cursor) -> array`: all the remaining values.
    IteratorRest,
    /// `(iterator, cursor)`: calls `return`. Does nothing for an int32 cursor while array iteration is pristine.
    IteratorClose,
    /// `(iterator, cursor)`: the same while an exception is on its way, so whatever `return` does is ignored.
    IteratorAbort,
    /// `(iterable) -> object`: calls `[Symbol.iterator]`, and does not read `next`.
    GetIterator,
    /// `(value) -> error`: says that it is not iterable.
    NewNotIterableError,

    /// `() -> resources`: the state of a scope with `using` declarations.
    NewResources,
    /// `(resources, value, is_async)`
    AddResource,
    /// `(resources, error)`: records a failure, which suppresses any before it.
    RecordDisposalError,
    /// `(resources) -> value`: disposes until there is a value to await. When nothing is left, throws the recorded
    /// failure or gives the hole.
    DisposeResources,

    /// `(callee) -> generator`: not yet started, and inheriting from `callee.prototype`. It is its own coroutine.
    NewGenerator,
    /// `(generator)`: the next suspension's value is an iterator result, for `next` to return without wrapping it.
    YieldResultAsIs,
    /// `() -> coroutine`: already running, with a new pending promise.
    NewAsyncFunction,
    /// `(callee) -> generator`: like `NewGenerator`.
    NewAsyncGenerator,
    /// `(coroutine, value) -> promise`: arranges to resume the coroutine, in `Next` or `Throw` mode, when the value
    /// settles. Gives the coroutine's own promise, or `undefined` for an async generator. May throw.
    Await,
    /// `(coroutine, value) -> promise`: resolves the coroutine's promise, and gives it.
    AsyncResolve,
    /// `(coroutine, error) -> promise`: rejects the coroutine's promise, and gives it.
    AsyncReject,
    /// `(iterable) -> object`: calls `[Symbol.asyncIterator]`, or wraps a synchronous iterator in an async one.
    /// Ordinary bytecode then reads and calls its `next`, `throw` and `return`.
    GetAsyncIterator,

    /// `(module, env) -> coroutine`: not yet started. `env` has the slots that [`ModuleInfo`](crate::ModuleInfo)
    /// names, and is `undefined` if the module has no environment.
    NewModuleCoroutine,
    /// `(module, slot, value)`: the exported variable in the int32 `slot` was just given `value`. Copies it to every
    /// import that is linked to that variable.
    PublishExport,
    /// `(module) -> object`
    ImportMeta,
    /// `(specifier, options) -> promise`: `import()`, relative to the running function's source.
    DynamicImport,
}

/// The message of the `TypeError` when an iterable gives a primitive for its iterator.
pub const NOT_AN_ITERATOR: &str = "Result of the Symbol.iterator method is not an object";
