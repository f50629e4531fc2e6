//! The loop. Its state is three locals whose addresses are never taken, so that they stay in registers.

use std::hint::{cold_path, unreachable_unchecked};

use surmise_bytecode::{Comparison, Instr, Reg};
use surmise_runtime::*;

use crate::fast;
use crate::frames::{self, Entered};

/// Runs from `start.pc` until the nearest entry frame returns. Gives [`Value::EXCEPTION`] if it throws instead, or
/// [`frames::RESTART`].
///
/// # Safety
/// `start` must be the innermost frame, over verified bytecode. With `OBSERVED`, the machine must have a marker.
#[inline(never)]
pub(crate) unsafe fn run<const OBSERVED: bool>(vm: &mut Vm, start: *mut Frame) -> Value {
    // SAFETY: the verifier has checked every register, constant, slot and jump. The compiler puts an environment
    // or an array literal wherever an instruction expects one.
    unsafe {
        let mut frame = start;
        let mut pc = (*frame).pc;
        let mut sites = (*frame).context.sites();
        let marker = if OBSERVED { &raw const **vm.marker().unwrap_unchecked() } else { std::ptr::null() };

        macro_rules! get {
            ($reg:expr) => {
                Frame::register(frame, $reg).read()
            };
        }
        macro_rules! set {
            ($dst:expr, $value:expr) => {{
                let value: Value = $value;
                Frame::register(frame, $dst.0).write(value)
            }};
        }
        macro_rules! constant {
            ($index:expr) => {
                context!().constants.add($index.index()).read()
            };
        }
        macro_rules! context {
            () => {
                (*frame).context.edit_untraced()
            };
        }
        macro_rules! range {
            ($regs:expr) => {
                std::slice::from_raw_parts(Frame::register(frame, $regs.first), $regs.count.into())
            };
        }
        macro_rules! outer_env {
            ($depth:expr) => {
                (0..$depth)
                    .fold(Env::assume(get!(Reg::CALLEE).assume::<Closure>().env), |env, _| Env::assume(env.parent()))
                    .values()
            };
        }

        'dispatch: loop {
            if OBSERVED && Vm::mark_instruction(&*marker, &(*frame).context, pc) {
                frames::sample(vm, frame, pc);
            }
            macro_rules! advance {
                ($distance:expr) => {{
                    pc = pc.offset($distance as isize);
                    continue 'dispatch;
                }};
            }
            macro_rules! finish {
                ($dst:expr, $value:expr) => {{
                    set!($dst, $value);
                    advance!(1)
                }};
            }
            macro_rules! branch {
                ($taken:expr, $to:expr) => {{
                    if $taken {
                        // A conditional move would make the next dispatch wait for the test.
                        surmise_platform::keep_branch();
                        advance!($to.0)
                    }
                    advance!(1)
                }};
            }

            'throw: {
                'slow: {
                    macro_rules! or_slow {
                        ($attempt:expr) => {
                            match $attempt {
                                Some(result) => result,
                                None => break 'slow,
                            }
                        };
                    }
                    macro_rules! finish_unless_hole {
                        ($dst:expr, $value:expr) => {{
                            let value = $value;
                            if value.is_hole() {
                                break 'slow;
                            }
                            finish!($dst, value)
                        }};
                    }
                    macro_rules! binary {
                        ($op:ident, $dst:expr, $a:expr, $b:expr, $slot:expr) => {
                            finish!($dst, or_slow!(fast::binary(BinaryOp::$op, get!($a), $b, sites.get($slot))))
                        };
                    }
                    macro_rules! unary {
                        ($op:ident, $dst:expr, $src:expr, $slot:expr) => {
                            finish!($dst, or_slow!(fast::unary(UnaryOp::$op, get!($src), sites.get($slot))))
                        };
                    }
                    macro_rules! compare {
                        ($op:ident, $when:expr, $a:expr, $b:expr, $to:expr, $slot:expr) => {
                            branch!(
                                or_slow!(fast::compare(Comparison::$op, get!($a), $b, sites.get($slot))) == $when,
                                $to
                            )
                        };
                    }
                    macro_rules! leave {
                        ($result:expr) => {{
                            let mut result = $result;
                            if !(*frame).new_target.is_undefined() && !result.is_object() {
                                result = get!(Reg::THIS);
                            }
                            if (*frame).is_entry {
                                return result;
                            }
                            frame = (*frame).caller;
                            pc = (*frame).pc;
                            sites = context!().sites();
                            receive!(result)
                        }};
                    }
                    // Completes the call at `pc`. The first results are enough to hint at their type.
                    macro_rules! receive {
                        ($result:expr) => {{
                            let (Instr::Call { dst, slot, .. }
                            | Instr::CallMethod { dst, slot, .. }
                            | Instr::Construct { dst, slot, .. }) = *pc
                            else {
                                unreachable_unchecked()
                            };
                            if sites.get(slot).calls <= 64 {
                                cold_path();
                                sites.get(slot).results |= Types::of($result);
                            }
                            finish!(dst, $result)
                        }};
                    }
                    macro_rules! call {
                        ($callee:expr, $this:expr, $new_target:expr, $args:expr, $slot:expr, $in_loop:expr) => {{
                            let (callee, count, new_target) = ($callee, usize::from($args.0.count), $new_target);
                            let window = Frame::register(frame, $args.0.first).sub(2);
                            window.add(1).write($this);
                            window.write(callee);
                            if !vm.note_call((*frame).context, sites.get($slot), callee)
                                && let Some(closure) = Closure::of(callee).filter(|closure| closure.context.overlaps)
                                && let context = closure.context
                                && window.add(context.register_count.into()) <= vm.stack.end
                                && $in_loop(context, window)
                            {
                                for missing in count..context.parameter_count.into() {
                                    window.add(2 + missing).write_volatile(Value::UNDEFINED);
                                }
                                (*frame).pc = pc;
                                let inner = window.cast::<Frame>().sub(1);
                                ((*inner).caller, (*inner).context, (*inner).new_target) = (frame, context, new_target);
                                ((*inner).is_entry, (*inner).stops, (*inner).has_aged) = (false, 0, false);
                                (frame, pc, sites) = (inner, context.start, context.sites());
                                context!().fuel -= Context::CALL_FUEL;
                                if (context!().fuel < 0 || vm.interrupt.is_raised())
                                    && frames::count_call(vm, frame).is_err()
                                {
                                    break 'throw;
                                }
                                continue 'dispatch;
                            }
                            let result = frames::call_out(vm, frame, pc, window, count, new_target);
                            if result == Value::EXCEPTION {
                                break 'throw;
                            }
                            receive!(result)
                        }};
                    }
                    // Goes on at `pc`, unless optimized code takes over.
                    macro_rules! count_entry {
                        ($fuel:expr, $slot:expr) => {{
                            context!().fuel -= $fuel;
                            if context!().fuel >= 0 && !vm.interrupt.is_raised() {
                                continue 'dispatch;
                            }
                            match frames::count_entry(vm, frame, pc, $slot) {
                                Entered::No => continue 'dispatch,
                                Entered::Restart => return frames::RESTART,
                                Entered::Threw => break 'throw,
                                Entered::Finished(Value::EXCEPTION) if (*frame).is_entry => return Value::EXCEPTION,
                                Entered::Finished(Value::EXCEPTION) => {
                                    frame = (*frame).caller;
                                    break 'throw;
                                }
                                Entered::Finished(result) => leave!(result),
                            }
                        }};
                    }

                    match *pc {
                        Instr::Nop {} => advance!(1),
                        Instr::Move { dst, src } => finish!(dst, get!(src)),
                        Instr::LoadImmediate { value, dst } => finish!(dst, Code::immediate(value)),
                        Instr::LoadInt { dst, value } => finish!(dst, Value::int(value)),
                        Instr::LoadConst { dst, value } => finish!(dst, constant!(value)),
                        Instr::LoadNewTarget { dst } => finish!(dst, (*frame).new_target),
                        Instr::CoerceThis { this, slot } => {
                            or_slow!(get!(this.0).as_object());
                            sites.get(slot).note(Types::OBJECT);
                            advance!(1)
                        }
                        Instr::CheckInitialized { src, .. } => {
                            or_slow!((!get!(src).is_hole()).then_some(()));
                            advance!(1)
                        }

                        Instr::LoadOuterEnv { dst } => finish!(dst, get!(Reg::CALLEE).assume::<Closure>().env),
                        Instr::NewEnv { dst, parent, size } => finish!(dst, Env::new(vm, get!(parent), size).value()),
                        Instr::CloneEnv { dst, env, .. } => {
                            finish!(dst, Value::cell(vm.new_values_from(Env::assume(get!(env)).values().as_slice())))
                        }
                        Instr::LoadScoped { variable, dst, env, index, .. } => {
                            let value = Env::assume(get!(env)).values().get_unchecked(index.index() + 1);
                            finish!(dst, or_slow!((!value.is_hole() || !variable.is_checked()).then_some(value)))
                        }
                        Instr::LoadOuter { variable, dst, depth, index, .. } => {
                            let value = outer_env!(depth).get_unchecked(index.index() + 1);
                            finish!(dst, or_slow!((!value.is_hole() || !variable.is_checked()).then_some(value)))
                        }
                        Instr::StoreScoped { env, src, index } => {
                            Env::assume(get!(env)).values().set_unchecked(vm, index.index() + 1, get!(src));
                            advance!(1)
                        }
                        Instr::StoreOuter { src, depth, index } => {
                            outer_env!(depth).set_unchecked(vm, index.index() + 1, get!(src));
                            advance!(1)
                        }
                        Instr::LoadGlobal { dst, slot, .. } => {
                            let site = sites.get(slot);
                            finish!(dst, or_slow!(Vm::cached_global(site)).slot(site.first.slot))
                        }
                        Instr::StoreGlobal { src, slot, .. } => {
                            let site = sites.get(slot);
                            or_slow!(Vm::cached_global(site)).set_slot(vm, site.first.slot, get!(src));
                            advance!(1)
                        }

                        Instr::Add { dst, a, b, slot } => {
                            let (a, b, seen) = (get!(a), get!(b), sites.get(slot));
                            finish!(
                                dst,
                                or_slow!(
                                    fast::binary(BinaryOp::Add, a, b, seen).or_else(|| fast::concat(vm, a, b, seen))
                                )
                            )
                        }
                        Instr::Sub { dst, a, b, slot } => binary!(Sub, dst, a, get!(b), slot),
                        Instr::Mul { dst, a, b, slot } => binary!(Mul, dst, a, get!(b), slot),
                        Instr::Div { dst, a, b, slot } => binary!(Div, dst, a, get!(b), slot),
                        Instr::Rem { dst, a, b, slot } => binary!(Rem, dst, a, get!(b), slot),
                        Instr::BitAnd { dst, a, b, slot } => binary!(BitAnd, dst, a, get!(b), slot),
                        Instr::BitOr { dst, a, b, slot } => binary!(BitOr, dst, a, get!(b), slot),
                        Instr::BitXor { dst, a, b, slot } => binary!(BitXor, dst, a, get!(b), slot),
                        Instr::Shl { dst, a, b, slot } => binary!(Shl, dst, a, get!(b), slot),
                        Instr::Sar { dst, a, b, slot } => binary!(Sar, dst, a, get!(b), slot),
                        Instr::Shr { dst, a, b, slot } => binary!(Shr, dst, a, get!(b), slot),
                        Instr::AddInt { dst, a, b, slot } => binary!(Add, dst, a, Value::int(b), slot),
                        Instr::SubInt { dst, a, b, slot } => binary!(Sub, dst, a, Value::int(b), slot),
                        Instr::MulInt { dst, a, b, slot } => binary!(Mul, dst, a, Value::int(b), slot),
                        Instr::BitAndInt { dst, a, b, slot } => binary!(BitAnd, dst, a, Value::int(b), slot),
                        Instr::BitOrInt { dst, a, b, slot } => binary!(BitOr, dst, a, Value::int(b), slot),
                        Instr::ShlInt { dst, a, b, slot } => binary!(Shl, dst, a, Value::int(b), slot),
                        Instr::SarInt { dst, a, b, slot } => binary!(Sar, dst, a, Value::int(b), slot),
                        Instr::ShrInt { dst, a, b, slot } => binary!(Shr, dst, a, Value::int(b), slot),
                        Instr::Negate { dst, src, slot } => unary!(Negate, dst, src, slot),
                        Instr::BitNot { dst, src, slot } => unary!(BitNot, dst, src, slot),
                        Instr::Increment { dst, src, slot } => unary!(Increment, dst, src, slot),
                        Instr::Decrement { dst, src, slot } => unary!(Decrement, dst, src, slot),
                        Instr::ToNumber { dst, src, slot } | Instr::ToNumeric { dst, src, slot } => {
                            unary!(ToNumber, dst, src, slot)
                        }
                        Instr::ToKey { dst, src, slot, .. } => {
                            or_slow!(get!(src).as_int());
                            sites.get(slot).note(Types::INT);
                            finish!(dst, get!(src))
                        }
                        Instr::Not { dst, src } => finish!(dst, Value::bool(!get!(src).is_truthy())),
                        Instr::Compare { op, dst, a, b, slot } => {
                            finish!(dst, or_slow!(fast::compare(op, get!(a), get!(b), sites.get(slot))).into())
                        }

                        Instr::Jump { to } => advance!(to.0),
                        Instr::Loop { to, slot } => {
                            pc = pc.offset(to.0 as isize);
                            count_entry!(Context::loop_fuel(to), slot)
                        }
                        Instr::JumpTruthy { when, src, to, slot } => {
                            let value = get!(src);
                            if let Some(flag) = value.as_bool() {
                                sites.get(slot).note(Types::BOOLEAN);
                                branch!(flag == when, to)
                            }
                            sites.get(slot).note_value(value);
                            branch!(value.is_truthy() == when, to)
                        }
                        Instr::JumpIs { when, src, value, to } => {
                            branch!((get!(src) == Code::immediate(value)) == when, to)
                        }
                        Instr::JumpNullish { when, src, to } => branch!(get!(src).is_nullish() == when, to),
                        Instr::JumpTypeof { when, src, name, to } => {
                            branch!((Vm::type_name(get!(src)) == name) == when, to)
                        }
                        Instr::JumpObject { when, src, to } => branch!(get!(src).is_object() == when, to),
                        Instr::JumpScripted { when, src, to } => branch!(Closure::of(get!(src)).is_some() == when, to),
                        Instr::JumpLess { when, a, b, to, slot } => compare!(Less, when, a, get!(b), to, slot),
                        Instr::JumpLessEqual { when, a, b, to, slot } => {
                            compare!(LessEqual, when, a, get!(b), to, slot)
                        }
                        Instr::JumpGreater { when, a, b, to, slot } => compare!(Greater, when, a, get!(b), to, slot),
                        Instr::JumpGreaterEqual { when, a, b, to, slot } => {
                            compare!(GreaterEqual, when, a, get!(b), to, slot)
                        }
                        Instr::JumpEqual { when, a, b, to, slot } => compare!(Equal, when, a, get!(b), to, slot),
                        Instr::JumpStrictEqual { when, a, b, to, slot } => {
                            compare!(StrictEqual, when, a, get!(b), to, slot)
                        }
                        Instr::JumpLessInt { when, a, b, to, slot } => compare!(Less, when, a, Value::int(b), to, slot),
                        Instr::JumpLessEqualInt { when, a, b, to, slot } => {
                            compare!(LessEqual, when, a, Value::int(b), to, slot)
                        }
                        Instr::JumpGreaterInt { when, a, b, to, slot } => {
                            compare!(Greater, when, a, Value::int(b), to, slot)
                        }
                        Instr::JumpGreaterEqualInt { when, a, b, to, slot } => {
                            compare!(GreaterEqual, when, a, Value::int(b), to, slot)
                        }
                        Instr::JumpEqualInt { when, a, b, to, slot } => {
                            compare!(Equal, when, a, Value::int(b), to, slot)
                        }
                        Instr::JumpStrictEqualInt { when, a, b, to, slot } => {
                            compare!(StrictEqual, when, a, Value::int(b), to, slot)
                        }
                        Instr::JumpStrictEqualConst { when, a, b, to, slot } => {
                            compare!(StrictEqual, when, a, constant!(b), to, slot)
                        }
                        Instr::Switch { src, table, slot } => {
                            let (value, context) = (get!(src), (*frame).context);
                            let table = context.code.body().function.switches.get_unchecked(table.index());
                            sites.get(slot).note_value(value);
                            let case = value.as_int().or_else(|| value.as_number().and_then(numeric::exact_int));
                            advance!(
                                case.and_then(|case| table.targets.get(case.wrapping_sub(table.first) as u32 as usize))
                                    .map_or(1, |jump| jump.0)
                            )
                        }

                        Instr::GetProperty { dst, object, name, slot }
                        | Instr::GetSuper { dst, object, name, slot, .. } => {
                            finish_unless_hole!(
                                dst,
                                fast::load_named(vm, sites.get(slot), get!(object), || Key::assume(constant!(name)))
                            )
                        }
                        Instr::SetProperty { object, src, slot, .. }
                        | Instr::DefineProperty { object, src, slot, .. } => {
                            or_slow!(fast::store_named(vm, sites.get(slot), get!(object), get!(src)));
                            advance!(1)
                        }
                        Instr::GetKeyed { dst, object, key, slot } | Instr::GetPrivate { dst, object, key, slot } => {
                            finish!(dst, or_slow!(fast::load_keyed(vm, sites.get(slot), get!(object), get!(key))))
                        }
                        Instr::In { dst, key, object, slot } => {
                            finish!(dst, or_slow!(fast::has_element(sites.get(slot), get!(object), get!(key))))
                        }
                        Instr::SetKeyed { object, key, src, slot, .. } => {
                            or_slow!(fast::store_keyed(vm, sites.get(slot), get!(object), get!(key), get!(src)));
                            advance!(1)
                        }
                        Instr::NewArray { dst, values, slot } => {
                            finish!(dst, new_array(vm, (*frame).context, sites.get(slot), range!(values)))
                        }

                        Instr::ArgumentCount { dst, arguments, .. } => {
                            finish!(dst, or_slow!(get!(arguments).is_hole().then(|| (*frame).argument_count.into())))
                        }
                        Instr::Call { callee, args, slot, .. } => {
                            call!(get!(callee), Value::UNDEFINED, Value::UNDEFINED, args, slot, |_, _| true)
                        }
                        Instr::CallMethod { callee, this, args, slot, .. } => {
                            call!(get!(callee), get!(this), Value::UNDEFINED, args, slot, |_, _| true)
                        }
                        Instr::Construct { callee, new_target, args, slot, .. } => {
                            let new_target = get!(new_target);
                            call!(
                                get!(callee),
                                Value::HOLE,
                                new_target,
                                args,
                                slot,
                                |context: Gc<Boxed<Context>>, window: *mut Value| {
                                    vm.cached_this(context.kind, new_target)
                                        .map(|this| window.add(1).write(this))
                                        .is_some()
                                }
                            )
                        }
                        Instr::Return { src } => leave!(get!(src)),
                        Instr::Catch { dst, slot } => {
                            sites.get(slot).note(Types::ANY);
                            finish!(dst, vm.take_caught())
                        }

                        Instr::IteratorNext { dst, iterator, cursor, done, slot } => {
                            let (array, position) =
                                or_slow!(Iter { iterator: get!(iterator), cursor: get!(cursor.0) }.array());
                            sites.get(slot).note(Types::INT);
                            if let Some(value) = array.dense_element(position) {
                                set!(cursor, Value::int(position as i32 + 1));
                                finish!(dst, value)
                            }
                            or_slow!(
                                (array.indexing().is_dense() && position >= array.dense_elements().len()).then_some(())
                            );
                            advance!(done.0)
                        }
                        Instr::Suspend { coroutine, result } => {
                            frames::suspend(vm, frame, pc, get!(coroutine));
                            leave!(get!(result))
                        }
                        // Whoever resumed the frame has filled in the two registers.
                        Instr::Resume { slot, .. } => {
                            pc = pc.add(1);
                            count_entry!(Context::CALL_FUEL, slot)
                        }

                        Instr::Pow { .. }
                        | Instr::ToString { .. }
                        | Instr::Typeof { .. }
                        | Instr::InstanceOf { .. }
                        | Instr::DefineKeyed { .. }
                        | Instr::SetPrivate { .. }
                        | Instr::DefinePrivate { .. }
                        | Instr::GetPrototype { .. }
                        | Instr::NewObject { .. }
                        | Instr::NewConstArray { .. }
                        | Instr::ArrayAppend { .. }
                        | Instr::NewClosure { .. }
                        | Instr::NewRegExp { .. }
                        | Instr::NewArguments { .. }
                        | Instr::NewRest { .. }
                        | Instr::ArgumentAt { .. }
                        | Instr::ApplyArguments { .. }
                        | Instr::CallSpread { .. }
                        | Instr::ConstructSpread { .. }
                        | Instr::Runtime { .. }
                        | Instr::Throw { .. }
                        | Instr::IteratorOpen { .. }
                        | Instr::JumpPlainArray { .. }
                        | Instr::KeysOpen { .. }
                        | Instr::KeysNext { .. } => {}
                    }
                }
                if let Some(distance) = frames::slow_path(vm, frame, pc) {
                    advance!(distance)
                }
            }
            let Some(handler) = frames::unwind(vm, frame) else { return Value::EXCEPTION };
            (frame, pc, sites) = (handler, (*handler).pc, (*handler).context.sites());
        }
    }
}

#[inline(never)]
fn new_array(
    vm: &mut Vm,
    context: Gc<Boxed<Context>>,
    site: &mut surmise_feedback::AllocSite,
    values: &[Value],
) -> Value {
    vm.array_literal(context, site, values).into()
}
