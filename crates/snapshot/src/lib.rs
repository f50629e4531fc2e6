//! The optimizer's only view of a running engine.
//!
//! While the optimizer builds its graph, on the engine's thread and with JavaScript stopped, it asks a [`Snapshot`]
//! about bytecode, feedback, shapes and constants. Every answer is plain `Send` data. The snapshot pins each cell
//! that it has named, and watches each fact that it has promised, so the rest of the compilation can run on another
//! thread. Asking on demand lets constants lead to further constants, as they do through composed closures.

mod calls;
mod constants;
mod functions;
mod library;
mod properties;

pub use calls::{CallProfile, CallTarget, Callee, Instantiation, PrivateCallee};
pub use constants::{Known, TypedArray};
pub use functions::{FunctionInfo, KeyedProfile, Subject};
pub use properties::{Access, Location, Profile, ShapeTable};
use surmise_runtime::observe::{Fact, Facts};
use surmise_runtime::*;

/// Everything that compiled code refers to. It must be traced for as long as the code may run.
#[derive(Default)]
pub struct Pins {
    values: Vec<Value>,
    shapes: Vec<ShapeId>,
    tables: Vec<std::rc::Rc<surmise_feedback::SlotTable>>,
    shape_tables: Vec<Box<[i8]>>,
    #[expect(clippy::vec_box, reason = "code holds their addresses")]
    positions: Vec<Box<InlinedPosition>>,
    /// Breaks when any promised fact stops being true.
    pub assumptions: Assumptions,
    /// What the code counts down at sites that have given up.
    pub countdown: Box<std::cell::Cell<u32>>,
    /// What each of them is, for reports.
    pub facts: Facts,
}

impl Trace for Pins {
    fn trace(&self, visitor: &mut Visitor) {
        self.values.trace(visitor);
        self.shapes.iter().for_each(|&shape| visitor.pin_shape(shape));
    }
}

impl Drop for Pins {
    /// Lets watchpoints forget the code.
    fn drop(&mut self) {
        self.assumptions.invalidate();
    }
}

/// Nothing may collect or run JavaScript while one exists, which its borrow of the machine ensures.
pub struct Snapshot<'vm> {
    vm: &'vm mut Vm,
    pins: Pins,
    /// See [`Tuning::distrust_period`](surmise_runtime::Tuning::distrust_period).
    pub distrust_period: Option<std::num::NonZeroU32>,
    /// Rests no answer on a [restless](Watchpoint::is_restless) watchpoint.
    pub is_wary: bool,
}

/// Where generated code finds the machine and its parts.
#[derive(Clone, Copy, Debug)]
pub struct Addresses {
    /// The machine itself.
    pub vm: usize,
    /// The word that polls test.
    pub interrupt: usize,
    /// The byte that says that an assumption is broken.
    pub broken_flag: usize,
    /// The shared cache for loads.
    pub load_cache: usize,
    /// The shared cache for stores.
    pub store_cache: usize,
    /// The counter of [`Pins::countdown`].
    pub countdown: usize,
    /// Where a helper leaves a second result.
    pub second_result: usize,
}

impl<'vm> Snapshot<'vm> {
    /// The machine's current realm must be that of the function to compile.
    pub fn new(vm: &'vm mut Vm) -> Snapshot<'vm> {
        let mut pins = Pins::default();
        pins.assumptions = Assumptions::witnessed_by(vm.marker());
        Snapshot { vm, pins, distrust_period: None, is_wary: false }
    }

    /// Ends the questions, and gives all that the answers rest on.
    pub fn finish(mut self) -> Pins {
        self.pins.values.sort_unstable_by_key(|value| value.bits());
        self.pins.values.dedup();
        self.pins.shapes.sort_unstable();
        self.pins.shapes.dedup();
        self.pins
    }

    /// The script is being stopped, and waits only for the compiler.
    pub fn is_cancelled(&mut self) -> bool {
        self.vm.is_about_to_stop()
    }

    /// Where generated code finds the machine's parts.
    pub fn addresses(&self) -> Addresses {
        Addresses {
            vm: &raw const *self.vm as usize,
            interrupt: self.vm.interrupt.as_ptr() as usize,
            broken_flag: self.pins.assumptions.flag_address(),
            load_cache: self.vm.load_cache.address(),
            second_result: &raw const self.vm.second_result as usize,
            store_cache: self.vm.store_cache.address(),
            countdown: self.pins.countdown.as_ptr() as usize,
        }
    }

    fn pin_shape(&mut self, shape: ShapeId) -> ShapeId {
        self.pins.shapes.push(shape);
        shape
    }

    fn watch(&mut self, watchpoint: &Watchpoint, fact: Fact) {
        watchpoint.watch(&self.pins.assumptions);
        self.vm.note_fact(&mut self.pins.facts, watchpoint, fact);
    }

    /// For a fact that can come to hold again after it was broken.
    fn watch_unless_restless(&mut self, watchpoint: &Watchpoint, fact: Fact) -> Option<()> {
        (!(self.is_wary && watchpoint.is_restless())).then(|| self.watch(watchpoint, fact))
    }

    fn assume(&mut self, pick: fn(&Vm) -> &Watchpoint, fact: Fact) -> bool {
        let watchpoint = pick(self.vm);
        let holds = !watchpoint.has_fired();
        if holds {
            watchpoint.watch(&self.pins.assumptions);
            let watchpoint = &raw const *watchpoint;
            self.vm.note_fact(&mut self.pins.facts, watchpoint, fact);
        }
        holds
    }

    /// Assumes, if it can, that holes read as `undefined` and may be filled.
    pub fn assume_plain_holes(&mut self) -> bool {
        self.assume(|vm| &vm.prototypes_lack_elements, Fact::PlainHoles)
    }

    /// Assumes, if it can, that no buffer is detached.
    pub fn assume_attached(&mut self) -> bool {
        self.assume(|vm| &vm.buffers_stay_attached, Fact::Attached)
    }
}
