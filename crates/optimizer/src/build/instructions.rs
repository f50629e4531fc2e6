//! What each instruction becomes. Every specialization may decline, and the instruction is then generic.

use surmise_bytecode::{Comparison, Const, Dst, Instr, Jump, RuntimeOp, SwitchTable, TypeSlot};
use surmise_deopt::DeoptReason;
use surmise_feedback::Operands;
use surmise_runtime::helpers::Helper;
use surmise_runtime::*;
use surmise_snapshot::Known;

use super::Builder;
use super::calls::Call;
use super::flow::Edge;
use crate::ir::*;
use crate::place::Place;

impl Builder<'_, '_> {
    pub(super) fn instruction(&mut self, instr: &Instr) {
        self.mark();
        if self.specialized(instr).or_else(|| self.by_operand_types(instr)).is_none() {
            let harmless = matches!(
                instr,
                Instr::NewRegExp { .. }
                    | Instr::NewArguments { .. }
                    | Instr::NewRest { .. }
                    | Instr::NewConstArray { .. }
                    | Instr::NewArray { .. }
                    | Instr::NewClosure { .. }
                    | Instr::CoerceThis { .. }
            );
            self.generic(instr, harmless);
        }
    }

    /// For an operator that has met a mix of types: tests for each kind of number that it has seen, and leaves only
    /// the rest to the runtime.
    fn by_operand_types(&mut self, instr: &Instr) -> Option<()> {
        let (a, b, slot) = match *instr {
            Instr::Compare { a, b, slot, .. } => (a, Second::Register(b), slot),
            _ => (binary_parts(instr).map(|(_, _, a, b, slot)| (a, b, slot)))
                .or(unary_parts(instr).map(|(_, _, src, slot)| (src, Second::Int(0), slot)))
                .or(branch_parts(instr).map(|branch| (branch.a, branch.b, branch.slot)))?,
        };
        let (operands, seen) = ([self.get(a), self.second(b)], self.snapshot.operands(self.subject(), slot).0);
        let kinds = [(Types::INT, Types::INT), (Types::DOUBLE, Types::NUMBER), (Types::STRING, Types::STRING)];
        let is_sum = matches!(instr, Instr::Add { .. });
        self.doubt();
        // Without objects nothing can run, and the loop around it keeps all that it knows.
        if !seen.is_empty() && !seen.contains(Types::OBJECT) && self.may_speculate() {
            operands.iter().for_each(|&operand| self.expect_types(operand, !Types::OBJECT, DeoptReason::WrongType));
        }
        let mut done = Vec::new();
        for (_, kind) in kinds.into_iter().filter(|&(sign, _)| seen.contains(sign) && (is_sum || sign != Types::STRING))
        {
            let others = operands.map(|operand| {
                let matches = self.has_type(operand, kind);
                self.split(matches)
            });
            if !self.flow.dead && self.specialized(instr).is_none() {
                self.generic(instr, false);
            }
            done.push(self.leave());
            self.merge(others.into());
        }
        // With one string, the other operand may be any primitive.
        let joins_others = is_sum && seen.contains(Types::STRING) && !seen.intersects(Types::OBJECT | Types::SYMBOL);
        for operand in operands.into_iter().filter(|_| joins_others && seen != Types::STRING) {
            let is_string = self.has_type(operand, Types::STRING);
            let other = self.split(is_string);
            if !self.flow.dead && self.specialized(instr).is_none() {
                self.generic(instr, false);
            }
            done.push(self.leave());
            self.enter(other);
        }
        let is_harmless = operands.iter().all(|&operand| self.is(operand, !Types::OBJECT));
        if is_harmless && !self.loops.is_empty() && done.iter().any(|edge| !edge.flow.dead) {
            self.mark_cold();
        }
        self.generic(instr, is_harmless);
        done.push(self.leave());
        self.merge(done);
        Some(())
    }

    pub(super) fn literal(&mut self, index: Const) -> Known {
        self.snapshot.constant(self.subject(), index)
    }

    fn second(&mut self, operand: Second) -> NodeId {
        match operand {
            Second::Register(reg) => self.get(reg),
            Second::Int(int) => self.int_constant(int),
            Second::Constant(index) => {
                let known = self.literal(index);
                self.constant(known)
            }
        }
    }

    /// The slot's feedback. Leaves the code if there is none and that is allowed.
    pub(super) fn seen(&mut self, slot: TypeSlot) -> Operands {
        let seen = self.snapshot.operands(self.subject(), slot);
        if seen.never_ran() {
            self.never_ran();
        }
        seen
    }

    /// Guards that the value has the types that the slot has seen, if those are among `wanted`.
    fn expect_seen(&mut self, value: NodeId, slot: TypeSlot, wanted: Types) -> Option<Types> {
        let seen = if self.is(value, wanted) { wanted } else { self.seen(slot).0 };
        let expected = self.expected(value, seen);
        (!expected.is_empty() && wanted.contains(expected) && (self.is(value, wanted) || self.may_speculate())).then(
            || {
                self.expect_types(value, wanted, DeoptReason::WrongType);
                expected
            },
        )
    }

    fn branch(&mut self, test: NodeId, when: bool, to: Jump) {
        let falls = if when { self.not(test) } else { test };
        let taken = self.split(falls);
        self.jump(taken, to.from(self.frame().pc));
    }

    /// For a test that holds in the current flow, and has failed on the edges.
    fn branch_on_edges(&mut self, failures: Vec<Edge>, when: bool, to: Jump) {
        let here = self.frame().pc;
        let (yes, no) = if when { (to.from(here), here.next()) } else { (here.next(), to.from(here)) };
        failures.into_iter().for_each(|edge| self.jump(edge, no));
        let edge = self.leave();
        self.jump(edge, yes);
    }

    fn specialized(&mut self, instr: &Instr) -> Option<()> {
        if let Some((op, dst, a, b, slot)) = binary_parts(instr) {
            let (seen, b) = (self.seen(slot), self.second(b));
            return self.binary(op, self.get(a), b, seen).map(|result| self.set(dst, result));
        }
        if let Some((op, dst, src, slot)) = unary_parts(instr) {
            let seen = self.seen(slot);
            return self.unary(op, self.get(src), seen).map(|result| self.set(dst, result));
        }
        if let Some(Branch { op, when, a, b, to, slot }) = branch_parts(instr) {
            let (seen, b) = (self.seen(slot), self.second(b));
            return self.compare(op, self.get(a), b, seen.0).map(|test| self.branch(test, when, to));
        }
        match instr.result().filter(|_| {
            !matches!(instr, Instr::IteratorOpen { .. } | Instr::IteratorNext { .. } | Instr::KeysNext { .. })
        }) {
            Some(dst) => self.value_of(instr).map(|result| self.set(Dst(dst), result)),
            None => self.statement(instr),
        }
    }

    /// For an instruction that writes one register.
    fn value_of(&mut self, instr: &Instr) -> Option<NodeId> {
        let undefined = self.constant(Known::UNDEFINED);
        Some(match *instr {
            Instr::Move { src, .. } => self.get(src),
            Instr::LoadImmediate { value, .. } => self.immediate(Code::immediate(value)),
            Instr::LoadInt { value, .. } => self.int_constant(value),
            Instr::LoadConst { value, .. } => self.second(Second::Constant(value)),
            Instr::LoadNewTarget { .. } => self.frame().new_target,
            Instr::LoadOuterEnv { .. } => self.outer_env(0),
            Instr::NewEnv { parent, size, .. } => self.new_env(self.get(parent), size, None),
            Instr::CloneEnv { env, size, .. } => {
                let parent = self.env_parent(self.get(env));
                self.new_env(parent, size, Some(self.get(env)))
            }
            Instr::LoadScoped { variable, env, index, .. } => self.load_variable(instr, self.get(env), index, variable),
            Instr::LoadOuter { variable, depth, index, .. } => {
                let env = self.outer_env(depth);
                self.load_variable(instr, env, index, variable)
            }
            Instr::LoadGlobal { name, slot, .. } => self.load_global(name, slot)?,

            Instr::ToString { src, slot, .. } => {
                let types = self.expect_seen(self.get(src), slot, Types::ANY - Types::OBJECT - Types::SYMBOL)?;
                self.stringified(self.get(src), types)
            }
            Instr::ToKey { src, slot, .. } => {
                let is_int = self.snapshot.operands(self.subject(), slot).0 == Types::INT
                    && !self.is(self.get(src), !Types::OBJECT);
                self.expect_seen(self.get(src), slot, if is_int { Types::INT } else { !Types::OBJECT })
                    .map(|_| self.get(src))?
            }
            Instr::Not { src, .. } => {
                let truthy = self.truthy(self.get(src), Types::ANY);
                self.not(truthy)
            }
            Instr::Typeof { src, .. } => {
                let value = self.tagged(self.get(src));
                self.emit_typed(Op::Helper(Helper::Typeof, 0), Types::STRING, &[value])
            }
            Instr::Compare { op, a, b, slot, .. } => {
                let seen = self.seen(slot);
                self.compare(op, self.get(a), self.get(b), seen.0)?
            }
            Instr::InstanceOf { value, class, slot, .. } => self.instance_of(self.get(value), self.get(class), slot)?,
            Instr::In { key, object, slot, .. } => self.has_element(self.get(object), self.get(key), slot)?,

            Instr::GetProperty { object, name, slot, .. } => {
                self.get_property(self.get(object), self.get(object), name, slot)?
            }
            Instr::GetSuper { object, this, name, slot, .. } => {
                self.get_property(self.get(object), self.get(this), name, slot)?
            }
            Instr::GetKeyed { object, key, slot, .. } | Instr::GetPrivate { object, key, slot, .. } => {
                self.get_keyed(self.get(object), self.get(key), slot)
            }
            Instr::GetPrototype { object, slot, .. } => self.get_prototype(self.get(object), slot)?,

            Instr::NewObject { values, keys, slot, .. } => self.object_literal(values, keys, slot)?,
            Instr::NewArray { values, slot, .. } => {
                self.array_literal(&values.iter().map(|reg| self.get(reg)).collect::<Vec<_>>(), slot)?
            }
            Instr::NewConstArray { values, slot, .. } => self.constant_array(values, slot)?,
            Instr::NewClosure { env, slot, .. } => self.closure(self.get(env), slot)?,
            Instr::NewArguments { .. } => self.arguments_object()?,
            Instr::NewRest { skip, .. } => {
                let arguments = self.known_arguments()?;
                self.new_array(Indexing::Any, arguments.get(skip.into()..).unwrap_or_default())?
            }
            Instr::ArgumentCount { arguments, slot, .. } => {
                self.expect_no_arguments_object(arguments, self.snapshot.operands(self.subject(), slot).never_ran())?;
                self.count(self.frame().arguments?[1])
            }
            Instr::ArgumentAt { arguments, key, slot, .. } => {
                let only_ints = self.seen(slot).0 == Types::INT;
                self.expect_no_arguments_object(arguments.0, only_ints)?;
                self.argument_at(self.get(key))?
            }
            Instr::ApplyArguments { apply, callee, this, arguments, slot, .. } => {
                self.apply_arguments(self.get(apply), self.get(callee), self.get(this), arguments.0, slot)?
            }

            Instr::Call { callee, args, slot, .. } => {
                self.call_site(self.call_of(callee, undefined, None, args.0), slot)
            }
            Instr::CallMethod { callee, this, args, slot, .. } => {
                self.call_site(self.call_of(callee, self.get(this), None, args.0), slot)
            }
            Instr::Construct { callee, new_target, args, slot, .. } => {
                self.call_site(self.call_of(callee, undefined, Some(self.get(new_target)), args.0), slot)
            }
            Instr::CallSpread { callee, this, array, slot, .. } => {
                let Some(arguments) = self.virtual_elements(self.get(array)) else {
                    return Some(self.call_with_array(self.get(callee), self.get(this), self.get(array)));
                };
                self.call_site(
                    Call { callee: self.get(callee), this: self.get(this), new_target: None, arguments },
                    slot,
                )
            }
            Instr::ConstructSpread { callee, new_target, array, slot, .. } => {
                let arguments = self.virtual_elements(self.get(array))?;
                self.call_site(
                    Call {
                        callee: self.get(callee),
                        this: undefined,
                        new_target: Some(self.get(new_target)),
                        arguments,
                    },
                    slot,
                )
            }
            Instr::Runtime { op, args, .. } => {
                let arguments: Vec<NodeId> = args.iter().map(|reg| self.get(reg)).collect();
                self.runtime_op(op, &arguments).unwrap_or_else(|| self.operate(op, &arguments))
            }
            Instr::KeysOpen { src, .. } => self.open_keys(self.get(src))?,
            Instr::NewRegExp { slot, .. } => self.regexp_literal(slot)?,
            Instr::Catch { slot, .. } => self.catch(self.snapshot.operands(self.subject(), slot).never_ran()),
            _ => return None,
        })
    }

    fn statement(&mut self, instr: &Instr) -> Option<()> {
        let here = self.frame().pc;
        match *instr {
            Instr::Nop {} => {}
            Instr::CoerceThis { this, slot } => {
                let value = self.get(this.0);
                let seen = if self.is(value, Types::OBJECT) { Types::OBJECT } else { self.seen(slot).0 };
                if self.expected(value, seen) == Types::NULLISH && self.may_speculate() {
                    self.expect_types(value, Types::NULLISH, DeoptReason::WrongType);
                    let global = self.snapshot.global_this();
                    self.flow.registers[this.0.index()] = self.constant(global);
                } else {
                    self.expect_seen(value, slot, Types::OBJECT)?;
                }
            }
            Instr::CheckInitialized { src, .. } => self.check_initialized(instr, self.get(src)),
            Instr::StoreScoped { env, src, index } => self.store_variable(self.get(env), index, src),
            Instr::StoreOuter { src, depth, index } => {
                let env = self.outer_env(depth);
                self.store_variable(env, index, src);
            }
            Instr::StoreGlobal { src, name, slot, .. } => self.store_global(name, self.get(src), slot)?,

            Instr::Jump { to } => {
                let edge = self.leave();
                self.jump(edge, to.from(here));
            }
            Instr::JumpTruthy { when, src, to, slot } => {
                let seen = self.seen(slot).0;
                let test = self.truthy(self.get(src), seen);
                self.branch(test, when, to);
            }
            Instr::JumpIs { when, src, value, to } => {
                let test = self.is_value(self.get(src), Code::immediate(value));
                self.branch(test, when, to);
            }
            Instr::JumpNullish { when, src, to } | Instr::JumpObject { when, src, to } => {
                let test = self.has_type(
                    self.get(src),
                    if matches!(instr, Instr::JumpObject { .. }) { Types::OBJECT } else { Types::NULLISH },
                );
                self.branch(test, when, to);
            }
            Instr::JumpTypeof { when, src, name, to } => {
                let failures = self.split_on_typeof(self.get(src), name);
                self.branch_on_edges(failures, when, to);
            }
            Instr::JumpScripted { when, src, to } => {
                let is_object = self.has_type(self.get(src), Types::OBJECT);
                let primitive = self.split(is_object);
                let is_closure = self.has_kind(self.get(src), Comparison::Equal, Kind::Closure);
                let failures = vec![primitive, self.split(is_closure)];
                self.branch_on_edges(failures, when, to);
            }
            Instr::Switch { src, table, slot } => self.switch(self.get(src), table, slot),

            Instr::SetProperty { strict, object, src, name, slot } => {
                self.set_property(self.get(object), name, self.get(src), slot, StoreMode::assign(strict))?
            }
            Instr::DefineProperty { object, src, name, slot } => {
                self.set_property(self.get(object), name, self.get(src), slot, StoreMode::Define)?
            }
            Instr::SetKeyed { strict, object, key, src, slot } => {
                self.set_keyed(self.get(object), self.get(key), self.get(src), slot, StoreMode::assign(strict))?
            }
            Instr::SetPrivate { object, key, src, slot } => {
                self.set_keyed(self.get(object), self.get(key), self.get(src), slot, StoreMode::Strict)?
            }
            Instr::DefineKeyed { object, key, src, slot } | Instr::DefinePrivate { object, key, src, slot } => {
                self.set_keyed(self.get(object), self.get(key), self.get(src), slot, StoreMode::Define)?;
            }
            Instr::ArrayAppend { array, src } => self.append_virtual(self.get(array), &[self.get(src)])?,

            Instr::Return { src } => self.finish(self.get(src)),
            Instr::IteratorOpen { iterator, cursor, src, slot } => {
                let array = self.get(src);
                let seen = self.seen(slot).0;
                self.expect_plain_array(array, seen == Types::NULLISH | Types::INT)?;
                let start = self.int_constant(0);
                self.set(iterator, array);
                self.set(cursor, start);
            }
            Instr::JumpPlainArray { when, src, to, slot } => {
                let (seen, value) = (self.seen(slot).0, self.get(src));
                // The general way serves arrays too.
                let is_plain = seen.contains(Types::INT) && self.snapshot.assume_plain_array_iteration();
                let test = match seen {
                    Types::INT if self.expect_plain_array(value, true).is_some() => self.bool_constant(true),
                    _ if is_plain => self.has_array_shape(value),
                    _ => self.bool_constant(false),
                };
                self.branch(test, when, to);
            }
            Instr::IteratorNext { dst, iterator, cursor, done, slot } => {
                let seen = self.seen(slot).0;
                self.next_value(seen, dst, self.get(iterator), cursor.0, done)?;
            }
            Instr::KeysNext { dst, keys, done } => self.next_key(instr, dst, self.get(keys), done),
            Instr::Suspend { coroutine, result } => {
                self.suspend(self.get(coroutine));
                self.finish(self.get(result));
            }
            _ => return None,
        }
        Some(())
    }

    fn switch(&mut self, value: NodeId, table: SwitchTable, slot: TypeSlot) {
        let (here, table) = (self.frame().pc, &self.frame().info.bytecode.switches[table.index()]);
        let seen = self.seen(slot).0;
        let case = if self.expected(value, seen) == Types::INT && self.may_speculate() {
            self.int(value)
        } else {
            let is_number = self.has_type(value, Types::NUMBER);
            let other = self.split(is_number);
            self.jump(other, here.next());
            let number = self.double(value, Types::NUMBER);
            let int = self.truncated(number, Types::NUMBER);
            let whole = self.double(int, Types::INT);
            let is_whole = self.emit(Op::CompareDoubles(Comparison::Equal), Repr::Bool, &[number, whole]);
            let other = self.split(is_whole);
            self.jump(other, here.next());
            int
        };
        let first = self.int_constant(table.first);
        let index = self.wrapping(BinaryOp::Sub, case, first);
        let targets: Vec<_> = table.targets.iter().map(|jump| jump.from(here)).chain([here.next()]).collect();
        if self.flow.dead || self.known_int(index).is_some() {
            let (edge, index) = (self.leave(), self.known_int(index).unwrap_or(-1));
            return self.jump(edge, targets[(index as u32 as usize).min(targets.len() - 1)]);
        }
        let mut blocks = hashbrown::HashMap::new();
        for &target in &targets {
            if !blocks.contains_key(&target) {
                let edge = Edge { block: self.successor(), flow: self.flow.clone() };
                blocks.insert(target, edge.block);
                self.jump(edge, target);
            }
        }
        self.terminate(Terminator::Switch(index, targets.iter().map(|target| blocks[target]).collect()));
    }

    /// `#name in object`, where the shape is known.
    fn has_private(&mut self, object: NodeId, name: Known) -> Option<NodeId> {
        let shape = self.is(object, Types::OBJECT).then(|| self.peek(Place::SHAPE, object))??;
        let answer = self.snapshot.has_own(ShapeId(shape as u32), name)?;
        Some(self.bool_constant(answer))
    }

    fn runtime_op(&mut self, op: RuntimeOp, arguments: &[NodeId]) -> Option<NodeId> {
        match (op, arguments) {
            (RuntimeOp::ToObject, &[value]) if self.is(value, Types::OBJECT) => return Some(value),
            (RuntimeOp::GlobalThis, _) => {
                let global = self.snapshot.global_this();
                return Some(self.constant(global));
            }
            (RuntimeOp::IteratorClose, &[_, cursor])
                if self.is(cursor, Types::INT) && self.snapshot.assume_plain_array_iteration() =>
            {
                self.rely_on_assumptions()
            }
            (RuntimeOp::ObjectRest, &[source, ref excluded @ ..]) => return self.object_rest(source, excluded),
            (RuntimeOp::CopyProperties, &[target, source]) => self.copy_properties(target, source)?,
            (RuntimeOp::HasPrivate, &[object, name]) => {
                let known = self.known(name).and_then(|name| self.has_private(object, name));
                return Some(
                    known.unwrap_or_else(|| self.shortcut(shortcuts::HAS_PRIVATE, arguments, Self::generic_result)),
                );
            }
            (RuntimeOp::TemplateObject, &[site]) => {
                let strings = self.snapshot.template_object(self.subject(), self.known_number(site)? as usize)?;
                return Some(self.constant(strings));
            }
            (RuntimeOp::AppendSpread, &[array, source]) if self.virtual_cell(source).is_none() => {
                self.lend_arguments(array, source)?
            }
            (RuntimeOp::AppendSpread, &[array, source]) => {
                let elements = self.virtual_elements(source)?;
                self.expect_plain_array(source, true)?;
                self.append_virtual(array, &elements)?;
            }
            _ => return None,
        }
        Some(self.constant(Known::UNDEFINED))
    }
}
