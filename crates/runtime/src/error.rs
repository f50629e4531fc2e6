//! Throwing, catching, and making errors.

use surmise_bytecode::{ErrorKind, SyntaxError};

use crate::*;

/// Shows that an exception is pending in the [`Vm`].
#[derive(Clone, Copy, Debug)]
pub struct Thrown(());

/// A value, or the sign that an exception is pending.
pub type JsResult<T = Value> = Result<T, Thrown>;

impl Thrown {
    /// Reads an entry point's result.
    #[inline(always)]
    pub fn check(result: Value) -> JsResult {
        if result == Value::EXCEPTION { Err(Thrown(())) } else { Ok(result) }
    }

    /// Makes an entry point's result.
    #[inline(always)]
    pub fn encode(result: JsResult) -> Value {
        result.unwrap_or(Value::EXCEPTION)
    }
}

/// The payload of an error object.
#[derive(Default)]
pub struct ErrorData {
    /// Where the error was made, innermost first.
    pub positions: Vec<Position>,
    /// The `stack` property, once it has been read or assigned.
    pub stack: Option<Value>,
    /// Set if source text was refused.
    pub syntax: Option<Box<SyntaxError>>,
}

impl ErrorData {
    /// What `Error.stackTraceLimit` starts as.
    pub const DEFAULT_STACK_TRACE_LIMIT: usize = 10;
}

impl Trace for ErrorData {
    fn trace(&self, visitor: &mut Visitor) {
        self.positions.trace(visitor);
        self.stack.trace(visitor);
        visitor.retain(size_of_val(&*self.positions) + self.syntax.as_deref().map_or(0, refusal_bytes));
    }
}

fn refusal_bytes(refusal: &SyntaxError) -> usize {
    refusal.message.len() + refusal.source.bytes().len()
}

impl Vm {
    /// Makes the value the pending exception.
    pub fn throw(&mut self, value: impl Into<Value>) -> Thrown {
        self.exception = value.into();
        Thrown(())
    }

    /// Takes the pending exception. Fails, and leaves it pending, if scripts may not catch it.
    pub fn catch(&mut self, thrown: Thrown) -> JsResult {
        if self.terminating.is_some() { Err(thrown) } else { Ok(self.take_caught()) }
    }

    /// Takes the pending exception, for a handler.
    #[inline]
    pub fn take_caught(&mut self) -> Value {
        std::mem::take(&mut self.exception)
    }

    /// Whether scripts may catch the pending exception.
    #[inline]
    pub fn can_catch(&self) -> bool {
        self.terminating.is_none()
    }

    /// Takes the pending exception, for the host. With it comes the reason, if it ends the script.
    pub fn take_exception(&mut self, _: Thrown) -> (Value, Option<Stop>) {
        (std::mem::take(&mut self.exception), std::mem::take(&mut self.terminating))
    }

    /// An error with the current stack and no message.
    pub fn new_error_with_prototype(&mut self, prototype: Gc<Object>) -> Gc<Instance<ErrorData>> {
        self.new_error_below(prototype, None)
    }

    /// An error whose stack starts with the caller of `hidden`, if that is given.
    pub fn new_error_below(&mut self, prototype: Gc<Object>, hidden: Option<Gc<Closure>>) -> Gc<Instance<ErrorData>> {
        let limit = self.stack_trace_limit();
        let is_hidden = |position: Position| hidden.is_some_and(|hidden| hidden.context.code == position.context.code);
        let positions: Vec<Position> = self
            .positions()
            .skip_while(|&position| hidden.is_some() && !is_hidden(position))
            .skip(usize::from(hidden.is_some()))
            .filter(|position| !position.context.code.template.builtin)
            .take(limit.unwrap_or(0))
            .collect();
        self.heap.charge(size_of_val(&*positions));
        let stack = limit.is_none().then_some(Value::UNDEFINED);
        let error = self.new_instance(prototype, ErrorData { positions, stack, syntax: None });
        let (key, property) = (self.names.stack, self.stack_property());
        self.add_property(error.object(), key, property.slot, property.attributes);
        error
    }

    /// The accessor that formats a stack when it is first read.
    pub fn stack_property(&mut self) -> OwnProperty {
        let [getter, setter] = [Standard::StackGetter, Standard::StackSetter].map(|id| self.standard(id).into());
        OwnProperty {
            slot: Accessor { getter, setter }.into_value(self),
            attributes: Attributes::ACCESSOR | Attributes::CONFIGURABLE,
        }
    }

    /// `Error.stackTraceLimit`. Anything but a number turns stacks off.
    fn stack_trace_limit(&mut self) -> Option<usize> {
        let Some(class) = self.realm.existing(Standard::Error) else {
            return Some(ErrorData::DEFAULT_STACK_TRACE_LIMIT);
        };
        let limit = self.ordinary_own_property(class, self.names.stack_trace_limit)?;
        limit.value()?.as_number().map(|limit| limit as usize)
    }

    /// An error with the current stack.
    pub fn new_error(&mut self, prototype: Standard, message: &str) -> Gc<Instance<ErrorData>> {
        /// A message may quote a name of any length.
        const LONGEST: usize = 1 << 16;
        let message = &message[..message.floor_char_boundary(LONGEST)];
        let (prototype, message, key) = (self.standard(prototype), self.new_string(message), self.names.message);
        let error = self.new_error_with_prototype(prototype);
        self.add_property(error.object(), key, message.into(), Attributes::HIDDEN);
        error
    }

    /// Throws a new error that inherits from `prototype`.
    #[cold]
    #[inline(never)]
    pub fn throw_error(&mut self, prototype: Standard, message: &str) -> Thrown {
        let error = self.new_error(prototype, message);
        self.throw(error)
    }

    /// Throws a `TypeError`.
    #[cold]
    pub fn type_error(&mut self, message: impl AsRef<str>) -> Thrown {
        self.throw_error(Standard::TypeErrorPrototype, message.as_ref())
    }

    /// Throws a `RangeError`.
    #[cold]
    pub fn range_error(&mut self, message: impl AsRef<str>) -> Thrown {
        self.throw_error(Standard::RangeErrorPrototype, message.as_ref())
    }

    /// Throws a `ReferenceError`.
    #[cold]
    pub fn reference_error(&mut self, message: impl AsRef<str>) -> Thrown {
        self.throw_error(Standard::ReferenceErrorPrototype, message.as_ref())
    }

    /// Throws a `SyntaxError`.
    #[cold]
    pub fn syntax_error(&mut self, message: impl AsRef<str>) -> Thrown {
        self.throw_error(Standard::SyntaxErrorPrototype, message.as_ref())
    }

    /// Throws the `RangeError` of too deep a recursion.
    #[cold]
    pub fn stack_overflow(&mut self) -> Thrown {
        self.range_error("Maximum call stack size exceeded")
    }

    /// Throws the `RangeError` of too long a string.
    #[cold]
    pub fn string_too_long(&mut self) -> Thrown {
        self.range_error("Invalid string length")
    }

    /// Throws the `ReferenceError` of a binding that is used too early.
    #[cold]
    pub fn uninitialized_error(&mut self, name: Value) -> Thrown {
        self.reference_error(match self.describe(name).trim_matches('"') {
            "this" => "Must call super constructor in derived class before accessing 'this' or returning from derived constructor".into(),
            name => format!("Cannot access '{name}' before initialization"),
        })
    }

    /// Throws what the parser or compiler reported.
    #[cold]
    pub fn throw_syntax_error(&mut self, refusal: SyntaxError) -> Thrown {
        if refusal.kind == ErrorKind::StackOverflow {
            return self.stack_overflow();
        }
        let error = self.new_error(Standard::SyntaxErrorPrototype, &refusal.message);
        self.heap.charge(refusal_bytes(&refusal));
        error.edit_untraced().syntax = Some(Box::new(refusal));
        self.throw(error)
    }

    /// A `TypeError` about what the running instruction calls, constructs or iterates over.
    #[cold]
    pub fn operand_error(&mut self, operand: Value, complaint: &str) -> Thrown {
        let written =
            self.positions().next().and_then(|Position { context, pc }| context.code.body().function.culprit(pc));
        self.type_error(format!("{} {complaint}", written.unwrap_or_else(|| self.describe(operand))))
    }

    /// Refuses a plain call of the constructor `name`.
    #[inline]
    pub fn require_new(&mut self, args: &Args, name: impl std::fmt::Display) -> JsResult<()> {
        if args.new_target().is_undefined() {
            return Err(self.type_error(format!("Constructor {name} requires 'new'")));
        }
        Ok(())
    }

    /// The value as a function, or a `TypeError` that describes it.
    #[inline]
    pub fn expect_callable(&mut self, value: Value) -> JsResult<Gc<Object>> {
        value
            .as_object()
            .filter(|object| object.kind().is_callable())
            .ok_or_else(|| self.type_error(format!("{} is not a function", self.describe(value))))
    }

    /// The value as an object with the payload `T`, or a `TypeError` that names `method`.
    #[inline(always)]
    pub fn expect_instance<T: Trace + 'static>(&mut self, value: Value, method: &str) -> JsResult<Gc<Instance<T>>> {
        value.as_instance().ok_or_else(|| self.incompatible_receiver(value, method))
    }

    #[cold]
    fn incompatible_receiver(&mut self, value: Value, method: &str) -> Thrown {
        self.type_error(format!("Method {method} called on incompatible receiver {}", self.describe(value)))
    }

    /// A short description for a message. It runs no JavaScript.
    #[inline]
    pub fn describe(&self, value: Value) -> String {
        describe(value)
    }
}

/// As [`Vm::describe`].
pub fn describe(value: Value) -> String {
    const LONGEST: usize = 100;
    match value.unpack() {
        Unpacked::Undefined => "undefined".into(),
        Unpacked::Null => "null".into(),
        Unpacked::Boolean(flag) => flag.to_string(),
        Unpacked::Number(number) => ryu_js::Buffer::new().format(number).into(),
        Unpacked::String(string) if string.len() > LONGEST => format!("a string of {} characters", string.len()),
        Unpacked::String(string) => format!("\"{}\"", string.to_lossy()),
        Unpacked::Symbol(symbol) => Key::from(symbol).to_string(),
        Unpacked::BigInt(bigint) if bigint.to_big().bits() > 3 * LONGEST as u64 => "a BigInt".into(),
        Unpacked::BigInt(bigint) => format!("{}n", bigint.to_big()),
        Unpacked::Object(object) if object.kind().is_callable() => "function".into(),
        Unpacked::Object(object) if object.kind() == Kind::Array => "[object Array]".into(),
        Unpacked::Object(_) => "#<Object>".into(),
    }
}
