//! A function's code together with one set of feedback.
//!
//! Closures from one creation site share a context. Nothing assumes that a function has only one.

use surmise_bytecode::{Child, FunctionKind, Instr, Jump, Pc};
use surmise_events::{ContextId, Site};
use surmise_feedback::{AllocSite, SiteSlot, Sites, SlotLayout, Vector};

use crate::*;

/// How every closure is called. `window` holds the callee, `this` and `count` arguments, and stays unchanged and
/// visible to the collector until the call returns. A base constructor's caller makes `this` and checks the result.
/// The result is [`Value::EXCEPTION`] if the function threw.
pub type EntryPoint = unsafe extern "C" fn(vm: *mut Vm, window: *const Value, count: usize, new_target: Value) -> Value;

/// A function together with one set of feedback. Optimized code belongs to one.
#[repr(C)]
pub struct Context {
    /// What a call runs: the interpreter, or optimized code.
    pub entry: EntryPoint,
    /// The fields from here to `overlaps` repeat what the interpreter needs on each call, once there has been one.
    pub start: *const Instr,
    /// The first of the function's constants.
    pub constants: *const Value,
    /// The feedback.
    pub vector: Vector,
    /// The realm that it belongs to.
    pub realm: Gc<Boxed<Realm>>,
    /// Calls and loop iterations left, by their weights, until the interpreter next stops to count.
    pub fuel: i32,
    /// A copy of the function's, for the paths that calls take.
    pub parameter_count: u16,
    /// A copy of the function's, for the paths that calls take.
    pub register_count: u16,
    /// The interpreter can call the function without leaving its loop, with the arguments in place.
    pub overlaps: bool,
    /// A copy of the function's, for the paths that calls take.
    pub kind: FunctionKind,
    /// How many closures have had this context, up to 255.
    pub closures: u8,
    /// Its optimized code is standing aside, so that the interpreter can collect feedback.
    pub is_paused: bool,
    /// One of its `for`-`in` loops has met a key that the object's shape did not list.
    pub has_unlisted_keys: bool,
    /// The shape of its closures.
    pub closure_shape: ShapeId,
    /// What events call it.
    pub id: ContextId,
    /// A site that has called it this often gets a context of its own for it.
    pub splits_after: u32,
    /// If it belongs to one call site, the context of the closures that are called there.
    pub family: Option<Gc<Boxed<Context>>>,
    /// The function.
    pub code: Gc<Boxed<Code>>,
    /// The fuel that has been handed out so far.
    pub heat: u32,
    /// The part of that which was handed out at calls rather than in loops.
    pub call_heat: u32,
    /// The heat at which the next tier is told.
    pub threshold: u32,
    /// The types of the first arguments, in the calls that stopped to count.
    pub argument_types: [Types; 8],
    /// Whatever the next tier keeps here; the hole at first.
    pub tier: Value,
    /// The instructions at which optimized code has given up.
    pub failures: Vec<(Pc, Failures)>,
    pub(crate) construction: Option<Construction>,
}

/// How the optimizer's bets on one instruction have gone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Failures {
    /// How many there have been.
    pub count: u8,
    /// A guess that rested on no feedback may have been wrong.
    pub guessed_wrong: bool,
}

/// What `new` last found on a closure of this context.
#[derive(Clone, Copy)]
pub(crate) struct Construction {
    pub constructor_shape: ShapeId,
    pub prototype_slot: Slot,
    pub prototype: Value,
    pub instance_shape: ShapeId,
}

impl Trace for Context {
    fn trace(&self, visitor: &mut Visitor) {
        ((self.realm, self.family), (self.code, self.tier)).trace(visitor);
        visitor.mark_shape(self.closure_shape);
        self.vector.trace(visitor);
    }

    fn sweep(&mut self, visitor: &mut Visitor) {
        self.vector.sweep(visitor);
        self.construction.take_if(|cached| {
            !visitor.is_live_shape(cached.constructor_shape) || !visitor.is_live_shape(cached.instance_shape)
        });
    }
}

impl Context {
    /// A call's weight. One unit stands for about eight instructions.
    pub const CALL_FUEL: i32 = 8;
    const MAX_FUEL: u32 = 1024;

    /// The weight of an iteration that ends with this jump.
    #[inline(always)]
    pub fn loop_fuel(back: Jump) -> i32 {
        (-(back.0 >> 3)).min(Context::CALL_FUEL)
    }

    /// Whether it has been called.
    #[inline(always)]
    pub fn has_run(&self) -> bool {
        !self.start.is_null()
    }

    /// Whether its busy callers get contexts of their own for it.
    #[inline(always)]
    pub fn splits(&self) -> bool {
        self.splits_after != u32::MAX
    }

    /// About how much fuel a call burns, loops included.
    pub fn fuel_per_call(&self) -> u32 {
        let ratio = self.heat / self.call_heat.max(Context::MAX_FUEL / 4);
        ratio.max(1).saturating_mul(Context::CALL_FUEL as u32)
    }

    /// The way to its feedback slots.
    #[inline(always)]
    pub fn sites(&self) -> Sites {
        self.vector.sites()
    }

    /// One of the function's feedback slots. The borrow must end before the function runs again.
    pub fn site<'a, S: SiteSlot>(&self, slot: S) -> &'a mut S::Site {
        assert!(slot.offset() + size_of::<S::Site>() <= self.vector.bytes());
        // SAFETY: slots come from verified bytecode, and this one is in the vector.
        unsafe { self.sites().get(slot) }
    }

    /// An instruction, in terms of the source.
    pub fn locate(&self, pc: Pc) -> Site {
        code::site_at(&self.code.template, self.id, self.code.body().function.position(pc), pc)
    }

    /// Where the function starts, for an event.
    pub fn locate_start(&self) -> Site {
        code::site_at(&self.code.template, self.id, self.code.template.span.start, Pc(0))
    }

    /// The position of one of its instructions.
    #[inline]
    pub fn pc_of(&self, instr: *const Instr) -> Pc {
        Pc(((instr as usize - self.start as usize) / size_of::<Instr>()) as u32)
    }

    /// Hands out the next, larger portion of fuel. Returns whether the threshold has been reached.
    pub fn refuel(&mut self) -> bool {
        let due = self.heat >= self.threshold;
        let portion =
            self.heat.min(Context::MAX_FUEL).min(if due { u32::MAX } else { self.threshold - self.heat }).max(1);
        self.heat = self.heat.saturating_add(portion).min(u32::MAX - 1);
        self.fuel = portion as i32;
        due
    }

    /// Sends calls to optimized code, or with `None` back to the interpreter.
    pub fn set_entry(&mut self, vm: &Vm, optimized: Option<EntryPoint>) {
        self.entry =
            optimized.unwrap_or(if self.family.is_some() { vm.hooks.interpret_private } else { vm.hooks.interpret });
        self.overlaps = optimized.is_none() && !self.code.body().function.keeps_arguments;
    }
}

impl Vm {
    /// A context in the current realm, without feedback.
    pub fn new_context(&mut self, code: Gc<Boxed<Code>>) -> Gc<Boxed<Context>> {
        let kind = code.template.kind;
        let context = Context {
            entry: self.hooks.interpret,
            start: std::ptr::null(),
            constants: std::ptr::null(),
            vector: Vector::new(&SlotLayout::default()),
            realm: self.realm,
            fuel: 0,
            parameter_count: 0,
            register_count: 0,
            overlaps: false,
            kind,
            closures: 0,
            is_paused: false,
            splits_after: u32::MAX,
            family: None,
            call_heat: 0,
            closure_shape: self.closure_shape(kind),
            id: ContextId::default(),
            code,
            heat: 0,
            threshold: self.tiering.as_ref().map_or(u32::MAX, |tiering| tiering.threshold()),
            argument_types: Default::default(),
            tier: Value::HOLE,
            failures: Vec::new(),
            has_unlisted_keys: false,
            construction: None,
        };
        let context = self.new_boxed(context);
        self.note_context(context);
        context
    }

    /// Compiles the function if need be, and gives the context its vector.
    #[cold]
    pub fn prepare(&mut self, context: Gc<Boxed<Context>>) -> JsResult<()> {
        self.compile(context.code)?;
        self.attach_vector(context);
        Ok(())
    }

    pub(crate) fn attach_vector(&mut self, context: Gc<Boxed<Context>>) {
        let code = context.code;
        let body = code.body();
        let context = context.edit(self);
        context.vector = Vector::new(&body.layout);
        context.start = body.function.code.as_ptr();
        context.constants = body.constants.as_slice().as_ptr();
        context.parameter_count = body.function.parameter_count;
        context.register_count = body.function.register_count;
        context.set_entry(self, None);
        self.heap.charge(context.vector.bytes());
        self.note_first_run(context.id);
    }

    /// The context that the closures from one site start on.
    #[inline(always)]
    pub fn site_context(
        &mut self,
        parent: Gc<Boxed<Context>>,
        site: &mut AllocSite,
        child: Child,
    ) -> Gc<Boxed<Context>> {
        if site.cell.is_hole() {
            self.first_closure(parent, site, child);
        }
        // SAFETY: a closure site holds nothing else.
        unsafe { site.cell.assume() }
    }

    #[cold]
    fn first_closure(&mut self, parent: Gc<Boxed<Context>>, site: &mut AllocSite, child: Child) {
        let code = self.child_code(parent.code, child);
        site.cell = Value::cell(self.in_realm(parent.realm, |vm| vm.new_context(code)));
        self.barrier(parent);
    }
}
