//! Destructuring.

use smallvec::SmallVec;
use surmise_parser::ast::{ExprId, Pattern, PatternElement, PatternProperty, PropertyKey};
use surmise_parser::{Name, Span};

use super::assembler::{Label, TYPES};
use super::assignment::Place;
use super::closure::Naming;
use super::compiler::{Arg, Compiler};
use super::control::Iteration;
use super::variable::Write;
use crate::{Dst, Immediate, Instr, Mut, Reg, RuntimeOp};

impl Compiler<'_> {
    /// Gives `source` to a target. `origin` is the text to blame if it cannot be iterated.
    pub(super) fn bind_pattern(&mut self, pattern: Pattern, write: Write, source: Reg, origin: Span) {
        if self.must_stop() {
            return;
        }
        let ast = self.ast;
        self.with_temps(|c| match pattern {
            Pattern::Array { elements, has_rest } => c.bind_array(&ast[elements], has_rest, write, source, origin),
            Pattern::Object { properties, has_rest } => c.bind_object(&ast[properties], has_rest, write, source),
            Pattern::Identifier(_) | Pattern::Expr(_) | Pattern::Hole => {
                if let Some(place) = c.pattern_place(pattern, write, Span::default()) {
                    c.store_place(place, source);
                }
            }
        });
    }

    fn pattern_place(&mut self, pattern: Pattern, write: Write, later: Span) -> Option<Place> {
        match pattern {
            Pattern::Identifier(reference) => Some(self.variable_place(reference, write)),
            Pattern::Expr(target) => Some(self.place(target, later)),
            Pattern::Array { .. } | Pattern::Object { .. } | Pattern::Hole => None,
        }
    }

    /// The register that is all there is to a target, if any.
    pub(super) fn pattern_register(&mut self, pattern: Pattern, write: Write) -> Option<Reg> {
        let Pattern::Identifier(reference) = pattern else { return None };
        self.writable_register(reference, write).map(|(_, reg)| reg)
    }

    /// Evaluates an element's target, and gives it what `fetch` writes with its last instruction.
    pub(super) fn bind_element(&mut self, element: &PatternElement, write: Write, fetch: impl FnOnce(&mut Self, Reg)) {
        self.with_temps(|c| {
            let later = element.default.map_or(Span::default(), |default| c.ast[default].span);
            let place = c.pattern_place(element.target, write, later);
            let direct = place.and_then(|place| match element.default {
                Some(_) => c.scratch_register(place, later),
                None => c.place_register(place),
            });
            let value = direct.unwrap_or_else(|| c.temp());
            c.at(element.span.start);
            fetch(c, value);
            c.apply_default(element.target, element.default, value);
            match place {
                Some(place) => c.store_place(place, value),
                None => c.bind_pattern(element.target, write, value, Span::default()),
            }
        });
    }

    pub(super) fn apply_default(&mut self, target: Pattern, default: Option<ExprId>, value: Reg) {
        let Some(default) = default else { return };
        let name = if let Pattern::Identifier(reference) = target { self.ast[reference].name } else { Name::EMPTY };
        self.skippable(|c, given| {
            c.jump_is(false, value, Immediate::Undefined, given);
            c.named_value(default, Naming::Name(name), value);
        });
    }

    fn bind_object(&mut self, properties: &[PatternProperty], has_rest: bool, write: Write, source: Reg) {
        let (named, rest) = properties.split_at(properties.len() - usize::from(has_rest));
        let reads_at_once = named.first().is_some_and(|first| {
            !matches!(first.key, PropertyKey::Computed(_))
                && matches!(first.value.target, Pattern::Identifier(reference) if !self.ast[reference].dynamic)
        });
        if !reads_at_once {
            self.skippable(|c, present| {
                c.jump_nullish(false, source, present);
                c.throw_type_error("Cannot destructure null or undefined");
            });
        }
        let mut rest_arguments = vec![Arg::Reg(source)];
        for property in named {
            let top = self.top;
            let key = self.property_key(property.key, source);
            self.bind_element(&property.value, write, |c, dst| c.get_property(source, key, dst));
            if has_rest {
                rest_arguments.push(key.into());
            } else {
                self.top = top;
            }
        }
        for property in rest {
            self.bind_element(&property.value, write, |c, dst| c.runtime(RuntimeOp::ObjectRest, dst, &rest_arguments));
        }
    }

    pub(super) fn open_iterator(&mut self, source: Reg, origin: Span, iterator: Reg, cursor: Reg) {
        self.emit(Instr::IteratorOpen { iterator: Dst(iterator), cursor: Dst(cursor), src: source, slot: TYPES });
        if origin != Span::default() {
            self.asm.blame(origin);
        }
    }

    pub(super) fn next_value(&mut self, iterator: Reg, cursor: Reg, done: Label, dst: Reg) {
        self.emit(Instr::IteratorNext { dst: Dst(dst), iterator, cursor: Mut(cursor), done: done.into(), slot: TYPES });
    }

    fn bind_array(&mut self, elements: &[PatternElement], has_rest: bool, write: Write, source: Reg, origin: Span) {
        let (iterator, cursor) = (self.temp(), self.temp());
        self.open_iterator(source, origin, iterator, cursor);
        let iteration = Iteration::Destructuring { iterator, cursor };
        let registers: Option<SmallVec<[Reg; 8]>> = elements
            .iter()
            .map(|element| self.pattern_register(element.target, write).filter(|_| element.default.is_none()))
            .collect();
        if let Some(registers) = registers.filter(|_| !has_rest) {
            return self.bind_registers(elements, &registers, write, iterator, cursor);
        }
        self.skippable(|c, end| {
            let outer = c.asm.handler;
            let handler = c.closing_on_exit(iteration, |c| {
                for (index, element) in elements.iter().enumerate() {
                    let is_rest = has_rest && index + 1 == elements.len();
                    c.bind_element(element, write, |c, dst| {
                        // An iterator that fails is not closed.
                        let inner = std::mem::replace(&mut c.asm.handler, outer);
                        c.step(element.target, is_rest, index == 0, (iterator, cursor), dst);
                        c.asm.handler = inner;
                    });
                }
            });
            if !has_rest {
                c.close_iterator(iteration);
            }
            c.asm.jump(end);
            c.abort_iterator(iteration, handler);
        });
    }

    /// The common case, in which nothing but the iterator can throw.
    fn bind_registers(
        &mut self,
        elements: &[PatternElement],
        registers: &[Reg],
        write: Write,
        iterator: Reg,
        cursor: Reg,
    ) {
        self.skippable(|c, end| {
            let exits: SmallVec<[Label; 8]> = registers.iter().map(|_| c.asm.label()).collect();
            for ((element, &reg), &done) in elements.iter().zip(registers).zip(&exits) {
                c.next_value(iterator, cursor, done, reg);
                c.bind_pattern(element.target, write, reg, element.span);
            }
            c.close_iterator(Iteration::Sync { iterator, cursor });
            c.asm.jump(end);
            for ((element, &reg), &done) in elements.iter().zip(registers).zip(&exits) {
                c.asm.bind(done);
                c.load_undefined(reg);
                c.bind_pattern(element.target, write, reg, element.span);
            }
        });
    }

    /// Takes what one element needs from an iterator, which is replaced with the hole once it is done.
    fn step(&mut self, target: Pattern, is_rest: bool, is_first: bool, (iterator, cursor): (Reg, Reg), dst: Reg) {
        let state = [Arg::Reg(iterator), Arg::Reg(cursor)];
        let advance = |c: &mut Self, done| {
            if !is_first {
                c.jump_is(true, iterator, Immediate::Hole, done);
            }
            if is_rest {
                c.runtime(RuntimeOp::IteratorRest, dst, &state);
                c.load_immediate(iterator, Immediate::Hole);
            } else if matches!(target, Pattern::Hole) {
                c.runtime(RuntimeOp::IteratorSkip, cursor, &state);
                c.jump_is(true, cursor, Immediate::Hole, done);
            } else {
                c.next_value(iterator, cursor, done, dst);
            }
        };
        self.either(advance, |c| {
            c.load_immediate(iterator, Immediate::Hole);
            if is_rest { c.array(&[], dst) } else { c.load_undefined(dst) }
        });
    }
}
