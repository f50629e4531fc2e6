//! A function's bytecode, linked to one heap.

use std::cell::OnceCell;
use std::sync::Arc;

use surmise_bytecode::{Child, Const, Constant, Function, Immediate, Liveness, Pc, Template, Text};
use surmise_events::{ContextId, Event, Site, Topic};
use surmise_feedback::SlotLayout;

use crate::*;

/// What all closures and contexts of one function share.
pub struct Code {
    /// What is known without compiling it.
    pub template: Arc<Template>,
    /// The template's name, once a script has needed it.
    name: Option<Gc<Str>>,
    /// Made at the first call.
    body: Option<Box<Body>>,
    source: Option<Gc<Boxed<Retained>>>,
    /// How many contexts have been made for one closure or one call site.
    pub(crate) private_contexts: u8,
}

/// Counts the bytes that the functions of one source share, once.
pub struct Retained(pub(crate) usize);

impl Trace for Retained {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.retain(self.0);
    }
}

/// A function's bytecode, linked to the heap.
pub struct Body {
    /// The instructions and their tables.
    pub function: Function,
    /// A list of keys or of elements is a [`Values`] cell.
    pub constants: Gc<Values>,
    pub(crate) layout: SlotLayout,
    children: Box<[Option<Gc<Boxed<Code>>>]>,
    /// One for each tagged template; the hole until it has run.
    pub template_objects: Gc<Values>,
    liveness: OnceCell<Liveness>,
}

impl Body {
    /// Which registers matter where. It is worked out at first use.
    pub fn liveness(&self) -> &Liveness {
        self.liveness.get_or_init(|| Liveness::of(&self.function))
    }

    /// An entry of the constants, as a value.
    pub fn constant(&self, index: Const) -> Value {
        self.constants.get(index.index())
    }

    fn external_bytes(&self) -> usize {
        let liveness = self.liveness.get().map_or(0, Liveness::bytes);
        size_of::<Body>()
            + liveness
            + 2 * size_of_val(&*self.function.code)
            + self.children.len() * size_of::<Template>()
    }
}

impl Trace for Code {
    fn trace(&self, visitor: &mut Visitor) {
        self.name.trace(visitor);
        self.source.trace(visitor);
        if let Some(body) = &self.body {
            (body.constants, body.template_objects).trace(visitor);
            body.children.trace(visitor);
            visitor.retain(body.external_bytes());
        }
    }
}

impl Code {
    /// Only for a function that has been called.
    #[inline]
    pub fn body(&self) -> &Body {
        self.body.as_deref().expect("the function is compiled")
    }
}

fn units_of(text: &Text) -> Units<'_> {
    match text {
        Text::Latin1(units) => Units::Latin1(units),
        Text::Utf16(units) => Units::Utf16(units),
    }
}

/// The instruction at `pc`, which comes from this offset in the source.
pub(crate) fn site_at(template: &Template, context: ContextId, position: u32, pc: Pc) -> Site {
    let place = template.source.line_column(position);
    Site {
        function: template.display_name().into(),
        file: template.source.name().into(),
        line: place.line,
        column: place.column,
        offset: pc.0,
        context,
        is_builtin: template.builtin,
    }
}

impl Vm {
    /// Wraps a function that may not be compiled yet.
    pub fn new_code(&mut self, template: Arc<Template>, source: Option<Gc<Boxed<Retained>>>) -> Gc<Boxed<Code>> {
        self.new_boxed(Code { template, name: None, body: None, source, private_contexts: 0 })
    }

    pub(crate) fn child_code(&mut self, parent: Gc<Boxed<Code>>, child: Child) -> Gc<Boxed<Code>> {
        parent.body().children[child.index()].unwrap_or_else(|| {
            let code = self.new_code(parent.body().function.children[child.index()].clone(), parent.source);
            *parent.edit(self).body.as_mut().expect("the parent is running").children[child.index()].insert(code)
        })
    }

    pub(crate) fn compile(&mut self, code: Gc<Boxed<Code>>) -> JsResult<()> {
        if code.body.is_none() {
            let function = self.parse(|options| code.template.compile_with(options))?;
            self.link(code, function)?;
        }
        Ok(())
    }

    pub(crate) fn link(&mut self, code: Gc<Boxed<Code>>, function: Function) -> JsResult<()> {
        if !code.template.builtin {
            self.emit(Topic::Bytecode, |_| Event::Bytecode {
                listing: surmise_bytecode::disassemble(&code.template, &function),
            });
        }
        let body = Body {
            constants: self.link_constants(&function.constants)?,
            layout: SlotLayout::of(&function),
            children: vec![None; function.children.len()].into(),
            template_objects: self.new_values(function.template_sites.len()),
            liveness: OnceCell::new(),
            function,
        };
        self.heap.charge(body.external_bytes());
        code.edit(self).body = Some(Box::new(body));
        Ok(())
    }

    fn link_constants(&mut self, constants: &[Constant]) -> JsResult<Gc<Values>> {
        let values = constants.iter().map(|constant| self.link_constant(constant)).collect::<JsResult<Vec<_>>>()?;
        Ok(self.new_values_from(&values))
    }

    fn link_constant(&mut self, constant: &Constant) -> JsResult {
        Ok(match constant {
            Constant::Number(number) => Value::number(*number),
            Constant::String(text) => self.watched(|store| store.watched_intern_units(units_of(text)))?.into(),
            Constant::BigInt { digits, radix } => {
                let values = digits.chars().filter_map(|digit| Some(digit.to_digit((*radix).into())? as u8));
                self.new_bigint(bigint::from_digits(&values.collect::<Vec<_>>(), (*radix).into())).into()
            }
            Constant::Symbol(name) => self.symbols.named(name).expect("a well-known symbol").to_value(self),
            Constant::Immediate(immediate) => Code::immediate(*immediate),
            Constant::Keys(keys) => {
                let atoms: Vec<Value> = keys.iter().map(|key| self.intern_text(key).into()).collect();
                Value::cell(self.new_values_from(&atoms))
            }
            Constant::List(items) => Value::cell(self.link_constants(items)?),
        })
    }

    /// A function's initial `name`.
    #[inline]
    pub fn function_name(&mut self, code: Gc<Boxed<Code>>) -> Gc<Str> {
        code.name.unwrap_or_else(|| {
            let name = self.intern_text(&code.template.name);
            *code.edit(self).name.insert(name)
        })
    }

    /// The interned string for text from the compiler.
    pub fn intern_text(&mut self, text: &Text) -> Gc<Str> {
        self.intern_units(units_of(text))
    }
}

impl Code {
    /// The value that an instruction names.
    #[inline(always)]
    pub fn immediate(immediate: Immediate) -> Value {
        const {
            assert!(Immediate::Hole as u64 == Value::HOLE.bits() && Immediate::Null as u64 == Value::NULL.bits());
            assert!(Immediate::False as u64 == Value::FALSE.bits() && Immediate::True as u64 == Value::TRUE.bits());
            assert!(Immediate::Undefined as u64 == Value::UNDEFINED.bits());
        }
        // SAFETY: an immediate's number is its value's bits.
        unsafe { Value::from_bits(immediate as u64) }
    }
}
