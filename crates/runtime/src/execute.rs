//! The slow path of each instruction, with its feedback. The interpreter comes here when a fast path misses, and
//! optimized code for whatever it does not specialize.

use surmise_bytecode::{CallSlot, Comparison, Const, Dst, Instr, Jump, Reg, Regs, TypeSlot};
use surmise_feedback::{CallSite, SiteSlot};

use crate::*;

/// What an instruction works on.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Activation {
    /// The function, with its feedback.
    pub context: Gc<Boxed<Context>>,
    /// The first register.
    pub registers: *mut Value,
    /// The arguments, after the callee and `this`. Only instructions about `arguments` look at them.
    pub arguments: *const Value,
    /// How many arguments were passed.
    pub argument_count: usize,
}

const NEXT: Jump = Jump(1);

/// The safe methods rely on the promise that [`Vm::execute`] asks for.
impl Activation {
    #[inline]
    fn get(&self, reg: Reg) -> Value {
        // SAFETY: the instruction's registers exist.
        unsafe { self.registers.add(reg.index()).read() }
    }

    #[inline(always)]
    fn range(&self, regs: Regs) -> &[Value] {
        // SAFETY: the instruction's registers exist.
        unsafe { std::slice::from_raw_parts(self.registers.add(regs.first.index()), regs.count.into()) }
    }

    #[inline(always)]
    fn set(&self, dst: Dst, value: impl Into<Value>) -> JsResult<Jump> {
        // SAFETY: the instruction's registers exist.
        unsafe { self.registers.add(dst.0.index()).write(value.into()) };
        Ok(NEXT)
    }

    #[inline]
    fn site<'a, S: SiteSlot>(&self, slot: S) -> &'a mut S::Site {
        // SAFETY: the instruction belongs to the context.
        unsafe { self.context.sites().get(slot) }
    }

    #[inline]
    fn constant(&self, index: Const) -> Value {
        // SAFETY: the instruction belongs to the context.
        unsafe { self.context.constants.add(index.index()).read() }
    }

    #[inline]
    fn list(&self, index: Const) -> Gc<Values> {
        // SAFETY: the verifier has checked the kind of constant.
        unsafe { self.constant(index).assume() }
    }

    #[inline]
    fn name(&self, index: Const) -> Key {
        // SAFETY: the verifier has checked the kind of constant.
        unsafe { Key::assume(self.constant(index)) }
    }

    #[inline]
    fn arguments(&self) -> &[Value] {
        // SAFETY: a function that uses its arguments keeps them.
        unsafe { std::slice::from_raw_parts(self.arguments, self.argument_count) }
    }

    fn new_arguments(&self, vm: &mut Vm) -> Value {
        // SAFETY: the arguments are part of a call's window.
        vm.new_arguments(&self.context.code, unsafe { self.arguments.sub(2).read().assume() }, self.arguments()).into()
    }

    /// The `arguments` object in `reg`, which is made now if it is still the hole.
    fn arguments_object(&self, vm: &mut Vm, reg: Reg) -> JsResult {
        if self.get(reg).is_hole() {
            self.set(Dst(reg), self.new_arguments(vm))?;
        }
        Ok(self.get(reg))
    }

    fn binary(&self, vm: &mut Vm, op: BinaryOp, dst: Dst, a: Reg, b: Value, slot: TypeSlot) -> JsResult<Jump> {
        let a = self.get(a);
        self.site(slot).note_numeric(a);
        self.site(slot).note_numeric(b);
        let result = vm.binary(op, a, b)?;
        self.site(slot).note_result(result);
        self.set(dst, result)
    }

    fn unary(&self, vm: &mut Vm, op: UnaryOp, dst: Dst, src: Reg, slot: TypeSlot) -> JsResult<Jump> {
        self.site(slot).note_numeric(self.get(src));
        let result = vm.unary(op, self.get(src))?;
        self.site(slot).note_result(result);
        self.set(dst, result)
    }

    fn compare(&self, vm: &mut Vm, op: Comparison, a: Reg, b: Value, slot: TypeSlot) -> JsResult<bool> {
        self.site(slot).note(Types::of(self.get(a)) | Types::of(b));
        vm.compare(op, self.get(a), b)
    }

    #[inline(always)]
    fn noted(&self, reg: Reg, slot: TypeSlot) -> Value {
        self.site(slot).note_value(self.get(reg));
        self.get(reg)
    }

    fn callee(&self, vm: &mut Vm, reg: Reg, slot: CallSlot) -> Value {
        vm.note_call(self.context, self.site(slot), self.get(reg));
        self.get(reg)
    }
}

impl Vm {
    /// Records a call's target in a site of `context`. Returns whether the site has a private context for it.
    #[inline(always)]
    pub fn note_call(&mut self, context: Gc<Boxed<Context>>, site: &mut CallSite, callee: Value) -> bool {
        let family = Closure::family(callee);
        !site.count(callee, family) && self.note_other_call(context, site, callee, family)
    }

    #[inline(never)]
    fn note_other_call(
        &mut self,
        context: Gc<Boxed<Context>>,
        site: &mut CallSite,
        callee: Value,
        family: Value,
    ) -> bool {
        if !callee.is_callable() {
            site.give_up();
        } else if site.record(callee, family) {
            self.barrier(context);
        }
        site.target(family).is_some_and(|target| target.private().is_some())
    }

    /// Performs any instruction but a move, a plain jump, a call with a window, a use of an environment, or one
    /// that enters or leaves a frame. Gives the distance to the next instruction.
    ///
    /// # Safety
    /// The instruction must be one of the context's, apart from the numbering of its registers, and those must
    /// exist and be visible to the collector. [`Vm::running`] must be the instruction's position.
    #[inline(always)]
    pub unsafe fn execute(&mut self, at: &Activation, instr: &Instr) -> JsResult<Jump> {
        if let Some((op, dst, a, b, slot)) = binary_parts(instr) {
            return at.binary(self, op, dst, a, b.resolve(at), slot);
        }
        if let Some((op, dst, src, slot)) = unary_parts(instr) {
            return at.unary(self, op, dst, src, slot);
        }
        if let Some(Branch { op, when, a, b, to, slot }) = branch_parts(instr) {
            return Ok(if at.compare(self, op, a, b.resolve(at), slot)? == when { to } else { NEXT });
        }
        let done = |result: JsResult<()>| result.map(|()| NEXT);
        match *instr {
            Instr::CoerceThis { this, slot } => at.set(Dst(this.0), self.coerce_this(at.noted(this.0, slot))?),
            Instr::CheckInitialized { name, .. } | Instr::LoadScoped { name, .. } | Instr::LoadOuter { name, .. } => {
                Err(self.uninitialized_error(at.constant(name)))
            }
            Instr::LoadGlobal { missing_is_undefined, dst, name, slot } => {
                at.set(dst, self.load_global(at.site(slot), at.name(name), missing_is_undefined)?)
            }
            Instr::StoreGlobal { strict, src, name, slot } => {
                done(self.store_global(at.site(slot), at.name(name), at.get(src), strict))
            }

            Instr::ToString { dst, src, slot } => at.set(dst, self.to_string(at.noted(src, slot))?),
            Instr::ToKey { dst, object, src, slot } => {
                let key = at.noted(src, slot);
                if !key.is_object() {
                    return at.set(dst, key);
                }
                self.to_object(at.get(object))?;
                at.set(dst, self.to_primitive(key, Hint::String)?)
            }
            Instr::Typeof { dst, src } => at.set(dst, self.type_string(Vm::type_name(at.get(src)))),
            Instr::Compare { op, dst, a, b, slot } => at.set(dst, at.compare(self, op, a, at.get(b), slot)?),
            Instr::InstanceOf { dst, value, class, slot } => {
                let class = at.callee(self, class, slot);
                at.set(dst, self.instance_of(at.get(value), class)?)
            }
            Instr::In { dst, key, object, slot } => {
                at.set(dst, self.has_at_site(at.site(slot), at.get(key), at.get(object))?)
            }

            Instr::GetProperty { dst, object, name, slot } => {
                at.set(dst, self.load_named(at.site(slot), at.get(object), at.name(name), at.get(object))?)
            }
            Instr::GetSuper { dst, object, this, name, slot } => {
                at.set(dst, self.load_named(at.site(slot), at.get(object), at.name(name), at.get(this))?)
            }
            Instr::SetProperty { strict, object, src, name, slot } => done(self.store_named(
                at.site(slot),
                at.get(object),
                at.name(name),
                at.get(src),
                StoreMode::assign(strict),
            )),
            Instr::DefineProperty { object, src, name, slot } => {
                done(self.store_named(at.site(slot), at.get(object), at.name(name), at.get(src), StoreMode::Define))
            }
            Instr::GetKeyed { dst, object, key, slot } | Instr::GetPrivate { dst, object, key, slot } => {
                at.set(dst, self.load_keyed(at.site(slot), at.get(object), at.get(key))?)
            }
            Instr::SetKeyed { strict, object, key, src, slot } => done(self.store_keyed(
                at.site(slot),
                at.get(object),
                at.get(key),
                at.get(src),
                StoreMode::assign(strict),
            )),
            Instr::SetPrivate { object, key, src, slot } => {
                done(self.store_keyed(at.site(slot), at.get(object), at.get(key), at.get(src), StoreMode::Strict))
            }
            Instr::DefineKeyed { object, key, src, slot } | Instr::DefinePrivate { object, key, src, slot } => {
                done(self.store_keyed(at.site(slot), at.get(object), at.get(key), at.get(src), StoreMode::Define))
            }
            Instr::GetPrototype { dst, object, slot } => {
                let object = self.to_object(at.get(object))?;
                at.set(dst, self.load_prototype(at.site(slot), object))
            }

            Instr::NewObject { dst, values, keys, slot } => {
                at.set(dst, self.object_literal(at.context, at.site(slot), at.list(keys), at.range(values)))
            }
            Instr::NewArray { dst, values, slot } => {
                at.set(dst, self.array_literal(at.context, at.site(slot), at.range(values)))
            }
            Instr::NewConstArray { dst, values, slot } => {
                at.set(dst, self.array_literal(at.context, at.site(slot), at.list(values).as_slice()))
            }
            Instr::ArrayAppend { array, src } => {
                at.get(array).as_array().expect("an array literal").push(self, at.get(src));
                Ok(NEXT)
            }
            Instr::NewClosure { dst, env, function, slot } => {
                let context = self.site_context(at.context, at.site(slot), function);
                at.set(dst, Closure::object(self.new_closure(context, at.get(env))))
            }
            Instr::NewRegExp { dst, pattern, flags, slot } => {
                at.set(dst, self.regexp_literal(at.context, at.site(slot), at.constant(pattern), at.constant(flags)))
            }

            Instr::NewArguments { dst } => at.set(dst, at.new_arguments(self)),
            Instr::NewRest { dst, skip } => {
                at.set(dst, self.new_array(at.arguments().get(skip.into()..).unwrap_or_default()))
            }
            Instr::ArgumentCount { dst, arguments, slot } => match at.get(arguments) {
                Value::HOLE => at.set(dst, at.argument_count),
                _ => at.set(dst, self.get_value(at.noted(arguments, slot), self.names.length)?),
            },
            Instr::ArgumentAt { dst, arguments, key, slot } => {
                let key = at.noted(key, slot);
                let position = key
                    .as_int()
                    .and_then(|index| usize::try_from(index).ok())
                    .filter(|_| at.get(arguments.0).is_hole());
                match position.map(|position| at.arguments().get(position)) {
                    Some(Some(&argument)) => at.set(dst, argument),
                    Some(None) if !self.prototypes_lack_elements.has_fired() => at.set(dst, Value::UNDEFINED),
                    _ => {
                        at.site(slot).note(Types::ANY);
                        let (object, key) = (at.arguments_object(self, arguments.0)?, self.to_key(key)?);
                        at.set(dst, self.get_value(object, key)?)
                    }
                }
            }
            Instr::ApplyArguments { dst, apply, callee, this, arguments, slot } => {
                let is_apply = matches!(Native::intrinsic_of(at.get(apply)), Some(Intrinsic::FunctionApply));
                if is_apply && at.get(arguments.0).is_hole() && at.get(callee).is_callable() {
                    let callee = at.callee(self, callee, slot);
                    return at.set(dst, self.call(callee, at.get(this), at.arguments())?);
                }
                at.site(slot).give_up();
                let object = at.arguments_object(self, arguments.0)?;
                at.set(dst, self.call(at.get(apply), at.get(callee), &[at.get(this), object])?)
            }
            Instr::CallSpread { dst, callee, this, array, slot } => {
                let callee = at.callee(self, callee, slot);
                at.set(dst, self.call_spread(callee, at.get(this), at.get(array), Value::UNDEFINED)?)
            }
            Instr::ConstructSpread { dst, callee, new_target, array, slot } => {
                let callee = at.callee(self, callee, slot);
                let new_target = if at.get(new_target).is_undefined() { Value::NULL } else { at.get(new_target) };
                at.set(dst, self.call_spread(callee, Value::HOLE, at.get(array), new_target)?)
            }
            Instr::Runtime { op, dst, args } => at.set(dst, language::operation(op)(self, at.range(args))?),
            Instr::Throw { src } => Err(self.throw(at.get(src))),

            Instr::JumpPlainArray { when, src, to, slot } => {
                let is_plain = self.is_plain_array(at.get(src));
                at.site(slot).note(if is_plain { Types::INT } else { Types::OBJECT });
                Ok(if is_plain == when { to } else { NEXT })
            }
            Instr::IteratorOpen { iterator, cursor, src, slot } => {
                at.site(slot).note(Types::NULLISH);
                let iter = self.iterate(at.get(src))?;
                at.site(slot).note(if iter.cursor.is_int() { Types::INT } else { Types::OBJECT });
                at.set(iterator, iter.iterator).and(at.set(cursor, iter.cursor))
            }
            Instr::IteratorNext { dst, iterator, cursor, done, slot } => {
                let mut iter = Iter { iterator: at.get(iterator), cursor: at.get(cursor.0) };
                let step = iter.quick_step(self, false);
                at.site(slot).note(match step {
                    QuickStep::Declined if iter.cursor.is_int() => Types::INT,
                    QuickStep::Declined => QuickStep::SLOW,
                    QuickStep::Done => QuickStep::END,
                    QuickStep::One(_) => QuickStep::SINGLES,
                    QuickStep::Pair(..) => QuickStep::PAIRS,
                });
                if !matches!(step, QuickStep::Declined) {
                    return step.value(self).map_or(Ok(done), |value| at.set(dst, value));
                }
                if iter.array().is_some_and(|(array, position)| {
                    !array.indexing().is_readable() || array.dense_elements().get(position) == Some(&Value::HOLE)
                }) {
                    at.site(slot).note(Types::ANY);
                }
                match iter.next(self)? {
                    Some(value) => at.set(Dst(cursor.0), iter.cursor).and(at.set(dst, value)),
                    None => Ok(done),
                }
            }
            Instr::KeysOpen { keys, src } => at.set(keys, self.open_keys(at.get(src))?),
            Instr::KeysNext { dst, keys, done } => {
                self.next_key(at.get(keys), at.context)?.map_or(Ok(done), |key| at.set(dst, key))
            }
            _ => unreachable!("{} has no slow path", instr.name()),
        }
    }
}

impl Second {
    fn resolve(self, at: &Activation) -> Value {
        match self {
            Second::Register(reg) => at.get(reg),
            Second::Int(int) => Value::int(int),
            Second::Constant(index) => at.constant(index),
        }
    }
}
