//! The state of one function's compilation, and the small emitters that every part of the compiler shares.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use surmise_parser::ast::ExprId;
use surmise_parser::{Ast, Binding, BindingId, ErrorKind, Name, Scope, ScopeId, Span};

use super::assembler::{Assembler, Label, PROPERTY, TYPES};
use super::control::Control;
use super::layout::lay_out;
use super::uses::Uses;
use crate::Options;
use crate::template::ExportedSlots;
use crate::{Const, Constant, Dst, EnvSlot, EvalSite, Function, FunctionKind, GlobalDeclaration, Immediate, Instr};
use crate::{Reg, Regs, RuntimeOp, SyntaxError, Template, TemplateSite, Text, TextRef};

/// Bounds the compiler's memory, since code under many `with` statements or loops is larger than its source.
const MAX_INSTRUCTIONS: usize = 1 << 24;

/// What is shared by the functions that are compiled from one tree.
pub(super) struct Unit<'a> {
    pub(super) ast: &'a Ast,
    pub(super) uses: Uses,
    /// By binding, the register that it has in its own function.
    pub(super) registers: Vec<Cell<Option<Reg>>>,
    /// By scope, the register of its environment.
    pub(super) environments: Vec<Cell<Option<Reg>>>,
    pub(super) exports: ExportedSlots,
    pub(super) builtin: bool,
    options: Options<'a>,
    /// Counts the calls of `must_stop`, so that the supervisor is asked only now and then.
    steps: Cell<u32>,
    /// The supervisor has objected.
    is_refused: Cell<bool>,
}

impl<'a> Unit<'a> {
    pub(super) fn new(ast: &'a Ast, exports: ExportedSlots, builtin: bool, options: &Options<'a>) -> Self {
        let registers = vec![Cell::new(None); ast.count::<Binding>()];
        let environments = vec![Cell::new(None); ast.count::<Scope>()];
        Unit {
            ast,
            uses: Uses::new(ast),
            registers,
            environments,
            exports,
            builtin,
            options: *options,
            steps: Cell::new(0),
            is_refused: Cell::new(false),
        }
    }

    fn goes_on(&self, bytes: usize) -> bool {
        self.is_refused.set(self.is_refused.get() || self.options.supervisor.is_some_and(|allows| !allows(bytes)));
        !self.is_refused.get()
    }

    /// It is cut short if the supervisor objects, and the function then fails.
    fn copy_text(&self, text: TextRef) -> Text {
        fn copy<T: Copy>(unit: &Unit, units: &[T]) -> Box<[T]> {
            let mut copy = Vec::with_capacity(units.len());
            surmise_parser::extend_in_pieces(&mut copy, units, &|| unit.goes_on(0));
            copy.into()
        }
        match text {
            TextRef::Latin1(units) => Text::Latin1(copy(self, units)),
            TextRef::Utf16(units) => Text::Utf16(copy(self, units)),
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum ConstantKey {
    Name(Name),
    Str(&'static str),
    NumberBits(u64),
}

/// An argument of a runtime operation.
#[derive(Clone, Copy)]
pub(super) enum Arg {
    Reg(Reg),
    Expr(ExprId),
    Name(Name),
    Str(&'static str),
    Flag(bool),
    Index(usize),
    Immediate(Immediate),
}

/// The tables of the function that need no more work once they are filled.
#[derive(Default)]
pub(super) struct Tables {
    constants: Vec<Constant>,
    pub(super) children: Vec<Arc<Template>>,
    pub(super) globals: Vec<GlobalDeclaration>,
    pub(super) eval_sites: Vec<EvalSite>,
    pub(super) template_sites: Vec<TemplateSite>,
    pub(super) parameter_slots: Vec<Option<EnvSlot>>,
    pub(super) parameter_count: u16,
    pub(super) keeps_arguments: bool,
    pub(super) exposes_callee: bool,
}

pub(super) struct Compiler<'a> {
    pub(super) unit: &'a Unit<'a>,
    pub(super) ast: &'a Ast,
    pub(super) asm: Assembler,
    pub(super) tables: Tables,
    known_constants: HashMap<ConstantKey, Const>,
    /// The first failure. Compilation winds down by itself, and its output is then thrown away.
    error: Option<SyntaxError>,

    pub(super) kind: FunctionKind,
    /// For messages.
    pub(super) name: Option<&'a Text>,
    pub(super) strict: bool,
    /// The function's outermost scope.
    pub(super) root: ScopeId,
    /// The closure's environment is a home environment, which the scope analysis does not count.
    pub(super) has_home: bool,
    pub(super) has_instance_initializer: bool,
    /// A derived constructor has surely called `super()` by now.
    pub(super) this_is_bound: bool,
    /// Returning and throwing settle the coroutine's promise.
    pub(super) settles_promise: bool,
    /// Importers have copies of this module's exports by the time the code runs.
    pub(super) linked: bool,

    /// The first free register.
    pub(super) top: u16,
    register_count: u16,
    /// The registers of the outermost scope, which are `undefined` until they are written.
    pub(super) root_registers: Range<u16>,
    /// The innermost local environment.
    pub(super) env: Option<Reg>,
    /// An environment for the variables that are too many for registers.
    pub(super) overflow: Option<Reg>,
    pub(super) coroutine: Option<Reg>,
    /// Holds the value of the statements so far, where that matters.
    pub(super) completion: Option<Reg>,
    /// The innermost scope's `using` state.
    pub(super) resources: Option<Reg>,
    /// The binding of `arguments`, while the code tries to do without the object.
    pub(super) lazy_arguments: Option<BindingId>,
    /// The positions at which that object would show a change to a parameter.
    pub(super) changed_arguments: Vec<usize>,
    pub(super) needs_arguments_object: bool,

    pub(super) controls: Vec<Control>,
    /// How many `try` statements could see a variable after a throw from here.
    pub(super) try_depth: u32,
    /// Where the innermost optional chain goes when it finds nothing.
    pub(super) short_circuit: Option<Label>,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(unit: &'a Unit<'a>, kind: FunctionKind, strict: bool, root: ScopeId, position: u32) -> Self {
        let mut asm = Assembler::default();
        asm.position = position;
        Compiler {
            unit,
            ast: unit.ast,
            asm,
            tables: Tables::default(),
            known_constants: HashMap::new(),
            error: None,
            kind,
            name: None,
            strict,
            root,
            has_home: false,
            has_instance_initializer: false,
            this_is_bound: false,
            settles_promise: false,
            linked: true,
            top: Reg::FIRST_PARAMETER.0,
            register_count: Reg::FIRST_PARAMETER.0,
            root_registers: 0..0,
            env: None,
            overflow: None,
            coroutine: None,
            completion: None,
            resources: None,
            lazy_arguments: None,
            changed_arguments: Vec::new(),
            needs_arguments_object: false,
            controls: Vec::new(),
            try_depth: 0,
            short_circuit: None,
        }
    }

    pub(super) fn finish(mut self) -> Result<Function, SyntaxError> {
        self.report();
        if let Some(error) = self.error {
            return Err(error);
        }
        let layout = lay_out(self.asm, self.root_registers, self.ast.source());
        let tables = self.tables;
        let function = Function {
            code: layout.code,
            constants: tables.constants.into(),
            switches: layout.switches,
            handlers: layout.handlers,
            parameter_count: tables.parameter_count,
            register_count: self.register_count,
            feedback_bytes: layout.feedback_bytes,
            keeps_arguments: tables.keeps_arguments,
            exposes_callee: tables.exposes_callee,
            children: tables.children.into(),
            globals: tables.globals.into(),
            eval_sites: tables.eval_sites.into(),
            template_sites: tables.template_sites.into(),
            parameter_slots: tables.parameter_slots.into(),
            source_map: layout.source_map,
        };
        debug_assert_eq!(
            crate::verify(&function),
            Ok(()),
            "{:?} at {}",
            self.ast.source(),
            function.position(crate::Pc(0))
        );
        Ok(function)
    }

    pub(super) fn fail_with(&mut self, error: SyntaxError) {
        self.error.get_or_insert(error);
    }

    pub(super) fn fail(&mut self, kind: ErrorKind, message: &str) {
        let span = Span::new(self.asm.position, self.asm.position);
        self.fail_with(SyntaxError { kind, message: message.into(), span, source: self.ast.source().clone() });
    }

    pub(super) fn too_large(&mut self) {
        self.fail(ErrorKind::Syntax, "Function is too large");
    }

    /// Every recursion asks this first, and goes no deeper if the answer is yes.
    pub(super) fn must_stop(&mut self) -> bool {
        let marker = 0u8;
        if (&raw const marker).addr() < self.unit.options.stack_limit {
            self.fail(ErrorKind::StackOverflow, "Maximum call stack size exceeded");
        } else if self.asm.lines.len() > MAX_INSTRUCTIONS {
            self.too_large();
        } else if self.unit.steps.replace(self.unit.steps.get().wrapping_add(1)).is_multiple_of(1024) {
            self.report();
        }
        self.error.is_some()
    }

    fn report(&mut self) {
        // Each instruction is also laid out, and in a coroutine gets a set of the live registers.
        let live_set = if self.kind.is_coroutine() { usize::from(self.register_count) / 8 } else { 0 };
        let bytes = 2 * size_of_val(&*self.asm.lines) + self.asm.lines.len() * live_set;
        if !self.unit.goes_on(bytes) {
            self.fail(ErrorKind::Syntax, "Compiling was cancelled");
        }
    }

    pub(super) fn emit(&mut self, instr: Instr) {
        self.asm.emit(instr);
    }

    pub(super) fn at(&mut self, position: u32) {
        self.asm.position = position;
    }

    pub(super) fn temp(&mut self) -> Reg {
        self.reserve(1)
    }

    /// Takes `count` registers, and gives the first.
    pub(super) fn reserve(&mut self, count: usize) -> Reg {
        let first = Reg(self.top);
        match u16::try_from(first.index() + count) {
            Ok(top) => self.top = top,
            Err(_) => self.too_large(),
        }
        self.register_count = self.register_count.max(self.top);
        first
    }

    /// The registers taken since `first`.
    pub(super) fn taken_since(&self, first: Reg) -> Regs {
        Regs { first, count: self.top - first.0 }
    }

    /// Frees the registers that `body` takes.
    pub(super) fn with_temps<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.top;
        let result = body(self);
        self.top = top;
        result
    }

    pub(super) fn text(&self, name: Name) -> Text {
        self.unit.copy_text(self.ast.text(name))
    }

    pub(super) fn spells(&self, name: Name, word: &str) -> bool {
        self.ast.text(name) == surmise_parser::Text::Latin1(word.as_bytes())
    }

    pub(super) fn add_constant(&mut self, constant: Constant) -> Const {
        self.tables.constants.push(constant);
        Const(self.tables.constants.len() as u32 - 1)
    }

    fn shared_constant(&mut self, key: ConstantKey, make: impl FnOnce() -> Constant) -> Const {
        let constants = &mut self.tables.constants;
        *self.known_constants.entry(key).or_insert_with(|| {
            constants.push(make());
            Const(constants.len() as u32 - 1)
        })
    }

    pub(super) fn name_constant(&mut self, name: Name) -> Const {
        let (unit, text) = (self.unit, self.ast.text(name));
        self.shared_constant(ConstantKey::Name(name), || Constant::String(unit.copy_text(text)))
    }

    pub(super) fn str_constant(&mut self, text: &'static str) -> Const {
        self.shared_constant(ConstantKey::Str(text), || Constant::String(text.into()))
    }

    pub(super) fn number_constant(&mut self, number: f64) -> Const {
        self.shared_constant(ConstantKey::NumberBits(number.to_bits()), || Constant::Number(number))
    }

    pub(super) fn copy(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.emit(Instr::Move { dst: Dst(dst), src });
        }
    }

    pub(super) fn load_immediate(&mut self, dst: Reg, value: Immediate) {
        self.emit(Instr::LoadImmediate { value, dst: Dst(dst) });
    }

    pub(super) fn load_undefined(&mut self, dst: Reg) {
        self.load_immediate(dst, Immediate::Undefined);
    }

    pub(super) fn load_boolean(&mut self, dst: Reg, value: bool) {
        self.load_immediate(dst, if value { Immediate::True } else { Immediate::False });
    }

    pub(super) fn load_int(&mut self, dst: Reg, value: i32) {
        self.emit(Instr::LoadInt { dst: Dst(dst), value });
    }

    pub(super) fn load_constant(&mut self, dst: Reg, value: Const) {
        self.emit(Instr::LoadConst { dst: Dst(dst), value });
    }

    pub(super) fn undefined(&mut self) -> Reg {
        let reg = self.temp();
        self.load_undefined(reg);
        reg
    }

    pub(super) fn get_named(&mut self, dst: Reg, object: Reg, name: &'static str) {
        let name = self.str_constant(name);
        self.emit(Instr::GetProperty { dst: Dst(dst), object, name, slot: PROPERTY });
    }

    pub(super) fn jump_is(&mut self, when: bool, src: Reg, value: Immediate, to: Label) {
        self.emit(Instr::JumpIs { when, src, value, to: to.into() });
    }

    pub(super) fn jump_is_int(&mut self, when: bool, a: Reg, b: i32, to: Label) {
        self.emit(Instr::JumpStrictEqualInt { when, a, b, to: to.into(), slot: TYPES });
    }

    pub(super) fn jump_nullish(&mut self, when: bool, src: Reg, to: Label) {
        self.emit(Instr::JumpNullish { when, src, to: to.into() });
    }

    pub(super) fn jump_truthy(&mut self, when: bool, src: Reg, to: Label) {
        self.emit(Instr::JumpTruthy { when, src, to: to.into(), slot: TYPES });
    }

    /// Emits `body`, which may jump to the label that follows it.
    pub(super) fn skippable(&mut self, body: impl FnOnce(&mut Self, Label)) {
        let end = self.asm.label();
        self.with_temps(|c| body(c, end));
        self.asm.bind(end);
    }

    /// Emits `first`, which may jump to the label of `second`; otherwise `second` is skipped.
    pub(super) fn either(&mut self, first: impl FnOnce(&mut Self, Label), second: impl FnOnce(&mut Self)) {
        self.skippable(|c, end| {
            c.skippable(|c, other| {
                first(c, other);
                c.asm.jump(end);
            });
            second(c);
        });
    }

    pub(super) fn runtime(&mut self, op: RuntimeOp, dst: Reg, args: &[Arg]) {
        let in_place = match args.first() {
            Some(&Arg::Reg(first)) => {
                let follows = |(offset, arg): (usize, &Arg)| matches!(arg, Arg::Reg(reg) if reg.index() == first.index() + offset);
                args.iter().enumerate().all(follows).then_some(Regs { first, count: args.len() as u16 })
            }
            Some(_) | None => None,
        };
        let position = self.asm.position;
        let args = in_place.unwrap_or_else(|| {
            self.with_temps(|c| {
                let first = Reg(c.top);
                args.iter().for_each(|&arg| c.push_arg(arg));
                c.taken_since(first)
            })
        });
        self.at(position);
        self.emit(Instr::Runtime { op, dst: Dst(dst), args });
    }

    /// A runtime operation whose result is of no use.
    pub(super) fn perform(&mut self, op: RuntimeOp, args: &[Arg]) {
        let ignored = self.with_temps(Self::temp);
        self.runtime(op, ignored, args);
    }

    fn push_arg(&mut self, arg: Arg) {
        let dst = self.temp();
        match arg {
            Arg::Reg(src) => self.copy(dst, src),
            Arg::Expr(expr) => self.value(expr, dst),
            Arg::Name(name) => {
                let name = self.name_constant(name);
                self.load_constant(dst, name);
            }
            Arg::Str(text) => {
                let text = self.str_constant(text);
                self.load_constant(dst, text);
            }
            Arg::Flag(flag) => self.load_boolean(dst, flag),
            Arg::Index(index) => self.load_int(dst, index as i32),
            Arg::Immediate(value) => self.load_immediate(dst, value),
        }
    }

    /// Throws what `constructor` makes of the message.
    pub(super) fn throw_new(&mut self, constructor: RuntimeOp, message: &str) {
        let message = self.add_constant(Constant::String(message.into()));
        let error = self.with_temps(Self::temp);
        self.load_constant(error, message);
        self.runtime(constructor, error, &[Arg::Reg(error)]);
        self.emit(Instr::Throw { src: error });
    }

    pub(super) fn throw_type_error(&mut self, message: &str) {
        self.throw_new(RuntimeOp::NewTypeError, message);
    }
}
